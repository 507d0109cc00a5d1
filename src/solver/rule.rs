//! Step sizes, and what Theorem 1 promises for them.

use std::fmt;
use std::str::FromStr;

use super::SolverError;

/// How a run chooses its step sizes. It parses from the text of `--step`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum StepRule {
    /// `backtracking`: at least 1/ℓ, and as much more as keeps the descent inequality. Full gradients only.
    Backtracking,
    /// `adaptive`: variance reduction, with a step that grows while epochs lower Φ. Batches only.
    Adaptive,
    /// `constant[:ETA]`, or the number alone; by default 1/(2ℓ).
    Constant(Option<f64>),
    /// `sqrt[:ETA]`: η/√(t + 1); by default η = 1/(2ℓ).
    InverseRoot(Option<f64>),
    /// `theorem1[:SIGMA2[:LAMBDA0]]`: [`Theorem1::step`] for the run's number of steps.
    Theorem1 {
        /// σ²; by default the model's bound, or else an estimate at the start.
        sigma2: Option<f64>,
        /// A bound on λ₀; by default twice the start's distance from the model's lower bound.
        lambda0: Option<f64>,
    },
}

impl FromStr for StepRule {
    type Err = SolverError;

    fn from_str(text: &str) -> Result<Self, SolverError> {
        let unknown = || SolverError::UnknownRule(text.to_owned());
        let positive = |text: &str| {
            text.trim()
                .parse()
                .ok()
                .filter(|value: &f64| *value > 0.0 && value.is_finite())
                .ok_or_else(unknown)
        };
        let mut parts = text.split(':');
        let name = parts.next().unwrap_or_default().trim().to_lowercase();
        let numbers = parts.map(positive).collect::<Result<Vec<_>, _>>()?;
        let first = numbers.first().copied();
        match (name.as_str(), numbers.len()) {
            ("backtracking", 0) => Ok(Self::Backtracking),
            ("adaptive", 0) => Ok(Self::Adaptive),
            ("constant", ..=1) => Ok(Self::Constant(first)),
            ("sqrt", ..=1) => Ok(Self::InverseRoot(first)),
            ("theorem1", ..=2) => Ok(Self::Theorem1 { sigma2: first, lambda0: numbers.get(1).copied() }),
            _ => Ok(Self::Constant(Some(positive(text)?))),
        }
    }
}

/// Step sizes that are fixed in advance.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Schedule {
    /// η at every step.
    Constant(f64),
    /// η/√(t + 1) at step t.
    InverseRoot(f64),
}

impl Schedule {
    /// The size of the step from x_t.
    #[inline]
    pub fn size(self, t: u64) -> f64 {
        match self {
            Self::Constant(eta) => eta,
            Self::InverseRoot(eta) => eta / (t as f64 + 1.0).sqrt(),
        }
    }

    /// At most Σ η_t, and at least Σ η_t²/Σ η_t, over the first `steps` steps.
    fn total_and_mean(self, steps: u64) -> (f64, f64) {
        let count = steps as f64;
        match self {
            Self::Constant(eta) => (eta * count, eta),
            Self::InverseRoot(eta) => {
                let total = 2.0 * ((count + 1.0).sqrt() - 1.0);
                (eta * total, eta * (1.0 + count.ln()) / total)
            }
        }
    }
}

impl fmt::Display for Schedule {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Constant(eta) => write!(formatter, "constant:{eta:e}"),
            Self::InverseRoot(eta) => write!(formatter, "sqrt:{eta:e}"),
        }
    }
}

/// The constants of Theorem 1.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Theorem1 {
    /// ℓ.
    pub ell: f64,
    /// σ².
    pub sigma2: f64,
    /// Any upper bound on λ₀, such as 2(Φ(x₀) − Φ*).
    pub lambda0: f64,
}

impl Theorem1 {
    /// The step for a run of T `steps`: min(1/(2ℓ), √(λ₀/(σ²ℓT))).
    pub fn step(&self, steps: u64) -> f64 {
        let balanced = (self.lambda0 / self.sigma2 / steps as f64).sqrt() / self.ell.sqrt();
        // With λ₀ = 0 the start is optimal, and any step serves.
        if balanced > 0.0 { balanced.min(0.5 / self.ell) } else { 0.5 / self.ell }
    }

    /// The bound (3λ₀ + 6ℓσ² Σ η_t²)/Σ η_t on the η-weighted mean of E bfbe(x_t, 3ℓ) over t < `steps`.
    /// It needs η_t ≤ 1/(2ℓ).
    pub fn bound(&self, schedule: Schedule, steps: u64) -> f64 {
        let (total, mean) = schedule.total_and_mean(steps);
        3.0 * self.lambda0 / total + 6.0 * (self.ell * mean) * self.sigma2
    }
}
