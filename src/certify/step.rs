//! The certificate of one step.

use num_rational::BigRational;

use super::gradient::agreement;
use super::points::exactly;
use super::{Inequality, MAX_BITS, Outcome};
use crate::audit::{Audit, Dtype, Value, Verdict};
use crate::claim;
use crate::geometry::{Domain, Kernels, Quantity, Setting};
use crate::number::{Constant, Exact, Real, vector};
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
    // At a stationary point both sides are equal, which no enclosure of an irrational step can show.
    let rests = |objective: &dyn Objective<Exact>| is_stationary(objective, setting, &step.x);
    let lemma = settle(lemma, || rests(&Tangent(&step.gradient)));
    let outcome = settle(outcome, || step.gradient == model.gradient_at(&step.x) && rests(model));
    let inequalities = [(Inequality::Lemma1a, lemma), (second, outcome)];
    Checked { index: step.index, iterate: iterate(setting, step), gradient, inequalities }
}

/// An undecided inequality holds if it is an equality.
fn settle(outcome: claim::Outcome, is_equality: impl FnOnce() -> bool) -> claim::Outcome {
    if outcome == claim::Outcome::Undecided && is_equality() { claim::Outcome::Held } else { outcome }
}

/// Whether −∇F(x) is certainly a subgradient of r, or normal to the simplices. In any geometry the step and the
/// prox point are then `x` itself, and both measures are zero.
fn is_stationary(objective: &dyn Objective<Exact>, setting: &Setting, x: &[f64]) -> bool {
    let (domain, regulariser) = (setting.domain(), setting.regulariser());
    let x = exactly(setting, x, MAX_BITS);
    let gradient = objective.gradient_at(&x);
    let is_equal = |a: &Exact, b: &Exact| (a.clone() - b).is_zero();
    if matches!(domain, Domain::Simplices(_)) && regulariser.l2().is_zero() {
        let mut rows = gradient.chunks(domain.row_length(x.len()));
        return rows.all(|row| row.iter().all(|entry| is_equal(entry, &row[0])));
    }
    let eta = Exact::one();
    let moved = regulariser.damp(regulariser.shrink(vector::difference(&x, &gradient), &eta), &eta);
    moved.iter().zip(&x).all(|(moved, x)| is_equal(moved, x))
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_an_exactly_stationary_point_counts() {
        let rests = |geometry, regulariser, x: &[f64], g: &[f64]| {
            is_stationary(&Tangent(g), &Setting::parse(geometry, None, regulariser).unwrap(), x)
        };
        assert!(rests("burg", None, &[0.1, 0.9], &[3.0, 3.0]));
        assert!(!rests("burg", None, &[0.1, 0.9], &[3.0, 3.0_f64.next_up()]));
        assert!(!rests("polynomial:2", None, &[1.0, 2.0], &[0.0, 5e-324]));
        assert!(rests("pnorm:1.5", Some("l1:0.5"), &[2.0, 0.0], &[-0.5, 0.25]));
        assert!(!rests("pnorm:1.5", Some("l1:0.5"), &[2.0, 0.0], &[0.5, 0.25]));
        assert!(!rests("pnorm:1.5", Some("l1:0.5"), &[2.0, 0.0], &[-0.5, 0.75]));
    }
}
