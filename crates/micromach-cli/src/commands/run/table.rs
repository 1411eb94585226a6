//! `--format table`.

use std::io::Write;

use anyhow::Result;
use micromach::{Kind, World};
use micromach_balance::Reading;
use micromach_tasks::words;

use super::formats::{Columns, Out, Printer};
use super::plan::Stage;
use crate::grid::{self, Grid};

/// So many cells wait, for their columns' widths to be known.
const HELD_CELLS: usize = 20_000;
/// A single state that is wider than this is listed downwards.
const WIDEST_STATE: usize = 100;

pub struct Table {
    out: Out,
    columns: Columns,
    header: Vec<String>,
    held: Vec<Vec<String>>,
    grid: Grid,
}

impl Table {
    pub fn new(out: Out, columns: Columns) -> Self {
        Self { out, columns, header: Vec::new(), held: Vec::new(), grid: Grid::new(0) }
    }

    /// The header comes again whenever a column has had to widen.
    fn write_held(&mut self) -> Result<()> {
        let before = self.grid.clone();
        self.grid.fit(self.held.iter().chain([&self.header]));
        if self.columns.are_for_one_state() && self.grid.width() > WIDEST_STATE {
            let cells = self.header.iter().zip(self.held.drain(..).flatten());
            let rows: Vec<_> = cells.map(|(name, cell)| vec![name.clone(), cell]).collect();
            return Ok(grid::write(&mut self.out, 1, &rows)?);
        }
        if self.grid != before {
            self.grid.write_row(&mut self.out, &self.header)?;
        }
        Ok(self.held.drain(..).try_for_each(|row| self.grid.write_row(&mut self.out, &row))?)
    }
}

impl Printer for Table {
    fn state(&mut self, world: &World, stage: &Stage) -> Result<()> {
        if self.header.is_empty() {
            self.header = self.columns.header(stage);
        }
        let cells = self.columns.cells(stage, |gauge| match gauge.read(world)? {
            _ if gauge.kind == Some(Kind::Choice) => gauge.key(world).map(Into::into),
            // An amount is shown in full, so that it can be typed in again.
            Reading::Real(real) if gauge.kind.is_none() => Some(words::rounded(real, 6)),
            reading => Some(reading.to_string()),
        });
        let cells = cells.into_iter().map(|cell| cell.unwrap_or_else(|| "-".into()));
        self.held.push([world.step_number().to_string()].into_iter().chain(cells).collect());
        if self.held.len() * self.header.len() >= HELD_CELLS { self.write_held() } else { Ok(()) }
    }

    fn finish(&mut self) -> Result<()> {
        if !self.held.is_empty() {
            self.write_held()?;
        }
        Ok(self.out.flush()?)
    }
}
