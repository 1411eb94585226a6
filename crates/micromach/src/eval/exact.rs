//! Evaluation as the language defines it. It keeps its own stacks, as expressions may be of any depth.

use super::{Eval, Known};
use crate::draw::Draws;
use crate::graph::{Expr, ExprId, Id, Named, NodeId};
use crate::number::{Binary, Faults, Number, Ratio, Value, narrow};
use crate::state::{Row, Rows};

const MOST_DICE: i64 = 10_000;

/// The most tasks that wait while one expression is under way.
pub(super) const TASKS_PER_EXPR: usize = 4;

/// Work that is still to do. Results go on the stack of values.
#[derive(Clone, Copy, Debug)]
pub(super) enum Task {
    Evaluate(ExprId, Row),
    /// Its operands, or the first operand of a lazy operator, are on the stack.
    Apply(ExprId, Row),
    /// The top value is what this shared expression gives in this row, unless it drew since.
    Remember {
        expr: ExprId,
        row: u32,
        draws: u32,
    },
    /// The top value is the second operand of `&&` or `||`, or a branch of `if`.
    Conclude {
        as_truth: bool,
        faults: Faults,
    },
    /// The top value is the sum of the rows before `next`.
    Sum {
        body: ExprId,
        next: Row,
        end: u32,
    },
    /// The top two values are a sum so far and its next term.
    Add,
    /// The top value is the last that was checked of a node's conditions.
    Conditions {
        node: NodeId,
        row: Row,
        checked: u32,
        copies: u32,
        faults: Faults,
    },
}

