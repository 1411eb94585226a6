//! What one world needs to run plans. It is sized ahead, so that a step never allocates.

use std::sync::Arc;

use super::crowd::{Bench, CrowdMemory, Tier, Urn};
use super::plan::{Plan, Plans};
use super::top::Rank;
use crate::compile::Compiled;
use crate::error::Error;
use crate::graph::{IdVec, NodeId, TableId};
use crate::world::State;
use crate::world::memory::make_room;

#[derive(Debug)]
pub(crate) struct FastStep {
    pub(crate) plans: Arc<Plans>,
    pub(crate) tier: Tier,
    /// One for each plan.
    pub(super) rooms: Vec<Room>,
    /// The watched nodes that may act, in the order of their turns.
    pub(super) reporting: Vec<NodeId>,
    /// Room to put the moves of one contest in order.
    pub(super) ranks: Vec<(Rank, u32)>,
}

#[derive(Debug)]
pub(super) struct Room {
    pub(super) crowds: Vec<CrowdMemory>,
    pub(super) bench: Bench,
    pub(super) urn: Urn,
}

impl FastStep {
    /// Gives the state's top level its tail of registers. [`Self::fit`] must follow.
    pub(crate) fn new(model: &Compiled, plans: Arc<Plans>, state: &mut State) -> Result<Self, Error> {
        let (layout, top) = (&model.layout.tables[TableId::TOP], &mut state.tables[TableId::TOP]);
        make_room(&mut top.cells, layout.columns + plans.regs.len())?;
        make_room(&mut top.flags, layout.flag_columns + plans.bits.len())?;
        top.cells.splice(layout.columns.., plans.regs.iter().copied());
        top.flags.splice(layout.flag_columns.., plans.bits.iter().copied());
        top.has_news = true;
        let mut ranks = Vec::new();
        make_room(&mut ranks, plans.plans.iter().map(|plan| plan.widest_contest).max().unwrap_or(0))?;
        Ok(Self { plans, tier: Tier::best(), rooms: Vec::new(), reporting: Vec::new(), ranks })
    }

    /// Grows to match the reserves.
    pub(crate) fn fit(&mut self, state: &State) -> Result<(), Error> {
        self.rooms = self.plans.plans.iter().map(|plan| Room::new(plan, state)).collect::<Result<_, _>>()?;
        Ok(())
    }

    /// Makes sure that the watched nodes report acting.
    pub(crate) fn follow(
        &mut self,
        model: &Compiled,
        watched: &IdVec<NodeId, bool>,
        state: &mut State,
    ) -> Result<(), Error> {
        let actors = model.wiring.by_phase.iter().map(|&actor| &model.wiring.actors[actor]);
        let mut reporting: Vec<_> =
            actors.filter(|actor| !actor.delivers && watched[actor.node]).map(|actor| actor.node).collect();
        if self.plans.plans.iter().any(|plan| reporting.iter().any(|node| plan.unreported.contains(node))) {
            let plans = Arc::new(Plans::new(model, self.plans.policy, |node| watched[node]));
            let rooms = plans.plans.iter().map(|plan| Room::new(plan, state)).collect::<Result<_, _>>()?;
            *self = Self { tier: self.tier, rooms, ..Self::new(model, plans, state)? };
        }
        reporting.retain(|node| self.plans.plans.iter().any(|plan| plan.deeds.contains_key(node)));
        self.reporting = reporting;
        Ok(())
    }
}

impl Room {
    fn new(plan: &Plan, state: &State) -> Result<Self, Error> {
        let capacity = |table: TableId| state.tables[table].capacity();
        let crowds = plan.crowds.iter().map(|crowd| CrowdMemory::new(crowd, capacity(crowd.table) as usize));
        let passes = plan.stages.iter().flat_map(|stage| &stage.passes);
        let rows = plan.crowds.iter().map(|crowd| capacity(crowd.table)).max().unwrap_or(0);
        Ok(Self {
            crowds: crowds.collect::<Result<_, _>>()?,
            bench: Bench::new(passes, rows as usize, plan.marks.iter().map(|&table| capacity(table)))?,
            urn: Urn::new(plan.stages.iter().flat_map(|stage| &stage.lotteries), state)?,
        })
    }
}
