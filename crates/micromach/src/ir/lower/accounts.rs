//! The rates of flows and the amounts at their ends, each lowered when it is first needed.

use smallvec::SmallVec;

use super::Scope;
use super::expr::{Context, Reader};
use super::meters::Counts;
use super::reals::Reals;
use crate::compile::is_long_delay;
use crate::eval::Asking;
use crate::graph::{Expr, FlowId, Kind, NodeId, Side, TableId};
use crate::hash::{Map, Set, map_for};
use crate::ir::{Arithmetic, Cell, End, Input, Leg, Op, Purpose, Settled, Type, ValueId};
use crate::number::Faults;

/// A flow in one step or wave.
#[derive(Clone, Copy, Debug)]
pub(super) struct FlowRate {
    pub open: ValueId,
    /// Its results mean nothing where it is closed.
    pub rate: Settled<ValueId>,
}

/// A pool, gate or delay in one step or wave.
#[derive(Clone, Copy, Debug)]
pub(super) struct Account {
    pub node: NodeId,
    pub amount: ValueId,
    /// What cannot be taken. It is a variable, which arrivals raise, if they matter later.
    pub floor: ValueId,
    pub first_floor: ValueId,
    max: Option<Settled<ValueId>>,
}

/// What a flow carried in one move or at a gate: `amount`, where `given` holds.
#[derive(Clone, Copy, Debug)]
pub(super) struct Carried {
    pub given: ValueId,
    pub amount: ValueId,
    /// The second word of a real amount; otherwise `ZERO`.
    pub scale: ValueId,
}

/// What has become of a flow.
#[derive(Clone, Debug)]
pub(super) struct FlowState {
    pub flow: FlowId,
    pub carried: SmallVec<[Carried; 1]>,
    /// For a `carry` flow, whether it was in a turn.
    pub in_turn: ValueId,
}

pub(super) struct Accounts<'a> {
    pub reader: Reader<'a>,
    /// In the order in which they were first needed, like `flows`.
    pub accounts: Vec<Account>,
    pub flows: Vec<FlowState>,
    pub reals: Reals,
    pub counts: Counts,
    /// The pools that may get something before something is taken from them.
    refilled: Set<NodeId>,
    account_places: Map<NodeId, usize>,
    flow_places: Map<FlowId, usize>,
    rates: Map<FlowId, FlowRate>,
    /// Real rates are costly, so flows with the same expression and interval share one.
    real_rates: Map<(Expr, ValueId), (Settled<ValueId>, bool)>,
    budget: Option<ValueId>,
}

impl<'a> Accounts<'a> {
    /// It has room for so many flows.
    pub fn new(context: Context<'a>, scope: &'a Scope, flows: usize, refilled: Set<NodeId>) -> Self {
        Self {
            reader: Reader::new(context, scope, flows),
            accounts: Vec::with_capacity(flows),
            flows: Vec::with_capacity(flows),
            refilled,
            account_places: map_for(flows),
            flow_places: map_for(flows),
            rates: map_for(flows),
            reals: Reals::default(),
            counts: Counts::default(),
            real_rates: Map::default(),
            budget: None,
        }
    }

    pub fn rate(&mut self, id: FlowId) -> FlowRate {
        if let Some(&rate) = self.rates.get(&id) {
            return rate;
        }
        let (reader, zero) = (&mut self.reader, ValueId::ZERO);
        let flow = &reader.context.model.graph.flows[id];
        reader.code.span = flow.span;
        let due = match flow.interval {
            1 => ValueId::TRUE,
            _ if reader.scope.asking == Asking::Wave => zero,
            interval => reader.input(Input::Due(interval)),
        };
        let (mut rate, can_be_undefined) = match due {
            ValueId::ZERO => (Settled { value: zero, extra: zero, faults: zero }, false),
            _ => self.evaluate(id, due),
        };
        let (code, mut open) = (&mut self.reader.code, due);
        rate.faults = code.and(rate.faults, due);
        if can_be_undefined {
            let mask = code.constant(Faults::UNDEFINED.bits().into());
            let undefined = code.and(rate.faults, mask);
            let is_undefined = code.is_not_zero(undefined);
            open = code.unless(due, is_undefined);
        }
        let rate = FlowRate { open, rate };
        self.rates.insert(id, rate);
        rate
    }

