//! However many events come, a game that applies each has the world's instances, watched values and `end`.

use std::collections::BTreeMap;

use fastrand::Rng;
use micromach::{Event, EventKind, Instance, Node, Options, Program, Target, World};
use micromach_testkit::{Case, Player, Shape, compile, for_each_seed, seeds};

use crate::support::{POLICIES, events};

const CREEPS: Node = Node::from_path("creeps");
const LAST_CREEP: &str = r#"Creep { pool health }  pool creeps of Creep at 1100 max 1100
    user drain storm  creeps -all-> storm  end won : creeps == 0 "You win""#;

/// What a game knows from events alone. It refuses any event that does not follow from those before.
#[derive(Default)]
struct Mirror {
    tags: BTreeMap<Instance, u64>,
    watched: Vec<Node>,
    values: BTreeMap<(Node, Option<Instance>), i64>,
    end: Option<Node>,
    /// The instances that ended before a poll could give them their tags.
    untagged: Vec<Instance>,
    /// The real pools, which can change while their whole part stays.
    reals: Vec<Node>,
}

impl Mirror {
    /// Applies up to `most` events, and gives whether that was all.
    fn poll(&mut self, world: &mut World, most: usize) -> bool {
        (0..most).any(|_| world.poll_event().map(|event| self.apply(world, event)).is_none())
    }

    fn apply(&mut self, world: &mut World, event: Event) {
        let is_known = event.instance.is_none_or(|instance| self.tags.contains_key(&instance));
        assert_eq!(is_known, event.kind != EventKind::Began, "{event:?}");
        match (event.kind, event.instance) {
            (EventKind::Began, Some(instance)) => {
                let tag = tag_of(instance);
                self.untagged.extend(world.set_tag(instance, tag).is_err().then_some(instance));
                self.tags.insert(instance, tag);
            }
            (EventKind::Ended, Some(instance)) => {
                let tag = self.tags.remove(&instance);
                assert!(tag == Some(event.tag) || self.untagged.contains(&instance), "{event:?}");
                self.values.retain(|key, _| key.1 != Some(instance));
            }
            (EventKind::Changed { old, new }, instance) => {
                let before = self.values.insert((event.node, instance), new);
                assert!(
                    (old != new || [i64::MIN, i64::MAX].contains(&new) || self.reals.contains(&event.node))
                        && before.is_none_or(|before| before == old),
                    "{event:?} after {before:?}"
                );
            }
            (EventKind::EndReached, _) => self.end = Some(event.node),
            _ => {}
        }
    }

    /// Values that no event has given yet are read, as a game reads those of a new instance.
    fn check(&mut self, world: &World) {
        assert_eq!(self.tags.keys().copied().collect::<Vec<_>>(), alive(world));
        for info in self.watched.iter().filter_map(|&node| world.program().node(node)) {
            let instances = match info.instance_pool() {
                Some(pool) => world.instances(pool).unwrap().map(Some).collect(),
                None => vec![None],
            };
            for target in instances.into_iter().map(|instance| Target { node: info.handle(), instance }) {
                let value = world.get(target).unwrap();
                let known = *self.values.entry((target.node, target.instance)).or_insert(value);
                assert_eq!(known, value, "`{}` in {:?}", info.path(), target.instance);
            }
        }
        // Only the game's own call can undo an `end`, and no event says so.
        self.end = self.end.filter(|_| world.ended().is_some());
        assert_eq!(self.end, world.ended().map(|end| end.handle()));
    }

    /// An instance that is parked before it has its tag may be back, and take one, by the time of the poll.
    fn reload(&mut self, world: &mut World, program: &Program) {
        let untagged: Vec<_> =
            alive(world).into_iter().filter(|&it| world.tag(it) != Ok(tag_of(it))).collect();
        _ = world.reload(program);
        self.untagged.extend(untagged.into_iter().filter(|&instance| world.tag(instance).is_err()));
    }

    fn toggle_watch(&mut self, world: &mut World, node: Node) {
        if self.watched.contains(&node) {
            self.watched.retain(|&watched| watched != node);
            world.unwatch(node);
        } else if !self.values.keys().any(|key| key.0 == node) && world.watch(node).is_ok() {
            self.watched.push(node);
        }
    }
}

fn tag_of(instance: Instance) -> u64 {
    !instance.to_bits()
}

fn alive(world: &World) -> Vec<Instance> {
    let pools = world.program().nodes().filter_map(|node| world.instances(node.handle()).ok());
    let mut alive: Vec<_> = pools.flatten().collect();
    alive.sort();
    alive
}

