//! `--player`: what that presses before a step, and the step, are one moment of the history.

use std::sync::{Arc, OnceLock};

use micromach::tooling::reference::{self, Observer};
use micromach::{Argument, Error, Target, World};
use micromach_balance::{Call, Halt, Hands, Player, numbered_path};

/// A caption names so many things that were pressed.
const MOST_NAMED: usize = 6;
/// The reference takes no firings in bulk, so a call for more than these is left to the engine, and is not drawn.
const MOST_OBSERVED: u32 = 32_768;

/// It is played again rather than recorded, as a player has no state and may fire millions of times.
#[derive(Clone, Debug)]
pub struct Turn {
    pub player: Arc<Player>,
    /// The nodes that the designer has activated.
    pub activated: Vec<String>,
    /// What the player pressed, in words. It is known once the turn has been played.
    caption: OnceLock<Box<str>>,
}

impl Turn {
    pub fn new(player: &Arc<Player>, activated: Vec<String>) -> Self {
        Self { player: player.clone(), activated, caption: OnceLock::new() }
    }

    pub fn caption(&self) -> &str {
        self.caption.get().map_or("", |caption| caption)
    }

    /// Lets the player act, on the engine.
    pub fn act(&self, world: &mut World) -> Result<(), Halt> {
        let mut hands = Telling { world, pressed: Vec::new(), has_more: false };
        self.player.act(&mut hands)?;
        self.caption.get_or_init(|| hands.caption().into());
        Ok(())
    }

    /// The same on the reference, which tells `observer` what happens.
    pub fn observe(&self, world: &mut World, observer: &mut impl Observer) -> Result<(), Halt> {
        self.player.act(&mut Observed { world, observer }).map(drop)
    }
}

/// Hands that note what they press.
struct Telling<'a> {
    world: &'a mut World,
    /// Each call with its words, and how often it was fired; `None` for an activation.
    pressed: Vec<(Call, String, Option<u64>)>,
    has_more: bool,
}

impl Telling<'_> {
    /// Call it before the firing, which may end the instances that it names.
    fn place_of(&mut self, call: &Call, times: Option<u64>) -> Option<usize> {
        let known = self.pressed.iter().position(|it| it.0 == *call && it.2.is_some() == times.is_some());
        if known.is_none() && self.pressed.len() < MOST_NAMED {
            self.pressed.push((call.clone(), words(self.world, call), times));
            return Some(self.pressed.len() - 1);
        }
        self.has_more |= known.is_none();
        known
    }

    fn caption(&self) -> String {
        let parts = self.pressed.iter().map(|(_, words, times)| match times {
            None => format!("activated {words}"),
            Some(1) => format!("fired {words}"),
            Some(times) => format!("fired {words} {times} times"),
        });
        parts.chain(self.has_more.then(|| "and more".into())).collect::<Vec<_>>().join(", ")
    }
}

impl Hands for Telling<'_> {
    fn world(&mut self) -> &mut World {
        self.world
    }

    fn fire(&mut self, call: &Call, times: u32) -> Result<u32, Error> {
        let (place, count) = (self.place_of(call, Some(0)), call.fire(self.world, times)?.count);
        if let Some(so_far) = place.and_then(|place| self.pressed[place].2.as_mut()) {
            *so_far += u64::from(count);
        }
        Ok(count)
    }

    fn activate(&mut self, target: Target) -> Result<(), Error> {
        self.place_of(&Call { target, arguments: Vec::new() }, None);
        self.world.activate(target)
    }
}

struct Observed<'a, O> {
    world: &'a mut World,
    observer: &'a mut O,
}

impl<O: Observer> Hands for Observed<'_, O> {
    fn world(&mut self) -> &mut World {
        self.world
    }

    fn fire(&mut self, call: &Call, times: u32) -> Result<u32, Error> {
        if times > MOST_OBSERVED {
            return Hands::fire(self.world, call, times);
        }
        Ok(reference::fire(self.world, call.target, &call.arguments, times, self.observer)?.count)
    }
}

/// A call as the designer would type it.
fn words(world: &World, call: &Call) -> String {
    let program = world.program();
    let path = |node| program.node(node).map(|node| node.path()).unwrap_or_default();
    let parameters = program.node(call.target.node).into_iter().flat_map(|node| node.parameters());
    let arguments =
        parameters.zip(&call.arguments).map(|(parameter, &argument)| match (parameter.domain, argument) {
            (micromach::Domain::Instance(pool), Argument::Instance(instance)) => {
                numbered_path(world, path(pool) + ".", Some(instance)).trim_end_matches('.').to_owned()
            }
            (_, Argument::Whole(whole)) => whole.to_string(),
            _ => String::new(),
        });
    let (path, arguments) =
        (numbered_path(world, path(call.target.node), call.target.instance), Vec::from_iter(arguments));
    if arguments.is_empty() { path } else { format!("{path}({})", arguments.join(", ")) }
}
