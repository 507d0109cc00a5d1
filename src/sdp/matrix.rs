//! Small dense matrices in 53 bits, where faer does the large products, and in 106.

use std::fmt::Debug;
use std::ops::{Add, AddAssign, Div, Index, IndexMut, Mul, Neg, Sub, SubAssign};

use qd::Quad;
use rug::Rational;

use crate::linalg;

/// A floating-point type in which the solver runs.
pub(crate) trait Float:
    Copy
    + Debug
    + PartialOrd
    + From<f64>
    + Neg<Output = Self>
    + Add<Output = Self>
    + Sub<Output = Self>
    + Mul<Output = Self>
    + Div<Output = Self>
    + AddAssign
    + SubAssign
{
    const ZERO: Self;
    /// The spacing of the type at 1.
    const EPSILON: f64;

    fn nearest(self) -> f64;
    fn root(self) -> Self;
    fn from_rational(value: &Rational) -> Self;
    /// Zero for a value that is not finite.
    fn to_rational(self) -> Rational;

    /// A·B, sooner for each zero of A.
    fn product(a: &Matrix<Self>, b: &Matrix<Self>) -> Matrix<Self> {
        let mut product = Matrix::zeros(a.rows, b.columns);
        for i in 0..a.rows {
            for (k, &factor) in a.row(i).iter().enumerate().filter(|(_, factor)| **factor != Self::ZERO) {
                axpy(factor, b.row(k), product.row_mut(i));
            }
        }
        product
    }

    /// The lower triangular L with L·Lᵀ = A, from the lower triangle of A, if A is positive definite.
    fn cholesky(a: &Matrix<Self>) -> Option<Matrix<Self>> {
        let mut root = Matrix::zeros(a.rows, a.rows);
        let mut reciprocals = Vec::with_capacity(a.rows);
        for i in 0..a.rows {
            for (j, &reciprocal) in reciprocals.iter().enumerate() {
                root[(i, j)] = (a[(i, j)] - dot(&root.row(i)[..j], root.row(j))) * reciprocal;
            }
            let pivot = Some(a[(i, i)] - dot(&root.row(i)[..i], root.row(i)));
            root[(i, i)] = pivot.filter(|pivot| *pivot > Self::ZERO)?.root();
            reciprocals.push(Self::from(1.0) / root[(i, i)]);
        }
        Some(root)
    }
}

impl Float for f64 {
    const ZERO: Self = 0.0;
    const EPSILON: f64 = f64::EPSILON;

    fn nearest(self) -> f64 {
        self
    }

    fn root(self) -> Self {
        self.sqrt()
    }

    fn from_rational(value: &Rational) -> Self {
        value.to_f64()
    }

    fn to_rational(self) -> Rational {
        Rational::from_f64(self).unwrap_or_default()
    }

    fn product(a: &Matrix<Self>, b: &Matrix<Self>) -> Matrix<Self> {
        if a.entries.is_empty() || b.entries.is_empty() {
            return Matrix::zeros(a.rows, b.columns);
        }
        let product =
            linalg::product(linalg::view(&a.entries, a.columns), linalg::view(&b.entries, b.columns));
        Matrix { rows: a.rows, columns: b.columns, entries: product.into_raw_vec_and_offset().0 }
    }

    fn cholesky(a: &Matrix<Self>) -> Option<Matrix<Self>> {
        let root = linalg::cholesky(linalg::view(&a.entries, a.columns))?;
        Some(Matrix { entries: root.into_raw_vec_and_offset().0, ..*a })
    }
}

impl Float for Quad {
    const ZERO: Self = Quad(0.0, 0.0);
    const EPSILON: f64 = f64::EPSILON * f64::EPSILON;

    fn nearest(self) -> f64 {
        self.0
    }

    fn root(self) -> Self {
        self.sqrt()
    }

    fn from_rational(value: &Rational) -> Self {
        let head = value.to_f64();
        Self::from(head) + Self::from((value - head.to_rational()).to_f64())
    }

    fn to_rational(self) -> Rational {
        self.0.to_rational() + self.1.to_rational()
    }
}

/// ⟨a, b⟩ over the length of `a`.
pub(crate) fn dot<T: Float>(a: &[T], b: &[T]) -> T {
    // Four sums at once hide the latency of an addition.
    let ((fours, rest), (others, other_rest)) = (a.as_chunks::<4>(), b[..a.len()].as_chunks::<4>());
    let mut sums = [T::ZERO; 4];
    for (a, b) in fours.iter().zip(others) {
        (0..4).for_each(|lane| sums[lane] += a[lane] * b[lane]);
    }
    rest.iter().zip(other_rest).for_each(|(&a, &b)| sums[0] += a * b);
    (sums[0] + sums[1]) + (sums[2] + sums[3])
}

/// Adds `factor`·`x` to `y`.
pub(crate) fn axpy<T: Float>(factor: T, x: &[T], y: &mut [T]) {
    x.iter().zip(y).for_each(|(&x, y)| *y += factor * x);
}

/// The greatest magnitude; NaN counts as infinite.
pub(crate) fn largest<T: Float>(values: &[T]) -> f64 {
    let magnitude = |value: &T| Some(value.nearest().abs()).filter(|size| !size.is_nan());
    values.iter().map(|value| magnitude(value).unwrap_or(f64::INFINITY)).fold(0.0, f64::max)
}

