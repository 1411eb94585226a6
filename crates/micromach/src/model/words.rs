//! Words and cells that depend on the state: choices, and rows that are looked up by a key that changes.

use std::collections::HashMap;
use std::sync::Arc;

use super::builder::Builder;
use super::lower::Term;
use super::tables::Datum;
use crate::diagnostic::{Flaw, flaw, report};
use crate::graph::{Expr, ExprId, Lookup, LookupId, Span};
use crate::hash::Map;
use crate::number::{Binary, Value};
use crate::syntax::{Cell, Symbol};

/// An index into [`Catalogue::series`].
pub(super) type SeriesId = usize;

/// The cells that a key chooses among.
struct Series {
    source: Source,
    table: u32,
    keys: Arc<[i64]>,
    /// One for each key; `None` where an empty cell led to no row.
    cells: Vec<Option<Cell>>,
    is_numeric: bool,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Source {
    /// A table's rows, by their places.
    Choice(u32),
    /// A table's rows, by their keys, which are numbers.
    Keyed(u32),
    /// The rows of a table that the words of another series name.
    Rows(SeriesId, u32),
    Column(SeriesId, u32),
}

/// The number that a lookup gives for each cell of a series.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Reading {
    Number,
    Truth,
    /// One that only equal cells share.
    Identity,
    /// Its place in the series.
    Place,
    /// The place of its row in its table.
    Row,
    /// The place of the row that it names in this table, or -1.
    RowIn(u32),
}

/// Every series and lookup is made once, however many expressions use it.
#[derive(Default)]
pub(super) struct Catalogue {
    series: Vec<Series>,
    by_source: Map<Source, Result<SeriesId, Flaw>>,
    lookups: Map<(SeriesId, Reading), Result<LookupId, Flaw>>,
    identities: HashMap<String, i64>,
}

pub(super) fn not_a_row(span: Span) -> Flaw {
    flaw!(WrongValue, span, "`index` takes a row of a table, or a choice")
}

impl Catalogue {
    fn identity(&mut self, datum: Datum<'_>) -> i64 {
        let text = match datum {
            Datum::Empty => String::new(),
            Datum::Number(value) => format!("#{value:?}"),
            Datum::Word(word) => word.into(),
        };
        let next = self.identities.len() as i64;
        *self.identities.entry(text).or_insert(next)
    }

    fn has_rows(&self, series: SeriesId) -> bool {
        !matches!(self.series[series].source, Source::Column(..))
    }

    /// The table of a series that is just a choice, whose key is thus the place of its row.
    pub fn choice_table(&self, series: SeriesId) -> Option<u32> {
        if let Source::Choice(table) = self.series[series].source { Some(table) } else { None }
    }
}

