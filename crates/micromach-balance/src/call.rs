//! A firing as people type it: `buy`, or `give(chests[1], chests[4], 20)`.

use micromach::{Argument, Domain, Firing, Node, NodeInfo, Program, Refusal, Target, World};

use crate::{Error, names, whole_number};

/// A `user` node in one world, with what it is fired with.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Call {
    /// The node.
    pub target: Target,
    /// One for each parameter of an action.
    pub arguments: Vec<Argument>,
}

impl Call {
    /// The path in a call's text.
    pub fn path(text: &str) -> &str {
        split(text).0
    }

    /// Finds the node and the instances that a text names.
    ///
    /// # Errors
    /// As [`World::locate`], and an argument that is neither a whole number nor an instance.
    pub fn locate(world: &World, text: &str) -> Result<Self, micromach::Error> {
        let target = world.locate(Self::path(text))?;
        Ok(Self { target, arguments: Self::arguments(world, target.node, text)? })
    }

    /// The arguments in the text of a call of `node`.
    pub(crate) fn arguments(
        world: &World,
        node: Node,
        text: &str,
    ) -> Result<Vec<Argument>, micromach::Error> {
        let argument = |(index, text): (usize, &str)| {
            let bad = micromach::Error::BadArgument { node, index };
            match whole_number(text) {
                Some(whole) => whole.try_into().map(Argument::Whole).map_err(|_| bad),
                None if text.ends_with(']') => {
                    world.locate(text)?.instance.map(Argument::Instance).ok_or(bad)
                }
                None => Err(bad),
            }
        };
        split(text).1.enumerate().map(argument).collect()
    }

    /// Refuses arguments with which no world could fire this node.
    ///
    /// # Errors
    /// They are too many or too few, or one is not what its parameter allows.
    pub fn check_arguments(program: &Program, node: NodeInfo<'_>, text: &str) -> Result<(), Error> {
        let (path, arguments) = split(text);
        if arguments.clone().count() != node.parameters().len() {
            let names: Vec<_> = node.parameters().map(|parameter| parameter.name).collect();
            return Err(Error::new(match names.is_empty() {
                true => format!("`{path}` takes no arguments"),
                false => format!("`{path}` is fired with arguments: `{path}({})`", names.join(", ")),
            }));
        }
        for (parameter, text) in node.parameters().zip(arguments) {
            let wanted = match parameter.domain {
                Domain::Whole { min, max } => {
                    let fits = whole_number(text)
                        .is_some_and(|it| (i128::from(min)..=i128::from(max)).contains(&it));
                    (!fits).then(|| format!("a whole number from {min} to {max}"))
                }
                Domain::Instance(pool) => program
                    .node(pool)
                    .filter(|_| names::pool_of_instance(program, text) != Some(pool))
                    .map(|pool| format!("an instance such as `{}[1]`", names::example(program, pool))),
            };
            if let Some(wanted) = wanted {
                let name = parameter.name;
                return Err(Error::new(format!("`{name}` of `{path}` must be {wanted}, and not `{text}`")));
            }
        }
        Ok(())
    }

    /// Whether every instance that it names is alive.
    pub fn is_alive(&self, world: &World) -> bool {
        let given = self.arguments.iter().filter_map(|argument| match argument {
            Argument::Instance(instance) => Some(*instance),
            Argument::Whole(_) => None,
        });
        given.chain(self.target.instance).all(|instance| world.tag(instance).is_ok())
    }

    /// Fires it up to so many times.
    ///
    /// # Errors
    /// As [`World::fire_with`].
    pub fn fire(&self, world: &mut World, times: u32) -> Result<Firing, micromach::Error> {
        world.fire_with(self.target, &self.arguments, times)
    }

    /// Why it would not fire now.
    ///
    /// # Errors
    /// As [`World::can_fire_with`].
    pub fn refusal(&self, world: &mut World) -> Result<Option<Refusal>, micromach::Error> {
        world.can_fire_with(self.target, &self.arguments)
    }
}

/// The path and the arguments. With a bracket that is not closed, all of it counts as the path.
fn split(text: &str) -> (&str, impl Iterator<Item = &str> + Clone) {
    let (path, list) = text.strip_suffix(')').and_then(|open| open.split_once('(')).unwrap_or((text, ""));
    let has_any = !list.trim().is_empty();
    (path.trim_end(), list.split(',').filter(move |_| has_any).map(str::trim))
}
