//! Negative entropy, ω = Σ xᵢ ln xᵢ, in which the step is the multiplicative-weights update.

mod kernels;
mod measures;
mod step;

use super::registry::Family;
use super::{Definition, Domain, Geometry, Norm, RidgeProfile, Setting, Space};
use crate::number::{Elementary, vector};

pub(super) const FAMILY: Family = Family {
    usage: "entropy",
    examples: &["entropy"],
    domains: &["simplex", "simplices:2", "orthant"],
    regularisers: &["none", "l1:0.5"],
    build: |_, space| Setting::new(Entropy { space }),
};

#[derive(Debug)]
struct Entropy {
    space: Space,
}

impl Geometry for Entropy {
    fn name(&self) -> String {
        "entropy".to_owned()
    }

    fn space(&self) -> &Space {
        &self.space
    }

    fn ridge_profile(&self) -> Option<RidgeProfile> {
        Some(RidgeProfile::Entropy)
    }

    fn norm(&self) -> Norm {
        Norm::RowSums(self.space.domain.rows())
    }

    /// Pinsker's inequality needs a total mass of at most one.
    fn is_strongly_convex(&self) -> bool {
        self.space.domain != Domain::Orthant
    }

    fn needs_positive_points(&self) -> bool {
        true
    }

    fn has_multiplicative_step(&self) -> bool {
        true
    }
}

impl Entropy {
    /// The u with stepᵢ ∝ xᵢ·exp(uᵢ) on one row, and 0 where xᵢ = 0.
    ///
    /// On a simplex r is constant, and any shift of g cancels: its least entry on the support keeps every
    /// exponential at most one.
    fn exponents<R: Elementary>(&self, x: &[R], g: &[R], eta: &R) -> Vec<R> {
        let shift = match self.space.domain {
            Domain::Orthant => -eta.constant(self.space.regulariser.l1()),
            _ => vector::min(x.iter().zip(g).filter(|(x, _)| !x.is_zero()).map(|(_, g)| g.clone())),
        };
        let exponent = |(x, g): (&R, &R)| if x.is_zero() { x.clone() * g } else { (shift.clone() - g) * eta };
        x.iter().zip(g).map(exponent).collect()
    }

    /// The weights xᵢ·exp(uᵢ) of one row, and the number that normalises them.
    fn reweighted<R: Elementary>(&self, x: &[R], exponents: &[R]) -> (Vec<R>, R) {
        let weights: Vec<R> = x.iter().zip(exponents).map(|(x, u)| u.exp() * x).collect();
        let total = if self.space.domain == Domain::Orthant {
            R::one()
        } else {
            vector::sum(weights.iter().cloned())
        };
        (weights, total)
    }

    fn rows<'a, R>(&self, x: &'a [R], g: &'a [R]) -> impl Iterator<Item = (&'a [R], &'a [R])> {
        let length = self.space.domain.row_length(x.len());
        x.chunks(length).zip(g.chunks(length))
    }
}

impl<R: Elementary> Definition<R> for Entropy {
    fn omega(&self, x: &[R]) -> R {
        vector::sum(x.iter().map(|x| x.x_ln_ratio(&R::one())))
    }

    fn grad_omega(&self, x: &[R]) -> Vec<R> {
        x.iter().map(|x| x.ln() + 1.0).collect()
    }

    fn divergence(&self, x: &[R], anchor: &[R]) -> R {
        vector::sum(x.iter().zip(anchor).map(|(x, y)| x.x_ln_ratio(y) + (y.clone() - x)))
    }

    fn divergence_is_infinite(&self, x: &[R], anchor: &[R]) -> bool {
        x.iter().zip(anchor).any(|(x, y)| y.is_zero() && x.is_positive())
    }

    fn step(&self, x: &[R], g: &[R], eta: &R) -> Vec<R> {
        let mut next = Vec::with_capacity(x.len());
        for (x, g) in self.rows(x, g) {
            let (weights, total) = self.reweighted(x, &self.exponents(x, g, eta));
            next.extend(weights.into_iter().map(|weight| weight / &total));
        }
        next
    }

    /// It is Σ (nextᵢ − xᵢ)·ln(nextᵢ/xᵢ), and the logarithm is uᵢ − ln(total), however small nextᵢ is. The total
    /// drops out, since on a simplex the moves of a row add up to zero.
    fn symmetric_divergence_of_step(&self, x: &[R], g: &[R], eta: &R, next: &[R]) -> R {
        let exponents = self.rows(x, g).flat_map(|(x, g)| self.exponents(x, g, eta));
        vector::sum(exponents.zip(next.iter().zip(x)).map(|(u, (next, x))| (next.clone() - x) * u))
    }
}
