//! Puts a state in its portable form.

use std::collections::HashMap;
use std::sync::Arc;

use smallvec::SmallVec;

use super::list::List;
use super::parking::Parking;
use super::portable::{Body, Clock, Column, Ends, Entry, Instances, Name, Saved, SavedFlow, Store, TOP};
use super::requests;
use crate::compile::{Compiled, TableLayout};
use crate::error::Error;
use crate::graph::{Graph, IdVec, Kind, NodeId, TableId};
use crate::memory::{make_room, room_for_one};
use crate::state::{Rows, State};

/// Each node's entry. Scopes come first, each under its own id, with an instance pool in the place of its scope.
/// The drain of a timer has no path and no state, and so no entry.
pub(super) fn entry_numbers(graph: &Graph) -> Result<IdVec<NodeId, u32>, Error> {
    let mut others = graph.scopes.len() as u32..;
    graph.nodes.try_map(|node| match node.instances {
        Some(table) => graph.tables[table].scope.0,
        None if node.name.is_empty() => TOP,
        None => others.next().unwrap_or(TOP),
    })
}

pub(crate) fn capture(model: &Compiled, state: &State, parking: &Parking) -> Result<Saved, Error> {
    let (graph, numbers) = (&model.graph, entry_numbers(&model.graph)?);
    let capture = Capture { model, state, entries: &numbers };

    let mut entries = List::new();
    make_room(&mut entries.0, graph.scopes.len() + graph.nodes.len())?;
    for (id, scope) in graph.scopes.entries() {
        let table = &graph.tables[scope.table];
        entries.push(match table.pool.filter(|_| table.scope == id) {
            Some(pool) => capture.node(pool)?,
            None => Entry::bare(scope.parent.0, Name::Shared(scope.name.clone()), Body::Group),
        })?;
    }
    for (id, _) in graph.nodes.entries().filter(|(_, node)| node.instances.is_none() && !node.name.is_empty())
    {
        entries.push(capture.node(id)?)?;
    }
    Ok(Saved { clock: Clock::of(state), entries, flows: capture.flows()?, parked: parking.capture()? })
}

struct Capture<'a> {
    model: &'a Compiled,
    state: &'a State,
    /// Each node's entry.
    entries: &'a IdVec<NodeId, u32>,
}

