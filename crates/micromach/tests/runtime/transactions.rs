//! Calls that stand together, or not at all.

use std::collections::BTreeMap;
use std::panic::{AssertUnwindSafe, catch_unwind};

use micromach::{Error, Event, EventKind, Node, Options, Program, World};
use micromach_testkit::{Case, Features, Player, Shape, compile, for_each_seed};

use crate::support::{POLICIES, events};

fn start(model: &str) -> World {
    World::new(&compile(model), Options::default()).unwrap()
}

fn node(path: &str) -> Node {
    Node::from_path(path)
}

/// A world whose queue, for some seeds, is soon full.
fn watched_world(case: &Case) -> World {
    let options = case.world(POLICIES[case.seed as usize % 2]).options();
    let mut world =
        World::new(&case.program, options.event_capacity([1024, 3, 0][case.seed as usize % 3])).unwrap();
    for node in case.program.nodes().filter(|_| !case.seed.is_multiple_of(5)) {
        world.watch(node.handle()).unwrap();
    }
    world
}

/// Makes the same random calls on each world, and now and then takes steps between them.
fn play(worlds: &mut [&mut World], player: &mut Player, dice: &mut fastrand::Rng) {
    for _ in 0..dice.u32(1..5) {
        for action in player.actions(worlds[0]) {
            let results: Vec<_> = worlds.iter_mut().map(|world| action.apply(world)).collect();
            assert!(results.iter().all(|it| *it == results[0]), "{action:?}: {results:?}");
        }
        let steps = [1, 1, 50].get(dice.usize(..16)).copied().unwrap_or(0);
        for world in worlds.iter_mut().filter(|_| steps > 0) {
            world.advance(steps, u64::MAX).unwrap();
        }
    }
}

/// A snapshot has the tags, the batches and which pools the game has set.
fn snapshot(world: &World) -> Vec<u8> {
    let mut bytes = vec![0; world.snapshot_size()];
    world.snapshot(&mut bytes).unwrap();
    bytes
}

fn assert_alike(world: &World, twin: &World) {
    assert_eq!(world.state_hash(), twin.state_hash());
    assert!(snapshot(world) == snapshot(twin), "the snapshots differ");
    assert_eq!(world.faults(), twin.faults());
    assert_eq!(world.ended().map(|it| it.handle()), twin.ended().map(|it| it.handle()));
}

/// The first and the last value of each node of the top level, where they differ.
fn net_changes(events: &[Event]) -> BTreeMap<u64, (i64, i64)> {
    let mut changes = BTreeMap::new();
    for event in events.iter().filter(|it| it.instance.is_none()) {
        if let EventKind::Changed { old, new } = event.kind {
            changes.entry(event.node.to_bits()).or_insert((old, new)).1 = new;
        }
    }
    changes.retain(|_, (old, new)| old != new);
    changes
}

#[test]
fn on_random_models_an_undone_transaction_leaves_no_trace() {
    for shape in [Shape::varied, Shape::game] {
        for_each_seed(150, shape, |case| {
            let (mut world, mut twin) = (watched_world(case), watched_world(case));
            let (mut player, mut dice) = (case.player(), fastrand::Rng::with_seed(case.seed));
            for round in 0..10 {
                world.begin().unwrap();
                play(&mut [&mut world], &mut player, &mut dice);
                assert_eq!(world.poll_event(), None);
                world.undo().unwrap();
                assert_alike(&world, &twin);

                play(&mut [&mut world, &mut twin], &mut player, &mut dice);
                world.step().and_then(|()| twin.step()).unwrap();
                assert_alike(&world, &twin);
                // A backlog's room follows the reserves, which an undone instance may have grown.
                let heard = |world| -> Vec<Event> {
                    events(world)
                        .into_iter()
                        .filter(|it| it.instance.is_none() || case.seed % 3 == 0)
                        .collect()
                };
                if round % 2 == 1 {
                    assert_eq!(heard(&mut world), heard(&mut twin));
                }
            }
        });
    }
}

#[test]
fn on_random_models_a_committed_transaction_does_what_its_calls_do() {
    for_each_seed(100, Shape::game, |case| {
        let (mut world, mut twin) = (watched_world(case), watched_world(case));
        let (mut player, mut dice) = (case.player(), fastrand::Rng::with_seed(case.seed));
        for _ in 0..6 {
            world.begin().unwrap();
            play(&mut [&mut world, &mut twin], &mut player, &mut dice);
            world.commit().unwrap();
            assert_eq!(world.state_hash(), twin.state_hash());
            let told = [&mut world, &mut twin].map(events);
            assert_eq!(net_changes(&told[0]), net_changes(&told[1]));
            let [ours, theirs] = told.map(|events| {
                let events = events.into_iter();
                events.filter(|it| matches!(it.kind, EventKind::Began | EventKind::Ended)).collect::<Vec<_>>()
            });
            if case.seed % 3 == 0 {
                assert_eq!(ours, theirs);
            }
        }
    });
}

