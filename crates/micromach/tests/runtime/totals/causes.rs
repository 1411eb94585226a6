//! Who is named for a change.

use micromach::Error;
use micromach_testkit::compile_with;

use super::*;

fn after_firing(program: &Program, buttons: &[&str]) -> Vec<String> {
    let mut world = counting(program);
    fire(&mut world, buttons);
    running(&world)
}

#[test]
fn a_flow_goes_by_its_label_or_its_other_end() {
    let mut world = start(
        "auto source mine  pool gold at 9  auto drain tax  auto pool bank
         mine -3-> gold  bonus: mine -2-> gold  gold -1-> tax  gold -2-> bank",
    );
    steps(&mut world, 2);
    assert_eq!(
        running(&world),
        ["gold +6 by mine", "gold +4 by bonus", "gold -2 by tax", "gold -4 by bank", "bank +4 by gold"]
    );
    let sum = world.total(node("gold"), Period::Running).unwrap();
    assert_eq!((sum.cause, sum.earned, sum.spent, sum.lost), (None, 10.into(), 6.into(), 0.into()));
}

#[test]
fn only_the_pools_that_were_asked_for_have_totals() {
    let program = compile_with(
        "table items = \"items.csv\"  for i in items { pool stock[i] }  pool gold  pool wood  source mine  let x = 1",
        &[("items.csv", "item\niron\nsalt\n")],
    );
    let some = program.with_totals(&[node("stock")]).unwrap().with_totals(&[node("gold")]).unwrap();
    let world = World::new(&some, Options::default()).unwrap();
    let error = |path| world.total(node(path), Period::Running).err();
    assert_eq!(["gold", "stock.iron", "stock.salt"].map(error), [None; 3]);
    for path in ["wood", "mine", "x"] {
        assert_eq!(error(path), Some(Error::NoTotals(node(path))));
    }
    assert_eq!(error("glod"), Some(Error::UnknownNode(node("glod"))));
    let refusal = |path| program.with_totals(&[node(path)]).err();
    assert_eq!(refusal("glod"), Some(Error::UnknownNode(node("glod"))));
    assert_eq!(refusal("mine"), Some(Error::NotPool(node("mine"))));
}

#[test]
fn the_game_is_the_cause_of_its_own_calls() {
    let mut world = start("pool gold at 5 max 50  real pool dust  Cow { pool milk }  pool cows of Cow at 2");
    world.set(node("gold"), 20).unwrap();
    world.add(node("gold"), -3).unwrap();
    world.add(node("gold"), 99).unwrap_err();
    world.add(node("dust"), 4).unwrap();
    world.set(node("dust"), 1).unwrap();
    let cow = world.spawn(node("cows"), 0).unwrap();
    world.despawn(cow).unwrap();
    world.add(node("cows"), 3).unwrap();
    let expected = ["gold +15", "gold -3", "dust +4", "dust -3", "cows +4", "cows -1"];
    assert_eq!(running(&world), expected.map(|it| format!("{it} by the game")));
    assert!(lines(&world, Period::LastStep).is_empty() && lines(&world, Period::LastFiring).is_empty());
}

#[test]
fn a_set_or_reset_counts_as_its_difference() {
    let program = compile(
        "pool gold at 10 add 1000  real pool dust at 0.5
         user action cheat { set gold = 70  set dust = 2 }  user action ascend { reset gold, dust, gold }",
    );
    assert_eq!(
        after_firing(&program, &["cheat", "ascend"]),
        ["gold +60 by cheat", "gold -60 by ascend", "dust +1.5 by cheat", "dust -1.5 by ascend"]
    );
}

#[test]
fn what_an_action_takes_back_does_not_count() {
    let program = compile(
        "pool gold at 10  pool wood
         user action build { gold -4-> drain  wood --> drain }
         user action haggle { try { gold -6-> drain  gold -6-> drain } else { any gold -99-> wood } }",
    );
    assert_eq!(after_firing(&program, &["build", "haggle"]), ["gold -10 by haggle", "wood +10 by haggle"]);
}

#[test]
fn a_chosen_member_is_the_one_at_the_time() {
    let program = compile_with(
        "table items = \"items.csv\"  choice job of items  for i in items { pool stock[i] }
         user action work { source -2-> stock[job]  set job = job.next }",
        &[("items.csv", "item,next\niron,wood\nwood,iron\n")],
    );
    assert_eq!(after_firing(&program, &["work"; 3]), ["stock.iron +4 by work", "stock.wood +2 by work"]);
}

#[test]
fn a_flow_may_end_the_instance_that_chose_its_member() {
    let program = compile_with(
        "table items = \"items.csv\"  for i in items { pool stock[i] }
         Crate { out choice kind of items }  pool crates of Crate at 1
         user action unpack { pick it in crates { crates --> stock[it.kind] } }",
        &[("items.csv", "item\niron\nwood\n")],
    );
    assert_eq!(after_firing(&program, &["unpack"]), ["stock.iron +1 by unpack", "crates -1 by unpack"]);
}

#[test]
fn a_member_comes_and_goes_with_its_instance() {
    let mut world = start(
        "Hero { out pool gold at 5 min -9 }  pool heroes of Hero at 1  user source inn  inn --> heroes
         user action hire { new it in heroes  source -2-> it.gold }  user action sack { heroes -2-> drain }",
    );
    fire(&mut world, &["inn", "hire", "sack"]);
    assert_eq!(lines(&world, Period::LastFiring), ["heroes.gold -10 by heroes.gold", "heroes -2 by sack"]);
    world.spawn_with(node("heroes"), 0, &[(node("heroes.gold"), (-4).into())]).unwrap();
    let gold: Vec<_> = running(&world)
        .into_iter()
        .filter_map(|it| Some(it.strip_prefix("heroes.gold ")?.to_owned()))
        .collect();
    assert_eq!(gold, ["+2 by hire", "+10 by heroes.gold", "-10 by heroes.gold", "-4 by the game"]);
}
