//! The checker against certificates that were tampered with or forged, and the algebra against evaluation.

use std::path::Path;
use std::sync::atomic::AtomicBool;

use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};
use rug::Rational;

use super::algebra::{Polynomial, Ratio};
use super::certificate::{Argument, Certificate, Combination, Sign, Split, Term};
use super::check::{Flaw, Theorem};
use super::fact::{Fact, Pairing};
use super::model::{Atom, Basis, Form, Model, PointId, Premise, Scope, Sense, Side, Source, Vector};
use super::search::{self, Work};
use crate::claim::Claim;

const GENERAL: Scope = Scope { euclidean: false, free: false, unregularised: false, strongly_convex: true };
const EUCLIDEAN: Scope = Scope { euclidean: true, ..GENERAL };

fn model(text: &str, scope: Scope) -> Model {
    let claim = Claim::from_toml(Path::new("claim.toml"), text).unwrap();
    Model::new(claim.first_program().clone(), scope, &claim.spec().set).unwrap()
}

fn number(value: i32) -> Sign {
    Sign::Number(value.into())
}

fn term(fact: Fact, multiplier: impl Into<Ratio>, sign: Option<Sign>) -> Term {
    Term { fact, is_averaged: false, multiplier: multiplier.into(), sign }
}

fn sum(terms: Vec<Term>) -> Combination {
    Combination { terms, ..Combination::default() }
}

fn flaw(model: &Model, argument: Argument) -> Option<Flaw> {
    Theorem::check(model.clone(), Certificate { obligations: Vec::new(), arguments: vec![argument] }).err()
}

/// Every way of changing one part of an argument so that it no longer shows its goal.
fn tamperings(argument: &Argument) -> Vec<Argument> {
    let combination = match argument {
        Argument::Sum(combination) => combination,
        Argument::Cases(split, cases) => {
            let [first, second] = &**cases;
            let firsts = tamperings(first).into_iter().map(|first| [first, second.clone()]);
            let seconds = tamperings(second).into_iter().map(|second| [first.clone(), second]);
            let all = firsts.chain(seconds).chain([[second.clone(), first.clone()]]);
            return all.map(|cases| Argument::Cases(split.clone(), cases.into())).collect();
        }
    };
    let mut all = Vec::new();
    let mut change = |edit: &dyn Fn(&mut Combination)| {
        let mut changed = combination.clone();
        edit(&mut changed);
        all.push(Argument::Sum(changed));
    };
    change(&|own| own.is_absurd = !own.is_absurd);
    (0..combination.divisors.len()).for_each(|index| change(&|own| drop(own.divisors.remove(index))));
    let nearly_one = Rational::from((1_000_000_001, 1_000_000_000));
    for (index, Term { fact, is_averaged, sign, .. }) in combination.terms.iter().enumerate() {
        change(&|own| drop(own.terms.remove(index)));
        change(&|own| {
            let own = &mut own.terms[index];
            own.multiplier = &own.multiplier * &nearly_one.clone().into();
            own.sign =
                own.sign.take().map(|sign| Sign::Product(vec![sign, Sign::Number(nearly_one.clone())]));
        });
        if let Some(sign) = sign {
            change(&|own| own.terms[index].sign = None);
            change(&|own| own.terms[index].sign = Some(Sign::Sum(vec![sign.clone(), number(1)])));
        }
        if *is_averaged {
            change(&|own| own.terms[index].is_averaged = false);
        }
        if let Fact::Upper(u, v) | Fact::Lower(u, v) | Fact::StrongConvexity(u, v) | Fact::Divergence(u, v) =
            *fact
        {
            change(&|own| own.terms[index].fact = Fact::Upper(v, u));
        }
    }
    all
}

