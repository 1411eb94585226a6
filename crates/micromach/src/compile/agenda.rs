//! The order in which actions run, and what they can do to instance pools.

use std::ops::Range;

use super::{Flag, Layout, Lists, Wiring};
use crate::graph::{ActionId, CommandKind, FlowId, Graph, IdVec, NodeId, Path, TableId, When};

/// The copies of one written action, in all declared instances.
#[derive(Debug)]
pub struct Declaration {
    /// Their ids.
    pub copies: Range<u32>,
    /// It is asked in the steps whose number this divides, if it is `auto`.
    pub every: Option<u64>,
    /// Whether its copies must be sorted together, as several lie in spawned instances.
    pub is_mixed: bool,
    /// Whether none does.
    pub is_at_top: bool,
}

/// The flags that ask an action, as the layout has them.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct ActionFlags {
    pub requested: Flag,
    pub activated: Option<Flag>,
    pub woken: Option<Flag>,
    pub due: Flag,
    pub has_parameters: bool,
}

/// All of a model's actions.
#[derive(Debug)]
pub struct Agenda {
    /// In the `ordered` order.
    pub declarations: Vec<Declaration>,
    /// The places of those that are `auto`.
    pub automatic: Vec<usize>,
    /// The actions of each table.
    pub(crate) by_table: Lists<TableId, (ActionId, ActionFlags)>,
    /// Whether a trigger points to an action from a node that is none.
    pub(crate) is_asked_by_flows: bool,
    /// Whether actions may begin or end instances in each table.
    pub churns: IdVec<TableId, bool>,
    /// The `carry` flows that have an end at each node.
    pub carries: Lists<NodeId, FlowId>,
}

impl Agenda {
    pub(super) fn new(graph: &Graph, wiring: &Wiring, layout: &Layout) -> Self {
        let (mut declarations, mut first) = (Vec::new(), 0);
        for copies in graph.actions.chunk_by(|a, b| graph.nodes[a.node].place == graph.nodes[b.node].place) {
            let spawned = copies.iter().filter(|it| graph.nodes[it.node].table != TableId::TOP).count();
            let every = (graph.nodes[copies[0].node].when == When::Auto).then_some(copies[0].every);
            declarations.push(Declaration {
                copies: first..first + copies.len() as u32,
                every,
                is_at_top: spawned == 0,
                is_mixed: spawned > 1,
            });
            first += copies.len() as u32;
        }
        let by_table = graph.actions.entries().map(|(id, action)| {
            let actor = wiring.actor_of[action.node];
            let flags = ActionFlags {
                requested: layout.requested[actor],
                activated: layout.activated[actor],
                woken: layout.woken[actor],
                due: layout.due[actor].expect("an action has that flag"),
                has_parameters: !action.parameters.is_empty(),
            };
            (graph.nodes[action.node].table, (id, flags))
        });
        let is_action = |node: NodeId| graph.nodes[node].action.is_some();
        let carries = graph.flows.entries().filter(|(_, flow)| flow.carry);
        let nodes = if graph.actions.is_empty() { 0 } else { graph.nodes.len() };
        let carries =
            carries.take_while(|_| nodes > 0).flat_map(|(id, flow)| [(flow.origin, id), (flow.target, id)]);
        Self {
            automatic: (0..declarations.len()).filter(|&place| declarations[place].every.is_some()).collect(),
            declarations,
            by_table: Lists::new(graph.tables.len(), by_table),
            is_asked_by_flows: graph.triggers.iter().any(|it| is_action(it.target) && !is_action(it.origin)),
            churns: churns(graph),
            carries: Lists::new(nodes, carries),
        }
    }

    /// How many rows a table needs for so many instances. An instance that an action ends keeps its row for a while.
    pub fn rows_for(&self, table: TableId, instances: u64) -> u64 {
        instances.saturating_mul(if self.churns[table] { 2 } else { 1 })
    }
}

fn churns(graph: &Graph) -> IdVec<TableId, bool> {
    let mut churns = graph.tables.map(|_| false);
    for command in graph.actions.iter().flat_map(|action| action.commands()) {
        let (made, removed) = match command.kind {
            CommandKind::New { pool, .. } => (Some(pool), None),
            CommandKind::Remove { local } => (None, graph.locals[local].table),
            _ => (None, None),
        };
        let changed = command.paths().flat_map(Path::places).chain(made).flat_map(|place| {
            let node = &graph.nodes[place.node];
            [node.instances, (graph.tables[node.table].self_pool == Some(place.node)).then_some(node.table)]
        });
        changed.flatten().chain(removed).for_each(|table| churns[table] = true);
    }
    for (id, table) in graph.tables.entries().skip(1) {
        churns[id] |= churns[table.parent];
    }
    churns
}
