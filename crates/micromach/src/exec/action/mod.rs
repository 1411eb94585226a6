//! The engine's short cuts for the expressions of actions.
//!
//! An action reads the state as its own commands have left it, one row at a time, and seldom needs all that it has
//! written. So each expression is a small tree with its cells resolved, in the cheapest kind of number that holds it.
//! A tree gives up at a fault or an overflow, and the evaluator then works that expression out.

mod build;
mod guard;
mod numbers;
mod print;
mod run;
mod tree;

use std::ops::Range;

pub(super) use run::Memos;
pub(super) use tree::Trees;

use super::Code;
use super::runner::Runner;
use crate::action::{Formulas, Scene};
use crate::eval::Fraction;
use crate::graph::{ActionId, ExprId, TableId};
use crate::number::{Real, Value};
use run::Walk;
use tree::{Tree, Type};

pub(super) struct Quickly<'a> {
    pub code: &'a Code,
    pub runner: &'a mut Runner,
    pub memos: &'a mut Memos,
}

impl Quickly<'_> {
    #[inline(always)]
    fn start<'a>(&'a mut self, expr: ExprId, scene: Scene<'a>) -> Option<(&'a Tree, Walk<'a>)> {
        Some((self.code.actions.of(expr)?, Walk::new(scene, self.memos)))
    }
}

impl Formulas for Quickly<'_> {
    #[inline(always)]
    fn truth(&mut self, expr: ExprId, row: u32, scene: Scene<'_>) -> Option<bool> {
        let (tree, mut walk) = self.start(expr, scene)?;
        match tree.ty {
            Type::Whole => walk.eval::<i64>(&tree.node, row).map(|whole| whole != 0),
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
    fn changed(&mut self, table: TableId, column: u32) {
        if !self.code.cells.is_empty() {
            self.runner.touch(self.code, table, column);
        }
    }
}
