//! The tuned kernels.

use std::sync::Mutex;

use mirrorcheck::geometry::{self, Kernels, Reading, Selection, SettingError};
use numpy::PyArray1;
use numpy::ndarray::{ArrayView1, ArrayViewMut1};
use numpy::prelude::*;
use pyo3::prelude::*;
use pyo3::types::PyType;

use crate::arrays::{Vector, are_apart};
use crate::refused;

/// From this length on, a call is worth releasing the interpreter's lock for.
const LONG: usize = 1 << 12;

/// A geometry on a domain with a regulariser, spelled as the flags spell them, and its kernels.
///
/// Vectors of `float64` are read where they lie; anything else is converted. Threads may share a setting.
#[pyclass(frozen, module = "mirrorcheck")]
pub struct Setting {
    selection: Selection,
    setting: geometry::Setting,
    kernels: Mutex<Kernels>,
}

type Scalar = fn(&mut Kernels, ArrayView1<f64>, ArrayView1<f64>, f64) -> Result<f64, SettingError>;

impl Setting {
    /// A thread that finds the kernels' memory in use brings its own.
    fn with_kernels<T: Send>(
        &self,
        py: Python,
        length: usize,
        call: impl FnOnce(&mut Kernels) -> Result<T, SettingError> + Send,
    ) -> PyResult<T> {
        let call = || match self.kernels.try_lock() {
            Ok(mut kernels) => call(&mut kernels),
            Err(_) => call(&mut self.setting.kernels()),
        };
        if length < LONG { call() } else { py.detach(call) }.map_err(refused)
    }

    fn scalar(
        &self,
        kernel: Scalar,
        x: &Bound<PyAny>,
        other: (&str, &Bound<PyAny>),
        rho: f64,
    ) -> PyResult<f64> {
        let (py, x, other) = (x.py(), Vector::new("x", x)?, Vector::new(other.0, other.1)?);
        let (x, other) = (x.view(), other.view());
        self.with_kernels(py, x.len(), |kernels| kernel(kernels, x, other, rho))
    }
}

#[pymethods]
impl Setting {
    #[new]
    #[pyo3(signature = (geometry=None, domain=None, reg=None))]
    fn new(geometry: Option<String>, domain: Option<String>, reg: Option<String>) -> PyResult<Self> {
        let selection = Selection { geometry, domain, regulariser: reg };
        let setting = selection.natural(Reading::Nearest).map_err(refused)?;
        Ok(Self { selection, kernels: setting.kernels().into(), setting })
    }

    /// The mirror step: the minimiser over y of eta*<g, y> + eta*r(y) + D(y, x).
    ///
    /// It is written to `out`, which may be `x` itself, or else to a new array. On an error nothing is written.
    #[pyo3(signature = (x, g, eta, *, out=None))]
    fn step<'py>(
        &self,
        x: &Bound<'py, PyAny>,
        g: &Bound<'py, PyAny>,
        eta: f64,
        out: Option<&Bound<'py, PyAny>>,
    ) -> PyResult<Bound<'py, PyArray1<f64>>> {
        let (py, g) = (x.py(), Vector::new("g", g)?);
        let slopes = g.view();
        let advance =
            |x: ArrayViewMut1<f64>| self.with_kernels(py, x.len(), |kernels| kernels.step(x, slopes, eta));
        let Some(out) = out else { return Vector::new("x", x)?.changed(advance) };
        let unfit = || refused("`out` must be a writable vector of float64, as long as `x`");
        let out = out.cast::<PyArray1<f64>>().ok().filter(|out| out.is_aligned()).ok_or_else(unfit)?;
        let mut target = out.try_readwrite().map_err(|_| unfit())?;
        if out.is(x) && are_apart(out, &g) {
            advance(target.as_array_mut())?;
        } else {
            let next = Vector::new("x", x)?.changed(advance)?;
            if next.len() != out.len() {
                return Err(unfit());
            }
            next.copy_to(out)?;
        }
        Ok(out.clone())
    }

    /// The Bregman divergence D(x, y), whose anchor is `y`.
    fn divergence(&self, x: &Bound<PyAny>, y: &Bound<PyAny>) -> PyResult<f64> {
        self.scalar(|kernels, x, y, _| kernels.divergence(x, y), x, ("y", y), 0.0)
    }

    /// The Bregman forward-backward envelope `bfbe` at `x`, where the gradient is `g`.
    fn envelope(&self, x: &Bound<PyAny>, g: &Bound<PyAny>, rho: f64) -> PyResult<f64> {
        self.scalar(Kernels::envelope, x, ("g", g), rho)
    }

    /// The Bregman gradient mapping `bgm` at `x`, where the gradient is `g`.
    fn gradient_mapping(&self, x: &Bound<PyAny>, g: &Bound<PyAny>, rho: f64) -> PyResult<f64> {
        self.scalar(Kernels::gradient_mapping, x, ("g", g), rho)
    }

    fn __repr__(&self) -> String {
        format!("<Setting {}>", self.setting)
    }

    fn __reduce__<'py>(&self, py: Python<'py>) -> (Bound<'py, PyType>, Spelling<'_>) {
        let Selection { geometry, domain, regulariser } = &self.selection;
        (py.get_type::<Self>(), (geometry.as_deref(), domain.as_deref(), regulariser.as_deref()))
    }
}

type Spelling<'a> = (Option<&'a str>, Option<&'a str>, Option<&'a str>);
