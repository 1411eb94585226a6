//! What the local names stand for.

use crate::error::Error;
use crate::graph::{Graph, IdVec, LocalId};
use crate::number::Value;
use crate::state::Row;

/// It marks a number that is not whole, or not in range.
const OTHER: i64 = i64::MIN;

/// Whole numbers and rows are kept apart, as they are most of them and a word is quicker to copy.
#[derive(Debug, Default)]
pub(crate) struct Locals {
    pub wholes: IdVec<LocalId, i64>,
    others: IdVec<LocalId, Value>,
}

impl Locals {
    pub fn new(graph: &Graph) -> Result<Self, Error> {
        Ok(Self { wholes: graph.locals.try_map(|_| 0)?, others: graph.locals.try_map(|_| 0.into())? })
    }

    #[inline]
    pub fn get(&self, local: LocalId) -> Value {
        self.whole(local).map_or_else(|| self.others[local], Value::from)
    }

    #[inline(always)]
    pub fn whole(&self, local: LocalId) -> Option<i64> {
        Some(self.wholes[local]).filter(|&whole| whole != OTHER)
    }

    /// The index of the row of an instance.
    #[inline(always)]
    pub fn index(&self, local: LocalId) -> u32 {
        self.wholes[local] as u32
    }

    #[inline(always)]
    pub fn row(&self, local: LocalId, graph: &Graph) -> Row {
        Row { table: graph.locals[local].table.expect("it names an instance"), index: self.index(local) }
    }

    #[inline]
    pub fn set(&mut self, local: LocalId, value: Value) {
        self.wholes[local] = value.as_whole().filter(|_| value.faults.is_empty()).unwrap_or(OTHER);
        if self.wholes[local] == OTHER {
            self.others[local] = value;
        }
    }

    #[inline(always)]
    pub fn set_whole(&mut self, local: LocalId, whole: i64) {
        if whole == OTHER { self.set(local, whole.into()) } else { self.wholes[local] = whole }
    }

    #[inline(always)]
    pub fn set_row(&mut self, local: LocalId, row: Row) {
        self.set_index(local, row.index);
    }

    #[inline(always)]
    pub fn set_index(&mut self, local: LocalId, index: u32) {
        self.wholes[local] = index.into();
    }
}
