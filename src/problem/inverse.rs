//! An approximate inverse of a positive semidefinite matrix, good enough to precondition with.

use ndarray::Array2;

use crate::linalg;

/// Added to the diagonal, in units of itself, so that a singular matrix has an inverse too.
const RIDGE: f64 = 1e-11;

/// A squared pivot this small, beside a unit diagonal, is the rounding of a dependent column.
const DEPENDENT: f64 = 1e-13;

/// The root of a diagonal entry, `scale`, with the square of `floor` added; 1 for a zero.
pub(crate) fn stiffened(scale: f64, floor: f64) -> f64 {
    let root = if floor > 0.0 { scale.hypot(floor) } else { scale };
    if root.is_normal() { root } else { 1.0 }
}

/// The Cholesky factor of the matrix scaled to a unit diagonal.
#[derive(Clone, Debug)]
pub(super) struct Inverse {
    /// The square roots of the diagonal; 1 for a zero.
    scales: Vec<f64>,
    root: Array2<f64>,
}

impl Inverse {
    /// For the matrix with the squares of `scales` on its diagonal and `entry(i, j)` below it.
    pub fn new(scales: impl Iterator<Item = f64>, entry: impl Fn(usize, usize) -> f64) -> Option<Self> {
        let scales: Vec<f64> = scales.map(|scale| if scale.is_normal() { scale } else { 1.0 }).collect();
        let scaled =
            |(i, j): (usize, usize)| if j < i { entry(i, j) / scales[i] / scales[j] } else { 1.0 + RIDGE };
        let root = linalg::cholesky(Array2::from_shape_fn((scales.len(), scales.len()), scaled).view())?;
        Some(Self { scales, root })
    }

    /// [`new`](Self::new), but a dependent column counts as having a part of its own. A ridge would magnify the rounding of
    /// a slope along the directions that change nothing, and then no slope would ever seem to be down to rounding.
    pub fn of_independent(scales: Vec<f64>, entry: impl Fn(usize, usize) -> f64) -> Self {
        let mut root = Array2::zeros((scales.len(), scales.len()));
        for (i, scale) in scales.iter().enumerate() {
            let mut row: Vec<f64> = (0..i).map(|j| entry(i, j) / scale / scales[j]).collect();
            linalg::solve_lower(&root, &mut row);
            let square = 1.0 - linalg::dot(&row, &row);
            row.push(if square > DEPENDENT { square.sqrt() } else { 1.0 });
            linalg::entries_mut(&mut root)[i * scales.len()..][..=i].copy_from_slice(&row);
        }
        Self { scales, root }
    }

    /// Multiplies the entries of `v` at `positions` by the inverse.
    pub fn apply(&self, v: &mut [f64], positions: impl Iterator<Item = usize> + Clone) {
        let mut part: Vec<f64> =
            positions.clone().zip(&self.scales).map(|(at, scale)| v[at] / scale).collect();
        linalg::solve(&self.root, &mut part);
        positions.zip(part).zip(&self.scales).for_each(|((at, entry), scale)| v[at] = entry / scale);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_solves_a_badly_scaled_system_in_place() {
        // [[4e20, 2], [2, 2e-20]] times (1e-10, 1e10).
        let mut v = [6e10, 7.0, 4e-10];
        Inverse::new([2e10, 2e-20_f64.sqrt()].into_iter(), |_, _| 2.0)
            .unwrap()
            .apply(&mut v, [0, 2].into_iter());
        approx::assert_relative_eq!(v[..], [1e-10, 7.0, 1e10], epsilon = 0.0, max_relative = 1e-9);
    }
}
