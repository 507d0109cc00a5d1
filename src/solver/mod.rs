//! Stochastic mirror descent in `f64`.
