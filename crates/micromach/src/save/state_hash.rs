//! A hash of the state as the language sees it. `docs/save-format.md` defines it.
//!
//! It is a sum with a term for each number that is not 0, so it depends neither on how state is laid
//! out nor on the order of the model's text.

use super::portable::Clock;
use super::requests;
use crate::compile::{Compiled, TableLayout};
use crate::graph::{Kind, NodeId};
use crate::hash::{PathHash, chain, mix};
use crate::state::{Batch, State};

/// What each of a node's series of numbers is called in the hash. A request is called by its bit.
const AMOUNT: u64 = 0;
const PLACE: [u64; 3] = [5, 6, 7];
const LAST_NUMBER: u64 = 8;
const LAST_SERIAL: u64 = 9;
const SERIAL: u64 = 10;
const NUMBER: u64 = 11;
const SCALE: u64 = 12;
const KEY: u64 = 13;
const SUCCESSES: u64 = 14;
/// Plus the wait.
const TRANSIT: u64 = 16;
/// What sets each number of a series apart from the one before it.
const SALT_STEP: u64 = 0x9e37_79b9_7f4a_7c15;

pub(crate) fn state_hash(model: &Compiled, state: &State) -> u64 {
    let nodes = model.graph.nodes.entries().filter(|(_, node)| !node.is_meter());
    let nodes = nodes.map(|(id, _)| node_terms(model, state, id));
    let flows = model.layout.remainders.entries().filter_map(|(id, &column)| {
        let remainders = state.tables[model.graph.flows[id].table].column(column?);
        Some(terms(model.wiring.flow_keys[id], remainders.iter().copied()))
    });
    let sum = nodes.chain(flows).fold(0, u64::wrapping_add);
    let Clock { step, waves, seed, ordered, .. } = Clock::of(state);
    [step, waves, seed, ordered.into(), state.budget, sum].into_iter().fold(0, chain)
}

fn node_terms(model: &Compiled, state: &State, id: NodeId) -> u64 {
    let (node, columns) = (&model.graph.nodes[id], model.layout.nodes[id]);
    let (rows, mut sum) = (&state.tables[node.table], 0u64);
    for (bit, flag) in requests::waiting(model, id, rows) {
        let bytes = rows.flag_column(flag.column as usize).iter();
        let numbers = bytes.map(|byte| i64::from(byte & flag.mask != 0));
        sum = sum.wrapping_add(terms(chain(node.handle, bit as u64), numbers));
    }
    // A key stays the same wherever its row stands.
    if let Some(keys) = &node.keys {
        let places = rows.column(columns.amount).iter();
        let hashes = places.map(|&place| PathHash::EMPTY.then(&keys[place as usize]).handle() as i64);
        return terms(chain(node.handle, KEY), hashes);
    }
    let mut add = |series, numbers: &[i64]| {
        sum = sum.wrapping_add(terms(chain(node.handle, series), numbers.iter().copied()));
    };
    if node.holds() {
        add(AMOUNT, rows.column(columns.amount));
    }
    if node.is_real() {
        add(SCALE, rows.column(columns.scale()));
    }
    if node.kind == Kind::Action {
        add(SUCCESSES, rows.column(columns.successes()));
    }
    if node.kind == Kind::Gate && !node.random {
        PLACE.into_iter().zip(columns.place()).for_each(|(series, column)| add(series, rows.column(column)));
    }
    if let Some(instances) = node.instances.map(|table| &state.tables[table]) {
        add(LAST_NUMBER, rows.column(columns.made()));
        add(LAST_SERIAL, &[instances.made as i64]);
        add(SERIAL, instances.column(TableLayout::SERIAL));
        if instances.depth > 1 {
            add(NUMBER, instances.column(TableLayout::NUMBER));
        }
    }
    for row in state.rows(node.table).take_while(|_| node.by > 1) {
        for Batch { wait, amount } in state.batches(model, id, row) {
            let key = chain(node.handle, TRANSIT + u64::from(wait));
            sum = sum.wrapping_add(terms(
                key.wrapping_add(SALT_STEP.wrapping_mul(row.index.into())),
                [amount].into_iter(),
            ));
        }
    }
    sum
}

fn terms(key: u64, numbers: impl Iterator<Item = i64>) -> u64 {
    let (mut salt, mut sum) = (key, 0u64);
    for number in numbers {
        salt = salt.wrapping_add(SALT_STEP);
        // A product and not a branch, since zeros come at random.
        sum = sum.wrapping_add(mix(salt ^ number as u64) * u64::from(number != 0));
    }
    sum
}
