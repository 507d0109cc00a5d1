//! Accurate, stable or faulty: ordinary library code must earn the second, and a slight fault must not.

use half::{bf16, f16};
use mirrorcheck::audit::{
    Audit, AuditReport, AuditVerdict, Case, Defect, Dtype, Family, Float, Grade, Subject, Value,
};

use crate::setting;

const SOFTMAX: &str = "exp(g)/sum(exp(g))";

fn stable() -> Audit {
    Audit::new(&setting("euclidean", "free")).accept(Grade::Stable).cases(240).dims([1, 2, 3, 9]).terse()
}

fn audited(audit: &Audit, expression: &str, dtype: Dtype, kernel: impl Fn(&Case) -> Value) -> AuditReport {
    audit.run(Subject::parse(expression).unwrap(), dtype, |case| Some(kernel(case)))
}

/// The usual softmax with every operation rounded to `T`, and `bias` added to its denominator.
fn softmax<T: Float>(logits: &[f64], bias: f64) -> Value {
    let round = |value: f64| T::nearest(value).into();
    let top = logits.iter().copied().fold(f64::MIN, f64::max);
    let weights: Vec<f64> = logits.iter().map(|logit| round(round(logit - top).exp())).collect();
    let total = weights.iter().fold(bias, |sum, weight| round(sum + weight));
    Value::Vector(weights.iter().map(|weight| weight / total).collect())
}

fn grade_of_softmax<T: Float>(bias: f64) -> Option<Grade> {
    audited(&stable(), SOFTMAX, T::DTYPE, |case| softmax::<T>(&case["g"], bias)).grade()
}

fn given(bindings: &[(&str, &[f64])]) -> Audit {
    stable()
        .given([bindings.iter().map(|&(name, entries)| (name, Value::Vector(entries.to_vec()))).collect()])
}

#[test]
fn the_usual_softmax_passes_in_every_format_and_a_biased_one_fails() {
    let formats: [(fn(_) -> _, f64); 4] = [
        (grade_of_softmax::<f64>, 1e-14),
        (grade_of_softmax::<f32>, 1e-5),
        (grade_of_softmax::<f16>, 2e-2),
        (grade_of_softmax::<bf16>, 2e-1),
    ];
    for (grade, bias) in formats {
        assert!(matches!(grade(0.0), Some(Grade::Accurate | Grade::Stable)), "{bias}");
        assert_eq!(grade(bias), Some(Grade::Faulty), "{bias}");
    }
}

#[test]
fn a_stable_kernel_passes_only_if_that_is_accepted() {
    let verdicts = [Grade::Accurate, Grade::Stable].map(|accept| {
        let report =
            audited(&stable().accept(accept), SOFTMAX, Dtype::F64, |case| softmax::<f64>(&case["g"], 0.0));
        (report.grade(), report.verdict())
    });
    assert_eq!(
        verdicts,
        [AuditVerdict::Failed, AuditVerdict::Passed].map(|verdict| (Some(Grade::Stable), verdict))
    );
    let nan = audited(&stable().accept(Grade::Faulty), "t", Dtype::F64, |_| Value::Scalar(f64::NAN));
    assert_eq!(nan.verdict(), AuditVerdict::Failed);
}

#[test]
fn cancellation_excuses_only_what_the_inputs_can_cause() {
    let grade = |terms: &[f64], answer| {
        audited(&given(&[("g", terms)]), "sum(g)", Dtype::F64, |_| Value::Scalar(answer)).grade().unwrap()
    };
    // Four ULP of 1024 are 2⁻⁴⁰, and there are two such inputs.
    let reach = 0.5_f64.powi(39);
    for least in [0.0, 1e-30] {
        let grades =
            [0.0, 0.9, 1.1, 1e300].map(|share| grade(&[1024.0, -1024.0, least], least + share * reach));
        assert_eq!(grades, [Grade::Accurate, Grade::Stable, Grade::Faulty, Grade::Faulty]);
    }
    assert_eq!(grade(&[1024.0, -1024.0, 1e-30], -1e-30), Grade::Faulty, "a wrong sign");
}

