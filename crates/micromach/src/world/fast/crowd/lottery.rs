//! Shares out top-level amounts among instances under `fair`.
//!
//! Turns go by their lots, but their order matters only where something runs out. So lots are
//! counted into buckets, all the buckets that can be served in full are served at once, and only
//! those around the point of running out are sorted.

use smallvec::SmallVec;

use super::ops::{Limit, NO_TICKET};
use super::tier::kernel;
use super::{CrowdMemory, Tier, kernels};
use crate::compile::TableLayout;
use crate::error::Error;
use crate::graph::TableId;
use crate::world::fast::top::Context;
use crate::world::fast::top::ops::{Contest, Reg, Standing, Top};
use crate::world::memory::make_room;
use crate::world::reference::by_place;
use crate::world::{Row, State};

const BUCKETS: usize = 256;
/// The most buckets that are sorted together.
const WIDEST: usize = 8;

/// The moves of one phase that compete for the same top-level amounts.
#[derive(Debug)]
pub struct Lottery {
    /// The top level's own moves, and what is at stake for all.
    pub contest: Contest,
    pub entrants: Vec<Entrant>,
}

/// One move of every instance of a table.
#[derive(Debug)]
pub struct Entrant {
    pub crowd: usize,
    pub table: TableId,
    pub standing: Standing,
    pub all: bool,
    /// The first one's column holds the tickets.
    pub ends: SmallVec<[EntrantEnd; 1]>,
}

#[derive(Clone, Copy, Debug)]
pub struct EntrantEnd {
    pub limit: Limit,
    pub column: usize,
    /// What all rows want.
    pub total: Reg,
    /// Whether no other move can add to what there is for it.
    pub only_shrinks: bool,
}

/// A turn in a bucket that must be sorted. Entrants are counted first, then the top level's moves.
#[derive(Clone, Copy, Debug)]
struct Entry {
    lot: u32,
    party: u32,
    row: u32,
}

/// What the turns in each bucket want at one end.
type Demand = [u64; BUCKETS];

/// What lotteries work in.
#[derive(Debug)]
pub struct Urn {
    entries: Vec<Entry>,
    demands: Vec<Demand>,
}

impl Urn {
    pub fn new<'a>(
        lotteries: impl Iterator<Item = &'a Lottery> + Clone,
        state: &State,
    ) -> Result<Self, Error> {
        let ends =
            lotteries.clone().map(|lottery| lottery.entrants.iter().map(|entrant| entrant.ends.len()).sum());
        let mut urn = Self { entries: Vec::new(), demands: vec![[0; BUCKETS]; ends.max().unwrap_or(0)] };
        make_room(
            &mut urn.entries,
            lotteries.map(|lottery| lottery.room_for_entries(state)).max().unwrap_or(0),
        )?;
        Ok(urn)
    }
}

struct Draw<'a, 'b> {
    lottery: &'a Lottery,
    state: &'a mut State,
    crowds: &'a mut [CrowdMemory],
    tier: Tier,
    context: &'a mut Context<'b>,
}

impl Lottery {
    /// Enough for the turns in the widest window of buckets, but for luck that is beyond belief.
    fn room_for_entries(&self, state: &State) -> usize {
        let rows: usize =
            self.entrants.iter().map(|entrant| state.tables[entrant.table].capacity() as usize).sum();
        let expected = rows * WIDEST / BUCKETS;
        rows.min(expected + 16 * expected.isqrt() + 64) + self.contest.moves.len()
    }

    pub fn hold(
        &self,
        state: &mut State,
        crowds: &mut [CrowdMemory],
        Urn { entries, demands }: &mut Urn,
        tier: Tier,
        context: &mut Context<'_>,
    ) {
        let mut top = Top::of(state);
        if top.is_contested(&self.contest) {
            return Draw { lottery: self, state, crowds, tier, context }.run(entries, demands);
        }
        for end in self.entrants.iter().flat_map(|entrant| &entrant.ends) {
            top.pass_through(&end.limit, top.rate(end.total));
        }
    }
}

impl Draw<'_, '_> {
    fn run(mut self, entries: &mut Vec<Entry>, demands: &mut [Demand]) {
        let (mut first, mut width) = (0, 1);
        while first < BUCKETS {
            let has_hope = self.refuse_the_hopeless(first);
            let stop = self.next_top_move(first);
            if !has_hope && stop == BUCKETS {
                return;
            }
            if first == 0 {
                self.draw_buckets();
            }
            self.count(demands);
            first = self.serve_in_full(first..stop, demands);
            let window = first..BUCKETS.min(first + width);
            self.gather(window.clone(), entries);
            entries.iter().for_each(|&entry| self.take_turn(entry));
            (first, width) = (window.end, WIDEST.min(2 * width));
        }
    }

