//! `micromach export names`: a constant for each path that a game can name.

mod code;
mod paths;
mod spelling;

use anyhow::{Result, ensure};
use micromach::Program;

/// .NET compiles a class with more fields, and then cannot load it.
const MOST_IN_CSHARP: usize = 65_535;

#[derive(clap::ValueEnum, Clone, Copy, PartialEq, Eq)]
#[value(rename_all = "lower")]
pub enum Language {
    C,
    Cpp,
    CSharp,
    GdScript,
    Rust,
    TypeScript,
}

/// The source of the constants. `name` tells them from those of another model.
pub fn export(program: &Program, language: Language, name: &str) -> Result<String> {
    let paths = paths::list(program)?;
    ensure!(
        language != Language::CSharp || paths.len() <= MOST_IN_CSHARP,
        "the model has {} paths, and a C# class holds at most {MOST_IN_CSHARP} constants",
        paths.len()
    );
    let container = spelling::container(name, language);
    let identifiers = spelling::identifiers(&paths, language, &container);
    let mut text = code::opening(language, &container);
    for (path, identifier) in paths.iter().zip(identifiers) {
        text += &code::constant(language, &container, &identifier, path);
    }
    Ok(text + &code::closing(language, &container))
}
