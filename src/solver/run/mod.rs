//! A whole run: from a model and options to a solution.

mod narrowing;
mod stepping;

use std::mem;
use std::ops::ControlFlow;
use std::time::{Duration, Instant};

use rand::SeedableRng;

use super::backtracking::Backtracking;
use super::point::Point;
use super::record::Keeper;
use super::second_order::{COSTLY, Face, SecondOrder};
use super::stop::StopRule;
use super::{
    Descent, Options, Progress, Schedule, Solution, SolverError, Step, StepRule, Stop, Theorem1, TracePoint,
};
use crate::geometry::{Domain, Setting};
use crate::number::vector;
use crate::problem::{HessianForm, Model, Random};

/// The most steps of a run that was given no number; a stochastic run may also take so many passes, by a
/// schedule or by the adaptive rule.
const STEP_LIMIT: u64 = 100_000;
const PASS_LIMITS: (u64, u64) = (100, 1000);

/// Second-order steps begin after this many mirror steps, or once those make no progress. Where F is not convex they
/// wait three times as long, so that the mirror steps choose the basin. Otherwise a costly model takes only one.
const PLAIN_STEPS: u64 = 10;

/// The most steps spent on the convex relaxation that gives a start.
const RELAXATION_STEPS: u64 = 100;

/// The time between two calls of a watcher.
const WATCH_INTERVAL: Duration = Duration::from_millis(50);

/// Minimises Φ = F + r over the setting's domain.
pub fn solve(model: &dyn Model, setting: &Setting, options: &Options) -> Result<Solution, SolverError> {
    solve_watched(model, setting, options, &mut |_| ControlFlow::Continue(()))
}

/// [`solve`], calling `watcher` about twenty times a second. It may end the run, and changes nothing else.
pub fn solve_watched(
    model: &dyn Model,
    setting: &Setting,
    options: &Options,
    watcher: &mut dyn FnMut(Progress) -> ControlFlow<()>,
) -> Result<Solution, SolverError> {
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
    may_narrow: bool,
    keeper: Keeper,
    trace: Vec<TracePoint>,
}

