//! The sharp value by trial: with the prover from one side, and with the search from the other.

use rug::Rational;

use super::{Bracket, CLOSE, simplest_near, size};
use crate::claim::{ClaimError, Example, Judge, Outcome};
use crate::prove::Obstacle;
use crate::sdp::{Float, rounded, simplest_between};

/// Calls of the prover, and searches. A search that finds nothing takes seconds, so few of those are allowed.
const MAX_PROOFS: usize = 48;
const MAX_SEARCHES: usize = 24;
const MAX_SURVIVALS: usize = 4;

fn distance(a: &Rational, b: &Rational) -> f64 {
    (a.clone() - b).to_f64().abs() / size(a)
}

/// A simple fraction near the middle of two values: by their magnitudes, if those are far apart.
fn between(a: &Rational, b: &Rational) -> Rational {
    let (low, high) = (a.min(b), a.max(b));
    let [small, large] = [low, high].map(Rational::to_f64);
    if small * large > 0.0 && !(1e-2..1e2).contains(&(small / large)) {
        return simplest_near(&(small * large).sqrt().copysign(small).to_rational(), [-0.5, 0.5]);
    }
    let third = (high.clone() - low) / 3_u8;
    simplest_between(&(low.clone() + &third), &(high.clone() - third))
}

impl Bracket<'_> {
    pub(super) fn by_bisection(&mut self) -> Result<(), ClaimError> {
        let mut survivor = None;
        if self.fails().is_none() || self.easier.is_none() {
            survivor = self.orient()?;
        }
        self.lower_the_proof()?;
        self.raise_the_counterexample(survivor)
    }

    /// Whether the prover could do better at another value.
    fn is_within_reach(&self) -> bool {
        !self.is_cancelled()
            && matches!(self.best.obstacle, None | Some(Obstacle::NotFound { .. } | Obstacle::Vacuous))
    }

    /// Finds a value that fails and the way to those that do not. It gives one that survived, if it met any.
    fn orient(&mut self) -> Result<Option<Rational>, ClaimError> {
        let mut survivor = None;
        for value in self.probes() {
            if self.is_within_reach() && self.holds().is_none() && self.proves(&value)? {
                survivor = Some(value);
            } else if self.fails().is_none() || survivor.is_none() {
                survivor = if self.refutes(&value, 0.2)? { survivor } else { survivor.or(Some(value)) };
            }
            if let Some((fails, survivor)) = self.fails().zip(survivor.as_ref()) {
                self.easier.get_or_insert(if *survivor > fails { 1.0 } else { -1.0 });
            }
            if self.fails().is_some() && self.easier.is_some() {
                break;
            }
        }
        Ok(survivor.filter(|survivor| self.fails().is_some_and(|fails| self.is_easier(survivor, &fails))))
    }

    fn lower_the_proof(&mut self) -> Result<(), ClaimError> {
        let Some((fails, easier)) = self.fails().zip(self.easier) else { return Ok(()) };
        let mut floor = fails.clone();
        let end = [&self.bounds.low, &self.bounds.high][usize::from(easier > 0.0)]
            .as_ref()
            .map(|end| Rational::from(&end.value));
        let ladder = [1e-5, 1e-2, 1.0, 1e2, 1e6]
            .map(|reach| simplest_near(&fails, [easier * reach * 1e-4, easier * reach]));
        for value in ladder.into_iter().chain(end) {
            if !self.is_within_reach()
                || self.holds().is_some_and(|holds| !self.is_easier(&holds, &value))
                || self.proves(&value)?
            {
                break;
            }
            floor = value;
        }
        for _ in 0..MAX_PROOFS {
            let Some(holds) =
                self.holds().filter(|holds| self.is_easier(holds, &floor) && !self.is_cancelled())
            else {
                break;
            };
            // A simple fraction is often the sharp value itself, which one failure just beside it confirms.
            let beside = simplest_near(&holds, [-easier * CLOSE / 2.0, -easier * CLOSE / 4.0]);
            let is_simple =
                *holds.denom() < 1000 && distance(&holds, &floor) < 0.1 && !self.unproved.contains(&beside);
            let value = if is_simple { beside } else { between(&holds, &floor) };
            if distance(&holds, &floor) <= CLOSE / 2.0 {
                let simplest = simplest_between((&holds).min(&floor), (&holds).max(&floor));
                return self.proves(&simplest).map(drop);
            }
            if !self.proves(&value)? {
                floor = value;
            }
        }
        Ok(())
    }

    fn raise_the_counterexample(&mut self, survivor: Option<Rational>) -> Result<(), ClaimError> {
        let Some(easier) = self.easier else { return Ok(()) };
        let (mut ceiling, mut survivals, mut reach) = (self.holds().or(survivor), 0, 1.0);
        let mut next =
            self.holds().map(|holds| simplest_near(&holds, [-easier * CLOSE * 0.9, -easier * CLOSE * 0.5]));
        for _ in 0..MAX_SEARCHES {
            let Some(fails) = self.fails().filter(|_| !self.is_closed() && !self.is_cancelled()) else {
                break;
            };
            if survivals == MAX_SURVIVALS
                || ceiling.as_ref().is_some_and(|ceiling| distance(ceiling, &fails) <= 10.0 * CLOSE)
            {
                break;
            }
            let stride = simplest_near(&fails, [easier * reach * 0.5, easier * reach]);
            let value = next.take().unwrap_or_else(|| match &ceiling {
                Some(ceiling) if !self.is_easier(ceiling, &stride) => between(ceiling, &fails),
                _ => stride,
            });
            if self.admits(&value) && self.refutes(&value, 0.5)? {
                reach *= 8.0;
            } else {
                // If the tightest case has carried the failure further, it may be all but sharp.
                reach = if self.fails() == Some(fails) { reach } else { 1e-4 };
                survivals += usize::from(self.admits(&value));
                ceiling = Some(value);
            }
        }
        Ok(())
    }

    /// Whether a search with this share of the effort refutes the claim at `value`. The cases that it ends with are
    /// tried at other values too.
    fn refutes(&mut self, value: &Rational, share: f64) -> Result<bool, ClaimError> {
        let search = crate::search::Search { effort: self.search.effort * share, ..self.search.clone() };
        let report = search.run_in(&self.claim_at(value)?, &self.settings)?;
        if let Some(witness) = &report.witness {
            self.record(value, witness.clone());
            self.stretch(witness, value.clone())?;
        } else if let Some(fails) = self.fails() {
            report.tightest.iter().try_for_each(|example| self.stretch(example, fails.clone()))?;
        }
        Ok(report.witness.is_some())
    }

    /// If the case of `example` fails at `from`, finds the easiest value at which it still does.
    fn stretch(&mut self, example: &Example, mut from: Rational) -> Result<(), ClaimError> {
        let mut judge = Judge::new(self.claim, &example.setting).with_max_precision(512);
        let mut outcome = |own: &Self, value: &Rational| {
            own.admits(value).then(|| judge.judge(&own.with_value(&example.case, value).ok()?).ok()).flatten()
        };
        if outcome(self, &from) != Some(Outcome::Failed) {
            return Ok(());
        }
        let far = |way: f64, power: i32| from.clone() + (way * size(&from) * 4_f64.powi(power)).to_rational();
        let mut limit = |way: f64| {
            (-1..20)
                .map(|power| far(way, power))
                .map(|own| (outcome(self, &own), own))
                .find(|own| own.0 != Some(Outcome::Failed))
        };
        let (easier, mut limit) = match (self.easier, limit(1.0), limit(-1.0)) {
            (Some(1.0), Some((_, limit)), _) => (1.0, limit),
            (Some(-1.0), _, Some((_, limit))) => (-1.0, limit),
            // Without a way yet, it takes one on which the case comes to hold, if the other only leaves the interval.
            (None, Some((Some(Outcome::Held), limit)), None | Some((None, _))) => (1.0, limit),
            (None, None | Some((None, _)), Some((Some(Outcome::Held), limit))) => (-1.0, limit),
            _ => return Ok(()),
        };
        for _ in 0..60 {
            if distance(&limit, &from) < CLOSE / 8.0 {
                break;
            }
            let middle = between(&from, &limit);
            let is_near = |own: &Rational| distance(&middle, own) < distance(&middle, &from) / 4.0;
            let decimal = (1..30).map(|digits| rounded(&middle, digits)).find(is_near);
            let middle = decimal.unwrap_or_else(|| middle.clone());
            let end = if outcome(self, &middle) == Some(Outcome::Failed) { &mut from } else { &mut limit };
            *end = middle;
        }
        self.easier = Some(easier);
        if let Some(stretched) = Example::new(
            &self.claim_at(&from)?,
            &example.setting,
            self.with_value(&example.case, &from)?,
            None,
        ) {
            self.record(&from, stretched);
        }
        Ok(())
    }
}
