//! The domain and the regulariser in `f64`, and where a point lies in them.

use crate::geometry::additive::{moderate, weights};
use crate::geometry::{Domain, Space};
use crate::simd::{Lanes, Mask, Simd, Threefold, Wide, blocks, two_to};

/// A [`Space`] whose parameters the kernels can work with.
#[derive(Clone, Copy, Debug)]
pub(super) struct Region {
    pub(super) shape: Shape,
    /// The weight w of ‖x‖₁.
    pub(super) l1: f64,
    /// The weight μ of ‖x‖₂²/2.
    pub(super) l2: f64,
}

/// A [`Domain`], of which the free space and the orthant are boxes.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Shape {
    Box(f64, f64),
    Simplices(usize),
    Ball(f64),
    L1Ball(f64),
}

impl Shape {
    pub(super) const FREE: Self = Self::Box(f64::NEG_INFINITY, f64::INFINITY);
}

impl Region {
    pub(super) fn new(space: &Space) -> Option<Self> {
        let shape = match &space.domain {
            Domain::Free => Shape::FREE,
            Domain::Orthant => Shape::Box(0.0, f64::INFINITY),
            Domain::Box(low, high) => Shape::Box(low.as_f64()?, high.as_f64()?),
            Domain::Simplices(rows) => Shape::Simplices(*rows),
            Domain::Ball(radius) => Shape::Ball(moderate(radius.as_f64()?)?),
            Domain::L1Ball(radius) => Shape::L1Ball(moderate(radius.as_f64()?)?),
            Domain::Product(_) => return None,
        };
        let (l1, l2) = weights(&space.regulariser)?;
        Some(Self { shape, l1, l2 })
    }
}

/// A little less than [`Domain::check`] allows, so that the check alone decides the doubtful points.
const SLACK: f64 = 0.99 * Domain::ROUNDING_SLACK;

/// No entry that a kernel takes is larger, so that sums of a few stay finite.
pub(super) const HUGE: f64 = two_to(1000);

/// The greatest magnitude in `g`, if no entry is above [`HUGE`] and `x` is in the box up to rounding.
#[inline(always)]
pub(super) fn steepest<S: Simd>(simd: S, x: &[f64], g: &[f64], low: f64, high: f64) -> Option<f64> {
    let (least, most) = ((low - SLACK * low.abs()).max(-HUGE), (high + SLACK * high.abs()).min(HUGE));
    let (mut steepest, mut is_valid) = (Lanes::splat(simd, 0.0), Mask::splat(simd, true));
    let (g, inside) = (&g[..x.len()], 0.0_f64.max(low).min(high));
    for at in blocks(simd, x.len()) {
        let (x, slope) = (at.load(x, inside), at.load(g, 0.0).abs());
        is_valid &= x.ge(least) & x.le(most) & slope.le(HUGE);
        steepest = steepest.max(slope);
    }
    if is_valid.all() { Some(steepest.reduce_max()) } else { None }
}

/// A row of a simplex is surveyed in chunks of this many entries.
pub(super) const CHUNK: usize = 256;

/// What one pass tells of a row of a simplex and its gradient.
#[derive(Clone, Copy)]
pub(super) struct Row {
    /// The σ for which (1 + σ)x sums to 1, to an absolute error far below u.
    pub(super) stretch: f64,
    pub(super) least_slope: f64,
}

