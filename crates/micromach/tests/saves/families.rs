//! A family's members are saved by their paths.

use micromach::{Error, World};

use crate::support::*;

const STORE: &str = "table items = \"rows.csv\"  for i in items { pool stock[i] }";
const BOARD: &str = "for x in 1..3 { pool cell[x] }";

fn filled_store() -> World {
    let mut world = start_program(&with_rows(STORE, "iron wood gem"));
    ["stock.iron", "stock.wood", "stock.gem"]
        .into_iter()
        .zip(1..)
        .for_each(|(path, to)| set(&mut world, path, to));
    world
}

fn filled_board() -> World {
    let mut world = start(BOARD);
    (1..=3).for_each(|x| set(&mut world, &format!("cell[{x}]"), 10 * x));
    world
}

#[test]
fn a_row_moves_goes_and_comes_back() {
    let mut world = filled_store();
    let hash = world.state_hash();
    assert_eq!(change_to(&mut world, &with_rows(STORE, "gem iron wood")), NOTHING);
    assert_eq!(world.state_hash(), hash);
    let expected = ["parked `stock.iron`, which held 1", "added `stock.salt`, which holds 0"];
    assert_eq!(change_to(&mut world, &with_rows(STORE, "salt wood gem")), expected);
    let lines = change_to(&mut world, &with_rows(STORE, "salt wood iron gem"));
    assert_eq!(lines, ["brought back `stock.iron`, with 1"]);
    assert_eq!(["stock.iron", "stock.wood", "stock.gem"].map(|path| get(&world, path)), [1, 2, 3]);
}

#[test]
fn a_whole_family_is_moved_with_its_parked_members() {
    let (mut world, later) = (filled_store(), STORE.replace("stock", "store") + "  moved stock to store");
    change_to(&mut world, &with_rows(STORE, "iron wood"));
    assert_eq!(change_to(&mut world, &with_rows(&later, "wood iron")), ["renamed `stock` to `store`"]);
    assert_eq!((get(&world, "store.wood"), parked(&world)), (2, vec![("store.gem", 3)]));
    assert_eq!(
        change_to(&mut world, &with_rows(&later, "gem wood iron")),
        ["brought back `store.gem`, with 3"]
    );
}

#[test]
fn one_member_is_moved() {
    let mut world = filled_store();
    let later = format!("{STORE}  moved stock.iron to stock.steel  pool gems was stock.gem");
    let expected = ["renamed `stock.iron` to `stock.steel`", "renamed `stock.gem` to `gems`"];
    assert_eq!(change_to(&mut world, &with_rows(&later, "steel wood")), expected);
    assert_eq!(["stock.steel", "stock.wood", "gems"].map(|path| get(&world, path)), [1, 2, 3]);
}

#[test]
fn separate_pools_are_gathered_into_a_family() {
    let mut world = start("pool iron  pool wood");
    [("iron", 4), ("wood", 5)].into_iter().for_each(|(path, to)| set(&mut world, path, to));
    let later = format!("{STORE}  moved iron to stock.iron  moved wood to stock.wood");
    change_to(&mut world, &with_rows(&later, "wood iron"));
    assert_eq!((get(&world, "stock.iron"), get(&world, "stock.wood"), parked(&world)), (4, 5, vec![]));
}

#[test]
fn a_member_and_that_of_a_declared_instance_have_one_path() {
    let mut world = filled_store();
    assert_eq!(change(&mut world, "Stock stock  Stock { pool gem  pool iron  pool wood }"), NOTHING);
    assert_eq!(change_to(&mut world, &with_rows(STORE, "iron wood gem")), NOTHING);
    assert_eq!(get(&world, "stock.gem"), 3);
}

#[test]
fn a_numbered_member_is_no_instance() {
    let mut world = filled_board();
    let (save, crowd) = (world.save().unwrap(), "pool cell of T at 3  T { }");
    assert_eq!(start(crowd).load(&save), Err(Error::ForeignSave));
    assert!(
        world.reload(&compile(crowd)).unwrap().to_string().ends_with("added `cell`, which holds 3 instances")
    );
    assert_eq!(parked(&world), [("cell[1]", 10), ("cell[2]", 20), ("cell[3]", 30)]);
    change(&mut world, BOARD);
    assert_eq!((get(&world, "cell[3]"), parked(&world)), (30, vec![("cell", 3)]));
}

