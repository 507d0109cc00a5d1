//! `bfbe` and `bgm` as sums of terms that are never negative.
//!
//! With tᵢ = (c − gᵢ)/ρ, let Q = Σ xᵢ(exp tᵢ − 1 − tᵢ) and R = Σ xᵢtᵢ(exp tᵢ − 1).
//!
//! | Domain | c | `bfbe` | `bgm` |
//! |---|---|---|---|
//! | orthant | minus the ℓ₁ weight | 2ρ²Q | ρ²R |
//! | a row of a simplex | ⟨x, g⟩ | 2ρ² ln(1 + Q) | ρ²R/(1 + Q) |
//!
//! On a simplex a rounded c serves, with a correction, unless the gradient is nearly constant.
//!
//! **Error.** t is a double-double, so its size costs nothing. A term of Q errs by 8u where a series gives
//! it, and by 35u at worst just beyond, where |t| = ½ ln 2 and exp t is 21 times the term. A term of R errs
//! by 8u. The sums add 11u and all that follows 17u: neither quotient nor logarithm magnifies an error.
//! Unless some t is large or Q is tiny, [`Sums::plain`] does as well in half the operations.

use super::step::Tilt;
use crate::geometry::additive::moderate;
use crate::geometry::weighted::{Descent, Rate, Survey, is_unit};
use crate::geometry::{Domain, Level, Measure};
use crate::simd::{
    BlockedSum, Exponential, Float, LN_2, Lanes, Mask, Simd, Tile, Wide, dispatch, in_batches, tiles, two_to,
    unscaled,
};

/// The sums are held 2⁵⁰⁰ times too large, which keeps the terms of the least weights from underflow.
const HEADROOM: i32 = 500;

/// Up to this |t|, a weight of any real run is multiplied by exp t with no care for the range.
const MODERATE: f64 = 300.0;

/// For t in this range, 2ⁿ is a normal number and the rounding of t moves no term by more than 14u.
const PLAIN: (f64, f64) = (-700.0, 5.875);

/// e to this power overflows even the least weight, with its headroom.
const STEEPEST: f64 = 1120.0;

/// e to this power overflows even the least weight times the least ρ².
const HOPELESS: f64 = 3000.0;

/// The measure on a product of simplices.
pub(super) fn on_simplices(
    level: Level,
    measure: Measure,
    rows: usize,
    x: &[f64],
    g: &[f64],
    rho: f64,
) -> Option<f64> {
    let (g, row_length) = (&g[..x.len()], x.len() / rows);
    dispatch!(level, simd => {
        let rate = Rate::reciprocal(rho)?;
        let (mut gentle, mut steep) = (Wide::zero(simd), Wide::zero(simd));
        for tile in tiles(simd, rows, row_length) {
            let Outline { mass, mean, rise, fall } = Outline::of(tile, x, g)?;
            let is_plain = moderate(rho).is_some() && (rise.le(PLAIN.1 * rho) & fall.ge(PLAIN.0 * rho)).all();
            let plain = match measure {
                _ if !is_plain => None,
                Measure::Envelope => Sums::plain::<false>(tile, mean, rate.value(), x, g),
                Measure::GradientMapping => Sums::plain::<true>(tile, mean, rate.value(), x, g),
            };
            let sums = match plain {
                Some(sums) => sums,
                None => Sums::of(tile, Descent::new(mean, rate), x, g, HEADROOM),
            };
            if sums.is_centred().all() {
                gentle += tile.once(sums.of_simplex(measure, mass));
            } else {
                let (gentle_part, steep_part) = careful_rows(tile, measure, x, g, rho)?;
                gentle += tile.once(gentle_part);
                steep += tile.once(steep_part);
            }
        }
        let (gentle, steep) = match rows {
            1 => (gentle.hi.lane(0), steep.hi.lane(0)),
            _ => (gentle.reduce_sum().value(), steep.reduce_sum().value()),
        };
        finish(measure, gentle, HEADROOM, steep, rho)
    })
    .or_else(|| is_stationary(row_length, x, g).then_some(0.0))
}

