//! One register of `f64`s, with the same rounding at every level.

use std::ops::{Add, AddAssign, BitAnd, BitAndAssign, BitOr, BitOrAssign, Div, Mul, Neg, Not, Sub};

use fearless_simd::prelude::*;

/// As many `f64`s as a register holds. Wherever an operand is expected, an `f64` stands for all lanes.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Lanes<S: Simd>(pub(super) S::f64s);

/// One truth value for each lane.
#[derive(Clone, Copy)]
pub(crate) struct Mask<S: Simd>(S::mask64s);

/// [`Lanes`], or an `f64` for all of them.
pub(crate) trait Operand<S: Simd>: Copy {
    fn lanes(self, simd: S) -> Lanes<S>;
}

impl<S: Simd> Operand<S> for Lanes<S> {
    #[inline(always)]
    fn lanes(self, _: S) -> Self {
        self
    }
}

impl<S: Simd> Operand<S> for f64 {
    #[inline(always)]
    fn lanes(self, simd: S) -> Lanes<S> {
        Lanes::splat(simd, self)
    }
}

/// Methods that apply a method of the library's vector to two operands.
macro_rules! binary {
    ($($(#[$doc:meta])* $name:ident = $method:ident -> $output:ident;)*) => {$(
        $(#[$doc])*
        #[inline(always)]
        pub(crate) fn $name(self, other: impl Operand<S>) -> $output<S> {
            $output(self.0.$method(other.lanes(self.simd()).0))
        }
    )*};
}

impl<S: Simd> Lanes<S> {
    /// The number of lanes.
    pub(crate) const LEN: usize = S::f64s::LEN;

    #[inline(always)]
    pub(crate) fn splat(simd: S, value: f64) -> Self {
        Self(S::f64s::splat(simd, value))
    }

    #[inline(always)]
    pub(crate) fn from_fn(simd: S, lane: impl FnMut(usize) -> f64) -> Self {
        Self(S::f64s::from_fn(simd, lane))
    }

    /// The lanes from a slice of exactly their number.
    #[inline(always)]
    pub(crate) fn read(simd: S, values: &[f64]) -> Self {
        Self(S::f64s::from_slice(simd, values))
    }

    /// Overwrites a slice of exactly as many entries as there are lanes.
    #[inline(always)]
    pub(crate) fn write(self, values: &mut [f64]) {
        self.0.store_slice(values);
    }

    #[inline(always)]
    pub(crate) fn simd(self) -> S {
        self.0.token()
    }

    #[inline(always)]
    pub(crate) fn lane(self, index: usize) -> f64 {
        self.0[index]
    }

    #[inline(always)]
    pub(crate) fn to_bits(self) -> S::u64s {
        self.0.to_bits()
    }

    #[inline(always)]
    pub(crate) fn from_bits(bits: S::u64s) -> Self {
        Self(S::f64s::from_bits(bits))
    }

    /// self·factor + addend with one rounding, at every level.
    #[inline(always)]
    pub(crate) fn mul_add(self, factor: impl Operand<S>, addend: impl Operand<S>) -> Self {
        let (factor, addend) = (factor.lanes(self.simd()), addend.lanes(self.simd()));
        if Self::LEN > 2 || cfg!(target_arch = "aarch64") {
            return Self(self.0.mul_add_precise(factor.0, addend.0));
        }
        // The library would inline a long emulation; this call uses the instruction if there is one.
        Self::from_fn(self.simd(), |i| self.lane(i).mul_add(factor.lane(i), addend.lane(i)))
    }

    #[inline(always)]
    pub(crate) fn abs(self) -> Self {
        Self(self.0.abs())
    }

    binary! {
        /// The lesser; either operand if one is NaN.
        min = min -> Lanes;
        /// The greater; either operand if one is NaN.
        max = max -> Lanes;
        copysign = copysign -> Lanes;
        eq = simd_eq -> Mask;
        lt = simd_lt -> Mask;
        le = simd_le -> Mask;
        gt = simd_gt -> Mask;
        ge = simd_ge -> Mask;
    }

    #[inline(always)]
    pub(crate) fn is_finite(self) -> Mask<S> {
        self.abs().le(f64::MAX)
    }

    /// The sum of the lanes, in which each is rounded at most three times.
    #[inline(always)]
    pub(crate) fn reduce_sum(self) -> f64 {
        self.0.reduce_sum()
    }

    /// The least lane, if none is NaN.
    #[inline(always)]
    pub(crate) fn reduce_min(self) -> f64 {
        self.0.reduce_min()
    }

    /// The greatest lane, if none is NaN.
    #[inline(always)]
    pub(crate) fn reduce_max(self) -> f64 {
        self.0.reduce_max()
    }

    /// The lanes moved round by `N` places, for `N` below their number.
    #[inline(always)]
    pub(super) fn rotated<const N: usize>(self) -> Self {
        Self(self.0.slide::<N>(self.0))
    }
}

macro_rules! arithmetic {
    ($($operator:ident $method:ident),*) => {$(
        impl<S: Simd, T: Operand<S>> $operator<T> for Lanes<S> {
            type Output = Self;
            #[inline(always)]
            fn $method(self, other: T) -> Self {
                Self(self.0.$method(other.lanes(self.simd()).0))
            }
        }

        impl<S: Simd> $operator<Lanes<S>> for f64 {
            type Output = Lanes<S>;
            #[inline(always)]
            fn $method(self, other: Lanes<S>) -> Lanes<S> {
                self.lanes(other.simd()).$method(other)
            }
        }
    )*};
}
arithmetic!(Add add, Sub sub, Mul mul, Div div);

impl<S: Simd> AddAssign for Lanes<S> {
    #[inline(always)]
    fn add_assign(&mut self, other: Self) {
        *self = *self + other;
    }
}

impl<S: Simd> Neg for Lanes<S> {
    type Output = Self;
    #[inline(always)]
    fn neg(self) -> Self {
        Self(-self.0)
    }
}

impl<S: Simd> Mask<S> {
    #[inline(always)]
    pub(crate) fn splat(simd: S, value: bool) -> Self {
        Self(S::mask64s::splat(simd, value))
    }

    /// True in lane `index` alone.
    #[inline(always)]
    pub(super) fn only(simd: S, index: usize) -> Self {
        Self(S::mask64s::from_bitmask(simd, 1 << index))
    }

    #[inline(always)]
    pub(crate) fn select(self, if_true: impl Operand<S>, if_false: impl Operand<S>) -> Lanes<S> {
        let simd = self.0.token();
        Lanes(self.0.select(if_true.lanes(simd).0, if_false.lanes(simd).0))
    }

    /// Overwrites a register's worth of `into` with the chosen `values` first, and counts them.
    #[inline(always)]
    pub(crate) fn pack(self, values: Lanes<S>, into: &mut [f64]) -> usize {
        values.0.compress(self.0).store_slice(&mut into[..Lanes::<S>::LEN]);
        self.0.to_bitmask().count_ones() as usize
    }

    #[inline(always)]
    pub(crate) fn any(self) -> bool {
        self.0.any_true()
    }

    #[inline(always)]
    pub(crate) fn all(self) -> bool {
        self.0.all_true()
    }
}

macro_rules! logic {
    ($($operator:ident $method:ident $assigning:ident $assign:ident),*) => {$(
        impl<S: Simd> $operator for Mask<S> {
            type Output = Self;
            #[inline(always)]
            fn $method(self, other: Self) -> Self {
                Self(self.0.$method(other.0))
            }
        }

        impl<S: Simd> $assigning for Mask<S> {
            #[inline(always)]
            fn $assign(&mut self, other: Self) {
                self.0.$assign(other.0);
            }
        }
    )*};
}
logic!(BitAnd bitand BitAndAssign bitand_assign, BitOr bitor BitOrAssign bitor_assign);

impl<S: Simd> Not for Mask<S> {
    type Output = Self;
    #[inline(always)]
    fn not(self) -> Self {
        Self(!self.0)
    }
}
