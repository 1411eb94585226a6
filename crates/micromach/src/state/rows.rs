//! One table's state, as a struct of arrays.

use std::ops::Range;

use bytemuck::Zeroable;

use super::batches::{Batches, Newest, Queue};
use super::unsettled::Unsettled;
use crate::compile::{Compiled, Flag, HistoryBit, batch_cost};
use crate::error::Error;
use crate::graph::TableId;
use crate::memory::{collect, push, zeroed};

/// The rows of one table, in the `ordered` order.
///
/// Each column has room for `stride` rows. In an instance table the last of those is spare: a new
/// instance's `at` values are worked out there.
#[derive(Debug)]
pub struct Rows {
    /// How many rows are alive.
    pub len: u32,
    /// How many rows were ever made.
    pub made: u64,
    /// What its instances' handles know the table by. It follows the pool through reloads.
    pub key: u32,
    pub(crate) parent: TableId,
    pub(crate) depth: u32,
    pub(crate) stride: usize,
    /// The capacity that all of its world's scratch space was last sized for.
    pub(crate) fitted: u32,
    pub(crate) cells: Vec<i64>,
    pub(crate) flags: Vec<u8>,
    /// Columns of [`HistoryBit`]s. Saves and snapshots hold them, but play does not depend on them.
    history: Vec<u8>,
    /// The last value seen of each watched member. It is not state, but must move with its row.
    pub(crate) seen: Vec<i64>,
    /// The batches of each delay `by` more than 1.
    pub(super) delays: Vec<Batches>,
    /// A column for each of those. Equal states may differ here, as a batch can lie in any slot.
    pub(super) queues: Vec<Queue>,
    /// What the batches take from the memory budget.
    pub(super) batch_cost: u64,
    /// It rises whenever a delay may have got more room, so that a transaction need not look at each.
    pub(super) delay_growths: u64,
    /// It is empty between calls.
    pub(crate) unsettled: Unsettled,
}

impl Rows {
    pub(crate) fn new(model: &Compiled, id: TableId) -> Result<Self, Error> {
        let (table, layout) = (&model.graph.tables[id], &model.layout.tables[id]);
        Ok(Self {
            len: 0,
            made: 0,
            key: id.0,
            parent: table.parent,
            depth: table.depth,
            stride: 1,
            fitted: 0,
            cells: zeroed(layout.columns, 1)?,
            flags: zeroed(layout.flag_columns, 1)?,
            history: zeroed(layout.history_columns, 1)?,
            seen: Vec::new(),
            delays: collect(
                layout.delays.iter().map(|&id| Batches::new(batch_cost(&model.graph.nodes[id]))),
            )?,
            queues: zeroed(layout.delays.len(), 1)?,
            batch_cost: 0,
            delay_growths: 0,
            unsettled: Unsettled::default(),
        })
    }

    /// How many rows fit without allocating.
    pub fn capacity(&self) -> u32 {
        self.stride as u32 - u32::from(self.depth > 0)
    }

    /// One cell.
    #[inline]
    pub fn cell(&self, column: usize, row: u32) -> i64 {
        self.cells[column * self.stride + row as usize]
    }

    /// One cell, to change.
    #[inline]
    pub fn cell_mut(&mut self, column: usize, row: u32) -> &mut i64 {
        &mut self.cells[column * self.stride + row as usize]
    }

    /// The live cells of a column.
    #[inline]
    pub fn column(&self, column: usize) -> &[i64] {
        &self.cells[column * self.stride..][..self.len as usize]
    }

    /// The live cells of a column, to change.
    #[inline]
    pub fn column_mut(&mut self, column: usize) -> &mut [i64] {
        &mut self.cells[column * self.stride..][..self.len as usize]
    }

    /// The live bytes of a column of flags.
    #[inline]
    pub fn flag_column(&self, column: usize) -> &[u8] {
        &self.flags[column * self.stride..][..self.len as usize]
    }

    /// The live bytes of a column of flags, to change.
    #[inline]
    pub fn flag_column_mut(&mut self, column: usize) -> &mut [u8] {
        &mut self.flags[column * self.stride..][..self.len as usize]
    }

