//! Groups operations by shape, keeping order only between those that depend on one another.

use std::any::TypeId;

use crate::map::Map;
use crate::world::fast::top::ops::{Batch, Bit, Op, Reg};

/// Something that an operation reads or writes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Use(usize);

impl From<Reg> for Use {
    fn from(reg: Reg) -> Self {
        Self(2 * reg.0 as usize)
    }
}

impl From<Bit> for Use {
    fn from(bit: Bit) -> Self {
        Self(2 * bit.0 as usize + 1)
    }
}

/// Batches in the making. Whatever is read after it is written must not be written again.
#[derive(Debug, Default)]
pub struct Schedule {
    batches: Vec<Batch>,
    /// For each shape, its batches in order.
    shapes: Vec<(TypeId, Vec<u32>)>,
    /// The last batch that writes each thing.
    written: Map<Use, u32>,
}

impl Schedule {
    /// Adds an operation to the first batch of its shape that comes late enough.
    pub fn push<O: Op>(&mut self, op: O, reads: &[Use], writes: &[Use]) {
        let index = self.place(TypeId::of::<O>(), reads, writes);
        match self.batches.get_mut(index).and_then(O::list) {
            Some(list) => list.push(op),
            None => self.batches.push(op.alone()),
        }
    }

    fn place(&mut self, shape: TypeId, reads: &[Use], writes: &[Use]) -> usize {
        let earliest = reads
            .iter()
            .chain(writes)
            .filter_map(|used| self.written.get(used))
            .max()
            .map_or(0, |&index| index);
        let known = self.shapes.iter().position(|(other, _)| *other == shape).unwrap_or_else(|| {
            self.shapes.push((shape, Vec::new()));
            self.shapes.len() - 1
        });
        let batches = &mut self.shapes[known].1;
        let first = batches.partition_point(|&index| index < earliest);
        if first == batches.len() {
            batches.push(self.batches.len() as u32);
        }
        self.written.extend(writes.iter().map(|&used| (used, batches[first])));
        batches[first] as usize
    }

    pub fn finish(self) -> Vec<Batch> {
        self.batches
    }
}
