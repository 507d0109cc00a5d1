//! The claim language.
