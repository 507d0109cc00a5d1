//! The one-parameter changes of a case by which an assumption can be met.

use super::repair::Solve;
use super::simplest::simplest;
use crate::claim::inputs::Inputs;
use crate::claim::{Case, Part, Shape, Sort, Variable};
use crate::language::Comparison;
use crate::language::{NodeId, Op, Program, Relation};
use crate::number::{Constant, vector};

/// A change that leaves a case as it is at the value 1. The numbers are slots of variables.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Knob {
    /// Holds one side of the condition to the other: a variable, or with no slot a gradient, by way of b. It has
    /// no parameter.
    Clamp {
        slot: Option<usize>,
        is_low: bool,
        is_equal: bool,
    },
    Scale(usize),
    /// Scales the distance from another variable.
    Towards(usize, usize),
    /// Scales the distance from the mean entry.
    Flatten(usize),
    /// Shifts one entry.
    Entry(usize),
    /// Moves a vector to a nearby one of simple rational length. It has no parameter.
    Sphere(usize),
    /// The same for two scalars.
    Circle(usize, usize),
    /// Scales F, and ℓ and μ with it.
    Objective,
    RaiseEll,
    LowerMu,
}

impl Knob {
    /// The knobs that may affect `relation`, the clamps first.
    pub(super) fn all(
        program: &Program,
        relation: &Relation,
        schedule: &[NodeId],
        given: &Case,
    ) -> Vec<Self> {
        let slot_of = |id: NodeId| if let Op::Variable(slot) = program[id].op { Some(slot) } else { None };
        let is_free = |slot: &usize| !given.binds(&program.variables[*slot].name);
        let (mut knobs, is_equal) = (Vec::new(), relation.comparison == Comparison::Equal);
        let (low, high) = relation.low_and_high();
        for (side, other) in [(low, high), (high, low)] {
            let (variable, bound) = (&program[side], &program[other]);
            let fits =
                variable.randomness.with(bound.randomness).is_certain() && variable.shape >= bound.shape;
            let slot = slot_of(side).filter(is_free);
            let is_movable =
                slot.is_some() || (variable.op == Op::Gradient && !given.binds_objective(program));
            if is_movable && fits && !relation.comparison.is_strict() {
                knobs.push(Self::Clamp { slot, is_low: side == low, is_equal });
            }
        }
        let slots: Vec<usize> = schedule.iter().copied().filter_map(slot_of).collect();
        for slot in slots.iter().copied().filter(is_free) {
            let kind = program.variables[slot].sort;
            knobs.push(Self::Scale(slot));
            if kind.shape() == Shape::Vector && kind != Sort::Noise {
                let twin =
                    slots.iter().find(|&&other| other != slot && program.variables[other].sort == kind);
                knobs.push(twin.map_or(Self::Flatten(slot), |&twin| Self::Towards(slot, twin)));
                knobs.push(Self::Entry(slot));
                knobs.extend(is_equal.then_some(Self::Sphere(slot)));
            }
        }
        let mut scalars = slots
            .iter()
            .copied()
            .filter(is_free)
            .filter(|&slot| program.variables[slot].sort == Sort::Scalar);
        knobs
            .extend(scalars.next().zip(scalars.next()).filter(|_| is_equal).map(|(a, b)| Self::Circle(a, b)));
        let uses = |test: fn(Op) -> bool| schedule.iter().any(|&id| test(program[id].op));
        knobs
            .extend((uses(Op::uses_objective) && !given.binds_objective(program)).then_some(Self::Objective));
        knobs
            .extend((uses(|op| op == Op::Ell) && !Part::Ell.is_in(program, given)).then_some(Self::RaiseEll));
        knobs.extend((uses(|op| op == Op::Mu) && !Part::Mu.is_in(program, given)).then_some(Self::LowerMu));
        knobs
    }

    pub(super) fn is_clamp(&self) -> bool {
        matches!(self, Self::Clamp { .. })
    }

    pub(super) fn has_parameter(self) -> bool {
        !matches!(self, Self::Clamp { .. } | Self::Sphere(_) | Self::Circle(..))
    }

    pub(super) fn is_scale(self) -> bool {
        !matches!(self, Self::Entry(_) | Self::LowerMu)
    }

    /// A change of the value that is likely to leave a valid case.
    pub(super) fn first_step(self) -> f64 {
        if matches!(self, Self::RaiseEll | Self::Entry(_)) { 0.125 } else { -0.125 }
    }

