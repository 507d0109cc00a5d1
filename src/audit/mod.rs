//! Grading any floating-point kernel against the certified exact value, in units in the last place (ULP).
//!
//! ```
//! use mirrorcheck::audit::{Audit, Verdict};
//! use mirrorcheck::geometry::Setting;
//!
//! fn textbook_kl(x: &[f64], y: &[f64]) -> f64 {
//!     x.iter().zip(y).map(|(x, y)| x * (x / y).ln() - x + y).sum()
//! }
//!
//! let setting = Setting::parse("entropy", None, None)?;
//! let report = Audit::new(&setting).cases(200).divergence(textbook_kl);
//! assert_eq!(report.verdict(), Verdict::Failed);
//! println!("{report}");
//! # Ok::<(), mirrorcheck::geometry::SettingError>(())
//! ```

mod decimal;
mod dtype;
mod evaluation;
mod family;
mod grid;
mod inputs;
pub(crate) mod json;
mod moves;
mod oracle;
mod report;
mod search;
mod stability;
mod subject;
mod ulp;
mod value;

use std::convert::Infallible;

pub use crate::claim::Case;
pub use dtype::{Dtype, Float};
pub use evaluation::Evaluated;
pub use family::Family;
pub use inputs::{Inputs, Shrinking};
pub use json::case_line;
pub use oracle::{Defect, Grade};
/// The verdict under its short name, for a program that imports no other.
pub use report::AuditVerdict as Verdict;
pub use report::{AuditReport, AuditVerdict, GradedCase, Group, Source, Ungraded, format_ulps};
pub use subject::Subject;
pub use value::Value;

use rand::SeedableRng;

use crate::claim::ClaimError;
use crate::geometry::{Budget, Quantity, Setting};
use crate::problem::Random;
use family::Draw;
use oracle::Oracle;
use search::Search;

/// The plan of an audit. The same plan gives the same report on any number of threads.
#[derive(Clone, Debug)]
#[must_use]
pub struct Audit {
    setting: Setting,
    count: usize,
    seed: u64,
    max_ulp: Option<f64>,
    accept: Grade,
    families: Vec<Family>,
    dims: Vec<usize>,
    given: Option<Vec<Case>>,
    explains_passes: bool,
}

impl Audit {
    /// The number of cases unless [`cases`](Self::cases) sets another.
    pub const DEFAULT_CASES: usize = 1200;

    /// An audit on every family of [`Inputs`], against the budgets of [`Setting::budget`].
    pub fn new(setting: &Setting) -> Self {
        Self {
            setting: setting.clone(),
            count: Self::DEFAULT_CASES,
            seed: 0,
            max_ulp: None,
            accept: Grade::Accurate,
            families: Vec::new(),
            dims: Vec::new(),
            given: None,
            explains_passes: true,
        }
    }

    /// Generates this many cases, a quarter of them by climbing towards the largest error.
    pub fn cases(self, count: usize) -> Self {
        Self { count, ..self }
    }

    /// The seed of the cases.
    pub fn seed(self, seed: u64) -> Self {
        Self { seed, ..self }
    }

    /// Lets a [`Grade::Stable`] kernel pass too. A faulty one never does.
    pub fn accept(self, grade: Grade) -> Self {
        Self { accept: grade.min(Grade::Stable), ..self }
    }

    /// The largest error that is accurate, in place of the contract's.
    pub fn max_ulp(self, ulps: f64) -> Self {
        Self { max_ulp: Some(ulps), ..self }
    }

    /// Draws from these families only.
    pub fn families(self, families: impl IntoIterator<Item = Family>) -> Self {
        Self { families: Vec::from_iter(families), ..self }
    }

    /// Draws in these dimensions only: see [`Inputs::dims`].
    pub fn dims(self, dims: impl IntoIterator<Item = usize>) -> Self {
        Self { dims: Vec::from_iter(dims), ..self }
    }

    /// Grades these cases, rounded to the format, and no others, so nothing is climbed or shrunk.
    pub fn given(self, cases: impl IntoIterator<Item = Case>) -> Self {
        Self { given: Some(Vec::from_iter(cases)), ..self }
    }

    /// Measures [`GradedCase::sensitivity`] only at failures, since each costs up to a hundred exact values.
    pub fn terse(self) -> Self {
        Self { explains_passes: false, ..self }
    }

    /// Audits `kernel(x, y)` as D(x, y). Like the next three, it may return an `Option` to decline a case,
    /// which leaves the audit inconclusive.
    pub fn divergence<T: Float, A: Into<Option<T>>>(
        &self,
        mut kernel: impl FnMut(&[T], &[T]) -> A,
    ) -> AuditReport {
        self.run(Quantity::Divergence, T::DTYPE, |case| {
            scalar(kernel(&cast(&case["x"]), &cast(&case["y"])).into())
        })
    }

