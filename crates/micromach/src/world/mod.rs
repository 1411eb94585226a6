//! A program and its state, as a game calls them.

mod act;
mod actions;
mod advance;
mod attach;
mod bulk;
mod checks;
mod count;
mod fire;
mod instances;
mod lookout;
mod observe;
mod poll;
mod quote;
mod reference;
mod saves;
mod scratch;
mod seen;
mod snapshots;
mod step;
mod stride;
mod totals;
mod transaction;
mod wait;
mod watch;
mod watch_inputs;

use std::cell::RefCell;
use std::fmt;

use crate::error::Error;
use crate::eval::{Asking, Eval, EvalMemory};
use crate::events::Events;
use crate::exec::Engine;
use crate::graph::TableId;
use crate::number::Faults;
use crate::options::{Options, Policy};
use crate::program::Program;
use crate::save::Parking;
use crate::state::{Row, State};
use crate::turnover;
pub use advance::Stop;
pub use count::MOST_SINGLE_FIRINGS;
pub use quote::{Quote, QuoteLine, Range};
pub use reference::Stage;
use scratch::Scratch;
pub use totals::{Period, Total};
use transaction::Transactions;
pub use wait::Wait;
use watch::Watches;

/// A running economy. It may move between threads, and is used by one at a time.
///
/// Stepping, reading, acting and polling never allocate, unless an instance pool or a delay outgrows its
/// reserve, which [`World::reserve`] prevents, as does an instance pool's constant `max`.
pub struct World {
    pub(crate) program: Program,
    pub(crate) state: State,
    pub(crate) engine: Engine,
    pub(crate) parking: Parking,
    pub(crate) events: Events,
    /// The index of the first `end` that is true.
    pub(crate) ended: Option<usize>,
    pub(crate) watches: Watches,
    pub(crate) scratch: Scratch,
    transactions: Transactions,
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
    pub(crate) fn around(program: &Program, state: State, event_capacity: usize) -> Result<Self, Error> {
        let model = program.compiled();
        let mut world = Self {
            program: program.clone(),
            engine: Engine::new(program.code(state.policy))?,
            state,
            parking: Parking::default(),
            events: Events::new(event_capacity)?,
            ended: None,
            watches: Watches::new(model)?,
            scratch: Scratch::new(model)?,
            transactions: Transactions::default(),
            memory: RefCell::new(EvalMemory::new(model)?),
        };
        world.fit_scratch()?;
        if world.engine.code.first_step_for(&world.state).is_none() {
            world.change_engine()?;
        }
        Ok(world)
    }

    /// The engine's code is for one policy, so the state's changes only through this.
    pub(crate) fn set_policy(&mut self, policy: Policy) -> Result<(), Error> {
        if policy != self.engine.code.policy {
            self.use_code(self.program.code(policy))?;
        }
        self.state.policy = policy;
        Ok(())
    }

    /// Goes back to the first state, with this seed. Watches and reserves stay; events, faults and
    /// parked state are cleared.
    ///
    /// # Errors
    /// As [`World::new`]. The world is then as it was, unless a computed `at` went over the budget or the
    /// system refused memory: then it has the first instances that did fit.
    pub fn reset(&mut self, seed: u64) -> Result<(), Error> {
        self.refuse_in_transaction()?;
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
        self.clear_totals();
        self.rebase();
        self.ended = None;
        self.check_state();
        if self.faults().contains(Faults::BUDGET) {
            return Err(Error::OverBudget { budget: self.state.budget });
        }
        begun
    }

    /// An independent copy, with the same watches, waiting events and parked state. In the copy, an open
    /// transaction is committed.
    ///
    /// # Errors
    /// [`Error::OutOfMemory`].
    pub fn try_clone(&self) -> Result<Self, Error> {
        let mut copy = Self::around(&self.program, self.state.try_clone()?, self.events.capacity)?;
        copy.events.copy_from(&self.events)?;
        (copy.ended, copy.watches) = (self.ended, self.watches.try_clone()?);
        copy.parking = self.parking.try_clone()?;
        copy.scratch.firings_in_bulk = self.scratch.firings_in_bulk;
        copy.follow_watches()?;
        copy.reserve_transactions_like(self)?;
        if copy.watches.are_held {
            copy.release_watches(false);
        }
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
