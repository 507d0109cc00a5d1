//! The solver, its models and its certificates, through the library.

mod certificates;
mod common_columns;
mod conditioning;
mod convergence;
mod intercept;
mod models;
mod narrowing;
mod runs;
mod stochastic;

use mirrorcheck::data::Matrix;
use mirrorcheck::geometry::Setting;
use mirrorcheck::number::{Real, vector};
use mirrorcheck::problem::{Objective, Random};
use rand::{RngExt, SeedableRng};

/// A setting from its geometry and, after spaces, its domain and its regulariser.
fn setting(text: &str) -> Setting {
    let mut words = text.split(' ');
    Setting::parse(words.next().unwrap(), words.next(), words.next()).unwrap()
}

/// A matrix whose entries are `entry(column, u)` for u uniform in (−1, 1), the same u for the same shape.
fn matrix(rows: usize, columns: usize, entry: impl Fn(usize, f64) -> f64) -> Matrix {
    let mut random = Random::seed_from_u64((rows * columns) as u64);
    let values = (0..rows * columns).map(|at| entry(at % columns, random.random_range(-1.0..1.0)));
    Matrix::dense(columns, values.collect()).unwrap()
}

fn uniform(rows: usize, columns: usize) -> Matrix {
    matrix(rows, columns, |_, u| u)
}

fn relatives(rows: usize, columns: usize) -> Matrix {
    matrix(rows, columns, |_, u| (0.2 * u).exp())
}

/// The signs of the sums of the rows, every `flip`-th one wrong.
fn labels(features: &Matrix, flip: usize) -> Vec<f64> {
    let sign = |row: usize| features.row(row).values().iter().sum::<f64>().signum();
    (0..features.rows()).map(|row| if (row + 1) % flip == 0 { -sign(row) } else { sign(row) }).collect()
}

/// The same matrix, stored sparse.
fn sparse(matrix: &Matrix) -> Matrix {
    let (mut starts, mut indices, mut values) = (vec![0], Vec::new(), Vec::new());
    for row in matrix.iter() {
        for (column, value) in row.entries().filter(|entry| entry.1 != 0.0) {
            indices.push(column as u32);
            values.push(value);
        }
        starts.push(values.len());
    }
    Matrix::sparse(matrix.columns(), starts, indices, values).unwrap()
}

/// Σ cᵢ(xᵢ − 1)²/2 for the curvatures c.
struct Bowl(Vec<f64>);

impl<R: Real> Objective<R> for Bowl {
    fn value(&self, x: &[R]) -> R {
        vector::sum(x.iter().zip(&self.0).map(|(x, &c)| (x.clone() - 1.0).square() * c / 2.0))
    }

    fn gradient(&self, x: &[R], gradient: &mut [R]) {
        gradient.iter_mut().zip(x).zip(&self.0).for_each(|((slope, x), &c)| *slope = (x.clone() - 1.0) * c);
    }
}
