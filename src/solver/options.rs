//! What a run is asked for, and what it reports.

use std::fmt;
use std::num::NonZeroUsize;

use super::{Schedule, Step, StepRule, TracePoint};

/// How to run. The default takes full gradients with backtracking, until it converges.
#[derive(Clone, Debug, PartialEq)]
pub struct Options {
    /// Exactly this many steps, in place of the stop rule.
    pub steps: Option<u64>,
    /// The draws in each stochastic gradient; `None` for full gradients.
    pub batch: Option<NonZeroUsize>,
    /// By default backtracking, or the adaptive rule with a batch.
    pub rule: Option<StepRule>,
    /// Whether a backtracking run may take Newton and quasi-Newton steps between its mirror steps.
    pub second_order: bool,
    /// The stop rule ignores changes in Φ below this fraction of Φ.
    pub tolerance: f64,
    /// The seed of the draws, and of a random start.
    pub seed: u64,
    /// The first iterate, in place of the model's own.
    pub start: Option<Vec<f64>>,
    /// How many evenly spread steps to keep for certificates.
    pub keep: usize,
    /// Whether to record a trace.
    pub trace: bool,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            steps: None,
            batch: None,
            rule: None,
            second_order: true,
            tolerance: 1e-13,
            seed: 0,
            start: None,
            keep: 0,
            trace: false,
        }
    }
}

impl Options {
    /// Whether only the optimum is asked for, so that a second-order step may come before the first mirror step.
    pub(super) fn may_jump_ahead(&self) -> bool {
        let backtracks = self.batch.is_none() && self.rule.is_none_or(|rule| rule == StepRule::Backtracking);
        backtracks && self.second_order && self.steps.is_none() && self.start.is_none()
    }
}

/// A run under way.
#[derive(Clone, Copy, Debug)]
pub struct Progress<'a> {
    /// The steps taken.
    pub steps: u64,
    /// The most steps that the run may take.
    pub limit: u64,
    /// The current iterate.
    pub x: &'a [f64],
    /// Φ when it was last evaluated, which a stochastic run does only when it can spare the time.
    pub objective: f64,
}

/// Why a run ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stop {
    /// The stop rule was met.
    Converged,
    /// The steps that were asked for are done.
    Finished,
    /// The stop rule was still not met at the limit on steps.
    StepLimit,
    /// The steps no longer lower Φ, although the optimum is not reached.
    Stalled,
    /// Rounding hides what is left to gain: columns are nearly dependent, or far apart in scale.
    IllConditioned,
    /// The classes are separable, so Φ falls for ever as the weights grow, and there is no minimiser.
    Separable,
    /// The run ended well above where it began, or fell without end.
    Diverged,
    /// The watcher ended the run.
    Interrupted,
}

impl Stop {
    /// Whether the run ended before it had done what it was asked to.
    pub fn is_short(self) -> bool {
        !matches!(self, Self::Converged | Self::Finished)
    }
}

impl fmt::Display for Stop {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(match self {
            Self::Converged => "converged",
            Self::Finished => "took the steps asked for",
            Self::StepLimit => "stopped short: not converged at the limit on steps",
            Self::Stalled => "stopped short: the steps no longer lower the objective",
            Self::IllConditioned => {
                "stopped short: the data is too ill-conditioned for f64 to resolve the optimum; centre and scale the \
                 columns, and do so before taking powers of them"
            }
            Self::Separable => {
                "stopped short: the classes are separable, wholly or in part, so the weights grow without end and no \
                 minimiser exists; add a regulariser"
            }
            Self::Diverged => "stopped short: the run diverged; the step size is too large, the claimed ell too small, or there is no minimum",
            Self::Interrupted => "stopped short: interrupted",
        })
    }
}

/// The result of a run.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Solution {
    /// The last iterate.
    pub x: Vec<f64>,
    /// Φ(x).
    pub objective: f64,
    /// bfbe(x, 3ℓ), the measure of Theorem 1.
    pub envelope: f64,
    /// The model's ℓ in the setting.
    pub ell: f64,
    /// The number of mirror steps.
    pub steps: u64,
    /// Why the run ended.
    pub stop: Stop,
    /// The step sizes; `None` for backtracking and the adaptive rule.
    pub schedule: Option<Schedule>,
    /// The number of Newton and quasi-Newton steps between the mirror steps.
    pub second_order_steps: u64,
    /// The kernel calls that fell back on big floats.
    pub fallbacks: u64,
    /// min([`Options::keep`], `steps`) evenly spread steps.
    pub kept: Vec<Step>,
    /// If [`Options::trace`] was set: the first 32 iterates, then one every 3 %, and the last.
    pub trace: Vec<TracePoint>,
}
