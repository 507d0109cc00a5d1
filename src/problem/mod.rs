//! Objectives F, and the models that have a valid smoothness constant ℓ.

mod objective;

#[cfg(feature = "exact")]
pub use objective::Certifiable;
pub use objective::Objective;
