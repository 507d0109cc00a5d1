//! Claims: their language, the verdict on a case, and the search for a counterexample.

mod case;
mod error;
mod evaluate;
mod example;
mod expression;
mod inputs;
mod judge;
mod language;
mod report;
mod search;
mod spec;
mod statement;
mod verdict;

pub use case::Case;
pub(crate) use case::{Datum, OBJECTIVE_NAMES};
pub use error::Error;
pub use evaluate::Doubt;
pub use example::Example;
pub(crate) use example::setting_json;
pub use expression::Expression;
pub use judge::{Judge, Outcome};
pub use language::{Diagnostic, Kind, Shape, Variable};
pub(crate) use language::{nearest, syntax};
pub use report::{Report, assert_files};
pub use search::Search;
pub use spec::{Expectation, Family, Spec};
pub use statement::Claim;
pub use verdict::{Tally, Verdict};

/// The largest dimension of a case.
pub const MAX_DIM: usize = 1 << 24;
