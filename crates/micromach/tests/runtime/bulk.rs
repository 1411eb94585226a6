//! Many firings in one call do what they would one by one.

use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

use micromach::{EventKind, Faults, Options, Reason, World};
use micromach_testkit::{Action, Case, Features, Shape, compile, first_difference, for_each_seed};

use crate::support::{POLICIES, events};

const BILLION: u32 = 1_000_000_000;

fn start(text: &str) -> World {
    World::new(&compile(text), Options::default()).unwrap()
}

fn value(world: &World, path: &str) -> i64 {
    world.get(world.program().find(path).unwrap()).unwrap()
}

fn fire(world: &mut World, path: &str, times: u32) -> (u32, Option<Reason>) {
    let firing = world.fire(world.locate(path).unwrap(), times).unwrap();
    (firing.count, firing.refusal.map(|refusal| refusal.reason))
}

#[test]
fn a_shop_sells_until_the_gold_runs_out() {
    let mut world =
        start("pool gold at 2100000005  pool ore  user converter buy  gold -7-> buy  buy -2-> ore");
    assert_eq!(fire(&mut world, "buy", BILLION).0, 300_000_000);
    assert_eq!((value(&world, "gold"), value(&world, "ore")), (5, 600_000_000));
}

#[test]
fn an_end_stops_it_at_the_very_firing() {
    let mut world = start("pool ore  user source dig  dig -3-> ore  end rich : ore >= 1000000000 \"rich\"");
    assert_eq!(fire(&mut world, "dig", BILLION), (333_333_334, Some(Reason::Ended)));
}

#[test]
fn an_assertion_that_is_false_only_on_the_way_is_reported() {
    let mut world =
        start("pool ore  user source dig  dig --> ore  assert lucky : ore != 123456789 \"unlucky\"");
    assert_eq!(fire(&mut world, "dig", BILLION), (BILLION, None));
    assert_eq!(world.faults(), Faults::ASSERTION);
    assert_eq!(events(&mut world).len(), 1);
}

#[test]
fn watches_hear_of_the_last_value_and_every_act_is_counted() {
    let mut world = start("pool ore  user source dig  dig --> ore");
    ["ore", "dig"].into_iter().for_each(|path| world.watch(world.program().find(path).unwrap()).unwrap());
    assert_eq!(fire(&mut world, "dig", BILLION), (BILLION, None));
    let events = events(&mut world);
    let acts = events.iter().filter(|event| event.kind == EventKind::Acted).count() as u64;
    assert_eq!(acts + world.dropped_events(), u64::from(BILLION));
    assert!(matches!(events.last().unwrap().kind, EventKind::Changed { new: 1_000_000_000, .. }));
}

#[test]
fn in_an_instance_and_into_a_delay() {
    let mut world = start(
        "Farm(ref gold) { user instant converter sow  delay field by 100  gold -2-> sow  sow -3-> field }
         pool gold at 2000000000  pool farms of Farm(gold) at 3
         pool barn  farms.field -all-> barn",
    );
    assert_eq!(fire(&mut world, "farms[2].sow", u32::MAX), (BILLION, Some(Reason::Lacking)));
    (0..99).for_each(|_| world.step().unwrap());
    assert_eq!(value(&world, "barn"), 0);
    world.step().unwrap();
    assert_eq!(value(&world, "barn"), 3_000_000_000);
}

#[test]
fn through_a_gate() {
    let mut world = start("user source s  gate g  pool a  pool b  s --> g  g -3-> a  g -1-> b");
    assert_eq!(fire(&mut world, "s", BILLION), (BILLION, None));
    assert_eq!((value(&world, "a"), value(&world, "b")), (750_000_000, 250_000_000));
}

#[test]
fn a_look_that_fails_leaves_no_wrong_sum() {
    let mut world = start(
        "Mine(out level) { pool level at 3 }  pool mines of Mine at 2  pool bonus at 1 max 1  pool gold
         let power = sum(mines.level * bonus)
         user push any source dig  dig -1 + power-> gold  dig --> bonus  end poor : power < 0 \"poor\"",
    );
    assert_eq!(fire(&mut world, "dig", 5_000), (5_000, None));
    assert_eq!(value(&world, "gold"), 35_000);
}

#[test]
fn on_random_models() {
    let long_runs = AtomicUsize::new(0);
    let check = |case: &Case| _ = long_runs.fetch_add(firings_agree(case), Relaxed);
    for_each_seed(150, Shape::varied, check);
    for_each_seed(60, Shape::game, check);
    for_each_seed(30, |seed| Shape::varied(seed).with(Features::HUGE), check);
    assert!(long_runs.load(Relaxed) >= 20, "too few buttons fired for long enough to be taken in bulk");
}

/// Gives how many buttons fired every time.
fn firings_agree(case: &Case) -> usize {
    const TIMES: u32 = 3_000;
    let policy = POLICIES[case.seed as usize % 2];
    let (mut bulk, mut player, mut long_runs) = (case.world(policy), case.player(), 0);
    for _ in 0..4 {
        for action in player.actions(&bulk) {
            match action {
                Action::Fire(target, arguments, _) => {
                    let mut single = bulk.try_clone().unwrap();
                    let count = bulk.fire_with(target, &arguments, TIMES).map_or(0, |firing| firing.count);
                    let fires = |_: &u32| {
                        single.fire_with(target, &arguments, 1).is_ok_and(|firing| firing.count == 1)
                    };
                    let expected = (0..TIMES).take_while(fires).count() as u32;
                    assert_eq!((count, bulk.faults()), (expected, single.faults()), "{target:?}");
                    assert_eq!(first_difference(&bulk, &single), None, "{target:?}");
                    assert_eq!(bulk.state_hash(), single.state_hash(), "{target:?}");
                    long_runs += usize::from(count == TIMES);
                }
                // Full pools let the firings go on.
                Action::Set(pool, amount) => _ = bulk.set(pool, amount * 1_000),
                _ => _ = action.apply(&mut bulk),
            }
        }
        bulk.step().unwrap();
    }
    long_runs
}
