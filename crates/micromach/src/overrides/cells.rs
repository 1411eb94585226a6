//! Finds a table's cell by its path.

use std::collections::HashMap;

use super::with_hint;
use super::written::Written;
use crate::diagnostic::{Report, suggest};
use crate::program::Program;
use crate::sheet::{Content, Sheet, word};

/// The tables of a program. Each is read when it is first needed, as a program keeps only their text.
pub(super) struct Cells<'a> {
    program: &'a Program,
    tables: HashMap<u32, Table>,
}

struct Table {
    sheet: Sheet,
    /// The row of each key, or `None` if several have it.
    rows: HashMap<String, Option<usize>>,
}

/// The source of the table that a path starts with, its name, and the rest of the path.
pub(super) fn table_of<'p>(program: &Program, path: &'p str) -> Option<(u32, &'p str, &'p str)> {
    let (name, rest) = path.split_at(path.find(['.', '[']).unwrap_or(path.len()));
    let sheets = &program.compiled().graph.sheets;
    sheets.iter().find(|(known, _)| **known == *name).map(|&(_, source)| (source, name, rest))
}

impl<'a> Cells<'a> {
    pub fn of(program: &'a Program) -> Self {
        Self { program, tables: HashMap::new() }
    }

    /// Gives nothing if the path does not start with a table's name.
    pub fn find(&mut self, path: &str) -> Option<Result<Written, String>> {
        let (source, name, rest) = table_of(self.program, path)?;
        let parts = match rest.strip_prefix('[') {
            Some(rest) => rest.split_once("]."),
            None => rest.strip_prefix('.').and_then(|rest| rest.split_once('.')),
        };
        Some(match parts {
            Some((key, column)) => self.cell(source, key.trim(), column),
            None => Err(format!("`{name}` is a table: name one cell, as in `{name}[KEY].COLUMN`")),
        })
    }

    fn cell(&mut self, source: u32, key: &str, column: &str) -> Result<Written, String> {
        let texts = self.program.texts();
        let Table { sheet, rows } = self.tables.entry(source).or_insert_with(|| {
            Table::new(Sheet::read(source, &mut Report::new(texts)).expect("the model has compiled with it"))
        });
        let file = texts.name(source);
        let key = key.parse::<i64>().map_or_else(|_| word(key), |whole| whole.to_string());
        let row = rows.get(&key).ok_or_else(|| {
            let keys = (0..sheet.len()).filter_map(|row| match &sheet.cell(row, 0).content {
                Content::Word(word) => Some(&**word),
                _ => None,
            });
            with_hint(format!("`{file}` has no row `{key}`"), suggest(&key, keys))
        })?;
        let row = row.ok_or_else(|| format!("several rows of `{file}` have the key `{key}`"))?;
        let place = sheet.column(column).ok_or_else(|| {
            let hint = suggest(column, sheet.columns.iter().map(|name| &**name));
            with_hint(format!("`{file}` has no column `{column}`"), hint)
        })?;
        let cell = sheet.cell(row, place);
        let problem = match &cell.content {
            _ if place == 0 => "is the key of its row, which cannot change".into(),
            Content::Number(value) => return Ok(Written::of_cell(texts, cell.span, *value, sheet.decimals)),
            Content::Empty => "is empty: write a number in it first".into(),
            Content::Word(word) => format!("holds the word `{word}`, not a number"),
            Content::Flawed(flaw) => format!("cannot be read: {flaw}"),
        };
        Err(format!("the cell on line {} of `{file}` {problem}", texts.position(cell.span).0))
    }
}

impl Table {
    fn new(sheet: Sheet) -> Self {
        let mut rows = HashMap::new();
        for row in 0..sheet.len() {
            let key = match &sheet.cell(row, 0).content {
                Content::Word(word) => word.to_string(),
                Content::Number(whole) => whole.to_string(),
                _ => continue,
            };
            rows.entry(key).and_modify(|only| *only = None).or_insert(Some(row));
        }
        Self { sheet, rows }
    }
}
