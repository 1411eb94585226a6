//! Reads a table from a CSV or TSV file, as a spreadsheet saves it.

mod content;
mod records;
#[cfg(test)]
mod tests;

use std::sync::Arc;

use crate::diagnostic::{Report, report};
use crate::graph::Span;
use crate::hash::Map;
pub(crate) use content::{Content, Decimals, word};
use content::{Notation, is_numeral};
use records::{Field, Record, Records};

/// A table without its title, its empty rows and its empty columns.
#[derive(Debug)]
pub(crate) struct Sheet {
    /// The header's words. The first column holds the keys, and is the only one that may have no name.
    pub(crate) columns: Vec<Arc<str>>,
    /// Where each of them is written.
    pub(crate) headers: Vec<Span>,
    pub(crate) decimals: Decimals,
    places: Map<Arc<str>, usize>,
    rows: Vec<Row>,
}

#[derive(Debug)]
pub(crate) struct Cell {
    /// The cell's text. An empty cell has the span of its row.
    pub(crate) span: Span,
    pub(crate) content: Content,
}

/// Only filled cells are kept, so a wide header over short rows costs nothing.
#[derive(Debug)]
struct Row {
    filled: Box<[(usize, Cell)]>,
    empty: Cell,
}

impl Sheet {
    /// Reads one of the report's texts, and reports what is wrong with the file as a whole.
    pub(crate) fn read(source: u32, report: &mut Report) -> Option<Self> {
        let texts = report.texts;
        let (name, text) = (texts.name(source), texts.text(source));
        let start = Span { source, start: 0, end: 0 };
        if let Some((what, help)) = other_format(text) {
            report!(report, NotATable, start, format!("`{name}` {what}"), help);
            return None;
        }
        let separator = records::separator(text);
        let records: Vec<_> = Records::new(source, text, separator).collect();
        if let Some(span) = records.iter().find_map(|record| record.unclosed) {
            let help = "end the cell with `\"`, and write a quote inside it as `\"\"`";
            report!(report, Unclosed, span, "this quote is never closed", help);
            return None;
        }
        let title = records.iter().position(|record| record.filled.len() > 1).unwrap_or(0);
        let Some((header, body)) = records[title..].split_first() else {
            let help = "the first row names the columns, and the first column holds each row's key";
            report!(report, NotATable, start, format!("`{name}` is empty, so it has no header"), help);
            return None;
        };

        let first = records[title..].iter().map(|record| record.filled[0].place).min()?;
        let (mut sheet, kept) = Self::with_header(header, first, report)?;
        let cells = body.iter().flat_map(|record| &record.filled).map(|field| &*field.text);
        let notation = Notation::of(cells.clone(), separator, texts.is_damaged(source));
        sheet.decimals = notation.decimals(cells);
        if let Some((field, whole)) = (body.iter().flat_map(|record| &record.filled))
            .filter(|field| kept.binary_search(&field.place).is_ok())
            .find_map(|field| Some((field, notation.other_reading(&field.text)?)))
        {
            let message = format!("`{}` is read as a fraction, but may be meant as {whole}", field.text);
            let help = "save it without a thousands separator, or with another number of decimals";
            report!(report, DoubtfulCell, field.span, message, help);
        }
        sheet.rows.extend(body.iter().map(|record| {
            let shift = (separator == b',' && record.is_wider_than(header)).then(|| shift(record)).flatten();
            let cell = |field: &Field| {
                let content = match &shift {
                    Some((first, cause)) if field.place >= *first => {
                        Content::Flawed(format!("this row is longer than the header, so {cause}"))
                    }
                    _ => notation.read(&field.text),
                };
                Cell { span: field.span, content }
            };
            let filled = record.filled.iter();
            let filled =
                filled.filter_map(|field| Some((kept.binary_search(&field.place).ok()?, cell(field))));
            Row { filled: filled.collect(), empty: Cell { span: record.span, content: Content::Empty } }
        }));
        Some(sheet)
    }

    /// A sheet with no rows, and the place in the file of each column. The keys are at `first`.
    fn with_header(header: &Record, first: usize, report: &mut Report) -> Option<(Self, Vec<usize>)> {
        let (columns, headers, places, rows) = Default::default();
        let mut sheet = Self { columns, headers, decimals: Decimals::Point, places, rows };
        let (mut kept, mut is_sound) = (Vec::new(), true);
        if header.filled[0].place != first {
            sheet.columns.push("".into());
            sheet.headers.push(header.span);
            kept.push(first);
        }
        for field in &header.filled {
            let name: Arc<str> = word(&field.text).into();
            if report.texts.is_damaged(field.span.source) && field.text.contains(char::REPLACEMENT_CHARACTER)
            {
                let message = "the name of this column has bytes that are not UTF-8";
                report!(report, StrayCharacter, field.span, message, "save the file as UTF-8");
                is_sound = false;
            } else if sheet.places.contains_key(&name) {
                let help = "rename one: capitals, spaces and signs do not tell columns apart";
                report!(report, RepeatedColumn, field.span, format!("two columns are named `{name}`"), help);
                is_sound = false;
            } else if !name.is_empty() || field.place == first {
                sheet.places.insert(name.clone(), kept.len());
                sheet.columns.push(name);
                sheet.headers.push(field.span);
                kept.push(field.place);
            }
        }
        is_sound.then_some((sheet, kept))
    }

    /// The place of the column with this name, in any case.
    pub(crate) fn column(&self, name: &str) -> Option<usize> {
        self.places.get(name).or_else(|| self.places.get(&*word(name))).copied()
    }

    /// How many rows there are below the header.
    pub(crate) fn len(&self) -> usize {
        self.rows.len()
    }

    pub(crate) fn cell(&self, row: usize, column: usize) -> &Cell {
        let Row { filled, empty } = &self.rows[row];
        filled.binary_search_by_key(&column, |(column, _)| *column).map_or(empty, |at| &filled[at].1)
    }
}

/// What a file is if it is plainly no CSV, and what to do about it.
fn other_format(text: &str) -> Option<(&'static str, &'static str)> {
    // These are the first bytes of .xlsx and .ods, of .xls once decoded, and of the XML formats.
    let workbooks = ["PK\u{3}\u{4}", "\u{fffd}\u{fffd}\u{11}\u{871}\u{1a}", "<?xml"];
    if workbooks.iter().any(|start| text.starts_with(start)) {
        return Some(("is a workbook, not a CSV file", "export the sheet as CSV: renaming it is not enough"));
    }
    text.contains('\0').then_some(("is not text, or is UTF-16 without a mark", "save it as CSV in UTF-8"))
}

/// The first place from which a stray comma may have moved the cells of a row that is too long, and why.
/// Without any sign of that, what stands beyond the header is a note.
fn shift(record: &Record) -> Option<(usize, String)> {
    let digits = |text: &str| text.bytes().take_while(u8::is_ascii_digit).count();
    let halves = record.filled[1..].windows(2).filter_map(<[Field]>::first_chunk).find(|[left, right]| {
        let whole = left.text.trim_start_matches(['-', '+']);
        let is_thousands = (1..=3).contains(&whole.len()) && digits(&right.text) == 3;
        left.span.end + 1 == right.span.start && digits(whole) == whole.len() && is_thousands
    });
    if let Some([left, right]) = halves {
        let cause = format!("`{0},{1}` may be one number: write `{0}{1}`", left.text, right.text);
        return Some((left.place, cause));
    }
    let cause = "a comma may have split a cell: write decimals with a point, and put text in quotes";
    is_numeral(&record.filled.last()?.text).then(|| (record.filled[0].place + 1, cause.into()))
}
