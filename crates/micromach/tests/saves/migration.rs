//! What is kept when the model changes. Each test goes by reload and by load, which must agree.

use micromach::{ChangeKind, Error, Options, Policy, Source, World};

use crate::support::*;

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
fn a_load_brings_the_seed_and_policy_but_not_the_budget_or_the_event_capacity() {
    let program = compile("pool gold");
    let options = Options::default().seed(9).policy(Policy::Ordered).memory_budget(5000);
    let save = World::new(&program, options).unwrap().save().unwrap();
    let mut world = World::new(&program, Options::default().event_capacity(3).memory_budget(70)).unwrap();
    world.load(&save).unwrap();
    assert_eq!(world.options(), options.event_capacity(3).memory_budget(70));
}

#[test]
fn a_world_from_a_save_has_the_default_budget_or_the_one_that_the_game_chooses() {
    let program = compile("pool ts of T at 50  T { pool a }");
    let save = World::new(&program, Options::default().memory_budget(1 << 50)).unwrap().save().unwrap();
    let budget = |(world, _): (World, _)| world.options().memory_budget;
    assert_eq!(World::from_save(&program, &save, 0).map(budget), Ok(1 << 30));
    // The pool takes 17, and each instance 25.
    let within = |limit| World::from_save_with_budget(&program, &save, 0, limit).map(budget);
    assert_eq!((within(1267), within(1266)), (Ok(1267), Err(Error::OverBudget { budget: 1266 })));
}

#[test]
fn a_state_that_needs_more_than_the_default_budget_gets_just_that() {
    let save = start("pool ts of T at 21000  T { }").save().unwrap();
    let delays: String = (0..100).map(|index| format!("delay d{index} by 64 ")).collect();
    let wide = compile(&format!("pool ts of T  T {{ {delays} }}  pool more of U at 1  U {{ }}"));
    let (mut world, _) = World::from_save(&wide, &save, 0).unwrap();
    let needed = 2 * 17 + 21_000 * (16 + 100 * (1 + 8 * 65)) + 16;
    assert_eq!(world.options().memory_budget, needed);
    assert_eq!(world.spawn(node("more"), 0), Err(Error::OverBudget { budget: needed }));
}

#[test]
fn a_world_from_a_save_does_not_begin_instances_without_limit() {
    let save = start("pool ts at 1e15").save().unwrap();
    let result = World::from_save(&compile("pool ts of T  T { }"), &save, 0);
    assert!(matches!(result, Err(Error::OverBudget { .. })));
}

#[test]
fn a_save_with_no_path_of_the_model_is_another_games() {
    let save = start("pool gold at 3  Shop cafe  Shop { pool till }  source mine").save().unwrap();
    let load = |text| {
        let mut world = after(2, text);
        let (before, result) = (world.save(), world.load(&save).map(drop));
        assert_eq!(World::from_save(world.program(), &save, 0).map(drop), result);
        assert_eq!(world.save() == before, result.is_err());
        result
    };
    for text in [
        "pool wood  Shop mill  Shop { pool till }",
        "pool a  let gold = 1",
        "X cafe  X { pool z }",
        "pool cafe",
    ] {
        assert_eq!(load(text), Err(Error::ForeignSave), "{text}");
    }
    for text in ["pool gold", "pool coins was gold", "drain mine", "X cafe  X { pool till }", "let a = 1", ""]
    {
        assert_eq!(load(text), Ok(()), "{text}");
    }
}

#[test]
fn what_is_parked_tells_whose_a_save_is_and_a_save_without_state_is_anyones() {
    let mut world = start("pool gold at 3");
    change(&mut world, "");
    assert_eq!(start("pool gold").load(&world.save().unwrap()).err(), None);
    assert_eq!(start("pool wood").load(&world.save().unwrap()).err(), Some(Error::ForeignSave));
    assert_eq!(start("pool wood").load(&start("source mine").save().unwrap()).err(), None);
}

