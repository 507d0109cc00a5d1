//! The tuned `f64` kernels.

use super::Burg;
use crate::geometry::Tuned;

impl Tuned for Burg {}
