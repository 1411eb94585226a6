//! Each checker against a naive one written from the definitions, on random models, and on known cases.

mod actions;
mod branching;
mod formulas;
mod limits;
mod linear;
mod machine;
mod mud;
mod relations;
mod spin;
mod views;

use micromach::{Program, Source};
use micromach_explore::Search;
use micromach_logic::{Behaviour, Game, Observation, Player};
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed, TestRunner};

fn compile(text: &str) -> Program {
    Program::compile(&[Source::new("test.mm", text)]).unwrap_or_else(|error| panic!("{error}\n{text}"))
}

fn search() -> Search {
    Search { threads: 1, ..Search::default() }
}

fn behaviour(text: &str, expression: &str) -> Behaviour {
    Observation::new(&compile(text), &[expression]).unwrap().explore(&search()).unwrap()
}

/// Runs a test on seeded cases: `rounds` times as many as `PROPTEST_CASES`, which is 256 by default.
fn for_all<S: Strategy>(rounds: u32, cases: S, test: impl Fn(S::Value)) {
    let config = Config {
        rng_seed: RngSeed::Fixed(8),
        failure_persistence: None,
        max_shrink_iters: 300,
        ..Config::default()
    };
    let run = |case| {
        test(case);
        Ok(())
    };
    TestRunner::new(Config { cases: config.cases * rounds, ..config }).run(&cases, run).unwrap();
}

/// Plays a game to its end several times, at random and with moves taken back. The program must win each.
fn lose_at_random(game: &mut dyn Game, mut seed: u64) {
    let mut draw = |below: usize| {
        seed = seed.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
        (seed >> 33) as usize % below
    };
    let opening = (game.news(), game.situation());
    for _ in 0..4 {
        while game.winner().is_none() {
            let (before, choice) = (game.move_count(), draw(game.move_count()));
            let chosen = game.describe_move(choice);
            game.choose(choice);
            if draw(4) == 0 {
                assert_eq!(game.news()[0], format!("You choose: {chosen}"));
                assert!(game.take_back());
                assert_eq!(game.move_count(), before);
            }
        }
        assert_eq!(game.winner(), Some(Player::Program), "{:?}\n{}", game.news(), game.situation());
        while game.take_back() {}
    }
    assert_eq!((game.news(), game.situation()), opening);
}
