//! Corollary 1: private mirror descent on synthetic records, and the erratum on its noise.

use std::f64::consts::SQRT_2;

use rand::rngs::StdRng;
use rand::{RngExt, SeedableRng};
use rayon::prelude::*;
use serde_json::json;

use super::ensemble::fitted_exponent;
use super::instance::mean;
use super::{Evidence, ExperimentError};
use crate::data::Matrix;
use crate::geometry::Setting;
use crate::ledger::Sampling;
use crate::number::{Elementary, Enclosure, MpfrInterval, Real};
use crate::privacy::{self, Guarantee, Plan, Training, curve};
use crate::problem::{Linear, Objective, Random};

/// Every record has a length of at most 1, so no gradient is clipped at G = 1 and ℓ = 1/4 in both geometries.
const ELL: f64 = 0.25;

/// On the simplex each margin lies in [−1, 1], where the loss spans ln(1 + e) − ln(1 + 1/e) = 1.
const DELTA_0: f64 = 1.0;

/// With less privacy or more records a run is longer, and the bound lower. These bring it below the bfbe of the start.
const RECORDS: usize = 1000;
const GUARANTEE: &str = "16,1e-6";

const BETA: f64 = 0.05;

/// Changes the options of a run in this dimension.
type Adjust = fn(&mut privacy::PrivateOptions, usize);

/// The stationarity of private runs on the simplex, against the dimension.
#[derive(Clone, Debug)]
pub struct PrivateRate {
    /// For each d: d, the mean of bfbe(x_t, 5ℓ) over the steps and the runs, and Corollary 1's bound. The
    /// Euclidean bound has d + 2 in place of 4·ln(√2·d).
    pub points: Vec<(f64, f64, f64)>,
}

impl PrivateRate {
    /// Runs DP-MD in `geometry`, `entropy` or `euclidean`, with the step size and the number of steps that a
    /// private run chooses by default.
    pub fn measure(geometry: &str, options: Sampling) -> Result<Self, ExperimentError> {
        Ok(Self::test(geometry, |_, _| {}, options, &mut Evidence::default())?.0)
    }

    /// The fitted a in mean ∝ dᵃ.
    pub fn exponent(&self) -> f64 {
        fitted_exponent(&self.points.iter().map(|&(dim, mean, _)| (dim, mean)).collect::<Vec<_>>())
    }

    /// Tests the bound in each dimension, and also returns each run's mean in each. The exact calibration adds less
    /// noise than the corollary's closed form, so its bound applies.
    fn test(
        geometry: &str,
        adjust: Adjust,
        options: Sampling,
        evidence: &mut Evidence,
    ) -> Result<(Self, Vec<Vec<f64>>), ExperimentError> {
        let (setting, guarantee) =
            (Setting::parse(geometry, Some("simplex"), None)?, GUARANTEE.parse::<Guarantee>()?);
        let (epsilon, delta) = (guarantee.epsilon().nearest(), guarantee.delta().nearest());
        let sigma_per_root_step = 4.0 * (-delta.ln()).sqrt() / (RECORDS as f64 * epsilon);
        let mut random = Random::seed_from_u64(options.seed);
        let (mut points, mut samples) = (Vec::new(), Vec::new());
        let dims: &[usize] = if options.long { &[4, 16, 64, 256, 1024, 4096] } else { &[4, 256] };
        for &dim in dims {
            let a = Plan::variance_proxy(&setting, dim, sigma_per_root_step);
            let bound = 10.0 * (3.0 * ELL * DELTA_0 * a).sqrt() + a * (5.0 - 10.0 * BETA.ln());
            let mut plan = privacy::PrivateOptions::new(guarantee.clone(), 1.0);
            // The entropic bfbe at the centre vanishes as d grows, which would hide all else.
            plan.start =
                Some((0..dim).map(|j| if j < 2 { 0.375 } else { 0.25 / (dim - 2) as f64 }).collect());
            adjust(&mut plan, dim);
            let (features, labels) = records(dim, &mut random)?;
            let seeds: Vec<u64> = (0..if options.long { 64 } else { 16 }).map(|_| random.random()).collect();
            let run = |&seed: &u64| mean_envelope(&features, &labels, &setting, &plan, seed);
            let means: Vec<f64> = seeds.par_iter().map(run).collect::<Result<_, _>>()?;
            evidence.test_tail(&means, bound, BETA, || json!({ "geometry": geometry, "d": dim.to_string() }));
            points.push((dim as f64, mean(means.clone()), bound));
            samples.push(means);
        }
        Ok((Self { points }, samples))
    }
}

