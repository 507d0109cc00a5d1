//! Default runs reach the optimum on awkward data, and a run that does not says so.

use approx::assert_relative_eq;
use mirrorcheck::certify;
use mirrorcheck::data::Matrix;
use mirrorcheck::problem::{Autoencoder, CertifiableModel, Declared, Linear, Model};
use mirrorcheck::solver::{Options, Solution, StepRule, Stop, solve};

use crate::{Bowl, labels, matrix, relatives, setting, sparse, uniform};

fn converge(model: &dyn Model, text: &str) -> Solution {
    let solution = solve(model, &setting(text), &Options::default()).unwrap();
    assert_eq!((solution.stop, solution.fallbacks), (Stop::Converged, 0), "{text}");
    assert!(solution.steps < 2000, "{text}: {} steps", solution.steps);
    solution
}

fn assert_certified_optimal(model: &dyn CertifiableModel, text: &str) {
    let gap = certify::run(model, &setting(text), &converge(model, text)).gap;
    assert!(gap.is_some_and(|gap| gap < 1e-9), "{text}: {gap:?}");
}

#[test]
fn convex_models_reach_a_certified_optimum_in_every_geometry() {
    for text in ["entropy", "burg", "euclidean simplex"] {
        assert_certified_optimal(&Linear::portfolio(relatives(80, 12)).unwrap(), text);
    }
    let features = matrix(60, 6, |column, u| u * (1 + column) as f64);
    for build in [Linear::least_squares, Linear::logistic] {
        let model = build(features.clone(), labels(&uniform(60, 6), 5)).unwrap();
        for text in [
            "euclidean free l1:0.05",
            "euclidean orthant elastic:0.01:0.1",
            "euclidean box:-0.1:0.2 l1:0.01",
            "euclidean ball:0.1",
            "euclidean l1ball:0.3",
            "entropy",
            "burg",
            "polynomial:2 free l1:0.05",
            "pnorm:1.5 free l1:0.05",
        ] {
            assert_certified_optimal(&model, text);
        }
    }
}

#[test]
fn the_optimum_does_not_depend_on_how_the_columns_are_scaled() {
    let scalings: [fn(usize, f64) -> f64; 3] =
        [|_, u| u * 1e-15, |_, u| u * 1e15, |column, u| u * 1e3_f64.powi(column as i32 - 4)];
    for build in [Linear::least_squares, Linear::logistic] {
        let optimum =
            |features| converge(&build(features, labels(&uniform(90, 8), 4)).unwrap(), "euclidean").objective;
        for scaling in scalings {
            assert_relative_eq!(
                optimum(matrix(90, 8, scaling)),
                optimum(uniform(90, 8)),
                max_relative = 1e-11
            );
        }
        // With a constant column, neither do an offset, a second constant column or a zero one.
        let with = |offset: f64, second: f64| {
            optimum(matrix(90, 8, |column, u| [1.0, second].get(column).copied().unwrap_or(u + offset)))
        };
        assert_relative_eq!(with(1e4, 7.0), with(0.0, 0.0), max_relative = 1e-10);
    }
}

#[test]
fn a_second_order_step_stays_on_a_simplex_on_which_the_objective_is_constant() {
    let labels = vec![-1.0, -1.0, 1.0, 1.0, -1.0, 1.0, 1.0, -1.0];
    let model = Linear::logistic(Matrix::dense(3, vec![1.0; 24]).unwrap(), labels).unwrap();
    let solution = solve(&model, &setting("euclidean simplex"), &Options::default()).unwrap();
    assert_relative_eq!(solution.x.iter().sum::<f64>(), 1.0);
}

#[test]
fn a_perfect_fit_is_reached() {
    let wide = Linear::least_squares(sparse(&uniform(8, 40)), labels(&uniform(8, 40), 2)).unwrap();
    assert!(converge(&wide, "euclidean").objective < 1e-20);
}

#[test]
fn the_lasso_finds_the_support_of_a_polynomial() {
    let powers = (0..40).flat_map(|row| (0..7).map(move |power| (f64::from(row) / 4.0).powi(power)));
    let targets = (0..40).map(|row| (f64::from(row) / 4.0).sin()).collect();
    let model = Linear::least_squares(Matrix::dense(7, powers.collect()).unwrap(), targets).unwrap();
    let text = "euclidean free l1:0.01";
    let solution = converge(&model, text);
    // The gap is linear in the gradient, whose rounding is that of columns as large as 10⁶.
    assert!(solution.x.contains(&0.0) && certify::run(&model, &setting(text), &solution).gap < Some(1e-5));
}

#[test]
fn the_autoencoder_keeps_the_largest_eigenvalues() {
    // Orthogonal columns of ±10⁻ʲ, so that S has the eigenvalues 100⁻ʲ.
    let entry = |at: u32| (-1_f64).powi(((at / 4) >> (at % 4)) as i32) / 10_f64.powi(at as i32 % 4);
    let records = Matrix::dense(4, (0..64).map(entry).collect()).unwrap();
    for (rank, rest) in [(1, 1.0101e-2), (2, 1.01e-4), (3, 1e-6)] {
        let solution = converge(&Autoencoder::new(records.clone(), rank).unwrap(), "polynomial:2");
        assert_relative_eq!(solution.objective, rest / 2.0, max_relative = 1e-8);
    }
}

#[test]
fn a_plateau_is_not_the_end() {
    let from = |model: &Linear, text, start| {
        let solution =
            solve(model, &setting(text), &Options { start: Some(start), ..Options::default() }).unwrap();
        assert!(matches!(solution.stop, Stop::Converged | Stop::Separable));
        solution.objective
    };
    // All the weight is on the worse asset, where bfbe is about 1e-200.
    let portfolio = Linear::portfolio(Matrix::dense(2, vec![1.0, 1.01]).unwrap()).unwrap();
    assert_relative_eq!(from(&portfolio, "entropy", vec![1.0, 0.0]), -1.01_f64.ln(), epsilon = 1e-13);
    // The one record is far on the wrong side, where the slope is 1e-11.
    let sigmoid = Linear::sigmoid(Matrix::dense(1, vec![1.0]).unwrap(), vec![1.0]).unwrap();
    assert!(from(&sigmoid, "euclidean", vec![-25.0]) < 1e-20);
}

#[test]
fn backtracking_overcomes_a_pessimistic_ell() {
    let options = Options { second_order: false, ..Options::default() };
    let solution =
        solve(&Declared::new(Bowl(vec![1.0, 3.0]), 2, 1e30), &setting("euclidean"), &options).unwrap();
    assert!(solution.stop == Stop::Converged && solution.steps < 200 && solution.objective < 1e-20);
}

#[test]
fn a_run_that_only_crawls_says_that_it_stopped_short() {
    let features = matrix(30, 2, |column, u| u * [1e12, 1.0][column]);
    let model = Linear::least_squares(features, labels(&uniform(30, 2), 7)).unwrap();
    for rule in [StepRule::Constant(None), StepRule::InverseRoot(None)] {
        let options = Options { rule: Some(rule), ..Options::default() };
        assert!(solve(&model, &setting("euclidean"), &options).unwrap().stop.is_short());
    }
}
