//! The Rust API, as a game calls it.

use micromach::{
    Error, EventKind, Faults, Instance, Kind, Node, Options, Policy, Program, Reason, Source, When, World,
};
use micromach_testkit::{assert_same_state, compile};

use crate::support::events;

const DEFENCE: &str = r#"
    Tower(ref bank) {
      auto source drill   pool xp   drill --> xp
      pool self at 1   user converter sell   self --> sell   sell -4-> bank
      let rank = xp / 2
    }
    auto source mine   pool gold at 12 max 50   mine -1-> gold
    user converter build   gold -10-> build   build --> towers
    pool towers of Tower(gold) max 3
    let half = gold / 8
    assert thrifty : gold < 40 "spend it"
    end rich : gold >= 50 "You win""#;

const GOLD: Node = Node::from_path("gold");
const BUILD: Node = Node::from_path("build");
const TOWERS: Node = Node::from_path("towers");
const XP: Node = Node::from_path("towers.xp");

fn start(model: &str) -> World {
    World::new(&compile(model), Options::default()).unwrap()
}

fn kinds(world: &mut World) -> Vec<EventKind> {
    events(world).iter().map(|event| event.kind).collect()
}

fn towers(world: &World) -> Vec<Instance> {
    world.instances(TOWERS).unwrap().collect()
}

#[test]
fn a_program_describes_its_nodes() {
    let program = compile(DEFENCE);
    assert_eq!((program.find("towers.xp"), program.find("silver")), (Some(XP), None));
    let build = program.node(BUILD).unwrap();
    assert_eq!((build.kind(), build.when(), build.takes_all()), (Some(Kind::Converter), When::User, true));
    assert_eq!(build.position().to_string(), "model.mm:8:20");
    assert_eq!(program.node(TOWERS).unwrap().definition(), Some("Tower"));
    assert_eq!(program.node(XP).unwrap().instance_pool(), Some(TOWERS));
    assert_eq!(program.node(Node::from_path("half")).unwrap().kind(), None);
    assert_eq!(program.assertions().map(|it| it.message()).collect::<Vec<_>>(), ["spend it"]);
    assert_eq!(program.ends().map(|it| it.path()).collect::<Vec<_>>(), ["rich"]);
}

#[test]
fn values_come_whole_or_real() {
    let (world, half) = (start(DEFENCE), Node::from_path("half"));
    assert_eq!((world.get(GOLD), world.get(half), world.get_real(half)), (Ok(12), Ok(1), Ok(1.5)));
    assert_eq!(world.capacity(GOLD), Ok(Some(50)));
    assert_eq!(start("pool gold").capacity(GOLD), Ok(None));
}

#[test]
fn a_wrong_call_names_its_cause_and_changes_nothing() {
    let (mut world, silver) = (start(DEFENCE), Node::from_path("silver"));
    assert_eq!(world.get(silver), Err(Error::UnknownNode(silver)));
    assert_eq!(world.watch(silver), Err(Error::UnknownNode(silver)));
    let failures = [
        (world.activate(GOLD).err(), "`gold` is not a `user` node"),
        (world.fire(GOLD, 0).err(), "`gold` is not a `user` node"),
        (world.set(BUILD, 1).err(), "`build` is not a pool"),
        (world.set(GOLD, 51).err(), "`gold` cannot hold 51: its max is 50"),
        (world.add(GOLD, -13).err(), "`gold` cannot hold -1: its min is 0"),
        (world.set(TOWERS, 4).err(), "`towers` cannot hold 4: its max is 3"),
        (world.spawn(GOLD, 0).err(), "`gold` is not an instance pool"),
        (world.get(XP).err(), "`towers.xp` lies in an instance pool: name one of its instances"),
        (world.locate("towers[1].xp").err(), "`towers` has no live instance 1"),
    ];
    for (error, message) in failures {
        assert_eq!(world.program().explain(error.expect(message)).to_string(), message);
    }
    assert_same_state(&world, &start(DEFENCE));
    assert_eq!(kinds(&mut world), []);
}

#[test]
fn adding_cannot_wrap_around() {
    let mut world = start("pool gold at 1");
    let error = world.add(GOLD, i64::MAX).unwrap_err();
    assert_eq!(world.program().explain(error).to_string(), "the amount of `gold` would not fit in 64 bits");
    assert_eq!(world.get(GOLD), Ok(1));
}

#[test]
fn a_firing_says_how_far_it_got() {
    let mut world = start(DEFENCE);
    world.set(GOLD, 27).unwrap();
    let firing = world.fire(BUILD, 5).unwrap();
    let refusal = firing.refusal.unwrap();
    assert_eq!((firing.count, refusal.reason, refusal.node, refusal.amount), (2, Reason::Lacking, GOLD, 3));
    assert_eq!((world.can_fire(BUILD), world.step_number()), (Ok(Some(refusal)), 0));

    world.set(GOLD, 30).unwrap();
    let refusal = world.fire(BUILD, 2).unwrap().refusal.unwrap();
    assert_eq!((refusal.reason, refusal.node, world.get(GOLD)), (Reason::NoRoom, TOWERS, Ok(20)));
}