    fn draw_buckets(&mut self) {
        for entrant in &self.lottery.entrants {
            let (own, lots) =
                (&mut self.crowds[entrant.crowd], self.context.moment().lots(entrant.standing.key));
            let serials = self.state.tables[entrant.table].column(TableLayout::SERIAL);
            let buckets = &mut own.buckets[entrant.ends[0].column * own.capacity..];
            let bucket = move |row| bucket_of(lots.of_folded(row)) as u8;
            kernel!(self.tier, buckets => kernels::by_identity(buckets, serials, bucket));
        }
    }

    /// Tells whether any ticket from the bucket `first` on may still win something.
    fn refuse_the_hopeless(&mut self, first: usize) -> bool {
        let mut has_hope = false;
        for entrant in &self.lottery.entrants {
            let len = self.state.tables[entrant.table].len as usize;
            let (top, own, end) = (Top::of(self.state), &mut self.crowds[entrant.crowd], entrant.ends[0]);
            // A lack of room that is a fault must be met, to be reported.
            let is_final = end.only_shrinks && !(end.limit.gives && end.limit.holder.instances.is_some());
            let most = match top.supply(&end.limit).min(i32::MAX as u64) as i32 {
                supply if is_final && (entrant.all || supply == 0) => supply,
                _ => i32::MAX,
            };
            let lost = if entrant.all { NO_TICKET as i32 } else { 0 };
            // A ticket of 0 may still want something at its other ends.
            let least = i32::from(!entrant.all || entrant.ends.len() == 1);
            let start = end.column * own.capacity;
            let (tickets, buckets) = (&mut own.tickets[start..][..len], &own.buckets[start..][..len]);
            has_hope |= kernel!(self.tier, tickets => {
                let mut best = NO_TICKET as i32;
                for (ticket, &bucket) in tickets.iter_mut().zip(buckets) {
                    let is_past = -i32::from(i32::from(bucket) < first as i32);
                    let loses = -i32::from(*ticket | is_past > most);
                    *ticket = (*ticket & !loses) | (lost & loses);
                    best = best.max(*ticket | is_past);
                }
                best >= least
            });
        }
        has_hope
    }

    fn next_top_move(&mut self, first: usize) -> usize {
        let (top, moment) = (Top::of(self.state), self.context.moment());
        let active = self.lottery.contest.moves.iter().filter(|contender| top[contender.active] == 1);
        let buckets = active.map(|contender| bucket_of(contender.standing.rank(moment, 0).lot));
        buckets.filter(|&bucket| bucket >= first).min().unwrap_or(BUCKETS)
    }

    fn count(&self, demands: &mut [Demand]) {
        const RUN: usize = 256;
        let mut wanted = [0; RUN];
        let ends = self
            .lottery
            .entrants
            .iter()
            .flat_map(|entrant| entrant.ends.iter().map(move |end| (entrant, end)));
        for ((entrant, end), demand) in ends.zip(demands) {
            let (own, len) = (&self.crowds[entrant.crowd], self.state.tables[entrant.table].len as usize);
            let start = entrant.ends[0].column * own.capacity;
            let (tickets, amounts) =
                (&own.tickets[start..][..len], &own.tickets[end.column * own.capacity..][..len]);
            demand.fill(0);
            let runs =
                own.buckets[start..][..len].chunks(RUN).zip(tickets.chunks(RUN)).zip(amounts.chunks(RUN));
            for ((buckets, tickets), amounts) in runs {
                // Masking is a loop of its own, so that it can use vectors.
                for ((wanted, &ticket), &amount) in wanted.iter_mut().zip(tickets).zip(amounts) {
                    *wanted = (amount & !(ticket >> 31)) as u32;
                }
                buckets
                    .iter()
                    .zip(&wanted)
                    .for_each(|(&bucket, &wanted)| demand[usize::from(bucket)] += u64::from(wanted));
            }
        }
    }

