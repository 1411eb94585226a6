//! Replays the inputs in `fuzz/inputs/`: what fuzzing has found, and seeds to start from.

use std::fs;
use std::path::Path;

fn replay(target: &str, check: fn(&[u8])) {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../fuzz/inputs").join(target);
    let files: Vec<_> = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()).collect();
    assert!(!files.is_empty());
    for file in files {
        println!("{}", file.display());
        check(&fs::read(file).unwrap());
    }
}

#[test]
fn compile() {
    replay("compile", micromach_fuzzing::compile);
}

#[test]
fn load() {
    replay("load", micromach_fuzzing::load);
}

#[test]
fn c_calls() {
    replay("c_calls", micromach_fuzzing::c_calls);
}

#[test]
fn engine() {
    replay("engine", micromach_fuzzing::engine);
}

#[test]
fn tables() {
    replay("tables", micromach_fuzzing::tables);
}

#[test]
fn actions() {
    replay("actions", micromach_fuzzing::actions);
}
