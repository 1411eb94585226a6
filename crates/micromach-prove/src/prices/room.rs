//! Which stocks can run out of room, or lose something to rounding.
//!
//! Every pool is full at 2^63, and a real one stops counting small amounts long before it is large. A price list
//! disregards both where they are so far off that only a play of over a million moves could come near.

use micromach::tooling::graph::Kind;

use crate::economy::Economy;
use crate::linear::{Case, Form, from_f64, to_f64};
use crate::reader::Move;
use crate::stock::Stock;

/// A pool has room enough if so many moves cannot take it beyond [`SMALL_AMOUNT`].
const MANY_MOVES: f64 = (1u64 << 20) as f64;
const SMALL_AMOUNT: f64 = (1u64 << 62) as f64;
/// How long a chain of pools is followed, in which each grows by what the one before holds.
const LONGEST_CHAIN: usize = 3;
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
        let little = (SMALL_AMOUNT - held.sum::<f64>()) / MANY_MOVES;
        let mut makes_little = little >= 0.0;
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
            makes_little = makes_little && highest(&step.case, &made) <= little;
        }
        let within_reach = (!makes_little).then(|| within_reach(economy, &first, &gains));
        let (mut is_ample, mut has_exact_sums) = (vec![true; survey.stocks()], vec![true; survey.stocks()]);
        for (stock, node) in nodes.iter().enumerate() {
            let stays_small =
                node.is_real() || within_reach.as_ref().is_none_or(|most| most[stock] <= SMALL_AMOUNT);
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

/// For each node, an amount that it does not exceed within [`MANY_MOVES`]. No move adds more to it than its `gains`.
fn within_reach(economy: &Economy<'_>, first: &impl Fn(Stock) -> f64, gains: &[f64]) -> Vec<f64> {
    let after = |stock: Stock, gain: f64| first(stock) + MANY_MOVES * gain;
    let mut most: Vec<_> = gains.iter().enumerate().map(|(stock, &gain)| after(stock, gain)).collect();
    for _ in 0..LONGEST_CHAIN {
        for stock in 0..most.len() {
            if most[stock] > SMALL_AMOUNT {
                let moves = economy.writers[stock].iter().flat_map(|&mover| &economy.movers[mover].moves);
                most[stock] = after(stock, moves.map(|step| gain(step, stock, &most)).fold(0.0, f64::max));
            }
        }
    }
    most
}

/// The most that a move adds to a stock while none has more than `most`.
fn gain(step: &Move, stock: Stock, most: &[f64]) -> f64 {
    let Some(change) = step.changes.get(&stock) else { return 0.0 };
    let mut case = step.case.clone();
    for (&read, &symbol) in &step.before {
        from_f64(most[read])
            .into_iter()
            .for_each(|most| case.relate(&Form::symbol(symbol), &Form::number(most)));
    }
    highest(&case, change)
}

fn highest(case: &Case, form: &Form) -> f64 {
    case.greatest(form).as_ref().map_or(f64::INFINITY, to_f64)
}
