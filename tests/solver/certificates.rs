//! Certificates hold on honest runs, and each planted fault is caught.

use std::num::NonZeroUsize;

use mirrorcheck::certify::{self, Certificate, Ruling, check_gradient, check_smoothness};
use mirrorcheck::claim::Verdict;
use mirrorcheck::data::Matrix;
use mirrorcheck::number::{Constant, Elementary, Enclosure, Exact, Interval64, Real, vector};
use mirrorcheck::problem::{Autoencoder, CertifiableModel, Declared, Linear, Objective};
use mirrorcheck::solver::{Options, Solution, StepRule, solve};

use crate::{Bowl, labels, relatives, setting, uniform};

fn certify_after(
    model: &dyn CertifiableModel,
    text: &str,
    options: Options,
    tamper: fn(&mut Solution),
) -> Certificate {
    let mut solution = solve(model, &setting(text), &Options { keep: 4, ..options }).unwrap();
    tamper(&mut solution);
    certify::run(model, &setting(text), &solution)
}

fn steps(steps: u64, batch: usize, rule: Option<StepRule>) -> Options {
    Options { steps: Some(steps), batch: NonZeroUsize::new(batch), rule, ..Options::default() }
}

fn assert_fails_only(certificate: &Certificate, check: &str) {
    let failed: Vec<_> = certificate.statements().iter().filter(|s| s.outcome != Ruling::Held).collect();
    assert!(failed.len() == 1 && failed[0].text.contains(check), "{certificate}");
    assert!(certificate.outcome() == Ruling::Failed && certificate.held < certificate.steps);
}

#[test]
fn honest_runs_are_certified_before_and_after_convergence() {
    let classes = labels(&uniform(20, 4), 4);
    let portfolio = Linear::portfolio(relatives(20, 4)).unwrap();
    let logistic = Linear::logistic(uniform(20, 4), classes.clone()).unwrap();
    let runs: [(&dyn CertifiableModel, &str); 7] = [
        (&portfolio, "entropy"),
        (&portfolio, "burg"),
        (&logistic, "euclidean free l1:0.02"),
        (&logistic, "pnorm:1.5"),
        (&Linear::least_squares(uniform(20, 4), classes.clone()).unwrap(), "euclidean ball:0.5"),
        (&Linear::sigmoid(uniform(20, 4), classes).unwrap(), "entropy simplices:2"),
        (&Autoencoder::new(uniform(20, 4), 2).unwrap(), "polynomial:2"),
    ];
    for (model, text) in runs {
        for (options, inequality) in [
            (steps(2000, 0, None), "the descent inequality"),
            (steps(2000, 0, Some(StepRule::Constant(None))), "(L)"),
            (steps(2000, 2, Some(StepRule::InverseRoot(None))), "(L)"),
            (steps(2000, 2, None), "Lemma 1a"),
        ] {
            let certificate = certify_after(model, text, options, |_| {});
            assert_eq!((certificate.outcome(), certificate.held), (Ruling::Held, 4), "{text}: {certificate}");
            assert!(certificate.to_string().contains(inequality), "{text}: {certificate}");
        }
    }
}

#[test]
fn a_start_that_is_exactly_optimal_is_certified() {
    let portfolio = |values: &[f64]| Linear::portfolio(Matrix::dense(2, values.to_vec()).unwrap()).unwrap();
    let silent = Linear::least_squares(uniform(3, 2), vec![0.0; 3]).unwrap();
    for model in [portfolio(&[1.0, 2.0, 1.0, 0.5]), portfolio(&[1.0; 4]), portfolio(&[1.1, 1.1, 0.7, 0.7])] {
        for (text, batch) in [("entropy", 0), ("entropy", 1), ("burg", 0), ("euclidean simplex", 0)] {
            let certificate = certify_after(&model, text, steps(2, batch, None), |_| {});
            assert_eq!(certificate.outcome(), Ruling::Held, "{text}: {certificate}");
        }
    }
    for text in ["euclidean", "polynomial:2", "pnorm:1.5"] {
        let certificate = certify_after(&silent, text, Options::default(), |_| {});
        assert_eq!(certificate.outcome(), Ruling::Held, "{text}: {certificate}");
    }
}

