//! The search for a step size above 1/ℓ that still gives descent.
//!
//! The descent inequality needs only F(x⁺) − F(x) − ⟨∇F(x), x⁺ − x⟩ ≤ D(x⁺, x)/η. That is certain at η = 1/ℓ.
//! A longer step must show it with room to spare for rounding, so a step can fail by being too short to
//! measure as well as by being too long.

use super::SolverError;
use super::backoff::Backoff;
use super::point::Point;
use crate::geometry::{Kernels, Setting};
use crate::number::vector;
use crate::problem::Model;

/// The share of D(x⁺, x)/η that the remainder may take. The rest covers the rounding of x⁺ and of D.
const SHARE: f64 = 15.0 / 16.0;

/// The most by which a step size grows from one step to the next.
const GROWTH: f64 = 4.0;

/// A search gives up once the sizes that are too short and too long are within this ratio.
const RESOLUTION: f64 = 1.25;

/// A search tries nothing this many times longer than any natural step size.
const REACH: f64 = 1e12;

enum Trial {
    /// With the size to try at the next step.
    Accepted(f64),
    TooShort,
    TooLong,
}

#[derive(Debug)]
pub(super) struct Backtracking {
    /// 1/ℓ.
    safe: f64,
    proposal: f64,
    backoff: Backoff,
    /// Where the last step led.
    pub next: Point,
}

impl Backtracking {
    pub fn new(ell: f64, start: &Point) -> Self {
        let safe = ell.recip();
        Self { safe, proposal: safe, backoff: Backoff::default(), next: start.clone() }
    }

    /// Makes the next step 1/ℓ, for a point at which a search would most likely be in vain.
    pub fn skip_search(&mut self) {
        self.backoff.fail();
    }

    /// Whether the last search found no step whose effect could be told from rounding.
    pub fn is_exhausted(&self) -> bool {
        self.backoff.has_failed()
    }

    /// Puts the step from `here` in `next`, and returns its size.
    pub fn step(
        &mut self,
        model: &dyn Model,
        kernels: &mut Kernels,
        here: &Point,
    ) -> Result<f64, SolverError> {
        let setting = kernels.setting().clone();
        if !self.backoff.is_waiting() {
            if let Some(eta) = self.search(model, kernels, &setting, here) {
                self.backoff.succeed();
                return Ok(eta);
            }
            self.backoff.fail();
        }
        self.move_by(kernels, here, self.safe)?;
        self.next.evaluate(model, &setting);
        Ok(self.safe)
    }

    fn search(
        &mut self,
        model: &dyn Model,
        kernels: &mut Kernels,
        setting: &Setting,
        here: &Point,
    ) -> Option<f64> {
        let steepest = vector::largest_magnitude(&here.gradient);
        // The cap keeps a vanishing gradient from leading the search out of the tuned kernels' range.
        let natural = self.proposal.max(steepest.recip().min(1e45));
        let longest = (REACH * natural).min(f64::MAX.sqrt() * self.safe).min(f64::MAX / REACH);
        let (mut short, mut long) = (None, None);
        let (mut eta, mut stride) = (self.proposal.min(longest), 2.0);
        loop {
            match self.attempt(model, kernels, setting, here, eta) {
                Trial::Accepted(proposal) => {
                    self.proposal = proposal.max(self.safe);
                    return Some(eta);
                }
                Trial::TooShort => short = Some(eta),
                Trial::TooLong => long = Some(eta),
            }
            eta = match (short, long) {
                (Some(short), Some(long)) if long > RESOLUTION * short => short.sqrt() * long.sqrt(),
                (Some(short), None) if short < longest => (short * stride).min(longest),
                (None, Some(long)) if long > self.safe => (long / stride).max(self.safe),
                _ => return None,
            };
            stride *= 2.0;
        }
    }

    fn attempt(
        &mut self,
        model: &dyn Model,
        kernels: &mut Kernels,
        setting: &Setting,
        here: &Point,
        eta: f64,
    ) -> Trial {
        let moved = self.move_by(kernels, here, eta);
        let divergence = moved
            .and_then(|()| Ok(kernels.divergence(self.next.x.as_slice().into(), here.x.as_slice().into())?));
        let Ok(divergence) = divergence else { return Trial::TooLong };
        let allowance = SHARE * divergence / eta;
        let changes = self.next.x.iter().zip(&here.x).map(|(next, x)| next - x);
        let linear: f64 = changes.zip(&here.gradient).map(|(change, g)| change * g).sum();
        let penalty = setting.regulariser().value(&self.next.x) - (here.objective - here.value);
        // bfbe(x, 1/η)·η/2, the decrease that the step promises. It grows with η.
        let promise = -(linear + penalty + divergence / eta);
        let own = model.remainder(&here.x, &here.gradient, &self.next.x);
        let failure = match own {
            Some(_) if divergence > 0.0 => Trial::TooLong,
            None if promise > 8.0 * here.noise() => Trial::TooLong,
            _ => Trial::TooShort,
        };
        let is_hopeless =
            own.map_or(allowance <= 2.0 * here.noise(), |own| own > allowance || divergence == 0.0);
        if is_hopeless {
            return failure;
        }
        self.next.evaluate(model, setting);
        let remainder =
            own.unwrap_or_else(|| self.next.value - here.value - linear + here.noise() + self.next.noise());
        if !self.next.is_finite() {
            Trial::TooLong
        } else if remainder <= allowance {
            // The size at which this curvature would take up most of the allowance.
            Trial::Accepted(eta * (0.9 * allowance / remainder.max(0.0)).min(GROWTH))
        } else {
            failure
        }
    }

    fn move_by(&mut self, kernels: &mut Kernels, here: &Point, eta: f64) -> Result<(), SolverError> {
        self.next.x.copy_from_slice(&here.x);
        Ok(kernels.interior_step(&mut self.next.x, &here.gradient, eta)?)
    }
}
