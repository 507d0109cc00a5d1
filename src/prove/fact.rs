//! The facts from which proofs are made. It is trusted: [`Fact::statement`] builds each from its name and its
//! points, and refuses one that does not hold in the model's scope.

use super::algebra::Ratio;
use super::model::{Atom, Basis, Form, Map, Model, PointId, Premise, Sample, Sense, Side, Step, Vector};
use crate::language::Property;

/// Three forms A, B and C with |C| ≤ √A·√B.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Pairing {
    /// ‖w‖\*², ‖v‖² and ⟨w, v⟩, by Hölder's inequality.
    Dual { w: Vector, v: Vector },
    /// ‖u‖², ‖v‖² and (‖u + v‖² − ‖u‖² − ‖v‖²)/2, by the triangle inequality.
    Sum { side: Side, u: Vector, v: Vector },
}

impl Pairing {
    pub(crate) fn forms(&self, model: &Model) -> [Form; 3] {
        match self {
            Self::Dual { w, v } => {
                [model.squared_norm(Side::Dual, w), model.squared_norm(Side::Primal, v), w.dot(v)]
            }
            Self::Sum { side, u, v } => {
                let [a, b, sum] =
                    [u, v, &(u.clone() + v.clone())].map(|vector| model.squared_norm(*side, vector));
                [a.clone(), b.clone(), (sum - a - b) * &Ratio::half()]
            }
        }
    }
}

/// A form that is not negative at any outcome of the noise, or is zero. Below, R(u, v) is
/// f(u) − f(v) − ⟨slope(v), u − v⟩.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Fact {
    /// 1 > 0. Its multiplier is what is left over among the scalars.
    One,
    /// An entry of the model's premises, or after those the hypothesis of a case, from the outermost.
    Premise(usize),
    /// A scalar premise that is zero, times an atom, is zero.
    Multiple { premise: usize, atom: Atom },
    /// An entry of the model's equations, paired with a vector, is zero.
    Orthogonal { equation: usize, with: Basis },

    /// D(u, v).
    Divergence(PointId, PointId),
    /// D(u, v) − ‖u − v‖²/2.
    StrongConvexity(PointId, PointId),
    /// ℓ·D(u, v) − R(u, v) for F.
    Upper(PointId, PointId),
    /// R(u, v) + ℓ·D(u, v).
    Lower(PointId, PointId),
    /// R(u, v) − μ·D(u, v).
    Curvature(PointId, PointId),
    /// For p = step(x, g, η) and y = `at`: ⟨ηg + ∇ω(p) − ∇ω(x), y − p⟩ + η(r(y) − r(p)). This is the
    /// three-point inequality.
    Optimality { step: usize, at: PointId },
    /// Σ wᵢ·r(pᵢ) − r(Σ wᵢ·pᵢ), for a point that is a convex combination.
    Jensen(PointId),
    /// f(`at`) − f(x\*), or the same of Φ.
    Minimum { minimiser: usize, at: PointId },
    /// ⟨∇F(x\*), `at` − x\*⟩ + r(`at`) − r(x\*), for the minimiser of Φ.
    Stationarity { minimiser: usize, at: PointId },

    /// An entry of [`Class::inequalities`](crate::claim::class::Class::inequalities) at two samples of one map.
    Class { inequality: usize, u: usize, v: usize },
    /// L‖u − v‖²/2 − R(u, v) at two samples, where this entry of their class's properties is `Smooth` with L.
    Descent { property: usize, u: usize, v: usize },
    /// G² − ‖slope‖², where this property is `BoundedSlope` with G.
    BoundedSlope { property: usize, sample: usize },
    /// 2L(f(u) − f(x\*)) − ‖∇f(u)‖², where this property is `Smooth` with L.
    Gap { property: usize, minimiser: usize, sample: usize },

    /// A squared norm.
    Square(Side, Vector),
    /// t²A/2 + B/2 − tC, for a weight t of either sign.
    Young { pairing: Pairing, weight: Ratio },
    /// ‖w‖\*·‖v‖ − ⟨w, v⟩, where both norms are symbols.
    Holder { w: Vector, v: Vector },
    /// ‖u‖ + ‖v‖ − ‖u + v‖, where all three are.
    Triangle { side: Side, u: Vector, v: Vector },
}

