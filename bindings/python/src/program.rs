//! `Program`.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use micromach::{CompileError, Error, Node, NodeInfo, Source};
use micromach_tasks::files::{self, NamedBytes};
use pyo3::prelude::*;
use pyo3::types::{PyMapping, PyString, PyTuple};

use crate::errors::{self, ArgumentError, FileError, NotFoundError, guard};
use crate::numbers;
use crate::recipe::Stage;
use crate::records::{self, Record, Records};

/// A compiled model. It never changes, and any number of worlds and threads may share it.
///
/// `tables` has the text of each file that the model names by `table` or `use`. No file is read.
/// Diagnostics call the text `name`.
#[pyclass(frozen, module = "micromach")]
pub struct Program {
    pub inner: micromach::Program,
    /// The files from which the command would read the same model; none if there are no such.
    pub files: Vec<PathBuf>,
    recipe: Vec<Arc<Stage>>,
}

/// Compiles these files, read in order as one text, with the tables and files that they name.
#[pyfunction]
#[pyo3(signature = (path, *more))]
pub fn load(py: Python<'_>, path: PathBuf, more: Vec<PathBuf>) -> PyResult<Program> {
    guard(|| {
        let files = paths(path, more);
        let (inner, sources) = fetch(py, &files, micromach::Program::compile)?;
        Ok(Program { inner, files, recipe: vec![Stage::Compiled { sources }.into()] })
    })
}

#[pyfunction]
pub fn unpickle_program(py: Python<'_>, recipe: Vec<Stage>, files: Vec<PathBuf>) -> PyResult<Program> {
    guard(|| {
        let inner =
            recipe.iter().try_fold(None, |before, stage| stage.apply(py, before.as_ref()).map(Some))?;
        let inner = inner.ok_or_else(|| ArgumentError::new_err("the pickle has no model"))?;
        Ok(Program { inner, files, recipe: recipe.into_iter().map(Arc::new).collect() })
    })
}

#[pymethods]
impl Program {
    #[new]
    #[pyo3(signature = (text, tables = None, *, name = "model.mm"))]
    fn new(
        py: Python<'_>,
        text: &Bound<'_, PyAny>,
        tables: Option<&Bound<'_, PyMapping>>,
        name: &str,
    ) -> PyResult<Self> {
        guard(|| {
            let stage = Stage::Compiled { sources: given(name, content(text)?, tables)? };
            Ok(Self { inner: stage.apply(py, None)?, files: Vec::new(), recipe: vec![stage.into()] })
        })
    }

    /// This model followed by a further section, as if after `modify`.
    ///
    /// A table replaces the one of its name, which counts from the folder of the model's first file.
    #[pyo3(signature = (text = None, tables = None))]
    fn amend(
        &self,
        py: Python<'_>,
        text: Option<&Bound<'_, PyAny>>,
        tables: Option<&Bound<'_, PyMapping>>,
    ) -> PyResult<Self> {
        let first = self.inner.source_names().next().unwrap_or_default();
        let name = format!("{}<amendment {}>", folder(first), self.recipe.len());
        let text = text.map(content).transpose()?.unwrap_or_default();
        self.then(py, Stage::Amended { amendment: given(&name, text, tables)? })
    }

    /// As `amend`, with these files and those that they name.
    #[pyo3(signature = (path, *more))]
    fn amend_from(&self, py: Python<'_>, path: PathBuf, more: Vec<PathBuf>) -> PyResult<Self> {
        guard(|| {
            let (inner, amendment) = fetch(py, &paths(path, more), |sources| self.inner.amend(sources))?;
            Ok(self.followed_by(Stage::Amended { amendment }, inner))
        })
    }

    /// The same model with other numbers for constant `let`s and table cells, such as `items.sword.price`.
    fn with_overrides(&self, py: Python<'_>, overrides: &Bound<'_, PyMapping>) -> PyResult<Self> {
        let overrides = entries(overrides, numbers::written)?;
        self.then(py, Stage::Overridden { overrides })
    }

    /// The same model, whose worlds keep totals for these pools, delays or families.
    #[pyo3(signature = (*pools))]
    fn with_totals(&self, py: Python<'_>, pools: Vec<String>) -> PyResult<Self> {
        self.then(py, Stage::Totalled { totals: pools })
    }

