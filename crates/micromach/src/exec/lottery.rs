//! A contest for amounts of the top level alone, in which each row states its wish on a ticket.
//!
//! The order matters only where something runs out. So all wishes are first totalled, and if they can be
//! met, no lot is drawn. Otherwise lots are counted into buckets, all the buckets that can be served in full
//! are served at once, and only those around the point of running out are sorted.

use std::ops::Range;

use super::machine::Machine;
use super::moves::MOST;
use super::registers::Registers;
use super::storage::Home;
use super::vector::{self, Amounts, kernel};
use crate::compile::TableLayout;
use crate::graph::TableId;
use crate::hash::Set;
use crate::ir::{Contest, Function, Leg, Move, ValueId};
use crate::state::Row;

pub(super) const BUCKETS: usize = 256;
/// The most buckets that are sorted together.
const MAX_WINDOW: usize = 8;

#[derive(Debug)]
pub(super) struct Lottery {
    /// How many legs its moves have in all.
    pub legs: usize,
    /// Whether every row has a lot of its own, so that lots spread over the buckets.
    pub has_buckets: bool,
    /// For each move, the scratch column of its rows' buckets.
    pub buckets: Vec<u32>,
    /// The amounts that some move takes from, which makes room there.
    taken: Set<ValueId>,
}

impl Lottery {
    /// `None` if the contest is not of that kind.
    pub fn new(ir: &Function, contest: &Contest) -> Option<Self> {
        let (moves, is_at_top) = (&contest.moves, |value| ir.table(value) == TableId::TOP);
        let suits = |it: &Move| {
            !it.is_deep()
                && !it.has_figures()
                && (it.table == TableId::TOP || it.ticket().is_some())
                && it.ends().all(|(end, _)| is_at_top(end.amount))
                && it.legs.iter().all(|leg| is_at_top(leg.rate) || ir.table(leg.rate) == it.table)
        };
        let has_rows = moves.iter().any(|it| it.table != TableId::TOP);
        moves.iter().all(suits).then(|| Self {
            legs: moves.iter().map(|it| it.legs.len()).sum(),
            has_buckets: has_rows
                && contest.is_by_lot
                && moves.iter().all(|it| it.order.lot.table == it.table),
            buckets: Vec::new(),
            taken: moves
                .iter()
                .flat_map(Move::ends)
                .filter(|(_, gives)| !gives)
                .map(|(end, _)| end.amount)
                .collect(),
        })
    }

    /// Enough for the entries of the widest window, but for luck that is beyond belief.
    pub fn most_entries(&self, copies: usize, contest: &Contest) -> usize {
        // The flows of one turn share its lot, so they come into a window together.
        let turns = contest.moves.chunk_by(|first, second| first.order.lot == second.order.lot);
        let (together, expected) = (turns.map(<[_]>::len).max().unwrap_or(1), copies * MAX_WINDOW / BUCKETS);
        let spread = 16 * expected.saturating_mul(together).isqrt() + 64 * together + contest.moves.len();
        if self.has_buckets { copies.min(expected + spread) } else { copies }
    }
}

fn legs(contest: &Contest) -> impl Iterator<Item = &Leg> + Clone {
    contest.moves.iter().flat_map(|it| &it.legs)
}

fn bucket_of(lot: u32) -> usize {
    (lot >> 24) as usize
}

impl Machine<'_, '_> {
    /// Moves what each leg wants in all, if that can be done in any order. `demand` takes a leg's place among all.
    pub(super) fn serve_in_full(
        &mut self,
        registers: &mut Registers<'_>,
        contest: &Contest,
        demand: impl Fn(&Self, usize) -> u64,
    ) -> bool {
        // Arrivals go first, as they may not count on the room that others make.
        let halves = |gives: bool| {
            let half = move |leg: &Leg| {
                if gives { Leg { origin: None, ..*leg } } else { Leg { target: None, ..*leg } }
            };
            legs(contest)
                .enumerate()
                .filter(move |(_, leg)| gives == leg.target.is_some() || !gives && leg.origin.is_some())
                .map(move |(place, leg)| (place, half(leg)))
        };
        let halves = halves(true).chain(halves(false));
        for (served, (place, half)) in halves.clone().enumerate() {
            let wanted = demand(self, place);
            if self.shortage(registers, &half, Row::TOP, wanted).is_some() {
                for (place, half) in halves.take(served) {
                    self.carry(registers, &half, Row::TOP, demand(self, place).wrapping_neg());
                }
                return false;
            }
            self.carry(registers, &half, Row::TOP, wanted);
        }
        true
    }

