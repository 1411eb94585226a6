//! Checks that a snapshot holds a state that a step can work on.
//!
//! A snapshot has no checksum, which would cost as much as copying it, so damage to a plain pool's
//! amount or to a tag goes unseen. The tests on whole columns gather sign bits and do not branch,
//! so that they run as vector code.

use super::snapshot::{TableView, View, Word};
use crate::compile::{Compiled, TableLayout};
use crate::eval::CARRY_UNITS;
use crate::graph::{Kind, NodeId, TableId};
use crate::number::Real;

fn require(holds: bool) -> Option<()> {
    holds.then_some(())
}

fn cells(words: &[Word]) -> impl Iterator<Item = i64> {
    words.iter().map(|&word| i64::from_le_bytes(word))
}

pub(super) fn check(model: &Compiled, view: View<'_>) -> Option<()> {
    let (graph, layout) = (&model.graph, &model.layout);
    let mut tables = view.tables(model);
    while let Some((id, table)) = tables.next() {
        for &node in &layout.tables[id].holders {
            check_node(model, table, node)?;
        }
        // Tables come after their parents, and mostly soon after.
        let inner = tables.clone().filter(|&(inner, _)| graph.tables[inner].parent == id);
        for (inner, instances) in inner.take(layout.tables[id].children.len()) {
            check_instances(model, table, inner, instances)?;
        }
        check_flows_and_flags(model, id, table)?;
    }
    Some(())
}

fn check_flows_and_flags(model: &Compiled, id: TableId, table: TableView<'_>) -> Option<()> {
    let layout = &model.layout.tables[id];
    require(layout.remainders.iter().all(|&column| are_within(table.column(column), CARRY_UNITS - 1)))?;
    // The top level's flags are whole bytes, which a step may take for 0 or 1.
    let stray = if id == TableId::TOP { !1 } else { 0 };
    require((0..layout.flag_columns).all(|column| stray == 0 || table.flag_column(column)[0] & stray == 0))?;
    // No action is due between calls.
    let mut due = layout.asking_columns.end..layout.flag_columns;
    require(due.all(|column| table.flag_column(column).iter().fold(0, |bits, byte| bits | byte) == 0))?;
    require(layout.woken.iter().chain(&layout.never_set).all(|flag| {
        table.flag_column(flag.column as usize).iter().fold(0, |bits, byte| bits | byte) & flag.mask == 0
    }))
}

fn check_node(model: &Compiled, table: TableView<'_>, id: NodeId) -> Option<()> {
    let (node, columns) = (&model.graph.nodes[id], model.layout.nodes[id]);
    let within = |column, most| are_within(table.column(column), most);
    require(match node.kind {
        Kind::Gate if !node.random => {
            let [output, given, served] = columns.place();
            within(output, model.wiring.outputs[id].len().saturating_sub(1) as i64)
                && [columns.amount, given, served].into_iter().all(|column| within(column, i64::MAX))
        }
        Kind::Gate | Kind::Delay => within(columns.amount, i64::MAX),
        Kind::Choice => within(columns.amount, node.keys.as_ref().map_or(0, |keys| keys.len() as i64 - 1)),
        Kind::Pool if node.is_real() => {
            let mut words = cells(table.column(columns.amount)).zip(cells(table.column(columns.scale())));
            words.all(|(first, scale)| Real::has_bits((first as u64, scale)))
        }
        _ => true,
    })
}

/// Whether every cell lies from 0 to `most`.
fn are_within(words: &[Word], most: i64) -> bool {
    cells(words).fold(0, |signs, cell| signs | cell | most.wrapping_sub(cell)) >= 0
}

/// Each row of the pool must be followed, in the table of its instances, by as many as its amount.
fn check_instances(model: &Compiled, outer: TableView<'_>, id: TableId, inner: TableView<'_>) -> Option<()> {
    let table = &model.graph.tables[id];
    let (columns, made, mut first) = (model.layout.nodes[table.pool?], inner.made as i64, 0usize);
    let pools = cells(outer.column(columns.amount)).zip(cells(outer.column(columns.made())));
    for (parent, (amount, last_number)) in (0..).zip(pools) {
        let own = first..first.checked_add(usize::try_from(amount).ok()?)?;
        let column = |column| inner.column(column).get(own.clone());
        require(rise_to(column(TableLayout::SERIAL)?, made))?;
        require(match table.depth {
            1 => last_number == made,
            _ => {
                (0..=made).contains(&last_number)
                    && rise_to(column(TableLayout::NUMBER)?, last_number)
                    && cells(column(TableLayout::PARENT)?).all(|cell| cell == parent)
            }
        })?;
        first = own.end;
    }
    require(first == inner.len)
}

/// Whether cells rise strictly, from at least 1 to at most `last`.
fn rise_to(words: &[Word], last: i64) -> bool {
    let (Some(&lowest), Some(&highest)) = (words.first(), words.last()) else { return true };
    let pairs = cells(words).zip(cells(&words[1..]));
    // Unless a cell is negative, which shows too, the difference is negative if they rise.
    let signs = pairs.fold(-1, |signs, (low, high)| signs & low.wrapping_sub(high) & !high);
    signs < 0 && i64::from_le_bytes(lowest) > 0 && i64::from_le_bytes(highest) <= last
}
