//! What is on its way through delays. Every delay that is named here has a `by` of more than 1.

use super::batches::Batches;
use super::{Row, State};
use crate::compile::Compiled;
use crate::error::Error;
use crate::graph::NodeId;

/// So many batches are reserved unasked: as many as a megabyte has cells.
const FREE_RESERVE: u64 = (1 << 20) / 8;

/// What entered one row of a delay in one step.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Batch {
    /// How many steps must pass before the one that can take it, from 1 to `by - 1`.
    pub wait: u32,
    /// How much it is, which is more than 0.
    pub amount: i64,
}

impl State {
    /// Holds back an amount that has entered a delay in this step. The caller adds it to the delay's amount.
    #[inline]
    pub(crate) fn enter_delay(
        &mut self,
        model: &Compiled,
        delay: NodeId,
        row: Row,
        amount: i64,
    ) -> Result<(), Error> {
        self.hold_back(model, delay, row, model.graph.nodes[delay].by - 1, amount)
    }

    /// Holds back an amount above 0 that waits no less than any other in its row.
    ///
    /// # Errors
    /// [`Error::OutOfMemory`]. The amount is then ripe.
    #[inline(always)]
    pub fn hold_back(
        &mut self,
        model: &Compiled,
        delay: NodeId,
        row: Row,
        wait: u32,
        amount: i64,
    ) -> Result<(), Error> {
        let (columns, rows) = (model.layout.nodes[delay], &mut self.tables[row.table]);
        let batches = &mut rows.delays[columns.queue];
        let queue = &mut rows.queues[columns.queue * rows.stride + row.index as usize];
        if batches.push(queue, (self.step as u32).wrapping_add(wait), amount, &mut rows.delay_growths)? {
            rows.batch_cost += batches.cost;
        }
        *rows.cell_mut(columns.unripe(), row.index) += amount;
        Ok(())
    }

    /// Delays advance once a step's flows have moved, unless actions take from some: then once those have run.
    #[inline(always)]
    pub(crate) fn end_flows(&mut self, model: &Compiled) {
        if !model.wiring.slow_delays.is_empty() && model.wiring.tapped_delays.is_empty() {
            self.ripen_delays(model);
        }
    }

    #[inline(always)]
    pub(crate) fn end_actions(&mut self, model: &Compiled) {
        if !model.wiring.tapped_delays.is_empty() {
            self.ripen_delays(model);
            for &delay in model.wiring.tapped_delays.iter().filter(|&&it| model.graph.nodes[it].by == 1) {
                self.tables[model.graph.nodes[delay].table]
                    .column_mut(model.layout.nodes[delay].unripe())
                    .fill(0);
            }
        }
    }

    /// Frees what has waited long enough to be taken in the next step.
    #[inline(always)]
    pub(crate) fn ripen_delays(&mut self, model: &Compiled) {
        let step = self.step as u32;
        for rows in &self.tables {
            for batches in &rows.delays {
                if batches.may_be_due(step) {
                    return self.ripen_what_is_due(model);
                }
            }
        }
    }

    #[inline(never)]
    fn ripen_what_is_due(&mut self, model: &Compiled) {
        let step = self.step as u32;
        for (rows, layout) in self.tables.iter_mut().zip(&model.layout.tables) {
            for (queue, batches) in rows.delays.iter_mut().enumerate().filter(|(_, it)| it.may_be_due(step)) {
                let queues = &mut rows.queues[queue * rows.stride..][..rows.len as usize];
                let unripe =
                    &mut rows.cells[model.layout.nodes[layout.delays[queue]].unripe() * rows.stride..];
                rows.batch_cost -= u64::from(batches.ripen(queues, unripe, step)) * batches.cost;
            }
        }
    }

    /// The same in one row, whose steps may be ahead of the others'. [`Self::align_delays`] must follow once none is.
    pub(crate) fn ripen_row(&mut self, model: &Compiled, delay: NodeId, row: Row) {
        let (columns, rows, index) =
            (model.layout.nodes[delay], &mut self.tables[row.table], row.index as usize);
        let (batches, queues) =
            (&mut rows.delays[columns.queue], &mut rows.queues[columns.queue * rows.stride + index..]);
        let unripe = &mut rows.cells[columns.unripe() * rows.stride + index..];
        rows.batch_cost -=
            u64::from(batches.ripen(&mut queues[..1], unripe, self.step as u32)) * batches.cost;
    }

    /// Has all that a delay holds back in one row wait so much longer. [`Self::align_delays`] must follow.
    pub(crate) fn postpone(&mut self, model: &Compiled, delay: NodeId, row: Row, steps: u64) {
        let (queue, rows) = (model.layout.nodes[delay].queue, &mut self.tables[row.table]);
        rows.delays[queue].postpone(&mut rows.queues[queue * rows.stride + row.index as usize], steps as u32);
    }

    /// Lets steps ripen all rows together again.
    pub(crate) fn align_delays(&mut self) {
        let step = self.step as u32;
        self.tables
            .iter_mut()
            .flat_map(|rows| &mut rows.delays)
            .for_each(|batches| batches.forget_earliest(step));
    }

    /// What a delay holds back in one row, oldest first.
    #[inline]
    pub fn batches(&self, model: &Compiled, delay: NodeId, row: Row) -> impl Iterator<Item = Batch> {
        let (index, rows) = (model.layout.nodes[delay].queue, &self.tables[row.table]);
        let batches = rows.delays[index].of(rows.queues[index * rows.stride + row.index as usize]);
        batches.map(|(due, amount)| Batch { wait: due.wrapping_sub(self.step as u32), amount })
    }

    /// How many batches a delay holds in all its rows.
    pub(crate) fn batch_count(&self, model: &Compiled, delay: NodeId) -> usize {
        self.delay(model, delay).len()
    }

    /// How many fit without allocating.
    pub(crate) fn batch_capacity(&self, model: &Compiled, delay: NodeId) -> usize {
        self.delay(model, delay).capacity()
    }

    fn delay(&self, model: &Compiled, delay: NodeId) -> &Batches {
        &self.tables[model.graph.nodes[delay].table].delays[model.layout.nodes[delay].queue]
    }

    /// Makes room for so many batches in all the rows of a delay.
    pub(crate) fn reserve_batches(
        &mut self,
        model: &Compiled,
        delay: NodeId,
        count: u64,
    ) -> Result<(), Error> {
        let rows = &mut self.tables[model.graph.nodes[delay].table];
        rows.delay_growths += 1;
        rows.delays[model.layout.nodes[delay].queue].reserve(count)
    }

    /// Gives each delay room for all that its reserved rows can hold, while that is little, and otherwise for
    /// one batch in each.
    pub(crate) fn fit_delays(&mut self, model: &Compiled) -> Result<(), Error> {
        let mut left = FREE_RESERVE;
        for &delay in &model.wiring.slow_delays {
            let node = &model.graph.nodes[delay];
            let (rows, by) = (u64::from(self.tables[node.table].capacity()), u64::from(node.by));
            // A row holds `by - 1` batches between steps, and one more until a step has ripened its oldest.
            let rest = left.checked_sub(rows * (by - 1));
            self.reserve_batches(model, delay, if rest.is_some() { rows * by } else { rows })?;
            left = rest.unwrap_or(left);
        }
        Ok(())
    }
}
