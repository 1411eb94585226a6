//! A transaction costs what it touches, whatever the size of the world.

use std::hint::black_box;
use std::time::Duration;

use micromach::{Node, Policy, Program, World};

use crate::race::{Races, row};
use crate::{MILLION, lazily, scenes, timed, world};

const TRADES: u64 = 100_000;

pub fn run(races: &mut Races) {
    let market = |people| {
        let stall =
            "pool purse at 9_000_000  pool hats  user action buy { purse -3-> drain  source --> hats }";
        lazily(format!("{} {stall}", scenes::crowd_of(people)))
    };
    let (few, many) = (market(10), market(MILLION));
    races.run(
        row("a transaction that is committed", "its calls alone", TRADES),
        || time_trades(&few, World::begin, World::commit),
        || time_trades(&few, |_| Ok(()), |_| Ok(())),
    );
    races.run(
        row("a transaction undone among a million", "among ten", TRADES).at_most(1.5),
        || time_trades(&many, World::begin, World::undo),
        || time_trades(&few, World::begin, World::undo),
    );
}

type Call = fn(&mut World) -> Result<(), micromach::Error>;

fn time_trades(program: &Program, open: Call, close: Call) -> Duration {
    let mut world = world(program, Policy::Fair);
    let [buy, people, coins] = ["buy", "people", "people.coins"].map(Node::from_path);
    let seller = world.instances(people).unwrap().next().unwrap();
    let mut trade = |number: u64| {
        open(&mut world).unwrap();
        world.set(coins.of(seller), number as i64 % 2).unwrap();
        assert_eq!(world.fire(black_box(buy), 1).unwrap().count, 1);
        close(&mut world).unwrap();
    };
    // The first makes the room.
    trade(0);
    timed(|| (0..TRADES).for_each(trade))
}
