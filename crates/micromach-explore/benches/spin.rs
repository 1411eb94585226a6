//! The verifier beside SPIN, which checks the same models as `micromach export promela` writes them.
//!
//! `cargo bench -p micromach-explore`, on Linux with `spin` and `gcc`. After `--`:
//!
//! - `--rounds N` gives the number of searches of which each figure is the median;
//! - a word picks the usual models whose files have it in their names;
//! - the full path of a model adds it, with commas between the files of one model.

use std::error::Error;
use std::path::Path;
use std::process::Command;
use std::time::Instant;
use std::{env, fs};

use micromach::{Options, Program, Source, World};
use micromach_explore::{Actions, Rules, Search, Wanted, verify};

type Result<T> = std::result::Result<T, Box<dyn Error>>;
type Searcher<'a> = Box<dyn Fn() -> Result<Measure> + 'a>;

const MODELS: [&str; 4] = [
    "../../examples/simwar.mm",
    "../../examples/simwar.mm,benches/duel.mm",
    "benches/market.mm",
    "benches/market_of_actions.mm",
];
const ROUNDS: usize = 7;
/// Makes this program verify one model and print what that took.
const CHILD: &str = "--child";

/// What one search took.
#[derive(Clone, Copy)]
struct Measure {
    seconds: f64,
    states: f64,
    bytes: f64,
    violations: f64,
}

fn main() -> Result<()> {
    let arguments: Vec<_> = env::args().skip(1).filter(|word| word != "--bench").collect();
    match &arguments.iter().map(String::as_str).collect::<Vec<_>>()[..] {
        [CHILD, model, threads] => search_once(model, threads.parse()?),
        words => {
            let (models, rounds) = parse(words)?;
            models.into_iter().try_for_each(|model| compare(model, rounds))
        }
    }
}

/// The models to search, and the number of rounds.
fn parse<'a>(words: &[&'a str]) -> Result<(Vec<&'a str>, usize)> {
    let (mut paths, mut filters, mut rounds, mut words) = (Vec::new(), Vec::new(), ROUNDS, words.iter());
    while let Some(&word) = words.next() {
        if word == "--rounds" {
            let count = words.next().and_then(|count| count.parse().ok()).filter(|&count| count > 0);
            rounds = count.ok_or("`--rounds` needs a number above 0")?;
        } else if Path::new(word).is_absolute() {
            paths.push(word);
        } else if MODELS.iter().any(|model| model.contains(word)) {
            filters.push(word);
        } else {
            return Err(format!("`{word}` is no full path, and no part of any of {MODELS:?}").into());
        }
    }
    let is_all = paths.is_empty() && filters.is_empty();
    paths
        .extend(MODELS.into_iter().filter(|model| is_all || filters.iter().any(|word| model.contains(word))));
    Ok((paths, rounds))
}

fn compare(model: &str, rounds: usize) -> Result<()> {
    let (first, folder) = (ours(model, 1)?, tempfile::tempdir()?);
    fs::write(folder.path().join("model.pml"), micromach_promela::export(&compile(model)?)?)?;
    let mut searches: Vec<(&str, Searcher<'_>)> = vec![
        ("micromach, 1 thread", Box::new(|| ours(model, 1))),
        ("micromach, 2 threads", Box::new(|| ours(model, 2))),
        ("SPIN, depth first", spin(folder.path(), "DFS", first)?),
    ];
    // Only this gives the shortest counter-example. Without one, it is just the slower way.
    if first.violations > 0.0 {
        searches.push(("SPIN, breadth first", spin(folder.path(), "BFS", first)?));
    }
    // They take turns, so that a busy machine slows all alike.
    let round = |_| searches.iter().map(|(_, search)| search()).collect();
    let rounds = (0..rounds).map(round).collect::<Result<Vec<Vec<_>>>>()?;

    println!(
        "{model}\n  {:24}{:>10}{:>10}{:>14}{:>24}",
        "", "states", "seconds", "bytes a state", "time / 1 thread"
    );
    for (index, (name, _)) in searches.iter().enumerate() {
        let spread = |figure: &dyn Fn(Measure, Measure) -> f64| {
            let mut all: Vec<_> = rounds.iter().map(|round| figure(round[index], round[0])).collect();
            all.sort_by(f64::total_cmp);
            [all[0], all[all.len() / 2], all[all.len() - 1]]
        };
        let Measure { states, violations, .. } = rounds[0][index];
        assert_eq!(violations, first.violations, "{name} has another verdict");
        let ([_, seconds, _], [_, bytes, _]) =
            (spread(&|it, _| it.seconds), spread(&|it, _| it.bytes / it.states));
        let [least, ratio, most] = spread(&|it, one| it.seconds / one.seconds);
        println!("  {name:24}{states:10}{seconds:10.3}{bytes:14.0}{ratio:9.2} ({least:.2} to {most:.2})");
    }
    Ok(())
}

