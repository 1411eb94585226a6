//! `micromach run`.

mod actions;
mod explain;
mod formats;
mod incidents;
mod plan;
mod runner;
mod start;
mod table;
mod trace;

use std::path::PathBuf;

use anyhow::{Result, ensure};
use micromach_balance::Tuning;
use micromach_tasks::players::PlayerName;

use self::actions::Actions;
use self::formats::Format;
use self::runner::Runner;
use crate::arguments::{self, PolicyName, PressName};
use crate::exit::Exit;
use crate::input::ModelFiles;
use crate::{messages, native, output};

#[derive(clap::Args)]
#[command(group = clap::ArgGroup::new("last_state").args(["only_final", "hash"]).multiple(true))]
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
    /// Print only the last state's hash, as 16 hex digits
    #[arg(long)]
    hash: bool,
    /// Get to the last state by `advance`, which skips steps where it can
    #[arg(long, requires = "last_state")]
    advance: bool,
    /// Run C that is generated from the model, and built with the system's compiler
    #[arg(long)]
    native: bool,
    /// Tell which lines have kept `--advance` from skipping
    #[arg(long, requires = "advance")]
    explain: bool,
    /// Go on after an assertion fails; the exit code is still 1
    #[arg(long)]
    keep_going: bool,
    /// Who works the `user` nodes: idle, random, priority:A,B, script:FILE or rules:FILE
    #[arg(long, default_value = "idle")]
    player: PlayerName,
    /// How `random` and `priority` press a button
    #[arg(long, default_value = "fire")]
    press: PressName,
    #[command(flatten)]
    actions: Actions,
    /// Start from this save; --steps counts from there
    #[arg(long, value_name = "FILE")]
    load: Option<PathBuf>,
    /// Write a save of the last state
    #[arg(long, value_name = "FILE")]
    save: Option<PathBuf>,
    /// Give a `let` or a table's cell another value, or a pool another first amount (repeatable)
    #[arg(long, value_name = "NAME=NUMBER")]
    tune: Vec<Tuning>,
    /// The most that the state may take, such as 64M [default: 1G, or what a loaded save needs]
    #[arg(long, value_name = "SIZE", value_parser = arguments::size)]
    memory_budget: Option<u64>,
}

impl Arguments {
    fn shows_every_state(&self) -> bool {
        !self.only_final && !self.hash
    }
}

pub fn run(arguments: &Arguments) -> Result<Exit> {
    let model = arguments.model.compile()?;
    if let Some(path) = &arguments.save {
        ensure!(path != "-", "--save needs a file: standard output has the states");
        output::check_writable(path)?;
        output::check_spares(path, &model)?;
        arguments.player.check_spared_by(path)?;
    }
    let (world, plan) = start::start(&model, arguments)?;
    if arguments.native && matches!(arguments.format, Format::Trace) && !arguments.hash {
        messages::warning("--native is ignored: only the interpreter can record a trace");
    } else if arguments.native {
        let mut builder = native::Builder::new()?;
        for stage in &plan.stages {
            builder.attach(&stage.setup.program, world.options().policy)?;
        }
    }
    let mut runner = Runner::new(world, &plan, arguments)?;
    let first_step = runner.world.step_number();
    let exit = runner.run()?;
    if arguments.explain {
        explain::tell(&runner.world, runner.world.step_number().wrapping_sub(first_step));
    }
    if let Some(path) = &arguments.save {
        output::write_file(path, &runner.world.save()?)?;
    }
    Ok(exit)
}
