//! The objectives that the search ranges over, and how a witness states its own.

use mirrorcheck::claim::{Case, Claim, Judge, Outcome, Verdict};
use mirrorcheck::geometry::{Reading, Setting};

use super::{claim, is_refuted, search, toml};

#[test]
fn a_given_ell_and_mu_are_searched_as_the_same_assumptions_are() {
    let heavy_ball = "geometry = 'euclidean'\ndomain = 'free'\nreg = 'none'\nobjective = 'hinged'
        let = ['p(0) = x', 'p(1) = x - grad(x)/9', 'p(k+2) = p(k+1) - grad(p(k+1))/9 + 4/9*(p(k+1) - p(k))']
        claim = 'norm(grad(p(30))) <= norm(grad(x))/100'";
    for constants in ["set = { ell = 25, mu = 1 }", "assume = ['ell == 25', 'mu == 1']"] {
        let claim = toml(&format!("{heavy_ball}\n{constants}"));
        assert!((0..4).all(|seed| is_refuted(&claim, seed)), "{constants}");
    }
}

#[test]
fn tables_are_searched_where_they_apply_and_the_report_says_so() {
    let convex = |text: &str| search(&toml(&format!("vars = 'f in convex'\nclaim = '{text}'")), 0, 0.05);
    let report = convex("f(x) >= f(y) + dot(grad(f, x), x - y)");
    assert!(report.to_string().contains("f is any member of its class with\n    at ["), "{report}");
    assert_eq!(convex("f(x) >= f(y) + dot(grad(f, y), x - y)").verdict(), Verdict::NotRefuted);
    let family = |keys: &str| {
        let claim = toml(&format!(
            "{keys}\nreg = 'none'\nclaim = 'F(x) - F(y) - dot(grad(y), x - y) <= ell*D(x, y)'"
        ));
        search(&claim, 0, 0.005).family.unwrap().to_string()
    };
    assert!(family("geometry = 'euclidean'\ndomain = 'free'").contains("as a table"));
    assert!(!family("geometry = 'euclidean'\ndomain = 'free'\nobjective = 'hinged'").contains("as a table"));
    assert!(!family("geometry = 'entropy'").contains("as a table"));
}

#[test]
fn relative_smoothness_does_not_bound_differences_of_gradients() {
    for (geometry, term) in [("burg", "-log(a'x)"), ("entropy", "(a'x)*log(a'x)")] {
        let with = |text| claim(&format!("{geometry} orthant none"), "", text);
        assert!(is_refuted(&with("norm(grad(x) - grad(y)) <= ell*norm(grad_omega(x) - grad_omega(y))"), 0));
        let family =
            search(&with("F(x) - F(y) - dot(grad(y), x - y) <= ell*D(x, y)"), 0, 0.002).family.unwrap();
        assert!(family.to_string().starts_with(&format!("F = linear + c*omega + terms {term}")), "{family}");
    }
}

/// The search attacks the certified constants themselves, with every term of the family.
#[test]
fn every_term_has_the_ell_and_mu_that_it_is_certified_for() {
    let bounds = "max(mu, -ell)*D(x, y) <= F(x) - F(y) - dot(grad(y), x - y) <= ell*D(x, y)";
    for setting in ["burg orthant", "burg simplex", "entropy orthant", "entropy simplex", "polynomial:2 free"]
    {
        let report = search(&claim(&format!("{setting} none"), "", bounds), 0, 0.03);
        assert_eq!(report.verdict(), Verdict::NotRefuted, "{report}");
    }
}

#[test]
fn the_constant_of_each_ridge_is_sharp() {
    for (setting, ridge, ell) in [
        ("geometry = 'burg'\ndomain = 'orthant'", "[3, [1, 2]]", "3"),
        ("geometry = 'entropy'\ndomain = 'orthant'", "[3, [1, 2]]", "6"),
        ("geometry = 'polynomial:2'", "[2, [1, 0]]", "2.25"),
    ] {
        let with = |factor: &str| {
            toml(&format!(
                "{setting}\nreg = 'none'\nset = {{ ridges = [{ridge}], ell = {ell} }}
                claim = 'F(x) - F(y) - dot(grad(y), x - y) <= {factor}*ell*D(x, y)'"
            ))
        };
        assert_eq!(search(&with("1"), 0, 0.01).verdict(), Verdict::NotRefuted, "{setting}");
        assert!(is_refuted(&with("0.99"), 0), "{setting}");
    }
}

