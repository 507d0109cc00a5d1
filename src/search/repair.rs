//! The one-parameter changes of a case by which an assumption can be met.

use super::feasibility::Solve;
use super::objective::scale_curvature;
use super::simpler::simplest;
use super::space::{Freedom, SearchSpace, slot_of};
use crate::claim::inputs::Inputs;
use crate::claim::{Bounds, Case, Shape, Sort, Variable};
use crate::language::{Comparison, NodeId, Op, Program, Relation};
use crate::number::{Constant, vector};

/// A change that leaves a case as it is at the value 1. The numbers are slots of variables.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Repair {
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
    /// Scales F, and with it an ℓ or μ that is not given.
    Objective,
    RaiseEll,
    LowerMu,
}

impl Repair {
    /// The repairs that may affect `relation`, the clamps first.
    pub(super) fn all(
        program: &Program,
        relation: &Relation,
        schedule: &[NodeId],
        given: &Case,
        free: Freedom,
    ) -> Vec<Self> {
        let slot_of = |id: NodeId| slot_of(program, id);
        let is_free = |slot: &usize| !given.binds(&program.variables[*slot].name);
        let (mut repairs, is_equal) = (Vec::new(), relation.comparison == Comparison::Equal);
        let (low, high) = relation.low_and_high();
        for (side, other) in [(low, high), (high, low)] {
            let (variable, bound) = (&program[side], &program[other]);
            let fits =
                variable.randomness.with(bound.randomness).is_certain() && variable.shape >= bound.shape;
            let slot = slot_of(side).filter(is_free);
            let is_movable = slot.is_some() || (variable.op == Op::Gradient && free.objective);
            if is_movable && fits && !relation.comparison.is_strict() {
                repairs.push(Self::Clamp { slot, is_low: side == low, is_equal });
            }
        }
        let slots: Vec<usize> = schedule.iter().copied().filter_map(slot_of).collect();
        for slot in slots.iter().copied().filter(is_free) {
            let sort = program.variables[slot].sort;
            repairs.push(Self::Scale(slot));
            if sort == Sort::Scalar && program.variables[slot].bounds != Bounds::positive() {
                repairs.push(Self::Entry(slot));
            }
            if sort.shape() == Shape::Vector && sort != Sort::Noise {
                let twin =
                    slots.iter().find(|&&other| other != slot && program.variables[other].sort == sort);
                repairs.push(twin.map_or(Self::Flatten(slot), |&twin| Self::Towards(slot, twin)));
                repairs.push(Self::Entry(slot));
                repairs.extend(is_equal.then_some(Self::Sphere(slot)));
            }
        }
        let mut scalars = slots
            .iter()
            .copied()
            .filter(is_free)
            .filter(|&slot| program.variables[slot].sort == Sort::Scalar);
        repairs
            .extend(scalars.next().zip(scalars.next()).filter(|_| is_equal).map(|(a, b)| Self::Circle(a, b)));
        let uses = |test: fn(Op) -> bool| schedule.iter().any(|&id| test(program[id].op));
        repairs.extend((uses(Op::uses_objective) && free.objective).then_some(Self::Objective));
        repairs.extend((uses(|op| op == Op::Ell) && free.ell).then_some(Self::RaiseEll));
        repairs.extend((uses(|op| op == Op::Mu) && free.mu).then_some(Self::LowerMu));
        repairs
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
    pub(super) fn apply<R: Solve>(
        self,
        space: &SearchSpace,
        inputs: &Inputs<R>,
        sides: &[Vec<R>; 2],
        entry: usize,
        value: &R,
    ) -> Option<Inputs<R>> {
        let mut repaired = inputs.clone();
        let (old, new, change) = (&inputs.variables, &mut repaired.variables, value.clone() - 1.0);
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
                        repaired.objective.linear = vector::difference(&inputs.objective.linear, &excess);
                    }
                }
            }
            Self::Scale(slot) => new[slot] = vector::scaled(&old[slot], value),
            Self::Towards(slot, other) => new[slot] = from(&old[other], &old[slot]),
            Self::Flatten(slot) => {
                let mean = vector::sum(old[slot].iter().cloned()) / inputs.dim as f64;
                new[slot] = from(&vec![mean; inputs.dim], &old[slot]);
            }
            Self::Entry(slot) => {
                let entry = entry.min(old[slot].len() - 1);
                new[slot][entry] = size(&old[slot]) * change + &old[slot][entry];
            }
            Self::Sphere(slot) => new[slot] = on_rational_sphere(&old[slot], &inputs.unit)?,
            Self::Circle(a, b) => {
                new[a] = on_rational_sphere(&[old[a][0].clone(), old[b][0].clone()], &inputs.unit)?;
                new[b] = new[a].split_off(1);
            }
            Self::Objective if value.is_positive() => scale_objective(space, &mut repaired, value),
            Self::RaiseEll if change.is_positive() => repaired.ell = repaired.ell * value,
            Self::LowerMu if !change.is_positive() => {
                repaired.mu = size(std::slice::from_ref(&inputs.mu)) * change + &inputs.mu
            }
            Self::Objective | Self::RaiseEll | Self::LowerMu => return None,
        }
        repaired.settle_points(&space.program);
        space.make_stationary(&mut repaired);
        is_valid(&repaired, &space.program).then_some(repaired)
    }
}

/// Whether every number is definite, and within its range.
pub(super) fn is_valid<R: Solve>(inputs: &Inputs<R>, program: &Program) -> bool {
    let points_are_positive = inputs.objective.setting.geometry().needs_positive_points();
    let is_in_range = |(values, variable): (&Vec<R>, &Variable)| match variable.sort {
        Sort::Scalar => values[0].is_within(&variable.bounds),
        Sort::Point => !points_are_positive || values.iter().all(R::is_positive),
        Sort::Vector | Sort::Noise => true,
    };
    inputs.numbers().all(R::is_definite)
        && inputs.probabilities.iter().flatten().chain([&inputs.ell]).all(R::is_positive)
        && inputs.variables.iter().zip(&program.variables).all(is_in_range)
}

fn scale_objective<R: Solve>(space: &SearchSpace, inputs: &mut Inputs<R>, factor: &R) {
    let Inputs { objective, ell, mu, .. } = inputs;
    scale_curvature(objective, factor);
    let constants = [space.free.ell.then_some(ell), space.free.mu.then_some(mu)];
    for value in objective.linear.iter_mut().chain(constants.into_iter().flatten()) {
        *value = value.clone() * factor;
    }
    space.fit_curvature(inputs);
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