    /// One flag.
    #[inline]
    pub fn flag(&self, flag: Flag, row: u32) -> bool {
        self.flags[flag.column as usize * self.stride + row as usize] & flag.mask != 0
    }

    /// Sets or clears one flag.
    #[inline]
    pub fn set_flag(&mut self, flag: Flag, row: u32, on: bool) {
        let byte = &mut self.flags[flag.column as usize * self.stride + row as usize];
        *byte = if on { *byte | flag.mask } else { *byte & !flag.mask };
    }

    /// The live bytes of a column of history.
    pub(crate) fn history_column(&self, column: usize) -> &[u8] {
        &self.history[column * self.stride..][..self.len as usize]
    }

    /// The live bytes of a column of history, to change.
    pub(crate) fn history_column_mut(&mut self, column: usize) -> &mut [u8] {
        &mut self.history[column * self.stride..][..self.len as usize]
    }

    pub(crate) fn remembers(&self, bit: HistoryBit, row: u32) -> bool {
        self.history_column(bit.column)[row as usize] & bit.mask != 0
    }

    pub(crate) fn remember(&mut self, bit: HistoryBit, row: u32) {
        self.history_column_mut(bit.column)[row as usize] |= bit.mask;
    }

    /// Clears so many columns of flags, in every row.
    pub(crate) fn clear_flags(&mut self, columns: usize) {
        fill(&mut self.flags[..columns * self.stride], self.stride, 0..self.len as usize);
    }

    /// Makes room for `capacity` rows of an instance table. It never shrinks.
    pub(crate) fn reserve(&mut self, capacity: u64) -> Result<(), Error> {
        if capacity <= self.capacity().into() {
            return Ok(());
        }
        let stride = u32::try_from(capacity.saturating_add(1)).map_err(|_| Error::OutOfMemory)?;
        self.move_to_stride(stride as usize)
    }

    /// Takes back a reserve of an instance table for which other memory was refused. The live rows stay.
    pub(crate) fn narrow(&mut self, capacity: u32) {
        let (old, new, len) = (self.stride, capacity.max(self.len) as usize + 1, self.len as usize);
        // A copy gives the memory back, but that may be refused too.
        if new < old && self.move_to_stride(new).is_err() {
            close_up(&mut self.cells, old, new, len);
            close_up(&mut self.flags, old, new, len);
            close_up(&mut self.history, old, new, len);
            close_up(&mut self.seen, old, new, len);
            close_up(&mut self.queues, old, new, len);
            self.stride = new;
        }
    }

    fn move_to_stride(&mut self, stride: usize) -> Result<(), Error> {
        let copy = self.copy_of_columns(stride)?;
        *self = Self {
            delays: std::mem::take(&mut self.delays),
            unsettled: std::mem::take(&mut self.unsettled),
            ..copy
        };
        Ok(())
    }

    /// A copy with the same reserves.
    pub(super) fn try_clone(&self) -> Result<Self, Error> {
        let mut rows = self.copy_of_columns(self.stride)?;
        for batches in &self.delays {
            let mut copy = Batches::new(batches.cost);
            copy.reserve(batches.capacity() as u64)?;
            copy.copy_from(batches)?;
            push(&mut rows.delays, copy)?;
        }
        Ok(rows)
    }

    /// A copy with another stride, which still lacks its batches. It touches only the live rows.
    fn copy_of_columns(&self, stride: usize) -> Result<Self, Error> {
        let (old, len) = (self.stride, self.len as usize);
        Ok(Self {
            stride,
            cells: restrided(&self.cells, old, stride, len)?,
            flags: restrided(&self.flags, old, stride, len)?,
            history: restrided(&self.history, old, stride, len)?,
            seen: restrided(&self.seen, old, stride, len)?,
            queues: restrided(&self.queues, old, stride, len)?,
            delays: Vec::new(),
            unsettled: Unsettled::default(),
            ..*self
        })
    }

