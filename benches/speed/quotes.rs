//! A quote beside the firing that it tells of.

use std::hint::black_box;
use std::time::Duration;

use micromach::{Node, Policy, Program};

use crate::race::{Races, row};
use crate::{MILLION, lazily, timed, world};

const CALLS: u64 = 100_000;
const PLENTY: &str = "pool gold at 9_000_000_000_000_000  pool owned";
const ACTION: &str = "user action buy { gold -10 + owned-> drain  source --> owned }";
const CONVERTER: &str = "user converter buy  gold -10 + owned-> buy  buy --> owned";
const STEADY: &str = "user action buy { gold -10-> drain  source --> owned }";
const LOOT: &str = "user action buy { gold -10-> drain  source -roll(2, 6)-> owned }";

pub fn run(races: &mut Races) {
    let shop = |button: &str| lazily(format!("{PLENTY}  {button}"));
    for (name, button) in [("an action", ACTION), ("a converter", CONVERTER)] {
        let (rich, poor) = (shop(button), lazily(format!("pool gold  pool owned  {button}")));
        races.run(
            row(format!("a quote of {name}"), "its firing", CALLS).at_most(2.0),
            || time_quotes(&rich, CALLS, 1),
            || time_firings(&rich, CALLS, 1),
        );
        races.run(
            row(format!("a quote of {name} on credit"), "its firing", CALLS),
            || time_quotes(&poor, CALLS, 1),
            || time_firings(&rich, CALLS, 1),
        );
        races.run(
            row(format!("a quote of ten of {name}"), "their firing", CALLS),
            || time_quotes(&rich, CALLS / 10, 10),
            || time_firings(&rich, CALLS / 10, 10),
        );
    }
    let (loot, steady) = (shop(LOOT), shop(STEADY));
    races.run(
        row("a quote of an action with dice", "its firing", CALLS),
        || time_quotes(&loot, CALLS, 1),
        || time_firings(&loot, CALLS, 1),
    );
    races.run(
        row("a quote of a million at one price", "one firing", CALLS / 10),
        || time_quotes(&steady, CALLS / 10, MILLION as u32),
        || time_firings(&steady, CALLS / 10, 1),
    );
}

fn time_quotes(program: &Program, calls: u64, times: u32) -> Duration {
    let (mut world, buy) = (world(program, Policy::Fair), Node::from_path("buy"));
    timed(|| {
        (0..calls).for_each(|_| assert_eq!(world.quote(black_box(buy), &[], times).unwrap().lines.len(), 2))
    })
}

fn time_firings(program: &Program, calls: u64, times: u32) -> Duration {
    let (mut world, buy) = (world(program, Policy::Fair), Node::from_path("buy"));
    timed(|| (0..calls).for_each(|_| assert_eq!(world.fire(black_box(buy), times).unwrap().count, times)))
}
