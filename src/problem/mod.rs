//! Objectives F, and the models that have a valid smoothness constant ℓ.

mod mdp;
mod objective;
mod quadratic;

pub use mdp::{Mdp, MdpError};
#[cfg(feature = "exact")]
pub use objective::Certifiable;
pub use objective::Objective;
pub use quadratic::{Hinge, Quadratic, is_positive_semidefinite};
