//! What can be wrong with a setting, or with the input to one of its kernels.

use crate::number::ParseConstantError;

/// A setting that cannot be built, or an input outside its domain.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message documents its variant")]
pub enum SettingError {
    #[error("unknown {kind} `{text}`; expected {expected}")]
    Unknown { kind: &'static str, text: String, expected: String },
    #[error("in `{text}`: {source}")]
    Parameter { text: String, source: ParseConstantError },
    #[error("`{text}` needs {requirement}")]
    OutOfRange { text: String, requirement: &'static str },
    #[error("{asked} is not supported; the supported combinations are:\n{supported}")]
    Unsupported { asked: String, supported: String },
    #[error("the domain {domain} has no points of dimension {dim}")]
    Dimension { domain: String, dim: usize },
    #[error("the vectors differ in length: {0} and {1}")]
    Lengths(usize, usize),
    #[error("entry {index} of the {name} is {value}, which is not finite")]
    NotFinite { name: &'static str, index: usize, value: f64 },
    #[error("the {name} must be positive and finite, not {value}")]
    NotPositive { name: &'static str, value: f64 },
    #[error("the point is outside the domain {domain}: {reason}")]
    Outside { domain: String, reason: String },
    #[error("the {0} is undefined at this input, or beyond the precision cap")]
    Undefined(&'static str),
}
