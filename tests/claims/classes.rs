//! Whole classes of functions: what is proved of them, what tables refute, and which tables count.

use std::path::Path;
use std::sync::atomic::AtomicBool;

use mirrorcheck::claim::{Case, Claim, Example, Judge, Outcome};
use mirrorcheck::geometry::{Reading, Setting};
use mirrorcheck::prove::prove;
use mirrorcheck::search::Search;

pub const GRADIENT_STEPS: &str = "let = ['p(0) = x', 'p(k+1) = step(p(k), grad(p(k)), 1/ell)']";
pub const SIMPSON: &str = "abs(F(y) - F(x) - dot(grad(x) + 4*grad((x + y)/2) + grad(y), y - x)/6)";

pub fn claim(text: &str) -> Claim {
    Claim::from_toml(Path::new("claim.toml"), text).unwrap_or_else(|error| panic!("{error}\n{text}"))
}

pub fn euclidean(text: &str) -> String {
    format!("geometry = 'euclidean'\ndomain = 'free'\nreg = 'none'\n{text}")
}

fn is_proved(text: &str) -> bool {
    let claim = claim(&euclidean(text));
    prove(&claim, &Search::default().settings(&claim).unwrap(), &AtomicBool::new(false)).obstacle.is_none()
}

#[track_caller]
fn witness(text: &str) -> Example {
    let report = Search { effort: 0.25, ..Search::default() }.run(&claim(&euclidean(text))).unwrap();
    report.witness.unwrap_or_else(|| panic!("this survived:\n{text}"))
}

/// `text` is proved with `sharp` for `#`, but not with `beyond`, where it is refuted. It gives that witness.
#[track_caller]
fn assert_decided(text: &str, sharp: &str, beyond: &str) -> Example {
    let [sharp, beyond] = [sharp, beyond].map(|constant| text.replace('#', constant));
    assert!(is_proved(&sharp), "no proof of:\n{sharp}");
    assert!(!is_proved(&beyond), "a proof of:\n{beyond}");
    witness(&beyond)
}

#[test]
fn the_sharp_rate_of_gradient_descent_is_proved_for_every_ell() {
    let claim = "claim = 'F(p(N)) - F(argmin(F)) <= #*ell*norm(x - argmin(F))^2/(4*N + 2)'";
    let text = format!("vars = 'N in 10..10'\nassume = 'mu >= 0'\n{GRADIENT_STEPS}\n{claim}");
    assert_eq!(assert_decided(&text, "1", "0.999").dim, 1);
    assert!(!is_proved(&text.replace('#', "(1 - 1e-30)")));
}

#[test]
fn a_step_size_stays_symbolic() {
    let rate = "vars = 'N in 2..2'\nassume = ['mu >= 0', 'eta <= #/ell']
        let = ['p(0) = x', 'p(k+1) = step(p(k), grad(p(k)), eta)']
        claim = 'F(p(N)) - F(argmin(F)) <= ell*norm(x - argmin(F))^2/(4*N*eta*ell + 2)'";
    assert_decided(rate, "1", "1.8");
    let contraction = "assume = ['mu > 0', 'eta <= #/(ell + mu)']
        claim = 'norm(x - eta*grad(x) - y + eta*grad(y))^2 <= (1 - eta*mu)^2*norm(x - y)^2'";
    assert_decided(contraction, "2", "2.001");
}

#[test]
fn the_least_gradient_is_decided() {
    for (steps, sharp, beyond) in [(2, "2/3", "0.6"), (3, "4/9", "0.444")] {
        let claim = format!("min(k in 0..{steps}, norm(grad(p(k)))^2) <= #*ell*(F(x) - F(p({steps})))");
        assert_decided(&format!("{GRADIENT_STEPS}\nclaim = '{claim}'"), sharp, beyond);
    }
}

#[test]
fn simpsons_rule_is_decided() {
    assert_eq!(assert_decided(&format!("claim = '{SIMPSON} <= #*ell*norm(x - y)^2'"), "5/36", "1/10").dim, 1);
}

#[test]
fn the_heavy_ball_need_not_converge() {
    witness(
        "assume = ['mu == 1', 'ell == 25']
        let = ['p(0) = x', 'p(1) = x - grad(x)/9', 'p(k+2) = p(k+1) - grad(p(k+1))/9 + 4/9*(p(k+1) - p(k))']
        claim = 'norm(grad(p(30))) <= norm(grad(x))/100'",
    );
}

