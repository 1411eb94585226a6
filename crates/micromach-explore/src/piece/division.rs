//! A flat model, cut into pieces that cannot affect one another within a step.
//!
//! Two actors lie in one piece if their flows touch the same pool, gate or delay. What a piece only
//! reads, it reads as it was at the start of the step, and what it triggers acts in the next. So the
//! outcomes of a step are all the combinations of its pieces' outcomes. An action reads what the step
//! has made of other pieces, so a model with actions is not cut.

use std::collections::HashSet;
use std::sync::Arc;

use micromach::tooling::graph::{AssertionId, ExprId, FlowId, Id, Kind, NodeId, When};
use micromach::tooling::model::{ActorId, Compiled};

use crate::pack::{Flat, Owner, Placed};
use crate::reads::{Group, askable, read_by};
use crate::situation::Survey;
use crate::step::Traits;

/// Beyond these, pieces are put together, so that a state costs little more than one reference step at worst.
const MOST_PIECES: usize = 32;
// The assembler has a bit for each, and for the piece of idle holders.
const _: () = assert!(MOST_PIECES < 64);
const MOST_CHECKS: usize = 8;

#[derive(Debug)]
pub(crate) struct Division {
    pub(crate) pieces: Vec<Piece>,
    pub(crate) checks: Vec<Check>,
}

/// The part of a state that something depends on.
#[derive(Debug)]
pub(crate) struct Inputs {
    pub(crate) fields: Vec<Placed>,
    /// The bits of those fields, and of the step's number if that matters.
    pub(crate) mask: Vec<u64>,
    /// Whether two states can have the same, as some bits are left out.
    pub(crate) recur: bool,
}

#[derive(Debug)]
pub(crate) struct Piece {
    pub(crate) actors: Vec<ActorId>,
    pub(crate) self_moving: Vec<FlowId>,
    pub(crate) users: Vec<NodeId>,
    pub(crate) inputs: Inputs,
    pub(crate) survey: Arc<Survey>,
}

/// Some tests that are evaluated together.
#[derive(Debug)]
pub(crate) struct Check {
    pub(crate) tests: Vec<Test>,
    pub(crate) inputs: Inputs,
}

/// An assertion, or else an `end`.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Test {
    pub(crate) expr: ExprId,
    pub(crate) assertion: Option<AssertionId>,
}

impl Division {
    pub(crate) fn new(model: &Compiled, flat: &Flat, traits: &Traits) -> Self {
        let graph = &model.graph;
        let assertions =
            graph.assertions.entries().map(|(id, it)| Test { expr: it.test, assertion: Some(id) });
        let tests: Vec<_> =
            assertions.chain(graph.ends.iter().map(|it| Test { expr: it.test, assertion: None })).collect();
        let checks = tests.chunks(tests.len().div_ceil(MOST_CHECKS).max(1)).map(|tests| Check {
            tests: tests.to_vec(),
            inputs: inputs(flat, &read_by(model, tests.iter().map(|test| test.expr).collect())),
        });
        let mut pieces: Vec<_> =
            groups(model, flat).iter().map(|group| group.piece(model, flat, traits)).collect();
        pieces.retain(|piece| piece.actors.len() + piece.self_moving.len() + piece.inputs.mask.len() > 0);
        Self { pieces, checks: checks.collect() }
    }
}

impl Group {
    fn piece(&self, model: &Compiled, flat: &Flat, traits: &Traits) -> Piece {
        let (graph, wiring) = (&model.graph, &model.wiring);
        let own = || {
            let remainders = self.flows.iter().map(|&flow| Owner::Remainder(flow));
            self.holders.iter().map(|&node| Owner::Node(node)).chain(remainders)
        };
        let mut read = read_by(model, self.exprs(model));
        read.extend(own().chain(self.actors.iter().map(|&actor| Owner::Request(actor))));
        read.extend(self.flows.iter().any(|&flow| graph.flows[flow].interval > 1).then_some(Owner::Clock));
        let asked = self.actors.iter().flat_map(|&actor| {
            let targets =
                wiring.triggers_of(actor).iter().map(|&id| wiring.actor_of[graph.triggers[id].target]);
            targets.chain(wiring.actors[actor].delivery)
        });
        let nodes =
            self.actors.iter().map(|&id| wiring.actors[id]).filter(|it| !it.delivers).map(|it| it.node);
        let moves_itself = |flow: &FlowId| wiring.self_moving.binary_search(flow).is_ok();
        // Its own amounts and remainders, and the requests that it may make.
        let outputs = flat.fields_of(&own().chain(asked.map(Owner::Request)).collect());
        Piece {
            actors: self.actors.clone(),
            self_moving: self.flows.iter().copied().filter(moves_itself).collect(),
            users: nodes.filter(|&node| graph.nodes[node].when == When::User).collect(),
            inputs: inputs(flat, &read),
            survey: Arc::new(Survey::new(model, flat, traits, self, outputs)),
        }
    }
}

