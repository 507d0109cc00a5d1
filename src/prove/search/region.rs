//! The region that the scalar premises describe, and the search for the sign of a function on it.
//!
//! A polynomial is shown nonnegative factor by factor, by dividing it by a constraint, by its Bernstein
//! coefficients between two bounds on a symbol, or by completing a square. Samples prune what is bound to fail.

use std::cell::{Cell, RefCell};
use std::collections::BTreeMap;

use super::rules::{Rules, divide};
use super::sample::{NOISE, samples};
use super::work::Work;
use crate::prove::algebra::{Polynomial, Ratio};
use crate::prove::certificate::Sign;
use crate::prove::model::{Premise, Sense};

/// The work that one question may take, and the depth to which it may go.
const QUESTION: usize = 100_000;
const MAX_DEPTH: usize = 60;

/// A sign, and whether the checker will find it positive.
#[derive(Clone)]
pub(super) struct Shown {
    pub sign: Sign,
    pub is_positive: bool,
}

impl Shown {
    fn number(value: rug::Rational) -> Self {
        Self { is_positive: value.is_positive(), sign: Sign::Number(value) }
    }

    fn weak(sign: Sign) -> Self {
        Self { sign, is_positive: false }
    }

    fn sum(terms: Vec<Self>) -> Self {
        let is_positive = terms.iter().any(|term| term.is_positive);
        Self::joined(terms, 0, Sign::Sum, is_positive)
    }

    fn product(factors: Vec<Self>) -> Self {
        let is_positive = factors.iter().all(|factor| factor.is_positive);
        Self::joined(factors, 1, Sign::Product, is_positive)
    }

    fn joined(parts: Vec<Self>, neutral: i32, join: fn(Vec<Sign>) -> Sign, is_positive: bool) -> Self {
        let matters = |sign: &Sign| !matches!(sign, Sign::Number(value) if *value == neutral);
        let mut signs: Vec<Sign> = parts.into_iter().map(|part| part.sign).filter(matters).collect();
        let sign =
            if signs.len() > 1 { join(signs) } else { signs.pop().unwrap_or(Sign::Number(neutral.into())) };
        Self { sign, is_positive }
    }

    fn over(self, divisor: Self) -> Self {
        if matches!(&divisor.sign, Sign::Number(value) if *value == 1) {
            return self;
        }
        Self { sign: Sign::Quotient([self.sign, divisor.sign].into()), ..self }
    }
}

pub(super) struct Region<'a> {
    pub rules: Rules,
    /// Samples of moderate size; none if it seems to be empty or thin.
    pub samples: Vec<Vec<f64>>,
    /// Samples at extreme scales and on its boundary, where a constant that is barely too strong shows.
    pub edges: Vec<Vec<f64>>,
    /// Polynomials that are not negative.
    pub constraints: Vec<(Polynomial, Shown)>,
    /// Polynomials that are not zero, each with a positive sign whose numerator it divides.
    nonzero: Vec<(Polynomial, Sign)>,
    premises: &'a [Premise],
    work: &'a Work<'a>,
    answers: RefCell<BTreeMap<(Polynomial, bool), Option<Shown>>>,

    depth: Cell<usize>,
}

impl<'a> Region<'a> {
    pub(super) fn new(symbols: usize, premises: &'a [Premise], work: &'a Work<'a>) -> Option<Self> {
        work.spend(1000 + 200 * symbols)?;
        let rules = Rules::new(premises)?;
        let (samples, edges) = samples(symbols, premises, &rules);
        let (constraints, nonzero, answers, depth) = Default::default();
        let mut region = Self {
            rules: Rules::default(),
            samples,
            edges,
            constraints,
            nonzero,
            premises,
            work,
            answers,
            depth,
        };
        let mut scalars: Vec<(usize, Ratio, Sense)> = (premises.iter().enumerate())
            .filter_map(|(i, known)| Some((i, known.form.as_scalar()?, known.sense)))
            .collect();
        for (index, value, _) in
            scalars.iter().filter(|(.., sense)| matches!(sense, Sense::Positive | Sense::Nonzero))
        {
            region.nonzero.push((value.numerator(), Sign::Premise(*index)));
        }
        // The signs of denominators follow from the simpler constraints.
        scalars.retain(|(.., sense)| matches!(sense, Sense::Nonnegative | Sense::Positive));
        scalars.sort_by_key(|(_, value, _)| value.denominator().size() + value.denominator().symbols().len());
        for (index, value, sense) in scalars {
            region.constrain(
                &value,
                Shown { sign: Sign::Premise(index), is_positive: sense == Sense::Positive },
            );
        }
        region.rules = rules;
        for (polynomial, shown) in region.constraints.clone() {
            let (rest, taken) = region.rules.divide(&polynomial);
            if let Some(zero) = (!taken.is_zero()).then(|| region.vanishing(-taken)).flatten() {
                let shown = Shown::sum(vec![shown, zero]);
                region.nonzero.extend(shown.is_positive.then(|| (rest.numerator(), shown.sign.clone())));
                region.constrain(&rest, shown);
            }
        }
        Some(region)
    }

