//! What a study costs beside the bare steps of its runs, and what a second thread gains.
//!
//! `cargo bench -p micromach-balance`, with further models' full paths after `--`.

use std::error::Error;
use std::hint::black_box;
use std::num::NonZero;
use std::path::{Path, PathBuf};
use std::time::Instant;

use micromach::{Options, Program, Source, World};
use micromach_balance::{Player, Scenario, Script, Setup, Study};

const EXAMPLES: [&str; 4] = ["gamblers_ruin", "simwar", "simwar_duel", "tower_defence"];
const STEPS: u64 = 300;
const ROUNDS: usize = 9;
/// About how long the bare steps of one round take.
const SECONDS: f64 = 0.1;

fn main() -> Result<(), Box<dyn Error>> {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../examples");
    let given = std::env::args().skip(1).filter(|word| !word.starts_with("--")).map(PathBuf::from);
    println!("{:18}{:>14}{:>18}{:>14}", "model", "final / bare", "timeline / bare", "1 / 2 threads");
    for path in EXAMPLES.iter().map(|name| folder.join(format!("{name}.mm"))).chain(given) {
        let name = path.file_stem().unwrap_or_default().to_string_lossy();
        let [bare, last, timeline, two] =
            measure(&Program::compile(&[Source::new(&name, &std::fs::read(&path)?)])?)?;
        println!("{name:18}{:14.2}{:18.2}{:14.2}", last / bare, timeline / bare, last / two);
    }
    Ok(())
}

/// The best time of each way to play, over rounds in which they take turns.
fn measure(program: &Program) -> Result<[f64; 4], Box<dyn Error>> {
    let scenario = Scenario::new(Setup::new(program, &[], &[])?, Player::idle(), Script::default())?;
    let mut runs = 16;
    while seconds(&|| bare_steps(program, runs)) < SECONDS {
        runs *= 2;
    }
    let study = |every, threads| {
        let (every, threads) = (NonZero::new(every), NonZero::new(threads).unwrap());
        black_box(Study { every, threads, ..Study::new(runs, STEPS) }.play(&scenario, &|_| {}).unwrap());
    };
    let ways: [&dyn Fn(); 4] =
        [&|| bare_steps(program, runs), &|| study(0, 1), &|| study(5, 1), &|| study(0, 2)];
    let mut best = [f64::MAX; 4];
    for _ in 0..ROUNDS {
        best.iter_mut().zip(ways).for_each(|(best, way)| *best = best.min(seconds(way)));
    }
    Ok(best)
}

fn bare_steps(program: &Program, runs: u64) {
    let mut world = World::new(program, Options::default()).unwrap();
    for seed in 0..runs {
        world.reset(seed).unwrap();
        while world.step_number() < STEPS && world.ended().is_none() {
            world.step().unwrap();
        }
        black_box(&world);
    }
}

fn seconds(work: &dyn Fn()) -> f64 {
    let start = Instant::now();
    work();
    start.elapsed().as_secs_f64()
}
