//! What a step reads of an instance table's members when it starts: activity, rates and bounds.

use super::columns::Columns;
use super::lower::{Algebra, Form, Lowering};
use super::reads::Reads;
use super::scalars::Scalars;
use super::scope::Scope;
use crate::compile::{ActorId, Flag};
use crate::graph::{Expr, ExprId, FlowId, Named, NodeId, TableId};
use crate::hash::Map;
use crate::number::Binary;
use crate::world::eval::CARRY_UNITS;
use crate::world::fast::crowd::ops::{Claim, Column, Lanes, Operand, Scalar, Two};
use crate::world::fast::crowd::{ColumnFormula, Crowd, Wanted};
use crate::world::fast::top::ops::Bit;

/// An instance table's step in the making.
#[derive(Debug, Default)]
pub struct Draft {
    pub columns: Columns,
    pub stocks: Map<NodeId, Stock>,
    /// What each flow has carried so far.
    pub carried: Map<FlowId, Operand>,
    /// Whether each `all` turn went through.
    pub outcomes: Map<ActorId, Operand>,
    pub claims: Vec<Claim>,
    pub tickets: Vec<Lanes>,
    active: Map<ActorId, Operand>,
    rates: Map<FlowId, (Operand, Operand)>,
    maxima: Map<NodeId, Operand>,
    formulas: Vec<ColumnFormula>,
    result_columns: usize,
}

/// A member's amount during the step.
#[derive(Clone, Copy, Debug)]
pub struct Stock {
    pub now: Operand,
    /// Without what has arrived, which cannot leave in the same step.
    pub old: Operand,
}

impl Draft {
    pub fn finish(self, table: TableId) -> Crowd {
        let (program, inputs, input_indices) = self.columns.program();
        let Self { formulas, result_columns, claims, tickets, .. } = self;
        Crowd { table, program, inputs, input_indices, formulas, result_columns, claims, tickets }
    }
}

/// A draft, with the top level's values at hand.
pub struct Members<'p, 'a> {
    pub scope: &'p Scope<'a>,
    pub scalars: &'p mut Scalars<'a>,
    pub draft: &'p mut Draft,
    pub table: TableId,
}

impl Members<'_, '_> {
    /// A truth that is known when the step starts.
    pub fn bit(&self, bit: Bit) -> Operand {
        match bit {
            _ if bit == self.scalars.yes => Operand::YES,
            _ if bit == self.scalars.no => Operand::NO,
            _ => Operand::Scalar(Scalar::Bit(bit)),
        }
    }

    pub fn open(&mut self, flow: FlowId) -> Operand {
        let open = self.scalars.open(flow);
        self.bit(open)
    }

    pub fn stock(&mut self, node: NodeId) -> Stock {
        let start = self.start(node);
        self.draft.stocks.get(&node).copied().unwrap_or(Stock { now: start, old: start })
    }

    pub fn start(&mut self, node: NodeId) -> Operand {
        self.draft.columns.load(Column::Cells(self.scope.model.layout.nodes[node].amount))
    }

    /// What cannot be taken from a pool or delay.
    pub fn floor(&mut self, node: NodeId) -> Operand {
        match self.scope.model.graph.nodes[node].by {
            1 => Operand::constant(self.scope.model.graph.nodes[node].min),
            _ => self.draft.columns.load(Column::Cells(self.scope.model.layout.nodes[node].unripe())),
        }
    }

    /// `None` if it has no `max`. The lanes' ranges then show that it has room.
    pub fn max(&mut self, node: NodeId) -> Option<Operand> {
        let (model, yes) = (self.scope.model, self.scalars.yes);
        let max = model.graph.nodes[node].max?;
        let value = self.draft.maxima.get(&node).copied().or_else(|| Lowering::new(model, self).whole(max));
        let value = value.unwrap_or_else(|| match self.is_uniform(max) {
            true => Operand::Scalar(Scalar::Reg(self.scalars.whole(max))),
            false => self.formula(Wanted::Whole(max), yes, None, 1),
        });
        self.draft.maxima.insert(node, value);
        Some(value)
    }

    /// Whether an actor of this table or of the top level is active.
    pub fn active(&mut self, actor: ActorId) -> Operand {
        let model = self.scope.model;
        if model.wiring.actors[actor].table == TableId::TOP {
            let active = self.scalars.active(self.scope, actor);
            return self.bit(active);
        }
        if let Some(&active) = self.draft.active.get(&actor) {
            return active;
        }
        let mut active = if model.wiring.actors[actor].auto { Operand::YES } else { Operand::NO };
        for flag in self.scope.requests(actor) {
            let is_set = self.flag(flag);
            active = self.draft.columns.or(active, is_set);
        }
        for &condition in model.wiring.conditions_of(actor).iter().filter(|_| self.scope.reach.asked[actor]) {
            active = self.truth(model.graph.conditions[condition].test, active, actor);
        }
        self.draft.active.insert(actor, active);
        active
    }

