//! The nodes whose state can bear on whether a firing is refused.

use crate::compile::Compiled;
use crate::error::Error;
use crate::graph::{Command, CommandKind, Expr, ExprId, Id, NodeId, Path, TableId};
use crate::memory::{make_room, zeroed};

#[derive(Debug)]
pub(super) struct Inputs {
    /// Whether each node is an input, and whether each action and expression has been met.
    is_read: Vec<bool>,
    is_run: Vec<bool>,
    is_evaluated: Vec<bool>,
    /// Those that have been met, and not yet followed.
    actions: Vec<NodeId>,
    exprs: Vec<ExprId>,
    /// Whether any of the expressions is an `active`.
    pub has_activity: bool,
}

impl Inputs {
    pub fn new(model: &Compiled) -> Result<Self, Error> {
        let (graph, mut actions, mut exprs) = (&model.graph, Vec::new(), Vec::new());
        make_room(&mut actions, graph.actions.len())?;
        make_room(&mut exprs, graph.exprs.all().len())?;
        Ok(Self {
            is_read: zeroed(graph.nodes.len(), 1)?,
            is_run: zeroed(graph.actions.len(), 1)?,
            is_evaluated: zeroed(graph.exprs.all().len(), 1)?,
            actions,
            exprs,
            has_activity: false,
        })
    }

    pub fn has(&self, node: NodeId) -> bool {
        self.is_read[node.index()]
    }

    /// Becomes the inputs of a `user` node.
    pub fn find(&mut self, model: &Compiled, button: NodeId) {
        let (graph, wiring) = (&model.graph, &model.wiring);
        [&mut self.is_read, &mut self.is_run, &mut self.is_evaluated]
            .into_iter()
            .for_each(|it| it.fill(false));
        self.has_activity = false;
        self.ask(model, button);
        self.run(model, button);
        for &flow in wiring.turn[wiring.actor_of[button]].iter().chain(&wiring.outputs[button]) {
            let flow = &graph.flows[flow];
            self.evaluate(flow.rate);
            [flow.origin, flow.target].into_iter().for_each(|end| self.change(model, end));
        }
        while let Some(action) = self.actions.pop() {
            self.ask(model, action);
            self.follow_block(model, &graph.action_of(action).body);
        }
        while let Some(expr) = self.exprs.pop() {
            self.follow_expr(model, graph.exprs[expr]);
        }
    }

    fn follow_block(&mut self, model: &Compiled, block: &[Command]) {
        for command in block {
            command.blocks().into_iter().for_each(|inner| self.follow_block(model, inner));
            command.exprs().for_each(|expr| self.evaluate(expr));
            for place in command.paths().flat_map(Path::places).chain(command.pool()) {
                self.change(model, place.node);
                match command.kind {
                    CommandKind::Do { .. } => self.run(model, place.node),
                    CommandKind::Reset { .. } => self.evaluate(model.graph.nodes[place.node].at),
                    _ => {}
                }
            }
        }
    }

    fn follow_expr(&mut self, model: &Compiled, expr: Expr) {
        expr.operands().for_each(|operand| self.evaluate(operand));
        match expr {
            Expr::Value(node) | Expr::Takeable(node) => {
                self.is_read[node.index()] = true;
                model.graph.nodes[node].add.inspect(|&add| self.evaluate(add));
            }
            Expr::Let(named) => self.evaluate(model.graph.lets[named].body),
            Expr::Active(node) => {
                self.has_activity = true;
                self.ask(model, node);
            }
            _ => {}
        }
    }

    fn evaluate(&mut self, expr: ExprId) {
        if !std::mem::replace(&mut self.is_evaluated[expr.index()], true) {
            self.exprs.push(expr);
        }
    }

    fn run(&mut self, model: &Compiled, node: NodeId) {
        if let Some(action) = model.graph.nodes[node].action
            && !std::mem::replace(&mut self.is_run[action.index()], true)
        {
            self.actions.push(node);
        }
    }

    /// Reads whether a node is active.
    fn ask(&mut self, model: &Compiled, node: NodeId) {
        self.is_read[node.index()] = true;
        model.wiring.conditions[node].iter().for_each(|&it| self.evaluate(model.graph.conditions[it].test));
    }

    /// Reads what a change of a node's amount may need.
    fn change(&mut self, model: &Compiled, id: NodeId) {
        let node = &model.graph.nodes[id];
        self.is_read[id.index()] = true;
        node.max.inspect(|&max| self.evaluate(max));
        node.instances.inspect(|&table| self.begin(model, table));
    }

    /// Reads what is worked out when an instance begins.
    fn begin(&mut self, model: &Compiled, table: TableId) {
        let layout = &model.layout.tables[table];
        for node in layout.computed_at.iter().map(|&it| &model.graph.nodes[it]) {
            node.max.into_iter().chain([node.at]).for_each(|expr| self.evaluate(expr));
        }
        layout.children.iter().for_each(|&child| self.begin(model, child));
    }
}
