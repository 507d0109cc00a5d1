//! Vector arithmetic on `f64`, written once for any width.
//!
//! A kernel is generic over `S: Simd`, walks its slices in [`blocks`], and is entered through [`dispatch!`].
//! All that runs inside must be `#[inline(always)]`, closures included: a function that is not inlined is
//! compiled without the vector instructions, and is many times slower.
//!
//! Error bounds are stated in u = 2⁻⁵³. A relative error of k·u is at most k ULP.

mod batch;
mod blocks;
mod elementary;
mod lanes;
mod level;
mod linear;
mod memory;
mod power;
mod threefold;
mod tiles;
mod wide;

pub(crate) use batch::{Batch, Span, in_batches};
pub(crate) use blocks::{Block, blocks, workspace};
pub(crate) use elementary::{Exponential, LN_2, REDUCED, atanh_remainder};
pub(crate) use fearless_simd::Simd;
pub(crate) use lanes::{Lanes, Mask};
pub use level::Level;
pub(crate) use level::dispatch;
pub(crate) use linear::{axpy, dot};
pub(crate) use memory::{Aligned, prefetch};
pub(crate) use power::{BINOMIAL_RANGE, binomial_tail};
pub(crate) use threefold::Threefold;
pub(crate) use tiles::{Tile, tiles};
pub(crate) use wide::{BlockedSum, Float, Wide};

/// `value`·`factor`, for a power of two that undoes a scaling. `None` if the product is so near the greatest
/// number that an error of 128u in `value` leaves it open whether it overflows.
#[inline(always)]
pub(crate) fn unscaled(value: f64, factor: f64) -> Option<f64> {
    let half = value * (0.5 * factor);
    ((half - two_to(1023)).abs() > two_to(1023 - 46)).then_some(value * factor)
}

/// 2ⁿ, for −1022 ≤ n ≤ 1023.
pub(crate) const fn two_to(n: i32) -> f64 {
    f64::from_bits(((n + 1023) as u64) << 52)
}
