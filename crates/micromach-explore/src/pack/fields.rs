//! Which parts of a row the future depends on, and the range of each.

use micromach::tooling::graph::{Action, Command, FlowId, Graph, IdVec, Kind, NodeId, TableId, When};
use micromach::tooling::model::{ActorId, Compiled};
use micromach::tooling::reading::{Row, State};
use micromach::tooling::storage::{CARRY_UNITS, Flag, TableLayout};

/// A delay with a longer wait lists what it holds, and does not have a field for each step.
pub(crate) const LONGEST_SHORT_DELAY: u32 = 16;

/// Where a field's value lies in a state.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Slot {
    Cell(usize),
    Flag(Flag),
    /// What a delay frees after so many further steps. A delay's fields are written in the order of their waits.
    Ripening(NodeId, u32),
    /// The rank of the instance that a gate is at.
    Served(NodeId),
    /// What such a gate has given to that instance.
    Given(NodeId),
}

/// Whose state a field is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Owner {
    Node(NodeId),
    Remainder(FlowId),
    Request(ActorId),
    Table,
    /// The step's number, which has no field.
    Clock,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Field {
    pub(crate) slot: Slot,
    pub(crate) owner: Owner,
    /// The value that is written as 0.
    pub(crate) least: i64,
    /// How many bits it takes; `None` if it has no bound.
    pub(crate) bits: Option<u32>,
}

impl Field {
    fn new(slot: Slot, owner: Owner, least: i64, greatest: Option<i64>) -> Self {
        Self { slot, owner, least, bits: greatest.map(|greatest| bits_for(greatest.abs_diff(least))) }
    }
}

pub(super) fn bits_for(greatest: u64) -> u32 {
    u64::BITS - greatest.leading_zeros()
}

/// The fields of each table, for all states that can follow from `start`, or without one, for any state.
pub(super) fn of_tables(model: &Compiled, start: Option<&State>) -> IdVec<TableId, Vec<Field>> {
    let (graph, layout) = (&model.graph, &model.layout);
    let mut tables = graph.tables.map(|table| match table.depth {
        0 | 1 => Vec::new(),
        _ => vec![Field::new(Slot::Cell(TableLayout::PARENT), Owner::Table, 0, None)],
    });
    let drifts = drifts(graph);
    for (id, node) in graph.nodes.entries().filter(|(_, node)| node.holds()) {
        add_node(model, start, id, drifts[id], &mut tables[node.table]);
    }
    for (id, flow) in graph.flows.entries() {
        let field = |column| Field::new(Slot::Cell(column), Owner::Remainder(id), 0, Some(CARRY_UNITS - 1));
        tables[flow.table].extend(layout.remainders[id].map(field));
    }
    let mut is_triggered = graph.nodes.map(|_| false);
    graph.triggers.iter().for_each(|trigger| is_triggered[trigger.target] = true);
    let skips_steps = |node: NodeId| graph.nodes[node].action.is_some_and(|id| graph.actions[id].every > 1);
    for (id, actor) in model.wiring.actors.entries().filter(|(_, it)| !it.auto || skips_steps(it.node)) {
        let (node, flag) = (&graph.nodes[actor.node], layout.requested[id]);
        // After its 64th wave, a firing leaves only requests that triggers made.
        if actor.delivers
            || is_triggered[actor.node]
            || node.when == When::Start
            || start.is_none_or(|start| start.rows(actor.table).any(|row| start.flag(row, flag)))
        {
            tables[actor.table].push(Field::new(Slot::Flag(flag), Owner::Request(id), 0, Some(1)));
        }
    }
    tables
}

/// Which ways an amount can go.
#[derive(Clone, Copy, Default)]
struct Drift {
    rises: bool,
    falls: bool,
}

fn drifts(graph: &Graph) -> IdVec<NodeId, Drift> {
    let mut drifts = graph.nodes.map(|_| Drift::default());
    for flow in &graph.flows {
        (drifts[flow.origin].falls, drifts[flow.target].rises) = (true, true);
    }
    let places = |command: &'_ Command| -> Vec<_> {
        command.paths().flat_map(|path| path.places()).chain(command.pool()).collect()
    };
    for place in graph.actions.iter().flat_map(Action::commands).flat_map(places) {
        drifts[place.node] = Drift { rises: true, falls: true };
    }
    drifts
}

fn add_node(model: &Compiled, start: Option<&State>, id: NodeId, drift: Drift, fields: &mut Vec<Field>) {
    let (node, columns) = (&model.graph.nodes[id], model.layout.nodes[id]);
    if node.is_real() {
        let word = |column, bits| Field { slot: Slot::Cell(column), owner: Owner::Node(id), least: 0, bits };
        return fields.extend([word(columns.amount, Some(u64::BITS)), word(columns.scale(), None)]);
    }
    let mut add = |slot, least, greatest| fields.push(Field::new(slot, Owner::Node(id), least, greatest));
    let (least, greatest) = start.map_or((0, None), |start| range_of_amount(model, start, id, drift));
    add(Slot::Cell(columns.amount), least, greatest);
    if node.by <= LONGEST_SHORT_DELAY {
        (1..node.by).for_each(|wait| add(Slot::Ripening(id, wait), 0, None));
    }
    let outputs = &model.wiring.outputs[id];
    if node.kind == Kind::Gate && !node.random && !outputs.is_empty() {
        add(Slot::Cell(columns.output()), 0, Some(outputs.len() as i64));
        if outputs.iter().all(|&flow| model.graph.flows[flow].table == node.table) {
            add(Slot::Cell(columns.given()), 0, None);
        } else {
            add(Slot::Served(id), 0, None);
            add(Slot::Given(id), 0, None);
        }
    }
}

/// An amount may start outside its bounds, and neither flows nor actions take it further out.
fn range_of_amount(model: &Compiled, start: &State, id: NodeId, drift: Drift) -> (i64, Option<i64>) {
    let (exprs, node) = (&model.graph.exprs, &model.graph.nodes[id]);
    let Some(at) = exprs.whole(node.at) else { return (node.min, None) };
    let amounts = start.rows(node.table).map(|row: Row| start.amount(model, id, row));
    let (mut least, mut greatest) =
        amounts.fold((at, at), |(least, greatest), amount| (least.min(amount), greatest.max(amount)));
    if drift.falls || node.instances.is_some() || node.kind == Kind::Gate {
        least = least.min(node.min).min(if node.instances.is_some() { 0 } else { i64::MAX });
    }
    if drift.rises {
        let Some(max) = node.max.and_then(|max| exprs.whole(max)) else { return (least, None) };
        greatest = greatest.max(max);
    }
    (least, Some(greatest))
}
