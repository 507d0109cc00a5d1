//! `bfbe` and `bgm`, as sums over the coordinates of a [`Lagrangian`].
//!
//! ```text
//! bgm  = (ρ/K)²·Σ t²
//! bfbe = (ρ/K)·Σ gain + 2ρ·multiplier·(the slack of its constraint at x)
//! ```
//!
//! At convergence t is as small as the rounding error of the multiplier. So the multiplier is held in three
//! parts and refined by Newton's method, on a residual that is a sum of the t themselves.
//!
//! The computed t are exact for a gradient perturbed by their errors, and a projection does not expand a
//! perturbation. So ‖t‖ errs by 4u from the slopes, 6u from Kx, 8u from the residual and 3u·‖doubt‖. The
//! measures double that and add 4u, which is within 64u while ‖doubt‖ ≤ 4‖t‖.

use super::lagrangian::{Lagrangian, Price, Range};
use super::region::{HUGE, Region, Row, Settled, Shape, steepest};
use super::threshold::{Heights, pool};
use crate::geometry::additive::{Estimate, lifted};
use crate::geometry::{Level, Measure};
use crate::simd::{Lanes, Simd, Wide, blocks, dispatch, two_to};

const UNIT: f64 = f64::EPSILON / 2.0;

/// Newton's method needs two or three, and more only to pass many kinks.
const MAX_PASSES: usize = 24;

pub(super) fn measure(
    level: Level,
    region: &Region,
    measure: Measure,
    x: &[f64],
    g: &[f64],
    rho: f64,
    scratch: &mut Vec<f64>,
) -> Option<f64> {
    let g = &g[..x.len()];
    lifted(|lift| {
        let model = Model { measure, lift, rho: rho * lift, l1: region.l1 * lift, l2: region.l2 * lift };
        match region.shape {
            Shape::FREE if region.l1 == 0.0 && region.l2 == 0.0 => {
                Some(dispatch!(level, simd => squared_gradient(simd, x, g, lift)).into())
            }
            Shape::Box(low, high) => dispatch!(level, simd => model.in_box(simd, x, g, low, high)),
            Shape::Ball(radius) => dispatch!(level, simd => model.in_ball(simd, x, g, radius)),
            Shape::L1Ball(radius) => dispatch!(level, simd => model.in_l1_ball(simd, x, g, radius, scratch)),
            Shape::Simplices(rows) => {
                let len = x.len() / rows;
                x.chunks(len).zip(g.chunks(len)).try_fold(Estimate::default(), |sum, (x, g)| {
                    Some(sum.plus(dispatch!(level, simd => model.in_simplex(simd, x, g, scratch))?))
                })
            }
        }
    })
}

/// ‖lift·g‖², which both measures are with no constraint and no regulariser; NaN if `x` is not finite.
#[inline(always)]
fn squared_gradient<S: Simd>(simd: S, x: &[f64], g: &[f64], lift: f64) -> f64 {
    let mut square = Wide::zero(simd);
    for at in blocks(simd, x.len()) {
        let g = at.load(g, 0.0).mul_add(lift, at.load(x, 0.0) * 0.0);
        square.add_product(g, g);
    }
    square.reduce_sum().value()
}

/// The measure that is wanted, and the parameters times `lift`.
#[derive(Clone, Copy)]
struct Model {
    measure: Measure,
    lift: f64,
    rho: f64,
    l1: f64,
    l2: f64,
}

/// The sums of one pass.
struct Sums {
    /// Σ t².
    square: f64,
    gain: f64,
    growth: f64,
    /// Σ t(t − 2Kx)/K = K(‖x⁺‖² − ‖x‖²).
    swell: f64,
    free: f64,
    /// The rounding error of `growth`, over u.
    noise: f64,
    /// ‖doubt‖₂.
    doubt: f64,
}

impl Sums {
    #[inline(always)]
    fn of<S: Simd>(simd: S, lagrangian: &Lagrangian, x: &[f64], g: &[f64], range: Range) -> Self {
        let [mut square, mut gain, mut growth, mut along] = [Wide::zero(simd); 4];
        let [mut free, mut noise, mut doubt] = [Lanes::splat(simd, 0.0); 3];
        let (one, compliance) = (Lanes::splat(simd, 1.0), lagrangian.stiffness.recip());
        // A padded coordinate stays at zero and adds nothing.
        let padding = match range {
            Range::Ray => (4.0 * lagrangian.weight.lead / lagrangian.lift).abs(),
            _ => 0.0,
        };
        for at in blocks(simd, x.len()) {
            let (mut x, g) = (at.load(x, 0.0), at.load(g, padding));
            if let Range::Segment(low, high) = range {
                x = x.max(low).min(high);
            }
            let terms = lagrangian.terms(x, g, range);
            square.add_product(terms.drop, terms.drop);
            gain.add_product(terms.gain, one);
            growth.add_product(terms.growth, one);
            along.add_product(terms.drop, terms.reach * compliance);
            free += terms.is_free.select(1.0, 0.0);
            noise += terms.drop.abs().mul_add(2.0, terms.doubt);
            doubt = terms.doubt.mul_add(terms.doubt, doubt);
        }
        let square = square.reduce_sum().value();
        Self {
            square,
            gain: gain.reduce_sum().value(),
            growth: growth.reduce_sum().value(),
            swell: square.mul_add(compliance, -2.0 * along.reduce_sum().value()),
            free: free.reduce_sum(),
            noise: noise.reduce_sum(),
            doubt: doubt.reduce_sum().sqrt(),
        }
    }
}

