//! What a game does between steps: firing and setting.

use std::hint::black_box;
use std::time::Duration;

use micromach::{Node, Policy, Program};

use crate::race::{Races, row};
use crate::{POLICIES, lazily, scenes, time_steps, timed, world};

const CALLS: u64 = 100_000;

pub fn run(races: &mut Races) {
    let (village, by_hand) = (lazily(scenes::VILLAGE.into()), lazily(scenes::village_with_a_hand_mill()));
    for (name, policy) in POLICIES {
        races.run(
            row(format!("firing in the village, {name}"), "a step", CALLS).at_most(1.0),
            || time_firings(&by_hand, policy, CALLS, 1),
            || time_steps(world(&village, policy), CALLS),
        );
    }
    races.run(
        row("bulk firing of 1,000,000,000", "one firing", 1),
        || time_firings(&by_hand, Policy::Fair, 1, 1_000_000_000),
        || time_firings(&by_hand, Policy::Fair, 1, 1),
    );

    let with_a_sum = |statement: &str| {
        lazily(format!("{} pool unrelated  let wealth = sum(people.coins)  {statement}", scenes::CROWD))
    };
    let (plain, ending) = (with_a_sum(""), with_a_sum("end rich : wealth > 1_000_000_000 \"rich\""));
    races.run(
        row("set beside an end that reads a sum", "without it", CALLS),
        || time_sets(&ending, "treasury"),
        || time_sets(&plain, "treasury"),
    );
    races.run(
        row("set beside a watched sum", "a watched pool", CALLS),
        || time_sets(&plain, "wealth"),
        || time_sets(&plain, "treasury"),
    );
}

fn time_firings(program: &Program, policy: Policy, calls: u64, times: u32) -> Duration {
    let (mut world, mill) = (world(program, policy), Node::from_path("mill"));
    timed(|| (0..calls).for_each(|_| assert_eq!(world.fire(black_box(mill), times).unwrap().count, times)))
}

fn time_sets(program: &Program, watched: &str) -> Duration {
    let (mut world, unrelated) = (world(program, Policy::Fair), Node::from_path("unrelated"));
    world.watch(Node::from_path(watched)).unwrap();
    timed(|| (0..CALLS as i64).for_each(|amount| world.set(black_box(unrelated), amount).unwrap()))
}