#[test]
fn underflow_is_allowed_but_overflow_is_not() {
    let grade = |expression, entry, answer| {
        let report = audited(&given(&[("g", &[entry])]), expression, Dtype::F64, |_| Value::Scalar(answer));
        (report.grade().unwrap(), report.worst().unwrap().fault)
    };
    assert_eq!(grade("exp(g[0])", -720.0, 0.0), (Grade::Stable, None));
    assert_eq!(grade("1e300*g[0]", 1e-310, 0.0), (Grade::Stable, None));
    assert_eq!(grade("exp(g[0])", -700.0, 0.0), (Grade::Faulty, Some(Defect::Inaccurate)));
    assert_eq!(grade("log(exp(g[0]))", 1e308, f64::INFINITY), (Grade::Faulty, Some(Defect::Overflow)));
    assert_eq!(grade("g[0]", f64::MAX, f64::INFINITY), (Grade::Stable, None));
}

#[test]
fn a_step_in_a_short_format_is_graded_on_the_simplex() {
    fn step<T: Float>(x: &[T], g: &[T], eta: T) -> Vec<T> {
        let weight = |(&x, &g): (&T, &T)| x.into() * (-eta.into() * g.into()).exp();
        let weights: Vec<f64> = x.iter().zip(g).map(weight).collect();
        weights.iter().map(|weight| T::nearest(weight / weights.iter().sum::<f64>())).collect()
    }
    let audit = Audit::new(&setting("entropy", "simplex")).families([Family::Ordinary]).cases(8).terse();
    for report in [audit.step(step::<f16>), audit.step(step::<bf16>)] {
        assert_eq!((report.grade(), report.cases()), (Some(Grade::Accurate), 8), "{report}");
    }
}

#[test]
fn faults_that_only_extreme_inputs_show_are_found() {
    type Kernel = fn(&[f64]) -> f64;
    fn top(g: &[f64], start: f64) -> f64 {
        g.iter().copied().fold(start, f64::max)
    }
    fn shifted(g: &[f64], by: f64) -> f64 {
        g.iter().map(|g| (g - by).exp()).sum::<f64>().ln() + by
    }
    let right: Kernel = |g| shifted(g, top(g, f64::MIN));
    let planted: [Kernel; 5] = [
        |g| shifted(g, top(g, -1e30)),
        |g| shifted(g, top(g, f64::MIN).min(1e200)),
        |g| shifted(g, f64::from(top(g, f64::MIN) as f32)),
        |g| shifted(g, top(g, f64::MIN)).max(-1e18),
        |g| if top(g, f64::MIN) > 1e12 { g[0] } else { shifted(g, top(g, f64::MIN)) },
    ];
    let verdict = |kernel: Kernel| {
        let audit = stable().families([Family::Huge]).cases(80);
        audited(&audit, "log(sum(exp(g)))", Dtype::F64, |case| Value::Scalar(kernel(&case["g"]))).verdict()
    };
    assert_eq!((verdict(right), planted.map(verdict)), (AuditVerdict::Passed, [AuditVerdict::Failed; 5]));
}

#[test]
fn one_ungraded_case_keeps_its_family_and_the_audit_from_passing() {
    let audit = stable().families([Family::Ordinary, Family::Huge]).cases(10);
    let report = audit.run(Subject::parse("t").unwrap(), Dtype::F64, |case| {
        Some(case["t"][0]).filter(|&t| t < 1e3).map(Value::Scalar)
    });
    let verdicts: Vec<AuditVerdict> = report.groups.iter().map(|group| group.verdict()).collect();
    assert_eq!(verdicts, [AuditVerdict::Passed, AuditVerdict::Inconclusive]);
    assert_eq!((report.verdict(), report.grade()), (AuditVerdict::Inconclusive, None));

    let tower = audited(&audit, "log(log(exp(exp(t))))", Dtype::F64, |case| Value::Scalar(case["t"][0]));
    assert!(tower.verdict() == AuditVerdict::Inconclusive && tower.ungraded().unresolved > 0, "{tower}");
}

#[test]
fn a_kernel_owes_nothing_where_the_expression_is_undefined() {
    let report = audited(&stable(), "sqrt(g[0])", Dtype::F64, |case| Value::Scalar(case["g"][0].sqrt()));
    assert!(report.verdict() == AuditVerdict::Passed && report.ungraded().undefined > 0, "{report}");
}