#[test]
fn irrational_momentum_is_enclosed() {
    let text = "vars = 'N in 4..4'\nassume = 'mu >= 0'
        let = ['t(0) = 1', 't(k+1) = (1 + sqrt(1 + 4*t(k)^2))/2', 'p(0) = x', 'q(0) = x',
            'p(k+1) = step(q(k), grad(q(k)), 1/ell)', 'q(k+1) = p(k+1) + (t(k) - 1)/t(k+1)*(p(k+1) - p(k))']
        claim = 'F(p(N)) - F(argmin(F)) <= #*ell*norm(x - argmin(F))^2/(2*t(N-1)^2)'";
    assert_decided(text, "1", "0.5");
    // The enclosure is far wider than the amount by which this is false.
    let root =
        "vars = 'f in smooth(1, 0)'\nclaim = 'norm(sqrt(2)*(grad(f, x) - grad(f, y)))^2 <= #*norm(x - y)^2'";
    assert!(is_proved(&root.replace('#', "2.000001")) && !is_proved(&root.replace('#', "(2 - 1e-20)")));
}

#[test]
fn a_stationary_point_of_a_nonconvex_function_is_no_minimiser() {
    witness("vars = 'f in smooth(1)'\nassume = 'grad(f, x) == 0'\nclaim = 'f(x) <= f(argmin(f))'");
    assert_decided(
        "vars = 'f in smooth(1)'\nclaim = 'norm(grad(f, x))^2 <= #*(f(x) - f(argmin(f)))'",
        "2",
        "1.99",
    );
}

#[test]
fn kinks_and_weak_convexity_are_searched() {
    witness("vars = 'f in convex'\nclaim = 'norm(grad(f, argmin(f)))^2 <= 0'");
    let prox = "vars = 'f in convex(-1)'\nclaim = 'norm(prox(f, x, 3) - prox(f, y, 3))^2 <= #*norm(x - y)^2'";
    assert_decided(prox, "9/4", "2.24");
}

#[test]
fn an_operator_of_two_classes_is_refuted_by_an_affine_map() {
    let text = "vars = ['V in monotone', 'V in lipschitz(1)']\nassume = 'V(y) == 0'
        claim = 'norm(x - V(x - V(x)/2)/2 - y)^2 + #*norm(V(x))^2 <= norm(x - y)^2'";
    assert!(is_proved(&text.replace('#', "3/16")));
    assert_eq!(witness(&text.replace('#', "0.19")).dim, 2);
}

#[test]
fn a_claim_beyond_the_gram_matrix_is_still_searched() {
    witness("vars = 'f in smooth(1, 0)'\nclaim = 'exp(f(x) - f(y)) <= 1 + norm(grad(f, x))*norm(x - y)'");
    witness("vars = 'f in lipschitz_convex(1)'\nclaim = 'grad(f, x)[0] + grad(f, x)[1] <= 1.4'");
    witness("vars = 'f in convex'\nclaim = 'E(f(x + noise)) <= f(x) + sigma2'");
}

/// The outcome of a claim that is false wherever its table counts.
fn outcome(vars: &str, claim_text: &str, case: &str) -> Option<Outcome> {
    let claim = claim(&format!("vars = {vars}\nclaim = '{claim_text}'"));
    let setting = Setting::parse("euclidean", None, None).unwrap();
    Judge::new(&claim, &setting).judge(&Case::parse(case, Reading::Exact).unwrap()).ok()
}

#[test]
fn an_operator_of_two_classes_needs_a_table_that_extends() {
    let of = |rows: &str| {
        outcome(
            "['V in monotone', 'V in lipschitz(1)']",
            "norm(V(x)) < 0",
            &format!(r#"{{"x": [0, 0], "V": {rows}}}"#),
        )
    };
    assert_eq!(of("[[[0, 0], [0, 0]], [[1, 0], [0, 1]], [[0, 1], [-1, 0]]]"), Some(Outcome::Failed));
    // Each pair is monotone and 1-Lipschitz in both, but the first is on a line without being affine there, and the
    // second shows a linear map of norm 1.13.
    assert_eq!(of("[[[0, 0], [0, 0]], [[1, 0], [0, 0]], [[0.5, 0], [0, 0.5]]]"), Some(Outcome::Undecided));
    assert_eq!(of("[[[0, 0], [0, 0]], [[1, 0], [0.8, 0]], [[0, 1], [0.8, 0]]]"), Some(Outcome::Undecided));
}

#[test]
fn an_empty_class_has_no_table_and_no_proof() {
    assert_eq!(
        outcome("[]", "F(x) + mu <= ell", r#"{"x": [0], "ell": 1, "mu": 2, "F": [[[0], 0, [0]]]}"#),
        None
    );
    let operator = outcome(
        "['V in monotone(2)', 'V in lipschitz(1)']",
        "norm(V(x)) < 0",
        r#"{"x": [0], "V": [[[0], [0]]]}"#,
    );
    assert_ne!(operator, Some(Outcome::Failed));
    assert!(!is_proved("vars = ['f in lipschitz_convex(1)', 'f in convex(1)']\nclaim = 'f(x) <= f(y) + 5'"));
    assert!(!is_proved(
        "vars = ['V in monotone(2)', 'V in cocoercive(1)']\nclaim = 'norm(V(x) - V(y))^2 <= 0'"
    ));
}
