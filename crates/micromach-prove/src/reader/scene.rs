//! What is known on one way through a turn or an action.

use std::collections::{BTreeMap, BTreeSet};

use micromach::tooling::graph::{Id, Kind, LetId, LocalId, NodeId, TableId};

use super::arithmetic::Term;
use super::rounding::Cut;
use super::{Reader, Share};
use crate::linear::{Case, Form, Number, Range, Symbol};
use crate::stock::{Stock, Survey};

/// Stands for a row and those around it. Two keys may or may not stand for the same.
pub(super) type RowKey = u32;
/// Stands for all rows together. At the top level that is the only one.
pub(super) const TOTAL: RowKey = 0;

#[derive(Clone, Default)]
pub(super) struct Scene {
    pub(super) case: Case,
    pub(super) before: BTreeMap<Stock, Symbol>,
    pub(super) changes: BTreeMap<Stock, Form>,
    pub(super) instances: BTreeMap<RowKey, Share>,
    /// Present amounts.
    pub(super) cells: BTreeMap<(Stock, RowKey), Form>,
    /// The stocks of the top level that have changed since their amounts were last noted.
    unnoted: BTreeSet<Stock>,
    /// The stocks that pieces may have changed.
    blurred: BTreeSet<Stock>,
    pub(super) locals: BTreeMap<LocalId, Term>,
    pub(super) rows: BTreeMap<LocalId, RowKey>,
    /// By row, and by whether they were read as rates.
    pub(super) lets: BTreeMap<(LetId, RowKey, bool), Term>,
    /// What flows ask for, by their rates and whether those are exact, so that flows with one rate move as much.
    pub(super) rates: BTreeMap<(Form, bool, Cut), Form>,
    /// Whole amounts that are 0 or fit, each with the room, which may be below 0.
    pub(super) fits: Vec<[Form; 2]>,
    /// Whether the choice that the reader takes row by row has been read.
    pub(super) has_chosen: bool,
    /// The table of each instance whose `self` has been lowered.
    pub(super) spent: Vec<TableId>,
    pub(super) is_piece: bool,
    pub(super) guessed: BTreeMap<Stock, Number>,
}

impl Scene {
    pub(super) fn size(&self) -> usize {
        self.case.size() + self.cells.len() + self.locals.len() + self.changes.len() + self.rates.len()
    }

    /// One that knows only the bounds of stocks, which hold at any moment.
    pub(super) fn piece() -> Self {
        Self { is_piece: true, ..Self::default() }
    }

    /// Forgets the amount of a stock that a piece may have changed.
    pub(super) fn blur(&mut self, stock: Stock) {
        self.forget_cells(stock, 0);
        self.blurred.insert(stock);
    }

    /// Forgets those from a key on.
    fn forget_cells(&mut self, stock: Stock, first: RowKey) {
        self.cells.extract_if((stock, first)..=(stock, RowKey::MAX), |_, _| true).for_each(drop);
        self.lets.clear();
    }
}

impl Survey<'_> {
    /// What all copies of a stock can have together.
    pub(crate) fn total_range(&self, bounds: &[Range], stock: Stock) -> Range {
        let Some(pool) = self.graph.tables[self.table(stock)].pool else { return bounds[stock].clone() };
        self.total_range(bounds, pool.index()).meet(&Range::new(0, u32::MAX)).times(&bounds[stock])
    }
}

