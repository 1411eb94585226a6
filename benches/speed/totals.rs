//! What it costs to keep totals.

use std::cell::LazyCell;
use std::time::Duration;

use micromach::{Kind, Node, Policy, Program};

use crate::race::{Races, row};
use crate::{
    CROWD_STEPS, PEOPLE, POLICIES, VILLAGE_STEPS, compile, lazily, scenes, time_steps, timed, world,
};

const FIRINGS: u64 = 100_000;

pub fn run(races: &mut Races) {
    let (plain, counting) = (lazily(scenes::VILLAGE.into()), with_all_totals(scenes::VILLAGE.into()));
    for (name, policy) in POLICIES {
        races.run(
            row(format!("totals on every flow of the village, {name}"), "village", VILLAGE_STEPS)
                .at_most(1.3),
            || time_steps(world(&counting, policy), VILLAGE_STEPS),
            || time_steps(world(&plain, policy), VILLAGE_STEPS),
        );
    }
    let (plain, counting) = (lazily(scenes::CROWD.into()), with_all_totals(scenes::CROWD.into()));
    races.run(
        row("totals on every flow of the crowd", "crowd", CROWD_STEPS * PEOPLE / 10),
        || time_steps(world(&counting, Policy::Ordered), CROWD_STEPS / 10),
        || time_steps(world(&plain, Policy::Ordered), CROWD_STEPS / 10),
    );
    let (few, many) = (with_all_totals(shop_of(10)), with_all_totals(shop_of(1_000)));
    races.run(
        row("totals of a firing among 1,000 actions", "10 actions", FIRINGS),
        || time_firings(&many),
        || time_firings(&few),
    );
    let plain = lazily(shop_of(1_000));
    races.run(
        row("totals of a firing", "no totals", FIRINGS),
        || time_firings(&many),
        || time_firings(&plain),
    );
    races.run(
        row("totals of a step beside 1,000 actions", "no totals", FIRINGS),
        || time_steps(world(&many, Policy::Fair), FIRINGS),
        || time_steps(world(&plain, Policy::Fair), FIRINGS),
    );
}

fn with_all_totals(model: String) -> LazyCell<Program, impl FnOnce() -> Program> {
    LazyCell::new(move || {
        let program = compile(&model);
        let pools = program.nodes().filter(|node| matches!(node.kind(), Some(Kind::Pool | Kind::Delay)));
        program.with_totals(&pools.map(|node| node.handle()).collect::<Vec<_>>()).unwrap()
    })
}

fn shop_of(actions: u32) -> String {
    let buttons: String =
        (0..actions).map(|it| format!("user action buy{it} {{ gold -3-> drain }}\n")).collect();
    format!("pool gold at 1e12  auto source mine  mine --> gold\n{buttons}")
}

fn time_firings(program: &Program) -> Duration {
    let (mut world, buy) = (world(program, Policy::Fair), Node::from_path("buy5"));
    timed(|| (0..FIRINGS).for_each(|_| assert_eq!(world.fire(buy, 1).unwrap().count, 1)))
}
