//! The one way in which a certificate decides an inequality. It has no tolerance, and a tie is undecided.

use std::fmt;

use serde::Serialize;

use super::MAX_BITS;
use super::expansion::{EXPANSION_BITS, Expansion};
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

    /// Tries `f64` intervals, then the `nearby` objective if there is one, then rationals and MPFR intervals at rising
    /// precision.
    fn decide_with<'a>(
        &self,
        objective: &dyn Certifiable,
        nearby: impl FnOnce() -> Option<Expansion<'a>>,
    ) -> Ruling {
        let quick = Ruling::on(&self.slack::<Interval64>(objective, f64::MANTISSA_DIGITS));
        if quick != Ruling::Undecided {
            return quick;
        }
        let expansion = nearby();
        let expanded = expansion
            .iter()
            .flat_map(|near| EXPANSION_BITS.map(|bits| (near as &dyn Objective<Exact>, bits)));
        let direct = precisions().take_while(|&bits| bits <= MAX_BITS).map(|bits| (objective as _, bits));
        let mut rulings =
            expanded.chain(direct).map(|(objective, bits)| Ruling::on(&self.slack(objective, bits)));
        rulings.find(|&ruling| ruling != Ruling::Undecided).unwrap_or(quick)
    }

    /// [`decide_with`](Self::decide_with) the objective alone.
    fn decide(&self, objective: &dyn Certifiable) -> Ruling {
        self.decide_with(objective, || None)
    }
}
