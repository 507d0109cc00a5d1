//! The multiplicative-weights step: xᵢ·exp(−ηgᵢ), divided on a simplex by the sum over its row.
//!
//! **Error.** The exponent is reduced without being rounded first, so a weight errs by 2.3u however large
//! ηg is. Their sum inherits at most the same, and 2u from adding four before it compensates. Its double-double
//! reciprocal leaves one more rounding: 7.6u in each entry. Weights are held 2⁵³⁰ times too large, so only that last one
//! can underflow. A gentle step needs no such room: its weights are within √2 of x, and its exponent errs half as much.

use crate::geometry::Level;
use crate::geometry::weighted::{Descent, Rate, Survey, is_unit};
use crate::simd::{
    Batch, Exponential, Lanes, REDUCED, Simd, Tile, Wide, blocks, dispatch, in_batches, tiles, workspace,
};

/// The binary exponent by which weights are held too large.
const HEADROOM: f64 = 530.0;

/// With |ηg| up to this many times ln 2, every positive weight is a normal number and no sum overflows.
const MODERATE: f64 = 470.0;

/// e to this power outweighs the ratio of any two positive numbers, or of one and a simplex's least result.
const DECISIVE: f64 = 1600.0;

/// The step on a product of simplices, with no entry left below `floor`.
#[inline]
pub(super) fn on_simplices(
    level: Level,
    rows: usize,
    x: &mut [f64],
    g: &[f64],
    eta: f64,
    floor: f64,
    scratch: &mut Vec<f64>,
) -> Option<()> {
    let g = &g[..x.len()];
    // Skipping the bookkeeping of many rows saves a short vector much of its time.
    if rows == 1 {
        return dispatch!(level, simd => {
            let tile = Tile::row(simd, x.len());
            let weights = workspace(scratch, tile.padded_len());
            let total = reweigh(tile, x, g, eta, weights)?;
            normalise(tile, weights, total, floor, x);
            Some(())
        });
    }
    dispatch!(level, simd => on_rows(simd, rows, x, g, eta, floor, scratch))
}

/// No row is written until all are accepted, so each tile keeps its weights, and then their sum.
#[inline(always)]
fn on_rows<S: Simd>(
    simd: S,
    rows: usize,
    x: &mut [f64],
    g: &[f64],
    eta: f64,
    floor: f64,
    scratch: &mut Vec<f64>,
) -> Option<()> {
    let (row_length, width) = (x.len() / rows, Lanes::<S>::LEN);
    let room = tiles(simd, rows, row_length).map(|tile| tile.padded_len() + 2 * width).sum();
    let space = workspace(scratch, room);
    let mut rest = &mut *space;
    for tile in tiles(simd, rows, row_length) {
        let total = reweigh(tile, x, g, eta, rest.split_off_mut(..tile.padded_len())?)?;
        total.hi.write(rest.split_off_mut(..width)?);
        total.lo.write(rest.split_off_mut(..width)?);
    }
    let mut rest = &*space;
    for tile in tiles(simd, rows, row_length) {
        let weights = rest.split_off(..tile.padded_len())?;
        let hi = Lanes::read(simd, rest.split_off(..width)?);
        let lo = Lanes::read(simd, rest.split_off(..width)?);
        normalise(tile, weights, Wide { hi, lo }, floor, x);
    }
    Some(())
}

/// Fills `weights`, block after block, with a multiple of the step, and returns each row's sum.
#[inline(always)]
fn reweigh<S: Simd>(
    tile: Tile<S>,
    x: &[f64],
    g: &[f64],
    eta: f64,
    weights: &mut [f64],
) -> Option<Wide<Lanes<S>>> {
    let quick = match gentle(tile, x, g, eta, weights) {
        None => moderate(tile, x, g, eta, weights),
        sums => sums,
    };
    match quick {
        // A NaN may pass through the extremes, but not through the sum.
        Some(Sums { total, mass, lightest }) if (lightest.ge(0.0) & total.hi.is_finite()).all() => {
            is_unit(tile.rough_sum(mass)).then_some(tile.sum(total))
        }
        _ => reweigh_steep(tile, x, g, eta, weights),
    }
}

/// In each lane, the sum of the new weights, and what shows whether x is on the simplex.
struct Sums<S: Simd> {
    total: Wide<Lanes<S>>,
    mass: Lanes<S>,
    lightest: Lanes<S>,
}

impl<S: Simd> Sums<S> {
    #[inline(always)]
    fn zero(simd: S) -> Self {
        let zero = Lanes::splat(simd, 0.0);
        Self { total: Wide::new(zero), mass: zero, lightest: zero }
    }

    #[inline(always)]
    fn note<const N: usize>(&mut self, point: Batch<S, N>) {
        self.mass += point.sum();
        self.lightest = self.lightest.min(point.least());
    }
}