/// Plays, polls now and then and often only in part, and gives how many events were left out.
fn play(seed: u64, programs: &[Program], options: Options) -> u64 {
    let rng = &mut Rng::with_seed(seed);
    let options = options.policy(POLICIES[rng.usize(..2)]).event_capacity([0, 1, 2, 5, 40][rng.usize(..5)]);
    let (mut world, mut mirror) = (World::new(&programs[0], options).unwrap(), Mirror::default());
    mirror
        .reals
        .extend(programs.iter().flat_map(Program::nodes).filter(|it| it.is_real()).map(|it| it.handle()));
    let mut player = Player::new(seed, world.program());
    let mut unwatched: Vec<_> = programs.iter().flat_map(Program::nodes).map(|it| it.handle()).collect();
    rng.shuffle(&mut unwatched);
    for node in unwatched.split_off(unwatched.len() / 3) {
        if !mirror.watched.contains(&node) {
            mirror.toggle_watch(&mut world, node);
        }
    }
    for _ in 0..150 {
        match rng.u32(..20) {
            0..5 => world.step().unwrap(),
            5 => _ = world.advance(rng.u64(..40), 500).unwrap(),
            6..10 => player.actions(&world).into_iter().for_each(|action| _ = action.apply(&mut world)),
            10..14 => _ = mirror.poll(&mut world, rng.usize(..12)),
            14 | 15 => {
                assert!(mirror.poll(&mut world, 1_000_000));
                mirror.check(&world);
            }
            16 => world = world.try_clone().unwrap(),
            17 => unwatched.pop().into_iter().for_each(|node| mirror.toggle_watch(&mut world, node)),
            _ => {
                mirror.reload(&mut world, &programs[rng.usize(..programs.len())]);
                player = Player::new(rng.u64(..), world.program());
            }
        }
    }
    assert!(mirror.poll(&mut world, 1_000_000));
    mirror.check(&world);
    world.dropped_events()
}

#[test]
fn a_mirror_follows_random_models() {
    let mut left_out = 0;
    for shape in [Shape::varied, Shape::game] {
        for_each_seed(150, shape, |case: &Case| {
            let other = Case::new(case.seed + 1, case.shape).program;
            left_out += play(case.seed, &[case.program.clone(), case.program.clone(), other], case.options);
        });
    }
    assert!(left_out > 0);
}

#[test]
fn a_mirror_follows_nested_crowds_through_patches() {
    let camps = "pool camps of Camp at 3 max 6  auto any source found  found -0..2-> camps
        Camp { pool self at 5  auto drain age  self -0..2-> age  pool tents of Tent at 1 max 3
               auto any source pitch  pitch -0..1-> tents  let size = tents * self  EXTRA }
        Tent { pool self at 3  auto drain wear  self -0..1-> wear }
        auto source mine  mine -0..3-> gold  pool gold  auto drain tax  gold -0..3-> tax
        end rich : gold == 9 \"Rich\"  end full : camps == 6 && gold > 4 \"Full\"";
    let programs = [
        camps.replace("EXTRA", ""),
        camps.replace("EXTRA", "pool flags of Tent at 2  pool mood at 1  let cheer = mood + self"),
        camps.replace("EXTRA", "let cheer = 7").replace("tents * self", "tents"),
        "pool gold  pool tuned at 4  end poor : gold < 2 \"Poor\"".to_owned(),
    ];
    let programs = programs.map(|text| compile(&text));
    for seed in seeds(200) {
        play(seed, &programs, Options::default().seed(seed));
    }
}

fn count(events: &[Event], kind: EventKind) -> usize {
    events.iter().filter(|event| event.kind == kind).count()
}

#[test]
fn the_game_hears_of_the_last_creep() {
    for polls_first in [false, true] {
        let mut world = World::new(&compile(LAST_CREEP), Options::default()).unwrap();
        world.watch(CREEPS).unwrap();
        let mut heard = if polls_first { events(&mut world) } else { Vec::new() };
        let creeps: Vec<_> = world.instances(CREEPS).unwrap().zip(1..).collect();
        creeps.iter().for_each(|&(creep, tag)| world.set_tag(creep, tag).unwrap());
        world.fire(Node::from_path("storm"), 1).unwrap();
        heard.extend(events(&mut world));

        let ended = heard.iter().filter(|event| event.kind == EventKind::Ended);
        assert_eq!(ended.map(|event| (event.instance.unwrap(), event.tag)).collect::<Vec<_>>(), creeps);
        assert_eq!((count(&heard, EventKind::Began), world.dropped_events()), (1100, 0));
        let last: Vec<_> = heard[2200..].iter().map(|event| event.kind).collect();
        assert_eq!(last, [EventKind::Changed { old: 1100, new: 0 }, EventKind::EndReached]);
    }
}

