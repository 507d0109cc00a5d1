//! Double-double arithmetic, on one `f64` or on lanes, and the accurate sums that it gives.
//!
//! The bounds hold while nothing overflows and no product underflows.

use std::ops::{Add, AddAssign, Div, Mul, Neg, Sub};

use super::{Lanes, Mask, Simd};

/// `f64`, [`Lanes`] or a [`Batch`](super::Batch).
pub(crate) trait Float:
    Copy + Add<Output = Self> + Sub<Output = Self> + Mul<Output = Self> + Div<Output = Self> + Neg<Output = Self>
{
    /// self·factor + addend with one rounding.
    fn fused(self, factor: Self, addend: Self) -> Self;

    /// `value` in the shape of `self`.
    fn constant(self, value: f64) -> Self;

    /// c₀ + c₁·self + c₂·self² + …, as two interleaved Horner chains, which halves the latency.
    #[inline(always)]
    fn polynomial<const N: usize>(self, c: &[f64; N]) -> Self {
        let square = self * self;
        let (mut ahead, mut behind) = (self.constant(c[N - 1]), self.constant(c[N - 2]));
        for index in (0..N - 2).rev() {
            (ahead, behind) = (behind, ahead.fused(square, self.constant(c[index])));
        }
        ahead.fused(self, behind)
    }
}

impl Float for f64 {
    #[inline(always)]
    fn fused(self, factor: Self, addend: Self) -> Self {
        self.mul_add(factor, addend)
    }

    #[inline(always)]
    fn constant(self, value: f64) -> Self {
        value
    }
}

impl<S: Simd> Float for Lanes<S> {
    #[inline(always)]
    fn fused(self, factor: Self, addend: Self) -> Self {
        self.mul_add(factor, addend)
    }

    #[inline(always)]
    fn constant(self, value: f64) -> Self {
        Self::splat(self.simd(), value)
    }
}

/// The unevaluated sum `hi + lo`.
///
/// The operators leave `lo` as it falls. Each errs by a few u² of its operands, provided that their `lo` is a
/// few u of their `hi`; after a cancellation, [`normalised`](Self::normalised) restores that.
///
/// `+=` makes this a compensated sum: n terms err by at most n²u² of the sum of their magnitudes.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Wide<T> {
    pub(crate) hi: T,
    pub(crate) lo: T,
}

impl<T: Float> Wide<T> {
    #[inline(always)]
    pub(crate) fn new(value: T) -> Self {
        Self { hi: value, lo: value.constant(0.0) }
    }

    /// a + b exactly (Knuth's two-sum).
    #[inline(always)]
    pub(crate) fn sum(a: T, b: T) -> Self {
        let hi = a + b;
        let b_part = hi - a;
        Self { hi, lo: (a - (hi - b_part)) + (b - b_part) }
    }

    /// a·b exactly.
    #[inline(always)]
    pub(crate) fn product(a: T, b: T) -> Self {
        let hi = a * b;
        Self { hi, lo: a.fused(b, -hi) }
    }

    /// The same value with `hi` rounded to nearest.
    #[inline(always)]
    pub(crate) fn normalised(self) -> Self {
        Self::sum(self.hi, self.lo)
    }

    /// [`normalised`](Self::normalised) in half the time, if `lo` is not the greater part.
    #[inline(always)]
    pub(crate) fn renormalised(self) -> Self {
        let hi = self.hi + self.lo;
        Self { hi, lo: (self.hi - hi) + self.lo }
    }

    /// Adds a·b to a sum in four operations. The total errs by at most u of the sum of the terms' magnitudes,
    /// and a term that is below the sum so far adds next to nothing to that.
    #[inline(always)]
    pub(crate) fn add_product(&mut self, a: T, b: T) {
        let hi = a.fused(b, self.hi);
        *self = Self { hi, lo: self.lo + a.fused(b, self.hi - hi) };
    }

    /// Adds a term to a sum whose error then grows like n·u² rather than n²u².
    #[inline(always)]
    pub(crate) fn add_wide(&mut self, term: Self) {
        *self = (*self + term).renormalised();
    }

    /// The value, rounded.
    #[inline(always)]
    pub(crate) fn value(self) -> T {
        self.hi + self.lo
    }

    /// 1/self, by one division.
    #[inline(always)]
    pub(crate) fn recip(self) -> Self {
        let one = self.hi.constant(1.0);
        let hi = one / self.hi;
        Self { hi, lo: (-hi).fused(self.lo, (-hi).fused(self.hi, one)) * hi }
    }
}

impl Wide<f64> {
    #[inline(always)]
    pub(crate) fn splat<S: Simd>(self, simd: S) -> Wide<Lanes<S>> {
        Wide { hi: Lanes::splat(simd, self.hi), lo: Lanes::splat(simd, self.lo) }
    }
}

