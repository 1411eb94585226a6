//! Takes out of each contest all that a row can do by itself, which vectors can then do.
//!
//! - A few rivals within one row become plain moves, each tried at every place that its lot may give it.
//! - A move that also uses an amount of the top level is rehearsed in its row, to find what it would do.
//!   The contest is left with only those wishes and that amount, and the row then does what it won.
//! - A turn of the top level with a flow for each row is rehearsed likewise, and made if every row can.
//!
//! A rehearsal is right if nothing before it in its row waits for an answer, so rivals may include only
//! one such move. Any other contest stays as it is, and so does one over the figures of a real pool.

use smallvec::SmallVec;

use super::conflicts::{groups, reaches_out};
use crate::compile::{Compiled, is_long_delay};
use crate::graph::{NodeId, TableId};
use crate::hash::Map;
use crate::ir::builder::Builder;
use crate::ir::{Arithmetic, Contest, End, Function, Inst, Leg, Lot, Move, Op, Type, ValueId};
use crate::number::Faults;

/// The code for rivals in one row grows with the square of their number. At the top level, sorting soon costs less.
const MAX_RIVALS: usize = 8;
const MAX_RIVALS_AT_TOP: usize = 2;

pub(super) fn run(model: &Compiled, code: &mut Builder) {
    let is_contest = |inst: &&Inst| matches!(inst.op, Op::Contest(_));
    let contests = code.function.insts.iter().filter(is_contest);
    // Two rivals become about ten instructions, and a large contest seldom splits.
    let more = contests.map(|inst| 5 * inst.op.moves().len().min(MAX_RIVALS)).sum();
    if more == 0 {
        return;
    }
    for inst in code.take_insts(more) {
        code.span = inst.span;
        let Op::Contest(contest) = inst.op else {
            code.function.insts.push(inst);
            continue;
        };
        let (moves, is_by_lot) = (&contest.moves, contest.is_by_lot);
        let is_local =
            |it: &Move| !it.is_deep() && !reaches_out(&code.function, it) && it.has_distinct_ends();
        let most = if inst.table == TableId::TOP { MAX_RIVALS_AT_TOP } else { MAX_RIVALS };
        let unsplit = if moves.iter().any(Move::has_figures) {
            Some(contest)
        } else if moves.len() <= most && moves.iter().all(|it| it.table == inst.table && is_local(it)) {
            make_in_order(code, contest.moves, is_by_lot);
            None
        } else if let Some(place) = moves.iter().position(Move::is_deep) {
            ask_every_row(model, code, contest, place)
        } else {
            claim_from_top(model, code, inst.table, contest)
        };
        if let Some(contest) = unsplit {
            code.push(inst.table, Op::Contest(contest));
        }
    }
}

fn push(code: &mut Builder, it: Move) -> ValueId {
    let out = it.out;
    code.push(it.table, Op::Move(Box::new(it)));
    out
}

/// The same move with a result of its own, made only where `given` holds.
fn copy_of(code: &mut Builder, it: &Move, given: ValueId) -> Move {
    let (go, out) =
        (code.and(it.go, given), code.result(if it.is_all { Type::Truth } else { Type::Rate }, it.table));
    Move { go, out, ..it.clone() }
}

/// Whether the first of two moves goes first. `is_earlier` tells how a tie ends.
fn precedes(code: &mut Builder, first: &Move, second: &Move, is_earlier: bool, is_by_lot: bool) -> ValueId {
    if !is_by_lot {
        return if is_earlier { ValueId::TRUE } else { ValueId::ZERO };
    } else if !is_earlier {
        let follows = precedes(code, second, first, true, true);
        return code.not(follows);
    }
    let in_one_turn = first.order.mover == second.order.mover;
    let lot = |it: &Move| Lot {
        key: it.order.within.filter(|_| in_one_turn).unwrap_or(it.order.lot.key),
        ..it.order.lot
    };
    let (first, second) = (lot(first), lot(second));
    let table = first.table.max(second.table);
    let out = code.result(Type::Truth, table);
    code.push(table, Op::Precedes { out, first, second });
    out
}

