//! Saving, rolling back and reloading.

use godot::global::Error as Status;
use godot::prelude::*;
use micromach::{Error, Report, World};

use super::MicromachWorld;
use super::calls::{Failure, compiled};
use crate::game::{Game, Instances};
use crate::program::MicromachProgram;

#[godot_api(secondary)]
impl MicromachWorld {
    /// The state as bytes that load on any platform, into any later version of the model.
    #[func]
    fn save_state(&self) -> PackedByteArray {
        self.read(|world| Ok(world.save()?.into()))
    }

    /// Loads what `save_state` gave. Every instance ends, and those of the save begin. A damaged save changes nothing.
    #[func]
    fn load_state(&mut self, save: PackedByteArray) -> Status {
        self.carry_over(Instances::AreNew, |world| world.load(save.as_slice()))
    }

    /// Carries the running game into another version of the model. One with errors changes nothing.
    #[func]
    fn reload(&mut self, program: Option<Gd<MicromachProgram>>) -> Status {
        match compiled(program) {
            Ok(program) => self.carry_over(Instances::Continue, |world| world.reload(&program)),
            Err(failure) => self.report(failure),
        }
    }

    /// What the last `load_state` or `reload` added, dropped or changed, a sentence each.
    #[func]
    fn get_changes(&self) -> PackedStringArray {
        self.changes.iter().map(GString::from).collect()
    }

    /// The state for `restore`: quicker than `save_state`, but only for the same program.
    #[func]
    fn snapshot(&self) -> PackedByteArray {
        self.read(|world| {
            let mut bytes = PackedByteArray::new();
            bytes.resize(world.snapshot_size());
            let length = world.snapshot(bytes.as_mut_slice())?;
            bytes.resize(length);
            Ok(bytes)
        })
    }

    /// Rolls back to a `snapshot`. Signals tell the difference.
    #[func]
    fn restore(&mut self, snapshot: PackedByteArray) -> Status {
        self.command(
            |game| Ok(game.replace(Instances::Continue, |world| world.restore(snapshot.as_slice()))?),
        )
    }

    /// Holds back signals while frames are replayed. Unmuting tells how values and instances differ from before.
    #[func]
    fn set_muted(&mut self, muted: bool) -> Status {
        self.command(|game| {
            game.mute(muted);
            Ok(())
        })
    }

    /// 16 hex digits that are equal for equal states on every platform, as `micromach run --hash` prints them.
    #[func]
    fn get_state_hash(&self) -> String {
        self.read(|world| Ok(format!("{:016x}", world.state_hash())))
    }

    /// An independent copy, in which to try things out. Free it when done.
    #[func]
    fn fork(&self) -> Option<Gd<MicromachWorld>> {
        let world = self.read(|world| Ok(Some(world.try_clone()?)))?;
        let mut copy = Self::new_alloc();
        let mut fork = copy.bind_mut();
        (fork.random_seed, fork.policy) = (self.random_seed, self.policy);
        (fork.memory_budget, fork.event_capacity) = (self.memory_budget, self.event_capacity);
        fork.game = self.game.as_ref().map(|game| Game::like(game, world));
        drop(fork);
        Some(copy)
    }
}

impl MicromachWorld {
    fn carry_over(
        &mut self,
        instances: Instances,
        carry: impl FnOnce(&mut World) -> Result<Report, Error>,
    ) -> Status {
        let game = self.game.as_mut().ok_or(Failure::NotStarted);
        match game.and_then(|game| Ok(game.replace(instances, carry)?)) {
            Ok(report) => self.changes = report.changes().iter().map(ToString::to_string).collect(),
            Err(failure) => return self.report(failure),
        }
        self.emit_news();
        Status::OK
    }
}
