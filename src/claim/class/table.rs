//! A function or an operator that is given by its values at some points.

use super::{Class, PairInequality, affine};
use crate::claim::Datum;
use crate::claim::scalar::{Scalar, are_equal, are_nonnegative, is_negative};
use crate::language::Property::{self, BoundedSlope, Cocoercive, Convex, Lipschitz, Monotone, Smooth};
use crate::number::{Constant, vector};

#[derive(Clone, Debug)]
pub(crate) struct Row<R> {
    pub point: Vec<R>,
    /// Zero for an operator.
    pub value: R,
    /// A subgradient, or the operator's value.
    pub slope: Vec<R>,
}

/// At least one row, once a case gives it.
#[derive(Clone, Debug)]
pub(crate) struct Table<R>(pub Vec<Row<R>>);

impl<R> Table<R> {
    pub(crate) fn map<S>(&self, convert: impl Fn(&R) -> S) -> Table<S> {
        let list = |values: &[R]| values.iter().map(&convert).collect();
        let row = |row: &Row<R>| Row {
            point: list(&row.point),
            value: convert(&row.value),
            slope: list(&row.slope),
        };
        Table(self.0.iter().map(row).collect())
    }
}

impl<R: Scalar> Table<R> {
    /// Each row is `[point, value, slope]` or `[point, slope]`.
    pub(crate) fn read(rows: &[Datum], convert: &impl Fn(&Constant) -> R) -> Self {
        let row = |row: &Datum| {
            let items = row.items();
            let value = items[1].number().map_or_else(R::zero, convert);
            Row { point: items[0].flatten(convert), value, slope: items[items.len() - 1].flatten(convert) }
        };
        Self(rows.iter().map(row).collect())
    }

    /// The row whose `offset` looks the shortest, and that length.
    pub(crate) fn nearest(&self, offset: impl Fn(&Row<R>) -> Vec<R>) -> (&Row<R>, R) {
        let squares = self.0.iter().map(|row| (row, vector::squared_length(&offset(row))));
        let rank = |square: &R| if square.is_zero() { -1.0 } else { square.to_f64().abs() };
        let (row, square) =
            squares.min_by(|a, b| rank(&a.1).total_cmp(&rank(&b.1))).expect("a table has a row");
        (row, square.sqrt())
    }
}

/// A member of a class that passes through a table. Its methods mean something only if it [`exists`](Self::exists).
///
/// Between the rows, a smooth function and an operator are enclosed by what holds for every such member. A
/// nonsmooth function is the greatest of the lower bounds that the rows give.
pub(crate) struct Interpolant<'a, R> {
    pub table: &'a Table<R>,
    pub class: Class<R>,
}

