//! Actions and timers: counts of successes, and requests that wait.

use micromach::World;

use crate::support::*;

const CHEST: &str = "pool loot  user action open { set loot = 1..1000000 }";

fn next_loot(world: &mut World) -> i64 {
    fire(world, "open");
    get(world, "loot")
}

fn third_chest() -> (World, i64) {
    let mut world = start(CHEST);
    let (first, second) = (next_loot(&mut world), next_loot(&mut world));
    let third = next_loot(&mut world.try_clone().unwrap());
    assert!(third != first && third != second);
    (world, third)
}

#[test]
fn neither_a_load_nor_a_rewind_rerolls() {
    let (mut world, third) = third_chest();
    let (save, frame) = (world.save().unwrap(), snapshot(&world));
    let mut other = start(CHEST);
    other.load(&save).unwrap();
    assert_eq!([next_loot(&mut other), next_loot(&mut world)], [third; 2]);
    world.restore(&frame).unwrap();
    assert_eq!(next_loot(&mut world), third);
}

#[test]
fn the_count_is_parked_and_comes_back() {
    let (mut world, third) = third_chest();
    let expected = ["parked `open`, which held 2 successes", "added `open`, which holds 0"];
    assert_eq!(change(&mut world, "pool loot  pool open"), expected);
    assert_eq!(parked(&world), [("open", 2)]);
    let expected = ["parked `open`, which held 0", "brought back `open`, with 2 successes"];
    assert_eq!(change(&mut world, CHEST), expected);
    assert_eq!(next_loot(&mut world), third);
}

#[test]
fn the_count_follows_a_move_and_stays_with_each_instance() {
    let mut world = start("pool ts of T at 2  T { pool n  user action hit { source --> n } }");
    (0..3).for_each(|_| fire(&mut world, "ts[2].hit"));
    let later = "pool ts of T  T { pool n  user action strike { source --> n }  moved hit to strike }";
    assert_eq!(change(&mut world, later), ["renamed `ts.hit` to `ts.strike`"]);
    world.despawn(instance(&world, "ts[1]")).unwrap();
    let lines = change(&mut world, "pool ts of T  T { pool n }");
    assert_eq!(lines, ["parked `ts.strike`, which held 3 successes (in 1 instance)"]);
}

#[test]
fn an_action_that_never_succeeded_has_nothing_to_park() {
    let mut world = start(CHEST);
    assert_eq!(change(&mut world, "pool loot"), ["dropped `open`"]);
    assert_eq!(change(&mut world, CHEST), ["added `open`"]);
}

#[test]
fn a_start_action_runs_once_whatever_the_model_goes_through() {
    let text = "pool gems  start action gift { source -5-> gems }";
    let mut world = after(1, "pool gems  start source gift  gift -5-> gems");
    change(&mut world, text);
    assert_eq!(next_values(&mut world, "gems", 1), [5]);

    let mut world = start("pool gems");
    for version in [text, text, "", text] {
        change(&mut world, version);
        run(&mut world, 1);
    }
    assert_eq!(get(&world, "gems"), 5);
}

#[test]
fn requests_wait_for_an_action_unless_it_has_parameters_now() {
    let text =
        "pool n  user action a { source --> n }  action b { source -10-> n }  start action c { }  c .*.> b";
    let mut world = after(1, text);
    world.activate(node("a")).unwrap();
    let mut other = world.try_clone().unwrap();
    assert_eq!(change(&mut world, text), NOTHING);
    assert_eq!(next_values(&mut world, "n", 2), [11, 11]);

    let later =
        "pool n  user action a(k in 1..2) { source -k-> n }  action b(k in 1..2) { }  start action c { }";
    assert_eq!(
        change(&mut other, later),
        ["dropped 1 waiting request of `a`", "dropped 1 waiting request of `b`"]
    );
    assert_eq!(next_values(&mut other, "n", 1), [0]);
}

#[test]
fn a_pool_that_an_action_touches_is_no_tuning_pool() {
    let text = "pool a at 1  pool b at 1  pool c at 1  pool read at 1  pool ts of T at 1  T { pool hp at 1 }
                user action go { a -read-> drain  set b = 2  reset c, ts }";
    let mut world = start(text);
    let lines = change(&mut world, &text.replace("at 1", "at 2"));
    assert_eq!(lines, ["retuned `read` from 1 to 2", "retuned `ts.hp` from 1 to 2 (in 1 instance)"]);
}

#[test]
fn a_timer_is_saved_as_its_pool() {
    let text = "timer a at 9  timer b at 5  pool ts of T at 1  T { timer self at 4 }";
    let mut world = after(2, text);
    assert_eq!(change(&mut world, &text.replace("at 9", "at 30")), NOTHING);
    let expected = ["parked `b`, which held 3", "added `c`, which holds 2"];
    assert_eq!(change(&mut world, &text.replace("timer a", "pool a").replace("b at 5", "c at 2")), expected);
    assert_eq!((next_values(&mut world, "ts", 2), get(&world, "a")), (vec![1, 0], 7));
    assert_eq!(change(&mut world, text), ["parked `c`, which held 0", "brought back `b`, with 3"]);
    assert_eq!(next_values(&mut world, "b", 2), [2, 1]);
}