impl<'a> Run<'a> {
    fn new(
        model: &'a dyn Model,
        setting: &'a Setting,
        options: &'a Options,
        watcher: &'a mut dyn FnMut(Progress) -> ControlFlow<()>,
    ) -> Result<Self, SolverError> {
        if !(0.0..1.0).contains(&options.tolerance) {
            return Err(SolverError::Tolerance(options.tolerance));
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
            return Err(SolverError::Smoothness(ell));
        }
        let mut random = Random::seed_from_u64(options.seed);
        let may_jump = options.may_jump_ahead() && model.has_one_basin() && model.cost() > COSTLY;
        let head_start = may_jump.then(|| model.head_start()).flatten();
        let second_order_steps = u64::from(head_start.is_some());
        let own_start = head_start.unwrap_or_else(|| model.start(setting, &mut random));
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
            return Err(SolverError::StartLength { given: start.len(), dim: model.dim() });
        }
        let run = Self::at(model, setting, options, watcher, ell, start)?;
        let reference = reference.filter(|reference| reference.is_finite()).unwrap_or(run.reference);
        Ok(Self { is_interrupted, random, reference, second_order_steps, ..run })
    }

    /// A run from `start`, for a valid `ell`.
    fn at(
        model: &'a dyn Model,
        setting: &'a Setting,
        options: &'a Options,
        watcher: &'a mut dyn FnMut(Progress) -> ControlFlow<()>,
        ell: f64,
        start: Vec<f64>,
    ) -> Result<Self, SolverError> {
        let descent = Descent::new(setting, start)?;
        let point = Point::new(model, setting, descent.x());
        if !point.is_finite() {
            return Err(SolverError::NotFiniteAtStart);
        }
        let may_narrow = options.second_order && options.steps.is_none() && model.is_convex();
        Ok(Self {
            model,
            setting,
            options,
            watcher,
            watched: Instant::now(),
            is_interrupted: false,
            ell,
            random: Random::seed_from_u64(options.seed),
            descent,
            lambda0: model.lower_bound().map(|bound| 2.0 * (point.objective - bound).max(0.0)),
            first: point.objective,
            reference: point.objective,
            first_envelope: f64::INFINITY,
            point,
            second_order_steps: 0,
            may_narrow: may_narrow && Face::fits(setting, model.dim()),
            keeper: Keeper::new(options.keep, options.steps),
            trace: Vec::new(),
        })
    }

    /// The steps that cost as much as one full gradient.
    fn pass(&self) -> u64 {
        self.options.batch.map_or(1, |batch| self.model.records().div_ceil(batch.get()).max(1) as u64)
    }

    fn limit(&self) -> u64 {
        let is_adaptive = self.options.rule.is_none_or(|rule| rule == StepRule::Adaptive);
        let passes = if is_adaptive { PASS_LIMITS.1 } else { PASS_LIMITS.0 };
        self.options.steps.unwrap_or(STEP_LIMIT.max(passes * self.pass()))
    }

    fn stop_at_limit(&self) -> Stop {
        if self.options.steps.is_some() { Stop::Finished } else { Stop::StepLimit }
    }

    fn stop_rule(&self) -> StopRule<'a> {
        StopRule::new(self.model, self.setting, self.options.tolerance, self.reference)
    }

    fn backtrack(&mut self, limit: u64) -> Result<Stop, SolverError> {
        let (model, options) = (self.model, self.options);
        let mut search = Backtracking::new(self.ell, &self.point);
        let mut second_order =
            options.second_order.then(|| SecondOrder::new(model, self.setting, &self.point));
        let has_measure = model.hessian_cost(1, HessianForm::Matrix).is_some()
            || model.optimality_gap(&self.point.x, &self.point.gradient).is_some();
        let is_brisk = options.second_order && model.has_one_basin() && has_measure;
        let mut rule = self.stop_rule().brisk(is_brisk);
        let plain_steps = match (model.has_one_basin(), model.cost() > COSTLY) {
            (true, true) => 1,
            (true, false) => PLAIN_STEPS,
            (false, _) => 3 * PLAIN_STEPS,
        };
        let mut is_slow = false;
        if self.second_order_steps > 0 {
            search.skip_search();
        }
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
                return Err(SolverError::Diverged { step: self.descent.steps });
            }
            is_slow |= index + 1 >= plain_steps || search.is_exhausted();
            let narrowed = if is_slow { self.narrow()? } else { None };
            let stop = narrowed.and_then(|flow| flow.break_value()).or_else(|| {
                let negligible = self.point.negligible(options.tolerance);
                let moving = second_order.as_mut().filter(|_| is_slow && narrowed.is_none());
                let decrement = moving
                    .and_then(|second_order| second_order.advance(&search.next, &mut self.point, negligible));
                if options.steps.is_none() && decrement.is_some_and(|left| rule.is_met_by(&self.point, left))
                {
                    return Some(Stop::Converged);
                }
                self.judge(&mut rule, index + 1, eta, second_order.as_mut())
            });
            self.second_order_steps +=
                second_order.as_mut().map_or(0, |second_order| mem::take(&mut second_order.count));
            self.descent.x.copy_from_slice(&self.point.x);
            if let Some(stop) = stop.or_else(|| self.watch()) {
                return Ok(stop);
            }
        }
        Ok(self.stop_at_limit())
    }

    /// Brings `point` up to date with the iterate.
    fn evaluate(&mut self) -> Result<(), SolverError> {
        if self.point.x != *self.descent.x {
            self.point.x.copy_from_slice(&self.descent.x);
            self.point.evaluate(self.model, self.setting);
        }
        if self.point.is_finite() { Ok(()) } else { Err(SolverError::Diverged { step: self.descent.steps }) }
    }

    fn envelope(&mut self, rho: f64) -> Result<f64, SolverError> {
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

    fn add_trace_point(&mut self, schedule: Option<Schedule>) -> Result<(), SolverError> {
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

    /// Whether the steps have led away from the optimum, to a point with this bfbe.
    fn has_diverged(&self, envelope: f64) -> bool {
        let (Point { x, objective, .. }, noise) = (&self.point, 16.0 * self.point.noise());
        let rise = objective - self.first;
        if self.options.batch.is_some() {
            // Noise alone can end above a good start, but not twice as far up as the default one.
            let start = self.first.max(self.reference);
            let height = self.model.lower_bound().map_or(start.abs(), |bound| start - bound);
            return objective - noise > start + height;
        }
        // A stable step lowers Φ. Where a huge term hides a rise, a slope far above its rounding still shows it.
        let is_steeper = envelope > 100.0 * self.first_envelope
            && envelope.sqrt() / self.ell > 1e-6 * vector::largest_magnitude(x);
        rise > noise + 1e-6 * (self.reference - self.first).abs()
            || (rise >= -noise && is_steeper && self.model.is_convex())
    }

    fn finish(mut self, schedule: Option<Schedule>, stop: Stop) -> Result<Solution, SolverError> {
        self.evaluate()?;
        if self.options.trace {
            self.add_trace_point(schedule)?;
        }
        let envelope = self.envelope(3.0 * self.ell)?;
        let stop = match stop {
            Stop::Interrupted => stop,
            _ if self.has_diverged(envelope) => Stop::Diverged,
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
