//! From the floats of a climb to a case in rationals: exactly in the domain, with a certified ℓ, and on the
//! right side of each assumption.

use std::cell::RefCell;
use std::collections::HashMap;

use super::feasibility::{self, Choices};
use super::repair::is_valid;
use super::simpler::simplest;
use super::space::{EXACT_BITS, SearchSpace, slowdown};
use crate::claim::evaluate::Evaluator;
use crate::claim::inputs::Inputs;
use crate::claim::{Bounds, Case, Datum, End, Part, Shape, Sort};
use crate::geometry::Domain;
use crate::language::Op;
use crate::number::{Enclosure, Exact, Real, vector};
use crate::problem::{Hinge, Quadratic, Ridge};

impl SearchSpace<'_> {
    /// Exactly these floats.
    pub(super) fn lift(&self, inputs: &Inputs<f64>) -> Inputs<Exact> {
        inputs.map(|&value| Exact::from_f64(value).with_precision(EXACT_BITS))
    }

    /// Replaces each number for which `new` has a value. The largest weight of a simplex and the last outcome
    /// of the noise make up the difference, so that the rest stay simple.
    pub(super) fn rewrite(
        &self,
        inputs: &Inputs<Exact>,
        new: impl Fn(&Exact) -> Option<Exact>,
    ) -> Inputs<Exact> {
        let mut inputs = inputs.map(|value| new(value).unwrap_or_else(|| value.clone()));
        inputs.unit = self.exact_given.unit.clone();
        for stage in 1..=inputs.probabilities.len() {
            let branching = inputs.branching(stage);
            inputs.probabilities[stage - 1].chunks_mut(branching).for_each(balance);
        }
        if let Domain::Simplices(rows) = self.setting.domain() {
            let points = self.unknowns.iter().filter(|unknown| unknown.sort == Sort::Point);
            for &slot in points.flat_map(|unknown| &unknown.slots) {
                inputs.variables[slot].chunks_mut(inputs.dim / rows).for_each(balance);
            }
        }
        self.centre_noise(&mut inputs);
        inputs
    }

    /// Each number replaced by the simplest within a relative `tolerance`.
    pub(super) fn round(&self, inputs: &Inputs<Exact>, tolerance: f64) -> Inputs<Exact> {
        let known = RefCell::new(HashMap::new());
        self.rewrite(inputs, |value| {
            let simple = || simplest(value.to_f64(), tolerance).map(|simple| value.constant(&simple));
            known.borrow_mut().entry(value.to_f64().to_bits()).or_insert_with(simple).clone()
        })
    }

    /// Makes a valid case of `inputs`, which meets the assumptions if a small change can make it.
    pub(super) fn complete(
        &self,
        mut inputs: Inputs<Exact>,
        choices: Choices,
        work: &mut u64,
    ) -> Option<Inputs<Exact>> {
        let (program, given) = (&self.program, &self.exact_given);
        let lists = inputs.variables.iter_mut().chain(&mut inputs.probabilities);
        for (values, fixed) in lists.zip(given.variables.iter().chain(&given.probabilities)) {
            if !fixed.is_empty() {
                values.clone_from(fixed);
            }
        }
        for (slot, variable) in program.variables.iter().enumerate() {
            if variable.sort == Sort::Scalar && self.is_free(slot) {
                snap(&mut inputs.variables[slot][0], &variable.bounds);
            }
        }
        if !self.free.objective {
            inputs.objective.clone_from(&given.objective);
            inputs.objective.linear.resize(inputs.dim, Exact::zero());
        }
        (inputs.table, inputs.functions) = (given.table.clone(), given.functions.clone());
        let chosen = (inputs.ell, inputs.mu);
        (inputs.ell, inputs.mu) = (given.ell.clone(), given.mu.clone());
        self.fit_curvature(&mut inputs);
        if self.free.ell {
            inputs.ell = chosen.0.max(&inputs.objective.smoothness());
        }
        if self.free.mu {
            inputs.mu = chosen.1.min(&inputs.objective.convexity());
        }
        let mut inputs = Some(inputs.settled(program)).filter(|inputs| is_valid(inputs, program))?;
        self.make_stationary(&mut inputs);
        let mut own_work = 2 * self.overhead(&inputs);
        feasibility::meet(
            self,
            &mut Evaluator::new(&self.trusting, None),
            &mut inputs,
            choices,
            &mut own_work,
        );
        *work += own_work * slowdown(EXACT_BITS);
        Some(inputs).filter(|inputs| is_valid(inputs, program))
    }

    /// The case that binds all that the claim reads. The inputs must be valid.
    pub(super) fn case(&self, inputs: &Inputs<Exact>) -> Case {
        let (program, given, mut case) = (&self.program, &self.brief.given, Case::default());
        for (name, value) in &program.horizon {
            case.insert(name, number(&Exact::from_f64(*value as f64)));
        }
        for (variable, values) in program.variables.iter().zip(&inputs.variables) {
            let outcome = |(values, probability)| Datum::List(vec![number(probability), list(values)]);
            let datum = match variable.sort {
                Sort::Scalar => number(&values[0]),
                Sort::Noise => {
                    let outcomes = values.chunks(inputs.dim).zip(&inputs.probabilities[variable.stage - 1]);
                    Datum::List(outcomes.map(outcome).collect())
                }
                Sort::Point | Sort::Vector => list(values),
            };
            case.insert(&variable.name, datum);
        }
        let table = Some(Part::Table.key(program)).filter(|_| inputs.table.is_some());
        for name in program.functions.iter().map(|function| function.name.as_str()).chain(table) {
            given.get(name).into_iter().for_each(|rows| case.insert(name, rows.clone()));
        }
        let uses_objective = program.uses(Op::uses_objective);
        if uses_objective && table.is_none() {
            formula(&inputs.objective).for_each(|(part, datum)| case.insert(part.key(program), datum));
        } else if program.variables.iter().all(|variable| variable.sort.shape() == Shape::Scalar)
            && (inputs.dim > program.least_dim() || program.uses(|op| op == Op::Dimension))
        {
            case.insert(Part::Dimension.key(program), number(&Exact::from_f64(inputs.dim as f64)));
        }
        for (part, is_free, value) in
            [(Part::Ell, self.free.ell, &inputs.ell), (Part::Mu, self.free.mu, &inputs.mu)]
        {
            if is_free || (self.is_given(part) && (uses_objective || table.is_some())) {
                case.insert(part.key(program), number(value));
            }
        }
        case
    }
}

