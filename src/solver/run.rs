//! A whole run: from a model and options to a solution.

use std::mem;
use std::num::NonZeroUsize;
use std::ops::ControlFlow;
use std::time::{Duration, Instant};

use rand::SeedableRng;

use super::adaptive::Adaptive;
use super::backtracking::Backtracking;
use super::point::Point;
use super::record::Keeper;
use super::second_order::SecondOrder;
use super::stop::StopRule;
use super::{
    Descent, Error, Options, Progress, Schedule, Solution, Step, StepRule, Stop, Theorem1, TracePoint,
};
use crate::geometry::{Domain, Setting};
use crate::number::vector;
use crate::problem::{HessianForm, Model, Random};

/// The most steps of a run that was given no number; a stochastic run may also take [`EPOCH_LIMIT`] passes.
const STEP_LIMIT: u64 = 100_000;
const EPOCH_LIMIT: u64 = 1000;

/// Second-order steps begin after this many mirror steps, or once those make no progress. Where F is not convex they
/// wait three times as long, so that the mirror steps choose the basin.
const PLAIN_STEPS: u64 = 10;

/// They begin at once where one evaluation costs more than this, and the basin does not matter.
const COSTLY: f64 = 5e5;

/// The most steps spent on the convex relaxation that gives a start.
const RELAXATION_STEPS: u64 = 100;

/// The time between two calls of a watcher.
const WATCH_INTERVAL: Duration = Duration::from_millis(50);

/// About the arithmetic operations between two looks at the clock.
const STRETCH_WORK: usize = 1 << 18;

/// A batch with more draws than this is drawn in pieces, with a look at the clock between them.
const PIECE: NonZeroUsize = NonZeroUsize::new(1 << 12).unwrap();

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
    let setting = &model.fitted(setting).unwrap_or_else(|| setting.clone());
    let mut run = Run::new(model, setting, options, watcher)?;
    let schedule = run.schedule()?;
    let stop = match (schedule, options.batch) {
        _ if run.is_interrupted => Stop::Interrupted,
        (Some(schedule), _) => run.follow(schedule)?,
        (None, Some(_)) => run.adapt()?,
        (None, None) => run.backtrack(run.limit())?,
    };
    run.finish(schedule, stop)
}

