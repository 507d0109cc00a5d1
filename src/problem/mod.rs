//! Objectives F, and the models that have a valid smoothness constant ℓ.

mod objective;
mod quadratic;

#[cfg(feature = "exact")]
pub use objective::Certifiable;
pub use objective::Objective;
pub use quadratic::{Hinge, Quadratic, is_positive_semidefinite};
