//! Adds to the meters what each flow has carried, and what a source has offered in vain.

use super::accounts::{Accounts, Carried, FlowRate};
use super::number::Lowered;
use super::turns::Turn;
use crate::eval::Asking;
use crate::graph::{FRACTION_PARTS, FlowId, Kind, Meter, NodeId, Side, TableId};
use crate::hash::{Map, count as count_up};
use crate::ir::builder::Builder;
use crate::ir::{Arithmetic, Contest, End, Leg, Lot, Move, Op, Order, Purpose, Type, ValueId};
use crate::number::Binary;
use crate::reference::Mover;

/// What a step or wave has for its meters.
#[derive(Default)]
pub(super) struct Counts {
    /// Each with the meter's node.
    amounts: Vec<(NodeId, FlowId, Carried)>,
    /// The whole part and the fraction of each `carry` flow that can lose.
    splits: Map<FlowId, [ValueId; 2]>,
}

impl Counts {
    /// A `carry` flow that is not met keeps its remainder, and so its rate. What it loses is its expression.
    pub fn split(&mut self, flow: FlowId, number: &Lowered, code: &mut Builder) {
        let whole = number.settle(Purpose::Rate, code).value;
        let [floor, parts] =
            [whole, code.constant(FRACTION_PARTS)].map(|it| Lowered::whole(it, ValueId::ZERO, code));
        let fraction =
            number.clone().binary(Binary::Subtract, floor, code).binary(Binary::Multiply, parts, code);
        self.splits.insert(flow, [whole, fraction.settle(Purpose::Rate, code).value]);
    }
}

impl Accounts<'_> {
    fn meter(&self, flow: FlowId, side: Side) -> Option<Meter> {
        let graph = &self.reader.context.model.graph;
        Some(graph.meters.all[graph.flows[flow].meters[side as usize]?])
    }

    fn add_to(&mut self, meter: Meter, flow: FlowId, amount: Carried) {
        let in_step = meter.in_step.filter(|_| self.reader.scope.asking == Asking::Step);
        let running = meter.running.filter(|_| self.reader.context.model.graph.nodes[meter.pool].is_real());
        let nodes = [in_step.unwrap_or(meter.recent)].into_iter().chain(running);
        self.counts.amounts.extend(nodes.map(|node| (node, flow, amount)));
    }
}

/// Follows the moves of a turn's phase.
pub(super) fn note_losses(accounts: &mut Accounts<'_>, turn: &Turn) {
    let model = accounts.reader.context.model;
    let graph = &model.graph;
    let is_from_source = |flow: FlowId| {
        graph.nodes[graph.flows[flow].origin].kind == Kind::Source
            || matches!(turn.mover, Mover::Actor(actor) if model.wiring.actors[actor].delivers)
    };
    let (mut failed, mut has_one_reason) = (None, None);
    for (&flow, &carried) in turn.flows.iter().zip(&turn.amounts) {
        let Some(meter) = accounts.meter(flow, Side::Lost).filter(|_| is_from_source(flow)) else { continue };
        accounts.reader.code.span = graph.flows[flow].span;
        let Some(succeeded) = turn.succeeded else {
            lose_the_rest(accounts, meter, flow, turn.active, carried);
            continue;
        };
        // An `all` turn delivers nothing or all, but it may have failed for the sake of another pool.
        let mut given = *failed.get_or_insert_with(|| accounts.reader.code.unless(turn.tried, succeeded));
        let is_alike = |&other: &FlowId| is_from_source(other) && graph.flows[other].target == meter.pool;
        if !*has_one_reason.get_or_insert_with(|| turn.flows.iter().all(is_alike)) {
            given = lacks_room(accounts, flow, given);
        }
        let leg = accounts.leg(flow);
        lose(accounts, meter, flow, Carried { given, amount: leg.rate, scale: leg.scale }, ValueId::ZERO);
    }
}

/// Counts what a flow of an `any` turn has not carried.
fn lose_the_rest(accounts: &mut Accounts<'_>, meter: Meter, flow: FlowId, active: ValueId, carried: ValueId) {
    let (leg, FlowRate { open, .. }, code) =
        (accounts.leg(flow), accounts.rate(flow), &mut accounts.reader.code);
    let go = code.and(active, open);
    let rest = if leg.is_real {
        let [rate, carried] = [[leg.rate, leg.scale], [carried, ValueId(carried.0 + 1)]]
            .map(|words| Lowered::real(words, code));
        let rest = rate.binary(Binary::Subtract, carried, code).settle(Purpose::Inexact, code);
        Carried { given: go, amount: rest.value, scale: rest.extra }
    } else {
        let offered = code.and(go, leg.rate);
        let amount = code.binary(Arithmetic::Minus, offered, carried);
        let is_split = accounts.counts.splits.contains_key(&flow);
        Carried {
            given: if is_split { code.is_not_zero(amount) } else { ValueId::TRUE },
            amount,
            scale: ValueId::ZERO,
        }
    };
    lose(accounts, meter, flow, rest, carried);
}

