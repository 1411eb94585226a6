//! Copies of the live rows, for rollback.
//!
//! A snapshot is a header, three words for each table, and then each table's columns of cells, of
//! flags and of history, and for each of its delays a count of words and those words. That
//! follows the layout, so only this version of the library can read it.

use super::portable::{Clock, KEY_LIMIT, SERIAL_LIMIT};
use super::{soundness, transit};
use crate::compile::{Compiled, TableLayout, batch_cost};
use crate::error::Error;
use crate::graph::{Id, NodeId, TableId};
use crate::options::Policy;
use crate::state::{Rows, State};

pub(super) type Word = [u8; 8];

const MAGIC: Word = *b"\x89MMSNAP\n";
/// The magic number, the stamp, and the five fields of the clock.
const HEADER_WORDS: usize = 7;
/// How many rows are alive, how many were made, and the key.
const TABLE_WORDS: usize = 3;
const WORD: usize = size_of::<Word>();

pub(crate) fn size(model: &Compiled, state: &State) -> usize {
    state.tables.iter().zip(&model.layout.tables).fold(HEADER_WORDS * WORD, |size, (rows, layout)| {
        let row_size = layout.columns * WORD + layout.flag_columns + layout.history_columns;
        let delays = layout.delays.iter().map(|&delay| 1 + transit::word_count(model, state, delay));
        size + (TABLE_WORDS + delays.sum::<usize>()) * WORD + rows.len as usize * row_size
    })
}

/// Writes a snapshot that opens only with the same `stamp`, and gives its size.
pub(crate) fn write(model: &Compiled, state: &State, stamp: u64, buffer: &mut [u8]) -> Result<usize, Error> {
    let needed = size(model, state);
    let mut out = Writer(buffer.get_mut(..needed).ok_or(Error::BufferTooSmall { needed })?);
    let Clock { step, waves, seed, ordered, next_key } = Clock::of(state);
    out.words([u64::from_le_bytes(MAGIC), stamp, step, waves, seed, ordered.into(), next_key.into()]);
    for rows in &state.tables {
        out.words([rows.len.into(), rows.made, rows.key.into()]);
    }
    for (rows, layout) in state.tables.iter().zip(&model.layout.tables) {
        out.table(rows, layout);
        for &delay in &layout.delays {
            let count = transit::word_count(model, state, delay);
            out.words([count as u64]);
            transit::write(model, state, delay, out.take(count * WORD).as_chunks_mut().0);
        }
    }
    Ok(needed)
}

/// A snapshot whose tables are sound.
pub(crate) struct Snapshot<'a> {
    clock: Clock,
    view: View<'a>,
}

impl<'a> Snapshot<'a> {
    pub(crate) fn open(model: &Compiled, stamp: u64, bytes: &'a [u8]) -> Result<Self, Error> {
        let (clock, view) = View::open(model, stamp, bytes)?;
        soundness::check(model, view).ok_or(Error::DamagedSnapshot)?;
        Ok(Self { clock, view })
    }

    pub(crate) fn policy(&self) -> Policy {
        self.clock.policy()
    }

    /// How many rows of a table are alive.
    pub(crate) fn len(&self, table: TableId) -> u64 {
        self.view.head(table)[0]
    }

    /// Checks the batches and the memory budget, and grows the delays of `state` to hold the batches.
    pub(crate) fn make_room_for_batches(&self, model: &Compiled, state: &mut State) -> Result<(), Error> {
        let mut needed = 0u64;
        for (id, table) in self.view.tables(model) {
            let (layout, mut cost) = (&model.layout.tables[id], 0);
            for (delay, words) in table.delays(layout) {
                let mut count = 0;
                transit::read(model, delay, table, words, |_, _| count += 1).ok_or(Error::DamagedSnapshot)?;
                cost += count * batch_cost(&model.graph.nodes[delay]);
                if needed.saturating_add(layout.least_budget(table.len as u64, cost)) <= state.budget {
                    state.reserve_batches(model, delay, count)?;
                }
            }
            needed = needed.saturating_add(layout.least_budget(table.len as u64, cost));
        }
        if needed > state.budget { Err(Error::OverBudget { budget: state.budget }) } else { Ok(()) }
    }

