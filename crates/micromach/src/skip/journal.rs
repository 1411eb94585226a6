//! What units held when a look began, so that they can be put back.

use super::tracks::Reading;
use super::unit::Unit;
use crate::error::Error;
use crate::graph::NodeId;
use crate::memory::make_room;
use crate::state::{Batch, Row};

#[derive(Debug, Default)]
pub(super) struct Journal {
    cells: Vec<Reading>,
    /// Each delay in each row, with where its batches start.
    queues: Vec<(NodeId, Row, usize)>,
    batches: Vec<Batch>,
    /// It keeps a unit only while it has room for the largest after that.
    most_kept: Mark,
}

/// The lengths of the three lists.
pub(super) type Mark = [usize; 3];

impl Journal {
    pub fn reserve(&mut self, largest: Mark, most_kept: Mark) -> Result<(), Error> {
        self.most_kept = most_kept;
        make_room(&mut self.cells, largest[0] + most_kept[0])?;
        make_room(&mut self.queues, largest[1] + most_kept[1])?;
        make_room(&mut self.batches, largest[2] + most_kept[2])
    }

    pub fn mark(&self) -> Mark {
        [self.cells.len(), self.queues.len(), self.batches.len()]
    }

    pub fn is_too_long(&self) -> bool {
        self.mark().into_iter().zip(self.most_kept).any(|(len, most)| len > most)
    }

    pub fn clear(&mut self) {
        self.cells.clear();
        self.queues.clear();
        self.batches.clear();
    }

    /// Notes a unit that has just been bound, if there is room.
    pub fn save(&mut self, unit: &Unit<'_, '_>) -> bool {
        let (readings, queues) = (&unit.memory.tracks.readings, unit.memory.queues.iter());
        let slow = queues.filter(|it| unit.model.graph.nodes[it.delay].by > 1);
        let needs = [readings.len(), slow.clone().count(), slow.clone().map(|it| it.len as usize).sum()];
        let capacities = [self.cells.capacity(), self.queues.capacity(), self.batches.capacity()];
        if (0..3).any(|list| self.mark()[list] + needs[list] > capacities[list]) {
            return false;
        }
        self.cells.extend(readings);
        for queue in slow {
            self.queues.push((queue.delay, queue.row, self.batches.len()));
            self.batches.extend(unit.context.state.batches(unit.model, queue.delay, queue.row));
        }
        true
    }

    /// Puts back what lies between two marks. The state has the step at which that was saved.
    pub fn restore(&self, unit: &mut Unit<'_, '_>, from: Mark, to: Mark) {
        let (model, state) = (unit.model, &mut *unit.context.state);
        for &(delay, row, _) in &self.queues[from[1]..to[1]] {
            state.tables[row.table].empty_delay(model.layout.nodes[delay].queue, row.index);
        }
        for (place, &(delay, row, first)) in self.queues.iter().enumerate().take(to[1]).skip(from[1]) {
            *state.cell_mut(row, model.layout.nodes[delay].unripe()) = 0;
            for batch in
                &self.batches[first..self.queues.get(place + 1).map_or(self.batches.len(), |it| it.2)]
            {
                // It fails only if the system refuses memory for what has outgrown its reserve, and a step then does the same.
                _ = state.hold_back(model, delay, row, batch.wait, batch.amount);
            }
            unit.engine.touch(row.table, model.layout.nodes[delay].unripe());
        }
        self.cells[from[0]..to[0]].iter().for_each(|it| unit.store(it.row, it.cell, it.value));
    }

    pub fn truncate(&mut self, [cells, queues, batches]: Mark) {
        self.cells.truncate(cells);
        self.queues.truncate(queues);
        self.batches.truncate(batches);
    }

    /// Forgets all before a mark.
    pub fn drop_before(&mut self, [cells, queues, batches]: Mark) {
        self.cells.drain(..cells);
        self.queues.drain(..queues);
        self.batches.drain(..batches);
        self.queues.iter_mut().for_each(|queue| queue.2 -= batches);
    }
}
