//! The delays of a unit. In a jump, each either waits, or holds the same after every lap.

use super::cause::Hindrance;
use super::unit::Unit;
use crate::graph::NodeId;
use crate::hash::chain;
use crate::state::Row;

/// So many batches can be gone over for the cost of a step.
const BATCHES_PER_STEP: u64 = 32;

/// A delay in one row.
#[derive(Clone, Copy, Debug)]
pub(super) struct Queue {
    pub delay: NodeId,
    pub row: Row,
    /// The wait of its oldest batch when the lap began.
    wait: Option<u32>,
    /// A hash of all that it held then, if something was to ripen and it was worth taking.
    hash: Option<u64>,
    /// How many batches it last had, and how many it may go over by now.
    pub len: u64,
    allowance: u64,
}

impl Unit<'_, '_> {
    pub(super) fn bind_delays(&mut self, delays: &[NodeId]) -> bool {
        self.memory.queues.clear();
        for &delay in delays {
            let node = &self.model.graph.nodes[delay];
            for row in self.rows(node.table).map(|index| Row { table: node.table, index }) {
                if self.memory.queues.len() == self.memory.queues.capacity() {
                    return false;
                }
                let len = if node.by > 1 {
                    self.context.state.batches(self.model, delay, row).count() as u64
                } else {
                    0
                };
                self.memory.queues.push(Queue {
                    delay,
                    row,
                    wait: None,
                    hash: None,
                    len,
                    allowance: 2 * len,
                });
                self.cost += len;
            }
        }
        true
    }

    /// Frees what has waited long enough.
    pub(super) fn ripen(&mut self) {
        for &Queue { delay, row, .. } in &self.memory.queues {
            let (state, unripe) = (&mut *self.context.state, self.model.layout.nodes[delay].unripe());
            let before = state.cell(row, unripe);
            match self.model.graph.nodes[delay].by {
                1 => *state.cell_mut(row, unripe) = 0,
                _ => state.ripen_row(self.model, delay, row),
            }
            if state.cell(row, unripe) != before {
                self.engine.touch(row.table, unripe);
                self.is_stirred = true;
            }
        }
    }

    /// How many steps are sure to follow in which nothing ripens.
    pub(super) fn steps_before_ripe(&self) -> u64 {
        let slow = self.memory.queues.iter().filter(|it| self.model.graph.nodes[it.delay].by > 1);
        let oldest = slow.filter_map(|it| self.context.state.batches(self.model, it.delay, it.row).next());
        oldest.map(|it| u64::from(it.wait - 1)).min().unwrap_or(u64::MAX)
    }

    fn hash_batches(&mut self, place: usize) -> u64 {
        let queue = &mut self.memory.queues[place];
        let batches = self.context.state.batches(self.model, queue.delay, queue.row);
        let (len, hash) = batches
            .fold((0, 0), |(len, hash), it| (len + 1, chain(chain(hash, it.wait.into()), it.amount as u64)));
        (queue.len, self.cost) = (len, self.cost + 4 * len);
        hash
    }

    pub(super) fn mark_delays(&mut self) {
        for place in 0..self.memory.queues.len() {
            let queue = &mut self.memory.queues[place];
            if self.model.graph.nodes[queue.delay].by == 1 {
                continue;
            }
            queue.wait =
                self.context.state.batches(self.model, queue.delay, queue.row).next().map(|it| it.wait);
            (queue.hash, queue.allowance) = (None, queue.allowance + BATCHES_PER_STEP * self.period);
            if queue.wait.is_some_and(|wait| u64::from(wait) <= self.period) && queue.allowance >= queue.len {
                queue.allowance -= queue.len;
                self.memory.queues[place].hash = Some(self.hash_batches(place));
            }
        }
    }

    /// Each holds back as much as when the lap began, so one in which nothing has ripened has got nothing.
    pub(super) fn keep_delays(&mut self) {
        for place in 0..self.memory.queues.len() {
            let Queue { delay, wait: Some(wait), hash, .. } = self.memory.queues[place] else { continue };
            self.horizon.subject = Hindrance::Delay.at(self.model.graph.nodes[delay].span);
            if u64::from(wait) > self.period {
                self.horizon.cut(u64::from(wait - 1) / self.period);
            } else if self.horizon.is_open() && hash.is_none_or(|hash| hash != self.hash_batches(place)) {
                self.horizon.close();
            }
        }
    }

    pub(super) fn jump_delays(&mut self, steps: u64) {
        for queue in self.memory.queues.iter().filter(|it| it.hash.is_some()) {
            self.context.state.postpone(self.model, queue.delay, queue.row, steps);
        }
    }
}
