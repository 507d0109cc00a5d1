//! Fact 1, A.1 and Corollary 2 on random Markov decision processes.

use std::num::NonZeroUsize;

use rand::{RngExt, SeedableRng};
use serde_json::{Value as Json, json};

use super::Error;
use super::ensemble::{Arrival, Ensemble, Tools};
use super::evidence::Evidence;
use crate::geometry::{Norm, Setting};
use crate::ledger::Options;
use crate::number::{Constant, Exact, Real, vector};
use crate::problem::{Mdp, Model, Objective, Random, remainder};
use crate::solver::Theorem1;

/// The process `mdp` with two of its policies.
pub(super) struct Pair {
    pub mdp: Mdp,
    pub policies: [Vec<Exact>; 2],
}

/// 1 − 1/`horizon`.
pub(super) fn discount(horizon: (i32, i32)) -> Constant {
    num_rational::BigRational::new((horizon.0 - horizon.1).into(), horizon.0.into()).into()
}

pub(super) fn setting_of(mdp: &Mdp, geometry: &str) -> Result<Setting, Error> {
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
    fn random(least: f64, random: &mut Random) -> Result<Self, Error> {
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

    /// ‖∇V(π) − ∇V(π′)‖₂,∞ and 2γH³·‖π − π′‖₂,₁.
    pub fn sides_of_fact_1(&self) -> (Exact, Exact) {
        let (Self { mdp, policies: [x, y] }, norm) = (self, Norm::RowSums(self.mdp.domain().rows()));
        let change = norm.dual_of(&vector::difference(&mdp.gradient_at(x), &mdp.gradient_at(y)));
        (change, mdp.lipschitz_constant(&x[0]) * norm.of(&vector::difference(x, y)))
    }

    /// |V(π) − V(π′) − ⟨∇V(π′), π − π′⟩|.
    pub fn remainder(&self) -> Exact {
        let Self { mdp, policies: [x, y] } = self;
        remainder(mdp, x, y, &mdp.gradient_at(y)).abs()
    }
}

fn random_pairs(options: Options, least: f64) -> impl Iterator<Item = Result<(Pair, Json), Error>> {
    let mut random = Random::seed_from_u64(options.seed);
    (0..if options.long { 20_000 } else { 250 }).map(move |case| {
        Ok((
            Pair::random(least, &mut random)?,
            json!({ "seed": options.seed, "case": case, "least_reward": least }),
        ))
    })
}

/// With 2γH³ for |R| ≤ 1, and three quarters of that for R in [0, 1].
pub(super) fn fact_1(options: Options) -> Result<Evidence, Error> {
    let mut evidence = Evidence::default();
    for (least, share) in [(-1.0, 1.0), (0.0, 0.75)] {
        for pair in random_pairs(options, least) {
            let (pair, case) = pair?;
            let (change, bound) = pair.sides_of_fact_1();
            evidence.at_most(&change, &(bound * share), || case);
        }
        evidence.note_tightest(&format!("rewards in [{least}, 1]"));
    }
    Ok(evidence)
}

/// A.1 with the ℓ that a run uses.
pub(super) fn smoothness(options: Options) -> Result<Evidence, Error> {
    let mut evidence = Evidence::default();
    for geometry in ["entropy", "euclidean"] {
        for pair in random_pairs(options, -1.0) {
            let (pair, case) = pair?;
            let (setting, [x, y]) = (setting_of(&pair.mdp, geometry)?, &pair.policies);
            evidence.at_most(
                &pair.remainder(),
                &(setting.divergence(x, y) * pair.mdp.smoothness(&setting)?),
                || case,
            );
        }
        evidence.note_tightest(geometry);
    }
    Ok(evidence)
}

/// Some t < γH⁴·max(48/ε², 1296σ²/ε⁴) has E bfbe(π_t, 3ℓ) ≤ ε², on sampled trajectories, whose σ² is 3H⁴.
///
/// The horizons are short because the theorem's step is: it falls as ε²/H⁵.
pub(super) fn corollary_2(options: Options) -> Result<Evidence, Error> {
    let (mut evidence, mut random) = (Evidence::default(), Random::seed_from_u64(options.seed));
    let cases = [((16, 15), 2), ((16, 15), 4), ((8, 7), 2), ((4, 3), 2), ((4, 3), 4)];
    for &(horizon, actions) in &cases[..if options.long { 5 } else { 2 }] {
        let reward =
            |action, random: &mut Random| if action == 0 { 1.0 } else { random.random_range(0.0..0.125) };
        let mdp = Mdp::random((2, actions), discount(horizon), &mut random, reward)?;
        let (setting, gamma) = (setting_of(&mdp, "entropy")?, discount(horizon));
        let (start, ell, horizon) =
            (mdp.start(&setting, &mut random), mdp.lipschitz_constant(&0.0), mdp.horizon(&0.0));
        let target = setting.envelope(&start, &mdp.gradient_at(&start), &(3.0 * ell)) / 2.0;
        let sigma2 = 3.0 * horizon.powi(4);
        let order = f64::max(48.0 / target, 1296.0 * sigma2 / target.powi(2));
        let steps = (gamma.nearest() * horizon.powi(4) * order).ceil() as u64;
        let probe = |x: &[f64], gradient: &mut [f64], tools: &mut Tools| {
            mdp.gradient(x, gradient);
            let envelope = tools.envelope(x, gradient, 3.0 * ell);
            mdp.sample_gradient(x, NonZeroUsize::MIN, &mut tools.random, gradient);
            envelope
        };
        let eta = Theorem1 { ell, sigma2, lambda0: 2.0 * horizon }.step(steps);
        let arrival = Ensemble::new(&setting, start, eta, options, probe)?.arrival(target, steps)?;
        evidence.test(
            target,
            arrival == Arrival::Rejected,
            || json!({ "gamma": gamma.to_string(), "T": steps }),
        );
        if let Arrival::At(t) = arrival {
            evidence.note(format!("γ = {gamma}, {actions} actions: bfbe halved at t = {t} of {steps}"));
        }
    }
    Ok(evidence)
}
