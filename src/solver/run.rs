//! A whole run: from a model and options to a solution.

use std::mem;
use std::num::NonZeroUsize;
use std::ops::ControlFlow;
use std::time::{Duration, Instant};

use rand::SeedableRng;

use super::backtracking::Backtracking;
use super::leap::Leaper;
use super::point::Point;
use super::record::Keeper;
use super::stop::StopRule;
use super::{
    Descent, Error, Options, Progress, Schedule, Solution, Step, StepRule, Stop, Theorem1, TracePoint,
};
use crate::geometry::{Domain, Setting};
use crate::problem::{Model, Random};

/// The most steps of a run that was given no number; a stochastic run may also take [`EPOCH_LIMIT`] passes.
const STEP_LIMIT: u64 = 100_000;
const EPOCH_LIMIT: u64 = 100;

/// Leaps begin after this many steps, or once the steps alone make no progress. Where F is not convex they wait
/// three times as long, so that the mirror steps choose the basin.
const PLAIN_STEPS: u64 = 10;

/// The time between two calls of a watcher.
const WATCH_INTERVAL: Duration = Duration::from_millis(50);

/// About the arithmetic operations between two looks at the clock.
const STRETCH_WORK: usize = 1 << 18;

/// Minimises Φ = F + r over the setting's domain.
pub fn solve(model: &dyn Model, setting: &Setting, options: &Options) -> Result<Solution, Error> {
    solve_watched(model, setting, options, &mut |_| ControlFlow::Continue(()))
}

/// [`solve`], calling `watcher` about twenty times a second. It may end the run, and changes nothing else.
pub fn solve_watched(
    model: &dyn Model,
    setting: &Setting,
    options: &Options,
    watcher: &mut dyn FnMut(Progress) -> ControlFlow<()>,
) -> Result<Solution, Error> {
    let mut run = Run::new(model, setting, options, watcher)?;
    let schedule = run.schedule()?;
    let stop = match schedule {
        Some(schedule) => run.follow(schedule)?,
        None => run.backtrack()?,
    };
    run.finish(schedule, stop)
}

struct Run<'a> {
    model: &'a dyn Model,
    setting: &'a Setting,
    options: &'a Options,
    watcher: &'a mut dyn FnMut(Progress) -> ControlFlow<()>,
    watched: Instant,
    ell: f64,
    random: Random,
    descent: Descent,
    /// The iterate at which Φ was last evaluated.
    point: Point,
    /// Twice the start's distance from the model's lower bound, which bounds λ₀.
    lambda0: Option<f64>,
    leaps: u64,
    keeper: Keeper,
    trace: Vec<TracePoint>,
}

impl<'a> Run<'a> {
    fn new(
        model: &'a dyn Model,
        setting: &'a Setting,
        options: &'a Options,
        watcher: &'a mut dyn FnMut(Progress) -> ControlFlow<()>,
    ) -> Result<Self, Error> {
        if !(0.0..1.0).contains(&options.tolerance) {
            return Err(Error::Tolerance(options.tolerance));
        }
        setting.domain().check_dim(model.dim())?;
        let mut ell = model.smoothness(setting)?;
        if let Some((batch, curvature)) = options.batch.zip(model.draw_curvature())
            && matches!(setting.domain(), Domain::Free | Domain::Orthant)
            && ell > 0.0
        {
            // A step is stable while η times the curvature is at most 2, and any larger ℓ is valid too.
            ell = ell.max(curvature / (4.0 * batch.get() as f64));
        }
        if !(ell > 0.0 && (3.0 * ell).is_normal()) {
            return Err(Error::Smoothness(ell));
        }
        let mut random = Random::seed_from_u64(options.seed);
        let start = options.start.clone().unwrap_or_else(|| model.start(setting, &mut random));
        if start.len() != model.dim() {
            return Err(Error::StartLength { given: start.len(), dim: model.dim() });
        }
        let descent = Descent::new(setting, start)?;
        let point = Point::new(model, setting, descent.x());
        if !point.is_finite() {
            return Err(Error::NotFiniteAtStart);
        }
        Ok(Self {
            model,
            setting,
            options,
            watcher,
            watched: Instant::now(),
            ell,
            random,
            descent,
            lambda0: model.lower_bound().map(|bound| 2.0 * (point.objective - bound).max(0.0)),
            point,
            leaps: 0,
            keeper: Keeper::new(options.keep, options.steps),
            trace: Vec::new(),
        })
    }

    /// The steps that cost as much as one full gradient.
    fn epoch(&self) -> u64 {
        self.options.batch.map_or(1, |batch| self.model.records().div_ceil(batch.get()).max(1) as u64)
    }

    fn limit(&self) -> u64 {
        self.options.steps.unwrap_or(STEP_LIMIT.max(EPOCH_LIMIT * self.epoch()))
    }

