//! The front end: its errors and warnings, its limits, and the graph that it makes.

mod cases;
mod commands;
mod expressions;
mod families;
mod file_forms;
mod files;
mod games;
mod graph;
mod limits;
mod mutations;

use micromach::{Diagnostic, Options, Program, Source, World};

/// Every model in these tests may name these tables.
const TABLES: [(&str, &str); 4] = [
    (
        "items.csv",
        "Item,Price,Kind,Input,Max\nOre,2,Raw,,9\nIron Bar,5,Metal,Ore,8\nSword,20,Metal,Iron Bar,7\n",
    ),
    ("levels.csv", "Level,XP,Prize\n1,10,Ore\n2,30,Sword\n5,80,Ore\n"),
    ("needs.csv", "Item,Amount\nOre,3\nOre,4\n"),
    ("none.csv", "Item,Price\n"),
];

fn with_tables(text: &str) -> Vec<Source<'_>> {
    [("test.mm", text)].into_iter().chain(TABLES).map(|(name, text)| Source::new(name, text)).collect()
}

fn compile(text: &str) -> Program {
    Program::compile(&with_tables(text)).unwrap_or_else(|error| panic!("{error}"))
}

fn diagnose_all(sources: &[Source<'_>]) -> Vec<Diagnostic> {
    match Program::compile(sources) {
        Ok(program) => program.warnings().to_vec(),
        Err(error) => error.diagnostics().to_vec(),
    }
}

fn diagnose(text: &str) -> Vec<Diagnostic> {
    diagnose_all(&with_tables(text))
}

fn codes(text: &str) -> Vec<&'static str> {
    diagnose(text).iter().map(Diagnostic::code).collect()
}

/// A world of a model that has the tables `items` and `levels`, and draws no warning.
fn start(text: &str) -> World {
    let program = compile(&format!("{text}\ntable items = \"items.csv\"  table levels = \"levels.csv\""));
    assert_eq!(program.warnings(), [], "{text}");
    World::new(&program, Options::default()).unwrap()
}

/// The values at some paths, which are parted by spaces.
fn values(world: &World, paths: &str) -> Vec<f64> {
    let value = |path| world.locate(path).and_then(|target| world.get_real(target));
    paths.split(' ').map(|path| value(path).unwrap_or_else(|error| panic!("{path}: {error}"))).collect()
}
