//! Differentially private mirror descent (DP-MD) for logistic regression.
//!
//! Two data sets are neighbours when they differ in one record. The number of records and of columns is
//! public. All that a [`Training`] shows depends on the records only through its noisy gradients.
//!
//! ```
//! use mirrorcheck::data::Matrix;
//! use mirrorcheck::geometry::Setting;
//! use mirrorcheck::privacy::{PrivateOptions, Training};
//!
//! let (features, labels) = (Matrix::dense(2, [1.0, 0.0].repeat(1000))?, [1.0; 1000]);
//! let options = PrivateOptions::new("1,1e-6".parse()?, 1.0);
//! let mut training = Training::new(&features, &labels, &Setting::parse("entropy", None, None)?, &options)?;
//! while training.step()? {}
//! assert!(training.x()[0] > 0.9);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod curve;
mod gaussian;
mod mechanism;
mod training;

pub use curve::Guarantee;
pub(crate) use curve::curve;
pub use training::{Plan, PrivateOptions, Training};

use crate::number::ParseConstantError;
use crate::solver::SolverError;

/// Why a private run cannot start or go on. No message depends on a valid record.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message documents its variant")]
pub enum PrivacyError {
    #[error("expected EPS,DELTA, such as 1,1e-6, not `{0}`")]
    Malformed(String),
    #[error(transparent)]
    Number(#[from] ParseConstantError),
    #[error("{name} must be {range}, not {value}")]
    OutOfRange { name: &'static str, value: String, range: &'static str },
    #[error("each of the {0} records needs one label, 1 or -1")]
    Labels(usize),
    #[error("this guarantee needs more noise than an f64 can hold")]
    TooMuchNoise,
    #[error("the system's random generator failed: {0}")]
    Randomness(#[from] rand::rngs::SysError),
    #[error(transparent)]
    Solver(#[from] SolverError),
}
