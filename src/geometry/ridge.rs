//! Ridge functions φ(⟨a, x⟩) that are smooth relative to a geometry's ω, though their gradients are not Lipschitz.

use crate::number::{Elementary, vector};

/// A function φ of one variable, with the Hessian that ω must have at least for it to bound φ(⟨a, x⟩).
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RidgeProfile {
    /// −ln t, the Poisson loss, for a ≥ 0 and the Hessian diag(1/xᵢ²) of Burg's entropy.
    NegativeLog,
    /// t·ln t, for a ≥ 0 and the Hessian diag(1/xᵢ) of the entropy.
    Entropy,
    /// t⁴/4, for the Hessian ‖x‖²I + 2xxᵀ of ‖x‖⁴/4.
    Quartic,
}

impl RidgeProfile {
    /// Every profile.
    pub const ALL: [Self; 3] = [Self::NegativeLog, Self::Entropy, Self::Quartic];

    /// Whether a must be at least zero, and not all zero.
    pub fn needs_positive_argument(self) -> bool {
        self != Self::Quartic
    }

    /// φ(t).
    pub fn value<R: Elementary>(self, t: &R) -> R {
        match self {
            Self::NegativeLog => -t.ln(),
            Self::Entropy => t.x_ln_ratio(&R::one()),
            Self::Quartic => t.powi(4) / 4.0,
        }
    }

    /// φ′(t).
    pub fn slope<R: Elementary>(self, t: &R) -> R {
        match self {
            Self::NegativeLog => -t.recip(),
            Self::Entropy => t.ln() + 1.0,
            Self::Quartic => t.powi(3),
        }
    }

    /// For each coordinate, a part of the curvature of φ(⟨a, x⟩) relative to ω. Add these up over any ridges with
    /// weights w ≥ 0: the largest entry then bounds the curvature of their sum.
    pub fn curvatures<R: Elementary>(self, a: &[R]) -> Vec<R> {
        match self {
            // With pᵢ = aᵢxᵢ/⟨a, x⟩, Jensen gives ⟨a, δ⟩²/⟨a, x⟩² ≤ Σ pᵢ(δᵢ/xᵢ)², and pᵢ is at most 1, or 0 with aᵢ.
            Self::NegativeLog => a.iter().map(|a| if a.is_zero() { R::zero() } else { R::one() }).collect(),
            // Cauchy–Schwarz gives ⟨a, δ⟩²/⟨a, x⟩ ≤ Σ aᵢδᵢ²/xᵢ.
            Self::Entropy => a.to_vec(),
            // With c the cosine of x and δ, |⟨a, x⟩⟨a, δ⟩| ≤ ‖a‖²‖x‖‖δ‖(1 + |c|)/2, and (1 + |c|)² ≤ 3(1 + 2c²)/2.
            // So 3⟨a, x⟩²⟨a, δ⟩² ≤ (9/8)‖a‖⁴(‖x‖²‖δ‖² + 2⟨x, δ⟩²).
            Self::Quartic => vec![vector::squared_length(a).square() * 1.125; a.len()],
        }
    }

    /// φ at the expression `t`, which is in brackets, as a claim would write it.
    pub fn written(self, t: &str) -> String {
        match self {
            Self::NegativeLog => format!("-log{t}"),
            Self::Entropy => format!("{t}*log{t}"),
            Self::Quartic => format!("{t}^4/4"),
        }
    }
}
