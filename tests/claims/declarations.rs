//! Declarations, recurrences, sums, sampling, derivatives and tables, judged at cases that are worked by hand.

use std::path::Path;

use mirrorcheck::claim::Outcome::{Excluded, Failed, Held, Undecided, Undefined};
use mirrorcheck::claim::{Case, Claim, ClaimError, Judge, Outcome};
use mirrorcheck::geometry::{Reading, Setting};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

/// `keys` are the lines of a claim file other than `claim`, with `;` between them.
fn read(keys: &str, claim: &str) -> Result<Claim, ClaimError> {
    Claim::from_toml(Path::new("test.toml"), &format!("{}\nclaim = '{claim}'", keys.replace(';', "\n")))
}

fn judge(keys: &str, claim: &str, case: &str) -> Result<Outcome, ClaimError> {
    let setting = Setting::parse("euclidean", None, None)?;
    Judge::new(&read(keys, claim)?, &setting).judge(&Case::parse(case, Reading::Exact)?)
}

/// Each expression has exactly its value, and so not that value plus one.
#[track_caller]
fn assert_values(keys: &str, case: &str, values: &[(&str, &str)]) {
    for (expression, value) in values {
        let outcome = |more| judge(keys, &format!("{expression} == {value} + {more}"), case).unwrap();
        assert_eq!([outcome(0), outcome(1)], [Held, Failed], "{expression}");
    }
}

