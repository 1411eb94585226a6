//! Real amounts through saves and changes of the model.

use micromach::{BigNumber, ChangeKind, World};

use crate::support::*;

fn big(world: &World, path: &str) -> String {
    world.get_big(world.locate(path).unwrap()).unwrap().to_string()
}

fn set_big(world: &mut World, path: &str, mantissa: f64, exponent: i64) {
    world.set_big(world.locate(path).unwrap(), BigNumber::new(mantissa, exponent).unwrap()).unwrap();
}

#[test]
fn a_save_keeps_every_bit() {
    let text = "real pool a  real pool b at 1e400  real pool c at 1e-400  auto source s
                s -0.1-> a  s -b / 3-> b  s -c / 7-> c";
    let mut world = after(3, text);
    let before = ["a", "b", "c"].map(|path| big(&world, path));
    assert_eq!(before[0], "0.30000000000000004");
    assert_eq!(change(&mut world, text), NOTHING);
    assert_eq!(["a", "b", "c"].map(|path| big(&world, path)), before);
}

#[test]
fn a_whole_pool_becomes_real_and_back() {
    let whole = "pool gold min -9  auto source mine  mine -2.25-> gold";
    let mut world = after(2, whole);
    assert_eq!(
        change(&mut world, &format!("real {whole}")),
        ["`gold` was a pool, and keeps 4 as a real pool"]
    );
    run(&mut world, 1);
    assert_eq!(big(&world, "gold"), "6.25");
    let expected = [
        "`gold` was a real pool, and keeps 6 as a pool",
        "dropped 0.25 of `gold`, which holds only whole numbers of 64 bits",
    ];
    assert_eq!(change(&mut world, whole), expected);
    assert_eq!(get(&world, "gold"), 6);
}

#[test]
fn an_amount_that_only_rounding_has_put_below_a_whole_number_loses_nothing() {
    let mut world = after(10, "real pool gold  auto source mine  mine -0.1-> gold");
    assert_eq!(big(&world, "gold"), "0.9999999999999999");
    let lines = change(&mut world, "pool gold  auto source mine  mine --> gold");
    assert_eq!(lines, ["`gold` was a real pool, and keeps 1 as a pool"]);
}

#[test]
fn an_amount_out_of_range_is_cut_to_the_greatest() {
    let mut world = start("real pool gold");
    set_big(&mut world, "gold", 1.5, 400);
    let report = migrate(&mut world, &compile("pool gold"));
    assert_eq!(get(&world, "gold"), i64::MAX);
    let dropped = &report.changes()[1];
    assert_eq!((dropped.kind(), dropped.amount_big().parts()), (ChangeKind::Dropped, (1.5, 400)));
}

#[test]
fn a_real_pool_becomes_a_delay_or_an_instance_pool() {
    let mut world = start("real pool a  real pool b  real pool c min -5");
    [("a", 2.5), ("b", 3.0), ("c", -0.5)].into_iter().for_each(|(path, to)| set_big(&mut world, path, to, 0));
    let expected = [
        "`a` was a real pool, and keeps 2 as a delay",
        "dropped 0.5 of `a`, which holds only whole numbers of 64 bits",
        "`b` was a real pool, and keeps 3 as an instance pool",
        "`c` was a real pool, and keeps 0 as a gate",
        "dropped -0.5 of `c`, which cannot hold less than 0",
    ];
    assert_eq!(change(&mut world, "delay a by 3  pool b of T  gate c  T { }"), expected);
    assert_eq!(world.instances(node("b")).unwrap().len(), 3);
}

#[test]
fn it_is_parked_whole_and_comes_back() {
    let text = "real pool gold  pool ts of T at 2  T { real pool hp at 0.75 }";
    let mut world = start(text);
    set_big(&mut world, "gold", 1.5, 400);
    let expected = ["parked `gold`, which held 1.5e400", "parked `ts.hp`, which held 1.5 (in 2 instances)"];
    assert_eq!(change(&mut world, "pool ts of T  T { }"), expected);
    assert_eq!(parked(&world), [("gold", i64::MAX), ("ts.hp", 1)]);
    assert_eq!(world.parked().next().unwrap().amount_big().parts(), (1.5, 400));
    assert_eq!(change(&mut world, text)[0], "brought back `gold`, with 1.5e400");
    assert_eq!([big(&world, "gold"), big(&world, "ts[2].hp")], ["1.5e400", "0.75"]);
}

#[test]
fn a_tuning_pool_takes_its_new_at_whether_real_or_whole() {
    let mut world = start("real pool rate at 0.5  pool price at 2  real pool same at 3  real pool own");
    set_big(&mut world, "own", 0.25, 0);
    let lines = change(
        &mut world,
        "real pool rate at 0.75  real pool price at 2.5  pool same at 3  real pool own at 9",
    );
    assert_eq!(lines, ["retuned `rate` from 0.5 to 0.75", "retuned `price` from 2 to 2.5"]);
    assert_eq!(big(&world, "own"), "0.25");
    let lines = change(&mut world, "pool rate  real pool price at 1e400  pool same at 3  real pool own");
    assert_eq!(lines, ["retuned `rate` from 0.75 to 0", "retuned `price` from 2.5 to 1e400"]);
}

#[test]
fn an_amount_outside_its_new_bounds_is_kept_and_reported() {
    let mut world = start("real pool a  real pool b");
    ["a", "b"].into_iter().for_each(|path| set_big(&mut world, path, 1.5, 0));
    let expected = ["`a` keeps 1.5, above its max of 1.25", "`b` keeps 1.5, below its min of 1.75"];
    assert_eq!(change(&mut world, "real pool a max 1.25  real pool b min 1.75"), expected);
}

#[test]
fn a_new_member_starts_from_its_computed_at() {
    let mut world = start("pool gold at 3  pool ts of T(gold) at 2  T(ref gold) { }");
    let lines = change(
        &mut world,
        "pool gold at 3  pool ts of T(gold)
         T(ref gold) { real pool half at (gold / 2)  real pool held at (gold * 1e400) max 2.25 }",
    );
    let expected = [
        "added `ts.half`, which holds 3 (in 2 instances)",
        "added `ts.held`, which holds 4.5 (in 2 instances)",
    ];
    assert_eq!(lines[lines.len() - 2..], expected);
    assert_eq!(big(&world, "ts[2].half"), "1.5");
}
