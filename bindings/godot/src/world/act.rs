//! What the player and the game do between steps.

use godot::global::Error as Status;
use godot::prelude::*;
use micromach::{Argument, BigNumber, Domain, Instance, Program, Reason, Refusal, Target, World};

use super::MicromachWorld;
use super::calls::{Failure, count, locate};
use crate::big_number::MicromachBigNumber;
use crate::game::instance_id;
use crate::program::path_of;

#[godot_api(secondary)]
impl MicromachWorld {
    /// Asks a `user` node to act in the next step.
    #[func]
    fn activate(&self, path: String, #[opt(default = 0)] instance: i64) -> Status {
        self.command(|game| Ok(game.world.activate(locate(&game.world, &path, instance)?)?))
    }

    /// Fires a `user` node at once, and returns how many times it did fire. A refusal is no error.
    #[func]
    fn fire(&self, path: String, #[opt(default = 0)] instance: i64, #[opt(default = 1)] times: i64) -> u32 {
        self.fire_with(path, none(), instance, times)
    }

    /// Fires an action with one `int` for each of its parameters: a number, or an instance.
    #[func]
    fn fire_with(
        &self,
        path: String,
        arguments: AnyArray,
        #[opt(default = 0)] instance: i64,
        #[opt(default = 1)] times: i64,
    ) -> u32 {
        let firing = self.change(|game| {
            let (target, arguments) = read_call(&game.world, &path, &arguments, instance)?;
            Ok(game.world.fire_with(target, &arguments, count("times", times)?)?)
        });
        firing.map_or(0, |firing| firing.count)
    }

    /// Whether `fire` would work now.
    #[func]
    fn can_fire(&self, path: String, #[opt(default = 0)] instance: i64) -> bool {
        self.can_fire_with(path, none(), instance)
    }

    /// Whether `fire_with` would work now.
    #[func]
    fn can_fire_with(&self, path: String, arguments: AnyArray, #[opt(default = 0)] instance: i64) -> bool {
        self.refusal(&path, &arguments, instance, |_, _| ()).is_ok_and(|refusal| refusal.is_none())
    }

    /// Why `fire` would be refused now, in words such as "gold lacks 5" or a `require`'s own. Empty if it would work.
    #[func]
    fn get_refusal_text(&self, path: String, #[opt(default = 0)] instance: i64) -> String {
        self.get_refusal_text_with(path, none(), instance)
    }

    /// `get_refusal_text` for `fire_with`.
    #[func]
    fn get_refusal_text_with(
        &self,
        path: String,
        arguments: AnyArray,
        #[opt(default = 0)] instance: i64,
    ) -> String {
        let explain = |program: &Program, refusal| program.explain_refusal(refusal).to_string();
        let text = self.refusal(&path, &arguments, instance, explain);
        text.map_or_else(|_| self.get_last_error(), Option::unwrap_or_default)
    }

    /// The same for a game that words it itself: `path`, `instance`, `amount`, and a `reason` that is
    /// `"lacking"`, `"no_room"`, `"condition"`, `"closed"`, `"undefined"`, `"nothing_to_move"` or `"ended"`; or for an
    /// action also `"required"`, `"out_of_bounds"`, `"instance_ended"`, `"no_member"` or `"bad_argument"`. A `require`
    /// that has words adds them as `message`. At a real pool `amount` is rounded up, and `amount_big` is not.
    /// Empty if it would work.
    #[func]
    fn get_refusal(&self, path: String, #[opt(default = 0)] instance: i64) -> VarDictionary {
        self.get_refusal_with(path, none(), instance)
    }

    /// `get_refusal` for `fire_with`.
    #[func]
    fn get_refusal_with(
        &self,
        path: String,
        arguments: AnyArray,
        #[opt(default = 0)] instance: i64,
    ) -> VarDictionary {
        self.refusal(&path, &arguments, instance, describe_refusal).ok().flatten().unwrap_or_default()
    }

    /// Sets a pool's amount, within its bounds.
    #[func]
    fn set_amount(&self, path: String, amount: i64, #[opt(default = 0)] instance: i64) -> Status {
        self.command(|game| Ok(game.world.set(locate(&game.world, &path, instance)?, amount)?))
    }

