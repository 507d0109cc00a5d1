//! The space of a subject's inputs, as a `proptest` strategy.

use std::sync::Arc;

use proptest::prelude::{Strategy, any};
use proptest::strategy::{NewTree, ValueTree};
use proptest::test_runner::TestRunner;
use rand::SeedableRng;

use super::family::{Draw, pick};
use super::{Case, Dtype, Family, Subject, Value};
use crate::claim::{Sort, Variable};
use crate::geometry::{Domain, Setting};
use crate::number::{Enclosure, GmpFraction, vector};
use crate::problem::Random;

/// Low dimensions, where faults are easiest to read, and the lengths around each vector width.
const DIMS: [usize; 20] = [1, 2, 2, 2, 2, 3, 3, 3, 4, 4, 5, 6, 7, 8, 9, 15, 16, 17, 31, 33];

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
/// # Ok::<(), mirrorcheck::geometry::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Inputs {
    pub(super) setting: Setting,
    subject: Arc<Subject>,
    pub(super) variables: Vec<(String, Sort)>,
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
        let has_gradient = variables.iter().any(|(_, kind)| *kind == Sort::Vector);
        let families = Family::ALL.into_iter().filter(|family| has_gradient || !family.needs_gradient());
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
        let (fixed, families) = (Case::rounded(&subject.fixed, dtype), families.collect());
        Self { setting: setting.clone(), subject, variables, fixed, dtype, families, dims: Vec::new() }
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

    /// A case near `case` in which every value is one that its variable may take.
    pub(super) fn fitted(&self, case: &Case) -> Case {
        let mut fitted = case.map(|index, value| {
            match Variable::by_default(&case.variables[index].0).map(|variable| variable.sort) {
                Some(Sort::Point) => Value::Vector(self.point(value.entries().to_vec())),
                Some(Sort::Scalar) => value.map(|&entry| self.positive(entry)),
                _ => value.map(|&entry| self.dtype.finite(entry)),
            }
        });
        fitted.extend(&self.fixed);
        fitted
    }

    pub(super) fn positive(&self, value: f64) -> f64 {
        self.dtype.finite(value.abs()).max(self.dtype.nudged(0.0, 1))
    }

    /// `x` itself if it is a point of the domain, or else a point like it.
    pub(super) fn point(&self, mut x: Vec<f64>) -> Vec<f64> {
        let (dtype, domain) = (self.dtype, self.setting.domain());
        let each =
            |x: &mut [f64], f: &dyn Fn(f64) -> f64| x.iter_mut().for_each(|v| *v = dtype.finite(f(*v)));
        each(&mut x, &|entry| entry);
        match domain {
            Domain::Free => {}
            Domain::Orthant => each(&mut x, &f64::abs),
            Domain::Box(low, high) => {
                let inwards = |side: f64, ulps: i32| {
                    let rounded = dtype.finite(side);
                    if (rounded - side) * f64::from(ulps) < 0.0 {
                        dtype.nudged(rounded, ulps)
                    } else {
                        rounded
                    }
                };
                each(&mut x, &|entry| entry.max(inwards(low.nearest(), 1)).min(inwards(high.nearest(), -1)));
            }
            Domain::Simplices(_) => {
                let length = domain.row_length(x.len());
                for row in x.chunks_mut(length) {
                    each(row, &f64::abs);
                    if row.iter().all(|&entry| entry == 0.0) {
                        row[0] = 1.0;
                    }
                    if (vector::absolute_sum(row) - 1.0).abs() > 2.0 * dtype.epsilon() {
                        self.rescale(row, 1.0, vector::absolute_sum);
                    }
                    self.close_sum(row);
                }
            }
            Domain::Ball(radius) | Domain::L1Ball(radius) if !is_inside(domain, &x) => {
                let euclidean = |v: &[f64]| vector::squared_length(v).sqrt();
                let norm = if matches!(domain, Domain::Ball(_)) { euclidean } else { vector::absolute_sum };
                self.rescale(&mut x, radius.nearest(), norm);
                while !is_inside(domain, &x) {
                    each(&mut x, &|entry| dtype.nudged(entry.abs(), -1).max(0.0).copysign(entry));
                }
            }
            Domain::Ball(_) | Domain::L1Ball(_) => {}
            Domain::Product(_) => x = domain.project(x),
        }
        x
    }

    /// In a short format, rounding leaves a row too far from the simplex. Each weight in turn, from the largest,
    /// takes up what it can of the rest.
    fn close_sum(&self, row: &mut [f64]) {
        let mut missing = 1.0 - vector::absolute_sum(row);
        if missing.abs() <= Domain::ROUNDING_SLACK / 2.0 {
            return;
        }
        let mut weights: Vec<&mut f64> = row.iter_mut().filter(|weight| **weight > 0.0).collect();
        weights.sort_by(|a, b| b.total_cmp(a));
        // Rounding down keeps the rest positive. A weight that grows can become coarser, hence a second pass.
        for index in (0..weights.len()).cycle().take(2 * weights.len()) {
            let weight = &mut *weights[index];
            let (wanted, nearest) = (*weight + missing, self.dtype.rounded(*weight + missing));
            *weight = if nearest > wanted { self.dtype.nudged(nearest, -1) } else { nearest }.max(0.0);
            missing = wanted - *weight;
        }
    }

    /// Scales a vector that is not zero to the given length, without overflow on the way.
    fn rescale(&self, v: &mut [f64], length: f64, norm: fn(&[f64]) -> f64) {
        let largest = vector::largest_magnitude(v);
        v.iter_mut().for_each(|entry| *entry /= largest);
        let own = norm(v);
        v.iter_mut().for_each(|entry| *entry = self.dtype.finite(*entry / own * length));
    }
}

fn is_inside(domain: &Domain, x: &[f64]) -> bool {
    let exact: Vec<GmpFraction> = vector::from_f64(x);
    domain.settle(&exact).iter().zip(&exact).all(|(moved, own)| moved.compare(own).is_some_and(|o| o.is_eq()))
}

impl Strategy for Inputs {
    type Tree = Shrinking;
    type Value = Case;

    fn new_tree(&self, runner: &mut TestRunner) -> NewTree<Self> {
        let mut random = Random::seed_from_u64(any::<u64>().new_tree(runner)?.current());
        let case = loop {
            match self.draw(pick(&mut random, &self.families), &mut random) {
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
