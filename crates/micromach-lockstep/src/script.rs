//! The input. It depends only on the step and the state, so any platform can take over.

use micromach::{Error, Target, When, World};

/// Presses the buttons in one of three ways, and takes a step.
pub(crate) fn play(world: &mut World, step: u64) -> Result<(), Error> {
    let buttons = buttons(world)?;
    match step % 8 {
        0 => buttons.iter().try_for_each(|&button| world.activate(button))?,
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

fn fire(world: &mut World, button: Target, times: u32) -> Result<(), Error> {
    match world.fire(button, times) {
        // An earlier button may have ended the instance.
        Ok(_) | Err(Error::UnknownInstance(_)) => Ok(()),
        Err(error) => Err(error),
    }
}
