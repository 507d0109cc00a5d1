//! Why a run cannot start or go on.

use crate::{geometry, problem};

/// Options, a start or a model that the solver cannot work with.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message documents its variant")]
pub enum SolverError {
    #[error(transparent)]
    Model(#[from] problem::Error),
    #[error(transparent)]
    Geometry(#[from] geometry::SettingError),
    #[error("the start has {given} entries, but the model has {dim} variables")]
    StartLength { given: usize, dim: usize },
    #[error("the constant ell must be positive and finite, not {0}")]
    Smoothness(f64),
    #[error("the tolerance must be at least 0 and below 1, not {0}")]
    Tolerance(f64),
    #[error(
        "unknown step rule `{0}`; expected backtracking, adaptive, constant[:ETA], sqrt[:ETA] or \
         theorem1[:SIGMA2[:LAMBDA0]], with positive numbers"
    )]
    UnknownRule(String),
    #[error("the step rule {rule} needs {requirement}")]
    Rule { rule: &'static str, requirement: &'static str },
    #[error("the objective or its gradient is not finite at the start")]
    NotFiniteAtStart,
    #[error("the run diverged by step {step}: the step size is too large, or the claimed ell too small")]
    Diverged { step: u64 },
}
