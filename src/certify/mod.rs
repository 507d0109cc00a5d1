//! Certificates for a run.
