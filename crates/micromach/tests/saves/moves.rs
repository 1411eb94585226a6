//! `moved` statements.

use micromach::{Source, World};

use crate::support::*;

/// A world in which the game has set these pools to 1, 2, 3 and so on.
fn holding(text: &str, paths: &[&str]) -> World {
    let mut world = start(text);
    (1..).zip(paths).for_each(|(amount, path)| set(&mut world, path, amount));
    world
}

/// The amounts under a new text, which must change nothing when it is applied a second time.
#[track_caller]
fn under<const COUNT: usize>(world: &mut World, text: &str, paths: [&str; COUNT]) -> [i64; COUNT] {
    change(world, text);
    let save = world.save();
    assert_eq!((change(world, text), world.save()), (vec![], save));
    paths.map(|path| get(world, path))
}

#[test]
fn the_old_name_is_free_for_a_new_use() {
    let (mut world, text) =
        (holding("pool gold", &["gold"]), "pool coins  pool gold at 9  moved gold to coins");
    assert_eq!(under(&mut world, text, ["coins", "gold"]), [1, 9]);
}

#[test]
fn a_node_is_renamed_again_and_again_from_any_version() {
    for old in ["a", "b", "c"] {
        let mut world = holding(&format!("pool {old}"), &[old]);
        assert_eq!(under(&mut world, "moved a to b  pool c was b", ["c"]), [1]);
    }
}

#[test]
fn the_first_name_of_a_chain_is_free_too() {
    let text = "Shop a  Shop c  moved a to b  moved b to c  Shop { pool till }";
    let mut world = holding("Shop a  Shop { pool till }", &["a.till"]);
    assert_eq!(under(&mut world, text, ["c.till", "a.till"]), [1, 0]);
    set(&mut world, "a.till", 5);
    assert_eq!(
        under(&mut world, &text.replace("pool till", "pool cash was till"), ["c.cash", "a.cash"]),
        [1, 5]
    );
}

#[test]
fn a_move_takes_a_name_that_an_earlier_one_has_freed() {
    let mut world = holding("pool a  pool b", &["a", "b"]);
    assert_eq!(under(&mut world, "pool c was b  pool b was a", ["b", "c"]), [1, 2]);
}

#[test]
fn a_node_goes_into_and_out_of_a_declared_instance() {
    for (old, new, text) in [
        ("farm", "ranch.field", "R ranch  R { pool field }"),
        ("farm", "farm.field", "R farm  R { pool field }"),
        ("farm", "a.b.field", "A a  A { R b }  R { pool field }"),
    ] {
        let mut world = holding("pool farm", &[old]);
        assert_eq!(under(&mut world, &format!("{text}  moved {old} to {new}"), [new]), [1]);
        assert_eq!(under(&mut world, &format!("pool farm  moved {new} to {old}"), [old]), [1]);
    }
}

#[test]
fn an_instance_takes_along_all_that_lies_within_it() {
    let shop =
        "Shop { pool till  pool staff of Man at 1  auto source s  s -carry 0.5-> till }  Man { pool xp }";
    for (path, place) in [("cafe", "Shop cafe"), ("bakery.inner", "Mall bakery  Mall { Shop inner }")] {
        let mut world = holding(&format!("{shop}  Shop bakery"), &["bakery.till", "bakery.staff[1].xp"]);
        run(&mut world, 1);
        let report = change(&mut world, &format!("{shop}  {place}  moved bakery to {path}"));
        assert_eq!(report, [format!("renamed `bakery` to `{path}`")]);
        run(&mut world, 1);
        assert_eq!(["till", "staff[1].xp"].map(|member| get(&world, &format!("{path}.{member}"))), [2, 2]);
    }
}

#[test]
fn an_outer_scopes_moves_come_first() {
    let mut world = holding("pool farm", &["farm"]);
    let text = "R { moved plot to field  pool field }  R ranch  moved farm to ranch.plot";
    assert_eq!(under(&mut world, text, ["ranch.field"]), [1]);
}

#[test]
fn a_member_moves_within_its_instance_pool() {
    for text in ["T { Bag bag  moved xp to bag.xp }", "T { Bag bag }  moved ts.xp to ts.bag.xp"] {
        let mut world = holding("pool ts of T at 2  T { pool xp }", &["ts[1].xp", "ts[2].xp"]);
        let text = format!("pool ts of T  Bag {{ pool xp }}  {text}");
        assert_eq!(under(&mut world, &text, ["ts[1].bag.xp", "ts[2].bag.xp"]), [1, 2]);
    }
}

#[test]
fn nothing_leaves_an_instance_pool_that_only_the_state_has() {
    let mut world = holding("pool sum  pool ts of T at 2  T { pool xp }", &["ts[1].xp", "ts[2].xp"]);
    assert_eq!(under(&mut world, "pool sum  pool xp  moved ts.xp to xp", ["xp"]), [0]);
    assert_eq!(parked(&world), [("ts", 2), ("ts.xp", 3)]);
}

