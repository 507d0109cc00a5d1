//! The sharp value of a scalar.

use mirrorcheck::claim::{ClaimError, Judge, Outcome};
use mirrorcheck::search::Search;
use mirrorcheck::task::best::{Best, best};

use crate::classes::{GRADIENT_STEPS, SIMPSON, claim, euclidean};

/// The result for `C`, once its counterexample has been judged again.
fn of(text: &str) -> Best {
    let claim = claim(text);
    let found = best(&claim, "C", &Search { effort: 0.1, ..Search::default() }).unwrap();
    if let Some(fails) = &found.fails {
        let outcome = Judge::new(&claim, &fails.evidence.setting).judge(&fails.evidence.case).unwrap();
        assert_eq!((outcome, fails.evidence.case.numbers("C").unwrap()[0]), (Outcome::Failed, &fails.value));
    }
    found
}

/// `side` is −1 if lesser values fail.
#[track_caller]
fn assert_sharp(text: &str, sharp: &str, side: f64) {
    let found = of(text);
    let (Some(holds), Some(fails)) = (&found.holds, &found.fails) else { panic!("{found}") };
    assert_eq!(holds.value, sharp.parse().unwrap());
    let gap = side * (fails.value.nearest() / holds.value.nearest() - 1.0);
    assert!(0.0 < gap && gap <= 1e-6, "{found}");
}

#[test]
fn the_least_gradient_has_a_rational_constant() {
    for (steps, sharp) in [(2, "2/3"), (3, "4/9")] {
        let claim = format!("min(k in 0..{steps}, norm(grad(p(k)))^2) <= C*ell*(F(x) - F(p({steps})))");
        assert_sharp(
            &euclidean(&format!("vars = 'C in reals'\n{GRADIENT_STEPS}\nclaim = '{claim}'")),
            sharp,
            -1.0,
        );
    }
}

#[test]
fn simpsons_rule_has_its_constant() {
    assert_sharp(
        &euclidean(&format!("vars = 'C in positive'\nclaim = '{SIMPSON} <= C*ell*norm(x - y)^2'")),
        "5/36",
        -1.0,
    );
}

#[test]
fn a_range_of_horizons_gets_the_constant_for_all() {
    let claim = "claim = 'F(p(N)) - F(argmin(F)) <= C*ell*norm(x - argmin(F))^2/N'";
    let text = format!("vars = ['N in 1..4', 'C in reals']\nassume = 'mu >= 0'\n{GRADIENT_STEPS}\n{claim}");
    assert_sharp(&euclidean(&text), "2/9", -1.0);
}

#[test]
fn greater_values_may_be_the_ones_that_fail() {
    let descent =
        "vars = ['f in smooth(1)', 'C in reals']\nclaim = 'f(x - grad(f, x)) <= f(x) - C*norm(grad(f, x))^2'";
    assert_sharp(descent, "1/2", 1.0);
    assert_sharp(
        "vars = ['f in smooth(1)', 'C in positive']\nclaim = 'f(x - C*grad(f, x)) <= f(x)'",
        "2",
        1.0,
    );
}

#[test]
fn a_claim_about_scalars_is_closed_in_on_by_trial() {
    assert_sharp("vars = 'C in reals'\nclaim = 's + 1/s >= C'", "2", 1.0);
}

#[test]
fn beyond_the_prover_there_is_the_refuted_side_alone() {
    let found = of("vars = 'C in reals'\nclaim = 'tanh(s) <= C*s'");
    let fails = found.fails.as_ref().unwrap().value.nearest();
    assert!(found.holds.is_none() && (0.999..1.0).contains(&fails), "{found}");
    assert!(serde_json::to_string(&found).unwrap().starts_with(r#"{"holds":null,"fails":"0.99"#));
}

#[test]
fn a_proof_covers_the_settings_that_only_a_middle_horizon_tells_apart() {
    let text =
        "vars = ['C in positive', 'M, N in 1..3']\nclaim = 'sum(k in M..N-1, D(x, y) - D(y, x)) <= C - 1'";
    let found = best(&claim(text), "C", &Search { effort: 0.02, ..Search::default() }).unwrap();
    assert!(found.holds.is_none(), "{found}");
}

#[test]
fn only_a_scalar_variable_has_a_best_value() {
    let error = best(&claim("claim = 'norm(x) <= eta'"), "x", &Search::default()).unwrap_err();
    assert!(matches!(error, ClaimError::NoSuchScalar { .. }), "{error}");
}
