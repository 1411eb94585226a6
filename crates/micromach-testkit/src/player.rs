//! What a game does between steps.

use fastrand::Rng;
use micromach::{Error, Firing, Instance, Kind, Node, Program, Target, When, World};

/// One call on a world.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs, reason = "each is the call of that name")]
pub enum Action {
    Activate(Target),
    Fire(Target, u32),
    Set(Target, i64),
    Add(Target, i64),
    Spawn(Target, u64),
    Despawn(Instance),
}

impl Action {
    /// Makes the call. Only `Fire` gives a firing.
    ///
    /// # Errors
    /// Those of the call.
    pub fn apply(self, world: &mut World) -> Result<Option<Firing>, Error> {
        match self {
            Self::Fire(target, times) => return world.fire(target, times).map(Some),
            Self::Activate(target) => world.activate(target)?,
            Self::Set(target, amount) => world.set(target, amount)?,
            Self::Add(target, change) => world.add(target, change)?,
            Self::Spawn(pool, tag) => _ = world.spawn(pool, tag)?,
            Self::Despawn(instance) => world.despawn(instance)?,
        }
        Ok(None)
    }
}

/// A seeded script of actions. Some are refused or out of bounds, as a game's would be.
#[derive(Clone, Debug)]
pub struct Player {
    rng: Rng,
    users: Vec<Node>,
    pools: Vec<Node>,
    instance_pools: Vec<Node>,
}

impl Player {
    /// A player of this program.
    pub fn new(seed: u64, program: &Program) -> Self {
        let (mut users, mut pools, mut instance_pools) = (Vec::new(), Vec::new(), Vec::new());
        for node in program.nodes() {
            users.extend((node.when() == When::User).then(|| node.handle()));
            pools.extend((node.kind() == Some(Kind::Pool)).then(|| node.handle()));
            instance_pools.extend(node.definition().map(|_| node.handle()));
        }
        Self { rng: Rng::with_seed(seed ^ 0x0070_6c61_7965_7273), users, pools, instance_pools }
    }

    /// What to do before the next step, which is often nothing.
    pub fn actions(&mut self, world: &World) -> Vec<Action> {
        let count = self.rng.u32(..8).saturating_sub(3);
        (0..count).filter_map(|_| self.action(world)).collect()
    }

    fn action(&mut self, world: &World) -> Option<Action> {
        let rng = &mut self.rng;
        Some(match rng.u32(..12) {
            0..4 => Action::Activate(target(rng, world, &self.users)?),
            4..8 => Action::Fire(target(rng, world, &self.users)?, rng.u32(1..3)),
            8 => Action::Set(target(rng, world, &self.pools)?, rng.i64(-1..16)),
            9 => Action::Add(target(rng, world, &self.pools)?, rng.i64(-4..9)),
            10 => Action::Spawn(target(rng, world, &self.instance_pools)?, rng.u64(..)),
            _ => {
                let pool = one_of(rng, self.instance_pools.iter().copied())?;
                Action::Despawn(one_of(rng, world.instances(pool).ok()?)?)
            }
        })
    }
}

/// One of the nodes, in one of the instances that it lies in.
fn target(rng: &mut Rng, world: &World, nodes: &[Node]) -> Option<Target> {
    let node = one_of(rng, nodes.iter().copied())?;
    Some(match world.program().node(node)?.instance_pool() {
        Some(pool) => node.of(one_of(rng, world.instances(pool).ok()?)?),
        None => node.into(),
    })
}

fn one_of<T>(rng: &mut Rng, mut items: impl ExactSizeIterator<Item = T>) -> Option<T> {
    items.nth(rng.u32(..items.len().max(1) as u32) as usize)
}
