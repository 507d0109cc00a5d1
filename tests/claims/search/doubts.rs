//! Passes that would not be earned: values out of range, ties, and cases that have no value.

use mirrorcheck::claim::{Claim, Verdict};

use super::{claim, is_refuted, search, toml};

#[test]
fn an_overflow_on_the_way_hides_no_failure() {
    for (assume, text) in [
        ("s >= 3000", "exp(s) - exp(s) >= 1"),
        ("", "log(1 + exp(s)) <= 0.999*s + 1"),
        ("", "exp(-s) <= 1000*exp(-1.001*s)"),
        ("", "log(sum(exp(g))) <= max(g) + log(d) - exp(-(max(g) - 2000)^2/1e4)"),
        ("log(1 + exp(s)) >= 5000", "s >= 5001"),
    ] {
        assert!((0..5).all(|seed| is_refuted(&claim("euclidean", assume, text), seed)), "{text}");
    }
}

#[test]
fn repeated_squaring_is_refuted_without_its_digits() {
    let squares: String = (1..=40).map(|k| format!(", 'a{k} = a{0}*a{0}'", k - 1)).collect();
    let claim = toml(&format!("claim = 'a40 <= a40/2'\nlet = ['a0 = s + 1'{squares}]"));
    assert_eq!(search(&claim, 0, 0.02).verdict(), Verdict::Refuted);
}

#[test]
fn a_strict_claim_whose_sides_seem_equal_has_not_survived() {
    // The second is tied only on a sliver, so most of its cases hold.
    for text in ["log(exp(s)) < max(s, 2*s-1)", "log(exp(s)) < s + max(0, abs(s - 3) - 0.01)"] {
        for seed in 0..5 {
            let report = search(&claim("", "", text), seed, 0.02);
            assert_eq!(report.verdict(), Verdict::Inconclusive, "{report}");
            assert!(report.to_string().contains("seem equal") && report.undecided.is_some(), "{report}");
        }
    }
    // These come as close as they like, but only at extreme numbers.
    for text in ["1 + exp(-s) > 1", "tanh(s) < 1"] {
        assert!(search(&claim("", "", text), 0, 0.02).tied_in.is_empty(), "{text}");
    }
    assert_eq!(search(&claim("", "", "exp(s) > 1 + s"), 0, 0.02).verdict(), Verdict::NotRefuted);
}

#[test]
fn a_true_identity_is_not_inconclusive() {
    for text in
        ["log(exp(s)) == s", "exp(s+t) == exp(s)*exp(t)", "log(sum(exp(g + s))) == s + log(sum(exp(g)))"]
    {
        assert_eq!(search(&claim("", "", text), 0, 0.02).verdict(), Verdict::NotRefuted, "{text}");
    }
}

#[test]
fn an_undefined_case_is_shown_and_is_no_witness() {
    for (claim, operation) in [
        (claim("burg orthant", "", "grad_omega(g) <= 0"), "grad_omega"),
        (Claim::parse("log(s - 1) <= s").unwrap(), "log"),
    ] {
        let report = search(&claim, 0, 0.01);
        assert_eq!(report.verdict(), Verdict::NotRefuted, "{report}");
        assert_eq!(report.undefined.as_ref().unwrap().operation, Some(operation));
        assert!(report.to_string().contains("An undefined case"));
    }
}

#[test]
fn an_inconclusive_report_says_why() {
    for (assume, text, reason) in [
        ("s < 1; s > 2", "s < 0", "No case met the assumptions"),
        ("", "log(-s) <= 0", "no value"),
        ("1 <= s <= 2", "sqrt(2)*sqrt(2)*s >= 2*s", "tied in every case"),
        ("", "sqrt(2)*sqrt(2)*s > 2*s", "seem equal"),
        ("s >= 1e9", "log(exp(s)) <= s", "Most cases were undecided"),
    ] {
        let report = search(&claim("", assume, text), 0, 0.005);
        assert!(report.why_inconclusive().is_some_and(|why| why.contains(reason)), "{text}: {report}");
    }
}
