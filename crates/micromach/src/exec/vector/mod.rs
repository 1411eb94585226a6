//! Runs a region on blocks of rows, with a lane for each row.
//!
//! Lanes are as narrow as the numbers allow. A program assumes a range for each input, bounds every value
//! from those, and checks the assumptions on each block before it has any effect. A block whose values may
//! not fit in 64 bits goes to the scalar executor, so no kernel checks for overflow.
//!
//! An operation that has no kernel is run by the scalar executor, in just the lanes where it has work.

mod builder;
mod escape;
mod kernels;
mod lane;
mod program;
mod ranges;
mod run;
mod select;
mod tier;

pub(super) use kernels::{Amounts, by_identity, clear_unservable, matches, total_wish};
pub(super) use program::Program;
pub use tier::Tier;
pub(super) use tier::kernel;

use bytemuck::Zeroable;

use crate::error::Error;
use crate::memory::{filled, make_room, push, zeroed};
use ranges::{Range, Width};

/// A vector that straddles two cache lines takes twice as long to load.
const ALIGNMENT: usize = 64;

#[derive(Debug, Default)]
pub(super) struct Memory {
    /// Room for the slots of any program, in each width.
    lanes: (Vec<i16>, Vec<i32>, Vec<i64>),
    /// The range of each slot, while a width is chosen.
    ranges: Vec<Range>,
    assumptions: Vec<Assumptions>,
}

/// What one program takes for granted.
#[derive(Debug, Default)]
struct Assumptions {
    inputs: Vec<Range>,
    /// It holds while the ranges stay as they are.
    width: Option<Width>,
    runs: u32,
}

impl Memory {
    /// Each program comes in its order, with the reserve of its table.
    pub fn fit<'a>(
        &mut self,
        programs: impl Iterator<Item = (&'a Program, usize)> + Clone,
    ) -> Result<(), Error> {
        fn grow<L: Zeroable>(lanes: &mut Vec<L>, needed: impl Iterator<Item = usize>) -> Result<(), Error> {
            if let Some(needed) = needed.max().map(|it| it + ALIGNMENT).filter(|&it| it > lanes.len()) {
                *lanes = zeroed(needed, 1)?;
            }
            Ok(())
        }
        let needed = |size| programs.clone().map(move |(it, rows)| it.slots * it.stride(size, rows));
        grow(&mut self.lanes.0, needed(size_of::<i16>()))?;
        grow(&mut self.lanes.1, needed(size_of::<i32>()))?;
        grow(&mut self.lanes.2, needed(size_of::<i64>()))?;
        for (program, _) in programs.skip(self.assumptions.len()) {
            make_room(&mut self.ranges, program.slots)?;
            self.ranges.resize(self.ranges.len().max(program.slots), Range::default());
            let inputs = filled(Range::default(), program.inputs)?;
            push(&mut self.assumptions, Assumptions { inputs, width: None, runs: 0 })?;
        }
        Ok(())
    }
}