fn number(value: &Exact) -> Datum {
    Datum::Number(value.as_rational().map_or(0.into(), Into::into))
}

fn list(values: &[Exact]) -> Datum {
    Datum::List(values.iter().map(number).collect())
}

/// The linear term of F, and each other that is not zero.
fn formula(objective: &Quadratic<Exact>) -> impl Iterator<Item = (Part, Datum)> {
    let Quadratic { matrix, linear, omega_weight, centre, hinge, ridges, .. } = objective;
    let is_present = |values: &[Exact]| !values.iter().all(Exact::is_zero);
    let hinge = hinge.as_ref().filter(|Hinge { weight, normal, kinks }| {
        !weight.is_zero() && (is_present(normal) || (-kinks[0].clone()).is_positive())
    });
    let hinge = hinge.and_then(|Hinge { weight, normal, kinks }| {
        // Two equal kinks cancel.
        let runs = kinks.chunk_by(|a, b| a.as_rational() == b.as_rational());
        let kinks: Vec<Datum> = runs.filter(|run| run.len() % 2 == 1).map(|run| number(&run[0])).collect();
        (!kinks.is_empty())
            .then(|| Datum::List([number(weight), list(normal)].into_iter().chain(kinks).collect()))
    });
    let ridges: Vec<Datum> =
        (ridges.iter().filter(|ridge| !ridge.weight.is_zero() && is_present(&ridge.normal)))
            .map(|Ridge { weight, normal }| Datum::List(vec![number(weight), list(normal)]))
            .collect();
    let has_omega = !omega_weight.is_zero();
    [
        (Part::Linear, Some(list(linear))),
        (
            Part::Matrix,
            is_present(matrix).then(|| Datum::List(matrix.chunks(linear.len()).map(list).collect())),
        ),
        (Part::OmegaWeight, has_omega.then(|| number(omega_weight))),
        (Part::Centre, centre.as_deref().filter(|_| has_omega).map(list)),
        (Part::Hinge, hinge),
        (Part::Ridges, (!ridges.is_empty()).then_some(Datum::List(ridges))),
    ]
    .into_iter()
    .filter_map(|(part, datum)| Some((part, datum?)))
}

/// Puts a scalar exactly on a closed end that it has reached or passed as a float.
fn snap(value: &mut Exact, Bounds { low, high }: &Bounds) {
    for (end, outwards) in [(low, -1.0), (high, 1.0)] {
        let has_reached =
            |end: &&End| end.is_closed && (value.to_f64() - end.value.nearest()) * outwards >= 0.0;
        if let Some(end) = end.as_ref().filter(has_reached) {
            *value = value.constant(&end.value);
        }
    }
}

/// Makes the weights sum to one by changing the largest, if that leaves it positive.
fn balance(weights: &mut [Exact]) {
    let excess = vector::sum(weights.iter().cloned()) - 1.0;
    if let Some(largest) = weights.iter_mut().max_by(|a, b| a.as_rational().cmp(&b.as_rational())) {
        *largest =
            Some(largest.clone() - excess).filter(Exact::is_positive).unwrap_or_else(|| largest.clone());
    }
}
