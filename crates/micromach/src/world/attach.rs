//! Giving a game's entity an instance, and finding one from the other.

use super::World;
use crate::compile::{Compiled, TableLayout};
use crate::error::Error;
use crate::eval::Asking;
use crate::events::Events;
use crate::graph::{Kind, Named, NodeId, TableId};
use crate::handle::{Instance, Node, Target};
use crate::number::{Amount, Value};
use crate::state::{Row, State};
use crate::turnover::FirstAmounts;

impl World {
    /// Begins one instance at once, with a tag of the game's own.
    ///
    /// # Errors
    /// [`Error::NotInstancePool`], [`Error::OutOfBounds`] if the pool is full, and [`Error::OverBudget`].
    pub fn spawn(&mut self, pool: impl Into<Target>, tag: u64) -> Result<Instance, Error> {
        self.spawn_with(pool, tag, &[])
    }

    /// [`World::spawn`], with first values for some of its pools in place of their `at`. A `max` reads those, and
    /// no watch or `end` sees the instance without them. A choice takes the place of its row.
    ///
    /// # Errors
    /// Those of [`World::spawn`], [`Error::NotMember`], and those of [`World::set`] for a value. Nothing has then begun.
    pub fn spawn_with(
        &mut self,
        pool: impl Into<Target>,
        tag: u64,
        firsts: &[(Node, Amount)],
    ) -> Result<Instance, Error> {
        let (pool, table, parent) = self.resolve_instance_pool(pool.into())?;
        self.changed(pool, parent, 1)?;
        self.fit_scratch()?;
        self.check_budget(table, 1)?;
        self.check_firsts(pool, table, parent, firsts)?;

        let (model, state, events) = (self.program.compiled(), &mut self.state, &mut self.events);
        let (made, waiting, memory) = (state.tables[table].made, events.queue.len(), self.memory.get_mut());
        let mut amounts = FirstAmounts { model, state, asking: Asking::BetweenSteps, memory, events };
        self.scratch.turnover.begin(table, parent, 1);
        self.scratch.turnover.prepare_with(&mut amounts, &|state, row| give(model, state, row, firsts));
        self.make_room_for_birth()?;
        let begun = self.apply_turnover();

        let row =
            self.state.inside(parent, table).next_back().filter(|_| self.state.tables[table].made > made);
        let instance = row.and_then(|row| self.state.instance(row));
        if let Some(row) = row {
            give(self.program.compiled(), &mut self.state, row, firsts);
            self.note_holdings_again(row);
            for &(node, _) in firsts {
                member(self.program.compiled(), table, node).inspect(|&id| self.note_setting(id, row));
            }
            *self.state.cell_mut(row, TableLayout::TAG) = tag as i64;
            for event in self.events.queue.range_mut(waiting..).filter(|event| event.instance == instance) {
                event.tag = tag;
            }
        }
        self.count_instances_of_call();
        self.report_changes_of(pool);
        self.check_ends();
        begun.and(instance.ok_or(Error::OutOfMemory))
    }

    /// An instance's tag, which is 0 until the game sets it.
    pub fn tag(&self, instance: Instance) -> Result<u64, Error> {
        Ok(self.state.cell(self.row_of(instance)?, TableLayout::TAG) as u64)
    }

    /// Gives an instance a tag. It is saved with the instance and comes with its events.
    pub fn set_tag(&mut self, instance: Instance, tag: u64) -> Result<(), Error> {
        let row = self.row_of(instance)?;
        self.state.keep_cell(row, TableLayout::TAG);
        *self.state.cell_mut(row, TableLayout::TAG) = tag as i64;
        Ok(())
    }

    /// The first of [`World::instances`] that has this tag. It looks through the pool, so to find many, list the
    /// instances and read their tags.
    ///
    /// # Errors
    /// [`Error::NotInstancePool`].
    pub fn find_tag(&self, pool: Node, tag: u64) -> Result<Option<Instance>, Error> {
        let (_, table) = self.instance_pool(pool)?;
        let index = self.state.tables[table].column(TableLayout::TAG).iter().position(|&it| it == tag as i64);
        Ok(index.and_then(|index| self.state.instance(Row { table, index: index as u32 })))
    }

    /// Tries first values in the table's spare row, where each `max` can read the others.
    fn check_firsts(
        &mut self,
        pool: NodeId,
        table: TableId,
        parent: Row,
        firsts: &[(Node, Amount)],
    ) -> Result<(), Error> {
        if firsts.is_empty() {
            return Ok(());
        }
        let (model, state, events) = (self.program.compiled(), &mut self.state, &mut Events::none());
        let mut amounts = FirstAmounts {
            model,
            state,
            asking: Asking::BetweenSteps,
            memory: self.memory.get_mut(),
            events,
        };
        let (row, _) =
            amounts.fill_spare_row(table, parent.index, &|state, row| give(model, state, row, firsts));
        for &(node, amount) in firsts {
            self.named(node)?;
            let pool = Node(model.graph.nodes[pool].handle);
            let id = member(model, table, node).ok_or(Error::NotMember { pool, node })?;
            match (&model.graph.nodes[id].keys, model.graph.nodes[id].real_min) {
                (Some(keys), _) if !(0..keys.len() as i64).contains(&amount.whole()) => {
                    let (amount, max) = (amount.whole(), keys.len() as i64 - 1);
                    return Err(Error::OutOfBounds { pool: node, amount, min: 0, max });
                }
                (_, Some(min)) => self.check_real_bounds(id, row, min, amount.big().0)?,
                _ => self.check_bounds(id, row, Value::from(amount).cut_wide(), true, true)?,
            }
        }
        Ok(())
    }
}

/// The node, if it is one of the table's that can be given a first value.
fn member(model: &Compiled, table: TableId, node: Node) -> Option<NodeId> {
    let Named::Node(id) = model.graph.named(node.0)? else { return None };
    let node = &model.graph.nodes[id];
    (node.table == table && (node.is_plain_pool() || node.kind == Kind::Choice)).then_some(id)
}

fn give(model: &Compiled, state: &mut State, row: Row, firsts: &[(Node, Amount)]) {
    for &(node, amount) in firsts {
        match member(model, row.table, node) {
            Some(id) if model.graph.nodes[id].is_real() => state.set_real(model, id, row, amount.big().0),
            Some(id) => {
                // A choice's row is looked up before its bounds are checked, so it must be one that exists.
                let last = model.graph.nodes[id].keys.as_ref().map(|keys| keys.len() as i64 - 1);
                let whole = amount.whole();
                *state.cell_mut(row, model.layout.nodes[id].amount) =
                    last.map_or(whole, |it| whole.clamp(0, it));
            }
            None => {}
        }
    }
}
