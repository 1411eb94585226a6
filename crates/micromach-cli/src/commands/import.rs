//! `micromach import`.

use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use micromach_import::Imported;
use micromach_tasks::files;
use serde_json::{Map, Value, json};

use crate::exit::Exit;
use crate::{messages, output};

#[derive(clap::Args)]
pub struct Arguments {
    /// The diagram, as XML of the Flash tool or of machinations.io; `-` is standard input
    file: PathBuf,
    /// Write the model to this file, unless that holds more than an unedited import
    #[arg(short, long, value_name = "FILE.mm")]
    output: Option<PathBuf>,
    /// Replace that file, whatever it holds
    #[arg(long, requires = "output")]
    force: bool,
    /// Print the model, each node's path and the notes as JSON
    #[arg(long)]
    json: bool,
}

pub fn run(arguments: &Arguments) -> Result<Exit> {
    let bytes = files::read(&arguments.file, micromach_import::MOST_BYTES as u64)?;
    let imported = micromach_import::import(&files::name(&arguments.file), &bytes)?;
    let file = arguments.output.as_deref().filter(|&path| path != Path::new("-"));
    if let Some(file) = file {
        check_nothing_is_lost(file, arguments)?;
        output::write_file(file, imported.model.as_bytes())?;
    }
    let place = file.map_or("line ".into(), |file| format!("{}:", file.display()));
    imported
        .notes
        .iter()
        .for_each(|note| messages::note(format_args!("{place}{}: {}", note.line, note.text)));
    if arguments.json {
        writeln!(io::stdout(), "{}", to_json(imported))?;
    } else if file.is_none() {
        output::write_to(None, imported.model.as_bytes())?;
    }
    Ok(Exit::Holds)
}

/// A model is edited after its import, so it cannot be made again as an export can.
fn check_nothing_is_lost(file: &Path, arguments: &Arguments) -> Result<()> {
    if !output::is_replaceable(file) {
        return Ok(());
    }
    let is_diagram = file.canonicalize().ok() == arguments.file.canonicalize().ok();
    ensure!(!is_diagram, "cannot write `{}`: it is the diagram", file.display());
    let is_spare = |old: String| old.trim().is_empty() || micromach_import::is_unedited(&old);
    ensure!(
        arguments.force || fs::read_to_string(file).is_ok_and(is_spare),
        "cannot write `{}`: it holds work that would be lost; --force replaces it",
        file.display()
    );
    Ok(())
}

fn to_json(Imported { model, paths, notes }: Imported) -> Value {
    let paths: Map<_, _> = paths.into_iter().map(|(id, path)| (id, path.into())).collect();
    let notes: Vec<_> = notes.into_iter().map(|note| json!({"line": note.line, "text": note.text})).collect();
    json!({"model": model, "paths": paths, "notes": notes})
}
