//! Aligned columns of text.

use std::io::{self, Write};

use unicode_width::UnicodeWidthStr;

const GAP: usize = 2;

/// The widths of columns. The first few hold names and lean left; the rest hold numbers.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Grid {
    names: usize,
    widths: Vec<usize>,
}

/// Writes rows of which the first `names` columns lean left.
pub fn write(out: &mut impl Write, names: usize, rows: &[Vec<String>]) -> io::Result<()> {
    let mut grid = Grid::new(names);
    grid.fit(rows);
    rows.iter().try_for_each(|row| grid.write_row(out, row))
}

impl Grid {
    pub fn new(names: usize) -> Self {
        Self { names, widths: Vec::new() }
    }

    /// Widens the columns to hold these rows.
    pub fn fit<'a>(&mut self, rows: impl IntoIterator<Item = &'a Vec<String>>) {
        for row in rows {
            self.widths.resize(self.widths.len().max(row.len()), 0);
            self.widths.iter_mut().zip(row).for_each(|(width, cell)| *width = cell.width().max(*width));
        }
    }

    pub fn width(&self) -> usize {
        self.widths.iter().map(|width| width + GAP).sum::<usize>().saturating_sub(GAP)
    }

    pub fn write_row(&self, out: &mut impl Write, row: &[String]) -> io::Result<()> {
        let mut line = String::new();
        for (column, (cell, width)) in row.iter().zip(&self.widths).enumerate() {
            let padding = width.saturating_sub(cell.width());
            let before = if column < self.names { 0 } else { padding };
            line.extend(std::iter::repeat_n(' ', before));
            line += cell;
            line.extend(std::iter::repeat_n(' ', padding - before + GAP));
        }
        writeln!(out, "{}", line.trim_end())
    }
}
