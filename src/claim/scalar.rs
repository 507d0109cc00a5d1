//! The number types on which a program runs, and what can be said for certain of their signs.

use ndarray::{ArrayView1, ArrayViewMut1};

use super::inputs::Inputs;
use crate::geometry::{Kernels, Number};
use crate::language::Op;
use crate::measure::{Composite, Proximal};
use crate::number::{Enclosure, Exact, Interval64, NumFraction, Real, vector};

/// What the evaluator needs of a number type beyond the definitions.
pub(crate) trait Scalar: Number {
    /// Whether its values certainly hold the true ones. On `f64`, what only a certificate could show is assumed.
    const IS_ENCLOSURE: bool = true;

    /// The result of an operation that may be undefined.
    fn undefined() -> Self;

    fn is_defined(&self) -> bool;

    /// Anything within `radius` of `self`.
    fn give_or_take(&self, radius: &Self) -> Self;

    /// The prox point and the Moreau envelope of the formula for F.
    fn prox(inputs: &Inputs<Self>, x: &[Self], rho: &Self) -> Proximal<Self>;

    /// Whether that formula is certainly convex.
    fn is_convex(inputs: &Inputs<Self>) -> bool;

    /// The result of `op` on the tuned kernels, if they have it for this type and take these operands.
    fn tuned(_kernels: &mut Kernels, _op: Op, _operands: [&[Self]; 3]) -> Option<Vec<Self>> {
        None
    }
}

macro_rules! enclosures {
    ($($number:ty),*) => {$(
        impl Scalar for $number {
            fn undefined() -> Self {
                Self::unknown()
            }

            #[inline]
            fn is_defined(&self) -> bool {
                self.is_known()
            }

            fn give_or_take(&self, radius: &Self) -> Self {
                if radius.is_zero() { self.clone() } else { self.widen(radius) }
            }

            fn prox(inputs: &Inputs<Self>, x: &[Self], rho: &Self) -> Proximal<Self> {
                let Inputs { objective, ell, .. } = inputs;
                Composite { setting: &objective.setting, objective, ell: ell.clone() }.prox(x, rho)
            }

            fn is_convex(inputs: &Inputs<Self>) -> bool {
                inputs.objective.certifies_convexity(&Self::zero())
            }
        }
    )*};
}
enclosures!(Interval64, Exact, NumFraction);

impl Scalar for f64 {
    const IS_ENCLOSURE: bool = false;

    fn undefined() -> Self {
        f64::NAN
    }

    #[inline]
    fn is_defined(&self) -> bool {
        self.is_finite()
    }

    fn give_or_take(&self, _radius: &Self) -> Self {
        *self
    }

    fn prox(inputs: &Inputs<f64>, x: &[f64], rho: &f64) -> Proximal<f64> {
        let inputs = inputs.map(|&value| Interval64::from_f64(value));
        let Proximal { point, value } =
            Interval64::prox(&inputs, &vector::from_f64(x), &Interval64::from_f64(*rho));
        Proximal { point: point.iter().map(Real::to_f64).collect(), value: value.to_f64() }
    }

    fn is_convex(_inputs: &Inputs<f64>) -> bool {
        true
    }

    fn tuned(kernels: &mut Kernels, op: Op, [x, second, third]: [&[f64]; 3]) -> Option<Vec<f64>> {
        let (view, second) = (ArrayView1::from(x), ArrayView1::from(second));
        let scalar = match op {
            // The kernels move a point into the domain themselves.
            Op::Settled => return Some(x.to_vec()),
            Op::Step => {
                let mut next = x.to_vec();
                return kernels.step(ArrayViewMut1::from(&mut next[..]), second, third[0]).ok().map(|_| next);
            }
            Op::Divergence => kernels.divergence(view, second),
            Op::Envelope => kernels.envelope(view, second, third[0]),
            Op::GradientMapping => kernels.gradient_mapping(view, second, third[0]),
            _ => return None,
        };
        Some(vec![scalar.ok()?])
    }
}

pub(crate) fn is_negative<R: Real>(value: &R) -> bool {
    (-value.clone()).is_positive()
}

pub(crate) fn is_at_least_zero<R: Real>(value: &R) -> bool {
    value.is_positive() || value.min(&R::zero()).is_zero()
}

pub(crate) fn is_at_most_zero<R: Real>(value: &R) -> bool {
    is_at_least_zero(&-value.clone())
}

/// Whether every value is at least zero, if that is certain.
pub(crate) fn are_nonnegative<R: Real>(values: impl IntoIterator<Item = R>) -> Option<bool> {
    let mut is_certain = true;
    for value in values.into_iter().filter(|value| !is_at_least_zero(value)) {
        if is_negative(&value) {
            return Some(false);
        }
        is_certain = false;
    }
    is_certain.then_some(true)
}

/// Whether two vectors are equal, if that is certain.
pub(crate) fn are_equal<R: Real>(a: &[R], b: &[R]) -> Option<bool> {
    are_nonnegative(a.iter().zip(b).map(|(a, b)| -(a.clone() - b).abs()))
}
