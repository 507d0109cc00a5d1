//! Several registers that go through the same operations side by side.
//!
//! A long chain of dependent operations leaves most of the processor idle, and it looks ahead too little to overlap
//! many. A [`Batch`] interleaves the chains. Its terms can also be added plainly first, so that only their sum pays
//! for compensation.

use std::ops::{Add, Div, Mul, Neg, Sub};

use super::lanes::Operand;
use super::{Block, Float, Lanes, Simd};

/// `N` registers, for a power of two `N`.
#[derive(Clone, Copy)]
pub(crate) struct Batch<S: Simd, const N: usize>(pub(crate) [Lanes<S>; N]);

// The loops here have constant lengths and unroll. The helpers of `std::array` would not always be inlined.
impl<S: Simd, const N: usize> Batch<S, N> {
    #[inline(always)]
    pub(crate) fn map(self, f: impl Fn(Lanes<S>) -> Lanes<S>) -> Self {
        self.zip(
            self,
            #[inline(always)]
            |lanes, _| f(lanes),
        )
    }

    #[inline(always)]
    pub(crate) fn zip(mut self, other: Self, f: impl Fn(Lanes<S>, Lanes<S>) -> Lanes<S>) -> Self {
        for index in 0..N {
            self.0[index] = f(self.0[index], other.0[index]);
        }
        self
    }

    /// The first `count` registers combined in a balanced tree.
    #[inline(always)]
    fn tree(mut self, count: usize, f: impl Fn(Lanes<S>, Lanes<S>) -> Lanes<S>) -> Lanes<S> {
        for level in (0..count.ilog2()).rev() {
            for index in 0..1 << level {
                self.0[index] = f(self.0[index], self.0[index + (1 << level)]);
            }
        }
        self.0[0]
    }

    /// The sum of the registers, within log₂N·u of the sum of their magnitudes.
    #[inline(always)]
    pub(crate) fn sum(self) -> Lanes<S> {
        self.tree(N, Lanes::add)
    }

    /// The sum of the products, within (1 + log₂N)·u of the sum of their magnitudes.
    #[inline(always)]
    pub(crate) fn dot(self, other: Self) -> Lanes<S> {
        let mut products = self * other;
        for index in 0..N / 2 {
            products.0[index] = self.0[index + N / 2].mul_add(other.0[index + N / 2], products.0[index]);
        }
        products.tree(N.div_ceil(2), Lanes::add)
    }

    /// The least register in each lane; any of them if one is NaN.
    #[inline(always)]
    pub(crate) fn least(self) -> Lanes<S> {
        self.tree(N, Lanes::min)
    }

    /// The greatest register in each lane, likewise.
    #[inline(always)]
    pub(crate) fn greatest(self) -> Lanes<S> {
        self.tree(N, Lanes::max)
    }
}

macro_rules! arithmetic {
    ($($operator:ident $method:ident),*) => {$(
        impl<S: Simd, const N: usize> $operator for Batch<S, N> {
            type Output = Self;
            #[inline(always)]
            fn $method(self, other: Self) -> Self {
                self.zip(other, Lanes::$method)
            }
        }
    )*};
}
arithmetic!(Add add, Sub sub, Mul mul, Div div);

impl<S: Simd, const N: usize> Neg for Batch<S, N> {
    type Output = Self;
    #[inline(always)]
    fn neg(self) -> Self {
        self.map(Lanes::neg)
    }
}

impl<S: Simd, const N: usize> Float for Batch<S, N> {
    #[inline(always)]
    fn fused(mut self, factor: Self, addend: Self) -> Self {
        for index in 0..N {
            self.0[index] = self.0[index].mul_add(factor.0[index], addend.0[index]);
        }
        self
    }

    #[inline(always)]
    fn constant(self, value: f64) -> Self {
        Self([self.0[0].constant(value); N])
    }
}

/// The positions of a [`Batch`]: one block of any kind, or `N` whole ones in a row.
#[derive(Clone, Copy)]
pub(crate) struct Span<S, const N: usize> {
    pub(super) first: Block<S>,
    /// The blocks of its tile that come before it.
    pub(super) index: usize,
}

impl<S: Simd, const N: usize> Span<S, N> {
    /// The entries of `values` here, and `padding` past the end.
    #[inline(always)]
    pub(crate) fn load(self, values: &[f64], padding: impl Operand<S>) -> Batch<S, N> {
        if N == 1 {
            Batch([self.first.load(values, padding); N])
        } else {
            self.read(values, self.first.start)
        }
    }

    /// Overwrites the entries of `values` here.
    #[inline(always)]
    pub(crate) fn store(self, values: &mut [f64], batch: Batch<S, N>) {
        if N == 1 {
            self.first.store(values, batch.0[0])
        } else {
            Self::write(values, self.first.start, batch)
        }
    }

    /// Puts `batch` aside, in memory that holds the tile's blocks in a row, padding included.
    #[inline(always)]
    pub(crate) fn stash(self, memory: &mut [f64], batch: Batch<S, N>) {
        Self::write(memory, self.index * Lanes::<S>::LEN, batch);
    }

    /// What [`stash`](Self::stash) put aside.
    #[inline(always)]
    pub(crate) fn stashed(self, memory: &[f64]) -> Batch<S, N> {
        self.read(memory, self.index * Lanes::<S>::LEN)
    }

    #[inline(always)]
    fn read(self, values: &[f64], start: usize) -> Batch<S, N> {
        let (simd, width) = (self.first.simd, Lanes::<S>::LEN);
        let (values, mut batch) = (&values[start..start + N * width], [Lanes::splat(simd, 0.0); N]);
        for (lanes, values) in batch.iter_mut().zip(values.chunks_exact(width)) {
            *lanes = Lanes::read(simd, values);
        }
        Batch(batch)
    }

    #[inline(always)]
    fn write(values: &mut [f64], start: usize, batch: Batch<S, N>) {
        let width = Lanes::<S>::LEN;
        for (lanes, values) in batch.0.iter().zip(values[start..start + N * width].chunks_exact_mut(width)) {
            lanes.write(values);
        }
    }
}

/// `in_batches!(tile, N, at => body)` runs `body` for each [`Span`] of `N` blocks, and then for each block left over.
///
/// With `at => begin, begun => finish`, a span is finished only after the next has begun. That halves the chain of
/// operations that the processor must look past.
macro_rules! in_batches {
    ($tile:expr, $count:expr, $at:ident => $body:expr) => {{
        for $at in $tile.spans::<$count>() {
            $body;
        }
        for $at in $tile.left_over::<$count>() {
            $body;
        }
    }};
    ($tile:expr, $count:expr, $at:ident => $begin:expr, $begun:pat => $finish:expr) => {{
        let mut waiting = None;
        for $at in $tile.spans::<$count>() {
            if let Some($begun) = waiting.replace($begin) {
                $finish;
            }
        }
        if let Some($begun) = waiting {
            $finish;
        }
        for $at in $tile.left_over::<$count>() {
            let $begun = $begin;
            $finish;
        }
    }};
}
pub(crate) use in_batches;
