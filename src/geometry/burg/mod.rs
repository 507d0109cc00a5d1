//! Burg entropy, ω = −Σ ln xᵢ, relative to which the log-optimal portfolio is 1-smooth.

mod kernels;
mod measures;
mod orthant;
mod simplex;

use super::registry::Family;
use super::{Definition, Domain, Geometry, RidgeProfile, Setting, Space};
use crate::number::{Elementary, vector};

pub(super) const FAMILY: Family = Family {
    usage: "burg",
    examples: &["burg"],
    domains: &["simplex", "orthant"],
    regularisers: &["none"],
    build: |_, space| Setting::new(Burg { space }),
};

#[derive(Debug)]
struct Burg {
    space: Space,
}

impl Geometry for Burg {
    fn name(&self) -> String {
        "burg".to_owned()
    }

    fn space(&self) -> &Space {
        &self.space
    }

    fn ridge_profile(&self) -> Option<RidgeProfile> {
        Some(RidgeProfile::NegativeLog)
    }

    /// The Hessian is diag(1/xᵢ²), which is at least the identity only while every xᵢ ≤ 1.
    fn is_strongly_convex(&self) -> bool {
        self.space.domain != Domain::Orthant
    }

    fn needs_positive_points(&self) -> bool {
        true
    }
}

impl<R: Elementary> Definition<R> for Burg {
    fn omega(&self, x: &[R]) -> R {
        -vector::sum(x.iter().map(R::ln))
    }

    fn grad_omega(&self, x: &[R]) -> Vec<R> {
        x.iter().map(|x| -x.recip()).collect()
    }

    /// The Itakura–Saito distance.
    fn divergence(&self, x: &[R], anchor: &[R]) -> R {
        let term = |ratio: R| ratio.clone() - 1.0 - ratio.ln();
        vector::sum(x.iter().zip(anchor).map(|(x, y)| term(x.clone() / y)))
    }

    fn divergence_is_infinite(&self, x: &[R], anchor: &[R]) -> bool {
        x.iter()
            .zip(anchor)
            .any(|(x, y)| (x.is_zero() && y.is_positive()) || (y.is_zero() && x.is_positive()))
    }

    fn step_is_undefined(&self, x: &[R], g: &[R], eta: &R) -> bool {
        let is_unbounded = |(x, g): (&R, &R)| (g.clone() * eta + x.recip()).positive_part().is_zero();
        x.iter().any(R::is_zero)
            || (self.space.domain == Domain::Orthant && x.iter().zip(g).any(is_unbounded))
    }

    /// 1/(aᵢ + λ) with a = 1/x + ηg, where λ makes the sum one.
    ///
    /// On the orthant λ = 0, and there is no minimiser unless a > 0.
    fn step(&self, x: &[R], g: &[R], eta: &R) -> Vec<R> {
        let duals: Vec<R> = x.iter().zip(g).map(|(x, g)| g.clone() * eta + x.recip()).collect();
        if self.space.domain == Domain::Orthant {
            return duals.iter().map(|a| a.positive_part().recip()).collect();
        }
        // With the least aᵢ moved to 0, λ ≥ 1, and the reciprocal of the sum is concave in λ.
        let least = vector::min(duals.iter().cloned());
        let gaps: Vec<R> = duals.into_iter().map(|a| (a - &least).positive_part()).collect();
        let weights =
            |lambda: &R| -> Vec<R> { gaps.iter().map(|gap| (gap.clone() + lambda).recip()).collect() };
        let lambda = R::root(&least.constant(&1.into()), &|lambda| {
            let weights = weights(lambda);
            let total = vector::sum(weights.iter().cloned());
            (total.recip() - 1.0, vector::squared_length(&weights) / total.square())
        });
        weights(&lambda)
    }
}
