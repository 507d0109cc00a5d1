//! Matrices, data sets and transition tables, and the readers of their files.
//!
//! A [`Reader`] streams CSV or LIBSVM text as people save it. What it cannot read beyond doubt is an
//! [`DataError`] with its line and column; what it leaves out is in [`Loaded::notes`].
//!
//! ```
//! use mirrorcheck::data::{Reader, Target};
//!
//! let file = "dose;age;cured\n0,5;31;yes\n1,25;58;no\n";
//! let dataset = Reader::default().dataset(file.as_bytes(), Target::Labels)?.data;
//! assert_eq!(dataset.features.values(), [0.5, 31.0, 1.25, 58.0]);
//! assert_eq!(dataset.targets, [1.0, -1.0]);
//! # Ok::<(), mirrorcheck::data::DataError>(())
//! ```

mod dataset;
mod error;
mod lines;
mod matrix;
mod names;
mod read;
mod solution;
mod table;
mod transitions;

pub use dataset::{Dataset, ScaleRule, Scaling};
pub use error::{DataError, Fault};
pub use lines::MAX_FEATURES;
pub use matrix::{Layout, Matrix, Row};
pub use names::Names;
pub use read::{IndexBase, LabelPair, Loaded, Missing, PrivateDataset, Reader, Rows, Target, Targets};
pub use solution::Coordinates;
pub use table::{Decimal, Format, Separator};
pub use transitions::{Transition, TransitionTable};
