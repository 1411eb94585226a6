//! All that a run will do, read and checked before its first step.

use std::collections::{HashMap, HashSet};
use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};
use std::slice;

use anyhow::{Context, Result};
use micromach::{Diagnostic, Program};
use micromach_balance::{Action, Cue, Player, Setup};
use micromach_tasks::players::{self, PlayerName};
use micromach_tasks::words::{Wording, counted};

use super::Arguments;
use super::actions::Given;
use crate::input::ModelText;
use crate::messages;

pub struct Plan {
    /// The first model, then one for each `reload` and `amend`.
    pub stages: Vec<Stage>,
    pub cues: Vec<Planned>,
    /// The names of the gauges of all stages.
    pub columns: Vec<String>,
    pub last_step: u64,
}

pub struct Stage {
    pub setup: Setup,
    pub player: Player,
    /// The column of each gauge.
    pub columns: Vec<usize>,
}

pub struct Planned {
    pub cue: Cue,
    /// A player meets all kinds of runs, so what the state does not allow it is only a refusal.
    pub is_players: bool,
    /// Where its script lies.
    folder: Option<PathBuf>,
}

impl Plan {
    pub fn new(model: &Program, arguments: &Arguments, saved_step: Option<u64>) -> Result<Self> {
        let last_step = saved_step.unwrap_or(0).saturating_add(arguments.steps);
        let first_due = saved_step.map_or(0, |step| step.saturating_add(1));
        let cues = only_due(read_cues(arguments)?, first_due..=last_step);
        let mut models = models(model, &cues)?;
        if let Some(persona) = arguments.player.persona()? {
            models = persona.attach_to_each(&models)?;
        }
        let mut stages = stages(&models, arguments)?;
        let columns = assign_columns(&mut stages, &arguments.watch);
        Ok(Self { stages, cues, columns, last_step })
    }
}

fn read_cues(arguments: &Arguments) -> Result<Vec<Planned>> {
    let of_file = |path: &Path, is_players| -> Result<Vec<Planned>> {
        let plan =
            |cue: &Cue| Planned { cue: cue.clone(), is_players, folder: path.parent().map(Into::into) };
        Ok(players::read_script(path)?.cues().iter().map(plan).collect())
    };
    let mut cues = Vec::new();
    for given in &arguments.actions.0 {
        match given {
            Given::File(path) => cues.extend(of_file(path, false)?),
            Given::Line(line) => {
                let cue = Cue::parse(format!("--do '{line}'"), line)?;
                cues.push(Planned { cue, is_players: false, folder: None });
            }
        }
    }
    if let PlayerName::Script(path) = &arguments.player {
        cues.extend(of_file(path, true)?);
    }
    cues.sort_by_key(|planned| planned.cue.step);
    Ok(cues)
}

fn only_due(cues: Vec<Planned>, steps: RangeInclusive<u64>) -> Vec<Planned> {
    let (due, rest): (Vec<_>, Vec<_>) = cues.into_iter().partition(|it| steps.contains(&it.cue.step));
    let (early, late): (Vec<_>, Vec<_>) = rest.iter().partition(|it| it.cue.step < *steps.start());
    let before = format!("the save is already at step {}", steps.start().saturating_sub(1));
    for (left_out, reason) in [(early, before), (late, format!("the last step is {}", steps.end()))] {
        if let Some(first) = left_out.first() {
            let count = counted(left_out.len(), "action");
            messages::warning(format_args!("{count} left out, from {} on: {reason}", first.cue.place));
        }
    }
    due
}

/// Compiles every model of the run, and checks each cue against the one that it will meet.
fn models(first: &Program, cues: &[Planned]) -> Result<Vec<Program>> {
    let (mut models, mut current) = (vec![first.clone()], first.clone());
    for Planned { cue, folder, .. } in cues {
        cue.check(&current)?;
        let (Action::Reload(file) | Action::Amend(file)) = &cue.action else { continue };
        let text = ModelText::read(&[locate(file, folder.as_deref())]).context(cue.place.clone())?;
        let is_whole = matches!(cue.action, Action::Reload(_));
        let next = if is_whole { text.compile() } else { text.amend(&current) };
        let next =
            next.with_context(|| format!("{}: the model does not compile with `{file}`", cue.place))?;
        let said = |warning: &Diagnostic| (warning.code(), warning.message().to_owned());
        let known: HashSet<_> = current.warnings().iter().map(said).collect();
        messages::diagnostics(next.warnings().iter().filter(|warning| !known.contains(&said(warning))));
        models.push(next.clone());
        current = next;
    }
    Ok(models)
}

/// A file that is not found from the working directory may lie beside the script that names it.
fn locate(file: &str, folder: Option<&Path>) -> PathBuf {
    let beside = folder.map(|folder| folder.join(file));
    beside.filter(|beside| !Path::new(file).exists() && beside.exists()).unwrap_or(file.into())
}

fn stages(models: &[Program], arguments: &Arguments) -> Result<Vec<Stage>> {
    let tunings = fitting(models, &arguments.tune, |model, one| Setup::new(model, one, &[]).is_ok());
    let watches = fitting(models, &arguments.watch, |model, one| Setup::new(model, &[], one).is_ok());
    let priorities = if let PlayerName::Priority(paths) = &arguments.player { &paths[..] } else { &[] };
    let priorities = fitting(models, priorities, |model, one| Player::priority(model, one).is_ok());

    let stage = |(index, model): (usize, &Program)| {
        let mut setup = Setup::new(model, &tunings[index], &watches[index])?;
        setup.gauges.retain(|gauge| arguments.watch.is_empty() || arguments.watch.contains(&gauge.name));
        let player = match &arguments.player {
            PlayerName::Priority(_) => PlayerName::Priority(priorities[index].clone()).player(
                &setup.program,
                arguments.press.into(),
                Wording::Flags,
            ),
            other => other.player(&setup.program, arguments.press.into(), Wording::Flags),
        }?;
        Ok(Stage { setup, player, columns: Vec::new() })
    };
    models.iter().enumerate().map(stage).collect()
}

/// For each model, the items that fit it. An item that fits none goes to the first, to be refused there.
fn fitting<T: Clone>(models: &[Program], items: &[T], fits: impl Fn(&Program, &[T]) -> bool) -> Vec<Vec<T>> {
    if models.len() == 1 {
        return vec![items.to_vec()];
    }
    let mut lists = vec![Vec::new(); models.len()];
    for item in items {
        let mut homes: Vec<_> =
            (0..models.len()).filter(|&at| fits(&models[at], slice::from_ref(item))).collect();
        if homes.is_empty() {
            homes.push(0);
        }
        homes.into_iter().for_each(|at| lists[at].push(item.clone()));
    }
    lists
}

/// Watched expressions stand in the order given, and pools in the order in which they appear.
fn assign_columns(stages: &mut [Stage], watched: &[String]) -> Vec<String> {
    let (mut names, mut columns) = (Vec::new(), HashMap::new());
    let mut column_of = |name: &String| {
        *columns.entry(name.clone()).or_insert_with(|| {
            names.push(name.clone());
            names.len() - 1
        })
    };
    for name in watched {
        column_of(name);
    }
    for stage in stages {
        stage.columns = stage.setup.gauges.iter().map(|gauge| column_of(&gauge.name)).collect();
    }
    names
}
