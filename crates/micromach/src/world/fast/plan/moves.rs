//! Cuts the turns of a step into moves, and finds which of those can ever compete.

use smallvec::SmallVec;

use crate::compile::{Compiled, Phase, Reach};
use crate::graph::{FlowId, NodeId, TableId};
use crate::hash::Map;
use crate::world::fast::top::ops::Standing;
use crate::world::reference::Mover;

/// What is done in one piece: an `all` turn, or one flow of an `any` turn.
#[derive(Clone, Debug)]
pub struct Planned {
    pub standing: Standing,
    pub phase: Phase,
    /// The mover's table. A move of the top level may still have flows in instances.
    pub table: TableId,
    /// The place in the text of what orders its copies.
    pub place: u32,
    pub flows: SmallVec<[FlowId; 3]>,
}

/// Something for which moves can compete.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Resource {
    Node(NodeId),
    Budget,
}

/// A flow's end at a node that holds an amount.
#[derive(Clone, Copy, Debug)]
pub struct End {
    pub flow: FlowId,
    pub node: NodeId,
    pub gives: bool,
}

/// Every move that can be made, in the `ordered` order.
pub fn planned_moves(model: &Compiled, reach: &Reach) -> Vec<Planned> {
    let (graph, wiring, mut moves) = (&model.graph, &model.wiring, Vec::new());
    for &id in wiring.by_phase.iter().filter(|&&id| reach.asked[id]) {
        let (actor, flows) = (&wiring.actors[id], &wiring.turn[id]);
        let (standing, place) =
            (Standing { mover: Mover::Actor(id), key: actor.key, flow: None }, graph.nodes[actor.node].place);
        let turn =
            Planned { standing, phase: actor.phase, table: actor.table, place, flows: SmallVec::new() };
        if actor.phase.is_all() {
            moves.push(Planned { flows: flows.into(), ..turn });
            continue;
        }
        moves.extend(flows.iter().map(|&flow| Planned {
            standing: Standing {
                flow: (flows.len() > 1).then_some((flow, wiring.flow_keys[flow])),
                ..standing
            },
            flows: smallvec::smallvec![flow],
            ..turn.clone()
        }));
    }
    moves.extend(wiring.self_moving.iter().map(|&flow| Planned {
        standing: Standing { mover: Mover::Flow(flow), key: wiring.flow_keys[flow], flow: None },
        phase: Phase::PushAny,
        table: graph.flows[flow].table,
        place: graph.flows[flow].place,
        flows: smallvec::smallvec![flow],
    }));
    moves
}

impl Planned {
    pub fn is_all(&self) -> bool {
        self.phase.is_all()
    }

    pub fn ends<'a>(&'a self, model: &'a Compiled) -> impl Iterator<Item = End> + Clone + 'a {
        let ends = self.flows.iter().flat_map(|&flow| {
            let edge = &model.graph.flows[flow];
            [End { flow, node: edge.origin, gives: false }, End { flow, node: edge.target, gives: true }]
        });
        ends.filter(|end| model.graph.nodes[end.node].holds())
    }

    /// Its ends at the top level.
    pub fn top_ends<'a>(&'a self, model: &'a Compiled) -> impl Iterator<Item = End> + Clone + 'a {
        self.ends(model).filter(|end| model.graph.nodes[end.node].table == TableId::TOP)
    }

    /// Its ends that can run out, or run out of room.
    pub fn limits<'a>(&'a self, model: &'a Compiled) -> impl Iterator<Item = End> + Clone + 'a {
        let is_made_at_top = self.is_made_at_top(model);
        self.ends(model).filter(move |end| {
            !end.has_no_limit(model) || (is_made_at_top && model.graph.nodes[end.node].table == TableId::TOP)
        })
    }

    /// The top-level limits that its rows must claim.
    pub fn claims<'a>(&'a self, model: &'a Compiled) -> impl Iterator<Item = End> + 'a {
        let is_made_in_rows = !self.is_made_at_top(model);
        self.top_ends(model).filter(move |end| is_made_in_rows && !end.has_no_limit(model))
    }

    /// The top-level ends to which its rows may give freely.
    pub fn deposits<'a>(&'a self, model: &'a Compiled) -> impl Iterator<Item = End> + 'a {
        let is_made_in_rows = !self.is_made_at_top(model);
        self.top_ends(model).filter(move |end| is_made_in_rows && end.has_no_limit(model))
    }

    /// Whether the top level decides it in one piece.
    pub fn is_made_at_top(&self, model: &Compiled) -> bool {
        self.table == TableId::TOP
            && (self.is_all() || model.graph.flows[self.flows[0]].table == TableId::TOP)
    }

    pub fn flows_in<'a>(&'a self, model: &'a Compiled, table: TableId) -> impl Iterator<Item = FlowId> + 'a {
        self.flows.iter().copied().filter(move |&flow| model.graph.flows[flow].table == table)
    }

    /// The instance tables in which it has flows, or else its own.
    pub fn crowds(&self, model: &Compiled) -> SmallVec<[TableId; 2]> {
        let tables = self.flows.iter().map(|&flow| model.graph.flows[flow].table).chain([self.table]);
        let mut tables: SmallVec<_> = tables.filter(|&table| table != TableId::TOP).collect();
        tables.sort_unstable();
        tables.dedup();
        tables
    }
}

impl End {
    fn has_no_limit(self, model: &Compiled) -> bool {
        let node = &model.graph.nodes[self.node];
        self.gives && node.max.is_none() && node.instances.is_none()
    }

    pub fn resources(self, model: &Compiled) -> impl Iterator<Item = Resource> + use<> {
        let budget = model.graph.nodes[self.node].instances.map(|_| Resource::Budget);
        [Resource::Node(self.node)].into_iter().chain(budget)
    }
}

/// Splits items into the groups that share something, directly or through others. Groups and their members keep their order.
pub fn groups<K: std::hash::Hash + Eq, I: IntoIterator<Item = K>>(
    count: usize,
    uses: impl Fn(usize) -> I,
) -> Vec<Vec<usize>> {
    fn leader(leaders: &mut [usize], mut item: usize) -> usize {
        while leaders[item] != item {
            leaders[item] = leaders[leaders[item]];
            item = leaders[item];
        }
        item
    }
    let (mut leaders, mut first_user): (Vec<_>, Map<K, usize>) = ((0..count).collect(), Map::default());
    for item in 0..count {
        for used in uses(item) {
            let (a, b) =
                (leader(&mut leaders, *first_user.entry(used).or_insert(item)), leader(&mut leaders, item));
            leaders[a.max(b)] = a.min(b);
        }
    }
    let mut groups = vec![Vec::new(); count];
    (0..count).for_each(|item| groups[leader(&mut leaders, item)].push(item));
    groups.retain(|group| !group.is_empty());
    groups
}
