//! Asks the core which instances there are, and where they lie.

use bevy_ecs::entity::Entity;
use bevy_platform::collections::HashMap;
use micromach::{Instance, Node, Program, World};

use crate::InstanceOf;

/// The instance pools of a program.
#[derive(Debug)]
pub(crate) struct Pools {
    /// Each with the pool that it lies in, which comes before it.
    all: Vec<(Node, Option<Node>)>,
}

impl Pools {
    pub(crate) fn of(program: &Program) -> Self {
        let outer = |&pool: &Node| program.node(pool)?.instance_pool();
        let pools = program.nodes().filter(|node| node.definition().is_some());
        let mut all: Vec<_> = pools.map(|node| (node.handle(), node.instance_pool())).collect();
        all.sort_by_key(|&(_, first)| std::iter::successors(first, outer).count());
        Self { all }
    }

    /// Every instance, each after the one that it lies in.
    pub(crate) fn roll(&self, world: &World, economy: Entity) -> Vec<InstanceOf> {
        let mut roll = Vec::new();
        for &(pool, outer_pool) in &self.all {
            list(world, pool, outer_pool, |instance, outer| {
                roll.push(InstanceOf { economy, pool, instance, outer });
            });
        }
        roll
    }
}

fn list(
    world: &World,
    pool: Node,
    outer_pool: Option<Node>,
    mut take: impl FnMut(Instance, Option<Instance>),
) {
    match outer_pool {
        None => world.instances(pool).into_iter().flatten().for_each(|instance| take(instance, None)),
        Some(outer_pool) => {
            for outer in world.instances(outer_pool).into_iter().flatten() {
                world.instances(pool.of(outer)).into_iter().flatten().for_each(|it| take(it, Some(outer)));
            }
        }
    }
}

/// Finds the outer instances of those that have just begun. The core searches a nested pool for each, so a pool in
/// which many have begun is listed once instead.
#[derive(Default)]
pub(crate) struct Outers {
    searches: HashMap<Node, u32>,
    listed: HashMap<Instance, Option<Instance>>,
}

impl Outers {
    /// About how many searches cost as much as a listing.
    const MOST_SEARCHES: u32 = 64;

    pub(crate) fn find(&mut self, world: &World, pool: Node, instance: Instance) -> Option<Instance> {
        let info = world.program().node(pool);
        if info.as_ref().is_some_and(|pool| pool.instance_pool().is_none()) {
            return None;
        }
        let searches = self.searches.entry(pool).or_default();
        *searches = searches.saturating_add(1);
        if *searches <= Self::MOST_SEARCHES {
            return world.outer_instance(instance).ok().flatten();
        }
        if *searches == Self::MOST_SEARCHES + 1 {
            list(world, pool, info?.instance_pool(), |instance, outer| {
                _ = self.listed.insert(instance, outer)
            });
        }
        *self.listed.get(&instance)?
    }
}