    /// Serves buckets for as long as all their turns can be, and gives the first that is left.
    fn serve_in_full(&mut self, buckets: std::ops::Range<usize>, demands: &[Demand]) -> usize {
        let mut top = Top::of(self.state);
        let ends = || self.lottery.entrants.iter().flat_map(|entrant| &entrant.ends).zip(demands);
        // Gives go first, as they may not count on room that the takes of the same bucket make.
        let in_order =
            || ends().filter(|(end, _)| end.limit.gives).chain(ends().filter(|(end, _)| !end.limit.gives));
        for bucket in buckets.clone() {
            for (served, (end, demand)) in in_order().enumerate() {
                if demand[bucket] > top.supply(&end.limit) {
                    in_order().take(served).for_each(|(end, demand)| {
                        top.pass_through(&end.limit, demand[bucket].wrapping_neg())
                    });
                    return bucket;
                }
                top.pass_through(&end.limit, demand[bucket]);
            }
        }
        buckets.end
    }

    /// Lists the turns of some buckets in their order.
    fn gather(&mut self, window: std::ops::Range<usize>, entries: &mut Vec<Entry>) {
        const RUN: usize = 32;
        let (Lottery { contest, entrants }, moment) = (self.lottery, self.context.moment());
        entries.clear();
        let (first, width) = (window.start as u8, window.len() as u8);
        let is_inside = |bucket: u8| bucket.wrapping_sub(first) < width;
        for (entrant, party) in entrants.iter().zip(0..) {
            let (own, lots) = (&self.crowds[entrant.crowd], moment.lots(entrant.standing.key));
            let (serials, start) = (
                self.state.tables[entrant.table].column(TableLayout::SERIAL),
                entrant.ends[0].column * own.capacity,
            );
            let runs = own.buckets[start..][..serials.len()].chunks(RUN).enumerate();
            for (run, buckets) in
                runs.filter(|(_, buckets)| buckets.iter().fold(false, |any, &bucket| any | is_inside(bucket)))
            {
                let rows = (run * RUN..)
                    .zip(buckets)
                    .filter(|&(row, &bucket)| is_inside(bucket) && own.tickets[start + row] >= 0);
                entries.extend(rows.map(|(row, _)| Entry {
                    lot: lots.of(serials[row] as u64),
                    party,
                    row: row as u32,
                }));
            }
        }
        let top = Top::of(self.state);
        for (contender, party) in contest.moves.iter().zip(entrants.len() as u32..) {
            let lot = contender.standing.rank(moment, 0).lot;
            if top[contender.active] == 1 && window.contains(&bucket_of(lot)) {
                entries.push(Entry { lot, party, row: 0 });
            }
        }

        let (model, state) = (self.context.model, &*self.state);
        let place = |entry: &Entry| match entrants.get(entry.party as usize) {
            Some(entrant) => (entrant.standing, Row { table: entrant.table, index: entry.row }),
            None => (contest.moves[entry.party as usize - entrants.len()].standing, Row::TOP),
        };
        entries.sort_unstable_by(|a, b| {
            a.lot.cmp(&b.lot).then_with(|| {
                let ((a, a_row), (b, b_row)) = (place(a), place(b));
                let within_turn =
                    || a.rank(moment, state.identity(a_row)).cmp(&b.rank(moment, state.identity(b_row)));
                by_place(model, state, (a.mover, a_row), (b.mover, b_row)).then_with(within_turn)
            })
        });
    }

    fn take_turn(&mut self, entry: Entry) {
        let (Lottery { contest, entrants }, mut top) = (self.lottery, Top::of(self.state));
        let Some(entrant) = entrants.get(entry.party as usize) else {
            return top.make_early(&contest.moves[entry.party as usize - entrants.len()], self.context);
        };
        let own = &mut self.crowds[entrant.crowd];
        let cell = |end: &EntrantEnd| end.column * own.capacity + entry.row as usize;
        let mut allowed = |end: &EntrantEnd, wanted: u64| match end.limit.gives {
            true => top.admit(Some(&end.limit.holder), wanted, self.context),
            false => wanted.min(top.takeable(&end.limit.holder)),
        };
        let (ticket, amount) = (cell(&entrant.ends[0]), |end: &EntrantEnd| own.tickets[cell(end)] as u64);
        if !entrant.all {
            let won = entrant.ends.iter().fold(own.tickets[ticket] as u64, |won, end| allowed(end, won));
            entrant.ends.iter().for_each(|end| top.pass_through(&end.limit, won));
            own.tickets[ticket] = won as i32;
        } else if entrant.ends.iter().all(|end| allowed(end, amount(end)) == amount(end)) {
            entrant.ends.iter().for_each(|end| top.pass_through(&end.limit, amount(end)));
        } else {
            own.tickets[ticket] = NO_TICKET as i32;
        }
    }
}

#[inline(always)]
fn bucket_of(lot: u32) -> usize {
    (lot >> 24) as usize
}
