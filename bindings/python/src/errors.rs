//! Rust's errors and panics as the package's exceptions.

use std::any::Any;
use std::collections::TryReserveError;
use std::fmt::Display;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;

use micromach::{Error, Program};
use pyo3::import_exception;
use pyo3::prelude::*;

use crate::{records, signals};

import_exception!(micromach._errors, ArgumentError);
import_exception!(micromach._errors, BudgetError);
import_exception!(micromach._errors, CompileError);
import_exception!(micromach._errors, FileError);
import_exception!(micromach._errors, NotFoundError);
import_exception!(micromach._errors, PanicError);
import_exception!(micromach._errors, SaveError);
import_exception!(micromach._errors, StateError);

/// Every call into the library goes through this, as `except Exception` would miss pyo3's own exception for a panic.
pub fn guard<T>(call: impl FnOnce() -> PyResult<T>) -> PyResult<T> {
    catch_unwind(AssertUnwindSafe(call)).unwrap_or_else(|payload| Err(of_panic(&*payload)))
}

fn of_panic(payload: &(dyn Any + Send)) -> PyErr {
    let text = payload.downcast_ref::<String>().map(String::as_str);
    let text = text.or_else(|| payload.downcast_ref::<&str>().copied()).unwrap_or("no reason is given");
    PanicError::new_err(format!("micromach has a bug: {text}"))
}

/// Panics as a tool might, since no input is known to do so.
#[pyfunction]
pub fn panic(py: Python<'_>, message: String) -> PyResult<()> {
    signals::in_background(py, &Arc::default(), move || panic!("{message}"))
}

pub fn of_world(program: &Program, error: Error) -> PyErr {
    let message = program.explain(error).to_string();
    match error {
        Error::UnknownNode(_) | Error::UnknownInstance(_) | Error::UnknownNumber { .. } => {
            NotFoundError::new_err(message)
        }
        Error::InTransaction | Error::NoTransaction => StateError::new_err(message),
        Error::OverBudget { .. } | Error::OutOfMemory => BudgetError::new_err(message),
        Error::NotSave
        | Error::NewerSave { .. }
        | Error::TruncatedSave
        | Error::DamagedSave(_)
        | Error::ForeignSave
        | Error::ForeignSnapshot
        | Error::DamagedSnapshot => SaveError::new_err(message),
        _ => ArgumentError::new_err(message),
    }
}

/// The same for a path that was looked for. A handle cannot tell what was typed, nor what is near to it.
pub fn of_path(program: &Program, path: &str, error: Error) -> PyErr {
    match (error, micromach_balance::find_node(program, path)) {
        (Error::UnknownNode(_), Err(hint)) => NotFoundError::new_err(hint.to_string()),
        _ => of_world(program, error),
    }
}

pub fn of_model(py: Python<'_>, message: impl Display, cause: &micromach::CompileError) -> PyErr {
    records::diagnostics(py, cause.diagnostics())
        .map_or_else(|error| error, |all| CompileError::new_err((message.to_string(), all.unbind())))
}

pub fn of_tool(py: Python<'_>, error: &anyhow::Error) -> PyErr {
    match error.chain().find_map(|cause| cause.downcast_ref()) {
        Some(cause) => of_model(py, format_args!("{error:#}"), cause),
        None if error.is::<TryReserveError>() => BudgetError::new_err(error.to_string()),
        None => ArgumentError::new_err(format!("{error:#}")),
    }
}

/// The one of some values whose name an argument gives.
pub fn choose<T: Copy>(
    argument: &str,
    given: &str,
    all: &[T],
    name: impl Fn(T) -> &'static str,
) -> PyResult<T> {
    all.iter().copied().find(|&it| name(it) == given).ok_or_else(|| {
        let names: Vec<_> = all.iter().map(|&it| format!("{:?}", name(it))).collect();
        ArgumentError::new_err(format!("{argument} must be {}, and not {given:?}", names.join(" or ")))
    })
}
