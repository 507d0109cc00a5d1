//! Parsing, checking and evaluating expressions, and reading claim files and cases.

use std::path::Path;

use mirrorcheck::claim::{Case, Claim, ClaimError, Doubt, Expression, Spec};
use mirrorcheck::geometry::{Reading, Setting};
use mirrorcheck::number::Constant;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use serde_json::{Value as Json, json};

/// The exact value, which must be rational, in the Euclidean geometry.
fn value(text: &str, case: Json) -> Result<String, Doubt> {
    let (setting, case) =
        (Setting::parse("euclidean", None, None).unwrap(), Case::from_json(&case, Reading::Exact));
    let values = Expression::parse(text).unwrap().exact(&setting, &case.unwrap(), 128).unwrap()?;
    Ok(values.iter().map(|value| value.as_rational().unwrap().to_string()).collect::<Vec<_>>().join(" "))
}

fn fault(bindings: &[&str], claim: &str) -> (String, String) {
    let bindings = bindings.iter().map(|&text| text.to_owned()).collect();
    match Claim::new(Spec { bindings, claim: claim.to_owned(), ..Spec::default() }) {
        Err(ClaimError::Text(fault)) => (fault.culprit().to_owned(), fault.to_string()),
        other => panic!("`{claim}` gave {other:?}"),
    }
}

#[test]
fn operators_bind_as_in_the_paper() {
    for (text, expected) in [
        ("-2^2", "-4"),
        ("2^3^2", "512"),
        ("2^-1", "1/2"),
        ("1 - 2 - 3", "-4"),
        ("8/4/2", "1"),
        ("1 + 2*3^2", "19"),
        ("0.1 + 0.2", "3/10"),
        ("2*-3 + .5e1", "-1"),
        ("(-8)^(6/3) + 4^0.5", "66"),
    ] {
        assert_eq!(value(text, json!({})).unwrap(), expected, "{text}");
    }
}

#[test]
fn every_name_has_its_meaning() {
    let case = json!({
        "x": [3, -4], "g": [1, 2], "rho": 4, "A": [[1, 0], [0, -2]], "b": [1, 1],
        "noise": [[0.25, [3, 0]], [0.75, [-1, 0]]],
    });
    for (text, expected) in [
        ("norm(x) + dual_norm(x) + d", "12"),
        ("norm(g)^2", "5"),
        ("x*g + 1", "4 -7"),
        ("min(x, g)", "1 -4"),
        ("max(x, 0) + min(x) + max(g)", "1 -2"),
        ("abs(x)[1] + sum(x) + dot(x, g)", "-2"),
        ("F(x) + r(x) - 2*Phi(x)", "25/2"),
        ("grad(x) + grad_omega(x)", "7 5"),
        ("omega(x) + D(x, x + g)", "15"),
        ("step(x, g, 1/rho)", "11/4 -9/2"),
        ("bfbe(x, rho) + bgm(x, rho)", "194"),
        ("10*ell + mu", "18"),
        ("sigma2 + E(noise[0]^3)", "9"),
        ("E(x + noise)", "3 -4"),
        ("exp(0) + log(1) + sqrt(rho)", "3"),
    ] {
        assert_eq!(value(text, case.clone()).unwrap(), expected, "{text}");
    }
}

#[test]
fn an_operation_outside_its_domain_is_undefined() {
    let case = json!({"x": [1], "A": [[2]]});
    for text in [
        "1/0",
        "log(0)",
        "sqrt(-1)",
        "(-1)^0.5",
        "0^-1",
        "0*log(-1)",
        "step(x,x,-1)",
        "bfbe(x,0)",
        "moreau(x,2)",
        "1/(sqrt(2) - sqrt(2))",
        "log1p(-1)",
        "E(c ~ coin(1.5), c)",
        "E(i ~ -x, i)",
    ] {
        assert_eq!(value(text, case.clone()), Err(Doubt::Undefined), "{text}");
    }
    assert_eq!(value("1/(sqrt(8) - 2*sqrt(2))", case), Err(Doubt::Undecided));
}

#[test]
fn a_step_starts_from_the_moved_point_and_a_divergence_does_not() {
    let setting = Setting::parse("euclidean", Some("simplex"), None).unwrap();
    let case = Case::from_json(&json!({"x": [0.1, 0.9], "g": [0, 0]}), Reading::Nearest).unwrap();
    let exact =
        |text| Expression::parse(text).unwrap().exact(&setting, &case, 128).unwrap().unwrap().remove(0);
    assert_eq!(*exact("step(x,g,1)[0] - x[0]/sum(x)").as_rational().unwrap(), 0);
    assert_ne!(*exact("D(x, x/sum(x))").as_rational().unwrap(), 0);
}

#[test]
fn an_infinite_divergence_is_told_from_an_undefined_one() {
    let setting = Setting::parse("entropy", None, None).unwrap();
    let case = Case::from_json(&json!({"x": [0.5, 0.5], "y": [0, 1]}), Reading::Nearest).unwrap();
    let doubt = |text| Expression::parse(text).unwrap().exact(&setting, &case, 128).unwrap().unwrap_err();
    assert_eq!(
        [doubt("D(x,y)"), doubt("-D(x,y)"), doubt("D(-x,x)")],
        [Doubt::Infinite, Doubt::Undefined, Doubt::Undefined]
    );
    assert_eq!(
        Expression::parse("D(x,y)").unwrap().fast(&mut setting.kernels(), &case).unwrap(),
        [f64::INFINITY]
    );
}