    /// The case at `value`, if it is a valid one. `sides` are the values of the condition's low and high side.
    pub(super) fn turn<R: Solve>(
        self,
        program: &Program,
        inputs: &Inputs<R>,
        sides: &[Vec<R>; 2],
        entry: usize,
        value: &R,
    ) -> Option<Inputs<R>> {
        let mut turned = inputs.clone();
        let (old, new, change) = (&inputs.variables, &mut turned.variables, value.clone() - 1.0);
        let from = |centre: &[R], v: &[R]| vector::add_scaled(centre, value, &vector::difference(v, centre));
        let size = |v: &[R]| Some(vector::largest_magnitude(v)).filter(R::is_positive).unwrap_or_else(R::one);
        match self {
            Self::Clamp { slot, is_low, is_equal } => {
                let (own, bounds) = (&sides[usize::from(!is_low)], &sides[usize::from(is_low)]);
                let clamp = |(v, bound): (&R, &R)| match (is_equal, is_low) {
                    (true, _) => bound.clone(),
                    (_, true) => v.min(bound),
                    (_, false) => v.max(bound),
                };
                let clamped: Vec<R> = own.iter().zip(bounds.iter().cycle()).map(clamp).collect();
                match slot {
                    Some(slot) => new[slot] = clamped,
                    None => {
                        let excess = vector::difference(own, &clamped);
                        turned.objective.linear = vector::difference(&inputs.objective.linear, &excess);
                    }
                }
            }
            Self::Scale(slot) => new[slot] = vector::scaled(&old[slot], value),
            Self::Towards(slot, other) => new[slot] = from(&old[other], &old[slot]),
            Self::Flatten(slot) => {
                let mean = vector::sum(old[slot].iter().cloned()) / inputs.dim as f64;
                new[slot] = from(&vec![mean; inputs.dim], &old[slot]);
            }
            Self::Entry(slot) => new[slot][entry] = size(&old[slot]) * change + &old[slot][entry],
            Self::Sphere(slot) => new[slot] = on_rational_sphere(&old[slot], &inputs.unit)?,
            Self::Circle(a, b) => {
                new[a] = on_rational_sphere(&[old[a][0].clone(), old[b][0].clone()], &inputs.unit)?;
                new[b] = new[a].split_off(1);
            }
            Self::Objective if value.is_positive() => scale_objective(&mut turned, value),
            Self::RaiseEll if change.is_positive() => turned.ell = turned.ell * value,
            Self::LowerMu if !change.is_positive() => {
                turned.mu = size(std::slice::from_ref(&inputs.mu)) * change + &inputs.mu
            }
            Self::Objective | Self::RaiseEll | Self::LowerMu => return None,
        }
        turned.settle_points(program);
        is_valid(&turned, program).then_some(turned)
    }
}

/// Whether every number is definite, and positive where it must be.
pub(super) fn is_valid<R: Solve>(inputs: &Inputs<R>, program: &Program) -> bool {
    let points_are_positive = inputs.objective.setting.geometry().needs_positive_points();
    let has_right_sign = |(values, variable): (&Vec<R>, &Variable)| {
        let is_positive =
            variable.sort == Sort::Scalar || (variable.sort == Sort::Point && points_are_positive);
        !is_positive || values.iter().all(R::is_positive)
    };
    inputs.numbers().all(R::is_definite)
        && inputs.probabilities.iter().flatten().chain([&inputs.ell]).all(R::is_positive)
        && inputs.variables.iter().zip(&program.variables).all(has_right_sign)
}

fn scale_objective<R: Solve>(Inputs { objective, ell, mu, .. }: &mut Inputs<R>, factor: &R) {
    let weight = objective.hinge.as_mut().map(|hinge| &mut hinge.weight);
    let scalars = [&mut objective.omega_weight, ell, mu].into_iter().chain(weight);
    for value in objective.matrix.iter_mut().chain(&mut objective.linear).chain(scalars) {
        *value = value.clone() * factor;
    }
}

/// A vector near `v` whose ℓ₂ length is a simple rational: stereographic projection keeps rationals rational.
fn on_rational_sphere<R: Solve>(v: &[R], unit: &R) -> Option<Vec<R>> {
    let v: Vec<f64> = v.iter().map(R::to_f64).collect();
    let length = vector::squared_length(&v).sqrt();
    let pole = (0..v.len()).max_by(|&a, &b| v[a].abs().total_cmp(&v[b].abs()))?;
    let simple = |value: f64| simplest(value, 1e-6).map(|value: Constant| unit.constant(&value));
    let plane = |i: usize| simple(if i == pole { 0.0 } else { v[i] / (length + v[pole].abs()) });
    let mut point: Vec<R> = (0..v.len()).map(plane).collect::<Option<_>>()?;
    let square = vector::squared_length(&point);
    point[pole] = (R::one() - &square) * (v[pole].signum() / 2.0);
    Some(vector::scaled(&point, &(simple(length)? * 2.0 / (square + 1.0))))
}
