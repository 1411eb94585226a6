//! What is kept when the model changes. Each test goes by reload and by load, which must agree.

use micromach::{ChangeKind, Error, Options, Policy, Source, World};

use crate::support::*;

const NOTHING: [&str; 0] = [];

#[test]
fn the_same_model_keeps_everything_and_reports_nothing() {
    let mut world = busy_world();
    let before = world.save();
    assert_eq!(change(&mut world, EVERY_KIND), NOTHING);
    assert_eq!(world.save(), before);
}

#[test]
fn a_new_rate_applies_to_the_amounts_so_far() {
    let mut world = after(2, "auto source mine  pool gold  mine -3-> gold");
    assert_eq!(change(&mut world, "pool gold  auto source mine  mine -10-> gold"), NOTHING);
    assert_eq!(next_values(&mut world, "gold", 2), [16, 26]);
    assert_eq!(world.step_number(), 4);
}

#[test]
fn a_load_brings_the_seed_policy_and_budget_but_not_the_event_capacity() {
    let program = compile("pool gold");
    let options = Options::default().seed(9).policy(Policy::Ordered).memory_budget(5000);
    let save = World::new(&program, options).unwrap().save().unwrap();
    let mut world = World::new(&program, Options::default().event_capacity(3)).unwrap();
    world.load(&save).unwrap();
    assert_eq!(world.options(), options.event_capacity(3));
}

#[test]
fn new_nodes_start_from_their_at() {
    let mut world = after(3, "pool gold");
    let report = change(&mut world, "pool gold  pool wood at 4  start source gift  gift -5-> gold");
    assert_eq!(report, ["added `wood`, which holds 4", "added `gift`"]);
    assert_eq!(next_values(&mut world, "gold", 2), [5, 5]);
}

#[test]
fn a_start_node_acts_once_however_often_the_model_changes() {
    let text = "pool gold  start source gift  gift -5-> gold";
    let mut world = start(text);
    for _ in 0..3 {
        change(&mut world, text);
        assert_eq!(next_values(&mut world, "gold", 1), [5]);
    }
}

#[test]
fn what_is_gone_is_reported_with_what_it_held() {
    let mut world = after(
        1,
        "pool gold at 7  auto converter smith  delay cart  pool towers of T at 2  T { pool xp at 3  pool idle }
         gold -2-> smith  smith --> cart",
    );
    let expected = [
        "dropped `towers`, which held 2 instances",
        "dropped `gold`, which held 5",
        "dropped `smith`, which held 1 waiting delivery",
        "dropped `cart`, which held 0",
        "dropped `towers.xp`, which held 6 (in 2 instances)",
    ];
    let (mut report, mut expected) = (change(&mut world, ""), expected);
    report.sort();
    expected.sort();
    assert_eq!(report, expected);
}

#[test]
fn a_node_that_changes_kind_starts_again() {
    let mut world = start("pool store at 7");
    let report = change(&mut world, "delay store");
    assert_eq!(report, ["dropped `store`, which held 7", "added `store`, which holds 0"]);
}

#[test]
fn was_renames_a_pool_and_may_stay_in_the_text() {
    let mut world = after(2, "auto source mine  pool gold  mine -3-> gold");
    let renamed = "auto source mine  pool coins was gold  mine -3-> coins";
    assert_eq!(change(&mut world, renamed), ["renamed `gold` to `coins`"]);
    assert_eq!(change(&mut world, renamed), NOTHING);
    assert_eq!(get(&world, "coins"), 6);
}

#[test]
fn the_same_path_beats_was() {
    let mut world = start("pool gold at 5");
    let report = change(&mut world, "pool coins was gold  pool gold at 5");
    assert_eq!(report, ["added `coins`, which holds 0"]);

    world.set(node("coins"), 2).unwrap();
    assert_eq!(change(&mut world, "pool coins was gold"), ["dropped `gold`, which held 5"]);
    assert_eq!(get(&world, "coins"), 2);
}

#[test]
fn a_rename_never_doubles_an_amount() {
    let mut world = start("pool gold");
    world.set(node("gold"), 5).unwrap();
    change(&mut world, "pool coins was gold  pool cash was gold");
    assert_eq!((get(&world, "coins"), get(&world, "cash")), (5, 0));
}

#[test]
fn was_renames_an_instance_pool_and_its_members() {
    let mut world = start("pool towers of T at 2  T { pool xp }");
    world.set(world.locate("towers[2].xp").unwrap(), 9).unwrap();
    let report = change(&mut world, "pool forts of T was towers  T { pool skill was xp }");
    assert_eq!(report, ["renamed `towers` to `forts`", "renamed `towers.xp` to `forts.skill`"]);
    assert_eq!((get(&world, "forts[1].skill"), get(&world, "forts[2].skill")), (0, 9));
}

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
fn an_amount_above_its_new_max_is_kept() {
    let mut world = after(4, "auto source mine  pool gold  mine -3-> gold");
    let report = change(&mut world, "auto source mine  pool gold max 5  mine -3-> gold");
    assert_eq!(report, ["`gold` keeps 12, above its max of 5"]);
    assert_eq!(next_values(&mut world, "gold", 1), [12]);
}