fn groups(model: &Compiled, flat: &Flat) -> Vec<Group> {
    let (graph, wiring) = (&model.graph, &model.wiring);
    let askable = askable(model, flat);
    let matters = |id: ActorId| askable[id] || wiring.triggers_anything(id);
    let mut links = Links::new(model);
    for (id, flow) in graph.flows.entries() {
        let holders = [flow.origin, flow.target].into_iter().filter(|&node| graph.nodes[node].holds());
        let workers = wiring.workers[id].into_iter().flatten().filter(|&actor| matters(actor));
        for other in holders.map(Owner::Node).chain(workers.map(Owner::Request)) {
            links.join(Owner::Remainder(id), other);
        }
    }
    // A gate hands on in every run, so whoever reads one must own it. And `active` reads the player's choice.
    for group in links.groups(model, &matters, usize::MAX) {
        let Some(member) = (group.actors.first().map(|&actor| Owner::Request(actor)))
            .or(group.flows.first().map(|&flow| Owner::Remainder(flow)))
        else {
            continue;
        };
        for read in read_by(model, group.exprs(model)) {
            match read {
                Owner::Node(node) if graph.nodes[node].kind == Kind::Gate => links.join(member, read),
                Owner::Request(id) if graph.nodes[wiring.actors[id].node].when == When::User => {
                    links.join(member, read)
                }
                _ => {}
            }
        }
    }
    links.groups(model, &matters, MOST_PIECES)
}

/// A union-find forest of nodes, actors and flows.
struct Links {
    above: Vec<usize>,
    first_actor: usize,
    first_flow: usize,
}

impl Links {
    fn new(model: &Compiled) -> Self {
        let first_actor = model.graph.nodes.len();
        let first_flow = first_actor + model.wiring.actors.len();
        Self { above: (0..first_flow + model.graph.flows.len()).collect(), first_actor, first_flow }
    }

    fn root(&mut self, member: Owner) -> usize {
        let mut index = match member {
            Owner::Node(node) => node.index(),
            Owner::Request(actor) => self.first_actor + actor.index(),
            Owner::Remainder(flow) => self.first_flow + flow.index(),
            Owner::Table | Owner::Clock => unreachable!("no piece owns these"),
        };
        while self.above[index] != index {
            self.above[index] = self.above[self.above[index]];
            index = self.above[index];
        }
        index
    }

    fn join(&mut self, first: Owner, second: Owner) {
        let (first, second) = (self.root(first), self.root(second));
        self.above[first.max(second)] = first.min(second);
    }

    /// Neighbouring trees share a group if there are over `most`. Holders that no flow touches share one.
    fn groups(&mut self, model: &Compiled, matters: &impl Fn(ActorId) -> bool, most: usize) -> Vec<Group> {
        let (graph, wiring) = (&model.graph, &model.wiring);
        let actors = wiring.actors.ids().filter(|&actor| matters(actor)).map(Owner::Request);
        let busy: Vec<_> = actors.chain(graph.flows.ids().map(Owner::Remainder)).collect();
        let mut roots: Vec<_> = busy.iter().map(|&member| self.root(member)).collect();
        roots.sort_unstable();
        roots.dedup();
        let together = roots.len().div_ceil(most).max(1);
        let idle = roots.len().div_ceil(together);
        let mut groups: Vec<_> = std::iter::repeat_with(Group::default).take(idle + 1).collect();
        for member in graph.nodes.ids().filter(|&node| graph.nodes[node].holds()).map(Owner::Node).chain(busy)
        {
            let group =
                &mut groups[roots.binary_search(&self.root(member)).map_or(idle, |rank| rank / together)];
            match member {
                Owner::Node(node) => group.holders.push(node),
                Owner::Request(actor) => group.actors.push(actor),
                Owner::Remainder(flow) => group.flows.push(flow),
                Owner::Table | Owner::Clock => {}
            }
        }
        groups
    }
}

fn inputs(flat: &Flat, owners: &HashSet<Owner>) -> Inputs {
    let fields = flat.fields_of(owners);
    let mask = flat.mask(&fields, owners.contains(&Owner::Clock));
    Inputs { recur: mask != flat.mask(&flat.fields, true), mask, fields }
}
