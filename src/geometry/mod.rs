//! Bregman geometries: a textbook definition and tuned `f64` kernels for each ω.
//!
//! A [`Setting`] is a geometry with its domain and regulariser. Its methods are the definitions, on
//! any [`Number`]; [`Setting::kernels`] gives the fast path.
//!
//! ```
//! use mirrorcheck::geometry::Setting;
//! use ndarray::array;
//!
//! let mut kernels = Setting::parse("entropy", None, None)?.kernels();
//! let mut x = array![0.5, 0.5];
//! kernels.step(x.view_mut(), array![-800.0, -799.0].view(), 1.0)?;
//! assert!((x[0] - 0.731058578630005).abs() < 1e-15);
//! # Ok::<(), mirrorcheck::geometry::SettingError>(())
//! ```

mod additive;
mod budget;
mod burg;
mod domain;
mod entropy;
mod error;
mod euclidean;
mod fallback;
mod kernels;
mod norm;
mod pnorm;
mod polynomial;
mod product;
mod registry;
mod regulariser;
mod relative_entropy;
mod ridge;
mod setting;
mod traits;
mod weighted;

pub use crate::simd::Level;
pub use budget::{Budget, Quantity, Scale};
pub use domain::Domain;
pub use error::SettingError;
pub use kernels::Kernels;
pub use norm::Norm;
pub use registry::{Reading, Selection};
pub use regulariser::Regulariser;
pub use ridge::RidgeProfile;
pub use setting::Setting;
pub use traits::{Definition, Geometry, Measure, Number, Space, Tuned};

/// Every built-in geometry. Claims, kernel tests and benchmarks all range over this list.
const FAMILIES: &[registry::Family] =
    &[euclidean::FAMILY, entropy::FAMILY, polynomial::FAMILY, burg::FAMILY, pnorm::FAMILY];
