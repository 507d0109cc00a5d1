//! An estimate of the inverse of S, the mean of aᵢaᵢᵀ, for quasi-Newton steps.

use ndarray::Array2;

use super::Moments;
use super::common::Common;
use super::hessian::Weighted;
use crate::data::Matrix;
use crate::linalg;
use crate::problem::inverse::{Inverse, stiffened};

/// The share of its own diagonal that is added to the singular S of wide data.
const RIDGE: f64 = 1e-8;

/// The most rows, and the most entries, of wide data that is copied and factored.
const WIDE: (usize, usize) = (2048, 1 << 25);

/// The inverse of S + `stiffness`·I among the `free` variables.
#[derive(Debug)]
pub(super) struct InverseMoment {
    pub free: Vec<usize>,
    pub stiffness: f64,
    form: Form,
}

#[derive(Debug)]
enum Form {
    /// With B the data in units of the root of the added diagonal, (I + BᵀB)⁻¹ = I − Bᵀ(I + BBᵀ)⁻¹B.
    Wide { units: Vec<f64>, data: Array2<f64>, root: Array2<f64> },
    /// All of S among the `common` columns, and for each other the reciprocal root of its diagonal entry.
    Block { common: Vec<usize>, inverse: Inverse, rare: Vec<(usize, f64)> },
}

impl Form {
    fn tall(matrix: &Matrix, moments: &Moments, free: &[usize], floor: f64) -> Option<Self> {
        let most = (32 * matrix.values().len()).max(1 << 22);
        (free.len() <= matrix.rows() && free.len().saturating_pow(3) <= most).then_some(())?;
        let second = moments.second(matrix)?;
        let scales = free.iter().map(|&j| moments.scales[j].hypot(floor));
        let inverse = Inverse::new(scales, |i, j| second[(free[i], free[j])])?;
        Some(Self::Block { common: free.to_vec(), inverse, rare: Vec::new() })
    }

    /// It is worth forming only where it serves every step.
    fn wide(matrix: &Matrix, moments: &Moments, free: &[usize], floor: f64) -> Option<Self> {
        let (rows, used) = (matrix.rows(), moments.scales.iter().filter(|&&scale| scale > 0.0).count());
        let fits = rows <= WIDE.0 && rows * free.len() <= WIDE.1.min(16 * matrix.values().len());
        (free.len() > rows && free.len() >= used && fits).then_some(())?;
        let units: Vec<f64> =
            free.iter().map(|&j| stiffened(moments.scales[j] * RIDGE.sqrt(), floor)).collect();
        let data =
            Weighted::new(matrix, free, &units, &vec![(rows as f64).sqrt().recip(); rows]).block(0..rows);
        let mut gram = Array2::eye(rows);
        linalg::add_gram(&mut gram, data.t());
        Some(Self::Wide { units, data, root: linalg::cholesky(gram.view())? })
    }

    fn block(matrix: &Matrix, moments: &Moments, free: &[usize], floor: f64) -> Option<Self> {
        let Common { columns, second } = moments.common(matrix)?;
        let mut places: Vec<usize> =
            (0..columns.len()).filter(|&at| free.binary_search(&columns[at]).is_ok()).collect();
        // The largest column of a dependent set is the one that the others give with the least rounding.
        places.sort_by(|&a, &b| second[(a, a)].total_cmp(&second[(b, b)]));
        let common: Vec<usize> = places.iter().map(|&at| columns[at]).collect();
        let inverse = Inverse::of_independent(
            common.iter().map(|&j| stiffened(moments.scales[j], floor)).collect(),
            |i, j| second[(places[i].max(places[j]), places[i].min(places[j]))],
        );
        let rare = free.iter().filter(|j| columns.binary_search(j).is_err());
        let rare = rare.map(|&j| (j, stiffened(moments.scales[j], floor).recip())).collect();
        Some(Self::Block { common, inverse, rare })
    }
}

impl InverseMoment {
    /// The best form that is affordable, if any is.
    pub fn new(matrix: &Matrix, moments: &Moments, free: &[usize], stiffness: f64) -> Option<Self> {
        let forms = [Form::tall, Form::wide, Form::block];
        let form = forms.iter().find_map(|form| form(matrix, moments, free, stiffness.sqrt()))?;
        Some(Self { free: free.to_vec(), stiffness, form })
    }

    /// Multiplies the free entries of `v` by it.
    pub fn apply(&self, v: &mut [f64]) {
        match &self.form {
            Form::Block { common, inverse, rare } => {
                inverse.apply(v, common.iter().copied());
                rare.iter().for_each(|&(j, factor)| v[j] = v[j] * factor * factor);
            }
            Form::Wide { units, data, root } => {
                let part: Vec<f64> = self.free.iter().zip(units).map(|(&j, unit)| v[j] / unit).collect();
                let rows = linalg::entries(data).chunks(part.len());
                let mut image: Vec<f64> = rows.map(|row| linalg::dot(row, &part)).collect();
                linalg::solve(root, &mut image);
                let seen = linalg::product(linalg::view(&image, image.len()), data.view());
                for (((&j, part), seen), unit) in self.free.iter().zip(part).zip(seen).zip(units) {
                    v[j] = (part - seen) / unit;
                }
            }
        }
    }
}
