//! What can be wrong with a claim or a case.

use crate::geometry::SettingError;
use crate::language::Diagnostic;

/// A claim that cannot be read, or a case that does not fit it.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message documents its variant")]
pub enum ClaimError {
    #[error(transparent)]
    Text(#[from] Diagnostic),
    #[error(transparent)]
    Setting(#[from] SettingError),
    #[error("cannot read {path}: {source}")]
    Read { path: String, source: std::io::Error },
    #[error("in {path}: {source}")]
    InFile { path: String, source: Box<ClaimError> },
    #[error("{0}")]
    Toml(Box<toml::de::Error>),
    #[error("`{text}` is not valid JSON ({source}); a fraction needs quotes, as in \"1/3\"")]
    Json { text: String, source: serde_json::Error },
    #[error("`{name}` may have at most {limit} entries")]
    TooManyEntries { name: &'static str, limit: usize },
    #[error("`{id}` is neither a claim of the ledger nor a file; did you mean `{nearest}`?")]
    NotShipped { id: String, nearest: String },
    #[error("a case is a JSON object such as {{\"x\": [0.5, 0.5], \"rho\": 2}}, but: {}", .0.to_string().replace("line 1 ", ""))]
    NotACase(serde_json::Error),
    #[error("`{0}` is not of the form NAME=JSON, such as x=[0.5,0.5]")]
    NotAnAssignment(String),
    #[error("a case cannot bind `{name}`; did you mean `{nearest}`?")]
    UnknownName { name: String, nearest: String },
    #[error("`{name}` must be {expected}")]
    Form { name: String, expected: String },
    #[error("in `{name}`: {source}")]
    Number { name: String, source: crate::number::ParseConstantError },
    #[error("`{0}` has no value; give it one, as in --set '{0}=...'")]
    Unbound(String),
    #[error("`{name}` has dimension {found}, but {other} has {expected}")]
    Dimension { name: String, found: usize, other: String, expected: usize },
    #[error("the dimension {dim} is past the limit of {limit}")]
    TooManyDimensions { dim: usize, limit: usize },
    #[error("in dimension {dim}, the outcomes of the noise and the draws come to more than {limit} numbers")]
    TooManyOutcomes { dim: usize, limit: usize },
    #[error("no objective with this `ell` and `mu` passes through the table of F")]
    NotInterpolable,
    #[error("{0}")]
    Unsuited(&'static str),
    #[error("`{0}` is set, but it is no variable of this claim{1}")]
    Unused(String, &'static str),
    #[error("--best needs a scalar variable of the claim, and `{name}` is none{}", nearest.as_ref().map(|own| format!("; did you mean `{own}`?")).unwrap_or_default())]
    NoSuchScalar { name: String, nearest: Option<String> },
    #[error("there is no .toml file in {0}")]
    NoClaims(String),
    #[error("the index {index} needs a dimension above it, but the dimension is {dim}")]
    Index { index: usize, dim: usize },
    #[error("in `{name}`: {source}")]
    Point { name: String, source: SettingError },
    #[error("`{name}` cannot be certified for this objective{}", valid.as_ref().map(|value| format!("; {value} can")).unwrap_or_default())]
    Uncertified { name: &'static str, valid: Option<String> },
    #[error("cancelled")]
    Cancelled,
    #[error("the claim `{0}` does not apply to the setting or dimension asked for")]
    NotApplicable(String),
}

impl ClaimError {
    pub(crate) fn form(name: &str, expected: &str) -> Self {
        Self::Form { name: name.to_owned(), expected: expected.to_owned() }
    }
}
