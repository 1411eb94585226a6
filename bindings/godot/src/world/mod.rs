//! `MicromachWorld`: its properties and signals, starting and stepping.

mod act;
mod calls;
mod instances;
mod observe;
mod saves;

use std::cell::RefCell;

use godot::global::Error as Status;
use godot::prelude::*;
use micromach::{Faults, Options, World};

use crate::float_mode::in_default_float_mode;
use crate::game::{Game, Instances};
use crate::program::MicromachProgram;
use calls::{Failure, compiled, count};

#[derive(Clone, Copy, Default, GodotConvert, Var, Export)]
#[godot(via = i64)]
pub enum Policy {
    #[default]
    Fair,
    Ordered,
}

/// A running economy that steps when it is told to. `MicromachEconomy` adds a model and a clock.
///
/// A `path` names a node or `let`: `"gold"`, `"towers.level"` or `"towers[2].level"`. An `instance`
/// is a number from `instance_began` or `get_instances`, and 0 means none. A call that fails pushes
/// an error, keeps it for `get_last_error`, and returns an `Error` or else zero.
#[derive(GodotClass)]
#[class(init, tool, base = Node)]
pub struct MicromachWorld {
    /// What all luck depends on. It is read by `start` and `reset`.
    #[export]
    random_seed: i64,
    /// How competition is settled: by lot, or by the order of the text. It is read by `start`.
    #[export]
    policy: Policy,
    /// The most bytes that the state may take. It is read by `start`, and no save changes it.
    #[export]
    #[init(val = Options::default().memory_budget.cast_signed())]
    memory_budget: i64,
    /// How many events of one call are told one by one. Beyond that they are summed up. It is read by `start`.
    #[export]
    #[init(val = Options::default().event_capacity as i64)]
    event_capacity: i64,

    game: Option<Game>,
    changes: Vec<String>,
    last_error: RefCell<String>,
    is_emitting: bool,
    base: Base<Node>,
}

#[godot_api]
impl MicromachWorld {
    /// The `policy` that settles competition by lot.
    #[constant]
    const POLICY_FAIR: i64 = Policy::Fair as i64;
    /// The `policy` that settles competition by the order of the text.
    #[constant]
    const POLICY_ORDERED: i64 = Policy::Ordered as i64;

    /// A value did not fit in 64 bits.
    #[constant]
    const FAULT_OVERFLOW: u32 = Faults::OVERFLOW.bits();
    /// A division by zero or another undefined result gave 0.
    #[constant]
    const FAULT_UNDEFINED: u32 = Faults::UNDEFINED.bits();
    /// A gate could not hand on all that it held.
    #[constant]
    const FAULT_JAM: u32 = Faults::JAM.bits();
    /// An instance pool or a long delay had no room within the memory budget.
    #[constant]
    const FAULT_BUDGET: u32 = Faults::BUDGET.bits();
    /// `roll` was asked for too many dice.
    #[constant]
    const FAULT_DICE: u32 = Faults::DICE.bits();
    /// An assertion was false.
    #[constant]
    const FAULT_ASSERTION: u32 = Faults::ASSERTION.bits();

    /// A watched value changed, in a step or by a call, a load or a reload. `value` and `previous` are whole
    /// parts, so for a real pool they may be equal: `get_big` gives its amount.
    #[signal]
    fn value_changed(path: GString, value: i64, previous: i64, instance: i64);

    /// A watched node acted, or a watched action succeeded.
    #[signal]
    fn node_acted(path: GString, instance: i64);

    /// An instance began, or came with a load or a restore. Make its entity here.
    #[signal]
    fn instance_began(pool: GString, instance: i64);

    /// An instance is gone, for whatever reason. Remove its entity here.
    #[signal]
    fn instance_ended(pool: GString, instance: i64, tag: i64);

    /// An assertion is false. The game goes on.
    #[signal]
    fn assertion_failed(path: GString, message: GString, instance: i64);

    /// An `end` became true.
    #[signal]
    fn end_reached(end: GString, message: GString);

