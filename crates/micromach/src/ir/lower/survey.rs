//! What lowering must know of an expression before it goes into it.

use std::sync::Arc;

use crate::compile::Compiled;
use crate::graph::{Expr, ExprId, IdVec, LookupId, NodeId, TableId};
use crate::hash::Map;
use crate::ir::Numerators;

/// A top-level `let` or `add` with more operators than this gets a function of its own, or each reader would repeat it.
const MAX_INLINE_SIZE: u8 = 64;
/// The same for one whose pools only actions change, which is seldom.
const MAX_INLINE_SIZE_OF_STEADY: u8 = 12;

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Facts {
    pub draws: bool,
    /// Whether it draws inside a fold, or in a part that `is_evaluated`.
    pub draws_in_sum: bool,
    /// Whether it reads what changes without a store, such as requests, or reads without a load.
    pub is_volatile: bool,
    /// Whether the evaluator must work it out, as a local name in it joins rows that no loop visits together.
    pub is_evaluated: bool,
    /// Whether it has a fold that is not kept.
    pub folds: bool,
    /// The deepest table on whose row it depends.
    pub table: TableId,
    /// Its place in [`Survey::kept`].
    pub kept: Option<u32>,
    /// The same as `is_evaluated`, but it needs the local names of an expression around it.
    joins_rows: bool,
    /// Whether it reads a node at which a flow ends.
    is_lively: bool,
    size: u8,
    is_visited: bool,
}

#[derive(Debug)]
pub(super) struct Survey {
    pub facts: IdVec<ExprId, Facts>,
    /// The sums and large `let`s and `add`s of the top level, whose values are kept while their inputs stay. Each comes after those that it reads.
    pub kept: Vec<ExprId>,
    pub numerators: Map<LookupId, Arc<Numerators>>,
    /// Whether a flow ends at each node. It is only looked for in a model with actions.
    has_flows: Option<IdVec<NodeId, bool>>,
}

impl Survey {
    pub fn new(model: &Compiled) -> Self {
        let graph = &model.graph;
        let roots = (graph.flows.iter().map(|flow| flow.rate))
            .chain(graph.conditions.iter().map(|condition| condition.test))
            .chain(graph.nodes.iter().flat_map(|node| node.max.into_iter().chain([node.at])))
            .chain(graph.assertions.iter().chain(&graph.ends).map(|check| check.test));
        let has_flows = (!graph.actions.is_empty()).then(|| {
            let mut has_flows = graph.nodes.map(|_| false);
            graph
                .flows
                .iter()
                .flat_map(|flow| [flow.origin, flow.target])
                .for_each(|end| has_flows[end] = true);
            has_flows
        });
        let facts = graph.exprs.all().map(|_| Facts::default());
        let mut survey = Self { facts, kept: Vec::new(), numerators: Map::default(), has_flows };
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
            && self.facts[body].size
                > if self.facts[body].is_lively { MAX_INLINE_SIZE } else { MAX_INLINE_SIZE_OF_STEADY }
        {
            self.keep(body);
        }
        if let Expr::Lookup(lookup, _) = expr {
            self.numerators.entry(lookup).or_insert_with(|| Arc::new(Numerators::new(&graph.exprs, lookup)));
        }
        let (folds, is_closed) = (matches!(expr, Expr::Fold { .. }), model.free_locals(id).is_empty());
        let mut facts = Facts {
            draws: expr.draws(),
            is_volatile: matches!(expr, Expr::Active(_) | Expr::Takeable(_) | Expr::Now),
            folds,
            joins_rows: matches!(expr, Expr::Row(_) | Expr::Inside(..)) || (folds && !is_closed),
            is_lively: matches!(expr, Expr::Value(node) if self.has_flows.as_ref().is_none_or(|it| it[node])),
            size: 1,
            ..self.facts[id]
        };
        for_each_part(model, id, |part| {
            let part = self.facts[part];
            facts.draws |= part.draws;
            facts.draws_in_sum |= part.draws_in_sum || (part.draws && folds);
            facts.folds |= part.folds;
            facts.joins_rows |= part.joins_rows;
            facts.is_lively |= part.is_lively;
            facts.table = facts.table.max(part.table);
            facts.is_volatile |= part.is_volatile;
            facts.size = facts.size.saturating_add(part.size);
        });
        facts.table = match expr {
            Expr::Inside(..) => TableId::TOP,
            Expr::Row(table) => table,
            _ => home(model, expr).unwrap_or(facts.table),
        };
        facts.is_volatile |= facts.joins_rows;
        facts.is_evaluated = is_closed && std::mem::take(&mut facts.joins_rows);
        facts.draws_in_sum |= facts.is_evaluated && facts.draws;
        self.facts[id] = facts;
        if matches!(expr, Expr::Fold { within: TableId::TOP, .. }) {
            self.keep(id);
        }
    }

    fn keep(&mut self, id: ExprId) {
        let facts = &mut self.facts[id];
        if !facts.draws && !facts.is_volatile && facts.kept.is_none() {
            (facts.kept, facts.size, facts.folds) = (Some(self.kept.len() as u32), 1, false);
            self.kept.push(id);
        }
    }
}

/// For an expression that is the same wherever it is read, the table in whose rows it lies.
pub(super) fn home(model: &Compiled, expr: Expr) -> Option<TableId> {
    match expr {
        Expr::Value(node) | Expr::Takeable(node) | Expr::Active(node) => Some(model.graph.nodes[node].table),
        Expr::Let(named) => Some(model.graph.lets[named].table),
        Expr::Fold { within, .. } => Some(within),
        _ => None,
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
