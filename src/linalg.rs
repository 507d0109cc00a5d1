//! Dense linear algebra in `f64`. Only this module calls faer, whose generics are slow to compile.
//!
//! A *root* of a positive semidefinite H is any L with L·Lᵀ = H. Every function runs on one thread.

use faer::linalg::matmul::triangular::{self, BlockStructure};
use faer::{Accum, MatMut, MatRef, Par, Side};
use ndarray::{Array2, ArrayView2};

use crate::simd::{self, Level, Simd, dispatch};

/// Calls `f` with faer's view of `matrix`, which is copied only if it is not contiguous.
fn with_view<T>(matrix: ArrayView2<f64>, f: impl FnOnce(MatRef<f64>) -> T) -> T {
    let (rows, columns) = matrix.dim();
    match (matrix.to_slice(), matrix.reversed_axes().to_slice()) {
        (Some(values), _) => f(MatRef::from_row_major_slice(values, rows, columns)),
        (_, Some(values)) => f(MatRef::from_column_major_slice(values, rows, columns)),
        _ => f(MatRef::from_row_major_slice(&matrix.iter().copied().collect::<Vec<_>>(), rows, columns)),
    }
}

/// A new matrix, which `fill` writes through faer's view.
fn filled(rows: usize, columns: usize, fill: impl FnOnce(MatMut<f64>)) -> Array2<f64> {
    let mut matrix = Array2::zeros((rows, columns));
    fill(MatMut::from_row_major_slice_mut(entries_mut(&mut matrix), rows, columns));
    matrix
}

fn copied(matrix: MatRef<f64>) -> Array2<f64> {
    filled(matrix.nrows(), matrix.ncols(), |mut copy| copy.copy_from(matrix))
}

/// The entries, row after row, of a matrix in standard layout, as every result of this module is.
pub(crate) fn entries(matrix: &Array2<f64>) -> &[f64] {
    matrix.as_slice().unwrap_or_default()
}

/// [`entries`], to write to.
pub(crate) fn entries_mut(matrix: &mut Array2<f64>) -> &mut [f64] {
    matrix.as_slice_mut().unwrap_or_default()
}

/// The matrix whose rows of length `columns` follow one another in `values`.
pub(crate) fn view(values: &[f64], columns: usize) -> ArrayView2<'_, f64> {
    let rows = values.len().checked_div(columns).unwrap_or(0);
    ArrayView2::from_shape((rows, columns), &values[..rows * columns])
        .unwrap_or_else(|_| ndarray::aview2(&[[]; 0]))
}

/// ⟨a, b⟩ for slices of one length.
pub(crate) fn dot(a: &[f64], b: &[f64]) -> f64 {
    dispatch!(Level::best(), simd => simd::dot(simd, a, b))
}

/// sum += factor·terms.
pub(crate) fn add_multiple(sum: &mut [f64], factor: f64, terms: &[f64]) {
    dispatch!(Level::best(), simd => simd::axpy(simd, factor, terms, sum));
}

/// ‖v‖∞. Magnitudes are ordered as their bits are, which makes this a vector loop and puts NaN on top.
pub(crate) fn largest(v: &[f64]) -> f64 {
    let bits = dispatch!(Level::best(), _simd => {
        let mut largest = 0;
        for entry in v {
            largest = largest.max(entry.abs().to_bits() as i64);
        }
        largest
    });
    f64::from_bits(bits as u64)
}

/// A·B.
pub(crate) fn product(a: ArrayView2<f64>, b: ArrayView2<f64>) -> Array2<f64> {
    filled(a.nrows(), b.ncols(), |result| {
        with_view(a, |a| {
            with_view(b, |b| faer::linalg::matmul::matmul(result, Accum::Replace, a, b, 1.0, Par::Seq));
        });
    })
}

/// Adds AᵀA to the lower triangle of `sum`.
pub(crate) fn add_gram(sum: &mut Array2<f64>, a: ArrayView2<f64>) {
    let (size, whole) = (a.ncols(), BlockStructure::Rectangular);
    let (sum, lower) =
        (MatMut::from_row_major_slice_mut(entries_mut(sum), size, size), BlockStructure::TriangularLower);
    with_view(a, |a| {
        triangular::matmul(sum, lower, Accum::Add, a.transpose(), whole, a, whole, 1.0, Par::Seq)
    });
}

/// The lower triangular root of the symmetric matrix with this lower triangle, if that is positive definite.
pub(crate) fn cholesky(lower: ArrayView2<f64>) -> Option<Array2<f64>> {
    with_view(lower, |matrix| Some(copied(matrix.llt(Side::Lower).ok()?.L())))
}

/// Overwrites `v` with L⁻¹·v, for the lower triangle L of the first `v.len()` rows of `root`.
pub(crate) fn solve_lower(root: &Array2<f64>, v: &mut [f64]) {
    dispatch!(Level::best(), simd => {
        for (i, row) in entries(root).chunks(root.ncols().max(1)).take(v.len()).enumerate() {
            v[i] = (v[i] - simd::dot(simd, &row[..i], v)) / row[i];
        }
    });
}

