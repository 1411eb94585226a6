//! What the modules share.

use micromach::{Event, EventKind, Instance, Node, Options, Policy, Program, Report, World};
pub use micromach_testkit::{compile, compile_with};

/// A model with every kind of state that a save holds.
pub const EVERY_KIND: &str = include_str!("released/1/every_kind.mm");

pub const NOTHING: [&str; 0] = [];

pub fn start(text: &str) -> World {
    start_program(&compile(text))
}

pub fn start_program(program: &Program) -> World {
    World::new(program, Options::default().policy(Policy::Ordered)).unwrap()
}

/// A model whose table `rows.csv` has these keys, parted by spaces.
pub fn with_rows(text: &str, keys: &str) -> Program {
    compile_with(text, &[("rows.csv", format!("key\n{}\n", keys.replace(' ', "\n")))])
}

#[track_caller]
pub fn fire(world: &mut World, path: &str) {
    assert_eq!(world.fire(world.locate(path).unwrap(), 1).unwrap().refusal, None);
}

/// A game with real amounts, choices, actions, timers and families.
const GAME: &str = "table t = \"rows.csv\"  real pool vast at 1e400  timer wait at 9  choice job of t
    for r in t { pool stock[r]  user action take[r] { set job = r  source --> stock[job] } }
    Unit { real pool hp at 0.5  choice mood of t  auto action rest { source -0.1 * (1..3)-> hp } }
    pool units of Unit at 2  user action hit(u in units) { any u.hp -vast-> drain }";

/// [`GAME`] in the middle of things, with a key, a member and a count parked.
pub fn busy_game() -> World {
    let mut world = start_program(&with_rows(GAME, "iron wood gem"));
    run(&mut world, 2);
    fire(&mut world, "take.gem");
    change_to(&mut world, &with_rows(GAME, "wood iron"));
    world.activate(node("take.iron")).unwrap();
    world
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
    change_to(world, &compile(text))
}

#[track_caller]
pub fn change_to(world: &mut World, program: &Program) -> Vec<String> {
    migrate(world, program).changes().iter().map(ToString::to_string).collect()
}