    /// Adds the constraint that `value` is not negative, without its denominator and its factors of known sign.
    fn constrain(&mut self, value: &Ratio, shown: Shown) {
        let denominator = value.denominator();
        let square = || (&denominator * &denominator, Shown::weak(Sign::Square(denominator.clone())));
        let (scale, scale_shown) = self.definite(&denominator).unwrap_or_else(square);
        let (mut polynomial, mut shown) =
            ((value * &scale.into()).numerator(), Shown::product(vec![shown, scale_shown]));
        let factors = polynomial.factors().1;
        for factor in factors.iter().filter(|_| factors.len() > 1) {
            if let Some((signed, positive)) = self.signed(factor, true)
                && let Some(rest) = polynomial.divided(&signed)
            {
                (polynomial, shown) = (rest, shown.over(positive));
            }
        }
        let shown = self.strengthened(&polynomial, shown);
        let is_known = |(known, sign): &(Polynomial, Shown)| {
            *known == polynomial && sign.is_positive >= shown.is_positive
        };
        if !self.constraints.iter().any(is_known) {
            self.constraints.retain(|(known, _)| *known != polynomial);
            self.constraints.push((polynomial, shown));
            self.answers.get_mut().retain(|_, answer| answer.is_some());
        }
    }

    /// Shows that `value` is nonnegative, or positive.
    pub(super) fn sign(&self, value: &Ratio, is_strict: bool) -> Option<Shown> {
        self.ratio(value, is_strict)
    }

    /// A positive sign of q, −q or q².
    pub(super) fn divisor(&self, q: &Polynomial) -> Option<Sign> {
        self.definite(q).map(|(_, shown)| shown.sign)
    }

    /// A positive sign whose value is zero, which shows that the region is empty.
    pub(super) fn absurdity(&self) -> Option<Sign> {
        let constraints =
            self.constraints.iter().rev().map(|(value, shown)| (value.clone().into(), shown.clone()));
        let others = self.premises.iter().enumerate().rev().flat_map(|(index, premise)| {
            match (premise.form.as_scalar(), premise.sense) {
                (Some(value), Sense::Nonzero) => {
                    vec![(value.squared(), Shown { sign: Sign::Premise(index), is_positive: true })]
                }
                (Some(value), Sense::Zero) if value.as_number().is_some() => [1, -1]
                    .map(|by| (&value * &by.into(), Shown::weak(Sign::Multiple(index, by.into()))))
                    .to_vec(),
                _ => Vec::new(),
            }
        });
        constraints.chain(others).find_map(|(value, shown): (Ratio, Shown)| {
            let opposite = self.work.within(QUESTION / 10, || self.sign(&-value, !shown.is_positive))?;
            Some(Shown::sum(vec![shown, opposite]).sign)
        })
    }

    /// A constraint that is zero at every sample, although no equation says so.
    pub(super) fn tight_constraint(&self) -> Option<Polynomial> {
        let is_tight = |known: &&Polynomial| {
            let is_zero = |sample: &Vec<f64>| Ratio::from((*known).clone()).estimate(sample) == 0.0;
            self.edges.iter().all(is_zero) && !self.rules.divide(known).0.is_zero()
        };
        self.constraints
            .iter()
            .map(|(known, _)| known)
            .filter(|_| !self.edges.is_empty())
            .find(is_tight)
            .cloned()
    }

    /// Whether a sample shows that `value` can be negative.
    pub(super) fn goes_negative(&self, value: &Polynomial) -> bool {
        self.work.spend(4 * value.terms().len());
        let samples = self.samples.iter().chain(&self.edges);
        samples.map(|sample| value.estimate(sample)).any(|(value, size)| value < -10.0 * NOISE * size)
    }

