//! Long runs of small idle games, whose buyers are refused for many steps and whose gates go round and round.

use std::fmt::Write;

use fastrand::Rng;
use micromach::{Node, Options, Policy, Program, Source};
use micromach_native::Library;
use micromach_testkit::seeds;
use rayon::prelude::*;

use crate::twins::{PLAIN, Programs, Twins};

/// Amounts rise and fall by small steps, so that they meet each price and bound exactly and from both sides.
fn game(rng: &mut Rng) -> String {
    let mut text = format!(
        "pool gold  real pool mana  timer rest  pool left max 400  pool right
         auto source work  gate split  work -{}-> split  split -{}-> gold  split -1 + owned[0]-> left  split -{}-> right
         work -{}-> mana  work -40|97-> rest  auto drain tax  gold -25%|61-> tax  mana -0.5 * mana|83-> tax  left -30|13-> tax
         for n in 0..2 {{ pool owned[n] max {} }}\n",
        rng.u32(1..9),
        rng.u32(1..5),
        rng.u32(1..3),
        rng.choice(["0.1", "0.25", "1 / 3"]).unwrap(),
        rng.u32(2..30),
    );
    for action in 0..3 {
        let (pool, other) =
            (rng.choice(["gold", "mana"]).unwrap(), rng.choice(["gold", "mana", "rest"]).unwrap());
        let price = rng
            .choice(["3 + n", "(owned[n] + 2) * 7 / 3", "2 * 1.15 ^ owned[n]", "sqrt(owned[n] + 9)"])
            .unwrap();
        let test = rng.choice(["<", "<=", "==", "!=", ">", ">="]).unwrap();
        let first = match rng.u32(..4) {
            0 => format!("require {other} {test} {}", rng.u32(0..12)),
            1 => format!("require {price} {test} {other}"),
            2 => format!("if {other} {test} owned[n] {{ require owned[0] > 3 }}"),
            _ => String::new(),
        };
        let last = rng.choice(["source --> owned[n]", "owned[n] -2-> drain"]).unwrap();
        _ = writeln!(
            text,
            "for n in 0..2 {{ auto action buy{action}[n] {{ {first}  {pool} -{price}-> drain  {last} }} }}"
        );
    }
    text
}

#[test]
fn buyers_wake_in_the_very_step() {
    seeds(12).into_par_iter().for_each(|seed| {
        let mut rng = Rng::with_seed(seed);
        let text = game(&mut rng);
        let program = Program::compile(&[Source::new("idle.mm", &text)]).unwrap_or_else(|it| panic!("{it}"));
        let source = Library::source(&program, Some(Policy::Ordered));
        assert!(source.contains("h->lulls["), "no action can rest in {text}");
        let mut twins = Twins::new(
            &Programs::from_source(&program, &PLAIN, &source),
            Options::default().policy(Policy::Ordered),
        );
        for _ in 0..40 {
            (0..30).for_each(|_| twins.call((seed, &text), |world| world.step()).unwrap());
            let (pool, amount) =
                (rng.choice(["gold", "mana", "owned[0]", "owned[2]"]).unwrap(), rng.i64(0..3));
            twins.call((seed, &text), |world| world.set(Node::from_path(pool), amount)).unwrap();
        }
    });
}
