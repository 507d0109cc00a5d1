//! The certificate of one step.

use num_rational::BigRational;

use super::gradient::agreement;
use super::{Inequality, Outcome};
use crate::audit::{Audit, Dtype, Value, Verdict};
use crate::claim;
use crate::geometry::{Kernels, Quantity, Setting};
use crate::number::{Constant, Real, vector};
use crate::problem::{CertifiableModel, Objective};
use crate::solver::Step;

/// A comparison of the fast path with the exact one, and the error that it found.
#[derive(Clone, Copy, Debug)]
pub(super) struct Measured {
    pub outcome: Outcome,
    pub error: f64,
}

impl Measured {
    pub const UNDECIDED: Self = Self { outcome: Outcome::Undecided, error: 0.0 };
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Checked {
    pub index: u64,
    /// In ULP.
    pub iterate: Measured,
    /// For a full gradient; the greatest absolute error.
    pub gradient: Option<Measured>,
    /// Lemma 1a, and then (L) or the descent inequality.
    pub inequalities: [(Inequality, claim::Outcome); 2],
}

impl Checked {
    pub fn outcome(&self) -> Outcome {
        let measured = self.gradient.iter().map(|gradient| gradient.outcome);
        let judged = self.inequalities.iter().map(|&(_, outcome)| outcome.into());
        measured.chain(judged).fold(self.iterate.outcome, Outcome::max)
    }
}

pub(super) fn certify(model: &dyn CertifiableModel, setting: &Setting, ell: f64, step: &Step) -> Checked {
    let gradient = step.is_full.then(|| agreement(model, setting, &step.x, &step.gradient));
    // Exactly 1/η, so that the inequalities speak of this very step.
    let rho = Constant::from(BigRational::from_float(step.eta).unwrap_or_default().recip());
    let lemma = Inequality::Lemma1a.judge(&Tangent(&step.gradient), setting, |case| {
        case.set_f64s("x", &step.x)?;
        case.set_scalar("rho", rho.clone())
    });
    let second = if step.eta < ell.recip() { Inequality::Lyapunov } else { Inequality::Descent };
    let outcome = second.judge(model, setting, |case| {
        case.set_f64s("x", &step.x)?;
        if second == Inequality::Descent {
            // Only the assumption ρ ≥ ℓ names ℓ. With it met, the inequality is put to the test at any ρ.
            case.set_scalar("ell", rho.clone())?;
            return case.set_scalar("rho", rho.clone());
        }
        let full = if step.is_full { step.gradient.clone() } else { model.gradient_at(&step.x) };
        let noise: Vec<f64> = step.gradient.iter().zip(full).map(|(sample, full)| sample - full).collect();
        case.set_f64s("g", &noise)?;
        [("eta", step.eta), ("ell", ell), ("rho", 2.0 * ell)]
            .iter()
            .try_for_each(|&(name, value)| case.set_f64(name, value))
    });
    let inequalities = [(Inequality::Lemma1a, lemma), (second, outcome)];
    Checked { index: step.index, iterate: iterate(setting, step), gradient, inequalities }
}

/// The solver's next iterate against the exact step along the solver's gradient.
fn iterate(setting: &Setting, step: &Step) -> Measured {
    let mut next = step.next.clone();
    // A weight on the floor stands for the one that the kernel gave, which must not have been above it.
    if setting.geometry().needs_positive_points() && next.contains(&Kernels::WEIGHT_FLOOR) {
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
        Verdict::Passed => Outcome::Held,
        Verdict::Failed => Outcome::Failed,
        Verdict::Inconclusive => Outcome::Undecided,
    };
    Measured { outcome, error: report.worst_ulps().unwrap_or_default() }
}

/// The linear function with this gradient. Lemma 1a sees F through its gradient at x alone, so on this it speaks
/// of the direction that the solver took, and costs no pass over the data.
struct Tangent<'a>(&'a [f64]);

impl<R: Real> Objective<R> for Tangent<'_> {
    fn value(&self, x: &[R]) -> R {
        vector::dot(x, &vector::from_f64(self.0))
    }

    fn gradient(&self, _x: &[R], gradient: &mut [R]) {
        gradient.clone_from_slice(&vector::from_f64(self.0));
    }
}
