//! An approximate inverse of a positive semidefinite matrix, good enough to precondition with.

use crate::number::vector;

/// Added to the diagonal, in units of itself, so that a singular matrix has an inverse too.
const RIDGE: f64 = 1e-11;

/// The Cholesky factor of the matrix scaled to a unit diagonal.
#[derive(Clone, Debug)]
pub(super) struct Inverse {
    /// The square roots of the diagonal; 1 for a zero.
    scales: Vec<f64>,
    /// Row i has i + 1 entries.
    factor: Vec<Vec<f64>>,
}

impl Inverse {
    /// For the matrix with the squares of `scales` on its diagonal and `entry(i, j)` below it.
    pub fn new(scales: impl Iterator<Item = f64>, entry: impl Fn(usize, usize) -> f64) -> Self {
        let scales: Vec<f64> = scales.map(|scale| if scale.is_normal() { scale } else { 1.0 }).collect();
        let mut factor: Vec<Vec<f64>> = Vec::with_capacity(scales.len());
        for (i, scale) in scales.iter().enumerate() {
            let mut row: Vec<f64> = (0..i).map(|j| entry(i, j) / scale / scales[j]).collect();
            substitute(&factor, &mut row);
            row.push((1.0 + RIDGE - vector::squared_length(&row)).max(RIDGE).sqrt());
            factor.push(row);
        }
        Self { scales, factor }
    }

    /// Multiplies the entries of `v` at `positions` by the inverse.
    pub fn apply(&self, v: &mut [f64], positions: impl Iterator<Item = usize> + Clone) {
        let mut part: Vec<f64> =
            positions.clone().zip(&self.scales).map(|(at, scale)| v[at] / scale).collect();
        substitute(&self.factor, &mut part);
        for (i, row) in self.factor.iter().enumerate().rev() {
            let solved = part[i] / row[i];
            part[..i].iter_mut().zip(row).for_each(|(entry, factor)| *entry -= factor * solved);
            part[i] = solved;
        }
        positions.zip(part).zip(&self.scales).for_each(|((at, entry), scale)| v[at] = entry / scale);
    }
}

/// Solves with the lower triangular `factor`, in place.
fn substitute(factor: &[Vec<f64>], v: &mut [f64]) {
    for (i, row) in factor.iter().enumerate() {
        v[i] = (v[i] - vector::dot(&row[..i], v)) / row[i];
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_solves_a_badly_scaled_system_in_place() {
        // [[4e20, 2], [2, 2e-20]] times (1e-10, 1e10).
        let mut v = [6e10, 7.0, 4e-10];
        Inverse::new([2e10, 2e-20_f64.sqrt()].into_iter(), |_, _| 2.0).apply(&mut v, [0, 2].into_iter());
        approx::assert_relative_eq!(v[..], [1e-10, 7.0, 1e10], epsilon = 0.0, max_relative = 1e-9);
    }
}
