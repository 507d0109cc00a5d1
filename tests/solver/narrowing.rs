//! Large sparse problems whose optimum has few weights that are not zero.

use mirrorcheck::data::Matrix;
use mirrorcheck::number::vector;
use mirrorcheck::problem::{Linear, Objective, Random};
use mirrorcheck::solver::{Options, Stop, solve};
use rand::{RngExt, SeedableRng};

use super::setting;

const ROWS: usize = 5000;
const COLUMNS: usize = 6000;

/// Rows of uneven length, in which early columns are common, and then perhaps a column of ones. Column 1 follows column 0
/// and matters only beside it, so the first working set leaves it out.
fn records(has_ones: bool) -> (Matrix, Vec<f64>) {
    let mut random = Random::seed_from_u64(1);
    let (mut starts, mut indices, mut values, mut scores) = (vec![0], Vec::new(), Vec::new(), Vec::new());
    for _ in 0..ROWS {
        let [signal, noise] = [0; 2].map(|_| random.random_range(-1.0..1.0));
        let mut row: Vec<u32> = (0..random.random_range(0..40))
            .map(|_| 2 + (random.random::<f64>().powi(4) * (COLUMNS - 2) as f64) as u32)
            .collect();
        row.sort_unstable();
        row.dedup();
        scores.push(3.0 * signal + row.iter().filter(|&&column| column < 9).count() as f64 - 1.0);
        values.extend([signal + noise, noise]);
        values.resize(values.len() + row.len() + usize::from(has_ones), 1.0);
        indices.extend([0, 1].into_iter().chain(row).chain(has_ones.then_some(COLUMNS as u32)));
        starts.push(values.len());
    }
    let targets = scores.iter().map(|score| score + random.random_range(-2.0..2.0)).collect();
    (Matrix::sparse(COLUMNS + usize::from(has_ones), starts, indices, values).unwrap(), targets)
}

#[test]
fn the_optimum_of_a_working_set_meets_the_conditions_of_all_variables() {
    const WEIGHT: f64 = 0.005;
    for has_intercept in [false, true] {
        let ((features, targets), plain) = (records(has_intercept), setting("euclidean free l1:0.005"));
        let setting = if has_intercept { plain.with_intercept(COLUMNS).unwrap() } else { plain };
        let labels = targets.iter().map(|target| target.signum()).collect();
        for model in [Linear::logistic(features.clone(), labels), Linear::least_squares(features, targets)] {
            let model = model.unwrap();
            let solution = solve(&model, &setting, &Options::default()).unwrap();
            let slopes = model.gradient_at(&solution.x);
            let miss = |j: usize| match solution.x[j] {
                _ if j == COLUMNS => slopes[j].abs(),
                0.0 => slopes[j].abs() - WEIGHT,
                weight => (slopes[j] + WEIGHT * weight.signum()).abs(),
            };
            assert!(solution.stop == Stop::Converged && solution.x[1] < -0.5, "{}", solution.stop);
            assert!(vector::max((0..slopes.len()).map(miss)) < 1e-9);
        }
    }
}

#[test]
fn grouping_the_rows_keeps_each_with_its_target() {
    let (features, targets) = records(false);
    let x: Vec<f64> = (0..COLUMNS).map(|j| (j as f64).sin()).collect();
    let residuals = features
        .iter()
        .zip(&targets)
        .map(|(row, target)| row.entries().map(|(column, entry)| entry * x[column]).sum::<f64>() - target);
    let expected = residuals.map(|residual| residual * residual).sum::<f64>() / (2 * ROWS) as f64;
    let value: f64 = Linear::least_squares(features, targets).unwrap().value(&x);
    assert!((value / expected - 1.0).abs() < 1e-13);
}
