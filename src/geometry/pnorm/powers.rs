//! ½‖v‖ₖ², its gradient and its divergence, for either of the two conjugate exponents, in double-double.

use crate::geometry::additive::moderate;
use crate::simd::{BINOMIAL_RANGE, Float, Lanes, Simd, Wide, binomial_tail};

/// The map v ↦ sign(v)·(|v|/m)^(k − 1) on a vector whose largest magnitude is m. No power overflows.
#[derive(Clone, Copy)]
pub(super) struct Powers {
    /// k − 1.
    exponent: Wide<f64>,
    largest: Wide<f64>,
    ln_largest: Wide<f64>,
}

/// ‖v‖ₖ², and the factor that turns the powers of v into the gradient of ½‖v‖ₖ².
#[derive(Clone, Copy)]
pub(super) struct Length {
    square: Wide<f64>,
    pub(super) factor: Wide<f64>,
}

impl Powers {
    /// `None` unless `largest` is zero or [`moderate`].
    #[inline(always)]
    pub(super) fn new<S: Simd>(simd: S, exponent: Wide<f64>, largest: Wide<f64>) -> Option<Self> {
        let largest =
            if largest.hi == 0.0 { Wide::new(1.0) } else { moderate(largest.hi).and(Some(largest))? };
        Some(Self { exponent, largest, ln_largest: largest.splat(simd).ln().lane(0) })
    }

    /// Within k·2⁻⁸³.
    #[inline(always)]
    pub(super) fn of<S: Simd>(&self, v: Wide<Lanes<S>>) -> Wide<Lanes<S>> {
        let simd = v.hi.simd();
        let sign = v.hi.eq(0.0).select(0.0, v.hi.constant(1.0).copysign(v.hi));
        let magnitude = Wide { hi: v.hi.eq(0.0).select(self.largest.hi, v.hi.abs()), lo: v.lo * sign };
        let power =
            ((magnitude.ln() - self.ln_largest.splat(simd)).normalised() * self.exponent.splat(simd)).exp();
        Wide { hi: power.hi * sign, lo: power.lo * sign }
    }

    /// The length of a vector, given the inner product with its powers.
    #[inline(always)]
    pub(super) fn length<S: Simd>(&self, simd: S, product: Wide<Lanes<S>>) -> Length {
        let product = product.reduce_sum().normalised();
        if product.hi == 0.0 {
            return Length { square: product, factor: product };
        }
        let ratio = (product * self.largest.recip()).pow(simd, (self.exponent + 1.0).recip() * 2.0);
        let square = ratio * self.largest * self.largest;
        Length { square, factor: (square * product.recip()).normalised() }
    }
}

/// Some entries of a vector, with their [`Powers`].
#[derive(Clone, Copy)]
pub(super) struct Entries<S: Simd> {
    pub(super) value: Wide<Lanes<S>>,
    pub(super) power: Wide<Lanes<S>>,
}

/// The sums that give the divergence of ½‖·‖ₖ² from an anchor y to a point x.
///
/// With S = Σ|·|ᵏ and F = S^(2/k)/2, it is the divergence of F between the two sums, plus F′(S(y)) times the sum
/// of the divergences of |·|ᵏ between the entries. Each of those is a binomial series where its arguments are
/// close, and otherwise the textbook difference, which loses at most 15 + log₂(k/(k − 1)) bits. For k > 2 the two
/// parts differ in sign and cancel by a factor k.
pub(super) struct Divergence<S: Simd> {
    point: Powers,
    anchor: Powers,
    /// What puts the point's powers on the anchor's scale. It overflows only if the two are far apart.
    rescale: Wide<f64>,
    point_product: Wide<Lanes<S>>,
    anchor_product: Wide<Lanes<S>>,
    /// ⟨the anchor's powers, x − y⟩.
    linear: Wide<Lanes<S>>,
    remainders: Wide<Lanes<S>>,
}

impl<S: Simd> Divergence<S> {
    #[inline(always)]
    pub(super) fn new(simd: S, point: Powers, anchor: Powers) -> Self {
        let rescale = (point.largest * anchor.largest.recip()).pow(simd, anchor.exponent);
        let zero = Wide::zero(simd);
        Self {
            point,
            anchor,
            rescale,
            point_product: zero,
            anchor_product: zero,
            linear: zero,
            remainders: zero,
        }
    }

    /// Adds some entries, whose `difference` x − y is accurate relative to itself.
    #[inline(always)]
    pub(super) fn add(&mut self, x: Entries<S>, y: Entries<S>, difference: Wide<Lanes<S>>) {
        let (simd, k) = (difference.hi.simd(), self.anchor.exponent + 1.0);
        let (end, start, linear) = (x.value * x.power, y.value * y.power, y.power * difference);
        let z = difference * y.value.recip();
        let series = linear * z * (k * self.anchor.exponent * 0.5).splat(simd) * curving(k.hi, z.hi);
        let direct = end * self.rescale.splat(simd) - start - linear * k.splat(simd);
        self.remainders.add_wide(Wide::select((z.hi.abs() * k.hi).lt(BINOMIAL_RANGE), series, direct));
        self.point_product.add_wide(end);
        self.anchor_product.add_wide(start);
        self.linear.add_wide(linear);
    }

    #[inline(always)]
    pub(super) fn total(&self, simd: S) -> Wide<f64> {
        let (k, anchor) = (self.anchor.exponent + 1.0, self.anchor.length(simd, self.anchor_product));
        let (linear, remainders) = (self.linear.reduce_sum().normalised(), self.remainders.reduce_sum());
        let z = (linear * k + remainders).normalised() * self.anchor_product.reduce_sum().recip();
        let total = if z.hi.abs() * 2.0 < BINOMIAL_RANGE {
            let outer = k.recip() * 2.0;
            let curvature = outer * (outer + -1.0).normalised() * curving(outer.hi, z.hi) * 0.25;
            anchor.square * z * z * curvature + anchor.factor * remainders * k.recip()
        } else {
            (self.point.length(simd, self.point_product).square - anchor.square) * 0.5
                - anchor.factor * linear
        };
        total.normalised()
    }
}

/// ((1 + z)ᵏ − 1 − kz) over its leading term.
#[inline(always)]
fn curving<T: Float>(k: f64, z: T) -> Wide<T> {
    Wide { hi: z.constant(1.0), lo: binomial_tail(k, z) }.renormalised()
}
