//! What a game asks for, and the system that starts and reloads it.

use std::collections::BTreeMap;
use std::sync::Arc;

use bevy_asset::{AssetLoadError, AssetServer, Assets, Handle, LoadState};
use bevy_ecs::lifecycle::HookContext;
use bevy_ecs::prelude::*;
use bevy_ecs::world::DeferredWorld;
use micromach::{Error, Node, Options, Override, Program, Report, World as Core};

use crate::news::Note;
use crate::{EconomyClock, EconomyError, EconomyFailed, Model, Running, WorldMut};

/// Makes its entity an economy, which gets a [`Running`] once its model has loaded.
///
/// A change of the model, the overrides or the totals carries the running game over. Inserting another `Economy`
/// starts another game.
#[derive(Component, Debug)]
#[require(EconomyClock)]
#[component(on_discard = stop)]
pub struct Economy {
    /// The rules.
    pub model: Handle<Model>,
    /// Other numbers for constant `let`s and table cells, by their paths.
    pub overrides: BTreeMap<String, String>,
    /// The paths of the pools to keep totals for.
    pub totals: Vec<String>,
    /// A save to go on from, which is taken out when it has been loaded.
    ///
    /// An economy does not start while this holds a save that is refused. It tries again when the model changes, and
    /// starts a new game only if you take the save out. A running economy tries once.
    pub save: Option<Vec<u8>>,
    options: Options,
    watched: Vec<String>,
    seen: Option<Model>,
    seen_failure: Option<Arc<AssetLoadError>>,
    in_force: Option<Rules>,
    error: Option<EconomyError>,
}

/// What the running program was made of.
#[derive(Debug)]
struct Rules {
    model: Model,
    overrides: BTreeMap<String, String>,
    totals: Vec<String>,
}

impl Economy {
    /// A new game of this model.
    pub fn new(model: Handle<Model>) -> Self {
        Self {
            model,
            overrides: BTreeMap::new(),
            totals: Vec::new(),
            save: None,
            options: Options::default(),
            watched: Vec::new(),
            seen: None,
            seen_failure: None,
            in_force: None,
            error: None,
        }
    }

    /// The same with a seed, policy, memory budget and event capacity. A save has its own seed and policy.
    pub fn with_options(self, options: Options) -> Self {
        Self { options, ..self }
    }

    /// The same, going on from a [save](Self::save).
    pub fn with_save(self, save: impl Into<Vec<u8>>) -> Self {
        Self { save: Some(save.into()), ..self }
    }

    /// The same with another number for a constant `let` or a table's cell.
    pub fn with_override(mut self, path: impl Into<String>, number: impl ToString) -> Self {
        self.overrides.insert(path.into(), number.to_string());
        self
    }

    /// The same with totals for these pools.
    pub fn with_totals(mut self, paths: impl IntoIterator<Item: Into<String>>) -> Self {
        self.totals.extend(paths.into_iter().map(Into::into));
        self
    }

    /// The same, with events for these values and nodes from the start.
    pub fn watching(mut self, paths: impl IntoIterator<Item: Into<String>>) -> Self {
        self.watched.extend(paths.into_iter().map(Into::into));
        self
    }

    /// Why the latest model, settings or save are not in force.
    pub fn error(&self) -> Option<&EconomyError> {
        self.error.as_ref()
    }

    fn program(&self, model: &Model) -> Result<Program, EconomyError> {
        let overrides: Vec<_> =
            self.overrides.iter().map(|(path, number)| Override { path, number }).collect();
        let program = model.program()?.with_overrides(&overrides)?;
        if self.totals.is_empty() {
            return Ok(program);
        }
        let pools: Vec<_> = self.totals.iter().map(|path| Node::from_path(path)).collect();
        program.with_totals(&pools).map_err(|cause| refusal("keep totals for", &self.totals, &program, cause))
    }

    fn rules(&self, model: &Model) -> Rules {
        Rules { model: model.clone(), overrides: self.overrides.clone(), totals: self.totals.clone() }
    }

