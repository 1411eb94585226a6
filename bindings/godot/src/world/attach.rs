//! Instances with first values of their own, and for nodes that already exist.

use godot::prelude::*;
use micromach::{Amount, Error, Program};

use super::MicromachWorld;
use super::calls::{self, Failure, locate};
use crate::big_number::read_amount;
use crate::game::instance_id;
use crate::program::path_of;

#[godot_api(secondary)]
impl MicromachWorld {
    /// `spawn`, with first values such as `{"health": 40}` in place of its pools' `at`.
    #[func]
    fn spawn_with(
        &self,
        pool: String,
        first_values: AnyDictionary,
        #[opt(default = 0)] outer: i64,
        #[opt(default = 0)] tag: i64,
    ) -> i64 {
        let spawned = self.change(|game| {
            let target = locate(&game.world, &pool, outer)?;
            let firsts = read_first_values(game.world.program(), target.node, &first_values)?;
            Ok(game.spawn(target, tag.cast_unsigned(), &firsts)?)
        });
        instance_id(spawned.ok())
    }

    /// Gives a node an instance of a pool, and returns it. That is the one with this `tag`, or else a new one
    /// whose pools start with `first_values`, such as `{"health": 40}`. Without a `tag`, one is made from the
    /// node's path in the tree. After a load or a rollback the node has the instance with its tag, or gets
    /// `node_detached`. Freeing the node leaves the instance alone.
    #[func]
    fn attach(
        &self,
        node: Option<Gd<Node>>,
        pool: String,
        first_values: AnyDictionary,
        #[opt(default = 0)] outer: i64,
        #[opt(default = 0)] tag: i64,
    ) -> i64 {
        let attached = self.change(|game| {
            let node = given(node)?;
            let tag = if tag == 0 { tag_of_path(&node)? } else { tag.cast_unsigned() };
            let target = locate(&game.world, &pool, outer)?;
            let firsts = read_first_values(game.world.program(), target.node, &first_values)?;
            let instance = match game.find_tag(target.node, tag)? {
                Some(instance) => {
                    let holder = game.attachments.node_of(&game.world, instance).and_then(live_node);
                    if let Some(holder) = holder.filter(|holder| *holder != node) {
                        let name = holder.get_name();
                        return Err(Failure::Argument(format!(
                            "the node `{name}` has this tag in `{pool}` already"
                        )));
                    }
                    if target.instance.is_some() && game.world.outer_instance(instance)? != target.instance {
                        return Err(Failure::Argument(format!(
                            "`{pool}` has this tag in another outer instance"
                        )));
                    }
                    instance
                }
                None => game.spawn(target, tag, &firsts)?,
            };
            game.attachments.tie(node.instance_id(), game.own_handle(target.node), tag, instance);
            Ok(instance)
        });
        instance_id(attached.ok())
    }

    /// The instance that a node has from `attach`, or 0. Ask anew after a load.
    #[func]
    fn get_attached_instance(&self, node: Option<Gd<Node>>) -> i64 {
        let found =
            self.consult(|game| Ok(game.attachments.instance_of(&game.world, given(node)?.instance_id())));
        instance_id(found.ok().flatten())
    }

    /// The node that has an instance from `attach`, or `null`. One that is queued for deletion does not count.
    #[func]
    fn get_attached_node(&self, instance: i64) -> Option<Gd<Node>> {
        let found =
            self.consult(|game| Ok(game.attachments.node_of(&game.world, calls::instance(instance)?)));
        found.ok().flatten().and_then(live_node)
    }
}

fn given(node: Option<Gd<Node>>) -> Result<Gd<Node>, Failure> {
    node.ok_or_else(|| Failure::Argument("the node is null".into()))
}

fn live_node(id: InstanceId) -> Option<Gd<Node>> {
    Gd::try_from_instance_id(id).ok().filter(|node| !is_leaving(node))
}

fn is_leaving(node: &Gd<Node>) -> bool {
    std::iter::successors(Some(node.clone()), |node| node.get_parent())
        .any(|node| node.is_queued_for_deletion())
}

/// The hash of a model's paths serves, as it is the same in every process and release.
fn tag_of_path(node: &Gd<Node>) -> Result<u64, Failure> {
    if !node.is_inside_tree() {
        return Err(Failure::Argument("the node is outside the tree, so it needs a `tag`".into()));
    }
    let path = node.get_path().to_string();
    // Only the names that Godot numbers by itself have this sign.
    if path.contains('@') {
        return Err(Failure::Argument(format!(
            "the path {path} may differ in another run: name its nodes, or give a `tag`"
        )));
    }
    Ok(micromach::Node::from_path(&path).to_bits())
}

/// A key is a member's name, or its whole path.
fn read_first_values(
    program: &Program,
    pool: micromach::Node,
    values: &AnyDictionary,
) -> Result<Vec<(micromach::Node, Amount)>, Failure> {
    if program.node(pool).is_none_or(|info| info.definition().is_none()) {
        return Err(Error::NotInstancePool(pool).into());
    }
    let read = |(name, value): (Variant, Variant)| {
        let name =
            name.try_to::<GString>().or_else(|_| name.try_to::<StringName>().map(|it| GString::from(&it)));
        let name = name.map_err(|_| Failure::Argument("a key of `first_values` is not a String".into()))?;
        let path = format!("{}.{name}", path_of(program, pool));
        let member = program.find(&path).or_else(|| program.find(&name.to_string()));
        let amount = read_amount(&value)
            .ok_or_else(|| Failure::Argument(format!("the first value of `{name}` is not a number")))?;
        Ok((member.ok_or(Failure::UnknownPath(path))?, amount))
    };
    values.iter_shared().map(read).collect()
}
