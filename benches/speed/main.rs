//! `cargo bench -p micromach-benches` prints every figure as a ratio to a baseline in the same run.
//! A word after `--` picks the rows whose names contain it. Set-up is lazy, so the others cost nothing.

mod baseline;
mod calls;
mod counts;
mod edits;
mod games;
mod memory;
mod native;
mod quotes;
mod race;
mod scenes;
mod skipping;
mod totals;
mod transactions;

use std::cell::LazyCell;
use std::hint::black_box;
use std::time::{Duration, Instant};

use micromach::tooling::engine;
use micromach::{Node, Options, Policy, Program, Source, World};

use baseline::Baseline;
use race::{Races, row};

const VILLAGE_STEPS: u64 = 1_000_000;
const CROWD_STEPS: u64 = 2_000;
const PEOPLE: u64 = 10_000;
const MILLION: u64 = 1_000_000;
const POLICIES: [(&str, Policy); 2] = [("ordered", Policy::Ordered), ("fair", Policy::Fair)];

fn main() {
    let mut races = Races::new();
    village(&mut races);
    crowd(&mut races);
    edits::run(&mut races);
    calls::run(&mut races);
    totals::run(&mut races);
    counts::run(&mut races);
    quotes::run(&mut races);
    transactions::run(&mut races);
    games::run(&mut races);
    native::run(&mut races);
    skipping::run(&mut races);
    starting(&mut races);
    races.print();
    memory::print();
}

/// A limit beside C. `fair` draws lots, which the C does not, so it may take half as long again.
fn limit(policy: Policy, if_ordered: f64) -> f64 {
    if policy == Policy::Ordered { if_ordered } else { 1.5 * if_ordered }
}

fn village(races: &mut Races) {
    let village = lazily(scenes::VILLAGE.into());
    let c = LazyCell::new(|| {
        let c = Baseline::c("village");
        c.assert_agrees(world(&village, Policy::Ordered), VILLAGE_STEPS, &[]);
        c
    });
    let ours = |policy| time_steps(world(&village, policy), VILLAGE_STEPS);
    for (name, policy) in POLICIES {
        races.run(
            row(format!("village, {name}"), "village.c", VILLAGE_STEPS).at_most(limit(policy, 4.0)),
            || ours(policy),
            || c.time(VILLAGE_STEPS, &[]),
        );
    }
    for interpreter in ["luajit", "lua5.4"] {
        let Some(lua) = Baseline::lua(interpreter, "village") else {
            eprintln!("{interpreter} is not installed, so its row is left out");
            continue;
        };
        let steps = VILLAGE_STEPS / 4;
        races.run(
            row(format!("village beside {interpreter}"), interpreter, steps),
            || time_steps(world(&village, Policy::Ordered), steps),
            || lua.time(steps, &[]),
        );
    }
    let buttons = lazily(scenes::village_with_buttons(5_000));
    races.run(
        row("village with 5,000 buttons", "village", VILLAGE_STEPS),
        || time_steps(world(&buttons, Policy::Ordered), VILLAGE_STEPS),
        || ours(Policy::Ordered),
    );
}

