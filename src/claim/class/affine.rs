//! Tables that lie on an operator of several classes at once.
//!
//! The inequalities for each pair do not suffice there (Ryu, Taylor, Bergeling and Giselsson, 2020). They do on a line,
//! where the broken line through the rows has no other slopes than theirs, and for two rows, through which passes a
//! rotation with a scaling. Any other table must show an affine map, which is then checked in every direction.

use super::{PairInequality, Row};
use crate::claim::scalar::{Scalar, are_nonnegative, is_negative};
use crate::number::vector;

/// Whether an operator certainly passes through these rows, given that each pair of them meets the inequalities.
pub(super) fn extends<R: Scalar>(rows: &[Row<R>], inequalities: &[PairInequality<R>]) -> bool {
    let has_form = |basis: &[Row<R>], own: &PairInequality<R>| {
        let entry = |u: &Row<R>, v: &Row<R>| {
            let mixed = (vector::dot(&u.slope, &v.point) + vector::dot(&v.slope, &u.point)) / 2.0;
            vector::dot(&u.point, &v.point) * &own.xx
                + mixed * &own.xg
                + vector::dot(&u.slope, &v.slope) * &own.gg
        };
        is_semidefinite(basis.iter().map(|u| basis.iter().map(|v| entry(u, v)).collect()).collect())
    };
    rows.len() <= 2
        || rows[0].point.len() == 1
        || linear_part(rows).is_some_and(|basis| inequalities.iter().all(|own| has_form(&basis, own)))
}

fn is_nonzero<R: Scalar>(value: &R) -> bool {
    value.is_positive() || is_negative(value)
}

/// A basis of the whole space with its images under the linear part, if the rows certainly lie on one affine map.
fn linear_part<R: Scalar>(rows: &[Row<R>]) -> Option<Vec<Row<R>>> {
    let minus = |row: &Row<R>, factor: R, other: &Row<R>| Row {
        point: vector::add_scaled(&row.point, &-factor.clone(), &other.point),
        slope: vector::add_scaled(&row.slope, &-factor, &other.slope),
        value: R::zero(),
    };
    let (mut basis, mut pivots) = (Vec::<Row<R>>::new(), Vec::<usize>::new());
    for row in &rows[1..] {
        let rest = basis.iter().zip(&pivots).fold(minus(row, R::one(), &rows[0]), |rest, (own, &pivot)| {
            minus(&rest, rest.point[pivot].clone() / &own.point[pivot], own)
        });
        match rest.point.iter().position(is_nonzero) {
            Some(pivot) => {
                pivots.push(pivot);
                basis.push(rest);
            }
            None if rest.point.iter().chain(&rest.slope).all(R::is_zero) => {}
            None => return None,
        }
    }
    // Distinct pivots, each with zeros beneath it, make the points independent.
    let is_triangular =
        (0..basis.len()).all(|i| pivots[..i].iter().all(|&pivot| basis[i].point[pivot].is_zero()));
    (is_triangular && basis.len() == rows[0].point.len()).then_some(basis)
}

/// Whether a symmetric matrix is certainly positive semidefinite, by elimination.
fn is_semidefinite<R: Scalar>(mut matrix: Vec<Vec<R>>) -> bool {
    while let Some(mut last) = matrix.pop() {
        let pivot = last.remove(matrix.len());
        if pivot.is_positive() {
            for (row, entry) in matrix.iter_mut().zip(&last) {
                *row = vector::add_scaled(&row[..last.len()], &(-entry.clone() / &pivot), &last);
            }
        } else if are_nonnegative([pivot]) != Some(true) || !last[..matrix.len()].iter().all(R::is_zero) {
            return false;
        }
        matrix.iter_mut().for_each(|row| row.truncate(last.len()));
    }
    true
}