impl Row {
    /// `None` unless `x` is in the simplex up to rounding and no entry of `g` is above [`HUGE`].
    /// `peaks` receives the greatest entry of `x` and the least of `g` in each [`CHUNK`].
    #[inline(always)]
    pub(super) fn survey<S: Simd>(simd: S, x: &[f64], g: &[f64], peaks: &mut [[f64; 2]]) -> Option<Self> {
        // A sum that starts at 2 stays above its terms, so three operations recover each rounding error.
        // It also stays on one grid, so the lanes add up exactly.
        let (mut sum, mut errors) = (Lanes::splat(simd, 2.0), Lanes::splat(simd, 0.0));
        let (mut least_slope, mut is_valid) = (HUGE, Mask::splat(simd, true));
        for ((x, g), peak) in x.chunks(CHUNK).zip(g.chunks(CHUNK)).zip(peaks) {
            let (mut most, mut least, g) = (Lanes::splat(simd, 0.0), Lanes::splat(simd, HUGE), &g[..x.len()]);
            for at in blocks(simd, x.len()) {
                let (x, g) = (at.load(x, 0.0), at.load(g, HUGE));
                is_valid &= x.ge(0.0) & g.abs().le(HUGE);
                (most, least) = (most.max(x), least.min(g));
                let next = sum + x;
                errors += (sum - next) + x;
                sum = next;
            }
            *peak = [most.reduce_max(), least.reduce_min()];
            least_slope = if peak[1] < least_slope { peak[1] } else { least_slope };
        }
        let excess = ((sum - 2.0).reduce_sum() - 1.0) + errors.reduce_sum();
        let row = Self { stretch: excess.mul_add(excess, -excess), least_slope };
        (is_valid.all() && excess.abs() <= SLACK).then_some(row)
    }
}

/// How [`Domain::settle`] moves a point into a ball or a simplex, and where that leaves it.
#[derive(Clone, Copy)]
pub(super) struct Settled {
    /// The σ for which the moved point is (1 + σ)x.
    pub(super) stretch: Wide<f64>,
    /// σ errs by u of this.
    pub(super) stretch_doubt: f64,
    /// R − ‖x‖₁, or R² − ‖x‖₂², at the moved point, if it is known to a few u of itself.
    pub(super) gap: Option<f64>,
}

impl Settled {
    /// `None` unless `x` is in the ℓ₂ ball up to rounding.
    #[inline(always)]
    pub(super) fn in_ball<S: Simd>(simd: S, x: &[f64], radius: f64) -> Option<Self> {
        let mut sum = Threefold::new(simd, [0.0; 3]);
        for at in blocks(simd, x.len()) {
            let x = at.load(x, 0.0);
            sum.add_wide(Wide::product(x, x));
        }
        let square = Wide::product(radius, radius);
        let (excess, doubt) = sum.excess_over(square);
        let mut settled = Self::new(excess, doubt, square * 2.0, excess.hi > 0.0)?;
        if excess.hi > 0.0 {
            settled.gap = settled.gap.map(|_| square.hi * settled.stretch.hi * settled.stretch.hi);
        }
        Some(settled)
    }

    /// `None` unless `x` is in the ℓ₁ ball up to rounding. With `is_on_sphere` it moves outwards too.
    #[inline(always)]
    pub(super) fn in_l1_ball<S: Simd>(simd: S, x: &[f64], radius: f64, is_on_sphere: bool) -> Option<Self> {
        let mut sum = Threefold::new(simd, [0.0; 3]);
        for at in blocks(simd, x.len()) {
            sum.add(at.load(x, 0.0).abs());
        }
        let (excess, doubt) = sum.excess_over(Wide::new(radius));
        Self::new(excess, doubt, Wide::new(radius), excess.hi > 0.0 || is_on_sphere)
    }

    /// A point that moves is scaled by `size`/(`size` + `excess`), which closes the gap.
    #[inline(always)]
    fn new(excess: Wide<f64>, doubt: f64, size: Wide<f64>, moves: bool) -> Option<Self> {
        let (stretch, gap) =
            if moves { (-excess * (size + excess).recip(), 0.0) } else { (Wide::new(0.0), -excess.hi) };
        let gap = (doubt <= excess.hi.abs()).then_some(gap);
        let stretch_doubt = if moves { doubt / size.hi } else { 0.0 };
        (excess.hi <= SLACK * size.hi).then_some(Self { stretch, stretch_doubt, gap })
    }
}