fn crowd(races: &mut Races) {
    let crowd = lazily(scenes::CROWD.into());
    let c = LazyCell::new(|| {
        let c = Baseline::c("crowd");
        c.assert_agrees(world(&crowd, Policy::Ordered), CROWD_STEPS, &[]);
        c
    });
    let crowd_of = |people| {
        let program = compile(&scenes::crowd_of(people));
        c.assert_agrees(world(&program, Policy::Ordered), 20, &[people]);
        program
    };
    let (few, million) = (LazyCell::new(|| crowd_of(777)), LazyCell::new(|| crowd_of(MILLION)));
    let ours = |policy| time_steps(world(&crowd, policy), CROWD_STEPS);
    let theirs = || c.time(CROWD_STEPS, &[]);
    let turns = CROWD_STEPS * PEOPLE;
    for (name, policy) in POLICIES {
        races.run(
            row(format!("crowd, {name}"), "crowd.c", turns).at_most(limit(policy, 0.6)),
            || ours(policy),
            theirs,
        );
        races.run(
            row(format!("crowd of 777, {name}"), "crowd.c", turns).at_most(limit(policy, 1.0)),
            || time_steps(world(&few, policy), turns / 777),
            || c.time(turns / 777, &[777]),
        );
        races.run(
            row(format!("crowd of a million, {name}"), "crowd", turns),
            || time_steps(world(&million, policy), 5 * turns / MILLION) / 5,
            || ours(policy),
        );
    }
    for tier in engine::Tier::available() {
        let on_tier = || {
            let mut world = world(&crowd, Policy::Ordered);
            engine::set_tier(&mut world, tier);
            time_steps(world, CROWD_STEPS)
        };
        races.run(row(format!("crowd on {tier}"), "crowd.c", turns), on_tier, theirs);
    }
    let rich = lazily(scenes::rich_crowd());
    races.run(
        row("crowd in 32-bit lanes", "crowd.c", turns).at_most(1.0),
        || time_steps(world(&rich, Policy::Ordered), CROWD_STEPS),
        theirs,
    );
    for (name, model) in
        [("oldest", scenes::crowd_losing_its_oldest()), ("scattered", scenes::crowd_losing_anyone())]
    {
        let program = lazily(model);
        races.run(
            row(format!("crowd with 1% churn, {name}"), "crowd", turns),
            || time_churn(world(&program, Policy::Ordered)),
            || ours(Policy::Ordered),
        );
    }
}

/// From the text to the end of the first step, so that no work can be put off.
fn starting(races: &mut Races) {
    let start = |model: &str| timed(|| black_box(world(&compile(model), Policy::Fair)).step().unwrap());
    let mut per_item = |name: &str, baseline: &str, count: u32, scene: fn(u32) -> String| {
        let (small, large) = (LazyCell::new(|| scene(count / 10)), LazyCell::new(|| scene(count)));
        races.run(row(name, baseline, count.into()), || start(&large), || start(&small) * 10);
    };
    per_item("compiling 100,000 nodes, per node", "10,000 nodes", 100_000, scenes::nodes);
    per_item("starting 15,000 members, per member", "1,500 members", 15_000, scenes::members);
    races.run(
        row("starting 10 instances of max 999999", "max 10", 1),
        || start(&scenes::ten_people_of_at_most(999_999)),
        || start(&scenes::ten_people_of_at_most(10)),
    );
}

fn lazily(model: String) -> LazyCell<Program, impl FnOnce() -> Program> {
    LazyCell::new(move || compile(&model))
}

fn compile(model: &str) -> Program {
    Program::compile(&[Source::new("scene.mm", model.as_bytes())]).unwrap_or_else(|errors| panic!("{errors}"))
}

fn world(program: &Program, policy: Policy) -> World {
    World::new(program, Options::default().policy(policy)).unwrap()
}

fn timed(work: impl FnOnce()) -> Duration {
    let start = Instant::now();
    work();
    start.elapsed()
}

fn time_steps(mut world: World, steps: u64) -> Duration {
    timed(|| (0..steps).for_each(|_| world.step().unwrap()))
}

/// Steps, and polls every event, as a game does.
fn time_churn(mut world: World) -> Duration {
    world.reserve(Node::from_path("people"), 2 * PEOPLE as usize).unwrap();
    (0..200).for_each(|_| world.step().unwrap());
    while world.poll_event().is_some() {}
    let mut events = 0;
    let time = timed(|| {
        for _ in 0..CROWD_STEPS {
            world.step().unwrap();
            events += std::iter::from_fn(|| black_box(world.poll_event())).count() as u64;
        }
    });
    assert!(events >= CROWD_STEPS * PEOPLE / 100 * 2, "only {events} instances ended and began");
    time
}
