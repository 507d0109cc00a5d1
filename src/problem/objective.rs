//! The trait that a user's own objective implements.

use crate::number::Real;
#[cfg(feature = "exact")]
use crate::number::{Exact, Interval64, vector};

/// A differentiable function F.
///
/// `impl Objective for Mine` is enough for the solver. `impl<R: Elementary> Objective<R> for Mine` also
/// runs on intervals and rationals, which certificates need.
pub trait Objective<R: Real = f64>: Sync {
    /// F(x).
    fn value(&self, x: &[R]) -> R;

    /// Overwrites `gradient` with ∇F(x).
    fn gradient(&self, x: &[R], gradient: &mut [R]);

    /// ∇F(x) in a new vector.
    fn gradient_at(&self, x: &[R]) -> Vec<R> {
        let mut gradient = vec![R::zero(); x.len()];
        self.gradient(x, &mut gradient);
        gradient
    }
}

/// An [`Objective`] on the number types of a certificate, as any generic implementation is.
#[cfg(feature = "exact")]
pub trait Certifiable: Objective<f64> + Objective<Interval64> + Objective<Exact> {}

#[cfg(feature = "exact")]
impl<T: Objective<f64> + Objective<Interval64> + Objective<Exact>> Certifiable for T {}

/// F(x) − F(y) − ⟨∇F(y), x − y⟩, which A.1 bounds. `gradient` is ∇F(y).
#[cfg(feature = "exact")]
pub(crate) fn remainder<R: Real>(objective: &dyn Objective<R>, x: &[R], y: &[R], gradient: &[R]) -> R {
    objective.value(x) - objective.value(y) - vector::dot(gradient, &vector::difference(x, y))
}
