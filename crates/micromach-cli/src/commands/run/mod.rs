//! `micromach run`.

mod actions;
mod formats;
mod incidents;
mod plan;
mod runner;
mod table;

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow};
use micromach::{Options, Policy, Program, World};
use micromach_balance::Tuning;

use self::actions::Actions;
use self::formats::Format;
use self::plan::Plan;
use self::runner::Runner;
use crate::arguments::{self, PolicyName};
use crate::exit::Exit;
use crate::input::{self, ModelFiles};
use crate::players::PlayerName;
use crate::{messages, output};

const SAVE_BYTES: u64 = 4 << 30;

#[derive(clap::Args)]
#[command(group = clap::ArgGroup::new("last_state").args(["only_final"]).multiple(true))]
pub struct Arguments {
    #[command(flatten)]
    model: ModelFiles,
    /// How many steps to take
    #[arg(long, value_name = "N", default_value = "20", value_parser = arguments::whole::<u64>)]
    steps: u64,
    /// What all randomness depends on [default: 0]
    #[arg(long, value_name = "N", value_parser = arguments::whole::<u64>)]
    seed: Option<u64>,
    /// How competition is settled [default: fair]
    #[arg(long)]
    policy: Option<PolicyName>,
    /// How to print the states
    #[arg(long, default_value = "table")]
    format: Format,
    /// Show this expression or `towers[2].xp`, in place of every pool (repeatable)
    #[arg(long, value_name = "EXPR", allow_hyphen_values = true)]
    watch: Vec<String>,
    /// Print only the last state
    #[arg(long = "final")]
    only_final: bool,
    /// Get to the last state by `advance`, which skips steps where it can
    #[arg(long, requires = "last_state")]
    advance: bool,
    /// Go on after an assertion fails; the exit code is still 1
    #[arg(long)]
    keep_going: bool,
    /// Who works the `user` nodes: idle, random, priority:A,B or script:FILE
    #[arg(long, default_value = "idle")]
    player: PlayerName,
    #[command(flatten)]
    actions: Actions,
    /// Give a `let` another value, or a pool another first amount (repeatable)
    #[arg(long, value_name = "NAME=NUMBER")]
    tune: Vec<Tuning>,
    /// The most that the state may take, such as 64M [default: 1G]
    #[arg(long, value_name = "SIZE", value_parser = arguments::size)]
    memory_budget: Option<u64>,
}

impl Arguments {
    fn shows_every_state(&self) -> bool {
        !self.only_final
    }

    /// `options`, with those that were given in their place.
    fn overriding(&self, options: Options) -> Options {
        options
            .seed(self.seed.unwrap_or(options.seed))
            .policy(self.policy.map_or(options.policy, Policy::from))
            .memory_budget(self.memory_budget.unwrap_or(options.memory_budget))
    }
}

pub fn run(arguments: &Arguments) -> Result<Exit> {
    let model = arguments.model.compile()?;
    let plan = Plan::new(&model, arguments, None)?;
    let program = &plan.stages[0].setup.program;
    let world = World::new(program, arguments.overriding(Options::default()))
        .map_err(|error| anyhow!("{}", program.explain(error)))
        .context("the model cannot start")?;
    Runner::new(world, &plan, arguments)?.run()
}
