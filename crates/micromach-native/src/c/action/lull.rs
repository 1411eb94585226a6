//! Buyers that cannot pay stay refused while gold rises, until it reaches a price or something else changes.
//!
//! So some `auto` actions of the top level share a **lull**: what each cell held that their trials read, and for a cell
//! that the step changes and that they only compare, the range in which each comparison comes out the same. While
//! the cells fit that, no trial runs. It is checked against the cells each time, so nothing can make it stale.

use std::collections::{BTreeSet, HashSet};

use micromach::tooling::graph::{ActionId, TableId};
use micromach::tooling::ir::{Cell, Code};

use super::{Survey, Writer, agenda, trial};
use crate::c::body::{Body, put};
use crate::c::file::File;
use crate::c::number::{Number, Whole};

/// What some trials read.
#[derive(Default)]
pub struct Lull {
    fixed: BTreeSet<u32>,
    /// The range of each has two words, after the one that tells whether the lull holds.
    compared: Vec<u32>,
    /// Set if they read something else that may change in each step, so that it would never hold.
    pub is_hopeless: bool,
}

/// Hands out the words that a world keeps for lulls.
#[derive(Default)]
pub struct Lulls {
    next: usize,
    /// Takes the trials that are written only to find what they read.
    drafts: File,
}

pub fn driven_columns(code: &Code) -> HashSet<u32> {
    let column = |(table, cell)| {
        if let (TableId::TOP, Cell::Column(column)) = (table, cell) { Some(column) } else { None }
    };
    code.quiet_step().stored_cells().filter_map(column).collect()
}

impl Lulls {
    /// A line that runs these actions in order, unless their lull holds. `None` if they can have none.
    pub fn guard(&mut self, survey: &Survey<'_>, file: &mut File, actions: &[ActionId]) -> Option<String> {
        let (lull, _) = trials(survey, &mut self.drafts, actions);
        let (first, fixed) = (self.next, self.next + 1 + 2 * lull.compared.len());
        let end = fixed + lull.fixed.len();
        self.next = Some(end).filter(|&end| !lull.is_hopeless && end <= survey.code.actions.lull_words)?;
        let ranges = || lull.compared.iter().zip((first + 1..).step_by(2));

        let mut body = Body::default();
        ranges().for_each(|(_, word)| {
            put!(body, "h->lulls[{word}] = INT64_MIN, h->lulls[{}] = INT64_MAX;", word + 1)
        });
        for (trial, &id) in trials(survey, file, actions).1.iter().zip(actions) {
            put!(body, "if ({trial}(h, h->lulls + {first}, 0)) holds = 0, {}", agenda::run(id, "0"));
        }
        put!(body, "if ((h->lulls[{first}] = holds) == 0) return;");
        lull.fixed
            .iter()
            .zip(fixed..)
            .for_each(|(column, word)| put!(body, "h->lulls[{word}] = h->cells[{column}];"));
        let wake = file.define(
            "APART void",
            "wake",
            format!("(ActionHost *h) {}", body.finish(&["int holds = 1;"])),
        );

        let left =
            ranges().map(|(column, word)| format!(" || is_outside(h->lulls + {word}, h->cells[{column}])"));
        let changed = lull
            .fixed
            .iter()
            .zip(fixed..)
            .map(|(column, word)| format!(" | (h->lulls[{word}] ^ h->cells[{column}])"));
        let (left, changed): (String, String) = (left.collect(), changed.collect());
        Some(format!("if (RARELY(((h->lulls[{first}] ^ 1){changed}) != 0{left})) {wake}(h);"))
    }
}

fn trials(survey: &Survey<'_>, file: &mut File, actions: &[ActionId]) -> (Lull, Vec<String>) {
    let mut lull = Some(Lull::default());
    let names = actions.iter().map(|&id| trial::define(survey, file, id, &mut lull)).collect();
    (lull.unwrap_or_default(), names)
}

impl Writer<'_> {
    pub(super) fn lull(&mut self) -> Option<&mut Lull> {
        self.trial.as_mut()?.lull.as_mut()
    }

    /// Notes that a trial reads a cell for more than a comparison.
    pub(super) fn fix(&mut self, table: TableId, column: u32) {
        let is_steady = table == TableId::TOP && !self.survey.driven.contains(&column);
        if let Some(lull) = self.lull() {
            lull.fixed.insert(column);
            lull.is_hopeless |= !is_steady;
        }
    }

    /// Reads an amount that will only be compared with `other`, if a lull can keep a range for it.
    pub(super) fn read_to_compare(&mut self, table: TableId, column: u32, other: &Number) -> Option<Number> {
        let trial = self
            .trial
            .as_mut()
            .filter(|it| table == TableId::TOP && !it.changed.contains(&(table, column)))?;
        let lull = trial.lull.as_mut().filter(|_| self.survey.driven.contains(&column))?;
        let place = lull.compared.iter().position(|&it| it == column).unwrap_or(lull.compared.len());
        lull.compared.extend((place == lull.compared.len()).then_some(column));
        let (range, word) = (format!("lull + {}", 1 + 2 * place), format!("h->cells[{column}]"));
        Some(match other {
            Number::Exact(above, below) => {
                put!(self.body, "keep_side({range}, {word}, floor_of({above}, {below}));");
                Whole::Named(word).into()
            }
            Number::Real(real) => {
                lull.fixed.insert(column + 1);
                put!(self.body, "keep_real_side({range}, {word}, bits_of({real}));");
                Number::Real(self.body.real_of_words(word, format!("h->cells[{}]", column + 1)))
            }
        })
    }
}