/// The first feature has the sign of the label and the second the opposite; one other, in a random place, is noise.
fn records(dim: usize, random: &mut Random) -> Result<(Matrix, Vec<f64>), ExperimentError> {
    let (mut indices, mut values, mut labels) = (Vec::new(), Vec::new(), Vec::new());
    for _ in 0..RECORDS {
        let [label, noise] = [0; 2].map(|_| if random.random() { 1.0 } else { -1.0 });
        indices.extend([0, 1, random.random_range(2..dim as u32)]);
        values.extend([0.6875 * label, -0.6875 * label, 0.1875 * noise]);
        labels.push(label);
    }
    Ok((Matrix::sparse(dim, (0..=RECORDS).map(|row| 3 * row).collect(), indices, values)?, labels))
}

fn mean_envelope(
    features: &Matrix,
    labels: &[f64],
    setting: &Setting,
    plan: &privacy::PrivateOptions,
    seed: u64,
) -> Result<f64, ExperimentError> {
    let mut training =
        Training::with_generator(features, labels, setting, plan, StdRng::seed_from_u64(seed))?;
    let (model, mut kernels) = (Linear::logistic(features.clone(), labels.to_vec())?, setting.kernels());
    let mut envelopes = Vec::new();
    for _ in 0..training.plan().steps {
        let gradient = model.gradient_at(training.x());
        envelopes.push(kernels.envelope(training.x().into(), gradient.as_slice().into(), 5.0 * ELL)?);
        training.step()?;
    }
    Ok(mean(envelopes))
}

pub(super) fn corollary_1_runs(options: Sampling) -> Result<Evidence, ExperimentError> {
    let mut evidence = Evidence::default();
    for geometry in ["entropy", "euclidean"] {
        check_growth(geometry, |_, _| {}, options, &mut evidence)?;
    }
    Ok(evidence)
}

/// Tests the bound, and how the error grows from the least dimension to the greatest, in pairs of runs: by no more
/// than ln(√2·d) does for DP-MD, and by more for DP-GD.
fn check_growth(
    geometry: &str,
    adjust: Adjust,
    options: Sampling,
    evidence: &mut Evidence,
) -> Result<(), ExperimentError> {
    let (rate, samples) = PrivateRate::test(geometry, adjust, options, evidence)?;
    let (last, log) = (samples.len() - 1, |index: usize| (SQRT_2 * rate.points[index].0).ln());
    let logarithmic = log(last) / log(0);
    let growths = samples[last].iter().zip(&samples[0]).map(|(large, small)| large / small / logarithmic);
    let shares: Vec<f64> =
        growths.map(|growth| if geometry == "entropy" { growth } else { growth.recip() }).collect();
    evidence.test_tail(&shares, 1.0, BETA, || json!({ "geometry": geometry, "growth of ln d": logarithmic }));
    let share = rate.points.iter().map(|(_, mean, bound)| mean / bound).fold(0.0, f64::max);
    let ((least, first, _), (greatest, error, _)) = (rate.points[0], rate.points[last]);
    evidence.note(format!(
        "{geometry}: at most {share:.3} of the bound; grows {:.2}-fold from d = {least} to {greatest}, and ln(√2·d) \
         {logarithmic:.2}-fold",
        error / first
    ));
    Ok(())
}

