//! Where totals live: in cells of the top level, which follow all others and take nothing from the budget.

use std::ops::Range;

use super::layout::NodeColumns;
use crate::graph::{Graph, IdVec, MeterId, NodeId, Side, TableId};
use crate::number::{Ratio, Real, Value};

/// A total as its two cells hold it. Those of 0 are 0, whether it is whole or real.
pub(crate) type Words = [i64; 2];

#[inline]
pub(crate) fn words_of(whole: i128) -> Words {
    [whole as i64, (whole >> 64) as i64]
}

#[inline]
fn whole_of([low, high]: Words) -> i128 {
    i128::from(high) << 64 | i128::from(low as u64)
}

/// A snapshot may have any words here.
fn real_of(words: Words) -> Real {
    if Real::has_bits((words[0] as u64, words[1])) { Real::from_words(words) } else { Real::default() }
}

/// The columns of one meter. Each total takes two: a real number, or a whole one of 128 bits.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Page {
    pub is_real: bool,
    pub running: usize,
    /// The totals of a step and of a firing, each followed by the number of that. So those of earlier ones need no clearing.
    pub last: [usize; 2],
    /// These three are the columns of the meter's nodes.
    pub recent: usize,
    pub in_step: Option<usize>,
    /// With the column of the parts that have not yet made a whole.
    pub fractions: Option<[usize; 2]>,
    /// At an instance pool, the column of how many instances the books have explained.
    pub explained: Option<usize>,
}

impl Page {
    #[inline]
    pub fn sum(&self, first: Words, second: Words) -> Words {
        match self.is_real {
            true => real_of(first).plus(real_of(second)).to_words(),
            false => words_of(whole_of(first).saturating_add(whole_of(second))),
        }
    }

    pub fn words(&self, value: Value) -> Words {
        if self.is_real { value.to_inexact().to_words() } else { words_of(value.cut_wide()) }
    }

    pub fn value(&self, words: Words) -> Value {
        if self.is_real { real_of(words).into() } else { Ratio::whole(whole_of(words).max(0)).into() }
    }
}

/// A member with totals, whose amount also comes and goes with its instance.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Holding {
    pub pool: NodeId,
    /// One of its meters, which all hold the same kind of number.
    pub meter: MeterId,
    /// Where what it has so earned, and what it has so spent, wait to be posted.
    pub columns: [usize; 2],
}

/// The columns of all totals.
#[derive(Debug, Default)]
pub struct Books {
    /// Those that belong to no node. The same totals may lie in them in different ways.
    pub columns: Range<usize>,
    pub(crate) pages: IdVec<MeterId, Page>,
    /// Those of all `in_step` nodes, and the meter of each.
    pub(crate) in_step: Range<usize>,
    pub(crate) stepped: Vec<MeterId>,
    /// For each of those in turn, what earlier steps have counted and the running total still lacks.
    pub(crate) earlier: usize,
    /// Whether the last step was any but the quiet one, and how many calls have fired something.
    pub(crate) was_played: usize,
    pub(crate) firings: usize,
    /// Each instance pool with totals, and its [`Page::explained`].
    pub(crate) instance_pools: Vec<(NodeId, usize)>,
    /// In the order of their tables.
    pub(crate) holdings: Vec<Holding>,
    /// The first column of any meter's node, and from that on the meter whose amounts wait there.
    first_count: usize,
    waiting: Vec<Option<MeterId>>,
}

impl Books {
    /// They start at the column `first`.
    pub(super) fn new(graph: &Graph, nodes: &IdVec<NodeId, NodeColumns>, first: usize) -> Self {
        let meters = &graph.meters.all;
        let Some(first_meter) = meters.first() else {
            return Self { columns: first..first, ..Self::default() };
        };
        let (column, mut end) = (|node: NodeId| nodes[node].amount, first);
        let mut take = |count: usize| {
            end += count;
            end - count
        };
        let mut stepped: Vec<_> = meters.ids().filter(|&id| meters[id].in_step.is_some()).collect();
        stepped.sort_unstable_by_key(|&id| meters[id].in_step);
        let first_in_step = stepped.first().and_then(|&id| meters[id].in_step).map_or(0, column);
        let (earlier, was_played, firings) = (take(stepped.len()), take(1), take(1));
        let has_account =
            |&id: &NodeId| graph.nodes[id].instances.is_some() && graph.meters.account(id).is_some();
        let instance_pools: Vec<_> = graph.nodes.ids().filter(has_account).map(|id| (id, take(1))).collect();
        let pages = meters.map(|meter| {
            let is_real = graph.nodes[meter.pool].is_real();
            let explained = instance_pools.binary_search_by_key(&meter.pool, |it| it.0);
            Page {
                is_real,
                running: meter.running.filter(|_| is_real).map_or_else(|| take(2), column),
                last: [take(3), take(3)],
                recent: column(meter.recent),
                in_step: meter.in_step.map(column),
                fractions: meter.fractions.map(|node| [column(node), take(1)]),
                explained: explained.ok().map(|place| instance_pools[place].1),
            }
        });
        let holding = |pool: NodeId| {
            let node =
                Some(&graph.nodes[pool]).filter(|it| it.table != TableId::TOP && it.instances.is_none())?;
            let meter = graph.meters.find(pool, Some(node.handle), Side::Earned)?;
            Some(Holding { pool, meter, columns: [take(2), take(2)] })
        };
        let mut holdings: Vec<_> = graph.nodes.ids().filter_map(holding).collect();
        holdings.sort_by_key(|it| graph.nodes[it.pool].table);
        let first_count = column(first_meter.recent);
        let mut waiting = vec![None; first - first_count];
        for (id, page) in pages.entries() {
            for column in page.fractions.map(|it| it[0]).into_iter().chain([page.recent]) {
                waiting[column - first_count] = Some(id);
            }
        }
        Self {
            columns: first..end,
            pages,
            in_step: first_in_step..first_in_step + stepped.len(),
            stepped,
            earlier,
            was_played,
            firings,
            instance_pools,
            holdings,
            first_count,
            waiting,
        }
    }

    #[inline]
    pub(crate) fn holdings_of(&self, graph: &Graph, table: TableId) -> &[Holding] {
        let table_of = |it: &Holding| graph.nodes[it.pool].table;
        let rest = &self.holdings[self.holdings.partition_point(|it| table_of(it) < table)..];
        &rest[..rest.partition_point(|it| table_of(it) == table)]
    }

    /// Whether a column of the top level is emptied into the books after each firing.
    #[inline]
    pub(crate) fn takes_from(&self, column: usize) -> bool {
        let is_scale = |meter: MeterId| self.pages[meter].is_real && self.pages[meter].recent + 1 == column;
        self.meter_at(column).is_some() || self.meter_at(column.wrapping_sub(1)).is_some_and(is_scale)
    }

    /// The meter that has something for the books when this column of the top level changes.
    #[inline(always)]
    pub(crate) fn meter_at(&self, column: usize) -> Option<MeterId> {
        *self.waiting.get(column.wrapping_sub(self.first_count))?
    }
}