    fn stop_at_limit(&self) -> Stop {
        if self.options.steps.is_some() { Stop::Finished } else { Stop::StepLimit }
    }

    /// The step sizes of the rule; `None` for backtracking.
    fn schedule(&mut self) -> Result<Option<Schedule>, Error> {
        let safe = 0.5 / self.ell;
        Ok(match (self.options.rule, self.options.batch) {
            (None | Some(StepRule::Backtracking), None) => None,
            (Some(StepRule::Backtracking), Some(_)) => {
                return Err(Error::Rule { rule: "backtracking", requirement: "full gradients" });
            }
            (None, Some(_)) => Some(Schedule::InverseRoot(safe)),
            (Some(StepRule::InverseRoot(eta)), _) => Some(Schedule::InverseRoot(eta.unwrap_or(safe))),
            (Some(StepRule::Constant(eta)), _) => Some(Schedule::Constant(eta.unwrap_or(safe))),
            (Some(StepRule::Theorem1 { .. }), None) => Some(Schedule::Constant(safe)),
            (Some(StepRule::Theorem1 { sigma2, lambda0 }), Some(batch)) => {
                let requirement = "LAMBDA0 for an objective with no known lower bound";
                let lambda0 =
                    lambda0.or(self.lambda0).ok_or(Error::Rule { rule: "theorem1", requirement })?;
                let sigma2 = sigma2.or(self.variance_bound()).unwrap_or_else(|| self.sample_variance(batch));
                Some(Schedule::Constant(Theorem1 { ell: self.ell, sigma2, lambda0 }.step(self.limit())))
            }
        })
    }

    /// A valid σ², since no dual norm here exceeds ℓ₂.
    fn variance_bound(&self) -> Option<f64> {
        self.options.batch.map_or(Some(0.0), |batch| Some(self.model.variance_bound()? / batch.get() as f64))
    }

    /// E‖ψ‖*² at the start, from a sample.
    fn sample_variance(&mut self, batch: NonZeroUsize) -> f64 {
        const DRAWS: u32 = 256;
        let (norm, noise) = (self.setting.geometry().norm(), &mut self.descent.gradient);
        let squares = (0..DRAWS).map(|_| {
            self.model.sample_gradient(&self.point.x, batch, &mut self.random, noise);
            noise.iter_mut().zip(&self.point.gradient).for_each(|(sample, mean)| *sample -= mean);
            norm.dual_of(noise).powi(2)
        });
        squares.sum::<f64>() / f64::from(DRAWS)
    }

    fn backtrack(&mut self) -> Result<Stop, Error> {
        let mut search = Backtracking::new(self.ell, &self.point);
        let mut rule = StopRule::new(self.options.tolerance, self.options.leaps, &self.point);
        let mut leaper = self.options.leaps.then(|| Leaper::new(self.setting, &self.point)).flatten();
        let (plain_steps, mut is_slow) = (PLAIN_STEPS * if self.model.is_convex() { 1 } else { 3 }, false);
        while self.descent.steps < self.limit() {
            let index = self.descent.steps;
            if index == self.trace_due() {
                self.add_trace_point(None)?;
            }
            let eta = search.step(self.model, &mut self.descent.kernels, &self.point)?;
            if index == self.keeper.due() {
                let Point { x, gradient, .. } = self.point.clone();
                self.keeper.keep(Step {
                    index,
                    x,
                    gradient,
                    is_full: true,
                    eta,
                    next: search.next.x.clone(),
                });
            }
            mem::swap(&mut self.point, &mut search.next);
            self.descent.steps += 1;
            if !self.point.is_finite() {
                return Err(Error::Diverged { step: self.descent.steps });
            }
            is_slow |= index + 1 >= plain_steps || search.is_exhausted();
            if let Some(leaper) = leaper.as_mut().filter(|_| is_slow) {
                leaper.advance(self.model, self.setting, &mut self.point);
                self.leaps = leaper.count;
            }
            self.descent.x.copy_from_slice(&self.point.x);
            if let Some(stop) = self.judge(&mut rule, eta).or_else(|| self.watch()) {
                return Ok(stop);
            }
        }
        Ok(self.stop_at_limit())
    }

