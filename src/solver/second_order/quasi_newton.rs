//! Quasi-Newton steps: two-metric projected L-BFGS (Bertsekas 1982) on the face of the domain that the iterate lies in.

use std::mem;

use super::COSTLY;
use super::face::{Face, refill};
use super::memory::Memory;
use super::metric::Metric;
use crate::geometry::Setting;
use crate::number::vector;
use crate::problem::{Model, stiffened};
use crate::solver::backoff::Backoff;
use crate::solver::point::Point;

/// The most steps between two mirror steps. A costly model takes more, up to about a tenth of a second of them.
const IN_A_ROW: (f64, f64) = (3.0, 24.0);
const STRETCH: f64 = 3e8;

/// The share of the decrease that the slope promises which a step must deliver.
const SUFFICIENT: f64 = 1e-4;

/// A step is lengthened while this share of the slope is left at its end.
const STILL_STEEP: f64 = 0.9;

/// The most evaluations in one line search.
const TRIALS: usize = 24;

/// The most times that a direction is found anew, without the coordinates that a bound stopped.
const REDIRECTIONS: usize = 4;

#[derive(Debug)]
pub(super) struct QuasiNewton {
    has_begun: bool,
    backoff: Backoff,
    face: Face,
    memory: Memory,
    units: Vec<f64>,
    /// The move of each coordinate whose unit is zero.
    pinned: Vec<f64>,
    direction: Vec<f64>,
    trial: Point,
    best: Point,
}

impl QuasiNewton {
    /// For a setting that [`Face::fits`].
    pub fn new(start: &Point) -> Self {
        Self {
            has_begun: false,
            backoff: Backoff::default(),
            face: Face::default(),
            memory: Memory::new(start.x.len()),
            units: Vec::new(),
            pinned: vec![0.0; start.x.len()],
            direction: Vec::new(),
            trial: start.clone(),
            best: start.clone(),
        }
    }

    /// Takes the scale of the first step from a move that another method made.
    pub fn begin_with(&mut self, setting: &Setting, from: &Point, to: &Point) {
        if !mem::replace(&mut self.has_begun, true) {
            self.face.locate(setting, &from.x, &from.gradient);
            self.memory.learn(&self.face, from, to);
        }
    }

    /// Takes steps from `here` while each gains more than is `negligible`. Returns their number, and whether the last
    /// was an informed one that gained too little.
    pub fn advance(
        &mut self,
        model: &dyn Model,
        setting: &Setting,
        here: &mut Point,
        negligible: f64,
    ) -> (u64, bool) {
        let most = if model.cost() > COSTLY { STRETCH / model.cost() } else { 0.0 };
        let mut count = 0;
        for _ in 0..most.max(IN_A_ROW.0).min(IN_A_ROW.1) as usize {
            let (target, is_informed) = (here.objective - negligible, !self.memory.is_empty());
            let has_moved = self.step(model, setting, here);
            count += u64::from(has_moved);
            if here.objective >= target {
                return (count, has_moved && is_informed);
            }
        }
        (count, false)
    }

    /// Makes the next step try, however many have failed.
    pub fn stop_waiting(&mut self) {
        self.backoff = Backoff::default();
    }

    /// Whether every free slope is within what the rounding of `here` alone would cause.
    pub fn is_level(&mut self, model: &dyn Model, setting: &Setting, here: &Point) -> bool {
        self.face.locate(setting, &here.x, &here.gradient);
        self.choose_coordinates(model, here);
        let rounding = here.noise() / here.objective.abs().sqrt();
        model.scales().is_some()
            && self.face.slope.iter().zip(&self.units).all(|(slope, unit)| (slope * unit).abs() <= rounding)
    }

    /// Moves `here` to a better point, if it finds one.
    pub fn step(&mut self, model: &dyn Model, setting: &Setting, here: &mut Point) -> bool {
        if self.backoff.is_waiting() {
            return false;
        }
        self.face.locate(setting, &here.x, &here.gradient);
        self.choose_coordinates(model, here);
        if !self.search(model, setting, here) {
            if self.memory.is_empty() {
                self.backoff.fail();
            }
            self.memory.forget();
            return false;
        }
        self.memory.learn(&self.face, here, &self.best);
        mem::swap(here, &mut self.best);
        self.backoff.succeed();
        true
    }

    /// Sets each coordinate's unit, which is zero where the slope presses it against a bound.
    fn choose_coordinates(&mut self, model: &dyn Model, here: &Point) {
        let (face, scales) = (&self.face, model.scales());
        let unit = |j: usize| {
            if face.room(j, here.x[j], -face.slope[j]) <= 0.0 {
                0.0
            } else {
                scales.map_or(1.0, |scales| stiffened(scales[j], face.stiffness_of(j).sqrt()).recip())
            }
        };
        refill(&mut self.units, (0..here.x.len()).map(unit));
        self.pinned.fill(0.0);
        if self.memory.is_empty() {
            return;
        }
        // A coordinate that the diagonal estimate alone would take to its bound needs no better one.
        for (j, (unit, &slope)) in self.units.iter_mut().zip(&face.slope).enumerate() {
            let room = face.room(j, here.x[j], -slope);
            if room < slope.abs() * *unit * self.memory.scale * *unit {
                (self.pinned[j], *unit) = (room.copysign(-slope), 0.0);
            }
        }
    }

