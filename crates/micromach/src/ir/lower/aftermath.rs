//! Parts 5 to 7 of a step: remainders, delays, triggers and instances; and what the game hears of the turns.

use std::collections::BTreeMap;

use smallvec::SmallVec;

use super::accounts::{Account, Accounts};
use super::expr::Reader;
use super::number::Lowered;
use super::turns::Turn;
use crate::compile::ActorId;
use crate::eval::Asking;
use crate::graph::{FlowId, Kind, TableId};
use crate::hash::Map;
use crate::ir::{Arithmetic, Cell, Op, Purpose, Settled, ValueId};
use crate::number::Binary;
use crate::reference::Mover;

pub(super) fn store_remainders(accounts: &mut Accounts<'_>) {
    let model = accounts.reader.context.model;
    for index in 0..accounts.flows.len() {
        let (flow, in_turn) = (accounts.flows[index].flow, accounts.flows[index].in_turn);
        let Some(column) = model.layout.remainders[flow] else { continue };
        let (table, cell) = (model.graph.flows[flow].table, Cell::Column(column as u32));
        let (is_met, next, reader) =
            (accounts.is_met(flow), accounts.rate(flow).rate.extra, &mut accounts.reader);
        let (moves_on, remainder) = (reader.code.and(in_turn, is_met), reader.load(table, cell));
        let from = reader.code.select(moves_on, next, remainder);
        reader.code.push(table, Op::Store { cell, from });
    }
}

/// Whether each actor is asked for the next step or wave.
pub(super) fn fire_triggers(accounts: &mut Accounts<'_>, turns: &[Turn]) -> BTreeMap<ActorId, ValueId> {
    let (model, is_wave) = (accounts.reader.context.model, accounts.reader.scope.asking == Asking::Wave);
    let (graph, wiring) = (&model.graph, &model.wiring);
    let of_actor = |turn: &Turn| if let Mover::Actor(actor) = turn.mover { Some(actor) } else { None };
    let triggering = turns.iter().filter_map(|turn| Some((of_actor(turn)?, turn)));
    let turn_of: Map<_, _> = triggering.filter(|&(actor, _)| wiring.triggers_anything(actor)).collect();
    let stirred = accounts.flows.iter().flat_map(|state| wiring.workers[state.flow]).flatten();
    let mut actors: Vec<_> =
        turns.iter().filter_map(of_actor).chain(stirred).filter(|&it| wiring.triggers_anything(it)).collect();
    actors.sort_unstable();
    actors.dedup();

    let mut requests = BTreeMap::new();
    for id in actors {
        let (actor, turn) = (&wiring.actors[id], turn_of.get(&id).copied());
        accounts.reader.code.span = graph.nodes[actor.node].span;
        let at_once = wiring.delivery_at_once(id).filter(|_| is_wave);
        let (fires, asks_delivery) = fires(accounts, id, turn, at_once);
        let triggers = wiring.triggers_of(id).iter().map(|&trigger| &graph.triggers[trigger]);
        let targets = triggers.map(|trigger| (wiring.actor_of[trigger.target], trigger.table, fires));
        for (target, over, truth) in targets.chain(actor.delivery.map(|it| (it, actor.table, asks_delivery)))
        {
            let reader = &mut accounts.reader;
            reader.spanned.extend((over != actor.table).then_some((actor.table, over)));
            let (asks, request) =
                (reader.code.any(wiring.actors[target].table, over, truth), requests.entry(target));
            let request = request.or_insert(ValueId::ZERO);
            *request = reader.code.or(*request, asks);
        }
    }
    requests.retain(|_, request| *request != ValueId::ZERO);
    requests
}

/// Whether an actor fires its triggers, and whether it asks for its delivery. One `at_once` was part of its turn.
fn fires(
    accounts: &mut Accounts<'_>,
    id: ActorId,
    turn: Option<&Turn>,
    at_once: Option<ActorId>,
) -> (ValueId, ValueId) {
    let wiring = &accounts.reader.context.model.wiring;
    if let Some(Turn { succeeded: Some(succeeded), flows, .. }) = turn
        && wiring.turn[id].len() == wiring.worked[id].len()
        && flows.iter().all(|&flow| accounts.parts_carried(flow).len() == 1)
    {
        // Nobody else moves its flows, so they are met just if its turn went through.
        return (*succeeded, if at_once.is_some() { ValueId::ZERO } else { *succeeded });
    }
    let (table, active) = (wiring.actors[id].table, turn.map_or(ValueId::ZERO, |turn| turn.active));
    let stirred =
        has_carried(accounts, table, &wiring.worked[id]).into_iter().fold(active, |stirred, carried| {
            let carried = accounts.reader.code.is_not_zero(carried);
            accounts.reader.code.or(stirred, carried)
        });
    let mut fires = is_satisfied(accounts, id, stirred);
    let Some(delivery) = at_once else { return (fires, fires) };
    let (has_delivered, code) = (is_satisfied(accounts, delivery, active), &mut accounts.reader.code);
    let has_failed = code.unless(active, has_delivered);
    fires = code.unless(fires, has_failed);
    (fires, code.unless(fires, active))
}

