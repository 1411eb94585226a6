//! What the designer does, and what the diagram shows of the result.

use std::collections::BTreeMap;
use std::fmt;

use anyhow::{Result, anyhow, bail};
use micromach::tooling::graph::{FlowId, Id, Named, NodeId, TriggerId};
use micromach::tooling::model::{self, ActorId, Compiled};
use micromach::tooling::number::{Real, Value};
use micromach::tooling::reading::{Row, State};
use micromach::tooling::reference::{self, Mover, Observer};
use micromach::{EventKind, Faults, Firing, World};
use micromach_balance::{Amount, Call, Halt, find_node, numbered_path};
use micromach_explore::{Effect, Feat, Transition};
use micromach_tasks::words;
use serde::Serialize;

use super::story;
use super::turn::Turn;

const MOST_SENTENCES: usize = 8;

/// What leads from one moment of the history to the next. Nodes are paths such as `towers[2].sell`.
#[derive(Clone, Debug)]
pub enum Deed {
    Start,
    /// A step for which these nodes were activated.
    Step(Vec<String>),
    /// A step before which the player acted.
    Turn(Box<Turn>),
    /// The path of an action has its arguments after it.
    Fire(String),
    Set(String, Amount),
    Edit,
}

/// Indices in the graph. The copies of a node or edge in all instances count as one.
#[derive(Clone, Debug, Default, Serialize)]
pub struct Activity {
    pub active: Vec<u32>,
    /// Each flow that carried something, and how much.
    pub flows: Vec<(u32, f64)>,
    /// What actions moved: the node that it left and the one that it entered, of which one is the action, and how much.
    pub commands: Vec<(u32, u32, f64)>,
    pub triggers: Vec<u32>,
    pub faults: Vec<String>,
    /// What happened in words, if an analysis has told.
    pub story: Vec<String>,
}

impl Deed {
    /// Does it on the engine. A refusal is an error, and changes nothing.
    pub fn perform(&self, world: &mut World) -> Result<()> {
        let done = match self {
            Self::Start | Self::Edit => Ok(()),
            Self::Step(paths) => activate(world, paths).and_then(|()| world.step()),
            Self::Turn(turn) => {
                let acted =
                    activate(world, &turn.activated).map_err(Halt::from).and_then(|()| turn.act(world));
                acted.map_err(|halt| halt.explain(world.program()))?;
                world.step()
            }
            Self::Fire(path) => match Call::locate(world, path).and_then(|call| call.fire(world, 1)) {
                Ok(Firing { refusal: Some(refusal), .. }) => {
                    bail!("`{path}` is refused: {}", world.program().explain_refusal(refusal))
                }
                firing => firing.map(drop),
            },
            Self::Set(path, amount) => world.locate(path).and_then(|pool| amount.set(world, pool)),
        };
        done.map_err(|error| anyhow!("{}", world.program().explain(error)))
    }

    /// Does it on the reference, which is slow but tells `observer` what happens.
    fn observe(&self, world: &mut World, observer: &mut impl Observer) -> Result<()> {
        let done = match self {
            Self::Step(paths) => activate(world, paths).and_then(|()| reference::step(world, observer)),
            Self::Turn(turn) => {
                let activated = activate(world, &turn.activated).map_err(Halt::from);
                let acted = activated.and_then(|()| turn.observe(world, observer));
                acted.map_err(|halt| halt.explain(world.program()))?;
                reference::step(world, observer)
            }
            Self::Fire(path) => Call::locate(world, path)
                .and_then(|call| reference::fire(world, call.target, &call.arguments, 1, observer))
                .map(drop),
            _ => return self.perform(world),
        };
        done.map_err(|error| anyhow!("{}", world.program().explain(error)))
    }
}

pub fn activate(world: &mut World, paths: &[String]) -> Result<(), micromach::Error> {
    paths.iter().try_for_each(|path| world.activate(world.locate(path)?))
}

impl From<micromach_explore::Deed> for Deed {
    fn from(deed: micromach_explore::Deed) -> Self {
        match deed {
            micromach_explore::Deed::Step(paths) => Self::Step(paths),
            micromach_explore::Deed::Fire(path) => Self::Fire(path),
            micromach_explore::Deed::Set(path, amount) => Self::Set(path, Value::from(amount).into()),
        }
    }
}

impl fmt::Display for Deed {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Start => out.write_str("start"),
            Self::Step(paths) if paths.is_empty() => Ok(()),
            Self::Step(paths) => write!(out, "activated {}", paths.join(", ")),
            Self::Turn(turn) => {
                let own = Self::Step(turn.activated.clone()).to_string();
                let joint = if own.is_empty() || turn.caption().is_empty() { "" } else { ", " };
                write!(out, "{own}{joint}{}", turn.caption())
            }
            Self::Fire(path) => write!(out, "fired {path}"),
            Self::Set(path, amount) => write!(out, "set {path} to {amount}"),
            Self::Edit => out.write_str("reloaded"),
        }
    }
}

impl Activity {
    /// What a deed stirs. It uses up a world, so that the reference's large ledger goes when this is done.
    pub fn of(deed: &Deed, mut world: World) -> Result<Self> {
        let program = world.program().clone();
        let mut tally = Tally::new(model::compiled(&program));
        take_faults(&mut world);
        deed.observe(&mut world, &mut tally)?;
        Ok(Self { faults: take_faults(&mut world), ..tally.into() })
    }

