//! How far a condition is from turning. That shows the way where no run makes it true.

use micromach::tooling::graph::{Expr, ExprId};
use micromach::tooling::number::{Binary, Unary};
use micromach::tooling::reading::{Eval, Row};

use crate::scale::signed_log;

/// Only so many parts of a condition are looked into, as `let`s can make it vast.
const MOST_PARTS: u32 = 200;

/// 0 if the condition is as wanted. Otherwise about the logarithm of the factor by which its amounts fall short.
pub(crate) fn shortfall(eval: &mut Eval<'_>, condition: ExprId, wanted: bool) -> f64 {
    Walk { eval, parts_left: MOST_PARTS }.shortfall(condition, wanted)
}

/// How far a condition is from turning, or 0 for any other expression.
pub(crate) fn margin(eval: &mut Eval<'_>, mut expression: ExprId) -> f64 {
    let graph = &eval.model.graph;
    while let Expr::Let(named) = graph.exprs[expression] {
        expression = graph.lets[named].body;
    }
    let is_condition = match graph.exprs[expression] {
        Expr::Binary(operator, ..) => is_comparison(operator),
        other => matches!(other, Expr::And(..) | Expr::Or(..) | Expr::Unary(Unary::Not, _)),
    };
    let is_true = eval.is_true(expression, Row::TOP).0;
    if is_condition { shortfall(eval, expression, !is_true) } else { 0.0 }
}

fn is_comparison(operator: Binary) -> bool {
    operator.compares(std::cmp::Ordering::Equal).is_some()
}

struct Walk<'w, 'a> {
    eval: &'w mut Eval<'a>,
    parts_left: u32,
}

impl Walk<'_, '_> {
    fn shortfall(&mut self, condition: ExprId, wanted: bool) -> f64 {
        if self.eval.is_true(condition, Row::TOP).0 == wanted {
            return 0.0;
        }
        let Some(parts_left) = self.parts_left.checked_sub(1) else { return 1.0 };
        self.parts_left = parts_left;
        let graph = &self.eval.model.graph;
        match (graph.exprs[condition], wanted) {
            (Expr::Let(named), _) => self.shortfall(graph.lets[named].body, wanted),
            (Expr::Unary(Unary::Not, inner), _) => self.shortfall(inner, !wanted),
            (Expr::And(a, b), true) | (Expr::Or(a, b), false) => {
                self.shortfall(a, wanted) + self.shortfall(b, wanted)
            }
            (Expr::And(a, b) | Expr::Or(a, b), _) => self.shortfall(a, wanted).min(self.shortfall(b, wanted)),
            (Expr::Binary(operator, a, b), _) if is_comparison(operator) => {
                let [a, b] = [a, b].map(|side| signed_log(self.eval.value(side, Row::TOP), 1.into()));
                (a - b).abs()
            }
            _ => 1.0,
        }
    }
}
