//! Parts 1 to 4 of a step: activity, rates, turns and gates.

use std::collections::BTreeSet;

use smallvec::SmallVec;

use super::accounts::{Accounts, Carried, FlowRate};
use super::{Scope, meters};
use crate::compile::{ActorId, Compiled, Phase};
use crate::eval::Asking;
use crate::graph::{FlowId, Kind, NodeId, TableId};
use crate::hash::{Set, map_for};
use crate::ir::{
    Arithmetic, Cell, Contest, Gate, Leg, Lot, Move, Op, Order, Trial, TrialFlow, Type, ValueId,
};
use crate::reference::Mover;

/// A turn that may be taken.
pub(super) struct Turn {
    pub mover: Mover,
    phase: Phase,
    pub flows: SmallVec<[FlowId; 4]>,
    pub active: ValueId,
    /// Whether an `all` turn was active with all its flows open, and whether it went through.
    pub tried: ValueId,
    pub succeeded: Option<ValueId>,
    /// What each flow carried in it, where it went through.
    pub amounts: SmallVec<[ValueId; 4]>,
}

impl Turn {
    fn most_moves(&self) -> usize {
        if self.phase.is_all() { 1 } else { self.flows.len() }
    }
}

/// The turns of a scope, in the `ordered` order.
pub(super) fn list(model: &Compiled, scope: &Scope) -> Vec<Turn> {
    let (wiring, is_wave) = (&model.wiring, scope.asking == Asking::Wave);
    let turn = |mover, phase, flows| Turn {
        mover,
        phase,
        flows,
        active: ValueId::TRUE,
        tried: ValueId::ZERO,
        succeeded: None,
        amounts: SmallVec::new(),
    };
    let of_actors = scope.asked.iter().filter(|&&actor| !wiring.actors[actor].is_action).map(|&actor| {
        let delivered =
            wiring.delivery_at_once(actor).filter(|_| is_wave).map_or(&[][..], |it| &wiring.turn[it]);
        let mut flows = SmallVec::from_slice(&wiring.turn[actor]);
        flows.extend_from_slice(delivered);
        turn(Mover::Actor(actor), wiring.actors[actor].phase, flows)
    });
    let self_moving = wiring.self_moving.iter().take_while(|_| !is_wave);
    let of_flows =
        self_moving.map(|&flow| turn(Mover::Flow(flow), Phase::PushAny, smallvec::smallvec![flow]));
    let mut turns: Vec<_> = of_actors.chain(of_flows).collect();
    turns.sort_by_cached_key(|turn| turn.phase);
    turns
}

/// The gates that may hold something after these turns, in the order in which they hand it on.
pub(super) fn gates(model: &Compiled, scope: &Scope, turns: &[Turn]) -> Vec<NodeId> {
    let graph = &model.graph;
    if scope.has_all_gates {
        let mut gates = model.wiring.gates.clone();
        gates.sort_by_key(|&gate| (graph.nodes[gate].gate_depth, model.wiring.actor_of[gate]));
        return gates;
    }
    let fed = |flow: &FlowId| {
        let (id, target) = (graph.flows[*flow].target, &graph.nodes[graph.flows[*flow].target]);
        (target.kind == Kind::Gate).then_some((target.gate_depth, model.wiring.actor_of[id], id))
    };
    let (mut waiting, mut gates): (BTreeSet<_>, _) =
        (turns.iter().flat_map(|turn| &turn.flows).filter_map(fed).collect(), Vec::new());
    while let Some((.., gate)) = waiting.pop_first() {
        waiting.extend(model.wiring.outputs[gate].iter().filter_map(fed));
        gates.push(gate);
    }
    gates
}

