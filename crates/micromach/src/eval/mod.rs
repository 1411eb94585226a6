//! Evaluates expressions on a state that stands still.

mod exact;
mod locals;
mod quick;

pub(crate) use exact::{MOST_DICE, roll, with_bonus};
pub(crate) use locals::Locals;
pub use quick::Fraction;

use crate::compile::{ActorId, Compiled};
use crate::draw::Draws;
use crate::error::Error;
use crate::graph::{Expr, ExprId, FlowId, Id, LocalId, Named, NodeId};
use crate::memory::{make_room, push, zeroed};
use crate::number::{Faults, Real, Value};
use crate::state::{Row, State};

/// A `carry` flow counts its remainder in these parts of a resource. The usual frame rates divide it,
/// and it is so large that one gift a year comes on the day.
pub const CARRY_UNITS: i64 = 705_600_000 << 32;

/// Which requests make a node active.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Asking {
    /// All that wait for the next step.
    Step,
    /// The same, without the game's activations.
    BetweenSteps,
    /// Only a wave's own.
    Wave,
}

/// A flow's rate in one step.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Rate {
    /// What it may carry; [`Rate::UNMET`] if that is out of range.
    pub amount: u64,
    /// What the remainder of a `carry` flow becomes if it is met.
    pub remainder: i64,
}

impl Rate {
    /// More than any flow can carry.
    pub const UNMET: u64 = u64::MAX;

    /// The rate of a whole part and a fraction in the units of a remainder, added to a remainder.
    #[inline]
    pub(crate) fn of_parts((whole, units): (i128, i64), remainder: i64, faults: Faults) -> (Rate, Faults) {
        let units = units + remainder;
        match i64::try_from(whole.saturating_add((units / CARRY_UNITS).into())) {
            Ok(amount) => (Rate { amount: amount as u64, remainder: units % CARRY_UNITS }, faults),
            Err(_) => (Rate { amount: Rate::UNMET, remainder: 0 }, faults | Faults::OVERFLOW),
        }
    }

    /// The weight of a random gate's output and the rate of a real flow keep their fractions, so they are held as
    /// the bits of an inexact number.
    pub(crate) fn of_weight(weight: Value) -> Self {
        let (amount, remainder) = if weight.sign().is_gt() { weight.to_inexact().to_bits() } else { (0, 0) };
        Self { amount, remainder }
    }

    /// The weight of a random gate's output, or the rate of a real flow.
    pub fn weight(self) -> Real {
        Real::from_bits((self.amount, self.remainder))
    }

    /// The nearest inexact number to the rate of a flow that `is_real`, or is not.
    pub(crate) fn to_real(self, is_real: bool) -> Real {
        if is_real { self.weight() } else { self.amount.into() }
    }

    /// The same, unless it is out of range.
    pub(crate) fn to_real_in_range(self, is_real: bool) -> Option<Real> {
        (self.amount != Self::UNMET).then(|| self.to_real(is_real))
    }
}

/// The stacks and caches of evaluation, sized once so that it never allocates or recurses.
#[derive(Debug, Default)]
pub(crate) struct EvalMemory {
    tasks: Vec<exact::Task>,
    values: Vec<Value>,
    /// For each expression that others share, its place in `known`.
    slots: Vec<u32>,
    known: Vec<Known>,
    era: u64,
    pub(crate) locals: Locals,
}

/// A result that holds until the state changes. Without it, shared `let`s could take exponential time.
#[derive(Clone, Copy, Debug)]
struct Known {
    era: u64,
    row: u32,
    value: Value,
}

impl EvalMemory {
    pub(crate) fn new(model: &Compiled) -> Result<Self, Error> {
        let (graph, mut memory) = (&model.graph, Self::default());
        let exprs = graph.exprs.all();
        let sums = exprs
            .ids()
            .filter(|&id| matches!(exprs[id], Expr::Fold { .. }) && model.free_locals(id).is_empty());
        let shared = (graph.lets.iter().map(|named| named.body))
            .chain(graph.nodes.iter().filter_map(|node| node.add))
            .chain(graph.conditions.iter().map(|condition| condition.test))
            .chain(sums);
        (memory.slots, memory.locals) = (zeroed(exprs.len(), 1)?, Locals::new(graph)?);
        for id in shared.filter(|&id| graph.exprs.constant(id).is_none()) {
            memory.slots[id.index()] = memory.known.len() as u32 + 1;
            push(&mut memory.known, Known { era: 0, row: 0, value: 0.into() })?;
        }
        // Nothing depends on itself, so no expression is under way twice.
        let depth = exprs.ids().filter(|&id| graph.exprs.constant(id).is_none()).count() + 2;
        make_room(&mut memory.tasks, exact::TASKS_PER_EXPR * depth)?;
        make_room(&mut memory.values, 2 * depth)?;
        Ok(memory)
    }

    /// Drops what is known, as the state may have changed.
    #[inline]
    pub(crate) fn forget(&mut self) {
        self.era += 1;
    }
}

/// A state as expressions see it.
#[derive(Debug)]
pub struct Eval<'a> {
    /// The model.
    pub model: &'a Compiled,
    /// The state.
    pub state: &'a State,
    /// Which requests count.
    pub asking: Asking,
    memory: &'a mut EvalMemory,
}

impl<'a> Eval<'a> {
    #[inline]
    pub(crate) fn new(
        model: &'a Compiled,
        state: &'a State,
        asking: Asking,
        memory: &'a mut EvalMemory,
    ) -> Self {
        memory.forget();
        Self::resume(model, state, asking, memory)
    }

