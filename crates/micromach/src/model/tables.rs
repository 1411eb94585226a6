//! A model's tables: their keys, and what a cell means where it is read.

use std::collections::HashMap;
use std::ops::Index;
use std::sync::Arc;

use crate::diagnostic::{Flaw, Report, Speller, flaw, report};
use crate::graph::Span;
use crate::number::{Unary, Value};
use crate::sheet::{Content, Sheet};
use crate::source::names::{self, Catalogue, TABLE_ENDINGS};
use crate::syntax::{Cell, is_name};

/// How spreadsheets in other languages save `FALSE`.
const FOREIGN_FALSES: [&str; 15] = [
    "falsch",
    "faux",
    "falso",
    "onwaar",
    "falskt",
    "falsk",
    "usann",
    "epätosi",
    "fałsz",
    "nepravda",
    "hamis",
    "yanliş",
    "ложь",
    "хибність",
    "ψευδες",
];
/// Words that people write for false. The empty one is a cell such as `-`.
const DENIALS: [&str; 7] = ["no", "n", "off", "none", "nein", "non", ""];

#[derive(Default)]
pub(super) struct Tables {
    tables: Vec<Table>,
    /// The name that the model gives each table, and its source.
    pub sources: Vec<(Arc<str>, u32)>,
    /// Made when it is first needed.
    catalogue: Option<Catalogue>,
    /// The table of each source that has been read, unless it has an error.
    by_source: HashMap<u32, Option<u32>>,
}

pub(super) struct Table {
    /// The name of its file.
    pub file: Arc<str>,
    pub sheet: Sheet,
    /// The keys are in one of these two.
    pub words: Arc<[Arc<str>]>,
    pub wholes: Arc<[i64]>,
    rows_by_word: HashMap<Arc<str>, u32>,
    /// Why it can only be looped over.
    disorder: Option<Flaw>,
}

/// What a cell holds.
#[derive(Clone, Copy)]
pub(super) enum Datum<'a> {
    Empty,
    Number(Value),
    Word(&'a str),
}

impl<'a> Datum<'a> {
    /// A string that has no word in it stands for an empty cell.
    pub fn of_string(word: &'a str) -> Self {
        if word.is_empty() { Self::Empty } else { Self::Word(word) }
    }

    pub fn equals(self, other: Self) -> bool {
        match (self, other) {
            (Self::Empty, Self::Empty) => true,
            (Self::Number(first), Self::Number(second)) => first.compare(second).is_eq(),
            (Self::Word(first), Self::Word(second)) => first == second,
            _ => false,
        }
    }

    /// The part that it adds to a path as a subscript.
    pub fn subscript(self) -> Option<String> {
        match self {
            Self::Empty => None,
            Self::Number(value) => {
                value.nearly_whole().filter(|_| value.faults.is_empty()).map(|whole| format!("[{whole}]"))
            }
            Self::Word(word) => Some(word.into()),
        }
    }

    pub fn describe(self) -> String {
        match self {
            Self::Empty => "empty".into(),
            Self::Number(value) => format!("the number {value}"),
            Self::Word(word) => format!("the word `{word}`"),
        }
    }
}

impl Tables {
    /// Reads the table whose file is named at `span`. Of several sources with that name, the last counts.
    pub fn read(
        &mut self,
        table: &Arc<str>,
        written: &str,
        span: Span,
        report: &mut Report<'_>,
    ) -> Option<u32> {
        let name = names::resolve(report.texts.name(span.source), written, TABLE_ENDINGS);
        let name = name.map_err(|message| report!(report, BadFileName, span, message)).ok()?;
        let catalogue = self.catalogue.get_or_insert_with(|| Catalogue::of(report.texts));
        let Some(&source) = catalogue.named(&name).last() else {
            report.add_missing(span, &name);
            return None;
        };
        self.sources.push((table.clone(), source));
        *self.by_source.entry(source).or_insert_with(|| {
            self.tables.push(Table::new(written.into(), Sheet::read(source, report)?, report)?);
            Some(self.tables.len() as u32 - 1)
        })
    }

    pub fn datum(&self, cell: Cell) -> Result<Datum<'_>, Flaw> {
        match &self.at(cell).content {
            Content::Empty => Ok(Datum::Empty),
            Content::Number(value) => Ok(Datum::Number(*value)),
            Content::Word(word) => Ok(Datum::Word(word)),
            Content::Flawed(message) => {
                Err(flaw!(BadCell, self.at(cell).span, format!("in {}, {message}", self.column_of(cell))))
            }
        }
    }

    pub fn number(&self, cell: Cell) -> Result<Value, Flaw> {
        match self.datum(cell)? {
            Datum::Number(value) => Ok(value),
            _ => Err(self.unfit(cell, "a number")),
        }
    }

    /// A cell as a condition. Any word is true, so one that says otherwise does not pass in silence.
    pub fn truth(&self, cell: Cell, report: &mut Report<'_>) -> Result<Value, Flaw> {
        let word = match self.datum(cell)? {
            Datum::Empty => return Ok(false.into()),
            Datum::Number(value) => return Ok(value),
            Datum::Word(word) => word,
        };
        let (span, texts, help) =
            (self.at(cell).span, report.texts, "for false, write 0 or `false`, or leave it empty");
        let message = || {
            format!("in {}, `{}` is a word, and any word is true", self.column_of(cell), texts.slice(span))
        };
        if FOREIGN_FALSES.contains(&word) {
            return Err(flaw!(BadCell, span, message(), help));
        }
        if DENIALS.contains(&word) {
            report!(report, DoubtfulCell, span, message(), help);
        }
        Ok(true.into())
    }

    /// The error of a cell that is not what the model needs.
    pub fn unfit(&self, cell: Cell, needed: &str) -> Flaw {
        let found = match self.datum(cell) {
            Ok(datum) => datum.describe(),
            Err(flaw) => return flaw,
        };
        let message =
            format!("the model needs {needed} in {}, but this cell is {found}", self.column_of(cell));
        flaw!(BadCell, self.at(cell).span, message)
    }

    /// The row of `table` whose key is in a cell of any table.
    pub fn row_named_in(&self, table: u32, cell: Cell) -> Result<u32, Flaw> {
        let row = if let Datum::Word(word) = self.datum(cell)? { self[table].row(word) } else { None };
        row.ok_or_else(|| self.unfit(cell, &format!("a key of `{}`", self[table].file)))
    }

    pub fn at(&self, cell: Cell) -> &crate::sheet::Cell {
        self[cell.table].sheet.cell(cell.row as usize, cell.column as usize)
    }

    fn column_of(&self, cell: Cell) -> String {
        column_name(&self[cell.table].sheet, cell.column as usize)
    }
}

