//! `micromach solve`.

mod json;
mod script;

use std::io::Write;

use anyhow::{Result, anyhow};
use micromach::{Options, Program, World};
use micromach_explore::{Limit, Rules};
use micromach_solve::{Game, Verdict};
use micromach_tasks::coverage::Coverage;

use crate::exit::Exit;
use crate::input::ModelFiles;
use crate::search::SearchFlags;
use crate::{arguments, output, sides};

#[derive(clap::Args)]
pub struct Arguments {
    #[command(flatten)]
    model: ModelFiles,
    /// What the player wants to make true: an expression, which may name `end`s
    #[arg(long, value_name = "EXPR", allow_hyphen_values = true, required_unless_present = "score")]
    goal: Option<String>,
    #[arg(long, value_name = "NODE", num_args = 1.., value_delimiter = ',', help = sides::HELP)]
    opponent: Vec<String>,
    /// Ask for a strategy that no luck can spoil, even with no opponent
    #[arg(long)]
    sure: bool,
    /// Look only so many moves ahead, counting those of both sides
    #[arg(long, value_name = "N", value_parser = arguments::positive::<u64>)]
    depth: Option<u64>,
    /// If the goal is not within the depth, find the move that makes this greatest (minimax)
    #[arg(long, value_name = "EXPR", allow_hyphen_values = true, requires = "depth")]
    score: Option<String>,
    /// Print the answer as JSON, with the whole strategy
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    search: SearchFlags,
}

impl Arguments {
    fn wants_strategy(&self) -> bool {
        self.sure || !self.opponent.is_empty()
    }

    /// An opponent implies the rule of progress.
    fn rules(&self) -> Rules {
        let rules = self.search.rules(Rules::default());
        Rules { progress: rules.progress || !self.opponent.is_empty(), ..rules }
    }

    fn coverage(&self, program: &Program) -> Coverage {
        Coverage::of(self.rules(), &[program])
    }

    /// Whether the search stopped at `--depth`, and not at a limit before it.
    fn is_depth(&self, cut: &micromach_explore::Undecided) -> bool {
        cut.limit == Limit::Steps && self.depth.is_some_and(|depth| cut.steps >= depth)
    }
}

pub fn run(arguments: &Arguments) -> Result<Exit> {
    let model = arguments.model.compile()?;
    let mut game =
        Game::new(&model, arguments.goal.as_deref().unwrap_or("false"), arguments.score.as_deref())
            .map_err(|error| anyhow!(error).context("the goal or score does not compile"))?;
    if arguments.wants_strategy() {
        game = game.clone().against(sides::opponent(game.program(), &arguments.opponent)?);
    }
    let program = game.program();
    let start = World::new(program, Options::default())
        .map_err(|error| anyhow!("the model cannot start: {}", program.explain(error)))?;
    let answer = game.solve(&start, &arguments.search.search(arguments.rules()), arguments.depth);

    let mut out = output::stdout();
    let write = if arguments.json { json::write } else { script::write };
    output::unless_closed(write(&mut out, arguments, program, &answer).and_then(|()| out.flush()))?;
    Ok(match &answer.verdict {
        Verdict::Series(_) | Verdict::Strategy(_) => Exit::Holds,
        Verdict::Impossible(Some(advice)) | Verdict::Undecided(_, Some(advice))
            if arguments.goal.is_none() =>
        {
            if Some(advice.depth) == arguments.depth {
                Exit::Holds
            } else {
                Exit::Undecided
            }
        }
        Verdict::Impossible(_) => Exit::Fails,
        Verdict::Undecided(..) => Exit::Undecided,
    })
}
