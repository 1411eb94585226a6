//! Saves, hot reload, snapshots and hashes.
//!
//! Loading and reloading are one migration. State is captured by path into a [`portable`] form,
//! and a new world is built from that; the old world gives way only once the new one is whole.

mod capture;
mod codec;
mod envelope;
mod fingerprint;
mod matching;
mod migrate;
mod parking;
mod portable;
mod reload;
mod report;
mod requests;
mod snapshot;
mod soundness;
mod state_hash;
mod validate;

pub(crate) use envelope::FORMAT_VERSION;
pub use envelope::checksum;
pub(crate) use fingerprint::fingerprint;
pub use parking::Parked;
pub use report::{Change, ChangeKind, Report};

use crate::error::Error;
use crate::program::Program;
use crate::world::World;
use migrate::Migration;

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
        envelope::seal(&capture::capture(self.program.compiled(), &self.state)?.saved)
    }

    /// Takes the state of a save, which may have been made under another version of the model.
    ///
    /// The seed, policy and memory budget become those of the save. Watches and reserves stay, and
    /// the queue of events is emptied.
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
    /// [`Error::OverBudget`] and [`Error::OutOfMemory`]. The world is then as it was.
    pub fn load(&mut self, save: &[u8]) -> Result<Report, Error> {
        let saved = envelope::open(save)?;
        let migration = Migration::new(&self.program, &saved)?;
        let mut world = migration.carry(self.events.capacity, |table| self.state.tables[table].capacity())?;
        let report = migration.finish(&mut world)?;
        world.watch_all(self.watches.handles())?;
        world.events.clear();
        world.events.muted = self.events.muted;
        world.events.report(self.faults());
        *self = world;
        Ok(report)
    }

    /// Starts a world from a save, without making the model's first state, which might not fit in
    /// the save's memory budget.
    ///
    /// # Errors
    /// As [`World::load`].
    pub fn from_save(program: &Program, save: &[u8], event_capacity: usize) -> Result<(Self, Report), Error> {
        let saved = envelope::open(save)?;
        let migration = Migration::new(program, &saved)?;
        let mut world = migration.carry(event_capacity, |_| 0)?;
        let report = migration.finish(&mut world)?;
        world.events.clear();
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
        let mut saved = envelope::open(save)?;
        saved.clock.budget = memory_budget;
        let migration = Migration::new(program, &saved)?;
        let mut world = migration.carry(event_capacity, |_| 0)?;
        let report = migration.finish(&mut world)?;
        world.events.clear();
        Ok((world, report))
    }
}