/// Whether the gradient is level on the support of every row. Both measures are then exactly zero, which the sums
/// cannot tell from an underflow, and big floats only at their highest precision.
#[cold]
fn is_stationary(row_length: usize, x: &[f64], g: &[f64]) -> bool {
    x.chunks(row_length).zip(g.chunks(row_length)).all(|(x, g)| {
        let mut taken = x.iter().zip(g).filter(|(weight, _)| **weight > 0.0).map(|(_, slope)| slope);
        let is_level = taken.next().is_some_and(|first| taken.all(|slope| slope == first));
        is_level && Domain::Simplices(1).check(x).is_ok() && g.iter().all(|slope| slope.is_finite())
    })
}

/// The measure on the orthant with the regulariser `l1`·‖x‖₁.
pub(super) fn on_orthant(
    level: Level,
    measure: Measure,
    l1: f64,
    x: &[f64],
    g: &[f64],
    rho: f64,
) -> Option<f64> {
    dispatch!(level, simd => {
        let tile = Tile::row(simd, x.len());
        // This comes before 1/ρ, which may overflow, since big floats could not hold such an exponential either.
        match (-l1 - Survey::of(tile, x, g)?.least.lane(0)) / rho {
            HOPELESS.. => return Some(f64::INFINITY),
            STEEPEST.. => return None,
            _ => {}
        }
        let descent = Descent::new(Lanes::splat(simd, -l1), Rate::reciprocal(rho)?);
        for headroom in [HEADROOM, 0] {
            let sums = Sums::of(tile, descent, x, g, headroom);
            let sum = if measure == Measure::Envelope { sums.q } else { sums.r }.lane(0);
            if sum.is_finite() {
                return finish(measure, sum, headroom, 0.0, rho);
            }
        }
        None
    })
}

/// What a first pass learns about each row.
struct Outline<S: Simd> {
    /// Σx, within 3u.
    mass: Lanes<S>,
    /// Roughly ⟨x, g⟩/Σx, which is not finite if g is not.
    mean: Lanes<S>,
    /// The greatest and the least of `mean` − gᵢ.
    rise: Lanes<S>,
    fall: Lanes<S>,
}

impl<S: Simd> Outline<S> {
    /// `None` off the simplex.
    #[inline(always)]
    fn of(tile: Tile<S>, x: &[f64], g: &[f64]) -> Option<Self> {
        let zero = Lanes::splat(tile.simd, 0.0);
        let (mut mass, mut moment, mut lightest) = (Wide::new(zero), zero, zero);
        let first = tile.first(g);
        let (mut least, mut greatest) = (first, first);
        in_batches!(tile, 4, at => {
            let weight = at.load(x, 0.0);
            let g = at.load(g, first);
            mass += weight.sum();
            moment += weight.dot(g);
            lightest = lightest.min(weight.least());
            (least, greatest) = (least.min(g.least()), greatest.max(g.greatest()));
        });
        let (mean, mass) = (tile.rough_sum(moment) / tile.rough_sum(mass.value()), tile.sum(mass).value());
        let (rise, fall) = (mean - tile.min(least), mean - tile.max(greatest));
        (lightest.ge(0.0).all() && is_unit(mass)).then_some(Self { mass, mean, rise, fall })
    }
}

/// Q, R and the drift μ = Σ xᵢtᵢ of each row, too large by a headroom. An overflow leaves them not finite.
#[derive(Clone, Copy)]
struct Sums<S: Simd> {
    q: Lanes<S>,
    r: Lanes<S>,
    drift: Lanes<S>,
}

