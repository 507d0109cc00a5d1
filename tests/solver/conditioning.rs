//! "Converged" is true on ill-conditioned data, against optima in exact arithmetic.

use mirrorcheck::data::Matrix;
use mirrorcheck::number::{Real, vector};
use mirrorcheck::problem::{Autoencoder, Linear, Model};
use mirrorcheck::solver::{Options, Solution, Stop, solve};
use num_rational::BigRational;
use num_traits::{ToPrimitive, Zero};

use crate::{labels, matrix, setting, sparse, uniform};

fn run(model: &dyn Model, text: &str) -> Solution {
    solve(model, &setting(text), &Options::default()).unwrap()
}

/// The least value of ½ mean (⟨aᵢ, x⟩ − yᵢ)², by eliminating the features from the Gram matrix of [A, y] in rationals.
fn exact_minimum(features: &Matrix, targets: &[f64]) -> f64 {
    let exact = |value: &f64| BigRational::from_float(*value).unwrap();
    let rows: Vec<Vec<_>> = features
        .iter()
        .zip(targets)
        .map(|(row, y)| row.values().iter().chain([y]).map(exact).collect())
        .collect();
    let last = features.columns();
    let entry = |i: usize, j: usize| rows.iter().map(|row| &row[i] * &row[j]).sum::<BigRational>();
    let mut gram: Vec<Vec<_>> = (0..=last).map(|i| (0..=last).map(|j| entry(i, j)).collect()).collect();
    for k in 0..last {
        let pivot = gram[k].clone();
        for row in gram.iter_mut().skip(k + 1).filter(|_| !pivot[k].is_zero()) {
            let factor = &row[k] / &pivot[k];
            row.iter_mut().zip(&pivot).for_each(|(entry, pivot)| *entry -= &factor * pivot);
        }
    }
    gram[last][last].to_f64().unwrap() / (2 * targets.len()) as f64
}

/// The powers up to `degree` of `count` times that begin at `first`.
fn powers(first: f64, spacing: f64, count: usize, degree: i32) -> Matrix {
    let row = |i: usize| (0..=degree).map(move |power| (first + spacing * i as f64).powi(power));
    Matrix::dense(degree as usize + 1, (0..count).flat_map(row).collect()).unwrap()
}

fn noisy_wave(count: usize) -> Vec<f64> {
    let noise = uniform(count, 1);
    noise
        .values()
        .iter()
        .enumerate()
        .map(|(i, noise)| 5.0 * (7.0 * i as f64 / count as f64).sin() + noise)
        .collect()
}

#[test]
fn powers_of_years_and_dates_reach_the_exact_optimum_or_name_the_cause() {
    // Each kind of time, with the degree up to which a run must converge.
    for (first, spacing, count, easy) in
        [(1990.0, 1.0, 34, 4), (2012.0, 1.0, 12, 3), (20_230_101.0, 1.0, 28, 1), (1.7e9, 86_400.0, 40, 3)]
    {
        for degree in 1..=6 {
            let (features, targets) = (powers(first, spacing, count, degree), noisy_wave(count));
            let minimum = exact_minimum(&features, &targets);
            for features in [sparse(&features), features] {
                let solution = run(&Linear::least_squares(features, targets.clone()).unwrap(), "euclidean");
                let is_optimal =
                    solution.stop == Stop::Converged && solution.objective <= minimum * (1.0 + 2e-9);
                let is_honest = solution.stop == Stop::IllConditioned && degree > easy;
                assert!(is_optimal || is_honest, "{first}^{degree}: {solution:?} for {minimum}");
            }
        }
    }
}

#[test]
fn logistic_regression_on_powers_of_years_is_that_on_centred_ones() {
    let classes: Vec<f64> = uniform(60, 1)
        .values()
        .iter()
        .zip(noisy_wave(60))
        .map(|(u, y)| (y + 6.0 * u.cos() - 4.0 + 9.0 * (9.0 * u).sin()).signum())
        .collect();
    let [raw, centred] = [1960.0, -30.0].map(|first| {
        run(&Linear::logistic(powers(first, 1.0, 60, 3), classes.clone()).unwrap(), "euclidean")
    });
    assert_eq!([raw.stop, centred.stop], [Stop::Converged; 2]);
    assert!((raw.objective - centred.objective).abs() < 1e-10);
}

#[test]
fn a_constraint_that_does_not_bind_leaves_the_exact_optimum() {
    let (features, targets) = (powers(1990.0, 1.0, 30, 3), noisy_wave(30));
    let (minimum, model) =
        (exact_minimum(&features, &targets), Linear::least_squares(features, targets).unwrap());
    for text in [
        "euclidean box:-1e12:1e12",
        "euclidean ball:1e12",
        "euclidean l1ball:1e12",
        "euclidean free l1:1e-20",
    ] {
        let solution = run(&model, text);
        assert!(solution.stop == Stop::Converged && solution.objective <= minimum * (1.0 + 2e-9), "{text}");
    }
}

