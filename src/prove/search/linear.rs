//! Where to solve the linear program, and on which facts, so that its multipliers hold on the whole region.

use std::collections::BTreeSet;

use rand::SeedableRng;
use rand::rngs::Xoshiro256PlusPlus;

use super::pool::{Miss, Pool, Terms};
use super::region::Region;
use super::rules::{Rule, Rules};
use super::{Doubt, Prover, candidates};
use crate::language::{Op, Property};
use crate::prove::algebra::Ratio;
use crate::prove::certificate::Combination;
use crate::prove::fact::Fact;
use crate::prove::model::{Form, Premise, Sense, Symbol};

/// The values of the symbols at which one region is tried before it is split.
const MAX_SAMPLES: usize = 5;

/// Up to this many points, so much work goes into shortening a proof.
const READABLE_POINTS: usize = 6;
const SHORTENING: usize = 300_000;

/// The search for one combination on one region.
struct Trial<'a, 'p, 'r> {
    prover: &'a Prover<'p>,
    premises: &'a [Premise],
    region: &'a Region<'r>,
    /// The symbols of the goal.
    mentioned: BTreeSet<usize>,
}

impl Prover<'_> {
    /// By a linear program: first on the facts that are likely to serve, and then on all.
    pub(super) fn combine_linearly(
        &self,
        premises: &[Premise],
        region: &Region,
    ) -> Result<Combination, Doubt> {
        let model = self.model;
        let mut pool =
            Pool::new(model, premises, !model.is_certain(&self.goal.form), self.work).ok_or(None)?;
        let mentioned: BTreeSet<usize> =
            self.goal.form.terms().flat_map(|(_, value)| value.symbols()).collect();
        // The claim's own norms are symbols, but a proof is simpler if it needs their squares alone.
        let is_idle = |symbol: &usize| {
            matches!(model.symbols[*symbol], Symbol::Length(..)) && !mentioned.contains(symbol)
        };
        let idle: BTreeSet<usize> = (0..model.symbols.len()).filter(is_idle).collect();
        let is_plain = |form: &Form| {
            idle.is_empty() || form.terms().all(|(_, value)| value.symbols().is_disjoint(&idle))
        };
        let is_lyapunov =
            model.steps.iter().any(|step| step.is_prox) && model.program.uses(|op| op == Op::Envelope);
        let likely =
            pool.narrowed(|fact, form| is_plain(form) && (!is_lyapunov || candidates::is_local(model, fact)));
        let trial = Trial { prover: self, premises, region, mentioned };
        match likely.map(|mut likely| trial.run(&mut likely)) {
            Some(Ok(combination)) => Ok(combination),
            Some(Err(Some(doubt))) => trial.run(&mut pool).map_err(|own| own.and(Some(doubt))),
            Some(Err(None)) | None => trial.run(&mut pool),
        }
    }
}

