//! "Buy max", and "affordable in".

use std::hint::black_box;
use std::time::Duration;

use micromach::{Node, Policy, Program, Source, Wait, World};

use crate::race::{Races, row};
use crate::{MILLION, lazily, scenes, timed, world};

const CALLS: u64 = 10_000;
const MONTH: u64 = 155_520_000;
const WARES: &str = "ware,price,growth\nseed,15,0%\nfarm,70,15%\n";

/// Each is the button `buy.seed`, at a price of 15.
const SHOPS: [(&str, &str); 3] = [
    ("a converter", "user converter buy[ware]  gold -ware.price-> buy[ware]  buy[ware] --> owned[ware]"),
    ("an action", "user action buy[ware] { gold -ware.price-> drain  source --> owned[ware] }"),
    (
        "an action that grows by 0%",
        "user action buy[ware] {
           gold -ceil(ware.price * (1 + ware.growth) ^ owned[ware])-> drain  source --> owned[ware]
         }",
    ),
];

pub fn run(races: &mut Races) {
    let (buy, gold, million) = (Node::from_path("buy.seed"), Node::from_path("gold"), MILLION as u32);
    for (name, button) in SHOPS {
        let one_firing =
            || time_calls(button, |world| assert_eq!(world.fire(black_box(buy), 1).unwrap().count, 1));
        races.run(
            row(format!("buy-max of a million, {name}"), "one firing", CALLS).at_most(10.0),
            || {
                time_calls(button, |world| {
                    assert_eq!(world.count_firings(black_box(buy), &[], u32::MAX), Ok(million))
                })
            },
            one_firing,
        );
        let buy_all = |world: &mut World| {
            assert_eq!(world.fire(black_box(buy), u32::MAX).unwrap().count, million);
            world.add(gold, 15 * i64::from(million)).unwrap();
        };
        races.run(
            row(format!("buying a million, {name}"), "one firing", CALLS).at_most(10.0),
            || time_calls(button, buy_all),
            one_firing,
        );
    }

    let idle = lazily(format!("{}  user action buy {{ cookies -1e15-> drain }}", scenes::IDLE));
    let time_month = |call: &dyn Fn(&mut World)| {
        let mut world = world(&idle, Policy::Fair);
        timed(|| call(&mut world))
    };
    let wait = |world: &mut World| world.steps_until(Node::from_path("buy"), &[], MONTH, u64::MAX);
    races.run(
        row("waiting 30 days in the idle scene", "advance", 1),
        || time_month(&|world| assert_eq!(wait(world), Ok(Wait::MoreThan(MONTH)))),
        || time_month(&|world| assert_eq!(world.advance(MONTH, u64::MAX), Ok(MONTH))),
    );
}

/// Times calls on a shop with gold for a million seeds.
fn time_calls(button: &str, call: impl Fn(&mut World)) -> Duration {
    let text = format!(
        "table wares = \"wares.csv\"  pool gold at 15000007  for ware in wares {{ pool owned[ware]  {button} }}"
    );
    let program =
        Program::compile(&[Source::new("shop.mm", &text), Source::new("wares.csv", WARES)]).unwrap();
    let mut world = world(&program, Policy::Fair);
    call(&mut world);
    timed(|| (0..CALLS).for_each(|_| call(&mut world)))
}
