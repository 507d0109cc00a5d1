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
//! of a converged point lies in p and m, which are summed from exact parts. They err by 4u of themselves, and
//! by about u³ of their terms, which [`Terms::doubt`] reports.

use crate::simd::{Lanes, Mask, Simd, Threefold, Wide};

/// A weight with its multiplier, in three parts: a converged t is about as small as the second.
#[derive(Clone, Copy)]
pub(super) struct Price {
    pub(super) lead: f64,
    /// At most half an ULP of `lead`.
    rest: Wide<f64>,
}

impl Price {
    /// `lead + rest`, whatever their magnitudes.
    #[inline(always)]
    pub(super) fn new(lead: f64, rest: Wide<f64>) -> Self {
        let rest = rest.normalised();
        let sum = Wide::sum(lead, rest.hi);
        Self { lead: sum.hi, rest: Wide::sum(sum.lo, rest.lo) }
    }

    /// `self + change`, or `floor` if that is greater.
    #[inline(always)]
    pub(super) fn raised(self, change: f64, floor: Self) -> Self {
        let sum = Wide::sum(self.lead, change);
        let raised = Self::new(sum.hi, self.rest + sum.lo);
        if raised.above(floor) < 0.0 { floor } else { raised }
    }

    /// `self − other`.
    #[inline(always)]
    pub(super) fn above(self, other: Self) -> f64 {
        (self.rest - other.rest + (self.lead - other.lead)).value()
    }
}

#[derive(Clone, Copy)]
pub(super) struct Lagrangian {
    /// The factor of the gradient; the other fields already include it.
    pub(super) lift: f64,
    /// The point is (1 + `stretch`)x.
    pub(super) stretch: f64,
    /// K.
    pub(super) stiffness: f64,
    /// μ(1 + `stretch`).
    pub(super) pull: Price,
    /// What the error of `stretch` adds to the doubt, for each unit of x.
    pub(super) pull_doubt: f64,
    /// w.
    pub(super) weight: Price,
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

        let (own, mut doubt) = self.slope(x, g, 1.0, range);
        let (mut drop, mut clearance) = (own.min(reach), own - reach);
        let (mut gain, mut growth) = (drop * (own + own - drop), -drop);
        if !is_ray {
            let (opposite, opposite_doubt) =
                if self.weight.lead == 0.0 { (own, doubt) } else { self.slope(x, g, -1.0, range) };
            doubt = doubt.max(opposite_doubt);
            (drop, clearance) = (drop.max(opposite), clearance.min(reach - opposite));
            if let Range::Segment(low, high) = range {
                let (to_high, to_low) = ((signed - high) * self.stiffness, (signed - low) * self.stiffness);
                drop = (drop * sign).max(to_high).min(to_low) * sign;
            }
            let crosses = drop.gt(reach);
            let slope = crosses.select(opposite, own);
            gain = drop.mul_add(slope + slope - drop, crosses.select(reach * (4.0 * self.weight.lead), 0.0));
            growth = crosses.select(drop - reach - reach, -drop);
        }
        let doubt = clearance.lt(doubt).select(doubt, 0.0);
        Terms { reach, drop, gain, growth, is_free: clearance.lt(0.0), doubt }
    }

    /// g + μx + `side`·w, and its doubt.
    #[inline(always)]
    fn slope<S: Simd>(&self, x: Lanes<S>, g: Lanes<S>, side: f64, range: Range) -> (Lanes<S>, Lanes<S>) {
        let (simd, Self { pull, weight, .. }) = (x.simd(), self);
        let (lead, rest, none) = (side * weight.lead, weight.rest * side, Lanes::splat(simd, 0.0));
        if pull.lead == 0.0 {
            // No float g is nearer to −w than its leading part is, so the last sum cancels by half at most.
            return (g + lead + rest.hi, none);
        }
        if let Range::Segment(..) = range {
            // A box has no multiplier. Where the fused operation cancels down to `sum.lo`, it is exact.
            let sum = Wide::sum(g, Lanes::splat(simd, lead));
            return (x.mul_add(pull.lead, sum.hi) + sum.lo, none);
        }
        let mut sum = Threefold::new(simd, [lead, rest.hi, rest.lo]);
        sum.add(g);
        sum.add_wide(Wide::product(x, Lanes::splat(simd, pull.lead)));
        sum.add_correction(pull.rest.splat(simd) * x);
        let (slope, doubt) = sum.value();
        (slope, x.mul_add(self.pull_doubt, doubt))
    }
}
