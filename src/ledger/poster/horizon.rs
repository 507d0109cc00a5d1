//! Corollary 2 on runs of SMPG with sampled trajectories: its bound, and the power of the horizon H.

use std::num::NonZeroUsize;

use rand::{RngExt, SeedableRng};
use serde_json::json;

use super::ExperimentError;
use super::ensemble::{Arrival, Ensemble, Tools, fitted_exponent};
use super::evidence::Evidence;
use super::policy::{discount, setting_of};
use super::theorems::corollary_2;
use crate::ledger::Sampling;
use crate::problem::{Mdp, Model, Objective, Random};
use crate::solver::Theorem1;

/// The share of the runs that may still be above the target when the power of H says that they have arrived.
const BETA: f64 = 0.0625;

/// Overwrites the gradient with an estimate from one trajectory.
type Sampler = fn(&Mdp, &[f64], &mut Random, &mut [f64]);

fn one_trajectory(mdp: &Mdp, x: &[f64], random: &mut Random, gradient: &mut [f64]) {
    mdp.sample_gradient(x, NonZeroUsize::MIN, random, gradient);
}

pub(super) fn corollary_2(options: Sampling) -> Result<Evidence, ExperimentError> {
    let mut evidence = Evidence::default();
    check_bound(one_trajectory, options, &mut evidence)?;
    check_power(one_trajectory, options, &mut evidence)?;
    Ok(evidence)
}

/// Runs from the uniform policy with the corollary's step, towards a `share` of its bfbe.
struct Experiment<'a> {
    ensemble: Ensemble<'a>,
    /// ε².
    target: f64,
    /// The corollary's T = γH⁴·max(48/ε², 1296σ²/ε⁴), where a sampled trajectory has σ² = 3H⁴.
    steps: u64,
}

impl<'a> Experiment<'a> {
    fn new(mdp: &'a Mdp, share: f64, sampler: Sampler, options: Sampling) -> Result<Self, ExperimentError> {
        let setting = setting_of(mdp, "entropy")?;
        let start = mdp.start(&setting, &mut Random::seed_from_u64(options.seed));
        let (ell, horizon) = (mdp.lipschitz_constant(&0.0), mdp.horizon(&0.0));
        let target = share * setting.envelope(&start, &mdp.gradient_at(&start), &(3.0 * ell));
        let sigma2 = 3.0 * horizon.powi(4);
        let steps = (order(horizon)
            * f64::max(corollary_2::GAP / target, corollary_2::NOISE * sigma2 / target.powi(2)))
        .ceil() as u64;
        let probe = move |x: &[f64], gradient: &mut [f64], tools: &mut Tools| {
            mdp.gradient(x, gradient);
            let envelope = tools.envelope(x, gradient, 3.0 * ell);
            sampler(mdp, x, &mut tools.random, gradient);
            envelope
        };
        let eta = Theorem1 { ell, sigma2, lambda0: 2.0 * horizon }.step(steps);
        Ok(Self { ensemble: Ensemble::new(&setting, start, eta, options, probe)?, target, steps })
    }
}

/// γH⁴.
fn order(horizon: f64) -> f64 {
    (horizon - 1.0) * horizon.powi(3)
}

/// On random processes some t < T has E bfbe(π_t, 3ℓ) ≤ ε². The horizons are short because the theorem's step is.
fn check_bound(sampler: Sampler, options: Sampling, evidence: &mut Evidence) -> Result<(), ExperimentError> {
    let mut random = Random::seed_from_u64(options.seed);
    let cases = [((16, 15), 2), ((16, 15), 4), ((8, 7), 2), ((4, 3), 2), ((4, 3), 4)];
    for &(horizon, actions) in &cases[..if options.long { 5 } else { 2 }] {
        let reward =
            |action, random: &mut Random| if action == 0 { 1.0 } else { random.random_range(0.0..0.125) };
        let gamma = discount(horizon);
        let mdp = Mdp::random((2, actions), gamma.clone(), &mut random, reward)?;
        let Experiment { mut ensemble, target, steps } = Experiment::new(&mdp, 0.5, sampler, options)?;
        let arrival = ensemble.arrival(target, steps)?;
        evidence.test_arrival(arrival, target, || json!({ "gamma": gamma.to_string(), "T": steps }));
        if let Arrival::At(t) = arrival {
            evidence.note(format!("γ = {gamma}, {actions} actions: bfbe halved at t = {t} of {steps}"));
        }
    }
    Ok(())
}

/// The bound has room for many more powers of a short horizon, so this measures the growth itself.
///
/// With one state, the rewards (1, 0) and an ε² in proportion to H², T is a multiple of γH⁴. The shortest horizon
/// sets the constant. A longer one may take more steps in proportion to γH⁴·√H, which lies halfway to the next power.
fn check_power(sampler: Sampler, options: Sampling, evidence: &mut Evidence) -> Result<(), ExperimentError> {
    let horizons = [(4, 3), (8, 3), (4, 1)];
    // Each H, with the steps that it took over γ.
    let mut points: Vec<(f64, f64)> = Vec::new();
    for &horizon in &horizons[..if options.long { 3 } else { 2 }] {
        let gamma = discount(horizon);
        let mdp = Mdp::from_rows(&[(0, 0, 0, 1.0, 1.0), (0, 1, 0, 1.0, 0.0)], gamma.clone())?;
        let Experiment { mut ensemble, target, steps } = Experiment::new(&mdp, 0.75, sampler, options)?;
        let horizon = mdp.horizon(&0.0);
        let allowed = points.first().map_or(steps, |&(shortest, taken)| {
            steps.min((gamma.nearest() * taken * (horizon / shortest).powf(4.5)) as u64)
        });
        let case = || json!({ "gamma": gamma.to_string(), "reward": ["1", "0"], "T": allowed });
        let arrival = ensemble.arrival(target, allowed)?;
        let Arrival::At(t) = arrival else {
            // The mean is too near its target for a rejection, but nearly every run is above it.
            evidence.test_tail(&ensemble.means(1)?, target, BETA, case);
            evidence.leave_undecided();
            return Ok(());
        };
        evidence.test_arrival(arrival, target, case);
        evidence.note(format!("γ = {gamma}, one state: bfbe fell by a quarter at t = {t} of {allowed}"));
        points.push((horizon, t as f64 / gamma.nearest()));
    }
    evidence.note(format!("the steps grow like γ·H^{:.2}", fitted_exponent(&points)));
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::claim::Verdict;

    /// Its runs need the fifth power, and still arrive long before the corollary's T.
    #[test]
    fn an_estimate_that_lacks_a_factor_of_the_horizon_is_rejected() {
        let short: Sampler = |mdp, x, random, gradient| {
            one_trajectory(mdp, x, random, gradient);
            gradient.iter_mut().for_each(|entry| *entry /= mdp.horizon(&0.0));
        };
        let mut evidence = Evidence::default();
        check_power(short, Sampling::default(), &mut evidence).unwrap();
        assert_eq!(evidence.verdict(), Verdict::Rejected);
    }
}
