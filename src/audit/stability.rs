//! How far rounding the inputs moves the exact value, and whether that accounts for an error.
//!
//! Every movement is measured, between two certified values, so no answer is called stable on an estimate.

use rayon::prelude::*;

use super::oracle::{Certified, Oracle};
use super::ulp::Target;
use super::value::{changed, positions};
use super::{Case, Value};
use crate::number::{Enclosure, MpfrInterval, Real, vector};

/// "A few roundings", in ULP.
pub(super) const ROUNDINGS: i32 = 4;

/// The most numbers in all the neighbours of one case, in each direction. Past its root, inputs move in runs.
const PROBED_ENTRIES: usize = 1 << 15;

/// The fewest runs, however many inputs there are.
const LEAST_RUNS: usize = 4;

/// The most inputs that [`Oracle::sensitivity`] changes.
const PROBES: usize = 48;

impl Oracle<'_> {
    /// Whether in each component the error is at most the sum of: the budget, [`ROUNDINGS`] of the result, as
    /// many least normal numbers, and for each input the most that as many ULP of it move the exact value.
    pub fn is_stable(&self, case: &Case, exact: &Certified, answer: &Value) -> bool {
        let Certified::Finite { targets, .. } = exact else { return false };
        let (targets, roundings) = (targets.entries(), f64::from(ROUNDINGS));
        let unexplained = |(target, &entry): (&Target, &f64)| {
            let allowed = self.budget.ulps.min(f64::MAX) + roundings;
            target.excess(entry, allowed, self.dtype) - roundings * self.dtype.least_normal()
        };
        let mut errors: Vec<MpfrInterval> = targets.iter().zip(answer.entries()).map(unexplained).collect();
        let zero = MpfrInterval::zero();
        let is_explained = |errors: &[MpfrInterval]| errors.iter().all(|error| error.is_at_most(&zero));

        let positions = positions(&inputs(case).1);
        let runs = (PROBED_ENTRIES / positions.len().max(1)).max(LEAST_RUNS);
        for run in positions.chunks(positions.len().div_ceil(runs).max(1)) {
            if is_explained(&errors) {
                break;
            }
            let mut largest = vec![zero.clone(); errors.len()];
            for ulps in [ROUNDINGS, -ROUNDINGS] {
                match self.neighbour(case, run, |value| self.perturbed(value, ulps)) {
                    Some(Certified::Finite { targets: moved, .. }) => {
                        for ((largest, target), moved) in largest.iter_mut().zip(targets).zip(moved.entries())
                        {
                            *largest = largest.max(&(moved.value.clone() - &target.value).abs());
                        }
                    }
                    Some(Certified::Infinite) if *answer == Value::Scalar(f64::INFINITY) => return true,
                    Some(Certified::Infinite) | None => {}
                }
            }
            errors = vector::difference(&errors, &largest);
        }
        is_explained(&errors)
    }

    /// `value` so many ULP further from zero. Inwards, a subnormal is flushed, as much hardware does.
    fn perturbed(&self, value: f64, ulps: i32) -> f64 {
        if value == 0.0 || ulps < 0 && value.abs() < self.dtype.least_normal() {
            return 0.0;
        }
        self.dtype.nudged(value.abs(), ulps).min(f64::MAX).copysign(value)
    }

    /// The exact value with the numbers at these positions changed, and the points put back into the domain.
    fn neighbour(
        &self,
        case: &Case,
        positions: &[(usize, usize)],
        change: impl Fn(f64) -> f64,
    ) -> Option<Certified> {
        let ((names, values), domain) = (inputs(case), self.setting.domain());
        let settled = |(name, value): (_, Value)| {
            let is_outside = self.subject.is_point(name) && domain.check(value.entries()).is_err();
            (name, if is_outside { Value::Vector(domain.settle(value.entries())) } else { value })
        };
        let mut moved = case.clone();
        moved.extend(&names.into_iter().zip(changed(&values, positions, change)).map(settled).collect());
        (moved != *case).then(|| self.certify(&moved).ok())?
    }

    /// The most ULP by which the exact value moves when one input moves by one ULP.
    pub fn sensitivity(&self, case: &Case, exact: &Certified) -> Option<f64> {
        let Certified::Finite { targets, .. } = exact else { return None };
        let positions = positions(&inputs(case).1);
        // In high dimensions, a sample; counted from the end, so that it includes a step size.
        let probes = PROBED_ENTRIES.checked_div(positions.len()).filter(|&probes| probes > 0)?;
        let probed = positions.iter().rev().step_by(positions.len().div_ceil(probes.min(PROBES)));
        let moves: Vec<_> = probed.flat_map(|&position| [(position, 1), (position, -1)]).collect();
        let change = |&(position, ulps): &((usize, usize), i32)| {
            let moved = self.neighbour(case, &[position], |value| self.dtype.nudged(value, ulps))?;
            let Certified::Finite { targets: moved, .. } = moved else { return Some(f64::INFINITY) };
            let pairs = targets.entries().iter().zip(moved.entries());
            pairs.map(|(target, moved)| target.distance(&moved.value).least).reduce(f64::max)
        };
        moves.par_iter().filter_map(change).reduce_with(f64::max)
    }
}

/// The scalars and vectors of a case, and their names.
fn inputs(case: &Case) -> (Vec<&str>, Vec<Value>) {
    case.entries().filter_map(|(name, datum)| Some((name, Value::of(datum)?))).unzip()
}