fn lose(accounts: &mut Accounts<'_>, meter: Meter, flow: FlowId, mut lost: Carried, carried: ValueId) {
    if let Some((&[whole, fraction], node)) = accounts.counts.splits.get(&flow).zip(meter.fractions) {
        lost.amount = accounts.reader.code.binary(Arithmetic::Minus, whole, carried);
        accounts.counts.amounts.push((node, flow, Carried { amount: fraction, ..lost }));
    }
    accounts.add_to(meter, flow, lost);
}

/// Whether `given` holds, and a flow's target has less room than its rate.
fn lacks_room(accounts: &mut Accounts<'_>, flow: FlowId, given: ValueId) -> ValueId {
    let (leg, is_carry) = (accounts.leg(flow), accounts.reader.context.model.graph.flows[flow].carry);
    let has_room = match leg.target {
        Some(End { is_real: false, amount, limit, .. }) => {
            let code = &mut accounts.reader.code;
            let held = code.binary(Arithmetic::Least, amount, limit);
            let room = code.binary(Arithmetic::Minus, limit, held);
            // A `carry` flow may be stuck at a rate of 0, beside one that fails the turn.
            let least = code.binary(Arithmetic::Greatest, leg.rate, ValueId::ONE);
            code.binary(Arithmetic::IsMetBy, if is_carry { least } else { leg.rate }, room)
        }
        _ => {
            let out = accounts.reader.code.result(Type::Truth, leg.table);
            let moves = vec![Move { is_all: true, is_dry: true, ..lone_move(accounts, leg, given, out) }];
            accounts.reader.code.push(TableId::TOP, Op::Contest(Contest { is_by_lot: false, moves }));
            out
        }
    };
    accounts.reader.code.unless(given, has_room)
}

fn lone_move(accounts: &Accounts<'_>, leg: Leg, go: ValueId, out: ValueId) -> Move {
    let lot = Lot { key: accounts.reader.context.model.wiring.flow_keys[leg.flow], table: leg.table };
    let order = Order { mover: Mover::Flow(leg.flow), lot, within: None };
    Move::of_flow(order, leg, go, out)
}

/// Follows the gates. It fills the whole meters, and gives each real one with a leg for its recount.
pub(super) fn count(accounts: &mut Accounts<'_>) -> Vec<(NodeId, Leg)> {
    let graph = &accounts.reader.context.model.graph;
    for index in 0..accounts.flows.len() {
        let flow = accounts.flows[index].flow;
        for side in [Side::Earned, Side::Spent] {
            let Some(meter) = accounts.meter(flow, side) else { continue };
            for part in accounts.flows[index].carried.clone() {
                accounts.add_to(meter, flow, part);
            }
        }
    }
    let (mut amounts, mut uses) = (std::mem::take(&mut accounts.counts.amounts), Map::default());
    amounts.retain(|(_, _, part)| part.given != ValueId::ZERO && part.amount != ValueId::ZERO);
    amounts.iter().for_each(|&(node, ..)| _ = count_up(&mut uses, node));
    let (mut moves, mut reals) = (Vec::new(), Vec::new());
    for (node, flow, Carried { given, amount, scale }) in amounts {
        let (table, is_real) = (graph.flows[flow].table, graph.is_real(&graph.flows[flow]));
        let leg = Leg { flow, table, rate: amount, scale, is_real, origin: None, target: None };
        if graph.nodes[node].is_real() {
            let [rate, scale] = [amount, scale].map(|word| accounts.reader.code.and(given, word));
            reals.push((node, Leg { rate, scale, ..leg }));
            continue;
        }
        let layout = &accounts.reader.context.model.layout;
        let is_in_range = accounts.reader.code.function.constant(amount).is_some_and(|it| it >= 0)
            || accounts.parts_carried(flow).iter().any(|it| (it.given, it.amount) == (given, amount));
        let has_room = layout.books.in_step.contains(&layout.nodes[node].amount)
            && (table, uses[&node], is_in_range) == (TableId::TOP, 1, true);
        let target = accounts.end(node, true, false).map(|end| End { has_room, ..end });
        let out = accounts.reader.code.result(Type::Rate, table);
        moves.push(lone_move(accounts, Leg { target, ..leg }, given, out));
    }
    if !moves.is_empty() {
        accounts.reader.code.push(TableId::TOP, Op::Contest(Contest { is_by_lot: false, moves }));
    }
    reals
}
