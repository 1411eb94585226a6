//! `Instance`.

use pyo3::prelude::*;
use pyo3::types::PyType;

use crate::errors::ArgumentError;

/// A spawned instance. It stays the same in copies, snapshots and pickles of its world.
#[pyclass(frozen, eq, hash, from_py_object, module = "micromach")]
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Instance(pub micromach::Instance);

#[pymethods]
impl Instance {
    #[new]
    fn new(handle: u64) -> PyResult<Self> {
        micromach::Instance::from_bits(handle)
            .map(Self)
            .ok_or_else(|| ArgumentError::new_err("no instance has the handle 0"))
    }

    /// The number by which the other bindings know it.
    #[getter]
    fn handle(&self) -> u64 {
        self.0.to_bits()
    }

    fn __repr__(&self) -> String {
        format!("Instance({:#x})", self.handle())
    }

    fn __reduce__<'py>(&self, py: Python<'py>) -> (Bound<'py, PyType>, (u64,)) {
        (py.get_type::<Self>(), (self.handle(),))
    }
}
