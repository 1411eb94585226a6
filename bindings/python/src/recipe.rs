//! How a program was made, which is what its pickle holds.

use micromach::{CompileError, Error, Node, Override, OverrideError, Program};
use micromach_tasks::files::{NamedBytes, sources};
use pyo3::prelude::*;

use crate::errors::{self, ArgumentError};

/// One change on the way from the empty model. In a pickle it is a dict with one key.
#[derive(FromPyObject, IntoPyObjectRef)]
pub enum Stage {
    Compiled {
        #[pyo3(item)]
        sources: Vec<NamedBytes>,
    },
    Amended {
        #[pyo3(item)]
        amendment: Vec<NamedBytes>,
    },
    Overridden {
        #[pyo3(item)]
        overrides: Vec<(String, String)>,
    },
    Totalled {
        #[pyo3(item)]
        totals: Vec<String>,
    },
}

impl Stage {
    /// Only the first stage has no program before it.
    pub fn apply(&self, py: Python<'_>, before: Option<&Program>) -> PyResult<Program> {
        let of_model = |error: CompileError| errors::of_model(py, &error, &error);
        match (self, before) {
            (Self::Compiled { sources: files }, _) => {
                py.detach(|| Program::compile(&sources(files))).map_err(of_model)
            }
            (Self::Amended { amendment }, Some(program)) => {
                py.detach(|| program.amend(&sources(amendment))).map_err(of_model)
            }
            (Self::Overridden { overrides }, Some(program)) => {
                let list: Vec<_> = overrides.iter().map(|(path, number)| Override { path, number }).collect();
                py.detach(|| program.with_overrides(&list)).map_err(|error| of_override(py, &error))
            }
            (Self::Totalled { totals }, Some(program)) => {
                let pools: Vec<_> = totals.iter().map(|path| Node::from_path(path)).collect();
                py.detach(|| program.with_totals(&pools)).map_err(|error| {
                    match totals.iter().find(|path| error == Error::UnknownNode(Node::from_path(path))) {
                        Some(path) => errors::of_path(program, path, error),
                        None => errors::of_world(program, error),
                    }
                })
            }
            (_, None) => Err(ArgumentError::new_err("the pickle has no model")),
        }
    }
}

fn of_override(py: Python<'_>, error: &OverrideError) -> PyErr {
    match &error.cause {
        Some(cause) => errors::of_model(py, error, cause),
        None => ArgumentError::new_err(error.to_string()),
    }
}
