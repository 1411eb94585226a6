//! `cargo bench -p micromach-benches` prints every figure as a ratio to a baseline in the same run.
//! A word after `--` picks the rows whose names contain it.

mod baseline;
mod memory;
mod race;
mod scenes;

use std::hint::black_box;
use std::time::{Duration, Instant};

use micromach::{Node, Options, Policy, Program, Source, World, tooling};

use baseline::Baseline;
use race::Races;

const VILLAGE_STEPS: u64 = 1_000_000;
const CROWD_STEPS: u64 = 2_000;
const PEOPLE: u64 = 10_000;
const MILLION: u64 = 1_000_000;
const POLICIES: [(&str, Policy); 2] = [("ordered", Policy::Ordered), ("fair", Policy::Fair)];
const THIRTY_DAYS: u64 = 30 * 24 * 3600 * 60;

fn main() {
    let mut races = Races::new();
    village(&mut races);
    crowd(&mut races);
    idle(&mut races);
    compiling(&mut races);
    races.print();
    memory::print();
}

fn village(races: &mut Races) {
    let (village, c) = (compile(scenes::VILLAGE), Baseline::c("village"));
    let ours = |policy| time_steps(world(&village, policy), VILLAGE_STEPS);
    c.assert_agrees(world(&village, Policy::Ordered), VILLAGE_STEPS, &[]);
    for (name, policy) in POLICIES {
        races.run(
            &format!("village, {name}"),
            "village.c",
            VILLAGE_STEPS,
            || ours(policy),
            || c.time(VILLAGE_STEPS, &[]),
        );
    }
    for interpreter in ["luajit", "lua5.4"] {
        match Baseline::lua(interpreter, "village") {
            Some(lua) => {
                let (name, steps) = (format!("village beside {interpreter}"), VILLAGE_STEPS / 4);
                races.run(
                    &name,
                    interpreter,
                    steps,
                    || time_steps(world(&village, Policy::Ordered), steps),
                    || lua.time(steps, &[]),
                );
            }
            None => eprintln!("{interpreter} is not installed, so its row is left out"),
        }
    }
    let buttons = compile(&scenes::village_with_buttons(5_000));
    let with_buttons = || time_steps(world(&buttons, Policy::Ordered), VILLAGE_STEPS);
    races.run("village with 5,000 buttons", "village", VILLAGE_STEPS, with_buttons, || ours(Policy::Ordered));
}

fn crowd(races: &mut Races) {
    let (crowd, million, c) =
        (compile(scenes::CROWD), compile(&scenes::crowd_of(MILLION)), Baseline::c("crowd"));
    let (ours, theirs) =
        (|policy| time_steps(world(&crowd, policy), CROWD_STEPS), || c.time(CROWD_STEPS, &[]));
    c.assert_agrees(world(&crowd, Policy::Ordered), CROWD_STEPS, &[]);
    c.assert_agrees(world(&million, Policy::Ordered), 20, &[MILLION]);
    let turns = CROWD_STEPS * PEOPLE;
    for (name, policy) in POLICIES {
        races.run(&format!("crowd, {name}"), "crowd.c", turns, || ours(policy), theirs);
        let large = || time_steps(world(&million, policy), 5 * turns / MILLION) / 5;
        races.run(&format!("crowd of a million, {name}"), "crowd", turns, large, || ours(policy));
    }
    for tier in tooling::Tier::available() {
        let on_tier = || {
            let mut world = world(&crowd, Policy::Ordered);
            tooling::set_tier(&mut world, tier);
            time_steps(world, CROWD_STEPS)
        };
        races.run(&format!("crowd on {tier}"), "crowd.c", turns, on_tier, theirs);
    }
    let rich = compile(&scenes::rich_crowd());
    races.run(
        "crowd in 32-bit lanes",
        "crowd.c",
        turns,
        || time_steps(world(&rich, Policy::Ordered), CROWD_STEPS),
        theirs,
    );
    for (name, model) in
        [("oldest", scenes::crowd_losing_its_oldest()), ("scattered", scenes::crowd_losing_anyone())]
    {
        let program = compile(&model);
        let churning = || time_churn(world(&program, Policy::Ordered));
        races
            .run(&format!("crowd with 1% churn, {name}"), "crowd", turns, churning, || ours(Policy::Ordered));
    }
}

fn idle(races: &mut Races) {
    let idle = compile(scenes::IDLE);
    let (mut advanced, mut stepped) = (world(&idle, Policy::Fair), None);
    let advance = || {
        advanced = world(&idle, Policy::Fair);
        timed(|| assert_eq!(advanced.advance(THIRTY_DAYS, u64::MAX), Ok(THIRTY_DAYS)))
    };
    // Stepping takes seconds, so it is timed once.
    let step = || {
        let (time, _) = stepped.get_or_insert_with(|| {
            let mut world = world(&idle, Policy::Fair);
            (timed(|| (0..THIRTY_DAYS).for_each(|_| world.step().unwrap())), world.state_hash())
        });
        *time
    };
    races.run("idle, 30 days by advance", "stepping", 1, advance, step);
    assert!(stepped.is_none_or(|(_, hash)| hash == advanced.state_hash()), "advancing and stepping differ");
}

fn compiling(races: &mut Races) {
    let start = |model: &str| timed(|| _ = black_box(world(&compile(model), Policy::Fair)));
    let (small, large) = (scenes::nodes(10_000), scenes::nodes(100_000));
    races.run(
        "compiling 100,000 nodes, per node",
        "10,000 nodes",
        100_000,
        || start(&large),
        || start(&small) * 10,
    );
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
