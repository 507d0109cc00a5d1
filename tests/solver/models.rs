//! Each model's value, gradient and ℓ.

use std::num::NonZeroUsize;

use approx::assert_relative_eq;
use mirrorcheck::certify::{check_gradient, check_smoothness};
use mirrorcheck::data::Matrix;
use mirrorcheck::number::{Enclosure, Exact, Interval64, Real, vector};
use mirrorcheck::problem::{Autoencoder, CertifiableModel, Error, Linear, Model, Objective, Random};
use rand::SeedableRng;

use crate::{labels, matrix, relatives, setting, sparse, uniform};

/// Every model on data with zeros, stored by `store`, with its natural geometry.
fn models(
    rows: usize,
    columns: usize,
    store: fn(&Matrix) -> Matrix,
) -> Vec<(Box<dyn CertifiableModel>, &'static str)> {
    let features = || store(&matrix(rows, columns, |_, u| if u.abs() < 0.3 { 0.0 } else { 3.0 * u }));
    let targets = || labels(&uniform(rows, columns), 4);
    vec![
        (Box::new(Linear::portfolio(store(&relatives(rows, columns))).unwrap()), "entropy"),
        (Box::new(Linear::least_squares(features(), targets()).unwrap()), "euclidean"),
        (Box::new(Linear::logistic(features(), targets()).unwrap()), "euclidean"),
        (Box::new(Linear::sigmoid(features(), targets()).unwrap()), "euclidean"),
        (Box::new(Autoencoder::new(features(), 2).unwrap()), "polynomial:2"),
    ]
}

fn point(dim: usize) -> Vec<f64> {
    matrix(1, dim, |_, u| (u + 1.5) / 7.0).values().to_vec()
}

fn value_and_gradient<R: Real>(objective: &dyn Objective<R>, x: &[R]) -> Vec<R> {
    [vec![objective.value(x)], objective.gradient_at(x)].concat()
}

#[test]
fn values_are_those_of_the_formulas() {
    let rows = || Matrix::dense(2, vec![1.0, 2.0, 3.0, 0.5]).unwrap();
    // The scores are 1.75 and 1.125.
    let at = |model: Result<Linear, Error>| model.unwrap().value(&[0.25, 0.75]);
    let (first, second) = (1.75_f64.exp(), (-1.125_f64).exp());
    assert_relative_eq!(at(Linear::portfolio(rows())), -(1.75_f64 * 1.125).ln() / 2.0);
    assert_relative_eq!(at(Linear::least_squares(rows(), vec![0.75, 3.125])), 1.25);
    let logistic = (first.recip().ln_1p() + second.recip().ln_1p()) / 2.0;
    assert_relative_eq!(at(Linear::logistic(rows(), vec![1.0, -1.0])), logistic);
    let sigmoid = (1.0 / (1.0 + first) + 1.0 / (1.0 + second)) / 2.0;
    assert_relative_eq!(at(Linear::sigmoid(rows(), vec![1.0, -1.0])), sigmoid);
    // The first column, decoded as (1, 1), misses by 1 and by 2.5.
    assert_relative_eq!(Autoencoder::new(rows(), 1).unwrap().value(&[1.0, 0.0, 1.0, 1.0]), 7.25 / 4.0);
}

#[test]
fn every_path_agrees_with_the_textbook_sums() {
    // Past a register, past a group of rows, past a part of an enclosed pass, and wider than tall.
    for (rows, columns) in [(1, 2), (37, 9), (1500, 3), (5, 35)] {
        for (model, geometry) in
            [Matrix::clone, sparse].into_iter().flat_map(|store| models(rows, columns, store))
        {
            let x = point(model.dim());
            let exact = |bits| {
                let x: Vec<Exact> =
                    x.iter().map(|&x| (Exact::from_f64(x) / 3.0).with_precision(bits) * 3.0).collect();
                value_and_gradient::<Exact>(&*model, &x)
            };
            let (truth, fine, medium) = (exact(512), exact(256), exact(128));
            let quick = value_and_gradient::<Interval64>(&*model, &vector::from_f64(&x));
            let fast = value_and_gradient::<f64>(&*model, &x);
            for (j, truth) in truth.iter().enumerate() {
                let (low, high) = quick[j].bounds();
                let coarse = Exact::from_f64(low).hull(&Exact::from_f64(high));
                for (enclosure, width) in [(&fine[j], 1e-68), (&medium[j], 1e-32), (&coarse, 1e-9)] {
                    assert!(enclosure.lower().is_at_most(truth) && truth.is_at_most(&enclosure.upper()));
                    assert!(enclosure.width().to_f64() < width, "{geometry} {rows}x{columns}: {enclosure:?}");
                }
                assert_relative_eq!(fast[j], truth.to_f64(), epsilon = 1e-13, max_relative = 1e-13);
            }
        }
    }
}

#[test]
fn enclosures_survive_cancellation_and_underflow() {
    let row = vec![1e120, 1.0 / 3.0, -1e120, 1e-200];
    let model = Linear::least_squares(Matrix::dense(4, row.clone()).unwrap(), vec![0.0]).unwrap();
    for x in [[0.1, 0.7, 0.1, 1.0], [0.0, 0.0, 0.0, 1e-200]] {
        let truth = vector::dot::<Exact>(&vector::from_f64(&x), &vector::from_f64(&row)) * row[1];
        let (low, high) = model.gradient_at(&vector::from_f64::<Interval64>(&x))[1].bounds();
        assert!(Exact::from_f64(low).is_at_most(&truth) && truth.is_at_most(&Exact::from_f64(high)));
        let enclosure = &model.gradient_at(&vector::from_f64::<Exact>(&x))[1];
        assert!(enclosure.lower().is_at_most(&truth) && truth.is_at_most(&enclosure.upper()));
    }
}

