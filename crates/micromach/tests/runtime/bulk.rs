//! Many firings in one call do what they would one by one.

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
    let firing = world.fire(world.program().find(path).unwrap(), times).unwrap();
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
fn on_random_models() {
    for_each_seed(150, Shape::varied, firings_agree);
    for_each_seed(30, |seed| Shape::varied(seed).with(Features::HUGE), firings_agree);
}

fn firings_agree(case: &Case) {
    const TIMES: u32 = 3_000;
    let policy = POLICIES[case.seed as usize % 2];
    let (mut bulk, mut player) = (case.world(policy), case.player());
    for _ in 0..4 {
        for action in player.actions(&bulk) {
            let Action::Fire(target, _) = action else {
                // Full pools let the firings go on.
                _ = if let Action::Set(pool, amount) = action {
                    Action::Set(pool, amount * 1_000)
                } else {
                    action
                }
                .apply(&mut bulk);
                continue;
            };
            let mut single = bulk.try_clone().unwrap();
            let Ok(firing) = bulk.fire(target, TIMES) else { continue };
            let count =
                (0..TIMES).take_while(|_| single.fire(target, 1).is_ok_and(|it| it.count == 1)).count();
            assert_eq!((firing.count, bulk.faults()), (count as u32, single.faults()), "{target:?}");
            assert_eq!(first_difference(&bulk, &single), None, "{target:?}");
            assert_eq!(bulk.state_hash(), single.state_hash(), "{target:?}");
        }
        bulk.step().unwrap();
    }
}
