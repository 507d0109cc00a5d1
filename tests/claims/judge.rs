//! The verdict on one case.

use mirrorcheck::claim::{Case, Claim, ClaimError, Judge, Outcome, Search, Spec, Tally, Verdict};
use mirrorcheck::geometry::{Reading, Setting};
use mirrorcheck::ledger;
use serde_json::{Value as Json, json};

fn judge(geometry: &str, claim: &str, assume: &[&str], case: Json) -> Result<Outcome, ClaimError> {
    let assume = assume.iter().map(|&text| text.to_owned()).collect();
    let claim = Claim::new(Spec { claim: claim.to_owned(), assume, ..Spec::default() })?;
    Judge::new(&claim, &Setting::parse(geometry, None, None)?).judge(&Case::from_json(&case, Reading::Exact)?)
}

fn outcome(claim: &str) -> Outcome {
    judge("euclidean", claim, &[], json!({"s": 2, "g": [1, -1]})).unwrap()
}

#[test]
fn exact_equality_holds_unless_the_comparison_is_strict() {
    for (comparison, [below, equal, above]) in [
        ("<=", [true, true, false]),
        ("<", [true, false, false]),
        ("==", [false, true, false]),
        (">", [false, false, true]),
        (">=", [false, true, true]),
    ] {
        for (left, holds) in [("0.3 - 1e-400", below), ("0.1 + 0.2", equal), ("0.3 + 1e-400", above)] {
            let expected = if holds { Outcome::Held } else { Outcome::Failed };
            assert_eq!(outcome(&format!("{left} {comparison} 0.3")), expected, "{left} {comparison}");
        }
    }
}

#[test]
fn an_identity_is_tied_and_a_strict_one_undecided() {
    assert_eq!(outcome("exp(log(s)) == s"), Outcome::Tied);
    assert_eq!(outcome("abs(exp(log(s)) - s) <= 0"), Outcome::Tied);
    assert_eq!(outcome("exp(log(s)) > s"), Outcome::Undecided);
    assert_eq!(outcome("exp(log(s)) >= s + 1e-70"), Outcome::Failed);
    assert_eq!(outcome("exp(exp(exp(exp(9)))) >= 0"), Outcome::Undecided);
}

#[test]
fn every_link_and_component_counts() {
    assert_eq!(outcome("-1 <= g <= 1"), Outcome::Held);
    assert_eq!(outcome("0 <= g <= 1"), Outcome::Failed);
    assert_eq!(outcome("-1 <= g < 1"), Outcome::Failed);
    assert_eq!(outcome("1 <= 0 <= log(g)"), Outcome::Undefined);
}

#[test]
fn noise_outside_an_expectation_means_every_outcome() {
    let outcome = |claim| judge("euclidean", claim, &[], json!({"noise": [[0.9, [-1]], [0.1, [9]]]}));
    assert_eq!(outcome("E(abs(noise)) <= 2").unwrap(), Outcome::Held);
    assert_eq!(outcome("abs(noise) <= 2").unwrap(), Outcome::Failed);
    assert!(judge("euclidean", "sigma2 > 0", &[], json!({"noise": [[0.5, [1]], [0.5, [2]]]})).is_err());
    let apart = json!({"noise1": [[0.5, [1]], [0.5, [-1]]], "noise2": [[0.2, [4]], [0.8, [-1]]]});
    assert!(judge("euclidean", "noise1 <= noise2", &[], apart).is_err());
}

#[test]
fn only_certified_assumptions_let_a_case_count() {
    let outcome = |assumption| judge("euclidean", "s < 0", &[assumption], json!({"s": "1/3"})).unwrap();
    assert_eq!(outcome("3*s <= 1"), Outcome::Failed);
    assert_eq!(outcome("3*s < 1"), Outcome::Excluded);
    assert_eq!(outcome("exp(log(s)) <= s"), Outcome::Undecided);
    assert_eq!(outcome("log(-s) <= 0"), Outcome::Undefined);
}

#[test]
fn a_rounded_point_does_not_refute_a_true_lemma() {
    let (claim, setting) =
        (ledger::claim("three-point").unwrap(), Setting::parse("entropy", None, None).unwrap());
    let case = json!({"x": [0.5, 0.5], "y": [0.1, 0.9], "g": [1, 2], "eta": 1});
    let case = Case::from_json(&case, Reading::Nearest).unwrap();
    assert_eq!(Judge::new(&claim, &setting).judge(&case).unwrap(), Outcome::Tied);
}

#[test]
fn a_case_that_does_not_fit_is_refused() {
    for (geometry, claim, case, complaint) in [
        ("entropy", "x >= 0", json!({"x": [0.5, 0.6]}), "outside the domain"),
        ("entropy", "x >= 0", json!({"x": [0, 1]}), "differentiable"),
        ("euclidean", "x >= y", json!({"x": [1], "y": [1, 2]}), "dimension"),
        ("euclidean", "x >= y", json!({"x": [1]}), "`y` has no value"),
        ("euclidean", "x[1] >= 0", json!({"x": [1]}), "index"),
        ("euclidean", "ell > 9", json!({"A": [[2]], "ell": 1.999}), "`ell` cannot be certified"),
        ("euclidean", "mu < 0", json!({"A": [[2]], "mu": 2.001}), "`mu` cannot be certified"),
    ] {
        let message = judge(geometry, claim, &[], case).unwrap_err().to_string();
        assert!(message.contains(complaint), "{message}");
    }
}

#[test]
fn precision_rises_up_to_the_given_cap() {
    // The sides differ by about 2⁻⁶⁶⁶, and a strict comparison is never tied.
    let (claim, setting) =
        (Claim::parse("exp(1e-100) > 1 + 1e-100").unwrap(), Setting::parse("euclidean", None, None).unwrap());
    let at = |bits| Judge::new(&claim, &setting).with_max_precision(bits).judge(&Case::default()).unwrap();
    assert_eq!([at(1023), at(1024)], [Outcome::Undecided, Outcome::Held]);
}

