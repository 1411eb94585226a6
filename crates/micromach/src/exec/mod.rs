//! Runs the IR. A scalar executor runs everything, and vector kernels take the regions that suit them.
//!
//! Each value of a function has a register. The top level's cells are copied in before a function
//! and out after it, and a row's before and after that row; so a refused firing has nothing to undo.
//! All memory is sized ahead, and no call allocates.

mod action;
mod apart;
mod circle;
mod code;
mod contest;
mod formula;
mod gate;
mod lottery;
mod machine;
mod moves;
pub(crate) mod native;
mod reals;
mod registers;
mod routine;
mod runner;
mod scalar;
mod storage;
mod trial;
mod unposted;
mod vector;
mod writes;

use std::sync::Arc;

pub use code::Code;
pub use formula::Memo;
pub use machine::MIN_VECTOR_ROWS;
pub(crate) use machine::{Context, Trace};
pub use routine::{Routine, Section};
pub use storage::Home;
pub use vector::Tier;

use crate::action::Formulas;
use crate::compile::{ActorId, Compiled};
use crate::error::Error;
use crate::graph::{NodeId, TableId};
use crate::ir::FunctionId;
use crate::ir::lower::{Job, Requests};
use crate::memory::Boxed;
use crate::refusal::Refusal;
use crate::state::{Row, State};
use runner::Runner;
use unposted::Unposted;

/// What one world needs to run its program's code.
#[derive(Debug)]
pub(crate) struct Engine {
    pub code: Arc<Code>,
    runner: Runner,
    memos: action::Memos,
    /// Whether a request may wait that the quiet step does not allow for.
    pub may_be_played: bool,
    /// Whether a gate may hold something that it could not hand on.
    pub may_be_jammed: bool,
    /// The engine that allows for any request and the one with the program's own code take turns.
    /// This is the one at rest.
    pub spare: Option<Boxed<Self>>,
}

/// How the first wave of a firing ended.
pub(crate) enum Start {
    Refused(Refusal),
    /// It was only tried. This wave can take it.
    Allowed(Option<FunctionId>),
    /// This wave is next, if any.
    Taken(Option<FunctionId>),
}

impl Engine {
    /// [`Self::fit`] must follow.
    pub fn new(code: Arc<Code>) -> Result<Self, Error> {
        Ok(Self {
            runner: Runner::new(&code)?,
            memos: action::Memos::new(&code.actions)?,
            code,
            may_be_played: true,
            may_be_jammed: true,
            spare: None,
        })
    }

    /// Grows to match the reserves.
    pub fn fit(&mut self, state: &State) -> Result<(), Error> {
        self.runner.memory.fit(&self.code, state)
    }

    pub fn tier(&mut self) -> &mut Tier {
        &mut self.runner.memory.tier
    }

    /// Drops all that it knows of the state, which has changed behind its back.
    #[inline]
    pub fn forget(&mut self) {
        self.runner.forget();
        (self.may_be_played, self.may_be_jammed) = (true, true);
    }

    /// Notes that a cell has changed in some row.
    pub fn touch(&mut self, table: TableId, column: usize) {
        self.runner.touch(&self.code, table, column as u32);
    }

    /// The meters that have counted something since the world last posted them.
    #[inline(always)]
    pub fn unposted(&mut self) -> &mut Unposted {
        &mut self.runner.unposted
    }

    /// The short cuts with which it runs actions.
    #[inline(always)]
    pub fn formulas(&mut self) -> impl Formulas {
        self.quickly()
    }

