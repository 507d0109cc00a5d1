//! The tuned `f64` kernels.

use super::Entropy;
use crate::geometry::Tuned;

impl Tuned for Entropy {}
