//! The threshold that projects on a simplex or an ℓ₁ ball.

use super::region::CHUNK;
use crate::simd::{Block, Lanes, Simd, Wide, blocks, workspace};

/// The heights vᵢ above which the step is max(vᵢ − τ, 0), up to its sign and scale.
///
/// The gradient is measured from its steepest entry, so that a common offset cancels before it is rounded.
/// Every height that matters is then at most a few times the largest entry of x or the step.
#[derive(Clone, Copy)]
pub(super) struct Heights<'a> {
    /// The point is (1 + `stretch`)x.
    pub(super) stretch: f64,
    pub(super) eta: f64,
    /// −min g on a simplex, and max |g| in an ℓ₁ ball.
    pub(super) offset: f64,
    /// On a simplex, the peaks from [`Row::survey`](super::region::Row::survey). `None` in an ℓ₁ ball.
    pub(super) peaks: Option<&'a [[f64; 2]]>,
}

impl Heights<'_> {
    /// Whether a height in this [`CHUNK`] may be above `level`. Most are not, if the step is sparse.
    #[inline(always)]
    pub(super) fn may_exceed(self, chunk: usize, level: f64) -> bool {
        let Some(peaks) = self.peaks else { return true };
        let [x, g] = peaks[chunk];
        (g + self.offset).mul_add(-self.eta, x.mul_add(self.stretch, x)) > level
    }

    /// The heights of a block, with NaN past the end, and numbers with the signs of the step.
    #[inline(always)]
    pub(super) fn at<S: Simd>(self, at: Block<S>, x: &[f64], g: &[f64]) -> (Lanes<S>, Lanes<S>) {
        let (x, g) = (at.load(x, f64::NAN), at.load(g, 0.0));
        let x = x.mul_add(self.stretch, x);
        let upward = (g + self.offset).mul_add(-self.eta, x);
        if self.peaks.is_some() {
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
        let (mut level, mut kept, mut next_review) = (floor, Kept::none(simd), 0);
        for (chunk, (part, g)) in x.chunks(CHUNK).zip(g.chunks(CHUNK)).enumerate() {
            if self.may_exceed(chunk, level) {
                for at in blocks(simd, part.len()) {
                    let heights = self.at(at, part, &g[..part.len()]).0;
                    if heights.gt(level).any() {
                        kept.sift(heights, level, pool);
                    }
                }
            }
            if chunk < next_review && (chunk + 1) * CHUNK < x.len() {
                continue;
            }
            next_review = 8 * (chunk + 1);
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

/// The pool for a row of `len` heights, and room for the surveys of `rows` such rows.
///
/// A survey is [`survey_len`] pairs: the peaks, and one pair more.
#[inline(always)]
pub(super) fn pool(scratch: &mut Vec<f64>, len: usize, rows: usize) -> (&mut [f64], &mut [[f64; 2]]) {
    const WIDEST_REGISTER: usize = 8;
    let space = workspace(scratch, len + WIDEST_REGISTER + 2 * rows * survey_len(len));
    let (pool, surveys) = space.split_at_mut(len + WIDEST_REGISTER);
    (pool, surveys.as_chunks_mut().0)
}

#[inline(always)]
pub(super) fn survey_len(len: usize) -> usize {
    len.div_ceil(CHUNK) + 1
}