impl Eval<'_> {
    pub(super) fn exact(&mut self, expr: ExprId, row: Row, mut source: Option<&mut dyn Draws>) -> Value {
        let mut draws = 0u32;
        self.later(Task::Evaluate(expr, row));
        while let Some(task) = self.memory.tasks.pop() {
            match task {
                Task::Evaluate(expr, row) => self.start(expr, row, draws),
                Task::Apply(expr, row) => match (self.model.graph.exprs[expr], &mut source) {
                    (random, Some(source)) if random.draws() => {
                        draws = draws.wrapping_add(1);
                        self.draw(random, *source);
                    }
                    (operator, _) => self.apply(operator, row),
                },
                Task::Remember { expr, row, draws: before } if before == draws => {
                    let (era, value) = (self.memory.era, self.pop());
                    self.memory.known[self.memory.slots[expr.index()] as usize - 1] =
                        Known { era, row, value };
                    self.give(value);
                }
                Task::Remember { .. } => {}
                Task::Conclude { as_truth, faults } => {
                    let value = self.pop().with(faults);
                    self.give(if as_truth { value.truth() } else { value });
                }
                Task::Sum { body, next, end } => self.continue_sum(body, next, end),
                Task::Add => self.combine(Binary::Add),
                Task::Conditions { node, row, checked, copies, faults } => {
                    self.continue_conditions(node, row, checked, copies, faults, draws);
                }
            }
        }
        self.pop()
    }

    fn start(&mut self, id: ExprId, row: Row, draws: u32) {
        let (graph, state) = (&self.model.graph, self.state);
        let row_of = |node: NodeId| state.around(row, graph.nodes[node].table);
        match graph.exprs[id] {
            Expr::Whole(_) | Expr::Constant(_) => self.memory.values.extend(graph.exprs.constant(id)),
            Expr::Takeable(node) => {
                self.give(Ratio::whole(state.takeable(self.model, node, row_of(node)).into()).into())
            }
            Expr::Value(node) => match graph.nodes[node].add {
                None => self.give(state.amount(self.model, node, row_of(node)).into()),
                Some(add) => {
                    self.later(Task::Apply(id, row_of(node)));
                    self.start_shared(add, row_of(node), draws);
                }
            },
            Expr::Let(named) => {
                self.start_shared(graph.lets[named].body, state.around(row, graph.lets[named].table), draws)
            }
            Expr::Active(node) => {
                self.give(self.is_asked(self.model.wiring.actor_of[node], row_of(node)).into());
                self.later(Task::Conditions {
                    node,
                    row: row_of(node),
                    checked: 0,
                    copies: 0,
                    faults: Faults::empty(),
                });
            }
            Expr::Sum { within, over, body } => {
                let scope = state.around(row, within);
                if !self.recall(id, scope, draws) {
                    let rows = state.span(scope, over);
                    self.give(0.into());
                    self.later(Task::Sum {
                        body,
                        next: Row { table: over, index: rows.start },
                        end: rows.end,
                    });
                }
            }
            Expr::And(first, _) | Expr::Or(first, _) | Expr::If(first, ..) => {
                self.later(Task::Apply(id, row));
                self.later(Task::Evaluate(first, row));
            }
            operator => {
                self.later(Task::Apply(id, row));
                self.memory
                    .tasks
                    .extend(operator.operands().rev().map(|operand| Task::Evaluate(operand, row)));
            }
        }
    }

    fn start_shared(&mut self, expr: ExprId, row: Row, draws: u32) {
        // A sum remembers itself, by the row that it ranges over.
        let is_sum = matches!(self.model.graph.exprs[expr], Expr::Sum { .. });
        if is_sum || !self.recall(expr, row, draws) {
            self.later(Task::Evaluate(expr, row));
        }
    }

    /// Gives a shared expression's value if it is known, and otherwise arranges to remember it.
    fn recall(&mut self, expr: ExprId, row: Row, draws: u32) -> bool {
        let Some(slot) = self.memory.slots[expr.index()].checked_sub(1) else { return false };
        let known = self.memory.known[slot as usize];
        let holds = known.era == self.memory.era && known.row == row.index;
        match holds {
            true => self.give(known.value),
            false => self.later(Task::Remember { expr, row: row.index, draws }),
        }
        holds
    }

    fn apply(&mut self, operator: Expr, row: Row) {
        if let Expr::Binary(op, ..) = operator {
            return self.combine(op);
        }
        let first = self.pop();
        let (as_truth, next) = match operator {
            Expr::Unary(op, _) => return self.give(first.unary(op)),
            Expr::Value(node) => {
                return self.give(with_bonus(self.state.amount(self.model, node, row), first));
            }
            Expr::And(_, second) if first.is_true() => (true, second),
            Expr::Or(_, second) if !first.is_true() => (true, second),
            Expr::And(..) | Expr::Or(..) => return self.give(first.truth()),
            Expr::If(_, then, otherwise) => (false, if first.is_true() { then } else { otherwise }),
            _ => unreachable!("only rates have random operands, and they are given draws"),
        };
        self.later(Task::Conclude { as_truth, faults: first.faults });
        self.later(Task::Evaluate(next, row));
    }

    fn combine(&mut self, op: Binary) {
        let (right, left) = (self.pop(), self.pop());
        self.give(left.binary(op, right));
    }

    fn draw(&mut self, operator: Expr, draws: &mut dyn Draws) {
        let last = self.pop();
        let value = match operator {
            Expr::Chance(_) => chance(last, draws),
            Expr::Roll(..) => roll(self.pop(), last, draws),
            _ => {
                let (low, high) = (self.pop().cut().0, last.cut().0);
                low.wrapping_add_unsigned(draws.up_to(high.abs_diff(low))).into()
            }
        };
        self.give(value);
    }

    fn continue_sum(&mut self, body: ExprId, mut next: Row, end: u32) {
        let mut sum = self.pop();
        let mut wholes = 0i128;
        // Adding whole numbers out of order is the same only while the sum is exact.
        if matches!(sum.number, Number::Exact(_)) {
            if let Some(column) = self.plain_column(body, next) {
                wholes = column_sum(&self.state.tables[next.table], column, next.index, end);
                next.index = end;
            }
            while next.index < end
                && let Some(term) = self.quick(body, next).and_then(|term| Value::from(term).as_whole())
            {
                wholes += i128::from(term);
                next.index += 1;
            }
            sum = sum.binary(Binary::Add, Ratio::whole(wholes).into());
        }
        self.give(sum);
        if next.index < end {
            self.later(Task::Sum { body, next: Row { index: next.index + 1, ..next }, end });
            self.later(Task::Add);
            self.later(Task::Evaluate(body, next));
        }
    }

    /// The column that an expression merely reads in this row's table.
    fn plain_column(&self, expr: ExprId, row: Row) -> Option<usize> {
        let Expr::Value(id) = self.model.graph.exprs[expr] else { return None };
        self.model.plain_column(Named::Node(id)).filter(|_| self.model.graph.nodes[id].table == row.table)
    }

    /// Goes on to the next copy of the next condition, unless the last was false.
    fn continue_conditions(
        &mut self,
        node: NodeId,
        row: Row,
        checked: u32,
        copies: u32,
        faults: Faults,
        draws: u32,
    ) {
        let last = self.pop().with(faults).truth();
        let conditions = &self.model.wiring.conditions[node];
        let Some(&id) = conditions.get(checked as usize).filter(|_| last.is_true()) else {
            return self.give(last);
        };
        let (condition, faults) = (&self.model.graph.conditions[id], last.faults);
        let rows = self.state.span(row, condition.table);
        if rows.start + copies < rows.end {
            self.later(Task::Conditions { node, row, checked, copies: copies + 1, faults });
            self.start_shared(
                condition.test,
                Row { table: condition.table, index: rows.start + copies },
                draws,
            );
        } else {
            self.later(Task::Conditions { node, row, checked: checked + 1, copies: 0, faults });
            self.give(last);
        }
    }

    fn later(&mut self, task: Task) {
        self.memory.tasks.push(task);
    }

    fn give(&mut self, value: Value) {
        self.memory.values.push(value);
    }

    fn pop(&mut self) -> Value {
        self.memory.values.pop().expect("every task leaves its result")
    }
}

fn column_sum(rows: &Rows, column: usize, start: u32, end: u32) -> i128 {
    rows.column(column)[start as usize..end as usize].iter().map(|&amount| i128::from(amount)).sum()
}

/// A node's value, from its amount and its `add`.
pub(crate) fn with_bonus(amount: i64, bonus: Value) -> Value {
    let (value, faults) = narrow(bonus.cut_wide().saturating_add(amount.into()));
    Value::from(value).with(faults | bonus.faults)
}

fn chance(probability: Value, draws: &mut dyn Draws) -> Value {
    let certain = probability.compare(1.into()).is_ge();
    Value::from(certain || (probability.sign().is_gt() && draws.chance(probability.as_real())))
        .with(probability.faults)
}

pub(crate) fn roll(dice: Value, sides: Value, draws: &mut dyn Draws) -> Value {
    let ((dice, dice_faults), (sides, side_faults)) = (dice.cut(), sides.cut());
    let (sum, faults) = match dice {
        0 => (0, Faults::empty()),
        _ if dice < 0 || sides < 1 => (0, Faults::UNDEFINED),
        ..=MOST_DICE => (draws.roll(dice as u32, sides as u64), Faults::empty()),
        _ => (draws.roll(MOST_DICE as u32, sides as u64), Faults::DICE),
    };
    Value::from(Ratio::whole(sum)).with(faults | dice_faults | side_faults)
}