impl<'b> Builder<'b, '_> {
    /// A choice among the rows of a table, from the place of its row.
    pub(super) fn choice(&mut self, place: ExprId, table: u32) -> Result<Term, Flaw> {
        Ok(Term::Chosen(place, self.series(Source::Choice(table))?))
    }

    fn series(&mut self, source: Source) -> Result<SeriesId, Flaw> {
        if let Some(known) = self.catalogue.by_source.get(&source) {
            return known.clone();
        }
        let made = self.make_series(source).map(|series| {
            self.catalogue.series.push(series);
            self.catalogue.series.len() - 1
        });
        self.catalogue.by_source.insert(source, made.clone());
        made
    }

    fn make_series(&self, source: Source) -> Result<Series, Flaw> {
        let (tables, all) = (self.outline.tables, &self.catalogue.series);
        let rows =
            |table: u32| (0..tables[table].len()).map(|row| Some(Cell { table, row, column: 0 })).collect();
        let (table, keys, cells): (_, _, Vec<_>) = match source {
            Source::Choice(table) => (table, (0..tables[table].len().into()).collect(), rows(table)),
            Source::Keyed(table) => (table, tables[table].wholes.clone(), rows(table)),
            Source::Rows(words, table) => {
                let row = |cell: &Option<Cell>| match cell
                    .filter(|&cell| !matches!(tables.datum(cell), Ok(Datum::Empty)))
                {
                    Some(cell) => Ok(Some(Cell { table, row: tables.row_named_in(table, cell)?, column: 0 })),
                    None => Ok(None),
                };
                (
                    table,
                    all[words].keys.clone(),
                    all[words].cells.iter().map(row).collect::<Result<_, Flaw>>()?,
                )
            }
            Source::Column(rows, column) => {
                let cells = all[rows].cells.iter().map(|row| row.map(|row| Cell { column, ..row }));
                (all[rows].table, all[rows].keys.clone(), cells.collect())
            }
        };
        let is_numeric =
            cells.iter().flatten().all(|&cell| matches!(tables.datum(cell), Ok(Datum::Number(_))));
        Ok(Series { source, table, keys, cells, is_numeric })
    }

    pub(super) fn look_up(
        &mut self,
        key: ExprId,
        series: SeriesId,
        reading: Reading,
    ) -> Result<ExprId, Flaw> {
        if let Some(table) = self.catalogue.choice_table(series)
            && [Reading::Place, Reading::Row, Reading::RowIn(table)].contains(&reading)
        {
            return Ok(key);
        }
        let known = self.catalogue.lookups.get(&(series, reading)).cloned();
        let lookup = known.unwrap_or_else(|| self.make_lookup(series, reading));
        self.catalogue.lookups.insert((series, reading), lookup.clone());
        Ok(self.graph.exprs.push(Expr::Lookup(lookup?, key)))
    }

    fn make_lookup(&mut self, series: SeriesId, reading: Reading) -> Result<LookupId, Flaw> {
        let (tables, mut values) = (self.outline.tables, Vec::new());
        for place in 0..self.catalogue.series[series].cells.len() {
            values.push(match (reading, self.catalogue.series[series].cells[place]) {
                (Reading::Place, _) => (place as i64).into(),
                (_, None) => Value::undefined(),
                (Reading::Number, Some(cell)) => tables.number(cell)?,
                (Reading::Truth, Some(cell)) => tables.truth(cell, self.report)?,
                (Reading::Identity, Some(cell)) => self.catalogue.identity(tables.datum(cell)?).into(),
                (Reading::Row, Some(cell)) => i64::from(cell.row).into(),
                (Reading::RowIn(table), Some(cell)) => self.place_of(tables.datum(cell)?, table).into(),
            });
        }
        let keys = self.catalogue.series[series].keys[..].into();
        Ok(self.graph.exprs.lookups.push(Lookup { keys, values: values.into() }))
    }

    fn place_of(&self, datum: Datum<'_>, table: u32) -> i64 {
        let Datum::Word(word) = datum else { return -1 };
        self.outline.tables[table].row(word).map_or(-1, i64::from)
    }

    fn datum(&self, term: Term) -> Option<Result<Datum<'b>, Flaw>> {
        match term {
            Term::Word(word) => Some(Ok(Datum::of_string(self.tree.words.text(word)))),
            Term::Cell(cell) | Term::Row(cell) => Some(self.outline.tables.datum(cell)),
            _ => None,
        }
    }

    pub(super) fn as_number(&mut self, term: Term, span: Span) -> Result<ExprId, Flaw> {
        let (path, catalogue) = (self.written(span), &self.catalogue);
        match term {
            Term::Number(id) => Ok(id),
            Term::Unknown => Ok(self.zero),
            Term::Cell(cell) | Term::Row(cell) => {
                Ok(self.graph.exprs.push_constant(self.outline.tables.number(cell)?))
            }
            Term::Chosen(_, series) if catalogue.has_rows(series) && !catalogue.series[series].is_numeric => {
                Err(flaw!(
                    WrongValue,
                    span,
                    format!("a number is needed here, but `{path}` is a row of a table"),
                    "compare it with `==`, read one of its columns, or take its place with `index(…)`"
                ))
            }
            Term::Chosen(key, series) => self.look_up(key, series, Reading::Number),
            Term::Word(_) => Err(flaw!(WrongValue, span, "a number is needed here, but this is a word")),
            Term::Instance(..) => {
                let message = format!("a number is needed here, but `{path}` is an instance");
                Err(flaw!(
                    WrongValue,
                    span,
                    message,
                    "read one of its members, or compare it with another by `==`"
                ))
            }
        }
    }

    pub(super) fn as_truth(&mut self, term: Term, span: Span) -> Result<ExprId, Flaw> {
        match term {
            Term::Cell(cell) | Term::Row(cell) => {
                Ok(self.graph.exprs.push_constant(self.outline.tables.truth(cell, self.report)?))
            }
            Term::Chosen(key, series) if !self.catalogue.series[series].is_numeric => {
                self.look_up(key, series, Reading::Truth)
            }
            _ => self.as_number(term, span),
        }
    }

    /// The place in `table` of the row that a word names, or -1.
    pub(super) fn as_place(&mut self, term: Term, table: u32, span: Span) -> Result<ExprId, Flaw> {
        match (term, self.datum(term).transpose()?) {
            (Term::Unknown, _) => Ok(self.zero),
            (Term::Chosen(key, series), _) => self.look_up(key, series, Reading::RowIn(table)),
            (_, Some(datum)) => {
                let (place, rows) = (self.place_of(datum, table), &self.outline.tables[table]);
                if let (Term::Word(_), Datum::Word(word), ..0) = (term, datum, place) {
                    let message = format!("`{}` has no row `{word}`, so the choice is never that", rows.file);
                    report!(self.report, NoSuchKey, span, message, {
                        self.report.speller.suggest(word, rows.words.iter().map(|key| &**key))
                    });
                }
                Ok(self.graph.exprs.push(Expr::Whole(place)))
            }
            _ => Err(flaw!(
                WrongValue,
                span,
                "a choice is set to a word",
                "write a row, a cell, a choice or a key in quotes"
            )),
        }
    }

    pub(super) fn index_of(&mut self, term: Term, span: Span) -> Result<ExprId, Flaw> {
        match term {
            Term::Unknown => Ok(self.zero),
            Term::Row(cell) => Ok(self.graph.exprs.push(Expr::Whole(cell.row.into()))),
            Term::Chosen(key, series) if self.catalogue.has_rows(series) => {
                self.look_up(key, series, Reading::Row)
            }
            _ => Err(not_a_row(span)),
        }
    }

    /// `table[key]`, for a key that was not known before the instances were.
    pub(super) fn row(&mut self, table: u32, key: Term, span: Span) -> Result<Term, Flaw> {
        let rows = &self.outline.tables[table];
        let number = match key {
            Term::Unknown => return Ok(key),
            Term::Chosen(key, words) if !rows.words.is_empty() => {
                return Ok(Term::Chosen(key, self.series(Source::Rows(words, table))?));
            }
            _ => rows.check_number_key(span).and_then(|()| self.as_number(key, span))?,
        };
        Ok(match self.graph.exprs.constant(number).and_then(|key| rows.row_up_to(key)) {
            Some(row) => Term::Row(Cell { table, row, column: 0 }),
            None => Term::Chosen(number, self.series(Source::Keyed(table))?),
        })
    }

    pub(super) fn column(&mut self, row: Term, name: Symbol, span: Span) -> Result<Term, Flaw> {
        let (tables, word) = (self.outline.tables, self.tree.words.text(name));
        Ok(match row {
            Term::Row(cell) => Term::Cell(Cell {
                column: tables[cell.table].column(word, span, &mut self.report.speller)?,
                ..cell
            }),
            Term::Chosen(key, rows) => {
                let column =
                    tables[self.catalogue.series[rows].table].column(word, span, &mut self.report.speller)?;
                Term::Chosen(key, self.series(Source::Column(rows, column))?)
            }
            _ => Term::Unknown,
        })
    }

    /// `==` or `!=`.
    pub(super) fn compare(
        &mut self,
        op: Binary,
        left: (Term, Span),
        right: (Term, Span),
    ) -> Result<ExprId, Flaw> {
        let (first, second) = match (left.0, right.0) {
            (Term::Unknown, _) | (_, Term::Unknown) => return Ok(self.zero),
            (Term::Instance(first, table), Term::Instance(second, other)) if table == other => {
                (first, second)
            }
            (Term::Instance(first, _), Term::Instance(second, _)) => {
                // Instances of two pools are never the same, and no row has a negative index.
                (
                    self.graph.exprs.push(Expr::Binary(Binary::Add, first, second)),
                    self.graph.exprs.push(Expr::Whole(-1)),
                )
            }
            (Term::Chosen(key, series), other) | (other, Term::Chosen(key, series))
                if self.are_words(series, other)? =>
            {
                let span = if matches!(left.0, Term::Chosen(..)) { right.1 } else { left.1 };
                self.word_pair(key, series, other, span)?
            }
            (first, second) => match [first, second].map(|term| self.datum(term).and_then(Result::ok)) {
                [Some(first), Some(second)] => {
                    (self.graph.exprs.push_constant(first.equals(second).into()), self.one)
                }
                [Some(Datum::Empty), _] => (self.as_number(second, right.1).map(|_| self.zero)?, self.one),
                [_, Some(Datum::Empty)] => (self.as_number(first, left.1).map(|_| self.zero)?, self.one),
                _ => (self.as_number(first, left.1)?, self.as_number(second, right.1)?),
            },
        };
        Ok(self.graph.exprs.push(Expr::Binary(op, first, second)))
    }

    /// Whether a series and another operand are compared as words, rather than as numbers.
    fn are_words(&self, series: SeriesId, other: Term) -> Result<bool, Flaw> {
        let is_numeric = |series: SeriesId| self.catalogue.series[series].is_numeric;
        Ok(match (other, self.datum(other).transpose()?) {
            (Term::Chosen(_, other), _) => !is_numeric(series) || !is_numeric(other),
            (_, Some(Datum::Number(_))) => !is_numeric(series),
            (_, datum) => datum.is_some(),
        })
    }

    /// Two numbers that are equal just if the words are.
    fn word_pair(
        &mut self,
        key: ExprId,
        series: SeriesId,
        other: Term,
        span: Span,
    ) -> Result<(ExprId, ExprId), Flaw> {
        if let Some(table) = self.catalogue.choice_table(series) {
            return Ok((key, self.as_place(other, table, span)?));
        }
        let second = match (other, self.datum(other).transpose()?) {
            (Term::Chosen(key, series), _) => self.look_up(key, series, Reading::Identity)?,
            (_, datum) => {
                self.graph.exprs.push(Expr::Whole(self.catalogue.identity(datum.unwrap_or(Datum::Empty))))
            }
        };
        Ok((self.look_up(key, series, Reading::Identity)?, second))
    }

    /// The subscript that each cell of a series makes, if any family has it.
    pub(super) fn subscripts_of(&self, series: SeriesId) -> Result<Vec<Option<Symbol>>, Flaw> {
        let subscript = |cell: &Option<Cell>| {
            let datum = cell.map(|cell| self.outline.tables.datum(cell)).transpose()?;
            Ok(datum.and_then(Datum::subscript).and_then(|text| self.tree.words.find(&text)))
        };
        self.catalogue.series[series].cells.iter().map(subscript).collect()
    }
}
