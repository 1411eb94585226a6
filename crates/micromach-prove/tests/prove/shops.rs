//! Writes small random economies, in which about as many loops pay as do not.

use fastrand::Rng;

const POOLS: [&str; 4] = ["gold", "ore", "gems", "rank"];

/// One with few states if it `is_bounded`.
pub fn model(seed: u64, is_bounded: bool) -> String {
    let mut rng = Rng::with_seed(seed);
    let mut text = String::new();
    for (pool, at, max) in [
        ("gold", rng.u32(..9), rng.u32(9..16)),
        ("ore", 0, 2),
        ("gems", rng.u32(..2), 2),
        ("rank", 0, rng.u32(1..3)),
    ] {
        let max = if is_bounded || rng.u32(..4) == 0 { format!("max {max}") } else { String::new() };
        text += &format!("pool {pool} at {at} {max}\n");
    }
    let good = ["ore", "gems"][rng.usize(..2)];
    let mut trades = vec![("gold", rng.u32(2..6), good), (good, 1, "gold")];
    trades.extend((0..rng.u32(..3)).map(|_| (POOLS[rng.usize(..3)], rng.u32(1..3), POOLS[rng.usize(1..4)])));
    for (index, (from, price, to)) in trades.into_iter().enumerate() {
        let gain = rng.u32(1..if to == "gold" { 7 } else { 2 });
        let gain = match rng.u32(..12) {
            0 => format!("{gain} + rank"),
            1 => format!("0..{gain}"),
            2 => format!("{gain} * 0.8"),
            _ => gain.to_string(),
        };
        text += &trade(&mut rng, &format!("t{index}"), [from, to], [&price.to_string(), &gain]);
        if rng.u32(..6) == 0 {
            text += &format!(
                "{} .{} {}.> t{index}\n",
                POOLS[rng.usize(..4)],
                [">", "<", "=="][rng.usize(..3)],
                rng.u32(..3)
            );
        }
    }
    for index in 0..rng.u32(..3) {
        let name = format!("m{index}");
        text += &meanwhile(&mut rng, &name);
    }
    text
}

fn trade(rng: &mut Rng, name: &str, [from, to]: [&str; 2], [price, gain]: [&str; 2]) -> String {
    let flows = format!("{from} -{price}-> {name}  {name} -{gain}-> {to}");
    let (pay, get) = (format!("{from} -{price}-> drain"), format!("source -{gain}-> {to}"));
    match rng.u32(..10) {
        0 | 1 => format!("user converter {name}  {flows}\n"),
        2 => format!("user action {name} {{ {pay}  {get} }}\n"),
        3 => format!("user action {name} {{ {pay}  try {{ {get} }} else {{ any source --> {from} }} }}\n"),
        4 => format!(
            "user action {name}(n in 1..2) {{ {from} -n * {price}-> drain  any source -n * ({gain})-> {to} }}\n"
        ),
        5 => format!(
            "user drain {name}  {from} -{price}-> {name}  any source {name}b  {name} .*.> {name}b  {name}b -{gain}-> {to}\n"
        ),
        _ => format!("user instant converter {name}  {flows}\n"),
    }
}

fn meanwhile(rng: &mut Rng, name: &str) -> String {
    let (pool, other) = (POOLS[rng.usize(..4)], POOLS[rng.usize(..3)]);
    match rng.u32(..12) {
        0 => format!("auto any source {name}  {name} -{}-> gold\n", ["1", "2|2", "0..1"][rng.usize(..3)]),
        1 => format!("auto source {name}  {name} -{}|2-> {pool}\n", rng.u32(1..4)),
        2 => format!("auto drain {name}  {pool} -1|2-> {name}\n"),
        3 => format!("auto instant converter {name}  {pool} --> {name}  {name} --> {other}\n"),
        4 => format!("start any source {name}  {name} -3-> {pool}\n"),
        5 => format!(
            "pool {name}n max {}  user all source {name}  {name} --> {name}n  {name} -2-> gold\n",
            rng.u32(1..3)
        ),
        6 => format!("end {name} : gold >= {} \"\"\n", rng.u32(9..16)),
        7 => format!("timer {name}t at 6  end {name} : {name}t == 0 \"\"\n"),
        8 => format!("user action {name} {{ require {other} > 1  reset {pool} }}\n"),
        9 => format!(
            "user gate {name}  {other} --> {name}  drain {name}d  {name} --> {name}d  {name} --> {pool}\n"
        ),
        10 => format!(
            "delay {name}d by 2  user instant converter {name}  {other} --> {name}  {name} --> {name}d  {name}d --> {pool}  {name}d .== 0.> {name}\n"
        ),
        _ => format!("auto source {name}  {name} -{other} / 2-> {pool}\n"),
    }
}