    /// Replaces a state that has room for the rows and the batches.
    pub(crate) fn copy_into(&self, model: &Compiled, state: &mut State) {
        self.clock.set(state);
        for (id, table) in self.view.tables(model) {
            table.copy_into(&mut state.tables[id]);
            state.tables[id].clear_batches();
            for (delay, words) in table.delays(&model.layout.tables[id]) {
                state.tables[id].column_mut(model.layout.nodes[delay].unripe()).fill(0);
                transit::read(model, delay, table, words, |row, batch| {
                    state
                        .hold_back(model, delay, row, batch.wait, batch.amount)
                        .expect("the batches have room");
                });
            }
        }
    }
}

struct Writer<'a>(&'a mut [u8]);

impl<'a> Writer<'a> {
    fn take(&mut self, size: usize) -> &'a mut [u8] {
        self.0.split_off_mut(..size).expect("the buffer has the snapshot's size")
    }

    fn words<const COUNT: usize>(&mut self, words: [u64; COUNT]) {
        self.take(COUNT * WORD).copy_from_slice(words.map(u64::to_le_bytes).as_flattened());
    }

    fn table(&mut self, rows: &Rows, layout: &TableLayout) {
        let len = rows.len as usize;
        let cells: &mut [Word] = self.take(len * layout.columns * WORD).as_chunks_mut().0;
        let flags = self.take(len * layout.flag_columns);
        let history = self.take(len * layout.history_columns);
        // A call to copy memory costs more than the one cell of each of the top level's columns.
        if len == 1 {
            cells
                .iter_mut()
                .enumerate()
                .for_each(|(column, word)| *word = rows.cell(column, 0).to_le_bytes());
            flags.iter_mut().enumerate().for_each(|(column, byte)| *byte = rows.flag_column(column)[0]);
            history.iter_mut().enumerate().for_each(|(column, byte)| *byte = rows.history_column(column)[0]);
        } else if len > 1 {
            for (column, words) in cells.chunks_exact_mut(len).enumerate() {
                words.iter_mut().zip(rows.column(column)).for_each(|(word, cell)| *word = cell.to_le_bytes());
            }
            for (column, bytes) in flags.chunks_exact_mut(len).enumerate() {
                bytes.copy_from_slice(rows.flag_column(column));
            }
            for (column, bytes) in history.chunks_exact_mut(len).enumerate() {
                bytes.copy_from_slice(rows.history_column(column));
            }
        }
    }
}

/// A snapshot whose tables fit in its bytes.
#[derive(Clone, Copy)]
pub(super) struct View<'a> {
    heads: &'a [[Word; TABLE_WORDS]],
    body: &'a [u8],
}

/// One table of a snapshot.
#[derive(Clone, Copy)]
pub(super) struct TableView<'a> {
    pub len: usize,
    pub made: u64,
    key: u32,
    cells: &'a [Word],
    flags: &'a [u8],
    history: &'a [u8],
    /// The words of its delays, and whatever follows.
    delays: &'a [u8],
}

impl<'a> View<'a> {
    fn open(model: &Compiled, stamp: u64, mut bytes: &'a [u8]) -> Result<(Clock, Self), Error> {
        let mut take = |words: usize| {
            bytes.split_off(..words * WORD).map(|bytes| bytes.as_chunks().0).ok_or(Error::DamagedSnapshot)
        };
        let header: &[Word; HEADER_WORDS] =
            take(HEADER_WORDS)?.first_chunk().ok_or(Error::DamagedSnapshot)?;
        let [_, found, step, waves, seed, ordered, next_key] = header.map(u64::from_le_bytes);
        if header[0] != MAGIC || ordered > 1 || !(1..KEY_LIMIT.into()).contains(&next_key) {
            return Err(Error::DamagedSnapshot);
        }
        if found != stamp {
            return Err(Error::ForeignSnapshot);
        }
        let heads = take(model.layout.tables.len() * TABLE_WORDS)?.as_chunks().0;
        let view = Self { heads, body: bytes };
        if view.tables(model).count() < heads.len() {
            return Err(Error::DamagedSnapshot);
        }
        Ok((Clock { step, waves, seed, ordered: ordered == 1, next_key: next_key as u32 }, view))
    }

