//! NumPy's arrays as the library's vectors and matrices, without a copy where the layout allows.

use std::ptr::NonNull;
use std::sync::Arc;

use mirrorcheck::data::{Matrix, Targets};
use mirrorcheck::task::run::RunData;
use numpy::ndarray::{ArrayView1, ArrayViewMut1};
use numpy::prelude::*;
use numpy::{PyArray1, PyReadonlyArray1, PyReadonlyArray2};
use pyo3::prelude::*;

use crate::refused;

/// An aligned vector of `f64`.
pub struct Vector<'py>(Bound<'py, PyArray1<f64>>);

impl<'py> Vector<'py> {
    /// `object` itself if it is such a vector, and otherwise what `floats` makes of it.
    pub fn new(name: &str, object: &Bound<'py, PyAny>) -> PyResult<Self> {
        Ok(Self(match object.cast_exact::<PyArray1<f64>>() {
            Ok(array) if array.is_aligned() => array.clone(),
            _ => object
                .py()
                .import("mirrorcheck._data")?
                .call_method1("floats", (name, object, 1))?
                .cast_into()?,
        }))
    }

    /// The entries. A checked borrow would cost as much as a short kernel, and would not bind Python code anyway.
    pub fn view(&self) -> ArrayView1<'_, f64> {
        // SAFETY: this crate writes only to new arrays, or to one that it has compared with those it reads. As with
        // NumPy's own routines, no other thread may write to an operand meanwhile.
        unsafe { self.0.as_array() }
    }

    /// A new array with these entries, as `change` leaves them.
    pub fn changed(
        &self,
        change: impl FnOnce(ArrayViewMut1<f64>) -> PyResult<()>,
    ) -> PyResult<Bound<'py, PyArray1<f64>>> {
        let (py, view) = (self.0.py(), self.view());
        let copy = view
            .as_slice()
            .map_or_else(|| view.to_vec().into_pyarray(py), |entries| PyArray1::from_slice(py, entries));
        // SAFETY: nothing else refers to the new array.
        change(unsafe { copy.as_array_mut() }).map(|()| copy)
    }
}

/// Whether both are contiguous, and share no memory.
pub fn are_apart(a: &Bound<PyArray1<f64>>, b: &Vector) -> bool {
    let span = |array: &Bound<PyArray1<f64>>| {
        array.is_contiguous().then(|| array.data()..array.data().wrapping_add(array.len()))
    };
    span(a).zip(span(&b.0)).is_some_and(|(a, b)| a.end <= b.start || b.end <= a.start)
}

/// The memory of a contiguous array, kept alive.
struct Shared {
    values: NonNull<[f64]>,
    _owner: Py<PyAny>,
}

// SAFETY: the values are only read, and `Py` may be dropped on any thread.
unsafe impl Send for Shared {}
// SAFETY: as above.
unsafe impl Sync for Shared {}

impl AsRef<[f64]> for Shared {
    fn as_ref(&self) -> &[f64] {
        // SAFETY: NumPy neither frees nor resizes an array that is still referred to. As with NumPy's own routines
        // that release the lock, the caller must not write to it meanwhile.
        unsafe { self.values.as_ref() }
    }
}

/// The forms in which `mirrorcheck._data` hands over the data of a run.
#[derive(FromPyObject)]
pub enum Data<'py> {
    Table(Bound<'py, pyo3::types::PyBytes>),
    File(std::path::PathBuf),
    Arrays(Features<'py>, Option<Vec<String>>, Option<Labels<'py>>),
}

#[derive(FromPyObject)]
pub enum Features<'py> {
    Dense(PyReadonlyArray2<'py, f64>),
    /// The number of columns, and the three arrays of compressed rows.
    Sparse(usize, PyReadonlyArray1<'py, usize>, PyReadonlyArray1<'py, u32>, PyReadonlyArray1<'py, f64>),
}

#[derive(FromPyObject)]
pub enum Labels<'py> {
    Numbers(PyReadonlyArray1<'py, f64>),
    Words(Vec<String>),
}

impl TryFrom<Data<'_>> for RunData {
    type Error = PyErr;

    fn try_from(data: Data) -> PyResult<Self> {
        Ok(match data {
            Data::Table(text) => Self::Text(text.as_bytes().to_vec()),
            Data::File(path) => Self::File(path),
            Data::Arrays(features, names, labels) => Self::Arrays {
                features: features.try_into()?,
                names: names.map(|names| names.iter().collect()),
                targets: match labels {
                    None => Targets::None,
                    Some(Labels::Numbers(numbers)) => Targets::Numbers(numbers.to_vec()?),
                    Some(Labels::Words(words)) => Targets::Words(words),
                },
            },
        })
    }
}

impl TryFrom<Features<'_>> for Matrix {
    type Error = PyErr;

    fn try_from(features: Features) -> PyResult<Self> {
        let matrix = match features {
            Features::Dense(array) if !array.is_c_contiguous() => {
                return Err(refused("the rows are not contiguous"));
            }
            Features::Dense(array) => {
                let shared =
                    Shared { values: array.as_slice()?.into(), _owner: array.as_any().clone().unbind() };
                Self::shared(array.shape()[1], Arc::new(shared))
            }
            Features::Sparse(columns, starts, indices, values) => {
                Self::sparse(columns, starts.to_vec()?, indices.to_vec()?, values.to_vec()?)
            }
        };
        matrix.map_err(refused)
    }
}
