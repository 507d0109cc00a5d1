//! The judge of one case: its certified value, and the grade of an answer against it.

use std::cmp::Ordering;
use std::fmt;

use rayon::prelude::*;

use super::ulp::{Target, Ulps, Unit};
use super::{Case, Dtype, Subject, Value};
use crate::claim::{self, Doubt};
use crate::geometry::{Budget, Domain, Quantity, Scale, Setting};
use crate::number::{Enclosure, MpfrInterval, Real, precisions};

/// How an answer breaks the contract, the mildest first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum Fault {
    /// The error is over the budget.
    Inaccurate,
    /// D(x, x) is not zero.
    NotZero,
    /// A step leaves the domain.
    OutsideDomain,
    /// Negative for a quantity that never is, or over the budget on the wrong side of zero.
    WrongSign,
    /// Infinite, though the exact value does not overflow.
    Overflow,
    /// Not a number.
    NaN,
    /// A scalar for a vector, or a vector of the wrong length.
    WrongShape,
}

impl fmt::Display for Fault {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(match self {
            Self::Inaccurate => "over budget",
            Self::NotZero => "not zero at x = y",
            Self::OutsideDomain => "outside the domain",
            Self::WrongSign => "wrong sign",
            Self::Overflow => "overflow",
            Self::NaN => "NaN",
            Self::WrongShape => "wrong shape",
        })
    }
}

/// The verdict on one answer.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Grade {
    /// A lower bound on the error, short of it by less than 2⁻¹⁶ or by rounding.
    pub ulps: f64,
    pub fault: Option<Fault>,
}

impl Grade {
    /// Any fault is worse than none; then the error decides.
    pub fn by_badness(&self, other: &Self) -> Ordering {
        let failed = self.fault.is_some().cmp(&other.fault.is_some());
        failed.then(self.ulps.total_cmp(&other.ulps)).then(self.fault.cmp(&other.fault))
    }
}

/// A case's exact value, to a small fraction of an ULP.
#[derive(Clone, Debug)]
pub(super) enum Certified {
    Infinite,
    Finite { targets: Value<Target>, bits: u32 },
}

impl Certified {
    /// The nearest floats, for display.
    pub fn nearest(&self) -> Value {
        match self {
            Self::Infinite => Value::Scalar(f64::INFINITY),
            Self::Finite { targets, .. } => targets.map(|target| target.value.to_f64() + 0.0),
        }
    }
}

pub(super) struct Oracle<'a> {
    pub setting: &'a Setting,
    pub subject: &'a Subject,
    pub dtype: Dtype,
    pub budget: Budget,
}

