//! The claim language, the verdict on a case, the search, and the `check` command.

mod judge;
mod language;