    /// For each leg of a move, the most that a ticket can want there and still get anything, if that can only fall.
    /// A ticket that wants more has no fault to report either.
    pub(super) fn largest_servable(
        &mut self,
        registers: &Registers<'_>,
        lottery: &Lottery,
        it: &Move,
        place: usize,
    ) -> Option<i64> {
        let leg = &it.legs[place];
        if it.legs[..place].iter().any(|leg| leg.target.is_some_and(|end| end.budget != ValueId::ZERO)) {
            return None;
        }
        let mut most = self.takeable(registers, &leg.origin, Row::TOP);
        if let Some(target) =
            leg.target.filter(|end| !end.is_unbounded && !lottery.taken.contains(&end.amount))
        {
            let (room, _) = self.rooms(registers, &target, Row::TOP);
            most = if target.budget == ValueId::ZERO || room == 0 { most.min(room) } else { most };
        }
        (most < MOST && (it.is_all || most == 0)).then_some(most as i64)
    }

    /// Tells whether it could settle the contest. If not, nothing has changed.
    pub(super) fn hold_lottery(
        &mut self,
        registers: &mut Registers<'_>,
        contest: &Contest,
        lottery: &Lottery,
    ) -> bool {
        let has_rows = contest.moves.iter().any(|it| it.table != TableId::TOP);
        let graph = &self.context.model.graph;
        let is_narrowed =
            contest.moves.iter().any(|it| graph.common_table(it.table, self.focus.table) != TableId::TOP);
        if self.row != Row::TOP || is_narrowed || (has_rows && self.context.trace.is_some()) {
            return false;
        }
        // A row whose own pool is full takes nothing, though it may have a fault to report.
        let is_plain = !contest.moves.iter().any(|it| {
            it.full.iter().any(|&(full, _)| {
                self.goes(registers, it)
                    && self.truths(full, it.table).iter().fold(0, |any, it| any | it) != 0
            })
        });
        if is_plain && self.serve_all(registers, contest) {
            return true;
        } else if lottery.has_buckets {
            self.draw_lots(registers, contest, lottery, is_plain);
            return true;
        }
        if is_plain && has_rows {
            self.refuse_unservable(registers, contest, lottery, None);
            return self.serve_all(registers, contest);
        }
        false
    }

    fn goes(&self, registers: &Registers<'_>, it: &Move) -> bool {
        self.routine.ir.table(it.go) != TableId::TOP || registers[it.go] != 0
    }

    fn truths(&self, value: ValueId, table: TableId) -> &[i8] {
        let (scratch, len) = (&self.memory.scratch[table], self.context.state.tables[table].len as usize);
        match self.routine.homes[value] {
            Home::Truths(column) => &scratch.truths[scratch.start(column)..][..len],
            _ => &[],
        }
    }

    /// What each row wants at a leg where it has a ticket, and for an `all` turn those tickets.
    fn wishes(&self, registers: &Registers<'_>, it: &Move, leg: &Leg) -> (Amounts<'_, i64>, Option<&[i8]>) {
        let (scratch, len) =
            (&self.memory.scratch[it.table], self.context.state.tables[it.table].len as usize);
        let rates = match self.routine.homes[leg.rate] {
            Home::Words(column) => Amounts::Each(&scratch.words[scratch.start(column)..][..len]),
            _ => Amounts::Same(registers[leg.rate]),
        };
        (rates, it.is_all.then(|| self.truths(it.go, it.table)))
    }

    fn serve_all(&mut self, registers: &mut Registers<'_>, contest: &Contest) -> bool {
        for (place, (it, leg)) in
            contest.moves.iter().flat_map(|it| it.legs.iter().map(move |leg| (it, leg))).enumerate()
        {
            self.memory.demands[place] = match self.goes(registers, it) {
                false => 0,
                true if it.table == TableId::TOP => registers[leg.rate] as u64,
                true => {
                    let (rates, tickets) = self.wishes(registers, it, leg);
                    vector::total_wish(self.memory.tier, tickets, rates)
                }
            };
        }
        let is_served =
            self.serve_in_full(registers, contest, |machine, place| machine.memory.demands[place]);
        for it in contest.moves.iter().filter(|it| is_served && it.table == TableId::TOP) {
            registers[it.out] = registers[it.go] & if it.is_all { -1 } else { registers[it.legs[0].rate] };
        }
        is_served
    }

