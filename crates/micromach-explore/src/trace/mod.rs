//! A play, and the ways to write it down.
//!
//! MMT, the trace language of the Micro-Machinations paper, has these statements. White space parts
//! them, `//` starts a comment, and each may have `MM:` before it. Those marked (ours) extend it.
//!
//! | statement | meaning |
//! |---|---|
//! | `a-3->b` | 3 flow from `a` to `b`. What one step lists is all that it moves, in any order and any parts. |
//! | `trigger n` | a trigger asks `n` for the next step. A trace need not list these. |
//! | `step` | ends a step |
//! | `violate name` | the assertion is false in the state reached |
//! | `activate n` (ours) | the game activates a `user` node for this step. If a trace has no actions at all, they are inferred. |
//! | `fire n` … `fired` (ours) | a firing between steps, around what its waves move. `n` may be `give(chests[1], 20)`. |
//! | `did n` (ours) | the action `n` succeeds. A trace need not list these. |
//! | `n=5` (ours) | an action sets a pool or a choice. Nor these. |
//! | `set n 5` (ours) | the game sets a pool's amount between steps |
//! | `seed 7` (ours) | a hint: the seed of the run that wrote the trace |
//!
//! A node is `b1.eat` or `towers[2].sell`. MM AiR's names are read too: `b1_eat`, and
//! `b1_digest_drain` and `b1_digest_source` for the halves of a converter.

pub(crate) mod deed;
mod playable;
mod record;
mod story;
mod tracer;

use std::fmt;

pub use deed::Deed;
use micromach::tooling::graph::{AssertionId, FlowId, NodeId, TriggerId};
use micromach::tooling::model;
use micromach::tooling::reading::{self, Row};
use micromach::{Target, World};
pub use record::Recorder;
pub(crate) use tracer::Tracer;

use crate::action::numbered_path;
use crate::step::find_violations;
use crate::{Amount, Held, Member};

/// What MMT calls the ends of an action's flow that are no nodes.
pub(crate) const SOURCE: &str = "source";
pub(crate) const DRAIN: &str = "drain";

/// What one copy of a flow carried in one turn.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Move {
    /// The flow.
    pub flow: FlowId,
    /// The path of its origin.
    pub origin: String,
    /// The path of its target.
    pub target: String,
    /// How much it carried.
    pub amount: Amount,
    /// The end that moved it, unless it moved itself.
    pub mover: Option<NodeId>,
    /// Whether that is its target.
    pub is_pulled: bool,
}

/// One copy of a trigger that fired.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Fired {
    /// The trigger.
    pub trigger: TriggerId,
    /// The path of its origin.
    pub origin: String,
    /// The path of its target.
    pub target: String,
}

/// One thing that an action of the model did, for good.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Feat {
    /// The action.
    pub node: NodeId,
    /// Its path.
    pub action: String,
    /// What it did.
    pub effect: Effect,
    /// How many of the transition's moves came before.
    pub after: usize,
}

/// What an action can do. Nodes and instances are paths.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Effect {
    /// It moved an amount from the first to the second. `None` is a source or a drain.
    Moved(Option<String>, Option<String>, Amount),
    /// It set a pool or a choice.
    Set(String, Held),
    /// It put a node back as in a new world.
    Reset(String),
    /// It began an instance by `new`.
    Began(String),
    /// It ended one by `remove`.
    Removed(String),
    /// It came to its end without being refused.
    Succeeded,
}

/// What happened in one step or firing. It is displayed as MMT.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Transition {
    /// What the game did.
    pub deed: Deed,
    /// What moved, in order.
    pub moves: Vec<Move>,
    /// The timers that counted down.
    pub ticks: Vec<String>,
    /// What actions did, in order.
    pub feats: Vec<Feat>,
    /// What was triggered.
    pub triggers: Vec<Fired>,
}

/// An assertion that is false.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Breach {
    /// The assertion.
    pub assertion: AssertionId,
    /// Its path, with the numbers of its instances.
    pub path: String,
    /// Its string.
    pub message: String,
    /// The paths and values of what it reads.
    pub values: Vec<(String, String)>,
}

