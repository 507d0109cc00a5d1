//! When a run that was given no number of steps is over, and whether it has converged.
//!
//! Every test compares two quantities in the units of Φ, so none depends on the scale of the data.

use super::Stop;
use super::point::Point;
use super::second_order::{Decrement, Finding, SecondOrder};
use crate::geometry::{Domain, Setting};
use crate::problem::{HessianForm, Model, convex_gap};

/// A run has converged when about this share of Φ is left to gain.
const ACCURACY: f64 = 1e-9;

/// Φ has reached its lower bound when this share of its height at the default start is left: at once, or if it has
/// settled there. For least squares those are fits to 15 and to 13 digits.
const VANISHED: f64 = 1e-30;
const NEARLY_VANISHED: f64 = 1e-26;

/// A Φ that has fallen this far has no minimum, and only the end of `f64` would stop the run.
const BOTTOMLESS: f64 = -1e290;

/// A settled run whose gap stays large is on a plateau, and gets this many more windows to leave it.
const PATIENCE: u64 = 300;

pub(super) struct StopRule<'a> {
    model: &'a dyn Model,
    setting: &'a Setting,
    tolerance: f64,
    /// Φ at the default start.
    reference: f64,
    /// Whether the run has second-order steps and a measure of what is left, and so need not wait.
    is_brisk: bool,
    /// Φ when it last fell by more than is negligible, and the turn at which it did.
    best: f64,
    best_turn: u64,
}

impl<'a> StopRule<'a> {
    pub fn new(model: &'a dyn Model, setting: &'a Setting, tolerance: f64, reference: f64) -> Self {
        Self { model, setting, tolerance, reference, is_brisk: false, best: f64::INFINITY, best_turn: 0 }
    }

    pub fn brisk(self, is_brisk: bool) -> Self {
        Self { is_brisk, ..self }
    }

    /// Φ has settled when it has not fallen for this many turns. Where F is not convex a run lingers at a saddle point
    /// before it slides off.
    fn window(&self) -> u64 {
        let least = match (self.is_brisk, self.model.is_convex()) {
            (true, _) => 1,
            (false, true) => 6,
            (false, false) => 24,
        };
        least + self.best_turn / 8
    }

    /// What may be left to gain at a point that counts as converged.
    fn acceptable(&self, point: &Point) -> f64 {
        ACCURACY.max(1e4 * self.tolerance) * point.objective.abs()
    }

    /// Whether Φ is down to this share of its height at the default start.
    fn is_down_to(&self, point: &Point, share: f64) -> bool {
        self.model.lower_bound().is_some_and(|bound| {
            (-point.noise()..=share * (self.reference - bound)).contains(&(point.objective - bound))
        })
    }

    fn has_vanished(&self, point: &Point, share: f64) -> bool {
        self.is_down_to(point, share) && self.model.fits_every_part(&point.x, 10.0 * share.sqrt())
    }

    /// Notes whether Φ is lower than ever by more than is `negligible`.
    fn note_fall(&mut self, turn: u64, point: &Point, negligible: f64) -> bool {
        let has_fallen = point.objective < self.best - negligible;
        if has_fallen {
            (self.best, self.best_turn) = (point.objective, turn);
        }
        has_fallen
    }

    /// Whether a Newton step that left this `decrement` ends the run at once.
    pub fn is_met_by(&self, point: &Point, decrement: Decrement) -> bool {
        self.model.is_convex() && !decrement.is_in_doubt && decrement.gain <= self.acceptable(point)
    }

