//! Why a run cannot start, or could not save its result.

use super::RunResult;
use crate::task::output::OutputError;
use crate::{data, geometry, privacy, problem, solver};

/// Bad usage or input. Each message is that of the command line.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message documents its variant")]
pub enum RunError {
    #[error("{flag} does not apply to {model}, only to {models}")]
    Inapplicable { flag: &'static str, model: String, models: String },
    #[error("{flag} cannot be used with {other}: {reason}")]
    Conflict { flag: &'static str, other: &'static str, reason: &'static str },
    #[error("{subject} needs {requirement}")]
    Needs { subject: &'static str, requirement: &'static str },
    #[error("the solution would have {entries} entries, and the limit is {limit}")]
    TooManyEntries { entries: usize, limit: usize },
    #[error("a run in {variables} variables needs about {gigabytes} GB, which the system does not give")]
    TooLittleMemory { variables: usize, gigabytes: usize },
    #[error("{file}: {cause}")]
    File { file: String, cause: Box<data::DataError> },
    #[error("{file}: {cause}")]
    Start { file: String, cause: geometry::SettingError },
    #[error(transparent)]
    Data(#[from] data::DataError),
    #[error(transparent)]
    Setting(#[from] geometry::SettingError),
    #[error(transparent)]
    Model(#[from] problem::Error),
    #[error(transparent)]
    Mdp(#[from] problem::MdpError),
    #[error(transparent)]
    Solver(#[from] solver::SolverError),
    #[error(transparent)]
    Privacy(#[from] privacy::PrivacyError),
    #[error(transparent)]
    Output(#[from] OutputError),
    /// The run ended, and its result is not lost.
    #[error("{cause}")]
    Unsaved { result: RunResult, cause: OutputError },
}
