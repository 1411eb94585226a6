//! `micromach verify`.

pub mod proofs;
mod recipe;
mod text;

use std::io::Write;
use std::path::PathBuf;

use anyhow::{Result, ensure};
use micromach::World;
use micromach_balance::Tuning;
use micromach_explore::Wanted;
use micromach_tasks::verify::{self, Answer, Report, Request, VERIFY_RULES};
use micromach_tasks::words::Wording;

use crate::exit::Exit;
use crate::input::ModelFiles;
use crate::search::SearchFlags;
use crate::{messages, output};

#[derive(clap::Args)]
pub struct Arguments {
    #[command(flatten)]
    model: TunedModel,
    /// Report every assertion that can fail, and not only the first
    #[arg(long)]
    all: bool,
    /// Look for a loop of actions that raises this pool for nothing, again and again
    #[arg(long, value_name = "POOL")]
    exploit: Option<String>,
    /// A pool that the loop may lower, an action that it may not use, or a family of them (repeatable)
    #[arg(long, value_name = "NAME", value_delimiter = ',', requires = "exploit")]
    ignore: Vec<String>,
    /// Prove nothing from the model's structure, and search as far as the limits allow
    #[arg(long)]
    no_proofs: bool,
    /// Write the exploit, or else the shortest counter-example, as MMT; `-` prints it in place of the report
    #[arg(long, value_name = "FILE")]
    trace: Option<PathBuf>,
    /// Print the report as JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    search: SearchFlags,
}

/// A model, and the changes to try on it.
#[derive(clap::Args)]
pub struct TunedModel {
    #[command(flatten)]
    files: ModelFiles,
    /// Give a `let` or a table's cell another value, or a pool another first amount (repeatable)
    #[arg(long, value_name = "NAME=NUMBER")]
    tune: Vec<Tuning>,
}

impl TunedModel {
    /// Its first state.
    pub fn start(&self) -> Result<World> {
        verify::start(&self.files.compile()?, &self.tune)
    }
}

impl Arguments {
    fn request(&self) -> Request {
        Request {
            wanted: if self.all { Wanted::All } else { Wanted::First },
            exploit: self.exploit.clone(),
            ignore: self.ignore.clone(),
            proves: !self.no_proofs,
            search: self.search.search(self.search.rules(VERIFY_RULES)),
            wording: Wording::Flags,
        }
    }
}

pub fn run(arguments: &Arguments) -> Result<Exit> {
    let prints_trace = arguments.trace.as_deref().is_some_and(|path| path == "-");
    ensure!(
        !(prints_trace && arguments.json),
        "--json and `--trace -` cannot share standard output; the JSON has the traces"
    );
    let world = arguments.model.start()?;
    if let Some(path) = &arguments.trace {
        output::check_writable(path)?;
        output::check_spares(path, world.program())?;
    }
    let report = arguments.request().answer(&world, messages::note)?;

    let mut out = output::stdout();
    let printed = match (arguments.json, prints_trace) {
        (true, _) => writeln!(out, "{}", report.json()),
        (false, false) => text::write(&report, &mut out),
        (false, true) => report.trace().map_or(Ok(()), |trace| write!(out, "{trace}")),
    };
    output::unless_closed(printed.and_then(|()| out.flush()))?;
    match (&arguments.trace, report.trace()) {
        (Some(path), Some(trace)) if !prints_trace => output::write_file(path, trace.to_string().as_bytes())?,
        (Some(_), None) => messages::note("nothing was found to fail, so no trace is written"),
        _ => {}
    }
    if let Some((warning, notes)) = report.doubts() {
        messages::warning(warning);
        notes.into_iter().for_each(messages::note);
    }
    Ok(exit(&report))
}

fn exit(report: &Report<'_>) -> Exit {
    match report.answer() {
        Answer::Holds => Exit::Holds,
        Answer::Fails => Exit::Fails,
        Answer::Undecided => Exit::Undecided,
    }
}