#[test]
fn ranges_and_recurrences_are_written_out() {
    let keys = "vars = ['N in 2..9', 'a(k) in reals']; let = ['fib(0) = 0', 'fib(1) = 1', \
        'fib(k+2) = fib(k+1) + fib(k)', 'p(-1) = 1', 'p(k) = q(k-1) + 1', 'q(k) = 2*p(k)', \
        'C(n, 0) = 1', 'C(n, k+1) = C(n, k)*(n-k)/(k+1)', 'm(0) = 0', 'm(k+1) = m(k)/2 + g']";
    assert_values(
        keys,
        r#"{"N": 3, "a(1)": 2, "a(2)": -3, "a(3)": 5, "g": [4, 8]}"#,
        &[
            ("sum(k in 1..N, k*a(k))", "11"),
            ("prod(k in 1..N, a(k))", "-30"),
            ("min(k in 0..N, a(max(k, 1))) + 10*max(k in 1..2, a(k))", "17"),
            ("sum(k in N..1, a(9)) + prod(k in 1..0, 7)", "1"),
            ("sum(j in 1..N, sum(k in 1..j, k))", "10"),
            ("fib(10*N)", "832040"),
            ("p(N)", "31"),
            ("C(7, N)", "35"),
            ("norm(m(0)) + m(N)[N - 2]", "14"),
            ("dot(g, 2*sum(k in 1..0, g)) + dot(g, unit(1))", "8"),
        ],
    );
    assert_values("let = ['p(0) = s', 'p(k+1) = p(k) + 1']", r#"{"s": 1}"#, &[("p(4000)", "4001")]);
}

#[test]
fn all_is_about_every_value_of_its_counter() {
    let (keys, case) = ("vars = 'a(k) in reals'", r#"{"a(1)": 1, "a(2)": 2, "a(3)": 2}"#);
    assert_eq!(judge(keys, "all(k in 1..2, all(j in 1..k, a(j) <= a(k+1)))", case).unwrap(), Held);
    assert_eq!(judge(keys, "all(k in 1..2, 0 < a(k) < a(k+1))", case).unwrap(), Failed);
    assert_eq!(
        judge(&format!("{keys}; assume = 'all(k in 1..3, a(k) < 2)'"), "1 < 0", case).unwrap(),
        Excluded
    );
}

#[test]
fn a_declaration_bounds_its_variable_and_may_take_any_name() {
    let keys = "vars = ['c, mu in [0, 1)', 'r in (-inf, c]', 'w(k) in (0, 1/k]']; let = 'x1 = x + 1'";
    let at = |values: &str| {
        judge(keys, "r + mu + w(2) + F(x1) < 9", &format!(r#"{{"x": [1], "F.c": 2, {values}}}"#))
    };
    assert_eq!(at(r#""c": 0, "mu": 0, "r": 0, "w(2)": 0.5"#).unwrap(), Held);
    assert_eq!(at(r#""c": 0, "mu": 0, "r": 0.1, "w(2)": 0.5"#).unwrap(), Excluded);
    assert!(at(r#""c": 1, "mu": 0, "r": 0, "w(2)": 0.5"#).unwrap_err().to_string().contains("in [0, 1)"));
    assert!(at(r#""c": 0, "mu": 0, "r": 0, "w(2)": 0.6"#).unwrap_err().to_string().contains("in (0, 0.5]"));
    assert_values(keys, r#"{"x": [1], "c": 0.5, "F.c": 2}"#, &[("F(x1) + c", "4.5")]);
}

#[test]
fn means_over_coins_and_indices_are_exact() {
    assert_values(
        "let = 'estimate(i) = unit(i)*g[i]/x[i]'",
        r#"{"x": [0.25, 0.75], "g": [1, 3], "t": 0.2, "noise": [[0.5, [1, 0]], [0.5, [-1, 0]]]}"#,
        &[
            ("E(c ~ coin(t), 10*c + 1)", "3"),
            ("E(c ~ coin(t), E(b ~ coin(c/2), g[b]))", "1.2"),
            ("E(i ~ x, estimate(i))", "g"),
            ("E(i ~ x, dot(x, estimate(i)^2))", "10"),
            ("E(i ~ x, E(j ~ g, (i - j)^2*g[i]))", "0.75"),
            ("E(i ~ x, E((g + noise)[i]^2))", "7.25"),
            ("E(E(i ~ g + noise, g[i]))", "2.6"),
        ],
    );
}

#[test]
fn later_noise_is_centred_after_each_earlier_outcome() {
    let (keys, first) = ("vars = 'w(k) in noises'", r#""w(1)": [[0.25, [3]], [0.75, [-1]]]"#);
    assert_values(
        keys,
        &format!(r#"{{{first}, "w(5)": [[0.5, [2]], [0.5, [-2]], [0.1, [9]], [0.9, [-1]]]}}"#),
        &[("E(w(5)*w(1)^3)", "0"), ("E(w(5)^2*w(1))", "-3.75"), ("E((w(1) + w(5))^2)", "10.75")],
    );
    for later in
        ["[[0.5, [2]], [0.5, [2]], [0.5, [-2]], [0.5, [-2]]]", "[[0.5, [1]], [0.25, [-1]], [0.25, [-1]]]"]
    {
        assert!(judge(keys, "w(1) <= w(5)", &format!(r#"{{{first}, "w(5)": {later}}}"#)).is_err(), "{later}");
    }
}

#[test]
fn derivatives_follow_the_chain_rule() {
    let case = r#"{"s": 2, "x": [3, 4], "g": [1, -1], "A": [[2, 0], [0, 4]], "noise": [[0.5, [1, 0]], [0.5, [-1, 0]]]}"#;
    for (body, at, derivative) in [
        ("u^3/(1 + u) - u", "s", "19/9"),
        ("log(u) + log1p(u) + sqrt(2*u) + abs(1 - u)", "s", "7/3"),
        ("exp(u - 2) + 2*expm1(u - 2) + 4*tanh(u - 2) + max(u^2, 3) + min(u, 1)", "s", "11"),
        ("sum((u*g + x)^2)", "s", "6"),
        ("grad(cube, u)", "s", "12"),
        ("E(c ~ coin(u/4), c*u)", "s", "1"),
        ("norm(u)^4/4 + norm(u)", "x", "25.2*x"),
        ("sum(u) + u[1]*dot(u, g)", "x", "1 + 4*g - unit(1)"),
        ("F(2*u) + D(u, g) + omega(u)", "x", "4*grad(x) + 2*x - g"),
        ("E((u + noise)[0]^3) + E(i ~ x, u[i])", "x", "30*unit(0) + x/7"),
        ("s", "x", "0*x"),
    ] {
        let keys = format!("let = ['cube(v) = v^3', 'f(u) = {body}']");
        assert_values(&keys, case, &[(&format!("grad(f, {at})"), derivative)]);
    }
    for (body, at) in [("log(u)", "-s"), ("abs(u)", "0"), ("max(u, 2)", "s")] {
        assert_eq!(
            judge(&format!("let = 'f(u) = {body}'"), &format!("grad(f, {at}) > 9"), case).unwrap(),
            Undefined
        );
    }
}

#[test]
fn a_table_counts_only_if_its_class_has_a_function_through_it() {
    // |u|, and u²/2 at three points.
    let (kinked, curved) = (
        r#"[[[0], 0, [0]], [[2], 2, [1]], [[0], 0, [1]]]"#,
        r#"[[[0], 0, [0]], [[2], 2, [2]], [[1], 0.5, [1]]]"#,
    );
    let case = |table: &str| format!(r#"{{"x": [2], "f": {table}}}"#);
    let values =
        [("f(x) + grad(f, x)", "3"), ("prox(f, x, 1/2) + argmin(f)", "0"), ("moreau(f, x, 1/2)", "1")];
    assert_values("vars = 'f in lipschitz_convex(1)'", &case(kinked), &values);
    assert_values("vars = 'f in smooth(1, 1)'", &case(curved), &[("prox(f, x, 1) + grad(f, x)", "3")]);
    for (class, table) in [
        ("lipschitz_convex(0.99)", kinked),
        ("convex(0.01)", kinked),
        ("smooth(100)", kinked),
        ("smooth(0.99)", curved),
        ("smooth(2, 1.01)", curved),
    ] {
        assert_eq!(
            judge(&format!("vars = 'f in {class}'"), "f(x) < 0", &case(table)).unwrap(),
            Undefined,
            "{class}"
        );
    }
    // Between the rows only what holds for every such function is known.
    let between = |claim| judge("vars = 'f in smooth(1)'", claim, &case(curved)).unwrap();
    assert_eq!([between("f(0.9*x) < 1.5"), between("f(0.9*x) < 1.6")], [Failed, Undecided]);
}

#[test]
fn a_stationary_point_is_not_taken_for_a_minimiser() {
    let table = "[[[0], 0, [0]], [[3], 0.25, [1]]]";
    assert_eq!(
        judge("vars = 'f in smooth(1)'", "norm(argmin(f)) > 0", &format!(r#"{{"f": {table}}}"#)).unwrap(),
        Undecided
    );
    for (objective, outcome) in [
        (r#""A": [[1]]"#.to_owned(), Failed),
        (r#""A": [[-1]]"#.to_owned(), Undecided),
        (r#""A": [[1]], "b": [1]"#.to_owned(), Undefined),
        (format!(r#""F": {table}, "ell": 1"#), Undecided),
        (format!(r#""F": {table}, "ell": 2"#), Failed),
    ] {
        let case = format!(r#"{{"argmin(Phi)": [0], {objective}}}"#);
        assert_eq!(judge("", "norm(argmin(Phi)) > 0", &case).unwrap(), outcome, "{objective}");
    }
}

#[test]
fn a_mistake_in_a_declaration_or_a_recurrence_is_explained() {
    for (keys, claim, explanation) in [
        ("", "beta < 1", "--var or `vars` 'beta in reals'"),
        ("", "eta(1) > 0", "--var 'eta(k) in ...'"),
        ("vars = 'a in real'", "a > 0", "one of reals, positive"),
        ("vars = 'a in (1, 1]'", "a > 0", "is empty"),
        ("vars = 'N in 3..1'", "N > 0", "is empty"),
        ("vars = ['a in reals', 'a in points']", "a > 0", "already declared"),
        ("vars = ['f in convex', 'f in monotone']", "f(x) > 0", "already declared"),
        ("vars = 'a in [0, a]'", "a > 0", "depends on itself"),
        ("vars = 'a(k) in reals'", "a(s) > 0", "must be an integer"),
        ("vars = 'a(k) in reals'; set = { a = [1, 2] }", "a(1) > 0", "set each member"),
        ("vars = 'N in 1..9'; set = { N = 10 }", "N > 0", "an integer in 1..9"),
        ("vars = 'V in monotone'", "prox(V, x, 1) > 0", "needs a function"),
        ("", "sum(i in 0..d-1, x[i]) > 0", "sum(v)"),
        ("vars = 'N in 0..3'", "min(k in 1..N, k) > 0", "empty, and has no least or greatest (with N = 0)"),
        ("let = ['p(0) = 1', 'p(k+1) = p(k-1)']", "p(1) > 0", "starts at 0, but this is its member -1"),
        ("let = ['p(0) = 1', 'p(k+1) = p(k+1)']", "p(1) > 0", "`p(1)` depends on itself"),
        ("let = ['p(0) = 1', 'p(0) = 2']", "p(0) > 0", "may not redefine"),
        ("let = 'p(0) = 1'", "p(1) > 0", "no entry of `let` defines `p(1)`"),
        ("let = 'p(k+1) = p(k)'", "p(1) > 0", "chain at most"),
        ("vars = 'N in 1..1000000000'", "sum(k in 1..N, s) > 0", "operations"),
        ("", "all(k in 1..1000000000, all(j in 1..0, s > 0))", "operations"),
        ("let = 'f(u) = bgm(u, 1)'", "grad(f, x) > 0", "`bgm`, which `grad` cannot differentiate"),
        ("let = 'omega(u) = sum(u^4)'", "D(x, y) >= 0", "not the one that the built-in names use"),
        ("let = 'r(u) = sum(abs(u))'", "step(x, g, s) == x", "--reg chooses"),
        ("vars = 'F in convex'", "grad(x) == x", "write grad(F, x)"),
        ("vars = ['N in 1..3', 'a in [0, 1]']; set = { a = 5 }", "sum(k in N..2, a) <= 2", "in [0, 1]"),
        ("let = 'f(u) = u'", "grad(f, x) > 0", "needs a scalar function"),
    ] {
        let message = read(keys, claim).unwrap_err().to_string();
        assert!(message.contains(explanation), "{message}");
    }
}

/// Expressions in which each `#` of a form is another one.
fn expressions(leaves: &'static [&str], forms: &'static [&str]) -> impl Strategy<Value = String> {
    prop::sample::select(leaves).prop_map(str::to_owned).prop_recursive(4, 24, 3, move |inner| {
        (prop::sample::select(forms), [inner.clone(), inner.clone(), inner]).prop_map(|(form, parts)| {
            parts.iter().fold(form.to_owned(), |text, part| text.replacen('#', part, 1))
        })
    })
}

const ANY_FORM: &[&str] = &[
    "(# + #)",
    "(# * #)",
    "(# - #)",
    "(# / #)",
    "(#)^2",
    "(# + g)[1]",
    "norm(# + x)",
    "max(#, #)",
    "E(#)",
    "E(i ~ x, (# + g)[i]*#)",
    "E(j ~ abs(#) + x, unit(j)*#)",
    "E(c ~ coin(1/3), c*# + #)",
    "sum(k in 1..2, w(k)*#)",
    "step(x, # + g, s)",
    "grad(own, #)",
    "own(#)",
    "f(# + x)",
    "prox(f, # + x, s)",
    "grad(f, # + x)",
    "F(# + x)",
];

const SMOOTH_FORM: &[&str] = &[
    "(# + #)",
    "(# * #)",
    "(# - #)",
    "(# / (2 + (#)^2))",
    "tanh(#)",
    "log1p((#)^2)",
    "sqrt(1 + (#)^2)",
    "expm1(tanh(#))",
    "sum(# + 0*g)",
    "dot(g*#, # + x)",
    "(# + g)[1]",
    "norm(# + 9*g)^2",
    "(1 + (#)^2)^tanh(#)",
    "E(c ~ coin(1/3), c*# + #)",
    "E(i ~ x, (# + g)[i]^2)",
    "E(sum(# + noise + g)^2)",
];

const CASE: &str = r#"{"x": [0.25, 0.75], "g": [1, -2], "h": [3, 1], "s": 2, "b": [1, 1], "f": [[[0, 0], 0, [0, 0]]],
    "noise": [[0.5, [1, 0]], [0.5, [-1, 0]]], "w(1)": [[1, [0, 0]], [1, [0, 0]]],
    "w(2)": [[0.5, [1, 2]], [0.5, [-1, -2]], [0.2, [4, 0]], [0.8, [-1, 0]]]}"#;

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::with_cases(300) })]

    #[test]
    fn no_claim_both_holds_and_has_its_negation_hold(side in expressions(&["s", "g", "0", "noise", "w(2)"], ANY_FORM)) {
        let keys = "vars = ['w(k) in noises', 'f in convex']; let = 'own(u) = sum(u*g)^2'";
        let outcome = |comparison| judge(keys, &format!("0*w(1) + 0*w(2) + 0*noise + {side} {comparison} 1"), CASE).unwrap();
        prop_assert_ne!([outcome("<="), outcome(">")], [Held, Held]);
    }

    #[test]
    fn a_derivative_is_the_limit_of_differences(body in expressions(&["u", "u", "g", "s"], SMOOTH_FORM), at in prop::sample::select(&[("s", "1"), ("x", "h")][..])) {
        let (keys, (at, along)) = (format!("vars = ['w(k) in noises', 'f in convex']; let = 'own(u) = sum({body} + g)'"), at);
        let slope = format!("sum(grad(own, {at})*{along} + 0*g)/{}", if at == "s" { 2 } else { 1 });
        let quotient = format!("(own({at} + 1e-60*{along}) - own({at}))*1e60");
        let claim = format!("abs({slope} - {quotient}) <= 1e-20*(1 + abs({quotient}))");
        prop_assert_eq!(judge(&keys, &claim, CASE).unwrap(), Held);
    }
}