#[test]
fn a_tie_is_relative_to_the_size_of_the_terms() {
    for scale in ["1e-300", "1e300", "s^900", "1/s^900"] {
        assert_eq!(outcome(&format!("{scale} * exp(log(s)) == {scale} * s")), Outcome::Tied, "{scale}");
        assert_eq!(outcome(&format!("{scale} * exp(log(s)) >= {scale} * (s + 1e-70)")), Outcome::Failed);
    }
    assert_eq!(outcome("exp(log(s)) * g == s * g"), Outcome::Tied);
    assert_eq!(outcome("exp(log(s)) + 0 * g == s"), Outcome::Tied);
}

#[test]
fn a_wide_enclosure_does_not_make_a_tie() {
    // Each is false, but at 256 bits rounding takes most or all of the logarithm and the sides overlap.
    for claim in [
        "1e70 * log(1 + 1e-70) >= 1",
        "1e70 * log(1 + 1e-70) * s^900 / s^900 >= 1",
        "1e70 * log(1 + 1e-70) * norm(1e-100 * g)^2 >= 2e-200",
        // The indexed term is zero. Its loosely enclosed factor counts at its least size.
        "1e70 * log(1 + 1e-70) + (1e200 * log(1 + 1e-200) * (g + 1))[1] >= 1",
        "1e70 * log(1 + 1e-70) + (1e-100 * (g + 1) / (1e-300 + log(1 + 1e-200)))[1] >= 1",
    ] {
        assert_eq!(outcome(claim), Outcome::Failed, "{claim}");
    }
}

#[test]
fn a_large_term_does_not_hide_a_small_one() {
    for claim in [
        "exp(log(2)) >= 2 + 1e-200",
        "exp(log(s)) + 1e300 >= s + 1e300 + 1e-100",
        "exp(3000) - exp(3000) >= 1",
        "tanh(1000*s) >= 1",
        "expm1(-1000*s) <= -1",
        "2*exp(3000) - exp(3000) - exp(3000) >= 1",
        "exp(log(s)) == s + exp(-900)",
    ] {
        assert_eq!(outcome(claim), Outcome::Failed, "{claim}");
    }
}

#[test]
fn ties_are_evidence_for_an_identity_alone() {
    let verdict = |claim| Search::default().run(&Claim::parse(claim).unwrap()).unwrap().verdict();
    assert_eq!(verdict("exp(log(2)) == 2"), Verdict::NotRefuted);
    assert_eq!(verdict("exp(log(2)) == 2 <= 3"), Verdict::NotRefuted);
    assert_eq!(verdict("exp(log(2)) <= 2"), Verdict::Inconclusive);
    assert_eq!(verdict("exp(log(2)) <= 2 == 2"), Verdict::Inconclusive);
}

#[test]
fn the_same_operations_on_equal_numbers_are_equal() {
    let outcome = |claim| judge("euclidean", claim, &[], json!({"s": 3, "t": 3})).unwrap();
    assert_eq!(outcome("sqrt(log(s) - log(t)) == 0"), Outcome::Held);
    assert_eq!(outcome("exp(s) < exp(t)"), Outcome::Failed);
    assert_eq!(outcome("exp(s) <= exp(t + 1e-90)"), Outcome::Held);
    assert_eq!(outcome("exp(s) == exp(t + 1e-90)"), Outcome::Failed);
}

#[test]
fn a_function_is_undefined_where_omega_is() {
    for claim in ["grad_omega(g) <= 0", "omega(g) < 0", "F(g) < -9", "grad(g) < -9", "D(g, x) < 0"] {
        for geometry in ["burg", "entropy"] {
            let outcome = judge(geometry, claim, &[], json!({"g": [-1], "x": [1], "b": [1]}));
            assert_eq!(outcome.unwrap(), Outcome::Undefined, "{claim} in {geometry}");
        }
    }
}

#[test]
fn one_failure_refutes_and_only_tested_cases_make_a_verdict() {
    use Outcome::{Excluded, Failed, Held, Tied, Undecided, Undefined};
    for (outcomes, verdict, name) in [
        (&[][..], Verdict::Inconclusive, "inconclusive"),
        (&[Undecided, Undefined, Excluded], Verdict::Inconclusive, "inconclusive"),
        (&[Held, Undecided], Verdict::NotRefuted, "not-refuted"),
        (&[Held, Undecided, Undecided], Verdict::Inconclusive, "inconclusive"),
        (&[Tied], Verdict::Inconclusive, "inconclusive"),
        (&[Held, Tied], Verdict::NotRefuted, "not-refuted"),
        (&[Held, Failed, Tied], Verdict::Refuted, "refuted"),
    ] {
        let mut tally = Tally::default();
        outcomes.iter().for_each(|&outcome| tally.record(outcome));
        assert_eq!((tally.verdict(), verdict.to_string().as_str()), (verdict, name), "{outcomes:?}");
    }
}

#[test]
fn tallies_add_up_and_show_what_occurred() {
    let mut tally = Tally { held: 1, tied: 2, failed: 3, undecided: 4, undefined: 5, excluded: 6 };
    tally += Tally { held: 10, tied: 20, failed: 30, undecided: 40, undefined: 50, excluded: 60 };
    assert_eq!(
        tally.to_string(),
        "11 held, 22 tied, 33 failed, 44 undecided, 55 undefined, 66 outside the assumptions"
    );
    assert_eq!(Tally { undefined: 1, ..Tally::default() }.to_string(), "0 held, 0 tied, 1 undefined");
}
