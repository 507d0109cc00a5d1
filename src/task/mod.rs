//! The commands as library calls, with serialisable results and all their safety rules.

pub mod output;
pub mod report;
pub mod terminal;
