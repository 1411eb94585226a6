//! The engine does what the reference does, on random models with a random player.

use std::collections::HashMap;

use micromach::{Event, EventKind, Faults, Node, Options, World};
use micromach_testkit::{Action, Arguments, Case, Features, Shape, compile, first_difference, for_each_seed};

use crate::support::{POLICIES, engine_step, events, reference_step};

#[test]
fn on_small_models_with_some_features() {
    for_each_seed(400, Shape::varied, |case| steps_agree(case, 30));
}

#[test]
fn on_small_models_with_every_feature() {
    for_each_seed(60, |_| Shape::EVERYTHING, |case| steps_agree(case, 30));
}

#[test]
fn on_games() {
    for_each_seed(300, Shape::game, |case| steps_agree(case, 25));
    for_each_seed(40, |_| Shape::EVERYTHING.with(Features::GAMES), |case| steps_agree(case, 25));
}

#[test]
fn on_games_with_huge_amounts_or_a_tight_budget() {
    let growing = Features::SPAWNED | Features::TURNOVER | Features::TIGHT_BUDGET;
    for extreme in [Features::HUGE, growing] {
        for_each_seed(60, |seed| Shape::game(seed).with(extreme), |case| steps_agree(case, 15));
    }
}

#[test]
fn on_games_with_crowds() {
    let shape =
        |seed| Shape { instances: 70, ..Shape::CROWD }.with_some(Features::all() - Features::NESTED, seed);
    for_each_seed(40, shape, |case| steps_agree(case, 10));
}

#[test]
fn on_huge_amounts() {
    for_each_seed(120, |seed| Shape::varied(seed).with(Features::HUGE), |case| steps_agree(case, 20));
}

#[test]
fn on_a_tight_budget() {
    let growing = Features::SPAWNED | Features::TURNOVER | Features::TIGHT_BUDGET;
    for_each_seed(60, |seed| Shape::varied(seed).with(growing), |case| steps_agree(case, 20));
}

#[test]
fn on_villages() {
    for_each_seed(40, |_| Shape::VILLAGE, |case| steps_agree(case, 100));
    let shape = |seed| Shape::VILLAGE.with_some(Features::CORE, seed);
    for_each_seed(40, shape, |case| steps_agree(case, 60));
}

#[test]
fn on_crowds() {
    for_each_seed(8, |_| Shape::CROWD, |case| steps_agree(case, 18));
}

#[test]
fn on_crowds_with_more_features() {
    let shape = |seed| Shape { instances: if seed % 8 == 0 { 1500 } else { 150 }, ..Shape::CROWD };
    let features = Features::CORE - Features::NESTED;
    for_each_seed(40, |seed| shape(seed).with_some(features, seed), |case| steps_agree(case, 14));
}

#[test]
fn on_a_full_pool_before_a_closed_flow() {
    let program =
        compile("auto source s  pool full at 9223372036854775807  pool other  s --> full  s -1|3-> other");
    for step in [engine_step, reference_step] {
        let mut world = World::new(&program, Options::default()).unwrap();
        step(&mut world);
        assert_eq!(world.faults(), Faults::empty(), "a closed flow stops the turn, wherever it stands");
        (0..2).for_each(|_| step(&mut world));
        assert_eq!(world.faults(), Faults::OVERFLOW);
    }
}

#[test]
fn on_a_turn_that_both_the_budget_and_its_own_pool_stop() {
    let program = compile(
        "Cell(ref cells) { pool full max 0  auto source split  split --> cells  split --> full }
         pool cells of Cell(cells) at 1",
    );
    let start = |budget| World::new(&program, Options::default().memory_budget(budget)).ok();
    for step in [engine_step, reference_step] {
        let mut world = (0..).find_map(start).unwrap();
        step(&mut world);
        assert_eq!(world.faults(), Faults::BUDGET);
    }
}

#[test]
fn on_an_overflow_in_a_rate_that_only_a_trigger_asks_about() {
    let program = compile(
        "user source s  pool a  pool b  converter shut  s --> a  shut -3|2-> a  pool ts of T(a, b) at 24
         T(ref a, ref b) { pool big at 9007199254740997  converter c  c -big * big-> a  a .*.> b }",
    );
    let [mut engine, mut reference] = [(); 2].map(|()| World::new(&program, Options::default()).unwrap());
    let action = Action::Fire(engine.locate("s").unwrap(), Arguments::NONE, 1);
    assert_eq!(action.apply(&mut engine), action.apply_by_reference(&mut reference));
    assert_eq!(reference.faults(), Faults::OVERFLOW);
    assert_alike(&mut engine, &mut reference, "after the firing");
}

#[test]
fn on_a_pool_that_fills_just_before_a_gate_skips_rounds() {
    for room in 1..=3 {
        let program = compile(&format!(
            "auto source s  gate g  pool a  pool full at {}  s -{}-> g  g -6-> a  g -1-> full",
            i64::MAX - room,
            600 + room
        ));
        for step in [engine_step, reference_step] {
            let mut world = World::new(&program, Options::default()).unwrap();
            step(&mut world);
            assert_eq!(world.faults(), Faults::OVERFLOW, "with room for {room}");
        }
    }
}

