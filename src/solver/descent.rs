//! The mirror descent loop itself.

use super::{Error, Schedule};
use crate::geometry::{self, Kernels, Setting};

/// The least weight of an iterate where ω needs positive points: 2⁻³³², about 1e-100.
///
/// A weight that underflowed to zero could never grow again. This one can, and its square is still normal.
pub const FLOOR: f64 = f64::from_bits((1023 - 332) << 52);

/// An iterate, and the kernels that move it. Nothing is allocated after the first step.
#[derive(Clone, Debug)]
pub struct Descent {
    pub(super) kernels: Kernels,
    pub(super) x: Vec<f64>,
    pub(super) gradient: Vec<f64>,
    pub(super) steps: u64,
    has_floor: bool,
}

impl Descent {
    /// Starts at `start`, which must be in the domain up to rounding.
    pub fn new(setting: &Setting, start: Vec<f64>) -> Result<Self, Error> {
        setting.domain().check(&start)?;
        let mut descent = Self {
            kernels: setting.kernels(),
            x: setting.domain().settle(&start),
            gradient: vec![0.0; start.len()],
            steps: 0,
            has_floor: setting.geometry().needs_positive_points(),
        };
        descent.raise_to_floor();
        Ok(descent)
    }

    /// The current iterate.
    pub fn x(&self) -> &[f64] {
        &self.x
    }

    /// The number of steps taken.
    pub fn steps(&self) -> u64 {
        self.steps
    }

    /// Takes `steps` more steps. `oracle(x, gradient)` sees each iterate, and overwrites `gradient` with the
    /// direction to step along. The step from x_t has the size `schedule.size(t)`.
    pub fn run(
        &mut self,
        steps: u64,
        schedule: Schedule,
        mut oracle: impl FnMut(&[f64], &mut [f64]),
    ) -> Result<(), Error> {
        for _ in 0..steps {
            oracle(&self.x, &mut self.gradient);
            self.advance(schedule.size(self.steps))?;
            self.raise_to_floor();
        }
        Ok(())
    }

    /// One mirror step along the stored gradient, before flooring.
    #[inline]
    pub(super) fn advance(&mut self, eta: f64) -> Result<(), Error> {
        match self.kernels.step(self.x.as_mut_slice().into(), self.gradient.as_slice().into(), eta) {
            Ok(()) => self.steps += 1,
            Err(geometry::Error::NotFinite { .. }) if self.steps > 0 => {
                return Err(Error::Diverged { step: self.steps });
            }
            Err(error) => return Err(error.into()),
        }
        Ok(())
    }

    #[inline]
    pub(super) fn raise_to_floor(&mut self) {
        if self.has_floor {
            raise_to_floor(&mut self.x);
        }
    }
}

#[inline]
pub(super) fn raise_to_floor(weights: &mut [f64]) {
    // Looking first keeps the stores, which the next gradient would wait for, off the usual path.
    if weights.iter().fold(false, |is_low, &weight| is_low | (weight < FLOOR)) {
        weights.iter_mut().for_each(|weight| *weight = weight.max(FLOOR));
    }
}
