//! `audit`: a kernel, in this process or another, graded against the exact value.
//!
//! ```
//! use mirrorcheck::audit::{Case, Grade, Value};
//! use mirrorcheck::task::audit::{AuditError, AuditRequest, Kernel, audit};
//!
//! let mut request = AuditRequest::new("log(1 + t)");
//! (request.accept, request.count) = (Grade::Stable, Some(100));
//! let mut kernel = |case: &Case| Ok(Some(Value::Scalar(case["t"][0].ln_1p())));
//! let audited = audit::<AuditError>(&request, Kernel::Callable(&mut kernel), |_| Ok(()))?;
//! audited.report.assert_passed();
//! # Ok::<(), AuditError>(())
//! ```

mod command;
mod page;
mod process;

use std::cell::{Cell, RefCell};
use std::ffi::OsString;
use std::fmt;
use std::path::PathBuf;
use std::time::Duration;

use serde::Serialize;

pub use command::CommandError;

use super::cases::{CaseList, Cases, CasesError};
use super::output::{Destination, OutputError, Outputs};
use crate::audit::{Audit, AuditReport, Case, Dtype, Family, Grade, Subject, Value, json};
use crate::claim::ClaimError;
use crate::geometry::{Reading, Selection, Setting, SettingError};
use command::Command;

/// The largest dimension in which cases are drawn.
const MAX_DIM: usize = 1_000_000;

/// What a kernel is meant to compute, on which cases, and how well.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct AuditRequest {
    /// An expression of the claim language.
    pub expression: String,
    /// The setting; what is left open takes its default.
    pub selection: Selection,
    /// The format of the inputs, the answers and their ULP.
    pub dtype: Dtype,
    /// The worst grade that passes.
    pub accept: Grade,
    /// The budget, in place of that of our own kernel.
    pub max_ulp: Option<f64>,
    /// Conditions that every case meets.
    pub assume: Vec<String>,
    /// Values for every case, and the cases to grade in place of drawn ones.
    pub cases: Cases,
    /// The number of cases to draw.
    pub count: Option<usize>,
    /// The families to draw from; all, if empty.
    pub families: Vec<Family>,
    /// The one dimension to draw in.
    pub dim: Option<usize>,
    /// The seed of the cases.
    pub seed: u64,
    /// Where to write the result as a page.
    pub report: Option<PathBuf>,
}

impl AuditRequest {
    /// An audit of `expression` with every default.
    pub fn new(expression: &str) -> Self {
        Self {
            expression: expression.to_owned(),
            selection: Selection::default(),
            dtype: Dtype::F64,
            accept: Grade::Accurate,
            max_ulp: None,
            assume: Vec::new(),
            cases: Cases::default(),
            count: None,
            families: Vec::new(),
            dim: None,
            seed: 0,
            report: None,
        }
    }
}

/// The code under test.
pub enum Kernel<'a, E> {
    /// A program that reads one JSON case a line and prints one answer a line. It starts once for each batch.
    Command {
        /// The program and its arguments.
        words: &'a [OsString],
        /// The longest that it may neither read nor answer.
        timeout: Duration,
    },
    /// A function, called on the caller's thread. It declines a case with `None`.
    Callable(&'a mut dyn FnMut(&Case) -> Result<Option<Value>, E>),
}

