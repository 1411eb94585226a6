//! A random model with a world to run it in.

use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};

use fastrand::Rng;
use micromach::tooling::{self, reading};
use micromach::{Kind, Node, Options, Policy, Program, Source, World};

use crate::model::files;
use crate::{Features, Player, Shape, model};

/// A compiled random model.
#[derive(Debug)]
pub struct Case {
    /// Its seed.
    pub seed: u64,
    /// Its shape.
    pub shape: Shape,
    /// Its text.
    pub text: String,
    /// The name and text of each file that it uses.
    pub files: Vec<(&'static str, String)>,
    /// Its program.
    pub program: Program,
    /// Options with its seed, its memory budget and room for all its events.
    pub options: Options,
}

impl Case {
    /// Writes and compiles a model.
    pub fn new(seed: u64, shape: Shape) -> Self {
        let (text, files) = (model(seed, shape), files(seed, shape.features));
        let program = compile_with(&text, &files);
        let mut options = Options::default().seed(seed).event_capacity(1 << 17);
        if shape.has(Features::TIGHT_BUDGET) {
            let world = World::new(&program, options).expect("the first state is small");
            let used = reading::state(&world).used(tooling::model::compiled(&program));
            options = options.memory_budget(used + Rng::with_seed(seed).u64(..=used / 2 + 300));
        }
        Self { seed, shape, text, files, program, options }
    }

    /// Turns the rows of its table of items round, as a designer who sorts a sheet might.
    pub fn reverse_rows(&mut self) {
        for (_, text) in self.files.iter_mut().filter(|(name, _)| name.ends_with("items.csv")) {
            let mut lines: Vec<_> = text.split_inclusive('\n').collect();
            lines[1..].reverse();
            *text = lines.concat();
        }
        self.program = compile_with(&self.text, &self.files);
    }

    /// A new world.
    pub fn world(&self, policy: Policy) -> World {
        World::new(&self.program, self.options.policy(policy)).expect("the first state is within the budget")
    }

    /// A player for its worlds.
    pub fn player(&self) -> Player {
        Player::new(self.seed, &self.program)
    }
}

/// Compiles a model that must have no errors.
#[track_caller]
pub fn compile(text: &str) -> Program {
    compile_with::<&str>(text, &[])
}

/// The same, with the name and text of each file that it uses.
#[track_caller]
pub fn compile_with<T: AsRef<str>>(text: &str, files: &[(&str, T)]) -> Program {
    let files = files.iter().map(|(name, text)| Source::new(name, text.as_ref()));
    let sources: Vec<_> = [Source::new("model.mm", text)].into_iter().chain(files).collect();
    Program::compile(&sources).unwrap_or_else(|errors| panic!("{text}\n{errors}"))
}

/// The same program with totals for every pool and delay.
pub fn metered(program: &Program) -> Program {
    program.with_totals(&pools(program)).expect("they are pools")
}

/// Every pool and delay.
pub fn pools(program: &Program) -> Vec<Node> {
    let pools = program.nodes().filter(|node| matches!(node.kind(), Some(Kind::Pool | Kind::Delay)));
    pools.map(|node| node.handle()).collect()
}

/// The seeds of `count` cases. `MICROMACH_CASES=20` gives twenty times as many, and `MICROMACH_SEED=7` only that one.
pub fn seeds(count: u64) -> std::ops::Range<u64> {
    match setting("MICROMACH_SEED") {
        Some(seed) => seed..seed + 1,
        None => 0..count * setting("MICROMACH_CASES").unwrap_or(1),
    }
}

/// Checks the cases of those [`seeds`], and shows the seed and the model of the first that fails.
pub fn for_each_seed(count: u64, shape: impl Fn(u64) -> Shape, mut check: impl FnMut(&Case)) {
    for seed in seeds(count) {
        if let Err(panic) = catch_unwind(AssertUnwindSafe(|| check(&Case::new(seed, shape(seed))))) {
            files(seed, shape(seed).features).iter().for_each(|(name, text)| eprintln!("{name}:\n{text}"));
            eprintln!("{}\nMICROMACH_SEED={seed} failed, with {:?}", model(seed, shape(seed)), shape(seed));
            resume_unwind(panic);
        }
    }
}

fn setting(name: &str) -> Option<u64> {
    let text = std::env::var(name).ok()?;
    Some(text.parse().unwrap_or_else(|_| panic!("{name} must be a whole number, not `{text}`")))
}
