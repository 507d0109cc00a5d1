//! Grading a kernel against the exact value.
