//! What expressions can give while some amounts drift.

use std::cmp::Ordering;

use super::span::Span;
use super::stretch::Stretch;
use crate::compile::ActorId;
use crate::graph::{Expr, ExprId, NodeId};
use crate::number::{Binary, Unary};
use crate::state::Row;

/// How many operators of one expression are followed, which also bounds the recursion.
const PATIENCE: u32 = 200;

impl Stretch<'_> {
    /// `None` if it may be a fault, or cannot be bounded.
    pub(super) fn bounds(&mut self, expr: ExprId) -> Option<Span> {
        self.bound(expr, &mut { PATIENCE })
    }

    /// Whether an actor is active.
    pub(super) fn activity(&mut self, actor: ActorId) -> Option<Span> {
        self.bound_activity(actor, &mut { PATIENCE })
    }

    /// Whether an expression surely gives the same in every step.
    pub(super) fn is_fixed(&self, expr: ExprId) -> bool {
        self.stays(expr, &mut { PATIENCE })
    }

    /// The same, though it may read what drifts through a test or lookup that gives the same all along.
    pub(super) fn is_steady(&mut self, expr: ExprId) -> bool {
        self.stays_within_bounds(expr, &mut { PATIENCE }) == Some(true)
    }

    fn stays_within_bounds(&mut self, expr: ExprId, patience: &mut u32) -> Option<bool> {
        *patience = patience.checked_sub(1)?;
        let graph = &self.eval.model.graph;
        let is_decided = |truth: Span| truth.may_be_true() != truth.may_be_false();
        Some(match graph.exprs[expr] {
            _ if self.is_fixed(expr) => true,
            Expr::Let(id) => self.stays_within_bounds(graph.lets[id].body, patience)?,
            Expr::Lookup(..) => self.bound(expr, patience).is_some(),
            Expr::And(..) | Expr::Or(..) | Expr::Unary(Unary::Not, _) => {
                is_decided(self.bound(expr, patience)?)
            }
            Expr::Binary(op, ..) if op.compares(Ordering::Equal).is_some() => {
                is_decided(self.bound(expr, patience)?)
            }
            Expr::If(test, a, b) => {
                let test = self.bound(test, patience).filter(|&test| is_decided(test))?;
                self.stays_within_bounds(if test.may_be_true() { a } else { b }, patience)?
            }
            Expr::Unary(_, a) => self.stays_within_bounds(a, patience)?,
            Expr::Binary(_, a, b) => {
                self.stays_within_bounds(a, patience)? && self.stays_within_bounds(b, patience)?
            }
            _ => false,
        })
    }

    fn stays(&self, expr: ExprId, patience: &mut u32) -> bool {
        let (graph, wiring) = (&self.eval.model.graph, &self.eval.model.wiring);
        let Some(left) = patience.checked_sub(1) else { return false };
        *patience = left;
        let mut stays = |expr| self.stays(expr, patience);
        match graph.exprs[expr] {
            Expr::Value(node) => !self.memory.pools[node].drifts() && graph.nodes[node].add.is_none_or(stays),
            Expr::Takeable(node) => !self.memory.pools[node].drifts(),
            Expr::Let(id) => stays(graph.lets[id].body),
            Expr::Active(node) => wiring.conditions[node].iter().all(|&id| stays(graph.conditions[id].test)),
            Expr::Now => false,
            operator => !operator.draws() && operator.operands().all(stays),
        }
    }

    fn bound(&mut self, expr: ExprId, patience: &mut u32) -> Option<Span> {
        *patience = patience.checked_sub(1)?;
        let (graph, wiring) = (&self.eval.model.graph, &self.eval.model.wiring);
        if self.is_fixed(expr) {
            let (era, known) = (self.memory.era, &mut self.memory.values[expr]);
            if known.0 != era {
                *known = (era, Span::of(self.eval.value(expr, Row::TOP)));
            }
            return known.1;
        }
        match graph.exprs[expr] {
            Expr::Value(node) if graph.nodes[node].is_real() => None,
            Expr::Value(node) => {
                let bonus =
                    graph.nodes[node].add.map_or(Some(Span::whole(0, 0)), |add| self.bound(add, patience))?;
                self.amount(node).binary(Binary::Add, bonus.cut()).filter(|value| value.is_in_range())
            }
            Expr::Takeable(node) => {
                let (pool, min) = (&self.memory.pools[node], i128::from(graph.nodes[node].min));
                Some(Span::whole((pool.low - min).max(0), (pool.high - min).max(0)))
            }
            Expr::Let(id) => self.bound(graph.lets[id].body, patience),
            Expr::Active(node) => self.bound_activity(wiring.actor_of[node], patience),
            Expr::Unary(op, a) => self.bound(a, patience)?.unary(op),
            Expr::Binary(op, a, b) => self.bound(a, patience)?.binary(op, self.bound(b, patience)?),
            Expr::And(a, b) => self.bound(a, patience).and_then(|a| self.and(a, b, patience)),
            Expr::Or(a, b) => match self.bound(a, patience)? {
                a if a.may_be_false() => self
                    .bound(b, patience)
                    .map(|b| Span::truth(b.may_be_false(), a.may_be_true() || b.may_be_true())),
                a => a.unary(Unary::Not)?.unary(Unary::Not),
            },
            Expr::If(test, a, b) => match self.bound(test, patience)? {
                test if !test.may_be_false() => self.bound(a, patience),
                test if !test.may_be_true() => self.bound(b, patience),
                _ => Some(self.bound(a, patience)?.hull(self.bound(b, patience)?)),
            },
            Expr::Between(low, high) => Some(self.bound(low, patience)?.hull(self.bound(high, patience)?)),
            Expr::Chance(probability) => self.bound(probability, patience).map(|_| Span::truth(true, true)),
            Expr::Whole(_) | Expr::Constant(_) | Expr::Fold { .. } | Expr::Roll(..) => None,
            Expr::Now => {
                // Steady rates are worked out on the state before the stretch, so its number counts too.
                let last = i128::from(self.eval.state.step);
                Some(Span::whole(last, last + i128::from(self.memory.steps.max(1))))
            }
            Expr::Lookup(lookup, key) => self.bound(key, patience)?.looked_up(&graph.exprs.lookups[lookup]),
            Expr::Local(_) | Expr::Bind(..) | Expr::Row(_) | Expr::Inside(..) => None,
        }
    }

    fn bound_activity(&mut self, actor: ActorId, patience: &mut u32) -> Option<Span> {
        let (model, is_asked) = (self.eval.model, self.eval.is_asked(actor, Row::TOP));
        let mut conditions = model.wiring.conditions_of(actor).iter();
        conditions.try_fold(Span::truth(!is_asked, is_asked), |active, &id| {
            self.and(active, model.graph.conditions[id].test, patience)
        })
    }

    fn and(&mut self, first: Span, second: ExprId, patience: &mut u32) -> Option<Span> {
        let second = if first.may_be_true() { self.bound(second, patience)? } else { first };
        Some(Span::truth(first.may_be_false() || second.may_be_false(), second.may_be_true()))
    }

    fn amount(&self, node: NodeId) -> Span {
        Span::whole(self.memory.pools[node].low, self.memory.pools[node].high)
    }
}
