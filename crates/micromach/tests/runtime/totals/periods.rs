//! When totals begin, and what they outlast.

use micromach::tooling::number::{Ratio, Value};
use micromach::{Error, EventKind, Faults, Override, Source};

use super::*;

const SHOP: &str = "let pay = 5  auto source mine  pool gold at 100  pool herbs  mine -pay-> gold
    user instant converter buy  gold -3-> buy  buy -2-> herbs  user action tip { gold --> drain }";

fn played() -> World {
    let mut world = start(SHOP);
    steps(&mut world, 3);
    world.fire(node("buy"), 2).unwrap();
    world
}

fn all(world: &World) -> [Vec<String>; 3] {
    PERIODS.map(|period| lines(world, period))
}

#[test]
fn the_last_step_and_the_last_firing_each_stay_until_the_next() {
    let mut world = played();
    let (step, bought) = (vec!["gold +5 by mine"], vec!["gold -6 by buy", "herbs +4 by buy"]);
    assert_eq!(all(&world), [[&["gold +15 by mine"], &bought[..]].concat(), step.clone(), bought.clone()]);
    world.step().unwrap();
    world.set(node("gold"), 0).unwrap();
    assert_eq!(world.fire(node("buy"), 1).unwrap().count, 0);
    assert_eq!(all(&world)[1..], [step.clone(), bought]);
    world.step().unwrap();
    fire(&mut world, &["tip"]);
    assert_eq!(all(&world)[1..], [step, vec!["gold -1 by tip"]]);
}

#[test]
fn a_button_that_is_activated_counts_in_that_step_only() {
    let mut world = start(SHOP);
    ["buy", "tip"].into_iter().for_each(|button| world.activate(node(button)).unwrap());
    world.step().unwrap();
    assert_eq!(all(&world)[1], ["gold +5 by mine", "gold -3 by buy", "gold -1 by tip", "herbs +2 by buy"]);
    world.step().unwrap();
    assert_eq!(all(&world)[1..], [vec!["gold +5 by mine"], vec![]]);
}

#[test]
fn clearing_touches_only_the_running_totals() {
    let mut world = played();
    let before = all(&world);
    world.clear_totals();
    assert_eq!(all(&world), [vec![], before[1].clone(), before[2].clone()]);
    assert_eq!(world.advance(1_000_000_000, 1_000), Ok(1_000_000_000));
    assert_eq!(all(&world), [vec!["gold +5000000000 by mine".into()], before[1].clone(), before[2].clone()]);
}

#[test]
fn a_load_and_a_reset_start_from_nothing() {
    let (mut loaded, mut reset) = (played(), played());
    loaded.load(&loaded.save().unwrap()).unwrap();
    reset.reset(0).unwrap();
    assert!(all(&loaded).iter().chain(&all(&reset)).all(Vec::is_empty));
}

#[test]
fn snapshots_clones_and_undoing_keep_them() {
    let mut world = played();
    let (before, mut frame) = (all(&world), vec![0; world.snapshot_size()]);
    world.snapshot(&mut frame).unwrap();
    assert_eq!(all(&world.try_clone().unwrap()), before);
    let calls: [fn(&mut World); 5] = [
        |world| fire(world, &["tip", "buy"]),
        |world| world.add(node("gold"), 7).unwrap(),
        |world| world.clear_totals(),
        |world| steps(world, 2),
        |world| _ = world.advance(5_000, u64::MAX).unwrap(),
    ];
    for call in calls {
        world.begin().unwrap();
        call(&mut world);
        assert_ne!(all(&world), before);
        world.undo().unwrap();
        assert_eq!(all(&world), before);
        call(&mut world);
        world.restore(&frame).unwrap();
        assert_eq!(all(&world), before);
    }
    let mut plain = World::new(&compile(SHOP), Options::default()).unwrap();
    assert_eq!(plain.restore(&frame), Err(Error::ForeignSnapshot));
}

#[test]
fn asking_about_a_button_counts_nothing() {
    let mut world = played();
    let before = all(&world);
    for button in ["buy", "tip"].map(node) {
        assert_eq!(world.can_fire(button), Ok(None));
        world.quote(button, &[], 3).unwrap();
        assert_eq!(world.count_firings(button, &[], 5), Ok(5));
        world.steps_until(button, &[], 1_000, u64::MAX).unwrap();
    }
    assert_eq!(all(&world), before);
}

#[test]
fn a_reload_carries_them_and_an_amendment_keeps_asking() {
    let mut world = played();
    let before = all(&world);
    world.reload(&world.program().amend(&[Source::new("more.mm", "pool gems")]).unwrap()).unwrap();
    assert_eq!(all(&world), before);
    let renamed = SHOP.replace("gold", "coins").replacen("coins", "coins was gold", 1);
    world.reload(&metered(&compile(&renamed))).unwrap();
    world.step().unwrap();
    assert_eq!(running(&world), ["coins +20 by mine", "coins -6 by buy", "herbs +4 by buy"]);
}

#[test]
fn an_override_keeps_asking_for_the_same_pools() {
    let program = compile(SHOP).with_totals(&[node("gold")]).unwrap();
    let mut world = World::new(&program, Options::default()).unwrap();
    world.step().unwrap();
    world.reload(&program.with_overrides(&[Override { path: "pay", number: "8" }]).unwrap()).unwrap();
    world.step().unwrap();
    assert_eq!(all(&world)[..2], [["gold +13 by mine"], ["gold +8 by mine"]]);
    assert_eq!(world.total(node("herbs"), Period::Running), Err(Error::NoTotals(node("herbs"))));
}

