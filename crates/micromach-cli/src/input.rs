//! Compiling the models that a command is given, and telling what goes wrong.

use std::path::{Path, PathBuf};

use anyhow::Result;
use micromach::{CompileError, Program, Source};
use micromach_tasks::files::{self, Fetched, NamedBytes, sources};

use crate::messages;

/// The `FILE…` of a command.
#[derive(clap::Args, Clone, Debug)]
pub struct ModelFiles {
    /// The model: files read in order as one text; `-` is standard input
    #[arg(required = true, value_name = "FILE")]
    pub files: Vec<PathBuf>,
}

impl ModelFiles {
    pub fn read(&self) -> Result<ModelText> {
        ModelText::read(&self.files)
    }

    /// Reads and compiles the model, and prints its warnings.
    pub fn compile(&self) -> Result<Program> {
        compile(&self.files)
    }
}

/// Reads and compiles a model, and prints its warnings. Its errors are printed when the command ends.
pub fn compile(files: &[impl AsRef<Path>]) -> Result<Program> {
    let program = ModelText::read(files)?.compile()?;
    messages::diagnostics(program.warnings());
    Ok(program)
}

/// The names and bytes of a model's files.
pub struct ModelText(Vec<NamedBytes>);

impl ModelText {
    pub fn read(files: &[impl AsRef<Path>]) -> Result<Self> {
        files::read_model(files).map(Self)
    }

    pub fn compile(&self) -> Result<Program, CompileError> {
        fetching(&sources(&self.0), Program::compile).result
    }

    /// Also gives the name and bytes of each of the program's sources, in its order.
    pub fn compile_with_files(mut self) -> Result<(Program, Vec<NamedBytes>), CompileError> {
        let (result, files) = fetching(&sources(&self.0), Program::compile).into_parts();
        self.0.extend(files);
        Ok((result?, self.0))
    }

    /// The program with these files as a further section.
    pub fn amend(&self, program: &Program) -> Result<Program, CompileError> {
        fetching(&sources(&self.0), |sources| program.amend(sources)).result
    }
}

/// As [`files::fetching`], and prints why a file could not be read.
pub fn fetching(
    given: &[Source<'_>],
    compile: impl Fn(&[Source<'_>]) -> Result<Program, CompileError>,
) -> Fetched {
    let fetched = files::fetching(given, compile);
    fetched.unread().for_each(messages::error);
    fetched
}
