//! Adds up the lines of a quote.

use super::{QuoteLine, Range};
use crate::error::Error;
use crate::graph::{FlowId, IdVec, Kind, NodeId, TableId};
use crate::handle::{Instance, Node};
use crate::memory::{make_room, push};
use crate::number::{Amount, BigNumber, Real, Unary, Value};
use crate::program::Program;
use crate::reference::{Change, Ledger, Mover, Observer};
use crate::state::{Row, State};
use crate::turnover::pool_of;

/// The first quote makes room for a line for each node, within these bounds.
const RESERVED_LINES: (usize, usize) = (64, 1_024);
/// An amount goes to an entry of its pool if that is among the last so many.
const RECENT_ENTRIES: usize = 8;
const TAKEN: usize = 0;
const GIVEN: usize = 1;
const NOTHING: Range = Range::only(Amount::Whole(0));

/// What leaves one pool, and what arrives.
#[derive(Clone, Copy, Debug)]
struct Entry {
    instance: Option<Instance>,
    pool: NodeId,
    sides: [Range; 2],
}

#[derive(Debug)]
pub(super) struct Tally {
    program: Program,
    /// A pool may have several, until they are merged.
    entries: Vec<Entry>,
    lines: Vec<QuoteLine>,
    /// How many rows each table had made before the firings.
    made: IdVec<TableId, u64>,
    /// The instance pools of which a wave ends instances as their `self` is spent, once for each.
    spent: Vec<(NodeId, Row)>,
    error: Option<Error>,
}

impl Entry {
    #[inline]
    fn add(&mut self, [taken, given]: [Range; 2]) {
        self.sides[TAKEN].add(taken);
        self.sides[GIVEN].add(given);
    }
}

impl Range {
    const fn only(amount: Amount) -> Self {
        Self { least: amount, most: Some(amount) }
    }

    #[inline(always)]
    fn add(&mut self, other: Self) {
        add(&mut self.least, other.least);
        match (&mut self.most, other.most) {
            (Some(most), Some(more)) => add(most, more),
            (most, _) => *most = None,
        }
    }
}

#[inline(always)]
fn add(total: &mut Amount, more: Amount) {
    if let (Amount::Whole(total), Amount::Whole(more)) = (&mut *total, more)
        && let Some(sum) = total.checked_add(more)
    {
        *total = sum;
    } else {
        *total = Amount::Real(BigNumber(total.big().0.plus(more.big().0)));
    }
}

impl Tally {
    pub fn new(program: Program) -> Result<Self, Error> {
        let graph = &program.compiled().graph;
        let (mut entries, mut lines, mut spent) = (Vec::new(), Vec::new(), Vec::new());
        let room = graph.nodes.len().clamp(RESERVED_LINES.0, RESERVED_LINES.1);
        make_room(&mut entries, 2 * room)?;
        make_room(&mut lines, room)?;
        make_room(&mut spent, room)?;
        Ok(Self { made: graph.tables.try_map(|_| 0)?, program, entries, lines, spent, error: None })
    }

    #[inline]
    pub fn start(&mut self, state: &State) {
        self.entries.clear();
        self.error = None;
        self.made.iter_mut().zip(&state.tables).skip(1).for_each(|(made, rows)| *made = rows.made);
    }

    /// Adds to what leaves a node and what arrives there.
    #[inline]
    pub fn add(&mut self, state: &State, place: (NodeId, Row), sides: [Range; 2]) {
        if let Some(entry) = self.entry(state, place) {
            entry.add(sides);
        }
    }

    #[inline(always)]
    fn add_side(&mut self, state: &State, place: (NodeId, Row), side: usize, amount: Amount) {
        if let Some(entry) = self.entry(state, place) {
            entry.sides[side].add(Range::only(amount));
        }
    }

    /// An entry for a node, if it is one that has a line. `row` may lie inside its own.
    #[inline(always)]
    fn entry(&mut self, state: &State, (pool, row): (NodeId, Row)) -> Option<&mut Entry> {
        let node = &self.program.compiled().graph.nodes[pool];
        if !matches!(node.kind, Kind::Pool | Kind::Delay) || node.is_meter() {
            return None;
        }
        let instance = state.instance(state.around(row, node.table));
        if instance.is_some_and(|instance| instance.serial() > self.made[node.table]) {
            return None;
        }
        let mut recent = self.entries.iter().rev().take(RECENT_ENTRIES);
        if let Some(age) = recent.position(|entry| (entry.pool, entry.instance) == (pool, instance)) {
            return self.entries.iter_mut().nth_back(age);
        }
        if self.entries.len() == self.entries.capacity() {
            self.make_room();
        }
        if self.error.is_some() {
            return None;
        }
        self.entries.push(Entry { instance, pool, sides: [NOTHING; 2] });
        self.entries.last_mut()
    }

