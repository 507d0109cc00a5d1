//! A formally checked numerical verification suite for nonconvex stochastic mirror descent.
//!
//! The modules are listed from the ground up; each imports only those before it.

pub mod number;

pub mod geometry;

pub mod problem;
