//! The input. It depends only on the step and the state, so any platform can take over.

use micromach::{Argument, Domain, Error, Target, When, World};

/// Presses the buttons in one of three ways, and takes a step.
pub(crate) fn play(world: &mut World, step: u64) -> Result<(), Error> {
    let buttons = buttons(world)?;
    match step % 8 {
        0 => buttons.iter().try_for_each(|&button| match world.activate(button) {
            Err(Error::ArgumentCount { .. }) => Ok(()),
            result => result,
        })?,
        // The last buttons of a model tend to cost most, and would never be affordable if pressed last.
        1 | 5 => buttons.iter().rev().try_for_each(|&button| fire(world, button, 1))?,
        _ => {
            if let Some(index) = step.checked_rem(buttons.len() as u64) {
                fire(world, buttons[index as usize], 2)?;
            }
        }
    }
    world.step()?;
    // A game that is over starts again, with a seed that carries its result into the final hash.
    if world.ended().is_some() { world.reset(world.state_hash()) } else { Ok(()) }
}

/// Each `user` node, in each instance.
fn buttons(world: &World) -> Result<Vec<Target>, Error> {
    let mut buttons = Vec::new();
    for node in world.program().nodes().filter(|node| node.when() == When::User) {
        match node.instance_pool() {
            Some(pool) => buttons.extend(world.instances(pool)?.map(|instance| node.handle().of(instance))),
            None => buttons.push(node.handle().into()),
        }
    }
    Ok(buttons)
}

/// The step picks each argument. There are none while an instance pool is empty.
fn arguments(world: &World, button: Target) -> Option<Vec<Argument>> {
    let parameters = world.program().node(button.node)?.parameters().zip(world.step_number()..);
    let arguments = parameters.map(|(parameter, turn)| match parameter.domain {
        Domain::Whole { min, max } => Some(min.saturating_add((turn % 7) as i64).min(max).into()),
        Domain::Instance(pool) => {
            let mut instances = world.instances(Target { node: pool, ..button }).ok()?;
            instances.nth(turn.checked_rem(instances.len() as u64)? as usize).map(Argument::from)
        }
    });
    arguments.collect()
}

fn fire(world: &mut World, button: Target, times: u32) -> Result<(), Error> {
    let Some(arguments) = arguments(world, button) else { return Ok(()) };
    match world.fire_with(button, &arguments, times) {
        // An earlier button may have ended the instance.
        Ok(_) | Err(Error::UnknownInstance(_)) => Ok(()),
        Err(error) => Err(error),
    }
}
