//! The native half of the Python package. `python/micromach` has its records, exceptions and stubs.
//!
//! The comments of what Python sees are its docstrings.

mod errors;
mod numbers;
mod program;
mod recipe;
mod records;
mod signals;
mod tools;
mod world;

use pyo3::prelude::*;

#[pymodule]
mod _micromach {
    #[pymodule_export]
    use crate::errors::panic;
    #[pymodule_export]
    use crate::program::{Program, load, unpickle_program};
    #[pymodule_export]
    use crate::tools::{balance::balance, tune::tune, verify::verify};
    #[pymodule_export]
    use crate::world::{Instance, World, unpickle_world};

    #[pymodule_export]
    const VERSION: &str = micromach::VERSION;
    #[pymodule_export]
    const SIMULATION_VERSION: u32 = micromach::SIMULATION_VERSION;
}

/// One of the module's own functions, by which a pickle is opened.
fn unpickler<'py>(py: Python<'py>, name: &str) -> PyResult<Bound<'py, PyAny>> {
    py.import("micromach._micromach")?.getattr(name)
}
