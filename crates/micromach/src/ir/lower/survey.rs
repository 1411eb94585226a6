//! What lowering must know of an expression before it goes into it.

use crate::compile::Compiled;
use crate::graph::{Expr, ExprId, IdVec, TableId};

/// A top-level `let` or `add` with more operators than this gets a function of its own, or each reader would repeat it.
const MAX_INLINE_SIZE: u8 = 64;

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Facts {
    pub draws: bool,
    pub draws_in_sum: bool,
    /// Whether it reads requests or what a delay holds back, which change without a store.
    pub is_volatile: bool,
    /// Its place in [`Survey::kept`].
    pub kept: Option<u32>,
    size: u8,
    is_visited: bool,
}

#[derive(Debug)]
pub(super) struct Survey {
    pub facts: IdVec<ExprId, Facts>,
    /// The sums and large `let`s and `add`s of the top level, whose values are kept while their inputs stay. Each comes after those that it reads.
    pub kept: Vec<ExprId>,
}

impl Survey {
    pub fn new(model: &Compiled) -> Self {
        let graph = &model.graph;
        let roots = (graph.flows.iter().map(|flow| flow.rate))
            .chain(graph.conditions.iter().map(|condition| condition.test))
            .chain(graph.nodes.iter().flat_map(|node| node.max.into_iter().chain([node.at])))
            .chain(graph.assertions.iter().chain(&graph.ends).map(|check| check.test));
        let mut survey = Self { facts: graph.exprs.all().map(|_| Facts::default()), kept: Vec::new() };
        let mut waiting: Vec<_> =
            roots.filter(|&root| graph.exprs.whole(root).is_none()).map(|it| (it, false)).collect();
        while let Some((id, has_parts)) = waiting.pop() {
            if has_parts {
                survey.conclude(model, id);
            } else if !std::mem::replace(&mut survey.facts[id].is_visited, true) {
                waiting.push((id, true));
                for_each_part(model, id, |part| waiting.push((part, false)));
            }
        }
        survey
    }

    fn conclude(&mut self, model: &Compiled, id: ExprId) {
        let expr = model.graph.exprs[id];
        let graph = &model.graph;
        let body = match expr {
            Expr::Let(named) => Some((graph.lets[named].table, graph.lets[named].body)),
            Expr::Value(node) => graph.nodes[node].add.map(|add| (graph.nodes[node].table, add)),
            _ => None,
        };
        if let Some((TableId::TOP, body)) = body
            && self.facts[body].size > MAX_INLINE_SIZE
        {
            self.keep(body);
        }
        let is_volatile = matches!(expr, Expr::Active(_) | Expr::Takeable(_));
        let mut facts = Facts { draws: expr.draws(), is_volatile, size: 1, ..self.facts[id] };
        for_each_part(model, id, |part| {
            let part = self.facts[part];
            facts.draws |= part.draws;
            facts.draws_in_sum |= part.draws_in_sum || (part.draws && matches!(expr, Expr::Fold { .. }));
            facts.is_volatile |= part.is_volatile;
            facts.size = facts.size.saturating_add(part.size);
        });
        self.facts[id] = facts;
        if matches!(expr, Expr::Fold { within: TableId::TOP, .. }) {
            self.keep(id);
        }
    }

    fn keep(&mut self, id: ExprId) {
        let facts = &mut self.facts[id];
        if !facts.draws && !facts.is_volatile && facts.kept.is_none() {
            (facts.kept, facts.size) = (Some(self.kept.len() as u32), 1);
            self.kept.push(id);
        }
    }
}

/// Calls `visit` for each expression that one reads directly.
fn for_each_part(model: &Compiled, id: ExprId, mut visit: impl FnMut(ExprId)) {
    let graph = &model.graph;
    match graph.exprs[id] {
        Expr::Let(named) => visit(graph.lets[named].body),
        Expr::Value(node) => graph.nodes[node].add.into_iter().for_each(visit),
        Expr::Active(node) => {
            model.wiring.conditions[node].iter().for_each(|&it| visit(graph.conditions[it].test))
        }
        other => other.operands().for_each(visit),
    }
}