#[test]
fn a_certificate_that_was_tampered_with_is_rejected() {
    let mut count = 0;
    for text in [
        include_str!("../../verify/claims/lyapunov-descent.toml"),
        include_str!("../../verify/claims/expected-descent.toml"),
        include_str!("../../verify/claims/sandwich.toml"),
        "claim = 'abs(dot(grad(x) - grad(y), x - y)) <= ell*(D(x, y) + D(y, x))'",
        "claim = 'sqrt(s)*sqrt(s)*D(x, y) + t > s*norm(x - y)^2/2'",
    ] {
        let cancel = AtomicBool::new(false);
        let theorem = search::prove(model(text, GENERAL), &Work::new(super::WORK, &cancel)).unwrap();
        for (goal, argument) in theorem.certificate().arguments.iter().enumerate() {
            for tampered in tamperings(argument) {
                let mut certificate = theorem.certificate().clone();
                certificate.arguments[goal] = tampered;
                assert!(
                    Theorem::check(theorem.model().clone(), certificate.clone()).is_err(),
                    "{certificate:?}"
                );
                count += 1;
            }
        }
    }
    println!("{count} tampered certificates were rejected");
    assert!(count > 150);
}

#[test]
fn a_sign_is_positive_only_where_its_shape_says_so() {
    let symbols = [0, 1, 2, 3].map(Ratio::symbol);
    let senses = [Sense::Nonnegative, Sense::Positive, Sense::Zero, Sense::Nonzero];
    let forms = symbols
        .iter()
        .cloned()
        .map(Form::from)
        .chain([Form::of(Atom::Dot(Basis::Slope(0), Basis::Slope(1))) + Form::of(Atom::One)]);
    let premises: Vec<Premise> = forms
        .zip(senses.into_iter().cycle())
        .map(|(form, sense)| Premise { form, sense, source: Source::Case })
        .collect();
    let ([a, b, c, d], of) = (&symbols, Sign::Premise);
    for (sign, expected) in [
        (number(0), Ok((0.into(), false))),
        (number(2), Ok((2.into(), true))),
        (number(-1), Err(Flaw::Sign)),
        (of(0), Ok((a.clone(), false))),
        (of(1), Ok((b.clone(), true))),
        (of(2), Ok((c.clone(), false))),
        (of(3), Ok((d * d, true))),
        (of(4), Err(Flaw::Citation)),
        (of(5), Err(Flaw::Citation)),
        (Sign::Multiple(2, (-1).into()), Ok((-c, false))),
        (Sign::Multiple(0, (-1).into()), Err(Flaw::Citation)),
        (Sign::Square(a.numerator()), Ok((a * a, false))),
        (Sign::Sum(Vec::new()), Ok((0.into(), false))),
        (Sign::Sum(vec![of(0), of(2)]), Ok((a + c, false))),
        (Sign::Sum(vec![of(1), of(0)]), Ok((a + b, true))),
        (Sign::Product(vec![of(0), of(1)]), Ok((a * b, false))),
        (Sign::Product(vec![of(1), of(1)]), Ok((b * b, true))),
        (Sign::Quotient([of(0), of(1)].into()), Ok((a.over(b).unwrap(), false))),
        (Sign::Quotient([of(1), of(0)].into()), Err(Flaw::Divisor)),
        (Sign::Factor([Sign::Square(d.numerator()), of(3)].into()), Ok((d * d, true))),
        (Sign::Factor([of(0), of(1)].into()), Err(Flaw::Sign)),
        (Sign::Factor([of(0), of(0)].into()), Err(Flaw::Sign)),
        (Sign::Factor([number(0), of(1)].into()), Err(Flaw::Sign)),
    ] {
        assert_eq!(sign.evaluate(&premises), expected, "{sign:?}");
    }
}

