//! The walk over slices, a register at a time.

use super::Simd;
use super::lanes::{Lanes, Mask, Operand};

/// One register's worth of positions in slices of a common length. The last may reach past their end.
#[derive(Clone, Copy)]
pub(crate) struct Block<S> {
    pub(super) simd: S,
    pub(super) start: usize,
    /// Whether the positions are adjacent and fill the register. If not, there are `count`, `stride` apart.
    pub(super) is_whole: bool,
    pub(super) count: usize,
    pub(super) stride: usize,
}

/// The blocks that cover `len` entries.
#[inline(always)]
pub(crate) fn blocks<S: Simd>(simd: S, len: usize) -> impl DoubleEndedIterator<Item = Block<S>> {
    let width = Lanes::<S>::LEN;
    (0..len.div_ceil(width)).map(move |index| Block {
        simd,
        start: index * width,
        is_whole: index < len / width,
        count: len % width,
        stride: 1,
    })
}

// A short block moves entry by entry. An overlapping access would be fewer instructions, but it cannot be
// forwarded from the store of the previous pass, and that stall is much of the time of a small kernel.
impl<S: Simd> Block<S> {
    /// The entries of `values` here, and `padding` past the end.
    #[inline(always)]
    pub(crate) fn load(self, values: &[f64], padding: impl Operand<S>) -> Lanes<S> {
        if self.is_whole {
            return Lanes::read(self.simd, &values[self.start..self.start + Lanes::<S>::LEN]);
        }
        let mut lanes = padding.lanes(self.simd);
        for index in 0..Lanes::<S>::LEN {
            if index == self.count {
                break;
            }
            lanes = Mask::only(self.simd, index).select(values[self.start + index * self.stride], lanes);
        }
        lanes
    }

    /// Overwrites the entries of `values` here, and drops the lanes past the end.
    #[inline(always)]
    pub(crate) fn store(self, values: &mut [f64], lanes: Lanes<S>) {
        if self.is_whole {
            return lanes.write(&mut values[self.start..self.start + Lanes::<S>::LEN]);
        }
        for index in 0..Lanes::<S>::LEN {
            if index == self.count {
                break;
            }
            values[self.start + index * self.stride] = lanes.lane(index);
        }
    }
}

/// `len` entries of `scratch` that start on a cache line, with whatever they last held.
#[inline(always)]
pub(crate) fn workspace(scratch: &mut Vec<f64>, len: usize) -> &mut [f64] {
    const LINE: usize = 64;
    const SLACK: usize = LINE / size_of::<f64>();
    if scratch.len() < len + SLACK {
        scratch.resize(len + SLACK, 0.0);
    }
    let start = scratch.as_ptr().align_offset(LINE).min(SLACK);
    &mut scratch[start..start + len]
}
