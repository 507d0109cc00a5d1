//! The search for a pair of points at which a claimed ℓ is too small.

use std::fmt;

use rayon::prelude::*;

use super::fitted;
use super::inequalities::RelativeSmoothness;
use super::points::{pair, settled};
use crate::claim::{Outcome, Tally, Verdict};
use crate::geometry::{Kernels, Setting};
use crate::number::{Enclosure, Interval64, Real, vector};
use crate::problem::{CertifiableModel, Error, Objective, remainder};

const PAIRS: u64 = 48;

/// The steps of the power iteration from each pair.
const CLIMB: usize = 16;

/// What [`check_smoothness`] found.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct SmoothnessCheck {
    /// The ℓ that the model claims.
    pub ell: f64,
    /// No valid ℓ is below this.
    pub needed: f64,
    /// The outcome of A.1 at each pair. Two equal points test nothing, and count as excluded.
    pub tally: Tally,
    /// Points x and y at which A.1 certainly fails, once they are moved exactly into the domain.
    pub witness: Option<[Vec<f64>; 2]>,
}

impl SmoothnessCheck {
    /// Refuted if the claimed ℓ is certainly too small. An ℓ that is not refuted is not thereby proved.
    pub fn verdict(&self) -> Verdict {
        self.tally.verdict()
    }
}

impl fmt::Display for SmoothnessCheck {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { ell, needed, tally, witness } = self;
        write!(formatter, "ell = {ell:?}: {}; about {needed:.3e} is needed ", self.verdict())?;
        match witness {
            Some([x, y]) => write!(formatter, "and A.1 fails at x = {x:?}, y = {y:?}"),
            None => write!(formatter, "at the worst of {} pairs", tally.held),
        }
    }
}

/// Tests the model's ℓ: climbs from random pairs of points towards the greatest curvature relative to ω, and
/// decides A.1 where each climb ends.
pub fn check_smoothness(
    model: &dyn CertifiableModel,
    setting: &Setting,
    seed: u64,
) -> Result<SmoothnessCheck, Error> {
    let setting = &fitted(model, setting);
    let ell = model.smoothness(setting)?;
    let at = |index| {
        let [x, y] = climb(model, &mut setting.kernels(), pair(setting, model.dim(), seed, index));
        let ruling = RelativeSmoothness { setting, points: [&x, &y], ell }.rule(model);
        let outcome = ruling.map_or(Outcome::Excluded, Outcome::from);
        let [at, anchor] = [&x, &y].map(|point| settled(setting, point, f64::MANTISSA_DIGITS));
        let ratio = remainder::<Interval64>(model, &at, &anchor, &model.gradient_at(&anchor))
            / setting.divergence(&at, &anchor);
        (outcome, ratio.abs().bounds().0, [x, y])
    };
    let mut check = SmoothnessCheck { ell, needed: 0.0, tally: Tally::default(), witness: None };
    for (outcome, needed, points) in (0..PAIRS).into_par_iter().map(at).collect::<Vec<_>>() {
        check.tally.record(outcome);
        if outcome == Outcome::Failed && (check.witness.is_none() || needed > check.needed) {
            check.witness = Some(points);
        }
        check.needed = check.needed.max(needed);
    }
    Ok(check)
}

/// Moves x to raise the remainder's ratio λ to D(x, y). That is stationary where
/// ∇F(x) − ∇F(y) = λ(∇ω(x) − ∇ω(y)), and solving this for x is a mirror step from y: a power iteration.
fn climb(objective: &dyn Objective, kernels: &mut Kernels, [mut x, y]: [Vec<f64>; 2]) -> [Vec<f64>; 2] {
    let anchor_gradient = objective.gradient_at(&y);
    let (mut best, mut best_ratio) = (x.clone(), 0.0);
    for _ in 0..CLIMB {
        let Ok(divergence) = kernels.divergence((&x).into(), (&y).into()) else { break };
        let ratio = remainder(objective, &x, &y, &anchor_gradient) / divergence;
        if !ratio.is_normal() {
            break;
        }
        if ratio.abs() > best_ratio {
            (best, best_ratio) = (x.clone(), ratio.abs());
        }
        let pull = vector::scaled(
            &vector::difference(&anchor_gradient, &objective.gradient_at(&x)),
            &ratio.signum(),
        );
        x.copy_from_slice(&y);
        if kernels.interior_step(&mut x, &pull, ratio.abs().recip()).is_err() {
            break;
        }
    }
    [best, y]
}
