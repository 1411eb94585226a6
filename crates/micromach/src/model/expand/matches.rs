//! Finds the rows for `for i in inputs if i.recipe == r` without reading them all, as such a loop
//! often stands in another over as many rows.

use std::collections::HashMap;
use std::ops::Range;

use super::Expander;
use super::terms::{Known, operand_count};
use crate::hash::Map;
use crate::model::tables::Datum;
use crate::number::Binary;
use crate::syntax::{Cell, Loop, Name, Op};

#[derive(Default)]
pub(super) struct Matches {
    /// Runs of rows that are the same in some column, each in the order of the file.
    pub rows: Vec<u32>,
    /// By table and column. There is none if a cell has an error.
    indices: Map<(u32, u32), Option<Index>>,
}

struct Index {
    /// By the subscript that the cell would make.
    runs: HashMap<String, Range<u32>>,
    has_words: bool,
}

impl Expander<'_, '_> {
    /// A run of [`Matches::rows`] that has all the rows for which the loop's condition can be true.
    pub(super) fn candidates(&mut self, each: &Loop, table: u32) -> Option<Range<u32>> {
        let [(left, _), (right, _), (Op::Binary(Binary::Equal), _), ref rest @ ..] =
            *self.written.ops(each.filter?)
        else {
            return None;
        };
        // The comparison must be the whole condition, or the first of a chain of `&&`.
        rest.iter()
            .try_fold(0, |above, &(op, _)| match op {
                Op::FoldStart { .. } => Some(above),
                Op::And if above == 1 => Some(0),
                _ => usize::checked_sub(above, operand_count(op)).map(|left| left + 1),
            })
            .filter(|&above| above == 0)?;
        let (column, other) = [(left, right), (right, left)]
            .into_iter()
            .find_map(|(own, other)| Some((self.column_read(each, table, own)?, other)))?;
        let (datum, is_number) = match self.value_outside(each, other)? {
            Known::Unknown if self.tasks.is_provisional() => return Some(0..0),
            Known::Number(value) => (Datum::Number(value), true),
            Known::Word(word) => (Datum::of_string(self.tree.words.text(word)), false),
            Known::Cell(cell) | Known::Row(cell) => (self.tables.datum(cell).ok()?, false),
            _ => return None,
        };
        let wanted = datum.subscript()?;
        // A word beside a number is an error, which reading every row will report.
        let index = self.index(table, column).filter(|index| !(is_number && index.has_words))?;
        Some(index.runs.get(&wanted).cloned().unwrap_or_default())
    }

    /// The column of the loop's row that an operand reads.
    fn column_read(&self, each: &Loop, table: u32, op: Op) -> Option<u32> {
        match self.plain_names(op)? {
            [row] if row.symbol == each.name.symbol => Some(0),
            [row, column] if row.symbol == each.name.symbol => {
                self.tables[table].find_column(self.written.word(*column))
            }
            _ => None,
        }
    }

    fn plain_names(&self, op: Op) -> Option<&[Name]> {
        let Op::Read(path) = op else { return None };
        Some(self.written.segments(path))
            .filter(|names| names.iter().all(|&it| self.written.subscripts(it).is_empty()))
    }

    /// What an operand gives, if that plainly does not depend on the loop's row.
    fn value_outside(&mut self, each: &Loop, op: Op) -> Option<Known> {
        match op {
            Op::Whole(whole) => Some(Known::Number(whole.into())),
            Op::Word(word) => Some(Known::Word(word)),
            Op::Read(path) if self.plain_names(op)?[0].symbol != each.name.symbol => {
                let (start, term) = (self.ops.len(), self.read(path));
                self.ops.truncate(start);
                Some(term.map_or(Known::Unknown, |term| term.known))
            }
            _ => None,
        }
    }

    fn index(&mut self, table: u32, column: u32) -> Option<&Index> {
        let (tables, Matches { rows, indices }) = (self.tables, &mut self.matches);
        let make = || {
            let (mut keyed, mut index) = (Vec::new(), Index { runs: HashMap::new(), has_words: false });
            for row in 0..tables[table].len() {
                let datum = tables.datum(Cell { table, row, column }).ok()?;
                index.has_words |= matches!(datum, Datum::Word(_));
                keyed.extend(datum.subscript().map(|key| (key, row)));
            }
            keyed.sort_unstable();
            for (key, row) in keyed {
                let place = rows.len() as u32;
                index.runs.entry(key).or_insert(place..place).end += 1;
                rows.push(row);
            }
            Some(index)
        };
        indices.entry((table, column)).or_insert_with(make).as_ref()
    }
}