/// The nodes at which it matters what has arrived: something may be taken later, or instances or batches follow from it.
pub(super) fn refilled(model: &Compiled, turns: &[Turn], gates: &[NodeId]) -> Set<NodeId> {
    let graph = &model.graph;
    let in_turns =
        turns.iter().flat_map(|turn| turn.flows.iter().map(|&flow| (&graph.flows[flow], turn.phase as u8)));
    let at_gates =
        gates.iter().flat_map(|&gate| &model.wiring.outputs[gate]).map(|&flow| (&graph.flows[flow], u8::MAX));
    let mut last_takes = map_for(turns.len());
    last_takes.extend(in_turns.clone().map(|(flow, phase)| (flow.origin, phase)));
    let matters = |&(id, phase): &(NodeId, u8)| {
        let node = &graph.nodes[id];
        let is_self = graph.tables[node.table].self_pool == Some(id);
        model.layout.nodes[id].holds_back
            || node.instances.is_some()
            || last_takes.get(&id).is_some_and(|&last| is_self || phase <= last)
    };
    in_turns
        .chain(at_gates)
        .map(|(flow, phase)| (flow.target, phase))
        .filter(matters)
        .map(|(id, _)| id)
        .collect()
}

/// Refuses a firing whose conditions are false, or whose turn would come to nothing.
pub(super) fn try_firing(accounts: &mut Accounts<'_>, actor: ActorId, flows: &[FlowId]) {
    let (model, given) = (accounts.reader.context.model, accounts.reader.is_asked(actor));
    for &id in model.wiring.conditions_of(actor) {
        let (reader, condition) = (&mut accounts.reader, &model.graph.conditions[id]);
        reader.code.span = condition.span;
        let (holds, _) = reader.read(condition.test).to_truth(&mut reader.code);
        let given = reader.code.unless(given, holds);
        reader.code.push(condition.table, Op::Refuse { condition: id, given });
    }
    let is_all = model.wiring.actors[actor].phase.is_all();
    let (legs, tried) = (Vec::with_capacity(flows.len()), Vec::with_capacity(flows.len()));
    let mut trial = Trial { actor, given, is_all, legs, flows: tried };
    for &flow in flows {
        let (leg, FlowRate { open, rate }, reader) =
            (accounts.leg(flow), accounts.rate(flow), &mut accounts.reader);
        let drifts = model.layout.remainders[flow].map_or(ValueId::ZERO, |column| {
            let remainder = reader.load(leg.table, Cell::Column(column as u32));
            reader.code.binary(Arithmetic::Differs, remainder, rate.extra)
        });
        trial.legs.push(Leg {
            rate: reader.code.and(open, leg.rate),
            scale: reader.code.and(open, leg.scale),
            ..leg
        });
        trial.flows.push(TrialFlow { open, faults: rate.faults, drifts });
    }
    accounts.reader.code.push(model.wiring.actors[actor].table, Op::Try(Box::new(trial)));
}

/// Each phase becomes one contest of all its moves. The passes find out which of those really compete.
pub(super) fn take(accounts: &mut Accounts<'_>, turns: &mut [Turn], is_by_lot: bool) {
    for phase in turns.chunk_by_mut(|first, second| first.phase == second.phase) {
        let mut moves = Vec::with_capacity(phase.iter().map(Turn::most_moves).sum());
        phase.iter_mut().for_each(|turn| add_moves(accounts, turn, &mut moves));
        accounts.reader.code.push(TableId::TOP, Op::Contest(Contest { is_by_lot, moves }));
        phase.iter().for_each(|turn| meters::note_losses(accounts, turn));
    }
}

