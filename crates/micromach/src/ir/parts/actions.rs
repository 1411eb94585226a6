//! What actions and the evaluator's expressions may read and change.

use super::Sets;
use super::cells::{Cells, columns, remainders, requests};
use crate::compile::Compiled;
use crate::graph::{ActionId, CommandKind, Expr, ExprId, Graph, Id, IdVec, NodeId, Path, TableId, When};
use crate::ir::Cell;

/// Whether a quiet step may ask an action.
pub(super) fn is_asked(model: &Compiled, is_triggered: &IdVec<ActionId, bool>, id: ActionId) -> bool {
    is_triggered[id] || model.graph.nodes[model.graph.actions[id].node].when == When::Auto
}

/// The actions that a quiet step may ask, and those that they `do`, in their order.
pub(super) fn running(model: &Compiled, is_triggered: &IdVec<ActionId, bool>) -> Vec<ActionId> {
    with_callees(
        &model.graph,
        model.graph.actions.ids().map(|id| is_asked(model, is_triggered, id)).collect(),
    )
}

fn with_callees(graph: &Graph, mut is_running: IdVec<ActionId, bool>) -> Vec<ActionId> {
    let mut waiting: Vec<_> = graph.actions.ids().filter(|&id| is_running[id]).collect();
    while let Some(id) = waiting.pop() {
        for command in graph.actions[id].commands() {
            let CommandKind::Do { action, .. } = &command.kind else { continue };
            let callees = action.places().filter_map(|place| graph.nodes[place.node].action);
            waiting.extend(callees.filter(|&callee| !std::mem::replace(&mut is_running[callee], true)));
        }
    }
    graph.actions.ids().filter(|&id| is_running[id]).collect()
}

/// Joins an item to the changing cells that it uses.
pub(super) struct Reader<'a> {
    model: &'a Compiled,
    cells: &'a Cells<'a>,
    first_action: usize,
    /// The first item that read each expression, plus 1. It is empty until one does.
    readers: IdVec<ExprId, u32>,
    waiting: Vec<ExprId>,
}

impl<'a> Reader<'a> {
    pub fn new(model: &'a Compiled, cells: &'a Cells<'a>, first_action: usize) -> Self {
        Self { model, cells, first_action, readers: IdVec::default(), waiting: Vec::new() }
    }

    pub fn join_action(&mut self, sets: &mut Sets<'_>, id: ActionId) {
        let (model, graph) = (self.model, &self.model.graph);
        let (action, item) = (&graph.actions[id], self.first_action + id.index());
        sets.place(item, graph.nodes[action.node].table);
        self.join_columns(sets, item, action.node);
        self.join_activity(sets, item, action.node);
        for &trigger in &model.wiring.triggers[action.node] {
            self.join_requests(sets, item, graph.triggers[trigger].target);
        }
        for command in action.commands() {
            self.waiting.extend(command.exprs());
            if let Some(pool) = command.pool() {
                sets.place(item, graph.nodes[pool.node].table);
                self.read_births(pool.node);
            }
            for node in command.paths().flat_map(Path::places).map(|place| place.node) {
                self.join_columns(sets, item, node);
                self.read_births(node);
                if let CommandKind::Reset { .. } = command.kind {
                    self.waiting.push(graph.nodes[node].at);
                    self.join_requests(sets, item, node);
                    remainders(model, node).for_each(|(table, cell)| self.join_cell(sets, item, table, cell));
                }
            }
        }
        self.join_waiting(sets, item);
    }

