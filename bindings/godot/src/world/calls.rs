//! What every call shares: finding its target, reporting its failure and emitting its signals.

use godot::global::Error as Status;
use godot::prelude::*;
use micromach::{Error, Instance, Program, Target, World};

use super::MicromachWorld;
use crate::float_mode::in_default_float_mode;
use crate::game::{Game, News};
use crate::program::MicromachProgram;

pub enum Failure {
    NotStarted,
    Core(Error),
    UnknownPath(String),
    Argument(String),
    Model(String),
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        Self::Core(error)
    }
}

pub fn locate(world: &World, path: &str, id: i64) -> Result<Target, Failure> {
    let target = world.locate(path).map_err(|error| match error {
        Error::UnknownNode(node) if world.program().members(node).is_none() => {
            Failure::UnknownPath(path.into())
        }
        other => other.into(),
    })?;
    Ok(Target { instance: target.instance.or(Instance::from_bits(id.cast_unsigned())), ..target })
}

pub fn instance(id: i64) -> Result<Instance, Failure> {
    Instance::from_bits(id.cast_unsigned()).ok_or_else(|| Failure::Argument("0 is not an instance".into()))
}

pub fn compiled(program: Option<Gd<MicromachProgram>>) -> Result<Program, Failure> {
    let program = program.ok_or_else(|| Failure::Argument("the program is null".into()))?;
    program.bind().checked().map_err(Failure::Model)
}

pub fn count<T: TryFrom<i64>>(name: &str, value: i64) -> Result<T, Failure> {
    value.try_into().map_err(|_| Failure::Argument(format!("`{name}` cannot be {value}")))
}

impl MicromachWorld {
    /// Reads from the world. A failure is reported, and gives zero or nothing.
    pub(super) fn read<T: Default>(&self, read: impl FnOnce(&World) -> Result<T, Failure>) -> T {
        let result = in_default_float_mode(|| read(&self.game.as_ref().ok_or(Failure::NotStarted)?.world));
        result.map_err(|failure| self.report(failure)).unwrap_or_default()
    }

    /// Changes the game, and then emits the signals for what happened.
    pub(super) fn change<T>(
        &mut self,
        change: impl FnOnce(&mut Game) -> Result<T, Failure>,
    ) -> Result<T, Status> {
        let result = in_default_float_mode(|| change(self.game.as_mut().ok_or(Failure::NotStarted)?));
        let result = result.map_err(|failure| self.report(failure));
        self.emit_news();
        result
    }

    pub(super) fn command(&mut self, change: impl FnOnce(&mut Game) -> Result<(), Failure>) -> Status {
        self.change(change).err().unwrap_or(Status::OK)
    }

    pub(super) fn report(&self, failure: Failure) -> Status {
        let (status, message) = match failure {
            Failure::NotStarted => (Status::ERR_UNCONFIGURED, "no model has been started".into()),
            Failure::UnknownPath(path) => (Status::ERR_DOES_NOT_EXIST, format!("the model has no `{path}`")),
            Failure::Argument(message) => (Status::ERR_INVALID_PARAMETER, message),
            Failure::Model(message) => (Status::ERR_PARSE_ERROR, message),
            Failure::Core(error) => {
                let explained =
                    self.game.as_ref().map(|game| game.world.program().explain(error).to_string());
                (status_of(error), explained.unwrap_or_else(|| error.to_string()))
            }
        };
        self.report_message(message);
        status
    }

    /// A handler may call back into the world. What that causes is emitted after what already waits.
    pub(super) fn emit_news(&mut self) {
        if let Some(game) = &mut self.game {
            in_default_float_mode(|| game.collect());
        }
        if std::mem::replace(&mut self.is_emitting, true) {
            return;
        }
        while let Some(news) = self.game.as_mut().and_then(|game| game.news.pop_front()) {
            self.emit(news);
        }
        self.is_emitting = false;
    }

    fn emit(&mut self, news: News) {
        let mut signals = self.signals();
        match news {
            News::Changed { path, value, previous, instance } => {
                signals.value_changed().emit(&path, value, previous, instance);
            }
            News::Acted { path, instance } => signals.node_acted().emit(&path, instance),
            News::Began { pool, instance } => signals.instance_began().emit(&pool, instance),
            News::Ended { pool, instance, tag } => signals.instance_ended().emit(&pool, instance, tag),
            News::AssertionFailed { path, message, instance } => {
                signals.assertion_failed().emit(&path, &message, instance);
            }
            News::EndReached { name, message } => signals.end_reached().emit(&name, &message),
            News::Faulted { path, faults, instance } => signals.faulted().emit(&path, faults, instance),
            News::Dropped { count } => signals.events_dropped().emit(count),
        }
    }
}

fn status_of(error: Error) -> Status {
    match error {
        Error::UnknownNode(_) | Error::UnknownInstance(_) | Error::UnknownNumber { .. } => {
            Status::ERR_DOES_NOT_EXIST
        }
        Error::NeedsInstance(_)
        | Error::NotUser(_)
        | Error::NotPool(_)
        | Error::NotInstancePool(_)
        | Error::NotChoice(_)
        | Error::ArgumentCount { .. }
        | Error::BadArgument { .. } => Status::ERR_INVALID_PARAMETER,
        Error::OutOfBounds { .. } | Error::RealOutOfBounds { .. } => Status::ERR_PARAMETER_RANGE_ERROR,
        Error::OverBudget { .. } | Error::OutOfMemory => Status::ERR_OUT_OF_MEMORY,
        Error::ForeignSave => Status::ERR_FILE_UNRECOGNIZED,
        _ => Status::ERR_INVALID_DATA,
    }
}
