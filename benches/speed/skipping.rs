//! `advance` beside stepping: a month of each idle game, and the scenes that hardly skip.

use std::cell::LazyCell;
use std::time::Duration;

use micromach::{Policy, Program};

use crate::edits::Edit;
use crate::games::{GAMES, game};
use crate::race::{Races, row};
use crate::{CROWD_STEPS, POLICIES, VILLAGE_STEPS, compile, scenes, time_steps, timed, world};

const DAY: u64 = 24 * 3600;
/// A month takes minutes to step through, so only so many steps are timed, once, and that time is scaled up.
const STEPPED: u64 = 1_000_000;
/// The games that hardly skip are timed over this share of their steps.
const SHARE_OF_GAMES: u64 = 10;

pub fn run(races: &mut Races) {
    month(races, "idle", 60, 100.0, || compile(scenes::IDLE));
    for edit in Edit::all() {
        if let Some(at_least) = edit.at_least {
            month(races, &format!("idle with {}", edit.name), 60, at_least, || {
                compile(&edit.apply(scenes::IDLE))
            });
        }
    }
    month(races, "clicker", 20, 100.0, || game("clicker"));

    for (name, policy) in POLICIES {
        no_slower(races, &format!("village, {name}"), policy, VILLAGE_STEPS / 2, || compile(scenes::VILLAGE));
        no_slower(races, &format!("crowd, {name}"), policy, CROWD_STEPS, || compile(scenes::CROWD));
    }
    for (name, steps) in GAMES.into_iter().filter(|&(name, _)| name != "clicker") {
        no_slower(races, name, Policy::Ordered, steps / SHARE_OF_GAMES, || game(name));
    }
}

fn month(
    races: &mut Races,
    name: &str,
    steps_a_second: u64,
    at_least: f64,
    program: impl FnOnce() -> Program,
) {
    let (program, steps) = (LazyCell::new(program), 30 * DAY * steps_a_second);
    let stepping = LazyCell::new(|| {
        let [mut stepped, mut advanced] = [(); 2].map(|()| world(&program, Policy::Fair));
        let time = timed(|| (0..STEPPED).for_each(|_| stepped.step().unwrap()));
        advanced.advance(STEPPED, u64::MAX).unwrap();
        assert_eq!(advanced.state_hash(), stepped.state_hash(), "advancing and stepping differ");
        time.mul_f64(steps as f64 / STEPPED as f64)
    });
    races.run(
        row(format!("advance 30 days: {name}"), "stepping", 1).at_most(1.0 / at_least),
        || time_advance(&program, Policy::Fair, steps),
        || *stepping,
    );
}

fn no_slower(races: &mut Races, name: &str, policy: Policy, steps: u64, program: impl FnOnce() -> Program) {
    let program = LazyCell::new(program);
    races.run(
        row(format!("advance: {name}"), "stepping", steps).at_most(1.1),
        || time_advance(&program, policy, steps),
        || time_steps(world(&program, policy), steps),
    );
}

fn time_advance(program: &Program, policy: Policy, steps: u64) -> Duration {
    let mut world = world(program, policy);
    timed(|| assert_eq!(world.advance(steps, u64::MAX), Ok(steps)))
}
