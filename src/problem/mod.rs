//! Objectives F, and the models that have a valid smoothness constant ℓ.

mod autoencoder;
mod error;
mod gap;
mod inverse;
mod linear;
mod mdp;
mod model;
mod objective;
mod quadratic;

pub use autoencoder::Autoencoder;
pub use error::Error;
pub(crate) use gap::convex_gap;
pub(crate) use inverse::stiffened;
#[cfg(feature = "exact")]
pub(crate) use linear::FLOATING_BITS;
pub use linear::Linear;
#[cfg(feature = "exact")]
pub(crate) use linear::Loss;
pub use mdp::{Mdp, MdpError};
#[cfg(feature = "exact")]
pub use model::CertifiableModel;
pub use model::{Declared, Evaluation, Hessian, HessianForm, Model, Preconditioner, Random};
#[cfg(feature = "exact")]
pub use objective::Certifiable;
pub use objective::Objective;
#[cfg(feature = "exact")]
pub(crate) use objective::remainder;
pub use quadratic::{Hinge, Quadratic, Ridge, is_positive_semidefinite};