    #[inline(always)]
    fn quickly(&mut self) -> action::Quickly<'_> {
        let native = self.code.native.get();
        action::Quickly { code: &self.code, runner: &mut self.runner, memos: &mut self.memos, native }
    }

    /// The wave that allows for all that a firing can ask.
    pub fn any_wave(&self) -> Option<FunctionId> {
        self.code.any_wave
    }

    /// The cheapest step that allows for the waiting requests. There is none if only an earlier model could make them,
    /// or if the program's own code can take over again.
    #[inline]
    pub fn choose_step(&mut self, state: &State) -> Option<FunctionId> {
        if !self.may_be_played {
            return Some(self.code.steps[0].0);
        }
        if let Some(spare) = &self.spare
            && self.code.most == Requests::Any
            && spare.code.first_step_for(state).is_some()
        {
            return None;
        }
        let place = self.code.first_step_for(state)?;
        // What the quiet step triggers, it also allows for.
        self.may_be_played = place > 0;
        Some(self.code.steps[place].0)
    }

    /// Takes a step whose number the state has already.
    #[inline]
    pub fn step(&mut self, function: FunctionId, context: &mut Context<'_>) {
        self.may_be_jammed = false;
        self.run(function, Row::TOP, false, context);
        context.state.end_flows(context.model);
    }

    /// Tries the first wave of a firing, and takes it too unless it `is_dry`.
    pub fn start_firing(
        &mut self,
        actor: ActorId,
        focus: &mut Row,
        is_dry: bool,
        context: &mut Context<'_>,
    ) -> Start {
        let (function, row, model) = (self.code.firings[&actor], *focus, context.model);
        if self.may_be_jammed && !is_dry {
            let holds = |&gate: &NodeId| {
                let amounts = context.state.tables[model.graph.nodes[gate].table]
                    .column(model.layout.nodes[gate].amount);
                amounts.iter().any(|&amount| amount > 0)
            };
            self.may_be_jammed = model.wiring.gates.iter().any(holds);
        }
        // A jammed gate tries again in every wave, which only the general one allows for.
        let is_general = self.may_be_jammed || matches!(self.code.routines[function].job, Job::Trial);
        let flag = model.layout.woken[actor].expect("a firing can ask its own node");
        *focus = self.code.focus(model, function, row);
        if context.state.is_kept() && !is_dry {
            context.state.keep_flag(row, flag);
            self.code.routines[function].writes.keep(model, context.state, *focus);
        }
        context.state.set_flag(row, flag, true);
        let waves = context.state.waves;
        context.state.waves = waves.wrapping_add(1);
        let refusal = self.run(function, *focus, is_dry || is_general, context);
        if refusal.is_some() || is_dry || is_general {
            context.state.waves = waves;
        }
        if refusal.is_some() || is_dry {
            context.state.set_flag(row, flag, false);
        }
        match refusal {
            Some(refusal) => Start::Refused(refusal),
            None if is_dry || is_general => Start::Allowed(self.code.any_wave),
            None => Start::Taken(self.next_wave(function)),
        }
    }

    /// Takes a later wave, and gives the next if it has triggered anyone.
    pub fn wave(
        &mut self,
        function: FunctionId,
        focus: &mut Row,
        context: &mut Context<'_>,
    ) -> Option<FunctionId> {
        *focus = self.code.focus(context.model, function, *focus);
        if context.state.is_kept() {
            self.code.routines[function].writes.keep(context.model, context.state, *focus);
        }
        context.state.waves = context.state.waves.wrapping_add(1);
        self.run(function, *focus, false, context);
        self.next_wave(function)
    }

    fn next_wave(&self, function: FunctionId) -> Option<FunctionId> {
        let Job::Wave(wave) = &self.code.routines[function].job else { return None };
        let next = wave.next.filter(|_| self.result(function) != 0)?;
        if self.may_be_jammed { self.code.any_wave } else { Some(next) }
    }

    /// Reports the assertions that are false.
    #[inline]
    pub fn check_assertions(&mut self, context: &mut Context<'_>) {
        for &(_, function) in &self.code.assertions {
            self.runner.refresh(&self.code, function, context);
        }
    }

    /// Whether the assertions of a table would give what they last did, and report nothing.
    #[inline]
    pub fn are_assertions_fresh(&self, table: TableId) -> bool {
        self.code.assertions.iter().all(|&(own, check)| own != table || self.runner.is_fresh(check))
    }

    /// The same for the `end`s.
    #[inline]
    pub fn are_ends_fresh(&self) -> bool {
        self.code.ends.is_none_or(|check| self.runner.is_fresh(check))
    }

    /// The index of the first `end` that is true.
    #[inline]
    pub fn find_end(&mut self, context: &mut Context<'_>) -> Option<usize> {
        let function = self.code.ends?;
        self.runner.refresh(&self.code, function, context);
        (self.result(function) as usize).checked_sub(1)
    }

    fn result(&self, function: FunctionId) -> i64 {
        self.runner.result(&self.code.routines[function])
    }

    #[inline(always)]
    fn run(
        &mut self,
        function: FunctionId,
        focus: Row,
        is_dry: bool,
        context: &mut Context<'_>,
    ) -> Option<Refusal> {
        let outcome = self.runner.run(&self.code, function, focus, is_dry, context);
        self.may_be_jammed |= outcome.has_jammed;
        outcome.refusal
    }
}

impl Code {
    /// The fired row, if a wave needs no others than those in and around it; and else the top level.
    fn focus(&self, model: &Compiled, function: FunctionId, row: Row) -> Row {
        let spreads = |&(from, over): &(TableId, TableId)| model.graph.common_table(over, row.table) > from;
        match &self.routines[function].job {
            Job::Wave(wave) if row == Row::TOP || !wave.spanned.iter().any(spreads) => row,
            _ => Row::TOP,
        }
    }
}