#[test]
fn a_term_that_is_not_bounded_is_refused() {
    let claim = Claim::parse("F(x) <= ell").unwrap();
    for (geometry, terms, complaint) in [
        ("euclidean", r#""ridges": [[1, [1, 1]]]"#, "`ridges` need"),
        ("burg", r#""ridges": [[1, [1, -1]]]"#, "a >= 0"),
        ("burg", r#""ridges": [[1, [0, 0]]]"#, "not all zero"),
        ("burg", r#""ridges": [[2, [1, 1]]], "ell": 1.9"#, "cannot be certified"),
        ("entropy", r#""c": 1, "centre": [1, 0]"#, "positive"),
        ("euclidean", r#""hinge": [1, [1, 0], 2, 1]"#, "rising order"),
    ] {
        let case = Case::parse(&format!(r#"{{"x": [0.5, 0.5], {terms}}}"#), Reading::Exact).unwrap();
        let outcome = Judge::new(&claim, &Setting::parse(geometry, None, None).unwrap()).judge(&case);
        assert!(
            outcome.as_ref().is_err_and(|error| error.to_string().contains(complaint)),
            "{terms}: {outcome:?}"
        );
    }
}

/// The formula is in the language of claims, so the judge can compare it with F.
#[test]
fn a_witness_states_its_objective_as_a_formula() {
    for (geometry, terms) in [
        ("euclidean", "A = [[2, -1], [-1, 0]], b = [1, '-1/3'], c = 3, hinge = [-3, [1, -2], -1, -0.5, 2]"),
        ("burg", "c = -1, ridges = [[2, [1, 3]], [-1, [0, 1]]]"),
        ("entropy", "c = 2, centre = [0.1, 0.9], ridges = [[2, [1, 3]]]"),
        ("polynomial:2", "b = [0, 0], ridges = [[-2, [1, -3]]]"),
    ] {
        let keys = format!("geometry = '{geometry}'\nset = {{ x = [0.75, 0.25], y = [0.1, 0.9], {terms} }}");
        let report = search(&toml(&format!("{keys}\nclaim = 'F(x) > 1000'")), 0, 0.01);
        let text = report.to_string();
        let formula =
            text.lines().find_map(|line| line.strip_prefix("  F(u) = ")).unwrap().replace("[0.1, 0.9]", "y");
        let same = toml(&format!("{keys}\nlet = 'G(u) = {formula}'\nclaim = 'abs(F(x) - G(x)) <= 1e-30'"));
        let witness = report.witness.unwrap();
        assert_eq!(
            Judge::new(&same, &witness.setting).judge(&same.spec().set).unwrap(),
            Outcome::Held,
            "{formula}"
        );
    }
}

#[test]
fn a_witness_shows_sequences_noise_and_named_values() {
    let claim = toml(
        "vars = 'a(k) in reals'\nlet = 'total = sum(k in 1..8, a(k)) + E(noise[0]^2)'\nclaim = 'total <= 1'
        [set]\nnoise = [[0.5, [1]], [0.5, [-1]]]
        'a(1)' = 2\n'a(2)' = '1/3'\n'a(3)' = 1\n'a(4)' = 1\n'a(5)' = 1\n'a(6)' = 1\n'a(7)' = 1\n'a(8)' = 1",
    );
    let text = search(&claim, 0, 0.01).to_string();
    for line in ["a(1..8) = 2, 1/3, 1 (6 times)", "noise = [1] w.p. 0.5, [-1] w.p. 0.5", "let total = 28/3"] {
        assert!(text.contains(&format!("\n  {line}\n")), "{text}");
    }
}

#[test]
fn a_weight_near_one_is_written_shortly() {
    let report = search(&claim("entropy simplex none", "", "D(x,y) <= 600*D(y,x)"), 0, 0.1);
    assert!(report.witness.is_some() && report.to_string().lines().all(|line| line.len() < 200), "{report}");
}