    /// Also tells whether it can be undefined.
    fn evaluate(&mut self, id: FlowId, due: ValueId) -> (Settled<ValueId>, bool) {
        let (model, reader) = (self.reader.context.model, &mut self.reader);
        let (graph, flow) = (&model.graph, &model.graph.flows[id]);
        let (is_real, facts) = (graph.is_real(flow), reader.context.survey.facts[flow.rate]);
        let purpose = match model.layout.remainders[id] {
            Some(column) => Purpose::Carry(reader.load(flow.table, Cell::Column(column as u32))),
            None if is_real || graph.nodes[flow.origin].random => Purpose::Weight,
            None if graph.is_price(flow) => Purpose::Price,
            None => Purpose::Rate,
        };
        if let (Some(whole), Purpose::Rate | Purpose::Price) = (graph.exprs.whole(flow.rate), purpose) {
            let value = reader.code.constant(whole.max(0));
            return (Settled { value, extra: ValueId::ZERO, faults: ValueId::ZERO }, false);
        } else if facts.draws_in_sum {
            let [value, extra, faults] =
                [Type::Rate, Type::Whole, Type::Whole].map(|ty| reader.code.result(ty, flow.table));
            let out = Settled { value, extra, faults };
            reader.code.push(flow.table, Op::EvaluateRate { out, flow: id });
            return (out, true);
        }
        let mut read = || {
            let number = reader.read_rate(id, due);
            if flow.carry && flow.meters[Side::Lost as usize].is_some() {
                self.counts.split(id, &number, &mut reader.code);
            }
            (number.settle(purpose, &mut reader.code), number.can_fault)
        };
        match is_real && !facts.draws {
            true => *self.real_rates.entry((graph.exprs[flow.rate], due)).or_insert_with(read),
            false => read(),
        }
    }

    pub fn flow(&mut self, flow: FlowId) -> &mut FlowState {
        let place = *self.flow_places.entry(flow).or_insert_with(|| {
            self.flows.push(FlowState { flow, carried: SmallVec::new(), in_turn: ValueId::ZERO });
            self.flows.len() - 1
        });
        &mut self.flows[place]
    }

    pub fn parts_carried(&self, flow: FlowId) -> &[Carried] {
        self.flow_places.get(&flow).map_or(&[], |&place| &self.flows[place].carried)
    }

    /// What a flow has carried in all. Of a real flow it tells only whether that is 0.
    pub fn carried(&mut self, flow: FlowId) -> ValueId {
        let parts: SmallVec<[_; 2]> = self.parts_carried(flow).into();
        parts.into_iter().fold(ValueId::ZERO, |total, Carried { given, amount, .. }| {
            let part = self.reader.code.and(given, amount);
            self.reader.code.binary(Arithmetic::Plus, total, part)
        })
    }

    /// Whether a flow is open and has carried at least its rate.
    pub fn is_met(&mut self, flow: FlowId) -> ValueId {
        let (graph, FlowRate { open, rate }) = (&self.reader.context.model.graph, self.rate(flow));
        let is_enough = if graph.is_real(&graph.flows[flow]) {
            self.has_carried_real_rate(flow)
        } else {
            let carried = self.carried(flow);
            self.reader.code.binary(Arithmetic::IsMetBy, rate.value, carried)
        };
        self.reader.code.and(open, is_enough)
    }

