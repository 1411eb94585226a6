//! `micromach check`.

use std::io::Write;

use anyhow::Result;
use micromach::tooling::engine;
use micromach::{Diagnostic, Severity};
use micromach_tasks::words::counted;
use serde_json::{Value, json};

use crate::arguments::PolicyName;
use crate::exit::Exit;
use crate::input::ModelFiles;
use crate::messages;
use crate::output;

#[derive(clap::Args)]
pub struct Arguments {
    #[command(flatten)]
    model: ModelFiles,
    /// Print the errors and warnings as JSON, on standard output
    #[arg(long)]
    json: bool,
    /// Treat a warning as bad input
    #[arg(long)]
    deny_warnings: bool,
    /// Print the program that the engine runs for the model, in place of the verdict
    #[arg(long, conflicts_with = "json")]
    ir: bool,
    /// The policy for which --ir is printed [default: fair]
    #[arg(long, requires = "ir")]
    policy: Option<PolicyName>,
}

pub fn run(arguments: &Arguments) -> Result<Exit> {
    let compiled = arguments.model.read()?.compile();
    let diagnostics = match &compiled {
        Ok(program) => program.warnings(),
        Err(error) => error.diagnostics(),
    };
    let errors = diagnostics.iter().filter(|it| it.severity() == Severity::Error).count();
    let warnings = diagnostics.len() - errors;
    let passes = errors == 0 && (warnings == 0 || !arguments.deny_warnings);

    let mut out = output::stdout();
    let printed = if arguments.json {
        let diagnostics: Vec<_> = diagnostics.iter().map(to_json).collect();
        let report =
            json!({"ok": passes, "errors": errors, "warnings": warnings, "diagnostics": diagnostics});
        writeln!(out, "{report}")
    } else if let Some(program) = compiled.as_ref().ok().filter(|_| arguments.ir && passes) {
        messages::diagnostics(diagnostics);
        writeln!(out, "{}", engine::ir(program, arguments.policy.unwrap_or_default().into()).trim_end())
    } else {
        messages::diagnostics(diagnostics);
        let verdict = if passes { "ok" } else { "failed" };
        writeln!(out, "{verdict}: {}, {}", counted(errors, "error"), counted(warnings, "warning"))
    };
    output::unless_closed(printed.and_then(|()| out.flush()))?;
    Ok(if passes { Exit::Holds } else { Exit::BadInput })
}

pub fn to_json(diagnostic: &Diagnostic) -> Value {
    json!({
        "severity": diagnostic.severity().to_string(),
        "code": diagnostic.code(),
        "file": diagnostic.file(),
        "line": diagnostic.line(),
        "column": diagnostic.column(),
        "message": diagnostic.message(),
        "help": diagnostic.help(),
        "source_line": diagnostic.source_line(),
    })
}
