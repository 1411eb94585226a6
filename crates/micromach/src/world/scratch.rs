//! Space that calls need and that is not state. It is sized ahead, so that they never allocate.

use super::World;
use super::bulk::Courses;
use super::quote::Quotes;
use crate::action::ActionMemory;
use crate::compile::Compiled;
use crate::error::Error;
use crate::exec::{Code, Trace};
use crate::memory::Boxed;
use crate::reference::Ledger;
use crate::skip::{Skipper, Stride};
use crate::state::State;
use crate::turnover::Turnover;

#[derive(Debug)]
pub(crate) struct Scratch {
    pub(crate) ledger: Ledger,
    pub(crate) turnover: Turnover,
    pub(super) actions: ActionMemory,
    pub(crate) skipper: Skipper,
    /// Waits have a skipper of their own, so that they change nothing that `advance` has learned. While one is
    /// under way, the two have changed places.
    pub(super) other_skipper: Option<Boxed<Skipper>>,
    pub(super) stride: Stride,
    pub(super) courses: Courses,
    /// Present from the first quote on.
    pub(super) quotes: Option<Boxed<Quotes>>,
    /// How many firings have been taken in bulk. It wraps.
    pub(crate) firings_in_bulk: u64,
    /// Present while firings are only an experiment.
    pub(super) trace: Option<Trace>,
    /// The reference step needs many times the memory of the state, so only a world that takes one has a ledger.
    has_ledger: bool,
}

impl Scratch {
    pub(crate) fn new(model: &Compiled) -> Result<Self, Error> {
        Ok(Self {
            skipper: Skipper::default(),
            other_skipper: None,
            stride: Stride::default(),
            ledger: Ledger::default(),
            turnover: Turnover::new(model)?,
            actions: ActionMemory::new(model)?,
            courses: Courses::default(),
            quotes: None,
            firings_in_bulk: 0,
            trace: None,
            has_ledger: false,
        })
    }

    pub(super) fn fit_skippers(&mut self, model: &Compiled, code: &Code, state: &State) -> Result<(), Error> {
        let mut both = std::iter::once(&mut self.skipper).chain(self.other_skipper.as_deref_mut());
        both.try_for_each(|skipper| skipper.fit(model, code, state))
    }

    pub(super) fn swap_skippers(&mut self) {
        if let Some(other) = &mut self.other_skipper {
            other.pace.insists = self.skipper.pace.insists;
            std::mem::swap(&mut self.skipper, other);
        }
    }
}

impl World {
    /// Grows scratch space to match the reserves, if those have grown. If that is refused, they go back to what they
    /// were. Where instances have already begun in them, the engine may not run until this has succeeded.
    #[inline]
    pub(crate) fn fit_scratch(&mut self) -> Result<(), Error> {
        if self.scratch.turnover.outgrown { self.grow_scratch() } else { Ok(()) }
    }

    #[cold]
    fn grow_scratch(&mut self) -> Result<(), Error> {
        let result = self.size_scratch();
        for rows in self.state.tables.iter_mut().skip(1) {
            match result {
                Ok(()) => rows.fitted = rows.capacity(),
                Err(_) => rows.narrow(rows.fitted),
            }
        }
        self.scratch.turnover.outgrown = self.state.tables.iter().skip(1).any(|rows| rows.len > rows.fitted);
        result
    }

    fn size_scratch(&mut self) -> Result<(), Error> {
        let (model, scratch) = (self.program.compiled(), &mut self.scratch);
        for (id, table) in model.graph.tables.entries() {
            let max = table
                .pool
                .and_then(|pool| model.graph.exprs.whole(model.graph.nodes[pool].max?))
                .unwrap_or(0);
            let wanted =
                (max.max(0) as u64).saturating_mul(self.state.tables[table.parent].capacity().into());
            let affordable = self.state.budget / model.layout.tables[id].row_cost.max(1);
            // A `max` that the budget cannot pay for only says "very many"; such a pool grows as it fills.
            if wanted <= affordable {
                self.state.tables[id].reserve(model.agenda.rows_for(id, wanted))?;
            }
        }
        self.state.fit_delays(model)?;
        if scratch.has_ledger {
            scratch.ledger.fit(model, &self.state)?;
        }
        scratch.turnover.fit(model, &mut self.state)?;
        scratch.actions.fit(model, &self.state, &scratch.turnover)?;
        self.events.fit(&self.state)?;
        scratch.stride.fit(model, scratch.actions.most_changes())?;
        scratch.courses.fit(model, &self.state)?;
        self.fit_engines()
    }

    /// The spare one grows too, as it takes over within a step.
    pub(super) fn fit_engines(&mut self) -> Result<(), Error> {
        let mut next = Some(&mut self.engine);
        while let Some(engine) = next {
            self.scratch.fit_skippers(self.program.compiled(), &engine.code, &self.state)?;
            engine.fit(&self.state)?;
            next = engine.spare.as_deref_mut();
        }
        self.fit_transactions()
    }

    /// Makes room for the reference to take steps and waves.
    pub(crate) fn fit_ledger(&mut self) -> Result<(), Error> {
        let had_ledger = std::mem::replace(&mut self.scratch.has_ledger, true);
        self.scratch.turnover.outgrown |= !had_ledger;
        let fitted = self.fit_scratch();
        self.scratch.has_ledger = had_ledger || fitted.is_ok();
        fitted
    }
}