    /// Clears the tickets that can no longer win, but for those in the buckets before `first`, which have had their
    /// turns. Tells whether any that is left wants something.
    fn refuse_unservable(
        &mut self,
        registers: &Registers<'_>,
        contest: &Contest,
        lottery: &Lottery,
        first: Option<usize>,
    ) -> bool {
        let mut has_claims = false;
        for (place, it) in contest.moves.iter().enumerate().filter(|(_, it)| it.table != TableId::TOP) {
            let mut is_settled = !self.goes(registers, it);
            for (index, leg) in it.legs.iter().enumerate() {
                let Some(most) = self.largest_servable(registers, lottery, it, index).filter(|_| !is_settled)
                else {
                    continue;
                };
                let (tier, len, homes) =
                    (self.memory.tier, self.context.state.tables[it.table].len as usize, &self.routine.homes);
                let scratch = &mut self.memory.scratch[it.table];
                let column = |column: u32| {
                    column as usize * scratch.capacity..column as usize * scratch.capacity + len
                };
                let (buckets, first) =
                    (first.map(|_| column(lottery.buckets[place])), first.unwrap_or(0) as u8);
                let (truths, words) = (&mut scratch.truths[..], &mut scratch.words[..]);
                match (homes[it.out], homes[leg.rate]) {
                    (Home::Words(tickets), _) => {
                        vector::clear_unservable(
                            tier,
                            &mut words[column(tickets)],
                            buckets.map(|it| &truths[it]),
                            first,
                            Amounts::Same(1),
                            0,
                        );
                        is_settled = true;
                    }
                    (Home::Truths(tickets), rates) => {
                        let rates = if let Home::Words(rates) = rates {
                            Amounts::Each(&words[column(rates)])
                        } else {
                            Amounts::Same(registers[leg.rate])
                        };
                        let (tickets, later) = truths.split_at_mut(column(tickets).end);
                        let buckets =
                            buckets.map(|it| &later[it.start - tickets.len()..it.end - tickets.len()]);
                        let start = tickets.len() - len;
                        is_settled = !vector::clear_unservable(
                            tier,
                            &mut tickets[start..],
                            buckets,
                            first,
                            rates,
                            most,
                        );
                    }
                    _ => unreachable!("a ticket has a scratch column"),
                }
            }
            has_claims |= !is_settled;
        }
        has_claims
    }

    fn draw_lots(
        &mut self,
        registers: &mut Registers<'_>,
        contest: &Contest,
        lottery: &Lottery,
        is_plain: bool,
    ) {
        let (mut first, mut width) = (0, 1);
        while first < BUCKETS {
            let has_claims = !is_plain
                || self.refuse_unservable(registers, contest, lottery, (first > 0).then_some(first));
            let top_moves = contest.moves.iter().filter(|it| it.table == TableId::TOP);
            let buckets = top_moves.map(|it| bucket_of(self.lot(it.order.lot, Row::TOP)));
            let next_top_move = buckets.filter(|&bucket| bucket >= first).min().unwrap_or(BUCKETS);
            if !has_claims && next_top_move == BUCKETS {
                return;
            } else if first == 0 {
                self.draw_buckets(registers, contest, lottery);
            }
            if is_plain {
                self.count_demands(registers, contest, lottery);
                let demand = |bucket| {
                    move |machine: &Self, place| {
                        machine.memory.demands[lottery.legs + place * BUCKETS + bucket]
                    }
                };
                first = self.serve_buckets(registers, contest, first..next_top_move, demand);
            }
            let window = first..BUCKETS.min(first + width);
            self.list_window(registers, contest, lottery, window.clone());
            self.make_entries(registers, contest);
            (first, width) = (window.end, MAX_WINDOW.min(2 * width));
        }
    }

    /// Serves buckets for as long as each can be in full, and gives the first that is left. The demands are running
    /// totals, so it tries many buckets at once, and half as many when those do not fit.
    fn serve_buckets<D: Fn(&Self, usize) -> u64>(
        &mut self,
        registers: &mut Registers<'_>,
        contest: &Contest,
        buckets: Range<usize>,
        through: impl Fn(usize) -> D,
    ) -> usize {
        let (mut first, mut count) = (buckets.start, BUCKETS / 2);
        while count > 0 && first < buckets.end {
            let end = buckets.end.min(first + count);
            let demand = |machine: &Self, place| match through(end - 1)(machine, place) {
                u64::MAX => u64::MAX,
                total => total - first.checked_sub(1).map_or(0, |before| through(before)(machine, place)),
            };
            if self.serve_in_full(registers, contest, demand) { first = end } else { count /= 2 }
        }
        first
    }

