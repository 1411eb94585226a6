//! Calls that stand together, or not at all.

use super::World;
use crate::error::Error;

impl World {
    /// Opens a transaction.
    pub fn begin(&mut self) -> Result<(), Error> {
        Ok(())
    }

    /// Makes it stand.
    pub fn commit(&mut self) -> Result<(), Error> {
        Ok(())
    }

    /// Undoes it.
    pub fn undo(&mut self) -> Result<(), Error> {
        Ok(())
    }

    /// Runs calls, and undoes them. The game hears of nothing. It may be inside a transaction, but not inside another.
    pub(super) fn rehearse<T>(
        &mut self,
        calls: impl FnOnce(&mut Self) -> Result<T, Error>,
    ) -> Result<T, Error> {
        calls(&mut self.try_clone()?)
    }
}
