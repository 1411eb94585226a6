//! Crowds of the usual shapes agree with the reference on every tier, with amounts of every size.

use fastrand::Rng;
use micromach::tooling::engine;
use micromach::{Node, Options, World};
use micromach_testkit::{compile, first_difference, seeds};

use crate::support::{POLICIES, Stepper, engine_step, events, reference_step};

/// What an instance may do. `#` is a random amount, and `?` a small number.
const HABITS: [&str; 23] = [
    "water -#|2-> store",
    "auto converter eat  energy .<#.> eat  food -#-> eat  coins -#-> eat  eat -#-> energy",
    "auto all drain nibble  food -# + skill-> nibble  nibble .*.> cheer",
    "auto drain graze  water -#-> graze",
    "auto all drain feast  food -#-> feast  water -#-> feast",
    "auto instant converter trade  water -#-> trade  trade -#-> store",
    "auto converter work  energy -#-> work  work -# + skill / ?-> coins",
    "auto converter study  coins -# + skill-> study  study --> skill",
    "auto all drain rent  coins -#|?-> rent",
    "auto drain tire  energy -#-> tire",
    "coins -?0%|3-> treasury",
    "auto any source spare  spare -#-> store",
    "auto source craft  craft -carry (skill + ?) / 7-> treasury",
    "auto any source luck  luck -0..?-> skill  drain forget  skill -25%|4-> forget",
    "auto source sow  delay crop by 3  sow -#-> crop  crop -all-> treasury",
    "pool self at ?0  auto drain age  self -skill / ?-> age",
    "pool debt min -#0  auto drain borrow  debt -# - debt / ?-> borrow",
    "auto source find  find -if(chance(0.?), #, 0)-> coins",
    "gate split  coins -#|2-> split  split -?-> energy  split -1-> treasury",
    "random gate toss  energy -?|3-> toss  toss -?-> coins  toss -1-> mood",
    "pool hoard at 4_000_000_000_000_000_000  auto source pile  pile -skill-> hoard  hoard -1|2-> mood",
    "auto source grow  grow -1.0? ^ (coins / #)-> treasury",
    "auto source breed  skill .==?.> breed  breed -1|5-> kin",
];

/// What may happen around them.
const SETTINGS: [&str; 6] = [
    "auto all drain rats  food -#0-> rats",
    "auto drain leak  water -#0-> leak",
    "auto source sun  sun -#-> people.mood",
    "auto drain fee  people.mood -1-> fee  fee .*.> people.cheer",
    "auto drain plague  people -?|4-> plague  auto any source ship  ship -?-> people",
    "auto drain sale  store -#00-> sale  people.cheer .*.> sale",
];

fn crowd(rng: &mut Rng, scale: u64) -> String {
    let people = [3, 70, 70, 1100][rng.usize(..4)];
    // A crowd of narrow lanes needs few habits, as some make any lanes wide.
    let share = rng.usize(2..6);
    let mut some = |parts: &[&str]| {
        parts.iter().filter(|_| rng.usize(..share) == 0).copied().collect::<Vec<_>>().join("\n")
    };
    let (habits, settings, [plenty, most]) =
        (some(&HABITS), some(&SETTINGS), [people * 3 * scale, 40 * scale]);
    let text = format!(
        "Person(ref food, ref water, ref store, ref treasury, ref kin) {{
            pool energy at #0  pool coins at #0 max {most}0  pool skill max 50  pool mood  source cheer  cheer --> mood
            {habits}
        }}
        pool people of Person(food, water, store, treasury, people) at {people} max {people}9
        pool food at {plenty}0  pool water at {plenty}  pool store max {plenty}  pool treasury
        auto source farm  farm -?*{plenty}|2-> food  auto source rain  rain -{plenty}-> water
        {settings}"
    );
    let fill = |letter: char| match letter {
        '#' => (rng.u64(1..7) * scale).to_string(),
        '?' => rng.u64(2..7).to_string(),
        _ => letter.to_string(),
    };
    text.chars().map(fill).collect()
}

#[test]
fn crowds_agree_on_every_tier() {
    let tiers: Vec<_> = engine::Tier::available().collect();
    for seed in seeds(36) {
        let (mut rng, policy) = (Rng::with_seed(seed), POLICIES[seed as usize % 2]);
        // Amounts for 16, 32 and 64 bits.
        let scale = [1, 5_000, 10_000_000_000][seed as usize / 2 % 3];
        let text = crowd(&mut rng, scale);
        let program = compile(&text);
        let start = || {
            World::new(&program, Options::default().seed(seed).policy(policy).event_capacity(1 << 14))
                .unwrap()
        };
        let (mut reference, mut worlds) = (start(), tiers.iter().map(|_| start()).collect::<Vec<_>>());
        worlds.iter_mut().zip(&tiers).for_each(|(world, &tier)| engine::set_tier(world, tier));
        for step in 1..=12 {
            reference_step(&mut reference);
            let expected = events(&mut reference);
            for (world, tier) in worlds.iter_mut().zip(&tiers) {
                let when = format!("step {step} of seed {seed}, {policy:?}, on {tier}:\n{text}");
                world.step().unwrap();
                assert_eq!(first_difference(world, &reference), None, "{when}");
                assert_eq!(
                    (world.state_hash(), &events(world)),
                    (reference.state_hash(), &expected),
                    "{when}"
                );
            }
        }
    }
}

#[test]
fn the_first_target_that_is_full_is_blamed() {
    let members = "in pool a  in pool b at 9223372036854775807";
    for (count, policy) in [1, 70].into_iter().flat_map(|count| POLICIES.map(|policy| (count, policy))) {
        let shared = format!(
            "T(ref food) {{ {members}  auto instant converter c  food --> c  c --> a  c --> b }}
            pool food at 100  pool ts of T(food) at {count}"
        );
        let fed =
            format!("T {{ {members} }}  pool ts of T at {count}  auto source s  s --> ts.a  s --> ts.b");
        for (text, fills_a) in [(&shared, false), (&fed, false), (&fed, true)] {
            let blamed = |step: Stepper| {
                let mut world = World::new(&compile(text), Options::default().policy(policy)).unwrap();
                let last = events(&mut world).last().unwrap().instance.unwrap();
                world.set(Node::from_path("ts.a").of(last), if fills_a { i64::MAX } else { 0 }).unwrap();
                step(&mut world);
                let mut nodes: Vec<_> = events(&mut world).iter().map(|event| event.node).collect();
                nodes.dedup();
                nodes
            };
            let expected = [Node::from_path(if fills_a { "ts.a" } else { "ts.b" })];
            assert_eq!([blamed(engine_step), blamed(reference_step)], [expected, expected], "{text}");
        }
    }
}