    fn draw_buckets(&mut self, registers: &Registers<'_>, contest: &Contest, lottery: &Lottery) {
        for (it, &column) in contest.moves.iter().zip(&lottery.buckets) {
            if it.table == TableId::TOP || !self.goes(registers, it) {
                continue;
            }
            let (lots, tier, state) =
                (self.moment().lots(it.order.lot.key), self.memory.tier, &*self.context.state);
            let (rows, scratch) = (&state.tables[it.table], &mut self.memory.scratch[it.table]);
            let buckets = &mut scratch.truths[column as usize * scratch.capacity..][..rows.len as usize];
            if rows.depth == 1 {
                let serials = rows.column(TableLayout::SERIAL);
                kernel!(tier, buckets => vector::by_identity(buckets, serials, |row| bucket_of(lots.of_folded(row)) as i8));
            } else {
                buckets
                    .iter_mut()
                    .zip(state.rows(it.table))
                    .for_each(|(it, row)| *it = bucket_of(lots.of(state.identity(row))) as i8);
            }
        }
    }

    /// Finds what the rows want at each leg, in each bucket and all before it.
    fn count_demands(&mut self, registers: &Registers<'_>, contest: &Contest, lottery: &Lottery) {
        let mut demands = std::mem::take(&mut self.memory.demands);
        let legs = contest
            .moves
            .iter()
            .zip(&lottery.buckets)
            .flat_map(|(it, &column)| it.legs.iter().map(move |leg| (it, leg, column)));
        for ((it, leg, column), demand) in legs.zip(demands[lottery.legs..].as_chunks_mut::<BUCKETS>().0) {
            demand.fill(0);
            if it.table != TableId::TOP && self.goes(registers, it) {
                let (scratch, (rates, tickets)) =
                    (&self.memory.scratch[it.table], self.wishes(registers, it, leg));
                count_wishes(demand, &scratch.truths[scratch.start(column)..], tickets, rates);
            }
        }
        self.memory.demands = demands;
    }

    fn list_window(
        &mut self,
        registers: &mut Registers<'_>,
        contest: &Contest,
        lottery: &Lottery,
        window: Range<usize>,
    ) {
        const RUN: usize = 64;
        let (first, width) = (window.start as u8, window.len() as u8);
        let is_inside = move |bucket: i8| (bucket as u8).wrapping_sub(first) < width;
        self.memory.entries.clear();
        for ((it, &column), place) in contest.moves.iter().zip(&lottery.buckets).zip(0..) {
            if it.table == TableId::TOP {
                if window.contains(&bucket_of(self.lot(it.order.lot, Row::TOP))) {
                    self.enter(registers, it, place, Row::TOP);
                }
                continue;
            }
            let len =
                if self.goes(registers, it) { self.context.state.tables[it.table].len as usize } else { 0 };
            for start in (0..len).step_by(RUN) {
                let scratch = &self.memory.scratch[it.table];
                let buckets = &scratch.truths[scratch.start(column)..][start..len.min(start + RUN)];
                let mut found = vector::matches(buckets, is_inside);
                while found != 0 {
                    self.enter(
                        registers,
                        it,
                        place,
                        Row { table: it.table, index: start as u32 + found.trailing_zeros() },
                    );
                    found &= found - 1;
                }
            }
        }
    }
}

fn count_wishes(
    demand: &mut [u64; BUCKETS],
    buckets: &[i8],
    tickets: Option<&[i8]>,
    rates: Amounts<'_, i64>,
) {
    let mut add = |bucket: i8, wish: i64| {
        demand[usize::from(bucket as u8)] = demand[usize::from(bucket as u8)].saturating_add(wish as u64)
    };
    match (tickets, rates) {
        (Some(tickets), Amounts::Same(rate)) => {
            let mut counts = [0u32; BUCKETS];
            buckets.iter().zip(tickets).for_each(|(&bucket, &ticket)| {
                counts[usize::from(bucket as u8)] += u32::from(ticket as u8 & 1)
            });
            demand
                .iter_mut()
                .zip(counts)
                .for_each(|(demand, count)| *demand = u64::from(count).saturating_mul(rate as u64));
        }
        (Some(tickets), Amounts::Each(rates)) => {
            buckets
                .iter()
                .zip(tickets)
                .zip(rates)
                .for_each(|((&bucket, &ticket), &rate)| add(bucket, rate & i64::from(ticket)));
        }
        (None, Amounts::Each(rates)) => {
            buckets.iter().zip(rates).for_each(|(&bucket, &rate)| add(bucket, rate))
        }
        (None, Amounts::Same(_)) => unreachable!("the ticket of an `any` flow is its rate"),
    }
    (1..BUCKETS).for_each(|bucket| demand[bucket] = demand[bucket].saturating_add(demand[bucket - 1]));
}
