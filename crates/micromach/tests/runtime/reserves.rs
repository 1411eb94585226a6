//! A constant `max` reserves rows, and little else.

use allocation_counter::measure;
use micromach::{Node, Options, World};
use micromach_testkit::compile;

/// How many bytes a new world holds for each row that its `max` reserves.
fn bytes_for_each_row(members: &str) -> i64 {
    let program = compile(&format!("pool ts of T at 10 max 999999  T {{ {members} }}"));
    let mut world = None;
    measure(|| world = Some(World::new(&program, Options::default()).unwrap())).bytes_current / 999_999
}

#[test]
fn an_empty_nested_pool_adds_only_its_two_cells() {
    let nested = "pool us of U  U { ref seed  pool a at seed  pool b at seed }  gold .=.> us.seed";
    assert!(bytes_for_each_row(&format!("pool gold  {nested}")) - bytes_for_each_row("pool gold") <= 17);
}

#[test]
fn a_long_delay_adds_its_cells_its_queue_and_one_batch() {
    let added = bytes_for_each_row("pool gold  delay d by 216000") - bytes_for_each_row("pool gold");
    assert!(added <= 16 + 12 + 16 + 1, "{added}");
}

#[test]
fn births_in_every_nested_pool_at_once_fit_the_reserve() {
    let text = "pool ts of T max 50  T { auto source s  pool us of U at 1 max 3  U { }  s --> us }";
    let mut world = World::new(&compile(text), Options::default()).unwrap();
    world.step().unwrap();
    let counted = measure(|| {
        world.set(Node::from_path("ts"), 50).unwrap();
        world.step().unwrap();
    });
    assert_eq!((counted.count_total, world.instances(Node::from_path("ts.us")).unwrap().len()), (0, 100));
}

#[test]
fn the_flows_of_one_turn_fit_the_lottery_together() {
    let text = format!(
        "T(ref g) {{ auto drain d  {} }}  pool g  auto source s  s -3000-> g  pool ts of T(g) at 32 max 32",
        "g --> d  ".repeat(200)
    );
    let mut world = World::new(&compile(&text), Options::default()).unwrap();
    assert_eq!(measure(|| (0..300).for_each(|_| world.step().unwrap())).count_total, 0);
}
