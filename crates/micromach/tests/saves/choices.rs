//! A choice is saved by its key.

use micromach::{ChangeKind, World};

use crate::support::*;

const KITCHEN: &str = "table recipes = \"rows.csv\"
    choice dish of recipes
    for r in recipes { user action order[r] { set dish = r } }";

const COOKS: &str = "table recipes = \"rows.csv\"
    Cook { choice dish of recipes  for r in recipes { user action order[r] { set dish = r } } }
    pool cooks of Cook at 3";

fn key(world: &World, path: &str) -> String {
    let target = world.locate(path).unwrap();
    let mut keys = world.program().node(target.node).unwrap().keys();
    keys.nth(world.get(target).unwrap() as usize).unwrap().to_owned()
}

/// The lines about the choice.
fn revise(world: &mut World, text: &str, rows: &str) -> Vec<String> {
    let lines = change_to(world, &with_rows(text, rows)).into_iter();
    lines.filter(|line| line.contains("dish")).collect()
}

fn parked_keys(world: &World) -> Vec<&str> {
    world.parked().filter_map(|it| it.key()).collect()
}

fn kitchen_with(dish: &str) -> World {
    let mut world = start_program(&with_rows(KITCHEN, "bread cake pie"));
    fire(&mut world, &format!("order.{dish}"));
    world
}

#[test]
fn its_row_moves() {
    let mut world = kitchen_with("cake");
    let hash = world.state_hash();
    assert_eq!(revise(&mut world, KITCHEN, "pie bread cake"), NOTHING);
    assert_eq!((get(&world, "dish"), world.state_hash()), (2, hash));
}

#[test]
fn it_keeps_a_key_that_nothing_has_set() {
    let mut world = start_program(&with_rows(KITCHEN, "bread cake"));
    assert_eq!(
        revise(&mut world, &KITCHEN.replace("of recipes", "of recipes at cake"), "cake bread"),
        NOTHING
    );
    assert_eq!(key(&world, "dish"), "bread");
}

#[test]
fn its_row_goes_and_comes_back() {
    let (mut world, with_at) = (kitchen_with("cake"), KITCHEN.replace("of recipes", "of recipes at pie"));
    assert_eq!(revise(&mut world, &with_at, "bread pie"), ["parked `dish`, which held `cake`"]);
    assert_eq!((key(&world, "dish"), parked_keys(&world)), ("pie".into(), vec!["cake"]));
    assert_eq!(world.parked().next().unwrap().to_string(), "`dish` holds `cake`");
    assert_eq!(revise(&mut world, KITCHEN, "bread pie"), NOTHING);

    fire(&mut world, "order.bread");
    let report = migrate(&mut world, &with_rows(KITCHEN, "cake bread pie"));
    let line = &report.changes()[0];
    assert_eq!((line.kind(), line.key()), (ChangeKind::Returned, Some("cake")));
    assert_eq!(line.to_string(), "brought back `dish`, with `cake`");
    assert_eq!((key(&world, "dish"), parked_keys(&world)), ("cake".into(), vec![]));
}

#[test]
fn a_forgotten_key_stays_away() {
    let mut world = kitchen_with("cake");
    revise(&mut world, KITCHEN, "bread pie");
    assert!(world.forget("dish"));
    assert_eq!(revise(&mut world, KITCHEN, "bread cake pie"), NOTHING);
    assert_eq!(key(&world, "dish"), "bread");
}

#[test]
fn the_oldest_key_wins_over_those_that_stood_in_for_it() {
    let mut world = kitchen_with("cake");
    revise(&mut world, KITCHEN, "bread pie");
    revise(&mut world, KITCHEN, "pie");
    assert_eq!(parked_keys(&world), ["cake", "bread"]);

    let mut other = world.try_clone().unwrap();
    assert_eq!(revise(&mut other, KITCHEN, "pie bread"), ["brought back `dish`, with `bread`"]);
    assert_eq!(parked_keys(&other), ["cake"]);

    let expected = ["brought back `dish`, with `cake`", "dropped the parked key `bread` of `dish`"];
    assert_eq!(revise(&mut world, KITCHEN, "pie cake"), expected);
    assert_eq!(revise(&mut world, KITCHEN, "bread pie cake"), NOTHING);
    assert_eq!(key(&world, "dish"), "cake");
}

#[test]
fn the_choice_goes_is_renamed_and_comes_back() {
    let mut world = kitchen_with("pie");
    assert_eq!(revise(&mut world, "", "bread"), ["parked `dish`, which held `pie`"]);
    let later = format!("{}  moved dish to main_dish", KITCHEN.replace("dish", "main_dish"));
    let expected = ["renamed `dish` to `main_dish`", "brought back `main_dish`, with `pie`"];
    assert_eq!(revise(&mut world, &later, "pie bread"), expected);
    assert_eq!(key(&world, "main_dish"), "pie");
}

#[test]
fn a_place_is_no_amount() {
    let mut world = kitchen_with("pie");
    let expected = ["parked `dish`, which held `pie`", "added `dish`, which holds 0"];
    assert_eq!(revise(&mut world, "pool dish", "bread"), expected);
    set(&mut world, "dish", 1);
    let expected = ["parked `dish`, which held 1", "brought back `dish`, with `pie`"];
    assert_eq!(revise(&mut world, KITCHEN, "bread cake pie"), expected);
    assert_eq!(parked(&world), [("dish", 1)]);
}

#[test]
fn a_new_choice_is_reported_with_its_key() {
    assert_eq!(revise(&mut start(""), KITCHEN, "bread cake"), ["added `dish`, which holds `bread`"]);
}

#[test]
fn each_instance_has_its_own_key_parked() {
    let mut world = start_program(&with_rows(COOKS, "bread cake pie"));
    for order in ["cooks[1].order.cake", "cooks[2].order.pie", "cooks[3].order.cake"] {
        fire(&mut world, order);
    }
    assert_eq!(
        revise(&mut world, COOKS, "pie bread"),
        ["parked `cooks.dish`, which held `cake` (in 2 instances)"]
    );
    world.despawn(instance(&world, "cooks[1]")).unwrap();
    world.spawn(node("cooks"), 0).unwrap();
    let expected = [
        "brought back `cooks.dish`, with `cake` (in 1 instance)",
        "dropped the parked key `cake` of `cooks.dish` (in 1 instance)",
    ];
    assert_eq!(revise(&mut world, COOKS, "bread cake pie"), expected);
    assert_eq!([2, 3, 4].map(|cook| key(&world, &format!("cooks[{cook}].dish"))), ["pie", "cake", "pie"]);
}

#[test]
fn keys_go_and_come_back_with_their_instances() {
    let mut world = start_program(&with_rows(COOKS, "bread cake pie"));
    ["cooks[1].order.pie", "cooks[3].order.cake"].into_iter().for_each(|order| fire(&mut world, order));
    revise(&mut world, COOKS, "bread pie");
    revise(&mut world, "", "bread");
    revise(&mut world, COOKS, "cake pie bread");
    assert_eq!([1, 2, 3].map(|cook| key(&world, &format!("cooks[{cook}].dish"))), ["pie", "bread", "cake"]);
    assert_eq!(parked(&world), []);
}

#[test]
fn a_choice_that_comes_back_without_its_row_is_reported_as_new() {
    let mut world = kitchen_with("pie");
    revise(&mut world, "", "bread");
    assert_eq!(revise(&mut world, KITCHEN, "bread cake"), ["added `dish`, which holds `bread`"]);
    assert_eq!(revise(&mut world, KITCHEN, "bread cake"), NOTHING);
    assert_eq!(parked_keys(&world), ["pie"]);
}
