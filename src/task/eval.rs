//! `eval`: an expression's fast value, its exact value and the distance between them.
//!
//! ```
//! use mirrorcheck::task::eval::{EvalError, EvalRequest, eval};
//!
//! let mut request = EvalRequest::new("log(sum(exp(g)))");
//! request.cases.set.push("g=[3e9, 1]".to_owned());
//! eval(&request, |evaluation| {
//!     println!("{evaluation}");
//!     Ok::<(), EvalError>(())
//! })?;
//! # Ok::<(), EvalError>(())
//! ```

use rayon::prelude::*;

use super::cases::{Cases, CasesError};
use crate::audit::{Evaluated, Subject};
use crate::claim::{Case, ClaimError, Doubt};
use crate::geometry::{Reading, Selection, SettingError};

/// The cases that each thread evaluates before their results are handed over.
const BATCH: usize = 32;

/// What to evaluate, and where.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct EvalRequest {
    /// An expression of the claim language.
    pub expression: String,
    /// The setting; what is left open takes its default.
    pub selection: Selection,
    /// The dimension, where no value shows it.
    pub dim: Option<usize>,
    /// The values of the variables.
    pub cases: Cases,
    /// The significant digits of the exact value, from 1 to [`Evaluated::MAX_DIGITS`].
    pub digits: usize,
}

impl EvalRequest {
    /// The digits unless others are asked for.
    pub const DEFAULT_DIGITS: usize = 30;

    /// `expression` in the default setting, with no values yet.
    pub fn new(expression: &str) -> Self {
        Self {
            expression: expression.to_owned(),
            selection: Selection::default(),
            dim: None,
            cases: Cases::default(),
            digits: Self::DEFAULT_DIGITS,
        }
    }
}

/// Why an expression could not be evaluated.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message documents its variant")]
pub enum EvalError {
    #[error(transparent)]
    Setting(#[from] SettingError),
    #[error(transparent)]
    Claim(#[from] ClaimError),
    #[error(transparent)]
    Cases(#[from] CasesError),
    #[error("--digits is {0}, but must be from 1 to {max}", max = Evaluated::MAX_DIGITS)]
    Digits(usize),
    #[error("`{0}` is undefined at these values")]
    Undefined(String),
}

/// Hands `each` the evaluation of every case, in order. An error of its own ends the work and is returned.
pub fn eval<E: From<EvalError>>(
    request: &EvalRequest,
    mut each: impl FnMut(Evaluated) -> Result<(), E>,
) -> Result<(), E> {
    let (evaluate, shared) = prepare(request)?;
    let Some(lines) = request.cases.lines().map_err(EvalError::from)? else {
        return each(evaluate(&shared)?);
    };
    for batch in lines.chunks(BATCH * rayon::current_num_threads()) {
        let results: Vec<_> = batch.par_iter().map(|line| line.with_case(&shared, &evaluate)).collect();
        for result in results {
            each(result.map_err(EvalError::from)?)?;
        }
    }
    Ok(())
}

type Answer = Result<Evaluated, EvalError>;

/// The evaluation of one case, and the values that all cases share.
fn prepare(request: &EvalRequest) -> Result<(impl Fn(&Case) -> Answer + Sync, Case), EvalError> {
    if !(1..=Evaluated::MAX_DIGITS).contains(&request.digits) {
        return Err(EvalError::Digits(request.digits));
    }
    let setting = request.selection.natural(Reading::Nearest)?;
    let (subject, mut shared) =
        (Subject::declaring(&request.expression, &request.cases.vars)?, request.cases.shared()?);
    if let Some(dim) = request.dim {
        shared.set_f64("d", dim as f64)?;
    }
    let evaluate = move |case: &Case| {
        let evaluation = Evaluated::new(&subject, &setting, case, request.digits)?;
        if evaluation.exact == Err(Doubt::Undefined) {
            return Err(EvalError::Undefined(request.expression.clone()));
        }
        Ok(evaluation)
    };
    Ok((evaluate, shared))
}
