//! Each run's values, laid out for NumPy. They are put together without the GIL.

use micromach_balance::Reading;
use pyo3::IntoPyObjectExt;
use pyo3::prelude::*;
use pyo3::types::{PyByteArray, PyTuple};

use crate::numbers::{self, MOST_EXACT};

/// Python gets a dtype, and either the bytes or a list.
pub enum Array {
    Plain(&'static str, Vec<u8>),
    Objects(Vec<Option<Reading>>),
}

impl Array {
    pub fn plain<const SIZE: usize>(dtype: &'static str, items: impl Iterator<Item = [u8; SIZE]>) -> Self {
        Self::Plain(dtype, items.collect::<Vec<_>>().into_flattened())
    }

    /// In the first of `int64`, `float64` and `object` that changes no value. One that is missing is NaN or `None`.
    pub fn of(readings: impl Iterator<Item = Option<Reading>> + Clone, prefers_floats: bool) -> Self {
        let whole = |reading| {
            if let Some(Reading::Whole(whole)) = reading { Some(whole.to_ne_bytes()) } else { None }
        };
        let real = |reading| match reading {
            None => Some(f64::NAN),
            Some(Reading::Real(real)) => Some(real),
            Some(Reading::Whole(whole)) => (whole.unsigned_abs() <= MOST_EXACT
                || whole as f64 as i128 == i128::from(whole))
            .then_some(whole as f64),
            Some(Reading::Wide(_)) => None,
        };
        let pack = |dtype, items: Option<Vec<[u8; 8]>>| Some(Self::Plain(dtype, items?.into_flattened()));
        (!prefers_floats)
            .then(|| pack("int64", readings.clone().map(whole).collect()))
            .flatten()
            .or_else(|| pack("float64", readings.clone().map(|it| real(it).map(f64::to_ne_bytes)).collect()))
            .unwrap_or_else(|| Self::Objects(readings.collect()))
    }
}

impl<'py> IntoPyObject<'py> for Array {
    type Target = PyTuple;
    type Output = Bound<'py, PyTuple>;
    type Error = PyErr;

    fn into_pyobject(self, py: Python<'py>) -> PyResult<Self::Output> {
        match self {
            Self::Plain(dtype, bytes) => (dtype, PyByteArray::new(py, &bytes)).into_pyobject(py),
            Self::Objects(readings) => {
                let object = |it: Option<Reading>| {
                    it.map_or_else(|| py.None().into_bound_py_any(py), |it| numbers::of_value(py, it.value()))
                };
                ("object", readings.into_iter().map(object).collect::<PyResult<Vec<_>>>()?).into_pyobject(py)
            }
        }
    }
}
