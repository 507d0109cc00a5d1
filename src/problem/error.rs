//! Why a model cannot be built, or does not fit a setting.

use crate::geometry::Setting;

/// Data or a setting that a model cannot take.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message documents its variant")]
pub enum Error {
    #[error("{model} does not fit `{setting}`; it needs {requirement}")]
    Unfit { model: &'static str, setting: String, requirement: &'static str },
    #[error("there are {rows} rows but {targets} targets")]
    Targets { rows: usize, targets: usize },
    #[error("the target of row {row} is {value}; {model} needs {requirement}")]
    Target { model: &'static str, row: usize, value: f64, requirement: &'static str },
    #[error(
        "the price relative in row {row}, column {column} is {value}; none may be negative, and one in each row must be \
         positive"
    )]
    NotPositive { row: usize, column: usize, value: f64 },
    #[error("the rank must be between 1 and the number of columns, {columns}, not {rank}")]
    Rank { rank: usize, columns: usize },
    #[error(
        "an autoencoder of rank {rank} on {columns} columns is past the limit of {max} weights, 2 × rank × columns",
        max = super::Autoencoder::MAX_WEIGHTS
    )]
    TooManyWeights { rank: usize, columns: usize },
    #[error("the data, of size {size:e}, is too {excess} for its squares to fit an f64; rescale it")]
    Scale { size: f64, excess: &'static str },
}

impl Error {
    pub(super) fn unfit(model: &'static str, setting: &Setting, requirement: &'static str) -> Self {
        Self::Unfit { model, setting: setting.to_string(), requirement }
    }
}