    fn ratio(&self, value: &Ratio, is_strict: bool) -> Option<Shown> {
        if let Some(number) = value.as_number() {
            return self.polynomial(&number.clone().into(), is_strict);
        }
        let (scale, below) = self.definite(&value.denominator())?;
        Some(self.polynomial(&(value * &scale.into()).numerator(), is_strict)?.over(below))
    }

    /// Whichever of q and −q has a sign.
    fn signed(&self, q: &Polynomial, is_strict: bool) -> Option<(Polynomial, Shown)> {
        [q.clone(), -q]
            .into_iter()
            .find_map(|value| self.polynomial(&value, is_strict).map(|shown| (value, shown)))
    }

    /// Whichever of q, −q and q² is positive.
    fn definite(&self, q: &Polynomial) -> Option<(Polynomial, Shown)> {
        self.signed(q, true).or_else(|| self.square(q, true).map(|shown| (q * q, shown)))
    }

    fn square(&self, root: &Polynomial, is_strict: bool) -> Option<Shown> {
        let shown = self.strengthened(&(root * root), Shown::weak(Sign::Square(root.clone())));
        if shown.is_positive || !is_strict {
            return Some(shown);
        }
        self.signed(root, true).map(|(_, shown)| Shown::product(vec![shown.clone(), shown]))
    }

    /// Makes a sign positive if each factor of its value is known not to be zero.
    fn strengthened(&self, value: &Polynomial, shown: Shown) -> Shown {
        if shown.is_positive || value.is_zero() {
            return shown;
        }
        let (mut rest, mut multiples) = (value.clone(), Vec::new());
        for (nonzero, sign) in self.nonzero.iter().filter(|(nonzero, _)| !nonzero.is_zero()) {
            while let Some(common) = Some(rest.gcd(nonzero)).filter(|common| !common.is_number())
                && let Some(quotient) = rest.divided(&common)
            {
                rest = quotient;
                let square =
                    Sign::Factor([Sign::Square(common.clone()), Sign::Product(vec![sign.clone(); 2])].into());
                multiples.push(if common == *nonzero { sign.clone() } else { square });
            }
        }
        let sign = Sign::Factor([shown.sign.clone(), Sign::Product(multiples)].into());
        if rest.is_number() && sign.evaluate(self.premises).is_ok() {
            Shown { sign, is_positive: true }
        } else {
            shown
        }
    }

    /// A sign whose value is this combination of the premises that are zero.
    fn vanishing(&self, cofactors: super::rules::Cofactors) -> Option<Shown> {
        let term = |(&premise, factor): (&usize, &Ratio)| {
            let (scale, below) = self.definite(&factor.denominator())?;
            Some(Shown::weak(Sign::Multiple(premise, (factor * &scale.into()).numerator())).over(below))
        };
        cofactors.terms().map(term).collect::<Option<_>>().map(Shown::sum)
    }

    fn polynomial(&self, value: &Polynomial, is_strict: bool) -> Option<Shown> {
        let suffices = |shown: &Shown| shown.is_positive || !is_strict;
        if let Some(number) = value.as_number() {
            return (!number.is_negative()).then(|| Shown::number(number)).filter(suffices);
        }
        let key = (value.clone(), is_strict);
        if let Some(answer) = self.answers.borrow().get(&key) {
            return answer.clone();
        }
        if self.work.is_spent() || self.depth.get() > MAX_DEPTH || self.goes_negative(value) {
            return None;
        }
        // While a question is open it counts as failed, which cuts every cycle.
        self.answers.borrow_mut().insert(key.clone(), None);
        self.depth.set(self.depth.get() + 1);
        let methods = [
            Self::by_constraint,
            Self::by_rules,
            Self::by_factors,
            Self::by_terms,
            Self::by_division,
            Self::by_bernstein,
            Self::by_square,
            Self::by_conjugate,
            Self::by_margin,
        ];
        let answer = || methods.iter().find_map(|method| method(self, value, is_strict).filter(suffices));
        let answer = self.work.within(QUESTION, answer);
        self.depth.set(self.depth.get() - 1);
        // What failed inside a cycle, or for want of work, may succeed when it is asked for its own sake.
        if self.depth.get() == 0 {
            self.answers.borrow_mut().retain(|_, answer| answer.is_some());
        }
        if answer.is_some() || self.depth.get() == 0 {
            self.answers.borrow_mut().insert(key, answer.clone());
        }
        answer
    }