    fn start(&mut self, entity: Entity, model: &Model) -> Result<Running, EconomyError> {
        let (program, options) = (self.program(model)?, self.options);
        let (mut world, report) = match &self.save {
            Some(save) => {
                Core::from_save_with_budget(&program, save, options.event_capacity, options.memory_budget)
                    .map_err(EconomyError::Save)?
            }
            None => Core::new(&program, options)
                .map(|world| (world, Report::default()))
                .map_err(|cause| EconomyError::refused("start", &program, cause))?,
        };
        for path in &self.watched {
            world
                .watch(Node::from_path(path))
                .map_err(|cause| refusal("watch", &self.watched, &program, cause))?;
        }
        let mut running = Running::new(entity, world);
        if self.save.take().is_some() {
            running.world_mut().call_roll();
        }
        running.world_mut().note(Note::Started(report));
        self.in_force = Some(self.rules(model));
        Ok(running)
    }

    fn reload(&mut self, world: &mut WorldMut, model: &Model) -> Result<(), EconomyError> {
        let is_same =
            |it: &Rules| it.model.is(model) && it.overrides == self.overrides && it.totals == self.totals;
        if self.in_force.as_ref().is_some_and(is_same) {
            return Ok(());
        }
        let program = self.program(model)?;
        world.reload(&program).map_err(|cause| EconomyError::refused("reload", &program, cause))?;
        self.in_force = Some(self.rules(model));
        Ok(())
    }

    fn load(&mut self, world: &mut WorldMut) -> Result<(), EconomyError> {
        let Some(save) = self.save.take() else { return Ok(()) };
        world.load(&save).map(drop).map_err(EconomyError::Save)
    }
}

/// A handle is only a hash, so the core cannot name a path that the model lacks.
fn refusal(attempt: &str, paths: &[String], program: &Program, cause: Error) -> EconomyError {
    match paths.iter().find(|path| cause == Error::UnknownNode(Node::from_path(path))) {
        Some(path) => EconomyError::Refused {
            cause,
            message: format!("cannot {attempt} `{path}`: the model has no such node"),
        },
        None => EconomyError::refused(&format!("{attempt} `{}`", paths.join("`, `")), program, cause),
    }
}

fn stop(mut world: DeferredWorld, context: HookContext) {
    world.commands().entity(context.entity).try_remove::<Running>();
}

/// Starts or reloads each economy whose model or settings have changed.
pub(crate) fn follow_models(
    mut economies: Query<(Entity, &mut Economy, Option<&mut Running>)>,
    models: Res<Assets<Model>>,
    server: Res<AssetServer>,
    mut commands: Commands,
) {
    for (entity, mut economy, running) in &mut economies {
        let is_changed = economy.is_changed();
        let mut errors = Vec::new();
        if let Some(model) = models.get(&economy.model)
            && (is_changed || !economy.seen.as_ref().is_some_and(|seen| seen.is(model)))
        {
            match running {
                None => match economy.start(entity, model) {
                    Ok(running) => _ = commands.entity(entity).try_insert(running),
                    Err(error) => errors.push(error),
                },
                Some(mut running) => {
                    let mut world = running.world_mut();
                    if world.is_in_transaction() {
                        economy.seen = None;
                        continue;
                    }
                    errors.extend(economy.reload(&mut world, model).err());
                    errors.extend(economy.load(&mut world).err());
                }
            }
            (economy.seen, economy.error) = (Some(model.clone()), None);
        }
        if let LoadState::Failed(failure) = server.load_state(&economy.model)
            && !economy.seen_failure.as_ref().is_some_and(|seen| Arc::ptr_eq(seen, &failure))
        {
            economy.seen_failure = Some(failure.clone());
            errors.push(EconomyError::Asset(failure));
        }
        for error in errors {
            economy.error = Some(error.clone());
            commands.trigger(EconomyFailed::logged(entity, error));
        }
    }
}
