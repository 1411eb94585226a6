//! How a command ends.

use std::io;
use std::process::ExitCode;

use micromach::{CompileError, Severity};

use crate::messages;

pub const HELP: &str = "Exit codes:
  0  done, and what was asked holds
  1  an assertion or property fails, or two models differ
  2  bad input or usage
  3  undecided: a limit was reached";

/// The exit codes. A command that returns an error ends with [`Exit::BadInput`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Exit {
    Holds = 0,
    Fails = 1,
    BadInput = 2,
    Undecided = 3,
}

impl From<Exit> for ExitCode {
    fn from(exit: Exit) -> Self {
        Self::from(exit as u8)
    }
}

/// Tells of the error that ended a command. A closed pipe is none: the reader has seen enough.
pub fn report(error: &anyhow::Error) -> Exit {
    if error.chain().any(is_closed_pipe) {
        return Exit::Holds;
    }
    let Some(compile_error) = error.chain().find_map(|cause| cause.downcast_ref::<CompileError>()) else {
        messages::error(format_args!("{error:#}"));
        return Exit::BadInput;
    };
    let context = error.chain().take_while(|cause| !cause.is::<CompileError>());
    let context: Vec<_> = context.map(ToString::to_string).collect();
    if context.is_empty() {
        messages::diagnostics(compile_error.diagnostics());
    } else {
        // A second compilation repeats the warnings of the first.
        let errors = compile_error.diagnostics().iter().filter(|it| it.severity() == Severity::Error);
        messages::diagnostics(errors);
        messages::error(context.join(": "));
    }
    Exit::BadInput
}

fn is_closed_pipe(cause: &(dyn std::error::Error + 'static)) -> bool {
    let of_json = || cause.downcast_ref::<serde_json::Error>()?.io_error_kind();
    cause.downcast_ref::<io::Error>().map(io::Error::kind).or_else(of_json) == Some(io::ErrorKind::BrokenPipe)
}
