//! The walk over slices, a register at a time.

use fearless_simd::prelude::*;

use super::lanes::{Lanes, Mask, Operand};

/// One register's worth of positions in slices of a common length. The last may reach past their end.
#[derive(Clone, Copy)]
pub(crate) struct Block<S> {
    simd: S,
    start: usize,
    /// How many of the positions lie inside, or more if all do.
    left: usize,
}

/// The blocks that cover `len` entries.
#[inline(always)]
pub(crate) fn blocks<S: Simd>(simd: S, len: usize) -> impl Iterator<Item = Block<S>> {
    (0..len.div_ceil(Lanes::<S>::LEN)).map(move |index| {
        let start = index * Lanes::<S>::LEN;
        Block { simd, start, left: len - start }
    })
}

// A short block moves entry by entry. An overlapping access would be fewer instructions, but it cannot be
// forwarded from the store of the previous pass, and that stall is much of the time of a small kernel.
impl<S: Simd> Block<S> {
    /// The entries of `values` here, and `padding` past the end.
    #[inline(always)]
    pub(crate) fn load(self, values: &[f64], padding: impl Operand<S>) -> Lanes<S> {
        if self.left >= Lanes::<S>::LEN {
            return Lanes(S::f64s::from_slice(self.simd, &values[self.start..][..Lanes::<S>::LEN]));
        }
        let tail = &values[self.start..][..self.left];
        let mut lanes = padding.lanes(self.simd);
        for index in 0..Lanes::<S>::LEN - 1 {
            let Some(&value) = tail.get(index) else { break };
            lanes = Mask::only(self.simd, index).select(value, lanes);
        }
        lanes
    }

    /// Overwrites the entries of `values` here, and drops the lanes past the end.
    #[inline(always)]
    pub(crate) fn store(self, values: &mut [f64], lanes: Lanes<S>) {
        if self.left >= Lanes::<S>::LEN {
            return lanes.0.store_slice(&mut values[self.start..][..Lanes::<S>::LEN]);
        }
        let tail = &mut values[self.start..][..self.left];
        for index in 0..Lanes::<S>::LEN - 1 {
            let Some(value) = tail.get_mut(index) else { break };
            *value = lanes.lane(index);
        }
    }
}
