//! What can be wrong with data.

/// Data that cannot be read or used.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message documents its variant")]
pub enum Error {
    #[error("the data needs {0}")]
    Shape(&'static str),
    #[error("row {row}, column {column} of the matrix is {value}, which is not finite")]
    NotFinite { row: usize, column: usize, value: f64 },
    #[error("the probabilities of state `{state}` and action `{action}` sum to {sum}, not 1")]
    Probabilities { state: String, action: String, sum: f64 },
}
