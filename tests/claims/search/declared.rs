//! Claims with declarations: intervals, sequences, horizons, staged noise, draws and minimisers.

use mirrorcheck::claim::{Claim, Verdict};

use super::{is_refuted, mistakes, search, toml};

/// An example, with one text in the place of another.
fn flawed(name: &str, sound: &str, flaw: &str) -> Claim {
    let text = std::fs::read_to_string(format!("examples/claims/{name}.toml")).unwrap();
    assert!(text.contains(sound), "{name}");
    toml(&text.replace(sound, flaw))
}

fn flawed_lemmas() -> [Claim; 6] {
    [
        flawed("adagrad-sum", "<= 2*", "<= 1.9*"),
        flawed("hedge-regret", "0 <= g(k)", "-1 <= g(k)"),
        flawed("exp3-step", "g >= 0", "g >= -0.01"),
        flawed("nesterov-growth", "1/2*N", "0.505*N"),
        flawed("page-variance", "<= (1 - p)*", "<= (1 - p)^2*"),
        flawed("weighted-gradient-sum", "sqrt(1 + log(N))", "2"),
    ]
}

#[test]
fn a_flaw_in_a_textbook_lemma_is_refuted() {
    assert_eq!(mistakes(&flawed_lemmas(), |claim| !is_refuted(claim, 0)), [""; 0]);
}

#[test]
#[ignore = "slow; `make test` runs it"]
fn the_lemmas_get_their_verdicts_at_the_default_effort() {
    assert_eq!(
        mistakes(&flawed_lemmas(), |claim| (0..3).any(|seed| search(claim, seed, 1.0).witness.is_none())),
        [""; 0]
    );
    let names = [
        "adagrad-sum",
        "hedge-regret",
        "exp3-step",
        "nesterov-growth",
        "page-variance",
        "weighted-gradient-sum",
    ];
    let lemmas = names.map(|name| flawed(name, "", ""));
    assert_eq!(mistakes(&lemmas, |claim| search(claim, 0, 1.0).verdict() != Verdict::NotRefuted), [""; 0]);
}

#[test]
fn a_witness_has_the_shortest_horizon() {
    let horizon = |claim: &Claim| search(claim, 0, 0.1).witness.unwrap().case["N"][0];
    assert_eq!(horizon(&flawed("nesterov-growth", "1/2*N", "0.505*N")), 360.0);
    assert_eq!(
        horizon(&toml("vars = ['N in 1..200', 'a(k) in [0, 1]']\nclaim = 'sum(k in 1..N, a(k)) <= 36.5'")),
        37.0
    );
}

#[test]
fn a_sum_that_is_empty_at_the_first_and_last_horizon_is_searched_at_the_others() {
    for (vars, text) in [
        ("'N in 1..3', 'a(k) in positive'", "sum(k in N..2, a(k)) <= 0"),
        ("'M, N in 1..3'", "sum(k in M..N-1, s) <= 0"),
        ("'M, N in 1..3'", "sum(k in M..N-1, D(x,y) - D(y,x)) <= 0"),
        ("'M, N in 1..3'", "sum(k in M..N-1, r(g)) <= 0"),
    ] {
        assert!(is_refuted(&toml(&format!("vars = [{vars}]\nclaim = '{text}'")), 0), "{text}");
    }
}

#[test]
fn a_closed_end_is_reached_and_an_open_one_approached() {
    for (interval, text, verdict) in [
        ("[0.1, 0.7]", "a < 0.7", Verdict::Refuted),
        ("[0.1, 0.7]", "a > 0.1", Verdict::Refuted),
        ("[-3, 0]", "a < 0", Verdict::Refuted),
        ("(0.1, 0.7)", "0.1 < a < 0.7", Verdict::NotRefuted),
        ("(0.1, 0.7)", "a < 0.699999999", Verdict::Refuted),
        ("(-3, 5)", "a > -2.999999", Verdict::Refuted),
        ("reals", "a^3 > -1e6", Verdict::Refuted),
        ("[-s, s]", "a^2 <= s^2", Verdict::NotRefuted),
        ("[-s, s]", "a > -s", Verdict::Refuted),
    ] {
        let claim = toml(&format!("vars = 'a in {interval}'\nclaim = '{text}'"));
        assert_eq!(search(&claim, 0, 0.01).verdict(), verdict, "{interval}: {text}");
    }
}

