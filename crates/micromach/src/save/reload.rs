//! Swaps a world's program, and tells the game what that did.

use std::collections::HashMap;

use super::capture::capture;
use super::matching::Matching;
use super::migrate::Migration;
use super::report::Report;
use crate::error::Error;
use crate::graph::{Id, Named, TableId};
use crate::handle::Node;
use crate::program::Program;
use crate::world::{EventKind, Row, World};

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
        world.events.copy_from(&self.events);
        self.announce_parked(&migration, &mut world);
        let report = migration.finish(&mut world)?;
        world.watch_all(self.watches.handles())?;
        for handle in self.watches.handles() {
            self.announce_change(handle, &mut world);
        }
        let end = |world: &Self| world.ended().map(|end| end.handle().0);
        if let Some(reached) = end(&world).filter(|&reached| end(self) != Some(reached)) {
            world.events.push(EventKind::EndReached, reached, &world.state, Row::TOP);
        }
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

    fn announce_parked(&self, migration: &Migration<'_>, world: &mut Self) {
        let (old, new, matching) =
            (&self.program.compiled().graph, &migration.model.graph, &migration.matching);
        for (id, table) in old.tables.entries() {
            // An instance pool is captured under the id of its scope.
            let heir = matching.heirs[matching.places.of_live[table.scope.index()] as usize];
            if let Some(pool) =
                table.pool.filter(|_| heir.is_none_or(|node| new.nodes[node].instances.is_none()))
            {
                for row in self.state.rows(id) {
                    world.events.push(EventKind::Ended, old.nodes[pool].handle, &self.state, row);
                }
            }
        }
    }

    fn announce_change(&self, handle: Node, world: &mut Self) {
        let (Ok(before), Ok(after)) = (self.named(handle), world.named(handle)) else { return };
        let old_table = self.program.compiled().graph.table_of(before);
        let table = world.program.compiled().graph.table_of(after);
        if self.state.tables[old_table].key != world.state.tables[table].key {
            return;
        }
        // The rows of a pool that is kept stand where they did.
        let rows = self.state.rows(old_table).zip(world.state.rows(table));
        let changes: Vec<_> = self.eval(|old| {
            world.eval(|new| {
                rows.map(|(was, row)| (old.named(before, was).cut().0, new.named(after, row).cut().0, row))
                    .filter(|(old, new, _)| old != new)
                    .collect()
            })
        });
        for (old, new, row) in changes {
            world.events.push(EventKind::Changed { old, new }, handle.0, &world.state, row);
        }
    }
}
