//! Splits a table's text into rows of trimmed cells.

use csv_core::{ReadFieldResult, Reader, ReaderBuilder};

use crate::graph::Span;

/// A row with at least one filled cell.
pub(super) struct Record {
    pub(super) span: Span,
    pub(super) filled: Vec<Field>,
    /// How many cells it has, empty ones included.
    width: usize,
    /// The first quote in it that opens a cell and does not close it.
    pub(super) unclosed: Option<Span>,
}

pub(super) struct Field {
    /// Its place in the row, from 0.
    pub(super) place: usize,
    pub(super) span: Span,
    pub(super) text: Box<str>,
}

impl Record {
    pub(super) fn is_wider_than(&self, header: &Self) -> bool {
        self.filled.last().is_some_and(|field| field.place >= header.width)
    }
}

/// The separator that first gives a row two filled cells.
pub(super) fn separator(text: &str) -> u8 {
    let mut best: Option<(u32, u8)> = None;
    let present = || b"\t;,".iter().copied().filter(|separator| text.as_bytes().contains(separator));
    for separator in present() {
        let is_earlier = |record: &Record| best.is_none_or(|(start, _)| record.span.start < start);
        // A spreadsheet pads a title with its separator, so `Prices, in gold;;` is no header.
        let is_title = |record: &Record| {
            best.is_some_and(|(_, other)| text.as_bytes()[record.span.end as usize - 1] == other)
        };
        let mut earlier = Records::new(0, text, separator).take_while(is_earlier);
        if let Some(record) = earlier.find(|record| record.filled.len() > 1 && !is_title(record)) {
            best = Some((record.span.start, separator));
        }
    }
    best.map(|(_, separator)| separator).or_else(|| present().next()).unwrap_or(b',')
}

/// The rows of a text that are not wholly empty.
pub(super) struct Records<'a> {
    source: u32,
    text: &'a str,
    at: usize,
    reader: Reader,
    unquoted: Vec<u8>,
}

impl<'a> Records<'a> {
    pub(super) fn new(source: u32, text: &'a str, separator: u8) -> Self {
        let reader = ReaderBuilder::new().delimiter(separator).build();
        Self { source, text, at: 0, reader, unquoted: vec![0; text.len() + 1] }
    }

    fn span(&self, start: usize, end: usize) -> Span {
        Span { source: self.source, start: start as u32, end: end as u32 }
    }

    fn skip(&mut self, byte: u8) {
        self.at += self.text.as_bytes()[self.at..].iter().take_while(|&&next| next == byte).count();
    }

    /// Reads a row, which may be empty.
    fn record(&mut self) -> Record {
        let start = self.at;
        let mut record = Record { span: Span::default(), filled: Vec::new(), width: 0, unclosed: None };
        loop {
            let from = self.at;
            let input = &self.text.as_bytes()[from..];
            // The reader takes a quote after a space for a plain character, but people type `a, "b, c"`.
            let spaces = input.iter().take_while(|&&byte| byte == b' ').count();
            let is_quoted = input.get(spaces) == Some(&b'"');
            let skipped = if is_quoted { spaces } else { 0 };
            let (result, read, written) = self.reader.read_field(&input[skipped..], &mut self.unquoted);
            self.at += skipped + read;
            let (end, is_last) = match result {
                ReadFieldResult::Field { record_end } if read > 0 => (self.at - 1, record_end),
                _ => (self.at, true),
            };

            let raw = self.text[from..end].trim_start();
            let from = end - raw.len();
            if is_quoted && raw.matches('"').count() % 2 == 1 {
                record.unclosed.get_or_insert(self.span(from, from + 1));
            }
            let text = String::from_utf8_lossy(&self.unquoted[..written]);
            let text =
                text.trim_matches(|it: char| it.is_whitespace() || matches!(it, '\u{200b}' | '\u{feff}'));
            if !text.is_empty() {
                let span = self.span(from, from + raw.trim_end().len());
                record.filled.push(Field { place: record.width, span, text: text.into() });
            }
            record.width += 1;
            if is_last {
                return Record { span: self.span(start, end), ..record };
            }
        }
    }
}

impl Iterator for Records<'_> {
    type Item = Record;

    fn next(&mut self) -> Option<Record> {
        loop {
            self.skip(b'\n');
            if self.at == self.text.len() {
                return None;
            }
            let record = self.record();
            if !record.filled.is_empty() {
                return Some(record);
            }
        }
    }
}
