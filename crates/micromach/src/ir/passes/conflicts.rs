//! Breaks each phase into the groups of moves that compete. Moves in different groups can be made in any order.
//!
//! Two moves compete if both take from one amount, or one gives to an amount that the other uses. A move
//! competes with itself if its copies come by lot.

use smallvec::SmallVec;

use crate::compile::Compiled;
use crate::graph::{Span, TableId};
use crate::hash::{Map, map_for};
use crate::ir::builder::Builder;
use crate::ir::{Contest, Function, Move, Op, ValueId};
use crate::reference::Mover;

pub(super) fn run(model: &Compiled, code: &mut Builder) {
    let moves = code.function.insts.iter().map(|inst| inst.op.moves().len()).sum();
    let mut users = map_for(moves);
    for inst in code.take_insts(moves) {
        match inst.op {
            Op::Contest(Contest { is_by_lot: true, moves }) => by_lot(model, code, moves, &mut users),
            Op::Contest(Contest { is_by_lot: false, moves }) => by_place(model, code, moves),
            _ => _ = code.function.insts.push(inst),
        }
    }
}

/// How many moves use one amount.
#[derive(Clone, Copy, Default)]
struct Users {
    takers: u32,
    givers: u32,
    all: u32,
    /// The last move that was counted as each, plus 1.
    counted: [u32; 3],
}

/// Calls `visit` for each variable that a move uses, with whether it gives to that. The budget is one that instances fill.
fn for_each_use(it: &Move, mut visit: impl FnMut(ValueId, bool)) {
    it.ends().for_each(|(end, gives)| {
        visit(end.amount, gives);
        if end.budget != ValueId::ZERO {
            visit(end.budget, gives);
        }
    });
}

/// Those of a move's variables that `keep` allows.
fn variables(it: &Move, keep: impl Fn(ValueId) -> bool) -> SmallVec<[ValueId; 4]> {
    let mut kept = SmallVec::new();
    for_each_use(it, |variable, _| {
        if keep(variable) {
            kept.push(variable);
        }
    });
    kept
}

fn by_lot(model: &Compiled, code: &mut Builder, moves: Vec<Move>, users: &mut Map<ValueId, Users>) {
    users.clear();
    for (it, number) in moves.iter().zip(1..) {
        for_each_use(it, |variable, gives| {
            let (users, copies) = (
                users.entry(variable).or_default(),
                1 + u32::from(it.order.lot.table > code.function.table(variable)),
            );
            let mut count = |kind: usize| {
                if std::mem::replace(&mut users.counted[kind], number) == number { 0 } else { copies }
            };
            let (as_any, as_this) = (count(2), count(gives.into()));
            users.all += as_any;
            *(if gives { &mut users.givers } else { &mut users.takers }) += as_this;
        });
    }
    let is_contested = |variable| {
        let users = users[&variable];
        users.takers > 1 || (users.givers > 0 && users.all > 1)
    };
    let contested = |it: &Move| variables(it, is_contested);
    let mut groups: Vec<_> = (groups(moves, contested).into_iter())
        .map(|group| {
            let mut table = common_table(model, group.iter().map(|it| it.table));
            if table != TableId::TOP {
                let outer = group.iter().flat_map(contested).map(|variable| code.function.table(variable));
                table = common_table(model, outer.chain([table]));
            }
            (group.iter().all(|it| it.table == table && !it.is_deep()), table, group)
        })
        .collect();
    // What the rows must ask further out comes first, so that they may ask before anything has changed.
    groups.sort_by_key(|&(is_local, ..)| is_local);
    for (_, table, moves) in groups {
        let is_by_lot = moves.len() > 1 || moves[0].order.lot.table > table;
        push(model, code, if is_by_lot { table } else { moves[0].table }, Contest { is_by_lot, moves });
    }
}

