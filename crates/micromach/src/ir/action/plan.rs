//! The commonest commands, with their cells and bounds looked up ahead. A block has a plan for each command.

use std::sync::Arc;

use super::tree::{Cell, Node, Tree, Within};
use crate::compile::Compiled;
use crate::graph::{Action, Command, CommandKind, ExprId, Id, Kind, LocalId, Path, Place, TableId};

#[derive(Debug)]
pub enum Plan {
    Require(Test),
    If(Test, Box<[Vec<Plan>; 2]>),
    /// One of a run of `if`s without `else` that compare one cell with a constant, as a loop over a table writes out.
    Case(Box<Case>),
    /// All of a rate, between plain pools.
    Flow(Box<[Option<Pool>; 2]>, Amount),
    Set(Box<Pool>, Amount),
    For(Test, Vec<Plan>),
    /// It is left to the general rules.
    General,
}

#[derive(Clone, Copy, Debug)]
pub enum Test {
    Within(Within),
    /// The first is a part of the second that must hold.
    Starting(Within, ExprId),
    Other(ExprId),
}

#[derive(Clone, Copy, Debug)]
pub enum Amount {
    Constant(i64),
    Other(ExprId),
}

#[derive(Debug)]
pub struct Case {
    pub test: Within,
    pub body: Vec<Plan>,
    /// The constants of the whole run, and this one's place among them.
    pub constants: Arc<[i64]>,
    pub place: usize,
    /// Whether each constant is 1 more than the last.
    pub counts_up: bool,
}

/// A whole pool or a choice that has constant bounds and is no `self`. It lies in the action's row or that of a local name.
#[derive(Clone, Copy, Debug)]
pub struct Pool {
    pub place: Place,
    pub local: Option<LocalId>,
    pub cell: Cell,
    pub min: i64,
    pub max: i64,
}

pub(super) struct Planner<'a> {
    pub model: &'a Compiled,
    pub roots: &'a [Option<Box<Tree>>],
    pub action: &'a Action,
}

impl Planner<'_> {
    pub fn block(&self, block: &[Command]) -> Vec<Plan> {
        let subject = |command: &Command| self.case(command).map(|it| (it.local, it.cell));
        let mut plans = Vec::with_capacity(block.len());
        for run in block.chunk_by(|first, next| subject(first).is_some() && subject(first) == subject(next)) {
            if let [command] = run {
                plans.push(self.command(command).unwrap_or(Plan::General));
                continue;
            }
            let tests = || run.iter().filter_map(|command| self.case(command));
            let constants: Arc<[_]> = tests().map(|test| test.bounds.lowest).collect();
            let counts_up = constants.windows(2).all(|pair| pair[0].checked_add(1) == Some(pair[1]));
            plans.extend(tests().zip(run).enumerate().map(|(place, (test, command))| {
                let (body, constants) = (self.block(command.blocks()[0]), constants.clone());
                Plan::Case(Box::new(Case { test, body, constants, place, counts_up }))
            }));
        }
        plans
    }

    fn case(&self, command: &Command) -> Option<Within> {
        let CommandKind::If { test, ref otherwise, .. } = command.kind else { return None };
        let Test::Within(test) = self.test(test) else { return None };
        (otherwise.is_empty() && test.bounds.span == 0).then_some(test)
    }

    fn command(&self, command: &Command) -> Option<Plan> {
        let amount = |expr| self.model.graph.exprs.whole(expr).map_or(Amount::Other(expr), Amount::Constant);
        Some(match command.kind {
            CommandKind::Require { test, .. } => Plan::Require(self.test(test)),
            CommandKind::If { test, .. } => {
                Plan::If(self.test(test), Box::new(command.blocks().map(|it| self.block(it))))
            }
            CommandKind::Flow { ref origin, ref target, rate, is_any: false, label: None } => {
                let end =
                    |end: &Option<Path>| end.as_ref().map_or(Some(None), |path| self.pool(path).map(Some));
                Plan::Flow(Box::new([end(origin)?, end(target)?]), amount(rate))
            }
            CommandKind::Set { ref target, value } => Plan::Set(Box::new(self.pool(target)?), amount(value)),
            CommandKind::For { filter, ref body, .. } => Plan::For(self.test(filter), self.block(body)),
            _ => return None,
        })
    }

    fn test(&self, expr: ExprId) -> Test {
        match self.roots[expr.index()].as_deref().map(|tree| &tree.node) {
            Some(&Node::Within(test)) => Test::Within(test),
            Some(Node::And(tests)) => match tests[0] {
                Node::Within(first) => Test::Starting(first, expr),
                _ => Test::Other(expr),
            },
            _ => Test::Other(expr),
        }
    }

    fn pool(&self, path: &Path) -> Option<Pool> {
        let (graph, &Path::Fixed(place)) = (&self.model.graph, path) else { return None };
        let node = &graph.nodes[place.node];
        let is_plain = (node.is_plain_pool() || node.kind == Kind::Choice) && !node.is_real();
        let is_at_hand = node.table == TableId::TOP || graph.locals[place.within].table == Some(node.table);
        (is_plain && is_at_hand && graph.tables[node.table].self_pool != Some(place.node)).then_some(Pool {
            place,
            local: Some(place.within).filter(|&within| within != self.action.this),
            cell: Cell::new(node.table, self.model.layout.nodes[place.node].amount),
            min: node.min,
            max: node.max.map_or(Some(i64::MAX), |max| graph.exprs.whole(max))?,
        })
    }
}
