//! A private run, planned from public numbers alone.

use std::f64::consts::SQRT_2;

use rand::SeedableRng;
use rand::rngs::{StdRng, SysRng};

use super::mechanism::Mechanism;
use super::{Guarantee, PrivacyError};
use crate::data::{Matrix, Row};
use crate::geometry::{Norm, Setting};
use crate::problem::Loss;
use crate::solver::{Descent, Schedule, SolverError, StepRule};

/// The most steps that a run takes unless it is told to.
const MAX_DEFAULT_STEPS: f64 = 1000.0;

/// What a private run is asked for. None of it may be chosen by looking at the records.
#[derive(Clone, Debug, PartialEq)]
pub struct PrivateOptions {
    /// The guarantee of the whole run.
    pub guarantee: Guarantee,
    /// G: each record's gradient is scaled down to this ℓ₂ length if it is longer.
    pub clip: f64,
    /// T; by default Corollary 1's choice for ℓ = G²/4 and δ₀ = 1, and at most 1000.
    pub steps: Option<u64>,
    /// A constant or a 1/√t rule; by default the constant 2/(G·max(G, 1)), which is at most 1/(2ℓ).
    pub rule: Option<StepRule>,
    /// x₀; by default the centre of the domain.
    pub start: Option<Vec<f64>>,
}

impl PrivateOptions {
    /// The defaults for this guarantee and clip.
    pub fn new(guarantee: Guarantee, clip: f64) -> Self {
        Self { guarantee, clip, steps: None, rule: None, start: None }
    }

    fn schedule(&self) -> Result<Schedule, SolverError> {
        let default = 2.0 / (self.clip * self.clip.max(1.0));
        match self.rule.unwrap_or(StepRule::Constant(None)) {
            StepRule::Constant(eta) => Ok(Schedule::Constant(eta.unwrap_or(default))),
            StepRule::InverseRoot(eta) => Ok(Schedule::InverseRoot(eta.unwrap_or(default))),
            _ => Err(SolverError::Rule { rule: "of a private run", requirement: "to be constant or sqrt" }),
        }
    }
}

/// The public numbers of a run.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Plan {
    /// T.
    pub steps: u64,
    /// The step sizes.
    pub schedule: Schedule,
    /// σ_G, the standard deviation of the noise in each coordinate of each mean gradient.
    pub sigma: f64,
}

impl Plan {
    /// A σ² with E exp(‖ψ‖\*²/σ²) ≤ e for ψ ~ N(0, `sigma`²·I), as Theorem 2 needs. It grows like ln d in ℓ∞,
    /// and like d in ℓ₂, which bounds every other dual norm.
    pub(crate) fn variance_proxy(setting: &Setting, dim: usize, sigma: f64) -> f64 {
        let dim = dim as f64;
        let is_largest_entry = setting.geometry().norm() == Norm::RowSums(1) && dim >= 2.0;
        sigma * sigma * if is_largest_entry { 4.0 * (SQRT_2 * dim).ln() } else { dim + 2.0 }
    }
}

/// DP-MD on the mean of ln(1 + exp(−yᵢ⟨aᵢ, x⟩)), one step at a time.
///
/// It has no `Debug` and no `Clone`, which would show the records or repeat the noise.
pub struct Training<'a> {
    labels: &'a [f64],
    mechanism: Mechanism<'a>,
    plan: Plan,
    releases: u64,
    descent: Descent,
    rng: StdRng,
}

impl<'a> Training<'a> {
    /// Plans a run, with noise from a cryptographic generator that the system seeds.
    pub fn new(
        features: &'a Matrix,
        labels: &'a [f64],
        setting: &Setting,
        options: &PrivateOptions,
    ) -> Result<Self, PrivacyError> {
        Self::with_generator(features, labels, setting, options, StdRng::try_from_rng(&mut SysRng)?)
    }

    /// For experiments on synthetic records: whoever knows the seed can take the noise out again.
    pub(crate) fn with_generator(
        features: &'a Matrix,
        labels: &'a [f64],
        setting: &Setting,
        options: &PrivateOptions,
        rng: StdRng,
    ) -> Result<Self, PrivacyError> {
        let (records, dim, clip) = (features.rows(), features.columns(), options.clip);
        if !(1e-100..=1e100).contains(&clip) {
            return Err(PrivacyError::OutOfRange {
                name: "the clip",
                value: clip.to_string(),
                range: "from 1e-100 to 1e100",
            });
        }
        if labels.len() != records || labels.iter().any(|label| label.abs() != 1.0) {
            return Err(PrivacyError::Labels(records));
        }
        let start = options.start.clone().unwrap_or_else(|| setting.center(dim));
        if start.len() != dim {
            return Err(SolverError::StartLength { given: start.len(), dim }.into());
        }
        let sigma = options.guarantee.sigma();
        // Theorem 2 gives about 15ℓδ₀/T + 5aT, where aT is the variance proxy of a run of T steps.
        let a = Plan::variance_proxy(setting, dim, 2.0 * clip * sigma / records as f64);
        let balanced = (3.0 * (clip * clip / 4.0) / a).sqrt().ceil().clamp(1.0, MAX_DEFAULT_STEPS);
        let steps = options.steps.unwrap_or(balanced as u64);
        let mechanism = Mechanism::new(features, clip, sigma, steps.max(1));
        let plan = Plan { steps, schedule: options.schedule()?, sigma: mechanism.deviation() };
        if !(plan.sigma * 1e3).is_finite() {
            return Err(PrivacyError::TooMuchNoise);
        }
        Ok(Self { labels, mechanism, plan, releases: 0, descent: Descent::new(setting, start)?, rng })
    }

    /// The steps, their sizes and the noise.
    pub fn plan(&self) -> Plan {
        self.plan
    }

    /// The current iterate. The guarantee covers all iterates together.
    pub fn x(&self) -> &[f64] {
        self.descent.x()
    }

    /// The number of steps taken.
    pub fn steps(&self) -> u64 {
        self.descent.steps()
    }

    /// Takes the next step; `false`, and nothing more is released, once the plan is used up.
    pub fn step(&mut self) -> Result<bool, PrivacyError> {
        if self.releases >= self.plan.steps {
            return Ok(false);
        }
        // A step that fails has still spent its share of the guarantee.
        self.releases += 1;
        self.descent.run(1, self.plan.schedule, |x, gradient| {
            let slope = |index: usize, row: Row| {
                let score: f64 = row.entries().map(|(column, value)| value * x[column]).sum();
                Loss::Logistic.slope(score, self.labels[index])
            };
            self.mechanism.release(slope, &mut self.rng, gradient);
        })?;
        Ok(true)
    }
}