#[test]
fn instances_above_a_new_max_are_kept() {
    let mut world = start("pool towers of T at 3  T { pool xp }");
    let report = change(&mut world, "pool towers of T max 1  T { pool xp }");
    assert_eq!(report, ["`towers` keeps 3, above its max of 1"]);
    assert_eq!(world.instances(node("towers")).unwrap().len(), 3);
}

#[test]
fn what_is_in_transit_waits_no_longer_than_the_new_by() {
    let text = |by| format!("start source s  delay d by {by}  pool out_  s -7-> d  d -all-> out_");
    let arrival = |by| {
        let mut world = after(2, &text(5));
        change(&mut world, &text(by));
        3 + next_values(&mut world, "out_", 9).iter().position(|&amount| amount == 7).unwrap()
    };
    assert_eq!([9, 5, 4, 3, 2, 1].map(arrival), [6, 6, 6, 5, 4, 3]);
}

#[test]
fn a_gate_keeps_its_place_only_while_its_targets_stay() {
    let head = "auto source s  gate g  s --> g  pool a  pool c";
    let next_served = |outputs: &str| {
        let mut world = after(1, &format!("{head}  pool b  g --> a  g --> b  g --> c"));
        change(&mut world, &format!("{head}  {outputs}"));
        run(&mut world, 1);
        get(&world, "a")
    };
    assert_eq!(next_served("pool b  g -2-> a  g -2-> b  g --> c"), 1);
    assert_eq!(next_served("pool x was b  g --> a  g --> x  g --> c"), 1);
    assert_eq!(next_served("pool b  g --> a  g --> c  g --> b"), 2);
    assert_eq!(next_served("pool b  g --> a  g --> b"), 2);
}

#[test]
fn a_remainder_follows_its_label_or_else_its_ends() {
    let gained = |old: &str, new: &str| {
        let mut world = after(1, &format!("auto source s  pool a  pool b  {old}"));
        change(&mut world, &format!("auto source s  {new}"));
        run(&mut world, 1);
        get(&world, "b")
    };
    assert_eq!(gained("f: s -carry 0.5-> a", "pool b  f: s -carry 0.5-> b"), 1);
    assert_eq!(gained("f: s -carry 0.5-> b", "pool b  g: s -carry 0.5-> b"), 0);
    assert_eq!(gained("s -carry 0.5-> b", "pool a  pool b  s --> a  s -carry 0.5-> b"), 1);
    assert_eq!(gained("s -carry 0.5-> b", "pool b  s -0-> b  s -carry 0.5-> b"), 0);

    let mut world = after(1, "auto source s  pool a  s -carry 0.5-> a");
    change(&mut world, "auto source t was s  pool b was a  t -carry 0.5-> b");
    assert_eq!(next_values(&mut world, "b", 1), [1]);
}

#[test]
fn waiting_requests_carry_over() {
    let old = "start source bell  source triggered  user source pressed  pool a  pool b  pool c  pool pay at 1
               auto converter smith  bell .*.> triggered  triggered --> a  pressed --> b  pay --> smith  smith --> c";
    let mut world = after(1, old);
    world.activate(node("pressed")).unwrap();
    change(&mut world, &old.replace("bell .*.> triggered", ""));
    run(&mut world, 1);
    assert_eq!(["a", "b", "c"].map(|path| get(&world, path)), [1, 1, 1]);
}

#[test]
fn a_delivery_that_cannot_be_kept_is_reported() {
    let text = "pool gold at 1  pool swords  auto converter smith  gold --> smith  smith --> swords";
    let mut world = after(1, text);
    let report = change(&mut world, &text.replace("auto", "auto instant"));
    assert_eq!(report, ["dropped 1 waiting delivery of `smith`"]);
}

#[test]
fn instances_keep_their_numbers_and_no_number_is_used_again() {
    let mut world = start("pool towers of T at 3  T { pool xp }");
    world.despawn(instance(&world, "towers[3]")).unwrap();
    world.despawn(instance(&world, "towers[1]")).unwrap();
    let report = change(&mut world, "pool towers of T  T { pool hp at 4  pool xp }");
    assert_eq!(report, ["added `towers.hp`, which holds 4 (in 1 instance)"]);
    world.spawn(node("towers"), 0).unwrap();
    let numbers: Vec<_> =
        world.instances(node("towers")).unwrap().map(|it| world.instance_number(it).unwrap()).collect();
    assert_eq!(numbers, [2, 4]);
}

#[test]
fn an_instance_pool_of_another_definition_starts_again() {
    let mut world = start("pool towers of T at 3  T { pool xp }");
    let report = change(&mut world, "pool towers of Fort at 1  Fort { pool xp }");
    assert_eq!(
        report,
        ["dropped `towers`, which held 3 instances", "added `towers`, which holds 1 instance"]
    );
}

