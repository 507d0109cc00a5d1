//! Function classes. A class is a list of [`Property`] values with their parameters, and means what its
//! inequalities say of two points. The judge checks a [`Table`] by them, and the prover takes them as facts.

mod affine;
mod function;
mod operator;
mod table;

use std::ops::{Add, Mul, Neg, Sub};

pub(crate) use table::{Interpolant, Row, Table};

use crate::language::Property;

/// A type in which the parameters of a class can be written: numbers, or functions of a claim's scalars.
pub(crate) trait Coefficient:
    Clone + Add<Output = Self> + Sub<Output = Self> + Mul<Output = Self> + Neg<Output = Self>
{
}

impl<C: Clone + Add<Output = C> + Sub<Output = C> + Mul<Output = C> + Neg<Output = C>> Coefficient for C {}

/// A combination that is nonnegative for each ordered pair (u, v) of points, with Δx = u − v and Δg the
/// difference of their slopes.
#[derive(Clone, Debug)]
pub(crate) struct PairInequality<C> {
    /// What the field calls it.
    pub name: &'static str,
    /// The coefficient of f(u) − f(v) − ⟨slope(v), Δx⟩; zero for an operator.
    pub remainder: C,
    /// Of ‖Δx‖².
    pub xx: C,
    /// Of ⟨Δg, Δx⟩.
    pub xg: C,
    /// Of ‖Δg‖².
    pub gg: C,
}

/// The functions, or the operators, on all of ℝᵈ that have all of these properties.
///
/// In the Euclidean geometry, `Smooth` with ℓ and `Convex` with μ are such objectives F as satisfy A.1 everywhere.
#[derive(Clone, Debug)]
pub(crate) struct Class<C> {
    pub properties: Vec<(Property, C)>,
    /// The number one.
    pub one: C,
}

impl<C: Coefficient> Class<C> {
    /// The parameter of each statement of `property`.
    pub(crate) fn parameters(&self, property: Property) -> impl Iterator<Item = &C> {
        self.properties.iter().filter(move |(own, _)| *own == property).map(|(_, parameter)| parameter)
    }

    /// What every member satisfies at each ordered pair of points. Besides these, ‖slope‖ ≤ G for each
    /// `BoundedSlope`, and at a minimiser x* the slope may be taken as zero and f(x*) ≤ f(u) − ‖∇f(u)‖²/(2L) for
    /// each `Smooth`, or f(x*) ≤ f(u) without one.
    pub(crate) fn inequalities(&self) -> Vec<PairInequality<C>> {
        function::inequalities(self).into_iter().chain(operator::inequalities(self)).collect()
    }

    /// The inequality whose coefficients are all zero.
    fn trivial(&self, name: &'static str) -> PairInequality<C> {
        let zero = || self.one.clone() - self.one.clone();
        PairInequality { name, remainder: zero(), xx: zero(), xg: zero(), gg: zero() }
    }
}

/// The places of those inequalities that imply the others, going by the `size` of their coefficients. It only spares
/// a search some work.
pub(crate) fn essential<C>(
    inequalities: &[PairInequality<C>],
    size: impl Fn(&C) -> f64,
) -> impl Iterator<Item = usize> {
    // Between L and m the narrowest interpolation says everything, unless it is so narrow as to leave out the values.
    let widths = inequalities.iter().enumerate().filter(|(_, own)| own.name == function::INTERPOLATION);
    let narrowest =
        widths.map(|(place, own)| (place, size(&own.remainder))).min_by(|a, b| a.1.total_cmp(&b.1));
    narrowest.filter(|(_, width)| *width > 0.0).map_or(0..inequalities.len(), |(place, _)| place..place + 1)
}
