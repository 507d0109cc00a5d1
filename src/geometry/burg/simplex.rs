//! Burg's step on the simplex, and the measures that follow from it.
//!
//! With p = x/Σx and aᵢ = 1/pᵢ + η(gᵢ − c) for any c, the step is yᵢ = 1/(aᵢ − min a + λ), where λ in [1, d]
//! makes the sum one.
//!
//! **Error.** The aᵢ are double-doubles within 2⁻¹⁰⁰ of themselves, and the least cancels exactly. That moves
//! no yᵢ by u/4 of itself unless two huge aᵢ nearly tie, which is declined. Newton's method sums in
//! double-double too, since one yᵢ can take up the rounding errors of all the others. So each yᵢ errs by 2u.

use super::measures;
use crate::geometry::weighted::{Descent, Rate, Survey};
use crate::geometry::{Level, Measure};
use crate::simd::{Block, Lanes, Simd, Tile, Wide, blocks, dispatch, two_to, workspace};

/// The greatest min a that is accepted, which is above the reciprocal of the solver's floor.
const REACH: f64 = two_to(700);

/// 1/p and η|g − c| are capped here, where yᵢ is nothing beside the greatest.
const CAP: f64 = two_to(900);

/// Newton's method doubles λ while far from the root and its digits when near, so this many mean a fault.
const NEWTON_STEPS: usize = 100;

/// Overwrites `x` with its step.
pub(super) fn step(level: Level, x: &mut [f64], g: &[f64], eta: f64, scratch: &mut Vec<f64>) -> Option<()> {
    dispatch!(level, simd => {
        let duals = Duals::solve(simd, x, g, Rate::new(eta), workspace(scratch, 2 * x.len()))?;
        for at in blocks(simd, x.len()) {
            // A weight that met the cap keeps its proportion to it.
            let share = (at.load(x, 1.0) * CAP).min(1.0);
            at.store(x, duals.at(at).recip().value() * share);
        }
        Some(())
    })
}

/// `bfbe` or `bgm`, from rᵢ = pᵢ/yᵢ.
///
/// Near stationarity r − 1 cancels. But ρ(rᵢ − 1) = pᵢ(gᵢ − ν), where ν is the mean of g with weights pᵢyᵢ.
/// So `bgm` is a weighted variance, as accurate as its weights, and `bfbe` is the same with each term times a
/// slowly varying function of rᵢ.
///
/// **Error.** The weights err by 3u and a term by 20u. Through ν, the weights add up to 24u to `bfbe`.
pub(super) fn measure(
    level: Level,
    measure: Measure,
    x: &[f64],
    g: &[f64],
    rho: f64,
    scratch: &mut Vec<f64>,
) -> Option<f64> {
    dispatch!(level, simd => {
        let (weights, space) = workspace(scratch, 3 * x.len()).split_at_mut(x.len());
        let duals = Duals::solve(simd, x, g, Rate::reciprocal(rho)?, space)?;
        for at in blocks(simd, x.len()) {
            at.store(weights, at.load(x, 0.0) / duals.at(at).value());
        }
        let tile = Tile::row(simd, x.len());
        let deviation = Descent::centred(tile, Survey::of(tile, weights, g)?, weights, g, Rate::new(1.0));
        let inverse_mass = duals.mass.recip();
        measures::sum(simd, measure, x.len(), #[inline(always)] |at| {
            let (x, deviation) = (at.load(x, 0.0), deviation.at(at.load(g, deviation.origin)).hi);
            let ratio = x.max(1.0 / CAP) * duals.at(at).value() * inverse_mass;
            // Past this the cap on 1/y would show.
            let is_in_reach = deviation.abs().le(rho * two_to(800));
            (x * deviation * inverse_mass, is_in_reach.select(ratio, f64::NAN))
        })
    })
}

/// The reciprocals of a step's entries: the gaps aᵢ − min a, and λ.
struct Duals<'a, S: Simd> {
    gaps: Wide<&'a mut [f64]>,
    lambda: Wide<Lanes<S>>,
    /// Σx.
    mass: f64,
}

impl<'a, S: Simd> Duals<'a, S> {
    /// `space` is twice as long as `x`.
    #[inline(always)]
    fn solve(simd: S, x: &[f64], g: &[f64], eta: Rate, space: &'a mut [f64]) -> Option<Self> {
        let survey = Survey::on_simplex(Tile::row(simd, x.len()), x, g)?;
        let (hi, lo) = space.split_at_mut(x.len());
        let mut duals =
            Self { gaps: Wide { hi, lo }, lambda: Wide::zero(simd), mass: survey.mass.hi.lane(0) };
        // With c = min g no aᵢ cancels. If a negligible weight's gradient is far below the rest, though, their
        // aᵢ all tie, and the gradient of the greatest weight serves better.
        for origin in [survey.least, survey.pivot] {
            if let Some(lambda) = duals.attempt(survey.mass, Descent::new(origin, eta), x, g) {
                return Some(Self { lambda: lambda.splat(simd), ..duals });
            }
        }
        None
    }