#[test]
fn a_new_nested_pool_begins_in_every_instance() {
    let mut world = start("pool camps of Camp at 2  Camp { pool gold }");
    change(&mut world, "pool camps of Camp  Camp { pool gold  pool men of Man at 3 }  Man { pool hp at 7 }");
    assert_eq!(world.instances(node("camps.men")).unwrap().len(), 6);
    assert_eq!(get(&world, "camps[2].men[3].hp"), 7);
}

#[test]
fn a_new_member_computes_its_at_from_the_state_that_is_kept() {
    let mut world =
        after(4, "auto source s  pool wave  s --> wave  pool creeps of C at 1  C { pool self at 1 }");
    change(
        &mut world,
        "auto source s  pool wave  s --> wave  pool creeps of C(wave)
         C(ref wave) { pool self at 1  pool hp at (10 * wave)  pool shield at (10 * wave) max 25 }",
    );
    assert_eq!((get(&world, "creeps[1].hp"), get(&world, "creeps[1].shield")), (40, 25));
}

#[test]
fn declared_instances_are_carried_by_path() {
    let bird = "Bird { pool fed  auto source s  s --> fed }";
    let mut world = after(2, &format!("{bird}  Bird a  Bird b"));
    change(&mut world, &format!("{bird}  Bird c  Bird b"));
    assert_eq!((get(&world, "b.fed"), get(&world, "c.fed")), (2, 0));
}

#[test]
fn an_edit_in_one_corner_leaves_the_dice_elsewhere() {
    let text = "auto source s  pool luck  s -1000 dice-> luck";
    let (mut whole, mut edited) = (after(3, text), after(3, text));
    change(&mut edited, &format!("auto source t  pool other  t -6 dice-> other  {text}"));
    assert_eq!(next_values(&mut edited, "luck", 20), next_values(&mut whole, "luck", 20));
}

#[test]
fn a_report_can_be_read_without_its_words() {
    let mut world = start("pool a at 1  pool b at 2  pool c at 3  pool d  pool ts of T at 2  T { }");
    world.set(node("d"), 4).unwrap();
    let new = compile("pool x was b at 2  pool c at 30  pool d max 1  pool ts of T  T { pool e at 5 }");
    let report = migrate(&mut world, &new);
    let changes = report.changes().iter();
    let found: Vec<_> =
        changes.map(|it| (it.kind(), it.path(), it.old_path(), it.amount(), it.instances())).collect();
    let expected = [
        (ChangeKind::Dropped, "a", None, 1, None),
        (ChangeKind::Renamed, "x", Some("b"), 2, None),
        (ChangeKind::Retuned, "c", None, 30, None),
        (ChangeKind::AboveMax, "d", None, 4, None),
        (ChangeKind::Added, "ts.e", None, 10, Some(2)),
    ];
    assert_eq!(found, expected);
}

#[test]
fn a_migration_over_the_budget_changes_nothing() {
    let options = Options::default().memory_budget(2000);
    let mut world = World::new(&compile("pool ts of T at 50  T { pool a }"), options).unwrap();
    let before = (world.save(), world.program().fingerprint());
    for text in [
        "pool ts of T  T { pool a  delay wide by 9 }",
        "pool ts of T  T { pool a }  pool more of T at 1e15",
        "pool ts of T  T { pool n at 9  pool us of U(n) at 1 }  U(ref n) { pool vs of V at (n) }  V { }",
    ] {
        assert_eq!(world.reload(&compile(text)), Err(Error::OverBudget { budget: 2000 }), "{text}");
        assert_eq!((world.save(), world.program().fingerprint()), before);
    }
    assert_eq!(event_kinds(&mut world).len(), 50);
}

#[test]
fn an_amendment_that_does_not_compile_leaves_the_program_to_amend_again() {
    let mut world = after(2, "auto source mine  pool gold  dig: mine -3-> gold");
    let errors = world.program().amend(&[Source::new("fix.mm", "dig: mine -5-> glod")]).unwrap_err();
    assert!(errors.to_string().contains("`glod`"), "{errors}");
    assert_eq!(next_values(&mut world, "gold", 1), [9]);

    let amended = world.program().amend(&[Source::new("fix.mm", "dig: mine -5-> gold")]).unwrap();
    migrate(&mut world, &amended);
    assert_eq!(next_values(&mut world, "gold", 1), [14]);
}

#[test]
fn a_program_compiled_on_another_thread_is_swapped_in_between_frames() {
    let mut world = start("auto source mine  pool gold  dig: mine --> gold");
    let old = world.program().clone();
    let compiler = std::thread::spawn(move || old.amend(&[Source::new("fix.mm", "dig: mine -100-> gold")]));
    run(&mut world, 50);
    world.reload(&compiler.join().unwrap().unwrap()).unwrap();
    assert_eq!(next_values(&mut world, "gold", 1), [150]);
}