/// A play. It is displayed as MMT.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Trace {
    /// Its steps and firings.
    pub transitions: Vec<Transition>,
    /// The assertions that are false after the last.
    pub breaches: Vec<Breach>,
}

impl Breach {
    /// Every assertion that is false in a world.
    pub fn all(world: &World) -> Vec<Self> {
        let mut found = Vec::new();
        find_violations(world, &mut found);
        found.into_iter().map(|(assertion, row)| Self::new(world, assertion, row)).collect()
    }

    fn new(world: &World, id: AssertionId, row: Row) -> Self {
        let graph = &model::compiled(world.program()).graph;
        let assertion = &graph.assertions[id];
        Self {
            assertion: id,
            path: numbered_path(graph, reading::state(world), assertion.scope, &assertion.name, row),
            message: assertion.message.to_string(),
            values: story::values_read(world, assertion.test, row),
        }
    }
}

impl Transition {
    /// The one in which the game has just given a pool its amount.
    pub fn setting(world: &World, pool: Target) -> Option<Self> {
        let pool = Member::of(world, pool)?;
        let deed = Deed::Set(pool.path(world.program(), reading::state(world)), pool.amount(world));
        Some(Self { deed, ..Self::default() })
    }

    /// Whether it is a step, and not something done between steps.
    pub fn is_step(&self) -> bool {
        matches!(self.deed, Deed::Step(_))
    }
}

impl Trace {
    /// How many steps it has, without its firings.
    pub fn steps(&self) -> u64 {
        self.transitions.iter().filter(|transition| transition.is_step()).count() as u64
    }

    /// How many firings it has.
    pub fn firings(&self) -> u64 {
        self.transitions.iter().filter(|transition| matches!(transition.deed, Deed::Fire(_))).count() as u64
    }

    /// What the game does in it, as a script for `micromach run --script`.
    pub fn script(&self) -> impl fmt::Display {
        fmt::from_fn(|out| {
            let mut step = 1u64;
            for transition in &self.transitions {
                match &transition.deed {
                    Deed::Fire(node) => writeln!(out, "{step} fire {node}")?,
                    Deed::Set(pool, amount) => writeln!(out, "{step} set {pool} {amount}")?,
                    Deed::Step(nodes) => {
                        nodes.iter().try_for_each(|node| writeln!(out, "{step} activate {node}"))?;
                        step += 1;
                    }
                }
            }
            Ok(())
        })
    }
}

impl fmt::Display for Transition {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.deed {
            Deed::Set(pool, amount) => return writeln!(out, "set {pool} {amount}"),
            Deed::Fire(node) => writeln!(out, "fire {node}")?,
            Deed::Step(nodes) => nodes.iter().try_for_each(|node| writeln!(out, "activate {node}"))?,
        }
        for Move { origin, target, amount, .. } in &self.moves {
            writeln!(out, "{origin}-{amount}->{target}")?;
        }
        for Feat { action, effect, .. } in &self.feats {
            match effect {
                Effect::Moved(origin, target, amount) => {
                    let (origin, target) = (origin.as_deref(), target.as_deref());
                    writeln!(out, "{}-{amount}->{}", origin.unwrap_or(SOURCE), target.unwrap_or(DRAIN))?;
                }
                Effect::Set(node, value) => writeln!(out, "{node}={value}")?,
                Effect::Succeeded => writeln!(out, "did {action}")?,
                Effect::Reset(_) | Effect::Began(_) | Effect::Removed(_) => {}
            }
        }
        self.triggers.iter().try_for_each(|fired| writeln!(out, "trigger {}", fired.target))?;
        writeln!(out, "{}", if matches!(self.deed, Deed::Fire(_)) { "fired" } else { "step" })
    }
}

impl fmt::Display for Trace {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.transitions.iter().try_for_each(|transition| transition.fmt(out))?;
        self.breaches.iter().try_for_each(|breach| writeln!(out, "violate {}", breach.path))
    }
}