fn interval(value: f64) -> MpfrInterval {
    MpfrInterval::from_f64(value).with_precision(256)
}

/// σ_G² = 16G²T·ln(1/δ)/(nε)² makes m = ε/(2√ln(1/δ)), which is (ε, δ)-private for ε ≤ 2·ln(1/δ).
pub(super) fn corollary_1(_: Sampling) -> Result<Evidence, ExperimentError> {
    Ok(check_privacy(16.0))
}

/// With this `constant` in place of 16.
fn check_privacy(constant: f64) -> Evidence {
    let mut evidence = Evidence::default();
    for delta in [0.9, 0.5, 0.1, 1e-3, 1e-5, 1e-9, 1e-20, 1e-100] {
        for share in (0..24).map(|halvings| 0.5_f64.powi(halvings)) {
            let log = -interval(delta).ln();
            let epsilon = log.clone() * 2.0 * share;
            let needed = curve(&epsilon, &(epsilon.clone() * 2.0 / (log * constant).sqrt()));
            let case =
                || json!({ "delta": delta.to_string(), "epsilon / (2 ln(1/delta))": share.to_string() });
            evidence.at_most(&needed, &interval(delta), case);
        }
    }
    evidence.note_tightest("the least delta");
    evidence
}

/// With d = 2, n = T = 1 and f = ±x₁, the iterate reveals g₁ − g₂ = ±1 under noise of variance 2: m = √2.
pub(super) fn corollary_1_as_printed(_: Sampling) -> Result<Evidence, ExperimentError> {
    Ok(check_one_record(1.0))
}

/// With noise of the size `sigma`, which divides m.
fn check_one_record(sigma: f64) -> Evidence {
    let mut evidence = Evidence::default();
    let needed = curve(&interval(1.0), &(interval(2.0).sqrt() / sigma));
    let case = || json!({ "d": "2", "n": "1", "T": "1", "G": "1", "sigma_G": sigma.to_string(), "epsilon": "1", "delta": "1/4" });
    evidence.at_most(&needed, &interval(0.25), case);
    evidence.note(format!("the losses x[0] and -x[0] at epsilon = 1 force delta = {:.4}", needed.to_f64()));
    evidence
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::claim::Verdict;
    use crate::ledger::Finding;
    use crate::solver::StepRule;

    fn verdict(geometry: &str, adjust: Adjust) -> Verdict {
        let mut evidence = Evidence::default();
        check_growth(geometry, adjust, Sampling::default(), &mut evidence).unwrap();
        evidence.verdict()
    }

    #[test]
    fn iterates_that_stay_put_break_the_bound() {
        let frozen: Adjust =
            |plan, _| (plan.rule, plan.steps) = (Some(StepRule::Constant(Some(1e-9))), Some(8));
        for geometry in ["entropy", "euclidean"] {
            let mut evidence = Evidence::default();
            PrivateRate::test(geometry, frozen, Sampling::default(), &mut evidence).unwrap();
            assert_eq!(Finding::from(evidence).tally.failed, 2, "{geometry}");
        }
    }

    /// Each method gets about the other's number of steps.
    #[test]
    fn the_wrong_growth_is_rejected() {
        let root: Adjust = |plan, dim| plan.steps = Some((1200.0 / (dim as f64 + 2.0).sqrt()) as u64);
        let log: Adjust = |plan, dim| plan.steps = Some((400.0 / (SQRT_2 * dim as f64).ln().sqrt()) as u64);
        assert_eq!([verdict("entropy", root), verdict("euclidean", log)], [Verdict::Rejected; 2]);
    }

    #[test]
    fn half_the_stated_noise_is_refuted_and_enough_noise_is_not() {
        assert_eq!(check_privacy(4.0).verdict(), Verdict::Refuted);
        assert_eq!(check_one_record(2.0).verdict(), Verdict::NotRefuted);
    }
}