#[test]
fn a_run_is_certified_after_its_gradient_has_vanished() {
    let column = |values: &[f64]| Matrix::dense(1, values.to_vec()).unwrap();
    let separable = Linear::logistic(column(&[1.0, -2.0]), vec![1.0, -1.0]).unwrap();
    let runs: [(&dyn CertifiableModel, &str); 4] = [
        (&Autoencoder::new(column(&[1.0, 1.0]), 1).unwrap(), "polynomial:2"),
        (&Autoencoder::new(column(&[0.0, 0.0]), 1).unwrap(), "polynomial:2"),
        (&Linear::portfolio(Matrix::dense(3, vec![1.5; 6]).unwrap()).unwrap(), "burg"),
        (&separable, "pnorm:1.5"),
    ];
    for (model, text) in runs {
        for batch in [0, 1] {
            let certificate = certify_after(model, text, steps(3000, batch, None), |_| {});
            assert_eq!(certificate.outcome(), Ruling::Held, "{text}: {certificate}");
        }
    }
}

#[test]
fn a_wrong_iterate_or_gradient_is_caught() {
    let model = Linear::portfolio(relatives(20, 4)).unwrap();
    let after =
        |tamper| certify_after(&model, "entropy", steps(4, 0, Some(StepRule::Constant(None))), tamper);
    assert_fails_only(&after(|solution| solution.kept[2].next[0] *= 1.0 + 1e-14), "the iterate");
    assert_fails_only(&after(|solution| solution.kept[2].next[0] = 1e-200), "the iterate");
    // A common offset changes no step on the simplex.
    let offset =
        |solution: &mut Solution| solution.kept[1].gradient.iter_mut().for_each(|g| *g += 1.0 / 1024.0);
    assert_fails_only(&after(offset), "the full gradient");
}

#[test]
fn a_step_that_is_too_long_or_an_understated_ell_is_caught() {
    let bowl = |ell| Declared::new(Bowl(vec![1.0, 1.0]), 2, ell);
    let too_long = steps(4, 0, Some(StepRule::Constant(Some(1.001))));
    assert_fails_only(&certify_after(&bowl(1.0), "euclidean", too_long, |_| {}), "the descent inequality");
    assert_fails_only(
        &certify_after(&bowl(0.999), "euclidean", steps(4, 0, None), |_| {}),
        "the descent inequality",
    );
    let halved = steps(4, 0, Some(StepRule::Constant(None)));
    assert_fails_only(&certify_after(&bowl(0.3), "euclidean", halved, |_| {}), "(L)");
}

#[test]
fn the_gap_is_never_below_the_true_distance_from_the_optimum() {
    let model = Linear::least_squares(uniform(20, 4), labels(&uniform(20, 4), 4)).unwrap();
    let domains = [
        "free",
        "orthant",
        "box:-0.2:0.3",
        "box:0.1:0.3",
        "simplex",
        "simplices:2",
        "ball:0.5",
        "l1ball:0.5",
    ];
    for (domain, regulariser) in
        domains.iter().flat_map(|d| ["none", "l1:0.05", "elastic:0.05:0.5"].map(|r| (d, r)))
    {
        let setting = setting(&format!("euclidean {domain} {regulariser}"));
        let optimum = solve(&model, &setting, &Options::default()).unwrap().objective;
        for count in [0, 1, 3, 400] {
            let solution = solve(&model, &setting, &steps(count, 0, Some(StepRule::Constant(None)))).unwrap();
            let certificate = certify::run(&model, &setting, &solution);
            let (low, high) = certificate.objective.unwrap();
            assert!(high - low < 1e-15 && (low - solution.objective).abs() < 1e-14);
            let gap = certificate.gap.unwrap();
            assert!(low - optimum - 1e-15 <= gap && gap <= high, "{setting}: {certificate}");
            let is_unbounded = regulariser == "none" && ["free", "orthant"].contains(domain);
            assert!(count < 400 || is_unbounded || gap < 1e-9, "{setting}: {certificate}");
        }
    }
}

#[test]
fn a_nonconvex_model_gets_no_gap_but_that_of_its_lower_bound() {
    let model = Linear::sigmoid(uniform(20, 4), labels(&uniform(20, 4), 4)).unwrap();
    let certificate = certify_after(&model, "entropy", Options::default(), |_| {});
    assert_eq!(certificate.gap, certificate.objective.map(|(_, high)| high));
}

fn least_squares(rows: &[(f64, f64)]) -> Linear {
    let (features, targets) = rows.iter().copied().unzip();
    Linear::least_squares(Matrix::dense(1, features).unwrap(), targets).unwrap()
}

#[test]
fn a_constant_in_the_data_does_not_hide_a_step_that_is_too_long() {
    for constant in [1.0, 1e20, 1e45, 1e129] {
        let model = least_squares(&[(0.0, constant), (1.0, 1.0)]);
        let too_long = steps(4, 0, Some(StepRule::Constant(Some(100.0))));
        assert_fails_only(&certify_after(&model, "euclidean", too_long, |_| {}), "the descent inequality");
        let honest = certify_after(&model, "euclidean", steps(4, 0, None), |_| {});
        assert_eq!(honest.outcome(), Ruling::Held, "{honest}");
    }
}

