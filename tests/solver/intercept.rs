//! An intercept is free and not penalised in every setting, and such runs are certified.

use std::num::NonZeroUsize;

use mirrorcheck::certify;
use mirrorcheck::data::Matrix;
use mirrorcheck::problem::{Linear, Objective};
use mirrorcheck::solver::{Options, Stop, solve};

use crate::{labels, matrix, setting, uniform};

const SETTINGS: [&str; 13] = [
    "euclidean free elastic:0:1",
    "euclidean free l1:0.05",
    "euclidean orthant elastic:0.01:0.1",
    "euclidean box:-0.1:0.2",
    "euclidean ball:0.1",
    "euclidean l1ball:0.3",
    "euclidean simplex",
    "euclidean simplices:2",
    "entropy",
    "entropy simplices:2",
    "burg",
    "polynomial:2 free l1:0.05",
    "pnorm:1.5 free l1:0.05",
];

/// Four features, and a column of ones.
fn features() -> Matrix {
    matrix(60, 5, |column, u| if column == 4 { 1.0 } else { u * (1 + column) as f64 })
}

#[test]
fn a_zero_weight_beside_an_intercept_is_no_obstacle_to_the_fallback() {
    let mut kernels = setting("euclidean orthant").with_intercept(2).unwrap().kernels();
    let bfbe = kernels.envelope((&[0.0, 1.0, 1.0]).into(), (&[1.0, 0.0, 3.0]).into(), 1e100).unwrap();
    assert!(kernels.fallbacks() == 1 && (bfbe - 9.0).abs() < 1e-14, "{bfbe}");
}

#[test]
fn shifting_the_targets_shifts_only_the_intercept() {
    for text in SETTINGS {
        let [plain, shifted] = [0.0, -100.0].map(|shift| {
            let targets = labels(&uniform(60, 5), 5).iter().map(|y| y + shift).collect();
            let model = Linear::least_squares(features(), targets).unwrap();
            solve(&model, &setting(text).with_intercept(4).unwrap(), &Options::default()).unwrap()
        });
        assert_eq!([plain.stop, shifted.stop], [Stop::Converged; 2], "{text}");
        assert!((plain.objective - shifted.objective).abs() < 1e-8, "{text}");
        assert!((plain.x[4] - shifted.x[4] - 100.0).abs() < 1e-4, "{text}");
        setting(text).domain().check(&shifted.x[..4]).unwrap();
    }
}

#[test]
fn runs_are_certified_and_the_gap_is_a_bound() {
    let model = Linear::logistic(features(), labels(&uniform(60, 5), 3)).unwrap();
    for text in SETTINGS {
        let setting = setting(text).with_intercept(4).unwrap();
        let certified = |options| {
            let solution = solve(&model, &setting, &Options { keep: 2, ..options }).unwrap();
            let certificate = certify::run(&model, &setting, &solution);
            assert_eq!(certificate.held, certificate.steps, "{text}: {certificate}");
            (solution, certificate.gap.unwrap())
        };
        let (best, gap) = certified(Options::default());
        assert!(gap < 1e-8 && model.gradient_at(&best.x)[4].abs() < 1e-8, "{text}: {gap}");
        for (steps, batch) in [(0, 0), (2, 0), (30, 4)] {
            let (early, gap) = certified(Options {
                steps: Some(steps),
                batch: NonZeroUsize::new(batch),
                ..Options::default()
            });
            assert!(gap >= early.objective - best.objective - 1e-15, "{text}");
        }
    }
}
