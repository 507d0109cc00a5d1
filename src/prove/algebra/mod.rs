//! Exact algebra: polynomials and rational functions of a claim's scalars, and linear combinations over them.

mod gcd;
mod linear;
mod polynomial;
mod ratio;

pub(crate) use linear::Linear;
pub(crate) use polynomial::{Polynomial, effort};
pub(crate) use ratio::Ratio;