    /// Audits `kernel(x, g, eta)` as the step.
    pub fn step<T: Float, A: Into<Option<Vec<T>>>>(
        &self,
        mut kernel: impl FnMut(&[T], &[T], T) -> A,
    ) -> AuditReport {
        self.run(Quantity::Step, T::DTYPE, |case| {
            let next = kernel(&cast(&case["x"]), &cast(&case["g"]), T::nearest(case["eta"][0])).into()?;
            Some(Value::Vector(next.into_iter().map(Into::into).collect()))
        })
    }

    /// Audits `kernel(x, gradient, rho)` as `bfbe`.
    pub fn envelope<T: Float, A: Into<Option<T>>>(
        &self,
        kernel: impl FnMut(&[T], &[T], T) -> A,
    ) -> AuditReport {
        self.measure(Quantity::Envelope, kernel)
    }

    /// Audits `kernel(x, gradient, rho)` as `bgm`.
    pub fn gradient_mapping<T: Float, A: Into<Option<T>>>(
        &self,
        kernel: impl FnMut(&[T], &[T], T) -> A,
    ) -> AuditReport {
        self.measure(Quantity::GradientMapping, kernel)
    }

    fn measure<T: Float, A: Into<Option<T>>>(
        &self,
        quantity: Quantity,
        mut kernel: impl FnMut(&[T], &[T], T) -> A,
    ) -> AuditReport {
        self.run(quantity, T::DTYPE, |case| {
            scalar(kernel(&cast(&case["x"]), &cast(&case["b"]), T::nearest(case["rho"][0])).into())
        })
    }

    /// Audits a kernel for any subject.
    ///
    /// It returns `Some(answer)`, or `None` to decline. A list of answers grades several implementations for
    /// the cost of one exact value, and the worst counts.
    pub fn run<A: IntoIterator<Item = Value>>(
        &self,
        subject: impl Into<Subject>,
        dtype: Dtype,
        mut kernel: impl FnMut(&Case) -> A,
    ) -> AuditReport {
        let Ok(report) = self.run_batches(subject, dtype, |cases| {
            Ok::<_, Infallible>(cases.iter().map(|case| Vec::from_iter(kernel(case))).collect())
        });
        report
    }

    /// Like [`run`](Self::run), for a kernel that answers many cases at once, in order, and may break down.
    pub fn run_batches<E>(
        &self,
        subject: impl Into<Subject>,
        dtype: Dtype,
        kernel: impl FnMut(&[Case]) -> Result<Vec<Vec<Value>>, E>,
    ) -> Result<AuditReport, E> {
        self.run_watched(subject, dtype, kernel, &|| Ok(()))
    }

    /// `checkpoint` is called between short stretches of work, and ends the audit with its error.
    pub(crate) fn run_watched<E>(
        &self,
        subject: impl Into<Subject>,
        dtype: Dtype,
        mut kernel: impl FnMut(&[Case]) -> Result<Vec<Vec<Value>>, E>,
        checkpoint: &dyn Fn() -> Result<(), E>,
    ) -> Result<AuditReport, E> {
        let subject = subject.into();
        let own = subject.budget(&self.setting);
        let budget = Budget { ulps: self.max_ulp.unwrap_or(own.ulps), ..own };
        let oracle = Oracle { setting: &self.setting, subject: &subject, dtype, budget, accept: self.accept };
        let mut search = Search::new(oracle, &mut kernel, checkpoint);
        if let Some(cases) = &self.given {
            search.replay(cases)?;
        } else {
            search.explore(&self.inputs(&subject, dtype), self.count, self.seed)?;
        }
        search.report(self.explains_passes)
    }

    /// Checks that drawn cases fit `subject` at all. If they do not, an audit can only be inconclusive.
    pub fn check(&self, subject: &Subject, dtype: Dtype) -> Result<(), ClaimError> {
        subject.expression.dimension(&subject.rounded(&subject.fixed, dtype)?)?;
        self.dims.iter().try_for_each(|&dim| self.setting.domain().check_dim(dim))?;
        let mut random = Random::seed_from_u64(self.seed);
        subject.check(
            &self.setting,
            &Draw::new(&self.inputs(subject, dtype), Family::Ordinary, &mut random).case(),
        )
    }

    fn inputs(&self, subject: &Subject, dtype: Dtype) -> Inputs {
        Inputs::new(&self.setting, subject, dtype).families(self.families.clone()).dims(self.dims.clone())
    }
}

fn cast<T: Float>(values: &[f64]) -> Vec<T> {
    values.iter().copied().map(T::nearest).collect()
}

fn scalar<T: Float>(answer: Option<T>) -> Option<Value> {
    answer.map(|value| Value::Scalar(value.into()))
}
