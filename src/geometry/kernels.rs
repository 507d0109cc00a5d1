//! The fast path: a setting's tuned kernels, with the fallback behind them.

use std::borrow::Cow;

use ndarray::{ArrayView1, ArrayViewMut1};

use super::{Level, Measure, Setting, SettingError, fallback};

/// A setting's `f64` kernels, with the memory that they reuse. Make one for each thread.
///
/// Steps and measures are those of the point moved exactly into the domain, by
/// [`Domain::settle`](super::Domain::settle). On contiguous views only the first call and a fallback allocate.
#[derive(Clone, Debug)]
pub struct Kernels {
    setting: Setting,
    level: Level,
    scratch: Vec<f64>,
    fallbacks: u64,
    /// The last length that was found to fit the domain.
    fitting: Option<usize>,
}

impl Kernels {
    /// The least weight that [`interior_step`](Self::interior_step) leaves. It is far below any weight that
    /// matters, and far enough above the subnormal numbers that no kernel meets them.
    pub const WEIGHT_FLOOR: f64 = 1e-200;

    /// The kernels of `setting` on the vector instructions of `level`.
    pub fn new(setting: Setting, level: Level) -> Self {
        Self { setting, level, scratch: Vec::new(), fallbacks: 0, fitting: None }
    }

    /// The setting.
    pub fn setting(&self) -> &Setting {
        &self.setting
    }

    /// The vector instructions in use.
    pub fn level(&self) -> Level {
        self.level
    }

    /// How many calls the tuned kernels declined and big floats answered.
    pub fn fallbacks(&self) -> u64 {
        self.fallbacks
    }

    /// D(x, anchor), at the numbers as given.
    #[inline]
    pub fn divergence(&mut self, x: ArrayView1<f64>, anchor: ArrayView1<f64>) -> Result<f64, SettingError> {
        self.check_lengths(x.len(), anchor.len())?;
        let (x, anchor) = (contiguous(x), contiguous(anchor));
        let tuned = self.setting.geometry().tuned_divergence(self.level, &x, &anchor);
        self.or_fall_back(tuned, |setting| fallback::divergence(setting, &x, &anchor))
    }

    /// Overwrites `x` with its mirror step along the gradient `g`. On an error `x` is unchanged.
    #[inline]
    pub fn step(
        &mut self,
        mut x: ArrayViewMut1<f64>,
        g: ArrayView1<f64>,
        eta: f64,
    ) -> Result<(), SettingError> {
        self.check_lengths(x.len(), g.len())?;
        check_positive("step size", eta)?;
        let g = contiguous(g);
        if let Some(x) = x.as_slice_mut() {
            return self.step_slice(x, &g, eta);
        }
        let mut copy = x.to_vec();
        self.step_slice(&mut copy, &g, eta)?;
        x.assign(&ArrayView1::from(&copy));
        Ok(())
    }

    /// [`step`](Self::step) for a loop that must stay where ω is differentiable: if that needs positive
    /// points, every entry ends at [`WEIGHT_FLOOR`](Self::WEIGHT_FLOOR) or above, so none is lost for good.
    #[inline]
    pub fn interior_step(&mut self, x: &mut [f64], g: &[f64], eta: f64) -> Result<(), SettingError> {
        self.check_lengths(x.len(), g.len())?;
        check_positive("step size", eta)?;
        let geometry = self.setting.geometry();
        if geometry.tuned_interior_step(self.level, x, g, eta, &mut self.scratch).is_none() {
            self.step_slice(x, g, eta)?;
            self.setting.floor(x);
        }
        Ok(())
    }

    /// `bfbe` at `x`, whose gradient is `g`: see [`Setting::envelope`].
    #[inline]
    pub fn envelope(
        &mut self,
        x: ArrayView1<f64>,
        g: ArrayView1<f64>,
        rho: f64,
    ) -> Result<f64, SettingError> {
        self.measure(Measure::Envelope, x, g, rho)
    }

    /// `bgm` at `x`, whose gradient is `g`: see [`Setting::gradient_mapping`].
    #[inline]
    pub fn gradient_mapping(
        &mut self,
        x: ArrayView1<f64>,
        g: ArrayView1<f64>,
        rho: f64,
    ) -> Result<f64, SettingError> {
        self.measure(Measure::GradientMapping, x, g, rho)
    }

    #[inline]
    fn measure(
        &mut self,
        measure: Measure,
        x: ArrayView1<f64>,
        g: ArrayView1<f64>,
        rho: f64,
    ) -> Result<f64, SettingError> {
        self.check_lengths(x.len(), g.len())?;
        check_positive("parameter rho", rho)?;
        let (x, g) = (contiguous(x), contiguous(g));
        let tuned =
            self.setting.geometry().tuned_measure(self.level, measure, &x, &g, rho, &mut self.scratch);
        self.or_fall_back(tuned, |setting| fallback::measure(setting, measure, &x, &g, rho))
    }

    #[inline]
    fn step_slice(&mut self, x: &mut [f64], g: &[f64], eta: f64) -> Result<(), SettingError> {
        let tuned = self.setting.geometry().tuned_step(self.level, x, g, eta, &mut self.scratch);
        self.or_fall_back(tuned, |setting| fallback::step(setting, x, g, eta))
    }

    #[inline]
    fn or_fall_back<T>(
        &mut self,
        tuned: Option<T>,
        fall_back: impl FnOnce(&Setting) -> Result<T, SettingError>,
    ) -> Result<T, SettingError> {
        if let Some(result) = tuned {
            return Ok(result);
        }
        self.fallbacks += 1;
        fall_back(&self.setting)
    }

    #[inline]
    fn check_lengths(&mut self, first: usize, second: usize) -> Result<(), SettingError> {
        if first != second {
            return Err(SettingError::Lengths(first, second));
        }
        if self.fitting != Some(first) {
            self.setting.domain().check_dim(first)?;
            self.fitting = Some(first);
        }
        Ok(())
    }
}

#[inline]
fn check_positive(name: &'static str, value: f64) -> Result<(), SettingError> {
    if value > 0.0 && value.is_finite() { Ok(()) } else { Err(SettingError::NotPositive { name, value }) }
}

#[inline]
fn contiguous(view: ArrayView1<'_, f64>) -> Cow<'_, [f64]> {
    view.to_slice().map_or_else(|| Cow::Owned(view.to_vec()), Cow::Borrowed)
}
