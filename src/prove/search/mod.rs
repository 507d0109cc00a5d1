//! The search for a certificate. It may guess, since the checker believes nothing that it says.

pub(crate) mod candidates;
mod certify;
pub(super) mod gram;
mod linear;
mod pool;
mod region;
mod rules;
mod sample;
mod work;

use pool::Terms;
use region::Region;
pub(crate) use work::Work;

use super::Obstacle;
use super::algebra::Ratio;
use super::certificate::{Argument, Certificate, Combination, Sign, Split, Term};
use super::check::Theorem;
use super::fact::Fact;
use super::model::{Atom, Goal, Model, Premise, Sense, Source, Symbol};
use crate::language::assignments;

/// The splits on the sign of a polynomial that may lie within each other.
const MAX_SPLITS: usize = 5;

/// The cases of any kind.
const MAX_CASES: usize = 200;

/// Past this many points, Euclidean forms are too dense for the linear program.
const MAX_EUCLIDEAN_POINTS: usize = 14;

/// Up to this many, it goes first, since its proofs are the shorter.
const FEW_POINTS: usize = 3;

/// Proves the goals of `model`, or of the same with more points, which is better than a proof by cases.
pub(super) fn prove(model: Model, work: &Work) -> Result<Theorem, Obstacle> {
    match candidates::with_more_points(&model).filter(|larger| obligations(larger, work).is_some()) {
        // Without the Moreau envelope, what is found under noise holds for only some step sizes.
        Some(larger) if model.averages && larger.steps[model.steps.len()].is_prox => {
            prove_as_given(larger, MAX_SPLITS, work)
        }
        Some(larger) => prove_as_given(model, 0, work).or_else(|_| prove_as_given(larger, MAX_SPLITS, work)),
        None => prove_as_given(model, MAX_SPLITS, work),
    }
}

/// Whether no case is found in which the premises hold.
pub(super) fn is_vacuous(model: &Model, work: &Work) -> bool {
    let is_assumed = |premise: &Premise| {
        matches!(premise.source, Source::Assumption(_)) && premise.form.as_scalar().is_none()
    };
    let absurd = Goal { form: Ratio::from(-1).into(), is_strict: false, ..model.goals[0].clone() };
    let has_samples = Region::new(model.symbols.len(), &model.premises, work)
        .is_some_and(|region| !region.samples.is_empty() || !region.edges.is_empty());
    !has_samples
        || ((!model.equations.is_empty() || model.premises.iter().any(is_assumed))
            && Prover { model, goal: &absurd, splits: 2, work }.argue(&model.premises).is_some())
}

fn prove_as_given(model: Model, splits: usize, work: &Work) -> Result<Theorem, Obstacle> {
    let failure = |goal: &Goal| {
        let relation = &model.program.conclusions[goal.conclusion];
        let used = model.program.schedule(&[relation.left, relation.right]);
        if let Some(&node) = model.opaque.iter().rfind(|node| used.contains(node)) {
            return model.unknown(node);
        }
        let horizon = assignments(model.program.horizon.iter().map(|(name, value)| (name, *value)));
        Obstacle::NotFound { comparison: super::written::comparison(relation), horizon }
    };
    let obligations =
        obligations(&model, work).ok_or_else(|| Obstacle::OutsideDomain("F, omega or a step".to_owned()))?;
    let argument = |goal| {
        Prover { model: &model, goal, splits, work }.argue(&model.premises).ok_or_else(|| failure(goal))
    };
    let arguments = model.goals.iter().map(argument).collect::<Result<_, _>>()?;
    Theorem::check(model, Certificate { obligations, arguments })
        .map_err(|flaw| Obstacle::Rejected(format!("{flaw:?}")))
}

fn obligations(model: &Model, work: &Work) -> Option<Vec<Sign>> {
    if model.obligations.is_empty() {
        return Some(Vec::new());
    }
    let region = Region::new(model.symbols.len(), &model.premises, work)?;
    model
        .obligations
        .iter()
        .map(|(value, sense)| Some(region.sign(value, *sense == Sense::Positive)?.sign))
        .collect()
}

/// The search for one goal.
struct Prover<'a> {
    model: &'a Model,
    goal: &'a Goal,
    /// How many splits on a polynomial may lie within each other.
    splits: usize,
    work: &'a Work<'a>,
}

/// Why multipliers make no proof on a region: a polynomial whose sign or zeros are in the way, if one is.
type Doubt = Option<Split>;