/// Why an audit could not be carried out.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message documents its variant")]
pub enum AuditError {
    #[error(transparent)]
    Setting(#[from] SettingError),
    #[error(transparent)]
    Claim(#[from] ClaimError),
    #[error(transparent)]
    Cases(#[from] CasesError),
    #[error(transparent)]
    Output(#[from] OutputError),
    #[error(transparent)]
    Command(#[from] CommandError),
    #[error("as {dtype}, {cause}")]
    Rounded { dtype: Dtype, cause: ClaimError },
    #[error("--dim is {0}, but must be from 1 to the limit of {MAX_DIM}")]
    Dim(usize),
    #[error("--max-ulp is {0}, but must be at least 0")]
    Budget(f64),
    #[error("--count must be at least 1")]
    NoCases,
    #[error("--accept is `accurate` or `stable`: a faulty kernel never passes")]
    AcceptsFaults,
    #[error("{0} shapes the drawn cases, so it cannot be used with --cases")]
    NothingDrawn(&'static str),
}

/// A finished audit. It prints as the command line prints it.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Audited {
    /// What was found.
    #[serde(flatten)]
    pub report: AuditReport,
    /// The expression.
    pub expression: String,
    /// The setting, as flags.
    pub setting: String,
    /// The interval in which each scalar was drawn.
    pub ranges: Vec<String>,
    /// A shell command that evaluates the worst failure.
    pub replay: Option<String>,
    /// The kernel, the setting and the assumptions, for the page.
    #[serde(skip)]
    subtitle: String,
}

/// Audits `kernel`.
///
/// `watch` is called often, on the caller's thread, with the number of cases answered. An error from it or from
/// the kernel ends the audit, and any process that it started, and is returned as it is.
pub fn audit<E: From<AuditError>>(
    request: &AuditRequest,
    mut kernel: Kernel<'_, E>,
    watch: impl FnMut(usize) -> Result<(), E>,
) -> Result<Audited, E> {
    let words = if let Kernel::Command { words, .. } = kernel { words } else { &[] };
    let destination = reserve(request, words).map_err(AuditError::from)?;
    let (setting, subject, audit) = plan(request)?;

    let ranges = if request.cases.list.is_some() { Vec::new() } else { subject.ranges() };
    let (watch, answered) = (RefCell::new(watch), Cell::new(0));
    let checkpoint = || watch.borrow_mut()(answered.get());
    let answer = |cases: &[Case]| {
        let answers = match &mut kernel {
            &mut Kernel::Command { words, timeout } => {
                Command { words, timeout }.answer(cases, &checkpoint)?
            }
            Kernel::Callable(call) => {
                cases.iter().map(|case| checkpoint().and_then(|()| call(case))).collect::<Result<_, E>>()?
            }
        };
        answered.set(answered.get() + answers.len());
        Ok(answers.into_iter().map(Vec::from_iter).collect())
    };
    let report = audit.run_watched(subject, request.dtype, answer, &checkpoint)?;

    let command: String = words.iter().map(|word| format!("{} ", word.display())).collect();
    let assumptions: String =
        ranges.iter().chain(&request.assume).map(|condition| format!(", assuming {condition}")).collect();
    let audited = Audited {
        replay: report.failures.first().and_then(|failure| replay(request, &setting, &failure.case)),
        report,
        expression: request.expression.clone(),
        setting: setting.to_string(),
        subtitle: format!("{command}with {setting}{assumptions}"),
        ranges,
    };
    if let Some(destination) = destination {
        audited.page().save(&destination).map_err(AuditError::from)?;
    }
    Ok(audited)
}

fn reserve(request: &AuditRequest, command: &[OsString]) -> Result<Option<Destination>, OutputError> {
    let Some(path) = &request.report else { return Ok(None) };
    let mut outputs = Outputs::default();
    outputs.protect_command("a file of the audited command", command);
    if let Some(CaseList::File(cases)) = &request.cases.list {
        outputs.protect("--cases", cases);
    }
    outputs.reserve("--report", path).map(Some)
}

fn plan(request: &AuditRequest) -> Result<(Setting, Subject, Audit), AuditError> {
    request.check()?;
    let (setting, shared) = (request.selection.natural(Reading::Nearest)?, request.cases.shared()?);
    let subject = Subject::declaring(&request.expression, &request.cases.vars)?.fixing(&shared);
    let subject =
        request.assume.iter().try_fold(subject, |subject, condition| subject.assuming(condition))?;
    let mut audit = Audit::new(&setting).accept(request.accept);
    if let Some(ulps) = request.max_ulp {
        audit = audit.max_ulp(ulps);
    }
    let dtype = request.dtype;
    if let Some(lines) = request.cases.lines()? {
        let read = |exact: &Case| {
            let case =
                subject.rounded(exact, dtype).and_then(|case| subject.check(&setting, &case).map(|()| case));
            case.map_err(|cause| AuditError::Rounded { dtype, cause })
        };
        audit = audit
            .given(lines.iter().map(|line| line.with_case(&shared, read)).collect::<Result<Vec<_>, _>>()?);
    } else {
        // Past a hundred dimensions, keep the work about the same.
        let affordable = Audit::DEFAULT_CASES * 100 / request.dim.unwrap_or(1);
        let count = request.count.unwrap_or(affordable.clamp(Family::ALL.len(), Audit::DEFAULT_CASES));
        audit = audit.seed(request.seed).families(request.families.clone()).dims(request.dim).cases(count);
        audit.check(&subject, dtype)?;
    }
    Ok((setting, subject, audit))
}

impl AuditRequest {
    fn check(&self) -> Result<(), AuditError> {
        let is_listed = self.cases.list.is_some();
        match *self {
            Self { dim: Some(dim), .. } if !(1..=MAX_DIM).contains(&dim) => Err(AuditError::Dim(dim)),
            Self { max_ulp: Some(ulps), .. } if ulps < 0.0 || ulps.is_nan() => Err(AuditError::Budget(ulps)),
            Self { accept: Grade::Faulty, .. } => Err(AuditError::AcceptsFaults),
            Self { count: Some(0), .. } => Err(AuditError::NoCases),
            Self { count: Some(_), .. } if is_listed => Err(AuditError::NothingDrawn("--count")),
            _ if is_listed && !self.families.is_empty() => Err(AuditError::NothingDrawn("--family")),
            _ => Ok(()),
        }
    }
}

fn replay(request: &AuditRequest, setting: &Setting, case: &Case) -> Option<String> {
    let quoted = |word: &str| shlex::try_quote(word).map(String::from).ok();
    let assignment = |(name, value)| {
        Some(format!(" --set {}", quoted(&format!("{name}={}", json::text(&json::Floats(value))))?))
    };
    let assignments: Option<String> = case.entries().map(assignment).collect();
    let vars: Option<String> =
        request.cases.vars.iter().map(|text| Some(format!(" --var {}", quoted(text)?))).collect();
    Some(format!("mirrorcheck eval {} {setting}{}{}", quoted(&request.expression)?, vars?, assignments?))
}

impl fmt::Display for Audited {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{} with {}\n\n{}", self.expression, self.setting, self.report)?;
        if !self.ranges.is_empty() {
            write!(formatter, "\ntried for {}; --var declares another range", self.ranges.join(", "))?;
        }
        self.replay
            .iter()
            .try_for_each(|replay| write!(formatter, "\n\nThe exact value of the worst case:\n  {replay}"))
    }
}
