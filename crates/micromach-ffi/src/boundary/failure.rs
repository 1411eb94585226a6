//! Why a call failed, as a status and in words.

use std::any::Any;
use std::fmt;

use micromach::{CompileError, Error, OverrideError, Program};

use crate::abi::*;

/// Only a panic and the errors of compiling own memory, so the other failures never allocate.
pub(crate) enum Failure<'a> {
    /// The argument of this name is null.
    Null(&'static str),
    /// The argument of this name, and what is wrong with it.
    Invalid(&'static str, &'static str),
    /// The count of this name has its top bit set, and is this number when read with a sign.
    Negative(&'static str, i64),
    UnknownPath(&'a str),
    NoInstance,
    AllocatorInUse,
    Core(Error),
    /// An error of a call with no world, and the program that knows the paths of its nodes.
    InProgram(Error, &'a Program),
    Compile(CompileError),
    Override(Box<OverrideError>),
    Panic(Box<dyn Any + Send>),
    Poisoned,
}

impl From<Error> for Failure<'_> {
    fn from(error: Error) -> Self {
        Self::Core(error)
    }
}

impl Failure<'_> {
    pub(crate) fn status(&self) -> mm_status {
        match self {
            Self::Null(_) => MM_ERROR_NULL_ARGUMENT,
            Self::Invalid(..) | Self::Negative(..) => MM_ERROR_INVALID_ARGUMENT,
            Self::UnknownPath(_) => MM_ERROR_UNKNOWN_NODE,
            Self::NoInstance => MM_ERROR_UNKNOWN_INSTANCE,
            Self::AllocatorInUse => MM_ERROR_ALLOCATOR_IN_USE,
            Self::Core(error) | Self::InProgram(error, _) => core_status(error),
            Self::Compile(_) => MM_ERROR_COMPILE,
            Self::Override(_) => MM_ERROR_BAD_OVERRIDE,
            Self::Panic(_) => MM_ERROR_PANIC,
            Self::Poisoned => MM_ERROR_POISONED,
        }
    }
}

fn core_status(error: &Error) -> mm_status {
    match error {
        Error::UnknownNode(_) => MM_ERROR_UNKNOWN_NODE,
        Error::UnknownInstance(_) | Error::UnknownNumber { .. } => MM_ERROR_UNKNOWN_INSTANCE,
        Error::NeedsInstance(_) => MM_ERROR_NEEDS_INSTANCE,
        Error::NotUser(_) => MM_ERROR_NOT_USER,
        Error::NotPool(_) => MM_ERROR_NOT_POOL,
        Error::NotInstancePool(_) => MM_ERROR_NOT_INSTANCE_POOL,
        Error::NotChoice(_) => MM_ERROR_NOT_CHOICE,
        Error::NoTotals(_) => MM_ERROR_NO_TOTALS,
        Error::NotMember { .. } => MM_ERROR_NOT_MEMBER,
        Error::InTransaction => MM_ERROR_IN_TRANSACTION,
        Error::NoTransaction => MM_ERROR_NO_TRANSACTION,
        Error::ArgumentCount { .. } => MM_ERROR_ARGUMENT_COUNT,
        Error::BadArgument { .. } => MM_ERROR_BAD_ARGUMENT,
        Error::OutOfBounds { .. } | Error::RealOutOfBounds { .. } => MM_ERROR_OUT_OF_BOUNDS,
        Error::OverBudget { .. } => MM_ERROR_OVER_BUDGET,
        Error::BufferTooSmall { .. } => MM_ERROR_BUFFER_TOO_SMALL,
        Error::OutOfMemory => MM_ERROR_OUT_OF_MEMORY,
        Error::NotSave | Error::TruncatedSave | Error::DamagedSave(_) => MM_ERROR_BAD_SAVE,
        Error::NewerSave { .. } => MM_ERROR_NEWER_SAVE,
        Error::ForeignSave => MM_ERROR_FOREIGN_SAVE,
        Error::ForeignSnapshot | Error::DamagedSnapshot => MM_ERROR_BAD_SNAPSHOT,
        _ => MM_ERROR_OTHER,
    }
}

impl fmt::Display for Failure<'_> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Null(name) => write!(out, "the argument `{name}` is null"),
            Self::Invalid(name, fault) => write!(out, "the argument `{name}` {fault}"),
            Self::Negative(name, value) => write!(out, "the argument `{name}` is negative: {value}"),
            Self::UnknownPath(path) => write!(out, "the model has no `{path}`"),
            Self::NoInstance => out.write_str("the argument `instance` is `MM_NO_INSTANCE`"),
            Self::AllocatorInUse => out.write_str("an allocator is in use already"),
            Self::Core(error) => error.fmt(out),
            Self::InProgram(error, program) => program.explain(*error).fmt(out),
            Self::Compile(error) => error.fmt(out),
            Self::Override(error) => error.fmt(out),
            Self::Panic(payload) => {
                let formatted = payload.downcast_ref::<String>().map(String::as_str);
                let cause = formatted.or(payload.downcast_ref::<&str>().copied()).unwrap_or("no message");
                write!(out, "micromach met a bug of its own: {cause}")
            }
            Self::Poisoned => {
                out.write_str("micromach met a bug of its own in this world: load or restore it to go on")
            }
        }
    }
}
