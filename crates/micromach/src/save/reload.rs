//! Swaps a world's program, and tells the game what that did.

use super::capture::capture;
use super::migrate::Migration;
use super::report::Report;
use crate::error::Error;
use crate::graph::{Named, TableId};
use crate::program::Program;
use crate::world::World;

impl World {
    /// Goes on under another program, with the state carried over as by [`World::load`].
    ///
    /// Watches, reserves and waiting events stay. The instances that it drops or begins, the watched
    /// values that it changes and an `end` that it makes true all have their events.
    ///
    /// # Errors
    /// [`Error::OverBudget`] and [`Error::OutOfMemory`]. The world is then as it was.
    pub fn reload(&mut self, program: &Program) -> Result<Report, Error> {
        self.report_member_changes();
        let captured = capture(self.program.compiled(), &self.state)?;
        let migration = Migration::new(program, &captured.saved)?;
        let mut world = migration.carry(self.events.capacity, |table| self.reserve_for(&migration, table))?;
        let report = migration.finish(&mut world)?;
        world.take_over_from(self)?;
        *self = world;
        Ok(report)
    }

    /// The reserve of the pool that a new table was, or else of the one with its path.
    fn reserve_for(&self, migration: &Migration<'_>, table: TableId) -> u32 {
        let (old, new) = (&self.program.compiled().graph, &migration.model.graph);
        // An instance pool is captured under the id of its scope.
        let kept = migration.matching.table(new, table).map(|entry| (*old.scopes)[entry as usize].table);
        let namesake = || match old.named(new.nodes[new.tables[table].pool?].handle)? {
            Named::Node(pool) => old.nodes[pool].instances,
            Named::Let(_) => None,
        };
        kept.or_else(namesake).map_or(0, |table| self.state.tables[table].capacity())
    }
}
