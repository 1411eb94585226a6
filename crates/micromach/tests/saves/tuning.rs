//! Which pools take a new `at`.

use micromach::{Options, World};

use crate::support::*;

#[test]
fn a_tuning_value_takes_its_new_at() {
    let mut world = start("pool price at 10");
    assert_eq!(change(&mut world, "pool price at 12"), ["retuned `price` from 10 to 12"]);
    assert_eq!(change(&mut world, "pool price at 15"), ["retuned `price` from 12 to 15"]);
}

#[test]
fn a_pool_that_the_game_changed_or_a_flow_touches_is_no_tuning_value() {
    let mut world = start("pool price at 10  pool gold at 10");
    world.set(node("price"), 11).unwrap();
    assert_eq!(
        change(&mut world, "pool price at 1  pool gold at 1  auto drain d  gold --> d"),
        ["added `d`"]
    );
    assert_eq!((get(&world, "price"), get(&world, "gold")), (11, 10));
}

#[test]
fn members_are_retuned_one_by_one() {
    let mut world = start("pool towers of T at 3  T { pool range at 5 }");
    world.set(world.locate("towers[2].range").unwrap(), 6).unwrap();
    let report = change(&mut world, "pool towers of T at 9  T { pool range at 8 }");
    assert_eq!(report, ["retuned `towers.range` from 5 to 8 (in 2 instances)"]);
    let mut ranges = [0; 3];
    assert_eq!(world.get_all(node("towers.range"), &mut ranges), Ok(3));
    assert_eq!(ranges, [8, 6, 8]);
}

#[test]
fn a_pool_that_the_game_has_set_or_added_to_stays_so_though_it_holds_its_first_amount() {
    let mut world = start("pool gems  pool keys at 2  pool fee max 5");
    world.add(node("gems"), 50).unwrap();
    world.add(node("gems"), -50).unwrap();
    world.set(node("keys"), 2).unwrap();
    world.set(node("fee"), 6).unwrap_err();
    for at in [3, 4] {
        change(&mut world, &format!("pool gems at {at}  pool keys at {at}  pool fee at {at}"));
        assert_eq!(["gems", "keys", "fee"].map(|path| get(&world, path)), [0, 2, at]);
    }
}

#[test]
fn a_pool_that_a_flow_once_touched_is_never_a_tuning_pool_again() {
    let mut world = start("pool gold at 5  drain d  pool ts of T  T { pool xp at 5 }");
    change(&mut world, "pool gold at 5  drain d  gold --> d  pool ts of T  T { pool xp at 5 }  ts.xp --> d");
    change(&mut world, "pool gold at 6  pool ts of T  T { pool xp at 6 }");
    world.spawn(node("ts"), 0).unwrap();
    change(&mut world, "");
    change(&mut world, "pool gold at 7  pool ts of T  T { pool xp at 7 }");
    assert_eq!((get(&world, "gold"), get(&world, "ts[1].xp")), (5, 6));
}

#[test]
fn only_a_constant_at_retunes() {
    let text = |at| format!("pool wave at 2  pool ts of T(wave) at 1  T(ref wave) {{ pool hp at {at} }}");
    let mut world = start(&text("(10 * wave)"));
    assert_eq!(change(&mut world, &text("(30 * wave)")), NOTHING);
    assert_eq!(change(&mut world, &text("7")), ["retuned `ts.hp` from 20 to 7 (in 1 instance)"]);
}

#[test]
fn the_mark_of_a_member_goes_with_its_instance() {
    let text = |at| format!("pool ts of T at 3  T {{ pool range at {at} }}");
    let mut world = start(&text(5));
    set(&mut world, "ts[3].range", 5);
    world.despawn(instance(&world, "ts[1]")).unwrap();
    set(&mut world, "ts", 40);
    change(&mut world, &text(8));
    assert_eq!(["ts[2].range", "ts[3].range", "ts[4].range"].map(|path| get(&world, path)), [8, 5, 8]);
}

#[test]
fn marks_go_through_snapshots_and_copies_and_a_reset_clears_them() {
    let text =
        |at| format!("pool gems at {at}  pool gold at {at}  pool ts of T at 2  T {{ pool xp at {at} }}");
    let retuned = |world: &World| {
        let mut copy = world.try_clone().unwrap();
        change(&mut copy, &text(9));
        ["gems", "gold", "ts[1].xp", "ts[2].xp"].map(|path| get(&copy, path))
    };
    let mut world = start(&format!("{}  drain d  gold --> d", text(1)));
    change(&mut world, &text(1));
    let before = snapshot(&world);
    ["gems", "ts[2].xp"].into_iter().for_each(|path| set(&mut world, path, 1));
    let mut other = World::new(world.program(), Options::default()).unwrap();
    other.restore(&snapshot(&world)).unwrap();
    assert_eq!(retuned(&other), [1, 1, 9, 1]);

    world.restore(&before).unwrap();
    assert_eq!(retuned(&world), [9, 1, 9, 9]);
    other.reset(0).unwrap();
    assert_eq!(retuned(&other), [9; 4]);
}

#[test]
fn marks_have_no_part_in_the_hash_and_take_a_bit_for_each_instance() {
    let members: String = (0..8).map(|index| format!("pool p{index} ")).collect();
    let mut world = start(&format!("pool gems  pool ts of T at 1  T {{ {members} }}"));
    let hash = world.state_hash();
    ["gems", "ts[1].p7"].into_iter().for_each(|path| set(&mut world, path, 0));
    assert_eq!(world.state_hash(), hash);

    let size = world.snapshot_size();
    set(&mut world, "ts", 2);
    // Its serial, its tag and eight amounts; a byte of requests; and a byte of marks.
    assert_eq!(world.snapshot_size() - size, 10 * 8 + 1 + 1);
}
