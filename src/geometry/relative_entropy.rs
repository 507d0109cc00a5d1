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
//! division adds u, as does adding entropy's terms in pairs, and the compensated sum one more.

use super::Level;
use crate::simd::{
    Batch, Float, LN_2, Lanes, Simd, Tile, Wide, atanh_remainder, blocks, dispatch, in_batches, two_to,
    unscaled,
};

/// Between these bounds no step of a term overflows, and a term is zero or far from underflow.
const ORDINARY: (f64, f64) = (two_to(-800), two_to(1000));

/// The entries that are summed before anyone looks whether they were [`ORDINARY`].
const STRETCH: usize = 1024;

/// Σ aᵢ ln(aᵢ/bᵢ) − aᵢ + bᵢ, with each term divided by aᵢ if `PER_UNIT`.
#[inline]
pub(super) fn sum<const PER_UNIT: bool>(level: Level, a: &[f64], b: &[f64]) -> Option<f64> {
    let b = &b[..a.len()];
    dispatch!(level, simd => {
        let mut total = Wide::zero(simd);
        for start in (0..a.len()).step_by(STRETCH) {
            let stretch = start..a.len().min(start + STRETCH);
            match add_ordinary::<_, PER_UNIT>(simd, total, &a[stretch.clone()], &b[stretch]) {
                Some(more) => total = more,
                None => return careful_sum::<PER_UNIT>(level, total.reduce_sum(), start, a, b),
            }
        }
        match total.reduce_sum().value() {
            total if total.is_finite() => Some(total),
            _ => rescaled_sum::<PER_UNIT>(level, a, b, -64),
        }
    })
}

/// `total` plus the terms; `None` if some number is not [`ORDINARY`]. A NaN or a huge b may pass, since it is right or else
/// spoils the sum.
#[inline(always)]
fn add_ordinary<S: Simd, const PER_UNIT: bool>(
    simd: S,
    mut total: Wide<Lanes<S>>,
    a: &[f64],
    b: &[f64],
) -> Option<Wide<Lanes<S>>> {
    let [mut least, mut greatest] = [Lanes::splat(simd, 1.0); 2];
    in_batches!(Tile::row(simd, a.len()), 2, at => {
        let (a, b) = (at.load(a, 1.0), at.load(b, 1.0));
        (least, greatest) = (least.min(a.zip(b, Lanes::min).least()), greatest.max(a.greatest()));
        Aligned::new(a, b, align(a, b))
    }, aligned => {
        let terms = if PER_UNIT { aligned.term() / aligned.a } else { aligned.term() };
        for pair in terms.0.chunks(if PER_UNIT { 1 } else { 2 }) {
            total += if let [first, second] = *pair { first + second } else { pair[0] };
        }
    });
    (least.ge(ORDINARY.0) & greatest.le(ORDINARY.1)).all().then_some(total)
}

/// The sum for any numbers, given the `earlier` sum of the terms before `start`.
#[inline(never)]
fn careful_sum<const PER_UNIT: bool>(
    level: Level,
    earlier: Wide<f64>,
    start: usize,
    a: &[f64],
    b: &[f64],
) -> Option<f64> {
    let rest = dispatch!(level, simd => {
        let mut total = Wide::zero(simd);
        for at in blocks(simd, a.len() - start) {
            let (a, b) = (at.load(&a[start..], 1.0), at.load(&b[start..], 1.0));
            total += match (a.ge(ORDINARY.0) & b.ge(ORDINARY.0) & (a + b).le(ORDINARY.1)).all() {
                true if PER_UNIT => term(a, b) / a,
                true => term(a, b),
                false => scaled_term::<_, PER_UNIT>(a, b, 0.0)?,
            };
        }
        Some(total.reduce_sum())
    })?;
    match (earlier + rest).value() {
        total if total.is_finite() && total > two_to(-950) => Some(total),
        total => rescaled_sum::<PER_UNIT>(level, a, b, if total < 1.0 { 200 } else { -64 }),
    }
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
    let (a, b) = (Batch([a]), Batch([b]));
    Aligned::new(a, b, align(a, b)).term().0[0]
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
    let (Batch([minus_z]), Batch([k])) = align(Batch([a_significand]), Batch([b_significand]));
    let k = k + (a_exponent - b_exponent);
    let term = Aligned::new(a_significand * a_scale, b_significand * b_scale, (minus_z * a_scale, k)).term();
    Some(if PER_UNIT {
        (a_is_zero | b_is_zero).select(f64::INFINITY, (term / a_significand).scaled(top - a_exponent + shift))
    } else {
        let term = b_is_zero.select(f64::INFINITY, term.scaled(top + shift));
        a_is_zero.select(b * Lanes::splat(a.simd(), shift).power_of_two(), term)
    })
}

/// −z = −2ᵏb and k, with 1/(2 ln 2) ≤ a/z < 1/ln 2: the ratios at which one tangent overtakes the next.
#[inline(always)]
fn align<S: Simd, const N: usize>(a: Batch<S, N>, b: Batch<S, N>) -> (Batch<S, N>, Batch<S, N>) {
    // The top twelve bits of the difference of two floats' bits are ⌊log₂⌋ of their ratio. The sign adds 2048.
    let (mut minus_z, mut k) = (b, a * a.constant(-2.0 * std::f64::consts::LN_2));
    for (minus_z, k) in minus_z.0.iter_mut().zip(&mut k.0) {
        let difference = k.to_bits() - minus_z.to_bits();
        *minus_z = Lanes::from_bits(minus_z.to_bits() + (difference & (0xfff << 52)));
        *k = Lanes::<S>::from_bits(difference >> 52 | two_to(52).to_bits()) - (two_to(52) + 2048.0);
    }
    (minus_z, k)
}

/// A term up to its division.
#[derive(Clone, Copy)]
struct Aligned<T> {
    a: T,
    /// a − z.
    gap: T,
    s: T,
    k: T,
    /// The second bracket, but for the low part of ln 2.
    tangent: T,
}

impl<T: Float> Aligned<T> {
    #[inline(always)]
    fn new(a: T, b: T, (minus_z, k): (T, T)) -> Self {
        let (gap, tangent) = (a + minus_z, a.fused(k * k.constant(LN_2.hi), b + minus_z));
        Self { a, gap, s: gap / (a - minus_z), k, tangent }
    }

    #[inline(always)]
    fn term(self) -> T {
        let Self { a, gap, s, k, tangent } = self;
        let square = s * s;
        let small = (s * square).fused(atanh_remainder(square), k * k.constant(LN_2.lo));
        gap.fused(s, a.fused(small, tangent))
    }
}
