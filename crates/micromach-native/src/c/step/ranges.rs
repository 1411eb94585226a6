//! The ranges in which the top level's amounts stay, by which the compiler can drop most checks.
//!
//! No flow takes an amount below its `min` or above its `max`, but a reload can leave one there. So a function first
//! checks the cells that it loads, all at once, and leaves a state that is outside these ranges to the interpreter.

use std::collections::BTreeMap;

use micromach::tooling::graph::{Kind, TableId};
use micromach::tooling::model::Compiled;

use crate::c::body::{Body, put};

/// A small amount has so many bits, which leaves room for sums and for products with large constants.
const SMALL_BITS: u32 = 31;

/// For each column that is never below 0, how many bits it needs.
pub struct Ranges(BTreeMap<u32, u32>);

impl Ranges {
    pub fn new(model: &Compiled) -> Self {
        let (graph, mut bits) = (&model.graph, BTreeMap::new());
        for &id in &model.layout.tables[TableId::TOP].holders {
            let (node, columns) = (&graph.nodes[id], model.layout.nodes[id]);
            if node.is_real() || node.min < 0 || graph.exprs.whole(node.at).is_none_or(|at| at < 0) {
                continue;
            }
            let is_small =
                node.max.and_then(|max| graph.exprs.whole(max)).is_some_and(|max| max >> SMALL_BITS == 0);
            bits.insert(columns.amount as u32, if is_small { SMALL_BITS } else { 63 });
            if node.kind == Kind::Gate && !node.random {
                bits.insert(columns.given() as u32, 63);
            }
        }
        Self(bits)
    }

    /// Has the function end unless these columns are in their ranges.
    pub fn check(&self, body: &mut Body, columns: impl Iterator<Item = u32> + Clone) {
        for width in [SMALL_BITS, 63] {
            let cells = columns.clone().filter(|column| self.0.get(column) == Some(&width));
            let cells: Vec<_> = cells.map(|column| format!("cells[{column}]")).collect();
            for cells in cells.chunks(32) {
                put!(
                    body,
                    "if (RARELY((uint64_t)({}) >> {width} != 0)) return OUT_OF_RANGE;",
                    cells.join(" | ")
                );
            }
        }
    }

    /// Tells the compiler that a variable holds an amount of this column.
    pub fn assume(&self, body: &mut Body, variable: impl std::fmt::Display, column: u32) {
        self.0.get(&column).inspect(|bits| {
            put!(body, "ASSUME({variable} >= 0 && {variable} <= {:#x});", (1u64 << *bits) - 1)
        });
    }
}
