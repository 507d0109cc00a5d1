//! Independent runs of the fast solver, and a test of a mean whose false alarms are bounded by proof.

use rand::SeedableRng;
use rayon::prelude::*;

use super::ExperimentError;
use super::instance::mean;
use crate::geometry::{Kernels, Setting};
use crate::ledger::Sampling;
use crate::problem::Random;
use crate::solver::{Descent, Schedule};

/// The chance that one test rejects a true statement. The ledger makes fewer than a thousand, so its chance of
/// any false alarm is below 1e-9.
const FALSE_ALARM: f64 = 1e-12;

/// The shares of its wealth that each gambler of [`exceeds`] stakes on a sample.
const STAKES: [f64; 4] = [0.0625, 0.25, 0.5, 1.0];

/// The runs stop together after this many steps, which bounds the memory.
const STRETCH: u64 = 256;

/// Whether independent `samples` of a Y ≥ 0 reject E Y ≤ `bound`.
///
/// If E Y ≤ bound, the wealth Π (1 − s + s·Y/bound) is not negative and has a mean of at most 1, so by Markov's
/// inequality it reaches w with probability at most 1/w. That needs no bound on Y, and no limit theorem.
pub(super) fn exceeds(samples: &[f64], bound: f64) -> bool {
    STAKES.iter().any(|stake| {
        let log_wealth: f64 = samples.iter().map(|y| (1.0 - stake + stake * y.max(0.0) / bound).ln()).sum();
        log_wealth >= (STAKES.len() as f64 / FALSE_ALARM).ln()
    })
}

/// The least-squares slope of ln y against ln x.
pub(super) fn fitted_exponent(points: &[(f64, f64)]) -> f64 {
    let (x, y): (Vec<f64>, Vec<f64>) = points.iter().map(|(x, y)| (x.ln(), y.ln())).unzip();
    let centre = mean(x.clone());
    let moment = |values: &[f64]| x.iter().zip(values).map(|(x, value)| (x - centre) * value).sum::<f64>();
    moment(&y) / moment(&x)
}

/// What a run has of its own besides its iterate.
pub(super) struct Tools {
    kernels: Kernels,
    pub random: Random,
}

impl Tools {
    /// bfbe at a point with this `gradient`; NaN if it is undefined.
    pub fn envelope(&mut self, x: &[f64], gradient: &[f64], rho: f64) -> f64 {
        self.kernels.envelope(x.into(), gradient.into(), rho).unwrap_or(f64::NAN)
    }
}

/// How a search for a small mean ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Arrival {
    /// The mean of the runs was at most the target at this step.
    At(u64),
    /// It never was, but chance could explain that.
    Missed,
    /// At every step, [`exceeds`] rejects the target.
    Rejected,
}

/// Overwrites the gradient with a stochastic one at x, and measures x.
type Probe<'a> = dyn Fn(&[f64], &mut [f64], &mut Tools) -> f64 + Sync + 'a;

/// Runs that differ only in their generators, so that no result depends on the threads.
pub(super) struct Ensemble<'a> {
    runs: Vec<(Descent, Tools)>,
    eta: f64,
    probe: Box<Probe<'a>>,
}

impl<'a> Ensemble<'a> {
    pub fn new(
        setting: &Setting,
        start: Vec<f64>,
        eta: f64,
        options: Sampling,
        probe: impl Fn(&[f64], &mut [f64], &mut Tools) -> f64 + Sync + 'a,
    ) -> Result<Self, ExperimentError> {
        let (descent, mut seeds) = (Descent::new(setting, start)?, Random::seed_from_u64(options.seed));
        let tools = |_| Tools { kernels: setting.kernels(), random: Random::from_rng(&mut seeds) };
        let runs = (0..if options.long { 256 } else { 64 }).map(tools).map(|tools| (descent.clone(), tools));
        Ok(Self { runs: runs.collect(), eta, probe: Box::new(probe) })
    }

    /// Each run's mean measure over its next `steps` iterates.
    pub fn means(&mut self, steps: u64) -> Result<Vec<f64>, ExperimentError> {
        self.advance(steps, |mean: &mut f64, measure| *mean += measure / steps as f64)
    }

    /// Tests that E measure(x_t) ≤ `target` for some t < `steps`. A rejection needs one at every t, the true
    /// one included, so it is no likelier than a single false alarm.
    pub fn arrival(&mut self, target: f64, steps: u64) -> Result<Arrival, ExperimentError> {
        let mut is_rejected = true;
        for first in (0..steps).step_by(STRETCH as usize) {
            let length = STRETCH.min(steps - first);
            let paths: Vec<Vec<f64>> = self.advance(length, Vec::push)?;
            for t in 0..length {
                let samples: Vec<f64> = paths.iter().map(|path| path[t as usize]).collect();
                is_rejected = is_rejected && exceeds(&samples, target);
                if mean(samples) <= target {
                    return Ok(Arrival::At(first + t));
                }
            }
        }
        Ok(if is_rejected { Arrival::Rejected } else { Arrival::Missed })
    }

    fn advance<T: Default + Send>(
        &mut self,
        steps: u64,
        record: impl Fn(&mut T, f64) + Sync,
    ) -> Result<Vec<T>, ExperimentError> {
        let advance = |(descent, tools): &mut (Descent, Tools)| {
            let (mut recorded, mut is_defined) = (T::default(), true);
            descent.run(steps, Schedule::Constant(self.eta), |x, gradient| {
                let measure = (self.probe)(x, gradient, tools);
                is_defined &= !measure.is_nan();
                record(&mut recorded, measure);
            })?;
            if is_defined { Ok(recorded) } else { Err(ExperimentError::Undefined) }
        };
        self.runs.par_iter_mut().map(advance).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_test_rejects_no_sooner_than_chance_allows() {
        // Y = 2 with probability ½ and otherwise 0 has the mean 1, and gives n twos with probability 2⁻ⁿ.
        let first_rejected = (1..).find(|&n| exceeds(&vec![2.0; n], 1.0)).unwrap();
        assert!(0.5_f64.powi(first_rejected as i32) <= FALSE_ALARM && first_rejected <= 42);
        assert!(!exceeds(&[1.0; 10_000], 1.0) && !exceeds(&[0.0, 0.0, 1e9], 1.0));
    }

    #[test]
    fn a_power_law_gives_its_exponent() {
        assert!((fitted_exponent(&[(1.0, 3.0), (4.0, 1.5), (64.0, 0.375)]) + 0.5).abs() < 1e-12);
    }
}
