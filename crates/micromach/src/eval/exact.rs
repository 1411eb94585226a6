//! Evaluation as the language defines it. It keeps its own stacks, as expressions may be of any depth.

use super::{Eval, Known};
use crate::draw::Draws;
use crate::graph::{Expr, ExprId, Id, Named, NodeId, TableId};
use crate::number::{Binary, Faults, Number, Ratio, Real, Value, narrow};
use crate::state::{Members, Row, Rows};

pub(crate) const MOST_DICE: i64 = 10_000;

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
    /// The top value is what a fold gives for the rows so far, of which none has counted if it `is_first`.
    Fold {
        fold: ExprId,
        rows: Members,
        is_first: bool,
    },
    /// The top value is the filter of the row that the task below has just taken.
    Filter(Row),
    /// The top two values are a fold so far and its next term, for the task below.
    Term,
    /// The top value is the last that was checked of a node's conditions.
    Conditions {
        node: NodeId,
        row: Row,
        checked: u32,
        /// The rows of that condition that are left.
        copies: Option<Members>,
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
                        source.turn_to(expr.index());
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
                Task::Fold { fold, rows, is_first } => self.continue_fold(fold, rows, is_first),
                Task::Filter(row) => {
                    let (filter, so_far) = (self.pop(), self.pop());
                    self.give(so_far.with(filter.faults));
                    if filter.is_true() {
                        let (_, body, _) = self.fold_under_way();
                        self.memory.tasks.extend([Task::Term, Task::Evaluate(body, row)]);
                    }
                }
                Task::Term => {
                    let (term, so_far) = (self.pop(), self.pop());
                    let (op, _, is_first) = self.fold_under_way();
                    let is_first = std::mem::take(is_first);
                    self.give(if is_first { term.with(so_far.faults) } else { so_far.binary(op, term) });
                }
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
            Expr::Takeable(node) => self.give(match graph.nodes[node].real_min {
                None => Ratio::whole(state.takeable(self.model, node, row_of(node)).into()).into(),
                Some(min) => {
                    let above =
                        state.number_in(self.model, node, row_of(node)).binary(Binary::Subtract, min.into());
                    above.binary(Binary::Max, Real::default().into())
                }
            }),
            Expr::Now => self.give(Ratio::whole(state.step.into()).into()),
            Expr::Local(local) => self.give(self.memory.locals.get(local)),
            Expr::Row(table) => self.give(i64::from(state.around(row, table).index).into()),
            Expr::Inside(local, body) => {
                self.later(Task::Evaluate(body, self.memory.locals.row(local, graph)))
            }
            Expr::Value(node) => match graph.nodes[node].add {
                None => self.give(state.number_in(self.model, node, row_of(node))),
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
                    copies: None,
                    faults: Faults::empty(),
                });
            }
            Expr::Fold { op, within, over, .. } => {
                let scope = state.around(row, within);
                if !self.recall(id, scope, draws) {
                    self.give((op == Binary::Multiply).into());
                    self.later(Task::Fold { fold: id, rows: state.members(scope, over), is_first: true });
                }
            }
            Expr::And(first, _) | Expr::Or(first, _) | Expr::If(first, ..) | Expr::Bind(_, first, _) => {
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
        // A fold remembers itself, by the row that it ranges over.
        let is_fold = matches!(self.model.graph.exprs[expr], Expr::Fold { .. });
        if is_fold || !self.recall(expr, row, draws) {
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
                return self.give(with_bonus(self.state.number_in(self.model, node, row), first));
            }
            Expr::Lookup(lookup, _) => return self.give(self.model.graph.exprs.lookups[lookup].get(first)),
            Expr::Bind(local, _, body) => {
                self.memory.locals.set(local, first);
                return self.later(Task::Evaluate(body, row));
            }
            Expr::And(_, second) if first.is_true() => (true, second),
            Expr::Or(_, second) if !first.is_true() => (true, second),
            Expr::And(..) | Expr::Or(..) => return self.give(first.truth()),
            Expr::If(_, then, otherwise) => (false, if first.is_true() { then } else { otherwise }),
            _ => unreachable!("only rates and actions have random operands, and they are given draws"),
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

    fn continue_fold(&mut self, fold: ExprId, mut rows: Members, mut is_first: bool) {
        let exprs = &self.model.graph.exprs;
        let Expr::Fold { op, over, filter, body, .. } = exprs[fold] else { unreachable!("it is a fold") };
        let (mut so_far, is_filtered) = (self.pop(), exprs.whole(filter) != Some(1));
        // Adding whole numbers out of order is the same only while the sum is exact.
        if op == Binary::Add && !is_filtered && matches!(so_far.number, Number::Exact(_)) {
            let mut wholes = 0i128;
            if let Some(column) = self.plain_column(body, over)
                && let Some(run) = rows.take_all(self.state)
            {
                wholes = column_sum(&self.state.tables[over], column, run.start, run.end);
            }
            let mut ahead = rows;
            while let Some(term) =
                ahead.next(self.state).and_then(|row| Value::from(self.quick(body, row)?).as_whole())
            {
                (wholes, rows) = (wholes + i128::from(term), ahead);
            }
            (so_far, is_first) = (so_far.binary(op, Ratio::whole(wholes).into()), false);
        }
        self.give(so_far);
        let Some(row) = rows.next(self.state) else { return };
        self.later(Task::Fold { fold, rows, is_first });
        self.memory.tasks.extend(match is_filtered {
            true => [Task::Filter(row), Task::Evaluate(filter, row)],
            false => [Task::Term, Task::Evaluate(body, row)],
        });
    }

    /// The operator and the body of the fold whose task is next, and whether no row has counted yet.
    fn fold_under_way(&mut self) -> (Binary, ExprId, &mut bool) {
        let Some(Task::Fold { fold, is_first, .. }) = self.memory.tasks.last_mut() else {
            unreachable!("a fold's task lies below those of its rows")
        };
        let Expr::Fold { op, body, .. } = self.model.graph.exprs[*fold] else { unreachable!("it is a fold") };
        (op, body, is_first)
    }

    /// The column that an expression merely reads in this table.
    fn plain_column(&self, expr: ExprId, table: TableId) -> Option<usize> {
        let Expr::Value(id) = self.model.graph.exprs[expr] else { return None };
        self.model.plain_column(Named::Node(id)).filter(|_| self.model.graph.nodes[id].table == table)
    }

    /// Goes on to the next copy of the next condition, unless the last was false.
    fn continue_conditions(
        &mut self,
        node: NodeId,
        row: Row,
        checked: u32,
        copies: Option<Members>,
        faults: Faults,
        draws: u32,
    ) {
        let last = self.pop().with(faults).truth();
        let conditions = &self.model.wiring.conditions[node];
        let Some(&id) = conditions.get(checked as usize).filter(|_| last.is_true()) else {
            return self.give(last);
        };
        let (condition, faults) = (&self.model.graph.conditions[id], last.faults);
        let mut copies = copies.unwrap_or_else(|| self.state.members(row, condition.table));
        if let Some(copy) = copies.next(self.state) {
            self.later(Task::Conditions { node, row, checked, copies: Some(copies), faults });
            self.start_shared(condition.test, copy, draws);
        } else {
            self.later(Task::Conditions { node, row, checked: checked + 1, copies: None, faults });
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
pub(crate) fn with_bonus(amount: Value, bonus: Value) -> Value {
    let Number::Exact(amount) = amount.number else { return amount.binary(Binary::Add, bonus) };
    let (value, faults) = narrow(bonus.cut_wide().saturating_add(amount.numerator()));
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
