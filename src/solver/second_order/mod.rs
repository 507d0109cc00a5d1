//! Second-order steps between the mirror steps.
//!
//! The steps that a first-order method needs grow with the condition number, which for unscaled features is often
//! 10¹⁰ or more. A second-order step moves on from the result of a mirror step to a point where Φ is lower still, so
//! the descent that the mirror step guarantees stands. It is the model's own proposal, a Newton step where the
//! Hessian is affordable, and otherwise a quasi-Newton step.

mod active_set;
mod face;
mod memory;
mod metric;
mod newton;
mod quadratic;
mod quasi_newton;
mod working_set;

pub(super) use face::Face;
pub(super) use newton::Decrement;
use newton::Newton;
use quasi_newton::QuasiNewton;
pub(super) use working_set::WorkingSet;

use super::backoff::Backoff;
use super::point::Point;
use crate::geometry::Setting;
use crate::problem::Model;

/// The most proposals or Newton steps between two mirror steps.
const IN_A_ROW: usize = 8;

/// The quasi-Newton steps of an examination.
const POLISH: usize = 36;

/// About the evaluations that a mirror step takes, with those that failed searches waste.
const EVALUATIONS: f64 = 3.0;

/// A Newton step is cheap if it costs this many evaluations, or [`TRIFLE`].
const CHEAP: f64 = 20.0;

/// About a millisecond, in the units of [`Model::cost`].
const TRIFLE: f64 = 3e6;

/// A model whose evaluations cost more than this takes few mirror steps, which gain less for the same work.
pub(super) const COSTLY: f64 = 5e5;

/// What a last, thorough search found out about a point.
#[derive(Clone, Copy, Debug)]
pub(super) enum Finding {
    /// A bound on what is left to gain has come down far enough.
    Proof,
    /// What a Newton step has left to gain.
    Decrement(Decrement),
    /// The slope has not yet come down to its rounding, so it may still hide a flat direction.
    Unfinished,
    /// The same among the most suspect variables, since all of them cost too much; `None` if even that failed.
    Partial(Option<Decrement>),
    /// The point is at least as good as the model's own proposal.
    Proposal,
    /// The model offers neither.
    Nothing,
}

pub(super) struct SecondOrder<'a> {
    model: &'a dyn Model,
    setting: &'a Setting,
    /// `None` on a product of simplices, as is `quasi_newton`.
    newton: Option<Newton<'a>>,
    quasi_newton: Option<QuasiNewton>,
    proposals: Backoff,
    /// The work of the other steps since the last Newton step. A costly one waits until they have cost as much, so
    /// a run takes at most about twice as long as the better of the two methods would.
    credit: f64,
    /// The steps taken, of all three kinds, since the run last collected them.
    pub count: u64,
    /// Whether the last of them was a quasi-Newton step that found next to nothing to gain.
    pub is_spent: bool,
}

impl<'a> SecondOrder<'a> {
    pub fn new(model: &'a dyn Model, setting: &'a Setting, start: &Point) -> Self {
        let fits = Face::fits(setting, model.dim());
        Self {
            model,
            setting,
            newton: fits.then(|| Newton::new(model, setting)).flatten(),
            quasi_newton: fits.then(|| QuasiNewton::new(start)),
            proposals: Backoff::default(),
            credit: 0.0,
            count: 0,
            is_spent: false,
        }
    }

    /// Moves `here` on, where a mirror step from `before` has led. Returns the decrement, if Newton steps have brought it
    /// down to `negligible`.
    pub fn advance(&mut self, before: &Point, here: &mut Point, negligible: f64) -> Option<Decrement> {
        if let Some(quasi_newton) = &mut self.quasi_newton {
            quasi_newton.begin_with(self.setting, before, here);
        }
        self.is_spent = false;
        let model = self.model;
        let gap = |here: &Point| model.optimality_gap(&here.x, &here.gradient);
        if gap(here).is_some_and(|gap| gap <= negligible) {
            return None;
        }
        if !self.proposals.is_waiting() && self.take_proposal(here) == Some(true) {
            let is_far = |here: &Point| gap(here) > Some(here.noise().max(negligible));
            let mut left = IN_A_ROW;
            while left > 1 && is_far(here) && self.take_proposal(here) == Some(true) {
                left -= 1;
            }
            return None;
        }
        let (cost, mut has_moved) = (self.model.cost(), false);
        self.credit += EVALUATIONS * cost;
        for _ in 0..if self.model.is_convex() { IN_A_ROW } else { 1 } {
            let budget = self.credit + (CHEAP * cost).max(TRIFLE);
            let Some(step) = self.newton.as_mut().and_then(|newton| newton.step(here, budget)) else { break };
            (self.credit, has_moved) = (0.0, step.has_moved);
            self.count += u64::from(step.has_moved);
            match step.decrement {
                Some(decrement) if decrement.gain <= negligible.min(here.negligible(1e-9)) => {
                    return Some(decrement);
                }
                Some(_) if !has_moved => break,
                _ => {}
            }
        }
        if !(has_moved && self.model.is_convex()) {
            self.take_quasi_newton_steps(here, negligible);
        }
        None
    }

