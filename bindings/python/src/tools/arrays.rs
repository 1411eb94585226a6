//! Each run's values, laid out for NumPy. They are put together without the GIL.

use std::collections::TryReserveError;

use micromach_balance::Reading;
use pyo3::IntoPyObjectExt;
use pyo3::prelude::*;
use pyo3::types::{PyByteArray, PyTuple};

use crate::numbers::{self, MOST_EXACT};

/// Python gets a dtype, and either the bytes or a list.
pub enum Array {
    Plain(&'static str, Vec<u8>),
    Objects(Column),
}

/// Readings that come in any order. They take little more room than their array, which is made in place.
pub struct Column {
    kinds: Vec<Kind>,
    cells: Vec<[u8; 8]>,
    wide: Vec<Reading>,
}

/// What a cell holds.
#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Missing,
    Whole,
    Real,
    /// A place in [`Column::wide`].
    Wide,
}

impl Array {
    pub fn plain<const SIZE: usize>(dtype: &'static str, items: impl Iterator<Item = [u8; SIZE]>) -> Self {
        Self::Plain(dtype, items.collect::<Vec<_>>().into_flattened())
    }
}

impl Column {
    /// All are missing at first.
    pub fn new(length: usize) -> Result<Self, TryReserveError> {
        let (mut kinds, mut cells) = (Vec::new(), Vec::new());
        cells.try_reserve_exact(length)?;
        kinds.try_reserve_exact(length)?;
        cells.resize(length, [0; 8]);
        kinds.resize(length, Kind::Missing);
        Ok(Self { kinds, cells, wide: Vec::new() })
    }

    pub fn fill(&mut self, first: usize, readings: impl Iterator<Item = Option<Reading>>) {
        let places = self.kinds[first..].iter_mut().zip(&mut self.cells[first..]);
        for ((kind, cell), reading) in places.zip(readings) {
            (*kind, *cell) = match reading {
                None => continue,
                Some(Reading::Whole(whole)) => (Kind::Whole, whole.to_ne_bytes()),
                Some(Reading::Real(real)) => (Kind::Real, real.to_ne_bytes()),
                Some(wide @ Reading::Wide(_)) => {
                    self.wide.push(wide);
                    (Kind::Wide, (self.wide.len() as u64 - 1).to_ne_bytes())
                }
            };
        }
    }

    fn readings(&self) -> impl Iterator<Item = Option<Reading>> {
        self.kinds.iter().zip(&self.cells).map(|(kind, &cell)| match kind {
            Kind::Missing => None,
            Kind::Whole => Some(Reading::Whole(i64::from_ne_bytes(cell))),
            Kind::Real => Some(Reading::Real(f64::from_ne_bytes(cell))),
            Kind::Wide => Some(self.wide[u64::from_ne_bytes(cell) as usize]),
        })
    }

    /// In the first of `int64`, `float64` and `object` that changes no value. One that is missing is NaN or `None`.
    pub fn into_array(mut self, prefers_floats: bool) -> Array {
        if !prefers_floats && self.kinds.iter().all(|&kind| kind == Kind::Whole) {
            return Array::Plain("int64", self.cells.into_flattened());
        }
        let is_float = |reading| match reading {
            None | Some(Reading::Real(_)) => true,
            Some(Reading::Whole(whole)) => {
                whole.unsigned_abs() <= MOST_EXACT || whole as f64 as i128 == i128::from(whole)
            }
            Some(Reading::Wide(_)) => false,
        };
        if !self.readings().all(is_float) {
            return Array::Objects(self);
        }
        for (kind, cell) in self.kinds.iter().zip(&mut self.cells) {
            match kind {
                Kind::Missing => *cell = f64::NAN.to_ne_bytes(),
                Kind::Whole => *cell = (i64::from_ne_bytes(*cell) as f64).to_ne_bytes(),
                Kind::Real | Kind::Wide => {}
            }
        }
        Array::Plain("float64", self.cells.into_flattened())
    }
}

impl<'py> IntoPyObject<'py> for Array {
    type Target = PyTuple;
    type Output = Bound<'py, PyTuple>;
    type Error = PyErr;

    fn into_pyobject(self, py: Python<'py>) -> PyResult<Self::Output> {
        match self {
            Self::Plain(dtype, bytes) => {
                // `PyByteArray::new` would panic if Python had no room.
                let array = PyByteArray::new_with(py, bytes.len(), |room| {
                    room.copy_from_slice(&bytes);
                    Ok(())
                })?;
                (dtype, array).into_pyobject(py)
            }
            Self::Objects(column) => {
                let object = |it: Option<Reading>| {
                    it.map_or_else(|| py.None().into_bound_py_any(py), |it| numbers::of_value(py, it.value()))
                };
                ("object", column.readings().map(object).collect::<PyResult<Vec<_>>>()?).into_pyobject(py)
            }
        }
    }
}
