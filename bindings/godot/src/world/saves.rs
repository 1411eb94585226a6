//! Saving, rolling back and reloading.

use godot::global::Error as Status;
use godot::prelude::*;
use micromach::{Error, Parked, Report, World};

use super::MicromachWorld;
use super::calls::{Failure, compiled, count};
use crate::big_number::MicromachBigNumber;
use crate::float_mode::in_default_float_mode;
use crate::game::{Game, Instances};
use crate::program::MicromachProgram;

#[godot_api(secondary)]
impl MicromachWorld {
    /// The state as bytes that load on any platform, into any later version of the model.
    #[func]
    fn save_state(&self) -> PackedByteArray {
        self.read(|world| Ok(world.save()?.into()))
    }

    /// Loads what `save_state` gave. Every instance ends, and those of the save begin. A damaged save
    /// changes nothing, and nor does another game's, which gives `ERR_FILE_UNRECOGNIZED`.
    #[func]
    fn load_state(&mut self, save: PackedByteArray) -> Status {
        self.carry_over(Instances::AreNew, |world| world.load(save.as_slice()))
    }

    /// As `start`, from a save. Without a `budget` in bytes, the memory budget is the default, or what the state
    /// needs if that is more.
    #[func]
    fn start_from_save(
        &mut self,
        program: Option<Gd<MicromachProgram>>,
        save: PackedByteArray,
        #[opt(default = 0)] budget: i64,
    ) -> Status {
        match in_default_float_mode(|| self.world_from_save(program, save.as_slice(), budget)) {
            Ok((world, report)) => {
                self.changes = sentences(&report);
                self.take_up(world, Game::of_loaded)
            }
            Err(failure) => self.report(failure),
        }
    }

    /// Carries the running game into another version of the model. One with errors changes nothing.
    #[func]
    fn reload(&mut self, program: Option<Gd<MicromachProgram>>) -> Status {
        match compiled(program) {
            Ok(program) => self.carry_over(Instances::Continue, |world| world.reload(&program)),
            Err(failure) => self.report(failure),
        }
    }

    /// What the last `load_state` or `reload` added, parked or changed, a sentence each.
    #[func]
    fn get_changes(&self) -> PackedStringArray {
        self.changes.iter().map(GString::from).collect()
    }

    /// The state of nodes that are gone, which comes back when a model has their paths again: a `path`, the
    /// `amount` that it holds in all, the same uncut as `amount_big`, a choice's `key`, and a `text` for each.
    #[func]
    fn get_parked(&self) -> Array<VarDictionary> {
        let describe = |it: &Parked| {
            vdict! {
                "path" => it.path(),
                "amount" => it.amount(),
                "amount_big" => &MicromachBigNumber::wrap(it.amount_big()),
                "key" => it.key().unwrap_or_default(),
                "text" => it.to_string(),
            }
        };
        self.read(|world| Ok(world.parked().map(describe).collect()))
    }

    /// Discards for good what is parked at a path and within it, and returns whether there was any.
    #[func]
    fn forget(&mut self, path: String) -> bool {
        self.change(|game| Ok(game.world.forget(&path))).unwrap_or_default()
    }

    /// Discards for good all that is parked.
    #[func]
    fn forget_all(&mut self) -> Status {
        self.command(|game| {
            game.world.forget_all();
            Ok(())
        })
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

fn sentences(report: &Report) -> Vec<String> {
    report.changes().iter().map(ToString::to_string).collect()
}

impl MicromachWorld {
    fn world_from_save(
        &self,
        program: Option<Gd<MicromachProgram>>,
        save: &[u8],
        budget: i64,
    ) -> Result<(World, Report), Failure> {
        let (program, capacity) = (compiled(program)?, count("event_capacity", self.event_capacity)?);
        Ok(match count("budget", budget)? {
            0 => World::from_save(&program, save, capacity)?,
            budget => World::from_save_with_budget(&program, save, capacity, budget)?,
        })
    }

    fn carry_over(
        &mut self,
        instances: Instances,
        carry: impl FnOnce(&mut World) -> Result<Report, Error>,
    ) -> Status {
        let game = self.game.as_mut().ok_or(Failure::NotStarted);
        match game.and_then(|game| Ok(game.replace(instances, carry)?)) {
            Ok(report) => self.changes = sentences(&report),
            Err(failure) => return self.report(failure),
        }
        self.emit_news();
        Status::OK
    }
}
