//! Burg's step on the orthant, xᵢ/rᵢ with rᵢ = 1 + ηgᵢxᵢ, which exists only while every rᵢ is positive.
//!
//! **Error.** ηgx is a double-double, so an r above 2⁻⁴⁸ errs by 2u, and the step by 3u.

use super::measures;
use crate::geometry::weighted::Rate;
use crate::geometry::{Level, Measure};
use crate::simd::{Block, Lanes, Simd, Wide, blocks, dispatch, two_to, workspace};

/// Overwrites `x` with its step.
pub(super) fn step(level: Level, x: &mut [f64], g: &[f64], eta: f64, scratch: &mut Vec<f64>) -> Option<()> {
    let next = workspace(scratch, x.len());
    dispatch!(level, simd => {
        for at in blocks(simd, x.len()) {
            let entries = at.load(x, 1.0) / change_and_ratio(at, x, g, Rate::new(eta)).1;
            if !entries.is_finite().all() {
                return None;
            }
            at.store(next, entries);
        }
        x.copy_from_slice(next);
        Some(())
    })
}

/// `bfbe` or `bgm`.
pub(super) fn measure(level: Level, measure: Measure, x: &[f64], g: &[f64], rho: f64) -> Option<f64> {
    dispatch!(level, simd => {
        let eta = Rate::reciprocal(rho)?;
        measures::sum(simd, measure, x.len(), #[inline(always)] |at| change_and_ratio(at, x, g, eta))
    })
}

/// gx and r, which is NaN unless it is accurate and x is positive.
#[inline(always)]
fn change_and_ratio<S: Simd>(at: Block<S>, x: &[f64], g: &[f64], eta: Rate) -> (Lanes<S>, Lanes<S>) {
    let x = at.load(x, 1.0);
    let change = Wide::product(at.load(g, 0.0), x);
    let ratio = (eta.times(change) + Lanes::splat(x.simd(), 1.0)).value();
    // Only the greatest η can magnify an underflow in gx enough to matter.
    let doubt = eta.value().max(1.0) * two_to(-1020);
    let is_accurate = ratio.ge(doubt.max(two_to(-48))) & ratio.le(two_to(800));
    (change.hi, (is_accurate & x.gt(0.0)).select(ratio, f64::NAN))
}
