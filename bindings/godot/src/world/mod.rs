//! `MicromachWorld`: its properties and signals, starting and stepping.

mod act;
mod attach;
mod behind;
mod calls;
mod instances;
mod observe;
mod quotes;
mod saves;
mod signals;
mod totals;
mod transaction;

use std::sync::Mutex;
use std::sync::atomic::Ordering::SeqCst;
use std::sync::atomic::{AtomicBool, AtomicI64};

use godot::global::Error as Status;
use godot::init::is_main_thread;
use godot::prelude::*;
use micromach::{Faults, Options, Report, World};

use crate::float_mode::in_default_float_mode;
use crate::game::{Game, Instances};
use crate::program::MicromachProgram;
use crate::turns::{Purpose, Turns, lock};
use calls::{Failure, compiled, count};

#[derive(Clone, Copy, Debug, Default, GodotConvert, Var, Export)]
#[godot(via = i64)]
pub enum Policy {
    #[default]
    Fair,
    Ordered,
}

/// What the properties hold. gdext's own setters would take `&mut self`.
#[derive(Clone, Copy)]
struct Settings {
    random_seed: i64,
    policy: Policy,
    memory_budget: i64,
    event_capacity: i64,
}

impl Default for Settings {
    fn default() -> Self {
        let options = Options::default();
        Self {
            random_seed: 0,
            policy: Policy::default(),
            memory_budget: options.memory_budget.cast_signed(),
            event_capacity: options.event_capacity as i64,
        }
    }
}

/// A running economy that steps when it is told to. `MicromachEconomy` adds a model and a clock.
///
/// A `path` names a node or `let`: `"gold"`, `"towers.level"` or `"towers[2].level"`. An `instance`
/// is a number from `instance_began` or `get_instances`, and 0 means none. A call that fails pushes
/// an error, keeps it for `get_last_error`, and returns an `Error` or else zero.
///
/// Any thread may call it. A call waits for that of another thread, and fails with `ERR_BUSY` after five seconds.
/// In the tree, its signals come on the main thread.
#[derive(GodotClass)]
#[class(init, tool, base = Node)]
pub struct MicromachWorld {
    /// What all luck depends on. It is read by `start` and `reset`.
    #[export]
    #[var(get, set)]
    random_seed: PhantomVar<i64>,
    /// How competition is settled: by lot, or by the order of the text. It is read by `start`.
    #[export]
    #[var(get, set)]
    policy: PhantomVar<Policy>,
    /// The most bytes that the state may take. It is read by `start`, and no save changes it.
    #[export]
    #[var(get, set)]
    memory_budget: PhantomVar<i64>,
    /// How many events of one call are told one by one. Beyond that they are summed up. It is read by `start`.
    #[export]
    #[var(get, set)]
    event_capacity: PhantomVar<i64>,

    settings: Mutex<Settings>,
    turns: Turns,
    game: Mutex<Option<Game>>,
    /// How many games have been started or loaded.
    games: AtomicI64,
    steps_behind: AtomicI64,
    changes: Mutex<Vec<String>>,
    last_error: Mutex<String>,
    is_emitting: AtomicBool,
    is_deferring: AtomicBool,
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

    /// Totals since the start, the last load or reset, or `clear_totals`.
    #[constant]
    const PERIOD_RUNNING: i64 = 0;
    /// Totals of the last step, also after `advance`.
    #[constant]
    const PERIOD_LAST_STEP: i64 = 1;
    /// Totals of the last call that fired something.
    #[constant]
    const PERIOD_LAST_FIRING: i64 = 2;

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

    /// A node that was given to `attach` has no instance any more: it ended, or a load or a rollback lacks it.
    #[signal]
    fn node_detached(node: Gd<Node>);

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
    fn start(&self, program: Option<Gd<MicromachProgram>>) -> Status {
        match in_default_float_mode(|| self.new_world(program)) {
            Ok(world) => self.take_up(world, None, 0),
            Err(failure) => self.report(failure),
        }
    }

    /// Goes back to the first state, with `random_seed`. Watches stay.
    #[func]
    fn reset(&self) -> Status {
        let seed = self.settings().random_seed.cast_unsigned();
        self.command(|game| {
            game.replace(Instances::AreNew, |world| world.reset(seed))?;
            self.begin_game(0);
            Ok(())
        })
    }

    /// Whether a program has been started.
    #[func]
    fn is_started(&self) -> bool {
        self.games.load(SeqCst) > 0
    }

    /// The program that is running, or `null`.
    #[func]
    fn get_program(&self) -> Option<Gd<MicromachProgram>> {
        if !self.is_started() {
            return None;
        }
        self.read(|world| Ok(Some(MicromachProgram::wrap(world.program()))))
    }

