//! What the game does between steps, besides firing.

use std::cmp::Ordering;

use super::World;
use crate::compile::ActorId;
use crate::error::Error;
use crate::graph::{Named, NodeId, When};
use crate::handle::{Node, Target};
use crate::number::{BigNumber, Figures, Real, Value, narrow};
use crate::state::Row;

impl World {
    /// Asks a `user` node to act in the next step.
    ///
    /// # Errors
    /// [`Error::NotUser`], and [`Error::ArgumentCount`] for an action with parameters, which can only be fired.
    pub fn activate(&mut self, target: impl Into<Target>) -> Result<(), Error> {
        let target = target.into();
        let (actor, row) = self.resolve_user(target)?;
        let expected = self.program.node(target.node).map_or(0, |node| node.parameters().len());
        if expected > 0 {
            return Err(Error::ArgumentCount { node: target.node, expected });
        }
        self.activate_actor(actor, row);
        Ok(())
    }

    pub(crate) fn activate_actor(&mut self, actor: ActorId, row: Row) {
        if let Some(flag) = self.program.compiled().layout.activated[actor] {
            self.state.keep_flag(row, flag);
            self.state.set_flag(row, flag, true);
            self.engine.may_be_played = true;
        }
    }

    /// Sets a pool's amount. An instance pool ends its oldest instances or begins new ones at once.
    ///
    /// A pool that the game has set or added to is no tuning pool: it keeps its amount when its `at` changes.
    ///
    /// # Errors
    /// [`Error::NotPool`], [`Error::OutOfBounds`] or [`Error::RealOutOfBounds`], and [`Error::OverBudget`].
    /// Nothing has then changed.
    pub fn set(&mut self, target: impl Into<Target>, amount: i64) -> Result<(), Error> {
        let (pool, row) = self.resolve_pool(target.into())?;
        match self.program.compiled().graph.nodes[pool].real_min {
            Some(min) => self.set_real(pool, row, min, BigNumber::from(amount).0),
            None => self.set_whole(pool, row, amount.into()),
        }
    }

    /// [`World::set`], with the fraction and the size that a real pool may hold. Any other pool gets the whole part.
    pub fn set_big(&mut self, target: impl Into<Target>, amount: BigNumber) -> Result<(), Error> {
        let (pool, row) = self.resolve_pool(target.into())?;
        match self.program.compiled().graph.nodes[pool].real_min {
            Some(min) => self.set_real(pool, row, min, amount.0),
            None => self.set_whole(pool, row, Value::from(amount.0).cut_wide()),
        }
    }

    /// Adds to a pool's amount, or takes from it. A pool that lies outside its bounds may move towards them.
    ///
    /// # Errors
    /// As [`World::set`].
    pub fn add(&mut self, target: impl Into<Target>, change: i64) -> Result<(), Error> {
        let (pool, row) = self.resolve_pool(target.into())?;
        match self.program.compiled().graph.nodes[pool].real_min {
            Some(min) => self.add_real(pool, row, min, change.into()),
            None => self.put(pool, row, self.changed(pool, row, change.into())?),
        }
    }

    /// [`World::add`], with the fraction and the size that a real pool may hold. Any other pool gets the whole part.
    pub fn add_big(&mut self, target: impl Into<Target>, change: BigNumber) -> Result<(), Error> {
        let (pool, row) = self.resolve_pool(target.into())?;
        match self.program.compiled().graph.nodes[pool].real_min {
            Some(min) => self.add_real(pool, row, min, change),
            None => self.put(pool, row, self.changed(pool, row, Value::from(change.0).cut_wide())?),
        }
    }

    fn set_whole(&mut self, pool: NodeId, row: Row, amount: i128) -> Result<(), Error> {
        if amount != i128::from(self.state.amount(self.program.compiled(), pool, row)) {
            self.check_bounds(pool, row, amount, true, true)?;
        }
        self.put(pool, row, amount as i64)
    }

    fn set_real(&mut self, pool: NodeId, row: Row, min: Real, amount: Real) -> Result<(), Error> {
        if amount != self.state.real(self.program.compiled(), pool, row) {
            self.check_real_bounds(pool, row, min, amount)?;
        }
        self.count_call(pool, self.state.real(self.program.compiled(), pool, row), amount);
        self.put_real(pool, row, amount);
        Ok(())
    }

    pub(super) fn check_real_bounds(
        &self,
        pool: NodeId,
        row: Row,
        min: Real,
        amount: Real,
    ) -> Result<(), Error> {
        if amount.compare(min).is_lt() {
            return Err(self.beyond(pool, min, false));
        }
        match self.real_max(pool, row).filter(|&max| amount.compare(max).is_gt()) {
            Some(max) => Err(self.beyond(pool, max, true)),
            None => Ok(()),
        }
    }

    fn add_real(&mut self, pool: NodeId, row: Row, min: Real, change: BigNumber) -> Result<(), Error> {
        let old = self.state.real(self.program.compiled(), pool, row);
        let max = self.real_max(pool, row);
        let mut figures = Figures::new(old, min, max);
        let sum = old.add(change.0).ok_or_else(|| self.beyond(pool, old, change.0.sign().is_gt()))?;
        let new = match change.0.sign() {
            Ordering::Equal => old,
            Ordering::Less => {
                let rate = (-change).0;
                if figures.supply_for(rate) != rate {
                    return Err(self.beyond(pool, min, false));
                }
                figures.take(rate, rate);
                figures.drained(sum, min)
            }
            Ordering::Greater => {
                if let Some(max) = max.filter(|_| figures.room_for(change.0) != change.0) {
                    return Err(self.beyond(pool, max, true));
                }
                figures.give(change.0, change.0);
                figures.filled(sum, max)
            }
        };
        self.count_call(pool, Real::default(), change.0);
        self.put_real(pool, row, new);
        Ok(())
    }

    fn beyond(&self, pool: NodeId, bound: Real, is_above: bool) -> Error {
        let pool = Node(self.program.compiled().graph.nodes[pool].handle);
        Error::RealOutOfBounds { pool, bound: BigNumber(bound), is_above }
    }

    fn put_real(&mut self, pool: NodeId, row: Row, amount: Real) {
        let model = self.program.compiled();
        self.state.keep_cell(row, model.layout.nodes[pool].amount);
        self.state.keep_cell(row, model.layout.nodes[pool].scale());
        self.state.set_real(model, pool, row, amount);
        self.engine.touch(row.table, model.layout.nodes[pool].scale());
        self.note_setting(pool, row);
        self.report_changes_of(pool);
        self.check_ends();
    }

    #[inline]
    pub(super) fn note_setting(&mut self, pool: NodeId, row: Row) {
        let layout = &self.program.compiled().layout;
        self.engine.touch(row.table, layout.nodes[pool].amount);
        if let Some(history) = layout.history[pool] {
            self.state.keep_history(row, history.set.column);
            self.state.tables[row.table].remember(history.set, row.index);
        }
    }

    /// A pool's amount after a change that its bounds allow.
    pub(super) fn changed(&self, pool: NodeId, row: Row, change: i128) -> Result<i64, Error> {
        let amount = i128::from(self.state.amount(self.program.compiled(), pool, row)).saturating_add(change);
        self.check_bounds(pool, row, amount, change < 0, change > 0).map(|()| amount as i64)
    }

    pub(super) fn check_bounds(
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
                self.state.keep_cell(row, model.layout.nodes[pool].amount);
                let old =
                    std::mem::replace(self.state.cell_mut(row, model.layout.nodes[pool].amount), amount);
                self.count_call(pool, old, amount);
                self.note_setting(pool, row);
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
