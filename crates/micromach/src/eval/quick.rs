//! A short cut for small expressions over small numbers. It gives the exact result or gives up.

use super::Eval;
use crate::graph::{Expr, ExprId};
use crate::number::{Binary, Number, Ratio, Unary, Value};
use crate::state::Row;

/// How many operators it tries, which also bounds its recursion.
const MAX_OPERATORS: u32 = 48;

/// A fraction that is not reduced. Its denominator is above 0.
#[derive(Clone, Copy, Debug)]
pub struct Fraction(pub i64, pub i64);

impl From<bool> for Fraction {
    fn from(truth: bool) -> Self {
        Self(truth.into(), 1)
    }
}

impl From<Fraction> for Value {
    fn from(Fraction(above, below): Fraction) -> Self {
        if below == 1 { above.into() } else { Ratio::new(above.into(), below.into()).into() }
    }
}

impl Fraction {
    /// `None` if the number is inexact or too large, or has faults.
    pub fn of(value: Value) -> Option<Self> {
        let (Number::Exact(ratio), true) = (value.number, value.faults.is_empty()) else { return None };
        Some(Self(ratio.numerator().try_into().ok()?, ratio.denominator().try_into().ok()?))
    }

    #[inline]
    pub(super) fn cut(self) -> i64 {
        if self.1 == 1 { self.0 } else { self.0 / self.1 }
    }

    pub(super) fn is_true(self) -> bool {
        self.0 != 0
    }

    pub(super) fn is_above_zero(self) -> bool {
        self.0 > 0
    }

    /// Like [`Value::split`], after raising it to 0.
    pub(super) fn split(self, units: i64) -> (i128, i64) {
        let above = self.0.max(0);
        (
            i128::from(above / self.1),
            ((above % self.1) as u128 * units as u128).div_ceil(self.1 as u128) as i64,
        )
    }

    #[inline]
    pub(crate) fn unary(self, op: Unary) -> Option<Self> {
        let Self(above, below) = self;
        Some(match op {
            Unary::Negate => Self(above.checked_neg()?, below),
            Unary::Not => (above == 0).into(),
            Unary::Abs => Self(above.checked_abs()?, below),
            Unary::Floor => Self(above.div_euclid(below), 1),
            Unary::Ceil => Self(above.checked_add(below - 1)?.div_euclid(below), 1),
            Unary::Round => Self(above.checked_add(below / 2 * above.signum())? / below, 1),
            Unary::Sqrt | Unary::Ln => return None,
        })
    }

    #[inline]
    pub(crate) fn binary(self, op: Binary, right: Self) -> Option<Self> {
        match op {
            Binary::Multiply => {
                return Some(Self(self.0.checked_mul(right.0)?, self.1.checked_mul(right.1)?));
            }
            Binary::Power if right.1 == 1 => {
                let times = right.0.try_into().ok()?;
                return Some(Self(self.0.checked_pow(times)?, self.1.checked_pow(times)?));
            }
            _ => {}
        }
        let (a, b, below) = match self.1 == right.1 {
            true => (self.0, right.0, self.1),
            false => {
                (self.0.checked_mul(right.1)?, right.0.checked_mul(self.1)?, self.1.checked_mul(right.1)?)
            }
        };
        Some(match op {
            Binary::Add => Self(a.checked_add(b)?, below),
            Binary::Subtract => Self(a.checked_sub(b)?, below),
            Binary::Divide if b > 0 => Self(a, b),
            Binary::Divide if b < 0 => Self(a.checked_neg()?, b.checked_neg()?),
            Binary::Mod if b > 0 => Self(a.rem_euclid(b), below),
            Binary::Min => Self(a.min(b), below),
            Binary::Max => Self(a.max(b), below),
            _ => op.compares(a.cmp(&b))?.into(),
        })
    }
}

impl Eval<'_> {
    #[inline]
    pub(super) fn quick(&self, expr: ExprId, row: Row) -> Option<Fraction> {
        self.operand(expr, row, &mut { MAX_OPERATORS })
    }

    #[inline(always)]
    fn operand(&self, expr: ExprId, row: Row, allowance: &mut u32) -> Option<Fraction> {
        let graph = &self.model.graph;
        match graph.exprs[expr] {
            Expr::Whole(whole) => Some(Fraction(whole, 1)),
            Expr::Value(node) | Expr::Takeable(node) if graph.nodes[node].is_real() => None,
            Expr::Value(node) if graph.nodes[node].add.is_none() => Some(Fraction(
                self.state.amount(self.model, node, self.state.around(row, graph.nodes[node].table)),
                1,
            )),
            _ => self.operator(expr, row, allowance),
        }
    }

    fn operator(&self, expr: ExprId, row: Row, allowance: &mut u32) -> Option<Fraction> {
        *allowance = allowance.checked_sub(1)?;
        let (graph, state) = (&self.model.graph, self.state);
        let mut operand = |expr| self.operand(expr, row, allowance);
        match graph.exprs[expr] {
            Expr::Constant(_) => Fraction::of(graph.exprs.constant(expr)?),
            Expr::Value(node) => {
                let amount = state.amount(self.model, node, state.around(row, graph.nodes[node].table));
                Some(Fraction(amount.checked_add(operand(graph.nodes[node].add?)?.cut())?, 1))
            }
            Expr::Takeable(node) => {
                let takeable = state.takeable(self.model, node, state.around(row, graph.nodes[node].table));
                Some(Fraction(takeable.try_into().ok()?, 1))
            }
            Expr::Local(local) => Some(Fraction(self.memory.locals.whole(local)?, 1)),
            Expr::Now => Some(Fraction(state.step.try_into().ok()?, 1)),
            Expr::Let(id) => operand(graph.lets[id].body),
            Expr::Lookup(lookup, key) => {
                let lookup = &graph.exprs.lookups[lookup];
                Fraction::of(lookup.values[lookup.place(operand(key)?.unary(Unary::Floor)?.0)?])
            }
            Expr::Unary(op, a) => operand(a)?.unary(op),
            Expr::Binary(op, a, b) => operand(a)?.binary(op, operand(b)?),
            Expr::And(a, b) => Some((operand(a)?.is_true() && operand(b)?.is_true()).into()),
            Expr::Or(a, b) => Some((operand(a)?.is_true() || operand(b)?.is_true()).into()),
            Expr::If(test, a, b) => {
                let chosen = if operand(test)?.is_true() { a } else { b };
                operand(chosen)
            }
            _ => None,
        }
    }
}
