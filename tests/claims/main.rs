//! The claim language, the verdict on a case, the search, and the `check` command.

mod command;
mod faults;
mod judge;
mod language;
mod search;