impl<S: Simd> Sums<S> {
    /// The sums with t rounded, which must be [`PLAIN`], and with R only if `WITH_R`. `None` if Q is so small that
    /// underflow may have mattered.
    ///
    /// With exp t = 2ⁿ·exp r, the term exp t − 1 − t is 2ⁿ(exp r − 1 − r) + (2ⁿ − 1)·r + (2ⁿ − 1 − n ln 2), whose parts
    /// cancel little. It errs by 19u at worst, for n = 1, where t's own 2u add 5u. For large t those add 14u to an error
    /// of 5u, as in a term of R. The sums add 14u.
    #[inline(always)]
    fn plain<const WITH_R: bool>(
        tile: Tile<S>,
        mean: Lanes<S>,
        rate: f64,
        x: &[f64],
        g: &[f64],
    ) -> Option<Self> {
        let [mut q, mut r, mut drift] = [BlockedSum::zero(tile.simd); 3];
        in_batches!(tile, 4, at => {
            let (weight, descent) = (at.load(x, 0.0), at.load(g, mean).map(#[inline(always)] |g| mean - g));
            let factor = Exponential::of_product(descent, rate);
            let (power, reduced) = (factor.power(0), factor.reduced);
            let (gain, curve) = (power - power.constant(1.0), reduced * reduced * factor.remainder());
            let tangent = gain.fused(reduced, factor.exponent.fused(gain.constant(-std::f64::consts::LN_2), gain));
            q += weight.dot(power.fused(curve, tangent));
            if WITH_R {
                let linear = weight * (descent * descent.constant(rate));
                r += linear.dot(power.fused(curve + reduced, gain));
                drift += linear.sum();
            } else {
                drift += weight.dot(descent * descent.constant(rate));
            }
        });
        let (Self { q, r, drift }, scale) = (Self::summed(tile, [q, r, drift]), two_to(HEADROOM));
        q.ge(two_to(-900)).all().then_some(Self { q: q * scale, r: r * scale, drift: drift * scale })
    }

    #[inline(always)]
    fn of(tile: Tile<S>, descent: Descent<S>, x: &[f64], g: &[f64], headroom: i32) -> Self {
        let [mut q, mut r, mut drift] = [BlockedSum::zero(tile.simd); 3];
        for at in tile.blocks() {
            let (weight, g) = (at.load(x, 0.0) * two_to(headroom), at.load(g, descent.origin));
            let t = descent.at(g);
            let (t, factor, lifted) = if t.hi.abs().le(MODERATE).all() {
                let factor = Exponential::of(t);
                (t.value(), factor, weight * factor.exponent.power_of_two())
            } else {
                let t = descent.on_support(weight, g);
                let factor = Exponential::of(t.clamp(-MODERATE, STEEPEST));
                (t.value(), factor, weight.scaled(factor.exponent))
            };
            let (linear, excess) = (weight * t, factor.excess());
            let direct = lifted.mul_add(excess, weight.mul_add(-t, lifted - weight));
            q += factor.exponent.eq(0.0).select(linear * t * factor.remainder(), direct);
            r += t * lifted.mul_add(excess, lifted - weight);
            drift += linear;
        }
        Self::summed(tile, [q, r, drift])
    }

    #[inline(always)]
    fn summed(tile: Tile<S>, [q, r, drift]: [BlockedSum<S>; 3]) -> Self {
        Self {
            q: tile.rough_sum(q.value()),
            r: tile.rough_sum(r.value()),
            drift: tile.rough_sum(drift.value()),
        }
    }

    #[inline(always)]
    fn is_finite(self) -> Mask<S> {
        (self.q + self.r).is_finite()
    }

    /// Whether c was so near ⟨x, g⟩ that the drift is a small correction: |μ| ≤ 2⁻²⁶ and μ² ≤ Q/16.
    #[inline(always)]
    fn is_centred(self) -> Mask<S> {
        let square = self.drift * (self.drift * two_to(-HEADROOM));
        self.is_finite() & square.le((self.q * 0.0625).min(two_to(HEADROOM - 52)))
    }

    /// ln(1 + μ + Q) − μ or (R + μ)/(1 + μ + Q) − μ, with the headroom: the table's, for any c.
    #[inline(always)]
    fn of_simplex(self, measure: Measure, mass: Lanes<S>) -> Lanes<S> {
        let (scale, inverse) = (two_to(HEADROOM), 1.0 / mass);
        let (q, drift) = (self.q * inverse, self.drift * inverse);
        let mu = drift * two_to(-HEADROOM);
        // Below this, Q is nothing beside one, and without its headroom it might underflow.
        let tiny = two_to(HEADROOM - 60);
        match measure {
            Measure::Envelope => {
                let q = q * mu.mul_add(mu - 1.0, 1.0);
                let logarithm = q.lt(tiny).select(q, (q.max(tiny) / scale).ln_1p() * scale);
                logarithm - drift * mu * mu.mul_add(-1.0 / 3.0, 0.5)
            }
            Measure::GradientMapping => {
                (self.r * inverse - mu * (q + drift)) / (q.max(tiny) / scale + mu + 1.0)
            }
        }
    }
}

/// For rows whose gradient is nearly constant or very steep: the value of [`Sums::of_simplex`] where Q is
/// finite, and that of [`steep_rows`] where it is not. The other is zero.
#[inline(never)]
fn careful_rows<S: Simd>(
    tile: Tile<S>,
    measure: Measure,
    x: &[f64],
    g: &[f64],
    rho: f64,
) -> Option<(Lanes<S>, Lanes<S>)> {
    tile.simd.vectorize(
        #[inline(always)]
        || {
            let (survey, rate) = (Survey::of(tile, x, g)?, Rate::reciprocal(rho)?);
            let sums = Sums::of(tile, Descent::centred(tile, survey, x, g, rate), x, g, HEADROOM);
            let is_gentle = sums.is_finite();
            let gentle = is_gentle.select(sums.of_simplex(measure, survey.mass.hi), 0.0);
            if is_gentle.all() {
                return Some((gentle, Lanes::splat(tile.simd, 0.0)));
            }
            let steep = steep_rows(tile, measure, survey, Tilt::new(tile, survey, x, g, rate), x, g, rho);
            Some((gentle, is_gentle.select(0.0, steep)))
        },
    )
}

/// ρ·ln(1 + Q) or ρR/(1 + Q) by log-sum-exp, where that is above 300ρ as it is once Q overflows; else NaN.
///
/// Each is ⟨x, g⟩ − min g, less at most 760ρ, so it cancels by under a factor of four.
#[inline(always)]
fn steep_rows<S: Simd>(
    tile: Tile<S>,
    measure: Measure,
    survey: Survey<S>,
    tilt: Tilt<S>,
    x: &[f64],
    g: &[f64],
    rho: f64,
) -> Lanes<S> {
    let [mut gap, mut total, mut moment] = [Wide::zero(tile.simd); 3];
    for at in tile.blocks() {
        let (x, g) = (at.load(x, 0.0), at.load(g, 0.0));
        let (weight, t) = tilt.weight(x, g);
        gap += x * x.gt(0.0).select(g - survey.least, 0.0);
        total += weight;
        moment += weight * t;
    }
    let total = tile.sum(total).value();
    let deficit = match measure {
        Measure::Envelope => {
            let (significand, exponent) = (total / survey.mass.hi).split();
            (exponent + tilt.scale).mul_add(LN_2.value(), significand.ln())
        }
        Measure::GradientMapping => tile.sum(moment).value() / total,
    };
    let value = deficit.mul_add(rho, tile.sum(gap).value() / survey.mass.hi);
    value.gt((300.0 * rho).max(two_to(-1000))).select(value, f64::NAN)
}

/// ρ²·`gentle`/2^`headroom` + ρ·`steep`, doubled for the envelope, unless underflow may have mattered.
#[inline(always)]
fn finish(measure: Measure, gentle: f64, headroom: i32, steep: f64, rho: f64) -> Option<f64> {
    let root = rho * two_to(-headroom / 2);
    let may_have_underflowed = gentle < two_to(-950) && steep == 0.0 && root > two_to(-20);
    if may_have_underflowed || !(gentle + steep).is_finite() {
        return None;
    }
    let total = |factor: f64| gentle * root * (root * factor) + steep * (rho * factor);
    let factor = if measure == Measure::Envelope { 2.0 } else { 1.0 };
    if total(factor) < two_to(1023) { Some(total(factor)) } else { unscaled(total(0.25 * factor), 4.0) }
}
