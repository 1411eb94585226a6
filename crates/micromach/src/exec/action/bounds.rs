//! Why an `auto` action of the top level was refused: a range for each cell that it read.
//!
//! While the cells stay in those, it would take the same path to the same refusal, so it need not run. A price
//! that cannot be paid then costs a comparison in each step, whatever its formula.

use crate::graph::TableId;
use crate::ir::Interval;
use crate::ir::action::Cell;
use crate::number::Real;

const MAX_BOUNDS: usize = 8;

#[derive(Clone, Debug, Default)]
pub(super) struct Bounds {
    /// Whether they cover all that the run has read.
    pub are_complete: bool,
    /// The real pool that it has paid from, which no longer holds what the run began with.
    paid: Option<u32>,
    len: usize,
    columns: [(u32, Interval); MAX_BOUNDS],
}

impl Bounds {
    pub fn start(&mut self) {
        (self.are_complete, self.paid, self.len) = (true, None, 0);
    }

    /// A payment needs no range, as the action is refused either way. Nothing may read the pool afterwards.
    pub fn note_payment(&mut self, cell: Cell) {
        self.are_complete &= cell.table == TableId::TOP && self.paid.replace(cell.column).is_none();
    }

    #[inline(always)]
    pub fn hold(&self, cells: &[i64]) -> bool {
        self.are_complete
            && self.columns[..self.len].iter().all(|(column, bounds)| bounds.has(cells[*column as usize]))
    }

    pub fn ranges(&self) -> &[(u32, Interval)] {
        &self.columns[..self.len]
    }

    #[inline(always)]
    pub fn add(&mut self, cell: Cell, bounds: Interval) {
        if self.are_complete {
            self.push(cell, bounds);
        }
    }

    #[inline(never)]
    fn push(&mut self, cell: Cell, bounds: Interval) {
        if self.paid == Some(cell.column) {
            return self.are_complete = false;
        } else if self.columns[..self.len].contains(&(cell.column, bounds)) {
            return;
        }
        self.are_complete = cell.table == TableId::TOP && self.len < MAX_BOUNDS;
        if self.are_complete {
            self.columns[self.len] = (cell.column, bounds);
            self.len += 1;
        }
    }

    /// Keeps a real amount on its side of a number that it was compared with.
    pub fn add_side(&mut self, cell: Cell, amount: Real, other: Real) {
        // It is far wider than the share by which two numbers may differ and be equal.
        const MARGIN: f64 = 1e-12;
        let ((bits, scale), (other_bits, other_scale)) = (amount.to_bits(), other.to_bits());
        // The bits of numbers that are not negative have their order.
        let (own, other) =
            (f64::from_bits(bits), Real::from_bits((other_bits, other_scale - scale)).to_f64().min(f64::MAX));
        let (below, above) = (other * (1.0 - MARGIN), (other * (1.0 + MARGIN)).max(f64::MIN_POSITIVE));
        let side = match own {
            0.0.. if own < below => Interval::between(0, below.to_bits() as i64),
            _ if own > above => Interval::between(above.to_bits() as i64, i64::MAX),
            _ => Interval::only(bits as i64),
        };
        self.add(cell, side);
        self.add(cell.scale(), Interval::only(scale));
    }
}
