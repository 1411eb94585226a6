//! What a button shows: its price, how many times it can be pressed, and how long it is until it can.

use godot::prelude::*;
use micromach::{Program, QuoteLine, Wait};

use super::MicromachWorld;
use super::act::{describe_refusal, none, read_call};
use super::calls::count;
use crate::big_number::amount_in;
use crate::game::instance_id;
use crate::program::path_of;

/// Defaults that keep a question from taking more than a moment.
const MOST: i64 = 1_000_000;
const STEPS: i64 = 1_000_000_000;
const WORK: i64 = 10_000;

#[godot_api(secondary)]
impl MicromachWorld {
    /// What firing so many times would take and give, whether or not that can be afforded. It changes nothing.
    /// `count` is how many of the firings would succeed now, and `refusal` says why not all, as `get_refusal` does.
    /// `lines` has the `path`, `instance`, `taken` and `given` of each pool. With dice those are the least, and
    /// `taken_most` and `given_most` the most, or `null` if no bound is known. An amount is as in `get_total`.
    #[func]
    fn get_quote(
        &self,
        path: String,
        #[opt(default = 0)] instance: i64,
        #[opt(default = 1)] times: i64,
    ) -> VarDictionary {
        self.get_quote_with(path, none(), instance, times)
    }

    /// `get_quote` for `fire_with`.
    #[func]
    fn get_quote_with(
        &self,
        path: String,
        arguments: AnyArray,
        #[opt(default = 0)] instance: i64,
        #[opt(default = 1)] times: i64,
    ) -> VarDictionary {
        let quote = self.consult(|game| {
            let (target, arguments) = read_call(&game.world, &path, &arguments, instance)?;
            let program = game.world.program().clone();
            let quote = game.world.quote(target, &arguments, count("times", times)?)?;
            let lines: Array<_> = quote.lines.iter().map(|line| describe_line(&program, line)).collect();
            Ok(vdict! {
                "count" => quote.count,
                "refusal" => &quote.refusal.map(|it| describe_refusal(&program, it)).unwrap_or_default(),
                "lines" => &lines,
            })
        });
        quote.unwrap_or_default()
    }

    /// How many times `fire` would work now, up to `most`, however the dice fall: for "buy max".
    #[func]
    fn count_firings(
        &self,
        path: String,
        #[opt(default = 0)] instance: i64,
        #[opt(default = MOST)] most: i64,
    ) -> u32 {
        self.count_firings_with(path, none(), instance, most)
    }

    /// `count_firings` for `fire_with`.
    #[func]
    fn count_firings_with(
        &self,
        path: String,
        arguments: AnyArray,
        #[opt(default = 0)] instance: i64,
        #[opt(default = MOST)] most: i64,
    ) -> u32 {
        let firings = self.consult(|game| {
            let (target, arguments) = read_call(&game.world, &path, &arguments, instance)?;
            Ok(game.world.count_firings(target, &arguments, count("most", most)?)?)
        });
        firings.unwrap_or_default()
    }

    /// The steps until `fire` would work if the player did nothing, which are 0 if it would now. It is -1 if
    /// that is not found within `steps` and `work`, which is as for `advance`, and after an error.
    #[func]
    fn get_steps_until(
        &self,
        path: String,
        #[opt(default = 0)] instance: i64,
        #[opt(default = STEPS)] steps: i64,
        #[opt(default = WORK)] work: i64,
    ) -> i64 {
        self.get_steps_until_with(path, none(), instance, steps, work)
    }

    /// `get_steps_until` for `fire_with`.
    #[func]
    fn get_steps_until_with(
        &self,
        path: String,
        arguments: AnyArray,
        #[opt(default = 0)] instance: i64,
        #[opt(default = STEPS)] steps: i64,
        #[opt(default = WORK)] work: i64,
    ) -> i64 {
        let wait = self.consult(|game| {
            let (target, arguments) = read_call(&game.world, &path, &arguments, instance)?;
            Ok(game.world.steps_until(target, &arguments, count("steps", steps)?, count("work", work)?)?)
        });
        if let Ok(Wait::Steps(steps)) = wait { steps.cast_signed() } else { -1 }
    }
}

fn describe_line(program: &Program, line: &QuoteLine) -> VarDictionary {
    let amount = |amount| amount_in(program, line.pool, amount);
    vdict! {
        "path" => path_of(program, line.pool),
        "instance" => instance_id(line.instance),
        "taken" => &amount(line.taken.least),
        "taken_most" => &line.taken.most.map(amount).unwrap_or_default(),
        "given" => &amount(line.given.least),
        "given_most" => &line.given.most.map(amount).unwrap_or_default(),
    }
}
