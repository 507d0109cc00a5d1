//! The space of a subject's inputs, as a `proptest` strategy.

use std::sync::Arc;

use proptest::prelude::{Strategy, any};
use proptest::strategy::{NewTree, ValueTree};
use proptest::test_runner::TestRunner;
use rand::SeedableRng;

use super::family::Draw;
use super::subject::Roles;
use super::{Case, Dtype, Family, Subject, Value, grid};
use crate::claim::{Sort, Variable};
use crate::geometry::{Domain, Setting};
use crate::problem::Random;
use crate::search::sorts::Dice;

/// Low dimensions, where faults are easiest to read, and the lengths around each vector width.
const DIMS: [usize; 20] = [1, 2, 2, 2, 2, 3, 3, 3, 4, 4, 5, 6, 7, 8, 9, 15, 16, 17, 31, 33];

/// How many shares of the cases [`Family::Sweep`] gets in an expression of scalars.
const SCALAR_SWEEPS: usize = 12;

/// The draws that one case may take to meet the assumptions.
const ATTEMPTS: usize = 40;

/// Adversarial inputs: a `proptest` strategy of [`Case`]s, which shrink to low dimensions and round numbers.
///
/// Every number is finite and exact in the format. Points lie in the domain; on a simplex, up to rounding.
///
/// ```
/// use mirrorcheck::audit::{Dtype, Family, Inputs};
/// use mirrorcheck::geometry::{Quantity, Setting};
///
/// let setting = Setting::parse("entropy", None, None)?;
/// let close = Inputs::new(&setting, Quantity::Divergence, Dtype::F64).families([Family::Close]);
/// proptest::proptest!(|(case in close)| {
///     let divergence = setting.kernels().divergence(case["x"].into(), case["y"].into())?;
///     assert!(divergence >= 0.0);
/// });
/// # Ok::<(), mirrorcheck::geometry::SettingError>(())
/// ```
#[derive(Clone, Debug)]
pub struct Inputs {
    pub(super) setting: Setting,
    subject: Arc<Subject>,
    pub(super) variables: Vec<Variable>,
    pub(super) roles: Roles,
    pub(super) fixed: Case,
    pub(super) dtype: Dtype,
    pub(super) families: Vec<Family>,
    pub(super) dims: Vec<usize>,
}

impl Inputs {
    /// Every family that applies to `subject`, in dimensions from 1 to 33 unless the subject needs another.
    pub fn new(setting: &Setting, subject: impl Into<Subject>, dtype: Dtype) -> Self {
        let subject: Arc<Subject> = Arc::new(subject.into());
        let variables = subject.variables();
        let has_gradient = variables.iter().any(|variable| variable.sort == Sort::Vector);
        let families = Family::ALL.into_iter().filter(|family| has_gradient || !family.needs_gradient());
        // The four kernels have no thresholds of that kind. Scalars alone give the sweep one number a case, so it needs more.
        let sweeps = match subject.quantity() {
            Some(_) => 0,
            None if variables.iter().all(|variable| variable.sort == Sort::Scalar) => SCALAR_SWEEPS,
            None => 1,
        };
        let families = families
            .filter(|&family| family != Family::Sweep)
            .chain(std::iter::repeat_n(Family::Sweep, sweeps));
        // A simplex of one entry is a single point.
        let rows = setting.domain().rows();
        let least = subject.least_dim().max(if matches!(setting.domain(), Domain::Simplices(_)) {
            2 * rows
        } else {
            1
        });
        let dims: Vec<usize> = match subject.expression.dimension(&subject.fixed) {
            Ok(Some((dim, _))) => vec![dim],
            _ => DIMS.into_iter().chain([3 * rows]).map(|dim| dim.max(least)).collect(),
        };
        let fixed = subject.rounded(&subject.fixed, dtype).unwrap_or_else(|_| subject.fixed.clone());
        let (roles, families) = (subject.roles(), families.collect());
        Self { setting: setting.clone(), subject, variables, roles, fixed, dtype, families, dims: Vec::new() }
            .dims(dims)
    }