impl Capture<'_> {
    fn node(&self, id: NodeId) -> Result<Entry, Error> {
        let (node, columns) = (&self.model.graph.nodes[id], self.model.layout.nodes[id]);
        let rows = &self.state.tables[node.table];
        let mut amounts = if Store::of(node).is_some() { copy(rows, columns.amount)? } else { List::new() };
        let body = match (node.kind, node.instances) {
            (_, Some(table)) => Body::InstancePool(self.instances(table, copy(rows, columns.made())?)?),
            (Kind::Source, _) => Body::Source,
            (Kind::Drain, _) => Body::Drain,
            (Kind::Converter, _) => Body::Converter,
            (Kind::Pool, _) => self.pool(id, rows)?,
            (Kind::Delay, _) => Body::Delay { transit: self.transit(id)? },
            (Kind::Gate, _) => self.gate(id, rows)?,
            (Kind::Choice, _) => choice(node.keys.as_deref().unwrap_or_default(), &mut amounts)?,
            (Kind::Action, _) => Body::Action,
        };
        Ok(Entry {
            parent: node.scope.0,
            name: Name::Shared(node.name.clone()),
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

    fn pool(&self, pool: NodeId, rows: &Rows) -> Result<Body, Error> {
        let top = &self.state.tables[TableId::TOP];
        let (played, set) = match self.model.layout.history[pool].filter(|it| !top.remembers(it.played, 0)) {
            Some(history) => {
                let set = (0..rows.len).filter(|&row| rows.remembers(history.set, row));
                (false, List::of(set.map(i64::from))?)
            }
            None => (true, List::new()),
        };
        Ok(match self.model.graph.nodes[pool].is_real() {
            true => {
                Body::RealPool { played, set, scales: copy(rows, self.model.layout.nodes[pool].scale())? }
            }
            false => Body::Pool { played, set },
        })
    }

    /// The batches in the order of their waits, and then of their rows.
    fn transit(&self, delay: NodeId) -> Result<Column, Error> {
        let node = &self.model.graph.nodes[delay];
        let batches = self.state.rows(node.table).filter(|_| node.by > 1).flat_map(|row| {
            self.state
                .batches(self.model, delay, row)
                .map(move |it| [row.index.into(), it.wait.into(), it.amount])
        });
        let mut triples = List::of(batches)?;
        triples.sort_unstable_by_key(|&[row, wait, _]| (wait, row));
        Ok(List(triples.0.into_flattened()))
    }

    fn gate(&self, gate: NodeId, rows: &Rows) -> Result<Body, Error> {
        let (graph, columns) = (&self.model.graph, self.model.layout.nodes[gate]);
        let outputs = self.model.wiring.outputs[gate].iter();
        let targets = List::of(outputs.map(|&flow| self.entries[graph.flows[flow].target].into()))?;
        let placed = if graph.nodes[gate].random { 0 } else { rows.len };
        let places =
            List::of((0..placed).flat_map(|row| columns.place().map(|column| rows.cell(column, row))))?;
        Ok(Body::Gate { targets, places })
    }

    fn instances(&self, table: TableId, last_numbers: Column) -> Result<Instances, Error> {
        let rows = &self.state.tables[table];
        Ok(Instances {
            key: rows.key,
            last_serial: rows.made as i64,
            last_numbers,
            serials: copy(rows, TableLayout::SERIAL)?,
            numbers: if rows.depth > 1 { copy(rows, TableLayout::NUMBER)? } else { List::new() },
            tags: copy(rows, TableLayout::TAG)?,
        })
    }

    fn flows(&self) -> Result<List<SavedFlow>, Error> {
        let (graph, mut flows, mut counts) = (&self.model.graph, List::new(), HashMap::new());
        // Few flows are saved, and this spares the rest a lookup.
        let mut is_origin = graph.nodes.try_map(|_| false)?;
        for flow in graph.flows.iter().filter(|flow| flow.carry || flow.label.is_some()) {
            is_origin[flow.origin] = true;
            room_for_one(&mut counts)?.insert((flow.scope, flow.origin, flow.target), 0);
        }
        for (id, flow) in graph.flows.entries().filter(|(_, flow)| is_origin[flow.origin]) {
            let Some(count) = counts.get_mut(&(flow.scope, flow.origin, flow.target)) else { continue };
            let ends =
                Ends { origin: self.entries[flow.origin], target: self.entries[flow.target], rank: *count };
            *count += 1;
            let remainders = match self.model.layout.remainders[id] {
                Some(column) => copy(&self.state.tables[flow.table], column)?,
                None if flow.label.is_some() => List::new(),
                None => continue,
            };
            let (label, table) = (flow.label.clone().map(Name::Shared), graph.tables[flow.table].scope.0);
            flows.push(SavedFlow { scope: flow.scope.0, label, ends: Some(ends), table, remainders })?;
        }
        Ok(flows)
    }
}

/// Lists the keys that are held, and turns their places into indices among those.
fn choice(keys: &[Arc<str>], places: &mut Column) -> Result<Body, Error> {
    let (mut held, mut indices) = (List::new(), HashMap::new());
    for place in places.iter_mut() {
        let index = *room_for_one(&mut indices)?.entry(*place).or_insert(held.len());
        if index == held.len() {
            held.push(Name::Shared(keys[*place as usize].clone()))?;
        }
        *place = index as i64;
    }
    Ok(Body::Choice { keys: held })
}

fn copy(rows: &Rows, column: usize) -> Result<Column, Error> {
    List::of(rows.column(column).iter().copied())
}
