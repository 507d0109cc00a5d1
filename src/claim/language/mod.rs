//! From the text of a claim to a program: parsing, name resolution and type checking.

mod compile;
mod diagnostic;
mod names;
mod parse;
mod program;
mod scope;
pub(crate) mod syntax;

pub(super) use compile::{Compiler, Points};
pub use diagnostic::Diagnostic;
pub(crate) use names::nearest;
pub use names::{Kind, Shape, Variable};
pub(super) use program::{NodeId, Op, Program, Relation, Term};