    /// Only these families; an empty list changes nothing.
    #[must_use]
    pub fn families(self, families: impl IntoIterator<Item = Family>) -> Self {
        let families = Vec::from_iter(families);
        if families.is_empty() { self } else { Self { families, ..self } }
    }

    /// Only these dimensions, each rounded up to one that the domain has; an empty list changes nothing.
    #[must_use]
    pub fn dims(self, dims: impl IntoIterator<Item = usize>) -> Self {
        let rows = self.setting.domain().rows();
        let dims: Vec<usize> = dims.into_iter().map(|dim| dim.max(1).next_multiple_of(rows)).collect();
        if dims.is_empty() { self } else { Self { dims, ..self } }
    }

    /// A case of the family that meets the assumptions, if one turns up.
    pub(super) fn draw(&self, family: Family, random: &mut Random) -> Option<Case> {
        (0..ATTEMPTS).map(|_| Draw::new(self, family, random).case()).find(|case| self.admits(case))
    }

    pub(super) fn admits(&self, case: &Case) -> bool {
        self.subject.admits(&self.setting, case)
    }

    /// The values of the scalars and vectors that are not fixed.
    pub(super) fn free_values(&self, case: &Case) -> Vec<Value> {
        self.free().filter_map(|variable| Value::of(case.get(&variable.name)?)).collect()
    }

    /// `case` with [`free_values`](Self::free_values) like these, each moved into its variable's sort.
    pub(super) fn with_values(&self, case: &Case, values: Vec<Value>) -> Case {
        let mut case = case.clone();
        for (variable, value) in self.free().zip(values) {
            case.insert(&variable.name, (&self.fitted(variable, value)).into());
        }
        case
    }

    pub(super) fn free(&self) -> impl Iterator<Item = &Variable> {
        self.variables
            .iter()
            .filter(|variable| variable.sort != Sort::Noise && !self.fixed.binds(&variable.name))
    }

    pub(super) fn fitted(&self, variable: &Variable, value: Value) -> Value {
        match variable.sort {
            Sort::Point => Value::Vector(self.point(value.entries())),
            Sort::Scalar => value.map(|&entry| grid::scalar(&variable.bounds, entry, self.dtype)),
            Sort::Vector | Sort::Noise => value.map(|&entry| self.dtype.finite(entry)),
        }
    }

    pub(super) fn point(&self, raw: &[f64]) -> Vec<f64> {
        grid::point(self.setting.domain(), raw, self.dtype)
    }
}

impl Strategy for Inputs {
    type Tree = Shrinking;
    type Value = Case;

    fn new_tree(&self, runner: &mut TestRunner) -> NewTree<Self> {
        let mut random = Random::seed_from_u64(any::<u64>().new_tree(runner)?.current());
        let case = loop {
            match self.draw(random.pick(&self.families), &mut random) {
                Some(case) => break case,
                None => runner.reject_local("no case meets the assumptions")?,
            }
        };
        Ok(Shrinking { inputs: self.clone(), failing: case.clone(), current: case, untried: Vec::new() })
    }
}

/// The state of `proptest`'s shrinking of one case of [`Inputs`].
#[derive(Clone, Debug)]
pub struct Shrinking {
    inputs: Inputs,
    failing: Case,
    current: Case,
    /// The simplest comes last.
    untried: Vec<Case>,
}

impl ValueTree for Shrinking {
    type Value = Case;

    fn current(&self) -> Case {
        self.current.clone()
    }

    fn simplify(&mut self) -> bool {
        self.failing = self.current.clone();
        self.untried = self.inputs.simplifications(&self.failing);
        self.untried.reverse();
        self.complicate()
    }

    fn complicate(&mut self) -> bool {
        let next = self.untried.pop().unwrap_or_else(|| self.failing.clone());
        std::mem::replace(&mut self.current, next) != self.current
    }
}
