//! Runs the C that `micromach export c` has written for a model. `interface.h` has the C side of each type here.
//!
//! That code works on the same state and registers as the interpreter. It does what is common by itself, and asks
//! the library for each instruction or command that it has no code for, or that meets something rare.

#![allow(unsafe_code, reason = "it calls C, and is called back")]

mod action;
mod signature;
mod step;
mod table;

use std::any::Any;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};

pub(super) use action::Memo;
pub(crate) use action::{Agenda, run_agenda};
pub use signature::{signature, version};
pub(crate) use step::step;
pub(super) use table::Tables;

use super::{Code, Context, Engine};
use crate::action::{Dice, Exactly, Runner};
use crate::compile::Compiled;
use crate::options::Policy;
use action::ActionHost;
use step::StepHost;

/// The declarations with which a model's C starts.
pub const INTERFACE: &str = include_str!("interface.h");

type Function = unsafe extern "C" fn(*mut StepHost) -> i32;
type Action = unsafe extern "C" fn(*mut ActionHost, i64) -> i32;

/// A model's native code, for [`Program::use_native`](crate::Program::use_native).
///
/// The file that `micromach export c` writes has one function, which gives this:
///
/// ```
/// unsafe extern "C" {
///     safe fn village_native() -> &'static micromach::Native;
/// }
/// ```
#[derive(Debug)]
#[repr(C)]
pub struct Native {
    version: u64,
    fingerprint: u64,
    host_sizes: u64,
    signatures: [u64; 2],
    functions: [*const Function; 2],
    actions: *const Option<Action>,
    agenda: unsafe extern "C" fn(*mut ActionHost),
}

// SAFETY: it points only to constants, and its functions keep no state.
unsafe impl Sync for Native {}

impl Native {
    /// The places of the policies that it has code for.
    pub(crate) fn policies(&self) -> impl Iterator<Item = usize> {
        (0..self.signatures.len()).filter(|&place| self.signatures[place] != 0)
    }

    /// The sizes tell of a compiler that was told to pack its structs.
    pub(crate) fn is_for(&self, fingerprint: u64) -> bool {
        let sizes = size_of::<table::Table>() | size_of::<StepHost>() << 8 | size_of::<ActionHost>() << 16;
        self.version == version() && self.fingerprint == fingerprint && self.host_sizes == sizes as u64
    }
}

/// Native code that is known to be for this very [`Code`].
#[derive(Debug)]
pub(super) struct Linked {
    functions: &'static [Function],
    /// There is none for an action that only the agenda or other actions run.
    actions: &'static [Option<Action>],
    agenda: unsafe extern "C" fn(*mut ActionHost),
}

impl Code {
    /// Has all worlds run native code from now on, if it has this policy. It [`Native::is_for`] the model.
    pub(crate) fn link(&self, model: &Compiled, native: &'static Native) {
        let place = usize::from(self.policy == Policy::Fair);
        if self.native.get().is_some() || native.signatures[place] != signature(model, self) {
            return;
        }
        // SAFETY: the signature covers both counts, and neither array is null, even for a count of 0.
        let (functions, actions) = unsafe {
            (
                std::slice::from_raw_parts(native.functions[place], self.routines.len()),
                std::slice::from_raw_parts(native.actions, model.graph.actions.len()),
            )
        };
        _ = self.native.set(Linked { functions, actions, agenda: native.agenda });
    }

    /// Whether native code runs in its place.
    pub fn is_native(&self) -> bool {
        self.native.get().is_some()
    }
}

/// A world, which lends its parts anew for each request.
pub(crate) trait Owner {
    fn engine_and_context(&mut self) -> (&mut Engine, Context<'_>);
    fn engine_and_runner<'a>(&'a mut self, dice: &'a mut dyn Dice) -> (&'a mut Engine, Runner<'a, Exactly>);
}

/// A panic waits here until the C has returned, as not every compiler lets it pass through.
#[derive(Default)]
struct HeldPanic(Option<Box<dyn Any + Send>>);

impl HeldPanic {
    /// `None` if this answer or an earlier one has panicked.
    #[inline(always)]
    fn guard<T>(&mut self, answer: impl FnOnce() -> T) -> Option<T> {
        if self.0.is_some() {
            return None;
        }
        catch_unwind(AssertUnwindSafe(answer)).map_err(|panic| self.0 = Some(panic)).ok()
    }

    #[inline(always)]
    fn resume(&mut self) {
        if let Some(panic) = self.0.take() {
            resume_unwind(panic);
        }
    }
}
