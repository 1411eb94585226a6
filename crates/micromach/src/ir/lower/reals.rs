//! Real pools: the ends of their flows, and their new amounts.

use smallvec::SmallVec;

use super::accounts::{Accounts, Carried, FlowRate};
use super::number::Lowered;
use crate::graph::{FlowId, NodeId};
use crate::hash::Map;
use crate::ir::{Cell, End, Leg, Op, Purpose, RealPool, Recount, Type, ValueId, Words, figure_words};
use crate::number::Binary;

/// The real pools that a step or wave may change.
#[derive(Default)]
pub(super) struct Reals {
    /// In the order in which they were first needed.
    accounts: Vec<RealAccount>,
    places: Map<NodeId, usize>,
}

#[derive(Clone, Copy)]
struct RealAccount {
    pool: RealPool,
    max_faults: ValueId,
    /// Its end at the outputs of gates, once one needs it.
    at_gates: Option<End>,
}

impl Accounts<'_> {
    fn real(&mut self, id: NodeId) -> &mut RealAccount {
        let (reader, reals) = (&mut self.reader, &mut self.reals);
        let place = *reals.places.entry(id).or_insert_with(|| {
            let (node, columns) =
                (&reader.context.model.graph.nodes[id], reader.context.model.layout.nodes[id]);
            let amount = [columns.amount, columns.scale()].map(|column| {
                reader.code.variable(Type::Whole, node.table, Some(Cell::Column(column as u32)))
            });
            let max = node.max.map(|max| reader.read(max).settle(Purpose::Inexact, &mut reader.code));
            let (max, max_faults) =
                max.map_or(([ValueId::ZERO; 2], ValueId::ZERO), |max| ([max.value, max.extra], max.faults));
            let pool = RealPool { node: id, amount, max, figures: ValueId::ZERO };
            reals.accounts.push(RealAccount { pool, max_faults, at_gates: None });
            reals.accounts.len() - 1
        });
        &mut reals.accounts[place]
    }

    pub fn faults_of_real_max(&mut self, id: NodeId) -> ValueId {
        self.real(id).max_faults
    }

    fn figures(&mut self, id: NodeId) -> ValueId {
        let mut pool = self.real(id).pool;
        if pool.figures == ValueId::ZERO {
            let (table, code) = (self.reader.context.model.graph.nodes[id].table, &mut self.reader.code);
            [pool.figures, _, _, _] = [(); 4].map(|()| code.variable(Type::Whole, table, None));
            code.push(table, Op::StartFigures(pool));
            self.real(id).pool = pool;
        }
        pool.figures
    }

    /// A target without a `max` has no end, as it always has room and what arrives cannot leave.
    pub fn real_end(&mut self, id: NodeId, is_target: bool, is_from_gate: bool) -> Option<End> {
        let (node, zero) = (&self.reader.context.model.graph.nodes[id], ValueId::ZERO);
        if is_target && node.max.is_none() {
            return None;
        }
        let amount = self.figures(id);
        let end = End {
            node: id,
            amount,
            limit: zero,
            raised: zero,
            is_unbounded: false,
            has_room: false,
            is_real: true,
            budget: zero,
        };
        if is_from_gate && self.real(id).at_gates.is_none() {
            // The room that the turns have left is cut once, and the gates share it out as a whole number.
            let ([_, _, room, scale], code) = (figure_words(amount), &mut self.reader.code);
            let limit = Lowered::real([room, scale], code).settle(Purpose::Whole, code).value;
            let amount = code.variable_from(Type::Whole, node.table, zero);
            self.real(id).at_gates = Some(End { amount, limit, is_real: false, ..end });
        }
        if is_from_gate { self.real(id).at_gates } else { Some(end) }
    }

    /// What a real flow has carried in all.
    fn carried_real(&mut self, flow: FlowId) -> Words {
        let (parts, code): (SmallVec<[_; 2]>, _) = (self.parts_carried(flow).into(), &mut self.reader.code);
        parts.into_iter().fold([ValueId::ZERO; 2], |total, Carried { given, amount, scale }| {
            let part = [amount, scale].map(|word| code.and(given, word));
            if total[0] == ValueId::ZERO {
                return part;
            }
            let sum = Lowered::real(total, code).binary(Binary::Add, Lowered::real(part, code), code);
            let sum = sum.settle(Purpose::Inexact, code);
            [sum.value, sum.extra]
        })
    }

    /// Whether a real flow has carried at least its rate, if it is open.
    pub fn has_carried_real_rate(&mut self, flow: FlowId) -> ValueId {
        let FlowRate { rate, .. } = self.rate(flow);
        if let &[Carried { given, amount, .. }] = self.parts_carried(flow)
            && amount == rate.value
        {
            let code = &mut self.reader.code;
            let wants_something = code.is_not_zero(rate.value);
            let is_unmet = code.unless(wants_something, given);
            return code.not(is_unmet);
        }
        let (carried, code) = (self.carried_real(flow), &mut self.reader.code);
        let (carried, rate) = (Lowered::real(carried, code), Lowered::real([rate.value, rate.extra], code));
        carried.binary(Binary::GreaterOrEqual, rate, code).to_truth(code).0
    }

    /// A leg without ends, whose rate is all that the flow has carried.
    fn count(&mut self, id: FlowId) -> Leg {
        let graph = &self.reader.context.model.graph;
        let (table, is_real) = (graph.flows[id].table, graph.is_real(&graph.flows[id]));
        let [rate, scale] = if is_real { self.carried_real(id) } else { [self.carried(id), ValueId::ZERO] };
        Leg { flow: id, table, rate, scale, is_real, origin: None, target: None }
    }
}