/// Each line has the other keys of a file, a claim with a constant K, a value that holds and one that fails.
const SHARP: [(&str, &str, &str, &str); 9] = [
    (
        "vars = ['N in 1..30', 'w(k) in noises']",
        "E(sum(k in 1..N, w(k))[0]^2) <= K*max(k in 1..N, E(w(k)[0]^2))",
        "N",
        "4.5",
    ),
    (
        "vars = 'w(k) in noises'\nassume = 'abs(w(2)) <= 1'",
        "E(w(1)[0]*w(2)[0]^2) <= K*E(abs(w(1)[0]))",
        "1/2",
        "0.4",
    ),
    ("vars = ['N in 2..12', 'a(k) in [-1, 1]']", "sum(k in 2..N, abs(a(k) - a(k-1))) <= K", "22", "21.9"),
    (
        "vars = ['N in 1..30', 'a(k) in positive']",
        "sum(k in 1..N, a(k)/sum(j in 1..k, a(j))) <= K",
        "30",
        "28",
    ),
    (
        "vars = ['N in 1..8', 'a(k) in [0, 1]']",
        "all(k in 1..N, 0 <= sum(j in 1..k, a(j)) <= 1 + K*(k - 1))",
        "1",
        "0.99",
    ),
    (
        "vars = ['M, N in 1..4', 'a(i, j) in [0, 1]']",
        "sum(i in 1..M, sum(j in 1..N, a(i, j))) <= K",
        "16",
        "15.9",
    ),
    ("geometry = 'entropy'", "E(i ~ x, 1/x[i]) <= K", "d", "20"),
    (
        "geometry = 'euclidean'\ndomain = 'orthant'\nreg = 'none'\nobjective = 'hinged'",
        "Phi(step(x, grad(x), 1/ell)) - Phi(argmin(Phi)) <= K*ell*D(argmin(Phi), x)",
        "1",
        "0.3",
    ),
    (
        "geometry = 'entropy'\ndomain = 'simplex'\nreg = 'none'\nassume = 'mu >= ell/2'",
        "Phi(x) - Phi(argmin(Phi)) >= K*mu*D(x, argmin(Phi))",
        "1",
        "1.01",
    ),
];

#[test]
fn each_kind_of_declaration_is_searched_to_its_sharp_constant() {
    let with = |keys: &str, text: &str, constant: &str| {
        toml(&format!("{keys}\nclaim = '{}'", text.replace('K', &format!("({constant})"))))
    };
    let sound = SHARP.map(|(keys, text, constant, _)| with(keys, text, constant));
    assert_eq!(mistakes(&sound, |claim| search(claim, 0, 0.005).verdict() != Verdict::NotRefuted), [""; 0]);
    let flawed = SHARP.map(|(keys, text, _, constant)| with(keys, text, constant));
    assert_eq!(mistakes(&flawed, |claim| !is_refuted(claim, 0)), [""; 0]);
}

#[test]
fn a_minimiser_on_the_boundary_may_have_a_gradient() {
    for domain in ["ball:1", "box:-1:1", "orthant"] {
        let keys = format!("geometry = 'euclidean'\ndomain = '{domain}'\nreg = 'none'\nobjective = 'linear'");
        assert!(is_refuted(&toml(&format!("{keys}\nclaim = 'norm(grad(argmin(F))) <= 1'")), 0), "{domain}");
    }
}

#[test]
fn a_draw_from_a_point_is_searched_on_the_simplex() {
    let report = search(&toml("claim = 'E(i ~ x, g[i]) == dot(x, g)'"), 0, 0.005);
    assert_eq!(report.verdict(), Verdict::NotRefuted);
    assert!(report.settings.iter().all(|(setting, _)| setting.domain().to_string() == "simplex"));
}

#[test]
fn the_minimiser_of_a_given_objective_is_found() {
    let keys =
        "geometry = 'euclidean'\ndomain = 'free'\nreg = 'none'\nset = { A = [[2, 1], [1, 2]], b = [1, 0] }";
    let report = search(&toml(&format!("{keys}\nclaim = 'F(argmin(Phi)) >= -0.3'")), 0, 0.005);
    assert_eq!(report.witness.unwrap().case.to_json()["argmin(Phi)"], serde_json::json!(["-2/3", "1/3"]));
}
