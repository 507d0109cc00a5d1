//! The norms in which the geometries are strongly convex, and their duals.

use crate::number::{Constant, Elementary, vector};

/// A norm ‖·‖. Each of them is at least ‖·‖₂.
#[derive(Clone, Debug, PartialEq)]
pub enum Norm {
    /// ℓ₂, its own dual.
    Euclidean,
    /// ‖·‖₂,₁: ℓ₂ over this many equal rows of each row's ℓ₁. The dual takes each row's ℓ∞.
    RowSums(usize),
    /// ℓₚ for 1 < p ≤ 2, whose dual has the exponent p/(p − 1).
    Power(Constant),
}

impl Norm {
    /// ‖v‖.
    pub fn of<R: Elementary>(&self, v: &[R]) -> R {
        match self {
            Self::Euclidean => vector::squared_length(v).sqrt(),
            Self::RowSums(rows) => over_rows(v, *rows, vector::absolute_sum),
            Self::Power(p) => power_norm(v, &parameter(v, p)),
        }
    }

    /// ‖v‖\*.
    pub fn dual_of<R: Elementary>(&self, v: &[R]) -> R {
        match self {
            Self::Euclidean => self.of(v),
            Self::RowSums(rows) => over_rows(v, *rows, |row| vector::max(row.iter().map(R::abs))),
            Self::Power(p) => power_norm(v, &conjugate(parameter(v, p))),
        }
    }
}

/// A parameter of the setting, at the precision of the vector `v`.
pub(super) fn parameter<R: Elementary>(v: &[R], value: &Constant) -> R {
    v.first().map_or_else(|| R::zero().constant(value), |entry| entry.constant(value))
}

/// The exponent q with 1/p + 1/q = 1.
pub(super) fn conjugate<R: Elementary>(p: R) -> R {
    p.clone() / (p - 1.0)
}

/// (Σ |vᵢ|ᵖ)^(1/p).
pub(super) fn power_norm<R: Elementary>(v: &[R], p: &R) -> R {
    vector::sum(v.iter().map(|v| v.abs().pow(p))).pow(&p.recip())
}

fn over_rows<R: Elementary>(v: &[R], rows: usize, size: impl Fn(&[R]) -> R) -> R {
    if rows <= 1 {
        return size(v);
    }
    vector::sum(v.chunks((v.len() / rows).max(1)).map(|row| size(row).square())).sqrt()
}
