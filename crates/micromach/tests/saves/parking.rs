//! State for which a model has no place.

use micromach::ChangeKind;

use crate::support::*;

const RICH: &str =
    "pool gold  pool relics  Shop cafe  Shop { pool till at 4  pool tips at 1 }  pool cafe2 at 9";

fn rich_under(text: &str) -> micromach::World {
    let mut world = start(RICH);
    set(&mut world, "relics", 2);
    change(&mut world, text);
    world
}

#[test]
fn it_is_reported_once_goes_along_and_comes_back() {
    let mut world = start("pool gold  pool relics");
    set(&mut world, "relics", 2);
    let report = migrate(&mut world, &compile("pool gold"));
    assert_eq!(report.to_string(), "parked `relics`, which held 2");
    assert_eq!(change(&mut world, "pool gold"), NOTHING);
    assert_eq!(world.parked().next().unwrap().to_string(), "`relics` holds 2");

    let report = migrate(&mut world, &compile("pool gold  pool relics at 9"));
    assert_eq!((report.changes()[0].kind(), report.changes()[0].amount()), (ChangeKind::Returned, 2));
    assert_eq!((get(&world, "relics"), parked(&world)), (2, vec![]));
}

#[test]
fn a_node_that_holds_nothing_now_parks_what_it_held() {
    let mut world = rich_under(&RICH.replace("pool relics", "source relics"));
    assert_eq!(parked(&world), [("relics", 2)]);
    change(&mut world, &RICH.replace("pool relics", "delay relics"));
    assert_eq!(get(&world, "relics"), 2);
}

#[test]
fn it_has_no_part_in_the_hash_or_the_budget() {
    assert_eq!(rich_under("pool gold").state_hash(), start("pool gold").state_hash());
    let save = rich_under("pool gold").save().unwrap();
    assert!(micromach::World::from_save_with_budget(&compile("pool gold"), &save, 0, 9).is_ok());
}

#[test]
fn the_game_forgets_a_path_with_all_that_lies_within_it() {
    let mut world = rich_under("pool gold");
    assert_eq!(parked(&world), [("cafe.till", 4), ("cafe.tips", 1), ("cafe2", 9), ("relics", 2)]);
    assert_eq!(
        ["caf", "", "gold", "cafe.", "cafe", "cafe"].map(|path| world.forget(path)),
        [false, false, false, false, true, false]
    );
    assert_eq!(parked(&through_a_save(&world, world.program()).0), [("cafe2", 9), ("relics", 2)]);
    assert!(world.forget("relics") && world.forget("cafe2"));
    assert_eq!(world.save(), start("pool gold").save());

    let mut world = rich_under("pool gold");
    world.forget_all();
    change(&mut world, RICH);
    assert_eq!(get(&world, "relics"), 0);
}

#[test]
fn a_mistyped_was_leaves_the_amount_to_be_paid_out() {
    let mut world = rich_under(&RICH.replace("pool relics", "pool bones was rellics"));
    assert_eq!(parked(&world), [("relics", 2)]);
    assert_eq!(change(&mut world, &RICH.replace("pool relics", "pool bones was relics")), NOTHING);
    assert_eq!(parked(&world), [("relics", 2)]);
}

#[test]
fn a_parked_tuning_pool_comes_back_as_one_but_never_empty() {
    for (at, expected) in [("at 6", 6), ("", 4)] {
        let (mut world, edited) = (rich_under("pool gold"), RICH.replace("at 4", at));
        for _ in 0..2 {
            change(&mut world, &edited);
            assert_eq!(get(&world, "cafe.till"), expected);
        }
    }
}

#[test]
fn time_stands_still_for_a_parked_delay_and_gate() {
    let text = "start source s  delay d by 4  gate g  pool a  drain b  s -3-> d  d -1-> g  g --> b  g --> a";
    let later = text.replace("start source", "source");
    for steps in [2, 5] {
        let (mut whole, mut world) = (after(steps, text), after(steps, text));
        change(&mut world, "pool a");
        run(&mut world, 7);
        change(&mut world, &later);
        assert_eq!(next_values(&mut world, "a", 6), next_values(&mut whole, "a", 6));
    }
}

