//! Sums of the term a·ln(a/b) − a + b, of which the divergences of entropy and of Burg both consist.
//!
//! Let z = 2ᵏb lie near a, and s = (a − z)/(a + z), so that ln(a/z) = 2 atanh s. The term is then
//!
//! ```text
//! [(a − z)·s + 2a·(atanh s − s)]  +  [a·k·ln 2 + (b − z)].
//! ```
//!
//! The first bracket is the term of (a, z). The second is a tangent to the term as a function of a, and k
//! picks the highest tangent, so neither is negative and nothing cancels between them.
//!
//! **Error.** a − z is exact and s errs by 2u; the series is under 8 % of the first bracket, which errs by
//! 3u before the last rounding. The second is zero for k = 0 and rounded only at its own size for |k| = 1.
//! The worst case is |k| = 2, where the rounding of b − z is 2.8u of the term, and the total 5.9u. Burg's
//! division adds u, and the compensated sum of non-negative terms one more.

use super::Level;
use crate::simd::{LN_2, Lanes, Simd, Wide, atanh_remainder, blocks, dispatch, two_to, unscaled};

/// Between these bounds no step of a term overflows, and a term is zero or far from underflow.
const ORDINARY: (f64, f64) = (two_to(-800), two_to(1000));

/// Σ aᵢ ln(aᵢ/bᵢ) − aᵢ + bᵢ, with each term divided by aᵢ if `PER_UNIT`.
#[inline]
pub(super) fn sum<const PER_UNIT: bool>(level: Level, a: &[f64], b: &[f64]) -> Option<f64> {
    dispatch!(level, simd => {
        let (mut total, mut is_ordinary) = (Wide::zero(simd), true);
        let b = &b[..a.len()];
        // A term is finished one block after its division began, so the processor never waits for that.
        let mut begun = None;
        for at in blocks(simd, a.len()) {
            let (a, b) = (at.load(a, 1.0), at.load(b, 1.0));
            if (a.ge(ORDINARY.0) & b.ge(ORDINARY.0) & (a + b).le(ORDINARY.1)).all() {
                if let Some(earlier) = begun.replace(Aligned::new(a, b, align(a, b))) {
                    total += earlier.term::<PER_UNIT>();
                }
            } else {
                is_ordinary = false;
                total += scaled_term::<_, PER_UNIT>(a, b, 0.0)?;
            }
        }
        if let Some(last) = begun {
            total += last.term::<PER_UNIT>();
        }
        match total.reduce_sum().value() {
            total if total.is_finite() && (is_ordinary || total > two_to(-950)) => Some(total),
            total => rescaled_sum::<PER_UNIT>(level, a, b, if total < 1.0 { 200 } else { -64 }),
        }
    })
}

/// The sum taken at 2^`shift` times its size, for when it is near underflow or overflow.
#[cold]
fn rescaled_sum<const PER_UNIT: bool>(level: Level, a: &[f64], b: &[f64], shift: i32) -> Option<f64> {
    let total = dispatch!(level, simd => {
        let mut total = Wide::zero(simd);
        for at in blocks(simd, a.len()) {
            total += scaled_term::<_, PER_UNIT>(at.load(a, 1.0), at.load(b, 1.0), shift.into())?;
        }
        Some(total.reduce_sum())
    })?;
    unscaled(if total.hi < two_to(1000) { total.value() } else { f64::INFINITY }, two_to(-shift))
}

/// a·ln(a/b) − a + b for [`ORDINARY`] numbers.
#[inline(always)]
pub(super) fn term<S: Simd>(a: Lanes<S>, b: Lanes<S>) -> Lanes<S> {
    Aligned::new(a, b, align(a, b)).term::<false>()
}

/// 2^`shift` times the term, for any a and b; `None` if one is negative or not finite, or it is undefined.
#[inline(always)]
fn scaled_term<S: Simd, const PER_UNIT: bool>(a: Lanes<S>, b: Lanes<S>, shift: f64) -> Option<Lanes<S>> {
    let is_valid = a.ge(0.0) & b.ge(0.0) & a.max(b).le(f64::MAX);
    let (a_is_zero, b_is_zero) = (a.eq(0.0), b.eq(0.0));
    if !is_valid.all() || (PER_UNIT && (a_is_zero & b_is_zero).any()) {
        return None;
    }
    // The term is homogeneous, so it is taken with the greater number in [1, 2). A lesser one below 2⁻²⁰⁰
    // matters only through k.
    let ((a_significand, a_exponent), (b_significand, b_exponent)) = (a.split(), b.split());
    let top = a_exponent.max(b_exponent);
    let a_scale = (a_exponent - top).max(-200.0).power_of_two();
    let b_scale = (b_exponent - top).max(-200.0).power_of_two();
    let (z, k) = align(a_significand, b_significand);
    let k = k + (a_exponent - b_exponent);
    let term =
        Aligned::new(a_significand * a_scale, b_significand * b_scale, (z * a_scale, k)).term::<false>();
    Some(if PER_UNIT {
        (a_is_zero | b_is_zero).select(f64::INFINITY, (term / a_significand).scaled(top - a_exponent + shift))
    } else {
        let term = b_is_zero.select(f64::INFINITY, term.scaled(top + shift));
        a_is_zero.select(b * Lanes::splat(a.simd(), shift).power_of_two(), term)
    })
}

/// z = 2ᵏb and k, with 1/(2 ln 2) ≤ a/z < 1/ln 2: the ratios at which one tangent overtakes the next.
#[inline(always)]
fn align<S: Simd>(a: Lanes<S>, b: Lanes<S>) -> (Lanes<S>, Lanes<S>) {
    // The top twelve bits of the difference of two floats' bits are ⌊log₂⌋ of their ratio.
    let k_bits = ((a * (2.0 * std::f64::consts::LN_2)).to_bits() - b.to_bits()) & (0xfff << 52);
    let k = Lanes::<S>::from_bits(k_bits ^ (1 << 63)).exponent_field() - 2048.0;
    (Lanes::from_bits(b.to_bits() + k_bits), k)
}

/// A term up to its division.
#[derive(Clone, Copy)]
struct Aligned<S: Simd> {
    a: Lanes<S>,
    b: Lanes<S>,
    z: Lanes<S>,
    k: Lanes<S>,
    s: Lanes<S>,
}

impl<S: Simd> Aligned<S> {
    #[inline(always)]
    fn new(a: Lanes<S>, b: Lanes<S>, (z, k): (Lanes<S>, Lanes<S>)) -> Self {
        Self { a, b, z, k, s: (a - z) / (a + z) }
    }

    #[inline(always)]
    fn term<const PER_UNIT: bool>(self) -> Lanes<S> {
        let Self { a, b, z, k, s } = self;
        let square = s * s;
        let small = (s * square).mul_add(atanh_remainder(square), k * LN_2.lo);
        let tangent = a.mul_add(k * LN_2.hi, b - z);
        let term = (a - z).mul_add(s, a.mul_add(small, tangent));
        if PER_UNIT { term / a } else { term }
    }
}
