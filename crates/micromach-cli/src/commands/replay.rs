//! `micromach replay`.

use std::io::Write;
use std::path::PathBuf;

use anyhow::Result;
use micromach_explore::{Limits, replay};
use micromach_tasks::files;
use micromach_tasks::words::counted;

use super::verify::TunedModel;
use crate::arguments::positive;
use crate::exit::Exit;
use crate::messages;
use crate::output;

#[derive(clap::Args)]
pub struct Arguments {
    #[command(flatten)]
    model: TunedModel,
    /// The trace, in MMT; `-` is standard input
    #[arg(long, value_name = "TRACE")]
    trace: PathBuf,
    /// Give up at a step with so many ways to try
    #[arg(long, value_name = "N", default_value_t = Limits::default().branching, value_parser = positive::<u64>)]
    max_branching: u64,
}

pub fn run(arguments: &Arguments) -> Result<Exit> {
    let (world, text) = (arguments.model.start()?, files::read_text(&arguments.trace)?);
    let trace =
        match replay(&world, &text, Limits { branching: arguments.max_branching, ..Limits::default() }) {
            Ok(trace) => trace,
            Err(error) => {
                messages::error(format_args!("{}:{}: {error}", files::name(&arguments.trace), error.line));
                return Ok(if error.limit.is_some() { Exit::Undecided } else { Exit::BadInput });
            }
        };
    let (mut out, steps) = (output::stdout(), counted(trace.steps(), "step"));
    let (exit, summary) = match trace.breaches.len() {
        0 => (
            Exit::Holds,
            format!("ok: the model allows the trace, and no assertion is false after its {steps}"),
        ),
        _ => (
            Exit::Fails,
            format!("failed: the model allows the trace, which ends in a violation after {steps}"),
        ),
    };
    output::unless_closed(writeln!(out, "{}{summary}", trace.story()).and_then(|()| out.flush()))?;
    Ok(exit)
}