impl Model {
    #[inline(always)]
    fn in_box<S: Simd>(self, simd: S, x: &[f64], g: &[f64], low: f64, high: f64) -> Option<Estimate> {
        let steepest = steepest(simd, x, g, low, high)?;
        let lagrangian = self.lagrangian(Wide::new(0.0), 0.0);
        let sums = Sums::of(simd, &lagrangian, x, g, Range::Segment(low, high));
        Some(self.estimate(&lagrangian, &sums, 0.0, steepest))
    }

    /// K·‖x⁺‖ does not depend on the multiplier, so each pass solves for it up to rounding.
    #[inline(always)]
    fn in_ball<S: Simd>(self, simd: S, x: &[f64], g: &[f64], radius: f64) -> Option<Estimate> {
        let steepest = steepest(simd, x, g, -HUGE, HUGE)?;
        let Settled { stretch, stretch_doubt, gap } = Settled::in_ball(simd, x, radius)?;
        let (inactive, gap) = (self.lagrangian(stretch, stretch_doubt), gap?);
        if gap == 0.0 && self.is_at_rest(Shape::Ball(radius), x, g) {
            return Some(Estimate::default());
        }
        let (mut lagrangian, mut multiplier) = (inactive, 0.0);
        for _ in 0..MAX_PASSES {
            let (sums, stiffness) = (Sums::of(simd, &lagrangian, x, g, Range::Line), lagrangian.stiffness);
            // K(‖x⁺‖²/R² − 1), and from it ‖x⁺‖/R and K(‖x⁺‖/R − 1).
            let excess = (-stiffness).mul_add(gap, sums.swell) / (radius * radius);
            let ratio = Some(1.0 + excess / stiffness).filter(|square| square.is_finite())?.max(0.0).sqrt();
            let change = excess / (1.0 + ratio);
            let tolerance = UNIT * (4.0 * sums.square.sqrt() + sums.doubt) / radius;
            if change.abs() <= tolerance || (change < 0.0 && multiplier == 0.0) {
                return Some(self.estimate(&lagrangian, &sums, multiplier * gap, steepest));
            }
            lagrangian.pull = lagrangian.pull.raised(change.mul_add(stretch.hi, change), inactive.pull);
            multiplier = lagrangian.pull.above(inactive.pull) / (1.0 + stretch.hi);
            lagrangian.stiffness = inactive.stiffness + multiplier;
        }
        None
    }

    #[inline(always)]
    fn in_l1_ball<S: Simd>(
        self,
        simd: S,
        x: &[f64],
        g: &[f64],
        radius: f64,
        scratch: &mut Vec<f64>,
    ) -> Option<Estimate> {
        let offset = steepest(simd, x, g, -HUGE, HUGE)?;
        let Settled { stretch, stretch_doubt, gap } = Settled::in_l1_ball(simd, x, radius, false)?;
        let (mut lagrangian, gap) = (self.lagrangian(stretch, stretch_doubt), gap?);
        if self.l2 > 0.0 && self.is_at_rest(Shape::L1Ball(radius), x, g) {
            return Some(Estimate::default());
        }
        let heights = Heights { stretch: stretch.hi, eta: self.lift / self.rho, offset, peaks: None };
        let (floor, pool) = (lagrangian.weight, pool(scratch, x.len(), 0).0);
        lagrangian.weight = self.first_weight(simd, (x, g), heights, radius, pool).raised(0.0, floor);
        let sums = balance(simd, &mut lagrangian, (x, g), Range::Line, gap, floor)?;
        Some(self.estimate(&lagrangian, &sums, 2.0 * lagrangian.weight.above(floor) * gap, offset))
    }

    #[inline(always)]
    fn in_simplex<S: Simd>(self, simd: S, x: &[f64], g: &[f64], scratch: &mut Vec<f64>) -> Option<Estimate> {
        let (pool, peaks) = pool(scratch, x.len(), 1);
        let Row { stretch, least_slope } = Row::survey(simd, x, g, peaks)?;
        // Only in μx can the stretch survive a cancellation.
        let mut lagrangian = if self.l2 == 0.0 {
            self.lagrangian(Wide::new(stretch), 0.0)
        } else if self.is_at_rest(Shape::Simplices(1), x, g) {
            return Some(Estimate::default());
        } else {
            let settled = Settled::in_l1_ball(simd, x, 1.0, true)?;
            self.lagrangian(settled.stretch, settled.stretch_doubt)
        };
        let heights =
            Heights { stretch, eta: self.lift / self.rho, offset: -least_slope, peaks: Some(peaks) };
        lagrangian.weight = self.first_weight(simd, (x, g), heights, 1.0, pool);
        let sums =
            balance(simd, &mut lagrangian, (x, g), Range::Ray, 0.0, Price::new(-f64::MAX, Wide::new(0.0)))?;
        let steepest = steepest(simd, x, g, -HUGE, HUGE)?;
        Some(self.estimate(&lagrangian, &sums, 0.0, steepest))
    }

