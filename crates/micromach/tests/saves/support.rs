//! What the modules share.

use micromach::{Event, EventKind, Instance, Node, Options, Policy, Program, Report, World};
pub use micromach_testkit::compile;

/// A model with every kind of state that a save holds.
pub const EVERY_KIND: &str = include_str!("released/1/every_kind.mm");

pub const NOTHING: [&str; 0] = [];

pub fn start(text: &str) -> World {
    World::new(&compile(text), Options::default().policy(Policy::Ordered)).unwrap()
}

pub fn after(steps: u64, text: &str) -> World {
    let mut world = start(text);
    run(&mut world, steps);
    world
}

pub fn run(world: &mut World, steps: u64) {
    (0..steps).for_each(|_| world.step().unwrap());
}

/// [`EVERY_KIND`] in the middle of things, with requests waiting and a firing behind it.
pub fn busy_world() -> World {
    let mut world = World::new(&compile(EVERY_KIND), Options::default().seed(7)).unwrap();
    world.spawn(node("camps"), 0xC0FFEE).unwrap();
    world.despawn(instance(&world, "camps[1]")).unwrap();
    run(&mut world, 11);
    assert_eq!(world.fire(world.locate("camps[3].hire").unwrap(), 2).unwrap().count, 2);
    world.activate(node("dig")).unwrap();
    world
}

/// [`busy_world`] under a model that has little of it, so that every kind of state is parked.
pub fn world_with_much_parked() -> World {
    let mut world = busy_world();
    world.set(node("price"), 4).unwrap();
    change(&mut world, LITTLE);
    world
}

pub const LITTLE: &str = "pool gold  pool camps of Camp  Camp { pool miners }";

pub fn node(path: &str) -> Node {
    Node::from_path(path)
}

pub fn instance(world: &World, path: &str) -> Instance {
    world.locate(path).unwrap().instance.unwrap()
}

#[track_caller]
pub fn get(world: &World, path: &str) -> i64 {
    world.get(world.locate(path).unwrap()).unwrap()
}

#[track_caller]
pub fn set(world: &mut World, path: &str, amount: i64) {
    world.set(world.locate(path).unwrap(), amount).unwrap();
}

pub fn parked(world: &World) -> Vec<(&str, i64)> {
    world.parked().map(|it| (it.path(), it.amount())).collect()
}

/// The value after each of the next steps.
pub fn next_values(world: &mut World, path: &str, steps: usize) -> Vec<i64> {
    let next = |_| {
        world.step().unwrap();
        get(world, path)
    };
    (0..steps).map(next).collect()
}

pub fn events(world: &mut World) -> Vec<Event> {
    std::iter::from_fn(|| world.poll_event()).collect()
}

pub fn event_kinds(world: &mut World) -> Vec<EventKind> {
    events(world).iter().map(|event| event.kind).collect()
}

pub fn snapshot(world: &World) -> Vec<u8> {
    let mut bytes = vec![0; world.snapshot_size()];
    assert_eq!(world.snapshot(&mut bytes), Ok(bytes.len()));
    bytes
}

/// A new world from a save of this one.
pub fn through_a_save(world: &World, program: &Program) -> (World, Report) {
    let Options { event_capacity, memory_budget, .. } = world.options();
    World::from_save_with_budget(program, &world.save().unwrap(), event_capacity, memory_budget).unwrap()
}

/// Reloads, and checks that loading a save under the new program does just the same.
#[track_caller]
pub fn migrate(world: &mut World, program: &Program) -> Report {
    let (loaded, load_report) = through_a_save(world, program);
    let report = world.reload(program).unwrap();
    assert_eq!(report, load_report);
    assert_eq!(world.save(), loaded.save());
    report
}

/// Goes on under another text, and gives the lines of the report.
#[track_caller]
pub fn change(world: &mut World, text: &str) -> Vec<String> {
    migrate(world, &compile(text)).changes().iter().map(ToString::to_string).collect()
}
