//! `micromach query`, `view` and `compare`, and what they share.

pub mod compare;
pub mod query;
pub mod view;
mod why;

use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use micromach::Program;
use micromach_explore::{Trace, Undecided};
use micromach_logic::{Observation, Play};
use micromach_tasks::coverage::Coverage;
use micromach_tasks::files;
use micromach_tasks::words::counted;
use serde_json::{Value, json};

use crate::exit::Exit;
use crate::messages;
use crate::output;

/// How many passages of a play are told. `--trace` and `--json` have them all.
const MOST_PASSAGES: usize = 60;

/// The `--observe` of a command.
#[derive(clap::Args)]
struct Observed {
    /// What to look at: expressions, or the names of `end`s
    #[arg(long, value_name = "EXPR", required = true, num_args = 1..)]
    observe: Vec<String>,
}

impl Observed {
    fn of(&self, program: &Program, file: &Path) -> Result<Observation> {
        Observation::new(program, &self.observe)
            .with_context(|| format!("cannot observe that in `{}`", files::name(file)))
    }
}

/// How a verdict is backed up.
#[derive(clap::Args)]
struct Evidence {
    /// Argue the opposite in a game, and be shown why it is wrong
    #[arg(long, conflicts_with = "json")]
    why: bool,
    /// Write the play that shows the verdict, if there is one, for `micromach replay`
    #[arg(long, value_name = "FILE")]
    trace: Option<PathBuf>,
    /// Print the verdict as JSON
    #[arg(long)]
    json: bool,
}

impl Evidence {
    /// Refuses what could only fail after the search.
    fn check<'a>(&self, files: impl IntoIterator<Item = &'a PathBuf>) -> Result<()> {
        let reads_stdin = files.into_iter().any(|file| file == Path::new("-"));
        anyhow::ensure!(
            !(self.why && reads_stdin),
            "--why reads your moves from standard input, so a model cannot be `-`"
        );
        self.trace.as_deref().map_or(Ok(()), output::check_writable)
    }

    fn write_trace(&self, play: Option<&Play>) -> Result<()> {
        match (&self.trace, play) {
            (Some(path), Some(play)) => output::write_file(path, mmt(play).as_bytes()),
            (Some(path), None) => {
                messages::note(format_args!(
                    "no play shows this verdict, so `{}` is not written",
                    path.display()
                ));
                Ok(())
            }
            (None, _) => Ok(()),
        }
    }
}

fn verdict(holds: bool) -> Exit {
    if holds { Exit::Holds } else { Exit::Fails }
}

/// Prints a result. The verdict stays the exit code even if nobody reads it.
fn print(text: impl std::fmt::Display) -> Result<()> {
    let mut out = output::stdout();
    Ok(output::unless_closed(writeln!(out, "{}", text.to_string().trim_end()).and_then(|()| out.flush()))?)
}

/// Prints a verdict's text, and then which moves it covers.
fn print_covered(text: &str, coverage: Coverage) -> Result<()> {
    print(format_args!("{}\n{coverage}", text.trim_end()))
}

fn give_up(undecided: &Undecided, coverage: Coverage, as_json: bool) -> Result<Exit> {
    let growing: Vec<_> = undecided.growing.iter().map(|growth| &growth.path).collect();
    let (states, limit) = (undecided.states, undecided.limit.name());
    if as_json {
        let mut verdict =
            json!({"holds": null, "complete": false, "states": states, "limit": limit, "growing": growing});
        if let Some(action) = &undecided.refused_after_draw {
            verdict["action"] = (**action).into();
        }
        print(coverage.added_to(verdict))?;
        messages::note(undecided);
    } else {
        print_covered(&undecided.to_string(), coverage)?;
    }
    Ok(Exit::Undecided)
}

/// What comes before a play's loop, and the loop if it has one.
fn stem_and_loop(play: &Play) -> (Trace, Option<Trace>) {
    let mut stem = play.trace.clone();
    let cycle = play.loops_to.map(|index| Trace {
        transitions: stem.transitions.split_off(index),
        breaches: std::mem::take(&mut stem.breaches),
    });
    (stem, cycle)
}

fn mmt(play: &Play) -> String {
    match stem_and_loop(play) {
        (stem, Some(cycle)) => format!("{stem}// What follows repeats for ever.\n{cycle}"),
        (stem, None) => stem.to_string(),
    }
}

fn play_json(play: &Play) -> Value {
    let (stem, cycle) = stem_and_loop(play);
    json!({
        "steps": play.trace.steps(),
        "stem_steps": stem.steps(),
        "loop_steps": cycle.map(|cycle| cycle.steps()),
        "trace": mmt(play),
        "script": play.trace.script().to_string(),
    })
}

/// A play under a heading, for a designer to read.
fn story(heading: &str, play: &Play) -> String {
    let (stem, cycle) = stem_and_loop(play);
    let told = stem.story_from(1, MOST_PASSAGES);
    match cycle {
        Some(cycle) => {
            let lead = if stem.transitions.is_empty() { "from the start" } else { "and then" };
            format!(
                "{heading}:\n{told}{lead}, for ever:\n{}",
                cycle.story_from(stem.steps() + 1, MOST_PASSAGES)
            )
        }
        None if stem.transitions.is_empty() => format!("{heading}: the first state\n"),
        None => format!("{heading}, {}:\n{told}", counted(stem.steps(), "step")),
    }
}
