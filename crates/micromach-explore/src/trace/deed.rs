//! What the game does, in the words of a script.

use std::fmt;

use micromach::{Argument, Target, World};

/// What the game does to bring a transition about. Nodes are paths such as `towers[2].sell`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Deed {
    /// Activates these nodes and takes a step.
    Step(Vec<String>),
    /// Fires a node. The arguments of an action follow its path: `give(chests[1], chests[4], 20)`.
    Fire(String),
    /// Sets a pool's amount. No analysis does this, but a run may.
    Set(String, crate::Amount),
}

impl Default for Deed {
    fn default() -> Self {
        Self::Step(Vec::new())
    }
}

impl Deed {
    /// Does it to a world. Gives `None` if the world lacks what it names, or cannot do it.
    pub fn perform(&self, world: &mut World) -> Option<()> {
        match self {
            Self::Step(paths) => {
                paths.iter().try_for_each(|path| world.activate(world.locate(path)?)).ok()?;
                world.step().ok()
            }
            Self::Fire(call) => {
                let (path, arguments) = split_call(call);
                let arguments: Vec<_> = arguments.map(|text| argument(world, text)).collect::<Option<_>>()?;
                world.fire_with(world.locate(path).ok()?, &arguments, 1).ok().map(drop)
            }
            Self::Set(path, amount) => amount.put_in(world, world.locate(path).ok()?).ok(),
        }
    }
}

/// `wait`, `buy+sell`, `fire buy` or `set gold 5`.
impl fmt::Display for Deed {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Step(nodes) if nodes.is_empty() => out.write_str("wait"),
            Self::Step(nodes) => out.write_str(&nodes.join("+")),
            Self::Fire(call) => write!(out, "fire {call}"),
            Self::Set(pool, amount) => write!(out, "set {pool} {amount}"),
        }
    }
}

/// The path and the arguments of what is fired.
pub(crate) fn split_call(call: &str) -> (&str, impl Iterator<Item = &str>) {
    let (path, list) = call.split_once('(').unwrap_or((call, ""));
    let list = list.trim_end_matches(')').trim();
    (path.trim_end(), list.split(',').filter(move |_| !list.is_empty()).map(str::trim))
}

/// The whole number or the instance that a text stands for.
pub(crate) fn argument(world: &World, text: &str) -> Option<Argument> {
    let instance =
        || text.ends_with(']').then(|| world.locate(text).ok()).flatten().and_then(|it: Target| it.instance);
    text.parse().ok().map(Argument::Whole).or_else(|| instance().map(Argument::Instance))
}