#[test]
fn an_advance_leaves_out_only_instances_that_began_and_ended_in_it() {
    let program = compile(
        r#"Creep { pool self at 3  auto drain age  self --> age }  pool creeps of Creep at 50 max 900
        auto source nest  nest -200-> creeps  auto source clock  pool time  clock --> time
        end dawn : time == 100 "Dawn""#,
    );
    let (mut world, mut mirror) = (World::new(&program, Options::default()).unwrap(), Mirror::default());
    [CREEPS, Node::from_path("creeps.self")].into_iter().for_each(|it| mirror.toggle_watch(&mut world, it));
    mirror.poll(&mut world, usize::MAX);
    mirror.check(&world);
    assert_eq!(world.advance(1000, u64::MAX), Ok(100));
    let heard = events(&mut world.try_clone().unwrap());
    assert_eq!(2 * count(&heard, EventKind::Began) as u64 + world.dropped_events(), 2 * 100 * 200);
    mirror.poll(&mut world, usize::MAX);
    mirror.check(&world);
    assert_eq!((mirror.tags.len(), mirror.end), (600, Some(Node::from_path("dawn"))));
}

#[test]
fn a_member_reports_its_change_from_the_value_that_it_began_with() {
    let program = compile(
        "Tower { pool xp at 2  auto source drill  drill --> xp }  pool towers of Tower
        start source build  build --> towers",
    );
    let mut world = World::new(&program, Options::default()).unwrap();
    world.watch(Node::from_path("towers.xp")).unwrap();
    world.advance(10, u64::MAX).unwrap();
    let kinds: Vec<_> = events(&mut world).iter().map(|event| event.kind).collect();
    assert_eq!(kinds, [EventKind::Began, EventKind::Changed { old: 2, new: 11 }]);
}

#[test]
fn a_restore_forgets_what_did_not_fit() {
    let mut world = World::new(&compile(LAST_CREEP), Options::default()).unwrap();
    let mut snapshot = vec![0; world.snapshot_size()];
    world.snapshot(&mut snapshot).unwrap();
    world.set(CREEPS, 0).unwrap();
    world.restore(&snapshot).unwrap();
    assert_eq!(events(&mut world), []);
    world.set(CREEPS, 1).unwrap();
    let heard = events(&mut world);
    assert_eq!((heard.len(), count(&heard, EventKind::Ended)), (1099, 1099));
}

#[test]
fn a_game_that_reads_and_sets_an_instance_as_it_hears_of_it_late_ends_up_right() {
    let mut world = World::new(&compile("C { pool hp at 3 }  pool cs of C"), Options::default()).unwrap();
    let (pool, hp) = (Node::from_path("cs"), Node::from_path("cs.hp"));
    world.watch(hp).unwrap();
    world.set(pool, 1100).unwrap();
    let last = world.instances(pool).unwrap().last().unwrap();
    world.set(hp.of(last), 2).unwrap();
    let mut known = None;
    while let Some(event) = world.poll_event() {
        match event.kind {
            EventKind::Began if event.instance == Some(last) => {
                known = world.get(hp.of(last)).ok();
                world.set(hp.of(last), 3).unwrap();
            }
            EventKind::Changed { new, .. } => known = Some(new),
            _ => {}
        }
    }
    assert_eq!(known, Some(3));
}

#[test]
fn a_set_tells_of_all_that_reads_the_pool_whatever_was_unwatched_before() {
    let program = compile(
        "Creep(ref a) { pool health at 2  let threat = health * a }  pool creeps of Creep(a) at 1
         pool a  pool b  let both = a + b  let total = sum(creeps.health)",
    );
    let mut world = World::new(&program, Options::default()).unwrap();
    for path in ["creeps.health", "b", "creeps.threat", "a", "both", "total"] {
        world.watch(Node::from_path(path)).unwrap();
    }
    ["b", "creeps.health"].map(Node::from_path).into_iter().for_each(|node| world.unwatch(node));
    let mut changes_after_setting = |pool, amount| {
        world.set(Node::from_path(pool), amount).unwrap();
        let changes = events(&mut world).into_iter().filter_map(|event| match event.kind {
            EventKind::Changed { new, .. } => Some(format!("{} {new}", program.path(event.node).unwrap())),
            _ => None,
        });
        changes.collect::<Vec<_>>()
    };
    assert_eq!(changes_after_setting("a", 3), ["a 3", "both 3", "creeps.threat 6"]);
    assert_eq!(changes_after_setting("b", 1), ["both 4"]);
    assert_eq!(changes_after_setting("creeps", 4), ["total 8"]);
}
