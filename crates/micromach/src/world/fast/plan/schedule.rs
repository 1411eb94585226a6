//! Groups the operations of a stage by shape.

use std::any::TypeId;

use crate::world::fast::top::ops::{Batch, Bit, Op, Reg};

/// Something that an operation reads or writes.
#[derive(Clone, Copy, Debug)]
pub struct Use(pub u32);

impl From<Reg> for Use {
    fn from(reg: Reg) -> Self {
        Self(2 * reg.0)
    }
}

impl From<Bit> for Use {
    fn from(bit: Bit) -> Self {
        Self(2 * bit.0 + 1)
    }
}

/// Batches in the making.
#[derive(Debug, Default)]
pub struct Schedule {
    batches: Vec<Batch>,
    /// For each shape, its batches in order.
    shapes: Vec<(TypeId, Vec<u32>)>,
}

impl Schedule {
    /// Adds an operation to the first batch of its shape that comes late enough, and tells which that is.
    pub fn push<O: Op>(&mut self, op: O, earliest: u32) -> u32 {
        let index = self.place(TypeId::of::<O>(), earliest);
        match self.batches.get_mut(index as usize).and_then(O::list) {
            Some(list) => list.push(op),
            None => self.batches.push(op.alone()),
        }
        index
    }

    fn place(&mut self, shape: TypeId, earliest: u32) -> u32 {
        let known = self.shapes.iter().position(|(other, _)| *other == shape).unwrap_or_else(|| {
            self.shapes.push((shape, Vec::new()));
            self.shapes.len() - 1
        });
        let batches = &mut self.shapes[known].1;
        let first = batches.partition_point(|&index| index < earliest);
        if first == batches.len() {
            batches.push(self.batches.len() as u32);
        }
        batches[first]
    }

    pub fn finish(self) -> Vec<Batch> {
        self.batches
    }
}
