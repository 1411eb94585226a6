//! What every call shares: finding its target, taking its turn and reporting its failure.

use godot::global::Error as Status;
use godot::prelude::*;
use micromach::{Error, Instance, Program, Target, World};

use super::MicromachWorld;
use crate::float_mode::in_default_float_mode;
use crate::game::Game;
use crate::program::MicromachProgram;
use crate::turns::{Purpose, lock};

pub enum Failure {
    NotStarted,
    Busy,
    Core(Error),
    /// An error of the core, with the paths of its nodes.
    Explained(Status, String),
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
    /// Runs calls with no other thread in the world.
    pub(super) fn in_turn<T>(&self, purpose: Purpose, calls: impl FnOnce() -> T) -> Result<T, Failure> {
        let turn = self.turns.take(purpose).ok_or(Failure::Busy)?;
        let result = calls();
        drop(turn);
        if !self.may_emit() {
            self.defer_news();
        }
        Ok(result)
    }

    /// Gives a call the game, if there is one. No script runs meanwhile.
    pub(super) fn open<T>(
        &self,
        call: impl FnOnce(&mut Option<Game>) -> Result<T, Failure>,
    ) -> Result<T, Failure> {
        self.in_turn(Purpose::Call, || {
            let mut game = lock(&self.game);
            in_default_float_mode(|| {
                call(&mut game).map_err(|failure| match (failure, &*game) {
                    (Failure::Core(error), Some(game)) => {
                        Failure::Explained(status_of(error), game.world.program().explain(error).to_string())
                    }
                    (failure, _) => failure,
                })
            })
        })?
    }

    /// Uses the game for what has no signals. A failure is reported.
    pub(super) fn consult<T>(&self, call: impl FnOnce(&mut Game) -> Result<T, Failure>) -> Result<T, Status> {
        self.open(|game| call(game.as_mut().ok_or(Failure::NotStarted)?))
            .map_err(|failure| self.report(failure))
    }

    /// Reads from the world. A failure is reported, and gives zero or nothing.
    pub(super) fn read<T: Default>(&self, read: impl FnOnce(&World) -> Result<T, Failure>) -> T {
        self.consult(|game| read(&game.world)).unwrap_or_default()
    }

    /// Changes the game, and then emits the signals for what happened.
    pub(super) fn change<T>(
        &self,
        change: impl FnOnce(&mut Game) -> Result<T, Failure>,
    ) -> Result<T, Status> {
        self.with_news(|| self.consult(change))
    }

    pub(super) fn command(&self, change: impl FnOnce(&mut Game) -> Result<(), Failure>) -> Status {
        self.change(change).err().unwrap_or(Status::OK)
    }

    /// Makes calls and emits their signals, all in one turn.
    pub(super) fn with_news<T>(&self, calls: impl FnOnce() -> Result<T, Status>) -> Result<T, Status> {
        let result = self.in_turn(Purpose::Call, || {
            let result = calls();
            self.emit_news();
            result
        });
        result.map_err(|failure| self.report(failure))?
    }

    pub(super) fn report(&self, failure: Failure) -> Status {
        let (status, message) = match failure {
            Failure::NotStarted => (Status::ERR_UNCONFIGURED, "no model has been started".into()),
            Failure::Busy => (Status::ERR_BUSY, "another thread is using this world".into()),
            Failure::UnknownPath(path) => (Status::ERR_DOES_NOT_EXIST, format!("the model has no `{path}`")),
            Failure::Argument(message) => (Status::ERR_INVALID_PARAMETER, message),
            Failure::Model(message) => (Status::ERR_PARSE_ERROR, message),
            Failure::Core(error) => (status_of(error), error.to_string()),
            Failure::Explained(status, message) => (status, message),
        };
        self.report_message(message);
        status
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
        | Error::NotMember { .. }
        | Error::ArgumentCount { .. }
        | Error::BadArgument { .. } => Status::ERR_INVALID_PARAMETER,
        Error::OutOfBounds { .. } | Error::RealOutOfBounds { .. } => Status::ERR_PARAMETER_RANGE_ERROR,
        Error::OverBudget { .. } | Error::OutOfMemory => Status::ERR_OUT_OF_MEMORY,
        Error::NoTotals(_) => Status::ERR_UNCONFIGURED,
        Error::InTransaction => Status::ERR_BUSY,
        Error::ForeignSave => Status::ERR_FILE_UNRECOGNIZED,
        _ => Status::ERR_INVALID_DATA,
    }
}