impl<R: Scalar> Interpolant<'_, R> {
    /// Whether the class has a member through the table, if that is certain.
    pub(crate) fn exists(&self) -> Option<bool> {
        let (rows, inequalities) = (&self.table.0, self.class.inequalities());
        let pairs = || rows.iter().enumerate().flat_map(|(i, u)| rows[..i].iter().map(move |v| (u, v)));
        let slacks = pairs().flat_map(|(u, v)| u.slacks(v, &inequalities));
        // With m > L the class is empty, which a single row would not show.
        let room = self.class.least(Smooth).map(|smoothness| smoothness - self.modulus());
        let slopes = (self.class.parameters(BoundedSlope))
            .flat_map(|bound| rows.iter().map(|row| bound.square() - vector::squared_length(&row.slope)));
        let is_single_valued = |(u, v): (&Row<R>, &Row<R>)| {
            are_equal(&u.point, &v.point) == Some(false) || are_equal(&u.slope, &v.slope) == Some(true)
        };
        let suffices = || match self.class.properties.as_slice() {
            [(property, _), others @ ..] if property.is_of_operators() => {
                pairs().all(is_single_valued)
                    && (others.is_empty()
                        || (self.has_multiple_of_identity() && affine::extends(rows, &inequalities)))
            }
            _ => self.class.least(BoundedSlope).is_none() || self.modulus().is_zero(),
        };
        are_nonnegative(room.into_iter().chain(slacks).chain(slopes)).filter(|&holds| !holds || suffices())
    }

    /// Whether u ↦ m·u, with the class's modulus m, is certainly a member. If not, the class is empty.
    fn has_multiple_of_identity(&self) -> bool {
        let m = self.modulus();
        let slack = |own: &PairInequality<R>| (m.clone() * &own.gg + &own.xg) * &m + &own.xx;
        are_nonnegative(self.class.inequalities().iter().map(slack)) == Some(true)
    }

    pub(crate) fn value(&self, u: &[R]) -> R {
        let Some(smoothness) = self.class.least(Smooth) else {
            return vector::max(self.minorants(u).into_iter().map(|(value, _)| value));
        };
        let (row, distance) = self.table.nearest(|row| vector::difference(u, &row.point));
        let tangent = vector::dot(&row.slope, &vector::difference(u, &row.point)) + &row.value;
        tangent.give_or_take(&(smoothness * distance.square() / 2.0))
    }

    pub(crate) fn slope(&self, u: &[R]) -> Vec<R> {
        let (row, distance) = self.table.nearest(|row| vector::difference(u, &row.point));
        let cocoercive = self.class.parameters(Cocoercive).next().map(R::recip);
        match self.class.least(Smooth).or(self.class.least(Lipschitz)).or(cocoercive) {
            _ if distance.is_zero() => row.slope.clone(),
            Some(constant) => around(&row.slope, &(distance * constant)),
            None if self.class.least(Convex).is_none() => vec![R::undefined(); u.len()],
            // Where one lower bound is above all others, the function is that bound.
            None => {
                let mut minorants = self.minorants(u);
                minorants.sort_by(|a, b| a.0.to_f64().total_cmp(&b.0.to_f64()));
                let top = minorants
                    .pop()
                    .filter(|top| minorants.iter().all(|other| (top.0.clone() - &other.0).is_positive()));
                top.map_or_else(|| vec![R::undefined(); u.len()], |(_, slope)| slope)
            }
        }
    }

    /// The resolvent takes a row's point plus η times its slope to that point, and is 1/(1 + ηm)-Lipschitz.
    pub(crate) fn resolvent(&self, u: &[R], eta: &R) -> Vec<R> {
        let (row, distance) =
            self.table.nearest(|row| vector::difference(u, &vector::add_scaled(&row.point, eta, &row.slope)));
        let modulus = self.resolvent_modulus(eta);
        around(&row.point, &if modulus.is_positive() { distance / modulus } else { R::undefined() })
    }

    /// 1 + ηm. The resolvent is defined where this is positive.
    pub(crate) fn resolvent_modulus(&self, eta: &R) -> R {
        self.modulus() * eta + 1.0
    }

    /// A row at which the function is least.
    ///
    /// Without convexity a zero slope is not enough. The greatest member through the rows stays above the least of
    /// their [floors](Class::floor).
    pub(crate) fn minimiser(&self) -> Option<&Row<R>> {
        let rows = &self.table.0;
        let is_least = |least: &&Row<R>| {
            let others = rows.iter().filter(|row| !std::ptr::eq(*row, *least));
            are_nonnegative(others.map(|row| self.class.floor(row) - &least.value)) == Some(true)
        };
        rows.iter().filter(|row| row.slope.iter().all(R::is_zero)).find(is_least)
    }

    /// The value and the slope at `u` of each lower bound: a quadratic for each row, and the minimum if there is one.
    fn minorants(&self, u: &[R]) -> Vec<(R, Vec<R>)> {
        let modulus = self.modulus();
        let quadratic = |row: &Row<R>| {
            let offset = vector::difference(u, &row.point);
            let curved = vector::squared_length(&offset) * &modulus / 2.0;
            (
                curved + vector::dot(&row.slope, &offset) + &row.value,
                vector::add_scaled(&row.slope, &modulus, &offset),
            )
        };
        let mut minorants: Vec<_> = self.table.0.iter().map(quadratic).collect();
        // With m ≥ 0 the minimiser's own row bounds the function from below.
        if is_negative(&modulus) {
            minorants.extend(self.minimiser().map(|row| (row.value.clone(), row.slope.clone())));
        } else if are_nonnegative([modulus]).is_none() {
            minorants.push((R::undefined(), Vec::new()));
        }
        minorants
    }

    /// The greatest m with ⟨Δg, Δx⟩ ≥ m‖Δx‖² that the class states.
    fn modulus(&self) -> R {
        let stated = self.class.properties.iter().filter_map(|(property, parameter)| match property {
            Convex | Monotone => Some(parameter.clone()),
            Smooth | Lipschitz => Some(-parameter.clone()),
            Cocoercive => Some(R::zero()),
            BoundedSlope => None,
        });
        vector::max(stated)
    }
}

impl<R: Scalar> Class<R> {
    fn least(&self, property: Property) -> Option<R> {
        self.parameters(property).cloned().reduce(|a, b| a.min(&b))
    }

    /// A value that every member through the row attains or goes below: that of a gradient step, if they are smooth.
    pub(crate) fn floor(&self, row: &Row<R>) -> R {
        let descent =
            self.least(Smooth).map(|smoothness| vector::squared_length(&row.slope) / smoothness / 2.0);
        row.value.clone() - descent.unwrap_or_else(R::zero)
    }
}

impl<R: Scalar> Row<R> {
    /// The value of each inequality at this row and another, in both orders where those differ.
    pub(crate) fn slacks<'a>(
        &self,
        other: &Self,
        inequalities: &'a [PairInequality<R>],
    ) -> impl Iterator<Item = R> + use<'a, R> {
        let [mut xx, mut xg, mut gg] = [R::zero(), R::zero(), R::zero()];
        let mut remainder = self.value.clone() - &other.value;
        for ((u, v), (g, h)) in self.point.iter().zip(&other.point).zip(self.slope.iter().zip(&other.slope)) {
            let (dx, dg) = (u.clone() - v, g.clone() - h);
            (xx, gg, remainder) = (xx + dx.square(), gg + dg.square(), remainder - dx.clone() * h);
            xg = xg + dx * dg;
        }
        // The two remainders add up to ⟨Δg, Δx⟩.
        let remainders = [xg.clone() - &remainder, remainder];
        inequalities.iter().flat_map(move |own| {
            let terms = [(&xx, &own.xx), (&xg, &own.xg), (&gg, &own.gg)]
                .into_iter()
                .filter(|(_, weight)| !weight.is_zero());
            let quadratic = vector::sum(terms.map(|(product, weight)| product.clone() * weight));
            let orders = if own.remainder.is_zero() { 1 } else { 2 };
            remainders
                .clone()
                .into_iter()
                .take(orders)
                .map(move |remainder| remainder * &own.remainder + &quadratic)
        })
    }
}

/// Anything within `radius` of `centre` in each entry.
fn around<R: Scalar>(centre: &[R], radius: &R) -> Vec<R> {
    centre.iter().map(|entry| entry.give_or_take(radius)).collect()
}