    /// Spares no cost to move `here` on, or to learn why it cannot be moved, until a point `is_proved` good enough.
    pub fn examine(&mut self, here: &mut Point, is_proved: impl Fn(&Point) -> bool) -> Finding {
        if self.take_proposal(here).is_some() {
            return Finding::Proposal;
        }
        // The cheaper goes first. On sparse data with dependent columns, a Newton step costs thousands of evaluations.
        let modest = (POLISH as f64 * self.model.cost()).max(TRIFLE);
        if let Some(decrement) = self.newton.as_mut().and_then(|newton| newton.examine(here, Some(modest))) {
            return Finding::Decrement(decrement);
        }
        let polished = self.polish(here, is_proved);
        if let Some(Finding::Proof) = polished {
            return Finding::Proof;
        }
        let Some(newton) = &mut self.newton else { return Finding::Nothing };
        if let Some(decrement) = newton.examine(here, None) {
            return Finding::Decrement(decrement);
        }
        let decrement = newton.examine_suspects(here);
        // Where F is not convex, a stationary point is all that is promised.
        let may_hide_more = self.model.is_convex() && decrement.is_some_and(|left| !left.is_in_doubt);
        polished.filter(|_| may_hide_more).unwrap_or(Finding::Partial(decrement))
    }

    /// Takes quasi-Newton steps whether they gain or not. Once the slope along the stiff directions is gone, a flat one
    /// shows, as of two columns that nearly agree. `None` if no more can be learnt this way.
    fn polish(&mut self, here: &mut Point, is_proved: impl Fn(&Point) -> bool) -> Option<Finding> {
        let quasi_newton = self.quasi_newton.as_mut()?;
        quasi_newton.stop_waiting();
        let was_level = quasi_newton.is_level(self.model, self.setting, here);
        for step in 1..=POLISH {
            // A step that fails forgets what it had learnt, and the next goes straight downhill.
            (0..2).find(|_| quasi_newton.step(self.model, self.setting, here))?;
            self.count += 1;
            // With an intercept, asking costs two evaluations.
            if (step <= 2 || step % 2 == 0) && is_proved(here) {
                return Some(Finding::Proof);
            }
        }
        // A good preconditioner magnifies rounding, so that steps go on succeeding with nothing to gain.
        let is_level = was_level && quasi_newton.is_level(self.model, self.setting, here);
        (!is_level).then_some(Finding::Unfinished)
    }

    fn take_quasi_newton_steps(&mut self, here: &mut Point, negligible: f64) {
        if let Some(quasi_newton) = &mut self.quasi_newton {
            let (count, is_spent) = quasi_newton.advance(self.model, self.setting, here, negligible);
            (self.count, self.is_spent) = (self.count + count, is_spent);
            self.credit += count as f64 * self.model.cost();
        }
    }

    /// Whether the model's proposal was taken; `None` if it has none.
    fn take_proposal(&mut self, here: &mut Point) -> Option<bool> {
        let mut x = self.model.proposal(self.setting, &here.x)?;
        self.setting.floor(&mut x);
        let there = Point::new(self.model, self.setting, &x);
        let gap = |point: &Point| self.model.optimality_gap(&point.x, &point.gradient);
        let is_tied = there.objective <= here.objective + here.noise();
        let is_better = there.objective < here.objective || (is_tied && gap(&there) < gap(here));
        if is_better && there.is_finite() {
            (*here, self.count) = (there, self.count + 1);
            self.proposals.succeed();
            return Some(true);
        }
        self.proposals.fail();
        Some(false)
    }
}
