//! A gradient seen through non-negative weights, as the kernels of entropy and of Burg both need it.

use super::Domain;
use crate::simd::{Lanes, Mask, Simd, Tile, Wide, two_to};

/// What one pass learns about each row of weights and its gradient. The compiler drops what goes unused.
#[derive(Clone, Copy)]
pub(super) struct Survey<S: Simd> {
    /// The sum of the weights, within 16u².
    pub(super) mass: Wide<Lanes<S>>,
    /// The least entry of the gradient that has a positive weight.
    pub(super) least: Lanes<S>,
    /// The entry of the gradient that has the greatest weight.
    pub(super) pivot: Lanes<S>,
}

impl<S: Simd> Survey<S> {
    /// `None` if a weight is negative or an entry is not finite.
    #[inline(always)]
    pub(super) fn of(tile: Tile<S>, weights: &[f64], g: &[f64]) -> Option<Self> {
        let zero = Lanes::splat(tile.simd, 0.0);
        let (mut mass, mut mass_errors) = (zero, Wide::zero(tile.simd));
        let (mut least, mut heaviest, mut pivot) = (zero + f64::INFINITY, zero, zero);
        let mut is_valid = Mask::splat(tile.simd, true);
        for at in tile.blocks() {
            let (weight, g) = (at.load(weights, 0.0), at.load(g, 0.0));
            is_valid &= weight.ge(0.0) & weight.le(f64::MAX) & g.is_finite();
            let sum = Wide::sum(mass, weight);
            mass = sum.hi;
            mass_errors += sum.lo;
            least = least.min(weight.gt(0.0).select(g, f64::INFINITY));
            pivot = weight.gt(heaviest).select(g, pivot);
            heaviest = heaviest.max(weight);
        }
        if !is_valid.all() {
            return None;
        }
        Some(Self {
            mass: tile.sum(mass_errors + mass).normalised(),
            least: tile.min(least),
            pivot: tile.min(heaviest.eq(tile.max(heaviest)).select(pivot, f64::INFINITY)),
        })
    }

    /// `None` also if a row is clearly outside the simplex.
    #[inline(always)]
    pub(super) fn on_simplex(tile: Tile<S>, x: &[f64], g: &[f64]) -> Option<Self> {
        let survey = Self::of(tile, x, g)?;
        if is_unit(survey.mass.hi) { Some(survey) } else { None }
    }
}

/// Whether every row's sum is one, but for rounding.
#[inline(always)]
pub(super) fn is_unit<S: Simd>(mass: Lanes<S>) -> bool {
    (mass - 1.0).abs().le(Domain::ROUNDING_SLACK).all()
}

/// η or 1/ρ, as `factor`·`unit`.
///
/// The gradient is multiplied by the unit, a power of two, before anything else. So the factor is a full
/// double-double, and a difference overflows only if its product with the rate does.
#[derive(Clone, Copy)]
pub(super) struct Rate {
    factor: Wide<f64>,
    unit: f64,
}

impl Rate {
    #[inline(always)]
    pub(super) fn new(eta: f64) -> Self {
        let (unit, per_unit) = if eta < two_to(-100) { (two_to(-128), two_to(128)) } else { (1.0, 1.0) };
        Self { factor: Wide::new(eta * per_unit), unit }
    }

    /// `None` if 1/ρ overflows.
    #[inline(always)]
    pub(super) fn reciprocal(rho: f64) -> Option<Self> {
        let unit = if rho > two_to(100) { two_to(-128) } else { 1.0 };
        let factor = Wide::new(rho * unit).recip();
        factor.hi.is_finite().then_some(Self { factor, unit })
    }

    /// The rate, rounded.
    #[inline(always)]
    pub(super) fn value(self) -> f64 {
        self.factor.hi * self.unit
    }

    /// The rate times `value`.
    #[inline(always)]
    pub(super) fn times<S: Simd>(self, value: Wide<Lanes<S>>) -> Wide<Lanes<S>> {
        self.factor.splat(value.hi.simd()) * Wide { hi: value.hi * self.unit, lo: value.lo * self.unit }
    }
}

/// The map g ↦ rate·(origin − g) − mean, in double-double. The difference is exact, so a common offset in
/// the gradient costs no accuracy.
#[derive(Clone, Copy)]
pub(super) struct Descent<S: Simd> {
    rate: Rate,
    pub(super) origin: Lanes<S>,
    mean: Option<Wide<Lanes<S>>>,
}

impl<S: Simd> Descent<S> {
    /// The map without a mean.
    #[inline(always)]
    pub(super) fn new(origin: Lanes<S>, rate: Rate) -> Self {
        Self { rate, origin, mean: None }
    }

    /// The map whose weighted mean over each row is zero; its values are NaN if that overflows.
    ///
    /// The origin has the greatest weight, so it lies within √d standard deviations of the mean, however
    /// small they are. The error of the mean is therefore a small multiple of u² of one.
    #[inline(always)]
    pub(super) fn centred(tile: Tile<S>, survey: Survey<S>, weights: &[f64], g: &[f64], rate: Rate) -> Self {
        let descent = Self::new(survey.pivot, rate);
        let mut moment = Wide::zero(tile.simd);
        for at in tile.blocks() {
            let weight = at.load(weights, 0.0);
            moment += descent.on_support(weight, at.load(g, 0.0)) * weight;
        }
        Self { mean: Some(tile.sum(moment) * survey.mass.recip()), ..descent }
    }

    #[inline(always)]
    pub(super) fn at(self, g: Lanes<S>) -> Wide<Lanes<S>> {
        let Rate { factor, unit } = self.rate;
        let value = factor.splat(g.simd()) * Wide::sum(self.origin * unit, g * -unit);
        match self.mean {
            Some(mean) => (value - mean).normalised(),
            None => value,
        }
    }

    /// [`at`](Self::at), but with the origin in place of an entry that has no weight and might overflow.
    #[inline(always)]
    pub(super) fn on_support(self, weight: Lanes<S>, g: Lanes<S>) -> Wide<Lanes<S>> {
        self.at(weight.gt(0.0).select(g, self.origin))
    }
}
