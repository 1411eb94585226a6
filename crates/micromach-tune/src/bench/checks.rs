//! Refuses a task that does not fit its model, before any run.

use std::ops::Range;

use micromach::tooling::graph::ExprId;
use micromach::tooling::model;
use micromach::tooling::overrides::{self, Written};
use micromach::{CompileError, Node, Program, Severity, Source};
use micromach_balance::{Milestone, Setup};

use super::{Bench, Player, parts_of};
use crate::error::{causes, words};
use crate::goal::FORM;
use crate::reader::{Input, input};
use crate::space::Space;
use crate::{Cause, Error, Goal, Host, Task};

const PROBE: &str = "<goal>";

impl<'a> Bench<'a> {
    pub fn new(task: &'a Task, model: &Program, host: &'a dyn Host) -> Result<Self, Error> {
        if task.variables.is_empty()
            || task.goals.is_empty()
            || task.study.runs == 0
            || task.most_candidates == 0
        {
            return Err(Error::other("a search needs a value to vary, a goal, a run and a candidate"));
        }
        let places = places(task, model)?;
        let model = with_milestone_pools(task, model)?;
        let tuned = Setup::new(&model, &task.tunings, &[]).map_err(Error::other)?.program;
        let mut players = Vec::<Player<'_>>::new();
        for (place, goal) in task.goals.iter().enumerate() {
            check_goal(goal, &tuned)?;
            if let Some(player) = players.iter_mut().find(|player| player.name == goal.player()) {
                player.goals.push(place);
                continue;
            }
            let seat = host.player(goal.player(), &model).map_err(|cause| of_player(goal, cause))?;
            players.push(Player { name: goal.player(), goals: vec![place], seat });
        }
        let present_values: Vec<_> = places.iter().map(|place| place.value).collect();
        let ranges = task.variables.iter().zip(&present_values);
        let space =
            Space::new(ranges.map(|(variable, value)| (variable.range, value.map(|it| it.as_real()))));
        let (pace, candidates, runs) = Default::default();
        let bench = Self { task, host, space, present_values, players, pace, candidates, runs };
        for player in &bench.players {
            bench.prepare(&[], player).map_err(|cause| of_player(&task.goals[player.goals[0]], cause))?;
        }
        Ok(bench)
    }
}

/// Points at the player in the goal, unless the error has a place in the player's own file.
fn of_player(goal: &Goal, cause: Cause) -> Error {
    let has_place = causes(&*cause).any(|cause| cause.is::<CompileError>());
    match goal.player.clone().filter(|_| !has_place) {
        Some(part) => goal.typed.unfit(part, &words(&*cause), None),
        None => Error::Other(cause),
    }
}

/// Where each variable is written. That tells when two paths are one value.
fn places(task: &Task, model: &Program) -> Result<Vec<Written>, Error> {
    let key = |name: &str, place: &Written| (place.span, place.is_shared.then(|| name.to_owned()));
    let tuned =
        task.tunings.iter().filter_map(|it| Some(key(&it.name, &Written::find(model, &it.name).ok()?)));
    let (mut keys, mut places) = (tuned.collect::<std::collections::HashSet<_>>(), Vec::new());
    for variable in &task.variables {
        let place = variable.find(model)?;
        if !keys.insert(key(variable.name(), &place)) {
            return Err(variable.unfit("this value is varied or tuned already", None));
        }
        places.push(place);
    }
    Ok(places)
}

/// A goal reads a milestone's step from a pool of that name, which nothing else touches.
fn with_milestone_pools(task: &Task, model: &Program) -> Result<Program, Error> {
    let mut section = String::new();
    for name in Milestone::names(model) {
        let Some(goal) = task.goals.iter().find(|goal| goal.mentions(name)) else { continue };
        let is_taken = model.find(name).is_some()
            || model.members(Node::from_path(name)).is_some()
            || model.ends().any(|end| end.path() == name)
            || overrides::is_in_table(model, name);
        let declaration = format!("pool {name}\n");
        if is_taken || name == "now" || Program::compile(&[Source::new(PROBE, &declaration)]).is_err() {
            let message = format!("`{name}` is a milestone, but means something else in the model");
            return Err(goal.typed.unfit(goal.expression.clone(), &message, Some("rename the milestone")));
        }
        section += &declaration;
    }
    if section.is_empty() {
        return Ok(model.clone());
    }
    model.amend(&[Source::new("<milestones>", &section)]).map_err(Error::other)
}

fn check_goal(goal: &Goal, model: &Program) -> Result<(), Error> {
    for part in parts_of(goal) {
        let (program, expression) = compile(goal, part, model)?;
        let graph = &model::compiled(&program).graph;
        let unfit = |message, help| Err(goal.typed.unfit(part.clone(), message, help));
        if *part == goal.expression {
            let reads_milestone = Milestone::names(model).any(|name| goal.mentions(name));
            if graph.ends.is_empty() && !reads_milestone && input(graph, expression, &[]) == Input::Time {
                let help = "add an `end`, or name a milestone and put that in place of `now`";
                return unfit("this is the time to an `end`, and the model has none", Some(help));
            }
            continue;
        }
        match graph.exprs.constant(expression) {
            None => {
                return unfit(
                    "this must be constant",
                    Some("move what changes into the statistic's brackets"),
                );
            }
            Some(value) if !value.faults.is_empty() => return unfit("this has no value", None),
            Some(value) if *part != goal.target && value.sign().is_lt() => {
                return unfit("a tolerance cannot be below 0", None);
            }
            Some(_) => {}
        }
    }
    Ok(())
}

fn compile(goal: &Goal, part: &Range<usize>, model: &Program) -> Result<(Program, ExprId), Error> {
    match model::with_probes(model, &[Source::new(PROBE, goal.part(part))]) {
        Ok(program) => {
            let expression = *model::compiled(&program).graph.probes.last().expect("one has been added");
            Ok((program, expression))
        }
        Err(failure) => {
            let mut errors = failure.diagnostics().iter().filter(|it| it.severity() == Severity::Error);
            let Some(said) = errors.find(|it| it.file() == PROBE) else { return Err(Error::other(failure)) };
            // What stands after the number, or after a comma in the brackets, is most likely meant as a player.
            let help = match &said.source_line()[said.highlight()] {
                _ if *part != goal.expression => said.help().or(Some(FORM)),
                "," => Some(FORM),
                _ => said.help(),
            };
            Err(goal.typed.adopt(part, said, help))
        }
    }
}
