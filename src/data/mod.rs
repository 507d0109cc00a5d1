//! Matrices and file readers.