#[test]
fn gradients_match_the_values() {
    for (model, geometry) in models(6, 3, Matrix::clone) {
        let check = check_gradient(&*model, &setting(geometry), 1);
        assert!(check.tally.failed == 0 && check.tally.held >= 28, "{check}");
    }
}

#[test]
fn sampled_gradients_are_unbiased_and_within_their_variance() {
    for (model, _) in [Matrix::clone, sparse].into_iter().flat_map(|store| models(6, 3, store)) {
        let x = setting("entropy").domain().settle(&point(model.dim()));
        let (full, mut sample, mut random) = (model.gradient_at(&x), x.clone(), Random::seed_from_u64(3));
        let mut squared_error = |batch| {
            model.sample_gradient(&x, NonZeroUsize::new(batch).unwrap(), &mut random, &mut sample);
            vector::squared_length(&vector::difference(&sample, &full))
        };
        let variance = (0..1000).map(|_| squared_error(1)).sum::<f64>() / 1000.0;
        assert!(variance > 0.0 && squared_error(40_000) < 25.0 * variance / 40_000.0);
        assert!(model.variance_bound().is_none_or(|bound| variance <= bound));
    }
}

#[test]
fn ell_is_the_formula_rounded_up() {
    let assert_just_above = |model: &Linear, text, exact: f64| {
        let ell = model.smoothness(&setting(text)).unwrap();
        assert!(exact <= ell && ell <= exact * 1.001, "{text}: {ell} for {exact}");
    };
    // S = [[2.5, 2], [2, 2.5]], with the eigenvalues 4.5 and 0.5.
    let rows = || Matrix::dense(2, vec![1.0, 2.0, 2.0, 1.0]).unwrap();
    let squares = Linear::least_squares(rows(), vec![0.0; 2]).unwrap();
    assert_just_above(&squares, "euclidean", 4.5);
    assert_just_above(&squares, "entropy", 2.5);
    assert_just_above(&Linear::logistic(rows(), vec![1.0; 2]).unwrap(), "pnorm:1.5", 4.5 / 4.0);
    assert_just_above(&Linear::sigmoid(rows(), vec![1.0; 2]).unwrap(), "euclidean", 4.5 / 108_f64.sqrt());
    let portfolio = Linear::portfolio(rows()).unwrap();
    assert_just_above(&portfolio, "entropy", 0.125);
    assert_eq!(portfolio.smoothness(&setting("burg")), Ok(1.0));
}

#[test]
fn ell_is_valid_where_the_second_moment_is_too_large_to_form() {
    // Each row has one entry, so S is diagonal, and column 0 has the greatest entry: 4·2/3000.
    let indices: Vec<u32> = (0..3000).map(|row| row % 1500).collect();
    let values = indices.iter().map(|&column| if column == 0 { -2.0 } else { 1.0 }).collect();
    let features = Matrix::sparse(1500, (0..=3000).collect(), indices, values).unwrap();
    let ell =
        Linear::least_squares(features, vec![0.0; 3000]).unwrap().smoothness(&setting("euclidean")).unwrap();
    assert!((8.0 / 3000.0..8.001 / 3000.0).contains(&ell), "{ell}");
}

#[test]
fn ell_is_sharp_and_valid_on_wide_data() {
    let model = Linear::least_squares(uniform(3, 20), vec![0.0; 3]).unwrap();
    let check = check_smoothness(&model, &setting("euclidean"), 0).unwrap();
    assert!(check.witness.is_none() && check.needed > 0.99 * check.ell, "{check}");
}

#[test]
fn bad_data_and_settings_are_refused_by_name() {
    let rows = |values: &[f64]| Matrix::dense(2, values.to_vec()).unwrap();
    let message = |model: Result<Linear, Error>| model.unwrap_err().to_string();
    assert!(message(Linear::portfolio(sparse(&rows(&[1.0, 1.0, -1.0, 1.0])))).contains("row 1, column 0"));
    assert!(message(Linear::portfolio(sparse(&rows(&[0.0, 1.0, 0.0, 0.0])))).contains("row 1"));
    let total_loss = Linear::portfolio(sparse(&rows(&[0.0, 1.0]))).unwrap();
    assert!(total_loss.smoothness(&setting("entropy")).unwrap_err().to_string().contains("burg"));
    assert!(message(Linear::logistic(rows(&[1.0, 1.0]), vec![0.0])).contains("labels 1 and -1"));
    assert!(message(Linear::least_squares(rows(&[1.0, 1.0]), vec![])).contains("0 targets"));
    assert!(message(Linear::least_squares(rows(&[1e200, 1.0]), vec![1.0])).contains("too large"));
    assert!(message(Linear::least_squares(rows(&[1e-200, 0.0]), vec![1.0])).contains("too small"));
    assert_eq!(Autoencoder::new(rows(&[1.0, 1.0]), 3).unwrap_err(), Error::Rank { rank: 3, columns: 2 });
    let wide = Matrix::sparse(1_000_000, vec![0, 1], vec![0], vec![1.0]).unwrap();
    assert!(matches!(Autoencoder::new(wide, 100), Err(Error::TooManyWeights { .. })));
    let models = models(4, 2, Matrix::clone);
    for (model, text) in [(0, "euclidean"), (1, "entropy orthant"), (4, "euclidean"), (4, "polynomial:1")] {
        assert!(matches!(models[model].0.smoothness(&setting(text)), Err(Error::Unfit { .. })), "{text}");
    }
}