/// Makes rivals within one row.
fn make_in_order(code: &mut Builder, moves: Vec<Move>, is_by_lot: bool) {
    if !is_by_lot || moves.len() < 2 {
        return moves.into_iter().for_each(|it| _ = push(code, it));
    }
    let mut tries: Vec<(usize, ValueId)> = Vec::new();
    if let [first, second] = &moves[..] {
        let leads = precedes(code, first, second, true, true);
        tries.extend([(0, leads), (1, ValueId::TRUE), (0, code.not(leads))]);
    } else {
        // A truth is -1, so each place counts down from the number of later moves.
        let mut places: Vec<_> = (0..moves.len()).rev().map(|later| code.constant(-(later as i64))).collect();
        for (first, second) in
            (0..moves.len()).flat_map(|first| (first + 1..moves.len()).map(move |it| (first, it)))
        {
            let leads = precedes(code, &moves[first], &moves[second], true, true);
            let negated = code.binary(Arithmetic::Minus, ValueId::ZERO, leads);
            places[first] = code.binary(Arithmetic::Minus, places[first], leads);
            places[second] = code.binary(Arithmetic::Minus, places[second], negated);
        }
        for (place, index) in
            (0..moves.len()).flat_map(|place| (0..moves.len()).map(move |index| (place, index)))
        {
            let place = code.constant(-(place as i64));
            let is_elsewhere = code.binary(Arithmetic::Differs, places[index], place);
            tries.push((index, code.not(is_elsewhere)));
        }
    }
    let mut outcomes = vec![SmallVec::<[ValueId; 2]>::new(); moves.len()];
    for (index, given) in tries {
        if given == ValueId::TRUE {
            push(code, moves[index].clone());
        } else {
            let attempt = copy_of(code, &moves[index], given);
            outcomes[index].push(push(code, attempt));
        }
    }
    for (it, outcomes) in moves.iter().zip(outcomes) {
        let Some((&right, others)) = outcomes.split_last() else { continue };
        let left = others.iter().fold(ValueId::ZERO, |any, &it| code.or(any, it));
        code.push(it.table, Op::Binary { out: it.out, op: Arithmetic::Or, left, right });
    }
}

/// The same move with only those ends that `keep` allows.
fn with_ends(it: &Move, keep: impl Fn(&End, bool) -> bool) -> Move {
    let trimmed = |leg: &Leg| Leg {
        origin: leg.origin.filter(|end| keep(end, false)),
        target: leg.target.filter(|end| keep(end, true)),
        ..*leg
    };
    let mut legs: SmallVec<_> = it.legs.iter().map(trimmed).collect();
    // A flow without ends still fails an `all` turn if its rate is out of range, but the part that has its ends sees that.
    let mut had_ends = it.legs.iter().map(|leg| leg.ends().next().is_some());
    legs.retain(|leg: &mut Leg| (had_ends.next() == Some(false)) | !it.is_all | leg.ends().next().is_some());
    Move { legs, ..it.clone() }
}

/// What the rival at `place` would do when its turn came; and whether each target without a `max` would lack room for it.
/// An `all` turn's wish takes no heed of those targets.
fn rehearse(
    code: &mut Builder,
    rivals: &[Move],
    place: usize,
    is_by_lot: bool,
) -> (ValueId, Box<[(ValueId, NodeId)]>) {
    let mut copies: Map<ValueId, ValueId> = Map::default();
    let mut on_copies = |code: &mut Builder, mut it: Move| {
        for end in it.legs.iter_mut().flat_map(|leg| leg.origin.iter_mut().chain(&mut leg.target)) {
            for value in [&mut end.amount, &mut end.limit, &mut end.raised] {
                if rivals.len() > 1 && code.function.is_variable(*value) {
                    *value = *copies
                        .entry(*value)
                        .or_insert_with(|| code.variable_from(Type::Whole, it.table, *value));
                }
            }
        }
        it
    };
    let mut earlier = Vec::new();
    for (index, rival) in rivals.iter().enumerate().filter(|&(index, _)| index != place) {
        let given = precedes(code, rival, &rivals[place], index < place, is_by_lot);
        let rival = copy_of(code, rival, given);
        earlier.push(on_copies(code, rival));
    }
    let dry = Move { is_dry: true, ..on_copies(code, rivals[place].clone()) };
    make_in_order(code, earlier, is_by_lot);

    let wish = if dry.is_all { with_ends(&dry, |end, _| !end.is_unbounded) } else { dry.clone() };
    let wish = copy_of(code, &wish, ValueId::TRUE);
    let wish = push(code, wish);
    let full = dry.ends().filter(|(end, _)| end.is_unbounded).map(|(target, _)| {
        let check = with_ends(&dry, |end, _| end.amount == target.amount);
        let check = copy_of(code, &Move { is_all: true, go: ValueId::TRUE, ..check }, ValueId::TRUE);
        let has_room = push(code, check);
        (code.unless(dry.go, has_room), target.node)
    });
    (wish, full.collect())
}

/// Makes rivals, of which the one at `place` is known to go through.
fn replay(code: &mut Builder, mut rivals: Vec<Move>, place: usize, is_by_lot: bool) {
    let ends = || rivals.iter().flat_map(Move::ends);
    let goes_one_way =
        ends().all(|(end, gives)| ends().all(|(other, also)| end.amount != other.amount || gives == also));
    // What it won was there after all that came before it, so it may as well go first.
    if goes_one_way {
        push(code, rivals.remove(place));
    }
    make_in_order(code, rivals, is_by_lot);
}

/// Whether the part of a move that lies in its own row can be rehearsed. A long delay's lack of room is another fault.
fn can_rehearse(model: &Compiled, own: &Move) -> bool {
    own.has_distinct_ends()
        && own.ends().all(|(end, gives)| !gives || !is_long_delay(&model.graph.nodes[end.node]))
}

