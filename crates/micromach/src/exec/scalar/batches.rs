//! Gathers a region's instructions into batches of one shape, as a dispatch costs as much as an instruction.
//!
//! An instruction joins the first batch of its shape that is no earlier than those of all that it depends on.

use std::mem::{Discriminant, discriminant};

use smallvec::SmallVec;

use super::instruction::{Batch, Instruction};
use crate::graph::IdVec;
use crate::ir::{Access, Function, Op, ValueId};

/// Batches are numbered through all the regions of a function.
pub(in crate::exec) struct Batcher {
    /// The last batch that has written each value, and the last that has used it in any way.
    last_uses: IdVec<ValueId, [u32; 2]>,
    batches: Vec<Batch>,
    /// The number of the region's first batch.
    first: u32,
    /// No instruction may go before this batch.
    barrier: u32,
    by_shape: Vec<(Discriminant<Instruction>, SmallVec<[u32; 4]>)>,
}

impl Batcher {
    pub fn new(ir: &Function) -> Self {
        let last_uses = ir.values.map(|_| [0; 2]);
        Self { last_uses, batches: Vec::new(), first: 0, barrier: 0, by_shape: Vec::new() }
    }

    /// Adds the instructions for one operation, which keep their order.
    pub(super) fn add(&mut self, ir: &Function, op: &Op, code: impl Iterator<Item = Instruction>) {
        let (mut place, mut accesses) = (self.barrier, SmallVec::<[_; 16]>::new());
        ir.accesses(op, |value, access| accesses.push((value, access != Access::Read)));
        for &(value, writes) in &accesses {
            place = place.max(self.last_uses[value][usize::from(writes)]);
        }
        // Effects beyond the registers keep their order, but for the faults of moves, whose order is not promised.
        if !op.is_pure() && !matches!(op, Op::Move(_) | Op::Any { .. }) {
            place = place.max((self.first + self.batches.len() as u32).saturating_sub(1));
        }
        code.for_each(|instruction| place = self.join(instruction, place));
        for (value, writes) in accesses {
            let [written, used] = &mut self.last_uses[value];
            (*written, *used) = (if writes { place } else { *written }, place.max(*used));
        }
        if matches!(op, Op::Refuse { .. } | Op::Try(_)) {
            self.barrier = place;
        }
    }

    fn join(&mut self, instruction: Instruction, earliest: u32) -> u32 {
        let shape = discriminant(&instruction);
        let index = self.by_shape.iter().position(|it| it.0 == shape).unwrap_or_else(|| {
            self.by_shape.push((shape, SmallVec::new()));
            self.by_shape.len() - 1
        });
        let places = &mut self.by_shape[index].1;
        if let Some(&place) = places.get(places.partition_point(|&place| place < earliest)) {
            self.batches[(place - self.first) as usize].push(instruction);
            return place;
        }
        let place = self.first + self.batches.len() as u32;
        places.push(place);
        self.batches.push(Batch::of(instruction));
        place
    }

    /// The batches of the region at hand.
    pub(super) fn finish(&mut self) -> Vec<Batch> {
        self.first += self.batches.len() as u32;
        self.by_shape.clear();
        std::mem::take(&mut self.batches)
    }
}