    /// Stores the gaps and returns λ, unless they are in doubt.
    #[inline(always)]
    fn attempt(
        &mut self,
        mass: Wide<Lanes<S>>,
        descent: Descent<S>,
        x: &[f64],
        g: &[f64],
    ) -> Option<Wide<f64>> {
        let simd = descent.origin.simd();
        let (least, offset) = self.fill(mass, descent, x, g)?;
        if least.hi > REACH {
            return None;
        }
        for at in blocks(simd, x.len()) {
            self.store(at, (self.gap(at) - least.splat(simd)).normalised());
        }
        let lambda = self.root(simd, (least.hi + offset).max(1.0).min(x.len() as f64))?;
        // A gap errs by 2⁻¹⁰⁰·min a, which must be nothing beside every 1/yᵢ but the least.
        let doubt = least.hi * lambda.hi * two_to(-43) - lambda.hi;
        let is_tied = doubt > 0.0 && self.gaps.hi.iter().filter(|&&gap| gap < doubt).count() > 1;
        (!is_tied).then_some(lambda)
    }

    /// Stores the aᵢ. Returns the least, and a lower bound on λ − min a from the step linearised at p.
    #[inline(always)]
    fn fill(
        &mut self,
        mass: Wide<Lanes<S>>,
        descent: Descent<S>,
        x: &[f64],
        g: &[f64],
    ) -> Option<(Wide<f64>, f64)> {
        let simd = descent.origin.simd();
        let mut least = Wide::new(Lanes::splat(simd, f64::INFINITY));
        let [mut moment, mut squares] = [Lanes::splat(simd, 0.0); 2];
        for at in blocks(simd, x.len()) {
            let x = at.load(x, 1.0 / CAP);
            let inverse = mass * Wide::new(x.max(1.0 / CAP)).recip();
            let t = descent.at(at.load(g, descent.origin)).clamp(-CAP, CAP);
            let may_cancel = t.hi.gt(inverse.hi.mul_add(0.25, two_to(20)));
            if (may_cancel | x.eq(0.0)).any() {
                return None;
            }
            let a = (inverse - t).normalised();
            self.store(at, a);
            least = least.min(a);
            moment = safe_square(x).mul_add(t.hi, moment);
            squares += safe_square(x);
        }
        let hi = least.hi.reduce_min();
        let lo = least.hi.eq(hi).select(least.lo, f64::INFINITY).reduce_min();
        Some((Wide { hi, lo }, moment.reduce_sum() / squares.reduce_sum()))
    }

    /// λ, by Newton's method on 1/Σy, which is concave in λ and so converges from below.
    #[inline(always)]
    fn root(&self, simd: S, mut lambda: f64) -> Option<Wide<f64>> {
        for _ in 0..NEWTON_STEPS {
            let (mut total, mut squares) = (Wide::zero(simd), Lanes::splat(simd, 0.0));
            for at in blocks(simd, self.gaps.hi.len()) {
                let y = (self.gap(at) + Lanes::splat(simd, lambda)).recip();
                total += y;
                squares += safe_square(y.hi);
            }
            let total = total.reduce_sum();
            let change = (total + -1.0).value() * (total.hi / squares.reduce_sum());
            // The error left is the square of the relative change.
            if change.abs() <= lambda * two_to(-29) {
                return Some(Wide::sum(lambda, change));
            }
            lambda = (lambda + change).max(1.0);
        }
        None
    }

    /// 1/y.
    #[inline(always)]
    fn at(&self, at: Block<S>) -> Wide<Lanes<S>> {
        self.gap(at) + self.lambda
    }

    #[inline(always)]
    fn gap(&self, at: Block<S>) -> Wide<Lanes<S>> {
        Wide { hi: at.load(self.gaps.hi, CAP), lo: at.load(self.gaps.lo, 0.0) }
    }

    #[inline(always)]
    fn store(&mut self, at: Block<S>, gap: Wide<Lanes<S>>) {
        at.store(self.gaps.hi, gap.hi);
        at.store(self.gaps.lo, gap.lo);
    }
}

/// The square, held above the subnormal numbers, which are slow and here negligible.
#[inline(always)]
fn safe_square<S: Simd>(weight: Lanes<S>) -> Lanes<S> {
    let weight = weight.max(two_to(-500));
    weight * weight
}
