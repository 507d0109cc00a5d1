//! The certificate of one step.

use super::Ruling;
use super::gradient::agreement;
use super::inequalities::{Descent, Lemma1a, Lyapunov, RelativeSmoothness};
use crate::audit::{Audit, Dtype, Value, Verdict};
use crate::geometry::{Kernels, Quantity, Setting};
use crate::problem::CertifiableModel;
use crate::solver::{Solution, Step};

/// A comparison of the fast path with the exact one, and the error that it found.
#[derive(Clone, Copy, Debug)]
pub(super) struct Measured {
    pub outcome: Ruling,
    pub error: f64,
}

impl Measured {
    pub const UNDECIDED: Self = Self { outcome: Ruling::Undecided, error: 0.0 };
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Checked {
    pub index: u64,
    /// In ULP.
    pub iterate: Measured,
    /// For a full gradient; the greatest absolute error.
    pub gradient: Option<Measured>,
    pub lemma_1a: Ruling,
    /// The inequality that the size of the step answers to.
    pub promise: (Promise, Ruling),
}

/// What the size of a step promises.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Promise {
    /// (L), for a step below 1/ℓ.
    Lyapunov,
    /// The descent inequality, for a longer one that was fixed or found by backtracking.
    Descent,
    /// Nothing beyond A.1 between its ends, for a longer one that was adapted to sampled gradients.
    Smoothness,
}

impl Checked {
    pub fn outcome(&self) -> Ruling {
        let gradient = self.gradient.map(|gradient| gradient.outcome);
        [self.lemma_1a, self.promise.1].into_iter().chain(gradient).fold(self.iterate.outcome, Ruling::max)
    }
}

pub(super) fn certify(
    model: &dyn CertifiableModel,
    setting: &Setting,
    solution: &Solution,
    step: &Step,
) -> Checked {
    let ell = solution.ell;
    let promise = if step.eta < ell.recip() {
        (Promise::Lyapunov, Lyapunov { setting, step, ell }.rule(model))
    } else if step.is_full || solution.schedule.is_some() {
        (Promise::Descent, Descent { setting, step, ell }.rule(model))
    } else {
        let ruling = RelativeSmoothness { setting, points: [&step.next, &step.x], ell }.rule(model);
        (Promise::Smoothness, ruling.unwrap_or(Ruling::Held))
    };
    Checked {
        index: step.index,
        iterate: iterate(setting, step),
        gradient: step.is_full.then(|| agreement(model, setting, &step.x, &step.gradient)),
        lemma_1a: Lemma1a { setting, step }.rule(model),
        promise,
    }
}

/// The solver's next iterate against the exact step along the solver's gradient.
fn iterate(setting: &Setting, step: &Step) -> Measured {
    let mut next = step.next.clone();
    // A weight on the floor stands for the one that the kernel gave, which must not have been above it.
    let has_floor = setting.blocks(next.len()).any(|(_, block)| block.geometry().needs_positive_points());
    if has_floor && next.contains(&Kernels::WEIGHT_FLOOR) {
        let mut unfloored = step.x.clone();
        if setting.kernels().step((&mut unfloored).into(), (&step.gradient).into(), step.eta).is_err() {
            return Measured::UNDECIDED;
        }
        let floored = next.iter_mut().zip(unfloored).filter(|(weight, _)| **weight == Kernels::WEIGHT_FLOOR);
        floored.for_each(|(weight, unfloored)| *weight = weight.min(unfloored));
    }
    let vectors = [("x", &step.x), ("g", &step.gradient)].map(|(name, v)| (name, Value::Vector(v.clone())));
    let case = vectors.into_iter().chain([("eta", Value::Scalar(step.eta))]).collect();
    let audit = Audit::new(setting).terse().given([case]);
    let report = audit.run(Quantity::Step, Dtype::F64, |_| Some(Value::Vector(next.clone())));
    let outcome = match report.verdict() {
        Verdict::Passed => Ruling::Held,
        Verdict::Failed => Ruling::Failed,
        Verdict::Inconclusive => Ruling::Undecided,
    };
    Measured { outcome, error: report.worst_ulps().unwrap_or_default() }
}
