//! The projected proximal step.
//!
//! Errors are in ULP of M, the largest magnitude in x and the step. r's quadratic term only divides the
//! step by the damping 1 + ημ, which adds 1.5.

use super::region::{CHUNK, HUGE, Region, Row, Settled, Shape, steepest};
use super::threshold::{Heights, pool, survey_len};
use crate::geometry::Level;
use crate::geometry::additive::soft_threshold;
use crate::simd::{Lanes, Simd, Wide, blocks, dispatch, two_to};

pub(super) fn step(
    level: Level,
    region: &Region,
    x: &mut [f64],
    g: &[f64],
    eta: f64,
    scratch: &mut Vec<f64>,
) -> Option<()> {
    let step = Step { eta, l1: region.l1, damping: eta.mul_add(region.l2, 1.0) };
    if step.damping > two_to(700) {
        return None;
    }
    let g = &g[..x.len()];
    match region.shape {
        Shape::Box(low, high) => dispatch!(level, simd => step.in_box(simd, x, g, low, high)),
        Shape::Ball(radius) => dispatch!(level, simd => step.in_ball(simd, x, g, radius)),
        Shape::L1Ball(radius) => dispatch!(level, simd => step.in_l1_ball(simd, x, g, radius, scratch)),
        Shape::Simplices(rows) => dispatch!(level, simd => step.in_simplices(simd, x, g, rows, scratch)),
    }
}

#[derive(Clone, Copy)]
struct Step {
    eta: f64,
    l1: f64,
    damping: f64,
}

impl Step {
    /// g ± w errs by u, and η times it is at most 2M where it matters: with the last rounding, 2.5.
    #[inline(always)]
    fn in_box<S: Simd>(self, simd: S, x: &mut [f64], g: &[f64], low: f64, high: f64) -> Option<()> {
        if self.eta * steepest(simd, x, g, low, high)? > HUGE {
            return None;
        }
        for at in blocks(simd, x.len()).rev() {
            let moved =
                soft_threshold(at.load(x, 0.0).max(low).min(high), at.load(g, 0.0), self.eta, self.l1);
            at.store(x, divided(moved, self.damping).max(low).min(high));
        }
        Some(())
    }

    /// Each entry errs by 3 as in a box, with the move into the ball. The length adds 2 and the scaling 1.5.
    #[inline(always)]
    fn in_ball<S: Simd>(self, simd: S, x: &mut [f64], g: &[f64], radius: f64) -> Option<()> {
        let stretch = Settled::in_ball(simd, x, radius)?.stretch.hi;
        let mut square = Wide::zero(simd);
        for at in blocks(simd, x.len()) {
            let g = at.load(g, 0.0);
            let moved = self.shrunk(at.load(x, 0.0), g, stretch);
            // The threshold may swallow a NaN, which this product brings back.
            square.add_product(moved, g.mul_add(0.0, moved));
        }
        let length = square.reduce_sum().value().sqrt();
        if !length.is_finite() {
            return None;
        }
        // Dividing first puts a point on an axis exactly on the sphere.
        let ratio = if length > radius * self.damping { (radius, length) } else { (1.0, self.damping) };
        self.write_shrunk(simd, x, g, stretch, ratio);
        Some(())
    }

    /// As on a simplex, of the magnitudes.
    #[inline(always)]
    fn in_l1_ball<S: Simd>(
        self,
        simd: S,
        x: &mut [f64],
        g: &[f64],
        radius: f64,
        scratch: &mut Vec<f64>,
    ) -> Option<()> {
        let stretch = Settled::in_l1_ball(simd, x, radius, false)?.stretch.hi;
        let offset = steepest(simd, x, g, -HUGE, HUGE)?;
        if self.eta * offset > HUGE {
            return None;
        }
        let heights = Heights { stretch, eta: self.eta, offset, peaks: None };
        let (mass, unconstrained) = (radius * self.damping, self.eta * (self.l1 - offset));
        let floor = unconstrained.max(-3.0 * mass);
        let level = heights.threshold(simd, (x, g), mass, floor, pool(scratch, x.len(), 0).0);
        if level > unconstrained {
            self.write_above(simd, x, g, heights, level);
        } else {
            self.write_shrunk(simd, x, g, stretch, (1.0, self.damping));
        }
        Some(())
    }

    /// A height that matters is within M of zero and errs by 3: 0.5 from the point, 2 from the offset of the
    /// gradient, and 0.5. The threshold is their mean, in which the offset counts only 1, and adds 2 of its
    /// own. With the subtraction that is 7.5.
    #[inline(always)]
    fn in_simplices<S: Simd>(
        self,
        simd: S,
        x: &mut [f64],
        g: &[f64],
        rows: usize,
        scratch: &mut Vec<f64>,
    ) -> Option<()> {
        let len = if rows == 1 { x.len() } else { x.len() / rows };
        let ((pool, surveys), size) = (pool(scratch, len, rows), survey_len(len));
        // Every row is surveyed before the first is overwritten, since any of them may be refused.
        for index in 0..rows {
            let (summary, peaks) = surveys[index * size..][..size].split_first_mut()?;
            let row = Row::survey(simd, &x[index * len..][..len], &g[index * len..][..len], peaks)?;
            *summary = [row.stretch, -row.least_slope];
        }
        for index in 0..rows {
            let (&[stretch, offset], peaks) = surveys[index * size..][..size].split_first()?;
            let (x, g) = (&mut x[index * len..][..len], &g[index * len..][..len]);
            let heights = Heights { stretch, eta: self.eta, offset, peaks: Some(peaks) };
            let level = heights.threshold(simd, (x, g), self.damping, -self.damping, pool);
            self.write_above(simd, x, g, heights, level);
        }
        Some(())
    }

    #[inline(always)]
    fn shrunk<S: Simd>(self, x: Lanes<S>, g: Lanes<S>, stretch: f64) -> Lanes<S> {
        soft_threshold(x.mul_add(stretch, x), g, self.eta, self.l1)
    }

    #[inline(always)]
    fn write_shrunk<S: Simd>(
        self,
        simd: S,
        x: &mut [f64],
        g: &[f64],
        stretch: f64,
        (times, over): (f64, f64),
    ) {
        for at in blocks(simd, x.len()) {
            at.store(x, divided(self.shrunk(at.load(x, 0.0), at.load(g, 0.0), stretch), over) * times);
        }
    }

    #[inline(always)]
    fn write_above<S: Simd>(self, simd: S, x: &mut [f64], g: &[f64], heights: Heights, level: f64) {
        // Backwards, since the end of the vectors is what the cache still holds.
        for (chunk, (x, g)) in x.chunks_mut(CHUNK).zip(g.chunks(CHUNK)).enumerate().rev() {
            if !heights.may_exceed(chunk, level) {
                x.fill(0.0);
                continue;
            }
            for at in blocks(simd, x.len()) {
                let (height, sign) = heights.at(at, x, &g[..x.len()]);
                // Adding zero turns −0 into 0.
                at.store(x, divided((height - level).max(0.0), self.damping).copysign(sign) + 0.0);
            }
        }
    }
}

#[inline(always)]
fn divided<S: Simd>(v: Lanes<S>, divisor: f64) -> Lanes<S> {
    if divisor == 1.0 { v } else { v / divisor }
}
