//! The step's model with its constraint priced by a multiplier, which makes every domain separable.
//!
//! A ball's multiplier adds to r's weight μ, an ℓ₁ ball's to the weight w, and a simplex's to the gradient.
//! With K = ρ + μ, and a coordinate mirrored so that x ≥ 0, the slopes on the two sides of zero are
//! p = g + μx + w and m = g + μx − w, and
//!
//! ```text
//! t = K(x − x⁺) = median(p, Kx, m)
//! −2K·(model at x⁺) = t(2p − t), or t(2m − t) + 4wKx if x⁺ < 0
//! ```
//!
//! Neither form cancels, and a median keeps the relative accuracy of its arguments. So all the cancellation
//! of a converged point lies in p and m, which are formed from an exact sum and one fused operation. They
//! err by 4u of themselves, and by 3u of the low parts of the multipliers, which [`Terms::doubt`] reports.

use crate::simd::{Lanes, Mask, Simd, Wide};

#[derive(Clone, Copy)]
pub(super) struct Lagrangian {
    /// The factor of the gradient; the other fields already include it.
    pub(super) lift: f64,
    /// The point is (1 + `stretch`)x.
    pub(super) stretch: f64,
    /// K.
    pub(super) stiffness: f64,
    /// μ(1 + `stretch`), normalised.
    pub(super) pull: Wide<f64>,
    /// The part of `pull` that is known only to a few u of itself.
    pub(super) pull_doubt: f64,
    /// w, normalised.
    pub(super) weight: Wide<f64>,
}

/// The side of zero on which a coordinate may end.
#[derive(Clone, Copy)]
pub(super) enum Range {
    /// Either.
    Line,
    /// Not below zero, whatever the sign of w.
    Ray,
    /// Between two bounds, which hold the point.
    Segment(f64, f64),
}

/// The share of some coordinates, each mirrored so that x ≥ 0.
pub(super) struct Terms<S: Simd> {
    /// Kx.
    pub(super) reach: Lanes<S>,
    /// t.
    pub(super) drop: Lanes<S>,
    /// −2K times the model's value.
    pub(super) gain: Lanes<S>,
    /// K(|x⁺| − |x|).
    pub(super) growth: Lanes<S>,
    /// Where x⁺ is not held at zero.
    pub(super) is_free: Mask<S>,
    /// t errs by 4u of itself and 3u of this.
    pub(super) doubt: Lanes<S>,
}

impl Lagrangian {
    #[inline(always)]
    pub(super) fn terms<S: Simd>(&self, x: Lanes<S>, g: Lanes<S>, range: Range) -> Terms<S> {
        let sign = Lanes::splat(x.simd(), 1.0).copysign(x);
        let (signed, x) = (x, x.abs());
        let is_ray = matches!(range, Range::Ray);
        let g = if is_ray { g * self.lift } else { g * self.lift * sign };
        let reach = x * self.stiffness.mul_add(self.stretch, self.stiffness);
        let doubt = x.mul_add(self.pull_doubt, self.weight.lo.abs());

        let own = self.slope(x, g, self.weight);
        let (mut drop, mut clearance) = (own.min(reach), own - reach);
        let (mut gain, mut growth) = (drop * (own + own - drop), -drop);
        if !is_ray {
            let opposite = if self.weight.hi == 0.0 { own } else { self.slope(x, g, -self.weight) };
            (drop, clearance) = (drop.max(opposite), clearance.min(reach - opposite));
            if let Range::Segment(low, high) = range {
                let (to_high, to_low) = ((signed - high) * self.stiffness, (signed - low) * self.stiffness);
                drop = (drop * sign).max(to_high).min(to_low) * sign;
            }
            let crosses = drop.gt(reach);
            let slope = crosses.select(opposite, own);
            gain = drop.mul_add(slope + slope - drop, crosses.select(reach * (4.0 * self.weight.hi), 0.0));
            growth = crosses.select(drop - reach - reach, -drop);
        }
        let doubt = clearance.lt(doubt).select(doubt, 0.0);
        Terms { reach, drop, gain, growth, is_free: clearance.lt(0.0), doubt }
    }

    /// g + μx + `weight`. Where the fused operation cancels enough for the sum's error to matter, it is exact.
    #[inline(always)]
    fn slope<S: Simd>(&self, x: Lanes<S>, g: Lanes<S>, weight: Wide<f64>) -> Lanes<S> {
        if self.pull.hi == 0.0 {
            return g + weight.hi + weight.lo;
        }
        let sum = Wide::sum(g, Lanes::splat(g.simd(), weight.hi));
        (x.mul_add(self.pull.hi, sum.hi) + sum.lo) + x.mul_add(self.pull.lo, weight.lo)
    }
}
