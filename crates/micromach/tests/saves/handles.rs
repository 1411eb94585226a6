//! What the game holds on to through a load or reload: handles, tags, watches, reserves and events.

use micromach::{Error, EventKind, Faults};

use crate::support::*;

const TOWERS: &str = "pool towers of T  T { pool xp  auto source s  s --> xp }";

#[test]
fn instance_handles_and_tags_survive() {
    let mut world = start(TOWERS);
    let tower = world.spawn(node("towers"), u64::MAX).unwrap();
    run(&mut world, 2);
    let program = compile(&format!("pool walls of W at 2  W {{ }}  {TOWERS}"));
    let (loaded, _) = through_a_save(&world, &program);
    world.reload(&program).unwrap();
    for world in [world, loaded] {
        assert_eq!((world.tag(tower), world.get(node("towers.xp").of(tower))), (Ok(u64::MAX), Ok(2)));
    }
}

#[test]
fn a_parked_instance_has_its_events_and_its_handle_is_void_until_it_returns() {
    let mut world = start(TOWERS);
    let tower = world.spawn(node("towers"), 77).unwrap();
    events(&mut world);
    change(&mut world, "");
    let ended: Vec<_> = events(&mut world).iter().map(|it| (it.kind, it.node, it.instance, it.tag)).collect();
    assert_eq!(ended, [(EventKind::Ended, node("towers"), Some(tower), 77)]);

    assert_eq!(world.tag(tower), Err(Error::UnknownInstance(tower)));

    change(&mut world, TOWERS);
    let begun: Vec<_> = events(&mut world).iter().map(|it| (it.kind, it.node, it.instance, it.tag)).collect();
    assert_eq!(begun, [(EventKind::Began, node("towers"), Some(tower), 77)]);
}

#[test]
fn the_handle_of_a_forgotten_instance_stays_void() {
    let mut world = start(TOWERS);
    let tower = world.spawn(node("towers"), 77).unwrap();
    change(&mut world, "");
    world.forget_all();
    events(&mut world);
    change(&mut world, "pool towers of T at 1  T { }");
    assert_eq!(event_kinds(&mut world), [EventKind::Began]);
    assert_eq!(world.tag(tower), Err(Error::UnknownInstance(tower)));
}

#[test]
fn a_reload_keeps_waiting_events_and_tells_of_watched_values_that_it_changes() {
    let mut world = start("pool gold  let price = 10  pool ts of T at 1  T { pool range at 5 }");
    ["gold", "price", "ts.range"].into_iter().for_each(|path| world.watch(node(path)).unwrap());
    world.set(node("gold"), 3).unwrap();
    change(&mut world, "pool ts of T  T { pool range at 6 }  let price = 12  pool gold");
    world.set(node("gold"), 4).unwrap();
    let changed = |old, new| EventKind::Changed { old, new };
    let expected = [EventKind::Began, changed(0, 3), changed(10, 12), changed(5, 6), changed(3, 4)];
    assert_eq!(event_kinds(&mut world), expected);
}

#[test]
fn a_load_empties_the_queue_and_watches_go_on_from_the_loaded_values() {
    let text = "auto source mine  pool gold  mine --> gold";
    let mut world = start(text);
    world.watch(node("gold")).unwrap();
    run(&mut world, 2);
    world.load(&after(10, text).save().unwrap()).unwrap();
    assert_eq!(event_kinds(&mut world), []);
    run(&mut world, 1);
    assert_eq!(event_kinds(&mut world), [EventKind::Changed { old: 10, new: 11 }]);
}

#[test]
fn watched_nodes_still_report_acting() {
    let text = "auto source mine  pool gold  mine --> gold";
    let mut world = start(text);
    world.watch(node("mine")).unwrap();
    change(&mut world, &format!("pool first  {text}"));
    run(&mut world, 1);
    assert_eq!(event_kinds(&mut world), [EventKind::Acted]);
}

#[test]
fn a_watch_wakes_when_its_node_comes_back() {
    let mut world = start("pool gold");
    world.watch(node("gold")).unwrap();
    world.reload(&compile("pool glod")).unwrap();
    change(&mut world, "pool gold");
    world.set(node("gold"), 1).unwrap();
    assert_eq!(event_kinds(&mut world), [EventKind::Changed { old: 0, new: 1 }]);
}

#[test]
fn a_reload_can_end_play_and_resume_it() {
    let text = |goal| format!("auto source mine  pool gold  mine --> gold  end won : gold >= {goal} \"\"");
    let mut world = after(5, &text(9));
    change(&mut world, &text(5));
    assert_eq!(event_kinds(&mut world), [EventKind::EndReached]);
    assert!(through_a_save(&world, world.program()).0.ended().is_some());
    assert_eq!(next_values(&mut world, "gold", 1), [5]);
    change(&mut world, &text(7));
    assert_eq!(next_values(&mut world, "gold", 3), [6, 7, 7]);
}

#[test]
fn muting_and_fault_flags_survive() {
    let text = "pool zero  auto source s  pool gold  s -1 / zero + 1-> gold";
    let mut world = start(text);
    world.watch(node("gold")).unwrap();
    world.mute_events(true);
    run(&mut world, 1);
    let faults = world.faults();
    assert_ne!(faults, Faults::empty());
    change(&mut world, text);
    world.load(&world.save().unwrap()).unwrap();
    assert_eq!(world.faults(), faults);
    run(&mut world, 1);
    assert_eq!(event_kinds(&mut world), []);
}

#[test]
fn reserves_survive() {
    let mut world = start(TOWERS);
    world.reserve(node("towers"), 500).unwrap();
    change(&mut world, &TOWERS.replace("pool towers", "pool forts was towers"));
    world.load(&world.save().unwrap()).unwrap();
    let counted = allocation_counter::measure(|| {
        world.set(node("forts"), 500).unwrap();
        world.step().unwrap();
    });
    assert_eq!(counted.count_total, 0);
}