impl Index<u32> for Tables {
    type Output = Table;

    fn index(&self, table: u32) -> &Table {
        &self.tables[table as usize]
    }
}

fn column_name(sheet: &Sheet, column: usize) -> String {
    match &*sheet.columns[column] {
        "" => "the first column".into(),
        name => format!("the column `{name}`"),
    }
}

impl Table {
    fn new(file: Arc<str>, sheet: Sheet, report: &mut Report<'_>) -> Option<Self> {
        let (mut words, mut wholes, mut rows_by_word) = (Vec::new(), Vec::<i64>::new(), HashMap::new());
        let (column, mut disorder) = (column_name(&sheet, 0), None);
        for row in 0..sheet.len() {
            let (cell, mut out_of_order) = (sheet.cell(row, 0), None);
            let problem = match &cell.content {
                Content::Word(word) if wholes.is_empty() && is_name(word) => {
                    if rows_by_word.insert(word.clone(), row as u32).is_some() {
                        out_of_order = Some(format!("the key `{word}` is repeated in {column}"));
                    }
                    words.push(word.clone());
                    None
                }
                Content::Number(value) if words.is_empty() && value.as_whole().is_some() => {
                    if wholes.last().copied() >= value.as_whole() {
                        out_of_order =
                            Some(format!("the key {value} in {column} is not above the one before it"));
                    }
                    wholes.extend(value.as_whole());
                    None
                }
                Content::Word(word) if wholes.is_empty() => {
                    Some(format!("`{word}` does not start with a letter"))
                }
                Content::Word(word) => Some(format!("`{word}` is a word among numbers")),
                Content::Number(value) if words.is_empty() => {
                    Some(format!("{value} is not a whole number of 64 bits"))
                }
                Content::Number(value) => Some(format!("{value} is a number among words")),
                Content::Empty => Some("this row has none".into()),
                Content::Flawed(message) => Some(message.clone()),
            };
            if let Some(problem) = problem {
                let help = "the keys are all names or all whole numbers";
                report!(report, BadKey, cell.span, format!("{column} holds the keys, but {problem}"), help);
            }
            let help = "in a table that is looked up or chosen from, the keys differ, and numbers ascend";
            disorder = disorder.or_else(|| Some(flaw!(BadKey, cell.span, out_of_order?, help)));
        }
        let is_sound = words.len() + wholes.len() == sheet.len();
        is_sound.then(|| Self {
            file,
            sheet,
            words: words.into(),
            wholes: wholes.into(),
            rows_by_word,
            disorder,
        })
    }

    pub fn len(&self) -> u32 {
        self.sheet.len() as u32
    }

    /// Whether its rows can be told by their keys.
    pub fn check_keys(&self) -> Result<(), Flaw> {
        self.disorder.clone().map_or(Ok(()), Err)
    }

    pub fn row(&self, word: &str) -> Option<u32> {
        self.rows_by_word.get(word).copied()
    }

    /// Like [`Self::row`], for a word that the model has at `span`.
    pub fn needed_row(&self, word: &str, span: Span, speller: &mut Speller) -> Result<u32, Flaw> {
        self.row(word).ok_or_else(|| {
            let help = speller.suggest(word, self.words.iter().map(|key| &**key));
            flaw!(UnknownRow, span, format!("`{}` has no row `{word}`", self.file), help)
        })
    }

    /// The row with the greatest key that is not above this one.
    pub fn row_up_to(&self, key: Value) -> Option<u32> {
        let floor = key.unary(Unary::Floor).cut_wide();
        let rows = self.wholes.partition_point(|&other| i128::from(other) <= floor) as u32;
        rows.checked_sub(1).filter(|_| key.faults.is_empty())
    }

    /// The error of a number as the key of a table of words.
    pub fn check_number_key(&self, span: Span) -> Result<(), Flaw> {
        let Some(example) = self.words.first() else { return Ok(()) };
        let message =
            format!("the keys of `{}` are words such as `{example}`, but this is a number", self.file);
        Err(flaw!(WrongValue, span, message))
    }

    pub fn find_column(&self, name: &str) -> Option<u32> {
        self.sheet.column(name).map(|column| column as u32)
    }

    pub fn column(&self, name: &str, span: Span, speller: &mut Speller) -> Result<u32, Flaw> {
        self.find_column(name).ok_or_else(|| {
            let columns =
                || self.sheet.columns.iter().map(|column| &**column).filter(|column| !column.is_empty());
            let help = (speller.suggest(name, columns())).unwrap_or_else(|| {
                format!("its columns are {}", columns().take(40).collect::<Vec<_>>().join(", ")).into()
            });
            flaw!(UnknownColumn, span, format!("`{}` has no column `{name}`", self.file), help)
        })
    }
}
