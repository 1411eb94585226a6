//! `micromach export`.

use std::path::PathBuf;

use anyhow::Result;

use crate::exit::Exit;
use crate::input::ModelFiles;
use crate::output;

#[derive(clap::Args)]
pub struct Arguments {
    /// What to write
    format: Format,
    #[command(flatten)]
    model: ModelFiles,
    /// Write to this file, in place of standard output
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
}

#[derive(clap::ValueEnum, Clone, Copy)]
enum Format {
    /// A diagram in Machinations notation
    Svg,
    /// The same diagram, for Graphviz to lay out
    Dot,
    /// A model for the SPIN model checker
    Promela,
}

pub fn run(arguments: &Arguments) -> Result<Exit> {
    let program = arguments.model.compile()?;
    arguments.output.iter().try_for_each(|path| output::check_spares(path, &program))?;
    let text = match arguments.format {
        Format::Svg => micromach_diagram::svg(&program)?,
        Format::Dot => micromach_diagram::dot(&program),
        Format::Promela => micromach_promela::export(&program)?,
    };
    output::write_to(arguments.output.as_deref(), text.as_bytes())?;
    Ok(Exit::Holds)
}