    pub fn account(&mut self, id: NodeId) -> &mut Account {
        let (model, reader) = (self.reader.context.model, &mut self.reader);
        let place = *self.account_places.entry(id).or_insert_with(|| {
            let node = &model.graph.nodes[id];
            let amount = match node.instances {
                // The cell of an instance pool follows its instances.
                Some(_) => {
                    let first = reader.amount(id);
                    reader.code.variable_from(Type::Whole, node.table, first)
                }
                None => {
                    let cell = Cell::Column(model.layout.nodes[id].amount as u32);
                    reader.code.variable(Type::Whole, node.table, Some(cell))
                }
            };
            let mut account =
                Account { node: id, amount, floor: reader.floor(id), first_floor: ValueId::ZERO, max: None };
            account.first_floor = account.floor;
            if self.refilled.contains(&id) {
                // The floor is never above the amount, so that arrivals cannot make it overflow.
                if node.by == 1 {
                    let first = reader.amount(id);
                    account.first_floor = reader.code.binary(Arithmetic::Least, account.floor, first);
                }
                account.floor = reader.code.variable_from(Type::Whole, node.table, account.first_floor);
            }
            self.accounts.push(account);
            self.accounts.len() - 1
        });
        &mut self.accounts[place]
    }

    /// The most that a node can hold, with the faults of its `max`.
    fn max(&mut self, id: NodeId) -> Settled<ValueId> {
        if let Some(max) = self.account(id).max {
            return max;
        }
        let (reader, zero) = (&mut self.reader, ValueId::ZERO);
        let (exprs, node) = (&reader.context.model.graph.exprs, &reader.context.model.graph.nodes[id]);
        let max = match node.max.filter(|&max| exprs.whole(max).is_none()) {
            Some(max) => reader.read(max).settle(Purpose::Whole, &mut reader.code),
            None => {
                let most =
                    reader.code.constant(node.max.and_then(|max| exprs.whole(max)).unwrap_or(i64::MAX));
                let has_room =
                    if is_long_delay(node) { reader.input(Input::AffordsBatch) } else { ValueId::TRUE };
                Settled { value: reader.code.and(has_room, most), extra: zero, faults: zero }
            }
        };
        *self.account(id).max.insert(max)
    }

    pub fn end(&mut self, id: NodeId, is_target: bool, is_from_gate: bool) -> Option<End> {
        let node = &self.reader.context.model.graph.nodes[id];
        if !node.holds() {
            return None;
        } else if node.is_real() {
            return self.real_end(id, is_target, is_from_gate);
        }
        let Account { amount, floor, max, .. } = *self.account(id);
        if node.instances.is_some() && self.budget.is_none() {
            let left = self.reader.input(Input::BudgetLeft);
            self.budget = Some(self.reader.code.variable_from(Type::Rate, TableId::TOP, left));
        }
        Some(End {
            node: id,
            amount,
            limit: if is_target { max.unwrap_or_else(|| self.max(id)).value } else { floor },
            raised: if is_target && self.reader.code.function.is_variable(floor) {
                floor
            } else {
                ValueId::ZERO
            },
            is_unbounded: is_target && node.max.is_none(),
            has_room: false,
            is_real: false,
            budget: self.budget.filter(|_| node.instances.is_some()).unwrap_or(ValueId::ZERO),
        })
    }

    pub fn leg(&mut self, id: FlowId) -> Leg {
        let (graph, rate) = (&self.reader.context.model.graph, self.rate(id).rate);
        let flow = &graph.flows[id];
        let (is_real, is_from_gate) = (graph.is_real(flow), graph.nodes[flow.origin].kind == Kind::Gate);
        Leg {
            flow: id,
            table: flow.table,
            rate: rate.value,
            scale: if is_real { rate.extra } else { ValueId::ZERO },
            is_real,
            origin: self.end(flow.origin, false, is_from_gate),
            target: self.end(flow.target, true, is_from_gate),
        }
    }

    /// Reports the faults of a flow's rate where `given` holds, and if it may move, those of its target's `max`.
    pub fn report_faults(&mut self, id: FlowId, given: ValueId, may_move: bool) {
        let graph = &self.reader.context.model.graph;
        let (flow, target) = (&graph.flows[id], &graph.nodes[graph.flows[id].target]);
        let mut faults = self.rate(id).rate.faults;
        if may_move && target.holds() {
            let of_max = if target.is_real() {
                self.faults_of_real_max(flow.target)
            } else {
                self.max(flow.target).faults
            };
            faults = self.reader.code.or(faults, of_max);
        }
        if faults != ValueId::ZERO && given != ValueId::ZERO {
            self.reader
                .code
                .push(flow.table, Op::Report { faults, given, handle: target.handle, table: target.table });
        }
    }
}