    /// Runs the bare loop in stretches, which end wherever something is to be recorded or judged.
    fn follow(&mut self, schedule: Schedule) -> Result<Stop, Error> {
        let (model, batch, limit, epoch) = (self.model, self.options.batch, self.limit(), self.epoch());
        let work = batch.map_or(model.records(), NonZeroUsize::get).saturating_mul(model.dim());
        let stretch = (STRETCH_WORK / work.max(1)).max(1) as u64;
        let mut rule = StopRule::new(self.options.tolerance, false, &self.point);
        let mut checkpoint = 0;
        loop {
            let index = self.descent.steps;
            if index == checkpoint {
                checkpoint += (8 * epoch).max(index / 16);
                self.evaluate()?;
                if let Some(stop) = self.judge(&mut rule, schedule.size(index)) {
                    return Ok(stop);
                }
            }
            if index == limit {
                return Ok(self.stop_at_limit());
            }
            if let Some(stop) = self.watch() {
                return Ok(stop);
            }
            if index == self.trace_due() {
                self.evaluate()?;
                self.add_trace_point(Some(schedule))?;
            }
            let end = limit.min(index + stretch).min(checkpoint).min(self.trace_due()).min(self.keeper.due());
            let oracle = |x: &[f64], gradient: &mut [f64]| match batch {
                Some(batch) => model.sample_gradient(x, batch, &mut self.random, gradient),
                None => model.gradient(x, gradient),
            };
            if index < end {
                self.descent.run(end - index, schedule, oracle)?;
                continue;
            }
            let (x, eta) = (self.descent.x.to_vec(), schedule.size(index));
            self.descent.run(1, schedule, oracle)?;
            let (gradient, next) = (self.descent.gradient.to_vec(), self.descent.x.to_vec());
            self.keeper.keep(Step { index, x, gradient, is_full: batch.is_none(), eta, next });
        }
    }

    /// Brings `point` up to date with the iterate.
    fn evaluate(&mut self) -> Result<(), Error> {
        if self.point.x != *self.descent.x {
            self.point.x.copy_from_slice(&self.descent.x);
            self.point.evaluate(self.model, self.setting);
        }
        if self.point.is_finite() { Ok(()) } else { Err(Error::Diverged { step: self.descent.steps }) }
    }

    fn envelope(&mut self, rho: f64) -> Result<f64, Error> {
        let Point { x, gradient, .. } = &self.point;
        Ok(self.descent.kernels.envelope(x.into(), gradient.into(), rho)?)
    }

    fn judge(&mut self, rule: &mut StopRule, eta: f64) -> Option<Stop> {
        if self.options.steps.is_some() {
            return None;
        }
        let (Point { x, gradient, .. }, kernels) = (&self.point, &mut self.descent.kernels);
        rule.judge(self.model, self.setting, self.descent.steps, &self.point, || {
            // On huge data bfbe overflows even at the optimum, and then the other tests must decide.
            let bfbe = kernels.envelope(x.into(), gradient.into(), eta.recip());
            bfbe.ok().filter(|bfbe| bfbe.is_finite()).map_or(0.0, |bfbe| bfbe * eta / 2.0)
        })
    }

    fn watch(&mut self) -> Option<Stop> {
        if self.watched.elapsed() < WATCH_INTERVAL {
            return None;
        }
        let (Descent { steps, x, .. }, limit) = (&self.descent, self.limit());
        let flow = (self.watcher)(Progress { steps: *steps, limit, x, objective: self.point.objective });
        self.watched = Instant::now();
        flow.is_break().then_some(Stop::Interrupted)
    }

    /// The next step at which the trace wants a point; `u64::MAX` for none.
    fn trace_due(&self) -> u64 {
        let after = |last: &TracePoint| last.step + 1 + last.step / 32;
        if self.options.trace { self.trace.last().map_or(0, after) } else { u64::MAX }
    }

    fn add_trace_point(&mut self, schedule: Option<Schedule>) -> Result<(), Error> {
        let (step, rho) = (self.descent.steps, 3.0 * self.ell);
        // A backtracking step lowers Φ by at least bfbe(x, 3ℓ)/(6ℓ), which sums to the bound for η = 1/ℓ.
        let covered = match schedule {
            Some(schedule) => (schedule.size(0) <= 0.5 / self.ell).then_some(schedule),
            None => Some(Schedule::Constant(self.ell.recip())),
        };
        let bound =
            self.lambda0.zip(self.variance_bound()).zip(covered).map(|((lambda0, sigma2), schedule)| {
                Theorem1 { ell: self.ell, sigma2, lambda0 }.bound(schedule, step + 1)
            });
        let envelope = self.envelope(rho)?;
        let Point { x, gradient, objective, .. } = &self.point;
        let gradient_mapping = self.descent.kernels.gradient_mapping(x.into(), gradient.into(), rho)?;
        self.trace.push(TracePoint { step, objective: *objective, envelope, gradient_mapping, bound });
        Ok(())
    }

    fn finish(mut self, schedule: Option<Schedule>, stop: Stop) -> Result<Solution, Error> {
        self.evaluate()?;
        if self.options.trace {
            self.add_trace_point(schedule)?;
        }
        Ok(Solution {
            envelope: self.envelope(3.0 * self.ell)?,
            objective: self.model.value(&self.point.x) + self.setting.regulariser().value(&self.point.x),
            x: self.point.x,
            ell: self.ell,
            steps: self.descent.steps,
            stop,
            schedule,
            leaps: self.leaps,
            fallbacks: self.descent.kernels.fallbacks(),
            kept: self.keeper.finish(),
            trace: self.trace,
        })
    }
}
