//! The claim language, the verdict on a case, the search, and the `check` command.

mod best;
#[path = "../binary/mod.rs"]
mod binary;
mod classes;
mod command;
mod declarations;
mod faults;
mod judge;
mod language;
mod pepit;
mod prove;
mod search;
