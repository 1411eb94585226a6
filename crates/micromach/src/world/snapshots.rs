//! Rollback and lockstep.

use super::World;
use crate::error::Error;
use crate::hash::{PathHash, chain};
use crate::save::snapshot::{self, Snapshot};
use crate::save::state_hash;

impl World {
    /// How many bytes a snapshot takes now. It grows with the instances that are alive, and with the batches
    /// in delays of over 64 steps.
    pub fn snapshot_size(&self) -> usize {
        snapshot::size(self.program.compiled(), &self.state)
    }

    /// Copies the state into `buffer` for [`World::restore`], and gives the size. It never allocates.
    ///
    /// # Errors
    /// [`Error::BufferTooSmall`].
    pub fn snapshot(&self, buffer: &mut [u8]) -> Result<usize, Error> {
        snapshot::write(self.program.compiled(), &self.state, self.stamp(), buffer)
    }

    /// Goes back to a snapshot that was taken under the same program. Bytes after its end are ignored.
    ///
    /// Watches, reserves, the memory budget and parked state stay, and the queue of events is emptied.
    /// It allocates only if the snapshot has more instances or batches than the reserves hold, or the other policy.
    ///
    /// # Errors
    /// [`Error::ForeignSnapshot`], [`Error::DamagedSnapshot`], [`Error::OverBudget`] and
    /// [`Error::OutOfMemory`]. The world is then as it was.
    pub fn restore(&mut self, snapshot: &[u8]) -> Result<(), Error> {
        self.refuse_in_transaction()?;
        let snapshot = Snapshot::open(self.program.compiled(), self.stamp(), snapshot)?;
        snapshot.make_room_for_batches(self.program.compiled(), &mut self.state)?;
        for table in self.state.tables.ids().skip(1) {
            self.reserve_rows(table, snapshot.len(table))?;
        }
        self.set_policy(snapshot.policy())?;
        snapshot.copy_into(self.program.compiled(), &mut self.state);
        self.rebase();
        self.events.clear();
        Ok(())
    }

    /// A hash of the state that is the same on every platform. Tags, watches, events and
    /// parked state have no part in it, nor has the record of which pools are tuning pools.
    pub fn state_hash(&self) -> u64 {
        state_hash(self.program.compiled(), &self.state)
    }

    /// What tells one program and version of the library from another.
    fn stamp(&self) -> u64 {
        let release = const { PathHash::EMPTY.then(crate::VERSION).handle() };
        chain(chain(self.program.stamp(), release), crate::SIMULATION_VERSION.into())
    }
}