    /// A multiple of a constraint.
    fn by_constraint(&self, value: &Polynomial, is_strict: bool) -> Option<Shown> {
        self.constraints.iter().filter(|(known, _)| !known.is_number()).find_map(|(known, shown)| {
            let rest = value.divided(known).filter(|_| shown.is_positive || !is_strict)?;
            Some(Shown::product(vec![shown.clone(), self.polynomial(&rest, is_strict)?]))
        })
    }

    fn by_rules(&self, value: &Polynomial, is_strict: bool) -> Option<Shown> {
        let (rest, taken) = Some(self.rules.divide(value)).filter(|(_, taken)| !taken.is_zero())?;
        Some(Shown::sum(vec![self.ratio(&rest, is_strict)?, self.vanishing(taken)?]))
    }

    fn by_factors(&self, value: &Polynomial, is_strict: bool) -> Option<Shown> {
        let (mut content, mut factors) = Some(value.factors()).filter(|(_, factors)| factors.len() > 1)?;
        let mut parts = Vec::new();
        while let Some(factor) = factors.pop() {
            if let Some(twin) = factors.iter().position(|other| *other == factor) {
                parts.push(self.square(&factors.swap_remove(twin), is_strict)?);
            } else {
                let (signed, shown) = self.signed(&factor, is_strict)?;
                content *= if signed == factor { 1 } else { -1 };
                parts.push(shown);
            }
        }
        parts.push(self.polynomial(&content.into(), true)?);
        Some(Shown::product(parts))
    }

    fn by_terms(&self, value: &Polynomial, is_strict: bool) -> Option<Shown> {
        let terms: Vec<_> =
            value.terms().map(|(powers, c)| Polynomial::from_terms([(powers.to_vec(), c.clone())])).collect();
        if terms.len() == 1 || terms.iter().any(|term| self.goes_negative(term)) {
            return None;
        }
        let shown = |term| {
            is_strict.then(|| self.polynomial(term, true)).flatten().or_else(|| self.polynomial(term, false))
        };
        terms.iter().map(shown).collect::<Option<_>>().map(Shown::sum)
    }

    /// value = quotient·constraint + remainder.
    fn by_division(&self, value: &Polynomial, is_strict: bool) -> Option<Shown> {
        value.symbols().into_iter().rev().find_map(|symbol| {
            let divides = |(known, _): &&(Polynomial, Shown)| {
                (1..=value.degree(symbol)).contains(&known.degree(symbol))
            };
            self.constraints.iter().filter(divides).find_map(|(known, shown)| {
                self.work.spend(1)?;
                let (quotient, rest) = divide(value, known, symbol);
                if [&quotient, &rest]
                    .iter()
                    .any(|part| self.goes_negative(&(&part.numerator() * &part.denominator())))
                {
                    return None;
                }
                let with = |strict_rest: bool, strict_quotient: bool| {
                    let (quotient, rest) =
                        (self.ratio(&quotient, strict_quotient)?, self.ratio(&rest, strict_rest)?);
                    Some(Shown::sum(vec![Shown::product(vec![quotient, shown.clone()]), rest]))
                };
                (is_strict && shown.is_positive)
                    .then(|| with(false, true))
                    .flatten()
                    .or_else(|| with(is_strict, false))
            })
        })
    }