#[test]
fn a_member_comes_back_to_the_instances_that_still_live() {
    let text = "pool wave at 7  pool ts of T(wave) at 3  T(ref wave) { pool xp at wave }";
    let mut world = start(text);
    (1..=3).for_each(|tower| set(&mut world, &format!("ts[{tower}].xp"), tower));
    change(&mut world, "pool wave at 7  pool ts of T  T { }");
    world.despawn(instance(&world, "ts[1]")).unwrap();
    world.spawn(node("ts"), 0).unwrap();
    let expected = [
        "brought back `ts.xp`, with 5 (in 2 instances)",
        "dropped 1 of `ts.xp`, whose instances have ended (in 1 instance)",
    ];
    assert_eq!(change(&mut world, text), expected);
    assert_eq!(["ts[2].xp", "ts[3].xp", "ts[4].xp"].map(|path| get(&world, path)), [2, 3, 7]);
}

#[test]
fn a_nested_pool_comes_back_to_the_instances_that_still_live() {
    let text = "pool camps of Camp at 2  Camp { pool men of Man at 1 }  Man { pool hp at 5 }";
    let mut world = start(text);
    set(&mut world, "camps[2].men", 2);
    set(&mut world, "camps[2].men[2].hp", 9);
    change(&mut world, "pool camps of Camp  Camp { }");
    world.despawn(instance(&world, "camps[1]")).unwrap();
    world.spawn(node("camps"), 0).unwrap();
    change(&mut world, "");
    change(&mut world, text);
    let paths = ["camps[2].men", "camps[2].men[2].hp", "camps[3].men", "camps[3].men[1].hp"];
    assert_eq!(paths.map(|path| get(&world, path)), [2, 9, 1, 5]);
}

#[test]
fn a_declared_instance_and_an_instance_pool_of_one_name_do_not_mix() {
    let (declared, pool) = ("Shop { pool till }  Shop cafe", "Shop { pool till }  pool cafe of Shop at 1");
    let mut world = start(declared);
    set(&mut world, "cafe.till", 5);
    change(&mut world, pool);
    set(&mut world, "cafe[1].till", 6);
    change(&mut world, declared);
    assert_eq!(get(&world, "cafe.till"), 5);
    change(&mut world, pool);
    assert_eq!(get(&world, "cafe[1].till"), 6);
}

#[test]
fn a_start_pool_that_comes_back_is_not_new() {
    let text = "source s  start pool gift  s -5-> gift";
    let mut world = after(1, text);
    change(&mut world, "");
    change(&mut world, text);
    assert_eq!(next_values(&mut world, "gift", 1), [5]);
}

#[test]
fn a_copy_has_it_a_restore_leaves_it_a_load_replaces_it_and_a_reset_clears_it() {
    let mut world = world_with_much_parked();
    let (mut copy, frame, count) = (world.try_clone().unwrap(), snapshot(&world), world.parked().len());
    assert_eq!(copy.save(), world.save());

    assert!(world.forget("cart"));
    assert_eq!(allocation_counter::measure(|| world.restore(&frame).unwrap()).count_total, 0);
    assert_eq!((world.parked().len(), copy.parked().len()), (count - 1, count));
    copy.load(&world.save().unwrap()).unwrap();
    assert_eq!(parked(&copy), parked(&world));
    world.reset(0).unwrap();
    assert_eq!(parked(&world), []);
}

#[test]
fn a_pool_that_comes_back_never_shares_its_handles_with_another() {
    let (kept, gone) = ("pool bs of T at 1  T { }", "pool xs of T at 1");
    let mut world = start(&format!("{gone}  {kept}"));
    change(&mut world, kept);
    world.restore(&snapshot(&start(kept))).unwrap();
    change(&mut world, &format!("{gone}  {kept}"));
    assert_ne!(instance(&world, "xs[1]"), instance(&world, "bs[1]"));
}