#[test]
fn on_random_models_only_the_first_transaction_allocates() {
    for_each_seed(
        60,
        |seed| Shape::game(seed).without(Features::TIGHT_BUDGET),
        |case| {
            let (mut world, mut player) = (watched_world(case), case.player());
            world.begin().and_then(|()| world.commit()).unwrap();
            for pool in case.program.nodes().filter(|it| it.definition().is_some()) {
                world.reserve(pool.handle(), 300).unwrap();
            }
            world.load(&world.save().unwrap()).unwrap();
            for round in 0..12 {
                let actions = player.actions(&world);
                let counted = allocation_counter::measure(|| {
                    world.begin().unwrap();
                    actions.iter().for_each(|action| _ = action.apply(&mut world));
                    world.advance(round % 2, 100_000).unwrap();
                    if round % 3 == 0 { world.undo() } else { world.commit() }.unwrap();
                });
                assert_eq!(counted.count_total, 0, "{actions:?}");
            }
        },
    );
}

#[test]
fn a_commit_tells_one_change_for_each_value() {
    let mut world = start("pool gold at 5  pool gems");
    ["gold", "gems"].into_iter().for_each(|path| world.watch(node(path)).unwrap());
    let calls = [("gold", 10), ("gems", 1), ("gold", -3), ("gems", -1)];
    world
        .transact(|world| calls.iter().try_for_each(|&(path, change)| world.add(node(path), change)))
        .unwrap();
    let told: Vec<_> = events(&mut world).iter().map(|it| (it.node, it.kind)).collect();
    assert_eq!(told, [(node("gold"), EventKind::Changed { old: 5, new: 12 })]);
}

#[test]
fn more_changes_than_the_log_holds_are_undone() {
    let mut world = start(
        "Hero { inout pool xp }  pool heroes of Hero at 3000  pool gold at 1_000_000_000  pool swords
         user action train { for hero in heroes { source --> hero.xp } }
         user action tip { gold -1 + mod(swords, 2)-> drain  source --> swords }
         user converter smith  delay cooling by 3  gold -2-> smith  smith --> cooling",
    );
    for (path, times) in [("train", 2), ("tip", 5_000), ("smith", 100_000_000)] {
        let before = snapshot(&world);
        world.begin().unwrap();
        assert_eq!(world.fire(node(path), times).unwrap().count, times);
        assert!(snapshot(&world) != before);
        world.undo().unwrap();
        assert!(snapshot(&world) == before, "{path}");
    }
}

#[test]
fn an_end_and_a_tag_are_undone() {
    let mut world = start("Hero { }  pool heroes of Hero  pool gold  end rich : gold > 5 \"rich\"");
    let hero = world.spawn(node("heroes"), 7).unwrap();
    events(&mut world);
    world.begin().unwrap();
    world.set_tag(hero, 8).unwrap();
    world.set(node("gold"), 6).unwrap();
    assert!(world.ended().is_some());
    world.undo().unwrap();
    assert_eq!((world.ended().is_none(), world.tag(hero), world.poll_event()), (true, Ok(7), None));
    world.set(node("gold"), 1).unwrap();
    assert!(world.ended().is_none());
}

#[test]
fn watches_may_come_and_go_in_a_transaction() {
    let mut world = start("Hero { pool a at 1  pool b at 2  pool c at 3 }  pool heroes of Hero at 2");
    let [a, b, c] = ["heroes.a", "heroes.b", "heroes.c"].map(node);
    let heroes: Vec<_> = world.instances(node("heroes")).unwrap().collect();
    world.watch(a).and_then(|()| world.watch(b)).unwrap();
    events(&mut world);

    world.begin().unwrap();
    world.despawn(heroes[0]).unwrap();
    world.set(c.of(heroes[1]), 9).unwrap();
    world.unwatch(a);
    world.watch(c).unwrap();
    world.undo().unwrap();

    world.set(b.of(heroes[0]), 20).and_then(|()| world.set(c.of(heroes[1]), 30)).unwrap();
    let told: Vec<_> = events(&mut world).iter().map(|it| it.kind).collect();
    assert_eq!(told, [EventKind::Changed { old: 2, new: 20 }, EventKind::Changed { old: 3, new: 30 }]);
}

#[test]
fn parked_state_that_was_forgotten_comes_back() {
    let mut world = start("pool gold  pool relics at 2  Inn { pool beds at 3 }  pool inns of Inn at 2");
    world.reload(&compile("pool gold")).unwrap();
    let save = world.save().unwrap();
    world.begin().unwrap();
    assert!(world.forget("relics"));
    world.forget_all();
    assert_eq!(world.parked().len(), 0);
    world.undo().unwrap();
    assert!(world.parked().map(|it| it.path()).eq(["inns", "inns.beds", "relics"]));
    assert_eq!(world.save().unwrap(), save);

    world.transact(|world| Ok::<_, Error>(world.forget("inns"))).unwrap();
    world.begin().and_then(|()| world.undo()).unwrap();
    assert!(world.parked().map(|it| it.path()).eq(["relics"]));
}

