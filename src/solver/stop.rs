//! When a run that was given no number of steps is over.
//!
//! Every test compares two quantities in the units of Φ, so none depends on the scale of the data.

use super::Stop;
use super::leap::Leaper;
use super::point::Point;
use crate::geometry::{Domain, Setting};
use crate::problem::{Model, tangent_gap};

/// Where there is a bound on Φ − Φ*, a run has not converged while it exceeds this share of Φ's magnitude.
const GAP: f64 = 1e-9;

/// Φ has reached its lower bound when this share of the start's distance from it is left.
const VANISHED: f64 = 1e-24;

/// Φ has settled when it has not fallen for this many steps, and an eighth of the run. Where F is not convex it takes
/// four times as many, since a run lingers at a saddle point before it slides off.
const WINDOW: u64 = 6;

/// A settled run whose gap stays large is on a plateau, and gets this many more windows to leave it.
const PATIENCE: u64 = 300;

#[derive(Debug)]
pub(super) struct StopRule {
    tolerance: f64,
    /// Whether the run takes leaps.
    has_leaps: bool,
    first: f64,
    /// Φ when it last fell by more than is negligible, and the step at which it did.
    best: f64,
    best_step: u64,
}

impl StopRule {
    pub fn new(tolerance: f64, has_leaps: bool, start: &Point) -> Self {
        Self { tolerance, has_leaps, first: start.objective, best: start.objective, best_step: 0 }
    }

    /// A change in Φ that does not count.
    fn negligible(&self, point: &Point) -> f64 {
        point.noise().max(self.tolerance * point.objective.abs())
    }

    /// Judges the iterate after `step` steps. `promise` gives bfbe(x, ρ)/(2ρ) for the step size 1/ρ in use.
    pub fn judge(
        &mut self,
        model: &dyn Model,
        setting: &Setting,
        step: u64,
        point: &Point,
        promise: impl FnOnce() -> f64,
    ) -> Option<Stop> {
        let negligible = self.negligible(point);
        if point.objective < self.best - negligible {
            (self.best, self.best_step) = (point.objective, step);
        }
        let gap = model.optimality_gap(&point.x, &point.gradient).or_else(|| {
            let is_tight = model.is_convex() && matches!(setting.domain(), Domain::Simplices(_));
            is_tight.then(|| tangent_gap(setting, &point.x, &point.gradient, None))?
        });
        let has_vanished = |bound| point.objective - bound <= VANISHED * (self.first - bound);
        if gap.is_some_and(|gap| gap <= negligible) || model.lower_bound().is_some_and(has_vanished) {
            return Some(Stop::Converged);
        }
        let (idle, window) =
            (step - self.best_step, WINDOW * if model.is_convex() { 1 } else { 4 } + self.best_step / 8);
        if idle < window || promise() > negligible {
            None
        } else if gap.is_none_or(|gap| gap <= GAP * point.magnitude) {
            // Mirror steps alone can crawl so slowly along a flat direction that they seem to have settled.
            let is_crawling = !self.has_leaps && gain_by_leaps(model, setting, point) > 1e4 * negligible;
            Some(if is_crawling { Stop::Stalled } else { Stop::Converged })
        } else {
            (idle > PATIENCE * window).then_some(Stop::Stalled)
        }
    }
}

/// By how much some leaps from a copy of `point` lower Φ.
fn gain_by_leaps(model: &dyn Model, setting: &Setting, point: &Point) -> f64 {
    let mut probe = point.clone();
    if let Some(mut leaper) = Leaper::new(setting, point) {
        (0..2 * WINDOW).for_each(|_| leaper.advance(model, setting, &mut probe));
    }
    point.objective - probe.objective
}
