//! What the modules share.

use micromach::tooling::reference;
use micromach::{Error, Event, Firing, Policy, World};
use micromach_testkit::Action;

pub const POLICIES: [Policy; 2] = [Policy::Ordered, Policy::Fair];

/// Takes one step.
pub type Stepper = fn(&mut World);

pub fn engine_step(world: &mut World) {
    world.step().unwrap();
}

pub fn reference_step(world: &mut World) {
    reference::step(world, &mut ()).unwrap();
}

pub fn apply_by_reference(action: Action, world: &mut World) -> Result<Option<Firing>, Error> {
    match action {
        Action::Fire(target, times) => reference::fire(world, target, &[], times, &mut ()).map(Some),
        _ => action.apply(world),
    }
}

pub fn events(world: &mut World) -> Vec<Event> {
    std::iter::from_fn(|| world.poll_event()).collect()
}
