//! What every world must stand, however it came about.

use micromach::World;
use micromach::tooling::reference;
use micromach_testkit::{Player, assert_same_state};

/// Plays a few steps beside a twin that takes the reference step, and is saved and loaded in between.
pub(crate) fn exercise(world: &mut World, steps: u32) {
    let program = world.program().clone();
    let mut player = Player::new(world.state_hash(), &program);
    for _ in 0..steps {
        let (save, budget) = (world.save().unwrap(), world.options().memory_budget);
        let (mut twin, _) = World::from_save_with_budget(&program, &save, 0, budget).unwrap();
        for action in player.actions(world) {
            assert_eq!(action.apply(world), action.apply(&mut twin), "{action:?}");
        }
        world.step().unwrap();
        reference::step(&mut twin, &mut ()).unwrap();
        assert_same_state(world, &twin);
        assert_eq!(world.state_hash(), twin.state_hash());
    }
    let (mut snapshot, hash) = (vec![0; world.snapshot_size()], world.state_hash());
    world.snapshot(&mut snapshot).unwrap();
    world.advance(50, 5).unwrap();
    world.restore(&snapshot).unwrap();
    assert_eq!(world.state_hash(), hash);
}
