//! A program and its state. Nothing here knows of syntax.

mod act;
mod advance;
mod checks;
pub(crate) mod draw;
pub(crate) mod eval;
mod events;
pub(crate) mod fast;
mod fire;
mod instances;
mod marks;
pub(crate) mod memory;
mod observe;
pub(crate) mod reference;
mod rows;
mod scratch;
mod state;
mod step;
pub(crate) mod turnover;
mod watch;

use std::cell::RefCell;
use std::fmt;

pub use events::{Event, EventKind};
pub use fire::{Firing, Reason, Refusal};
pub use rows::Rows;
pub use state::{Row, State};

use crate::error::Error;
use crate::graph::TableId;
use crate::number::Faults;
use crate::program::Program;
use crate::save::Parking;
use eval::{Asking, Eval, EvalMemory};
use events::Events;
use fast::FastStep;
use scratch::Scratch;
use watch::Watches;

/// How a world settles competition for resources and room.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Policy {
    /// By lot.
    #[default]
    Fair,
    /// By the order of the text, and older instances first.
    Ordered,
}

/// How to start a world.
///
/// ```
/// # use micromach::{Options, Policy};
/// let options = Options::default().seed(7).policy(Policy::Ordered);
/// # assert_eq!(options.seed, 7);
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Options {
    /// What all randomness depends on. The default is 0.
    pub seed: u64,
    /// The default is [`Policy::Fair`].
    pub policy: Policy,
    /// The most that the state may take, in bytes that are counted alike on every platform. The default is 1 GiB.
    pub memory_budget: u64,
    /// How many events may wait to be polled. The default is 1,024.
    pub event_capacity: usize,
}

impl Default for Options {
    fn default() -> Self {
        Self { seed: 0, policy: Policy::Fair, memory_budget: 1 << 30, event_capacity: 1024 }
    }
}

impl Options {
    /// The same with another seed.
    pub fn seed(self, seed: u64) -> Self {
        Self { seed, ..self }
    }

    /// The same with another policy.
    pub fn policy(self, policy: Policy) -> Self {
        Self { policy, ..self }
    }

    /// The same with another memory budget.
    pub fn memory_budget(self, memory_budget: u64) -> Self {
        Self { memory_budget, ..self }
    }

    /// The same with another event capacity.
    pub fn event_capacity(self, event_capacity: usize) -> Self {
        Self { event_capacity, ..self }
    }
}

/// A running economy. It may move between threads, and is used by one at a time.
///
/// Stepping, reading, acting and polling never allocate, unless an instance pool outgrows its
/// reserve, which a constant `max` or [`World::reserve`] prevents, or a world of over 4,096 instances
/// first meets numbers near the limit of 64 bits.
pub struct World {
    pub(crate) program: Program,
    pub(crate) state: State,
    pub(crate) parking: Parking,
    pub(crate) events: Events,
    /// The index of the first `end` that is true.
    pub(crate) ended: Option<usize>,
    pub(crate) watches: Watches,
    pub(crate) scratch: Scratch,
    pub(crate) fast: FastStep,
    /// In a cell, so that reading a value needs only a shared borrow.
    pub(crate) memory: RefCell<EvalMemory>,
}

impl World {
    /// Starts a world. The events of its first state, such as its first instances, are waiting to be polled.
    ///
    /// # Errors
    /// [`Error::OverBudget`] if the first state is too large, and [`Error::OutOfMemory`].
    pub fn new(program: &Program, options: Options) -> Result<Self, Error> {
        let model = program.compiled();
        if model.layout.tables[TableId::TOP].birth_cost > options.memory_budget {
            return Err(Error::OverBudget { budget: options.memory_budget });
        }
        let mut world = Self::around(program, State::empty(model, &options)?, options.event_capacity)?;
        world.reset(options.seed)?;
        Ok(world)
    }

    /// A world with this state and no watches. Call [`Self::rebase`] once the state is whole.
    pub(crate) fn around(program: &Program, mut state: State, event_capacity: usize) -> Result<Self, Error> {
        let model = program.compiled();
        let mut world = Self {
            program: program.clone(),
            fast: FastStep::new(model, program.plans(state.policy), &mut state)?,
            state,
            parking: Parking::default(),
            events: Events::new(event_capacity)?,
            ended: None,
            watches: Watches::new(model),
            scratch: Scratch::new(model)?,
            memory: RefCell::new(EvalMemory::new(model)?),
        };
        world.fit_scratch()?;
        Ok(world)
    }

    /// Goes back to the first state, with this seed. Watches and reserves stay; events, faults and
    /// parked state are cleared.
    ///
    /// # Errors
    /// As [`World::new`]. The world is then as it was, unless a computed `at` went over the budget or the
    /// system refused memory: then it has the first instances that did fit.
    pub fn reset(&mut self, seed: u64) -> Result<(), Error> {
        let (model, state) = (self.program.compiled(), &mut self.state);
        if model.layout.tables[TableId::TOP].birth_cost > state.budget {
            return Err(Error::OverBudget { budget: state.budget });
        }
        (state.step, state.waves, state.seed) = (0, 0, seed);
        for rows in state.tables.iter_mut() {
            (rows.len, rows.made) = (u32::from(rows.depth == 0), 0);
        }
        self.parking = Parking::default();
        self.events.clear();
        self.events.faults.take();

        turnover::start_rows(model, state, TableId::TOP, 0..1);
        for (id, table) in model.graph.tables.entries().filter(|(_, table)| table.depth == 1) {
            let Some(pool) = table.pool else { continue };
            let count = std::mem::take(state.cell_mut(Row::TOP, model.layout.nodes[pool].amount));
            self.scratch.turnover.begin(id, Row::TOP, count as u64);
        }
        let begun = self.change_instances();
        self.rebase();
        self.ended = None;
        self.check_state();
        if self.faults().contains(Faults::BUDGET) {
            return Err(Error::OverBudget { budget: self.state.budget });
        }
        begun
    }

    /// An independent copy, with the same watches, waiting events and parked state.
    ///
    /// # Errors
    /// [`Error::OutOfMemory`].
    pub fn try_clone(&self) -> Result<Self, Error> {
        let mut copy = Self::around(&self.program, self.state.try_clone()?, self.events.capacity)?;
        copy.events.copy_from(&self.events)?;
        (copy.ended, copy.watches) = (self.ended, self.watches.clone());
        copy.parking = self.parking.try_clone()?;
        copy.fast.tier = self.fast.tier;
        copy.follow_watches()?;
        Ok(copy)
    }

    /// The program that it runs.
    pub fn program(&self) -> &Program {
        &self.program
    }

    /// Its seed, policy, memory budget and event capacity.
    pub fn options(&self) -> Options {
        let State { seed, policy, budget: memory_budget, .. } = self.state;
        Options { seed, policy, memory_budget, event_capacity: self.events.capacity }
    }

    /// Evaluates on the state as it is between steps.
    pub(crate) fn eval<T>(&self, read: impl FnOnce(&mut Eval<'_>) -> T) -> T {
        read(&mut Eval::new(
            self.program.compiled(),
            &self.state,
            Asking::BetweenSteps,
            &mut self.memory.borrow_mut(),
        ))
    }
}

impl fmt::Debug for World {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.debug_struct("World")
            .field("step", &self.state.step)
            .field("options", &self.options())
            .finish_non_exhaustive()
    }
}