/// A bowl, plus the irrational constant eᶜ.
struct Raised(Bowl, f64);

impl<R: Elementary> Objective<R> for Raised {
    fn value(&self, x: &[R]) -> R {
        self.0.value(x) + (x[0].clone() * 0.0 + self.1).exp()
    }

    fn gradient(&self, x: &[R], gradient: &mut [R]) {
        self.0.gradient(x, gradient);
    }
}

#[test]
fn no_constant_turns_a_failed_certificate_into_a_held_one() {
    let setting = setting("euclidean");
    for (ell, eta) in [(1.0, Some(1.001)), (0.3, None)] {
        let options = Options { keep: 4, ..steps(4, 0, Some(StepRule::Constant(eta))) };
        let solution = solve(&Declared::new(Bowl(vec![1.0; 2]), 2, ell), &setting, &options).unwrap();
        let rulings = [0.5, 200.0, 700.0, 1e4].map(|c| {
            certify::run(&Declared::new(Raised(Bowl(vec![1.0; 2]), c), 2, ell), &setting, &solution).outcome()
        });
        assert_eq!(rulings, [Ruling::Failed, Ruling::Failed, Ruling::Failed, Ruling::Undecided]);
    }
}

#[test]
fn sides_that_are_equal_but_irrational_are_undecided() {
    let model = Declared::new(Raised(Bowl(vec![1.0; 2]), 0.5), 2, 1.0);
    let certificate =
        certify_after(&model, "euclidean", steps(1, 0, Some(StepRule::Constant(Some(1.0)))), |_| {});
    assert_eq!((certificate.outcome(), certificate.held), (Ruling::Undecided, 0), "{certificate}");
}

#[test]
fn a_sharp_ell_survives_the_rounding_of_its_reciprocal() {
    let model = Declared::new(Bowl(vec![5.0]), 1, 5.0);
    let certificate =
        certify_after(&model, "euclidean", steps(1, 0, Some(StepRule::Constant(Some(0.2)))), |_| {});
    assert_eq!(certificate.outcome(), Ruling::Held, "{certificate}");
}

#[test]
fn the_descent_inequality_reads_the_next_iterate() {
    // The run starts at the bottom of the steep axis, so its long step is safe along the flat one alone.
    let model =
        Linear::least_squares(Matrix::dense(2, vec![1.0, 0.0, 0.0, 10.0]).unwrap(), vec![1.0, 0.0]).unwrap();
    let descent = |tamper| {
        let certificate =
            certify_after(&model, "euclidean", steps(4, 0, Some(StepRule::Constant(Some(1.0)))), tamper);
        certificate.statements().iter().find(|s| s.text.contains("descent")).unwrap().outcome
    };
    assert_eq!(descent(|_| {}), Ruling::Held);
    assert_eq!(descent(|solution| solution.kept[1].next[1] = 0.5), Ruling::Failed);
}

#[test]
fn the_printed_enclosure_contains_the_exact_value() {
    // The minimum is 56/9, whose upper neighbour among the floats prints as a decimal below it.
    let model = least_squares(&[(2.0, 6.0), (1.0, 1.0), (1.0, 9.0)]);
    let certificate = certify_after(&model, "euclidean", Options::default(), |_| {});
    let json = serde_json::to_value(&certificate).unwrap();
    let [low, high] = [0, 1].map(|end| json["objective"][end].to_string());
    assert!(certificate.to_string().contains(&format!("[{low}, {high}]")), "{certificate}");
    let [low, minimum, high] = [&low, "56/9", &high].map(|text| text.parse::<Constant>().unwrap());
    assert!(low <= minimum && minimum < high, "{certificate}");
    assert_eq!((&json["outcome"], &json["statements"][0]["outcome"]), (&"held".into(), &"held".into()));
}

