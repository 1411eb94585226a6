//! Swaps a world's program, and tells the game what that did.

use std::collections::HashMap;

use super::capture::capture;
use super::matching::Matching;
use super::migrate::Migration;
use super::report::Report;
use crate::error::Error;
use crate::graph::{Named, TableId};
use crate::program::Program;
use crate::world::World;

impl World {
    /// Goes on under another program, with the state carried over as by [`World::load`].
    ///
    /// Watches, reserves and waiting events stay. The instances that it parks, brings back or begins, the
    /// watched values that it changes and an `end` that it makes true all have their events. No program is
    /// refused as another game's: what it has no place for is parked.
    ///
    /// # Errors
    /// [`Error::OverBudget`] and [`Error::OutOfMemory`]. The world is then as it was.
    pub fn reload(&mut self, program: &Program) -> Result<Report, Error> {
        self.report_member_changes();
        let saved = capture(self)?;
        let matching = Matching::new(&program.compiled().graph, &saved)?;
        let migration = Migration::new(program, &saved, matching, self.state.budget)?;
        let tables_by_key = self.state.tables.entries().map(|(id, rows)| (rows.key, id)).collect();
        let reserve = |table| self.reserve_for(&migration, table, &tables_by_key);
        let mut world = migration.carry(self.events.capacity, reserve)?;
        let report = migration.finish(&mut world)?;
        world.take_over_from(self)?;
        *self = world;
        Ok(report)
    }

    /// The reserve of the pool that a new table was, or else of the one with its path.
    fn reserve_for(
        &self,
        migration: &Migration<'_>,
        table: TableId,
        tables_by_key: &HashMap<u32, TableId>,
    ) -> u32 {
        let (old, new) = (&self.program.compiled().graph, &migration.model.graph);
        let key = migration.kept.tables[table].from.map(|instances| instances.key);
        let kept = key.and_then(|key| tables_by_key.get(&key).copied());
        let namesake = || match old.named(new.nodes[new.tables[table].pool?].handle)? {
            Named::Node(pool) => old.nodes[pool].instances,
            Named::Let(_) => None,
        };
        kept.or_else(namesake).map_or(0, |table| self.state.tables[table].capacity())
    }
}