    /// Replaces its rows by those of the same table in another state. The history stays, as no analysis reads it.
    #[inline]
    pub(crate) fn take_rows_of(&mut self, from: &Self) -> Result<(), Error> {
        self.reserve(from.len.into())?;
        (self.len, self.made, self.key) = (from.len, from.made, from.key);
        let (strides, len) = ([from.stride, self.stride], from.len as usize);
        copy_columns(&from.cells, &mut self.cells, strides, len);
        copy_columns(&from.flags, &mut self.flags, strides, len);
        if !self.delays.is_empty() {
            self.delay_growths += 1;
            self.delays.iter_mut().zip(&from.delays).try_for_each(|(to, from)| to.copy_from(from))?;
            copy_columns(&from.queues, &mut self.queues, strides, len);
            self.batch_cost = from.batch_cost;
        }
        Ok(())
    }

    /// Makes room to copy all that the same table of another state has room for. What it holds is then void.
    #[inline]
    pub(super) fn make_room_for(&mut self, other: &Self) -> Result<(), Error> {
        // It is wider than the other once that has had a reserve taken back.
        if self.stride < other.stride || self.seen.len() * other.stride != other.seen.len() * self.stride {
            self.len = 0;
            self.reserve(other.capacity().into())?;
            self.seen = zeroed(other.seen.len() / other.stride, self.stride)?;
        }
        self.make_room_for_batches_of(other)
    }

    /// The same for the batches alone. What it holds stays.
    #[inline]
    pub(super) fn make_room_for_batches_of(&mut self, other: &Self) -> Result<(), Error> {
        if self.delay_growths != other.delay_growths {
            let mut delays = self.delays.iter_mut().zip(&other.delays);
            delays.try_for_each(|(own, other)| own.reserve(other.capacity() as u64))?;
            self.delay_growths = other.delay_growths;
        }
        Ok(())
    }

    /// Copies all but the batches of as many rows as it has, from the same table of another state.
    pub(super) fn copy_cells_of(&mut self, from: &Self) {
        let (strides, len) = ([from.stride, self.stride], self.len as usize);
        copy_columns(&from.cells, &mut self.cells, strides, len);
        copy_columns(&from.flags, &mut self.flags, strides, len);
        copy_columns(&from.history, &mut self.history, strides, len);
        // Either may have a watch that the other lacks.
        let columns = (from.seen.len() / from.stride).min(self.seen.len() / self.stride);
        copy_columns(&from.seen[..columns * from.stride], &mut self.seen, strides, len);
    }

    /// Copies the batches of one delay likewise. It has room for them.
    pub(super) fn copy_delay_of(&mut self, from: &Self, delay: usize) {
        let (batches, len) = (&mut self.delays[delay], self.len as usize);
        self.batch_cost -= batches.len() as u64 * batches.cost;
        batches.copy_from(&from.delays[delay]).expect("a delay's room never shrinks");
        let (queues, of_later_rows) = from.queues[delay * from.stride..][..from.len as usize].split_at(len);
        of_later_rows.iter().for_each(|&queue| _ = batches.release(queue));
        self.batch_cost += batches.len() as u64 * batches.cost;
        self.queues[delay * self.stride..][..len].copy_from_slice(queues);
    }

    pub(super) fn newest_batch(&self, delay: usize, row: u32) -> Newest {
        self.delays[delay].newest(self.queues[delay * self.stride + row as usize])
    }

    /// Takes back what has entered one row of a delay since. The caller sees to the unripe amount.
    pub(super) fn cut_back_delay(&mut self, delay: usize, row: u32, newest: Newest) {
        let (batches, queue) =
            (&mut self.delays[delay], &mut self.queues[delay * self.stride + row as usize]);
        self.batch_cost -= u64::from(batches.cut_back(queue, newest)) * batches.cost;
    }

    /// Takes away the last seen values of one of the table's watches.
    pub(crate) fn drop_seen(&mut self, watch: usize) {
        let [start, end] = [watch, watch + 1].map(|it| self.seen.len().min(2 * it * self.stride));
        self.seen.drain(start..end);
    }