#[test]
fn after_a_reload_they_still_add_up() {
    let mut world = start(
        "auto source mine  pool gold  pool limit at 5  mine -3-> gold  user action tip { gold --> drain }",
    );
    steps(&mut world, 2);
    fire(&mut world, &["tip"]);
    world.reload(&metered(&compile("auto source mine  pool gold  pool limit at 9  mine -3-> gold"))).unwrap();
    assert_eq!(running(&world), ["gold +6 by mine", "gold -1 by the game", "limit +4 by the game"]);
}

#[test]
fn many_firings_in_one_call_are_taken_together_and_count_as_each_would() {
    let shop = SHOP.replace("at 100", "at 1e12");
    let stall = "Stall(ref gold, ref herbs) { user instant converter buy  gold -3-> buy  buy -2-> herbs }
        pool gold at 1e12  pool herbs  pool stalls of Stall(gold, herbs) at 2";
    for (text, button, cause) in [(&shop[..], "buy", "buy"), (stall, "stalls[1].buy", "stalls.buy")] {
        let mut world = start(text);
        assert_eq!(world.fire(world.locate(button).unwrap(), 100_000).unwrap().count, 100_000);
        assert!(micromach::tooling::skipping::firings_in_bulk(&world) > 99_000);
        let expected = vec![format!("gold -300000 by {cause}"), format!("herbs +200000 by {cause}")];
        assert_eq!(all(&world), [expected.clone(), vec![], expected]);
    }
}

#[test]
fn whole_totals_go_on_past_the_greatest_amount() {
    let flows = "auto source s  pool p  auto drain d  s -4e18-> p  p -4e18-> d";
    let action = "pool p  auto action s { source -4e18-> p  p -4e18-> drain }";
    let button = "pool p  user action s { source -4e18-> p  p -4e18-> drain }";
    let loop_of_button = "pool p at 4e18  user instant converter s  p -4e18-> s  s -4e18-> p";
    for text in [flows, action, button, loop_of_button] {
        let mut world = start(text);
        let (count, period) = match text.contains("user") {
            true => (world.fire(node("s"), 5_000).unwrap().count.into(), Period::LastFiring),
            false => (world.advance(5_000, u64::MAX).unwrap(), Period::Running),
        };
        let exact = Value::from(Ratio::whole(5_000 * 4_000_000_000_000_000_000));
        let earned = Value::from(world.total(node("p"), period).unwrap().earned);
        assert_eq!(
            (count, earned.to_inexact(), world.faults().is_empty()),
            (5_000, exact.to_inexact(), true)
        );
    }
}

/// Ways in which one cause brings a rate three times in a step, each with the pool that gets it.
fn thrice_a_step(rate: &str) -> [(String, &'static str); 3] {
    let members =
        |body: String| (format!("Vault() {{ pool p  {body} }}  pool vaults of Vault() at 3"), "vaults.p");
    let pass = format!("source -{rate}-> p  p -{rate}-> drain  ");
    [
        members(format!("auto source s  auto drain d  s -{rate}-> p  p -{rate}-> d")),
        members(format!("auto action s {{ {pass} }}")),
        (format!("pool p  auto action s {{ {} }}", pass.repeat(3)), "p"),
    ]
}

#[test]
fn a_cause_that_moves_more_at_once_than_it_can_count_is_a_fault_at_its_pool() {
    let button = format!("pool p  user action s {{ {} }}", "source -4e18-> p  p -4e18-> drain  ".repeat(3));
    for (text, pool) in thrice_a_step("4e18").into_iter().chain([(button, "p")]) {
        let [plain, mut counted] = [World::new(&compile(&text), Options::default()).unwrap(), start(&text)]
            .map(|mut world| {
                match text.contains("user") {
                    true => fire(&mut world, &["s"]),
                    false => world.step().unwrap(),
                }
                world
            });
        assert_eq!([plain.faults(), counted.faults()], [Faults::empty(), Faults::OVERFLOW], "{text}");
        let is_told =
            |it: &micromach::Event| (it.kind, it.node) == (EventKind::Fault(Faults::OVERFLOW), node(pool));
        assert!(crate::support::events(&mut counted).iter().any(is_told), "{text}");
    }
}

#[test]
fn skipping_does_not_hide_that_fault() {
    let text =
        "Vault() { pool p  auto source s  auto drain d  s -4e18 * (now > 500 && now < 900)-> p  p -4e18-> d }
        pool vaults of Vault() at 3";
    let mut world = start(text);
    micromach::tooling::skipping::insist(&mut world);
    assert_eq!((world.advance(400, u64::MAX), world.faults()), (Ok(400), Faults::empty()));
    assert_eq!((world.advance(2_000, u64::MAX), world.faults()), (Ok(2_000), Faults::OVERFLOW));
}

#[test]
fn skipped_steps_that_fill_a_meter_together_miss_nothing() {
    for (text, pool) in thrice_a_step("1e15") {
        let mut world = start(&text);
        assert_eq!(world.advance(100_000, u64::MAX), Ok(100_000));
        let earned = Value::from(world.total(node(pool), Period::Running).unwrap().earned);
        let exact = Value::from(Ratio::whole(300_000 * 1_000_000_000_000_000));
        assert_eq!((earned.to_inexact(), world.faults()), (exact.to_inexact(), Faults::empty()), "{text}");
    }
}