impl Fact {
    /// Its form and how that compares with zero, if it is a fact of `model` under `premises`.
    pub(crate) fn statement(&self, model: &Model, premises: &[Premise]) -> Option<(Form, Sense)> {
        let point = |id: &PointId| model.points.get(id.0).filter(|point| point.in_domain);
        let divergence = |u, v| point(u).and(point(v)).map(|_| model.divergence(*u, *v));
        let remainder =
            |u, v| point(u).and(point(v)).map(|at| model.remainder(Map::Objective, *u, *v, &at.gradient));
        let r = |at: &PointId| model.value(Map::Regulariser, *at);
        let form = match self {
            Self::One => return Some((Form::of(Atom::One), Sense::Positive)),
            Self::Premise(index) => {
                return premises.get(*index).map(|known| (known.form.clone(), known.sense));
            }
            Self::Multiple { premise, atom } => {
                let zero =
                    premises.get(*premise).filter(|known| known.sense == Sense::Zero)?.form.as_scalar()?;
                return Some((Form::of(atom.clone()) * &zero, Sense::Zero));
            }
            Self::Orthogonal { equation, with } => {
                return Some((model.equations.get(*equation)?.1.dot(&Vector::of(*with)), Sense::Zero));
            }

            Self::Divergence(u, v) => divergence(u, v)?,
            Self::StrongConvexity(u, v) => {
                let divergence = divergence(u, v).filter(|_| model.scope.strongly_convex)?;
                divergence - model.squared_norm(Side::Primal, &model.difference(*u, *v)) * &Ratio::half()
            }
            Self::Upper(u, v) => divergence(u, v)? * model.ell.as_ref()? - remainder(u, v)?,
            Self::Lower(u, v) => remainder(u, v)? + divergence(u, v)? * model.ell.as_ref()?,
            Self::Curvature(u, v) => remainder(u, v)? - divergence(u, v)? * model.mu.as_ref()?,
            Self::Optimality { step, at } => {
                let Step { from, direction, eta, to, .. } = model.steps.get(*step)?;
                let normal =
                    direction.clone() * eta + point(to)?.mirror.clone() - model.points[from.0].mirror.clone();
                point(at).map(|_| normal.dot(&model.difference(*at, *to)) + (r(at) - r(to)) * eta)?
            }
            Self::Jensen(mean) => {
                // On a free domain no obligation says that the weights are nonnegative.
                let parts = model.convex_parts(&point(mean)?.vector)?;
                let is_convex = parts.iter().all(|(_, weight)| model.is_obliged(weight));
                is_convex
                    .then(|| parts.iter().fold(-r(mean), |sum, (part, weight)| sum + r(part) * weight))?
            }
            Self::Minimum { minimiser, at } => match *model.minimisers.get(*minimiser)? {
                (Map::Objective, best) => point(at).map(|_| model.composite(*at) - model.composite(best))?,
                (map, best) => {
                    model.points.get(at.0).map(|_| model.value(map, *at) - model.value(map, best))?
                }
            },
            Self::Stationarity { minimiser, at } => {
                let (_, best) = model.minimisers.get(*minimiser).filter(|(map, _)| *map == Map::Objective)?;
                point(at).and(point(best))?.gradient.dot(&model.difference(*at, *best)) + r(at) - r(best)
            }

            Self::Class { inequality, u, v } => {
                let (u, v) = samples(model, *u, *v)?;
                let pair = model.class(u.map)?.inequalities().into_iter().nth(*inequality)?;
                let (dx, dg) = (model.difference(u.point, v.point), u.slope.clone() - v.slope.clone());
                model.remainder(u.map, u.point, v.point, &v.slope) * &pair.remainder
                    + (dx.clone() * &pair.xx + dg.clone() * &pair.xg).dot(&dx)
                    + dg.dot(&dg) * &pair.gg
            }
            Self::Descent { property, u, v } => {
                let (u, v) = samples(model, *u, *v)?;
                let (l, dx) = (
                    parameter(model, u.map, *property, Property::Smooth)?,
                    model.difference(u.point, v.point),
                );
                dx.dot(&dx) * &(l * &Ratio::half()) - model.remainder(u.map, u.point, v.point, &v.slope)
            }
            Self::BoundedSlope { property, sample } => {
                let Sample { map, slope, .. } = model.samples.get(*sample)?;
                Form::from(parameter(model, *map, *property, Property::BoundedSlope)?.squared())
                    - slope.dot(slope)
            }
            Self::Gap { property, minimiser, sample } => {
                let Sample { map, point, slope, .. } = model.samples.get(*sample)?;
                let minimises =
                    |own: &Map| own == map && (*map != Map::Objective || model.scope.unregularised);
                let (_, best) = model.minimisers.get(*minimiser).filter(|(own, _)| minimises(own))?;
                let l = parameter(model, *map, *property, Property::Smooth)?;
                (model.value(*map, *point) - model.value(*map, *best)) * &(l + l) - slope.dot(slope)
            }

            Self::Square(side, vector) => model.squared_norm(*side, vector),
            Self::Young { pairing, weight } => {
                let [a, b, c] = pairing.forms(model);
                (a * &weight.squared() + b) * &Ratio::half() - c * weight
            }
            Self::Holder { w, v } => {
                Form::from(model.length(Side::Dual, w)? * model.length(Side::Primal, v)?) - w.dot(v)
            }
            Self::Triangle { side, u, v } => {
                let length = |vector: &Vector| model.length(*side, vector);
                (length(u)? + length(v)? - length(&(u.clone() + v.clone()))?).into()
            }
        };
        Some((form, Sense::Nonnegative))
    }

