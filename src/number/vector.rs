//! Textbook operations on slices of any [`Real`].

use super::{Enclosure, Real};

/// Exactly the given numbers.
pub fn from_f64<R: Real>(values: &[f64]) -> Vec<R> {
    values.iter().map(|&value| R::from_f64(value)).collect()
}

/// Exactly the given numbers, with at least `bits` of precision for all that is computed from them.
pub fn with_precision<R: Enclosure>(values: &[f64], bits: u32) -> Vec<R> {
    values.iter().map(|&value| R::from_f64(value).with_precision(bits)).collect()
}

/// The sum, which is zero for no terms.
pub fn sum<R: Real>(terms: impl IntoIterator<Item = R>) -> R {
    terms.into_iter().reduce(|total, term| total + term).unwrap_or_else(R::zero)
}

/// The least value, or zero for none.
pub fn min<R: Real>(values: impl IntoIterator<Item = R>) -> R {
    values.into_iter().reduce(|least, value| least.min(&value)).unwrap_or_else(R::zero)
}

/// The greatest value, or zero for none.
pub fn max<R: Real>(values: impl IntoIterator<Item = R>) -> R {
    values.into_iter().reduce(|greatest, value| greatest.max(&value)).unwrap_or_else(R::zero)
}

/// ⟨a, b⟩.
pub fn dot<R: Real>(a: &[R], b: &[R]) -> R {
    sum(a.iter().zip(b).map(|(a, b)| a.clone() * b))
}

/// ‖v‖₁.
pub fn absolute_sum<R: Real>(v: &[R]) -> R {
    sum(v.iter().map(R::abs))
}

/// ‖v‖∞.
pub fn largest_magnitude<R: Real>(v: &[R]) -> R {
    max(v.iter().map(R::abs))
}

/// ‖v‖₂².
pub fn squared_length<R: Real>(v: &[R]) -> R {
    sum(v.iter().map(R::square))
}

/// a − b.
pub fn difference<R: Real>(a: &[R], b: &[R]) -> Vec<R> {
    a.iter().zip(b).map(|(a, b)| a.clone() - b).collect()
}

/// factor·v.
pub fn scaled<R: Real>(v: &[R], factor: &R) -> Vec<R> {
    v.iter().map(|v| v.clone() * factor).collect()
}

/// a + factor·b.
pub fn add_scaled<R: Real>(a: &[R], factor: &R, b: &[R]) -> Vec<R> {
    a.iter().zip(b).map(|(a, b)| b.clone() * factor + a).collect()
}

/// Each entry moved `threshold` towards zero, and no further.
pub fn soft_threshold<R: Real>(v: &[R], threshold: &R) -> Vec<R> {
    v.iter().map(|v| (v.clone() - threshold).max(&(v.clone() + threshold).min(&R::zero()))).collect()
}
