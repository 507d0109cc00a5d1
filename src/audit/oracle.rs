//! The judge of one case: its certified value, and the grade of an answer against it.

use std::cmp::Ordering;
use std::fmt;

use serde::Serialize;

use super::stability::ROUNDINGS;
use super::ulp::{Target, Ulps, Unit};
use super::{Case, Dtype, Subject, Value};
use crate::claim::Doubt;
use crate::geometry::{Budget, Domain, Quantity, Scale, Setting};
use crate::number::{Enclosure, MpfrInterval, Real, precisions, vector};

/// How good an answer is, the best first. A kernel has the grade of its worst answer.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
#[serde(rename_all = "lowercase")]
pub enum Grade {
    /// Within the budget.
    Accurate,
    /// No worse than a few roundings of every input and of the result would cause, underflow allowed.
    Stable,
    /// Worse than that, or NaN, or of the wrong sign or shape, or outside the domain.
    #[cfg_attr(feature = "cli", value(hide = true))]
    Faulty,
}

impl fmt::Display for Grade {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(&format!("{self:?}").to_lowercase())
    }
}

/// How an answer breaks the contract, the mildest first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum Defect {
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

impl fmt::Display for Defect {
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
pub(super) struct Mark {
    pub grade: Grade,
    /// A lower bound on the error, short of it by less than 2⁻¹⁶ or by rounding.
    pub ulps: f64,
    /// Why the answer does not pass, if it does not.
    pub fault: Option<Defect>,
}

impl Mark {
    /// The grade decides, and then the error.
    pub fn by_badness(&self, other: &Self) -> Ordering {
        self.grade.cmp(&other.grade).then(self.ulps.total_cmp(&other.ulps)).then(self.fault.cmp(&other.fault))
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
    pub accept: Grade,
}

impl Oracle<'_> {
    /// These bits span the whole range of floats. A value that they do not even bound is nearly always
    /// undefined, and slow to pursue.
    const BOUNDING_BITS: u32 = 4096;

    /// The exact value, unless it is certainly undefined or the precision cap does not resolve it.
    pub fn certify(&self, case: &Case) -> Result<Certified, Doubt> {
        for bits in precisions() {
            match self.certify_at(case, bits) {
                Ok(Some(exact)) => return Ok(exact),
                Ok(None) => {}
                Err(Doubt::Undecided) if bits < Self::BOUNDING_BITS => {}
                Err(doubt) => return Err(doubt),
            }
        }
        Err(Doubt::Undecided)
    }

    /// The exact value; `None` if `bits` bound it, but not closely enough.
    pub fn certify_at(&self, case: &Case, bits: u32) -> Result<Option<Certified>, Doubt> {
        let value = match self.subject.exact(self.setting, case, bits).unwrap_or(Err(Doubt::Undefined)) {
            Err(Doubt::Infinite) => return Ok(Some(Certified::Infinite)),
            other => other?,
        };
        let mut targets = value.map(|entry| Target::new(entry, self.dtype));
        if self.budget.scale == Scale::Largest {
            let size = vector::largest_magnitude(self.subject.start(case));
            let units = targets.entries().iter().map(|target| target.unit.clone());
            let largest = units.fold(Unit::of(&MpfrInterval::from_f64(size), self.dtype), Unit::max);
            targets.entries_mut().iter_mut().for_each(|target| target.unit = largest.clone());
        }
        let is_resolved = targets.entries().iter().all(Target::is_resolved);
        Ok(is_resolved.then_some(Certified::Finite { targets, bits }))
    }

    /// Grades `answer`, with more digits if its error is too near the budget; `None` if none suffice.
    pub fn mark(&self, case: &Case, exact: &Certified, answer: &Value) -> Option<Mark> {
        let decide = |exact: &Certified| {
            let (error, fault) = self.error(exact, answer);
            let broken = self.broken_promise(case, answer.entries(), error.least);
            let fault = fault.max(broken);
            let grade = match fault {
                None if error.most <= self.budget.ulps => Grade::Accurate,
                None => return None,
                Some(Defect::Inaccurate | Defect::Overflow)
                    if broken.is_none() && self.is_stable(case, exact, answer) =>
                {
                    Grade::Stable
                }
                Some(_) => Grade::Faulty,
            };
            let fault = fault.filter(|_| grade > self.accept);
            Some(Mark { grade, ulps: error.least, fault })
        };
        decide(exact).or_else(|| {
            let Certified::Finite { bits, .. } = exact else { return None };
            precisions()
                .filter(|finer| finer > bits)
                .find_map(|bits| decide(&self.certify_at(case, bits).ok()??))
        })
    }

    /// The error of the worst component, and the fault if it is certainly over the budget.
    pub fn error(&self, exact: &Certified, answer: &Value) -> (Ulps, Option<Defect>) {
        let hopeless = |fault| (Ulps::INFINITE, Some(fault));
        let targets = match (exact, answer) {
            _ if answer.entries().iter().any(|entry| entry.is_nan()) => return hopeless(Defect::NaN),
            (Certified::Infinite, Value::Scalar(f64::INFINITY)) => return (Ulps::ZERO, None),
            (Certified::Infinite, Value::Scalar(_)) => return hopeless(Defect::Inaccurate),
            (Certified::Finite { targets, .. }, _) if targets.dim() == answer.dim() => targets.entries(),
            _ => return hopeless(Defect::WrongShape),
        };
        targets.iter().zip(answer.entries()).fold((Ulps::ZERO, None), |(worst, fault), (target, &entry)| {
            let error = target.error(entry, self.dtype);
            let is_over = error.least > self.budget.ulps || error.least.is_infinite() && entry.is_infinite();
            (worst.max(error), fault.max(is_over.then(|| excess_fault(target, entry))))
        })
    }

    /// What the contract forbids however small the error is.
    fn broken_promise(&self, case: &Case, answer: &[f64], ulps: f64) -> Option<Defect> {
        match (self.subject.quantity()?, answer) {
            (Quantity::Step, _) => self.leaves_domain(answer, ulps).then_some(Defect::OutsideDomain),
            (_, [value]) if *value < 0.0 => Some(Defect::WrongSign),
            (Quantity::Divergence, [value]) if *value != 0.0 => {
                let [x, y] = self.subject.coinciding()?;
                (case.get(x) == case.get(y)).then_some(Defect::NotZero)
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
        let is_rounding = || {
            let miss = vector::largest_magnitude(&vector::difference(&domain.settle(point), point));
            miss <= f64::from(ROUNDINGS) * self.dtype.epsilon() * vector::largest_magnitude(point)
        };
        point.iter().any(|entry| !(low..=high).contains(entry))
            || (ulps > self.dtype.epsilon().sqrt().recip() && domain.check(point).is_err() && !is_rounding())
    }
}

/// The name for a component whose error is over the budget.
fn excess_fault(target: &Target, answer: f64) -> Defect {
    match target.value.sign().zip(answer.partial_cmp(&0.0)) {
        Some((exact, given)) if exact.is_ne() && exact == given.reverse() => Defect::WrongSign,
        _ if answer.is_infinite() => Defect::Overflow,
        _ => Defect::Inaccurate,
    }
}
