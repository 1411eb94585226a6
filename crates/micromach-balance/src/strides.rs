//! Many firings in few calls, without passing over a violated assertion or losing the place of a fault.

use micromach::{Error, Faults, Program, World};

/// A model without assertions or instance pools goes all the way in one stride. In any other the strides double, and one
/// that meets a violation, or a fault that its queue may not hold, is undone and halved, until the firing that is to blame stands alone.
#[derive(Debug)]
pub struct Strides {
    may_fail: bool,
    length: u64,
    is_closing_in: bool,
}

impl Strides {
    /// The first stride is still to come.
    pub fn new(program: &Program) -> Self {
        let may_fail =
            program.assertions().next().is_some() || program.nodes().any(|node| node.definition().is_some());
        Self { may_fail, length: if may_fail { 1 } else { u64::MAX }, is_closing_in: false }
    }

    /// Has `go` take a stride of at most `left`, in a world whose faults are cleared. Gives `None` if it was undone.
    ///
    /// # Errors
    /// Those of `go`, and [`Error::OutOfMemory`].
    pub fn take<T>(
        &mut self,
        world: &mut World,
        left: u64,
        go: impl FnOnce(&mut World, u64) -> Result<T, Error>,
    ) -> Result<Option<T>, Error> {
        self.length = self.length.min(left);
        let before = if self.may_fail && self.length > 1 { Some(world.try_clone()?) } else { None };
        let dropped = world.dropped_events();
        let outcome = go(world, self.length)?;
        let is_untold = !world.faults().is_empty() && world.dropped_events() > dropped;
        match (is_untold || world.faults().contains(Faults::ASSERTION), before) {
            (true, Some(before)) => {
                (*world, self.length, self.is_closing_in) = (before, self.length / 2, true);
                return Ok(None);
            }
            (true, None) => self.is_closing_in = false,
            (false, _) if self.is_closing_in => {}
            (false, _) => self.length = self.length.saturating_mul(2),
        }
        Ok(Some(outcome))
    }
}
