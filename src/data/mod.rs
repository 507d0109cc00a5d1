//! Matrices, data sets and transition tables, and the readers of their files.

mod dataset;
mod error;
mod matrix;
mod transitions;

pub use dataset::{Dataset, Names};
pub use error::Error;
pub use matrix::{Layout, Matrix, Row};
pub use transitions::{Transition, TransitionTable};
