//! The world that a run starts from: the model's first state, or a save.

use std::path::Path;

use anyhow::{Context, Result, anyhow};
use micromach::{Options, Policy, Program, World};
use micromach_tasks::files;

use super::plan::Plan;
use super::{Arguments, incidents};
use crate::messages;

const SAVE_BYTES: u64 = 4 << 30;

pub fn start(model: &Program, arguments: &Arguments) -> Result<(World, Plan)> {
    if let Some(path) = &arguments.load {
        return resume(model, path, arguments);
    }
    let plan = Plan::new(model, arguments, None)?;
    let program = &plan.stages[0].setup.program;
    let world = World::new(program, with_flags(Options::default(), arguments))
        .map_err(|error| anyhow!("{}", program.explain(error)))
        .context("the model cannot start")?;
    Ok((world, plan))
}

fn resume(model: &Program, path: &Path, arguments: &Arguments) -> Result<(World, Plan)> {
    let (save, name) = (files::read(path, SAVE_BYTES)?, files::name(path));
    let load = |program: &Program| {
        let events = Options::default().event_capacity;
        match arguments.memory_budget {
            Some(budget) => World::from_save_with_budget(program, &save, events, budget),
            None => World::from_save(program, &save, events),
        }
        .map_err(|error| anyhow!("cannot load `{name}`: {}", program.explain(error)))
    };
    // The plan needs the save's step, and the world needs the plan's tuned program.
    let step = load(model)?.0.step_number();
    let plan = Plan::new(model, arguments, Some(step))?;
    let (world, report) = load(&plan.stages[0].setup.program)?;
    if !report.is_empty() {
        incidents::tell_changes(&format!("loaded `{name}` at step {step}"), &report);
    }

    let (saved, asked) = (world.options(), with_flags(world.options(), arguments));
    let flags = [("--seed", asked.seed != saved.seed), ("--policy", asked.policy != saved.policy)];
    for (flag, _) in flags.into_iter().filter(|(_, differs)| *differs) {
        messages::warning(format_args!("{flag} is ignored: the save has its own"));
    }
    Ok((world, plan))
}

fn with_flags(options: Options, arguments: &Arguments) -> Options {
    options
        .seed(arguments.seed.unwrap_or(options.seed))
        .policy(arguments.policy.map_or(options.policy, Policy::from))
        .memory_budget(arguments.memory_budget.unwrap_or(options.memory_budget))
}