impl<'a> Reader<'a> {
    pub(super) fn bound(&mut self, stock: Stock) -> &'a Range {
        self.notes.consulted.insert(stock);
        &self.bounds[stock]
    }

    /// The present amount of a node in a row, or in all.
    pub(super) fn cell(&mut self, scene: &mut Scene, node: NodeId, row: RowKey) -> Form {
        let (survey, stock) = (self.survey, node.index());
        let row = if survey.table(stock) == TableId::TOP { TOTAL } else { row };
        if let Some(known) = scene.cells.get(&(stock, row)) {
            return known.clone();
        }
        let (own, is_whole) = (self.bound(stock), !survey.is_real(stock));
        let form = if row == TOTAL {
            self.notes.consulted.extend(survey.pools_around(survey.table(stock)).map(Id::index));
            let mut form = scene.case.unknown(survey.total_range(self.bounds, stock), is_whole);
            if !scene.is_piece && !scene.blurred.contains(&stock) {
                scene.before.extend(form.symbols().map(|symbol| (stock, symbol)));
                scene.changes.get(&stock).into_iter().for_each(|change| form.add(change));
            } else if scene.changes.contains_key(&stock) && survey.table(stock) != TableId::TOP {
                // A total's bounds are those of whole moves, and this one is under way.
                form = scene.case.unknown(Range::ALL, is_whole);
            }
            form
        } else {
            let form = scene.case.unknown(own.clone(), is_whole);
            if !scene.is_piece && !scene.blurred.contains(&stock) && !scene.changes.contains_key(&stock) {
                scene.instances.entry(row).or_default().before.extend(form.symbols().map(|it| (stock, it)));
            }
            form
        };
        self.fix_choice(scene, stock, &form);
        scene.cells.insert((stock, row), form.clone());
        form
    }

    /// The same, where the outcome depends on it.
    pub(super) fn read(&mut self, scene: &mut Scene, node: NodeId, row: RowKey) -> Form {
        self.notes.reads.insert(node.index());
        if self.survey.graph.nodes[node].kind == Kind::Choice {
            self.choices.last_read = Some(node.index());
        }
        self.cell(scene, node, row)
    }

    /// Adds to a stock.
    pub(super) fn change(&mut self, scene: &mut Scene, stock: Stock, by: &Form) {
        if by.is_zero() {
            return;
        }
        self.spend(1 + by.terms().len());
        self.notes.writes.insert(stock);
        scene.changes.entry(stock).or_default().add(by);
        scene.lets.clear();
        if self.survey.is_real(stock) {
            // The sum is rounded, so the new amount is not known.
            scene.blur(stock);
        } else if let Some(total) = scene.cells.get_mut(&(stock, TOTAL)) {
            total.add(by);
        }
    }

    /// Adds to a node in a row. All but the beginning and the end of instances goes through this.
    pub(super) fn change_in(&mut self, scene: &mut Scene, node: NodeId, row: RowKey, by: &Form) {
        let stock = node.index();
        self.change(scene, stock, by);
        if self.survey.table(stock) != TableId::TOP && !by.is_zero() {
            scene.instances.entry(row).or_default().changes.entry(stock).or_default().add(by);
        }
    }

    /// Adds to one copy of a node at once, as an action does. The node is not real.
    pub(super) fn store(&mut self, scene: &mut Scene, node: NodeId, row: RowKey, by: &Form) {
        let (stock, after) = (node.index(), self.cell(scene, node, row).plus(by));
        self.change_in(scene, node, row, by);
        if self.survey.table(stock) == TableId::TOP {
            scene.unnoted.insert(stock);
        } else {
            // Another key may stand for this row, and reads it by its bounds from now on.
            self.note_stored(stock, &scene.case.tight_range(&after));
            scene.forget_cells(stock, TOTAL + 1);
            scene.cells.insert((stock, row), after);
        }
    }

    /// Makes sure that the bounds will cover the present amounts.
    pub(super) fn flush(&mut self, scene: &mut Scene) {
        for stock in std::mem::take(&mut scene.unnoted) {
            self.spend(scene.case.facts().len());
            self.note_stored(stock, &scene.case.tight_range(&scene.cells[&(stock, TOTAL)]));
        }
    }

    /// No command takes an amount above a constant `max`.
    fn note_stored(&mut self, stock: Stock, range: &Range) {
        let graph = self.survey.graph;
        let max = graph.nodes[self.survey.node(stock)].max.and_then(|max| graph.exprs.whole(max));
        self.note_reach(stock, &range.held_to(&Range { low: None, high: max.map(Number::from) }));
    }

    pub(super) fn note_reach(&mut self, stock: Stock, range: &Range) {
        let node = &self.survey.graph.nodes[self.survey.node(stock)];
        let range = match node.instances {
            _ if self.survey.holder(stock).is_none() => range.clone(),
            Some(_) => range.held_to(&Range::new(0, u32::MAX)),
            None if node.is_real() => range.rounded(),
            None => range.held_to(&Range::of_amounts()),
        };
        if !range.is_empty() {
            self.notes.reach.entry(stock).and_modify(|known| *known = known.hull(&range)).or_insert(range);
        }
    }
}
