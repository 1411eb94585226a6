//! Bounds on the expressions that are not lowered: those of actions, and those left to the evaluator.

use smallvec::SmallVec;

use super::course::{Course, Drift, Noise};
use super::span::Span;
use super::tracks::Tracks;
use super::unit::Unit;
use crate::compile::Compiled;
use crate::eval::{Locals, with_bonus};
use crate::graph::{Expr, ExprId, LocalId, NodeId, TableId, When};
use crate::ir::Cell;
use crate::ir::parts::CellNumbers;
use crate::number::{Binary, Value};
use crate::state::{Row, State};

/// An expression that is deeper than this, or has more operators for each of the cells that may drift, is not bounded.
const MAX_DEPTH: u32 = 96;
const MAX_OPERATORS: usize = 256;
const MAX_LOCALS: usize = 8;

/// What each lap is taken to add to the cells.
pub(super) trait Drifts {
    fn drift(&self, row: Row, column: usize) -> Drift;
    /// How many cells it stands for.
    fn size(&self) -> usize;
}

impl Drifts for (&CellNumbers, &Tracks) {
    fn drift(&self, row: Row, column: usize) -> Drift {
        let (numbers, tracks) = self;
        let track = tracks.find(numbers, row, Cell::Column(column as u32));
        track.map_or(Drift::None, |track| tracks.all[track as usize].drift)
    }

    fn size(&self) -> usize {
        self.1.all.len()
    }
}

impl Drifts for Unit<'_, '_> {
    fn drift(&self, row: Row, column: usize) -> Drift {
        (&self.code.parts.numbers, &self.memory.tracks).drift(row, column)
    }

    fn size(&self) -> usize {
        self.memory.tracks.all.len()
    }
}

/// What of an expression's value a command goes by.
#[derive(Clone, Copy)]
pub(super) enum Need {
    Truth,
    /// Its whole part, and whether it is above 0.
    Cut,
    Value,
}

impl Need {
    /// Whether that is the same in every lap.
    pub fn is_met_by(self, span: Span) -> bool {
        match self {
            Self::Truth => span.truth().is_some(),
            Self::Cut => span.is_steady(|end| (end.cut_wide(), end.sign().is_gt())),
            Self::Value => span.point().is_some(),
        }
    }
}

pub(super) struct Bounder<'a> {
    model: &'a Compiled,
    state: &'a State,
    drifts: &'a dyn Drifts,
    /// The names that an action has bound, which are the same in every lap, and those that the expression has.
    locals: &'a Locals,
    bound: SmallVec<[(LocalId, Span); MAX_LOCALS]>,
    period: u64,
    laps: u64,
    depth: u32,
    pub operators: usize,
    most_operators: usize,
    /// Whether it has read a real amount that drifts, and whether it has read an `active`.
    pub has_read_real: bool,
    pub has_read_activity: bool,
}

impl<'a> Bounder<'a> {
    pub fn new(
        model: &'a Compiled,
        state: &'a State,
        drifts: &'a dyn Drifts,
        locals: &'a Locals,
        period: u64,
        laps: u64,
    ) -> Self {
        Self {
            model,
            state,
            drifts,
            locals,
            bound: SmallVec::new(),
            period,
            laps,
            depth: 0,
            operators: 0,
            most_operators: MAX_OPERATORS * (4 + drifts.size()),
            has_read_real: false,
            has_read_activity: false,
        }
    }

    pub fn now(&self) -> Option<Span> {
        let drift = Drift::line(self.period as i64, Noise::default());
        Span::of_whole(Course { now: self.state.step as i64, drift }, self.laps)
    }

    pub fn span(&mut self, expr: ExprId, row: Row) -> Option<Span> {
        (self.depth, self.operators) = (self.depth + 1, self.operators + 1);
        let is_small = self.depth <= MAX_DEPTH && self.operators <= self.most_operators;
        let span = if is_small { self.apply(expr, row) } else { None };
        self.depth -= 1;
        span
    }

    /// Whether an expression that may draw gives the same in every lap, if its draws do.
    pub fn repeats(&mut self, expr: ExprId, row: Row) -> bool {
        if let Some(span) = self.span(expr, row) {
            return span.point().is_some();
        }
        let it = self.model.graph.exprs[expr];
        // These look no further than their operands, and in the same row.
        let is_plain = it.draws()
            || matches!(
                it,
                Expr::Unary(..)
                    | Expr::Binary(..)
                    | Expr::And(..)
                    | Expr::Or(..)
                    | Expr::If(..)
                    | Expr::Lookup(..)
            );
        self.depth += 1;
        let repeats = is_plain && self.depth < MAX_DEPTH && it.operands().all(|it| self.repeats(it, row));
        self.depth -= 1;
        repeats
    }

