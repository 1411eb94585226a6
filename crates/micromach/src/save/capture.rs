//! Puts a state in its portable form.

use smallvec::SmallVec;

use super::portable::{Body, CarryFlow, Clock, Column, Entry, FlowName, Instances, List, Saved, TOP};
use super::requests;
use crate::compile::{Compiled, NodeColumns, TableLayout};
use crate::error::Error;
use crate::graph::{FlowId, Graph, IdVec, Kind, NodeId, TableId};
use crate::hash::Map;
use crate::world::{Rows, State};

pub(super) struct Captured<'a> {
    pub saved: Saved<'a>,
    /// Each node's entry.
    pub entries: IdVec<NodeId, u32>,
}

/// Scopes come first, each under its own id, with an instance pool in the place of its scope.
pub(super) fn capture<'a>(model: &'a Compiled, state: &State) -> Result<Captured<'a>, Error> {
    let graph = &model.graph;
    let mut others = graph.scopes.len() as u32..;
    let numbers = graph.nodes.map(|node| match node.instances {
        Some(table) => graph.tables[table].scope.0,
        None => others.next().unwrap_or(TOP),
    });
    let capture = Capture { model, state, entries: &numbers };

    let mut entries = List::new();
    for (id, scope) in graph.scopes.entries() {
        let table = &graph.tables[scope.table];
        entries.push(match table.pool.filter(|_| table.scope == id) {
            Some(pool) => capture.node(pool)?,
            None => Entry {
                parent: scope.parent.0,
                name: &scope.name,
                requests: List::new(),
                amounts: List::new(),
                body: Body::Group,
            },
        })?;
    }
    for node in graph.nodes.ids().filter(|&node| graph.nodes[node].instances.is_none()) {
        entries.push(capture.node(node)?)?;
    }
    let saved = Saved { clock: Clock::of(state), entries, flows: capture.flows()? };
    Ok(Captured { saved, entries: numbers })
}

struct Capture<'a, 's> {
    model: &'a Compiled,
    state: &'s State,
    entries: &'s IdVec<NodeId, u32>,
}

impl<'a> Capture<'a, '_> {
    fn node(&self, id: NodeId) -> Result<Entry<'a>, Error> {
        let (node, columns) = (&self.model.graph.nodes[id], self.model.layout.nodes[id]);
        let rows = &self.state.tables[node.table];
        let body = match (node.kind, node.instances) {
            (_, Some(table)) => Body::InstancePool(self.instances(table, copy(rows, columns.made())?)?),
            (Kind::Source, _) => Body::Source,
            (Kind::Drain, _) => Body::Drain,
            (Kind::Converter, _) => Body::Converter,
            (Kind::Pool, _) => Body::Pool { at: self.model.graph.exprs.whole(node.at) },
            (Kind::Delay, _) => Body::Delay { transit: self.transit(rows, columns, node.by)? },
            (Kind::Gate, _) => self.gate(id, rows)?,
        };
        let amounts = if node.holds() { copy(rows, columns.amount)? } else { List::new() };
        Ok(Entry {
            parent: node.scope.0,
            name: &node.name,
            requests: self.requests(id, rows)?,
            amounts,
            body,
        })
    }

    fn requests(&self, node: NodeId, rows: &Rows) -> Result<Column, Error> {
        let flags: SmallVec<[_; 3]> = requests::waiting(self.model, node, rows).collect();
        let mut requests = List::new();
        for row in 0..if flags.is_empty() { 0 } else { rows.len } {
            let bits = flags.iter().filter(|&&(_, flag)| rows.flag(flag, row)).map(|(bit, _)| bit).sum();
            if bits != 0 {
                requests.push(row.into())?;
                requests.push(bits)?;
            }
        }
        Ok(requests)
    }

    fn transit(&self, rows: &Rows, columns: NodeColumns, by: u32) -> Result<Column, Error> {
        let mut transit = List::new();
        for wait in 1..by {
            let amounts = rows.column(waiting(columns, self.state.step, by, wait));
            for (row, &amount) in (0..).zip(amounts).filter(|&(_, &amount)| amount != 0) {
                [row, wait.into(), amount].into_iter().try_for_each(|word| transit.push(word))?;
            }
        }
        Ok(transit)
    }

    fn gate(&self, gate: NodeId, rows: &Rows) -> Result<Body<'a>, Error> {
        let (graph, columns) = (&self.model.graph, self.model.layout.nodes[gate]);
        let outputs = self.model.wiring.outputs[gate].iter();
        let targets = List::of(outputs.map(|&flow| self.entries[graph.flows[flow].target].into()))?;
        let placed = if graph.nodes[gate].random { 0 } else { rows.len };
        let places =
            List::of((0..placed).flat_map(|row| place(columns).map(|column| rows.cell(column, row))))?;
        Ok(Body::Gate { targets, places })
    }

    fn instances(&self, table: TableId, last_numbers: Column) -> Result<Instances<'a>, Error> {
        let (graph, rows) = (&self.model.graph, &self.state.tables[table]);
        Ok(Instances {
            definition: &graph.scopes[graph.tables[table].scope].definition,
            key: rows.key,
            last_serial: rows.made as i64,
            last_numbers,
            serials: copy(rows, TableLayout::SERIAL)?,
            numbers: if rows.depth > 1 { copy(rows, TableLayout::NUMBER)? } else { List::new() },
            tags: copy(rows, TableLayout::TAG)?,
        })
    }

    fn flows(&self) -> Result<List<CarryFlow<'a>>, Error> {
        let (graph, mut flows) = (&self.model.graph, List::new());
        for (id, column, rank) in carry_flows(self.model) {
            let (flow, entries) = (&graph.flows[id], self.entries);
            let ends = FlowName::Ends { origin: entries[flow.origin], target: entries[flow.target], rank };
            flows.push(CarryFlow {
                scope: flow.scope.0,
                known_by: flow.label.as_deref().map_or(ends, FlowName::Label),
                table: graph.tables[flow.table].scope.0,
                remainders: copy(&self.state.tables[flow.table], column)?,
            })?;
        }
        Ok(flows)
    }
}

fn copy(rows: &Rows, column: usize) -> Result<Column, Error> {
    List::of(rows.column(column).iter().copied())
}

/// The column of what a delay frees after `wait` more steps, from 1 to `by - 1`.
pub(super) fn waiting(columns: NodeColumns, step: u64, by: u32, wait: u32) -> usize {
    columns.entered(step % u64::from(by - 1) + u64::from(wait), by)
}

/// The columns of a gate's place in its circle.
pub(super) fn place(columns: NodeColumns) -> [usize; 3] {
    [columns.output(), columns.given(), columns.served()]
}

/// Each `carry` flow, with the column of its remainder and its rank among its instance's flows with its ends.
pub(super) fn carry_flows(model: &Compiled) -> impl Iterator<Item = (FlowId, usize, u32)> {
    let Graph { flows, .. } = &model.graph;
    let mut counts: Map<_, u32> = flows
        .iter()
        .filter(|flow| flow.carry)
        .map(|flow| ((flow.scope, flow.origin, flow.target), 0))
        .collect();
    flows.entries().filter_map(move |(id, flow)| {
        let count = counts.get_mut(&(flow.scope, flow.origin, flow.target))?;
        *count += 1;
        Some((id, model.layout.remainders[id]?, *count - 1))
    })
}
