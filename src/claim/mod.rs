//! Claims, their cases, and the verdict on a case. All of it is trusted: nothing here guesses.

mod case;
pub(crate) mod class;
mod error;
pub(crate) mod evaluate;
mod example;
mod expression;
mod file;
pub(crate) mod fit;
mod horizons;
pub(crate) mod inputs;
pub(crate) mod judge;
mod oracle;
mod part;
pub(crate) mod readable;
pub(crate) mod scalar;
mod semantics;
mod spec;
mod statement;
mod verdict;

pub use case::Case;
pub(crate) use case::{Datum, split_member};
pub use error::ClaimError;
pub use example::{Doubtful, Example, SettingFlags};
pub use expression::Expression;
pub(crate) use file::ClaimFile;
pub(crate) use horizons::Horizons;
pub use judge::{Judge, Outcome};
pub(crate) use part::Part;
pub use semantics::Doubt;
pub use spec::{Expectation, Objectives, Spec};
pub use statement::Claim;
pub use verdict::{Tally, Verdict};

pub use crate::language::{Bounds, Diagnostic, End, MAX_DIM, Shape, Sort, Variable};
// Users find these beside the claims. Nothing in this module uses them.
pub use crate::search::{Report, Search, SearchedObjectives};
pub use crate::task::check::assert_files;
