//! The search for a certificate. It may guess, since the checker believes nothing that it says.

pub(crate) mod candidates;
pub(super) mod gram;
mod pool;
mod region;
mod rules;
mod sample;
mod work;

use std::collections::BTreeSet;

use pool::{Miss, Pool, Terms};
use region::Region;
use rules::Rule;
pub(crate) use work::Work;

use super::Obstacle;
use super::algebra::{Polynomial, Ratio};
use super::certificate::{Argument, Certificate, Combination, Split, Term};
use super::check::Theorem;
use super::fact::Fact;
use super::model::{Form, Goal, Model, Premise, Sense, Source, Symbol};
use crate::language::{Op, Property, assignments};

/// The values of the symbols at which one region is tried before it is split.
const MAX_SAMPLES: usize = 4;

/// The splits on the sign of a polynomial that may lie within each other.
const MAX_SPLITS: usize = 5;

/// Past this many points, Euclidean forms are too dense for the linear program.
const MAX_EUCLIDEAN_POINTS: usize = 14;

/// Up to this many, it goes first, since its proofs are the shorter.
const FEW_POINTS: usize = 3;

/// Proves the goals of `model`, or of the same with more points.
pub(super) fn prove(model: Model, work: &Work) -> Result<Theorem, Obstacle> {
    let larger = with_prox_points(&model);
    prove_as_given(model, work)
        .or_else(|obstacle| larger.and_then(|model| prove_as_given(model, work).ok()).ok_or(obstacle))
}

/// Whether no case is found in which the premises hold.
pub(super) fn is_vacuous(model: &Model, work: &Work) -> bool {
    let is_assumed = |premise: &Premise| {
        matches!(premise.source, Source::Assumption(_)) && premise.form.as_scalar().is_none()
    };
    let absurd = Goal { form: Ratio::from(-1).into(), is_strict: false, ..model.goals[0].clone() };
    let has_samples = Region::new(model.symbols.len(), &model.premises, work)
        .is_some_and(|region| !region.samples.is_empty());
    !has_samples
        || ((!model.equations.is_empty() || model.premises.iter().any(is_assumed))
            && Prover { model, goal: &absurd, work }.argue(&model.premises).is_some())
}

fn prove_as_given(model: Model, work: &Work) -> Result<Theorem, Obstacle> {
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
    let argument =
        |goal| Prover { model: &model, goal, work }.argue(&model.premises).ok_or_else(|| failure(goal));
    let arguments = model.goals.iter().map(argument).collect::<Result<_, _>>()?;
    Theorem::check(model, Certificate { obligations, arguments })
        .map_err(|flaw| Obstacle::Rejected(format!("{flaw:?}")))
}

fn obligations(model: &Model, work: &Work) -> Option<Vec<super::certificate::Sign>> {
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

/// A bound on a sum of envelopes goes through the Moreau envelope at each iterate, which the claim need not name.
/// Its ρ is that of the claim's own prox points, or else ℓ less than the envelopes'.
fn with_prox_points(model: &Model) -> Option<Model> {
    let ell = model.ell.as_ref().filter(|_| model.program.uses(|op| op == Op::Envelope))?;
    let envelopes = || model.program.nodes.iter().filter(|node| node.op == Op::Envelope);
    let rho = match model.steps.iter().find(|step| step.is_prox) {
        Some(step) => Ratio::from(1).over(&step.eta)?,
        None => &model.values[envelopes().next()?.operands[2].0].as_scalar()? - ell,
    };
    let mut larger = model.clone();
    for node in envelopes() {
        larger.add_prox(
            model.values.get(node.operands[0].0).and_then(|at| model.find_point(at.as_vector()?))?,
            &rho,
        )?;
    }
    (larger.points.len() > model.points.len()).then_some(larger)
}

/// The search for one goal.
struct Prover<'a> {
    model: &'a Model,
    goal: &'a Goal,
    work: &'a Work<'a>,
}

/// Why multipliers make no proof on a region: a polynomial whose sign or zeros are in the way, if one is.
type Doubt = Option<Split>;