impl Oracle<'_> {
    /// The most inputs that [`sensitivity`](Self::sensitivity) changes, and the most numbers in all its cases.
    const PROBES: usize = 48;
    const PROBED_ENTRIES: usize = 1 << 15;

    /// These bits span the whole range of floats. A value that they do not even bound is nearly always
    /// undefined, and slow to pursue.
    const BOUNDING_BITS: u32 = 4096;

    /// The exact value; `None` if it is undefined or the precision cap does not resolve it.
    pub fn certify(&self, case: &Case) -> Option<Certified> {
        let case = case.to_exact().ok()?;
        for bits in precisions() {
            match self.certify_at(&case, bits) {
                Ok(None) => {}
                Err(Doubt::Undecided) if bits < Self::BOUNDING_BITS => {}
                outcome => return outcome.ok()?,
            }
        }
        None
    }

    /// The exact value; `None` if `bits` bound it, but not closely enough.
    pub fn certify_at(&self, case: &claim::Case, bits: u32) -> Result<Option<Certified>, Doubt> {
        let value = match self.subject.exact(self.setting, case, bits).unwrap_or(Err(Doubt::Undefined)) {
            Err(Doubt::Infinite) => return Ok(Some(Certified::Infinite)),
            other => other?,
        };
        let mut targets = value.map(|entry| Target::new(entry, self.dtype));
        if self.budget.scale == Scale::Largest {
            let start =
                self.subject.expression.variables().first().and_then(|point| case.numbers(&point.name));
            let size = start.iter().flatten().map(|entry| entry.nearest().abs()).fold(0.0, f64::max);
            let units = targets.entries().iter().map(|target| target.unit.clone());
            let largest = units.fold(Unit::of(&MpfrInterval::from_f64(size), self.dtype), Unit::max);
            targets.entries_mut().iter_mut().for_each(|target| target.unit = largest.clone());
        }
        let is_resolved = targets.entries().iter().all(Target::is_resolved);
        Ok(is_resolved.then_some(Certified::Finite { targets, bits }))
    }

    /// Grades `answer`, with more digits if its error is too near the budget; `None` if none suffice.
    pub fn grade(&self, case: &Case, exact: &Certified, answer: &Value) -> Option<Grade> {
        let decide = |exact: &Certified| {
            let (error, fault) = self.error(exact, answer);
            let fault = fault.max(self.broken_promise(case, answer.entries(), error.least));
            (fault.is_some() || error.most <= self.budget.ulps).then_some(Grade { ulps: error.least, fault })
        };
        decide(exact).or_else(|| {
            let (Certified::Finite { bits, .. }, Ok(case)) = (exact, case.to_exact()) else { return None };
            precisions()
                .filter(|finer| finer > bits)
                .find_map(|bits| decide(&self.certify_at(&case, bits).ok()??))
        })
    }

    /// The error of the worst component, and the fault if it is certainly over the budget.
    pub fn error(&self, exact: &Certified, answer: &Value) -> (Ulps, Option<Fault>) {
        let hopeless = |fault| (Ulps::INFINITE, Some(fault));
        let targets = match (exact, answer) {
            _ if answer.entries().iter().any(|entry| entry.is_nan()) => return hopeless(Fault::NaN),
            (Certified::Infinite, Value::Scalar(f64::INFINITY)) => return (Ulps::ZERO, None),
            (Certified::Infinite, Value::Scalar(_)) => return hopeless(Fault::Inaccurate),
            (Certified::Finite { targets, .. }, _) if targets.dim() == answer.dim() => targets.entries(),
            _ => return hopeless(Fault::WrongShape),
        };
        targets.iter().zip(answer.entries()).fold((Ulps::ZERO, None), |(worst, fault), (target, &entry)| {
            let error = target.error(entry, self.dtype);
            let is_over = error.least > self.budget.ulps || error.least.is_infinite() && entry.is_infinite();
            (worst.max(error), fault.max(is_over.then(|| excess_fault(target, entry))))
        })
    }

    /// What the contract forbids however small the error is.
    fn broken_promise(&self, case: &Case, answer: &[f64], ulps: f64) -> Option<Fault> {
        match (self.subject.quantity()?, answer) {
            (Quantity::Step, _) => self.leaves_domain(answer, ulps).then_some(Fault::OutsideDomain),
            (_, [value]) if *value < 0.0 => Some(Fault::WrongSign),
            (Quantity::Divergence, [value]) if *value != 0.0 => {
                let [x, y] = self.subject.coinciding()?;
                (case.get(x) == case.get(y)).then_some(Fault::NotZero)
            }
            _ => None,
        }
    }

    /// A bound on a coordinate can be met exactly. A sum or a radius cannot, so a miss counts only once half
    /// the digits of the step are wrong.
    fn leaves_domain(&self, point: &[f64], ulps: f64) -> bool {
        let domain = self.setting.domain();
        let (low, high) = match domain {
            Domain::Free => return false,
            Domain::Orthant | Domain::Simplices(_) => (0.0, f64::INFINITY),
            Domain::Box(low, high) => (self.dtype.rounded(low.nearest()), self.dtype.rounded(high.nearest())),
            Domain::Ball(_) | Domain::L1Ball(_) | Domain::Product(_) => (f64::NEG_INFINITY, f64::INFINITY),
        };
        point.iter().any(|entry| !(low..=high).contains(entry))
            || (ulps > self.dtype.epsilon().sqrt().recip() && domain.check(point).is_err())
    }

    /// The most ULP by which the exact value moves when one input moves by one ULP.
    pub fn sensitivity(&self, case: &Case, exact: &Certified) -> Option<f64> {
        let Certified::Finite { targets, .. } = exact else { return None };
        let positions = case.positions();
        // In high dimensions, a sample; counted from the end, so that it includes a step size.
        let probes = Self::PROBED_ENTRIES.checked_div(positions.len()).filter(|&probes| probes > 0)?;
        let probed = positions.iter().rev().step_by(positions.len().div_ceil(probes.min(Self::PROBES)));
        let neighbours: Vec<Case> = (probed.flat_map(|&position| [(position, 1), (position, -1)]))
            .map(|((variable, entry), ulps)| case.with_entry(variable, entry, |v| self.dtype.nudged(v, ulps)))
            .collect();
        let change = |neighbour: &Case| {
            let Certified::Finite { targets: moved, .. } = self.certify(neighbour)? else {
                return Some(f64::INFINITY);
            };
            let pairs = targets.entries().iter().zip(moved.entries());
            pairs.map(|(target, moved)| target.distance(&moved.value).least).reduce(f64::max)
        };
        neighbours.par_iter().filter_map(change).reduce_with(f64::max)
    }
}

/// The name for a component whose error is over the budget.
fn excess_fault(target: &Target, answer: f64) -> Fault {
    match target.value.sign().zip(answer.partial_cmp(&0.0)) {
        Some((exact, given)) if exact.is_ne() && exact == given.reverse() => Fault::WrongSign,
        _ if answer.is_infinite() => Fault::Overflow,
        _ => Fault::Inaccurate,
    }
}