impl Trial<'_, '_, '_> {
    fn run(&self, pool: &mut Pool) -> Result<Combination, Doubt> {
        let begun = |(given, mut pool): (Terms, Pool)| self.complete(&given, &mut pool).ok();
        if let Some(combination) = self
            .with_worst_constants(pool)
            .and_then(begun)
            .or_else(|| self.with_equal_steps(pool).and_then(begun))
        {
            return Ok(combination);
        }
        self.complete(&Terms::new(), pool).map(|combination| self.shortened(combination, pool))
    }

    /// Finds the terms that are not `given`. It solves at one sample, and then at one where those multipliers go
    /// wrong, without the facts at fault if it can.
    fn complete(&self, given: &Terms, pool: &mut Pool) -> Result<Combination, Doubt> {
        let Self { prover, premises, region, .. } = *self;
        let target = prover.goal.form.clone() - prover.sum(premises, given).ok_or(None)?;
        let may_be_absurd = given.is_empty() && premises.iter().any(|known| known.form.as_scalar().is_none());
        let (mut next, mut doubt, mut has_missed) = (0, None, false);
        for _ in 0..MAX_SAMPLES {
            let sample = &region.samples[next % region.samples.len()];
            next += 1;
            let found =
                pool.solve(&target, &region.rules, sample).map(|terms| (terms, false)).or_else(|miss| {
                    let absurd = may_be_absurd.then(|| pool.contradict(&region.rules, sample).ok()).flatten();
                    absurd.map(|terms| (terms, true)).ok_or(miss)
                });
            let (mut terms, is_absurd) = match found {
                Ok(found) => found,
                Err(Miss::Infeasible) => return Err(None),
                Err(Miss::Unlifted) if std::mem::replace(&mut has_missed, true) => break,
                Err(Miss::Unlifted) => continue,
            };
            for (fact, multiplier) in given {
                let total = terms.entry(fact.clone()).or_default();
                *total = &*total + multiplier;
            }
            let is_wrong = |fact: &Fact, multiplier: &Ratio| {
                region.goes_negative(&(&multiplier.numerator() * &multiplier.denominator()))
                    && fact.statement(prover.model, premises).is_some_and(|(_, sense)| sense != Sense::Zero)
            };
            let wrong: Vec<_> =
                terms.iter().filter(|((fact, _), multiplier)| is_wrong(fact, multiplier)).collect();
            let fails_at =
                |sample: &Vec<f64>| wrong.iter().any(|(_, multiplier)| multiplier.estimate(sample) < 0.0);
            next = region.samples.iter().position(fails_at).unwrap_or(next);
            pool.avoid(wrong.iter().map(|((fact, _), _)| fact));
            // Multipliers that go wrong are certified only to learn where to split.
            if wrong.is_empty() || (doubt.is_none() && given.is_empty()) {
                let is_last = doubt.is_some();
                match prover.certify(premises, region, terms, is_absurd) {
                    Err(own) if is_last => return Err(own.or(doubt)),
                    Err(own) => doubt = own,
                    found => return found,
                }
            }
        }
        Err(doubt)
    }

    /// The proof with the fewest facts among a few more that it tries, where the model is small enough to be read.
    fn shortened(&self, mut best: Combination, pool: &mut Pool) -> Combination {
        let Self { prover, premises, region, .. } = *self;
        let count = |proof: &Combination| {
            proof.terms.iter().filter(|term| !matches!(term.fact, Fact::Multiple { .. })).count()
        };
        let is_readable = prover.model.points.len() <= READABLE_POINTS && !best.is_absurd;
        let tries = if is_readable { 2 * count(&best).saturating_sub(3) } else { 0 };
        let mut random = Xoshiro256PlusPlus::seed_from_u64(0);
        prover.work.within(SHORTENING, || {
            for sample in region.samples.iter().take(4).cycle().take(tries) {
                let shorter =
                    pool.shorten(count(&best), &prover.goal.form, &region.rules, sample, &mut random);
                if let Some(shorter) =
                    shorter.and_then(|terms| prover.certify(premises, region, terms, false).ok())
                {
                    best = shorter;
                }
            }
        });
        best
    }

    /// A constant of a class that the goal does not mention may as well be as bad as the assumptions allow, as in
    /// μ = 0 and ℓ = 1/η. The facts that prove that case leave only squares and divergences to be found.
    fn with_worst_constants<'p>(&self, pool: &mut Pool<'p>) -> Option<(Terms, Pool<'p>)> {
        let model = self.prover.model;
        let declared =
            model.classes.iter().flat_map(|(_, class)| &class.properties).map(|(property, value)| {
                (value, matches!(property, Property::Smooth | Property::Lipschitz | Property::BoundedSlope))
            });
        let constants = model.mu.iter().map(|mu| (mu, false)).chain(model.ell.iter().map(|ell| (ell, true)));
        let in_points = model.points.iter().flat_map(|point| point.vector.terms()).map(|(_, value)| value);
        let mut kept = self.mentioned.clone();
        kept.extend(model.steps.iter().map(|step| &step.eta).chain(in_points).flat_map(Ratio::symbols));
        let (rules, sample) = self.corner(constants.chain(declared), kept)?;
        let mut terms = pool.solve(&self.prover.goal.form, &rules, &sample).ok()?;
        terms.retain(|(fact, _), _| !candidates::is_slack(fact));
        Some((terms, pool.clone()))
    }

    /// Where the step sizes differ, a sum often telescopes with the weights that it has when all are as long as the first.
    fn with_equal_steps<'p>(&self, pool: &mut Pool<'p>) -> Option<(Terms, Pool<'p>)> {
        let steps = &self.prover.model.steps;
        let sizes: BTreeSet<usize> = steps.iter().filter_map(|step| as_symbol(&step.eta)).collect();
        let first = sizes.first().filter(|_| sizes.len() > 1)?;
        // The last size may weight the goal without being that of a step.
        let later: Vec<Ratio> = (first + 1..self.prover.model.symbols.len()).map(Ratio::symbol).collect();
        let (rules, sample) = self.corner(later.iter().map(|size| (size, true)), BTreeSet::new())?;
        let is_weighted = |fact: &Fact| matches!(fact, Fact::Optimality { step, .. } if as_symbol(&steps[*step].eta).is_some());
        let mut terms = pool.solve(&self.prover.goal.form, &rules, &sample).ok()?;
        terms.retain(|(fact, _), _| is_weighted(fact));
        Some((terms, pool.narrowed(|fact, _| !is_weighted(fact))?))
    }

    /// Moves each of these values that is a symbol, and not `kept`, up or down to its nearest closed bound. Gives
    /// the rules that hold there and a sample, if any moved.
    fn corner<'r>(
        &self,
        moves: impl Iterator<Item = (&'r Ratio, bool)>,
        mut kept: BTreeSet<usize>,
    ) -> Option<(Rules, Vec<f64>)> {
        let (mut rules, mut sample) = (self.region.rules.clone(), self.region.samples[0].clone());
        kept.extend(rules.0.iter().flat_map(|rule| rule.polynomial.symbols()));
        for (value, is_up) in moves {
            let Some(symbol) = as_symbol(value).filter(|symbol| !kept.contains(symbol)) else { continue };
            let closed = self.region.constraints.iter().filter(|(_, shown)| !shown.is_positive);
            let bounds = closed.filter_map(|(known, _)| {
                let [rest, slope] = &known.coefficients(symbol)[..] else { return None };
                let (rest, slope) = (rest.estimate(&sample).0, slope.estimate(&sample).0);
                ((slope < 0.0) == is_up).then_some((known, -rest / slope))
            });
            let distance = |bound: f64| (bound - sample[symbol]).abs();
            if let Some((known, bound)) = bounds.min_by(|a, b| distance(a.1).total_cmp(&distance(b.1))) {
                sample[symbol] = bound;
                kept.extend(known.symbols());
                rules.0.insert(0, Rule { symbol, polynomial: known.clone(), cofactors: Default::default() });
            }
        }
        (rules.0.len() > self.region.rules.0.len()).then_some((rules, sample))
    }
}

fn as_symbol(value: &Ratio) -> Option<usize> {
    value.symbols().pop_first().filter(|&symbol| *value == Ratio::symbol(symbol))
}
