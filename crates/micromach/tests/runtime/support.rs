//! What the modules share.

use micromach::tooling::reference;
use micromach::{Event, Policy, World};

pub const POLICIES: [Policy; 2] = [Policy::Ordered, Policy::Fair];

/// Takes one step.
pub type Stepper = fn(&mut World);

pub fn engine_step(world: &mut World) {
    world.step().unwrap();
}

pub fn reference_step(world: &mut World) {
    reference::step(world, &mut ()).unwrap();
}

pub fn events(world: &mut World) -> Vec<Event> {
    std::iter::from_fn(|| world.poll_event()).collect()
}
