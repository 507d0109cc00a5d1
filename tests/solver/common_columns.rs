//! Large sparse problems with a few columns that most records share.

use mirrorcheck::data::Matrix;
use mirrorcheck::number::vector;
use mirrorcheck::problem::{Linear, Model, Objective, Random};
use mirrorcheck::solver::{Options, Solution, Stop, solve};
use rand::{RngExt, SeedableRng};

use super::setting;

const ROWS: usize = 20_000;
const FIELDS: [u32; 6] = [2, 3, 5, 20, 300, 3000];

/// Two measurements as `recorded`, a column for each level of each field, and a column of ones. Low levels are
/// common, and the columns of every field add up to the last.
fn survey(recorded: impl Fn([f64; 2]) -> [f64; 2]) -> Linear {
    let mut random = Random::seed_from_u64(1);
    let (mut indices, mut values, mut targets) = (Vec::new(), Vec::new(), Vec::new());
    for _ in 0..ROWS {
        let measured = [0; 2].map(|_| f64::from(random.random_range(-64..=64)) / 64.0);
        let (mut first, mut target) = (2, measured[0] - measured[1] + random.random_range(-1.0..1.0));
        indices.extend([0, 1]);
        for levels in FIELDS {
            let column = first + (random.random::<f64>().powi(3) * f64::from(levels)) as u32;
            indices.push(column);
            (first, target) = (first + levels, target + f64::from(column).powi(2).sin());
        }
        indices.push(first);
        values.extend(recorded(measured).into_iter().chain([1.0; FIELDS.len() + 1]));
        targets.push(target);
    }
    let starts = (0..=ROWS).map(|row| (FIELDS.len() + 3) * row).collect();
    let features = Matrix::sparse(FIELDS.iter().sum::<u32>() as usize + 3, starts, indices, values);
    Linear::least_squares(features.unwrap(), targets).unwrap()
}

fn run(model: &Linear, text: &str) -> Solution {
    let setting = setting(text).with_intercept(model.dim() - 1).unwrap();
    let solution = solve(model, &setting, &Options::default()).unwrap();
    assert_eq!(solution.stop, Stop::Converged, "{text}");
    solution
}

#[test]
fn neither_whole_fields_nor_an_offset_slow_a_ridge_down() {
    let [centred, shifted] = [0.0, 2000.0].map(|offset| {
        run(&survey(|measured| measured.map(|value| offset + value)), "euclidean free elastic:0:1e-5")
    });
    assert!((shifted.objective / centred.objective - 1.0).abs() < 1e-9);
    let steps = [centred, shifted].map(|solution| solution.second_order_steps);
    assert!(steps.iter().all(|&steps| steps < 200), "{steps:?}");
}

#[test]
fn dependent_columns_do_not_keep_a_run_from_ending() {
    let objectives = [0, 8, 11, 16].map(|power| {
        let model = survey(|[a, b]| [a, a + 0.5_f64.powi(power) * b]);
        let solution = run(&model, "euclidean");
        assert!(vector::largest_magnitude(&model.gradient_at(&solution.x)) < 1e-10);
        assert!(solution.second_order_steps < 200, "{}", solution.second_order_steps);
        solution.objective
    });
    assert!(objectives.iter().all(|objective| (objective / objectives[0] - 1.0).abs() < 1e-9));
}

/// A QR factorisation shows in its dense copies, of every record's entries in some hundred columns.
#[test]
fn a_lasso_on_dependent_columns_is_proved_without_a_dense_factorisation() {
    let (model, pool) =
        (survey(|measured| measured), rayon::ThreadPoolBuilder::new().num_threads(1).build().unwrap());
    for text in ["euclidean free l1:4e-4", "euclidean free l1:8e-4"] {
        let bytes = pool.install(|| allocation_counter::measure(|| drop(run(&model, text))).bytes_total);
        assert!(bytes < 8 * 500 * ROWS as u64, "{text}: {bytes}");
    }
}