#[test]
fn a_forged_proof_of_a_false_claim_is_rejected() {
    let (x, y, a) = (PointId(0), PointId(1), Ratio::symbol(0));
    let forged = |text: &str, combination| flaw(&model(text, GENERAL), Argument::Sum(combination));
    let divergence = |by: i32, sign| sum(vec![term(Fact::Divergence(x, y), by, sign)]);
    assert_eq!(forged("claim = 'D(x, y) >= 0'", divergence(1, Some(number(1)))), None);
    assert_eq!(forged("claim = 'D(x, y) > 0'", divergence(1, Some(number(1)))), Some(Flaw::Strictness));
    assert_eq!(forged("claim = 'D(x, y) <= 0'", divergence(-1, None)), Some(Flaw::Sign));
    assert_eq!(forged("claim = 'D(x, y) <= 0'", divergence(-1, Some(number(1)))), Some(Flaw::Sign));
    assert_eq!(
        forged("claim = 'D(x, y) <= 0'", Combination { is_absurd: true, ..sum(Vec::new()) }),
        Some(Flaw::Strictness)
    );
    let square = sum(vec![term(Fact::One, &a * &a, Some(Sign::Square(a.numerator())))]);
    assert_eq!(forged("vars = 'a in reals'\nclaim = 'a^2 > 0'", square), Some(Flaw::Strictness));
    let nonzero = sum(vec![term(Fact::Premise(0), 1, Some(number(1)))]);
    assert_eq!(forged("vars = 'a in reals'\nclaim = 'a^2/a >= 0'", nonzero), Some(Flaw::Citation));

    // At a = 0 the assumption says nothing.
    let cancelled = |divisors| Combination {
        divisors,
        ..sum(vec![term(Fact::Premise(2), Ratio::from(1).over(&a).unwrap(), None)])
    };
    let text = |low| format!("vars = 'a in {low}0, 1]'\nassume = 'a*r(x) == 0'\nclaim = 'r(x) <= 0'");
    assert_eq!(forged(&text('('), cancelled(vec![Sign::Premise(0)])), None);
    for divisors in [vec![], vec![Sign::Premise(0)], vec![number(1)]] {
        assert_eq!(forged(&text('['), cancelled(divisors)), Some(Flaw::Divisor));
    }
    let pairing = Pairing::Dual { w: Vector::default(), v: Vector::default() };
    let pole = Ratio::from(1).over(&a).unwrap();
    let square = Fact::Square(Side::Dual, Vector::of(Basis::Mirror(x)) * &pole);
    for fact in [Fact::Young { pairing, weight: pole }, square] {
        assert_eq!(forged(&text('['), sum(vec![term(fact, 0, Some(number(0)))])), Some(Flaw::Divisor));
    }
}

#[test]
fn the_cases_of_a_split_cover_its_boundary() {
    let a = Polynomial::symbol(0);
    let both = |text: &str, split, signs: [Sign; 2]| {
        let model = model(&format!("vars = 'a in reals'\nclaim = '{text}'"), GENERAL);
        let leaf = |sign| Argument::Sum(sum(vec![term(Fact::One, &a * &a, Some(sign))]));
        flaw(&model, Argument::Cases(split, signs.map(leaf).into()))
    };
    let squared = || Sign::Product(vec![Sign::Premise(0); 2]);
    assert_eq!(both("a^2 >= 0", Split::Sign(a.clone()), [squared(), squared()]), None);
    assert_eq!(both("a^2 > 0", Split::Sign(a.clone()), [squared(), squared()]), Some(Flaw::Strictness));
    assert_eq!(both("a^2 >= 0", Split::Zero(a.clone()), [Sign::Premise(0), squared()]), None);
    assert_eq!(
        both("a^2 > 0", Split::Zero(a.clone()), [Sign::Premise(0), squared()]),
        Some(Flaw::Strictness)
    );
    assert_eq!(both("a^2 >= 0", Split::Choice(0), [squared(), squared()]), Some(Flaw::Citation));

    let model = model("vars = 'a in reals'\nclaim = 'a >= 0'", GENERAL);
    let leaf = || Argument::Sum(sum(vec![term(Fact::Premise(0), 1, Some(number(1)))]));
    assert_eq!(flaw(&model, Argument::Cases(Split::Sign(a), [leaf(), leaf()].into())), Some(Flaw::Identity));
}

#[test]
fn every_goal_and_obligation_must_be_shown() {
    let mut model = model("assume = 'rho >= ell'\nclaim = 'F(x) == F(x)'", GENERAL);
    let trivial = || vec![Argument::Sum(Combination::default()); 2];
    let check = |model: &Model, obligations, arguments| {
        Theorem::check(model.clone(), Certificate { obligations, arguments }).err()
    };
    assert_eq!(check(&model, Vec::new(), trivial()), None);
    assert_eq!(check(&model, Vec::new(), trivial()[1..].to_vec()), Some(Flaw::Incomplete));
    model.add_prox(PointId(0), &Ratio::symbol(1)).unwrap();
    assert_eq!(check(&model, Vec::new(), trivial()), Some(Flaw::Incomplete));
    assert_eq!(check(&model, vec![number(1)], trivial()), Some(Flaw::Sign));
    assert_eq!(check(&model, vec![Sign::Premise(2)], trivial()), Some(Flaw::Strictness));
}

