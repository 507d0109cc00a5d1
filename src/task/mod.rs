//! The commands as library calls, with serialisable results and all their safety rules.

pub mod audit;
pub mod best;
pub mod cases;
pub mod check;
pub mod eval;
pub mod output;
pub mod report;
pub mod run;
pub mod terminal;