/// Gives the contest back if it cannot be split.
fn claim_from_top(model: &Compiled, code: &mut Builder, table: TableId, contest: Contest) -> Option<Contest> {
    let is_at_top = |function: &Function, end: &End| function.table(end.amount) == TableId::TOP;
    let own_part = |function: &Function, it: &Move| with_ends(it, |end, _| !is_at_top(function, end));
    let function = &code.function;
    let can_split = |it: &Move| {
        let own = own_part(function, it);
        // The budget's fault counts only if the flows before it are met, so the row's own ends must all come before.
        let mut from_budget_on =
            it.ends().skip_while(|&(end, gives)| !gives || end.budget == ValueId::ZERO).peekable();
        let hides_no_fault = from_budget_on.peek().is_none()
            || (own.ends().all(|(end, _)| !end.is_unbounded)
                && from_budget_on.all(|(end, _)| is_at_top(function, end)));
        let is_in_own_row = own.ends().all(|(end, _)| function.table(end.amount) == it.table);
        it.table == TableId::TOP || (is_in_own_row && can_rehearse(model, &own) && hides_no_fault)
    };
    if contest.moves.iter().all(|it| it.table == TableId::TOP) || !contest.moves.iter().all(can_split) {
        return Some(contest);
    }
    let own_amounts = |it: &Move| {
        it.ends().filter(|(end, _)| !is_at_top(function, end)).map(|(end, _)| end.amount).collect()
    };
    let claims = |it: &Move| it.table == TableId::TOP || reaches_out(function, it);
    let groups = groups(contest.moves.clone(), own_amounts);
    if groups
        .iter()
        .any(|rivals| rivals.len() > MAX_RIVALS || rivals.iter().filter(|it| claims(it)).count() > 1)
    {
        return Some(contest);
    }

    let places: Vec<_> = groups.iter().map(|rivals| rivals.iter().position(claims)).collect();
    let (is_by_lot, mut claims, mut replays) = (contest.is_by_lot, Vec::new(), Vec::new());
    for (mut rivals, place) in groups.into_iter().zip(places) {
        let Some(place) = place.filter(|&place| rivals[place].table != TableId::TOP) else {
            if place.is_some() {
                claims.append(&mut rivals)
            } else {
                make_in_order(code, rivals, is_by_lot)
            }
            continue;
        };
        let whole = rivals[place].clone();
        rivals[place] = own_part(&code.function, &whole);
        let (wish, full) = rehearse(code, &rivals, place, is_by_lot);
        let ticket =
            code.variable_from(if whole.is_all { Type::Truth } else { Type::Rate }, whole.table, wish);
        let mut claim =
            Move { full, out: ticket, ..with_ends(&whole, |end, _| is_at_top(&code.function, end)) };
        for part in [&mut claim, &mut rivals[place]] {
            match whole.is_all {
                true => part.go = ticket,
                // A condition that is the same for all rows stays, so that they can all be passed over at once.
                false if code.function.table(whole.go) == TableId::TOP => part.legs[0].rate = ticket,
                false => (part.go, part.legs[0].rate) = (ValueId::TRUE, ticket),
            }
        }
        claims.push(claim);
        replays.push((rivals, place));
    }
    claims.sort_by_key(|it| (it.order.mover, it.legs[0].flow));
    code.push(table, Op::Contest(Contest { is_by_lot, moves: claims }));
    replays.into_iter().for_each(|(rivals, place)| replay(code, rivals, place, is_by_lot));
    None
}

/// Gives the contest back if it cannot be split. The move at `place` has a leg for each row of a deeper table.
fn ask_every_row(model: &Compiled, code: &mut Builder, contest: Contest, place: usize) -> Option<Contest> {
    let (turn, mut rivals) = (&contest.moves[place], contest.moves.clone());
    let table = turn.legs[0].table;
    rivals[place].table = table;
    let is_local = |it: &Move| {
        it.table == table && !it.is_deep() && !reaches_out(&code.function, it) && can_rehearse(model, it)
    };
    if rivals.len() > MAX_RIVALS || !rivals.iter().all(is_local) {
        return Some(contest);
    }
    let (could, full) = rehearse(code, &rivals, place, contest.is_by_lot);
    let cannot = code.unless(turn.go, could);
    let any_cannot = code.any(turn.table, table, cannot);
    let (would, mut any_is_full) = (code.unless(turn.go, any_cannot), ValueId::ZERO);
    for (lacks_room, node) in full {
        let is_first = code.unless(would, any_is_full);
        let (faults, given) = (code.constant(Faults::OVERFLOW.bits().into()), code.and(is_first, lacks_room));
        code.push(table, Op::Report { faults, given, handle: model.graph.nodes[node].handle, table });
        let is_full = code.any(turn.table, table, lacks_room);
        any_is_full = code.or(any_is_full, is_full);
    }
    let from = code.unless(would, any_is_full);
    code.push(turn.table, Op::Copy { out: turn.out, from });
    rivals[place] = Move { go: turn.out, out: code.result(Type::Truth, table), ..rivals[place].clone() };
    replay(code, rivals, place, contest.is_by_lot);
    None
}
