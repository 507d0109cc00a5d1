//! The tuned `f64` kernels.

use super::Euclidean;
use crate::geometry::Tuned;

impl Tuned for Euclidean {}