/// Row after row.
#[derive(Clone, Debug)]
pub(crate) struct Matrix<T> {
    pub rows: usize,
    pub columns: usize,
    pub entries: Vec<T>,
}

impl<T: Float> Matrix<T> {
    pub(crate) fn zeros(rows: usize, columns: usize) -> Self {
        Self { rows, columns, entries: vec![T::ZERO; rows * columns] }
    }

    pub(crate) fn from_fn(rows: usize, columns: usize, entry: impl Fn(usize, usize) -> T) -> Self {
        let mut matrix = Self::zeros(rows, columns);
        for i in 0..rows {
            matrix.row_mut(i).iter_mut().enumerate().for_each(|(j, place)| *place = entry(i, j));
        }
        matrix
    }

    pub(crate) fn identity(size: usize) -> Self {
        Self::from_fn(size, size, |i, j| f64::from(i == j).into())
    }

    pub(crate) fn row(&self, i: usize) -> &[T] {
        &self.entries[i * self.columns..][..self.columns]
    }

    pub(crate) fn row_mut(&mut self, i: usize) -> &mut [T] {
        &mut self.entries[i * self.columns..][..self.columns]
    }

    pub(crate) fn transposed(&self) -> Self {
        Self::from_fn(self.columns, self.rows, |i, j| self[(j, i)])
    }

    /// (A + Aᵀ)/2.
    pub(crate) fn symmetrised(&self) -> Self {
        Self::from_fn(self.rows, self.rows, |i, j| (self[(i, j)] + self[(j, i)]) * 0.5.into())
    }

    /// The rows and columns of these indices.
    pub(crate) fn principal(&self, indices: &[usize]) -> Self {
        Self::from_fn(indices.len(), indices.len(), |i, j| self[(indices[i], indices[j])])
    }

    pub(crate) fn times(&self, other: &Self) -> Self {
        T::product(self, other)
    }

    /// A·v.
    pub(crate) fn apply(&self, v: &[T]) -> Vec<T> {
        (0..self.rows).map(|i| dot(self.row(i), v)).collect()
    }

    /// Aᵀ·v.
    pub(crate) fn apply_transposed(&self, v: &[T]) -> Vec<T> {
        let mut sum = vec![T::ZERO; self.columns];
        v.iter().enumerate().for_each(|(i, &factor)| axpy(factor, self.row(i), &mut sum));
        sum
    }

    /// A + `factor`·B.
    pub(crate) fn plus(&self, factor: T, other: &Self) -> Self {
        let mut sum = self.clone();
        axpy(factor, &other.entries, &mut sum.entries);
        sum
    }

    /// The Cholesky factor of a matrix that is positive semidefinite but for rounding, with its diagonal raised by
    /// as little as it takes.
    pub(crate) fn regularised_root(mut self) -> Option<Self> {
        (0..6).find_map(|attempt| {
            let factor = T::from(4.0 * T::EPSILON * 30_f64.powi(attempt));
            for i in 0..self.rows {
                let raise = self[(i, i)] * factor + T::EPSILON.powi(4).into();
                self[(i, i)] += raise;
            }
            T::cholesky(&self)
        })
    }

    /// Overwrites `v` with L⁻¹·v, for a lower triangular L.
    pub(crate) fn solve_lower(&self, v: &mut [T]) {
        let first = v.iter().position(|entry| *entry != T::ZERO).unwrap_or(v.len());
        for i in first..v.len() {
            v[i] = (v[i] - dot(&self.row(i)[first..i], &v[first..])) / self[(i, i)];
        }
    }

    /// Overwrites `v` with L⁻ᵀ·v.
    pub(crate) fn solve_upper(&self, v: &mut [T]) {
        for i in (0..v.len()).rev() {
            v[i] = v[i] / self[(i, i)];
            axpy(-v[i], self.row(i), &mut v[..i]);
        }
    }

    /// Overwrites `v` with (L·Lᵀ)⁻¹·v.
    pub(crate) fn solve(&self, v: &mut [T]) {
        self.solve_lower(v);
        self.solve_upper(v);
    }

    /// Eliminates the row and column `pivot` from a symmetric matrix, which leaves their Schur complement.
    pub(crate) fn eliminate(&mut self, pivot: usize) {
        let row = self.row(pivot).to_vec();
        for i in (0..self.rows).filter(|&i| row[i] != T::ZERO) {
            axpy(-(row[i] / row[pivot]), &row, self.row_mut(i));
        }
    }

    /// Of the vectors with this Gram matrix, those whose squared sine to the span of the ones before them in `order`
    /// exceeds `tolerance`.
    pub(crate) fn independent(&self, order: impl IntoIterator<Item = usize>, tolerance: f64) -> Vec<usize> {
        let mut rest = self.clone();
        let is_new = |&i: &usize| {
            let is_new = rest[(i, i)].nearest() > tolerance * self[(i, i)].nearest();
            if is_new {
                rest.eliminate(i);
            }
            is_new
        };
        order.into_iter().filter(is_new).collect()
    }
}

impl<T> Index<(usize, usize)> for Matrix<T> {
    type Output = T;

    #[inline]
    fn index(&self, (i, j): (usize, usize)) -> &T {
        &self.entries[i * self.columns + j]
    }
}

impl<T> IndexMut<(usize, usize)> for Matrix<T> {
    #[inline]
    fn index_mut(&mut self, (i, j): (usize, usize)) -> &mut T {
        &mut self.entries[i * self.columns + j]
    }
}
