//! From the text of a claim to its typed [`Program`], which is all that any other module reads.

mod builder;
mod compile;
mod derivative;
mod diagnostic;
mod names;
mod operation;
mod parse;
mod program;
mod sort;
mod source;
mod spelling;
mod syntax;

use std::fmt::Display;

pub use diagnostic::Diagnostic;
pub(crate) use operation::{FunctionId, Op, Operator};
pub(crate) use program::{Comparison, Need, Node, NodeId, Program, Randomness, Relation};
pub use sort::{Bounds, End, Shape, Sort, Variable};
pub(crate) use sort::{Function, Property};
pub(crate) use source::Source;
pub(crate) use spelling::nearest;

/// The largest dimension of a case.
pub const MAX_DIM: usize = 1 << 24;

/// How many drawn indices may be in scope at once. Each multiplies the cost by the dimension.
pub(crate) const MAX_DRAWS: u8 = 4;

type Result<T> = std::result::Result<T, Diagnostic>;

/// Integers with their names, as in `N = 3, k = 1`.
pub(crate) fn assignments(values: impl IntoIterator<Item = (impl Display, i64)>) -> String {
    values.into_iter().map(|(name, value)| format!("{name} = {value}")).collect::<Vec<_>>().join(", ")
}
