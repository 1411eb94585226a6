//! Written models with a random player: the tiny one for each rule of the language, and the example games.

use std::fs;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::{Path, PathBuf};

use micromach::{Options, Program, Source};
use micromach_testkit::{Case, Shape};
use rayon::prelude::*;

use crate::play::{play_well, policy_of};
use crate::twins::Programs;

fn files(folder: &Path) -> Vec<PathBuf> {
    let mut paths: Vec<_> = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()).collect();
    paths.sort();
    paths.into_iter().flat_map(|path| if path.is_dir() { files(&path) } else { vec![path] }).collect()
}

/// Compiles a model with the files that it names.
fn compile(model: &Path) -> Program {
    let mut names = vec![model.to_str().unwrap().to_owned()];
    loop {
        let texts: Vec<_> = names.iter().map(|name| fs::read(name).unwrap()).collect();
        let sources: Vec<_> = names.iter().zip(&texts).map(|(name, text)| Source::new(name, text)).collect();
        let errors = match Program::compile(&sources) {
            Ok(program) => return program,
            Err(errors) => errors,
        };
        let missing = errors.diagnostics().iter().find_map(|it| it.missing_source());
        names.push(missing.unwrap_or_else(|| panic!("{errors}")).into());
    }
}

fn agree(models: Vec<PathBuf>) {
    let fails = |(seed, model): &(usize, PathBuf)| {
        let (program, seed) = (compile(model), *seed as u64);
        let options = Options::default().event_capacity(1 << 17).memory_budget(1 << 20);
        let case =
            Case { seed, shape: Shape::EVERYTHING, text: String::new(), files: Vec::new(), program, options };
        let play = || play_well(&case, &Programs::new(&case.program, policy_of(&case)), policy_of(&case), 12);
        catch_unwind(AssertUnwindSafe(play)).is_err()
    };
    assert!(!models.is_empty());
    assert_eq!(models.into_par_iter().enumerate().filter(fails).collect::<Vec<_>>(), []);
}

fn crates() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().unwrap()
}

#[test]
#[ignore = "it builds hundreds of models"]
fn rules() {
    let mut models = files(&crates().join("micromach/tests/runtime/rules"));
    models.retain(|path| path.extension().is_some_and(|it| it == "mm"));
    agree(models);
}

#[test]
#[ignore = "it builds large models"]
fn games() {
    let model = |name| crates().with_file_name("examples").join(format!("{name}/{name}.mm"));
    agree(["battle", "clicker", "factory", "live"].map(model).into());
}