#[test]
fn numbered_members_are_moved_and_forgotten() {
    let mut world = filled_board();
    let lines = change(&mut world, "for x in 2..3 { pool tile[x] }  moved cell to tile");
    assert_eq!(lines, ["parked `cell[1]`, which held 10", "renamed `cell` to `tile`"]);
    let lines = change(&mut world, "for x in 9..9 { pool tile[x] }  moved tile[3] to tile[9]");
    assert_eq!(lines, ["parked `tile[2]`, which held 20", "renamed `tile[3]` to `tile[9]`"]);
    assert!(world.forget("tile[1]") && !world.forget("til"));
    assert_eq!((get(&world, "tile[9]"), parked(&world)), (30, vec![("tile[2]", 20)]));
    assert!(world.forget("tile") && parked(&world).is_empty());
}

#[test]
fn families_of_instances_instance_pools_and_labels_keep_their_state() {
    let text = "table items = \"rows.csv\"  auto any source mine
        Shop { for x in 0..1 { for y in 0..1 { pool shelf[x][y] } } }  Unit { pool hp }
        for i in items { Shop shop[i]  pool army[i] of Unit at 2  pool ore[i]  dig[i]: mine -carry 0.5-> ore[i] }";
    let mut world = start_program(&with_rows(text, "iron wood"));
    run(&mut world, 1);
    set(&mut world, "shop.wood.shelf[1][0]", 7);
    set(&mut world, "army.wood[2].hp", 8);
    let later = ["shop", "army", "dig", "ore", "shelf"]
        .iter()
        .fold(text.to_owned(), |text, name| text.replace(&format!("{name}["), &format!("new_{name}[")))
        + "  moved shop to new_shop  moved army to new_army  moved dig to new_dig  moved ore to new_ore
            modify Shop { moved shelf to new_shelf }";
    let lines = change_to(&mut world, &with_rows(&later, "wood iron"));
    assert!(lines.iter().all(|line| line.starts_with("renamed")), "{lines:?}");
    assert_eq!((get(&world, "new_shop.wood.new_shelf[1][0]"), get(&world, "new_army.wood[2].hp")), (7, 8));
    assert_eq!(next_values(&mut world, "new_ore.iron", 1), [1]);
}

#[test]
fn a_family_of_labels_and_an_instance_of_that_name_keep_their_own_remainders() {
    let text = "table items = \"rows.csv\"  auto source mine  pool ore  Pit dig
        for i in items { dig[i]: mine -carry 0.25-> ore }
        Pit { auto source mine  pool ore  iron: mine -carry 0.5-> ore }";
    let mut world = start_program(&with_rows(text, "iron"));
    run(&mut world, 1);
    let hash = world.state_hash();
    assert_eq!(change_to(&mut world, &with_rows(text, "iron")), NOTHING);
    assert_eq!(world.state_hash(), hash);

    // A label that is new does not share the remainder of the other.
    let mut world = start_program(&with_rows(text, "wood"));
    run(&mut world, 1);
    change_to(&mut world, &with_rows(&text.replace("-> ore }\n", "-> gems }  pool gems\n"), "iron"));
    assert_eq!(next_values(&mut world, "gems", 4), [0, 0, 0, 1]);
    assert_eq!(get(&world, "dig.ore"), 2);
}

#[test]
fn a_family_of_labels_is_not_in_the_way_of_a_move() {
    let labels = "auto source mine  pool ore  for x in 1..2 { dig[x]: mine -carry x / 4-> ore }";
    for (old, new, from, to) in [
        ("pool gold", "pool dig was gold", "gold", "dig"),
        (
            "Pit pit  Pit { pool gold }",
            "Pit dig  Pit { pool gold }  moved pit to dig",
            "pit.gold",
            "dig.gold",
        ),
        (BOARD, "for x in 1..3 { pool dig[x] }  moved cell to dig", "cell[2]", "dig[2]"),
    ] {
        let mut world = after(1, &format!("{labels}  {old}"));
        set(&mut world, from, 7);
        let lines = change(&mut world, &format!("{labels}  {new}"));
        assert!(lines.len() == 1 && lines[0].starts_with("renamed"), "{lines:?}");
        assert_eq!((get(&world, to), parked(&world)), (7, vec![]));
        assert_eq!(next_values(&mut world, "ore", 3), [1, 1, 3]);
    }
}

#[test]
fn the_old_name_of_a_family_of_labels_is_free_for_a_new_use() {
    let text = "auto source mine  pool ore  moved dig to drill
        for x in 1..2 { drill[x]: mine -carry 0.25-> ore }  for x in 2..3 { dig[x]: mine -carry 0.5-> ore }";
    let mut world = after(1, text);
    let hash = world.state_hash();
    assert_eq!(change(&mut world, text), NOTHING);
    assert_eq!(world.state_hash(), hash);
}