    /// What is legal in the model but probably not meant.
    #[getter]
    fn warnings<'py>(&self, py: Python<'py>) -> Records<'py> {
        guard(|| records::diagnostics(py, self.inner.warnings()))
    }

    /// A hash of what the model does, which is the same on every platform.
    #[getter]
    fn fingerprint(&self) -> u64 {
        self.inner.fingerprint()
    }

    /// The name of every source, with its tables and used files.
    #[getter]
    fn source_names(&self) -> Vec<&str> {
        self.inner.source_names().collect()
    }

    /// Every node in the order of the text, then every named `let`.
    fn nodes<'py>(&self, py: Python<'py>) -> Records<'py> {
        guard(|| records::all(py, self.inner.nodes().map(|it| records::node(py, &self.inner, it))))
    }

    /// The node or `let` with this path.
    fn node<'py>(&self, py: Python<'py>, path: &str) -> Record<'py> {
        guard(|| records::node(py, &self.inner, find(&self.inner, path)?))
    }

    /// The paths of a family's members, such as `stock.iron` or `cell[3]`.
    fn members(&self, family: &str) -> PyResult<Vec<String>> {
        guard(|| match self.inner.members(Node::from_path(family)) {
            Some(members) => Ok(members.map(|it| it.to_string()).collect()),
            None => Err(NotFoundError::new_err(format!("the model has no family `{family}`"))),
        })
    }

    /// Every assertion, in the order of the text.
    fn assertions<'py>(&self, py: Python<'py>) -> Records<'py> {
        guard(|| records::all(py, self.inner.assertions().map(|it| records::assertion(py, it))))
    }

    /// Every `end`, in the order of the text.
    fn ends<'py>(&self, py: Python<'py>) -> Records<'py> {
        guard(|| records::all(py, self.inner.ends().map(|it| records::assertion(py, it))))
    }

    /// Its diagram, as a self-contained SVG file.
    fn svg(&self, py: Python<'_>) -> PyResult<String> {
        guard(|| {
            py.detach(|| micromach_diagram::svg(&self.inner))
                .map_err(|error| ArgumentError::new_err(error.to_string()))
        })
    }

    /// For a model that is too large to draw, a notebook shows the `repr`.
    fn _repr_svg_(&self, py: Python<'_>) -> PyResult<Option<String>> {
        guard(|| Ok(py.detach(|| micromach_diagram::svg(&self.inner)).ok()))
    }

    fn __contains__(&self, path: &str) -> bool {
        self.inner.find(path).is_some()
    }

    fn __repr__(&self) -> String {
        format!("<Program of {}>", self.inner.source_names().next().unwrap_or_default())
    }

    fn __copy__(this: Py<Self>) -> Py<Self> {
        this
    }

    #[pyo3(signature = (_memo, /))]
    fn __deepcopy__(this: Py<Self>, _memo: &Bound<'_, PyAny>) -> Py<Self> {
        this
    }

    fn __reduce__<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyTuple>> {
        let recipe: Vec<&Stage> = self.recipe.iter().map(Arc::as_ref).collect();
        // A `Path` of one system cannot be unpickled on another.
        let files: Vec<_> = self.files.iter().map(|file| file.as_os_str()).collect();
        (crate::unpickler(py, "unpickle_program")?, (recipe, files)).into_pyobject(py)
    }
}

impl Program {
    fn then(&self, py: Python<'_>, stage: Stage) -> PyResult<Self> {
        let inner = guard(|| stage.apply(py, Some(&self.inner)))?;
        Ok(self.followed_by(stage, inner))
    }

    fn followed_by(&self, stage: Stage, inner: micromach::Program) -> Self {
        Self { inner, files: Vec::new(), recipe: self.recipe.iter().cloned().chain([stage.into()]).collect() }
    }
}

pub fn find<'a>(program: &'a micromach::Program, path: &str) -> PyResult<NodeInfo<'a>> {
    let node = Node::from_path(path);
    program.node(node).ok_or_else(|| match micromach_balance::find_node(program, path) {
        Ok(member) => ArgumentError::new_err(format!(
            "`{path}` is named for all instances here: write `{}`",
            member.path()
        )),
        Err(_) => errors::of_path(program, path, Error::UnknownNode(node)),
    })
}

/// Only to the command is `-` standard input.
fn paths(first: PathBuf, more: Vec<PathBuf>) -> Vec<PathBuf> {
    [first]
        .into_iter()
        .chain(more)
        .map(|path| if path == Path::new("-") { "./-".into() } else { path })
        .collect()
}

/// Also gives all that it has read.
fn fetch(
    py: Python<'_>,
    paths: &[PathBuf],
    compile: impl Fn(&[Source<'_>]) -> Result<micromach::Program, CompileError> + Sync,
) -> PyResult<(micromach::Program, Vec<NamedBytes>)> {
    let mut read =
        py.detach(|| files::read_model(paths)).map_err(|error| FileError::new_err(format!("{error:#}")))?;
    let fetched = py.detach(|| files::fetching(&files::sources(&read), &compile));
    if let Some(reason) = fetched.unread().next() {
        return Err(FileError::new_err(reason.clone()));
    }
    let (result, named) = fetched.into_parts();
    read.extend(named);
    Ok((result.map_err(|error| errors::of_model(py, &error, &error))?, read))
}

/// A text and the files beside it.
fn given(name: &str, text: Vec<u8>, tables: Option<&Bound<'_, PyMapping>>) -> PyResult<Vec<NamedBytes>> {
    let mut sources = vec![(name.to_owned(), text)];
    for (file, bytes) in tables.map(|tables| entries(tables, content)).transpose()?.unwrap_or_default() {
        if !file.contains('.') {
            let message =
                format!("tables: give `{file}` the name that the model has in quotes, such as `{file}.csv`");
            return Err(ArgumentError::new_err(message));
        }
        sources.push((format!("{}{file}", folder(name)), bytes));
    }
    Ok(sources)
}

fn folder(name: &str) -> &str {
    name.rfind(['/', '\\']).map_or("", |slash| &name[..=slash])
}

fn content(text: &Bound<'_, PyAny>) -> PyResult<Vec<u8>> {
    match text.cast::<PyString>() {
        Ok(text) => Ok(text.to_str()?.into()),
        Err(_) => Ok(text.extract::<&[u8]>()?.into()),
    }
}

fn entries<T>(
    mapping: &Bound<'_, PyMapping>,
    convert: impl Fn(&Bound<'_, PyAny>) -> PyResult<T>,
) -> PyResult<Vec<(String, T)>> {
    let entries: Vec<(String, Bound<'_, PyAny>)> = mapping.items()?.extract()?;
    entries.into_iter().map(|(name, value)| Ok((name, convert(&value)?))).collect()
}
