//! From the floats of a climb to a case in rationals: exactly in the domain, with a certified ℓ, and on the
//! right side of each assumption.

use std::cell::RefCell;
use std::collections::HashMap;

use super::arena::{Arena, EXACT_BITS, slowdown};
use super::knob::is_valid;
use super::repair;
use super::simplest::simplest;
use crate::claim::Datum;
use crate::claim::evaluate::Evaluator;
use crate::claim::inputs::Inputs;
use crate::claim::{Case, Part, Shape, Sort};
use crate::geometry::Domain;
use crate::language::Op;
use crate::number::{Enclosure, Exact, Real, vector};
use crate::problem::Hinge;

impl Arena<'_> {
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
        inputs.probabilities.iter_mut().for_each(|stage| balance(stage));
        if let Domain::Simplices(rows) = self.setting.domain() {
            for (slot, _) in self.free_variables().filter(|(_, kind)| *kind == Sort::Point) {
                inputs.variables[slot].chunks_mut(inputs.dim / rows).for_each(balance);
            }
        }
        self.centre_noise(&mut inputs);
        inputs
    }

    /// Sets the last outcome of each free noise to balance the others.
    pub(super) fn centre_noise<R: Real>(&self, Inputs { dim, variables, probabilities, .. }: &mut Inputs<R>) {
        let Some((last, others)) = probabilities.first().and_then(|stage| stage.split_last()) else { return };
        for (slot, _) in self.free_variables().filter(|(_, kind)| *kind == Sort::Noise) {
            let mut balancing = vec![R::zero(); *dim];
            for (outcome, probability) in variables[slot].chunks(*dim).zip(others) {
                balancing = vector::add_scaled(&balancing, &-(probability.clone() / last), outcome);
            }
            variables[slot].truncate(others.len() * *dim);
            variables[slot].append(&mut balancing);
        }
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
        variant: usize,
        work: &mut u64,
    ) -> Option<Inputs<Exact>> {
        let (program, given) = (&self.program, &self.exact_given);
        for (values, fixed) in
            inputs.variables.iter_mut().zip(&given.variables).filter(|(_, fixed)| !fixed.is_empty())
        {
            values.clone_from(fixed);
        }
        if given.probabilities.first().is_some_and(|stage| !stage.is_empty()) {
            inputs.probabilities.clone_from(&given.probabilities);
        }
        if self.given.binds_objective(program) {
            inputs.objective.clone_from(&given.objective);
            inputs.objective.linear.resize(inputs.dim, Exact::zero());
        }
        inputs.ell = if self.has_free_ell() {
            inputs.ell.max(&inputs.objective.smoothness())
        } else {
            given.ell.clone()
        };
        inputs.mu =
            if self.has_free_mu() { inputs.mu.min(&inputs.objective.convexity()) } else { given.mu.clone() };
        let mut inputs = Some(inputs.settled(program)).filter(|inputs| is_valid(inputs, program))?;
        let mut own_work = 2 * self.overhead(&inputs);
        repair::meet(self, &mut Evaluator::new(program, None), &mut inputs, variant, &mut own_work);
        *work += own_work * slowdown(EXACT_BITS);
        Some(inputs)
    }

    /// The case that binds all that the claim reads. The inputs must be valid.
    pub(super) fn case(&self, inputs: &Inputs<Exact>) -> Case {
        let number = |value: &Exact| Datum::Number(value.as_rational().map_or(0.into(), Into::into));
        let list = |values: &[Exact]| Datum::List(values.iter().map(number).collect());
        let (program, objective, mut case) = (&self.program, &inputs.objective, Case::default());
        for (name, value) in &program.horizon {
            case.insert(name, number(&Exact::from_f64(*value as f64)));
        }
        for (variable, values) in program.variables.iter().zip(&inputs.variables) {
            let outcome = |(values, probability)| Datum::List(vec![number(probability), list(values)]);
            let datum = match variable.sort {
                Sort::Scalar => number(&values[0]),
                Sort::Noise => Datum::List(
                    values.chunks(inputs.dim).zip(&inputs.probabilities[0]).map(outcome).collect(),
                ),
                Sort::Point | Sort::Vector => list(values),
            };
            case.insert(&variable.name, datum);
        }
        if program.uses(Op::uses_objective) {
            case.insert(Part::Linear.key(program), list(&objective.linear));
            if !objective.matrix.iter().all(Exact::is_zero) {
                case.insert(
                    Part::Matrix.key(program),
                    Datum::List(objective.matrix.chunks(inputs.dim).map(list).collect()),
                );
            }
            if !objective.omega_weight.is_zero() {
                case.insert(Part::OmegaWeight.key(program), number(&objective.omega_weight));
            }
            let matters = |hinge: &&Hinge<Exact>| {
                !hinge.weight.is_zero()
                    && (hinge.normal.iter().any(|a| !a.is_zero()) || (-hinge.offset.clone()).is_positive())
            };
            if let Some(hinge) = objective.hinge.as_ref().filter(matters) {
                case.insert(
                    Part::Hinge.key(program),
                    Datum::List(vec![number(&hinge.weight), list(&hinge.normal), number(&hinge.offset)]),
                );
            }
        } else if program.uses(|op| op == Op::Dimension)
            && program.variables.iter().all(|variable| variable.sort.shape() == Shape::Scalar)
        {
            case.insert(Part::Dimension.key(program), number(&Exact::from_f64(inputs.dim as f64)));
        }
        if program.uses_ell() {
            case.insert(Part::Ell.key(program), number(&inputs.ell));
        }
        if program.uses(|op| op == Op::Mu) {
            case.insert(Part::Mu.key(program), number(&inputs.mu));
        }
        case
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
