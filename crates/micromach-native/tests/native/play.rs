//! Random models, and a player who also drives their numbers to the edges.

use std::panic::{AssertUnwindSafe, catch_unwind};

use fastrand::Rng;
use micromach::{BigNumber, Kind, Policy, World};
use micromach_testkit::{Action, Case, Features, Player, Shape, seeds};
use rayon::prelude::*;

use crate::twins::{Programs, Twins};

/// Checks so many cases on all cores, and shows the model of the first that fails.
pub fn for_each_case(count: u64, shape: impl Fn(u64) -> Shape + Sync, check: impl Fn(&Case) + Sync) {
    let cases = seeds(count).into_par_iter().map(|seed| Case::new(seed, shape(seed)));
    let failure = |case| {
        let panic = catch_unwind(AssertUnwindSafe(|| check(&case))).err()?;
        Some((case, panic.downcast_ref::<String>().cloned().unwrap_or_default()))
    };
    let failures: Vec<_> = cases.filter_map(failure).collect();
    if let Some((Case { text, files, .. }, _)) = failures.first() {
        files.iter().for_each(|(name, text)| eprintln!("{name}:\n{text}"));
        let reasons =
            failures.iter().map(|(case, reason)| format!("\nMICROMACH_SEED={}: {reason}", case.seed));
        panic!("{text}{}", String::from_iter(reasons));
    }
}

/// Every construct, but for those that end a game or its growth.
pub fn everything(seed: u64) -> Shape {
    let shape =
        Shape { nodes: 8, members: 5, ..Shape::EVERYTHING }.with(Features::GAMES).without(Features::ENDS);
    if seed.is_multiple_of(2) { shape } else { shape.with(Features::HUGE) }
}

/// Seeds that follow one another differ in more than their policy.
pub fn policy_of(case: &Case) -> Policy {
    if Rng::with_seed(case.seed).bool() { Policy::Ordered } else { Policy::Fair }
}

/// Plays one build several times: with nothing, all and some of it watched, each also at the edges.
pub fn play_well(case: &Case, programs: &Programs, policy: Policy, steps: u64) {
    for round in 0..6 {
        let seed = case.seed * 6 + round;
        let mut twins = Twins::new(programs, case.options.policy(policy).seed(seed));
        if let Some(every) = [None, Some(1), Some(3)][round as usize % 3] {
            twins.watch(every);
        }
        let (mut player, mut rng) = (Player::new(seed, &case.program), Rng::with_seed(seed));
        for _ in 0..steps {
            if round >= 3 {
                edges(&mut rng, &twins.interpreted).into_iter().for_each(|action| twins.act(action));
            }
            play(&mut twins, &mut player, 1);
        }
    }
}

pub fn play(twins: &mut Twins, player: &mut Player, steps: u64) {
    for _ in 0..steps {
        player.actions(&twins.interpreted).into_iter().for_each(|action| twins.act(action));
        twins.step();
    }
}

/// Sets some pools to amounts at which a product, a sum or a real number's range gives out.
fn edges(rng: &mut Rng, world: &World) -> Vec<Action> {
    let pools =
        world.program().nodes().filter(|it| it.kind() == Some(Kind::Pool) && it.definition().is_none());
    let set = pools.filter_map(|pool| {
        let sign = rng.choice([1, 1, 1, -1]).filter(|_| rng.u32(..8) == 0)?;
        let target = match pool.instance_pool() {
            Some(outer) => pool.handle().of(rng.choice(world.instances(outer).ok()?)?),
            None => pool.handle().into(),
        };
        if pool.is_real() && rng.bool() {
            let size = 2f64.powi(rng.choice([-257, -256, -128, 0, 53, 63, 128, 255, 256])?);
            let amount = sign as f64 * size * rng.choice([0.999_999_999_999_999, 1.0, 1.1])?;
            return Some(Action::SetBig(target, BigNumber::new(amount, 0)?));
        }
        let edge = rng.choice([0, 1 << 31, 3_037_000_500, 1 << 53, 1 << 62, i64::MAX, i64::MAX])?;
        Some(Action::Set(target, (sign * edge).saturating_add(rng.i64(-3..=3))))
    });
    set.collect()
}