/// Under `ordered` a move is made in all its rows before the next, but for the moves of one declaration, which go row by row.
fn by_place(model: &Compiled, code: &mut Builder, moves: Vec<Move>) {
    let graph = &model.graph;
    let declaration = |it: &Move| match it.order.mover {
        Mover::Flow(flow) => (None, 0, graph.flows[flow].place),
        Mover::Actor(actor) if it.order.lot.table == TableId::TOP => {
            (Some(actor), 1, graph.flows[it.legs[0].flow].place)
        }
        Mover::Actor(actor) => (None, 2, graph.nodes[model.wiring.actors[actor].node].place),
    };
    let mut moves = moves.into_iter().peekable();
    while let Some(first) = moves.next() {
        let key = declaration(&first);
        let mut copies = vec![first];
        copies.extend(std::iter::from_fn(|| moves.next_if(|it| declaration(it) == key)));
        for group in groups(copies, |it| variables(it, |_| true)) {
            if group.iter().filter(|it| reaches_out(&code.function, it)).count() < 2 {
                group.into_iter().for_each(|it| {
                    push(model, code, it.table, Contest { is_by_lot: false, moves: vec![it] })
                });
                continue;
            }
            // The copies of one instance's flows come together only in the row of that instance.
            let movers = group.iter().map(|it| it.order.lot.table).filter(|&table| table != TableId::TOP);
            let table = common_table(model, movers.chain(group.iter().map(|it| it.table)));
            push(model, code, table, Contest { is_by_lot: false, moves: group });
        }
    }
}

/// Whether a move uses an amount that lies outside its own row.
pub(super) fn reaches_out(function: &Function, it: &Move) -> bool {
    it.table != TableId::TOP && !variables(it, |variable| function.table(variable) < it.table).is_empty()
}

fn common_table(model: &Compiled, tables: impl Iterator<Item = TableId>) -> TableId {
    tables.reduce(|first, second| model.graph.common_table(first, second)).unwrap_or(TableId::TOP)
}

fn push(model: &Compiled, code: &mut Builder, table: TableId, mut contest: Contest) {
    code.span = span_of(model, &contest.moves[0]);
    let is_lone =
        !contest.is_by_lot && contest.moves.len() == 1 && !reaches_out(&code.function, &contest.moves[0]);
    match contest.moves.pop_if(|it| is_lone && !it.is_deep()) {
        Some(lone) => code.push(table, Op::Move(Box::new(lone))),
        None => code.push(table, Op::Contest(contest)),
    }
}

fn span_of(model: &Compiled, it: &Move) -> Span {
    model.graph.flows[it.legs[0].flow].span
}

/// Splits moves into the groups that share a variable, directly or through others. Groups and their members keep their order.
pub(super) fn groups(
    moves: Vec<Move>,
    variables: impl Fn(&Move) -> SmallVec<[ValueId; 4]>,
) -> Vec<Vec<Move>> {
    fn leader(leaders: &mut [usize], mut item: usize) -> usize {
        while leaders[item] != item {
            leaders[item] = leaders[leaders[item]];
            item = leaders[item];
        }
        item
    }
    if moves.len() == 1 {
        return vec![moves];
    }
    let (mut leaders, mut first_users): (Vec<_>, Map<_, _>) =
        ((0..moves.len()).collect(), map_for(moves.len()));
    for (index, it) in moves.iter().enumerate() {
        for variable in variables(it) {
            let (first, second) = (
                leader(&mut leaders, *first_users.entry(variable).or_insert(index)),
                leader(&mut leaders, index),
            );
            leaders[first.max(second)] = first.min(second);
        }
    }
    let mut sizes = vec![0; moves.len()];
    (0..moves.len()).for_each(|index| sizes[leader(&mut leaders, index)] += 1);
    if sizes.first() == Some(&moves.len()) {
        return vec![moves];
    }
    let mut groups: Vec<_> = sizes.into_iter().map(Vec::with_capacity).collect();
    for (index, it) in moves.into_iter().enumerate() {
        groups[leader(&mut leaders, index)].push(it);
    }
    groups.retain(|group| !group.is_empty());
    groups
}
