//! A hash of the state as the language sees it. `docs/save-format.md` defines it.
//!
//! It is a sum with a term for each number that is not 0, so it depends neither on how state is laid
//! out nor on the order of the model's text.

use super::capture::{place, waiting};
use super::portable::Clock;
use super::requests;
use crate::compile::{Compiled, TableLayout};
use crate::graph::{Kind, NodeId};
use crate::hash::{chain, mix};
use crate::state::State;
use crate::world::World;

/// What each of a node's series of numbers is called in the hash. A request is called by its bit.
const AMOUNT: u64 = 0;
const PLACE: [u64; 3] = [5, 6, 7];
const LAST_NUMBER: u64 = 8;
const LAST_SERIAL: u64 = 9;
const SERIAL: u64 = 10;
const NUMBER: u64 = 11;
/// Plus the wait.
const TRANSIT: u64 = 16;

impl World {
    /// A hash of the state that is the same on every platform. Tags, watches, events and
    /// parked state have no part in it, nor has the record of which pools are tuning pools.
    pub fn state_hash(&self) -> u64 {
        let (model, state) = (self.program.compiled(), &self.state);
        let nodes = model.graph.nodes.ids().map(|node| node_terms(model, state, node));
        let flows = model.layout.remainders.entries().filter_map(|(id, &column)| {
            let remainders = state.tables[model.graph.flows[id].table].column(column?);
            Some(terms(model.wiring.flow_keys[id], remainders.iter().copied()))
        });
        let sum = nodes.chain(flows).fold(0, u64::wrapping_add);
        let Clock { step, waves, seed, ordered, .. } = Clock::of(state);
        [step, waves, seed, ordered.into(), state.budget, sum].into_iter().fold(0, chain)
    }
}

fn node_terms(model: &Compiled, state: &State, id: NodeId) -> u64 {
    let (node, columns) = (&model.graph.nodes[id], model.layout.nodes[id]);
    let (rows, mut sum) = (&state.tables[node.table], 0u64);
    for (bit, flag) in requests::waiting(model, id, rows) {
        let bytes = rows.flag_column(flag.column as usize).iter();
        let numbers = bytes.map(|byte| i64::from(byte & flag.mask != 0));
        sum = sum.wrapping_add(terms(chain(node.handle, bit as u64), numbers));
    }
    let mut add = |series, numbers: &[i64]| {
        sum = sum.wrapping_add(terms(chain(node.handle, series), numbers.iter().copied()));
    };
    if node.holds() {
        add(AMOUNT, rows.column(columns.amount));
    }
    if node.kind == Kind::Gate && !node.random {
        PLACE.into_iter().zip(place(columns)).for_each(|(series, column)| add(series, rows.column(column)));
    }
    for wait in 1..node.by {
        add(TRANSIT + u64::from(wait), rows.column(waiting(columns, state.step, node.by, wait)));
    }
    if let Some(instances) = node.instances.map(|table| &state.tables[table]) {
        add(LAST_NUMBER, rows.column(columns.made()));
        add(LAST_SERIAL, &[instances.made as i64]);
        add(SERIAL, instances.column(TableLayout::SERIAL));
        if instances.depth > 1 {
            add(NUMBER, instances.column(TableLayout::NUMBER));
        }
    }
    sum
}

fn terms(key: u64, numbers: impl Iterator<Item = i64>) -> u64 {
    let (mut salt, mut sum) = (key, 0u64);
    for number in numbers {
        salt = salt.wrapping_add(0x9e37_79b9_7f4a_7c15);
        // A product and not a branch, since zeros come at random.
        sum = sum.wrapping_add(mix(salt ^ number as u64) * u64::from(number != 0));
    }
    sum
}
