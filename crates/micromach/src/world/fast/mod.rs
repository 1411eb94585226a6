//! The fast step. It runs a plan that was compiled for the model, and gives what the reference would.
//!
//! Until a plan's prelude is over nothing has changed, so a step that meets anything unusual there
//! (a fault in a formula, a number near the limit of 64 bits) is left to the reference.

mod crowd;
mod memory;
pub(crate) mod plan;
mod top;

pub use crowd::Tier;
pub(crate) use memory::FastStep;
use memory::Room;
pub(crate) use plan::Plans;
use plan::{Deed, Plan};
use top::ops::Top;
use top::{Context, run_prelude};

use super::eval::{Asking, EvalMemory};
use super::events::Events;
use super::turnover::{FirstAmounts, Turnover};
use super::{EventKind, Row, State, World};
use crate::compile::Compiled;
use crate::error::Error;
use crate::graph::TableId;

impl World {
    /// Moves all that a step moves, and gives the index of the plan that it took. `None` if it must be left to the reference.
    #[inline(always)]
    pub(crate) fn fast_moves(&mut self) -> Option<usize> {
        let Self { program, state, events, fast, memory, scratch, .. } = self;
        let (model, memory, index) = (program.compiled(), memory.get_mut(), fast.plans.choose(state)?);
        let (plan, seed, step) = (&fast.plans.plans[index], state.seed, state.step.wrapping_add(1));
        let mut context = Context { model, events, seed, step, ranks: &mut fast.ranks, gave_up: false };
        run_prelude(&plan.prelude, state, memory, &mut context);
        if !plan.crowds.is_empty() && !context.gave_up {
            fast.rooms[index].run(plan, state, memory, &mut scratch.turnover, fast.tier, &mut context);
        }
        if context.gave_up {
            return None;
        }
        (state.step, state.waves) = (step, 0);
        if !fast.reporting.is_empty() {
            self.report_deeds(index);
        }
        Some(index)
    }

    #[inline(never)]
    fn report_deeds(&mut self, index: usize) {
        let Self { program, state, events, fast, watches, .. } = self;
        let (plan, marks) = (&fast.plans.plans[index], &fast.rooms[index].bench.marks);
        for &id in fast.reporting.iter().filter(|&&id| watches.nodes[id]) {
            let node = &program.compiled().graph.nodes[id];
            match plan.deeds.get(&id) {
                Some(Deed::Top { sure, moved }) => {
                    let top = Top::of(state);
                    if top[*sure] == 1 || moved.iter().any(|&amount| top[amount] > 0) {
                        events.push(EventKind::Acted, node.handle, state, Row::TOP);
                    }
                }
                Some(&Deed::Members(set)) => {
                    for index in marks[set as usize].runs(state.tables[node.table].len, true).flatten() {
                        events.push(EventKind::Acted, node.handle, state, Row { table: node.table, index });
                    }
                }
                None => {}
            }
        }
    }

    /// Ends and begins instances.
    #[inline(never)]
    pub(crate) fn turn_over(&mut self, index: usize) -> Result<(), Error> {
        let Self { program, state, events, fast, scratch, .. } = self;
        let (plan, marks, turnover) =
            (&fast.plans.plans[index], &mut fast.rooms[index].bench.marks, &mut scratch.turnover);
        for &set in &plan.endings {
            let (table, set) = (plan.marks[set as usize], &marks[set as usize]);
            set.runs(state.tables[table].len, true)
                .flatten()
                .for_each(|index| _ = turnover.end(Row { table, index }));
        }
        for (set, &table) in marks.iter_mut().zip(&plan.marks).filter(|(set, _)| !set.is_empty()) {
            set.clear(state.tables[table].len);
        }
        for nursery in &plan.nurseries {
            let top = Top::of(state);
            let arrived = top[nursery.floor] - top[nursery.first_floor];
            let left = top[nursery.cell] + arrived - top[nursery.now];
            turnover.end_oldest(state, nursery.table, Row::TOP, left as u64);
            turnover.begin_prepared(nursery.table, arrived as u64);
        }
        if turnover.is_empty() {
            return Ok(());
        }
        turnover.apply(program.compiled(), state, events).and(self.fit_scratch())
    }
}

