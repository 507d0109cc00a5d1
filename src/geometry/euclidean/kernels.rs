//! The tuned `f64` kernels: the divergence, and the way in to the step and the measures.

use super::{Euclidean, measure, step};
use crate::geometry::additive::{lifted, moderate};
use crate::geometry::{Level, Measure, Tuned};
use crate::simd::{Simd, Wide, blocks, dispatch};

impl Tuned for Euclidean {
    fn tuned_divergence(&self, level: Level, x: &[f64], anchor: &[f64]) -> Option<f64> {
        lifted(|lift| Some(dispatch!(level, simd => divergence(simd, x, anchor, lift)).into()))
    }

    fn tuned_step(
        &self,
        level: Level,
        x: &mut [f64],
        g: &[f64],
        eta: f64,
        scratch: &mut Vec<f64>,
    ) -> Option<()> {
        step::step(level, self.region.as_ref()?, x, g, eta, scratch)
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
        measure::measure(level, self.region.as_ref()?, measure, x, g, moderate(rho)?, scratch)
    }
}

/// ‖lift·(x − anchor)‖²/2, within 4u: 2u from each difference, u from the sum and u from its rounding.
#[inline(always)]
fn divergence<S: Simd>(simd: S, x: &[f64], anchor: &[f64], lift: f64) -> f64 {
    let (mut square, anchor) = (Wide::zero(simd), &anchor[..x.len()]);
    for at in blocks(simd, x.len()) {
        let difference = (at.load(x, 0.0) - at.load(anchor, 0.0)) * lift;
        square.add_product(difference, difference);
    }
    square.reduce_sum().value() / 2.0
}
