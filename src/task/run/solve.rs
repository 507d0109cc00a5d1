//! The call of the solver, and how its run ended.

use std::fmt;

use serde::{Serialize, Serializer};

use super::{RunError, RunEvent, RunRequest, Watcher};
use crate::geometry::Setting;
use crate::problem::Model;
use crate::solver::{self, Options, Schedule, Solution, Stop};
use crate::task::report::{Cell, Tone, rounded};

/// About the most memory that the solver needs for each variable.
const BYTES_PER_VARIABLE: usize = 360;

pub(super) fn solve(
    model: &dyn Model,
    setting: &Setting,
    start: Option<Vec<f64>>,
    request: &RunRequest,
    watcher: Watcher,
) -> Result<Solution, RunError> {
    check_memory(model.dim())?;
    let default = Options::default();
    let options = Options {
        steps: request.steps,
        batch: request.batch.0,
        rule: request.step,
        second_order: !request.no_second_order,
        tolerance: request.tolerance.unwrap_or(default.tolerance),
        seed: request.seed.unwrap_or(default.seed),
        start,
        keep: request.certify.unwrap_or(0),
        trace: request.trace || request.report.is_some(),
    };
    let ready = watcher(RunEvent::Ready);
    Ok(solver::solve_watched(model, setting, &options, &mut |progress| {
        ready?;
        watcher(RunEvent::Solving(progress))
    })?)
}

/// Asks for the solver's memory without touching it, since an allocation that fails later ends the process.
fn check_memory(variables: usize) -> Result<(), RunError> {
    let (bytes, mut probe) = (variables.saturating_mul(BYTES_PER_VARIABLE), Vec::<u8>::new());
    let granted = std::hint::black_box(&mut probe).try_reserve_exact(bytes);
    granted.or(Err(RunError::TooLittleMemory { variables, gigabytes: bytes.div_ceil(1_000_000_000) }))
}

/// Where a run ended, and why. It displays as its lines of the command's text.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Ending {
    /// Φ at the result.
    pub objective: f64,
    /// bfbe(x, 3ℓ) at the result.
    #[serde(serialize_with = "float_or_word")]
    pub bfbe: f64,
    /// The model's ℓ.
    pub ell: f64,
    /// The number of mirror steps.
    pub steps: u64,
    /// Whether the test of convergence was met.
    pub converged: bool,
    /// Why the run ended, in words.
    pub status: String,
    /// The step rule, as its flag takes it.
    pub step: String,
    /// The number of Newton and quasi-Newton steps.
    #[serde(rename = "leaps")]
    pub second_order_steps: u64,
    /// The kernel calls that needed big floats.
    pub fallbacks: u64,
    /// Why the run ended.
    #[serde(skip)]
    pub stop: Stop,
    /// How the steps were taken, in words.
    #[serde(skip)]
    pub(super) method: String,
}

impl Ending {
    pub(super) fn new(solution: &Solution, request: &RunRequest) -> Self {
        let gradients =
            request.batch.0.map_or("full gradients".to_owned(), |size| format!("batches of {size}"));
        let rule = if request.batch.0.is_some() { "adaptive" } else { "backtracking" };
        let method = match (solution.schedule, solution.second_order_steps) {
            (Some(Schedule::Constant(eta)), _) => format!("{gradients}, step size {}", rounded(eta, 4)),
            (Some(Schedule::InverseRoot(eta)), _) => {
                format!("{gradients}, step size {}/√(t+1)", rounded(eta, 4))
            }
            (None, 0) => format!("{gradients}, {rule}"),
            (None, count) => format!("{gradients}, {rule}, second-order steps: {count}"),
        };
        Self {
            objective: solution.objective,
            bfbe: solution.envelope,
            ell: solution.ell,
            steps: solution.steps,
            converged: solution.stop == Stop::Converged,
            status: solution.stop.to_string(),
            step: solution.schedule.map_or(rule.to_owned(), |schedule| schedule.to_string()),
            second_order_steps: solution.second_order_steps,
            fallbacks: solution.fallbacks,
            stop: solution.stop,
            method,
        }
    }

    /// The status at the top of the page.
    pub(super) fn badge(&self) -> Cell {
        let tone = if self.converged {
            Tone::Good
        } else if self.stop.is_short() {
            Tone::Doubtful
        } else {
            Tone::Plain
        };
        Cell::Badge(tone, self.status.clone())
    }
}

impl fmt::Display for Ending {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(out, "steps      {} ({})", self.steps, self.method)?;
        let caveat = if self.stop == Stop::Finished { "; it may not have converged" } else { "" };
        writeln!(out, "status     {}{caveat}", self.status)?;
        writeln!(out, "objective  {:?}", self.objective)?;
        writeln!(out, "bfbe       {} (at rho = 3 ell)", rounded(self.bfbe, 3))?;
        writeln!(out, "ell        {}", rounded(self.ell, 6))
    }
}

/// JSON has no number for `inf` or `nan`.
fn float_or_word<S: Serializer>(value: &f64, serializer: S) -> Result<S::Ok, S::Error> {
    if value.is_finite() {
        serializer.serialize_f64(*value)
    } else {
        serializer.serialize_str(&value.to_string().to_lowercase())
    }
}