    /// How many rows of a table are alive, how many were made, and its key.
    pub fn head(self, table: TableId) -> [u64; TABLE_WORDS] {
        self.heads[table.index()].map(u64::from_le_bytes)
    }

    /// The tables, up to the first whose head is impossible.
    pub fn tables(self, model: &Compiled) -> impl Iterator<Item = (TableId, TableView<'a>)> + Clone {
        let mut body = self.body;
        model.layout.tables.entries().map_while(move |(id, layout)| {
            let [len, made, key] = self.head(id);
            let possible = match id {
                TableId::TOP => [len, made, key] == [1, 0, 0],
                _ => len <= made && made < SERIAL_LIMIT as u64 && (1..KEY_LIMIT.into()).contains(&key),
            };
            let len = usize::try_from(len).ok().filter(|_| possible)?;
            let cells = body.split_off(..len.checked_mul(layout.columns * WORD)?)?.as_chunks().0;
            let flags = body.split_off(..len.checked_mul(layout.flag_columns)?)?;
            let history = body.split_off(..len.checked_mul(layout.history_columns)?)?;
            let delays = body;
            layout.delays.iter().try_for_each(|_| counted_words(&mut body).map(drop))?;
            Some((id, TableView { len, made, key: key as u32, cells, flags, history, delays }))
        })
    }
}

/// Takes a count and so many words.
fn counted_words<'a>(bytes: &mut &'a [u8]) -> Option<&'a [Word]> {
    let count = u64::from_le_bytes(*bytes.split_off(..WORD)?.first_chunk()?);
    Some(bytes.split_off(..usize::try_from(count).ok()?.checked_mul(WORD)?)?.as_chunks().0)
}

impl<'a> TableView<'a> {
    fn delays(mut self, layout: &TableLayout) -> impl Iterator<Item = (NodeId, &'a [Word])> {
        layout.delays.iter().map_while(move |&delay| Some((delay, counted_words(&mut self.delays)?)))
    }

    pub fn column(self, column: usize) -> &'a [Word] {
        &self.cells[column * self.len..][..self.len]
    }

    pub fn flag_column(self, column: usize) -> &'a [u8] {
        &self.flags[column * self.len..][..self.len]
    }

    fn copy_into(self, rows: &mut Rows) {
        (rows.len, rows.made, rows.key) = (self.len as u32, self.made, self.key);
        if self.len == 1 {
            for (column, &word) in self.cells.iter().enumerate() {
                *rows.cell_mut(column, 0) = i64::from_le_bytes(word);
            }
            self.flags.iter().enumerate().for_each(|(column, &byte)| rows.flag_column_mut(column)[0] = byte);
            self.history
                .iter()
                .enumerate()
                .for_each(|(column, &byte)| rows.history_column_mut(column)[0] = byte);
        } else if self.len > 1 {
            for (column, words) in self.cells.chunks_exact(self.len).enumerate() {
                let cells = rows.column_mut(column).iter_mut();
                cells.zip(words).for_each(|(cell, &word)| *cell = i64::from_le_bytes(word));
            }
            for (column, bytes) in self.flags.chunks_exact(self.len).enumerate() {
                rows.flag_column_mut(column).copy_from_slice(bytes);
            }
            for (column, bytes) in self.history.chunks_exact(self.len).enumerate() {
                rows.history_column_mut(column).copy_from_slice(bytes);
            }
        }
    }
}