    /// For L ≤ s ≤ U, value·(U − L)ⁿ = Σ cₖ(s − L)ᵏ(U − s)ⁿ⁻ᵏ, where cₖ belongs to tᵏ in Σ aᵢ(L + Ut)ⁱ(1 + t)ⁿ⁻ⁱ.
    fn by_bernstein(&self, value: &Polynomial, _is_strict: bool) -> Option<Shown> {
        let between = |symbol: usize, low: &Ratio, high: &Ratio, degree: usize| {
            let times = |p: &[Ratio], a: &Ratio, b: &Ratio| -> Vec<Ratio> {
                let part = |k: Option<usize>, by| k.and_then(|k| p.get(k)).map_or(0.into(), |c| c * by);
                (0..=p.len()).map(|k| part(Some(k), a) + part(k.checked_sub(1), b)).collect()
            };
            self.work.spend(value.size() * degree * degree)?;
            let (one, mut coefficients) = (Ratio::from(1), vec![Ratio::default(); degree + 1]);
            for (i, a) in value.coefficients(symbol).into_iter().enumerate() {
                let term = (0..degree).fold(vec![a.into()], |p, k| {
                    if k < i { times(&p, low, high) } else { times(&p, &one, &one) }
                });
                coefficients.iter_mut().zip(term).for_each(|(sum, c)| *sum = &*sum + &c);
            }
            let coefficients: Vec<Shown> =
                coefficients.iter().map(|c| self.ratio(c, false)).collect::<Option<_>>()?;
            let (s, width) = (Ratio::symbol(symbol), self.ratio(&(high - low), true)?);
            let (above, below) = (self.ratio(&(&s - low), false)?, self.ratio(&(high - &s), false)?);
            let term = |(k, c)| {
                Shown::product([vec![c], vec![above.clone(); k], vec![below.clone(); degree - k]].concat())
            };
            Some(
                Shown::sum(coefficients.into_iter().enumerate().map(term).collect())
                    .over(Shown::product(vec![width; degree])),
            )
        };
        value.symbols().into_iter().rev().find_map(|symbol| {
            let (mut lows, mut highs) = (Vec::new(), Vec::new());
            for (known, _) in &self.constraints {
                if let [constant, slope] = &known.coefficients(symbol)[..] {
                    let bounds = if self.goes_negative(slope) { &mut highs } else { &mut lows };
                    bounds.extend(Ratio::from(-constant).over(&slope.clone().into()));
                }
            }
            let degree = value.degree(symbol);
            let degrees = if degree == 1 { vec![1] } else { vec![degree, 2 * degree + 2] };
            let mut pairs = lows.iter().flat_map(|low| highs.iter().map(move |high| (low, high)));
            pairs
                .find_map(|(low, high)| degrees.iter().find_map(|&degree| between(symbol, low, high, degree)))
        })
    }

    /// a·s²ᵏ + b·sʲ + … = (2a·sᵏ + b·sʲ⁻ᵏ)²/(4a) + …, for the leading term and the next if j ≥ k.
    fn by_square(&self, value: &Polynomial, is_strict: bool) -> Option<Shown> {
        value.symbols().into_iter().rev().filter(|&symbol| value.degree(symbol).is_multiple_of(2)).find_map(
            |symbol| {
                let (s, parts, half) =
                    (Polynomial::symbol(symbol), value.coefficients(symbol), value.degree(symbol) / 2);
                let twice = parts[2 * half].scaled(&2.into());
                let next = (half..2 * half).rev().find(|&j| !parts[j].is_zero()).unwrap_or(half);
                let root = &(&twice * &s.pow(half)) + &(&parts[next] * &s.pow(next - half));
                let scale = twice.scaled(&2.into());
                let (below, rest) = (self.polynomial(&scale, true)?, &(value * &scale) - &(&root * &root));
                Some(
                    Shown::sum(vec![Shown::weak(Sign::Square(root)), self.polynomial(&rest, is_strict)?])
                        .over(below),
                )
            },
        )
    }

    /// a + b·s for a square root s, whose product with a − b·s has none.
    fn by_conjugate(&self, value: &Polynomial, is_strict: bool) -> Option<Shown> {
        self.rules.0.iter().filter(|rule| rule.polynomial.degree(rule.symbol) == 2).find_map(|rule| {
            let [a, b] = &value.coefficients(rule.symbol)[..] else { return None };
            let (conjugate, below) = self.signed(&(a - &(b * &Polynomial::symbol(rule.symbol))), true)?;
            Some(self.by_rules(&(value * &conjugate), is_strict)?.over(below))
        })
    }

    /// Positive, as it is nonnegative and not zero, or stays nonnegative without a share of a positive term.
    fn by_margin(&self, value: &Polynomial, is_strict: bool) -> Option<Shown> {
        let shown = self.strengthened(value, is_strict.then(|| self.polynomial(value, false))??);
        if shown.is_positive {
            return Some(shown);
        }
        value.terms().filter(|(_, c)| c.is_positive()).take(2).find_map(|(powers, c)| {
            let margin = Polynomial::from_terms([(powers.to_vec(), c.clone() / 64)]);
            Some(Shown::sum(vec![
                self.polynomial(&margin, true)?,
                self.polynomial(&(value - &margin), false)?,
            ]))
        })
    }
}