impl Plans {
    /// The index of the first plan that covers the waiting requests.
    #[inline(always)]
    fn choose(&self, state: &mut State) -> Option<usize> {
        let top = &state.tables[TableId::TOP];
        // Operations do not check their indices.
        assert!(
            top.cells.len() >= self.size.0 && top.flags.len() >= self.size.1,
            "the state has lost its registers"
        );
        if top.has_news || state.tables.iter().skip(1).any(|rows| rows.has_news) {
            self.search(state)
        } else {
            Some(0)
        }
    }

    #[inline(never)]
    fn search(&self, state: &mut State) -> Option<usize> {
        let index =
            self.plans.iter().position(|plan| plan.covers(state)).filter(|_| self.policy == state.policy)?;
        // What the quiet plan triggers, it also covers.
        state.tables.iter_mut().for_each(|rows| rows.has_news = index > 0);
        Some(index)
    }
}

impl Room {
    /// What follows the prelude in a model with instance pools.
    #[inline(never)]
    fn run(
        &mut self,
        plan: &Plan,
        state: &mut State,
        memory: &mut EvalMemory,
        turnover: &mut Turnover,
        tier: Tier,
        context: &mut Context<'_>,
    ) {
        let mut load = Some(0u64);
        memory.forget();
        for (crowd, own) in plan.crowds.iter().zip(&mut self.crowds) {
            crowd.evaluate(state, own, memory, context);
            load = load.and_then(|load| load.checked_add(crowd.size_up(state, own, tier, context.step)?));
        }
        context.gave_up |= load.is_none_or(|load| load >= crowd::HEADROOM as u64)
            || plan.may_meet_budget_unseen(context.model, state, load.unwrap_or(0))
            || !plan.prepare_births(context.model, state, memory, turnover);
        if context.gave_up {
            return;
        }
        for stage in &plan.stages {
            Top::of(state).run(&stage.batches, context);
            stage
                .lotteries
                .iter()
                .for_each(|lottery| lottery.hold(state, &mut self.crowds, &mut self.urn, tier, context));
            for pass in &stage.passes {
                pass.run(
                    &plan.crowds[pass.crowd],
                    state,
                    &mut self.crowds[pass.crowd],
                    &mut self.bench,
                    tier,
                    context,
                );
            }
        }
    }
}

impl Plan {
    /// `load` is the most that the rows can want in all.
    fn may_meet_budget_unseen(&self, model: &Compiled, state: &mut State, load: u64) -> bool {
        let (graph, mut cost) = (&model.graph, 0u64);
        for &(flow, rate) in &self.births {
            let flow = &graph.flows[flow];
            let most = match (rate, graph.exprs.whole(flow.rate)) {
                (Some(rate), _) => Top::of(state).rate(rate),
                (None, Some(rate)) => rate.unsigned_abs().saturating_mul(state.tables[flow.table].len.into()),
                (None, None) => load,
            };
            let each =
                graph.nodes[flow.target].instances.map_or(0, |table| model.layout.tables[table].birth_cost);
            cost = cost.saturating_add(most.saturating_mul(each));
        }
        cost > 0 && cost > state.budget_left(model)
    }

    /// New instances read their first amounts from the state as it is now. Tells whether that went without a fault.
    fn prepare_births(
        &self,
        model: &Compiled,
        state: &mut State,
        memory: &mut EvalMemory,
        turnover: &mut Turnover,
    ) -> bool {
        if let Some(budget) = self.budget {
            Top::of(state)[budget] = state.budget_left(model).min(i64::MAX as u64) as i64;
        }
        let mut events = Events::none();
        let mut first_amounts =
            FirstAmounts { model, state, asking: Asking::Step, memory, events: &mut events };
        turnover.prepare_ahead(self.nurseries.iter().map(|nursery| nursery.table), &mut first_amounts);
        events.faults.get().is_empty()
    }

    fn covers(&self, state: &State) -> bool {
        let top = state.tables[TableId::TOP].flags.iter().zip(&self.covers[TableId::TOP]);
        let mut members = state
            .tables
            .ids()
            .skip(1)
            .flat_map(|table| self.covers[table].iter().enumerate().map(move |covered| (table, covered)));
        top.fold(0, |strays, (&flags, &covered)| strays | (flags & !covered)) == 0
            && members.all(|(table, (column, &covered))| {
                state.tables[table].flag_column(column).iter().fold(0, |all, &flags| all | flags) & !covered
                    == 0
            })
    }
}