#[test]
fn columns_scaled_by_up_to_1e12_reach_the_exact_optimum() {
    for scale in [1e4_f64, 1e8, 1e12] {
        let features = matrix(40, 5, |column, u| (u + 3.0) * scale.powf(column as f64 / 4.0));
        let minimum = exact_minimum(&features, &noisy_wave(40));
        let solution = run(&Linear::least_squares(features, noisy_wave(40)).unwrap(), "euclidean");
        assert!(solution.stop == Stop::Converged && (solution.objective / minimum - 1.0).abs() < 1e-12);
    }
}

#[test]
fn dependent_columns_are_no_obstacle() {
    // Three categories with a constant beside them, and a year with its square and its cube.
    let row = |i: usize| {
        let year = (2000 + i % 23) as f64;
        [0, 1, 2].map(|category| f64::from(i % 3 == category)).into_iter().chain([
            1.0,
            year,
            year.powi(2),
            year.powi(3),
        ])
    };
    let features = Matrix::dense(7, (0..70).flat_map(row).collect()).unwrap();
    let minimum = exact_minimum(&features, &noisy_wave(70));
    let solution = run(&Linear::least_squares(features, noisy_wave(70)).unwrap(), "euclidean");
    assert!(solution.stop == Stop::Converged && (solution.objective / minimum - 1.0).abs() < 2e-9);
}

#[test]
fn powers_of_dates_are_noticed_among_thousands_of_sparse_columns() {
    // Each of 2,500 categories has two records, which the dates must tell apart.
    let (mut starts, mut indices, mut values) = (vec![0], Vec::new(), Vec::new());
    for (row, u) in (0..).zip(uniform(5000, 1).values()) {
        let date = 20_230_115.0 + (14.0 * u).round();
        indices.extend([0, 1, 2, 3 + row / 2]);
        values.extend([date, date * date, date * date * date, 1.0]);
        starts.push(values.len());
    }
    let targets = uniform(5000, 1).values().iter().map(|u| 1.0 + u * u).collect();
    let model =
        Linear::least_squares(Matrix::sparse(2503, starts, indices, values).unwrap(), targets).unwrap();
    let solution = run(&model, "euclidean");
    // The square of the date leaves only the rounding to whole days, which is below 3e-4.
    assert!(
        solution.stop.is_short() || solution.objective < 3e-4,
        "{} at {}",
        solution.stop,
        solution.objective
    );
}

#[test]
fn two_small_columns_that_nearly_agree_are_noticed_among_thousands() {
    // A band is slow to settle, and until it has, its slope hides that along the difference of the two columns.
    let (rows, columns, draws) = (8000, 2100, uniform(8000, 12));
    let problem = |share: f64| {
        let (mut indices, mut values, mut targets) = (Vec::new(), Vec::new(), Vec::new());
        for (row, draws) in draws.values().chunks(12).enumerate() {
            let (first, [u, z]) = (row % (columns - 8), [0, 1].map(|at| (64.0 * draws[at]).round() / 64.0));
            indices.extend((first..first + 9).chain([columns, columns + 1]).map(|column| column as u32));
            values.extend(
                draws[2..11].iter().map(|draw| 1.0 + draw / 4.0).chain([u / 64.0, (u + share * z) / 64.0]),
            );
            targets.push(z / 4.0 + draws[11]);
        }
        let starts = (0..=rows).map(|row| 11 * row).collect();
        Linear::least_squares(Matrix::sparse(columns + 2, starts, indices, values).unwrap(), targets).unwrap()
    };
    let [plain, close] = [1.0, 0.5_f64.powi(24)].map(|share| run(&problem(share), "euclidean"));
    assert_eq!(plain.stop, Stop::Converged);
    assert!(close.stop.is_short() || close.objective < plain.objective * (1.0 + 1e-8), "{}", close.objective);
}

