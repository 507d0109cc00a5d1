//! The public `proptest` strategies.

use mirrorcheck::audit::{Case, Dtype, Family, Inputs, Subject};
use mirrorcheck::geometry::{Quantity, Reading, Selection};
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed, TestError, TestRunner};

use crate::setting;

type Nearest = fn(f64) -> f64;

const FORMATS: [(Dtype, Nearest); 4] = [
    (Dtype::F16, |value| half::f16::from_f64(value).into()),
    (Dtype::Bf16, |value| half::bf16::from_f64(value).into()),
    (Dtype::F32, |value| f64::from(value as f32)),
    (Dtype::F64, |value| value),
];

fn runner(cases: u32) -> TestRunner {
    TestRunner::new(Config {
        cases,
        rng_seed: RngSeed::Fixed(0),
        failure_persistence: None,
        ..Config::default()
    })
}

/// The shrunk case that has the property, if the strategy finds one.
fn found(inputs: &Inputs, property: impl Fn(&Case) -> bool) -> Option<Case> {
    let outcome = runner(2000).run(inputs, |case| {
        prop_assert!(!property(&case));
        Ok(())
    });
    if let Err(TestError::Fail(_, case)) = outcome { Some(case) } else { None }
}

#[test]
fn every_case_is_finite_in_its_format_and_in_the_domain() {
    let unusual = ["box:0.1:0.3", "box:-1e30:1e-30", "ball:1e-30", "l1ball:1e30", "simplices:7"];
    let mut settings = Selection::default().all(Reading::Nearest).unwrap();
    settings.extend(unusual.map(|domain| setting("euclidean", domain)));
    for (setting, (dtype, nearest)) in
        settings.iter().flat_map(|setting| FORMATS.map(|format| (setting, format)))
    {
        let is_exact = |&v: &f64| v.is_finite() && nearest(v) == v;
        let is_valid = |case: Case| {
            prop_assert!(["x", "g", "eta"].iter().flat_map(|name| &case[name]).all(is_exact));
            prop_assert!(setting.domain().check(&case["x"]).is_ok() && case["eta"][0] > 0.0);
            Ok(())
        };
        runner(60).run(&Inputs::new(setting, Quantity::Step, dtype), is_valid).unwrap();
    }
}

#[test]
fn each_family_reaches_what_it_aims_at() {
    type Aim = fn(f64, f64) -> bool;
    let aims: [(Family, Aim); 6] = [
        (Family::Close, |x, y| x != y && (x - y).abs() < 1e-12 * x),
        (Family::Adjacent, |x, y| x.next_up() == y),
        (Family::Huge, |x, y| (x + y).is_infinite()),
        (Family::Tiny, |x, _| x.is_subnormal()),
        (Family::Wide, |x, y| y > 0.0 && (x / y).is_infinite()),
        (Family::Zeros, |x, y| x == 0.0 && y == 0.0),
    ];
    let inputs = Inputs::new(&setting("entropy", "orthant"), Quantity::Divergence, Dtype::F64).dims([1]);
    for (family, is_aim) in aims {
        let only = inputs.clone().families([family]);
        assert!(found(&only, |case| is_aim(case["x"][0], case["y"][0])).is_some(), "{family}");
    }
}

/// Whatever they are called, the gradient cancels the pull of the point at the step size in use.
#[test]
fn the_operands_of_a_step_or_a_measure_are_drawn_to_fit_each_other() {
    for (expression, gradient, power) in
        [("s + step(y,h,rho) + g", "h", 1), ("s*bfbe(y,eta) + dot(g,x)", "b", -1)]
    {
        let subject = Subject::parse(expression).unwrap();
        let inputs = Inputs::new(&setting("euclidean", "free"), subject, Dtype::F64).dims([1]);
        let lands_on_zero = |case: &Case| {
            let eta = case[if power == 1 { "rho" } else { "eta" }][0].powi(power);
            !(0.2..5.0).contains(&eta)
                && eta.fract() != 0.0
                && (eta * case[gradient][0] / case["y"][0] - 1.0).abs() < 1e-14
        };
        assert!(found(&inputs.families([Family::Kinks]), lands_on_zero).is_some(), "{expression}");
    }
}

#[test]
fn a_failing_case_shrinks_to_one_round_number() {
    let inputs =
        Inputs::new(&setting("euclidean", "free"), Quantity::Divergence, Dtype::F64).dims([1, 8, 16]);
    let case = found(&inputs, |case| case["x"].iter().any(|x| (2.0..4.0).contains(x))).unwrap();
    assert!(case["x"] == [2.0] || case["x"] == [3.0], "{case:?}");
    assert_eq!(format!("{:e}", case["y"][0]).len(), 3, "{case:?}");
}
