//! Counts the runs that tuning five values takes, beside those of a sweep that is as accurate.
//!
//! The model has dice, and its means are known in closed form, so each search can be held to the true answer.

use std::process::ExitCode;

use micromach::{Program, Source};
use micromach_balance::Study;
use micromach_tune::{Task, Verdict};

const MODEL: &str = "
    let luck = 0.5  let bounty = 10  let upkeep = 10  let cut = 0.5  let gift = 10
    pool kills  pool gold min -1e9  pool fees  pool gems
    auto action hunt {
        if chance(luck) { source --> kills  source -bounty-> gold  if chance(cut) { source -upkeep-> fees } }
        if chance(cut) { source -gift-> gems }
        set gold = gold - upkeep
    }";
const STEPS: f64 = 200.0;
const RUNS: u64 = 100;
/// Each is typed with its last decimal place, and spans a factor of 10.
const RANGES: [(&str, &str, &str); 5] = [
    ("luck", "0.090", "0.900"),
    ("bounty", "1000", "10000"),
    ("upkeep", "20", "200"),
    ("cut", "0.090", "0.900"),
    ("gift", "100", "1000"),
];
const ACCURACY: f64 = 0.03;
const SEARCHES: u64 = 20;

/// Each goal reads up to three of the values.
fn goals([luck, bounty, upkeep, cut, gift]: [f64; 5]) -> [(&'static str, f64); 5] {
    [
        ("kills", luck),
        ("gold", luck * bounty - upkeep),
        ("fees", luck * cut * upkeep),
        ("gems", cut * gift),
        ("kills * bounty - gold", upkeep),
    ]
    .map(|(expression, each_step)| (expression, each_step * STEPS))
}

fn main() -> Result<ExitCode, Box<dyn std::error::Error>> {
    let model = Program::compile(&[Source::new("hunt.mm", MODEL)])?;
    let mut ends = Vec::new();
    for (_, low, high) in RANGES {
        ends.push((low.parse::<f64>()?, high.parse::<f64>()?));
    }
    let (mut runs, mut errors) = (Vec::new(), Vec::new());
    for search in 0..SEARCHES {
        let answer: [f64; 5] = std::array::from_fn(|place| {
            let share = ((search + 1) as f64 * [2.0f64, 3.0, 5.0, 7.0, 11.0][place].sqrt()).fract();
            let (low, high) = ends[place];
            let unit = if high < 1.0 { 0.001 } else { 1.0 };
            ((low + share * (high - low)) / unit).round() * unit
        });
        let variables = RANGES.iter().map(|(name, low, high)| format!("{name}={low}..{high}").parse());
        let goals = goals(answer).map(|(expression, mean)| format!("mean({expression}) = {mean}").parse());
        let mut study = Study::new(RUNS, STEPS as u64);
        study.options = study.options.seed(search << 32);
        let task = Task::new(
            variables.collect::<Result<_, _>>()?,
            goals.into_iter().collect::<Result<_, _>>()?,
            study,
        );
        let outcome = task.solve(&model, &())?;
        let found = outcome.values.iter().map(|it| it.tuning.number().as_real());
        let error = found.zip(answer).map(|(found, answer)| (found / answer - 1.0).abs()).fold(0.0, f64::max);
        errors.push(if outcome.verdict == Verdict::Met { error } else { f64::INFINITY });
        runs.push(outcome.runs);
    }
    runs.sort_unstable();
    errors.sort_by(f64::total_cmp);

    // The fewest points that leave no answer further off: each covers the accuracy on both sides, by ratios.
    let stride = ((1.0 + ACCURACY) / (1.0 - ACCURACY)).ln();
    let points: f64 = ends.iter().map(|(low, high)| ((high / low).ln() / stride).ceil()).product();
    let (middle, last) = (runs.len() / 2, runs.len() - 1);
    let ratio = points * RUNS as f64 / runs[last] as f64;
    println!("tune, over {SEARCHES} answers: median {} runs, most {}", runs[middle], runs[last]);
    println!("its worst value: median {:.2}% off, most {:.2}%", 100.0 * errors[middle], 100.0 * errors[last]);
    println!(
        "a sweep to {}%: {points} candidates of {RUNS} runs, {ratio:.0} times the most",
        100.0 * ACCURACY
    );
    Ok(if ratio > 100.0 && errors[last] <= ACCURACY { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}
