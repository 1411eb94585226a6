//! What the game does between steps, besides firing.

use super::World;
use crate::compile::ActorId;
use crate::error::Error;
use crate::graph::{Named, NodeId, When};
use crate::handle::{Node, Target};
use crate::number::narrow;
use crate::state::Row;

impl World {
    /// Asks a `user` node to act in the next step.
    ///
    /// # Errors
    /// [`Error::NotUser`].
    pub fn activate(&mut self, target: impl Into<Target>) -> Result<(), Error> {
        let (actor, row) = self.resolve_user(target.into())?;
        self.activate_actor(actor, row);
        Ok(())
    }

    pub(crate) fn activate_actor(&mut self, actor: ActorId, row: Row) {
        if let Some(flag) = self.program.compiled().layout.activated[actor] {
            self.state.set_flag(row, flag, true);
            self.engine.may_be_played = true;
        }
    }

    /// Sets a pool's amount. An instance pool ends its oldest instances or begins new ones at once.
    ///
    /// A pool that the game has set or added to is no tuning pool: it keeps its amount when its `at` changes.
    ///
    /// # Errors
    /// [`Error::NotPool`], [`Error::OutOfBounds`] and [`Error::OverBudget`]; nothing has then changed.
    pub fn set(&mut self, target: impl Into<Target>, amount: i64) -> Result<(), Error> {
        let (pool, row) = self.resolve_pool(target.into())?;
        if amount != self.state.amount(self.program.compiled(), pool, row) {
            self.check_bounds(pool, row, amount.into(), true, true)?;
        }
        self.put(pool, row, amount)
    }

    /// Adds to a pool's amount, or takes from it. A pool that lies outside its bounds may move towards them.
    ///
    /// # Errors
    /// As [`World::set`].
    pub fn add(&mut self, target: impl Into<Target>, change: i64) -> Result<(), Error> {
        let (pool, row) = self.resolve_pool(target.into())?;
        let amount = self.changed(pool, row, change)?;
        self.put(pool, row, amount)
    }

    /// A pool's amount after a change that its bounds allow.
    pub(super) fn changed(&self, pool: NodeId, row: Row, change: i64) -> Result<i64, Error> {
        let amount = i128::from(self.state.amount(self.program.compiled(), pool, row)) + i128::from(change);
        self.check_bounds(pool, row, amount, change < 0, change > 0).map(|()| amount as i64)
    }

    fn check_bounds(
        &self,
        id: NodeId,
        row: Row,
        amount: i128,
        check_min: bool,
        check_max: bool,
    ) -> Result<(), Error> {
        let pool = &self.program.compiled().graph.nodes[id];
        let (min, max) = (pool.min, self.reported(self.eval(|eval| eval.max(id, row))));
        if (check_min && amount < i128::from(min)) || (check_max && amount > i128::from(max)) {
            return Err(Error::OutOfBounds { pool: Node(pool.handle), amount: narrow(amount).0, min, max });
        }
        Ok(())
    }

    pub(super) fn put(&mut self, pool: NodeId, row: Row, amount: i64) -> Result<(), Error> {
        let model = self.program.compiled();
        let result = match model.graph.nodes[pool].instances {
            Some(table) => self.resize_pool(table, row, amount - self.state.amount(model, pool, row)),
            None => {
                *self.state.cell_mut(row, model.layout.nodes[pool].amount) = amount;
                self.engine.touch(row.table, model.layout.nodes[pool].amount);
                if let Some(history) = model.layout.history[pool] {
                    self.state.tables[row.table].remember(history.set, row.index);
                }
                Ok(())
            }
        };
        self.report_changes_of(pool);
        self.check_ends();
        result
    }

    pub(crate) fn resolve_user(&self, target: Target) -> Result<(ActorId, Row), Error> {
        let model = self.program.compiled();
        match self.resolve(target)? {
            (Named::Node(id), row) if model.graph.nodes[id].when == When::User => {
                Ok((model.wiring.actor_of[id], row))
            }
            _ => Err(Error::NotUser(target.node)),
        }
    }
}
