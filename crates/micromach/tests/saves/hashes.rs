//! The state hash and the fingerprint: what they see, and what they do not.

use std::collections::HashSet;

use micromach::{Options, Policy, World};

use crate::format::{GOLDEN, chain, mix};
use crate::support::*;

fn series(path: &str, id: u64, numbers: &[i64]) -> u64 {
    let key = chain(node(path).to_bits(), id);
    let terms = (1u64..).zip(numbers).filter(|&(_, &number)| number != 0);
    terms
        .map(|(row, &number)| mix(key.wrapping_add(row.wrapping_mul(GOLDEN)) ^ number as u64))
        .fold(0, u64::wrapping_add)
}

#[test]
fn the_state_hash_is_the_documented_sum() {
    let mut world = after(
        1,
        "auto source mine  delay cart by 3  gate scales  pool gold  user drain bin  pool ts of T at 3  T { pool hp at -2 min -2 }
         mine -4-> cart  mine -3-> scales  scales -2-> gold  scales -2-> bin",
    );
    world.despawn(instance(&world, "ts[2]")).unwrap();
    world.activate(node("bin")).unwrap();
    let terms = [
        series("cart", 0, &[4]),
        series("cart", 16 + 2, &[4]),
        series("scales", 5, &[1]),
        series("scales", 6, &[1]),
        series("gold", 0, &[2]),
        series("bin", 2, &[1]),
        series("ts", 0, &[2]),
        series("ts", 8, &[3]),
        series("ts", 9, &[3]),
        series("ts", 10, &[1, 3]),
        series("ts.hp", 0, &[-2, -2]),
    ];
    let sum = terms.into_iter().fold(0, u64::wrapping_add);
    assert_eq!(world.state_hash(), [1, 0, 0, 1, 1 << 30, sum].into_iter().fold(0, chain));
}

#[test]
fn real_amounts_keys_and_counts_have_their_documented_series() {
    let text = "table t = \"rows.csv\"  real pool x at (1.5 * 2 ^ 512)  choice c of t at b  auto action a { }  timer w at 5";
    let mut world = start_program(&with_rows(text, "a b"));
    run(&mut world, 2);
    let terms = [
        series("x", 0, &[1.5f64.to_bits() as i64]),
        series("x", 12, &[1]),
        series("c", 13, &[node("b").to_bits() as i64]),
        series("a", 14, &[2]),
        series("w", 0, &[3]),
    ];
    let sum = terms.into_iter().fold(0, u64::wrapping_add);
    assert_eq!(world.state_hash(), [2, 0, 0, 1, 1 << 30, sum].into_iter().fold(0, chain));
}

#[test]
fn the_state_hash_sees_the_options_the_clock_and_remainders() {
    let program = compile("user source idle  pool gold");
    let plain = Options::default();
    let options = [plain, plain.seed(1), plain.policy(Policy::Ordered), plain.memory_budget(999)];
    let mut worlds = Vec::from(options.map(|options| World::new(&program, options).unwrap()));
    let mut fired = worlds[0].try_clone().unwrap();
    fired.fire(node("idle"), 1).unwrap();
    worlds.push(fired);
    worlds.extend(
        ["0", "0.25", "0.5"].map(|rate| after(1, &format!("auto source s  pool p  s -carry {rate}-> p"))),
    );
    assert_eq!(worlds.iter().map(World::state_hash).collect::<HashSet<_>>().len(), worlds.len());
}

#[test]
fn the_state_hash_ignores_tags_watches_reserves_and_the_order_of_the_text() {
    let mut world = start("pool a at 1  pool b at 2  pool ts of T at 1  T { }");
    world.set_tag(instance(&world, "ts[1]"), 5).unwrap();
    world.watch(node("a")).unwrap();
    world.reserve(node("ts"), 99).unwrap();
    assert_eq!(world.state_hash(), start("T { }  pool ts of T at 1  pool b at 2  pool a at 1").state_hash());
    assert_ne!(world.state_hash(), start("T { }  pool ts of T at 1  pool b at 1  pool a at 2").state_hash());
}

const SHOP: &str = "pool gold at 5 max 50  auto source mine  user converter buy  pool hats  delay cart by 2
                    mine -2-> gold  gold -3-> buy  buy --> hats  gold .> 4.> buy  assert few : hats < 9 \"Too many\"";

#[test]
fn the_fingerprint_ignores_comments_spacing_and_messages() {
    let reworded = format!("// A shop.\n{}", SHOP.replace("  ", "\r\n").replace("Too many", "Trop"));
    assert_eq!(compile(&reworded).fingerprint(), compile(SHOP).fingerprint());
}

#[test]
fn the_fingerprint_sees_every_edit_of_the_rules() {
    let edits = [
        ("", ""),
        ("at 5", "at 6"),
        ("max 50", "max 51"),
        ("max 50", "max 50 min 1"),
        ("max 50", "max 50 add 1"),
        ("auto", "start"),
        ("auto", "auto any"),
        ("user", "user instant"),
        ("by 2", "by 3"),
        ("-2->", "-2.5->"),
        ("-2->", "-carry 2->"),
        ("-2->", "-2|2->"),
        ("-2->", "-2 dice->"),
        ("> hats", "> cart"),
        ("> 4", ">= 4"),
        ("< 9", "< 8"),
        ("assert", "end"),
        ("assert", "mine .*.> buy  assert"),
        ("auto source mine  user converter buy", "user converter buy  auto source mine"),
    ];
    let fingerprints: HashSet<_> =
        edits.iter().map(|(old, new)| compile(&SHOP.replacen(old, new, 1)).fingerprint()).collect();
    assert_eq!(fingerprints.len(), edits.len());
}
