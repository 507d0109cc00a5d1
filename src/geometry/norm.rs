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
            Self::RowSums(1) => vector::absolute_sum(v),
            Self::Power(p) => power_norm(v, &parameter(v, p)),
            _ => self.squared(v).sqrt(),
        }
    }

    /// ‖v‖\*.
    pub fn dual_of<R: Elementary>(&self, v: &[R]) -> R {
        match self {
            Self::RowSums(1) => vector::largest_magnitude(v),
            Self::Power(p) => power_norm(v, &conjugate(parameter(v, p))),
            _ => self.dual_squared(v).sqrt(),
        }
    }

    /// ‖v‖², which takes no square root and so stays rational.
    pub fn squared<R: Elementary>(&self, v: &[R]) -> R {
        match self {
            Self::Euclidean => vector::squared_length(v),
            Self::RowSums(rows) => squared_over_rows(v, *rows, vector::absolute_sum),
            Self::Power(_) => self.of(v).square(),
        }
    }

    /// ‖v‖\*², likewise.
    pub fn dual_squared<R: Elementary>(&self, v: &[R]) -> R {
        match self {
            Self::Euclidean => vector::squared_length(v),
            Self::RowSums(rows) => squared_over_rows(v, *rows, vector::largest_magnitude),
            Self::Power(_) => self.dual_of(v).square(),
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

fn squared_over_rows<R: Elementary>(v: &[R], rows: usize, size: impl Fn(&[R]) -> R) -> R {
    vector::sum(v.chunks((v.len() / rows.max(1)).max(1)).map(|row| size(row).square()))
}