    /// Copies a run of rows so that it starts at `to`.
    pub(crate) fn shift(&mut self, rows: Range<u32>, to: u32) {
        if rows.start != to && !rows.is_empty() {
            let (rows, to) = (rows.start as usize..rows.end as usize, to as usize);
            shift(&mut self.cells, self.stride, &rows, to);
            shift(&mut self.flags, self.stride, &rows, to);
            shift(&mut self.history, self.stride, &rows, to);
            shift(&mut self.seen, self.stride, &rows, to);
            shift(&mut self.queues, self.stride, &rows, to);
        }
    }

    /// Zeroes a run of new rows, or all the rows.
    pub(crate) fn blank(&mut self, rows: Range<u32>) {
        if rows == (0..self.len) {
            self.clear_batches();
        }
        let rows = rows.start as usize..rows.end as usize;
        fill(&mut self.cells, self.stride, rows.clone());
        fill(&mut self.flags, self.stride, rows.clone());
        fill(&mut self.queues, self.stride, rows.clone());
        fill(&mut self.history, self.stride, rows);
    }

    /// Drops the batches of every row. The caller sees to the unripe amounts.
    pub(crate) fn clear_batches(&mut self) {
        self.delays.iter_mut().for_each(Batches::clear);
        fill(&mut self.queues, self.stride, 0..self.len as usize);
        self.batch_cost = 0;
    }

    /// Drops the batches of one row of a delay. The caller sees to the unripe amount.
    pub(crate) fn empty_delay(&mut self, queue: usize, row: u32) {
        let (batches, queue) =
            (&mut self.delays[queue], std::mem::take(&mut self.queues[queue * self.stride + row as usize]));
        self.batch_cost -= u64::from(batches.release(queue)) * batches.cost;
    }

    /// Gives back the batches of rows that end.
    pub(crate) fn release_batches(&mut self, rows: Range<u32>) {
        for (batches, queues) in self.delays.iter_mut().zip(self.queues.chunks(self.stride)) {
            for &queue in &queues[rows.start as usize..rows.end as usize] {
                self.batch_cost -= u64::from(batches.release(queue)) * batches.cost;
            }
        }
    }
}

fn restrided<T: Copy + Zeroable>(columns: &[T], old: usize, new: usize, len: usize) -> Result<Vec<T>, Error> {
    let mut copy = zeroed(columns.len() / old, new)?;
    copy_columns(columns, &mut copy, [old, new], len);
    Ok(copy)
}

fn close_up<T: Copy>(columns: &mut Vec<T>, old: usize, new: usize, len: usize) {
    let count = columns.len() / old;
    (1..count).for_each(|column| columns.copy_within(column * old..column * old + len, column * new));
    columns.truncate(count * new);
}

#[inline]
fn copy_columns<T: Copy>(from: &[T], to: &mut [T], strides: [usize; 2], len: usize) {
    if strides == [1, 1] {
        return to[..from.len()].copy_from_slice(from);
    }
    for (from, to) in from.chunks_exact(strides[0]).zip(to.chunks_exact_mut(strides[1])) {
        to[..len].copy_from_slice(&from[..len]);
    }
}

fn shift<T: Copy>(columns: &mut [T], stride: usize, rows: &Range<usize>, to: usize) {
    for column in columns.chunks_mut(stride) {
        column.copy_within(rows.clone(), to);
    }
}

fn fill<T: Copy + Default>(columns: &mut [T], stride: usize, rows: Range<usize>) {
    // With AVX-512, `memset` is slow on the dangling pointer of an empty list.
    if columns.is_empty() {
        return;
    } else if rows.len() == stride {
        return columns.fill(T::default());
    }
    // An action begins its instances one by one, and a call for each cell would cost far more than the store.
    if rows.len() == 1 {
        return columns.iter_mut().skip(rows.start).step_by(stride).for_each(|cell| *cell = T::default());
    }
    for column in columns.chunks_mut(stride) {
        column[rows.clone()].fill(T::default());
    }
}
