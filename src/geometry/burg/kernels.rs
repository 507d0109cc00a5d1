//! The tuned `f64` kernels.

use super::{Burg, orthant, simplex};
use crate::geometry::{Domain, Level, Measure, Tuned, relative_entropy};

impl Tuned for Burg {
    /// x/y − 1 − ln(x/y) is (y·ln(y/x) − y + x)/y.
    fn tuned_divergence(&self, level: Level, x: &[f64], anchor: &[f64]) -> Option<f64> {
        relative_entropy::sum::<true>(level, anchor, x)
    }

    fn tuned_step(
        &self,
        level: Level,
        x: &mut [f64],
        g: &[f64],
        eta: f64,
        scratch: &mut Vec<f64>,
    ) -> Option<()> {
        match self.space.domain {
            Domain::Orthant => orthant::step(level, x, g, eta, scratch),
            _ => simplex::step(level, x, g, eta, scratch),
        }
    }

    fn tuned_measure(
        &self,
        level: Level,
        measure: Measure,
        x: &[f64],
        g: &[f64],
        rho: f64,
        scratch: &mut Vec<f64>,
    ) -> Option<f64> {
        match self.space.domain {
            Domain::Orthant => orthant::measure(level, measure, x, g, rho),
            _ => simplex::measure(level, measure, x, g, rho, scratch),
        }
    }
}
