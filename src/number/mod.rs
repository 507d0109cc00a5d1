//! Number types, from plain `f64` to exact rationals, behind one small set of traits.
//!
//! | Type | Value | Rounding doubt |
//! |---|---|---|
//! | `f64` | approximate | not tracked |
//! | [`Interval64`] | enclosed, 53 bits | none |
//! | [`BigInterval`], `MpfrInterval` | enclosed, any precision | none |
//! | [`Fraction`] | exact, or unknown once irrational or too long | none |
//! | `Exact` | exact while rational, then enclosed by MPFR | none |
//!
//! An operation that may be undefined, or that overflows, gives an *unknown* value. Unknown values
//! spread through every later operation, and no comparison with one is decided. `MpfrInterval` and
//! `Exact` overflow only at eˣ for x ≥ 2⁴⁰⁹⁶.

mod big_float;
mod constant;
#[cfg(feature = "exact")]
mod decimal;
mod double;
mod enclosure;
#[cfg(feature = "exact")]
mod exact;
mod fraction;
#[cfg(feature = "exact")]
mod gmp;
mod interval;
mod plain;
mod real;
#[cfg(feature = "exact")]
mod scaled;
pub mod vector;

pub use constant::{Constant, ParseConstantError};
#[cfg(feature = "exact")]
pub(crate) use decimal::decimal;
pub use enclosure::{Enclosure, MAX_PRECISION, precisions};
#[cfg(feature = "exact")]
pub use exact::Exact;
pub use fraction::Fraction;
pub use interval::Interval;
pub use real::{Elementary, Real};
#[cfg(feature = "exact")]
pub use scaled::ScaledFloat;

/// Intervals with `f64` endpoints: the first and cheapest attempt at any certain answer.
pub type Interval64 = Interval<f64>;

/// Intervals of any precision in pure Rust, on which the kernels' fallback runs.
pub type BigInterval = Interval<big_float::BigFloat>;

/// Intervals of any precision on MPFR, whose ends have exponents of any size.
#[cfg(feature = "exact")]
pub type MpfrInterval = Interval<ScaledFloat>;

/// Exact rationals on `num-rational`, in pure Rust.
pub type NumFraction = Fraction<num_rational::BigRational>;

/// Exact rationals on GMP.
#[cfg(feature = "exact")]
pub type GmpFraction = Fraction<rug::Rational>;
