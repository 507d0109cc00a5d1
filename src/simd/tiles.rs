//! The walk over the rows of a matrix, for kernels that reduce each row.
//!
//! A long row lies *along* the lanes. Short rows lie *across* them, one row in each lane, so that they need
//! no reduction between lanes and share the cost of whatever is computed once a row. A kernel sees no
//! difference: it holds each quantity of a row as [`Lanes`].

use super::{Block, Lanes, Mask, Simd, Span, Wide};

/// Rows of up to this many registers are quicker to gather than to reduce.
const SHORT_ROW: usize = 2;

/// One row, or as many short rows as there are lanes.
#[derive(Clone, Copy)]
pub(crate) struct Tile<S> {
    pub(crate) simd: S,
    start: usize,
    row_length: usize,
    is_across: bool,
}

/// The tiles that cover `rows` consecutive rows.
#[inline(always)]
pub(crate) fn tiles<S: Simd>(simd: S, rows: usize, row_length: usize) -> impl Iterator<Item = Tile<S>> {
    let width = Lanes::<S>::LEN;
    let across = if row_length <= SHORT_ROW * width { rows / width } else { 0 };
    (0..rows - across * (width - 1)).map(move |index| {
        let row = index + index.min(across) * (width - 1);
        Tile { simd, start: row * row_length, row_length, is_across: index < across }
    })
}

impl<S: Simd> Tile<S> {
    /// A whole vector as one row.
    #[inline(always)]
    pub(crate) fn row(simd: S, len: usize) -> Self {
        Self { simd, start: 0, row_length: len, is_across: false }
    }

    /// The first of `values` in each row. As padding it moves no extreme.
    #[inline(always)]
    pub(crate) fn first(self, values: &[f64]) -> Lanes<S> {
        match self.is_across.then(|| self.blocks().next()).flatten() {
            Some(at) => at.load(values, 0.0),
            None => Lanes::splat(self.simd, values[self.start]),
        }
    }

    /// The number of entries in its blocks, padding included.
    #[inline(always)]
    pub(crate) fn padded_len(self) -> usize {
        let width = Lanes::<S>::LEN;
        if self.is_across { self.row_length * width } else { self.row_length.next_multiple_of(width) }
    }

    /// Its blocks, as positions in the whole matrix.
    #[inline(always)]
    pub(crate) fn blocks(self) -> impl Iterator<Item = Block<S>> {
        self.spans_from(0).map(|span| span.first)
    }

    /// As many of its blocks as make up spans of `N` whole ones.
    #[inline(always)]
    pub(crate) fn spans<const N: usize>(self) -> impl DoubleEndedIterator<Item = Span<S, N>> {
        (0..self.spanned::<N>() / N).map(move |span| {
            let start = self.start + span * N * Lanes::<S>::LEN;
            Span {
                first: Block { simd: self.simd, start, is_whole: true, count: 0, stride: 1 },
                index: span * N,
            }
        })
    }

    /// The blocks after its [`spans`](Self::spans).
    #[inline(always)]
    pub(crate) fn left_over<const N: usize>(self) -> impl Iterator<Item = Span<S, 1>> {
        self.spans_from(self.spanned::<N>())
    }

    #[inline(always)]
    fn spanned<const N: usize>(self) -> usize {
        if self.is_across { 0 } else { self.row_length / (N * Lanes::<S>::LEN) * N }
    }

    #[inline(always)]
    fn spans_from(self, first: usize) -> impl Iterator<Item = Span<S, 1>> {
        let Self { simd, start, row_length, is_across } = self;
        let width = Lanes::<S>::LEN;
        let (advance, whole, count, stride) = if is_across {
            (1, 0, width, row_length)
        } else {
            (width, row_length / width, row_length % width, 1)
        };
        (first..self.padded_len() / width).map(move |index| Span {
            first: Block { simd, start: start + index * advance, is_whole: index < whole, count, stride },
            index,
        })
    }

    /// Each row's sum, from the sums of the lanes over its blocks.
    #[inline(always)]
    pub(crate) fn sum(self, sums: Wide<Lanes<S>>) -> Wide<Lanes<S>> {
        if self.is_across { sums } else { sums.spread_sum() }
    }

    /// [`sum`](Self::sum) without compensation.
    #[inline(always)]
    pub(crate) fn rough_sum(self, sums: Lanes<S>) -> Lanes<S> {
        if self.is_across { sums } else { Lanes::splat(self.simd, sums.reduce_sum()) }
    }

    /// Each row's maximum, from the maxima of the lanes over its blocks.
    #[inline(always)]
    pub(crate) fn max(self, maxima: Lanes<S>) -> Lanes<S> {
        if self.is_across { maxima } else { Lanes::splat(self.simd, maxima.reduce_max()) }
    }

    /// Each row's minimum, from the minima of the lanes over its blocks.
    #[inline(always)]
    pub(crate) fn min(self, minima: Lanes<S>) -> Lanes<S> {
        if self.is_across { minima } else { Lanes::splat(self.simd, minima.reduce_min()) }
    }

    /// A quantity of each row in exactly one lane, and zero in the others, ready to be summed over rows.
    #[inline(always)]
    pub(crate) fn once(self, values: Lanes<S>) -> Lanes<S> {
        if self.is_across { values } else { Mask::only(self.simd, 0).select(values, 0.0) }
    }
}