    #[inline]
    pub fn add_flow(&mut self, state: &State, flow: FlowId, row: Row, amount: Amount) {
        let flow = &self.program.compiled().graph.flows[flow];
        let (origin, target) = (flow.origin, flow.target);
        self.add_side(state, (origin, row), TAKEN, amount);
        self.add_side(state, (target, row), GIVEN, amount);
    }

    fn add_instance(&mut self, state: &State, row: Row, side: usize) {
        let pool = pool_of(self.program.compiled(), row.table);
        self.add_side(state, (pool, state.parent(row)), side, Amount::Whole(1));
    }

    /// Leaves half of the room free, so that merging costs no more than adding has.
    #[cold]
    fn make_room(&mut self) {
        self.merge();
        let room = 2 * self.entries.len();
        self.error = self.error.or(make_room(&mut self.entries, room).err());
    }

    #[inline]
    fn merge(&mut self) {
        let key = |entry: &Entry| (entry.instance.map(Instance::to_bits), entry.pool);
        self.entries.sort_unstable_by_key(key);
        self.entries.dedup_by(|next, first| {
            let is_same = key(next) == key(first);
            if is_same {
                first.add(next.sides);
            }
            is_same
        });
    }

    /// Whether each range holds only one number.
    pub fn is_exact(&self) -> bool {
        self.entries.iter().flat_map(|entry| entry.sides).all(|range| range.most == Some(range.least))
    }

    #[inline]
    pub fn lines(&mut self) -> Result<&[QuoteLine], Error> {
        self.error.map_or(Ok(()), Err)?;
        self.merge();
        self.lines.clear();
        let room = self.entries.len();
        if room > self.lines.capacity() {
            make_room(&mut self.lines, room)?;
            make_room(&mut self.entries, 2 * room)?;
        }
        let is_nothing = |range: &Range| match range.most {
            Some(Amount::Whole(most)) => most == 0,
            most => most.is_some_and(|most| most.big().0.sign().is_eq()),
        };
        for entry in self.entries.iter().filter(|entry| !entry.sides.iter().all(is_nothing)) {
            let (node, [mut taken, mut given]) =
                (&self.program.compiled().graph.nodes[entry.pool], entry.sides);
            if node.is_real() {
                let real = |amount: Amount| Amount::Real(amount.big());
                [taken, given] =
                    entry.sides.map(|it| Range { least: real(it.least), most: it.most.map(real) });
            }
            self.lines.push(QuoteLine { pool: Node(node.handle), instance: entry.instance, taken, given });
        }
        Ok(&self.lines)
    }
}

impl Observer for Tally {
    fn moved(&mut self, state: &State, _: Mover, flow: FlowId, row: Row, amount: u64) {
        self.add_flow(state, flow, row, Amount::Whole(amount as i64));
    }

    fn moved_real(&mut self, state: &State, _: Mover, flow: FlowId, row: Row, amount: Real) {
        self.add_flow(state, flow, row, Amount::Real(BigNumber(amount)));
    }

    fn action_moved(
        &mut self,
        state: &State,
        _: NodeId,
        origin: Option<(NodeId, Row)>,
        target: Option<(NodeId, Row)>,
        amount: Value,
    ) {
        let amount = Amount::of(amount);
        origin.into_iter().for_each(|origin| self.add_side(state, origin, TAKEN, amount));
        target.into_iter().for_each(|target| self.add_side(state, target, GIVEN, amount));
    }

    fn action_changed(&mut self, state: &State, _: NodeId, change: Change) {
        match change {
            Change::New(row) => self.add_instance(state, row, GIVEN),
            Change::Remove(row) => self.add_instance(state, row, TAKEN),
            Change::Set(..) | Change::Reset(..) => {}
        }
    }

    fn action_adjusted(&mut self, state: &State, place: (NodeId, Row), change: Value) {
        let side = if change.sign().is_lt() { TAKEN } else { GIVEN };
        self.add_side(state, place, side, Amount::of(change.unary(Unary::Abs)));
    }

    /// Counts the instances that end as their `self` is spent, but for those that an outflow has counted already.
    fn settled(&mut self, state: &State, ledger: &Ledger) {
        let (program, mut spent) = (self.program.clone(), std::mem::take(&mut self.spent));
        let model = program.compiled();
        for account in ledger.accounts.entries.iter().filter(|account| account.ends_instance(&model.graph)) {
            let pool = (pool_of(model, account.row.table), state.parent(account.row));
            self.error = self.error.or(push(&mut spent, pool).err());
        }
        spent.sort_unstable();
        for run in spent.chunk_by(PartialEq::eq) {
            let place @ (pool, row) = run[0];
            let left = ledger.accounts.find(pool, row).map_or(0, |index| ledger.accounts.entries[index].left);
            let rest = state.amount(model, pool, row) - left as i64;
            self.add_side(state, place, TAKEN, Amount::Whole(rest.min(run.len() as i64)));
        }
        spent.clear();
        self.spent = spent;
    }
}
