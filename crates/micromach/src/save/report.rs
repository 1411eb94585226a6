//! What a load or reload changed.

use std::fmt;

use super::migrate::Migration;
use super::portable::{Body, Entry, List, TOP};
use super::requests::DELIVERY;
use crate::error::Error;
use crate::graph::{NodeId, TableId};
use crate::world::World;

/// A save chooses its own names, so the paths of a report are cut to their last so many bytes.
const LONGEST_PATH: usize = 1024;

/// What a load or reload changed. It shows as a line for each change.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Report(Vec<Change>);

/// What happened to one node. A member of an instance pool has one change for all its instances.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Change {
    path: String,
    amount: i64,
    instances: Option<u64>,
    detail: Detail,
}

/// The kinds of [`Change`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ChangeKind {
    /// The node is new. The amount is what it starts with.
    Added,
    /// The node is gone or has changed kind. The amount is what it held: resources, instances, or a
    /// converter's waiting deliveries.
    Dropped,
    /// The node has the state of the one that it `was`. The amount is what it holds.
    Renamed,
    /// The pool is a tuning value. The amount is its new `at`.
    Retuned,
    /// The pool keeps an amount that is above its `max`.
    AboveMax,
    /// The pool keeps an amount that is below its `min`.
    BelowMin,
    /// The node is gone or holds nothing now, and its state is parked. The amount is what it held.
    Parked,
    /// The node has its parked state back. The amount is what it holds.
    Returned,
    /// The node has become another kind of pool, delay or gate. The amount is what it holds.
    Converted,
}

#[derive(Clone, Debug, PartialEq, Eq)]
enum Detail {
    Added(Holding),
    Dropped(Holding),
    /// A converter that has become `instant` cannot deliver what was paid for before.
    DroppedDeliveries,
    Renamed {
        from: String,
    },
    Retuned {
        from: i64,
    },
    AboveMax {
        max: i64,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Holding {
    Nothing,
    Resources,
    Instances,
    Deliveries,
}

impl Report {
    /// What was dropped, and then the other changes in the order of the model's text.
    pub fn changes(&self) -> &[Change] {
        &self.0
    }

    /// Whether there is nothing to report.
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }
}

impl Change {
    /// What happened.
    pub fn kind(&self) -> ChangeKind {
        match self.detail {
            Detail::Added(_) => ChangeKind::Added,
            Detail::Dropped(_) | Detail::DroppedDeliveries => ChangeKind::Dropped,
            Detail::Renamed { .. } => ChangeKind::Renamed,
            Detail::Retuned { .. } => ChangeKind::Retuned,
            Detail::AboveMax { .. } => ChangeKind::AboveMax,
        }
    }

    /// The node's path: in the old model if it was dropped, and otherwise in the new.
    pub fn path(&self) -> &str {
        &self.path
    }

    /// The path that a renamed node had.
    pub fn old_path(&self) -> Option<&str> {
        match &self.detail {
            Detail::Renamed { from } => Some(from),
            _ => None,
        }
    }

    /// The amount that its kind describes. For a member of an instance pool it is the sum over the
    /// instances, or, if it is retuned or above its `max`, that of the first instance concerned.
    pub fn amount(&self) -> i64 {
        self.amount
    }

    /// How many instances it concerns, if the node is a member of an instance pool.
    pub fn instances(&self) -> Option<u64> {
        self.instances
    }
}

impl fmt::Display for Report {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (index, change) in self.0.iter().enumerate() {
            write!(out, "{}{change}", if index == 0 { "" } else { "\n" })?;
        }
        Ok(())
    }
}

impl fmt::Display for Change {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { path, amount, .. } = self;
        match &self.detail {
            Detail::Added(Holding::Nothing) => return write!(out, "added `{path}`"),
            Detail::Dropped(Holding::Nothing) => return write!(out, "dropped `{path}`"),
            Detail::Renamed { from } => return write!(out, "renamed `{from}` to `{path}`"),
            Detail::Added(holding) => write!(out, "added `{path}`, which holds {}", holding.of(*amount)),
            Detail::Dropped(holding) => write!(out, "dropped `{path}`, which held {}", holding.of(*amount)),
            Detail::DroppedDeliveries => {
                write!(out, "dropped {} of `{path}`", Holding::Deliveries.of(*amount))
            }
            Detail::Retuned { from } => write!(out, "retuned `{path}` from {from} to {amount}"),
            Detail::AboveMax { max } => write!(out, "`{path}` keeps {amount}, above its max of {max}"),
        }?;
        self.instances.map_or(Ok(()), |count| write!(out, " (in {})", Holding::Instances.of(count as i64)))
    }
}

