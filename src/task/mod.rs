//! The commands as library calls, with serialisable results and all their safety rules.
