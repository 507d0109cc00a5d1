//! The Rust interface, on kernels whose errors are known.

use mirrorcheck::audit::{Audit, AuditReport, AuditVerdict, Case, Defect, Dtype, Family, Source, Value};
use mirrorcheck::geometry::Quantity;
use rug::Float;

use crate::setting;

/// The Kullback–Leibler divergence, rounded once.
fn right_kl(x: &[f64], y: &[f64]) -> f64 {
    let term = |(&x, &y): (&f64, &f64)| {
        let big = Float::with_val(256, x);
        if x == 0.0 { big + y } else { (big.clone() / y).ln() * x + (y - big) }
    };
    x.iter().zip(y).map(term).fold(Float::new(256), |sum, term| sum + term).to_f64()
}

/// The Euclidean step on the box [−1, 1], rounded once.
fn right_step(x: &[f64], g: &[f64], eta: f64) -> Vec<f64> {
    x.iter().zip(g).map(|(&x, g)| g.mul_add(-eta, x).clamp(-1.0, 1.0)).collect()
}

fn kl_audit() -> Audit {
    Audit::new(&setting("entropy", "orthant")).cases(200).dims([1, 2, 5]).terse()
}

fn faults(report: &AuditReport) -> Vec<Defect> {
    report.failures.iter().filter_map(|failure| failure.fault).collect()
}

fn pair(x: &[f64], y: &[f64]) -> Case {
    Case::from_iter([("x", Value::Vector(x.to_vec())), ("y", Value::Vector(y.to_vec()))])
}

#[test]
fn a_correctly_rounded_kernel_is_within_half_an_ulp() {
    let report = kl_audit().max_ulp(0.5).divergence(right_kl);
    report.assert_passed();
    assert_eq!((report.cases(), report.ungraded().unresolved), (200, 0));
    assert!(report.worst_ulps().unwrap() > 0.45);
}

#[test]
fn a_slight_bias_fails_and_shrinks_to_one_dimension() {
    let report = kl_audit().divergence(|x: &[f64], y: &[f64]| right_kl(x, y) * (1.0 + 4e-15));
    let worst = report.worst().unwrap();
    assert_eq!((worst.fault, worst.case["x"].len()), (Some(Defect::Inaccurate), 1));
    assert!((17.0..38.0).contains(&worst.ulps) && worst.sensitivity.is_some(), "{report}");
}

#[test]
fn the_textbook_formula_fails_where_it_cancels_and_goes_negative() {
    let textbook = |x: &[f64], y: &[f64]| x.iter().zip(y).map(|(x, y)| x * (x / y).ln() - x + y).sum::<f64>();
    let report = kl_audit().cases(1200).divergence(textbook);
    let median = |family| {
        report
            .groups
            .iter()
            .find(|group| group.source == Source::Drawn(family))
            .unwrap()
            .median_ulps()
            .unwrap()
    };
    assert!(median(Family::Ordinary) < 8.0 && median(Family::Close) > 1e6, "{report}");
    assert!([Defect::NaN, Defect::WrongSign].iter().all(|fault| faults(&report).contains(fault)), "{report}");
}

#[test]
fn a_broken_promise_fails_however_small_the_error() {
    let with_zero_as = |zero: f64| {
        let kernel = |x: &[f64], y: &[f64]| if x == y { zero } else { right_kl(x, y) };
        faults(&kl_audit().max_ulp(1e30).divergence(kernel))
    };
    assert_eq!(with_zero_as(-0.0), []);
    assert_eq!(with_zero_as(5e-324), [Defect::NotZero]);
    assert_eq!(with_zero_as(-5e-324), [Defect::WrongSign]);
    assert_eq!(with_zero_as(f64::INFINITY), [Defect::Overflow]);
    assert_eq!(with_zero_as(f64::NAN), [Defect::NaN]);
}

#[test]
fn an_infinite_divergence_needs_an_infinite_answer() {
    let audit = kl_audit().given([pair(&[1.0], &[0.0])]);
    audit.divergence(right_kl).assert_passed();
    assert_eq!(faults(&audit.divergence(|_: &[f64], _: &[f64]| f64::MAX)), [Defect::Inaccurate]);
}

#[test]
fn a_step_must_stay_in_the_domain() {
    let audit = Audit::new(&setting("euclidean", "box:-1:1")).cases(100).terse();
    audit.step(right_step).assert_passed();
    let over =
        |x: &[f64], g: &[f64], eta| right_step(x, g, eta).into_iter().map(f64::next_up).collect::<Vec<_>>();
    assert_eq!(faults(&audit.step(over)), [Defect::OutsideDomain]);
    assert_eq!(faults(&audit.step(|_: &[f64], _: &[f64], _| vec![0.0; 40])), [Defect::WrongShape]);

    let audit =
        Audit::new(&setting("entropy", "simplex")).cases(8).families([Family::Ordinary]).max_ulp(1e300);
    let unnormalised =
        |x: &[f64], g: &[f64], eta: f64| Vec::from_iter(x.iter().zip(g).map(|(x, g)| x * (-eta * g).exp()));
    assert_eq!(faults(&audit.terse().step(unnormalised)), [Defect::OutsideDomain]);
}