impl Prover<'_> {
    fn argue(&self, premises: &[Premise]) -> Option<Argument> {
        let region = Region::new(self.model.symbols.len(), premises, self.work)?;
        if region.samples.is_empty() {
            let term = Term {
                fact: Fact::One,
                is_averaged: false,
                multiplier: 0.into(),
                sign: Some(region.absurdity()?),
            };
            return Some(Argument::Sum(Combination {
                is_absurd: true,
                terms: vec![term],
                divisors: Vec::new(),
            }));
        }
        let doubt = match self.combine(premises, &region) {
            Ok(combination) => return Some(Argument::Sum(combination)),
            Err(doubt) => doubt,
        };
        let depth = premises[self.model.premises.len()..].len();
        let choice = self.open_choice(premises, doubt.as_ref());
        let split = choice.or(doubt.filter(|_| depth < MAX_SPLITS + self.model.choices.len()))?;
        // The second case is the one in doubt, so a false claim fails sooner there.
        let [first, second] = split.hypotheses(self.model)?;
        let second = self.argue(&[premises, &[second]].concat())?;
        Some(Argument::Cases(split, [self.argue(&[premises, &[first]].concat())?, second].into()))
    }

    /// The outermost `abs`, `min` or `max` that is not yet decided, and may be what is in the way.
    fn open_choice(&self, premises: &[Premise], doubt: Option<&Split>) -> Option<Split> {
        let cases = &premises[self.model.premises.len()..];
        let is_open = |&index: &usize| {
            let choice = &self.model.choices[index];
            let is_decided =
                choice.bounds.iter().any(|&bound| cases.iter().any(|case| case.form == premises[bound].form));
            let is_involved = match doubt {
                Some(Split::Sign(value) | Split::Zero(value)) => value
                    .symbols()
                    .iter()
                    .any(|&symbol| self.model.symbols[symbol] == Symbol::Node(choice.node)),
                Some(Split::Choice(_)) | None => true,
            };
            is_involved && !is_decided
        };
        (0..self.model.choices.len()).rev().find(is_open).map(Split::Choice)
    }

    /// One combination for the whole region.
    fn combine(&self, premises: &[Premise], region: &Region) -> Result<Combination, Doubt> {
        let scalar =
            self.goal.form.get(&super::model::Atom::One).map(|rest| ((Fact::One, false), rest.clone()));
        let plain = self.certify(premises, region, scalar.into_iter().collect(), false);
        if plain.is_ok() {
            return plain;
        }
        let (scope, points) = (self.model.scope, self.model.points.len());
        let linear = || self.combine_linearly(premises, region);
        let semidefinite = || self.combine_with_squares(premises, region);
        match points {
            _ if !scope.euclidean => linear(),
            _ if points > MAX_EUCLIDEAN_POINTS => semidefinite().or(plain),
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

    /// By a linear program.
    fn combine_linearly(&self, premises: &[Premise], region: &Region) -> Result<Combination, Doubt> {
        let mut pool = Pool::new(self.model, premises, !self.model.is_certain(&self.goal.form), self.work)
            .ok_or(None)?;
        // The claim's own norms are symbols, but a proof is simpler if it needs their squares alone.
        let in_goal: BTreeSet<usize> =
            self.goal.form.terms().flat_map(|(_, value)| value.symbols()).collect();
        let is_idle = |symbol: &usize| {
            matches!(self.model.symbols[*symbol], Symbol::Length(..)) && !in_goal.contains(symbol)
        };
        if let Some(mut smaller) = pool.without(&(0..self.model.symbols.len()).filter(is_idle).collect())
            && let Ok(combination) = self.sample(&mut smaller, premises, region, &in_goal)
        {
            return Ok(combination);
        }
        self.sample(&mut pool, premises, region, &in_goal)
    }

    /// Solves at one sample, and then at one where those multipliers go wrong.
    fn sample(
        &self,
        pool: &mut Pool,
        premises: &[Premise],
        region: &Region,
        in_goal: &BTreeSet<usize>,
    ) -> Result<Combination, Doubt> {
        if let Some(terms) = self.from_extremes(pool, premises, region, in_goal)
            && let Ok(combination) = self.certify(premises, region, terms, false)
        {
            return Ok(combination);
        }
        let (mut untried, mut doubt): (Vec<&Vec<f64>>, Doubt) = (region.samples.iter().collect(), None);
        let mut next = 0;
        for _ in 0..MAX_SAMPLES.min(untried.len()) {
            let sample = untried.remove(next);
            let (terms, is_absurd) = match pool.solve(&self.goal.form, &region.rules, sample) {
                Err(Miss::Infeasible) if premises.iter().all(|known| known.form.as_scalar().is_some()) => {
                    return Err(None);
                }
                Err(Miss::Infeasible) => (pool.contradict(&region.rules, sample), true),
                terms => (terms, false),
            };
            next = match terms {
                Err(Miss::Infeasible) => return Err(None),
                Err(Miss::Unlifted) => 0,
                Ok(terms) => {
                    let signed = terms.iter().filter(|((fact, _), _)| {
                        fact.statement(self.model, premises).is_some_and(|(_, sense)| sense != Sense::Zero)
                    });
                    let signed: Vec<Ratio> = signed.map(|(_, multiplier)| multiplier.clone()).collect();
                    match self.certify(premises, region, terms, is_absurd) {
                        Ok(combination) => return Ok(combination),
                        Err(own) => doubt = doubt.or(own),
                    }
                    let is_wrong =
                        |sample: &&Vec<f64>| signed.iter().any(|value| value.estimate(sample) < 0.0);
                    untried.iter().position(is_wrong).unwrap_or(0)
                }
            };
        }
        Err(doubt)
    }

    /// A constant of a class that the goal does not mention may as well be as bad as the assumptions allow, as in
    /// μ = 0 and ℓ = 1/η. This proves that case, and then the difference that the true constants make.
    fn from_extremes(
        &self,
        pool: &mut Pool,
        premises: &[Premise],
        region: &Region,
        in_goal: &BTreeSet<usize>,
    ) -> Option<Terms> {
        let (model, usual) = (self.model, &region.samples[0]);
        let declared =
            model.classes.iter().flat_map(|(_, class)| &class.properties).map(|(property, value)| {
                (value, matches!(property, Property::Smooth | Property::Lipschitz | Property::BoundedSlope))
            });
        let constants = model.mu.iter().map(|mu| (mu, false)).chain(model.ell.iter().map(|ell| (ell, true)));
        let (mut rules, mut sample, mut taken) = (region.rules.clone(), usual.clone(), in_goal.clone());
        taken.extend(model.steps.iter().flat_map(|step| step.eta.symbols()));
        taken.extend(
            model.points.iter().flat_map(|point| point.vector.terms()).flat_map(|(_, value)| value.symbols()),
        );
        taken.extend(rules.0.iter().flat_map(|rule| rule.polynomial.symbols()));
        for (constant, is_upper) in constants.chain(declared) {
            let Some(symbol) = constant
                .symbols()
                .pop_first()
                .filter(|&s| *constant == Ratio::symbol(s) && !taken.contains(&s))
            else {
                continue;
            };
            let bounds =
                region.constraints.iter().filter(|(_, shown)| !shown.is_positive).filter_map(|(known, _)| {
                    let [rest, slope] = &known.coefficients(symbol)[..] else { return None };
                    let (rest, slope) = (rest.estimate(&sample).0, slope.estimate(&sample).0);
                    ((slope < 0.0) == is_upper).then_some((known, -rest / slope))
                });
            let distance = |bound: f64| (bound - sample[symbol]).abs();
            if let Some((known, bound)) = bounds.min_by(|a, b| distance(a.1).total_cmp(&distance(b.1))) {
                sample[symbol] = bound;
                taken.extend(known.symbols());
                rules.0.insert(0, Rule { symbol, polynomial: known.clone(), cofactors: Default::default() });
            }
        }
        let mut terms = (rules.0.len() > region.rules.0.len())
            .then(|| pool.solve(&self.goal.form, &rules, &sample).ok())??;
        terms.retain(|(fact, _), _| !candidates::is_slack(fact));
        let rest = self.goal.form.clone() - self.sum(premises, &terms)?;
        for (fact, multiplier) in pool.solve(&rest, &region.rules, usual).ok()? {
            let total = terms.entry(fact).or_default();
            *total = &*total + &multiplier;
        }
        Some(terms)
    }

    fn sum(&self, premises: &[Premise], terms: &Terms) -> Option<Form> {
        terms.iter().try_fold(Form::default(), |mut sum, ((fact, is_averaged), multiplier)| {
            let (form, _) = fact.statement(self.model, premises)?;
            sum.add_multiple(multiplier, &if *is_averaged { self.model.mean(&form) } else { form });
            Some(sum)
        })
    }

    /// Completes multipliers to a combination: the multiples of equations that make the identity exact, the
    /// signs, and the divisors.
    fn certify(
        &self,
        premises: &[Premise],
        region: &Region,
        mut terms: Terms,
        is_absurd: bool,
    ) -> Result<Combination, Doubt> {
        let target = if is_absurd { Form::default() } else { self.goal.form.clone() };
        for (atom, value) in (target - self.sum(premises, &terms).ok_or(None)?).terms() {
            let (_, cofactors) = Some(region.rules.divide(&value.numerator()))
                .filter(|(rest, _)| rest.is_zero())
                .ok_or(None)?;
            for (&premise, cofactor) in cofactors.terms() {
                let multiplier = cofactor.over(&value.denominator().into()).ok_or(None)?;
                terms.insert((Fact::Multiple { premise, atom: atom.clone() }, false), multiplier);
            }
        }
        let mut combination = Combination { is_absurd, ..Combination::default() };
        let (mut denominators, mut needs_positive, mut weak) =
            (BTreeSet::new(), is_absurd || self.goal.is_strict, None);
        for ((fact, is_averaged), multiplier) in
            terms.into_iter().filter(|(_, multiplier)| !multiplier.is_zero())
        {
            let (_, sense) = fact.statement(self.model, premises).ok_or(None)?;
            denominators.extend(fact.parameters().into_iter().map(Ratio::denominator));
            let mut sign = None;
            if sense == Sense::Zero {
                denominators.insert(multiplier.denominator());
            } else if needs_positive && sense == Sense::Positive {
                sign = region.sign(&multiplier, true);
                needs_positive = sign.is_none();
                weak = Some(multiplier.numerator());
            }
            if sense != Sense::Zero && sign.is_none() {
                let doubt = || {
                    in_the_way(region, &multiplier.denominator(), true)
                        .or_else(|| in_the_way(region, &multiplier.numerator(), false))
                };
                sign = Some(region.sign(&multiplier, false).ok_or_else(doubt)?);
            }
            combination.terms.push(Term {
                fact,
                is_averaged,
                multiplier,
                sign: sign.map(|shown| shown.sign),
            });
        }
        for q in denominators.iter().filter(|q| q.as_number().is_none()) {
            let vanishing =
                || q.factors().1.into_iter().find(|factor| region.divisor(factor).is_none()).map(Split::Zero);
            combination.divisors.push(region.divisor(q).ok_or_else(vanishing)?);
        }
        if needs_positive {
            Err(weak.and_then(|value| in_the_way(region, &value, true)))
        } else {
            Ok(combination)
        }
    }
}

/// The split on a factor of `value` whose sign is not known, or that may be zero although it must not.
fn in_the_way(region: &Region, value: &Polynomial, must_not_vanish: bool) -> Doubt {
    value.factors().1.into_iter().find_map(|factor| {
        let usual = if factor.estimate(&region.samples[0]).0 < 0.0 { -&factor } else { factor };
        if region.sign(&usual.clone().into(), false).is_none() {
            return Some(Split::Sign(if must_not_vanish { -&usual } else { usual }));
        }
        (must_not_vanish && region.divisor(&usual).is_none()).then_some(Split::Zero(usual))
    })
}
