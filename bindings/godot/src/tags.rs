//! Finding instances by tag. The core looks through the pool, which would make attaching a level's nodes quadratic.

use std::collections::HashMap;

use micromach::{Error, Instance, Node, World};

/// About what it costs to index a pool, in looks through it. So to forget an index is never dear.
const SCANS_PER_INDEX: u32 = 64;

#[derive(Default)]
pub struct Tags {
    pools: HashMap<Node, Pool>,
}

#[derive(Default)]
struct Pool {
    scans: u32,
    index: Option<HashMap<u64, Bearer>>,
}

#[derive(Clone, Copy)]
enum Bearer {
    /// It may have ended since, or have another tag.
    Only(Instance),
    Several,
}

impl Tags {
    /// As [`World::find_tag`], for a pool's own handle.
    pub fn find(&mut self, world: &World, pool: Node, tag: u64) -> Result<Option<Instance>, Error> {
        let instances = world.instances(pool)?;
        let Pool { scans, index } = self.pools.entry(pool).or_default();
        *scans = scans.saturating_add(1);
        // The model's own instances begin unseen, with a tag of 0.
        if tag == 0 || *scans <= SCANS_PER_INDEX {
            return world.find_tag(pool, tag);
        }
        let index = index.get_or_insert_with(|| {
            let mut index = HashMap::new();
            for instance in instances {
                let tag = world.tag(instance).unwrap_or_default();
                index.entry(tag).and_modify(|it| *it = Bearer::Several).or_insert(Bearer::Only(instance));
            }
            index
        });
        match index.get(&tag) {
            None => Ok(None),
            Some(&Bearer::Only(instance)) => Ok((world.tag(instance) == Ok(tag)).then_some(instance)),
            Some(Bearer::Several) => world.find_tag(pool, tag),
        }
    }

    /// Takes note that an instance has been given a tag.
    pub fn note(&mut self, world: &World, pool: Node, instance: Instance, tag: u64) {
        let Some(index) = self.pools.get_mut(&pool).and_then(|pool| pool.index.as_mut()) else { return };
        let is_shared = index.get(&tag).is_some_and(|&bearer| match bearer {
            Bearer::Only(other) => other != instance && world.tag(other) == Ok(tag),
            Bearer::Several => true,
        });
        index.insert(tag, if is_shared { Bearer::Several } else { Bearer::Only(instance) });
        // The tags of instances that have ended must not pile up.
        if index.len() > 2 * world.instances(pool).map_or(0, |instances| instances.len()) + 16 {
            self.pools.remove(&pool);
        }
    }

    /// For when tags may have changed without a [`Tags::note`].
    pub fn forget(&mut self) {
        self.pools.clear();
    }
}