    /// Something went wrong at a node; `faults` holds `FAULT_` bits. The game goes on.
    #[signal]
    fn faulted(path: GString, faults: i64, instance: i64);

    /// Acts, faults, false assertions or instances that came and went did not fit in `event_capacity`.
    #[signal]
    fn events_dropped(count: i64);

    /// Starts a program from its first state. The signals of the very first start wait until the end
    /// of the frame or the next call, so that a parent's `_ready` can still connect to them.
    #[func]
    fn start(&mut self, program: Option<Gd<MicromachProgram>>) -> Status {
        match in_default_float_mode(|| self.new_world(program)) {
            Ok(world) => self.take_up(world, Game::new),
            Err(failure) => self.report(failure),
        }
    }

    /// Goes back to the first state, with `random_seed`. Watches stay.
    #[func]
    fn reset(&mut self) -> Status {
        let seed = self.random_seed.cast_unsigned();
        self.command(|game| Ok(game.replace(Instances::AreNew, |world| world.reset(seed))?))
    }

    /// Whether a program has been started.
    #[func]
    fn is_started(&self) -> bool {
        self.game.is_some()
    }

    /// The program that is running, or `null`.
    #[func]
    fn get_program(&self) -> Option<Gd<MicromachProgram>> {
        self.game.as_ref().map(|game| MicromachProgram::wrap(game.world.program()))
    }

    /// Takes one step. While an `end` is true it does nothing.
    #[func]
    fn step(&mut self) -> Status {
        self.command(|game| Ok(game.world.step()?))
    }

    /// Catches up after time away, and returns how many steps it took. It stops early at an `end`, or
    /// after `work`: about one for each step really taken and each instance in it.
    #[func]
    fn advance(&mut self, steps: i64, #[opt(default = i64::MAX)] work: i64) -> i64 {
        let taken =
            self.change(|game| Ok(game.world.advance(count("steps", steps)?, count("work", work)?)?));
        taken.unwrap_or_default().cast_signed()
    }

    /// How many steps have been taken.
    #[func]
    fn get_step_number(&self) -> i64 {
        self.read(|world| Ok(world.step_number().cast_signed()))
    }

    /// The name of the `end` that is true, or `""` while play goes on.
    #[func]
    fn get_end(&self) -> String {
        self.read(|world| Ok(world.ended().map(|end| end.path()).unwrap_or_default()))
    }

    /// The message of the `end` that is true, or `""`.
    #[func]
    fn get_end_message(&self) -> String {
        self.read(|world| Ok(world.ended().map(|end| end.message().into()).unwrap_or_default()))
    }

    /// Why the last call that failed did so.
    #[func]
    fn get_last_error(&self) -> String {
        self.last_error.borrow().clone()
    }

    /// For subclasses: pushes an error, and keeps it for `get_last_error`.
    #[func(rename = _report)]
    fn report_message(&self, message: String) {
        godot::global::push_error(vslice![format!("micromach: {message}")]);
        self.last_error.replace(message);
    }
}

impl MicromachWorld {
    fn take_up(&mut self, world: World, first_game: fn(World) -> Game) -> Status {
        if self.game.is_none() {
            self.game = Some(first_game(world));
            self.run_deferred(Self::emit_news);
            return Status::OK;
        }
        let swap = |old: &mut World| {
            *old = world;
            Ok(())
        };
        self.command(|game| Ok(game.replace(Instances::AreNew, swap)?))
    }

    fn new_world(&self, program: Option<Gd<MicromachProgram>>) -> Result<World, Failure> {
        let policy = match self.policy {
            Policy::Fair => micromach::Policy::Fair,
            Policy::Ordered => micromach::Policy::Ordered,
        };
        let options = Options::default()
            .seed(self.random_seed.cast_unsigned())
            .policy(policy)
            .memory_budget(count("memory_budget", self.memory_budget)?)
            .event_capacity(count("event_capacity", self.event_capacity)?);
        Ok(World::new(&compiled(program)?, options)?)
    }
}