fn add_moves(accounts: &mut Accounts<'_>, turn: &mut Turn, moves: &mut Vec<Move>) {
    let (model, reader) = (accounts.reader.context.model, &mut accounts.reader);
    let lot = match turn.mover {
        Mover::Flow(flow) => Lot { key: model.wiring.flow_keys[flow], table: model.graph.flows[flow].table },
        Mover::Actor(id) => {
            let actor = &model.wiring.actors[id];
            reader.code.span = model.graph.nodes[actor.node].span;
            let (active, faults) = reader.activity(id);
            turn.active = active;
            if faults != ValueId::ZERO {
                let (handle, table) = (model.graph.nodes[actor.node].handle, actor.table);
                reader.code.push(table, Op::Report { faults, given: ValueId::TRUE, handle, table });
            }
            Lot { key: actor.key, table: actor.table }
        }
    };
    for &flow in &turn.flows {
        let table = model.graph.flows[flow].table;
        accounts.reader.spanned.extend((table != lot.table).then_some((lot.table, table)));
        accounts.report_faults(flow, turn.active, true);
        if model.graph.flows[flow].carry {
            let before = accounts.flow(flow).in_turn;
            accounts.flow(flow).in_turn = accounts.reader.code.or(before, turn.active);
        }
    }
    let order = Order { mover: turn.mover, lot, within: None };
    if turn.phase.is_all() {
        return moves.extend(all_move(accounts, turn, order));
    }
    for &flow in &turn.flows {
        let (leg, open, code) = (accounts.leg(flow), accounts.rate(flow).open, &mut accounts.reader.code);
        let go = code.and(turn.active, open);
        if is_always_met(&leg) {
            turn.amounts.push(code.and(go, leg.rate));
            accounts.flow(flow).carried.push(Carried { given: go, amount: leg.rate, scale: leg.scale });
            continue;
        }
        let out = code.result(Type::Rate, leg.table);
        let scale = if leg.is_real { code.result(Type::Whole, leg.table) } else { ValueId::ZERO };
        let order = Order { within: (turn.flows.len() > 1).then_some(model.wiring.flow_keys[flow]), ..order };
        moves.push(Move::of_flow(order, leg, go, out));
        accounts.flow(flow).carried.push(Carried { given: ValueId::TRUE, amount: out, scale });
        turn.amounts.push(out);
    }
}

/// A real rate is never out of range, so a real flow without ends needs no move.
fn is_always_met(leg: &Leg) -> bool {
    leg.is_real && leg.ends().next().is_none()
}

fn all_move(accounts: &mut Accounts<'_>, turn: &mut Turn, order: Order) -> Option<Move> {
    let (graph, table) = (&accounts.reader.context.model.graph, order.lot.table);
    let (mut go, mut legs) = (turn.active, SmallVec::<[Leg; 1]>::new());
    for &flow in &turn.flows {
        let (leg, open, code) = (accounts.leg(flow), accounts.rate(flow).open, &mut accounts.reader.code);
        go = if leg.table == table {
            code.and(go, open)
        } else {
            let is_closed = code.not(open);
            let any_is_closed = code.any(table, leg.table, is_closed);
            code.unless(go, any_is_closed)
        };
        turn.amounts.push(leg.rate);
        if is_always_met(&leg) {
            continue;
        }
        // Two payments from one pool are one payment of their sum.
        let payer = |leg: &Leg| {
            leg.origin
                .filter(|it| leg.target.is_none() && !it.is_real && graph.nodes[it.node].min >= 0)
                .map(|it| (it.node, leg.table))
        };
        match legs
            .iter_mut()
            .rev()
            .take(8)
            .find(|other| payer(other).is_some() && payer(other) == payer(&leg))
        {
            Some(other) => other.rate = code.binary(Arithmetic::Plus, other.rate, leg.rate),
            None => legs.push(leg),
        }
    }
    let out = if legs.is_empty() { go } else { accounts.reader.code.result(Type::Truth, table) };
    for (&flow, &amount) in turn.flows.iter().zip(&turn.amounts) {
        let scale =
            if graph.is_real(&graph.flows[flow]) { accounts.rate(flow).rate.extra } else { ValueId::ZERO };
        accounts.flow(flow).carried.push(Carried { given: out, amount, scale });
    }
    (turn.tried, turn.succeeded) = (go, Some(out));
    (!legs.is_empty()).then_some(Move {
        order,
        table,
        is_all: true,
        is_dry: false,
        go,
        legs,
        full: Box::default(),
        out,
    })
}