/// Overwrites `v` with L⁻ᵀ·v, likewise.
pub(crate) fn solve_lower_transposed(root: &Array2<f64>, v: &mut [f64]) {
    dispatch!(Level::best(), simd => {
        for (i, row) in entries(root).chunks(root.ncols().max(1)).take(v.len()).enumerate().rev() {
            v[i] /= row[i];
            simd::axpy(simd, -v[i], row, &mut v[..i]);
        }
    });
}

/// Overwrites `v` with H⁻¹·v, for the lower triangular `root` of H.
pub(crate) fn solve(root: &Array2<f64>, v: &mut [f64]) {
    solve_lower(root, v);
    solve_lower_transposed(root, v);
}

/// Turns the lower triangular `root` of H into that of H + B·Bᵀ by Householder reflections, and spoils B.
///
/// This is a QR factorisation, a block of records at a time. faer's own drops every pivot below 16·rows·ε, and those
/// are what tells an ill-conditioned matrix from a singular one.
pub(crate) fn absorb(root: &mut Array2<f64>, b: &mut Array2<f64>) {
    let (size, width) = b.dim();
    let (root, mut later) = (entries_mut(root), entries_mut(b));
    dispatch!(Level::best(), simd => {
        for j in 0..size {
            let Some(tail) = later.split_off_mut(..width) else { break };
            let Some(reflection) = Reflection::new(simd, &mut root[j * size + j], tail) else { continue };
            for (i, other) in (j + 1..).zip(later.chunks_mut(width)) {
                reflection.apply(simd, &mut root[i * size + j], other);
            }
        }
    });
}

/// The Householder reflection that gathers a vector in its first entry, the head.
pub(crate) struct Reflection<'a> {
    head: f64,
    tail: &'a [f64],
    factor: f64,
}

impl<'a> Reflection<'a> {
    /// Reflects `head`; the caller takes `tail` for zero. `None` if it is so already, or its squares underflow.
    #[inline(always)]
    pub fn new<S: Simd>(simd: S, head: &mut f64, tail: &'a [f64]) -> Option<Self> {
        let rest = simd::dot(simd, tail, tail);
        if !rest.is_normal() {
            return None;
        }
        let length = (*head * *head + rest).sqrt().copysign(*head);
        let sum = length + std::mem::replace(head, -length);
        Some(Self { head: sum, tail, factor: -(length * sum).recip() })
    }

    /// Reflects another vector.
    #[inline(always)]
    pub fn apply<S: Simd>(&self, simd: S, head: &mut f64, tail: &mut [f64]) {
        let share = (self.head * *head + simd::dot(simd, self.tail, tail)) * self.factor;
        *head += share * self.head;
        simd::axpy(simd, share, self.tail, tail);
    }
}

/// The left singular vectors as columns, from the greatest singular value down.
pub(crate) fn left_singular_vectors(matrix: ArrayView2<f64>) -> Option<Array2<f64>> {
    with_view(matrix, |matrix| Some(copied(matrix.thin_svd().ok()?.U())))
}

/// The rising eigenvalues of the symmetric matrix with this lower triangle, and its eigenvectors as columns.
pub(crate) fn symmetric_eigen(lower: ArrayView2<f64>) -> Option<(Vec<f64>, Array2<f64>)> {
    let eigen = with_view(lower, |matrix| matrix.self_adjoint_eigen(Side::Lower).ok())?;
    Some((eigen.S().column_vector().iter().copied().collect(), copied(eigen.U())))
}

#[cfg(test)]
mod tests {
    use approx::assert_relative_eq;
    use ndarray::array;

    use super::*;

    #[test]
    fn both_roots_solve_the_normal_equations() {
        let a = array![[1.0, 2.0], [0.0, 1.0], [3.0, -1.0]];
        let (mut gram, mut reflected) = (Array2::zeros((2, 2)), Array2::zeros((2, 2)));
        add_gram(&mut gram, a.view());
        absorb(&mut reflected, &mut a.t().as_standard_layout().into_owned());
        assert_eq!(product(a.t(), a.view()), array![[10.0, -1.0], [-1.0, 6.0]]);
        for root in [cholesky(gram.view()).unwrap(), reflected] {
            let mut v = [8.0, 11.0];
            solve(&root, &mut v);
            assert_relative_eq!(v[..], [1.0, 2.0], max_relative = 1e-14);
        }
        assert_eq!(cholesky(array![[1.0, 0.0], [2.0, 1.0]].view()), None);
    }

    #[test]
    fn reflections_keep_a_pivot_that_the_gram_matrix_loses() {
        let mut root = Array2::zeros((2, 2));
        absorb(&mut root, &mut array![[1.0, 0.0], [1.0, 1e-15]]);
        assert_relative_eq!(root[(1, 1)].abs(), 1e-15, epsilon = 0.0, max_relative = 1e-12);
    }

    #[test]
    fn the_spectra_come_in_their_stated_order() {
        let matrix = array![[1.0, 0.0], [0.0, 3.0]];
        let (values, vectors) = symmetric_eigen(matrix.view()).unwrap();
        assert_eq!((values, vectors[(1, 1)].abs()), (vec![1.0, 3.0], 1.0));
        assert_eq!(left_singular_vectors(matrix.view()).unwrap()[(1, 0)].abs(), 1.0);
    }
}
