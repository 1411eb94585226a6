//! Which instances of an old state live on, and where the rows of each record go.

use std::cell::OnceCell;
use std::collections::HashMap;

use super::list::List;
use super::matching::Matching;
use super::places::Record;
use super::portable::{Body, Column, Entry, Instances};
use crate::compile::{Compiled, batch_cost};
use crate::error::Error;
use crate::graph::{IdVec, NodeId, TableId};
use crate::memory::room_for_one;

/// Where a record's rows go in the table of the node that takes it over.
pub(super) enum RowMap {
    /// Each stays where it is. There are so many.
    Same(u32),
    /// The record was parked, and instances may have ended and begun since.
    Moved {
        /// The new row of each old one.
        rows: List<Option<u32>>,
        /// Whether each new row gets one.
        filled: List<bool>,
    },
}

impl RowMap {
    pub fn get(&self, old: usize) -> Option<u32> {
        match self {
            Self::Same(_) => Some(old as u32),
            Self::Moved { rows, .. } => rows[old],
        }
    }

    pub fn fills(&self, new: u32) -> bool {
        match self {
            Self::Same(_) => true,
            Self::Moved { filled, .. } => filled[new as usize],
        }
    }

    /// Each old row that lives on, with its new one.
    pub fn pairs(&self) -> impl Iterator<Item = (usize, u32)> + Clone {
        let len = match self {
            Self::Same(len) => *len as usize,
            Self::Moved { rows, .. } => rows.len(),
        };
        (0..len).filter_map(|old| Some((old, self.get(old)?)))
    }
}

/// The instances that one table keeps.
#[derive(Default)]
pub(super) struct KeptTable<'a> {
    /// Those that they are taken from, unless the pool is new.
    pub from: Option<&'a Instances>,
    /// Whether they were parked.
    pub returns: bool,
    /// The index of each among those.
    pub rows: List<u32>,
    /// For each row of the pool: how many it keeps, and the number of the last one made there.
    pub counts: Column,
    pub last_numbers: Column,
    /// How many instances of the rows that live on are left behind, as the pool's count has fallen.
    pub surplus: u64,
    by_serial: OnceCell<HashMap<i64, u32>>,
}

pub(super) struct Kept<'a> {
    pub tables: IdVec<TableId, KeptTable<'a>>,
    /// The state that each pool, delay, gate and action takes over.
    pub holders: IdVec<NodeId, Option<(Record<'a>, RowMap)>>,
    /// The most that the rows and their batches take from the memory budget.
    pub cost: u64,
}

impl<'a> Kept<'a> {
    pub fn new(model: &Compiled, matching: &Matching<'a>, budget: u64) -> Result<Self, Error> {
        let graph = &model.graph;
        let mut kept = Self { tables: IdVec::default(), holders: IdVec::default(), cost: 0 };
        for (id, table) in graph.tables.entries() {
            let rows = match table.pool {
                Some(pool) => kept.instances_of(matching, pool, table.parent)?,
                None => KeptTable { rows: List::of([0])?, ..KeptTable::default() },
            };
            let cost = model.layout.tables[id].row_cost.saturating_mul(rows.rows.len() as u64);
            kept.cost = kept.cost.saturating_add(cost);
            if kept.cost > budget {
                return Err(Error::OverBudget { budget });
            }
            kept.tables.try_push(rows)?;
        }
        for (id, node) in graph.nodes.entries() {
            let holder = match matching.holder(graph, id) {
                Some(record) => Some((record, kept.row_map(record, node.table)?)),
                None => None,
            };
            if let Some((Record { entry: Entry { body: Body::Delay { transit }, .. }, .. }, _)) = holder {
                kept.cost = kept.cost.saturating_add(transit.len() as u64 / 3 * batch_cost(node));
            }
            kept.holders.try_push(holder)?;
        }
        Ok(kept)
    }

    pub fn len(&self, table: TableId) -> u32 {
        self.tables[table].rows.len() as u32
    }

    /// A pool that has been of another kind meanwhile keeps no more instances than it now counts: the newest.
    fn instances_of(
        &self,
        matching: &Matching<'a>,
        pool: NodeId,
        outer: TableId,
    ) -> Result<KeptTable<'a>, Error> {
        let Some(place) = matching.place(pool) else { return Ok(KeptTable::default()) };
        let Some((record, instances)) = place.instance_rows() else { return Ok(KeptTable::default()) };
        let parents = self.len(outer) as usize;
        let mut wanted = List::filled(0, parents)?;
        if let Some(holder) = place.holder {
            for (old, new) in self.row_map(holder, outer)?.pairs() {
                wanted[new as usize] = holder.entry.amount(old).whole().max(0);
            }
        }

        let mut table = KeptTable {
            from: Some(instances),
            returns: record.is_parked,
            counts: List::filled(0, parents)?,
            last_numbers: List::filled(0, parents)?,
            ..KeptTable::default()
        };
        let (map, mut ends, mut end) = (self.row_map(record, outer)?, List::filled(0, parents)?, 0);
        for (old, &count) in record.entry.amounts.iter().enumerate() {
            end += count as u32;
            if let Some(new) = map.get(old).map(|new| new as usize) {
                (ends[new], table.counts[new]) = (end, count.min(wanted[new]));
                table.last_numbers[new] = instances.last_numbers[old];
                table.surplus += (count - table.counts[new]) as u64;
            }
        }
        table.rows = List::of(
            ends.iter().zip(table.counts.iter()).flat_map(|(&end, &count)| end - count as u32..end),
        )?;
        Ok(table)
    }

    fn row_map(&self, record: Record<'_>, table: TableId) -> Result<RowMap, Error> {
        let Some(owners) = record.owners.filter(|_| record.is_parked) else {
            return Ok(RowMap::Same(self.len(table)));
        };
        let (by_serial, mut filled) =
            (self.tables[table].by_serial()?, List::filled(false, self.len(table) as usize)?);
        let mut claim = |row: &&u32| !std::mem::replace(&mut filled[**row as usize], true);
        let rows = List::of(owners.iter().map(|serial| by_serial.get(serial).filter(&mut claim).copied()))?;
        Ok(RowMap::Moved { rows, filled })
    }
}

impl KeptTable<'_> {
    /// The row of each instance.
    pub fn by_serial(&self) -> Result<&HashMap<i64, u32>, Error> {
        if let Some(rows) = self.by_serial.get() {
            return Ok(rows);
        }
        let mut rows = HashMap::new();
        if let Some(instances) = self.from {
            for (row, &old) in (0..).zip(self.rows.iter()) {
                room_for_one(&mut rows)?.insert(instances.serials[old as usize], row);
            }
        }
        Ok(self.by_serial.get_or_init(|| rows))
    }
}