    fn flag(&mut self, flag: Flag) -> Operand {
        let byte = self.draft.columns.load(Column::Flags(flag.column as usize));
        self.draft.columns.two(Two::Has, byte, Operand::constant(flag.mask.into()))
    }

    fn truth(&mut self, test: ExprId, given: Operand, actor: ActorId) -> Operand {
        let (model, yes) = (self.scope.model, self.scalars.yes);
        let holds = if self.is_uniform(test) {
            let holds = self.scalars.truth(test, TableId::TOP, yes);
            self.bit(holds)
        } else if let Some(truth) = Lowering::new(model, self).test(test, true, given) {
            return truth;
        } else {
            self.formula(Wanted::Truth(test), yes, Some(actor), 1)
        };
        self.draft.columns.and(given, holds)
    }

    /// A flow's rate, and the next remainder of a `carry` flow.
    pub fn rate(&mut self, id: FlowId) -> (Operand, Operand) {
        if let Some(&rate) = self.draft.rates.get(&id) {
            return rate;
        }
        let (model, expr) = (self.scope.model, self.scope.model.graph.flows[id].rate);
        let lowered = match model.layout.remainders[id] {
            Some(column) => self.carried_rate(expr, column),
            None if self.is_uniform(expr) => {
                let (reg, _) = self.scalars.rate(self.scope, id);
                Some((
                    self.scalars.known(reg).map_or(Operand::Scalar(Scalar::Reg(reg)), Operand::constant),
                    Operand::ZERO,
                ))
            }
            None => {
                let is_price = model.graph.is_price(&model.graph.flows[id]);
                Lowering::new(model, self).rate(expr, is_price).map(|rate| (rate, Operand::ZERO))
            }
        };
        let rate = lowered.unwrap_or_else(|| {
            let (open, carries) = (self.scalars.open(id), model.graph.flows[id].carry);
            let rate =
                self.formula(Wanted::Rate(id), open, self.scope.sole_user(id), 1 + usize::from(carries));
            (rate, self.draft.columns.load(Column::Results(self.draft.result_columns - 1)))
        });
        self.draft.rates.insert(id, rate);
        rate
    }

    fn carried_rate(&mut self, expr: ExprId, column: usize) -> Option<(Operand, Operand)> {
        let (whole, units) = Lowering::new(self.scope.model, self).mixed(expr)?;
        let columns = &mut self.draft.columns;
        let remainder = columns.load(Column::Cells(column));
        let units = columns.two(Two::Add, units, remainder);
        let spills = columns.two(Two::AtLeast, units, Operand::constant(CARRY_UNITS));
        Some((
            columns.two(Two::Subtract, whole, spills),
            columns.shift_if(false, units, spills, Operand::constant(CARRY_UNITS)),
        ))
    }

    fn is_uniform(&self, expr: ExprId) -> bool {
        Reads::of(self.scope.model, expr).is_some_and(|reads| reads.is_uniform())
    }

    fn formula(&mut self, wanted: Wanted, given: Bit, asked: Option<ActorId>, results: usize) -> Operand {
        let column = self.draft.result_columns;
        self.draft.result_columns += results;
        self.draft.formulas.push(ColumnFormula { wanted, given, asked, column });
        self.draft.columns.load(Column::Results(column))
    }
}

impl Algebra for Members<'_, '_> {
    type Whole = Operand;
    type Truth = Operand;

    fn cell(&mut self, node: NodeId, column: usize) -> Operand {
        if self.scope.model.graph.nodes[node].table != TableId::TOP {
            return self.draft.columns.load(Column::Cells(column));
        }
        let cell = self.scalars.cell(node, column);
        Operand::Scalar(Scalar::Reg(self.scalars.copy(cell)))
    }

    fn sum(&mut self, expr: ExprId) -> Option<Operand> {
        let model = self.scope.model;
        let Expr::Sum { body, .. } = model.graph.exprs[expr] else { return None };
        let Expr::Value(node) = model.graph.exprs[body] else { return None };
        model.plain_column(Named::Node(node)).map(|_| Operand::Scalar(Scalar::Reg(self.scalars.whole(expr))))
    }

    fn numerator(&mut self, form: &Form<Operand>) -> Operand {
        self.draft.columns.numerator(form)
    }

    fn quotient(&mut self, form: &Form<Operand>) -> Operand {
        self.draft.columns.quotient(form)
    }

    fn combine(&mut self, op: Binary, a: Operand, b: Operand) -> Operand {
        let kind = match op {
            Binary::Min => Two::Least,
            Binary::Max => Two::Greatest,
            _ => Two::Multiply,
        };
        self.draft.columns.two(kind, a, b)
    }

    fn pick(&mut self, truth: Operand, value: Operand) -> Operand {
        self.draft.columns.and(truth, value)
    }

    fn always(&mut self) -> Operand {
        Operand::YES
    }

    fn at_most(&mut self, given: Operand, low: Operand, high: Operand) -> Operand {
        self.draft.columns.at_most(given, low, high)
    }

    fn either(&mut self, a: Operand, b: Operand) -> Operand {
        self.draft.columns.or(a, b)
    }
}