#[test]
fn on_copies_of_a_gate_that_share_a_pool() {
    for (inner, max) in ["G one(bank)  G two(bank)", "G one(bank)  pool gs of G(bank) at 2  G two(bank)"]
        .into_iter()
        .flat_map(|inner| (1..12).map(move |max| (inner, max)))
    {
        let program = compile(&format!(
            "G(ref bank) {{ auto source s  gate g  s -2-> g  g --> bank }}  T(ref bank) {{ {inner} }}
             pool bank max {max}  pool ts of T(bank) at 9  G last(bank)"
        ));
        let [mut engine, mut reference] = [(); 2].map(|()| World::new(&program, Options::default()).unwrap());
        engine_step(&mut engine);
        reference_step(&mut reference);
        assert_alike(&mut engine, &mut reference, &format!("with `{inner}` and a max of {max}"));
    }
}

#[test]
fn on_more_buttons_than_get_waves_of_their_own() {
    let lets: String = (1..60).map(|n| format!("let l{n} = max(l{}, xp) + 1\n", n - 1)).collect();
    let buttons: String = (0..200).map(|n| format!("user all drain b{n}  gold -l59-> b{n}\n")).collect();
    let program = compile(&format!(
        "T(ref gold) {{ pool xp at 1  let l0 = xp\n{lets}{buttons} }}  pool gold at 130  pool ts of T(gold) at 2"
    ));
    assert!(micromach::tooling::engine::ir(&program, POLICIES[0]).contains(": trial\n"));
    let [mut engine, mut reference] = [(); 2].map(|()| World::new(&program, Options::default()).unwrap());
    let action = Action::Fire(engine.locate("ts[2].b199").unwrap(), Arguments::NONE, 3);
    let firing = action.apply(&mut engine);
    assert_eq!(firing.map(|it| it.map(|it| it.count)), Ok(Some(2)));
    assert_eq!(firing, action.apply_by_reference(&mut reference));
    assert_alike(&mut engine, &mut reference, "after the firing");
}

pub fn steps_agree(case: &Case, steps: u64) {
    for policy in POLICIES {
        let mut worlds = [case.world(policy), case.world(policy)];
        worlds.iter_mut().for_each(|world| watch_some(world, case.seed));
        let ([engine, reference], mut player) = (&mut worlds, case.player());
        for step in 1..=steps {
            for action in player.actions(reference) {
                let when = format!("{action:?} before step {step}, {policy:?}");
                let foreseen = if let Action::Fire(target, arguments, _) = action {
                    engine.can_fire_with(target, &arguments).ok()
                } else {
                    None
                };
                let (outcome, expected) = (action.apply(engine), action.apply_by_reference(reference));
                assert_eq!((outcome, engine.faults()), (expected, reference.faults()), "{when}");
                if let Ok(Some(firing)) = expected {
                    assert_eq!(foreseen, Some(firing.refusal.filter(|_| firing.count == 0)), "{when}");
                    if let Some(refusal) = firing.refusal {
                        assert_eq!(refusal.amount > 0, refusal.amount_big() > 0.into(), "{when}");
                    }
                }
            }
            assert_alike(engine, reference, &format!("before step {step}, {policy:?}"));
            engine_step(engine);
            reference_step(reference);
            assert_alike(engine, reference, &format!("after step {step}, {policy:?}"));
        }
    }
}

/// Watches nothing, everything or every third name.
fn watch_some(world: &mut World, seed: u64) {
    let every = match seed / 3 % 4 {
        0 => 1,
        1 => 3,
        _ => return,
    };
    for node in world.program().clone().nodes().step_by(every) {
        world.watch(node.handle()).unwrap();
    }
}

fn assert_alike(engine: &mut World, reference: &mut World, when: &str) {
    assert_eq!(first_difference(engine, reference), None, "engine against reference, {when}");
    assert_eq!(engine.faults(), reference.faults(), "the faults of engine and reference, {when}");
    let ((ours, our_faults), (theirs, their_faults)) = (sorted_events(engine), sorted_events(reference));
    assert_eq!(our_faults, their_faults, "the nodes to blame, {when}");
    if let Some(index) = (0..ours.len().max(theirs.len())).find(|&index| ours.get(index) != theirs.get(index))
    {
        let [ours, theirs] = [ours, theirs].map(|events| {
            events
                .get(index)
                .map(|&event| (engine.program().path(event.node).map(|it| it.to_string()), event))
        });
        panic!("the events differ {when}:\n   engine: {ours:?}\nreference: {theirs:?}");
    }
    assert_eq!((engine.dropped_events(), reference.dropped_events()), (0, 0));
    engine.clear_faults();
    reference.clear_faults();
}

/// The order of events within a step is not promised, and neither is how often a fault is repeated.
fn sorted_events(world: &mut World) -> (Vec<Event>, HashMap<Node, Faults>) {
    let (mut events, mut blamed) = (events(world), HashMap::<_, Faults>::new());
    events.retain(|event| {
        let EventKind::Fault(faults) = event.kind else { return true };
        *blamed.entry(event.node).or_default() |= faults;
        false
    });
    events.sort_by_key(|event| {
        let kind = match event.kind {
            EventKind::Changed { old, new } => (0, old, new),
            EventKind::AssertionFailed { nth } => (1, nth.into(), 0),
            EventKind::Acted => (2, 0, 0),
            EventKind::Began => (3, 0, 0),
            _ => (4, 0, 0),
        };
        (event.node, event.instance, kind)
    });
    (events, blamed)
}
