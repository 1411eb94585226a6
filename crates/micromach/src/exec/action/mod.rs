//! Runs the trees and plans of actions.

mod bounds;
mod follow;
mod numbers;
mod run;

use std::ops::Range;

pub(super) use run::Memos;

use super::Code;
use super::native::Linked;
use super::runner::Runner;
use crate::action::{self, Formulas, Outcome, Scene};
use crate::eval::Fraction;
use crate::graph::{Action, ActionId, ExprId, TableId};
use crate::ir::action::{Cell, Tree, Type};
use crate::number::{Real, Value};
use crate::state::{Row, State};
use run::Walk;

pub(super) struct Quickly<'a> {
    pub code: &'a Code,
    pub runner: &'a mut Runner,
    pub memos: &'a mut Memos,
    pub native: Option<&'a Linked>,
}

impl Quickly<'_> {
    #[inline(always)]
    fn start<'a>(&'a mut self, expr: ExprId, scene: Scene<'a>) -> Option<(&'a Tree, Walk<'a>)> {
        Some((self.code.actions.of(expr)?, Walk::new(scene, self.memos)))
    }
}

impl Formulas for Quickly<'_> {
    #[inline(always)]
    fn perform(runner: &mut action::Runner<'_, Self>, action: &Action, row: Row) -> Option<Outcome> {
        // Native code tells an observer nothing.
        let native = runner.formulas.native.filter(|_| runner.observer.is_none())?;
        native.perform(runner, runner.model.graph.nodes[action.node].action?, row)
    }

    #[inline(always)]
    fn run_body(runner: &mut action::Runner<'_, Self>, action: &Action, row: Row) -> Outcome {
        match runner.model.graph.nodes[action.node].action.filter(|_| !runner.progress.is_fired) {
            Some(id) => runner.follow_plans(&runner.formulas.code.actions.bodies[id], &action.body, row),
            None => runner.block(&action.body, row),
        }
    }

    #[inline(always)]
    fn whole(&mut self, expr: ExprId, row: u32, scene: Scene<'_>) -> Option<i64> {
        let (tree, mut walk) = self.start(expr, scene).filter(|(tree, _)| tree.ty == Type::Whole)?;
        walk.operand(&tree.node, row)
    }

    #[inline(always)]
    fn truth(&mut self, expr: ExprId, row: u32, scene: Scene<'_>) -> Option<bool> {
        let (tree, mut walk) = self.start(expr, scene)?;
        match tree.ty {
            Type::Whole => walk.is_true(&tree.node, row),
            _ => walk.convert::<Value>(tree, row).map(Value::is_true),
        }
    }

    #[inline]
    fn cut(&mut self, expr: ExprId, row: u32, scene: Scene<'_>) -> Option<(i64, bool)> {
        let (tree, mut walk) = self.start(expr, scene)?;
        match tree.ty {
            Type::Whole => walk.operand::<i64>(&tree.node, row).map(|whole| (whole, whole > 0)),
            Type::Fraction => {
                walk.eval(&tree.node, row).map(|Fraction(above, below)| (above / below, above > 0))
            }
            _ => walk
                .convert::<Value>(tree, row)
                .and_then(|it| Some((it.cut_wide().try_into().ok()?, it.sign().is_gt()))),
        }
    }

    #[inline]
    fn real(&mut self, expr: ExprId, row: u32, scene: Scene<'_>) -> Option<Real> {
        let (tree, mut walk) = self.start(expr, scene)?;
        walk.convert(tree, row)
    }

    #[inline]
    fn value(&mut self, expr: ExprId, row: u32, scene: Scene<'_>) -> Option<Value> {
        let (tree, mut walk) = self.start(expr, scene)?;
        walk.convert(tree, row)
    }

    #[inline(always)]
    fn first_hopeful(&mut self, action: ActionId, rows: Range<u32>, scene: Scene<'_>) -> u32 {
        let Some(guard) = &self.code.actions.guards[action] else { return rows.start };
        let (mut walk, end) = (Walk::new(scene, self.memos), rows.end);
        walk.first_true(guard, rows).unwrap_or(end)
    }

    #[inline(always)]
    fn is_still_refused(&mut self, action: ActionId, state: &State) -> bool {
        let holds =
            self.memos.refusals[action].as_ref().is_some_and(|it| it.hold(&state.tables[TableId::TOP].cells));
        if !holds {
            self.memos.bounds.start();
        }
        holds
    }

    fn conclude(&mut self, action: ActionId, is_refused: bool) {
        let Memos { bounds, refusals, .. } = self.memos;
        match &mut refusals[action] {
            Some(kept) if is_refused && bounds.are_complete => (**kept).clone_from(bounds),
            Some(kept) => kept.are_complete = false,
            None => {}
        }
        self.lose_track();
    }

    #[inline(always)]
    fn lose_track(&mut self) {
        self.memos.bounds.are_complete = false;
    }

    fn lacks(&mut self, (row, column): (Row, usize), needed: Real, state: &State) {
        if self.memos.bounds.are_complete {
            let amount = Real::from_bits((state.cell(row, column) as u64, state.cell(row, column + 1)));
            self.memos.bounds.add_side(Cell::new(row.table, column), amount, needed);
        }
    }

    fn pays(&mut self, (row, column): (Row, usize)) {
        self.memos.bounds.note_payment(Cell::new(row.table, column));
    }

    #[inline(always)]
    fn changed(&mut self, row: Row, column: u32, _: i64) {
        if !self.code.cells.is_empty() || !self.code.books.pages.is_empty() {
            self.runner.touch(self.code, row.table, column);
        }
    }
}
