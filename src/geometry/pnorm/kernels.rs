//! The tuned `f64` kernels.

use super::PNorm;
use crate::geometry::Tuned;

impl Tuned for PNorm {}