    /// Sets the direction: the quasi-Newton move of the free coordinates, and that of the pinned ones.
    fn aim(&mut self, model: &dyn Model, here: &Point) {
        let Face { slope, normal, stiffness, .. } = &self.face;
        refill(&mut self.direction, slope.iter().map(|slope| -slope));
        if self.memory.is_empty() {
            // Straight downhill stays downhill however the bounds cut it short. Aim to lower Φ by a hundredth.
            Metric::new(&self.units, None, &[]).apply(&mut self.direction);
            let longest = vector::largest_magnitude(&self.direction);
            let descent: f64 =
                slope.iter().zip(&self.direction).map(|(slope, heading)| heading / longest * -slope).sum();
            self.memory.scale = 0.01 * here.magnitude / descent / longest;
            return self.direction.iter_mut().for_each(|heading| *heading *= self.memory.scale);
        }
        let free: Vec<usize> = (0..here.x.len()).filter(|&j| self.units[j] > 0.0).collect();
        let metric = Metric::new(&self.units, model.preconditioner(&here.x, &free, *stiffness), normal);
        self.memory.apply(&metric, &mut self.direction);
        self.direction.iter_mut().zip(&self.pinned).for_each(|(heading, pinned)| *heading += pinned);
        metric.project(&mut self.direction);
    }

    /// The multiple of the direction at which coordinate `j` meets a bound.
    fn reach(&self, here: &Point, j: usize) -> f64 {
        let heading = self.direction[j];
        if self.units[j] == 0.0 || heading == 0.0 {
            f64::INFINITY
        } else {
            self.face.room(j, here.x[j], heading) / heading.abs()
        }
    }

    /// Holds the coordinates that the direction takes uphill into a bound within `length`; false for none.
    fn hold_blocked(&mut self, here: &Point, length: f64) -> bool {
        let mut any = false;
        for j in 0..here.x.len() {
            if self.direction[j] * self.face.slope[j] >= 0.0 && self.reach(here, j) < length {
                (self.units[j], any) = (0.0, true);
            }
        }
        any
    }

    /// Looks along the direction for a point to put in `best`.
    fn search(&mut self, model: &dyn Model, setting: &Setting, here: &Point) -> bool {
        self.aim(model, here);
        let (mut length, mut redirections, mut is_found, mut may_grow) = (1.0, 0, false, true);
        for _ in 0..TRIALS {
            refill(
                &mut self.trial.x,
                here.x.iter().zip(&self.direction).map(|(x, heading)| x + length * heading),
            );
            self.face.retract(setting, &mut self.trial.x);
            let moves = || self.trial.x.iter().zip(&here.x).map(|(after, before)| after - before);
            let promised: f64 = moves().zip(&self.face.slope).map(|(moved, slope)| moved * slope).sum();
            let mut shrink = 0.25;
            // A gain that is rounding even beside the rounding of Φ would only drive entries to underflow.
            // A move that takes every weight to zero cannot be scaled back into the domain.
            if -promised > f64::EPSILON * here.noise() && setting.domain().check(&self.trial.x).is_ok() {
                self.trial.evaluate(model, setting);
                let bending = self.bending(here);
                let rise = self.trial.objective - if is_found { self.best.objective } else { here.objective };
                // Near the optimum the values differ by rounding alone, and the slopes must speak for them.
                let is_rounding = !is_found && rise.abs() <= here.noise() && -promised <= 16.0 * here.noise();
                let change = if is_rounding { promised + bending / 2.0 } else { rise };
                if self.trial.is_finite() && change <= if is_found { 0.0 } else { SUFFICIENT * promised } {
                    let is_new = !is_found || self.trial.x != self.best.x;
                    mem::swap(&mut self.best, &mut self.trial);
                    if !(may_grow && is_new && promised + bending < STILL_STEEP * promised) {
                        return true;
                    }
                    (length, is_found) = (4.0 * length, true);
                    continue;
                }
                shrink = f64::min(-promised / (2.0 * (change - promised)), 0.5).max(0.01);
            }
            if is_found || self.trial.x == here.x {
                break;
            }
            if redirections < REDIRECTIONS
                && !self.memory.is_empty()
                && self.hold_blocked(here, 0.01 * length)
            {
                redirections += 1;
                self.aim(model, here);
            } else {
                // Up to the first bound the direction is unspoilt, and a step to it changes the face.
                let first = (0..here.x.len()).map(|j| self.reach(here, j)).fold(f64::INFINITY, f64::min)
                    * (1.0 + 1e-15);
                (length, may_grow) =
                    (if first < length { first.max(shrink * length) } else { shrink * length }, false);
            }
        }
        is_found
    }

    /// By how much the slope along the move to `trial` has risen at its end.
    fn bending(&self, here: &Point) -> f64 {
        let moves = self.trial.x.iter().zip(&here.x).map(|(after, before)| after - before);
        let changes = self.trial.gradient.iter().zip(&here.gradient).map(|(after, before)| after - before);
        let term =
            |(j, (moved, change)): (usize, (f64, f64))| moved * (change + self.face.stiffness_of(j) * moved);
        moves.zip(changes).enumerate().map(term).sum()
    }
}
