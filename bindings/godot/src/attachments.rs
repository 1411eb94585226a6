//! Which node has which instance.
//!
//! A node is tied to a pool and a tag, as only those are saved. The instance is looked up again whenever the
//! whole state changes.

use std::collections::BTreeMap;

use godot::prelude::{Gd, InstanceId, Object};
use micromach::{Instance, Node, World};

#[derive(Clone, Copy)]
struct Tie {
    pool: Node,
    tag: u64,
    /// It may have ended since.
    instance: Option<Instance>,
    /// Whether the scene takes the node to have an instance.
    is_told: bool,
}

impl Tie {
    fn live_instance(&self, world: &World) -> Option<Instance> {
        self.instance.filter(|&instance| world.tag(instance) == Ok(self.tag))
    }
}

#[derive(Default)]
pub struct Attachments {
    by_node: BTreeMap<InstanceId, Tie>,
    by_tag: BTreeMap<(u64, Node), InstanceId>,
    /// In a transaction, each changed node with the tie that it had.
    replaced: Option<Vec<(InstanceId, Option<Tie>)>>,
    /// The count at which freed nodes are next swept out.
    sweep_at: usize,
}

impl Attachments {
    pub fn instance_of(&self, world: &World, node: InstanceId) -> Option<Instance> {
        self.by_node.get(&node)?.live_instance(world)
    }

    pub fn node_of(&self, world: &World, instance: Instance) -> Option<InstanceId> {
        self.tied_to(instance, world.tag(instance).ok()?)
    }

    /// Takes the place of the node's own tie, and of any other node's to this pool and tag.
    pub fn tie(&mut self, node: InstanceId, pool: Node, tag: u64, instance: Instance) {
        if self.by_node.len() >= self.sweep_at {
            self.sweep();
        }
        if let Some(&other) = self.by_tag.get(&(tag, pool)) {
            self.put(other, None);
        }
        self.put(node, Some(Tie { pool, tag, instance: Some(instance), is_told: true }));
    }

    pub fn begin(&mut self) {
        self.replaced = Some(Vec::new());
    }

    pub fn finish(&mut self, stands: bool) {
        let replaced = self.replaced.take().filter(|_| !stands);
        for (node, tie) in replaced.into_iter().flatten().rev() {
            self.put(node, tie);
        }
    }

    /// Finds each node's instance in a new state.
    pub fn look_up(&mut self, world: &World) {
        if self.by_node.is_empty() {
            return;
        }
        let (program, mut found) = (world.program(), BTreeMap::new());
        for pool in program.nodes().filter(|node| node.definition().is_some()).map(|node| node.handle()) {
            for instance in world.instances(pool).into_iter().flatten() {
                let tag = world.tag(instance).unwrap_or_default();
                // An instance keeps its handle when a new model renames its pool.
                let renamed = self
                    .tied_to(instance, tag)
                    .filter(|node| program.node(self.by_node[node].pool).is_none());
                if let Some(node) = self.by_tag.get(&(tag, pool)).copied().or(renamed) {
                    found.entry(node).or_insert((pool, instance));
                }
            }
        }
        self.by_node.values_mut().for_each(|tie| tie.instance = None);
        for (node, (pool, instance)) in found {
            self.put(node, Some(Tie { pool, instance: Some(instance), ..self.by_node[&node] }));
        }
    }

    /// The node that has lost this instance, if the scene has yet to hear of that.
    pub fn tell_loss(&mut self, instance: Instance, tag: u64) -> Option<InstanceId> {
        let node = self.tied_to(instance, tag)?;
        std::mem::take(&mut self.by_node.get_mut(&node)?.is_told).then_some(node)
    }

    /// Every node that has lost its instance since the scene last heard.
    pub fn tell_losses(&mut self, world: &World) -> impl Iterator<Item = InstanceId> {
        self.by_node.iter_mut().filter_map(|(&node, tie)| {
            let has_one = tie.live_instance(world).is_some();
            (std::mem::replace(&mut tie.is_told, has_one) && !has_one).then_some(node)
        })
    }

    fn tied_to(&self, instance: Instance, tag: u64) -> Option<InstanceId> {
        let tagged = self.by_tag.range((tag, Node::from_bits(0))..=(tag, Node::from_bits(u64::MAX)));
        tagged.map(|(_, &node)| node).find(|node| self.by_node[node].instance == Some(instance))
    }

    fn put(&mut self, node: InstanceId, tie: Option<Tie>) {
        let old = self.by_node.remove(&node);
        if let Some(old) = old {
            self.by_tag.remove(&(old.tag, old.pool));
        }
        if let Some(tie) = tie {
            self.by_node.insert(node, tie);
            self.by_tag.insert((tie.tag, tie.pool), node);
        }
        if let Some(replaced) = &mut self.replaced {
            replaced.push((node, old));
        }
    }

    fn sweep(&mut self) {
        self.by_node.retain(|&node, _| Gd::<Object>::try_from_instance_id(node).is_ok());
        self.by_tag.retain(|_, node| self.by_node.contains_key(node));
        self.sweep_at = 2 * self.by_node.len() + 16;
    }
}
