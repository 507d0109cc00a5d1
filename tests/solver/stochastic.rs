//! The default stochastic method converges, by mirror steps along unbiased estimates.

use std::num::NonZeroUsize;
use std::ops::ControlFlow;

use mirrorcheck::certify;
use mirrorcheck::number::vector;
use mirrorcheck::problem::{Autoencoder, CertifiableModel, Linear, Objective};
use mirrorcheck::solver::{Options, StepRule, Stop, solve, solve_watched};

use crate::{labels, matrix, relatives, setting, uniform};

fn batches(size: usize) -> Options {
    Options { batch: NonZeroUsize::new(size), ..Options::default() }
}

fn logistic() -> Linear {
    Linear::logistic(uniform(200, 6), labels(&uniform(200, 6), 6)).unwrap()
}

#[test]
fn it_reaches_the_optimum_of_full_gradients_with_certificates() {
    let squares = Linear::least_squares(uniform(200, 6), labels(&uniform(200, 6), 6)).unwrap();
    let cases: [(&dyn CertifiableModel, &str); 5] = [
        (&logistic(), "euclidean free elastic:0:0.01"),
        (&logistic(), "entropy"),
        (&squares, "euclidean free l1:0.1"),
        (&Linear::portfolio(relatives(80, 5)).unwrap(), "entropy"),
        (&Autoencoder::new(matrix(50, 3, |column, u| u * (1 + column) as f64), 1).unwrap(), "polynomial:2"),
    ];
    for ((model, text), size) in cases.into_iter().flat_map(|case| [(case, 1), (case, 32)]) {
        let optimum = solve(model, &setting(text), &Options::default()).unwrap().objective;
        let solution = solve(model, &setting(text), &Options { keep: 3, ..batches(size) }).unwrap();
        assert_eq!((solution.stop, solution.second_order_steps), (Stop::Converged, 0), "{text}, {size}");
        assert!(solution.objective - optimum <= 2e-9 * optimum.abs(), "{text}, {size}");
        let certificate = certify::run(model, &setting(text), &solution);
        assert_eq!(certificate.held, 3, "{text}, {size}: {certificate}");
    }
}

#[test]
fn the_direction_of_a_step_is_unbiased() {
    // The first step leaves the anchor along its full gradient, so the second begins at one point for every seed.
    let (model, free) = (logistic(), setting("euclidean"));
    let second = |seed| {
        solve(&model, &free, &Options { steps: Some(2), keep: 2, seed, ..batches(1) }).unwrap().kept.remove(1)
    };
    let full = model.gradient_at(&second(0).x);
    let errors: Vec<Vec<f64>> =
        (0..400).map(|seed| vector::difference(&second(seed).gradient, &full)).collect();
    for j in 0..6 {
        let [sum, squares] = [1, 2].map(|power| errors.iter().map(|error| error[j].powi(power)).sum::<f64>());
        assert!(squares > 0.0 && sum.abs() < 4.0 * squares.sqrt());
    }
}

#[test]
fn it_does_not_call_a_crawl_converged() {
    let model =
        Linear::least_squares(matrix(30, 2, |column, u| u * [1e9, 1.0][column]), labels(&uniform(30, 2), 7));
    assert!(solve(&model.unwrap(), &setting("euclidean"), &batches(4)).unwrap().stop.is_short());
}

#[test]
fn a_watcher_ends_one_endless_batch() {
    for rule in [None, Some(StepRule::Theorem1 { sigma2: None, lambda0: None })] {
        let options = Options { steps: Some(1), rule, ..batches(usize::MAX) };
        let solution =
            solve_watched(&logistic(), &setting("euclidean"), &options, &mut |_| ControlFlow::Break(()));
        assert_eq!(solution.map(|solution| (solution.stop, solution.steps)), Ok((Stop::Interrupted, 0)));
    }
}

#[test]
fn a_batch_in_pieces_is_still_a_mean() {
    let options =
        Options { steps: Some(1), keep: 1, rule: Some(StepRule::Constant(None)), ..batches(100_001) };
    let step = solve(&logistic(), &setting("euclidean"), &options).unwrap().kept.remove(0);
    assert!(
        vector::largest_magnitude(&vector::difference(&step.gradient, &logistic().gradient_at(&step.x)))
            < 5e-3
    );
}
