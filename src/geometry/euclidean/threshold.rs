//! The threshold that projects on a simplex or an ℓ₁ ball.

use crate::simd::{Block, Lanes, Simd, Wide, blocks, workspace};

/// The heights vᵢ above which the step is max(vᵢ − τ, 0), up to its sign and scale.
///
/// The gradient is measured from its steepest entry, so that a common offset cancels before it is rounded.
/// Every height that matters is then at most a few times the largest entry of x or the step.
#[derive(Clone, Copy)]
pub(super) struct Heights {
    /// The point is (1 + `stretch`)x.
    pub(super) stretch: f64,
    pub(super) eta: f64,
    /// −min g on a simplex, and max |g| in an ℓ₁ ball.
    pub(super) offset: f64,
    /// Whether a coordinate may be negative.
    pub(super) is_signed: bool,
}

/// Below this length the whole vector is sifted at once.
const FIRST_SAMPLE: usize = 128;

impl Heights {
    /// The heights of a block, with NaN past the end, and numbers with the signs of the step.
    #[inline(always)]
    pub(super) fn at<S: Simd>(self, at: Block<S>, x: &[f64], g: &[f64]) -> (Lanes<S>, Lanes<S>) {
        let (x, g) = (at.load(x, f64::NAN), at.load(g, 0.0));
        let x = x.mul_add(self.stretch, x);
        let upward = (g + self.offset).mul_add(-self.eta, x);
        if !self.is_signed {
            return (upward, Lanes::splat(x.simd(), 1.0));
        }
        let downward = (self.offset - g).mul_add(-self.eta, -x);
        (upward.max(downward), upward - downward)
    }

    /// The greater of `floor` and the τ with Σ max(vᵢ − τ, 0) = `mass`. `pool` needs a register more than `x`.
    ///
    /// This is Michelot's iteration: the mean height of any set, less its share of the mass, is at most τ, so
    /// the heights below it can be dropped. As in Condat's variant the set grows as the vector is read, here
    /// eightfold at a time, so that most heights are dropped on sight. The sums are compensated, and τ is
    /// within 2u of the threshold of the rounded heights.
    #[inline(always)]
    pub(super) fn threshold<S: Simd>(
        self,
        simd: S,
        (x, g): (&[f64], &[f64]),
        mass: f64,
        floor: f64,
        pool: &mut [f64],
    ) -> f64 {
        let (mut level, mut start, mut kept) = (floor, 0, Kept::none(simd));
        while start < x.len() {
            let end = x.len().min(8 * start + FIRST_SAMPLE);
            let (x, g) = (&x[start..end], &g[start..end]);
            for at in blocks(simd, x.len()) {
                kept.sift(self.at(at, x, g).0, level, pool);
            }
            while kept.count > 0 {
                level = level.max((kept.sum.reduce_sum() + -mass).value() / kept.count as f64);
                if kept.lowest.gt(level).all() {
                    break;
                }
                let count = std::mem::replace(&mut kept, Kept::none(simd)).count;
                for at in blocks(simd, count) {
                    kept.sift(at.load(pool, f64::NAN), level, pool);
                }
            }
            start = end;
        }
        level
    }
}

/// The heights at the front of the pool.
struct Kept<S: Simd> {
    count: usize,
    sum: Wide<Lanes<S>>,
    lowest: Lanes<S>,
}

impl<S: Simd> Kept<S> {
    #[inline(always)]
    fn none(simd: S) -> Self {
        Self { count: 0, sum: Wide::zero(simd), lowest: Lanes::splat(simd, f64::INFINITY) }
    }

    /// Appends the heights above `level`.
    #[inline(always)]
    fn sift(&mut self, heights: Lanes<S>, level: f64, pool: &mut [f64]) {
        let is_above = heights.gt(level);
        self.sum += is_above.select(heights, 0.0);
        self.lowest = self.lowest.min(is_above.select(heights, f64::INFINITY));
        self.count += is_above.pack(heights, &mut pool[self.count..]);
    }
}

/// The front of `scratch`, long enough to be the pool for `len` heights, and `extra` entries after it.
#[inline(always)]
pub(super) fn pool(scratch: &mut Vec<f64>, len: usize, extra: usize) -> (&mut [f64], &mut [f64]) {
    const WIDEST_REGISTER: usize = 8;
    workspace(scratch, len + WIDEST_REGISTER + extra).split_at_mut(len + WIDEST_REGISTER)
}
