//! Semidefinite programs over one Gram matrix, as performance estimation poses them. Nothing here is trusted.
//!
//! A [`System`] asks for vectors and numbers that meet some inequalities. Its [`Margin`] is positive if there are
//! any, and then leads to a counterexample. Otherwise [`contradiction`] weighs the inequalities so that they add
//! up to an absurdity, which is a proof.

mod dual;
mod frame;
mod interior;
mod margin;
mod matrix;
mod rational;
mod system;

pub(crate) use dual::contradiction;
pub(crate) use margin::{Margin, Relaxation};
pub(crate) use matrix::{Float, Matrix};
pub(crate) use qd::Quad;
pub(crate) use rational::{Echelon, recognise, rounded, simplest_between};
pub(crate) use system::{Constraint, Form, Product, Sense, Sparse, System};
