//! What the player and the game do between steps.

use godot::global::Error as Status;
use godot::prelude::*;
use micromach::{Program, Reason, Refusal};

use super::MicromachWorld;
use super::calls::{Failure, count, locate};
use crate::game::instance_id;
use crate::program::path_of;

#[godot_api(secondary)]
impl MicromachWorld {
    /// Asks a `user` node to act in the next step.
    #[func]
    fn activate(&mut self, path: String, #[opt(default = 0)] instance: i64) -> Status {
        self.command(|game| Ok(game.world.activate(locate(&game.world, &path, instance)?)?))
    }

    /// Fires a `user` node at once, and returns how many times it did fire. A refusal is no error.
    #[func]
    fn fire(
        &mut self,
        path: String,
        #[opt(default = 0)] instance: i64,
        #[opt(default = 1)] times: i64,
    ) -> u32 {
        let firing = self.change(|game| {
            Ok(game.world.fire(locate(&game.world, &path, instance)?, count("times", times)?)?)
        });
        firing.map_or(0, |firing| firing.count)
    }

    /// Whether `fire` would work now.
    #[func]
    fn can_fire(&mut self, path: String, #[opt(default = 0)] instance: i64) -> bool {
        self.refusal(&path, instance, |_, _| ()).is_ok_and(|refusal| refusal.is_none())
    }

    /// Why `fire` would be refused now, in words such as "gold lacks 5". Empty if it would work.
    #[func]
    fn get_refusal_text(&mut self, path: String, #[opt(default = 0)] instance: i64) -> String {
        let text =
            self.refusal(&path, instance, |program, refusal| program.explain_refusal(refusal).to_string());
        text.map_or_else(|_| self.last_error.borrow().clone(), Option::unwrap_or_default)
    }

    /// The same for a game that words it itself: `path`, `instance`, `amount`, and a `reason` that is
    /// `"lacking"`, `"no_room"`, `"condition"`, `"closed"`, `"undefined"`, `"nothing_to_move"` or `"ended"`.
    /// Empty if it would work.
    #[func]
    fn get_refusal(&mut self, path: String, #[opt(default = 0)] instance: i64) -> VarDictionary {
        self.refusal(&path, instance, describe).ok().flatten().unwrap_or_default()
    }

    /// Sets a pool's amount, within its bounds.
    #[func]
    fn set_amount(&mut self, path: String, amount: i64, #[opt(default = 0)] instance: i64) -> Status {
        self.command(|game| Ok(game.world.set(locate(&game.world, &path, instance)?, amount)?))
    }

    /// Adds to a pool's amount or takes from it, within its bounds.
    #[func]
    fn add_amount(&mut self, path: String, change: i64, #[opt(default = 0)] instance: i64) -> Status {
        self.command(|game| Ok(game.world.add(locate(&game.world, &path, instance)?, change)?))
    }
}

impl MicromachWorld {
    fn refusal<T>(
        &mut self,
        path: &str,
        instance: i64,
        word: impl FnOnce(&Program, Refusal) -> T,
    ) -> Result<Option<T>, Status> {
        let result = self.game.as_mut().ok_or(Failure::NotStarted).and_then(|game| {
            let refusal = game.world.can_fire(locate(&game.world, path, instance)?)?;
            Ok(refusal.map(|refusal| word(game.world.program(), refusal)))
        });
        result.map_err(|failure| self.report(failure))
    }
}

fn describe(program: &Program, refusal: Refusal) -> VarDictionary {
    let reason = match refusal.reason {
        Reason::Ended => "ended",
        Reason::Condition => "condition",
        Reason::Lacking => "lacking",
        Reason::NoRoom => "no_room",
        Reason::Closed => "closed",
        Reason::Undefined => "undefined",
        Reason::NothingToMove => "nothing_to_move",
        _ => "other",
    };
    vdict! {
        "reason" => reason,
        "path" => path_of(program, refusal.node),
        "instance" => instance_id(refusal.instance),
        "amount" => refusal.amount,
    }
}