/// The other columns need only tiny weights, so the simplex does not bind and the flat one takes the rest.
#[test]
fn a_nearly_flat_column_takes_up_the_slack_of_a_simplex() {
    for (columns, flat) in [5, 8, 12].into_iter().flat_map(|columns| [(columns, 1e-100), (columns, 1e-30)]) {
        let entry = |column: usize, u: f64| match column {
            0 => -1.0,
            1 | 2 => 2_f64.powi(30) + (1024.0 * u).round() / 1024.0,
            _ => u,
        };
        let (plain, noise) = (matrix(200, columns, entry), noisy_wave(200));
        let signal = |row: &[f64]| row[1..].iter().sum::<f64>() - 2_f64.powi(31);
        let rows = || plain.values().chunks(columns).zip(&noise);
        let targets: Vec<f64> = rows().map(|(row, noise)| signal(row) + noise).collect();
        let stretched = rows().flat_map(|(row, noise)| {
            row.iter().map(|entry| entry * 2_f64.powi(34)).chain([flat * noise.signum()])
        });
        let features = Matrix::dense(columns + 1, stretched.collect()).unwrap();
        let (least, model) =
            (exact_minimum(&plain, &targets), Linear::least_squares(features, targets).unwrap());
        for text in ["entropy", "euclidean simplex"] {
            let Solution { stop, objective, .. } = run(&model, text);
            let is_right = stop == Stop::Converged && objective < least * (1.0 + 1e-8);
            assert!(is_right, "{text}, {columns} columns, {flat:e}: {stop} at {objective}, not {least}");
        }
    }
}

#[test]
fn the_autoencoder_finds_small_components_beside_a_huge_one() {
    for scale in [1e4, 1e8, 1e12] {
        // Orthogonal columns of ±1, so that S has their squared scales for eigenvalues.
        let entry = |at: usize| (-1_f64).powi(((at / 4) >> (at % 4)) as i32) * [2.0, scale, 1.0, 3.0][at % 4];
        let model = Autoencoder::new(Matrix::dense(4, (0..64).map(entry).collect()).unwrap(), 2).unwrap();
        let solution = run(&model, "polynomial:2");
        assert!((solution.objective - 2.5).abs() < 1e-6 && (solution.stop == Stop::Converged || scale > 1e8));
        // A regulariser leaves nothing to check against, so the run does not vouch for itself.
        let penalised = run(&model, "polynomial:2 free l1:1e-9");
        assert!(penalised.stop.is_short() || penalised.objective < 2.501, "{penalised:?}");
    }
}

#[test]
fn separable_classes_are_named() {
    let stop = |features: &Matrix, labels: &[f64], text| {
        run(&Linear::logistic(features.clone(), labels.to_vec()).unwrap(), text).stop
    };
    let (features, separable) = (uniform(50, 4), labels(&uniform(50, 4), usize::MAX));
    for (text, expected) in [
        ("euclidean", Stop::Separable),
        ("euclidean orthant", Stop::Separable),
        ("euclidean ball:10", Stop::Converged),
        ("euclidean free l1:1e-6", Stop::Converged),
    ] {
        assert_eq!(stop(&features, &separable, text), expected, "{text}");
    }
    assert_eq!(run(&Linear::sigmoid(features, separable).unwrap(), "euclidean").stop, Stop::Separable);

    // Of three categories the first has only one label. It has a column of its own, or is the one left out.
    let mixed: Vec<f64> = (0..60).map(|i| if i % 3 == 0 || i % 7 < 3 { 1.0 } else { -1.0 }).collect();
    for shown in [[0, 1], [1, 2]] {
        let row =
            |i: usize| [1.0, (i as f64).sin(), f64::from(i % 3 == shown[0]), f64::from(i % 3 == shown[1])];
        let features = Matrix::dense(4, (0..60).flat_map(row).collect()).unwrap();
        assert_eq!(stop(&features, &mixed, "euclidean"), Stop::Separable);
        // One record against the rule is enough for a minimiser.
        assert_eq!(
            stop(&features, &[&mixed[..30], &[-1.0], &mixed[31..]].concat(), "euclidean"),
            Stop::Converged
        );
    }
}

#[test]
fn the_lasso_on_wide_data_meets_its_optimality_conditions() {
    let features = matrix(30, 700, |column, u| u + 1.0 + (column % 5) as f64);
    let model = Linear::least_squares(features, noisy_wave(30)).unwrap();
    let solution = run(&model, "euclidean free l1:0.01");
    let slopes = mirrorcheck::problem::Objective::gradient_at(&model, &solution.x);
    let miss = |(x, slope): (&f64, &f64)| {
        if *x == 0.0 { slope.abs() - 0.01 } else { (slope + 0.01 * x.signum()).abs() }
    };
    assert!(solution.stop == Stop::Converged && solution.steps < 30);
    assert!(vector::max(solution.x.iter().zip(&slopes).map(miss)).positive_part() < 1e-10);
}

#[test]
fn a_ball_around_many_exact_fits_takes_few_steps() {
    let features = matrix(3, 60, |column, u| u * 10_f64.powi(column as i32 % 4));
    let squares = Linear::least_squares(features.clone(), vec![1.0, -2.0, 3.0]).unwrap();
    for model in [squares, Linear::logistic(features, vec![1.0, -1.0, 1.0]).unwrap()] {
        let solution = run(&model, "euclidean ball:0.02");
        assert!(solution.stop == Stop::Converged && solution.steps < 30, "{solution:?}");
    }
}
