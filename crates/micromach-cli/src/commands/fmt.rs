//! `micromach fmt`.

use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use micromach::Source;
use micromach_edit::{FormatError, apply, format};
use micromach_tasks::files;

use crate::exit::Exit;
use crate::{messages, output};

#[derive(clap::Args)]
pub struct Arguments {
    /// The files, each of which is formatted by itself; `-` is standard input, and goes to standard output
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,
    /// Change nothing, but name each file that would change, and then exit with 1
    #[arg(long)]
    check: bool,
}

pub fn run(arguments: &Arguments) -> Result<Exit> {
    let mut exit = Exit::Holds;
    for path in &arguments.files {
        match format_file(path, arguments.check) {
            Ok(is_untidy) if is_untidy && exit == Exit::Holds => exit = Exit::Fails,
            Ok(_) => {}
            Err(error) => {
                if let Some(FormatError::Syntax(errors)) = error.downcast_ref() {
                    messages::diagnostics(errors);
                }
                messages::error(format_args!("{error:#}"));
                exit = Exit::BadInput;
            }
        }
    }
    Ok(exit)
}

/// Tells whether the file is left untidy.
fn format_file(path: &Path, only_checks: bool) -> Result<bool> {
    let (name, bytes) = files::read_model(&[path])?.remove(0);
    let edits = format(Source::new(&name, &bytes)).with_context(|| format!("cannot format `{name}`"))?;
    let print = |content: &[u8]| {
        let mut out = output::stdout();
        output::unless_closed(out.write_all(content).and_then(|()| out.flush()))
    };
    match (only_checks, edits.is_empty()) {
        (true, false) => print(format!("{name}\n").as_bytes())?,
        (false, _) if path == "-" => print(&apply(0, &bytes, &edits))?,
        (false, false) => {
            ensure!(
                output::is_replaceable(path),
                "cannot write `{name}`: it is no file; give `-` for a pipe"
            );
            output::rewrite(&[(path, Some(&bytes), &apply(0, &bytes, &edits))])?;
        }
        (_, true) => {}
    }
    Ok(only_checks && !edits.is_empty())
}
