//! `micromach tune`.

mod host;
mod text;
mod write;

use std::io::Write;

use anyhow::Result;
use micromach_balance::{Milestone, Tuning};
use micromach_tasks::players::PlayerName;
use micromach_tasks::tune::{Players, Report};
use micromach_tasks::words::Wording;
use micromach_tune::{Error, Task, Verdict};

use self::host::Terminal;
use self::write::Writer;
use crate::arguments;
use crate::exit::Exit;
use crate::input::ModelFiles;
use crate::study::StudyFlags;
use crate::{messages, output};

#[derive(clap::Args)]
pub struct Arguments {
    #[command(flatten)]
    model: ModelFiles,
    /// Search this range of a `let`, a table's cell or a pool: NAME=A..B or NAME=A..B:STEP (repeatable)
    #[arg(long, required = true, num_args = 1.., value_name = "NAME=A..B")]
    vary: Vec<String>,
    /// What must hold: 'STATISTIC(EXPR) = N [within M] [for PLAYER]', with mean, median or p90, and =, <= or >=
    /// (repeatable)
    #[arg(long = "goal", required = true, num_args = 1.., value_name = "GOAL")]
    goals: Vec<String>,
    /// How many runs to play for each candidate; 1 will do for a model without chance
    #[arg(long, value_name = "N", default_value = "200", value_parser = arguments::positive::<u64>)]
    runs: u64,
    /// The most steps of a run
    #[arg(long, value_name = "N", default_value = "100", value_parser = arguments::whole::<u64>)]
    steps: u64,
    /// Who plays for a goal that names no player: idle, random, priority:A,B, script:FILE or rules:FILE
    #[arg(long, default_value = "idle")]
    player: PlayerName,
    /// In goals, NAME stands for the step at which EXPR is first true (repeatable)
    #[arg(long = "milestone", value_name = "NAME=EXPR")]
    milestones: Vec<Milestone>,
    /// How far a goal with `=` may be from its number, unless it has a `within`
    #[arg(long, value_name = "PERCENT", default_value = "2%", value_parser = tolerance)]
    tolerance: f64,
    /// If the goals are met, put the values into the model and its tables
    #[arg(long)]
    write: bool,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
    /// Give up after playing so many candidates
    #[arg(long, value_name = "N", default_value = "10000", value_parser = arguments::positive::<u64>)]
    max_candidates: u64,
    #[command(flatten)]
    flags: StudyFlags,
    /// Give a `let`, a table's cell or a pool another value in every candidate (repeatable)
    #[arg(long, value_name = "NAME=NUMBER")]
    tune: Vec<Tuning>,
    /// Build C for each candidate with the system's compiler, as long as that saves time
    #[arg(long)]
    native: bool,
}

fn tolerance(text: &str) -> Result<f64, &'static str> {
    micromach_tune::percentage(text)
        .ok_or("write a percentage, such as 5%; for an amount, end a goal in `within N`")
}

impl Arguments {
    fn task(&self) -> Result<Task, Error> {
        Ok(Task {
            variables: self.vary.iter().map(|text| text.parse()).collect::<Result<_, _>>()?,
            goals: self.goals.iter().map(|text| text.parse()).collect::<Result<_, _>>()?,
            study: self.flags.study(self.runs, self.steps),
            tunings: self.tune.clone(),
            tolerance: self.tolerance,
            most_candidates: self.max_candidates,
        })
    }
}

pub fn run(arguments: &Arguments) -> Result<Exit> {
    tune(arguments).or_else(|error| match error.downcast_ref() {
        Some(Error::Mistake(diagnostic)) => {
            messages::diagnostics([&**diagnostic]);
            Ok(Exit::BadInput)
        }
        _ => Err(error),
    })
}

fn tune(arguments: &Arguments) -> Result<Exit> {
    let task = arguments.task()?;
    let (model, files) = arguments.model.read()?.compile_with_files()?;
    messages::diagnostics(model.warnings());
    let writer = arguments.write.then(|| Writer::new(&model, &files, &task.variables)).transpose()?;
    let (usual, press) = (arguments.player.clone(), arguments.flags.press.into());
    let players = Players { usual, press, wording: Wording::Flags, stop: None };
    let outcome = task.solve(
        &Milestone::attach_all(&arguments.milestones, &model)?,
        &Terminal::new(arguments, &players)?,
    )?;

    let (report, mut out) = (Report { players: &players, task: &task, outcome: &outcome }, output::stdout());
    let printed =
        if arguments.json { writeln!(out, "{}", report.json()) } else { text::write(&mut out, &report) };
    output::unless_closed(printed.and_then(|()| out.flush()))?;
    report.warning().into_iter().for_each(messages::warning);
    if arguments.native && outcome.native_builds < outcome.candidates / 2 {
        messages::warning("most candidates ran without --native, as building took longer than their runs");
    }
    writer.map(|writer| writer.write(&report)).transpose()?;
    Ok(match outcome.verdict {
        Verdict::Met => Exit::Holds,
        Verdict::Missed => Exit::Fails,
        Verdict::Undecided => Exit::Undecided,
    })
}
