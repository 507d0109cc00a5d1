//! A formally checked numerical verification suite for nonconvex stochastic mirror descent.
//!
//! The modules are declared from the ground up; each imports only those before it.

pub mod number;

mod simd;

mod linalg;

#[cfg(feature = "exact")]
mod sdp;

pub mod geometry;

pub mod data;

pub mod problem;

#[cfg(feature = "exact")]
pub mod measure;

pub mod solver;

#[cfg(feature = "exact")]
pub mod privacy;

#[cfg(feature = "exact")]
mod language;

#[cfg(feature = "exact")]
pub mod claim;

#[cfg(feature = "exact")]
pub mod search;

#[cfg(feature = "exact")]
pub mod prove;

#[cfg(feature = "exact")]
pub mod audit;

#[cfg(feature = "exact")]
pub mod certify;

#[cfg(feature = "exact")]
pub mod ledger;

#[cfg(feature = "exact")]
pub mod task;

// Public for the binary and the Python package alone, which see the library as any user does.
#[cfg(feature = "cli")]
#[doc(hidden)]
pub mod cli;
#[cfg(feature = "cli")]
extern crate self as mirrorcheck;
