//! The measures that need an objective: Φ, the prox point, the Moreau envelope and the Lyapunov function.

mod anderson;
pub(crate) mod centred;
mod prox;

pub use prox::Proximal;

use crate::geometry::{Number, Setting};
use crate::number::Enclosure;
use crate::problem::Objective;

/// The problem of minimising Φ = F + r over a setting's domain. Points must lie exactly in that domain.
pub struct Composite<'a, R> {
    /// ω, X and r.
    pub setting: &'a Setting,
    /// F.
    pub objective: &'a dyn Objective<R>,
    /// An ℓ with which F satisfies A.1. The enclosures of the prox point and the envelope rest on it.
    pub ell: R,
}

impl<R: Number + Enclosure> Composite<'_, R> {
    /// Φ(x).
    pub fn value(&self, x: &[R]) -> R {
        self.objective.value(x) + self.setting.regulariser().value(x)
    }

    /// `bfbe(x, rho)`: see [`Setting::envelope`].
    pub fn envelope(&self, x: &[R], rho: &R) -> R {
        self.setting.envelope(x, &self.objective.gradient_at(x), rho)
    }

    /// The Lyapunov function λ = moreau(x, ρ) − Φ\* + η·ρ·(Φ(x) − Φ\*), where η is the step that led to `x`
    /// and Φ\* is `minimum`, or any lower bound on Φ.
    pub fn lyapunov(&self, x: &[R], rho: &R, previous_eta: &R, minimum: &R) -> R {
        self.prox(x, rho).value - minimum + (self.value(x) - minimum) * previous_eta * rho
    }
}
