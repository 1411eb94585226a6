//! A pool, instance pool, delay or gate that becomes another of those.

use micromach::{Error, EventKind};

use crate::support::*;

const KINDS: [&str; 4] = ["pool x", "pool x of T", "delay x by 9", "gate x"];

#[test]
fn each_kind_keeps_all_that_any_other_held() {
    for (old, new) in KINDS.iter().flat_map(|old| KINDS.map(|new| (old, new))) {
        let mut world = start("pool x at 7  drain d  x --> d");
        for kind in [old, new] {
            change(&mut world, &format!("{kind}  T {{ }}"));
        }
        assert_eq!(get(&world, "x"), 7, "from `{old}` to `{new}`");
    }
}

#[test]
fn a_new_delay_holds_it_as_ripe_and_a_new_gate_hands_it_on() {
    for kind in ["delay x by 9  x -all-> y", "gate x  x --> y"] {
        let mut world = after(1, "start source s  delay x by 5  pool y  s -7-> x");
        change(&mut world, "pool x  pool y");
        change(&mut world, &format!("pool y  {kind}"));
        assert_eq!(next_values(&mut world, "y", 1), [7], "{kind}");
    }
}

#[test]
fn a_new_instance_pool_begins_that_many_instances() {
    let mut world = start("pool farms at 3");
    let report = change(&mut world, "pool farms of Farm at 9  Farm { pool crop at 2 }");
    assert_eq!(report, ["`farms` was a pool, and keeps 3 as an instance pool"]);
    assert_eq!((get(&world, "farms[3].crop"), event_kinds(&mut world)), (2, vec![EventKind::Began; 3]));
}

#[test]
fn a_member_that_becomes_an_instance_pool_begins_each_instances_own_count() {
    let mut world = start("pool camps of Camp at 2  Camp { pool men at 1 }");
    set(&mut world, "camps[2].men", 3);
    change(&mut world, "pool camps of Camp  Camp { pool men of Man }  Man { pool hp at 5 }");
    assert_eq!(
        ["camps[1].men", "camps[2].men", "camps[2].men[3].hp"].map(|path| get(&world, path)),
        [1, 3, 5]
    );
}

#[test]
fn a_former_instance_pool_keeps_its_count_and_is_no_tuning_pool() {
    let mut world = start("pool farms of Farm at 3  Farm { pool crop at 2 }");
    let expected = [
        "parked `farms.crop`, which held 6 (in 3 instances)",
        "`farms` was an instance pool, and keeps 3 as a pool",
    ];
    events(&mut world);
    assert_eq!(change(&mut world, "pool farms at 1"), expected);
    assert_eq!(event_kinds(&mut world), [EventKind::Ended; 3]);
    assert_eq!(change(&mut world, "pool farms at 2"), NOTHING);
    assert_eq!((get(&world, "farms"), parked(&world)), (3, vec![("farms", 0), ("farms.crop", 6)]));
}

/// Without its definition, `of Farm` names a unit, and the pool is a plain one.
#[test]
fn the_instances_return_with_their_definition_as_far_as_the_count_goes() {
    let whole = "pool farms of Farm at 3  Farm { pool crop }";
    let returned = |count| {
        let mut world = start(whole);
        (1..=3).for_each(|farm| set(&mut world, &format!("farms[{farm}].crop"), 10 * farm));
        change(&mut world, "pool farms of Farm at 3");
        set(&mut world, "farms", count);
        let (report, mut crops) = (change(&mut world, whole), vec![0; count as usize]);
        world.get_all(node("farms.crop"), &mut crops).unwrap();
        assert_eq!(parked(&world), []);
        (crops, report)
    };
    assert_eq!(returned(3).0, [10, 20, 30]);
    assert_eq!(returned(5).0, [10, 20, 30, 0, 0]);
    let (crops, report) = returned(2);
    let expected = [
        "`farms` was a pool, and keeps 2 as an instance pool",
        "dropped 1 instance of `farms`",
        "brought back `farms.crop`, with 50 (in 2 instances)",
        "dropped 10 of `farms.crop`, whose instances have ended (in 1 instance)",
    ];
    assert_eq!((crops, report), (vec![20, 30], expected.map(String::from).into()));
}

#[test]
fn a_debt_that_the_new_kind_cannot_hold_is_reported() {
    for kind in &KINDS[1..] {
        let mut world = start("pool x at -4 min -9");
        let report = change(&mut world, &format!("{kind}  T {{ }}"));
        assert_eq!((get(&world, "x"), &*report[1]), (0, "dropped -4 of `x`, which cannot hold less than 0"));
    }
}

#[test]
fn more_instances_than_the_budget_holds_change_nothing() {
    let mut world = start("pool x at 1e15");
    assert_eq!(world.reload(&compile("pool x of T  T { }")), Err(Error::OverBudget { budget: 1 << 30 }));
    assert_eq!(get(&world, "x"), 1_000_000_000_000_000);
}

#[test]
fn a_request_outlasts_a_change_of_kind() {
    let mut world = start("user pool x  pool y at 5  y --> x");
    world.activate(node("x")).unwrap();
    change(&mut world, "user drain x  pool y  y --> x");
    assert_eq!(next_values(&mut world, "y", 2), [4, 4]);
}
