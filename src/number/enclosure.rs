//! Numbers about which a comparison is certain or undecided.

use std::cmp::Ordering;

use super::Elementary;

/// The precision, in bits, past which a question is left undecided.
pub const MAX_PRECISION: u32 = 1 << 14;

/// The precisions to try in turn until a question is decided: 128, 256, … [`MAX_PRECISION`] bits.
pub fn precisions() -> impl Iterator<Item = u32> {
    (7..=MAX_PRECISION.ilog2()).map(|doublings| 1 << doublings)
}

/// A number that certainly contains the true value, unless it is unknown.
pub trait Enclosure: Elementary {
    /// The result of an operation that may be undefined or that overflowed.
    fn unknown() -> Self;

    /// Whether the value is certainly defined and finite.
    fn is_known(&self) -> bool;

    /// The same value, with later operations carried out to at least `bits` where the type allows.
    fn with_precision(&self, bits: u32) -> Self;

    /// The order of the two true values, if it is certain. `Equal` needs both to be exact.
    fn compare(&self, other: &Self) -> Option<Ordering>;

    /// The exact lower end.
    fn lower(&self) -> Self;

    /// The exact upper end.
    fn upper(&self) -> Self;

    /// An enclosure of both, and of all that lies between.
    fn hull(&self, other: &Self) -> Self;

    /// The ends, rounded outwards to `f64`; NaN if unknown.
    fn bounds(&self) -> (f64, f64);

    /// The order of the true value and zero, if it is certain.
    fn sign(&self) -> Option<Ordering> {
        self.compare(&Self::zero())
    }

    /// Whether `self <= other` is certain.
    fn is_at_most(&self, other: &Self) -> bool {
        self.upper().compare(&other.lower()).is_some_and(Ordering::is_le)
    }

    /// An exact value near the middle.
    fn midpoint(&self) -> Self {
        (self.lower() / 2.0 + self.upper() / 2.0).lower()
    }

    /// An exact upper bound on the distance between the ends.
    fn width(&self) -> Self {
        (self.upper() - self.lower()).upper()
    }

    /// An enclosure of all that lies within `radius` of `self`.
    fn widen(&self, radius: &Self) -> Self {
        (self.clone() - radius).hull(&(self.clone() + radius))
    }
}

/// Newton's method doubles its digits, so a run this long has stalled.
pub(super) const NEWTON_STEPS: usize = 100;

/// [`Elementary::root`] by the interval Newton method: if s − f(s)/f′(S) lies in S ∋ s, it holds a zero.
pub(super) fn newton_enclosure<R: Enclosure>(start: &R, f: &dyn Fn(&R) -> (R, R)) -> R {
    let mut point = start.midpoint();
    let (mut value, mut slope) = f(&point);
    for _ in 0..NEWTON_STEPS {
        let next = point.clone() - value.clone() / &slope;
        if next.compare(&point).is_none_or(Ordering::is_eq) {
            break;
        }
        point = next.midpoint();
        (value, slope) = f(&point);
    }
    let radius = ((value.clone() / slope).abs() * 2.0).upper();
    let correction = value / f(&point.widen(&radius)).1;
    if correction.abs().is_at_most(&radius) { point - correction } else { R::unknown() }
}
