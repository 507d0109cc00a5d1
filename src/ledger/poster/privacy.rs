//! Corollary 1: private mirror descent on synthetic records, and the erratum on its noise.

use rand::rngs::StdRng;
use rand::{RngExt, SeedableRng};
use rayon::prelude::*;
use serde_json::json;

use super::ensemble::fitted_exponent;
use super::instance::mean;
use super::{Error, Evidence};
use crate::data::Matrix;
use crate::geometry::Setting;
use crate::ledger::Options;
use crate::number::{Elementary, Enclosure, MpfrInterval, Real};
use crate::privacy::{self, Guarantee, Plan, Training, curve};
use crate::problem::{Linear, Objective, Random};
use crate::solver::StepRule;

/// Every record has length 1, so no gradient is clipped at G = 1 and ℓ = 1/4 in both geometries.
const ELL: f64 = 0.25;

/// On the simplex each margin lies in [−1, 1], where the loss spans ln(1 + e) − ln(1 + 1/e) = 1.
const DELTA_0: f64 = 1.0;

const RECORDS: usize = 2000;
const GUARANTEE: &str = "1,1e-6";
const BETA: f64 = 0.05;

/// The stationarity of private runs on the simplex, against the dimension.
#[derive(Clone, Debug)]
pub struct PrivateRate {
    /// For each d: d, the mean of bfbe(x_t, 5ℓ) over the steps and the runs, and Corollary 1's bound. The
    /// Euclidean bound has d + 2 in place of 4·ln(√2·d).
    pub points: Vec<(f64, f64, f64)>,
}

impl PrivateRate {
    /// Runs DP-MD in `geometry`, `entropy` or `euclidean`, with the corollary's step size and number of steps.
    pub fn measure(geometry: &str, options: Options) -> Result<Self, Error> {
        Self::test(geometry, options, &mut Evidence::default())
    }

    /// The fitted a in mean ∝ dᵃ.
    pub fn exponent(&self) -> f64 {
        fitted_exponent(&self.points.iter().map(|&(dim, mean, _)| (dim, mean)).collect::<Vec<_>>())
    }

    /// The exact calibration adds less noise than the corollary's closed form, so its bound applies.
    fn test(geometry: &str, options: Options, evidence: &mut Evidence) -> Result<Self, Error> {
        let (setting, guarantee) =
            (Setting::parse(geometry, Some("simplex"), None)?, GUARANTEE.parse::<Guarantee>()?);
        let (epsilon, delta) = (guarantee.epsilon().nearest(), guarantee.delta().nearest());
        let sigma_per_root_step = 4.0 * (-delta.ln()).sqrt() / (RECORDS as f64 * epsilon);
        let mut plan = privacy::Options::new(guarantee, 1.0);
        plan.rule = Some(StepRule::Constant(Some(0.5 / ELL)));
        let mut random = Random::seed_from_u64(options.seed);
        let mut points = Vec::new();
        for dim in (1..=if options.long { 8 } else { 4 }).map(|power| 1 << (2 * power)) {
            let a = Plan::variance_proxy(&setting, dim, sigma_per_root_step);
            plan.steps = Some((3.0 * ELL * DELTA_0 / a).sqrt().ceil() as u64);
            let bound = 10.0 * (3.0 * ELL * DELTA_0 * a).sqrt() + a * (5.0 - 10.0 * BETA.ln());
            let (features, labels) = records(dim, &mut random)?;
            let seeds: Vec<u64> = (0..if options.long { 64 } else { 16 }).map(|_| random.random()).collect();
            let run = |&seed: &u64| mean_envelope(&features, &labels, &setting, &plan, seed);
            let means: Vec<f64> = seeds.par_iter().map(run).collect::<Result<_, _>>()?;
            evidence.test_tail(&means, bound, BETA, || json!({ "geometry": geometry, "d": dim.to_string() }));
            points.push((dim as f64, mean(means), bound));
        }
        Ok(Self { points })
    }
}

/// The first feature agrees with the label four times in five; three others, in random places, are noise.
fn records(dim: usize, random: &mut Random) -> Result<(Matrix, Vec<f64>), Error> {
    let (mut indices, mut values, mut labels) = (Vec::new(), Vec::new(), Vec::new());
    for _ in 0..RECORDS {
        let mut others: Vec<u32> =
            rand::seq::index::sample(random, dim - 1, 3).iter().map(|j| j as u32 + 1).collect();
        others.sort_unstable();
        indices.extend([0].into_iter().chain(others));
        let signs = [0; 4].map(|_| if random.random() { 1.0 } else { -1.0 });
        values.extend(signs.map(|sign| sign / 2.0));
        labels.push(if random.random_bool(0.8) { signs[0] } else { -signs[0] });
    }
    Ok((Matrix::sparse(dim, (0..=RECORDS).map(|row| 4 * row).collect(), indices, values)?, labels))
}

fn mean_envelope(
    features: &Matrix,
    labels: &[f64],
    setting: &Setting,
    plan: &privacy::Options,
    seed: u64,
) -> Result<f64, Error> {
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

pub(super) fn corollary_1_runs(options: Options) -> Result<Evidence, Error> {
    let mut evidence = Evidence::default();
    for geometry in ["entropy", "euclidean"] {
        let rate = PrivateRate::test(geometry, options, &mut evidence)?;
        let share = rate.points.iter().map(|(_, mean, bound)| mean / bound).fold(0.0, f64::max);
        evidence.note(format!(
            "{geometry}: at most {share:.3} of the bound; grows like d^{:.2}",
            rate.exponent()
        ));
    }
    Ok(evidence)
}

fn interval(value: f64) -> MpfrInterval {
    MpfrInterval::from_f64(value).with_precision(256)
}

/// σ_G² = 16G²T·ln(1/δ)/(nε)² makes m = ε/(2√ln(1/δ)), which is (ε, δ)-private for ε ≤ 2·ln(1/δ).
pub(super) fn corollary_1(_: Options) -> Result<Evidence, Error> {
    let mut evidence = Evidence::default();
    for delta in [0.9, 0.5, 0.1, 1e-3, 1e-5, 1e-9, 1e-20, 1e-100] {
        for share in (0..24).map(|halvings| 0.5_f64.powi(halvings)) {
            let log = -interval(delta).ln();
            let epsilon = log.clone() * 2.0 * share;
            let needed = curve(&epsilon, &(epsilon.clone() / log.sqrt() / 2.0));
            let case =
                || json!({ "delta": delta.to_string(), "epsilon / (2 ln(1/delta))": share.to_string() });
            evidence.at_most(&needed, &interval(delta), case);
        }
    }
    evidence.note_tightest("the least delta");
    Ok(evidence)
}

/// With d = 2, n = T = 1 and f = ±x₁, the iterate reveals g₁ − g₂ = ±1 under noise of variance 2: m = √2.
pub(super) fn corollary_1_as_printed(_: Options) -> Result<Evidence, Error> {
    let mut evidence = Evidence::default();
    let needed = curve(&interval(1.0), &interval(2.0).sqrt());
    let case =
        || json!({ "d": "2", "n": "1", "T": "1", "G": "1", "sigma_G": "1", "epsilon": "1", "delta": "1/4" });
    evidence.at_most(&needed, &interval(0.25), case);
    evidence.note(format!("the losses x[0] and -x[0] at epsilon = 1 force delta = {:.4}", needed.to_f64()));
    Ok(evidence)
}