#[test]
fn an_instance_keeps_its_handle_and_tag_while_others_end() {
    let mut world = start(DEFENCE);
    let first = world.spawn(TOWERS, 71).unwrap();
    world.step().unwrap();
    let second = world.spawn(TOWERS, 72).unwrap();
    world.step().unwrap();
    assert_eq!((world.get(XP.of(first)), world.get(XP.of(second))), (Ok(2), Ok(1)));

    world.fire(Node::from_path("towers.sell").of(first), 1).unwrap();
    assert_eq!(towers(&world), [second]);
    assert_eq!((world.tag(second), world.instance_number(second)), (Ok(72), Ok(2)));
    assert_eq!(world.locate("towers[2].xp"), Ok(XP.of(second)));
    assert_eq!(world.get(XP.of(first)), Err(Error::UnknownInstance(first)));
    assert_eq!(world.despawn(first), Err(Error::UnknownInstance(first)));

    world.set_tag(second, 9).unwrap();
    world.despawn(second).unwrap();
    let seen: Vec<_> = events(&mut world).iter().map(|event| (event.kind, event.tag)).collect();
    let (began, ended) = (EventKind::Began, EventKind::Ended);
    assert_eq!(seen, [(began, 71), (began, 72), (ended, 71), (ended, 9)]);
}

#[test]
fn a_made_up_instance_is_unknown() {
    let mut world = start(DEFENCE);
    let real = world.spawn(TOWERS, 0).unwrap().to_bits();
    for instance in [1, real + 1, real ^ (1 << 60), u64::MAX].map(|bits| Instance::from_bits(bits).unwrap()) {
        assert_eq!(world.get(XP.of(instance)), Err(Error::UnknownInstance(instance)));
    }
}

#[test]
fn nested_instances_know_their_outer_one() {
    let mut world = start("Hut { pool beds }  Town { pool huts of Hut at 2 }  pool towns of Town at 2");
    let [towns, huts] = ["towns", "towns.huts"].map(Node::from_path);
    let town = world.instances(towns).unwrap().next().unwrap();
    let hut = world.spawn(huts.of(town), 0).unwrap();
    assert_eq!((world.outer_instance(hut), world.outer_instance(town)), (Ok(Some(town)), Ok(None)));
    assert_eq!(world.locate("towns[1].huts[3].beds").unwrap().instance, Some(hut));
    assert_eq!([world.instances(huts.of(town)).unwrap().len(), world.instances(huts).unwrap().len()], [3, 5]);
    world.despawn(town).unwrap();
    assert_eq!(world.tag(hut), Err(Error::UnknownInstance(hut)));
}

#[test]
fn get_all_reads_a_member_of_every_instance() {
    let mut world = start(DEFENCE);
    for _ in 0..3 {
        world.spawn(TOWERS, 0).unwrap();
        world.step().unwrap();
    }
    let mut values = [-1; 4];
    assert_eq!(world.get_all(XP, &mut values[..2]), Err(Error::BufferTooSmall { needed: 3 }));
    assert_eq!(values, [-1; 4]);
    assert_eq!((world.get_all(XP, &mut values), values), (Ok(3), [3, 2, 1, -1]));
    assert_eq!((world.get_all(Node::from_path("towers.rank"), &mut values), values), (Ok(3), [1, 1, 0, -1]));
}

#[test]
fn a_watch_reports_changes_and_acts_until_it_is_dropped() {
    let mut world = start(DEFENCE);
    [GOLD, BUILD, GOLD].into_iter().for_each(|node| world.watch(node).unwrap());
    world.step().unwrap();
    assert_eq!(kinds(&mut world), [EventKind::Changed { old: 12, new: 13 }]);
    world.fire(BUILD, 1).unwrap();
    assert_eq!(
        kinds(&mut world),
        [EventKind::Acted, EventKind::Began, EventKind::Changed { old: 13, new: 3 }]
    );
    world.unwatch(GOLD);
    world.step().unwrap();
    assert_eq!(kinds(&mut world), []);
}

#[test]
fn a_watched_member_reports_its_instance() {
    let mut world = start(DEFENCE);
    world.watch(XP).unwrap();
    let tower = world.spawn(TOWERS, 5).unwrap();
    world.step().unwrap();
    let event = *events(&mut world).last().unwrap();
    assert_eq!(event.kind, EventKind::Changed { old: 0, new: 1 });
    assert_eq!((event.step, event.node, event.instance, event.tag), (1, XP, Some(tower), 5));
}

#[test]
fn advance_reports_one_change_and_stops_at_an_end() {
    let mut world = start(DEFENCE);
    world.watch(GOLD).unwrap();
    assert_eq!(world.advance(20, u64::MAX), Ok(20));
    assert_eq!(kinds(&mut world), [EventKind::Changed { old: 12, new: 32 }]);
    assert_eq!(world.advance(1000, u64::MAX), Ok(18));
    assert_eq!(world.ended().map(|end| end.message()), Some("You win"));
    assert_eq!(kinds(&mut world).iter().filter(|&&kind| kind == EventKind::EndReached).count(), 1);
    assert_eq!(world.can_fire(BUILD).unwrap().map(|refusal| refusal.reason), Some(Reason::Ended));

    world.set(GOLD, 0).unwrap();
    assert_eq!((world.ended().is_some(), world.advance(1, 1)), (false, Ok(1)));
}