#[test]
fn calls_that_replace_the_state_wait_until_it_is_closed() {
    let program: Program = compile("pool gold");
    let mut world = World::new(&program, Options::default()).unwrap();
    let (save, snapshot) = (world.save().unwrap(), snapshot(&world));
    assert_eq!([world.commit(), world.undo()], [Err(Error::NoTransaction); 2]);
    world.watch(node("gold")).unwrap();
    world.begin().unwrap();
    world.set(node("gold"), 4).unwrap();
    let refused = [
        world.begin(),
        world.reset(1),
        world.restore(&snapshot),
        world.load(&save).map(drop),
        world.reload(&program).map(drop),
    ];
    assert_eq!(refused, [Err(Error::InTransaction); 5]);

    let mut copy = world.try_clone().unwrap();
    world.undo().unwrap();
    assert_eq!((world.get(node("gold")), copy.get(node("gold"))), (Ok(0), Ok(4)));
    assert_eq!(copy.poll_event().map(|it| it.kind), Some(EventKind::Changed { old: 0, new: 4 }));
}

#[test]
fn a_commit_tells_of_every_pool_that_was_set() {
    let mut world = start("pool a  pool b  pool c  let both = b + c");
    ["a", "both"].into_iter().for_each(|path| world.watch(node(path)).unwrap());
    // The second sets more pools than there are watches.
    for (paths, both) in [(&["c", "a"][..], (0, 1)), (&["b", "b", "b", "b", "b", "a"], (1, 6))] {
        let a = world.get(node("a")).unwrap();
        world.transact(|world| paths.iter().try_for_each(|path| world.add(node(path), 1))).unwrap();
        let expected = [(node("a").to_bits(), (a, a + 1)), (node("both").to_bits(), both)];
        assert_eq!(net_changes(&events(&mut world)), expected.into());
    }
}

#[test]
fn only_transact_closes_its_own_transaction() {
    let (mut world, gold) = (start("pool gold"), node("gold"));
    let result = world.transact(|world| {
        world.set(gold, 1)?;
        assert_eq!([world.commit(), world.undo()], [Err(Error::InTransaction); 2]);
        world.add(gold, -2)
    });
    assert!(matches!(result, Err(Error::OutOfBounds { .. })));
    assert_eq!(world.get(gold), Ok(0));

    let panicking = |world: &mut World| world.set(gold, 1).map(|()| panic!("the game's own"));
    assert!(catch_unwind(AssertUnwindSafe(|| world.transact(panicking))).is_err());
    assert_eq!((world.get(gold), world.begin(), world.commit()), (Ok(0), Ok(()), Ok(())));
}

#[test]
fn what_enters_the_delays_of_old_and_new_instances_is_undone() {
    let model = "Smith { delay oven by 5  pool bars  auto drain cool  oven --> cool
          user source fill  fill -2-> oven  user action bake { source -3-> oven }  user action clear { reset oven } }
        pool smiths of Smith at 3";
    let (mut world, mut twin, mut dice) = (start(model), start(model), fastrand::Rng::with_seed(1));
    let call = |world: &mut World, [what, whom]: [usize; 2]| {
        let smiths: Vec<_> = world.instances(node("smiths")).unwrap().collect();
        let smith = smiths[smiths.len() - 1 - whom % smiths.len()];
        match what {
            0..8 => _ = world.fire(node(["smiths.fill", "smiths.bake"][what % 2]).of(smith), 1).unwrap(),
            8 => _ = world.fire(node("smiths.clear").of(smith), 1).unwrap(),
            9 | 10 => world.step().unwrap(),
            11 | 12 if smiths.len() > 2 => world.despawn(smith).unwrap(),
            _ => _ = world.spawn(node("smiths"), 0).unwrap(),
        }
    };
    for _ in 0..2_000 {
        world.begin().unwrap();
        (0..dice.u32(1..8)).for_each(|_| call(&mut world, [dice.usize(..15), dice.usize(..3)]));
        world.undo().unwrap();
        assert_alike(&world, &twin);
        let next = [dice.usize(..14), dice.usize(..3)];
        [&mut world, &mut twin].into_iter().for_each(|world| call(world, next));
    }
}

#[test]
fn undone_batches_give_back_their_part_of_the_budget() {
    let program =
        compile("Smith { delay oven by 999  user source fill  fill --> oven }  pool smiths of Smith max 4");
    let mut world = World::new(&program, Options::default().memory_budget(10_000)).unwrap();
    for round in 0..2_000 {
        world.begin().unwrap();
        let smith = world.spawn(node("smiths"), 0).unwrap();
        assert_eq!(world.fire(node("smiths.fill").of(smith), 1).unwrap().count, 1);
        (0..round % 2).for_each(|_| world.step().unwrap());
        world.undo().unwrap();
    }
}