/// Follows the gates. It also ends each instance whose real `self` is spent. `meters` has what real meters get.
pub(super) fn recount(accounts: &mut Accounts<'_>, meters: Vec<(NodeId, Leg)>) {
    let graph = &accounts.reader.context.model.graph;
    let mut ends: Vec<_> = meters.into_iter().map(|(node, leg)| (node, true, leg)).collect();
    for index in 0..accounts.flows.len() {
        let id = accounts.flows[index].flow;
        let (origin, target) = (graph.flows[id].origin, graph.flows[id].target);
        if graph.nodes[origin].is_real() || graph.nodes[target].is_real() {
            accounts.reader.code.span = graph.flows[id].span;
            let leg = accounts.count(id);
            let counts = |&(node, _, leg): &(NodeId, bool, Leg)| {
                graph.nodes[node].is_real() && leg.rate != ValueId::ZERO
            };
            ends.extend([(origin, false, leg), (target, true, leg)].into_iter().filter(counts));
        }
    }
    ends.sort_by_key(|&(node, is_target, leg)| (node, is_target, leg.flow));
    for ends in ends.chunk_by(|first, second| first.0 == second.0) {
        let (id, node) = (ends[0].0, &graph.nodes[ends[0].0]);
        let [outputs, inputs] = [false, true].map(|is_target| {
            ends.iter().filter(|end| end.1 == is_target).map(|end| end.2).collect::<Vec<_>>()
        });
        let (RealAccount { pool, at_gates, .. }, code) = (*accounts.real(id), &mut accounts.reader.code);
        code.span = node.span;
        let can_end = graph.tables[node.table].self_pool == Some(id) && !outputs.is_empty();
        let is_spent = if can_end { code.result(Type::Truth, node.table) } else { ValueId::ZERO };
        let from_gates = at_gates.map_or(ValueId::ZERO, |end| end.amount);
        code.push(node.table, Op::Recount(Box::new(Recount { pool, outputs, inputs, from_gates, is_spent })));
        if can_end {
            code.push(node.table, Op::End { given: is_spent });
        }
    }
}