    /// The rational functions in it that do not come from the model, and so might lack a value.
    pub(crate) fn parameters(&self) -> Vec<&Ratio> {
        let (vectors, weight) = match self {
            Self::Square(_, vector) => (vec![vector], None),
            Self::Young { pairing: Pairing::Dual { w: u, v } | Pairing::Sum { u, v, .. }, weight } => {
                (vec![u, v], Some(weight))
            }
            Self::Holder { w: u, v } | Self::Triangle { u, v, .. } => (vec![u, v], None),
            Self::One
            | Self::Premise(_)
            | Self::Multiple { .. }
            | Self::Orthogonal { .. }
            | Self::Divergence(..)
            | Self::StrongConvexity(..)
            | Self::Upper(..)
            | Self::Lower(..)
            | Self::Curvature(..)
            | Self::Optimality { .. }
            | Self::Jensen(_)
            | Self::Minimum { .. }
            | Self::Stationarity { .. }
            | Self::Class { .. }
            | Self::Descent { .. }
            | Self::BoundedSlope { .. }
            | Self::Gap { .. } => (Vec::new(), None),
        };
        vectors.into_iter().flat_map(|vector| vector.terms().map(|(_, value)| value)).chain(weight).collect()
    }
}

/// Two samples of one map.
fn samples(model: &Model, u: usize, v: usize) -> Option<(&Sample, &Sample)> {
    model.samples.get(u).zip(model.samples.get(v)).filter(|(u, v)| u.map == v.map)
}

/// The parameter of an entry of the class's properties, if that entry is `expected`.
fn parameter(model: &Model, map: Map, index: usize, expected: Property) -> Option<&Ratio> {
    model.class(map)?.properties.get(index).filter(|(own, _)| *own == expected).map(|(_, value)| value)
}