/// For each flow, a value of `table` that is not 0 if some copy of it carried something.
fn has_carried(accounts: &mut Accounts<'_>, table: TableId, flows: &[FlowId]) -> SmallVec<[ValueId; 4]> {
    let amounts: SmallVec<[_; 4]> = flows.iter().map(|&flow| accounts.carried(flow)).collect();
    any_copy(&mut accounts.reader, table, flows, &amounts)
}

fn any_copy(
    reader: &mut Reader<'_>,
    table: TableId,
    flows: &[FlowId],
    amounts: &[ValueId],
) -> SmallVec<[ValueId; 4]> {
    let any = |(&flow, &amount): (&FlowId, &ValueId)| match reader.context.model.graph.flows[flow].table {
        over if over == table => amount,
        over => {
            reader.spanned.push((table, over));
            let is_some = reader.code.is_not_zero(amount);
            reader.code.any(table, over, is_some)
        }
    };
    flows.iter().zip(amounts).map(any).collect()
}

/// `given`, and each of an actor's worked flows is met. One from a gate is if it carried anything.
fn is_satisfied(accounts: &mut Accounts<'_>, id: ActorId, given: ValueId) -> ValueId {
    let model = accounts.reader.context.model;
    let (table, worked) = (model.wiring.actors[id].table, &model.wiring.worked[id]);
    worked.iter().take_while(|_| given != ValueId::ZERO).fold(given, |satisfied, &id| {
        let flow = &model.graph.flows[id];
        let is_met = if model.graph.nodes[flow.origin].kind == Kind::Gate {
            let carried = accounts.carried(id);
            accounts.reader.code.is_not_zero(carried)
        } else {
            accounts.report_faults(id, given, false);
            accounts.is_met(id)
        };
        let code = &mut accounts.reader.code;
        if flow.table == table {
            return code.and(satisfied, is_met);
        }
        let is_unmet = code.not(is_met);
        let any_is_unmet = code.any(table, flow.table, is_unmet);
        code.unless(satisfied, any_is_unmet)
    })
}

/// A request lasts one step or wave, so every flag that may be set is written.
pub(super) fn store_requests(reader: &mut Reader<'_>, requests: &BTreeMap<ActorId, ValueId>) {
    let (model, scope) = (reader.context.model, reader.scope);
    let others = requests.keys().filter(|actor| scope.asked.binary_search(actor).is_err());
    for &actor in scope.asked.iter().chain(others) {
        let request = requests.get(&actor).copied();
        let [asking, activating] = match scope.asking {
            Asking::Wave => [model.layout.woken[actor], None],
            _ => scope.requests(model, actor),
        };
        for (flag, from) in [(asking, request), (activating, None)] {
            let Some(flag) = flag else { continue };
            let store = Op::Store { cell: Cell::Flag(flag), from: from.unwrap_or(ValueId::ZERO) };
            reader.code.push(model.wiring.actors[actor].table, store);
        }
    }
}

/// A node has acted if its turn moved something. One with no flows in its turn has if another moved one of
/// its worked flows, or if it has none.
pub(super) fn report_acts(accounts: &mut Accounts<'_>, turns: &[Turn]) {
    let wiring = &accounts.reader.context.model.wiring;
    for turn in turns {
        let Mover::Actor(id) = turn.mover else { continue };
        let (actor, worked) = (&wiring.actors[id], &wiring.worked[id]);
        let (given, amounts) = match (&turn.flows[..], worked) {
            _ if actor.delivers => continue,
            ([], []) => (turn.active, smallvec::smallvec![ValueId::ONE]),
            ([], _) => (turn.active, has_carried(accounts, actor.table, worked)),
            (flows, _) => (
                turn.succeeded.unwrap_or(ValueId::TRUE),
                any_copy(&mut accounts.reader, actor.table, flows, &turn.amounts),
            ),
        };
        accounts.reader.code.push(actor.table, Op::Acted { node: actor.node, given, amounts });
    }
}

