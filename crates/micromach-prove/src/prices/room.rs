//! Which stocks can run out of room, or lose something to rounding.
//!
//! Every pool is full at 2^63, and a real one stops counting small amounts long before it is large. A price list
//! disregards both where they are so far off that only a play of millions of moves could come near.

use micromach::tooling::graph::Kind;

use crate::economy::Economy;
use crate::linear::{Form, Range, to_f64};
use crate::stock::Stock;

/// Moves that add no more than this take 2^30 turns to fill a pool.
const SMALL_GAIN: f64 = (1u64 << 32) as f64;
/// So long as it starts with no more than this.
const SMALL_AMOUNT: f64 = (1u64 << 62) as f64;
/// Amounts count as equal within 2^-46, so with this ratio of the greatest to the least it takes 2^22 turns to hide one.
const WIDEST_SPREAD: f64 = (1u64 << 24) as f64;

pub(crate) struct Room {
    is_ample: Vec<bool>,
    has_exact_sums: Vec<bool>,
}

impl Room {
    pub(crate) fn new(economy: &Economy<'_>) -> Self {
        let (survey, nodes) = (&economy.survey, &economy.graph().nodes);
        let first = |stock: Stock| economy.first[stock].as_ref().map_or(f64::INFINITY, |it| to_f64(it).abs());
        let mut gains = vec![0.0f64; nodes.len()];
        let mut least: Vec<_> =
            (0..nodes.len()).map(|it| if first(it) > 0.0 { first(it) } else { f64::MAX }).collect();
        // Where no move makes much, it does not matter how much they shift from pool to pool.
        let held =
            (0..nodes.len()).map(|stock| first(stock) + (-economy.total_range(stock).to_f64()[0]).max(0.0));
        let mut makes_little = held.sum::<f64>() <= SMALL_AMOUNT;
        for step in economy.movers.iter().flat_map(|mover| &mover.moves) {
            let mut made = Form::default();
            for (&stock, change) in step.changes.range(..nodes.len()) {
                let ends = step.case.range(change).to_f64();
                gains[stock] = gains[stock].max(ends[1]);
                let smallest =
                    ends.into_iter().filter(|end| *end != 0.0).map(f64::abs).fold(f64::MAX, f64::min);
                least[stock] = least[stock].min(smallest);
                made.add(change);
            }
            makes_little = makes_little
                && Range { low: None, high: step.case.greatest(&made) }.to_f64()[1] <= SMALL_GAIN;
        }
        let (mut is_ample, mut has_exact_sums) = (vec![true; survey.stocks()], vec![true; survey.stocks()]);
        for (stock, node) in nodes.iter().enumerate() {
            let stays_small = makes_little
                || node.is_real()
                || (gains[stock] <= SMALL_GAIN && first(stock) <= SMALL_AMOUNT);
            is_ample[stock] =
                node.max.is_none() && node.instances.is_none() && node.kind != Kind::Choice && stays_small;
            let greatest = gains[stock].max(first(stock));
            has_exact_sums[stock] = !node.is_real() || greatest / least[stock] <= WIDEST_SPREAD;
        }
        Self { is_ample, has_exact_sums }
    }

    /// Whether it always has room.
    pub(crate) fn is_ample(&self, stock: Stock) -> bool {
        self.is_ample[stock]
    }

    pub(crate) fn has_exact_sums(&self, stock: Stock) -> bool {
        self.has_exact_sums[stock]
    }
}