    /// Goes on with what is known, when nothing that expressions read has changed since.
    #[inline]
    pub(crate) fn resume(
        model: &'a Compiled,
        state: &'a State,
        asking: Asking,
        memory: &'a mut EvalMemory,
    ) -> Self {
        Self { model, state, asking, memory }
    }

    /// Has a local name stand for a whole number, or for the row of this index.
    pub fn name(&mut self, local: LocalId, whole: i64) {
        self.memory.locals.set_whole(local, whole);
    }

    /// The value of an expression without random operands.
    pub fn value(&mut self, expr: ExprId, row: Row) -> Value {
        match self.quick(expr, row) {
            Some(fraction) => fraction.into(),
            None => self.exact(expr, row, None),
        }
    }

    /// The whole part of such an expression.
    #[inline]
    pub fn whole(&mut self, expr: ExprId, row: Row) -> (i64, Faults) {
        match self.quick(expr, row) {
            Some(fraction) => (fraction.cut(), Faults::empty()),
            None => self.exact(expr, row, None).cut(),
        }
    }

    /// Whether such an expression is true.
    #[inline]
    pub fn is_true(&mut self, expr: ExprId, row: Row) -> (bool, Faults) {
        if let Some(fraction) = self.quick(expr, row) {
            return (fraction.is_true(), Faults::empty());
        }
        let value = self.exact(expr, row, None);
        (value.is_true(), value.faults)
    }

    /// The value of a rate or weight, which may draw.
    pub fn drawn(&mut self, expr: ExprId, row: Row, draws: &mut dyn Draws) -> Value {
        self.exact(expr, row, Some(draws))
    }

    /// A flow's rate in one of its rows, if a `carry` flow has this remainder. `draws` is called only if it might be needed.
    #[inline]
    pub fn rate<D: Draws>(
        &mut self,
        id: FlowId,
        row: Row,
        remainder: i64,
        draws: impl FnOnce() -> D,
    ) -> (Rate, Faults) {
        let (graph, flow) = (&self.model.graph, &self.model.graph.flows[id]);
        let cut = |whole: i128, is_above_zero: bool| match whole {
            ..=0 => ((is_above_zero && graph.is_price(flow)).into(), 0),
            _ => (whole, 0),
        };
        let (parts, faults) = match self.quick(flow.rate, row) {
            Some(fraction) if flow.carry => (fraction.split(CARRY_UNITS), Faults::empty()),
            Some(fraction) => (cut(fraction.cut().into(), fraction.is_above_zero()), Faults::empty()),
            None => match self.drawn(flow.rate, row, &mut draws()) {
                value if flow.carry && value.sign().is_gt() => (value.split(CARRY_UNITS), value.faults),
                value => (cut(value.cut_wide(), value.sign().is_gt()), value.faults),
            },
        };
        Rate::of_parts(parts, remainder, faults)
    }

    /// A flow's rate in one of its rows, or the weight of a random gate's output. It is closed if the faults say `UNDEFINED`.
    #[inline]
    pub fn flow_rate<D: Draws>(&mut self, id: FlowId, row: Row, draws: impl FnOnce() -> D) -> (Rate, Faults) {
        let flow = &self.model.graph.flows[id];
        let (rate, faults) = if self.model.graph.nodes[flow.origin].random || self.model.graph.is_real(flow) {
            let weight = self.drawn(flow.rate, row, &mut draws());
            (Rate::of_weight(weight), weight.faults)
        } else {
            let remainder = self.model.layout.remainders[id].map_or(0, |column| self.state.cell(row, column));
            self.rate(id, row, remainder, draws)
        };
        (if faults.contains(Faults::UNDEFINED) { Rate::default() } else { rate }, faults)
    }

    /// The value of a node or `let` in a row of its own table.
    pub fn named(&mut self, named: Named, row: Row) -> Value {
        let graph = &self.model.graph;
        match named {
            Named::Let(id) => self.value(graph.lets[id].body, row),
            Named::Node(id) => match graph.nodes[id].add {
                Some(add) => with_bonus(self.state.number_in(self.model, id, row), self.value(add, row)),
                None if graph.nodes[id].holds() => self.state.number_in(self.model, id, row),
                None => 0.into(),
            },
        }
    }

    /// A node's `max`, which is cut unless the node is real.
    pub fn bound(&mut self, node: NodeId, max: ExprId, row: Row) -> Value {
        let max = self.value(max, row);
        match self.model.graph.nodes[node].is_real() {
            true => Value::from(max.to_inexact()).with(max.faults),
            false => Value::from(max.cut().0).with(max.cut().1),
        }
    }

    /// The greatest amount of a pool, gate or delay that is not real.
    #[inline]
    pub fn max(&mut self, node: NodeId, row: Row) -> (i64, Faults) {
        match self.model.graph.nodes[node].max {
            Some(max) => self.whole(max, row),
            None => (i64::MAX, Faults::empty()),
        }
    }

    /// Whether an actor is asked.
    #[inline]
    pub fn is_asked(&self, actor: ActorId, row: Row) -> bool {
        let layout = &self.model.layout;
        let is_set = |flag: Option<_>| flag.is_some_and(|flag| self.state.flag(row, flag));
        match self.asking {
            Asking::Wave => is_set(layout.woken[actor]),
            asking => {
                self.model.wiring.actors[actor].auto
                    || self.state.flag(row, layout.requested[actor])
                    || (asking == Asking::Step && is_set(layout.activated[actor]))
            }
        }
    }
}
