//! The extension module under the Python package: arguments in, results out, and no logic.

mod arrays;
mod flags;
mod setting;
mod tasks;
mod worker;

use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;

#[pymodule]
mod _native {
    #[pymodule_export]
    use crate::setting::Setting;
    #[pymodule_export]
    use crate::tasks::{audit, check, evaluate, main, minimize, run};

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");
}

/// Bad input, with the command line's message.
fn refused(error: impl ToString) -> PyErr {
    PyValueError::new_err(error.to_string())
}
