//! Certificates of a run, and tests of an objective's gradient and of its claimed ℓ.
//!
//! Everything here is decided on intervals or rationals, at points moved exactly into the domain.

mod answer;
mod certificate;
mod gradient;
mod points;
mod smoothness;
mod step;

use rayon::prelude::*;

pub use certificate::{Certificate, Outcome, Statement};
pub use gradient::{GradientCheck, check_gradient};
pub use smoothness::{SmoothnessCheck, check_smoothness};

use crate::claim::{self, Claim};
use crate::geometry::Setting;
use crate::problem::CertifiableModel;
use crate::solver::{Solution, Step};

/// The most bits spent on one question, after which it is left undecided.
const MAX_BITS: u32 = 2048;

/// Certifies the steps that `solution` kept, and its result. The model and the setting must be the run's own.
///
/// Set [`Options::keep`](crate::solver::Options::keep) to the number of steps to certify.
pub fn run(model: &dyn CertifiableModel, setting: &Setting, solution: &Solution) -> Certificate {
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
        || solution.kept.par_iter().map(|kept| step::certify(model, setting, solution.ell, kept)).collect(),
        || answer::certify(model, setting, solution),
    );
    Certificate::new(&steps, answer)
}

/// The ledger's claim of this name, parsed once.
macro_rules! shipped {
    ($id:literal) => {{
        static CLAIM: std::sync::LazyLock<Result<Claim, claim::Error>> = std::sync::LazyLock::new(|| {
            let text = include_str!(concat!("../../verify/claims/", $id, ".toml"));
            Claim::from_toml($id.as_ref(), text)
        });
        CLAIM.as_ref().ok()
    }};
}

/// The claims that certificates evaluate.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Inequality {
    Lemma1a,
    Lyapunov,
    Descent,
    Smoothness,
}

impl Inequality {
    /// Judges the claim with `objective` for F. A case that cannot be built or read is undecided.
    fn judge(
        self,
        objective: &dyn crate::problem::Certifiable,
        setting: &Setting,
        bind: impl FnOnce(&mut claim::Case) -> Result<(), claim::Error>,
    ) -> claim::Outcome {
        let claim = match self {
            Self::Lemma1a => shipped!("lemma-1a"),
            Self::Lyapunov => shipped!("lyapunov-descent"),
            Self::Descent => shipped!("descent"),
            Self::Smoothness => shipped!("relative-smoothness"),
        };
        // Lemma 1a compares squares of the gradient, which may be subnormal, and it takes no pass over the data.
        let bits = if self == Self::Lemma1a { 2 * MAX_BITS } else { MAX_BITS };
        let mut case = claim::Case::default();
        let judged = claim.and_then(|claim| {
            bind(&mut case).ok()?;
            claim::Judge::new(claim, setting)
                .with_objective(objective)
                .with_max_precision(bits)
                .judge(&case)
                .ok()
        });
        judged.unwrap_or(claim::Outcome::Undecided)
    }
}