fn compile(model: &str) -> Result<Program> {
    let texts = model.split(',').map(|file| Ok((file, fs::read(file)?))).collect::<Result<Vec<_>>>()?;
    Ok(Program::compile(&texts.iter().map(|(name, text)| Source::new(name, text)).collect::<Vec<_>>())?)
}

/// In a process of its own, so that its peak memory is its own.
fn ours(model: &str, threads: usize) -> Result<Measure> {
    let printed = run(Command::new(env::current_exe()?).args([CHILD, model, &threads.to_string()]))?;
    let field = |name| number_before(&printed, name);
    Ok(Measure {
        seconds: field("seconds")?,
        states: field("states")?,
        bytes: field("bytes")?,
        violations: field("violations")?,
    })
}

fn search_once(model: &str, threads: usize) -> Result<()> {
    let world = World::new(&compile(model)?, Options::default())?;
    let search =
        Search { rules: Rules { actions: Actions::Any, ..Rules::default() }, threads, ..Search::default() };
    let (before, started) = (peak_bytes()?, Instant::now());
    let verdict = verify(&world, &search, Wanted::First)?;
    let (seconds, bytes) = (started.elapsed().as_secs_f64(), peak_bytes()? - before);
    println!(
        "{seconds} seconds {} states {bytes} bytes {} violations",
        verdict.states,
        verdict.violations.len()
    );
    verdict.undecided.map_or(Ok(()), |undecided| Err(undecided.into()))
}

fn peak_bytes() -> Result<f64> {
    let status = fs::read_to_string("/proc/self/status")?;
    Ok(1024.0 * number_before(status.split_once("VmHWM:").ok_or("no peak memory")?.1, "kB")?)
}

/// Times `pan` alone. Its hash table is sized from our search, so that it neither grows it
/// nor clears more than it needs.
fn spin<'a>(folder: &'a Path, order: &str, ours: Measure) -> Result<Searcher<'a>> {
    let (pan, order) = (format!("pan{order}"), format!("-D{order}"));
    run(Command::new("spin").args([&order, "-a", "model.pml"]).current_dir(folder))?;
    run(Command::new("gcc")
        .args(["-O2", "-DSAFETY", "-DNOREDUCE", &order, "-w", "-o", &pan, "pan.c"])
        .current_dir(folder))?;
    let table = format!("-w{}", ours.states.log2().ceil() + 1.0);

    Ok(Box::new(move || {
        let started = Instant::now();
        let printed = run(Command::new(folder.join(&pan)).args([&table, "-m10000"]).current_dir(folder))?;
        let seconds = started.elapsed().as_secs_f64();
        if ours.violations == 0.0 && printed.contains("max search depth too small") {
            return Err("pan's stack is too small for a whole search".into());
        }
        let errors = printed.split_once("errors:").and_then(|(_, rest)| rest.split_whitespace().next());
        Ok(Measure {
            seconds,
            states: number_before(&printed, "states, stored")?,
            bytes: 1024.0 * 1024.0 * number_before(&printed, "total actual memory")?,
            violations: errors.ok_or("pan gave no verdict")?.parse()?,
        })
    }))
}

fn run(command: &mut Command) -> Result<String> {
    let output = command.output().map_err(|error| format!("{command:?}: {error}"))?;
    match output.status.success() {
        true => Ok(String::from_utf8(output.stdout)?),
        false => Err(format!("{command:?} failed: {}", String::from_utf8_lossy(&output.stderr)).into()),
    }
}

fn number_before(text: &str, words: &str) -> Result<f64> {
    let number = text.split_once(words).and_then(|(before, _)| before.split_whitespace().last());
    Ok(number.ok_or_else(|| format!("no `{words}` in:\n{text}"))?.parse()?)
}