#[test]
fn a_reload_refuses_no_model_as_another_games() {
    let mut world = start("pool gold at 3");
    world.reload(&compile("pool wood")).unwrap();
    assert_eq!(parked(&world), [("gold", 3)]);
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
        "parked `towers`, which held 2 instances",
        "parked `gold`, which held 5",
        "dropped 1 waiting delivery of `smith`",
        "parked `cart`, which held 0",
        "parked `towers.xp`, which held 6 (in 2 instances)",
    ];
    let (mut report, mut expected) = (change(&mut world, ""), expected);
    report.sort();
    expected.sort();
    assert_eq!(report, expected);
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
fn was_does_not_apply_to_a_state_that_has_the_new_name() {
    let mut world = start("pool gold at 5  pool coins");
    world.set(node("coins"), 2).unwrap();
    assert_eq!(change(&mut world, "pool coins was gold"), ["parked `gold`, which held 5"]);
    assert_eq!(get(&world, "coins"), 2);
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
fn an_amount_above_its_new_max_is_kept() {
    let mut world = after(4, "auto source mine  pool gold  mine -3-> gold");
    let report = change(&mut world, "auto source mine  pool gold max 5  mine -3-> gold");
    assert_eq!(report, ["`gold` keeps 12, above its max of 5"]);
    assert_eq!(next_values(&mut world, "gold", 1), [12]);
}

#[test]
fn an_amount_below_its_new_min_is_kept() {
    let mut world = after(1, "auto source mine  pool gold  mine -3-> gold");
    let report = migrate(&mut world, &compile("auto source mine  pool gold min 5  mine -3-> gold"));
    assert_eq!(report.to_string(), "`gold` keeps 3, below its min of 5");
    assert_eq!((report.changes()[0].kind(), get(&world, "gold")), (ChangeKind::BelowMin, 3));
}

#[test]
fn whatever_cannot_be_parked_is_reported() {
    let old = "auto source s  pool a  pool b  gate g  user drain bin
               s -carry 0.5-> a  f: s -carry 0.5-> b  s --> g  g --> a  g --> b";
    let mut world = after(1, old);
    world.activate(node("bin")).unwrap();
    let expected = [
        "dropped 1 waiting request of `bin`",
        "dropped the remainder of a flow from `s` to `a`",
        "dropped the remainder of `f`",
        "dropped the place of `g` in its circle",
    ];
    assert_eq!(change(&mut world, "source s  pool a  pool b  gate g  drain bin  s --> a  g --> b"), expected);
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
    assert_eq!(gained("f: s -carry 0.5-> b", "pool b  g: s -carry 0.5-> b"), 1);
    assert_eq!(gained("f: s -carry 0.5-> b", "pool b  s -carry 0.5-> b"), 1);
    assert_eq!(gained("s -carry 0.5-> b", "pool b  f: s -carry 0.5-> b"), 1);
    assert_eq!(gained("f: s -carry 0.5-> a", "pool b  g: s -carry 0.5-> b"), 0);
    // A flow that its label has matched is not counted in the order of the rest, on either side.
    assert_eq!(gained("f: s -0-> b  s -carry 0.5-> b", "pool b  s -carry 0.5-> b  f: s -0-> b"), 1);
    assert_eq!(gained("f: s -0-> a  s -carry 0.5-> b", "pool b  f: s -0-> b  s -carry 0.5-> b"), 1);
    assert_eq!(gained("f: s -carry 0.5-> b", "pool a  pool b  s -carry 0.5-> b  f: s -carry 0-> a"), 0);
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
fn an_instance_pool_keeps_its_instances_whatever_its_definition_is_called() {
    let mut world = start("pool towers of T at 3  T { pool xp }");
    set(&mut world, "towers[2].xp", 9);
    assert_eq!(change(&mut world, "pool towers of Fort at 1  Fort { pool xp }"), NOTHING);
    assert_eq!((get(&world, "towers"), get(&world, "towers[2].xp")), (3, 9));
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
        (ChangeKind::Parked, "a", None, 1, None),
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
