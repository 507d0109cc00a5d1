//! Theorems 1 to 3 on long runs of the fast solver.

use rand::RngExt;
use serde_json::json;

use super::ExperimentError;
use super::ensemble::{Arrival, Ensemble, Tools, exceeds, fitted_exponent};
use super::evidence::Evidence;
use super::instance::{Growth, Instance, SPECS, mean};
use super::theorems::{theorem_1, theorem_2};
use super::tree::growing_instances;
use crate::ledger::Sampling;
use crate::number::{Enclosure, Real};
use crate::problem::Objective;
use crate::solver::Theorem1;

/// The probability with which Theorem 2 may fail.
const BETA: f64 = 0.0625;

/// The mean of bfbe(x_t, 3ℓ) over runs of growing length on one problem, beside Theorem 1's bound.
#[derive(Clone, Debug)]
pub struct Rate {
    /// The problem's name and geometry.
    pub problem: String,
    /// Each number of steps T, with the mean over the runs and the bound.
    pub points: Vec<(f64, f64, f64)>,
}

impl Rate {
    /// Measures the rate on the problem of this `name` in the ledger's row `theorem-1-runs`.
    pub fn measure(name: &str, options: Sampling) -> Result<Self, ExperimentError> {
        let spec = SPECS
            .iter()
            .find(|spec| spec.name == name)
            .ok_or_else(|| ExperimentError::Unknown(name.to_owned()))?;
        check_theorem_1(&spec.with_noise(1.0)?, options, &mut Evidence::default())
    }

    /// The fitted p in mean ∝ Tᵖ. The bound has p = −½.
    pub fn exponent(&self) -> f64 {
        fitted_exponent(&self.points.iter().map(|&(steps, mean, _)| (steps, mean)).collect::<Vec<_>>())
    }

    fn summary(&self) -> String {
        let share = self.points.iter().fold(0.0, |share: f64, (_, mean, bound)| share.max(mean / bound));
        format!("{}: at most {share:.3} of the bound; falls as T^{:.2}", self.problem, self.exponent())
    }
}

fn lengths(options: Sampling) -> impl Iterator<Item = u64> {
    (0..if options.long { 5 } else { 3 }).map(|power| 256 << (2 * power))
}

impl Instance {
    /// Runs with the step `eta`, which `measure` each iterate from it and its true gradient.
    fn ensemble<'a>(
        &'a self,
        eta: f64,
        options: Sampling,
        measure: impl Fn(&[f64], &[f64], &mut Tools) -> f64 + Sync + 'a,
    ) -> Result<Ensemble<'a>, ExperimentError> {
        Ensemble::new(&self.setting, self.start(), eta, options, move |x, gradient, tools| {
            self.fast.gradient(x, gradient);
            let measured = measure(x, gradient, tools);
            let psi = &self.noise[tools.random.random_range(0..self.noise.len())];
            gradient.iter_mut().zip(psi).for_each(|(g, psi)| *g += psi);
            measured
        })
    }

    /// Theorem 1's step for T `steps`, and each run's mean of bfbe(x_t, `multiple`·ℓ) with it.
    fn mean_envelopes(
        &self,
        multiple: f64,
        steps: u64,
        options: Sampling,
    ) -> Result<(f64, Vec<f64>), ExperimentError> {
        let ell = self.ell().to_f64();
        let eta =
            Theorem1 { ell, sigma2: self.variance().to_f64(), lambda0: self.lambda0().to_f64() }.step(steps);
        let mut ensemble = self.ensemble(eta, options, |x, g, tools| tools.envelope(x, g, multiple * ell))?;
        Ok((eta, ensemble.means(steps)?))
    }

    fn rate(&self, points: Vec<(f64, f64, f64)>) -> Rate {
        Rate { problem: format!("{} ({})", self.spec.name, self.setting.geometry().name()), points }
    }
}

pub(super) fn theorem_1(options: Sampling) -> Result<Evidence, ExperimentError> {
    on_every_instance(options, check_theorem_1)
}

pub(super) fn theorem_2(options: Sampling) -> Result<Evidence, ExperimentError> {
    on_every_instance(options, check_theorem_2)
}

type RateCheck = fn(&Instance, Sampling, &mut Evidence) -> Result<Rate, ExperimentError>;

fn on_every_instance(options: Sampling, check: RateCheck) -> Result<Evidence, ExperimentError> {
    let mut evidence = Evidence::default();
    for spec in SPECS {
        let rate = check(&spec.with_noise(1.0)?, options, &mut evidence)?;
        evidence.note(rate.summary());
    }
    Ok(evidence)
}

