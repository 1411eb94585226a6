//! Which meters have counted something that the world has yet to post, so that it never goes over the others.

use std::ops::Range;

use super::Routine;
use crate::compile::Compiled;
use crate::error::Error;
use crate::graph::{Id, MeterId, TableId};
use crate::hash::Set;
use crate::ir::Cell;
use crate::memory::{make_room, zeroed};

#[derive(Debug)]
pub(crate) struct Unposted {
    meters: Vec<MeterId>,
    is_listed: Vec<bool>,
}

impl Unposted {
    pub(super) fn new(count: usize) -> Result<Self, Error> {
        let mut meters = Vec::new();
        make_room(&mut meters, count)?;
        Ok(Self { meters, is_listed: zeroed(count, 1)? })
    }

    #[inline]
    pub fn add(&mut self, meter: MeterId) {
        if !std::mem::replace(&mut self.is_listed[meter.index()], true) {
            self.meters.push(meter);
        }
    }

    #[inline]
    pub fn is_empty(&self) -> bool {
        self.meters.is_empty()
    }

    #[inline]
    pub fn pop(&mut self) -> Option<MeterId> {
        self.meters.pop().inspect(|meter| self.is_listed[meter.index()] = false)
    }
}

impl Routine {
    fn stored_columns(&self) -> impl Iterator<Item = usize> {
        self.stored_cells().filter_map(|cell| match cell {
            (TableId::TOP, Cell::Column(column)) => Some(column as usize),
            _ => None,
        })
    }

    /// The meters for which it may leave something to post.
    pub(super) fn find_meters(&self, model: &Compiled) -> Vec<MeterId> {
        self.stored_columns().filter_map(|column| model.layout.books.meter_at(column)).collect()
    }

    /// The columns in which a step counts by itself, but for those that are known to have room.
    pub(super) fn find_fillable_counts(&self, model: &Compiled) -> Vec<usize> {
        let ends = self.ir.insts.iter().flat_map(|inst| inst.op.moves()).flat_map(|it| it.ends());
        let roomy: Set<_> = ends
            .filter(|(end, _)| end.has_room)
            .map(|(end, _)| model.layout.nodes[end.node].amount)
            .collect();
        self.stored_columns()
            .filter(|it| model.layout.books.in_step.contains(it) && !roomy.contains(it))
            .collect()
    }

    /// The runs of columns in which a step counts by itself.
    pub(super) fn find_step_counts(&self, model: &Compiled) -> Vec<Range<usize>> {
        let mut columns: Vec<_> =
            self.stored_columns().filter(|it| model.layout.books.in_step.contains(it)).collect();
        columns.sort_unstable();
        columns.chunk_by(|first, next| next - first <= 8).map(|run| run[0]..run[run.len() - 1] + 1).collect()
    }
}