/// The weights if ηg varies so little that the exponentials need no reduction, as in all but the first steps of a
/// stochastic run. It gives up at the first entry that does not fit.
#[inline(always)]
fn gentle<S: Simd>(tile: Tile<S>, x: &[f64], g: &[f64], eta: f64, weights: &mut [f64]) -> Option<Sums<S>> {
    let (mut sums, first) = (Sums::zero(tile.simd), tile.first(g));
    let offset = first * eta;
    in_batches!(tile, 4, at => {
        let t = at.load(g, first).map(#[inline(always)] |g| g.mul_add(-eta, offset));
        if !t.map(Lanes::abs).greatest().le(REDUCED).all() {
            return None;
        }
        let point = at.load(x, 0.0);
        let weight = Exponential::unreduced(t).times(point);
        sums.note(point);
        at.stash(weights, weight);
        weight.sum()
    }, sum => sums.total += sum);
    Some(sums)
}

/// The weights if ηg is [`MODERATE`].
#[inline(always)]
fn moderate<S: Simd>(tile: Tile<S>, x: &[f64], g: &[f64], eta: f64, weights: &mut [f64]) -> Option<Sums<S>> {
    let (mut sums, mut steepest) = (Sums::zero(tile.simd), Lanes::splat(tile.simd, 0.0));
    in_batches!(tile, 2, at => {
        let (point, factor) = (at.load(x, 0.0), Exponential::of_product(at.load(g, 0.0), -eta));
        sums.note(point);
        steepest = steepest.max(factor.exponent.map(Lanes::abs).greatest());
        (at, factor, point * factor.power(HEADROOM as u64))
    }, (at, factor, scaled) => at.stash(weights, factor.times(scaled)));
    // At the end of each exponential's long chain, these additions would keep the processor from starting the next.
    in_batches!(tile, 4, at => sums.total += at.stashed(weights).sum());
    steepest.le(MODERATE).all().then_some(sums)
}

/// [`reweigh`] for any gradient, in three passes.
#[inline(never)]
fn reweigh_steep<S: Simd>(
    tile: Tile<S>,
    x: &[f64],
    g: &[f64],
    eta: f64,
    weights: &mut [f64],
) -> Option<Wide<Lanes<S>>> {
    tile.simd.vectorize(
        #[inline(always)]
        || {
            let tilt = Tilt::new(tile, Survey::on_simplex(tile, x, g)?, x, g, Rate::new(eta));
            let mut total = Wide::zero(tile.simd);
            for (at, slot) in tile.blocks().zip(weights.chunks_exact_mut(Lanes::<S>::LEN)) {
                let (weight, _) = tilt.weight(at.load(x, 0.0), at.load(g, 0.0));
                weight.write(slot);
                total += weight;
            }
            Some(tile.sum(total))
        },
    )
}

#[inline(always)]
fn normalise<S: Simd>(tile: Tile<S>, weights: &[f64], total: Wide<Lanes<S>>, floor: f64, x: &mut [f64]) {
    // Raising a weight first keeps a quotient under the floor from passing through the slow subnormals.
    let (inverse, least) = (total.recip(), total.hi * (0.5 * floor));
    in_batches!(tile, 4, at => at.store(x, at.stashed(weights).map(
        #[inline(always)]
        |weight| {
            let weight = weight.max(least);
            weight.mul_add(inverse.hi, weight * inverse.lo).max(floor)
        }
    )));
}

/// The weights xᵢ·exp(tᵢ)/2^`scale` with tᵢ = η(min g − gᵢ), whose greatest in each row is near 2⁵³⁰.
#[derive(Clone, Copy)]
pub(super) struct Tilt<S: Simd> {
    descent: Descent<S>,
    pub(super) scale: Lanes<S>,
}

impl<S: Simd> Tilt<S> {
    #[inline(always)]
    pub(super) fn new(tile: Tile<S>, survey: Survey<S>, x: &[f64], g: &[f64], eta: Rate) -> Self {
        let descent = Descent::new(survey.least, eta);
        let mut top = Lanes::splat(tile.simd, f64::NEG_INFINITY);
        for at in tile.blocks() {
            let factor = Exponential::of(descent.at(at.load(g, 0.0)).clamp(-DECISIVE, 0.0));
            top = top.max(at.load(x, 0.0).split().1 + factor.exponent);
        }
        Self { descent, scale: tile.max(top) - HEADROOM }
    }

    /// The weight and t. Either stops falling where the weight's share is far below the least number.
    #[inline(always)]
    pub(super) fn weight(self, x: Lanes<S>, g: Lanes<S>) -> (Lanes<S>, Lanes<S>) {
        let t = self.descent.at(g).clamp(-DECISIVE, 0.0);
        let (factor, (significand, exponent)) = (Exponential::of(t), x.split());
        let power = (exponent + factor.exponent - self.scale).max(-900.0).power_of_two();
        (x.gt(0.0).select(factor.times(significand) * power, 0.0), t.hi)
    }
}

/// The step on the orthant with the regulariser `l1`·‖x‖₁, with no entry left below `floor`.
pub(super) fn on_orthant(
    level: Level,
    l1: f64,
    x: &mut [f64],
    g: &[f64],
    eta: f64,
    floor: f64,
) -> Option<()> {
    dispatch!(level, simd => {
        Survey::of(Tile::row(simd, x.len()), x, g)?;
        let descent = Descent::new(Lanes::splat(simd, -l1), Rate::new(eta));
        for at in blocks(simd, x.len()) {
            let factor = Exponential::of(descent.at(at.load(g, 0.0)).clamp(-DECISIVE, DECISIVE));
            let point = at.load(x, 0.0);
            let (significand, exponent) = point.split();
            let next = factor.times(significand).scaled(exponent + factor.exponent);
            at.store(x, point.gt(0.0).select(next, 0.0).max(floor));
        }
        Some(())
    })
}