fn check_theorem_1(
    instance: &Instance,
    options: Sampling,
    evidence: &mut Evidence,
) -> Result<Rate, ExperimentError> {
    let mut points = Vec::new();
    for steps in lengths(options) {
        let (_, means) = instance.mean_envelopes(theorem_1::RHO, steps, options)?;
        let bound = instance.mean_envelope_bound(steps).bounds().1;
        evidence.test(bound, exceeds(&means, bound), || instance.case(json!({ "T": steps })));
        points.push((steps as f64, mean(means), bound));
    }
    Ok(instance.rate(points))
}

/// The share of runs with Σ η·bfbe(x_t, 5ℓ) > 7.5δ₀ + 10ℓσ²Tη² + 10ησ²·ln(1/β) is at most β. The rate is that of
/// the runs' quantile at 1 − β.
fn check_theorem_2(
    instance: &Instance,
    options: Sampling,
    evidence: &mut Evidence,
) -> Result<Rate, ExperimentError> {
    let (delta0, sigma2) = (instance.gap(&instance.start()), instance.noise_bound());
    let mut points = Vec::new();
    for steps in lengths(options) {
        let (eta, mut means) = instance.mean_envelopes(theorem_2::RHO, steps, options)?;
        let noise = sigma2 * theorem_2::NOISE * (instance.ell() * eta + -BETA.ln() / steps as f64);
        let bound = (delta0 * theorem_2::GAP / eta / steps as f64 + noise).bounds().1;
        evidence.test_tail(&means, bound, BETA, || instance.case(json!({ "T": steps, "beta": BETA })));
        f64::sort(&mut means);
        points.push((steps as f64, means[((1.0 - BETA) * means.len() as f64) as usize], bound));
    }
    Ok(instance.rate(points))
}

pub(super) fn theorem_3(options: Sampling) -> Result<Evidence, ExperimentError> {
    let mut evidence = Evidence::default();
    for (instance, growth) in growing_instances()? {
        let mut points = Vec::new();
        let mut share = 0.0_f64;
        for halvings in 2..if options.long { 9 } else { 7 } {
            let epsilon = growth.epsilon / f64::from(1 << halvings);
            if let (Arrival::At(t), allowed) =
                check_theorem_3(&instance, growth, epsilon, options, &mut evidence)?
            {
                points.push((t as f64, epsilon));
                share = share.max(t as f64 / allowed as f64);
            }
        }
        let (name, exponent) = (instance.rate(Vec::new()).problem, fitted_exponent(&points));
        evidence.note(format!(
            "{name}: within ε after at most {share:.3} of the steps allowed; ε falls as T^{exponent:.2}"
        ));
    }
    Ok(evidence)
}

/// When the mean of Φ(x_t) − Φ* first reached `epsilon`, and the theorem's T.
fn check_theorem_3(
    instance: &Instance,
    growth: Growth,
    epsilon: f64,
    options: Sampling,
    evidence: &mut Evidence,
) -> Result<(Arrival, u64), ExperimentError> {
    let (eta, minimum) = (growth.step_and_rate(instance, epsilon).0.bounds().0, instance.minimum().to_f64());
    let allowed = growth.steps(instance, epsilon).bounds().1.ceil() as u64;
    let gap = |x: &[f64], _: &[f64], _: &mut Tools| {
        instance.fast.value(x) + instance.setting.regulariser().value(x) - minimum
    };
    let arrival = instance.ensemble(eta, options, gap)?.arrival(epsilon, allowed + 1)?;
    evidence.test_arrival(arrival, epsilon, || instance.case(json!({ "T": allowed, "epsilon": epsilon })));
    Ok((arrival, allowed))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::claim::Verdict;

    const OPTIONS: Sampling = Sampling { seed: 0, long: false };

    #[test]
    fn a_biased_gradient_is_rejected_by_each_theorem_in_each_geometry() {
        for (instance, growth) in growing_instances().unwrap() {
            let biased = instance.biased(2.0);
            let mut evidence: [Evidence; 3] = Default::default();
            check_theorem_1(&biased, OPTIONS, &mut evidence[0]).unwrap();
            check_theorem_2(&biased, OPTIONS, &mut evidence[1]).unwrap();
            check_theorem_3(&biased, growth, growth.epsilon, OPTIONS, &mut evidence[2]).unwrap();
            assert_eq!(
                evidence.map(|evidence| evidence.verdict()),
                [Verdict::Rejected; 3],
                "{}",
                biased.spec.name
            );
        }
    }

    #[test]
    fn results_follow_the_seed_and_not_the_threads() {
        let instance = SPECS[4].with_noise(1.0).unwrap();
        let means = |seed, threads| {
            let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
            pool.install(|| instance.mean_envelopes(3.0, 100, Sampling { seed, ..OPTIONS }).unwrap())
        };
        assert_eq!(means(1, 1), means(1, 3));
        assert_ne!(means(1, 1), means(2, 1));
    }
}
