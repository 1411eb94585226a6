//! Aligned columns of text.

use std::io::{self, Write};

use micromach::tooling::number;
use micromach_balance::Reading;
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

/// As [`rounded`], for a number of any size.
pub fn rounded_reading(reading: Reading, digits: usize) -> String {
    match reading {
        Reading::Whole(whole) => whole.to_string(),
        Reading::Real(real) => rounded(real, digits),
        Reading::Wide(wide) => {
            let (mantissa, exponent) = number::big(wide).parts();
            // The mantissa may round up to 10.
            let text = format!("{mantissa:.*e}", digits - 1);
            let (mantissa, carry) = text.split_once('e').unwrap_or((&text, "0"));
            format!("{}e{}", without_zeros(mantissa), exponent + i64::from(carry == "1"))
        }
    }
}

/// A number for people: all of its whole part, and a fraction up to so many significant digits.
pub fn rounded(number: f64, digits: usize) -> String {
    if number == 0.0 {
        return "0".into();
    }
    if !(1e-4..1e19).contains(&number.abs()) {
        let text = format!("{number:.*e}", digits - 1);
        let (mantissa, exponent) = text.split_once('e').unwrap_or((&text, "0"));
        return format!("{}e{exponent}", without_zeros(mantissa));
    }
    let places = (digits as i32 - 1 - number.abs().log10().floor() as i32).max(0) as usize;
    without_zeros(&format!("{number:.places$}")).into()
}

fn without_zeros(number: &str) -> &str {
    if number.contains('.') { number.trim_end_matches('0').trim_end_matches('.') } else { number }
}

#[cfg(test)]
mod tests {
    #[test]
    fn numbers_keep_their_whole_part() {
        let texts =
            [0.0, 3.5, -2.0 / 3.0, 1200.0, 123_456.7, 0.000_012_5, 1e30].map(|it| super::rounded(it, 4));
        assert_eq!(texts, ["0", "3.5", "-0.6667", "1200", "123457", "1.25e-5", "1e30"]);
    }
}
