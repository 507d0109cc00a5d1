//! The tuned `f64` kernels.
//!
//! On a simplex the ℓ₁ regulariser is constant, and on the orthant it is linear: a shift of the gradient.

use super::{Entropy, measures, step};
use crate::geometry::{Domain, Kernels, Level, Measure, Tuned, relative_entropy};

impl Tuned for Entropy {
    fn tuned_divergence(&self, level: Level, x: &[f64], anchor: &[f64]) -> Option<f64> {
        relative_entropy::sum::<false>(level, x, anchor)
    }

    fn tuned_step(
        &self,
        level: Level,
        x: &mut [f64],
        g: &[f64],
        eta: f64,
        scratch: &mut Vec<f64>,
    ) -> Option<()> {
        self.floored_step(level, x, g, eta, 0.0, scratch)
    }

    fn tuned_interior_step(
        &self,
        level: Level,
        x: &mut [f64],
        g: &[f64],
        eta: f64,
        scratch: &mut Vec<f64>,
    ) -> Option<()> {
        self.floored_step(level, x, g, eta, Kernels::WEIGHT_FLOOR, scratch)
    }

    fn tuned_measure(
        &self,
        level: Level,
        measure: Measure,
        x: &[f64],
        g: &[f64],
        rho: f64,
        _: &mut Vec<f64>,
    ) -> Option<f64> {
        match self.space.domain {
            Domain::Simplices(rows) => measures::on_simplices(level, measure, rows, x, g, rho),
            _ => measures::on_orthant(level, measure, self.space.regulariser.l1().as_f64()?, x, g, rho),
        }
    }
}

impl Entropy {
    #[inline(always)]
    fn floored_step(
        &self,
        level: Level,
        x: &mut [f64],
        g: &[f64],
        eta: f64,
        floor: f64,
        scratch: &mut Vec<f64>,
    ) -> Option<()> {
        match self.space.domain {
            Domain::Simplices(rows) => step::on_simplices(level, rows, x, g, eta, floor, scratch),
            _ => step::on_orthant(level, self.space.regulariser.l1().as_f64()?, x, g, eta, floor),
        }
    }
}