    /// Adds an item for all that a persona's rules, the firings that they try, and the milestones read.
    pub fn join_lookout(&mut self, sets: &mut Sets<'_>) -> Option<usize> {
        let (graph, wiring) = (&self.model.graph, &self.model.wiring);
        let item = (!graph.rules.is_empty() || !graph.milestones.is_empty()).then(|| sets.add())?;
        sets.place(item, TableId::TOP);
        self.waiting.extend(graph.milestones.iter().map(|&(test, _)| test));
        self.waiting.extend(graph.rules.iter().filter_map(|rule| rule.when));
        let mut is_fired = graph.actions.map(|_| false);
        for clause in graph.rules.iter().flat_map(|rule| &rule.clauses) {
            self.waiting.extend(clause.exprs());
            self.join_activity(sets, item, clause.node);
            graph.nodes[clause.node].action.inspect(|&action| is_fired[action] = true);
            let flows = wiring.turn[wiring.actor_of[clause.node]].iter().chain(&wiring.outputs[clause.node]);
            for flow in flows.map(|&flow| &graph.flows[flow]) {
                self.waiting.extend(graph.nodes[flow.target].max.into_iter().chain([flow.rate]));
                self.join_columns(sets, item, flow.origin);
                self.join_columns(sets, item, flow.target);
            }
        }
        self.join_waiting(sets, item);
        for action in with_callees(graph, is_fired) {
            self.join_action(sets, action);
            sets.join(item, self.first_action + action.index());
        }
        Some(item)
    }

    pub fn join_expr(&mut self, sets: &mut Sets<'_>, item: usize, expr: ExprId) {
        self.waiting.push(expr);
        self.join_waiting(sets, item);
    }

    /// Reads a node's `max`, and what is worked out when one of its instances begins.
    fn read_births(&mut self, node: NodeId) {
        let (graph, layout) = (&self.model.graph, &self.model.layout);
        self.waiting.extend(graph.nodes[node].max);
        let mut tables: Vec<_> = graph.nodes[node].instances.into_iter().collect();
        while let Some(table) = tables.pop() {
            let computed = layout.tables[table].computed_at.iter().map(|&it| &graph.nodes[it]);
            self.waiting.extend(computed.flat_map(|it| it.max.into_iter().chain([it.at])));
            tables.extend(&layout.tables[table].children);
        }
    }

    fn join_waiting(&mut self, sets: &mut Sets<'_>, item: usize) {
        let graph = &self.model.graph;
        if self.readers.is_empty() {
            self.readers = graph.exprs.all().map(|_| 0);
        }
        while let Some(id) = self.waiting.pop() {
            let expr = graph.exprs[id];
            match (expr, self.readers[id].checked_sub(1)) {
                (Expr::Whole(_) | Expr::Constant(_) | Expr::Now | Expr::Local(_) | Expr::Row(_), _) => {}
                (Expr::Value(node), _) if graph.nodes[node].add.is_none() => {
                    self.join_columns(sets, item, node)
                }
                (_, Some(reader)) => sets.join(item, reader as usize),
                (_, None) => {
                    self.readers[id] = item as u32 + 1;
                    self.waiting.extend(expr.operands());
                    match expr {
                        Expr::Value(node) | Expr::Takeable(node) => {
                            self.join_columns(sets, item, node);
                            self.waiting.extend(graph.nodes[node].add);
                        }
                        Expr::Let(named) => self.waiting.push(graph.lets[named].body),
                        Expr::Active(node) => self.join_activity(sets, item, node),
                        Expr::Fold { within, .. } => sets.place(item, within),
                        _ => {}
                    }
                }
            }
        }
    }

    fn join_activity(&mut self, sets: &mut Sets<'_>, item: usize, node: NodeId) {
        let model = self.model;
        self.join_requests(sets, item, node);
        self.waiting.extend(model.wiring.conditions[node].iter().map(|&it| model.graph.conditions[it].test));
    }

    fn join_requests(&self, sets: &mut Sets<'_>, item: usize, node: NodeId) {
        let table = self.model.graph.nodes[node].table;
        requests(self.model, node).for_each(|flag| self.join_cell(sets, item, table, Cell::Flag(flag)));
    }

    fn join_columns(&self, sets: &mut Sets<'_>, item: usize, node: NodeId) {
        let table = self.model.graph.nodes[node].table;
        columns(self.model, node).for_each(|(cell, _)| self.join_cell(sets, item, table, cell));
    }

    fn join_cell(&self, sets: &mut Sets<'_>, item: usize, table: TableId, cell: Cell) {
        self.cells.changing(table, cell).inspect(|&cell| sets.join(item, cell));
    }
}