#[test]
fn a_fault_is_pointed_at_and_explained() {
    for (bindings, claim, culprit, explanation) in [
        (&[][..], "bfb(x, rho) >= 0", "bfb", "did you mean `bfbe`?"),
        (&[], "rh0 > 0", "rh0", "did you mean `rho`?"),
        (&[], "ln(s) <= s", "ln", "did you mean `log`?"),
        (&["next = x"], "norm(nxet) >= 0", "nxet", "did you mean `next`?"),
        (&[], "dot(x, rho) >= 0", "rho", "needs a vector here, but this is a scalar"),
        (&[], "bfbe(x, g + 1) >= 0", "g + 1", "needs a scalar here, but this is a vector"),
        (&[], "rho[0] > 0", "rho", "only a vector has entries"),
        (&[], "D(x) >= 0", "D(x)", "write D(x, y)"),
        (&[], "eta(1 + s) >= 0", "eta(1 + s)", "not a function"),
        (&[], "2 rho >= 0", "rho", "a product needs `*`"),
        (&[], "s = t", "=", "`==`"),
        (&[], "s**2 >= 0", "*", "`^`"),
        (&[], "(s >= 0", ">=", "`)`"),
        (&[], "s + t", "", "a comparison"),
        (&["a = y", "a = x"], "s > 0", "a", "may not redefine"),
        (&["a = x1", "x1 = y"], "s > 0", "x1", "not defined yet"),
        (&["f(u) = f(u)"], "s > 0", "f", "cannot recurse"),
        (&["f(u) = u + v"], "s > 0", "v", "unknown name"),
        (&["f(u, u) = u"], "s > 0", "f(u, u)", "cannot be a parameter"),
        (&["unused = norm(s)"], "s > 0", "s", "needs a vector"),
    ] {
        let (found, message) = fault(bindings, claim);
        assert_eq!(found, culprit, "{message}");
        assert!(message.contains(explanation) && message.contains('^'), "{message}");
    }
}

#[test]
fn what_is_past_a_limit_is_refused() {
    for (claim, limit) in [
        ("9^9^9^9 > 0".to_owned(), "exponent"),
        ("1e99999 > 0".to_owned(), "exponent"),
        ("9".repeat(20_000) + " > 0", "digits"),
        ("(".repeat(100_000), "nest"),
        ("-".repeat(100_000) + "s > 0", "nest"),
        ("s + ".repeat(100_000) + "s > 0", "chain"),
        ("x[99999999999999999999999] > 0".to_owned(), "index"),
    ] {
        assert!(fault(&[], &claim).1.contains(limit), "{limit}");
    }
    let doubling = (1..60).map(|i| format!("f{i}(u) = f{0}(u + 1) + f{0}(2*u)", i - 1));
    let doubling: Vec<String> = ["f0(u) = u".to_owned()].into_iter().chain(doubling).collect();
    assert!(
        fault(&doubling.iter().map(String::as_str).collect::<Vec<_>>(), "f59(s) > 0")
            .1
            .contains("operations")
    );
    assert!(Claim::parse(&("s + ".repeat(900) + &"(".repeat(90) + "t" + &")".repeat(90) + " > 0")).is_ok());
}

#[test]
fn a_file_keeps_its_decimals_exact_and_shows_where_it_is_wrong() {
    let read = |text| Claim::from_toml(Path::new("mine.toml"), text);
    let claim =
        read("\u{feff}claim = 's > 0'\r\nset = { s = 1e-400, t = 0.100_000_000_000_000_000_1 }\r\n").unwrap();
    for (name, exact) in [("s", "1e-400"), ("t", "0.1000000000000000001")] {
        assert_eq!(claim.spec().set.numbers(name).unwrap(), [&exact.parse::<Constant>().unwrap()]);
    }
    assert!(read("title = 'a'\nclaim = 's > tt'").unwrap_err().to_string().contains("mine.toml:2:14"));
    assert!(read("claim = 's > 0'\nasume = []").unwrap_err().to_string().contains("unknown field `asume`"));
}

#[test]
fn a_case_of_the_wrong_form_is_refused_by_name() {
    for case in [
        json!({"x": 1}),
        json!({"x": []}),
        json!({"x": ["one"]}),
        json!({"rho": 0}),
        json!({"d": 1.5}),
        json!({"A": [[1, 2], [3, 4]]}),
        json!({"hinge": [1, 2, 3]}),
        json!({"noise": [[0.5, [1]], [0.5, [1, 2]]]}),
        json!({"etta": 1}),
    ] {
        let name = case.as_object().unwrap().keys().next().unwrap();
        let claim = |set| Claim::new(Spec { claim: "s > 0".to_owned(), set, ..Spec::default() });
        let error = Case::from_json(&case, Reading::Exact).and_then(claim).unwrap_err();
        assert!(error.to_string().contains(&format!("`{name}`")), "{error}");
    }
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::with_cases(2000) })]

    #[test]
    fn any_text_gives_a_claim_or_a_message(text in r"(x|g|s|noise|D\(|E\(|min\(|[0-9]|e|[-+*/^(),.\[\]<=> \n]|≤|é){0,14}") {
        if let Err(error) = Claim::parse(&text) {
            prop_assert!(error.to_string().contains('^'));
        }
    }
}
