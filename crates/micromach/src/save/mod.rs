//! Saves, hot reload, snapshots and hashes.
//!
//! Loading and reloading are one migration. State is captured by path into a [`portable`] form and
//! laid out as [`places`], where the model's [`moves`] are made. A new world is built from what
//! matches, and the rest goes to its [`parking`]. The old world gives way only once the new one is whole.

mod capture;
mod changes;
mod codec;
mod envelope;
mod fingerprint;
mod format_1;
mod kept;
mod list;
mod matching;
mod migrate;
mod moves;
mod parking;
mod places;
mod portable;
mod reload;
mod report;
mod requests;
mod shells;
mod snapshot;
mod soundness;
mod state_hash;
mod validate;

pub(crate) use envelope::FORMAT_VERSION;
pub use envelope::checksum;
pub(crate) use fingerprint::fingerprint;
pub use parking::Parked;
pub(crate) use parking::Parking;
pub use report::{Change, ChangeKind, Report};

use crate::error::Error;
use crate::options::Options;
use crate::program::Program;
use crate::world::World;
use matching::Matching;
use migrate::Migration;
use portable::Saved;

/// Runs the examples of the manual's page.
#[cfg(doctest)]
#[doc = include_str!("../../../../docs/saves.md")]
struct Manual;

impl World {
    /// The state as portable bytes, which any later version of the model or the library can load.
    ///
    /// # Errors
    /// [`Error::OutOfMemory`].
    pub fn save(&self) -> Result<Vec<u8>, Error> {
        envelope::seal(&capture::capture(self)?)
    }

    /// Takes the state of a save, which may have been made under another version of the model.
    ///
    /// The seed, policy and parked state become those of the save. The memory budget, watches and
    /// reserves stay, and the queue of events is emptied.
    ///
    /// ```
    /// # use micromach::{Node, Options, Program, Source, World};
    /// let old = Program::compile(&[Source::new("1.0", "auto source mine  pool gold  mine -3-> gold")])?;
    /// let mut world = World::new(&old, Options::default())?;
    /// world.step()?;
    /// let save = world.save()?;
    ///
    /// let new = Program::compile(&[Source::new("1.3", "auto source mine  pool coins was gold  mine -4-> coins")])?;
    /// let mut world = World::new(&new, Options::default())?;
    /// assert_eq!(world.load(&save)?.to_string(), "renamed `gold` to `coins`");
    /// assert_eq!(world.get(Node::from_path("coins"))?, 3);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    ///
    /// # Errors
    /// [`Error::NotSave`], [`Error::NewerSave`], [`Error::TruncatedSave`], [`Error::DamagedSave`],
    /// [`Error::ForeignSave`], [`Error::OverBudget`] and [`Error::OutOfMemory`]. The world is then as it was.
    pub fn load(&mut self, save: &[u8]) -> Result<Report, Error> {
        let saved = envelope::open(save)?;
        let migration = migration_of_save(&self.program, &saved, self.state.budget)?;
        let mut world = migration.carry(self.events.capacity, |table| self.state.tables[table].capacity())?;
        let report = migration.finish(&mut world)?;
        world.watch_all(self.watches.handles())?;
        world.events.clear();
        world.events.muted = self.events.muted;
        world.events.report(self.faults());
        *self = world;
        Ok(report)
    }

    /// Starts a world from a save, without making the model's first state. Its memory budget is the
    /// default, or what the state needs if that is more.
    ///
    /// # Errors
    /// As [`World::load`].
    pub fn from_save(program: &Program, save: &[u8], event_capacity: usize) -> Result<(Self, Report), Error> {
        let (saved, default) = (envelope::open(save)?, Options::default().memory_budget);
        let mut migration = migration_of_save(program, &saved, u64::MAX)?;
        // Instances that the model begins are not the save's, and there may be any number of them.
        migration.budget = migration.kept.cost.saturating_add(default);
        let (mut world, report) = Self::from_migration(&migration, event_capacity)?;
        world.state.budget = world.state.used(program.compiled()).max(default);
        Ok((world, report))
    }

    /// As [`World::from_save`], with a memory budget of the game's choice.
    ///
    /// # Errors
    /// As [`World::load`].
    pub fn from_save_with_budget(
        program: &Program,
        save: &[u8],
        event_capacity: usize,
        memory_budget: u64,
    ) -> Result<(Self, Report), Error> {
        let saved = envelope::open(save)?;
        Self::from_migration(&migration_of_save(program, &saved, memory_budget)?, event_capacity)
    }

    fn from_migration(migration: &Migration<'_>, event_capacity: usize) -> Result<(Self, Report), Error> {
        let mut world = migration.carry(event_capacity, |_| 0)?;
        let report = migration.finish(&mut world)?;
        world.events.clear();
        Ok((world, report))
    }
}

fn migration_of_save<'a>(
    program: &'a Program,
    saved: &'a Saved,
    budget: u64,
) -> Result<Migration<'a>, Error> {
    let graph = &program.compiled().graph;
    let matching = Matching::new(graph, saved)?;
    if matching.is_foreign(graph) {
        return Err(Error::ForeignSave);
    }
    Migration::new(program, saved, matching, budget)
}
