//! Stochastic mirror descent in `f64`.
//!
//! [`solve`] minimises a [`Model`](crate::problem::Model). [`Descent`] is the bare loop under it, for a
//! gradient oracle of your own.
//!
//! ```
//! use mirrorcheck::geometry::Setting;
//! use mirrorcheck::solver::{Descent, Schedule};
//!
//! let mut descent = Descent::new(&Setting::parse("entropy", None, None)?, vec![0.5, 0.5])?;
//! descent.run(100, Schedule::Constant(0.5), |_x, gradient| gradient.copy_from_slice(&[0.0, 1.0]))?;
//! assert!(descent.x()[1] < 1e-21);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod adaptive;
mod backoff;
mod backtracking;
mod descent;
mod error;
mod options;
mod point;
mod record;
mod rule;
mod run;
mod second_order;
mod stop;

pub use descent::Descent;
pub use error::SolverError;
pub use options::{Options, Progress, Solution, Stop};
pub use record::{Step, TracePoint};
pub use rule::{Schedule, StepRule, Theorem1};
pub use run::{solve, solve_watched};