    fn apply(&mut self, expr: ExprId, row: Row) -> Option<Span> {
        let (graph, state) = (&self.model.graph, self.state);
        let own_row = |node: NodeId| state.around(row, graph.nodes[node].table);
        match graph.exprs[expr] {
            Expr::Whole(_) | Expr::Constant(_) => graph.exprs.constant(expr).map(Span::from),
            Expr::Value(node) => self.value(node, own_row(node)),
            Expr::Takeable(node) => self.takeable(node, own_row(node)),
            Expr::Active(node) => self.activity(node, own_row(node)),
            Expr::Let(id) => self.span(graph.lets[id].body, state.around(row, graph.lets[id].table)),
            Expr::Unary(op, operand) => self.span(operand, row)?.unary(op),
            Expr::Binary(op, left, right) => self.span(left, row)?.binary(op, self.span(right, row)?),
            it @ (Expr::And(first, second) | Expr::Or(first, second)) => {
                let first = self.span(first, row)?.truth()?;
                let is_decided = first.is_true() == matches!(it, Expr::Or(..));
                Some(
                    if is_decided { first } else { self.span(second, row)?.truth()?.with(first.faults) }
                        .into(),
                )
            }
            Expr::If(test, then, otherwise) => {
                let test = self.span(test, row)?.truth()?;
                self.span(if test.is_true() { then } else { otherwise }, row)?.after(test)
            }
            Expr::Fold { op, within, over, filter, body } => {
                self.fold(op, state.around(row, within), over, filter, body)
            }
            Expr::Now => self.now(),
            Expr::Lookup(lookup, key) => self.span(key, row)?.looked_up(&graph.exprs.lookups[lookup]),
            Expr::Local(local) => Some(self.local(local)),
            Expr::Bind(local, value, body) => {
                let value = self.span(value, row).filter(|_| self.bound.len() < MAX_LOCALS)?;
                self.bound.push((local, value));
                let span = self.span(body, row);
                self.bound.pop();
                span
            }
            Expr::Row(table) => Some(Value::from(i64::from(state.around(row, table).index)).into()),
            Expr::Inside(local, body) => {
                let index = self.local(local).point()?.as_whole()? as u32;
                self.span(body, Row { table: graph.locals[local].table?, index })
            }
            Expr::Between(..) | Expr::Chance(_) | Expr::Roll(..) => None,
        }
    }

    fn local(&self, local: LocalId) -> Span {
        self.bound.iter().rfind(|it| it.0 == local).map_or_else(|| self.locals.get(local).into(), |it| it.1)
    }

    fn course(&self, row: Row, column: usize) -> Course {
        Course { now: self.state.cell(row, column), drift: self.drifts.drift(row, column) }
    }

    pub fn amount(&mut self, node: NodeId, row: Row) -> Option<Span> {
        let course = self.course(row, self.model.layout.nodes[node].amount);
        self.has_read_real |= matches!(course.drift, Drift::Real(_));
        match self.model.graph.nodes[node].is_real() {
            true => Span::of_number(self.state.real(self.model, node, row).into(), course.drift, self.laps),
            false => Span::of_whole(course, self.laps),
        }
    }

    fn value(&mut self, id: NodeId, row: Row) -> Option<Span> {
        let (amount, node) = (self.amount(id, row)?, &self.model.graph.nodes[id]);
        let Some(add) = node.add else { return Some(amount) };
        match (amount, self.span(add, row)?) {
            (Span::Point(amount), Span::Point(bonus)) => Some(with_bonus(amount, bonus).into()),
            (_, bonus) if node.is_real() => amount.binary(Binary::Add, bonus),
            (_, bonus) => amount.with_bonus(bonus),
        }
    }

    pub fn takeable(&mut self, id: NodeId, row: Row) -> Option<Span> {
        let (node, columns) = (&self.model.graph.nodes[id], self.model.layout.nodes[id]);
        let (kept, nothing) = match node.real_min {
            Some(min) => (Value::from(min).into(), Value::from(0.0)),
            None if columns.holds_back => {
                (Span::of_whole(self.course(row, columns.unripe()), self.laps)?, 0.into())
            }
            None => (Value::from(node.min).into(), 0.into()),
        };
        self.amount(id, row)?.binary(Binary::Subtract, kept)?.binary(Binary::Max, nothing.into())
    }

    fn activity(&mut self, id: NodeId, row: Row) -> Option<Span> {
        let (model, actor) = (self.model, self.model.wiring.actor_of[id]);
        let is_asked =
            model.graph.nodes[id].when == When::Auto || self.state.flag(row, model.layout.requested[actor]);
        let mut active = Value::from(is_asked);
        self.has_read_activity = true;
        for condition in model.wiring.conditions[id].iter().map(|&it| &model.graph.conditions[it]) {
            let mut copies = self.state.members(row, condition.table);
            while let Some(copy) = copies.next(self.state).filter(|_| active.is_true()) {
                active = self.span(condition.test, copy)?.truth()?.with(active.faults);
            }
        }
        Some(active.into())
    }

    fn fold(&mut self, op: Binary, outer: Row, over: TableId, filter: ExprId, body: ExprId) -> Option<Span> {
        let (mut members, mut so_far) = (self.state.members(outer, over), None::<Span>);
        while let Some(row) = members.next(self.state) {
            if self.span(filter, row)?.truth().filter(|it| it.faults.is_empty())?.is_true() {
                let term = self.span(body, row)?;
                so_far = Some(so_far.map_or(Some(term), |so_far| so_far.binary(op, term))?);
            }
        }
        so_far.or(Some(Value::from(op == Binary::Multiply).into()))
    }
}
