//! What a geometry implements: [`Geometry`], its [`Definition`] and its [`Tuned`] kernels.

use std::fmt::Debug;

use super::{Domain, Level, Norm, Regulariser, RidgeProfile};
use crate::number::{BigInterval, Elementary, Interval64, NumFraction, vector};
#[cfg(feature = "exact")]
use crate::number::{Exact, GmpFraction};

/// Where a geometry works: the closed convex set X and the convex function r.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Space {
    /// X.
    pub domain: Domain,
    /// r.
    pub regulariser: Regulariser,
}

/// A distance-generating function ω on a [`Space`].
///
/// Implement this, `Definition<R>` for every `R: Elementary`, and [`Tuned`]; then wrap the value in
/// [`Setting::new`](super::Setting::new).
pub trait Geometry: Definitions + Tuned + Debug + Send + Sync {
    /// The name with its parameter, as `--geometry` takes it.
    fn name(&self) -> String;

    /// The domain and the regulariser.
    fn space(&self) -> &Space;

    /// The norm in which ω is 1-strongly convex.
    fn norm(&self) -> Norm {
        Norm::Euclidean
    }

    /// Whether ω is 1-strongly convex on the domain, as the theory assumes.
    fn is_strongly_convex(&self) -> bool {
        true
    }

    /// Whether D(x, y) = ‖x − y‖₂²/2 exactly, so that a bound on a Hessian carries over in both directions.
    fn is_half_squared_distance(&self) -> bool {
        false
    }

    /// Whether ω is differentiable only where every coordinate is positive.
    fn needs_positive_points(&self) -> bool {
        false
    }

    /// The φ for which the curvature of ω bounds that of every φ(⟨a, x⟩), if there is one.
    fn ridge_profile(&self) -> Option<RidgeProfile> {
        None
    }

    /// Whether the step only rescales each coordinate, so that its [`Budget`](super::Budget) holds in each.
    fn has_multiplicative_step(&self) -> bool {
        false
    }
}

/// The textbook formulas of a geometry. They may assume equal lengths and points of the domain.
pub trait Definition<R: Elementary> {
    /// ω(x).
    fn omega(&self, x: &[R]) -> R;

    /// ∇ω(x).
    fn grad_omega(&self, x: &[R]) -> Vec<R>;

    /// The minimiser over y in X of η⟨g, y⟩ + η·r(y) + D(y, x).
    fn step(&self, x: &[R], g: &[R], eta: &R) -> Vec<R>;

    /// D(x, anchor) = ω(x) − ω(anchor) − ⟨∇ω(anchor), x − anchor⟩.
    fn divergence(&self, x: &[R], anchor: &[R]) -> R {
        let gap = vector::difference(x, anchor);
        let linear = vector::dot(&self.grad_omega(anchor), &gap);
        // Two enclosures of one value of ω would not cancel, and the root of what is left would be unknown.
        if gap.iter().all(R::is_zero) { linear } else { self.omega(x) - self.omega(anchor) - linear }
    }

    /// Whether D(x, anchor) is certainly +∞, where [`divergence`](Self::divergence) is unknown.
    fn divergence_is_infinite(&self, _x: &[R], _anchor: &[R]) -> bool {
        false
    }

    /// Whether the step certainly has no minimiser, or starts where ω has no gradient. It is then unknown.
    fn step_is_undefined(&self, _x: &[R], _g: &[R], _eta: &R) -> bool {
        false
    }

    /// D(next, x) + D(x, next) for `next = step(x, g, eta)`. Override it where `next` can underflow.
    fn symmetric_divergence_of_step(&self, x: &[R], _g: &[R], _eta: &R, next: &[R]) -> R {
        self.divergence(next, x) + self.divergence(x, next)
    }
}

/// One of the two measures of stationarity, which share most of their work.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Measure {
    /// `bfbe`: see [`Setting::envelope`](super::Setting::envelope).
    Envelope,
    /// `bgm`: see [`Setting::gradient_mapping`](super::Setting::gradient_mapping).
    GradientMapping,
}

/// The tuned `f64` kernels of a geometry.
///
/// A kernel answers within its error budget or declines with `None`, as it must for any input that is
/// not finite; the caller then evaluates the [`Definition`] on big floats. Lengths are equal and fit the
/// domain, and `eta` and `rho` are positive and finite. `scratch` keeps its capacity between calls.
#[allow(unused_variables, reason = "every kernel declines by default")]
pub trait Tuned {
    /// D(x, anchor), at the numbers as given.
    fn tuned_divergence(&self, level: Level, x: &[f64], anchor: &[f64]) -> Option<f64> {
        None
    }

    /// Overwrites `x` with its step. When it declines, `x` is unchanged.
    fn tuned_step(
        &self,
        level: Level,
        x: &mut [f64],
        g: &[f64],
        eta: f64,
        scratch: &mut Vec<f64>,
    ) -> Option<()> {
        None
    }

    /// [`Kernels::interior_step`](super::Kernels::interior_step), for a geometry that can apply the floor as
    /// it writes the step. When it declines, the floor follows [`tuned_step`](Self::tuned_step).
    fn tuned_interior_step(
        &self,
        level: Level,
        x: &mut [f64],
        g: &[f64],
        eta: f64,
        scratch: &mut Vec<f64>,
    ) -> Option<()> {
        None
    }

    /// `bfbe` or `bgm` at `x`, whose gradient is `g`.
    fn tuned_measure(
        &self,
        level: Level,
        measure: Measure,
        x: &[f64],
        g: &[f64],
        rho: f64,
        scratch: &mut Vec<f64>,
    ) -> Option<f64> {
        None
    }
}

/// A number type on which any [`Setting`](super::Setting) can be evaluated.
pub trait Number: Elementary {
    /// The definition of `geometry` on this type.
    fn definition(geometry: &dyn Geometry) -> &dyn Definition<Self>;
}

/// A trait object cannot have generic methods, so the number types are listed once, here.
macro_rules! numbers {
    ($($number:ty),*) => {
        /// A [`Definition`] on every [`Number`], which a generic implementation provides.
        pub trait Definitions: $(Definition<$number> +)* {}

        impl<T: $(Definition<$number> +)*> Definitions for T {}

        $(impl Number for $number {
            fn definition(geometry: &dyn Geometry) -> &dyn Definition<Self> {
                geometry
            }
        })*
    };
}

#[cfg(feature = "exact")]
numbers!(f64, Interval64, BigInterval, NumFraction, GmpFraction, Exact);
#[cfg(not(feature = "exact"))]
numbers!(f64, Interval64, BigInterval, NumFraction);