struct Run<'a> {
    model: &'a dyn Model,
    setting: &'a Setting,
    options: &'a Options,
    watcher: &'a mut dyn FnMut(Progress) -> ControlFlow<()>,
    watched: Instant,
    is_interrupted: bool,
    ell: f64,
    random: Random,
    descent: Descent,
    /// The iterate at which Φ was last evaluated.
    point: Point,
    /// Twice the start's distance from the model's lower bound, which bounds λ₀.
    lambda0: Option<f64>,
    /// Φ at the start, and at the model's own start.
    first: f64,
    reference: f64,
    /// bfbe at the start of a run with full gradients and steps of a fixed size.
    first_envelope: f64,
    second_order_steps: u64,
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
        let own_start = model.start(setting, &mut random);
        let relaxation = options.start.is_none().then(|| model.relaxation()).flatten();
        let is_elsewhere = options.start.is_some() || relaxation.is_some();
        let reference = is_elsewhere.then(|| Point::new(model, setting, &own_start).objective);
        let (mut start, mut is_interrupted) = (options.start.clone().unwrap_or(own_start), false);
        if let Some(relaxation) = relaxation {
            let options = Options::default();
            let mut run = Run::new(&*relaxation, setting, &options, watcher)?;
            is_interrupted = run.backtrack(RELAXATION_STEPS)? == Stop::Interrupted;
            start = run.point.x;
        }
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
            is_interrupted,
            ell,
            random,
            descent,
            lambda0: model.lower_bound().map(|bound| 2.0 * (point.objective - bound).max(0.0)),
            first: point.objective,
            reference: reference.filter(|reference| reference.is_finite()).unwrap_or(point.objective),
            first_envelope: f64::INFINITY,
            point,
            second_order_steps: 0,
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

    /// The step sizes of the rule; `None` if it finds them as it goes.
    fn schedule(&mut self) -> Result<Option<Schedule>, Error> {
        let safe = 0.5 / self.ell;
        Ok(match (self.options.rule, self.options.batch) {
            (None | Some(StepRule::Backtracking), None) => None,
            (Some(StepRule::Backtracking), Some(_)) => {
                return Err(Error::Rule { rule: "backtracking", requirement: "full gradients" });
            }
            (None | Some(StepRule::Adaptive), Some(_)) => None,
            (Some(StepRule::Adaptive), None) => {
                return Err(Error::Rule { rule: "adaptive", requirement: "a batch" });
            }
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
            self.model.sample_gradient(&self.point.x, batch.min(PIECE), &mut self.random, noise);
            noise.iter_mut().zip(&self.point.gradient).for_each(|(sample, mean)| *sample -= mean);
            norm.dual_of(noise).powi(2)
        });
        squares.sum::<f64>() / f64::from(DRAWS) * (batch.min(PIECE).get() as f64 / batch.get() as f64)
    }

    fn stop_rule(&self) -> StopRule<'a> {
        StopRule::new(self.model, self.setting, self.options.tolerance, self.reference)
    }

    fn backtrack(&mut self, limit: u64) -> Result<Stop, Error> {
        let (model, options) = (self.model, self.options);
        let mut search = Backtracking::new(self.ell, &self.point);
        let mut second_order =
            options.second_order.then(|| SecondOrder::new(model, self.setting, &self.point));
        let has_measure = model.hessian_cost(1, HessianForm::Matrix).is_some()
            || model.optimality_gap(&self.point.x, &self.point.gradient).is_some();
        let is_brisk = options.second_order && model.has_one_basin() && has_measure;
        let mut rule = if is_brisk { self.stop_rule().brisk() } else { self.stop_rule() };
        let plain_steps = match (model.has_one_basin(), model.cost() > COSTLY) {
            (true, true) => 1,
            (true, false) => PLAIN_STEPS,
            (false, _) => 3 * PLAIN_STEPS,
        };
        let mut is_slow = false;
        while self.descent.steps < limit {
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
            let negligible = self.point.negligible(options.tolerance);
            let moving = second_order.as_mut().filter(|_| is_slow);
            let decrement = moving.and_then(|second_order| second_order.advance(&mut self.point, negligible));
            let stop = if options.steps.is_none()
                && decrement.is_some_and(|left| rule.is_met_by(&self.point, left))
            {
                Some(Stop::Converged)
            } else {
                self.judge(&mut rule, index + 1, eta, second_order.as_mut())
            };
            self.second_order_steps = second_order.as_ref().map_or(0, |second_order| second_order.count);
            self.descent.x.copy_from_slice(&self.point.x);
            if let Some(stop) = stop.or_else(|| self.watch()) {
                return Ok(stop);
            }
        }
        Ok(self.stop_at_limit())
    }

    /// Takes steps of the sizes that `schedule` fixes.
    fn follow(&mut self, schedule: Schedule) -> Result<Stop, Error> {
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
            let checkpoint = index.saturating_add((8 * self.epoch()).max(index / 16));
            self.step_until(limit.min(checkpoint), schedule, None)?;
            if self.is_interrupted {
                return Ok(Stop::Interrupted);
            }
        }
    }

    /// Takes epochs of the adaptive rule, each of which draws half as many records as there are.
    fn adapt(&mut self) -> Result<Stop, Error> {
        let (limit, length, mut rule) = (self.limit(), (self.epoch() / 2).max(4), self.stop_rule());
        let mut adaptive = Adaptive::new(&self.point, 0.5 / self.ell);
        while self.descent.steps < limit {
            let (index, schedule) = (self.descent.steps, Schedule::Constant(adaptive.eta));
            match self
                .step_until(limit.min(index + length), schedule, Some(&mut adaptive))
                .and_then(|()| self.evaluate())
            {
                // An overflow is a bad epoch like any other.
                Err(Error::Diverged { .. }) if self.descent.steps > index => self.point.objective = f64::NAN,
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
    ) -> Result<(), Error> {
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

    fn judge(
        &mut self,
        rule: &mut StopRule,
        turn: u64,
        eta: f64,
        second_order: Option<&mut SecondOrder>,
    ) -> Option<Stop> {
        if self.options.steps.is_some() {
            return None;
        }
        let kernels = &mut self.descent.kernels;
        rule.judge(turn, &mut self.point, second_order, |Point { x, gradient, .. }| {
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
        self.is_interrupted = flow.is_break();
        self.is_interrupted.then_some(Stop::Interrupted)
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
            None => self.options.batch.is_none().then_some(Schedule::Constant(self.ell.recip())),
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

    /// Whether steps of a fixed size have led away from the optimum.
    fn has_diverged(&self, envelope: f64) -> bool {
        let (objective, noise) = (self.point.objective, 16.0 * self.point.noise());
        if self.options.batch.is_some() {
            // Noise alone can end above a good start, but not twice as far up as the default one.
            let start = self.first.max(self.reference);
            return objective - noise
                > start + self.model.lower_bound().map_or(start.abs(), |bound| start - bound);
        }
        // A stable step lowers Φ. Where a huge term hides a rise, the slope still shows it.
        let is_steeper = self.model.is_convex() && envelope > 100.0 * self.first_envelope;
        objective - noise > self.first
            || (is_steeper && objective + noise >= self.first && self.has_moved_far(envelope))
    }

    /// Whether a step of 1/ℓ would move the iterate by more than its rounding.
    fn has_moved_far(&self, envelope: f64) -> bool {
        envelope.sqrt() / self.ell > 1e-6 * vector::largest_magnitude(&self.point.x)
    }

    fn finish(mut self, schedule: Option<Schedule>, stop: Stop) -> Result<Solution, Error> {
        self.evaluate()?;
        if self.options.trace {
            self.add_trace_point(schedule)?;
        }
        let envelope = self.envelope(3.0 * self.ell)?;
        let stop = match stop {
            Stop::Interrupted => stop,
            _ if schedule.is_some_and(|schedule| schedule.size(0) > 0.5 / self.ell)
                && self.has_diverged(envelope) =>
            {
                Stop::Diverged
            }
            Stop::Finished => stop,
            _ if self.model.is_separable(self.setting, &self.point.x) => Stop::Separable,
            _ => stop,
        };
        Ok(Solution {
            envelope,
            objective: self.model.value(&self.point.x) + self.setting.regulariser().value(&self.point.x),
            x: self.point.x,
            ell: self.ell,
            steps: self.descent.steps,
            stop,
            schedule,
            second_order_steps: self.second_order_steps,
            fallbacks: self.descent.kernels.fallbacks(),
            kept: self.keeper.finish(),
            trace: self.trace,
        })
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
