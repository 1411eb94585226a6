//! `micromach balance`.

mod chart;
mod csv;
mod currencies;
mod html;
mod table;

use std::io::Write;
use std::path::PathBuf;

use anyhow::Result;
use micromach_balance::{Milestone, Sweep, Tuning};
use micromach_tasks::balance::{Case, Report, Request};
use micromach_tasks::players::PlayerName;
use micromach_tasks::words::Wording;

use crate::arguments;
use crate::exit::Exit;
use crate::input::ModelFiles;
use crate::study::StudyFlags;
use crate::{messages, native, output};

#[derive(clap::Args)]
pub struct Arguments {
    #[command(flatten)]
    model: ModelFiles,
    /// How many runs to play, for each player and swept value
    #[arg(long, value_name = "N", default_value = "1000", value_parser = arguments::positive::<u64>)]
    runs: u64,
    /// The most steps of a run
    #[arg(long, value_name = "N", default_value = "100", value_parser = arguments::whole::<u64>)]
    steps: u64,
    #[command(flatten)]
    flags: StudyFlags,
    /// Who works the `user` nodes: idle, random, priority:A,B, script:FILE or rules:FILE (repeatable, to compare)
    #[arg(long = "player", value_name = "PLAYER", default_value = "idle")]
    players: Vec<PlayerName>,
    /// Follow this expression, in place of every pool (repeatable)
    #[arg(long, value_name = "EXPR", allow_hyphen_values = true)]
    watch: Vec<String>,
    /// Time the step at which this first holds, without ending the run (repeatable)
    #[arg(long = "milestone", value_name = "NAME=EXPR", allow_hyphen_values = true)]
    milestones: Vec<Milestone>,
    /// Report where this pool's amount comes from and goes, by flow and action (repeatable)
    #[arg(long = "currency", value_name = "POOL")]
    currencies: Vec<String>,
    /// Read the values only at the last step
    #[arg(long = "final")]
    only_final: bool,
    /// Read the values every so many steps [default: up to 100 times in a run]
    #[arg(long, value_name = "N", conflicts_with = "only_final", value_parser = arguments::positive::<u64>)]
    every: Option<u64>,
    /// Try each value of a `let`, a table's cell or a pool: NAME=A..B, NAME=A..B:STEP or NAME=A,B,C (repeatable)
    #[arg(long = "sweep", value_name = "NAME=A..B")]
    sweeps: Vec<Sweep>,
    /// Give a `let` or a table's cell another value, or a pool another first amount (repeatable)
    #[arg(long, value_name = "NAME=NUMBER")]
    tune: Vec<Tuning>,
    /// Run C that is generated from the model, and built with the system's compiler for each swept value
    #[arg(long)]
    native: bool,
    /// Also write a report with charts, as one web page
    #[arg(long, value_name = "FILE")]
    html: Option<PathBuf>,
    /// How to print the results
    #[arg(long, default_value = "table")]
    format: Format,
}

#[derive(clap::ValueEnum, Clone, Copy)]
enum Format {
    /// Aligned columns
    Table,
    /// A row for each outcome, and for each value at each step
    Csv,
    /// One object
    Json,
}

impl Arguments {
    fn request(&self) -> Request {
        Request {
            files: self.model.files.clone(),
            study: self.flags.study(self.runs, self.steps),
            press: self.flags.press.into(),
            players: self.players.clone(),
            watch: self.watch.clone(),
            milestones: self.milestones.clone(),
            currencies: self.currencies.clone(),
            sweeps: self.sweeps.clone(),
            tune: self.tune.clone(),
            wording: Wording::Flags,
        }
        .reading(self.every, self.only_final)
    }
}

pub fn run(arguments: &Arguments) -> Result<Exit> {
    let request = arguments.request();
    let model = request.prepare(&arguments.model.compile()?)?;
    if let Some(path) = &arguments.html {
        output::check_writable(path)?;
        output::check_spares(path, &model)?;
        arguments.players.iter().try_for_each(|player| player.check_spared_by(path))?;
    }
    let (variants, study) = (request.variants(&model, messages::warning)?, request.study);
    let mut builder = arguments.native.then(native::Builder::new).transpose()?;
    let bar = messages::progress(Some(study.runs.saturating_mul(variants.len() as u64)), "runs");
    let mut cases = Vec::new();
    for variant in variants {
        let scenario = variant.scenario(&request)?;
        if let Some(builder) = &mut builder {
            builder.attach(scenario.program(), study.options.policy)?;
        }
        let results = study.play(&scenario, &|runs| bar.inc(runs))?;
        cases.push(Case { variant, results });
    }
    drop(bar);

    let report = Report { request: &request, cases };
    if let Some(path) = &arguments.html {
        output::write_file(path, html::page(&report)?.as_bytes())?;
    }
    if arguments.html.as_ref().is_none_or(|path| path != "-") {
        output::unless_closed(print(&report, arguments.format))?;
    }
    report.faults().into_iter().for_each(messages::warning);
    report.violation().into_iter().for_each(messages::error);
    Ok(if report.has_violations() { Exit::Fails } else { Exit::Holds })
}

fn print(report: &Report<'_>, format: Format) -> std::io::Result<()> {
    let mut out = output::stdout();
    match format {
        Format::Table => table::write(&mut out, report),
        Format::Csv => csv::write(&mut out, report),
        Format::Json => writeln!(out, "{}", report.json()),
    }?;
    out.flush()
}
