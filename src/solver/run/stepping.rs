//! Runs whose step size is known before the gradient is: by a schedule, or by the adaptive rule.

use std::num::NonZeroUsize;

use super::Run;
use crate::problem::{Model, Random};
use crate::solver::adaptive::Adaptive;
use crate::solver::{Descent, Schedule, SolverError, Step, StepRule, Stop, Theorem1};

/// About the arithmetic operations between two looks at the clock.
const STRETCH_WORK: usize = 1 << 18;

/// A batch with more draws than this is drawn in pieces, with a look at the clock between them.
const PIECE: NonZeroUsize = NonZeroUsize::new(1 << 12).unwrap();

impl Run<'_> {
    /// The step sizes of the rule; `None` if it finds them as it goes.
    pub(super) fn schedule(&mut self) -> Result<Option<Schedule>, SolverError> {
        let safe = 0.5 / self.ell;
        Ok(match (self.options.rule, self.options.batch) {
            (None | Some(StepRule::Backtracking), None) => None,
            (Some(StepRule::Backtracking), Some(_)) => {
                return Err(SolverError::Rule { rule: "backtracking", requirement: "full gradients" });
            }
            (None | Some(StepRule::Adaptive), Some(_)) => None,
            (Some(StepRule::Adaptive), None) => {
                return Err(SolverError::Rule { rule: "adaptive", requirement: "a batch" });
            }
            (Some(StepRule::InverseRoot(eta)), _) => Some(Schedule::InverseRoot(eta.unwrap_or(safe))),
            (Some(StepRule::Constant(eta)), _) => Some(Schedule::Constant(eta.unwrap_or(safe))),
            (Some(StepRule::Theorem1 { .. }), None) => Some(Schedule::Constant(safe)),
            (Some(StepRule::Theorem1 { sigma2, lambda0 }), Some(batch)) => {
                let requirement = "LAMBDA0 for an objective with no known lower bound";
                let lambda0 =
                    lambda0.or(self.lambda0).ok_or(SolverError::Rule { rule: "theorem1", requirement })?;
                let sigma2 = sigma2.or(self.variance_bound()).unwrap_or_else(|| self.sample_variance(batch));
                Some(Schedule::Constant(Theorem1 { ell: self.ell, sigma2, lambda0 }.step(self.limit())))
            }
        })
    }

    /// A valid σ², since no dual norm here exceeds ℓ₂.
    pub(super) fn variance_bound(&self) -> Option<f64> {
        self.options.batch.map_or(Some(0.0), |batch| Some(self.model.variance_bound()? / batch.get() as f64))
    }

    /// E‖ψ‖*² at the start, from a sample.
    fn sample_variance(&mut self, batch: NonZeroUsize) -> f64 {
        const DRAWS: u32 = 256;
        let (norm, noise) = (self.setting.geometry().norm(), &mut self.descent.gradient);
        let squares = (0..DRAWS).map(|_| {
            self.model.sample_gradient(&self.point.x, batch.min(PIECE), &mut self.random, noise);
            noise.iter_mut().zip(&self.point.gradient).for_each(|(sample, mean)| *sample -= mean);
            norm.dual_of(noise).powi(2)
        });
        squares.sum::<f64>() / f64::from(DRAWS) * (batch.min(PIECE).get() as f64 / batch.get() as f64)
    }

    /// Takes steps of the sizes that `schedule` fixes.
    pub(super) fn follow(&mut self, schedule: Schedule) -> Result<Stop, SolverError> {
        let (limit, mut rule) = (self.limit(), self.stop_rule());
        if self.options.batch.is_none() {
            self.first_envelope = self.envelope(3.0 * self.ell)?;
        }
        loop {
            let index = self.descent.steps;
            self.evaluate()?;
            if let Some(stop) = self.judge(&mut rule, index, schedule.size(index), None) {
                return Ok(stop);
            }
            if index == limit {
                return Ok(self.stop_at_limit());
            }
            let checkpoint = index.saturating_add((8 * self.pass()).max(index / 16));
            self.step_until(limit.min(checkpoint), schedule, None)?;
            if self.is_interrupted {
                return Ok(Stop::Interrupted);
            }
        }
    }

    /// Takes epochs of the adaptive rule, each of which draws half as many records as there are.
    pub(super) fn adapt(&mut self) -> Result<Stop, SolverError> {
        let (limit, length, mut rule) = (self.limit(), (self.pass() / 2).max(4), self.stop_rule());
        let mut adaptive = Adaptive::new(&self.point, self.ell.recip());
        while self.descent.steps < limit {
            let (index, schedule) = (self.descent.steps, Schedule::Constant(adaptive.eta));
            match self
                .step_until(limit.min(index + length), schedule, Some(&mut adaptive))
                .and_then(|()| self.evaluate())
            {
                // An overflow is a bad epoch like any other.
                Err(SolverError::Diverged { .. }) if self.descent.steps > index => {
                    self.point.objective = f64::NAN
                }
                outcome => outcome?,
            }
            adaptive.end_epoch(&mut self.point);
            self.descent.x.copy_from_slice(&self.point.x);
            if self.is_interrupted {
                return Ok(Stop::Interrupted);
            }
            if let Some(stop) = self.judge(&mut rule, adaptive.epochs, adaptive.eta, None) {
                return Ok(stop);
            }
        }
        Ok(self.stop_at_limit())
    }

    /// Runs the bare loop up to step `last`, in stretches that end wherever something is to be recorded.
    fn step_until(
        &mut self,
        last: u64,
        schedule: Schedule,
        mut adaptive: Option<&mut Adaptive>,
    ) -> Result<(), SolverError> {
        let (model, batch) = (self.model, self.options.batch);
        let work = batch.map_or(model.records(), NonZeroUsize::get).saturating_mul(model.dim());
        let stretch =
            (STRETCH_WORK / work.max(1)).clamp(1, if adaptive.is_some() { 32 } else { usize::MAX }) as u64;
        while self.descent.steps < last && self.watch().is_none() {
            let index = self.descent.steps;
            if index == self.trace_due() {
                self.evaluate()?;
                self.add_trace_point(adaptive.is_none().then_some(schedule))?;
            }
            let kept = (index == self.keeper.due()).then(|| self.descent.x.to_vec());
            if let Some(batch) = batch.filter(|&batch| batch > PIECE) {
                let Some(mean) = self.estimate_in_pieces(batch, adaptive.as_deref_mut()) else { break };
                self.descent.run(1, schedule, |_, gradient| gradient.copy_from_slice(&mean))?;
            } else {
                let end =
                    last.min(index + stretch).min(self.trace_due()).min(self.keeper.due()).max(index + 1);
                self.descent.run(end - index, schedule, |x, gradient| match batch {
                    Some(batch) => {
                        estimate(model, x, batch, &mut self.random, adaptive.as_deref_mut(), gradient)
                    }
                    None => model.gradient(x, gradient),
                })?;
            }
            if let Some(x) = kept {
                let (gradient, next) = (self.descent.gradient.to_vec(), self.descent.x.to_vec());
                self.keeper.keep(Step {
                    index,
                    x,
                    gradient,
                    is_full: batch.is_none(),
                    eta: schedule.size(index),
                    next,
                });
            }
            if adaptive.as_mut().is_some_and(|adaptive| adaptive.has_run_away(&self.descent.gradient)) {
                break;
            }
        }
        Ok(())
    }

    /// The mean of the estimates from the pieces of a large batch; `None` if the watcher ends the run first.
    fn estimate_in_pieces(
        &mut self,
        batch: NonZeroUsize,
        mut adaptive: Option<&mut Adaptive>,
    ) -> Option<Vec<f64>> {
        let (mut mean, mut left) = (vec![0.0; self.model.dim()], batch.get());
        while let Some(piece) = NonZeroUsize::new(left.min(PIECE.get())) {
            let Descent { x, gradient, .. } = &mut self.descent;
            estimate(self.model, x, piece, &mut self.random, adaptive.as_deref_mut(), gradient);
            let share = piece.get() as f64 / batch.get() as f64;
            mean.iter_mut().zip(gradient.iter()).for_each(|(mean, entry)| *mean += share * entry);
            left -= piece.get();
            if self.watch().is_some() {
                return None;
            }
        }
        Some(mean)
    }
}

/// Overwrites `gradient` with an unbiased estimate of ∇F(x) from `batch` draws.
#[inline]
fn estimate(
    model: &dyn Model,
    x: &[f64],
    batch: NonZeroUsize,
    random: &mut Random,
    adaptive: Option<&mut Adaptive>,
    gradient: &mut [f64],
) {
    let Some(adaptive) = adaptive else { return model.sample_gradient(x, batch, random, gradient) };
    model.sample_gradient(&adaptive.anchor.x, batch, &mut random.clone(), &mut adaptive.control);
    model.sample_gradient(x, batch, random, gradient);
    adaptive.correct(gradient);
}