/// Each gate hands on in all its rows before the next, but for the copies of one declaration that share a target.
pub(super) fn serve(accounts: &mut Accounts<'_>, gates: &[NodeId]) {
    let (graph, outputs) =
        (&accounts.reader.context.model.graph, &accounts.reader.context.model.wiring.outputs);
    let declaration = |&id: &NodeId| {
        let node = &graph.nodes[id];
        let mut outward = std::iter::successors(Some(node.table), |&table| Some(graph.tables[table].parent));
        (node.gate_depth, node.place, outward.find(|&table| graph.tables[table].depth <= 1))
    };
    let reaches_out = |&&id: &&NodeId| {
        let mut targets = outputs[id].iter().map(|&flow| &graph.nodes[graph.flows[flow].target]);
        let table = graph.nodes[id].table;
        table != TableId::TOP && targets.any(|it| it.holds() && (it.table < table || it.instances.is_some()))
    };
    for copies in gates.chunk_by(|first, second| declaration(first) == declaration(second)) {
        if copies.iter().filter(reaches_out).count() < 2 {
            for &id in copies {
                let gate = lower_gate(accounts, id);
                accounts.reader.code.push(graph.nodes[id].table, Op::Serve(Box::new(gate)));
            }
            continue;
        }
        let tables = copies.iter().map(|&id| graph.nodes[id].table);
        let table = tables.reduce(|first, second| graph.common_table(first, second)).unwrap_or(TableId::TOP);
        let gates = copies.iter().map(|&id| lower_gate(accounts, id)).collect();
        accounts.reader.code.push(table, Op::ServeCopies(gates));
    }
}

fn lower_gate(accounts: &mut Accounts<'_>, id: NodeId) -> Gate {
    let model = accounts.reader.context.model;
    let (node, columns, held) = (&model.graph.nodes[id], model.layout.nodes[id], accounts.account(id).amount);
    let (holds, code) = (accounts.reader.code.is_not_zero(held), &mut accounts.reader.code);
    let place = (!node.random).then(|| {
        let cells = columns.place().map(|column| Cell::Column(column as u32));
        cells.map(|cell| code.variable(Type::Whole, node.table, Some(cell)))
    });
    let count = model.wiring.outputs[id].len();
    let (outputs, tallies) = (Vec::with_capacity(count), Vec::with_capacity(count));
    let mut gate = Gate { node: id, held, place, outputs, tallies, is_plain: false };
    for &flow in &model.wiring.outputs[id] {
        let table = model.graph.flows[flow].table;
        accounts.reader.spanned.extend((table != node.table).then_some((node.table, table)));
        accounts.report_faults(flow, holds, true);
        let (leg, FlowRate { open, rate }, code) =
            (accounts.leg(flow), accounts.rate(flow), &mut accounts.reader.code);
        let is_counted = model.graph.nodes[model.graph.flows[flow].target].is_real()
            || model.graph.flows[flow].meters != [None; 3]
            || model.wiring.workers[flow][0].is_some_and(|worker| {
                let is_bystander = model.wiring.turn[worker].is_empty()
                    && accounts.reader.scope.asked.binary_search(&worker).is_ok();
                is_bystander || model.wiring.triggers_anything(worker)
            });
        let tally =
            if is_counted { code.variable_from(Type::Rate, leg.table, ValueId::ZERO) } else { ValueId::ZERO };
        gate.outputs.push(Leg { rate: code.and(open, leg.rate), origin: None, ..leg });
        gate.tallies.push((code.and(open, rate.extra), tally));
        accounts.flow(flow).carried.push(Carried {
            given: ValueId::TRUE,
            amount: tally,
            scale: ValueId::ZERO,
        });
    }
    gate.is_plain = gate
        .outputs
        .iter()
        .all(|leg| leg.table == node.table && leg.target.is_none_or(|end| end.budget == ValueId::ZERO));
    accounts.reader.code.span = node.span;
    gate
}