    /// Takes one step. While an `end` is true it does nothing.
    #[func]
    fn step(&self) -> Status {
        self.command(|game| Ok(game.world.step()?))
    }

    /// Catches up after time away, and returns how many steps it took. It stops early at an `end`, or
    /// after `work`: about one for each step really taken and each instance in it.
    #[func]
    fn advance(&self, steps: i64, #[opt(default = i64::MAX)] work: i64) -> i64 {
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
        lock(&self.last_error).clone()
    }

    /// For subclasses: pushes an error, and keeps it for `get_last_error`.
    #[func(rename = _report)]
    fn report_message(&self, message: String) {
        godot::global::push_error(vslice![format!("micromach: {message}")]);
        *lock(&self.last_error) = message;
    }

    /// For subclasses: a number that changes with each start, load and reset.
    #[func]
    fn _get_game_number(&self) -> i64 {
        self.games.load(SeqCst)
    }

    /// For subclasses: runs `calls` with no other thread in the world, and returns whether it could. A chore does
    /// not wait, and gives way without an error.
    #[func]
    fn _in_turn(&self, calls: Callable, is_chore: bool) -> bool {
        let run = || {
            calls.callv(&VarArray::new());
            self.emit_news();
        };
        if is_chore {
            return self.in_turn(Purpose::Chore, run).is_ok();
        }
        self.in_turn(Purpose::Call, run).map_err(|failure| self.report(failure)).is_ok()
    }

    /// For subclasses: waits until no other thread is in a call. gdext aborts if a node is freed during one.
    #[func(gd_self)]
    fn _wait_for_calls(mut this: Gd<Self>) {
        drop(this.bind_mut());
    }

    #[func]
    fn get_random_seed(&self) -> i64 {
        self.settings().random_seed
    }

    #[func]
    fn set_random_seed(&self, random_seed: i64) {
        lock(&self.settings).random_seed = random_seed;
    }

    #[func]
    fn get_policy(&self) -> Policy {
        self.settings().policy
    }

    #[func]
    fn set_policy(&self, policy: Policy) {
        lock(&self.settings).policy = policy;
    }

    #[func]
    fn get_memory_budget(&self) -> i64 {
        self.settings().memory_budget
    }

    #[func]
    fn set_memory_budget(&self, memory_budget: i64) {
        lock(&self.settings).memory_budget = memory_budget;
    }

    #[func]
    fn get_event_capacity(&self) -> i64 {
        self.settings().event_capacity
    }

    #[func]
    fn set_event_capacity(&self, event_capacity: i64) {
        lock(&self.settings).event_capacity = event_capacity;
    }
}

impl MicromachWorld {
    fn settings(&self) -> Settings {
        *lock(&self.settings)
    }

    /// What one game was owed is not the next one's.
    fn begin_game(&self, steps_behind: i64) {
        self.steps_behind.store(steps_behind, SeqCst);
        self.games.fetch_add(1, SeqCst);
    }

    /// Goes on with a new world, which has a report if it comes from a save.
    fn take_up(&self, world: World, report: Option<&Report>, steps_behind: i64) -> Status {
        let is_first = !self.is_started();
        let put = || {
            let has_news = self.open(|slot| {
                let game = match slot {
                    Some(game) => {
                        game.replace(Instances::AreNew, |old| Ok(std::mem::replace(old, world)))?;
                        game
                    }
                    None if report.is_some() => slot.insert(Game::of_loaded(world)),
                    None => slot.insert(Game::new(world)),
                };
                report.inspect(|report| self.keep_changes(report));
                self.begin_game(steps_behind);
                Ok(game.has_news())
            });
            has_news.map_err(|failure| self.report(failure))
        };
        let result = if is_first { put() } else { self.with_news(put) };
        // Another thread might free its own world while the main thread made the deferred call.
        if is_first && result == Ok(true) && is_main_thread() {
            self.defer_news();
        }
        result.err().unwrap_or(Status::OK)
    }

    fn new_world(&self, program: Option<Gd<MicromachProgram>>) -> Result<World, Failure> {
        let settings = self.settings();
        let policy = match settings.policy {
            Policy::Fair => micromach::Policy::Fair,
            Policy::Ordered => micromach::Policy::Ordered,
        };
        let options = Options::default()
            .seed(settings.random_seed.cast_unsigned())
            .policy(policy)
            .memory_budget(count("memory_budget", settings.memory_budget)?)
            .event_capacity(count("event_capacity", settings.event_capacity)?);
        Ok(World::new(&compiled(program)?, options)?)
    }
}