impl Holding {
    fn of(self, amount: i64) -> impl fmt::Display {
        let unit = match (self, amount) {
            (Self::Nothing | Self::Resources, _) => "",
            (Self::Instances, 1) => " instance",
            (Self::Instances, _) => " instances",
            (Self::Deliveries, 1) => " waiting delivery",
            (Self::Deliveries, _) => " waiting deliveries",
        };
        fmt::from_fn(move |out| write!(out, "{amount}{unit}"))
    }
}

impl Migration<'_> {
    pub(super) fn report(&self, world: &World) -> Result<Report, Error> {
        let mut changes = List::new();
        for (index, &table) in (0..).zip(self.saved.tables()?.iter()) {
            if let Some(change) = self.dropped(index, table) {
                changes.push(change)?;
            }
        }
        for node in self.model.graph.nodes.ids() {
            self.report_node(world, node, &mut changes)?;
        }
        Ok(Report(changes.0))
    }

    /// The members of a pool that is dropped are worth a line only if they held something.
    fn dropped(&self, index: u32, table: u32) -> Option<Change> {
        let entry = self.saved.entry(index);
        if self.matching.kept[index as usize] || matches!(entry.body, Body::Group) {
            return None;
        }
        let (holding, amount) = match entry.body {
            Body::InstancePool(_) => (Holding::Instances, total(&entry.amounts)),
            _ if entry.body.holds() => (Holding::Resources, total(&entry.amounts)),
            _ if deliveries(entry) > 0 => (Holding::Deliveries, deliveries(entry)),
            _ => (Holding::Nothing, 0),
        };
        (amount != 0 || self.matching.kept[table as usize]).then(|| Change {
            path: self.old_path(index),
            amount,
            instances: (table != TOP).then(|| self.saved.rows_in(table) as u64),
            detail: Detail::Dropped(holding),
        })
    }

    fn report_node(&self, world: &World, id: NodeId, changes: &mut List<Change>) -> Result<(), Error> {
        let (graph, node) = (&self.model.graph, &self.model.graph.nodes[id]);
        let rows = &world.state.tables[node.table];
        let amounts = if node.holds() { rows.column(self.model.layout.nodes[id].amount) } else { &[] };
        let mut note = |detail, amount, count: usize| {
            let instances = (node.table != TableId::TOP).then_some(count as u64);
            changes.push(Change { path: graph.node_path(id), amount, instances, detail })
        };
        let Some(old) = self.matching.nodes[id] else {
            let holding = match node.instances {
                _ if self.matching.table(graph, node.table).is_none() => return Ok(()),
                Some(_) => Holding::Instances,
                None if node.holds() => Holding::Resources,
                None => Holding::Nothing,
            };
            return note(Detail::Added(holding), total(amounts), rows.len as usize);
        };

        let entry = self.saved.entry(old);
        if entry.name != &*node.name {
            note(Detail::Renamed { from: self.old_path(old) }, total(amounts), rows.len as usize)?;
        }
        if node.instant && deliveries(entry) > 0 {
            note(Detail::DroppedDeliveries, deliveries(entry), deliveries(entry) as usize)?;
        }
        let mut retuned = entry.amounts.iter().zip(amounts).filter(|(old, new)| old != new);
        if let Some((&from, &amount)) = retuned.next() {
            note(Detail::Retuned { from }, amount, 1 + retuned.count())?;
        }
        match above_max(world, id, amounts) {
            Some((amount, max, count)) => note(Detail::AboveMax { max }, amount, count),
            None => Ok(()),
        }
    }

    fn old_path(&self, index: u32) -> String {
        let mut path = String::new();
        for name in self.saved.names(index) {
            if path.len() + name.len() > LONGEST_PATH {
                return format!("…{}", path.trim_start_matches('.'));
            }
            path.insert_str(0, name);
            path.insert(0, '.');
        }
        path.split_off(1)
    }
}

/// The first amount that is above its `max`, that `max`, and how many are.
fn above_max(world: &World, pool: NodeId, amounts: &[i64]) -> Option<(i64, i64, usize)> {
    let node = &world.program.compiled().graph.nodes[pool];
    node.max?;
    world.eval(|eval| {
        let bounded =
            world.state.rows(node.table).zip(amounts).map(|(row, &amount)| (amount, eval.max(pool, row).0));
        let mut above = bounded.filter(|(amount, max)| amount > max);
        above.next().map(|(amount, max)| (amount, max, 1 + above.count()))
    })
}

fn total(amounts: &[i64]) -> i64 {
    amounts.iter().copied().fold(0, i64::saturating_add)
}

fn deliveries(entry: &Entry<'_>) -> i64 {
    entry.requests.as_chunks().0.iter().filter(|[_, bits]| bits & DELIVERY != 0).count() as i64
}
