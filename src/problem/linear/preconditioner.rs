//! An estimate of the inverse of S, the mean of aᵢaᵢᵀ, for quasi-Newton steps.

use ndarray::Array2;

use super::Moments;
use super::hessian::Weighted;
use crate::data::Matrix;
use crate::linalg;
use crate::problem::inverse::Inverse;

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
    Tall(Inverse),
    /// With B the data in units of the root of the added diagonal, (I + BᵀB)⁻¹ = I − Bᵀ(I + BBᵀ)⁻¹B.
    Wide {
        units: Vec<f64>,
        data: Array2<f64>,
        root: Array2<f64>,
    },
}

impl InverseMoment {
    /// `None` if it costs too much. That of wide data is worth forming only where it serves every step.
    pub fn new(matrix: &Matrix, moments: &Moments, free: &[usize], stiffness: f64) -> Option<Self> {
        let (rows, stored, floor) = (matrix.rows(), matrix.values().len(), stiffness.sqrt());
        let form = if free.len() <= rows {
            (free.len().saturating_pow(3) <= (32 * stored).max(1 << 22)).then_some(())?;
            let second = moments.second(matrix)?;
            let scales = free.iter().map(|&j| moments.scales[j].hypot(floor));
            Form::Tall(Inverse::new(scales, |i, j| second[(free[i], free[j])])?)
        } else {
            let used = moments.scales.iter().filter(|&&scale| scale > 0.0).count();
            (free.len() >= used && rows <= WIDE.0 && rows * free.len() <= WIDE.1.min(16 * stored))
                .then_some(())?;
            let units = free.iter().map(|&j| (moments.scales[j] * RIDGE.sqrt()).hypot(floor));
            let units: Vec<f64> = units.map(|unit| if unit.is_normal() { unit } else { 1.0 }).collect();
            let data =
                Weighted::new(matrix, free, &units, &vec![(rows as f64).sqrt().recip(); rows]).block(0..rows);
            let mut gram = Array2::eye(rows);
            linalg::add_gram(&mut gram, data.t());
            Form::Wide { units, data, root: linalg::cholesky(gram.view())? }
        };
        Some(Self { free: free.to_vec(), stiffness, form })
    }

    /// Multiplies the free entries of `v` by it.
    pub fn apply(&self, v: &mut [f64]) {
        match &self.form {
            Form::Tall(inverse) => inverse.apply(v, self.free.iter().copied()),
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