    /// Judges the iterate after `turn` steps or epochs. `promise` gives bfbe(x, ρ)/(2ρ) for the step size 1/ρ in use.
    /// The `second_order` steps of a run that takes them may still move the iterate on.
    pub fn judge(
        &mut self,
        turn: u64,
        point: &mut Point,
        second_order: Option<&mut SecondOrder>,
        promise: impl FnOnce(&Point) -> f64,
    ) -> Option<Stop> {
        if point.objective < BOTTOMLESS && self.reference > BOTTOMLESS / 1e10 {
            return Some(Stop::Diverged);
        }
        let negligible = point.negligible(self.tolerance);
        self.note_fall(turn, point, negligible);
        let (idle, window) = (turn - self.best_turn, self.window());
        let is_spent =
            self.is_brisk && second_order.as_ref().is_some_and(|second_order| second_order.is_spent);
        let is_settled = idle >= window || is_spent;
        let is_on_simplices = matches!(self.setting.domain(), Domain::Simplices(_));
        let own_gap = self.model.optimality_gap(&point.x, &point.gradient);
        let has_vanished = |point: &Point, share| own_gap.is_none() && self.has_vanished(point, share);
        let gap = own_gap.or_else(|| (is_on_simplices || is_settled).then(|| self.convex_gap(point))?);
        if gap.is_some_and(|gap| gap <= negligible.min(self.acceptable(point)))
            || has_vanished(point, VANISHED)
        {
            return Some(Stop::Converged);
        }
        // At the limit of rounding a step promises more than it can deliver, for ever.
        if !is_settled || (promise(point) > negligible && (second_order.is_none() || idle < 8 * window)) {
            return None;
        }
        if gap.is_some_and(|gap| gap <= self.acceptable(point)) || has_vanished(point, NEARLY_VANISHED) {
            return Some(Stop::Converged);
        }
        let (ample, may_go_on) = (self.acceptable(point).max(1e4 * point.noise()), second_order.is_some());
        let is_proved =
            |point: &Point| self.convex_gap(point).is_some_and(|gap| gap <= self.acceptable(point));
        let (finding, gain) = match second_order {
            Some(second_order) => match second_order.examine(point, is_proved) {
                // Where Φ is noisier than it says, a mirror step raises it each time, and winning that back is no progress.
                _ if self.note_fall(turn, point, negligible) => return None,
                finding => (finding, 0.0),
            },
            None if gap.is_some() && !self.has_hessian() => (Finding::Nothing, 0.0),
            None => {
                let (mut copy, mut second_order) =
                    (point.clone(), SecondOrder::new(self.model, self.setting, point));
                let mut findings = (0..PATIENCE)
                    .map(|_| (second_order.examine(&mut copy, is_proved), point.objective - copy.objective));
                let is_final = |&(finding, gain): &_| !matches!(finding, Finding::Unfinished) || gain > ample;
                findings.find(is_final).unwrap_or((Finding::Unfinished, 0.0))
            }
        };
        let acceptable = self.acceptable(point);
        // Where Φ may pass through zero, as a portfolio's does, it has only the digits of its terms.
        let is_loss = self.model.lower_bound() == Some(0.0);
        let floor = if is_loss { 0.0 } else { point.noise() };
        let cap = if is_loss && own_gap.is_none() { 100.0 * point.objective } else { f64::INFINITY };
        let is_small = |decrement: Decrement| !decrement.is_in_doubt && decrement.gain <= acceptable + floor;
        let sees_enough = || self.model.blind_spot() <= 1e6 * acceptable;
        let is_converged = match (finding, gap) {
            // Mirror steps alone can crawl so slowly along a flat direction that they seem to have settled.
            _ if gain > ample => return Some(Stop::Stalled),
            (Finding::Proof, _) => true,
            (Finding::Decrement(decrement), _) => is_small(decrement),
            (_, Some(gap)) if gap <= ACCURACY * point.magnitude.min(cap) => true,
            (_, Some(_)) if own_gap.is_some() || self.has_simplex(point) => {
                return (idle > PATIENCE * window).then_some(Stop::Stalled);
            }
            (Finding::Unfinished, _) if may_go_on && idle <= PATIENCE * window => return None,
            (Finding::Unfinished, _) => false,
            (Finding::Partial(decrement), _) => decrement.is_some_and(is_small) && sees_enough(),
            // A proposal has only the digits of the largest part of the data.
            (Finding::Proposal, _) => point.noise() <= 32.0 * acceptable && !self.is_down_to(point, VANISHED),
            (Finding::Nothing, _) => sees_enough(),
        };
        Some(if is_converged { Stop::Converged } else { Stop::IllConditioned })
    }

    fn has_hessian(&self) -> bool {
        self.model.hessian_cost(1, HessianForm::Matrix).is_some()
    }

    /// There a tangent's gap comes down with the error. Elsewhere it may be many times too large.
    fn has_simplex(&self, point: &Point) -> bool {
        self.setting.blocks(point.x.len()).any(|(_, block)| matches!(block.domain(), Domain::Simplices(_)))
    }

    fn convex_gap(&self, point: &Point) -> Option<f64> {
        let excess = self.model.lower_bound().map(|bound| point.objective - bound);
        self.model
            .is_convex()
            .then(|| convex_gap(self.model, self.setting, &point.x, &point.gradient, excess))?
    }
}
