//! What a study costs beside the bare steps of its runs, what a second thread gains, and what
//! waiting for a persona gains over trying its rules before every step.
//!
//! `cargo bench -p micromach-balance`, with further models' full paths after `--`.

use std::error::Error;
use std::hint::black_box;
use std::num::NonZero;
use std::path::{Path, PathBuf};
use std::time::Instant;

use micromach::{Options, Program, Source, World};
use micromach_balance::{Persona, Player, Playing, Scenario, Script, Setup, Study};

const EXAMPLES: [&str; 4] = ["gamblers_ruin", "simwar", "simwar_duel", "tower_defence"];
/// Those of the clicker, which takes 20 steps a second.
const PERSONAS: [&str; 2] = ["twice_a_day", "devoted"];
const WEEK: u64 = 7 * 86_400 * 20;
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
    println!("\n{:18}{:>14}{:>18}{:>20}", "persona", "seconds", "stepping / this", "this / its firings");
    for name in PERSONAS {
        let [waiting, stepping, firings] = measure_persona(&folder.join("clicker"), name)?;
        println!("{name:18}{waiting:14.3}{:18.0}{:20.1}", stepping / waiting, waiting / firings);
    }
    Ok(())
}

/// The time of a week of the clicker as `balance` plays it, with the rules tried before every step, and of
/// only those turns in which the persona fires.
fn measure_persona(folder: &Path, name: &str) -> Result<[f64; 3], Box<dyn Error>> {
    let files = ["clicker.mm", "buildings.csv", "tiers.csv"];
    let texts = files.iter().map(|file| std::fs::read(folder.join(file))).collect::<Result<Vec<_>, _>>()?;
    let sources: Vec<_> = files.iter().zip(&texts).map(|(file, text)| Source::new(file, text)).collect();
    let persona = Persona::new(name, std::fs::read(folder.join(format!("{name}.rules")))?);
    let setup = Setup::new(&persona.attach(&Program::compile(&sources)?)?, &["autoplay=0".parse()?], &[])?;
    let player = Player::rules(&setup.program);
    let scenario = Scenario::new(setup, player.clone(), Script::default())?;

    let (mut playing, start) = (Playing::new(&scenario, WEEK, Options::default())?, Instant::now());
    playing.play(0)?;
    let waiting = start.elapsed().as_secs_f64();

    let (mut world, start) = (World::new(scenario.program(), Options::default())?, Instant::now());
    let mut visits = Vec::new();
    for step in 0..WEEK {
        visits.extend(player.act(&mut world)?.then_some(step));
        world.step()?;
    }
    let stepping = start.elapsed().as_secs_f64();
    assert_eq!(world.state_hash(), playing.world().state_hash());

    world.reset(0)?;
    let mut firings = 0.0;
    for step in visits {
        world.advance(step - world.step_number(), u64::MAX)?;
        let start = Instant::now();
        player.act(&mut world)?;
        firings += start.elapsed().as_secs_f64();
    }
    Ok([waiting, stepping, firings])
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
