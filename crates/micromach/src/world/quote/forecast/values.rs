//! The bounds of expressions.

use super::Forecast;
use super::bounds::{Bounds, Truth, is_endless};
use super::sheet::Slot;
use crate::eval::{MOST_DICE, with_bonus};
use crate::graph::{ConditionId, Expr, ExprId, Id, LocalId, Lookup, NodeId, TableId};
use crate::memory::push;
use crate::number::{Binary, Faults, Ratio, Unary, Value};
use crate::state::Row;

/// An expression that lies deeper may be anything. A chain such as `a + b + …` counts as one level.
const DEEPEST: u32 = 64;

impl Forecast<'_> {
    /// The bounds of an expression, and whether it is undefined.
    pub(super) fn evaluate(&mut self, expr: ExprId, row: Row) -> (Bounds, Truth) {
        let bounds = self.bounds(expr, row);
        (bounds, std::mem::take(&mut self.is_undefined))
    }

    /// Whether the conditions on a node hold. `judge` hears of each copy: whether it is false, and undefined.
    pub(super) fn conditions(
        &mut self,
        (node, row): (NodeId, Row),
        mut judge: impl FnMut(&mut Self, ConditionId, Row, [Truth; 2]),
    ) -> Truth {
        let (model, mut all_hold) = (self.model, Truth::Yes);
        for &id in &model.wiring.conditions[node] {
            let mut copies = self.copies(row, model.graph.conditions[id].table);
            let mut hear = |forecast: &mut Self, copy, faults: [Truth; 2]| {
                all_hold = all_hold & !faults[0];
                judge(forecast, id, copy, faults);
            };
            while let Some((copy, is_alive)) = self.next_copy(&mut copies) {
                let (test, is_undefined) = self.evaluate(model.graph.conditions[id].test, copy);
                hear(self, copy, [!test.truth() & is_alive, is_undefined & is_alive]);
            }
            hear(self, row, [Truth::perhaps(copies.is_partial); 2]);
        }
        all_hold
    }

    pub(super) fn name(&mut self, local: LocalId, bounds: Bounds) {
        self.memory.numbers[local.index()] = bounds;
    }

    pub(super) fn name_row(&mut self, local: LocalId, row: Row) {
        self.memory.rows[local.index()] = row;
        self.name(local, i64::from(row.index).into());
    }

    pub(super) fn row_named(&self, local: LocalId) -> Row {
        self.memory.rows[local.index()]
    }

    fn bounds(&mut self, expr: ExprId, row: Row) -> Bounds {
        if let Some(constant) = self.model.graph.exprs.constant(expr) {
            return self.exactly(constant);
        }
        if self.depth == DEEPEST || !self.work_on() {
            return self.unknown();
        }
        self.depth += 1;
        let bounds = self.operate(expr, row);
        self.depth -= 1;
        bounds
    }

    fn operate(&mut self, id: ExprId, row: Row) -> Bounds {
        let graph = &self.model.graph;
        match graph.exprs[id] {
            Expr::Whole(_) | Expr::Constant(_) => unreachable!("`bounds` has given it"),
            Expr::Value(node) => self.value(self.locate(node, row)),
            Expr::Takeable(node) => self.takeable(self.locate(node, row)),
            Expr::Let(id) => self.bounds(graph.lets[id].body, self.around(row, graph.lets[id].table)),
            Expr::Active(_) => Truth::Maybe.into(),
            Expr::Now => Value::from(Ratio::whole(self.state.step.into())).into(),
            Expr::Local(local) => self.memory.numbers[local.index()],
            Expr::Row(table) => i64::from(self.around(row, table).index).into(),
            Expr::Inside(local, body) => self.bounds(body, self.row_named(local)),
            Expr::Bind(local, value, body) => {
                // Its faults count only if the name is read.
                let value = self.bounds_if(Truth::Maybe, value, row);
                self.name(local, value);
                self.bounds(body, row)
            }
            Expr::Unary(op, operand) => match self.bounds(operand, row) {
                operand if operand.only().is_some() => self.exactly(operand.low.unary(op)),
                operand => self.roughly(operand.unary(op)),
            },
            Expr::Binary(..) => self.chain(id, row),
            Expr::And(first, second) => {
                let first = self.bounds(first, row).truth();
                (first & self.bounds_if(first, second, row).truth()).into()
            }
            Expr::Or(first, second) => {
                let first = self.bounds(first, row).truth();
                (first | self.bounds_if(!first, second, row).truth()).into()
            }
            Expr::If(test, then, otherwise) => {
                let test = self.bounds(test, row).truth();
                self.bounds_if(test, then, row).when_or(test, self.bounds_if(!test, otherwise, row))
            }
            Expr::Fold { op, within, over, filter, body } => {
                self.fold(op, self.around(row, within), over, [filter, body])
            }
            Expr::Lookup(lookup, key) => {
                let key = self.bounds(key, row);
                self.look_up(&graph.exprs.lookups[lookup], key)
            }
            random => {
                let drawn = self.draw(random, row);
                self.has_drawn |= drawn.only().is_none();
                drawn
            }
        }
    }

    /// An operand that is evaluated only in some cases.
    fn bounds_if(&mut self, is_needed: Truth, expr: ExprId, row: Row) -> Bounds {
        let before = std::mem::take(&mut self.is_undefined);
        let bounds = if is_needed.is_possible() { self.bounds(expr, row) } else { 0.into() };
        self.is_undefined = before | (self.is_undefined & is_needed);
        bounds
    }

    fn exactly(&mut self, value: Value) -> Bounds {
        self.is_undefined = self.is_undefined | value.faults.contains(Faults::UNDEFINED).into();
        value.into()
    }

    fn roughly(&mut self, bounds: Bounds) -> Bounds {
        self.is_undefined =
            self.is_undefined | Truth::perhaps(is_endless(bounds.low) || is_endless(bounds.high));
        bounds
    }

    /// Stands for what is not worked out, which may draw.
    fn unknown(&mut self) -> Bounds {
        self.has_drawn = true;
        self.roughly(Bounds::any())
    }

    fn value(&mut self, (node, row): (NodeId, Row)) -> Bounds {
        let declared = &self.model.graph.nodes[node];
        let amount = if declared.holds() { self.get(Slot::Amount(node), row) } else { 0.into() };
        declared.add.map_or(amount, |add| amount.pairwise(self.bounds(add, row), with_bonus))
    }

    /// Goes down the left operands in a loop, as a sum over a table is as deep as that is long.
    fn chain(&mut self, mut expr: ExprId, row: Row) -> Bounds {
        let start = self.memory.operators.len();
        while let Expr::Binary(op, left, right) = self.model.graph.exprs[expr] {
            let kept = push(&mut self.memory.operators, (op, right));
            self.unless_out_of_memory(kept);
            expr = left;
        }
        let mut result = self.bounds(expr, row);
        while self.memory.operators.len() > start
            && let Some((op, right)) = self.memory.operators.pop()
        {
            let right = self.bounds(right, row);
            result = self.combine(result, op, right);
        }
        result
    }

    fn combine(&mut self, left: Bounds, op: Binary, right: Bounds) -> Bounds {
        match left.only().zip(right.only()) {
            Some((left, right)) => self.exactly(left.binary(op, right)),
            None => self.roughly(left.binary(op, right)),
        }
    }

    fn fold(&mut self, op: Binary, scope: Row, over: TableId, [filter, body]: [ExprId; 2]) -> Bounds {
        let (mut copies, mut has_terms) = (self.copies(scope, over), Truth::No);
        let mut result = Bounds::from(Truth::from(op == Binary::Multiply));
        if copies.is_partial {
            return self.unknown();
        }
        while let Some((row, is_alive)) = self.next_copy(&mut copies) {
            let counts = is_alive & self.bounds_if(is_alive, filter, row).truth();
            if counts.is_possible() {
                let term = self.bounds_if(counts, body, row);
                result = self.combine(result, op, term).when_or(has_terms, term).when_or(counts, result);
                has_terms = has_terms | counts;
            }
        }
        result
    }

    fn look_up(&mut self, lookup: &Lookup, key: Bounds) -> Bounds {
        if let Some(key) = key.only() {
            return self.exactly(lookup.get(key));
        }
        let [first, last] = [key.low, key.high].map(|key| lookup.place(key.unary(Unary::Floor).cut().0));
        let cells = last.map_or(&[][..], |last| &lookup.values[first.unwrap_or(0)..=last]);
        let first = lookup.get(key.low);
        cells.iter().chain([&first]).fold(first.into(), |all: Bounds, &cell| {
            self.is_undefined = self.is_undefined | Truth::perhaps(cell.faults.contains(Faults::UNDEFINED));
            all.either(cell.into())
        })
    }

    fn draw(&mut self, random: Expr, row: Row) -> Bounds {
        match random {
            Expr::Between(low, high) => self.bounds(low, row).either(self.bounds(high, row)),
            Expr::Chance(probability) => {
                let probability = self.bounds(probability, row);
                let is_possible = Truth::perhaps(probability.high.sign().is_gt());
                (Bounds::from(1).is_at_most(probability) | is_possible).into()
            }
            Expr::Roll(dice, sides) => {
                let (dice, sides) = (self.bounds(dice, row).cut(), self.bounds(sides, row).cut());
                let has_no_sides = sides.is_at_most(0.into());
                let is_undefined = dice.is_at_most((-1).into()) | (dice.truth() & has_no_sides);
                self.is_undefined = self.is_undefined | is_undefined;
                let each = Bounds { low: 1.into(), high: sides.max(1.into()).high };
                dice.at_least_zero().min(MOST_DICE.into()).times(each).when(!is_undefined)
            }
            _ => unreachable!("`operate` has the others"),
        }
    }
}