    /// What stirs in a transition that an analysis has found from the world `before`.
    pub fn told_by(deed: &Deed, transition: &Transition, before: &World) -> Result<Self> {
        let mut tally = Tally::new(model::compiled(before.program()));
        if let Deed::Step(_) = deed {
            // Who is active in a step depends on neither order nor luck.
            let active = Self::of(deed, before.try_clone()?)?.active;
            active.into_iter().for_each(|node| tally.active[node as usize] = true);
        }
        for it in &transition.moves {
            tally.carried[it.flow.index()] += it.amount.to_f64();
            if let (Deed::Fire(_), Some(mover)) = (deed, it.mover) {
                tally.active[mover.index()] = true;
            }
        }
        let graph = &model::compiled(before.program()).graph;
        let node = |path: &Option<String>| {
            let handle = find_node(before.program(), path.as_ref()?).ok()?.handle();
            let Named::Node(id) = graph.named(handle.to_bits())? else { return None };
            Some(id)
        };
        for Feat { node: action, effect, .. } in &transition.feats {
            tally.active[action.index()] = true;
            if let Effect::Moved(origin, target, amount) = effect {
                tally.add_command(*action, [origin, target].map(node), amount.to_f64());
            }
        }
        transition.triggers.iter().for_each(|it| tally.triggered[it.trigger.index()] = true);
        Ok(Self { story: story::sentences(transition, MOST_SENTENCES), ..tally.into() })
    }

    /// Roughly how many bytes it takes.
    pub fn size(&self) -> usize {
        let words: usize = self.faults.iter().chain(&self.story).map(String::len).sum();
        let moves = size_of_val(&*self.flows) + size_of_val(&*self.commands);
        size_of_val(&*self.active) + moves + size_of_val(&*self.triggers) + words
    }
}

/// The world's faults in words. Assertions are left out, since they can be read from the state.
fn take_faults(world: &mut World) -> Vec<String> {
    const MOST: usize = 5;
    let (mut faults, mut unplaced) = (Vec::new(), world.faults() - Faults::ASSERTION);
    while let Some(event) = world.poll_event() {
        let EventKind::Fault(kinds) = event.kind else { continue };
        if let Some(path) = world.program().path(event.node).filter(|_| faults.len() < MOST) {
            let path = numbered_path(world, path.to_string(), event.instance);
            faults.extend(kinds.iter().map(|kind| format!("`{path}`: {}", words::fault(kind))));
            unplaced -= kinds;
        }
    }
    faults.extend(unplaced.iter().map(|kind| words::fault(kind).to_owned()));
    world.clear_faults();
    faults
}

struct Tally<'a> {
    model: &'a Compiled,
    active: Vec<bool>,
    carried: Vec<f64>,
    by_commands: BTreeMap<[NodeId; 2], f64>,
    triggered: Vec<bool>,
}

impl<'a> Tally<'a> {
    fn new(model: &'a Compiled) -> Self {
        Self {
            model,
            active: vec![false; model.graph.nodes.len()],
            carried: vec![0.0; model.graph.flows.len()],
            by_commands: BTreeMap::new(),
            triggered: vec![false; model.graph.triggers.len()],
        }
    }

    fn add_command(&mut self, action: NodeId, [origin, target]: [Option<NodeId>; 2], amount: f64) {
        let legs = [origin.map(|origin| [origin, action]), target.map(|target| [action, target])];
        for leg in legs.into_iter().flatten().filter(|_| amount > 0.0) {
            *self.by_commands.entry(leg).or_default() += amount;
        }
    }
}

impl From<Tally<'_>> for Activity {
    fn from(tally: Tally<'_>) -> Self {
        // JSON has no infinity.
        let finite = |amount: f64| amount.min(f64::MAX);
        let indices = |flags: Vec<bool>| (0..).zip(flags).filter(|it| it.1).map(|it| it.0).collect();
        Self {
            active: indices(tally.active),
            flows: (0..)
                .zip(tally.carried.into_iter().map(finite))
                .filter(|(_, amount)| *amount > 0.0)
                .collect(),
            commands: tally
                .by_commands
                .into_iter()
                .map(|([from, to], it)| (from.0, to.0, finite(it)))
                .collect(),
            triggers: indices(tally.triggered),
            ..Self::default()
        }
    }
}

impl Observer for Tally<'_> {
    fn active(&mut self, _: &State, actor: ActorId, _: Row) {
        let node = self.model.wiring.actors[actor].node;
        // The drain of a timer has no name, and is not drawn.
        self.active[node.index()] |= !self.model.graph.nodes[node].name.is_empty();
    }

    fn moved(&mut self, _: &State, _: Mover, flow: FlowId, _: Row, amount: u64) {
        self.carried[flow.index()] += amount as f64;
    }

    fn moved_real(&mut self, _: &State, _: Mover, flow: FlowId, _: Row, amount: Real) {
        self.carried[flow.index()] += amount.to_f64();
    }

    fn action_succeeded(&mut self, _: &State, action: NodeId, _: Row) {
        self.active[action.index()] = true;
    }

    fn action_moved(
        &mut self,
        _: &State,
        action: NodeId,
        origin: Option<(NodeId, Row)>,
        target: Option<(NodeId, Row)>,
        amount: Value,
    ) {
        self.add_command(action, [origin, target].map(|end| end.map(|(node, _)| node)), amount.as_real());
    }

    fn triggered(&mut self, _: &State, trigger: TriggerId, _: Row) {
        self.triggered[trigger.index()] = true;
    }
}
