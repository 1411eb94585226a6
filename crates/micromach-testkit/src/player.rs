//! What a game does between steps.

use std::ops::Deref;

use fastrand::Rng;
use micromach::tooling::reference;
use micromach::{
    Argument, BigNumber, Domain, Error, Firing, Instance, Kind, Node, Program, Target, When, World,
};

/// One call on a world.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs, reason = "each is the call of that name")]
pub enum Action {
    Activate(Target),
    Fire(Target, Arguments, u32),
    Set(Target, i64),
    Add(Target, i64),
    SetBig(Target, BigNumber),
    AddBig(Target, BigNumber),
    Spawn(Target, u64),
    Despawn(Instance),
}

/// The arguments of a firing, of which there are at most four.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Arguments([Argument; 4], usize);

impl Arguments {
    /// For what has no parameters.
    pub const NONE: Self = Self([Argument::Whole(0); 4], 0);

    /// The first four of these.
    pub fn new(arguments: &[Argument]) -> Self {
        let mut first = Self(Self::NONE.0, arguments.len().min(Self::NONE.0.len()));
        first.0[..first.1].copy_from_slice(&arguments[..first.1]);
        first
    }
}

impl Deref for Arguments {
    type Target = [Argument];

    fn deref(&self) -> &[Argument] {
        &self.0[..self.1]
    }
}

impl Action {
    /// Makes the call. Only `Fire` gives a firing.
    ///
    /// # Errors
    /// Those of the call.
    pub fn apply(self, world: &mut World) -> Result<Option<Firing>, Error> {
        match self {
            Self::Fire(target, arguments, times) => {
                return world.fire_with(target, &arguments, times).map(Some);
            }
            Self::Activate(target) => world.activate(target)?,
            Self::Set(target, amount) => world.set(target, amount)?,
            Self::Add(target, change) => world.add(target, change)?,
            Self::SetBig(target, amount) => world.set_big(target, amount)?,
            Self::AddBig(target, change) => world.add_big(target, change)?,
            Self::Spawn(pool, tag) => _ = world.spawn(pool, tag)?,
            Self::Despawn(instance) => world.despawn(instance)?,
        }
        Ok(None)
    }

    /// The same, with a firing by the reference.
    ///
    /// # Errors
    /// Those of the call.
    pub fn apply_by_reference(self, world: &mut World) -> Result<Option<Firing>, Error> {
        match self {
            Self::Fire(target, arguments, times) => {
                reference::fire(world, target, &arguments, times, &mut ()).map(Some)
            }
            _ => self.apply(world),
        }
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
            draw @ 0..8 => {
                let target = target(rng, world, &self.users)?;
                match arguments(rng, world, target)? {
                    Arguments::NONE if draw < 4 => Action::Activate(target),
                    arguments => Action::Fire(target, arguments, rng.u32(1..3)),
                }
            }
            draw @ (8 | 9) => {
                let pool = target(rng, world, &self.pools)?;
                match (draw, world.program().node(pool.node)?.is_real() && rng.bool()) {
                    (8, false) => Action::Set(pool, rng.i64(-1..16)),
                    (_, false) => Action::Add(pool, rng.i64(-4..9)),
                    (8, true) => Action::SetBig(pool, real(rng)?),
                    (_, true) => Action::AddBig(pool, real(rng)?),
                }
            }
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

/// Now and then a number is out of range, or an instance lies in another row of its pool.
fn arguments(rng: &mut Rng, world: &World, action: Target) -> Option<Arguments> {
    let arguments = world.program().node(action.node)?.parameters().map(|parameter| match parameter.domain {
        Domain::Whole { min, max } => Some(rng.i64(min..=max.saturating_add(1)).into()),
        Domain::Instance(pool) => Some(one_of(rng, world.instances(pool).ok()?)?.into()),
    });
    Some(Arguments::new(&arguments.collect::<Option<Vec<_>>>()?))
}

fn real(rng: &mut Rng) -> Option<BigNumber> {
    BigNumber::new(f64::from(rng.i32(-20..90)), if rng.u32(..10) == 0 { 400 } else { -1 })
}

fn one_of<T>(rng: &mut Rng, mut items: impl ExactSizeIterator<Item = T>) -> Option<T> {
    items.nth(rng.u32(..items.len().max(1) as u32) as usize)
}
