//! The mirror descent loop itself.

use super::{Schedule, SolverError};
use crate::geometry::{Kernels, Setting, SettingError};
use crate::simd::Aligned;

/// An iterate, and the kernels that move it. Nothing is allocated after the first step.
///
/// Where ω needs positive points, no weight falls below [`Kernels::WEIGHT_FLOOR`], so each can come back.
#[derive(Clone, Debug)]
pub struct Descent {
    pub(super) kernels: Kernels,
    pub(super) x: Aligned,
    pub(super) gradient: Aligned,
    pub(super) steps: u64,
}

impl Descent {
    /// Starts at `start`, which must be in the domain up to rounding.
    pub fn new(setting: &Setting, start: Vec<f64>) -> Result<Self, SolverError> {
        setting.domain().check(&start)?;
        let mut x = setting.domain().settle(&start);
        setting.floor(&mut x);
        Ok(Self {
            kernels: setting.kernels(),
            gradient: Aligned::new(&vec![0.0; x.len()]),
            x: Aligned::new(&x),
            steps: 0,
        })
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
    ) -> Result<(), SolverError> {
        let (x, gradient) = (&mut *self.x, &mut *self.gradient);
        for _ in 0..steps {
            let eta = schedule.size(self.steps);
            oracle(x, gradient);
            match self.kernels.interior_step(x, gradient, eta) {
                Ok(()) => self.steps += 1,
                Err(SettingError::NotFinite { .. }) if self.steps > 0 => {
                    return Err(SolverError::Diverged { step: self.steps });
                }
                Err(error) => return Err(error.into()),
            }
        }
        Ok(())
    }
}
