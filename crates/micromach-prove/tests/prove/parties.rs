//! Writes small random instance pools, whose definition asserts things that only some of them keep.

use fastrand::Rng;

const CLAIMS: [&str; 6] = ["a + b + c == 3", "a + b <= 3", "a + b >= 3", "b <= a", "b <= c + 1", "c <= b"];

pub fn model(seed: u64) -> String {
    let mut rng = Rng::with_seed(seed);
    let max = ["3", "a", "(c + 1)"][rng.usize(..3)];
    let mut text =
        format!("Hero {{ inout pool a at 2 max 3  inout pool b at 1 max {max}  inout pool c max 2\n");
    for index in 0..rng.u32(1..3) {
        text += &within(&mut rng, &format!("m{index}"));
    }
    for (index, claim) in CLAIMS.iter().enumerate() {
        text += &format!("assert own{index} : {claim} \"\"\n");
    }
    text + "}\npool party of Hero at 2 max 3\n" + &outside(&mut rng)
}

fn members(rng: &mut Rng) -> [&'static str; 2] {
    [0; 2].map(|_| ["a", "b", "c"][rng.usize(..3)])
}

fn within(rng: &mut Rng, name: &str) -> String {
    let [x, y] = members(rng);
    match rng.u32(..9) {
        0 => format!("user action {name} {{ {x} --> {y} }}\n"),
        1 => format!("user action {name} {{ require {x} < {y}  source --> {x} }}\n"),
        2 => format!("user action {name} {{ any source -2-> {x} }}\n"),
        3 => format!("user action {name} {{ set {x} = {y} }}\n"),
        4 => format!("user action {name} {{ reset {x} }}\n"),
        5 => format!("auto any source {name}  {name} --> {x}  {x} .< {y}.> {name}\n"),
        kind => {
            let kind = ["instant converter", "converter", "gate"][kind as usize - 6];
            format!("user {kind} {name}  {x} --> {name}  {name} --> {y}\n")
        }
    }
}

fn outside(rng: &mut Rng) -> String {
    let [x, y] = members(rng);
    let both = "user action act(p in party, q in party)";
    match rng.u32(..8) {
        0 => format!("{both} {{ p.{x} --> q.{y} }}"),
        1 => {
            format!("{both} {{ require p.{x} < p.{y} && q.{x} < q.{y}  source --> p.{x}  source --> q.{x} }}")
        }
        2 => format!("{both} {{ require p.{x} < p.{y}  for r in party {{ source --> p.{x} }} }}"),
        3 => format!("user action act {{ new p in party  p.{x} --> p.{y} }}"),
        4 => format!("user action act {{ for p in party {{ p.{x} --> p.{y} }} }}"),
        5 => format!("user drain act  party.{x} --> act"),
        _ => "user source hire  hire --> party  user action fire(p in party) { remove p }".into(),
    }
}
