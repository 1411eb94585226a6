//! Random markets, and ways through their states, for the tests of the short cuts.

use std::panic::{AssertUnwindSafe, catch_unwind};

use fastrand::Rng;
use micromach::{Options, World};
use micromach_testkit::{compile, seeds};

use crate::interner::Interner;

/// Visits states near and far from the first, each once. `visit` gives the successors of each.
pub(crate) fn wander(
    first: Vec<u64>,
    seed: u64,
    most_states: usize,
    mut visit: impl FnMut(&[u64]) -> Vec<Vec<u64>>,
) {
    let (mut seen, mut waiting, mut rng) = (Interner::default(), vec![first], Rng::with_seed(seed));
    for _ in 0..most_states {
        let Some(last) = waiting.len().checked_sub(1) else { return };
        let state = waiting.swap_remove(rng.usize(last.saturating_sub(8)..=last));
        waiting.extend(visit(&state).into_iter().filter(|next| seen.intern(next).1));
    }
}

/// Checks so many markets, each with its seed, and shows the first that fails.
pub(crate) fn for_each_market(count: u64, mut check: impl FnMut(&World, u64)) {
    for seed in seeds(count) {
        let text = market(&mut Rng::with_seed(seed));
        let start = World::new(&compile(&text), Options::default()).unwrap();
        let outcome = catch_unwind(AssertUnwindSafe(|| check(&start, seed)));
        assert!(outcome.is_ok(), "{text}\nMICROMACH_SEED={seed} failed");
    }
}

fn one_of<'a>(rng: &mut Rng, options: &[&'a str]) -> &'a str {
    options[rng.usize(..options.len())]
}

/// A few traders around three pools, which are ample in some states and short in others.
fn market(rng: &mut Rng) -> String {
    let mut text = String::from("source well  drain sink\n");
    // The first three kinds of trader are the closest rivals, and the last three are actions.
    let kinds = [0..3, 0..12, 0..15, 12..15][rng.usize(..4)].clone();
    // The other pools then lie across the end of a word.
    text += &format!("pool wide max {}  well -0-> wide\n", 1u64 << rng.u32(50..63));
    let has_fixed_rates = rng.bool();
    for pool in ["a", "b", "c"] {
        let bounds =
            ["at 6 max 12", "at 3 max 20", "at 250", "at 2 min -4 max 9", "at 9 max (4 + mod(now, 3) * 5)"];
        let other = if pool == "a" { "at 5 max (8 + c / 4)" } else { "at 7 max 15 add 1" };
        text += &format!("pool {pool} {}\n", if rng.u32(..6) == 0 { other } else { one_of(rng, &bounds) });
    }
    for name in ["p", "q", "r", "s", "t"].into_iter().take(rng.usize(2..6)) {
        let [from, to, read] = [(); 3].map(|()| one_of(rng, &["a", "b", "c"]));
        let rates =
            ["1", "1", "2", "2", "3", "0..2", "0.5", "READ / 5", "2 * (READ > 6)", "chance(READ < 4)", "all"];
        let [price, gain] =
            if has_fixed_rates { [5, 5] } else { [11, 10] }.map(|count| one_of(rng, &rates[..count]));
        let test = one_of(rng, &["READ >= 5", "7 > READ", "READ != 4", "READ > a", "now < 6", "READ < 252"]);
        let traders = [
            "WHEN instant converter N  FROM -PRICE-> N  N -GAIN-> TO",
            "user instant converter N  FROM -PRICE-> N  READ -2-> N  N -5-> TO",
            "user instant converter N  FROM -4-> N  N -GAIN-> TO  N --> READ",
            "user all drain N  FROM -PRICE-> N  READ -carry 0.5-> N",
            "WHEN converter N  FROM -PRICE-> N  N -GAIN-> TO",
            "WHEN drain N  FROM -PRICE-> N  READ -1|2-> N",
            "WHEN all drain N  FROM -PRICE-> N  READ --> N  N .*.> TO  well -GAIN-> TO",
            "WHEN source N  N -GAIN-> TO  N -carry 0.5-> FROM",
            "WHEN push pool N at 5 max 9  N -PRICE-> TO  N .*.> TO  N .*.> N_  source N_  N_ -2-> N",
            "WHEN gate N  FROM -PRICE-> N  N -GAIN-> TO  N --> N_  gate N_  N_ -2-> READ  N_ --> sink",
            "WHEN random gate N  FROM -2-> N  N -GAIN-> TO  N --> READ",
            "WHEN delay N by 2  FROM -PRICE-> N  N -2-> TO",
            "WHEN action N { FROM -PRICE-> drain  source -GAIN-> TO  source -4-> READ }",
            "WHEN action N { if TEST { do N_  try { do N_ } } else { any FROM -PRICE-> TO } }  action N_ { well -GAIN-> TO }",
            "auto action N every 2 { try { FROM -PRICE-> TO  require TEST } else { set READ = 3 } }",
        ];
        let mut trader = one_of(rng, &traders[kinds.clone()]).to_owned();
        if rng.u32(..3) == 0 {
            trader += "  READ .TEST && 1.> N";
        }
        let words = [
            ("WHEN", one_of(rng, &["user", "user", "auto"])),
            ("PRICE", price),
            ("GAIN", gain),
            ("TEST", test),
        ];
        for (word, meaning) in
            words.into_iter().chain([("FROM", from), ("TO", to), ("READ", read), ("N", name)])
        {
            trader = trader.replace(word, meaning);
        }
        text += &(trader + "\n");
    }
    text
}
