//! Native code beside hand-written C, both by `gcc -O2`, and what it costs to build.

use std::cell::LazyCell;

use micromach::{Policy, Program, World};
use micromach_native::{Compiler, Library};

use crate::baseline::Baseline;
use crate::games::{GAMES, game, items, shop};
use crate::race::{Races, row};
use crate::{CROWD_STEPS, PEOPLE, compile, lazily, scenes, time_steps, timed, world};

const ECONOMY_STEPS: u64 = 10_000_000;

pub fn run(races: &mut Races) {
    for (name, model, limit) in [("village", scenes::VILLAGE, 1.3), ("harbour", scenes::HARBOUR, 1.5)] {
        beside_c(races, name, name, ECONOMY_STEPS, limit, || compile(model));
    }
    let (built, plain) = (LazyCell::new(|| build(compile(scenes::CROWD))), lazily(scenes::CROWD.into()));
    races.run(
        row("native crowd", "the interpreter", CROWD_STEPS * PEOPLE).at_most(1.0),
        || time_steps(native_world(&built), CROWD_STEPS),
        || time_steps(world(&plain, Policy::Ordered), CROWD_STEPS),
    );
    for (name, steps) in GAMES {
        beside_c(races, name, &format!("{name}/{name}"), steps, 2.0, || game(name));
    }
    building(races, "nodes", |count| compile(&scenes::nodes(count)));
    // Each row has a pool and an action.
    building(races, "nodes of a table", |count| shop(&items(count / 2)));
}

fn beside_c(races: &mut Races, name: &str, scene: &str, steps: u64, limit: f64, model: impl Fn() -> Program) {
    let both = LazyCell::new(|| {
        let (program, c) = (build(model()), Baseline::c(scene));
        c.assert_agrees(native_world(&program), steps, &[]);
        (program, c)
    });
    races.run(
        row(format!("native {name}"), &format!("{name}.c"), steps).at_most(limit),
        || time_steps(native_world(&both.0), steps),
        || both.1.time(steps, &[]),
    );
}

/// A build takes seconds, so it is timed once.
fn building(races: &mut Races, what: &str, model: fn(u32) -> Program) {
    let time = |count| {
        let program = model(count);
        timed(|| _ = build(program))
    };
    let (small, large) = (LazyCell::new(|| time(1_000)), LazyCell::new(|| time(10_000)));
    let row = row(format!("native build of 10,000 {what}, per node"), "1,000 nodes", 10_000);
    races.run(row.at_most(2.0), || *large, || *small * 10);
}

fn build(program: Program) -> Program {
    let source = Library::source(&program, Some(Policy::Ordered));
    Compiler::new("gcc").and_then(|gcc| gcc.load(&source)?.attach(&program)).unwrap();
    program
}

fn native_world(program: &Program) -> World {
    let world = world(program, Policy::Ordered);
    assert!(world.is_native());
    world
}