    /// Adds to a pool's amount or takes from it, within its bounds.
    #[func]
    fn add_amount(&self, path: String, change: i64, #[opt(default = 0)] instance: i64) -> Status {
        self.command(|game| Ok(game.world.add(locate(&game.world, &path, instance)?, change)?))
    }

    /// Sets a real pool's amount, within its bounds. Any other pool gets the whole part.
    #[func]
    fn set_big(
        &self,
        path: String,
        amount: Option<Gd<MicromachBigNumber>>,
        #[opt(default = 0)] instance: i64,
    ) -> Status {
        self.command(|game| Ok(game.world.set_big(locate(&game.world, &path, instance)?, number(amount)?)?))
    }

    /// Adds to a real pool's amount or takes from it, within its bounds. Any other pool gets the whole part.
    #[func]
    fn add_big(
        &self,
        path: String,
        change: Option<Gd<MicromachBigNumber>>,
        #[opt(default = 0)] instance: i64,
    ) -> Status {
        self.command(|game| Ok(game.world.add_big(locate(&game.world, &path, instance)?, number(change)?)?))
    }
}

impl MicromachWorld {
    fn refusal<T>(
        &self,
        path: &str,
        arguments: &AnyArray,
        instance: i64,
        word: impl FnOnce(&Program, Refusal) -> T,
    ) -> Result<Option<T>, Status> {
        self.consult(|game| {
            let (target, arguments) = read_call(&game.world, path, arguments, instance)?;
            let refusal = game.world.can_fire_with(target, &arguments)?;
            Ok(refusal.map(|refusal| word(game.world.program(), refusal)))
        })
    }
}

pub(super) fn none() -> AnyArray {
    VarArray::new().upcast_any_array()
}

/// An instance is an `int` in GDScript, so only its parameter tells it from a number.
pub(super) fn read_call(
    world: &World,
    path: &str,
    arguments: &AnyArray,
    instance: i64,
) -> Result<(Target, Vec<Argument>), Failure> {
    let target = locate(world, path, instance)?;
    let mut parameters = world.program().node(target.node).into_iter().flat_map(|node| node.parameters());
    let read = |(index, argument): (usize, Variant)| {
        let not_int = |_| Failure::Argument(format!("argument {} of `{path}` is not an int", index + 1));
        let number: i64 = argument.try_to().map_err(not_int)?;
        Ok(match (parameters.next().map(|it| it.domain), Instance::from_bits(number.cast_unsigned())) {
            (Some(Domain::Instance(_)), Some(instance)) => instance.into(),
            _ => number.into(),
        })
    };
    Ok((target, arguments.iter_shared().enumerate().map(read).collect::<Result<_, Failure>>()?))
}

fn number(given: Option<Gd<MicromachBigNumber>>) -> Result<BigNumber, Failure> {
    given.map(|it| it.bind().number).ok_or_else(|| Failure::Argument("the number is null".into()))
}

pub(super) fn describe_refusal(program: &Program, refusal: Refusal) -> VarDictionary {
    let reason = match refusal.reason {
        Reason::Ended => "ended",
        Reason::Condition => "condition",
        Reason::Lacking => "lacking",
        Reason::NoRoom => "no_room",
        Reason::Closed => "closed",
        Reason::Undefined => "undefined",
        Reason::NothingToMove => "nothing_to_move",
        Reason::Required => "required",
        Reason::OutOfBounds => "out_of_bounds",
        Reason::InstanceEnded => "instance_ended",
        Reason::NoMember => "no_member",
        Reason::BadArgument => "bad_argument",
        _ => "other",
    };
    let mut described = vdict! {
        "reason" => reason,
        "path" => path_of(program, refusal.node),
        "instance" => instance_id(refusal.instance),
        "amount" => refusal.amount,
    };
    let is_short = matches!(refusal.reason, Reason::Lacking | Reason::NoRoom);
    if is_short && program.node(refusal.node).is_some_and(|node| node.is_real()) {
        described.set("amount_big", &MicromachBigNumber::wrap(refusal.amount_big()));
    }
    if let Some(message) = program.refusal_message(refusal) {
        described.set("message", message);
    }
    described
}
