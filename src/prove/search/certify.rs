//! From multipliers to a combination that the checker accepts, or to the split that it would take.

use std::collections::BTreeSet;

use super::pool::Terms;
use super::region::Region;
use super::{Doubt, Prover};
use crate::prove::algebra::{Polynomial, Ratio};
use crate::prove::certificate::{Combination, Split, Term};
use crate::prove::fact::Fact;
use crate::prove::model::{Form, Premise, Sense};

impl Prover<'_> {
    pub(super) fn sum(&self, premises: &[Premise], terms: &Terms) -> Option<Form> {
        terms.iter().try_fold(Form::default(), |mut sum, ((fact, is_averaged), multiplier)| {
            let (form, _) = fact.statement(self.model, premises)?;
            sum.add_multiple(multiplier, &if *is_averaged { self.model.mean(&form) } else { form });
            Some(sum)
        })
    }

    /// Completes multipliers to a combination: the multiples of equations that make the identity exact, the
    /// signs, and the divisors.
    pub(super) fn certify(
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
        for q in denominators.iter().filter(|q| !q.is_number()) {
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
        let usual = if factor.estimate(region.samples.first()?).0 < 0.0 { -&factor } else { factor };
        if region.sign(&usual.clone().into(), false).is_none() {
            return Some(Split::Sign(if must_not_vanish { -&usual } else { usual }));
        }
        (must_not_vanish && region.divisor(&usual).is_none()).then_some(Split::Zero(usual))
    })
}