#[test]
fn parked_state_is_moved_and_stands_in_the_way_of_a_move() {
    let mut world = holding("pool a  pool b  pool c", &["a", "b", "c"]);
    change(&mut world, "pool c");
    assert_eq!(under(&mut world, "pool x was a  pool b was c", ["x", "b"]), [1, 2]);
    assert_eq!(parked(&world), [("c", 3)]);
}

#[test]
fn a_label_is_moved_with_its_remainder() {
    let mut world = after(1, "auto source s  pool a  dig: s -carry 0.5-> a");
    let text =
        "auto source s  pool a  M m(s)  M(ref s) { pool b  sweep: s -carry 0.5-> b }  moved dig to m.sweep";
    assert!(change(&mut world, text).contains(&"renamed `dig` to `m.sweep`".into()));
    assert_eq!(next_values(&mut world, "m.b", 1), [1]);
}

#[test]
fn a_node_and_a_label_of_one_name_do_not_hinder_each_other() {
    let mut world =
        holding("source s  pool gold  pool dig  coins: s --> gold  dig: s --> dig", &["gold", "dig"]);
    let text =
        "source s  pool coins was gold  pool dig  coins: s --> coins  sweep: s --> dig  moved dig to sweep";
    assert_eq!(under(&mut world, text, ["coins", "dig"]), [1, 2]);
}

#[test]
fn the_targets_of_a_parked_gate_are_renamed() {
    let mut world = after(1, "auto source s  gate g  drain a  pool b  s --> g  g --> a  g --> b");
    change(&mut world, "pool c was b");
    change(&mut world, "auto source s  gate g  drain bin was a  pool c  s --> g  g --> bin  g --> c");
    assert_eq!(next_values(&mut world, "c", 1), [1]);
}

#[test]
fn a_was_outlasts_an_amendment_of_its_node() {
    let amended = compile("pool coins was gold").amend(&[Source::new("fix.mm", "pool coins max 9")]).unwrap();
    let mut world = holding("pool gold", &["gold"]);
    migrate(&mut world, &amended);
    assert_eq!(get(&world, "coins"), 1);
}

#[test]
fn the_fingerprint_sees_moves_however_they_are_written() {
    let [plain, was, moved] =
        ["pool b", "pool b was a", "moved a to b  pool b"].map(|it| compile(it).fingerprint());
    assert!(plain != was && was == moved);
}

#[test]
fn a_node_goes_into_an_instance_of_its_name_before_or_after_another() {
    for moves in
        ["moved b to farm.b  moved farm to farm.field", "moved farm to farm.field  moved b to farm.b"]
    {
        let mut world = holding("pool farm  pool b", &["farm", "b"]);
        let text = format!("F {{ pool field  pool b }}  F farm  {moves}");
        assert_eq!(under(&mut world, &text, ["farm.field", "farm.b"]), [1, 2], "{moves}");
        assert_eq!(parked(&world), []);
    }
}

#[test]
fn an_instance_joins_what_earlier_moves_brought_to_its_new_path() {
    let old = "I { pool y }  D { pool x  I i }  D d  pool f  pool h";
    for moves in [
        "moved f to e.g  moved h to e.i.z  moved d to e",
        "moved d to e  moved f to e.g  moved h to e.i.z",
        "moved f to c.g  moved c to e  moved h to e.i.z  moved d to e",
    ] {
        let mut world = holding(old, &["d.x", "d.i.y", "f", "h"]);
        let text = format!("I {{ pool y  pool z }}  D {{ pool x  pool g  I i }}  D e  {moves}");
        assert_eq!(under(&mut world, &text, ["e.x", "e.i.y", "e.g", "e.i.z"]), [1, 2, 3, 4], "{moves}");
        assert_eq!(parked(&world), []);
    }
}

#[test]
fn a_member_whose_new_path_an_earlier_move_took_is_parked() {
    let mut world = holding("D { pool x  pool g }  D d  pool f", &["d.x", "d.g", "f"]);
    let text = "D { pool x  pool g }  D e  moved f to e.g  moved d to e";
    assert_eq!(under(&mut world, text, ["e.x", "e.g"]), [1, 3]);
    assert_eq!(parked(&world), [("d.g", 2)]);
}

#[test]
fn a_flow_that_goes_with_its_ends_into_or_out_of_an_instance_keeps_its_remainder() {
    let mine = "pool d  auto source m  m -carry 0.3-> d";
    let mut world = after(3, mine);
    change(&mut world, &format!("D {{ {mine} }}  D x  moved d to x.d  moved m to x.m"));
    assert_eq!(next_values(&mut world, "x.d", 3), [1, 1, 1]);
    change(&mut world, &format!("{mine}  moved x.d to d  moved x.m to m"));
    assert_eq!(next_values(&mut world, "d", 1), [2]);
}
