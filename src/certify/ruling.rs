//! The one way in which a certificate decides an inequality. It has no tolerance, and a tie is undecided.

use std::fmt;

use serde::Serialize;

use super::MAX_BITS;
use crate::claim::Outcome;
use crate::geometry::Number;
use crate::number::{Enclosure, Exact, Interval64, precisions};
use crate::problem::{Certifiable, Objective};

/// How a check ended, from the best to the worst.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Ruling {
    /// It is certainly true.
    Held,
    /// The highest precision did not settle it, however closely its sides agree. That does not count as holding.
    Undecided,
    /// It is certainly false.
    Failed,
}

impl Ruling {
    /// The ruling on `slack` ≥ 0.
    pub(super) fn on<R: Enclosure>(slack: &R) -> Self {
        if R::zero().is_at_most(slack) {
            Self::Held
        } else if (-slack.clone()).is_positive() {
            Self::Failed
        } else {
            Self::Undecided
        }
    }
}

impl From<Ruling> for Outcome {
    fn from(ruling: Ruling) -> Self {
        match ruling {
            Ruling::Held => Self::Held,
            Ruling::Undecided => Self::Undecided,
            Ruling::Failed => Self::Failed,
        }
    }
}

impl fmt::Display for Ruling {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(match self {
            Self::Held => "held",
            Self::Undecided => "undecided",
            Self::Failed => "failed",
        })
    }
}

/// A statement about F at given points, of the form slack ≥ 0.
pub(super) trait Inequality {
    /// The greater side less the lesser, with at least `bits` of precision where `R` has them.
    fn slack<R: Number + Enclosure>(&self, objective: &dyn Objective<R>, bits: u32) -> R;

    /// Tries `f64` intervals, then rationals and MPFR intervals at rising precision.
    fn decide(&self, objective: &dyn Certifiable) -> Ruling {
        let quick = Ruling::on(&self.slack::<Interval64>(objective, f64::MANTISSA_DIGITS));
        let precise = precisions()
            .take_while(|&bits| bits <= MAX_BITS)
            .map(|bits| Ruling::on(&self.slack::<Exact>(objective, bits)));
        [quick].into_iter().chain(precise).find(|&ruling| ruling != Ruling::Undecided).unwrap_or(quick)
    }
}
