//! Certificates of a run, and tests of an objective's gradient and of its claimed ℓ.
//!
//! Everything here is decided on intervals or rationals, at points moved exactly into the domain.

mod answer;
mod certificate;
mod expansion;
mod gradient;
mod inequalities;
mod outward;
mod points;
mod ruling;
mod smoothness;
mod step;

use rayon::prelude::*;

pub use certificate::{Certificate, Statement};
pub use gradient::{GradientCheck, check_gradient};
pub use ruling::Ruling;
pub use smoothness::{SmoothnessCheck, check_smoothness};

use crate::geometry::Setting;
use crate::problem::CertifiableModel;
use crate::solver::{Solution, Step};

/// The most bits spent on one question, after which it is left undecided. They tell the square of the
/// least `f64` from nothing, beside the greatest.
const MAX_BITS: u32 = 4096;

/// Certifies the steps that `solution` kept, and its result. The model and the setting must be the run's own.
///
/// Set [`Options::keep`](crate::solver::Options::keep) to the number of steps to certify.
pub fn run(model: &dyn CertifiableModel, setting: &Setting, solution: &Solution) -> Certificate {
    let setting = &fitted(model, setting);
    let fits = |vector: &Vec<f64>| vector.len() == model.dim();
    let is_step = |step: &Step| {
        [&step.x, &step.gradient, &step.next].into_iter().all(fits) && step.eta > 0.0 && step.eta.is_finite()
    };
    if !(fits(&solution.x)
        && solution.kept.iter().all(is_step)
        && setting.domain().check(&solution.x).is_ok())
    {
        return Certificate::new(&[], answer::Answer::default());
    }
    let (steps, answer): (Vec<_>, _) = rayon::join(
        || solution.kept.par_iter().map(|kept| step::certify(model, setting, solution, kept)).collect(),
        || answer::certify(model, setting, solution),
    );
    Certificate::new(&steps, answer)
}

/// The setting in which a run of `model` takes its steps.
fn fitted(model: &dyn CertifiableModel, setting: &Setting) -> Setting {
    model.fitted(setting).unwrap_or_else(|| setting.clone())
}
