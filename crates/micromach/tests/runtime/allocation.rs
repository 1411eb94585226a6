//! Play takes no memory from the system once there is room for the instances.

use micromach::{Period, World};
use micromach_testkit::{Case, Features, Shape, for_each_seed, pools};

use crate::support::POLICIES;

#[test]
fn on_random_models() {
    // Without a `max`, an instance pool may outgrow any reserve.
    for shape in [Shape::varied, Shape::game] {
        for_each_seed(100, |seed| shape(seed).without(Features::TIGHT_BUDGET), nothing_is_allocated);
    }
}

fn nothing_is_allocated(case: &Case) {
    let counted_pools = if case.seed.is_multiple_of(3) { pools(&case.program) } else { Vec::new() };
    let (program, policy) =
        (case.program.with_totals(&counted_pools).unwrap(), POLICIES[case.seed as usize % 2]);
    let (mut world, mut player) = (World::new(&program, case.options.policy(policy)).unwrap(), case.player());
    for node in case.program.nodes() {
        if node.definition().is_some() {
            world.reserve(node.handle(), 300).unwrap();
        }
        if case.seed.is_multiple_of(4) {
            world.watch(node.handle()).unwrap();
        }
    }
    let mut frame = vec![0; 1 << 20];
    for step in 1..=20 {
        for action in player.actions(&world) {
            let counted = allocation_counter::measure(|| _ = action.apply(&mut world));
            assert_eq!(counted.count_total, 0, "{action:?} before step {step}");
        }
        let counted = allocation_counter::measure(|| {
            world.step().unwrap();
            world.snapshot(&mut frame).unwrap();
            world.restore(&frame).unwrap();
            std::hint::black_box(world.state_hash());
            for &pool in &counted_pools {
                std::hint::black_box((
                    world.total(pool, Period::Running),
                    world.totals(pool, Period::LastStep).unwrap().last(),
                ))
                .0
                .unwrap();
            }
            world.clear_totals();
        });
        assert_eq!(counted.count_total, 0, "in step {step}");
    }
}
