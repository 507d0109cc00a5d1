//! The default stochastic method: variance reduction, with a step size that adapts from epoch to epoch.
//!
//! An epoch steps along ∇f(x; ξ) − ∇f(x̃; ξ) + ∇F(x̃), with the same draws ξ at the iterate x and at the epoch's first
//! point x̃, its *anchor* (Johnson and Zhang 2013). That is unbiased, and its variance vanishes as the run settles, so
//! the step size need not. An epoch that lowers Φ lengthens the step; one that raises it is undone, and shortens it.

use super::point::Point;
use crate::number::vector;

/// The factors on the step size after a good epoch: until the first bad one, and from then on; and after a bad one.
const RAMP: f64 = 4.0;
const GROWTH: f64 = 1.25;
const CUT: f64 = 0.4;

/// The step size stays within this factor of its first value.
const RANGE: f64 = 1e30;

/// An estimate this many times longer than any at the anchor is on its way to overflow.
const RUNAWAY: f64 = 1e4;

#[derive(Debug)]
pub(super) struct Adaptive {
    pub anchor: Point,
    pub eta: f64,
    pub epochs: u64,
    /// The last estimate at the anchor.
    pub control: Vec<f64>,
    first: f64,
    growth: f64,
    /// The largest entry seen in an estimate at an anchor.
    steepest: f64,
}

impl Adaptive {
    pub fn new(start: &Point, eta: f64) -> Self {
        let (anchor, control) = (start.clone(), vec![0.0; start.x.len()]);
        let steepest = vector::largest_magnitude(&start.gradient);
        Self { anchor, eta, epochs: 0, control, first: eta, growth: RAMP, steepest }
    }

    /// Turns the estimate at the iterate into the direction of the step, given [`control`](Self::control).
    #[inline]
    pub fn correct(&self, estimate: &mut [f64]) {
        for ((entry, control), full) in estimate.iter_mut().zip(&self.control).zip(&self.anchor.gradient) {
            *entry = (*entry - control) + full;
        }
    }

    /// Whether the step along `direction` shows that the epoch should end now.
    pub fn has_run_away(&mut self, direction: &[f64]) -> bool {
        self.steepest = self.steepest.max(vector::largest_magnitude(&self.control));
        vector::largest_magnitude(direction) > RUNAWAY * self.steepest
    }

    /// Ends the epoch that led to `end`, which then is the next anchor.
    pub fn end_epoch(&mut self, end: &mut Point) {
        self.epochs += 1;
        if end.is_finite() && end.objective <= self.anchor.objective + self.anchor.noise() {
            self.anchor.clone_from(end);
            self.eta = (self.eta * self.growth).min(self.first * RANGE).min(f64::MAX.sqrt().max(self.first));
        } else {
            end.clone_from(&self.anchor);
            (self.eta, self.growth) = ((self.eta * CUT).max(self.first / RANGE), GROWTH);
        }
    }
}
