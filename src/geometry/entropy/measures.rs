//! `bfbe` and `bgm` as sums of terms that are never negative.
//!
//! With tᵢ = (c − gᵢ)/ρ, let Q = Σ xᵢ(exp tᵢ − 1 − tᵢ) and R = Σ xᵢtᵢ(exp tᵢ − 1).
//!
//! | Domain | c | `bfbe` | `bgm` |
//! |---|---|---|---|
//! | orthant | minus the ℓ₁ weight | 2ρ²Q | ρ²R |
//! | a row of a simplex | ⟨x, g⟩ | 2ρ² ln(1 + Q) | ρ²R/(1 + Q) |
//!
//! **Error.** t is a double-double, so its size costs nothing. A term of Q errs by 8u where a series gives
//! it, and by 35u at worst just beyond, where |t| = ½ ln 2 and exp t is 21 times the term. A term of R errs
//! by 8u. What follows adds under 8u, and neither quotient nor logarithm magnifies an error.

use super::step::Tilt;
use crate::geometry::Level;
use crate::geometry::weighted::{Descent, Measure, Survey};
use crate::simd::{Exponential, LN_2, Lanes, Simd, Tile, Wide, dispatch, tiles, two_to};

/// The sums are held 2⁵⁰⁰ times too large, which keeps the terms of the least weights from underflow.
const HEADROOM: i32 = 500;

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
    let (rate, scale) = (Wide::new(rho).recip(), two_to(HEADROOM));
    dispatch!(level, simd => {
        let (mut gentle, mut steep) = (Wide::zero(simd), Wide::zero(simd));
        for tile in tiles(simd, rows, x.len() / rows) {
            let survey = Survey::on_simplex(tile, x, g)?;
            let sums = Sums::of(tile, Descent::centred(tile, survey, x, g, rate)?, x, g, scale);
            let (q, mass) = (sums.q, survey.mass.hi);
            // Below 2⁻⁶⁰, Q is nothing beside one, and without its headroom it might underflow.
            let (is_tiny, plain_q) = (q.lt(scale * two_to(-60)), q.max(scale * two_to(-60)) * (1.0 / scale));
            let value = match measure {
                Measure::Envelope => is_tiny.select(q / mass, (plain_q / mass).ln_1p() * scale),
                Measure::GradientMapping => sums.r / (mass + plain_q),
            };
            let is_gentle = (q + sums.r).is_finite();
            gentle += tile.once(is_gentle.select(value, 0.0));
            if !is_gentle.all() {
                let value = steep_rows(tile, measure, survey, x, g, rho)?;
                steep += tile.once(is_gentle.select(0.0, value));
            }
        }
        let (gentle, steep) = (gentle.reduce_sum().value(), steep.reduce_sum().value());
        let gentle = if steep > 0.0 && gentle == 0.0 { 0.0 } else { finish(simd, measure, gentle, HEADROOM, rho)? };
        Some(gentle + measure.factor() * steep * rho).filter(|total| total.is_finite())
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
        Survey::of(tile, x, g)?;
        let descent = Descent::new(Lanes::splat(simd, -l1), Wide::new(rho).recip())?;
        for headroom in [HEADROOM, 0] {
            let sums = Sums::of(tile, descent, x, g, two_to(headroom));
            let sum = if measure == Measure::Envelope { sums.q } else { sums.r }.lane(0);
            match sums.steepest.lane(0) {
                HOPELESS.. => return Some(f64::INFINITY),
                STEEPEST.. => break,
                _ if sum.is_finite() => return finish(simd, measure, sum, headroom, rho).filter(|total| total.is_finite()),
                _ => {}
            }
        }
        None
    })
}

/// Q and R for each row, which are not finite if they overflow, and the greatest t that has a weight.
struct Sums<S: Simd> {
    q: Lanes<S>,
    r: Lanes<S>,
    steepest: Lanes<S>,
}

impl<S: Simd> Sums<S> {
    /// With the weights multiplied by `scale`.
    #[inline(always)]
    fn of(tile: Tile<S>, descent: Descent<S>, x: &[f64], g: &[f64], scale: f64) -> Self {
        let (mut q, mut r) = (Wide::zero(tile.simd), Wide::zero(tile.simd));
        let mut steepest = Lanes::splat(tile.simd, 0.0);
        for at in tile.blocks() {
            let weight = at.load(x, 0.0) * scale;
            let t = descent.on_support(weight, at.load(g, 0.0));
            // exp(−60) is nothing beside one.
            let (factor, t) = (Exponential::of(t.clamp(-60.0, STEEPEST)), t.hi);
            let (lifted, excess) = (weight.scaled(factor.exponent), factor.excess());
            let series = weight * t * t * factor.remainder();
            let direct = lifted.mul_add(excess, weight.mul_add(-t, lifted - weight));
            q += factor.exponent.eq(0.0).select(series, direct);
            r += t * lifted.mul_add(excess, lifted - weight);
            steepest = steepest.max(t);
        }
        Self { q: tile.sum(q).value(), r: tile.sum(r).value(), steepest: tile.max(steepest) }
    }
}

/// The measure from a sum that is 2^`headroom` too large, unless underflow in its terms may have mattered.
#[inline(always)]
fn finish<S: Simd>(simd: S, measure: Measure, sum: f64, headroom: i32, rho: f64) -> Option<f64> {
    if sum < two_to(-950) && rho > two_to(headroom / 2 - 20) {
        return None;
    }
    if sum == 0.0 {
        return Some(0.0);
    }
    let ((sum, sum_exponent), (rho, rho_exponent)) =
        (Lanes::splat(simd, sum).split(), Lanes::splat(simd, rho).split());
    let exponent = sum_exponent + 2.0 * rho_exponent - f64::from(headroom);
    Some((sum * rho * rho * measure.factor()).scaled(exponent).lane(0))
}

/// ρ·ln(1 + Q) or ρR/(1 + Q) by log-sum-exp, for rows in which Q overflows. In other rows it may be NaN.
///
/// Each is ⟨x, g⟩ − min g, less at most 760ρ. Once it is above 300ρ that cancels by under a factor of four.
#[inline(never)]
fn steep_rows<S: Simd>(
    tile: Tile<S>,
    measure: Measure,
    survey: Survey<S>,
    x: &[f64],
    g: &[f64],
    rho: f64,
) -> Option<Lanes<S>> {
    tile.simd.vectorize(
        #[inline(always)]
        || {
            let tilt = Tilt::new(tile, survey, x, g, Wide::new(rho).recip())?;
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
            Some((value.gt(300.0 * rho) & value.gt(two_to(-1000))).select(value, f64::NAN))
        },
    )
}

impl Measure {
    /// The constant before ρ².
    fn factor(self) -> f64 {
        if self == Self::Envelope { 2.0 } else { 1.0 }
    }
}
