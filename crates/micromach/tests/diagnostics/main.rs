//! The front end: its errors and warnings, its limits, and the graph that it makes.

mod cases;
mod file_forms;
mod graph;
mod limits;
mod mutations;

use micromach::{Diagnostic, Program, Source};

fn compile(text: &str) -> Program {
    Program::compile(&[Source::new("test.mm", text)]).unwrap_or_else(|error| panic!("{error}"))
}

fn diagnose_all(sources: &[Source<'_>]) -> Vec<Diagnostic> {
    match Program::compile(sources) {
        Ok(program) => program.warnings().to_vec(),
        Err(error) => error.diagnostics().to_vec(),
    }
}

fn diagnose(text: &str) -> Vec<Diagnostic> {
    diagnose_all(&[Source::new("test.mm", text)])
}

fn codes(text: &str) -> Vec<&'static str> {
    diagnose(text).iter().map(Diagnostic::code).collect()
}
