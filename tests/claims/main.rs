//! The claim language, the verdict on a case, the search, and the `check` command.

#[path = "../binary/mod.rs"]
mod binary;
mod command;
mod declarations;
mod faults;
mod judge;
mod language;
mod prove;
mod search;