#[test]
fn a_fact_is_refused_where_it_does_not_hold() {
    let (x, y) = (PointId(0), PointId(1));
    let holds = |text: &str, scope, fact: &Fact| {
        let model = model(text, scope);
        fact.statement(&model, &model.premises).is_some()
    };
    let (plain, free) = ("claim = 'F(x) <= F(y)'", Scope { free: true, ..EUCLIDEAN });
    assert!(holds(plain, GENERAL, &Fact::StrongConvexity(x, y)));
    assert!(!holds(plain, Scope::default(), &Fact::StrongConvexity(x, y)));
    for fact in [Fact::Upper(x, y), Fact::Lower(x, y), Fact::Curvature(x, y), Fact::Divergence(x, PointId(2))]
    {
        assert!(!holds(plain, GENERAL, &fact), "{fact:?}");
    }
    assert!(!holds("claim = 's >= 0'", GENERAL, &Fact::Multiple { premise: 0, atom: Atom::One }));

    // The second point, g, is not known to be in the domain.
    let outside = "claim = 'ell*mu*F(x) + r(g) + r(step(x, g, 1)) <= F(argmin(Phi))'";
    for fact in [
        Fact::Upper(y, x),
        Fact::Lower(x, y),
        Fact::Curvature(y, x),
        Fact::Optimality { step: 0, at: y },
        Fact::Minimum { minimiser: 0, at: y },
        Fact::Stationarity { minimiser: 0, at: y },
        Fact::Class { inequality: 0, u: 0, v: 1 },
        Fact::Descent { property: 0, u: 0, v: 1 },
    ] {
        assert!(!holds(outside, EUCLIDEAN, &fact) && holds(outside, free, &fact), "{fact:?}");
    }
    let gap = Fact::Gap { property: 0, minimiser: 0, sample: 0 };
    assert!(!holds(outside, free, &gap) && holds(outside, Scope { unregularised: true, ..free }, &gap));
    assert!(!holds(outside, free, &Fact::Descent { property: 1, u: 0, v: 1 }));

    let two = "vars = ['f in smooth(1)', 'k in convex']\nclaim = 'f(x) + f(y) <= k(argmin(k))'";
    assert!(holds(two, free, &Fact::Class { inequality: 0, u: 1, v: 2 }));
    for fact in [
        Fact::Class { inequality: 0, u: 1, v: 0 },
        Fact::Gap { property: 0, minimiser: 0, sample: 1 },
        Fact::Stationarity { minimiser: 0, at: x },
        Fact::BoundedSlope { property: 0, sample: 1 },
    ] {
        assert!(!holds(two, free, &fact), "{fact:?}");
    }
}

#[test]
fn rational_functions_agree_with_their_values() {
    let mut random = Xoshiro256PlusPlus::seed_from_u64(0);
    let at = [Rational::from((17, 5)), Rational::from((-23, 7)), Rational::from((41, 11))];
    let evaluate = |polynomial: Polynomial| -> Rational {
        let term = |(powers, value): (&[u32], &Rational)| {
            powers
                .iter()
                .zip(&at)
                .flat_map(|(&power, x)| vec![x; power as usize])
                .fold(value.clone(), |product, x| product * x)
        };
        polynomial.terms().map(term).sum()
    };
    let mut known: Vec<(Ratio, Rational)> =
        (0..3).map(|symbol| (Ratio::symbol(symbol), at[symbol].clone())).collect();
    known.push((2.into(), 2.into()));
    for _ in 0..500 {
        let [(a, x), (b, y)] = [(); 2].map(|()| known[random.random_range(0..known.len())].clone());
        let (result, value) = match (random.random_range(0..4), a.over(&b)) {
            (0, _) => (&a + &b, x + y),
            (1, _) => (&a - &b, x - y),
            (2, Some(quotient)) => (quotient, x / y),
            _ => (&a * &b, x * y),
        };
        assert_eq!(evaluate(result.numerator()) / evaluate(result.denominator()), value);
        assert_eq!(&(&result + &b) - &b, result, "lowest terms are unique");
        let (content, factors) = result.numerator().factors();
        assert_eq!(
            factors.iter().fold(Polynomial::from(content), |product, factor| &product * factor),
            result.numerator()
        );
        known.extend((result.size() < 12).then_some((result, value)));
    }
}
