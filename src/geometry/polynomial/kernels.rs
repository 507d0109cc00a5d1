//! The tuned `f64` kernels.

use super::Polynomial;
use crate::geometry::Tuned;

impl Tuned for Polynomial {}