#[test]
fn a_full_or_muted_queue_hides_no_fault() {
    let program = compile(r#"assert never : false "no""#);
    let mut world = World::new(&program, Options::default().event_capacity(2)).unwrap();
    (0..4).for_each(|_| world.step().unwrap());
    assert_eq!(events(&mut world).iter().map(|event| event.step).collect::<Vec<_>>(), [0, 1]);
    assert_eq!(world.dropped_events(), 3);

    world.clear_faults();
    assert_eq!(world.faults(), Faults::empty());
    world.mute_events(true);
    world.step().unwrap();
    assert_eq!((kinds(&mut world), world.faults(), world.dropped_events()), (vec![], Faults::ASSERTION, 3));
}

#[test]
fn an_instance_that_ends_makes_room_in_the_budget_for_one_of_any_pool() {
    for pools in ["pool old at 3 of T  pool young of T", "pool young of T  pool old at 3 of T"] {
        let flows = "auto drain d  auto source s  old --> d  s --> young";
        let program = compile(&format!("T() {{ pool p }}  {pools}  {flows}"));
        let first = World::new(&program, Options::default()).unwrap();
        let full =
            micromach::tooling::reading::state(&first).used(micromach::tooling::model::compiled(&program));
        let mut world = World::new(&program, Options::default().memory_budget(full)).unwrap();
        world.step().unwrap();
        assert_eq!(["old", "young"].map(|pool| world.get(Node::from_path(pool))), [Ok(2), Ok(1)]);
        assert!(world.faults().is_empty());
    }
}

#[test]
fn the_memory_budget_refuses_early() {
    let (options, refused) = (Options::default().memory_budget(4096), Error::OverBudget { budget: 4096 });
    let crowd = |count: &str| compile(&format!("Tower {{ pool xp }}  pool towers of Tower at {count}"));
    assert_eq!(World::new(&crowd("1e15"), options).err(), Some(refused));
    let mut world = World::new(&crowd("2"), options).unwrap();
    assert_eq!(
        (world.set(TOWERS, i64::MAX), world.reserve(TOWERS, usize::MAX)),
        (Err(refused), Err(refused))
    );
    assert_eq!(towers(&world).len(), 2);
}

#[test]
fn reset_and_clone_repeat_a_run() {
    let program = compile("Die { auto source s  pool pips  s -99 dice-> pips }  pool cup of Die at 3");
    let options = Options::default().seed(4).policy(Policy::Ordered);
    let (mut first, mut second) =
        (World::new(&program, options).unwrap(), World::new(&program, options.seed(9)).unwrap());
    second.spawn(Node::from_path("cup"), 0).unwrap();
    second.step().unwrap();
    second.reset(4).unwrap();
    assert_eq!(second.options(), options);
    let mut copy = second.try_clone().unwrap();
    for world in [&mut first, &mut second, &mut copy] {
        (0..5).for_each(|_| world.step().unwrap());
    }
    assert_same_state(&first, &second);
    assert_same_state(&first, &copy);
}

#[test]
fn threads_share_a_program_and_hand_over_worlds() {
    let program = Program::compile(&[Source::new("defence.mm", DEFENCE)]).unwrap();
    let play = || {
        let mut world = World::new(&program, Options::default()).unwrap();
        world.step().unwrap();
        world
    };
    let worlds =
        std::thread::scope(|scope| [scope.spawn(play), scope.spawn(play)].map(|it| it.join().unwrap()));
    assert_eq!(worlds.map(|world| world.get(GOLD)), [Ok(13), Ok(13)]);
}

#[test]
fn a_node_with_flows_has_acted_only_if_something_moved() {
    let program = micromach_testkit::compile(
        "pool gold  auto source drip  drip -carry 0.25-> gold
         auto source dry  dry -0-> gold
         auto source bell
         Pet { pool xp  auto source play  play -carry 0.5-> xp }  pool pets of Pet at 1  pool strays of Pet
         auto source feed  feed --> strays.xp
         auto source tap  gate g  auto drain sink  tap -1|3-> g  g --> sink",
    );
    for stepper in [crate::support::engine_step, crate::support::reference_step] {
        for (path, expected) in [
            ("drip", &[4][..]),
            ("dry", &[]),
            ("bell", &[1, 2, 3, 4]),
            ("pets.play", &[2, 4]),
            ("feed", &[]),
            ("sink", &[3]),
        ] {
            let mut world = World::new(&program, Options::default()).unwrap();
            world.watch(Node::from_path(path)).unwrap();
            (0..4).for_each(|_| stepper(&mut world));
            let acted =
                crate::support::events(&mut world).into_iter().filter(|it| it.kind == EventKind::Acted);
            assert_eq!(acted.map(|it| it.step).collect::<Vec<_>>(), expected, "{path}");
        }
    }
}