impl<S: Simd> Wide<Lanes<S>> {
    /// An empty sum.
    #[inline(always)]
    pub(crate) fn zero(simd: S) -> Self {
        Self::new(Lanes::splat(simd, 0.0))
    }

    /// The compensated sum of the lanes, in each of them.
    #[inline(always)]
    pub(crate) fn spread_sum(mut self) -> Self {
        if const { Lanes::<S>::LEN > 4 } {
            self = self + self.rotated::<4>();
        }
        if const { Lanes::<S>::LEN > 2 } {
            self = self + self.rotated::<2>();
        }
        self + self.rotated::<1>()
    }

    /// The compensated sum of the lanes.
    #[inline(always)]
    pub(crate) fn reduce_sum(self) -> Wide<f64> {
        self.spread_sum().lane(0)
    }

    #[inline(always)]
    pub(crate) fn lane(self, index: usize) -> Wide<f64> {
        Wide { hi: self.hi.lane(index), lo: self.lo.lane(index) }
    }

    #[inline(always)]
    pub(crate) fn select(mask: Mask<S>, if_true: Self, if_false: Self) -> Self {
        Self { hi: mask.select(if_true.hi, if_false.hi), lo: mask.select(if_true.lo, if_false.lo) }
    }

    /// The lesser of two normalised values.
    #[inline(always)]
    pub(crate) fn min(self, other: Self) -> Self {
        Self::select((self.hi - other.hi).lt(other.lo - self.lo), self, other)
    }

    /// The greater of two normalised values.
    #[inline(always)]
    pub(crate) fn max(self, other: Self) -> Self {
        -(-self).min(-other)
    }

    /// The value held between two bounds, which also tames an overflow to ±∞.
    #[inline(always)]
    pub(crate) fn clamp(self, low: f64, high: f64) -> Self {
        let hi = self.hi.max(low).min(high);
        Self { hi, lo: hi.eq(self.hi).select(self.lo, 0.0) }
    }

    #[inline(always)]
    fn rotated<const N: usize>(self) -> Self {
        Self { hi: self.hi.rotated::<N>(), lo: self.lo.rotated::<N>() }
    }
}

impl<T: Float> Add for Wide<T> {
    type Output = Self;
    #[inline(always)]
    fn add(self, other: Self) -> Self {
        Self { hi: self.hi, lo: self.lo + other.lo } + other.hi
    }
}

impl<T: Float> Add<T> for Wide<T> {
    type Output = Self;
    #[inline(always)]
    fn add(self, other: T) -> Self {
        let sum = Self::sum(self.hi, other);
        Self { hi: sum.hi, lo: sum.lo + self.lo }
    }
}

impl<T, Term> AddAssign<Term> for Wide<T>
where
    Self: Copy + Add<Term, Output = Self>,
{
    #[inline(always)]
    fn add_assign(&mut self, term: Term) {
        *self = *self + term;
    }
}

impl<T: Float> Neg for Wide<T> {
    type Output = Self;
    #[inline(always)]
    fn neg(self) -> Self {
        Self { hi: -self.hi, lo: -self.lo }
    }
}

impl<T: Float> Sub for Wide<T> {
    type Output = Self;
    #[inline(always)]
    fn sub(self, other: Self) -> Self {
        self + -other
    }
}

impl<T: Float> Mul for Wide<T> {
    type Output = Self;
    #[inline(always)]
    fn mul(self, other: Self) -> Self {
        let product = self * other.hi;
        Self { hi: product.hi, lo: self.hi.fused(other.lo, product.lo) }
    }
}

impl<T: Float> Mul<T> for Wide<T> {
    type Output = Self;
    #[inline(always)]
    fn mul(self, other: T) -> Self {
        let product = Self::product(self.hi, other);
        Self { hi: product.hi, lo: self.lo.fused(other, product.lo) }
    }
}

/// A sum that is compensated once in eight terms. It costs little more than a plain sum, and errs by at most
/// 7u of the sum of the magnitudes, however many there are.
#[derive(Clone, Copy)]
pub(crate) struct BlockedSum<S: Simd> {
    earlier: Wide<Lanes<S>>,
    recent: Lanes<S>,
    count: usize,
}

impl<S: Simd> BlockedSum<S> {
    #[inline(always)]
    pub(crate) fn zero(simd: S) -> Self {
        Self { earlier: Wide::zero(simd), recent: Lanes::splat(simd, 0.0), count: 0 }
    }

    /// The sum in each lane.
    #[inline(always)]
    pub(crate) fn value(self) -> Lanes<S> {
        self.earlier.hi + (self.earlier.lo + self.recent)
    }
}

impl<S: Simd> AddAssign<Lanes<S>> for BlockedSum<S> {
    #[inline(always)]
    fn add_assign(&mut self, term: Lanes<S>) {
        self.count += 1;
        if self.count.is_multiple_of(8) {
            self.earlier += std::mem::replace(&mut self.recent, term);
        } else {
            self.recent += term;
        }
    }
}
