//! Space that calls need and that is not state. It is sized ahead, so that they never allocate.

use super::World;
use super::advance::StretchMemory;
use super::reference::Ledger;
use super::turnover::Turnover;
use crate::compile::Compiled;
use crate::error::Error;
use crate::graph::{IdVec, TableId};

/// A ledger takes many times the memory of the state, so a world with room for more instances
/// than this gets a whole one only if its plans are incomplete, or once they have left a step to the reference.
const SMALL_WORLD: u64 = 4096;

#[derive(Debug)]
pub(crate) struct Scratch {
    pub(crate) ledger: Ledger,
    pub(crate) turnover: Turnover,
    pub(crate) stretch: Option<StretchMemory>,
    /// Whether the ledger has room for whole steps, and not only for firings.
    has_whole_ledger: bool,
    /// Set once the reference has had to take a step.
    needs_whole_ledger: bool,
}

impl Scratch {
    pub(crate) fn new(model: &Compiled) -> Result<Self, Error> {
        Ok(Self {
            stretch: StretchMemory::new(model)?,
            ledger: Ledger::default(),
            turnover: Turnover::new(model),
            has_whole_ledger: false,
            needs_whole_ledger: false,
        })
    }
}

impl World {
    /// Grows scratch space to match the reserves, if those have grown.
    #[inline]
    pub(crate) fn fit_scratch(&mut self) -> Result<(), Error> {
        if self.scratch.turnover.outgrown { self.grow_scratch() } else { Ok(()) }
    }

    #[cold]
    fn grow_scratch(&mut self) -> Result<(), Error> {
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
                self.state.tables[id].reserve(wanted)?;
            }
        }
        let rows: u64 = self.state.tables.iter().map(|rows| u64::from(rows.capacity())).sum();
        scratch.has_whole_ledger =
            scratch.needs_whole_ledger || rows <= SMALL_WORLD || !self.fast.plans.is_complete;
        let touched = if scratch.has_whole_ledger {
            model.graph.tables.map(|_| true)
        } else {
            tables_of_firings(model)
        };
        scratch.ledger.fit(model, &self.state, &touched)?;
        scratch.turnover.fit(&self.state)?;
        self.events.fit(&self.state)?;
        self.fast.fit(&self.state)?;
        scratch.turnover.outgrown = false;
        Ok(())
    }

    /// Makes the ledger large enough for the reference to take whole steps.
    pub(crate) fn fit_whole_ledger(&mut self) -> Result<(), Error> {
        self.scratch.needs_whole_ledger = true;
        self.scratch.turnover.outgrown |= !self.scratch.has_whole_ledger;
        self.fit_scratch()
    }
}

/// The tables that a wave may enter. A crowd that no firing reaches needs no ledger.
fn tables_of_firings(model: &Compiled) -> IdVec<TableId, bool> {
    let (graph, wiring) = (&model.graph, &model.wiring);
    let mut touched = graph.tables.map(|_| false);
    for actor in wiring.actors.ids().filter(|&actor| model.firing.fires[actor]) {
        touched[wiring.actors[actor].table] = true;
        wiring.worked[actor].iter().for_each(|&flow| touched[graph.flows[flow].table] = true);
    }
    for flow in graph.flows.ids().filter(|&flow| model.firing.carries[flow]) {
        touched[graph.flows[flow].table] = true;
    }
    if touched.contains(&true) {
        wiring.gates.iter().for_each(|&gate| touched[graph.nodes[gate].table] = true);
    }
    for (id, table) in graph.tables.entries().rev() {
        touched[table.parent] |= touched[id];
    }
    touched
}
