//! Fact 1 and A.1 on random Markov decision processes.

use rand::{RngExt, SeedableRng};
use serde_json::{Value as Json, json};

use super::ExperimentError;
use super::evidence::Evidence;
use super::theorems::FACT_1;
use crate::geometry::{Norm, Setting};
use crate::ledger::Sampling;
use crate::number::{Constant, Exact, Real, vector};
use crate::problem::{Mdp, Model, Objective, Random, remainder};

/// The process `mdp` with two of its policies.
pub(super) struct Pair {
    pub mdp: Mdp,
    pub policies: [Vec<Exact>; 2],
}

/// 1 − 1/`horizon`.
pub(super) fn discount(horizon: (i32, i32)) -> Constant {
    num_rational::BigRational::new((horizon.0 - horizon.1).into(), horizon.0.into()).into()
}

pub(super) fn setting_of(mdp: &Mdp, geometry: &str) -> Result<Setting, ExperimentError> {
    Ok(Setting::parse(geometry, Some(&mdp.domain().to_string()), None)?)
}

impl Pair {
    /// The policies with these weights.
    pub fn new(mdp: Mdp, weights: [Vec<f64>; 2]) -> Self {
        let policies = weights.map(|row| mdp.domain().settle(&vector::with_precision(&row, 128)));
        Self { mdp, policies }
    }

    /// A small process with rewards from `least` to 1, often at those ends, and policies that are often nearly
    /// pure or nearly equal. The bounds are tightest there.
    fn random(least: f64, random: &mut Random) -> Result<Self, ExperimentError> {
        let horizon = [(1, 1), (10, 9), (2, 1), (10, 1), (1000, 1)][random.random_range(0..5)];
        let size = (random.random_range(2..=4), random.random_range(2..=4));
        let reward =
            |_, random: &mut Random| (f64::from(random.random_range(-8..=8)) / 4.0).clamp(least, 1.0);
        let mdp = Mdp::random(size, discount(horizon), random, reward)?;
        let mdp = if random.random() { mdp.started_in_first_state() } else { mdp };
        let is_near: bool = random.random();
        let mut weight = || [1.0, 2.0, 1e3, 1e6][random.random_range(0..4)];
        let first: Vec<f64> = (0..mdp.dim()).map(|_| weight()).collect();
        let second =
            first.iter().map(|first| if is_near { first * 1e7 + weight() } else { weight() }).collect();
        Ok(Self::new(mdp, [first, second]))
    }

    /// ‖∇V(π) − ∇V(π′)‖₂,∞ and `factor`·γH³·‖π − π′‖₂,₁.
    pub fn sides_of_fact_1(&self, factor: f64) -> (Exact, Exact) {
        let (Self { mdp, policies: [x, y] }, norm) = (self, Norm::RowSums(self.mdp.domain().rows()));
        let change = norm.dual_of(&vector::difference(&mdp.gradient_at(x), &mdp.gradient_at(y)));
        let horizon = mdp.horizon(&x[0]);
        (change, (horizon.clone() - 1.0) * horizon.square() * factor * norm.of(&vector::difference(x, y)))
    }

    /// |V(π) − V(π′) − ⟨∇V(π′), π − π′⟩|.
    pub fn remainder(&self) -> Exact {
        let Self { mdp, policies: [x, y] } = self;
        remainder(mdp, x, y, &mdp.gradient_at(y)).abs()
    }
}

fn random_pairs(
    options: Sampling,
    least: f64,
) -> impl Iterator<Item = Result<(Pair, Json), ExperimentError>> {
    let mut random = Random::seed_from_u64(options.seed);
    (0..if options.long { 20_000 } else { 250 }).map(move |case| {
        Ok((
            Pair::random(least, &mut random)?,
            json!({ "seed": options.seed, "case": case, "least_reward": least }),
        ))
    })
}

pub(super) fn fact_1(options: Sampling) -> Result<Evidence, ExperimentError> {
    check_fact_1(options, 1.0)
}

/// With this `share` of its constants.
fn check_fact_1(options: Sampling, share: f64) -> Result<Evidence, ExperimentError> {
    let mut evidence = Evidence::default();
    for (least, factor) in FACT_1 {
        for pair in random_pairs(options, least) {
            let (pair, case) = pair?;
            let (change, bound) = pair.sides_of_fact_1(factor * share);
            evidence.at_most(&change, &bound, || case);
        }
        evidence.note_tightest(&format!("rewards in [{least}, 1]"));
    }
    Ok(evidence)
}

pub(super) fn smoothness(options: Sampling) -> Result<Evidence, ExperimentError> {
    let mut evidence = Evidence::default();
    for geometry in ["entropy", "euclidean"] {
        check_smoothness(geometry, 1.0, options, &mut evidence)?;
        evidence.note_tightest(geometry);
    }
    Ok(evidence)
}

/// A.1 with this `share` of the ℓ that a run uses.
fn check_smoothness(
    geometry: &str,
    share: f64,
    options: Sampling,
    evidence: &mut Evidence,
) -> Result<(), ExperimentError> {
    for pair in random_pairs(options, -1.0) {
        let (pair, case) = pair?;
        let (setting, [x, y]) = (setting_of(&pair.mdp, geometry)?, &pair.policies);
        let ell = share * pair.mdp.smoothness(&setting)?;
        evidence.at_most(&pair.remainder(), &(setting.divergence(x, y) * ell), || case);
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::claim::Verdict;

    #[test]
    fn a_third_of_the_lipschitz_constant_is_refuted() {
        assert_eq!(check_fact_1(Sampling::default(), 1.0 / 3.0).unwrap().verdict(), Verdict::Refuted);
    }

    #[test]
    fn an_understated_ell_is_refuted() {
        for (geometry, share) in [("entropy", 1.0 / 32.0), ("euclidean", 1.0 / 8.0)] {
            let mut evidence = Evidence::default();
            check_smoothness(geometry, share, Sampling::default(), &mut evidence).unwrap();
            assert_eq!(evidence.verdict(), Verdict::Refuted, "{geometry}");
        }
    }
}
