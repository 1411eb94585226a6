//! `micromach view`.

use std::path::PathBuf;

use anyhow::Result;
use micromach_explore::Rules;
use micromach_logic::{Change, Stage, View};
use micromach_tasks::coverage::Coverage;
use micromach_tasks::words::counted;
use serde_json::{Value, json};

use super::{Observed, give_up, print};
use crate::exit::Exit;
use crate::input::ModelFiles;
use crate::messages;
use crate::output;
use crate::search::SearchFlags;

/// Nobody could read a picture with more stages and changes.
const MOST_DRAWN: usize = 5000;

#[derive(clap::Args)]
pub struct Arguments {
    #[command(flatten)]
    model: ModelFiles,
    #[command(flatten)]
    observed: Observed,
    /// Write the SVG to this file, in place of standard output
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// Print the stages and changes as JSON, and draw them only with -o
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    search: SearchFlags,
}

pub fn run(arguments: &Arguments) -> Result<Exit> {
    let Arguments { model, observed, output, json, search } = arguments;
    output.as_deref().map_or(Ok(()), output::check_writable)?;
    let program = model.compile()?;
    let observation = observed.of(&program, &model.files[0])?;
    let rules = search.rules(Rules::default());
    let (behaviour, coverage) =
        (observation.explore(&search.search(rules)), Coverage::of(rules, &[&program]));
    let seen = behaviour.and_then(|it| Ok((it.states(), it.refused_after_draw(), it.view()?)));
    let (states, refused, view) = match seen {
        Ok(seen) => seen,
        Err(undecided) if *json => return give_up(&undecided, coverage, true),
        Err(undecided) => {
            // Standard output may be on its way into a picture's file.
            messages::note(format_args!("{undecided}\n{coverage}"));
            return Ok(Exit::Undecided);
        }
    };
    if let Some(action) = &refused {
        messages::warning(format_args!(
            "`{action}` can be refused after it has drawn, and a game then draws the same again, so this view \
             may have plays that no game has, and miss where one is stuck; \
             put what can refuse it before the draw, or use `any` or `try` so that it succeeds"
        ));
    }
    if *json {
        print(coverage.added_to(to_json(states, refused, &view)))?;
    } else {
        messages::note(coverage);
    }
    if output.is_some() || !json {
        if view.stages.len() + view.changes.len() > MOST_DRAWN {
            messages::error(format_args!(
                "the view has {} and {}, and a picture may have {MOST_DRAWN} in all; \
                 observe something coarser, such as `gold > 10` or `floor(gold / 100)`, or use --json",
                counted(view.stages.len(), "stage"),
                counted(view.changes.len(), "change"),
            ));
            return Ok(Exit::Undecided);
        }
        output::write_to(output.as_deref(), view.svg().as_bytes())?;
    }
    Ok(Exit::Holds)
}

fn to_json(states: usize, refused_after_draw: Option<String>, view: &View) -> Value {
    let stage = |Stage { values, ends, can_stay }: &Stage| json!({"values": values, "ends": ends, "can_stay": can_stay});
    let change = |Change { from, to, actions }: &Change| json!({"from": from, "to": to, "actions": actions});
    json!({
        "complete": true,
        "states": states,
        "refused_after_draw": refused_after_draw,
        "stages": view.stages.iter().map(stage).collect::<Value>(),
        "changes": view.changes.iter().map(change).collect::<Value>(),
    })
}
