//! What a program may ask of F, whichever kind of member of its class a case gives.

use super::class::{Class, Interpolant, Table};
use super::fit::is_unregularised;
use super::inputs::Inputs;
use super::scalar::{Scalar, are_equal, is_at_least_zero};
use crate::language::Property;
use crate::measure::Proximal;
use crate::number::vector;
use crate::problem::{Objective, Quadratic};

/// An objective that satisfies A.1 with the ℓ and μ of `inputs`. What it cannot tell is undefined.
pub(crate) trait Oracle<R> {
    fn value(&self, inputs: &Inputs<R>, x: &[R]) -> R;

    fn gradient(&self, inputs: &Inputs<R>, x: &[R]) -> Vec<R>;

    /// Undefined unless ρ > ℓ.
    fn prox(&self, inputs: &Inputs<R>, x: &[R], rho: &R) -> Proximal<R>;

    /// Whether a stationary point certainly minimises Φ.
    fn is_global(&self, inputs: &Inputs<R>, x: &[R]) -> bool;
}

impl<R: Scalar> Inputs<R> {
    /// Whether the point `x` of the domain minimises Φ, if that is certain.
    pub(super) fn is_minimiser(&self, x: &[R]) -> Option<bool> {
        let (r, gradient) = (self.setting().regulariser(), self.oracle().gradient(self, x));
        // A fixed point of r's own prox step is stationary in any geometry, and that step stays rational.
        let mut next = r.damp(r.shrink(vector::difference(x, &gradient), &self.unit), &self.unit);
        if are_equal(&next, x) != Some(true) {
            next = self.setting().step(x, &gradient, &self.unit);
        }
        are_equal(&next, x).filter(|&is_stationary| !is_stationary || self.oracle().is_global(self, x))
    }

    /// The objectives through a table.
    pub(super) fn interpolant<'a>(&self, table: &'a Table<R>) -> Interpolant<'a, R> {
        let properties = vec![(Property::Smooth, self.ell.clone()), (Property::Convex, self.mu.clone())];
        Interpolant { table, class: Class { properties, one: self.unit.clone() } }
    }
}

impl<R: Scalar> Oracle<R> for Quadratic<R> {
    fn value(&self, _inputs: &Inputs<R>, x: &[R]) -> R {
        Objective::value(self, x)
    }

    fn gradient(&self, _inputs: &Inputs<R>, x: &[R]) -> Vec<R> {
        self.gradient_at(x)
    }

    fn prox(&self, inputs: &Inputs<R>, x: &[R], rho: &R) -> Proximal<R> {
        R::prox(inputs, x, rho)
    }

    fn is_global(&self, inputs: &Inputs<R>, _x: &[R]) -> bool {
        R::is_convex(inputs)
    }
}

impl<R: Scalar> Oracle<R> for Table<R> {
    fn value(&self, inputs: &Inputs<R>, x: &[R]) -> R {
        inputs.interpolant(self).value(x)
    }

    fn gradient(&self, inputs: &Inputs<R>, x: &[R]) -> Vec<R> {
        inputs.interpolant(self).slope(x)
    }

    /// The prox point is the fixed point of y ↦ step(x, ∇F(y), 1/ρ), which contracts by ℓ/ρ. So it lies within
    /// ρ/(ρ − ℓ) times the distance by which that map moves a row's point.
    fn prox(&self, inputs: &Inputs<R>, x: &[R], rho: &R) -> Proximal<R> {
        let (setting, modulus) = (inputs.setting(), rho.clone() - &inputs.ell);
        let (row, moved) =
            self.nearest(|row| vector::difference(&setting.step(x, &row.slope, &rho.recip()), &row.point));
        let radius = if modulus.is_positive() { moved * rho / modulus } else { R::undefined() };
        let point: Vec<R> = row.point.iter().map(|entry| entry.give_or_take(&radius)).collect();
        let value = self.value(inputs, &point) + setting.regulariser().value(&point);
        Proximal { value: value + setting.divergence(&point, x) * rho, point }
    }

    fn is_global(&self, inputs: &Inputs<R>, x: &[R]) -> bool {
        let is_least =
            || inputs.interpolant(self).minimiser().is_some_and(|row| are_equal(&row.point, x) == Some(true));
        is_at_least_zero(&inputs.mu) || (is_unregularised(inputs.setting()) && is_least())
    }
}