#[test]
fn only_the_entropic_step_is_graded_in_each_component() {
    let vectors = [("x", vec![1e-30, 1.0]), ("g", vec![0.0, 0.0])].map(|(name, v)| (name, Value::Vector(v)));
    let case = Case::from_iter(vectors.into_iter().chain([("eta", Value::Scalar(1.0))]));
    let verdict = |geometry| {
        let audit = Audit::new(&setting(geometry, "simplex")).given([case.clone()]);
        audit.step(|_: &[f64], _: &[f64], _| vec![0.0, 1.0]).verdict()
    };
    assert_eq!([verdict("euclidean"), verdict("entropy")], [AuditVerdict::Passed, AuditVerdict::Failed]);
}

#[test]
fn the_budget_is_met_exactly_or_not_at_all() {
    let audit = Audit::new(&setting("euclidean", "free")).given([pair(&[2.0], &[0.0])]);
    let verdict =
        |ulps: f64| audit.divergence(|_: &[f64], _: &[f64]| 2.0 + 2.0 * ulps * f64::EPSILON).verdict();
    assert_eq!([verdict(8.0), verdict(9.0)], [AuditVerdict::Passed, AuditVerdict::Failed]);
}

#[test]
fn an_f32_kernel_is_graded_in_f32_ulps() {
    let widen = |v: &[f32]| Vec::from_iter(v.iter().map(|&entry| f64::from(entry)));
    let right = |x: &[f32], y: &[f32]| right_kl(&widen(x), &widen(y)) as f32;
    kl_audit().max_ulp(0.501).divergence(right).assert_passed();
    kl_audit().given([pair(&[0.1], &[0.100_001])]).divergence(right).assert_passed();
    let biased =
        kl_audit().families([Family::Ordinary]).divergence(|x: &[f32], y: &[f32]| right(x, y) * 1.000_004);
    assert!((30.0..70.0).contains(&biased.worst_ulps().unwrap()), "{biased}");
}

#[test]
fn the_measures_have_their_own_budget() {
    let audit = Audit::new(&setting("euclidean", "free")).cases(24).families([Family::Ordinary]).terse();
    let squares =
        |bias: f64| move |_: &[f64], g: &[f64], _| g.iter().map(|g| g * g).sum::<f64>() * (1.0 + bias);
    audit.envelope(squares(5e-15)).assert_passed();
    assert_eq!(audit.gradient_mapping(squares(2e-14)).verdict(), AuditVerdict::Failed);
}

#[test]
fn what_was_not_graded_is_counted_apart_and_proves_nothing() {
    let declined = kl_audit().divergence(|_: &[f64], _: &[f64]| None);
    assert_eq!(
        (declined.verdict(), declined.cases(), declined.worst_ulps()),
        (AuditVerdict::Inconclusive, 0, None)
    );
    assert!(declined.ungraded().declined > 0);

    let undefined = kl_audit().given([pair(&[-1.0], &[1.0])]).divergence(|_: &[f64], _: &[f64]| 0.0);
    assert_eq!((undefined.verdict(), undefined.ungraded().undefined), (AuditVerdict::Inconclusive, 1));
}

#[test]
fn the_worst_of_several_implementations_counts() {
    let report = kl_audit().cases(8).run(Quantity::Divergence, Dtype::F64, |case| {
        let right = right_kl(&case["x"], &case["y"]);
        [right, f64::NAN, right].map(Value::Scalar)
    });
    assert_eq!(faults(&report), [Defect::NaN]);
}

#[test]
fn the_sensitivity_shows_ill_conditioning() {
    let sensitivity = |y: f64| {
        let report =
            Audit::new(&setting("entropy", "orthant")).given([pair(&[1.0], &[y])]).divergence(right_kl);
        report.worst().unwrap().sensitivity.unwrap()
    };
    assert!(sensitivity(8.0) < 4.0 && sensitivity(1.0 + 1e-9) > 1e9);
}

#[test]
fn the_climb_finds_larger_errors_than_the_families() {
    let audit =
        Audit::new(&setting("euclidean", "free")).families([Family::Ordinary]).dims([1]).max_ulp(1e300);
    let report = audit
        .terse()
        .divergence(|x: &[f64], y: &[f64]| (x[0] - y[0]).powi(2) / 2.0 * (1.0 + 1e-9 * x[0].abs()));
    let [drawn, climbed] = [0, 1].map(|group| report.groups[group].worst_ulps().unwrap());
    assert!(climbed > 100.0 * drawn, "{report}");
}

#[test]
fn a_seed_gives_the_same_report_on_any_number_of_threads() {
    let report = |threads, seed| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        pool.install(|| kl_audit().cases(60).seed(seed).divergence(right_kl))
    };
    assert_eq!(report(1, 7), report(3, 7));
    assert_ne!(report(1, 7), report(1, 8));
}