#[test]
fn every_precision_encloses_the_same_value_and_gradient() {
    let dense = uniform(300, 4);
    let starts = (0..=300).map(|row| 2 * row).collect();
    let indices = (0..300).flat_map(|row| [row % 2, 2 + row % 3 / 2]).collect();
    let sparse = Matrix::sparse(4, starts, indices, dense.values()[..600].to_vec()).unwrap();
    let classes = labels(&dense, 4);
    let mut models: Vec<Box<dyn CertifiableModel>> =
        vec![Box::new(Linear::portfolio(relatives(300, 4)).unwrap())];
    for matrix in [dense, sparse] {
        for build in [Linear::least_squares, Linear::logistic, Linear::sigmoid] {
            models.push(Box::new(build(matrix.clone(), classes.clone()).unwrap()));
        }
        models.push(Box::new(Autoencoder::new(matrix, 2).unwrap()));
    }
    fn all<R: Enclosure>(objective: &dyn Objective<R>, bits: u32, dim: usize) -> Vec<R> {
        let x: Vec<R> = (1..=dim).map(|j| R::from_f64(j as f64).with_precision(bits) / 7.0).collect();
        [vec![objective.value(&x)], objective.gradient_at(&x)].concat()
    }
    for model in &models {
        let exact = all::<Exact>(&**model, 512, model.dim());
        let hull = |quick: &Interval64| {
            let ends: Vec<Exact> = vector::from_f64(&<[f64; 2]>::from(quick.bounds()));
            ends[0].hull(&ends[1])
        };
        let quick = all::<Interval64>(&**model, 53, model.dim()).iter().map(hull).collect();
        let precise = [80, 128, 256].map(|bits| (bits, all::<Exact>(&**model, bits, model.dim())));
        for (bits, enclosures) in [(53, quick)].into_iter().chain(precise) {
            for (enclosure, exact) in enclosures.iter().zip(&exact) {
                assert!(
                    enclosure.lower().is_at_most(exact) && exact.is_at_most(&enclosure.upper()),
                    "{bits} bits"
                );
                assert!(
                    enclosure.width().to_f64()
                        < 0.5_f64.powi(bits as i32 - 12) * exact.abs().to_f64().max(1.0)
                );
            }
        }
    }
}

/// The moves are far too small for `f64` intervals to see in F, and 1/η is a thousandth off the curvature.
#[test]
fn a_step_is_judged_rightly_at_the_scale_of_rounding() {
    let (setting, features) = (setting("euclidean"), uniform(40, 1));
    let classes: Vec<f64> = (0..40).map(|row| if row % 3 == 0 { 1.0 } else { -1.0 }).collect();
    for build in [Linear::least_squares, Linear::logistic, Linear::sigmoid] {
        let model = build(features.clone(), classes.clone()).unwrap();
        let mut solution = solve(&model, &setting, &Options { keep: 1, ..steps(1, 0, None) }).unwrap();
        let slope = |x: f64| Objective::<f64>::gradient_at(&model, &[x])[0];
        let curvature = |x: f64| (slope(x + 1e-5) - slope(x - 1e-5)) / 2e-5;
        let x: f64 = if curvature(0.5) > 0.0 { 0.5 } else { -0.5 };
        for (share, expected) in [(0.999, Ruling::Held), (1.001, Ruling::Failed)] {
            let step = &mut solution.kept[0];
            (step.x, step.next, step.eta) = (vec![x], vec![x.next_up()], share / curvature(x));
            solution.ell = 1e6;
            let certificate = certify::run(&model, &setting, &solution);
            let descent = certificate.statements().iter().find(|s| s.text.contains("descent")).unwrap();
            assert_eq!(descent.outcome, expected, "{certificate}");
        }
    }
}

#[test]
fn a_gradient_that_is_wrong_in_its_tenth_digit_is_refuted() {
    struct Slip(Bowl);
    impl<R: Real> Objective<R> for Slip {
        fn value(&self, x: &[R]) -> R {
            self.0.value(x)
        }

        fn gradient(&self, x: &[R], gradient: &mut [R]) {
            self.0.gradient(x, gradient);
            gradient[1] = gradient[1].clone() * (1.0 + 1e-10);
        }
    }
    for text in ["euclidean", "entropy"] {
        let check = check_gradient(&Declared::new(Slip(Bowl(vec![1.0; 3])), 3, 1.0), &setting(text), 0);
        assert_eq!((check.verdict(), check.entry), (Verdict::Refuted, Some(1)), "{check}");
    }
}

#[test]
fn an_ell_one_percent_too_small_is_refuted_in_fifty_dimensions() {
    // The steepest direction is concave, so only the lower half of A.1 fails.
    let curvatures = || (0..50).map(|j| if j == 17 { -3.0 } else { f64::from(j) / 25.0 }).collect();
    let verdict = |ell| {
        check_smoothness(&Declared::new(Bowl(curvatures()), 50, ell), &setting("euclidean"), 0)
            .unwrap()
            .verdict()
    };
    assert_eq!([verdict(2.97), verdict(3.0)], [Verdict::Refuted, Verdict::NotRefuted]);
}
