//! What a delay holds back, as the words of a snapshot.
//!
//! The rows follow one another, and each ends once its unripe amount is made up. A positive word is the
//! batch with the next wait, and a negative one skips so many waits. Zeros fill the rest.

use super::snapshot::{TableView, Word};
use crate::compile::{Compiled, is_long_delay};
use crate::graph::NodeId;
use crate::state::{Batch, Row, State};

/// How many words a delay gets. A short one always gets the most that it can need, so that a game can keep its buffers.
pub(super) fn word_count(model: &Compiled, state: &State, delay: NodeId) -> usize {
    let node = &model.graph.nodes[delay];
    match is_long_delay(node) {
        true => 2 * state.batch_count(model, delay),
        false => state.tables[node.table].len as usize * (node.by as usize - 1),
    }
}

pub(super) fn write(model: &Compiled, state: &State, delay: NodeId, words: &mut [Word]) {
    let mut end = 0;
    let mut put = |word: i64| {
        words[end] = word.to_le_bytes();
        end += 1;
    };
    for row in state.rows(model.graph.nodes[delay].table) {
        let mut next = 1;
        for Batch { wait, amount } in state.batches(model, delay, row) {
            if wait > next {
                put(-i64::from(wait - next));
            }
            put(amount);
            next = wait + 1;
        }
    }
    words[end..].fill([0; 8]);
}

/// Hands each batch to `take`. It gives `None` if the words do not agree with the table.
pub(super) fn read(
    model: &Compiled,
    delay: NodeId,
    table: TableView<'_>,
    words: &[Word],
    mut take: impl FnMut(Row, Batch),
) -> Option<()> {
    let (node, columns) = (&model.graph.nodes[delay], model.layout.nodes[delay]);
    let mut words = words.iter().map(|&word| i64::from_le_bytes(word));
    for (index, (&unripe, &amount)) in
        (0..).zip(table.column(columns.unripe()).iter().zip(table.column(columns.amount)))
    {
        let (mut rest, mut wait) = (i64::from_le_bytes(unripe), 1u32);
        if !(0..=i64::from_le_bytes(amount)).contains(&rest) {
            return None;
        }
        while rest > 0 {
            match words.next()? {
                skip if skip < 0 => wait = wait.checked_add(skip.unsigned_abs().try_into().ok()?)?,
                amount @ 1.. if amount <= rest && wait < node.by => {
                    take(Row { table: node.table, index }, Batch { wait, amount });
                    (rest, wait) = (rest - amount, wait + 1);
                }
                _ => return None,
            }
        }
    }
    Some(())
}
