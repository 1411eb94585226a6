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
    let forges = |count| {
        lazily(format!(
            "Smith {{ delay oven by 9  user action bake {{ source --> oven }} }}  pool smiths of Smith at {count}
             pool gold  for n in 1..{count} {{ delay kiln[n] by 9 }}"
        ))
    };
    let (few, many) = (forges(10), forges(10_000));
    races.run(
        row("a transaction among 10,000 delays", "among ten", TRADES).at_most(1.5),
        || time_baking(&many),
        || time_baking(&few),
    );
    races.run(
        row("a commit among 10,000 watches", "among ten", TRADES).at_most(1.5),
        || time_commits(&many),
        || time_commits(&few),
    );
}

fn time_baking(program: &Program) -> Duration {
    let mut world = world(program, Policy::Fair);
    let smith = world.instances(Node::from_path("smiths")).unwrap().next().unwrap();
    let bake = Node::from_path("smiths.bake").of(smith);
    time_after_first(|_| {
        world.begin().unwrap();
        assert_eq!(world.fire(black_box(bake), 1).unwrap().count, 1);
        world.undo().unwrap();
    })
}

fn time_commits(program: &Program) -> Duration {
    let (mut world, gold) = (world(program, Policy::Fair), Node::from_path("gold"));
    program.nodes().for_each(|node| world.watch(node.handle()).unwrap());
    while world.poll_event().is_some() {}
    time_after_first(|_| {
        world.transact(|world| world.add(gold, 1)).unwrap();
        assert!(world.poll_event().is_some());
    })
}

/// The first makes the room.
fn time_after_first(mut trade: impl FnMut(u64)) -> Duration {
    trade(0);
    timed(|| (0..TRADES).for_each(trade))
}

type Call = fn(&mut World) -> Result<(), micromach::Error>;

fn time_trades(program: &Program, open: Call, close: Call) -> Duration {
    let mut world = world(program, Policy::Fair);
    let [buy, people, coins] = ["buy", "people", "people.coins"].map(Node::from_path);
    let seller = world.instances(people).unwrap().next().unwrap();
    time_after_first(|number| {
        open(&mut world).unwrap();
        world.set(coins.of(seller), number as i64 % 2).unwrap();
        assert_eq!(world.fire(black_box(buy), 1).unwrap().count, 1);
        close(&mut world).unwrap();
    })
}