impl Prover<'_> {
    fn argue(&self, premises: &[Premise]) -> Option<Argument> {
        let region = Region::new(self.model.symbols.len(), premises, self.work)?;
        if region.samples.is_empty() {
            return self.argue_without_samples(premises, &region);
        }
        let doubt = match self.combine(premises, &region) {
            Ok(combination) => return Some(Argument::Sum(combination)),
            Err(doubt) => doubt,
        };
        let is_choice = |case: &&Premise| self.model.premises.iter().any(|known| known.form == case.form);
        let depth = premises[self.model.premises.len()..].iter().filter(|case| !is_choice(case)).count();
        let choice = self.open_choice(premises, doubt.as_ref());
        let split = choice
            .or(doubt
                .filter(|_| depth < self.splits && premises.len() < self.model.premises.len() + MAX_CASES))?;
        self.by_cases(premises, split)
    }

    /// The region is empty, or lies in the boundary of a constraint.
    fn argue_without_samples(&self, premises: &[Premise], region: &Region) -> Option<Argument> {
        if let Some(sign) = region.edges.is_empty().then(|| region.absurdity()).flatten() {
            let term = Term { fact: Fact::One, is_averaged: false, multiplier: 0.into(), sign: Some(sign) };
            return Some(Argument::Sum(Combination {
                is_absurd: true,
                terms: vec![term],
                divisors: Vec::new(),
            }));
        }
        match self.by_sign(premises, region) {
            Ok(combination) => Some(Argument::Sum(combination)),
            Err(_) if premises.len() >= self.model.premises.len() + MAX_CASES => None,
            Err(_) => self.by_cases(premises, Split::Zero(region.tight_constraint()?)),
        }
    }

    /// The second case is the one in doubt, so a false claim fails sooner there.
    fn by_cases(&self, premises: &[Premise], split: Split) -> Option<Argument> {
        let [first, second] = split.hypotheses(self.model)?;
        let second = self.argue(&[premises, &[second]].concat())?;
        Some(Argument::Cases(split, [self.argue(&[premises, &[first]].concat())?, second].into()))
    }

    /// A goal about the scalars alone.
    fn by_sign(&self, premises: &[Premise], region: &Region) -> Result<Combination, Doubt> {
        let scalar = self.goal.form.get(&Atom::One).map(|rest| ((Fact::One, false), rest.clone()));
        self.certify(premises, region, scalar.into_iter().collect(), false)
    }

    /// The outermost `abs`, `min` or `max` that is not yet decided, and may be what is in the way: a sign that
    /// is in doubt depends only on those among the symbols.
    fn open_choice(&self, premises: &[Premise], doubt: Option<&Split>) -> Option<Split> {
        let cases = &premises[self.model.premises.len()..];
        let is_open = |&index: &usize| {
            let choice = &self.model.choices[index];
            let is_decided =
                choice.bounds.iter().any(|&bound| cases.iter().any(|case| case.form == premises[bound].form));
            !is_decided && (doubt.is_none() || self.model.values[choice.node.0].as_scalar().is_some())
        };
        (0..self.model.choices.len()).rev().find(is_open).map(Split::Choice)
    }

    /// One combination for the whole region.
    fn combine(&self, premises: &[Premise], region: &Region) -> Result<Combination, Doubt> {
        let plain = self.by_sign(premises, region);
        if plain.is_ok() {
            return plain;
        }
        let (scope, points) = (self.model.scope, self.model.points.len());
        // With fixed steps the semidefinite program is complete, and the linear one would only take time.
        let mut sizes = self
            .model
            .points
            .iter()
            .flat_map(|point| point.vector.terms())
            .flat_map(|(_, size)| size.symbols());
        let is_fixed =
            scope.is_unconstrained() && sizes.all(|symbol| self.model.symbols[symbol] == Symbol::Ell);
        let linear = || self.combine_linearly(premises, region);
        let semidefinite = || self.combine_with_squares(premises, region);
        match points {
            _ if !scope.euclidean => linear(),
            _ if points > MAX_EUCLIDEAN_POINTS
                || (is_fixed && points > 2 * FEW_POINTS && !self.model.averages) =>
            {
                semidefinite().or(plain)
            }
            _ if points > FEW_POINTS => semidefinite().or_else(|doubt| linear().map_err(|own| own.or(doubt))),
            _ => linear().or_else(|doubt| semidefinite().map_err(|own| doubt.or(own))),
        }
    }

    /// By a semidefinite program, which may leave any sum of squares.
    fn combine_with_squares(&self, premises: &[Premise], region: &Region) -> Result<Combination, Doubt> {
        self.work.spend(20 * self.model.points.len().pow(2)).ok_or(None)?;
        let (is_averaged, mut terms) =
            (self.model.averages && self.model.is_certain(&self.goal.form), Terms::new());
        for (fact, multiplier) in
            gram::search(self.model, premises, self.goal, region, self.work.cancel).ok_or(None)?
        {
            let total = terms.entry((fact, is_averaged)).or_default();
            *total = &*total + &multiplier;
        }
        self.certify(premises, region, terms, false)
    }
}
