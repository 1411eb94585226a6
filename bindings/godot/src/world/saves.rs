//! Saving, rolling back and reloading.

use std::sync::atomic::Ordering::SeqCst;

use godot::global::Error as Status;
use godot::prelude::*;
use micromach::{Parked, Report, World};

use super::MicromachWorld;
use super::behind::steps_behind_in;
use super::calls::{Failure, compiled, count};
use crate::big_number::MicromachBigNumber;
use crate::float_mode::in_default_float_mode;
use crate::game::Instances;
use crate::program::MicromachProgram;
use crate::turns::lock;

#[godot_api(secondary)]
impl MicromachWorld {
    /// The state as bytes that load on any platform, into any later version of the model. It includes an
    /// economy's `steps_behind`.
    #[func]
    fn save_state(&self) -> PackedByteArray {
        self.read(|world| Ok(self.save_with_steps_behind(world)?.into()))
    }

    /// Loads what `save_state` gave. Every instance ends, and those of the save begin. A damaged save
    /// changes nothing, and nor does another game's, which gives `ERR_FILE_UNRECOGNIZED`.
    #[func]
    fn load_state(&self, save: PackedByteArray) -> Status {
        self.command(|game| {
            let steps_behind = steps_behind_in(save.as_slice())?;
            self.keep_changes(&game.replace(Instances::AreNew, |world| world.load(save.as_slice()))?);
            self.begin_game(steps_behind);
            Ok(())
        })
    }

    /// As `start`, from a save. Without a `budget` in bytes, the memory budget is the default, or what the state
    /// needs if that is more.
    #[func]
    fn start_from_save(
        &self,
        program: Option<Gd<MicromachProgram>>,
        save: PackedByteArray,
        #[opt(default = 0)] budget: i64,
    ) -> Status {
        let save = save.as_slice();
        match in_default_float_mode(|| {
            Ok((self.world_from_save(program, save, budget)?, steps_behind_in(save)?))
        }) {
            Ok(((world, report), steps_behind)) => self.take_up(world, Some(&report), steps_behind),
            Err(failure) => self.report(failure),
        }
    }

    /// Carries the running game into another version of the model. One with errors changes nothing.
    #[func]
    fn reload(&self, program: Option<Gd<MicromachProgram>>) -> Status {
        match compiled(program) {
            Ok(program) => self.command(|game| {
                self.keep_changes(&game.replace(Instances::Continue, |world| world.reload(&program))?);
                Ok(())
            }),
            Err(failure) => self.report(failure),
        }
    }

    /// What the last `load_state` or `reload` added, parked or changed, a sentence each.
    #[func]
    fn get_changes(&self) -> PackedStringArray {
        lock(&self.changes).iter().map(GString::from).collect()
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
    fn forget(&self, path: String) -> bool {
        self.change(|game| Ok(game.world.forget(&path))).unwrap_or_default()
    }

    /// Discards for good all that is parked.
    #[func]
    fn forget_all(&self) -> Status {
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
    fn restore(&self, snapshot: PackedByteArray) -> Status {
        self.command(
            |game| Ok(game.replace(Instances::Continue, |world| world.restore(snapshot.as_slice()))?),
        )
    }

    /// Holds back signals while frames are replayed. Unmuting tells how values and instances differ from before.
    #[func]
    fn set_muted(&self, muted: bool) -> Status {
        self.command(|game| Ok(game.mute(muted)?))
    }

    /// 16 hex digits that are equal for equal states on every platform, as `micromach run --hash` prints them.
    #[func]
    fn get_state_hash(&self) -> String {
        self.read(|world| Ok(format!("{:016x}", world.state_hash())))
    }

    /// An independent copy, in which to try things out. Free it when done.
    #[func]
    fn fork(&self) -> Option<Gd<MicromachWorld>> {
        let (game, steps_behind) =
            self.consult(|game| Ok((game.fork()?, self.steps_behind.load(SeqCst)))).ok()?;
        let copy = Self::new_alloc();
        let fork = copy.bind();
        *lock(&fork.settings) = self.settings();
        *lock(&fork.game) = Some(game);
        fork.begin_game(steps_behind);
        drop(fork);
        Some(copy)
    }
}

impl MicromachWorld {
    pub(super) fn keep_changes(&self, report: &Report) {
        *lock(&self.changes) = report.changes().iter().map(ToString::to_string).collect();
    }

    fn world_from_save(
        &self,
        program: Option<Gd<MicromachProgram>>,
        save: &[u8],
        budget: i64,
    ) -> Result<(World, Report), Failure> {
        let (program, capacity) =
            (compiled(program)?, count("event_capacity", self.settings().event_capacity)?);
        Ok(match count("budget", budget)? {
            0 => World::from_save(&program, save, capacity)?,
            budget => World::from_save_with_budget(&program, save, capacity, budget)?,
        })
    }
}
