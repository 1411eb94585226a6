//! The top level's cells and flags, with the tail of scratch space that plans use.

use std::ops::{Index, IndexMut};

use crate::graph::TableId;
use crate::world::{Rows, State};

/// A cell of the top level, or a number in its tail.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Reg(pub u32);

/// A flag of the top level, or a truth in its tail.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Bit(pub u32);

/// Only for a state that [`Plans::choose`](crate::world::fast::Plans) has found to have its whole tail.
pub struct Top<'a> {
    pub regs: &'a mut [i64],
    pub bits: &'a mut [u8],
}

impl<'a> Top<'a> {
    #[inline(always)]
    pub fn of(state: &'a mut State) -> Self {
        Self::in_rows(&mut state.tables[TableId::TOP])
    }

    #[inline(always)]
    pub fn in_rows(rows: &'a mut Rows) -> Self {
        Self { regs: &mut rows.cells, bits: &mut rows.flags }
    }

    /// A copy to hand to a function that is not inlined, so that the original can stay in the processor's registers.
    #[inline(always)]
    pub fn borrow(&mut self) -> Top<'_> {
        Top { regs: self.regs, bits: self.bits }
    }
}

macro_rules! index_by {
    ($id:ty, $field:ident, $item:ty) => {
        #[allow(unsafe_code, reason = "checking these indices takes a quarter of a step's instructions")]
        impl Index<$id> for Top<'_> {
            type Output = $item;

            #[inline(always)]
            fn index(&self, id: $id) -> &$item {
                // SAFETY: a plan names only its model's top-level columns and the tail that it has made, and
                // each step first checks that the state has all of those. Debug builds check every use.
                unsafe { self.$field.get_unchecked(id.0 as usize) }
            }
        }

        #[allow(unsafe_code, reason = "as above")]
        impl IndexMut<$id> for Top<'_> {
            #[inline(always)]
            fn index_mut(&mut self, id: $id) -> &mut $item {
                // SAFETY: as above.
                unsafe { self.$field.get_unchecked_mut(id.0 as usize) }
            }
        }
    };
}
index_by!(Reg, regs, i64);
index_by!(Bit, bits, u8);
