//! What an expression depends on, through `let`s, bonuses and conditions.

use smallvec::SmallVec;

use crate::compile::Compiled;
use crate::graph::{Expr, ExprId, NodeId, TableId};
use crate::hash::Set;

/// The most operators that are followed.
const PATIENCE: usize = 512;

#[derive(Debug, Default)]
pub struct Reads {
    /// The nodes whose amounts it reads outside any sum.
    pub amounts: SmallVec<[NodeId; 4]>,
    /// Its outermost sums.
    pub sums: SmallVec<[ExprId; 2]>,
    /// Whether it reads more than amounts and sums: activity, or what a delay holds back.
    pub more: bool,
    pub draws: bool,
    /// Whether it reads anything of one instance.
    pub members: bool,
}

impl Reads {
    /// `None` if the expression is too large to follow, or reads other instances in a way that cannot be done ahead.
    pub fn of(model: &Compiled, expr: ExprId) -> Option<Self> {
        let (graph, mut reads, mut seen) = (&model.graph, Self::default(), Set::default());
        let mut waiting: SmallVec<[(ExprId, bool); 8]> = smallvec::smallvec![(expr, false)];
        while let Some((id, in_sum)) = waiting.pop() {
            let expr = graph.exprs[id];
            if matches!(expr, Expr::Whole(_) | Expr::Constant(_)) || !seen.insert((id, in_sum)) {
                continue;
            }
            if seen.len() > PATIENCE || (in_sum && expr.draws()) {
                return None;
            }
            reads.draws |= expr.draws();
            waiting
                .extend(expr.operands().map(|operand| (operand, in_sum || matches!(expr, Expr::Sum { .. }))));
            match expr {
                _ if in_sum => {}
                Expr::Sum { .. } => reads.sums.push(id),
                Expr::Let(named) => waiting.push((graph.lets[named].body, false)),
                Expr::Value(node) | Expr::Takeable(node) => {
                    reads.members |= graph.nodes[node].table != TableId::TOP;
                    reads.more |= matches!(expr, Expr::Takeable(_)) && graph.nodes[node].by > 1;
                    reads.amounts.extend((!reads.amounts.contains(&node)).then_some(node));
                    waiting.extend(graph.nodes[node].add.map(|add| (add, false)));
                }
                Expr::Active(node) => {
                    reads.members |= graph.nodes[node].table != TableId::TOP;
                    reads.more = true;
                    for &id in &model.wiring.conditions[node] {
                        let condition = &graph.conditions[id];
                        waiting.push((
                            (condition.table == graph.nodes[node].table).then_some(condition.test)?,
                            false,
                        ));
                    }
                }
                _ => {}
            }
        }
        Some(reads)
    }

    /// Whether it gives the same for every instance.
    pub fn is_uniform(&self) -> bool {
        !self.members && !self.draws
    }
}
