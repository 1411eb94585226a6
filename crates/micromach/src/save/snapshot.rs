//! Copies of the live rows, for rollback.
//!
//! A snapshot is a header, three words for each table, and then each table's columns of cells, of
//! flags and of history. That follows the layout, so only this version of the library can read it.

use super::portable::{Clock, KEY_LIMIT, SERIAL_LIMIT};
use super::soundness;
use crate::compile::{Compiled, TableLayout};
use crate::error::Error;
use crate::graph::{Id, TableId};
use crate::hash::{PathHash, chain};
use crate::state::Rows;
use crate::world::World;

pub(super) type Word = [u8; 8];

const MAGIC: Word = *b"\x89MMSNAP\n";
/// The magic number, the stamp, and the five fields of the clock.
const HEADER_WORDS: usize = 7;
/// How many rows are alive, how many were made, and the key.
const TABLE_WORDS: usize = 3;
const WORD: usize = size_of::<Word>();

impl World {
    /// How many bytes a snapshot takes now. It grows with the instances that are alive.
    pub fn snapshot_size(&self) -> usize {
        let tables = self.state.tables.iter().zip(&self.program.compiled().layout.tables);
        tables.fold(HEADER_WORDS * WORD, |size, (rows, layout)| {
            let row_size = layout.columns * WORD + layout.flag_columns + layout.history_columns;
            size + TABLE_WORDS * WORD + rows.len as usize * row_size
        })
    }

    /// Copies the state into `buffer` for [`World::restore`], and gives the size. It never allocates.
    ///
    /// # Errors
    /// [`Error::BufferTooSmall`].
    pub fn snapshot(&self, buffer: &mut [u8]) -> Result<usize, Error> {
        let (needed, layouts) = (self.snapshot_size(), &self.program.compiled().layout.tables);
        let mut out = Writer(buffer.get_mut(..needed).ok_or(Error::BufferTooSmall { needed })?);
        let Clock { step, waves, seed, ordered, next_key } = Clock::of(&self.state);
        let magic = u64::from_le_bytes(MAGIC);
        out.words([magic, self.stamp(), step, waves, seed, ordered.into(), next_key.into()]);
        for rows in &self.state.tables {
            out.words([rows.len.into(), rows.made, rows.key.into()]);
        }
        for (rows, layout) in self.state.tables.iter().zip(layouts) {
            out.table(rows, layout);
        }
        Ok(needed)
    }

    /// Goes back to a snapshot that was taken under the same program. Bytes after its end are ignored.
    ///
    /// Watches, reserves, the memory budget and parked state stay, and the queue of events is emptied.
    /// It allocates only if the snapshot has more instances than the reserves hold.
    ///
    /// # Errors
    /// [`Error::ForeignSnapshot`], [`Error::DamagedSnapshot`], [`Error::OverBudget`] and
    /// [`Error::OutOfMemory`]. The world is then as it was.
    pub fn restore(&mut self, snapshot: &[u8]) -> Result<(), Error> {
        let (clock, view) = View::open(self.program.compiled(), self.stamp(), snapshot)?;
        soundness::check(self.program.compiled(), view).ok_or(Error::DamagedSnapshot)?;
        if view.cost(self.program.compiled()) > self.state.budget {
            return Err(Error::OverBudget { budget: self.state.budget });
        }
        for table in self.state.tables.ids().skip(1) {
            self.reserve_rows(table, view.head(table)[0])?;
        }
        clock.set(&mut self.state);
        for (id, table) in view.tables(self.program.compiled()) {
            table.copy_into(&mut self.state.tables[id]);
        }
        self.rebase();
        self.events.clear();
        Ok(())
    }

    /// What tells one program and version of the library from another.
    fn stamp(&self) -> u64 {
        let release = const { PathHash::EMPTY.then(crate::VERSION).handle() };
        chain(chain(self.program.fingerprint(), release), crate::SIMULATION_VERSION.into())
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

    /// What its rows take from the memory budget.
    fn cost(self, model: &Compiled) -> u64 {
        let costs = model
            .layout
            .tables
            .entries()
            .map(|(id, layout)| layout.row_cost.saturating_mul(self.head(id)[0]));
        costs.fold(0, u64::saturating_add)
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
            Some((id, TableView { len, made, key: key as u32, cells, flags, history }))
        })
    }
}

impl<'a> TableView<'a> {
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