    /// With no multiplier yet.
    #[inline(always)]
    fn lagrangian(self, stretch: Wide<f64>, stretch_doubt: f64) -> Lagrangian {
        Lagrangian {
            lift: self.lift,
            stretch: stretch.hi,
            stiffness: self.rho + self.l2,
            pull: Price::new(self.l2, stretch * self.l2),
            pull_doubt: self.l2 * (4.0 * UNIT).mul_add(stretch.hi.abs(), stretch_doubt),
            weight: Price::new(self.l1, Wide::new(0.0)),
        }
    }

    /// The weight that the step's own threshold stands for.
    #[inline(always)]
    fn first_weight<S: Simd>(
        self,
        simd: S,
        (x, g): (&[f64], &[f64]),
        heights: Heights,
        radius: f64,
        pool: &mut [f64],
    ) -> Price {
        let mass = radius * (1.0 + self.l2 / self.rho);
        let level = heights.threshold(simd, (x, g), mass, -3.0 * mass, pool);
        Price::new(heights.offset * self.lift, Wide::new(level * self.rho))
    }

    /// The measure, given the multiplier's term of `bfbe` over ρ and the greatest slope.
    #[inline(always)]
    fn estimate(self, lagrangian: &Lagrangian, sums: &Sums, priced_gap: f64, steepest: f64) -> Estimate {
        let share = self.rho / lagrangian.stiffness;
        let spread = sums.doubt / 4.0 * (sums.square.sqrt() + UNIT * sums.doubt) * share;
        // Where Kx underflows, its error is multiplied by a slope.
        let underflow = (steepest + self.l1 / self.lift) * self.lift * two_to(-1000);
        match self.measure {
            Measure::Envelope => {
                Estimate { value: sums.gain * share + self.rho * priced_gap, doubt: spread + underflow }
            }
            Measure::GradientMapping => {
                Estimate { value: sums.square * share * share, doubt: spread * share }
            }
        }
    }

    #[inline(always)]
    fn is_at_rest(self, shape: Shape, x: &[f64], g: &[f64]) -> bool {
        is_stationary_vertex(&Region { shape, l1: self.l1 / self.lift, l2: self.l2 / self.lift }, x, g)
    }
}

/// Moves the weight, no lower than `floor`, until ‖x⁺‖₁ exceeds ‖x‖₁ by `gap`, and gives the sums there.
///
/// ‖x⁺‖₁ is convex and piecewise linear in the weight, so Newton's method ends.
#[inline(always)]
fn balance<S: Simd>(
    simd: S,
    lagrangian: &mut Lagrangian,
    (x, g): (&[f64], &[f64]),
    range: Range,
    gap: f64,
    floor: Price,
) -> Option<Sums> {
    for _ in 0..MAX_PASSES {
        let sums = Sums::of(simd, lagrangian, x, g, range);
        let excess = (-lagrangian.stiffness).mul_add(gap, sums.growth);
        let is_inactive = excess < 0.0 && lagrangian.weight.above(floor) == 0.0;
        if is_inactive || excess.abs() <= UNIT * sums.noise {
            return Some(sums);
        }
        if !excess.is_finite() {
            return None;
        }
        lagrangian.weight = lagrangian.weight.raised(excess / sums.free.max(1.0), floor);
    }
    None
}

/// Whether `x` has one entry that is not zero, on the boundary, and no direction from it descends.
///
/// A run that ends at such a point stays there, and a rounded multiplier would never make its t vanish.
fn is_stationary_vertex(region: &Region, x: &[f64], g: &[f64]) -> bool {
    let mut support = x.iter().enumerate().filter(|(_, entry)| **entry != 0.0);
    let (Some((index, &entry)), None) = (support.next(), support.next()) else { return false };
    // The slope along the outward axis, rounded up.
    let outward = |radius: f64| radius.mul_add(region.l2, g[index] * entry.signum()).next_up();
    let mut others = g[..index].iter().chain(&g[index + 1..]);
    match region.shape {
        Shape::Simplices(_) => others.all(|&slope| slope >= outward(1.0)),
        Shape::Ball(radius) => {
            entry.abs() == radius && outward(radius) <= -region.l1 && others.all(|g| g.abs() <= region.l1)
        }
        Shape::L1Ball(radius) => {
            let price = -outward(radius);
            entry.abs() >= radius && price >= region.l1 && others.all(|g| g.abs() <= price)
        }
        Shape::Box(..) => false,
    }
}