pub(super) fn follow_amounts(accounts: &mut Accounts<'_>) {
    let (model, reader) = (accounts.reader.context.model, &mut accounts.reader);
    let (graph, mut resizes) = (&model.graph, Vec::new());
    for &Account { node: id, amount, floor, first_floor, .. } in &accounts.accounts {
        let node = &graph.nodes[id];
        let is_self = graph.tables[node.table].self_pool == Some(id);
        let columns = model.layout.nodes[id];
        if !columns.holds_back && node.instances.is_none() && !is_self {
            continue;
        }
        reader.code.span = node.span;
        let (first, code) = (reader.amount(id), &mut reader.code);
        let (arrived, change) = (
            code.binary(Arithmetic::Minus, floor, first_floor),
            code.binary(Arithmetic::Minus, amount, first),
        );
        if columns.holds_back && arrived != ValueId::ZERO {
            let unripe = Cell::Column(columns.unripe() as u32);
            match node.by {
                1 if reader.scope.asking == Asking::Wave => {}
                1 => code.push(node.table, Op::Store { cell: unripe, from: arrived }),
                _ => code.push(node.table, Op::Enter { delay: id, unripe, amount: arrived }),
            }
        }
        let left = code.binary(Arithmetic::Minus, arrived, change);
        if is_self {
            // What arrives is counted only at a `self` that is taken from.
            let is_taken_from = accounts.flows.iter().any(|state| graph.flows[state.flow].origin == id);
            let min = code.constant(node.min);
            let (has_left, is_spent) = (code.is_not_zero(left), code.binary(Arithmetic::AtMost, amount, min));
            let given = code.and(has_left, is_spent);
            if is_taken_from {
                code.push(node.table, Op::End { given });
            }
        }
        if let Some(table) = node.instances {
            let (mut firsts, begins) = (Vec::new(), code.is_not_zero(arrived));
            if begins != ValueId::ZERO {
                reader.newborn.table = table;
                reader.newborn.amounts.clear();
                first_amounts(reader, table, (node.table, begins), &mut firsts);
            }
            resizes.push((node.table, Op::Resize { table, left, arrived, firsts }));
        }
    }
    resizes.into_iter().for_each(|(table, resize)| reader.code.push(table, resize));
}

/// Appends the computed `at` values of a new instance, then those of the tables inside it. Their faults
/// count in the rows in which an instance `begins`.
fn first_amounts(
    reader: &mut Reader<'_>,
    table: TableId,
    begins: (TableId, ValueId),
    firsts: &mut Vec<ValueId>,
) {
    let (graph, layout) = (&reader.context.model.graph, &reader.context.model.layout.tables[table]);
    // A `max` may read the other amounts, so all of those come first.
    let ats = layout.computed_at.iter().map(|&id| (id, Some(graph.nodes[id].at), false));
    for (id, expr, is_max) in ats.chain(layout.computed_at.iter().map(|&id| (id, graph.nodes[id].max, true)))
    {
        let Some(expr) = expr else { continue };
        let is_real = graph.nodes[id].is_real();
        let purpose = if is_real { Purpose::Inexact } else { Purpose::Whole };
        let (mut out, code) =
            (reader.read_in_newborn(expr).settle(purpose, &mut reader.code), &mut reader.code);
        if is_max && is_real {
            let [at, max] =
                [reader.newborn.amounts[&id], [out.value, out.extra]].map(|it| Lowered::real(it, code));
            out = Settled { faults: out.faults, ..at.binary(Binary::Min, max, code).settle(purpose, code) };
        } else if is_max {
            out.value = code.binary(Arithmetic::Least, reader.newborn.amounts[&id][0], out.value);
        }
        if out.faults != ValueId::ZERO {
            let handle = graph.nodes[id].handle;
            code.push(
                begins.0,
                Op::Report { faults: out.faults, given: begins.1, handle, table: TableId::TOP },
            );
        }
        reader.newborn.amounts.insert(id, [out.value, out.extra]);
    }
    for id in &layout.computed_at {
        firsts.extend(&reader.newborn.amounts[id][..1 + usize::from(graph.nodes[*id].is_real())]);
    }
    layout.children.iter().for_each(|&child| first_amounts(reader, child, begins, firsts));
}
