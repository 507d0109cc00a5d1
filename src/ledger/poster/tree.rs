//! Theorem 3 and the theorems' assumptions on the whole tree of trajectories, in intervals and with no sampling.

use rayon::prelude::*;
use serde_json::json;

use super::ExperimentError;
use super::evidence::Evidence;
use super::instance::{Growth, Instance, SPECS, mean};
use crate::ledger::Sampling;
use crate::number::{Elementary, Enclosure, Interval64, Real, vector};

/// Every value that x_t can take. They are equally likely.
struct Level<'a> {
    instance: &'a Instance,
    points: Vec<Vec<Interval64>>,
}

impl<'a> Level<'a> {
    fn root(instance: &'a Instance) -> Self {
        Self { instance, points: vec![instance.start()] }
    }

    /// Moves on to x_{t+1}.
    fn descend(&mut self, eta: Interval64) {
        let Instance { setting, noise, .. } = self.instance;
        let objective = self.instance.composite().objective;
        let children = self.points.par_iter().flat_map_iter(|x| {
            let gradient = objective.gradient_at(x);
            let noisy = move |psi: &Vec<f64>| gradient.iter().zip(psi).map(|(&g, &psi)| g + psi).collect();
            noise.iter().map(noisy).map(move |g: Vec<_>| setting.step(x, &g, &eta))
        });
        self.points = children.collect();
    }

    /// E f(x_t).
    fn expect(&self, f: impl Fn(&[Interval64]) -> Interval64 + Sync) -> Interval64 {
        mean(self.points.par_iter().map(|x| f(x)).collect())
    }
}

fn depth(options: Sampling) -> u64 {
    if options.long { 11 } else { 8 }
}

/// The instances that satisfy A.3, with their constants.
pub(super) fn growing_instances() -> Result<Vec<(Instance, Growth)>, ExperimentError> {
    SPECS
        .iter()
        .filter_map(|spec| spec.growth.map(|growth| Ok((spec.with_noise(Growth::NOISE)?, growth))))
        .collect()
}

pub(super) fn theorem_3(options: Sampling) -> Result<Evidence, ExperimentError> {
    let mut evidence = Evidence::default();
    for (instance, growth) in growing_instances()? {
        check_theorem_3(&instance, growth, depth(options), &mut evidence);
    }
    Ok(evidence)
}

/// Some t ≤ T has E[Φ − Φ*] ≤ ε, at x_t and at x_t⁺. T is far deeper than a tree can go, so the step that
/// proves it is checked too: until then, E λ_t shrinks by the theorem's rate at every level.
fn check_theorem_3(instance: &Instance, growth: Growth, depth: u64, evidence: &mut Evidence) {
    let epsilon = Interval64::from_f64(growth.epsilon);
    let (eta, rate) = growth.step_and_rate(instance, growth.epsilon);
    let allowed = growth.steps(instance, growth.epsilon);
    let case = |t: u64| instance.case(json!({ "t": t, "epsilon": growth.epsilon }));
    let mut level = Level::root(instance);
    let mut lambda = level.expect(|x| instance.lyapunov(x, eta));
    for t in 0..=depth {
        if level.expect(|x| instance.gap(x)).is_at_most(&epsilon) {
            evidence.at_most(&Real::from_f64(t as f64), &allowed, || case(t));
            evidence.at_most(&level.expect(|x| instance.gap_after_step(x)), &epsilon, || case(t));
            let (name, alpha, allowed) = (instance.spec.name, 2.0 / growth.power, allowed.to_f64().ceil());
            return evidence.note(format!(
                "{name}, α = {alpha:.3}: within {epsilon} at t = {t} of {allowed}",
                epsilon = growth.epsilon
            ));
        }
        level.descend(eta);
        let bound = lambda - lambda * rate;
        lambda = level.expect(|x| instance.lyapunov(x, eta));
        evidence.at_most(&lambda, &bound, || case(t));
    }
    evidence.leave_undecided();
}

/// A.1 by its certificate, and A.2: the noise is centred, and its variance is then σ² by definition. Noise that
/// is bounded by σ is also σ-sub-Gaussian, as Theorem 2 needs.
pub(super) fn assumption_2(_: Sampling) -> Result<Evidence, ExperimentError> {
    let mut evidence = Evidence::default();
    for spec in SPECS {
        check_assumption_2(&spec.with_noise(1.0)?, &mut evidence);
    }
    Ok(evidence)
}

fn check_assumption_2(instance: &Instance, evidence: &mut Evidence) {
    let case = || instance.case(json!({}));
    evidence.at_most(&instance.enclosed.smoothness(), &instance.ell(), case);
    for coordinate in 0..instance.fast.linear.len() {
        let total = vector::sum(instance.noise.iter().map(|psi| Interval64::from_f64(psi[coordinate])));
        evidence.at_most(&total.abs(), &Real::zero(), case);
    }
    let moment = instance.squared_noise.iter().map(|&square| (square / instance.noise_bound()).exp());
    evidence.at_most(&mean(moment.collect()), &Interval64::one().exp(), case);
}

/// A.3 at every node of Theorem 3's trees, which is all that its proof uses, and Φ ≥ Φ* there.
pub(super) fn assumption_3(options: Sampling) -> Result<Evidence, ExperimentError> {
    let mut evidence = Evidence::default();
    for (instance, growth) in growing_instances()? {
        check_assumption_3(&instance, growth, depth(options), &mut evidence);
        evidence.note_tightest(instance.spec.name);
    }
    Ok(evidence)
}

fn check_assumption_3(instance: &Instance, growth: Growth, depth: u64, evidence: &mut Evidence) {
    let mut level = Level::root(instance);
    for t in 0..=depth {
        if t > 0 {
            level.descend(growth.step_and_rate(instance, growth.epsilon).0);
        }
        for x in &level.points {
            // The root of a gap that may be negative is unknown, which leaves the case undecided.
            let needed = instance.gap(x).sqrt().powi((2.0 * growth.power) as i32) * (2.0 * growth.mu);
            let case = || instance.case(json!({ "x": x.iter().map(Real::to_f64).collect::<Vec<_>>() }));
            evidence.at_most(&needed, &instance.composite().envelope(x, &(instance.ell() * 3.0)), case);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::claim::Verdict;

    fn verdict(check: impl FnOnce(&mut Evidence)) -> Verdict {
        let mut evidence = Evidence::default();
        check(&mut evidence);
        evidence.verdict()
    }

    #[test]
    fn a_biased_gradient_breaks_the_assumption_and_the_theorem() {
        for (instance, growth) in growing_instances().unwrap() {
            let biased = instance.biased(16.0);
            assert_eq!(verdict(|evidence| check_assumption_2(&biased, evidence)), Verdict::Refuted);
            assert_eq!(verdict(|evidence| check_theorem_3(&biased, growth, 4, evidence)), Verdict::Refuted);
        }
    }

    #[test]
    fn an_overstated_mu_breaks_assumption_3() {
        for (instance, growth) in growing_instances().unwrap() {
            let growth = Growth { mu: 16.0 * growth.mu, ..growth };
            assert_eq!(
                verdict(|evidence| check_assumption_3(&instance, growth, 4, evidence)),
                Verdict::Refuted
            );
        }
    }
}
