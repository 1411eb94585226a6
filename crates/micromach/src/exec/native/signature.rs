//! Hashes of all that native code takes for granted, beyond the model's fingerprint.

use super::INTERFACE;
use crate::compile::Compiled;
use crate::exec::storage::Home;
use crate::exec::{Code, Routine};
use crate::hash::{PathHash, chain};
use crate::{SIMULATION_VERSION, VERSION};

/// It tells this library from others.
pub const fn version() -> u64 {
    const { chain(PathHash::EMPTY.then(VERSION).then(INTERFACE).handle(), SIMULATION_VERSION as u64) }
}

/// It covers every index that native code has, as it checks none. It is the same on every platform, and never 0.
pub fn signature(model: &Compiled, code: &Code) -> u64 {
    let mut hash = 0;
    let mut add = |word: usize| hash = chain(hash, word as u64);
    for (table, &[words, truths]) in model.layout.tables.iter().zip(&code.needs.columns) {
        [table.columns, table.flag_columns, words as usize, truths as usize].into_iter().for_each(&mut add);
    }
    model.layout.nodes.iter().for_each(|columns| add(columns.amount));
    model.graph.actions.iter().for_each(|action| add(action.command_count()));
    [model.graph.locals.len(), code.actions.memo_entries, code.actions.lull_words, code.needs.memo_words]
        .into_iter()
        .for_each(&mut add);
    code.routines.iter().for_each(|routine| describe(routine, &mut add));
    hash | 1
}

fn describe(routine: &Routine, add: &mut impl FnMut(usize)) {
    add(routine.ir.values.len());
    for region in &routine.ir.regions {
        add(region.table.0 as usize);
        for &inst in &region.insts {
            add(inst.0 as usize);
            routine.ir.accesses(&routine.ir.insts[inst].op, |value, access| {
                [value.0 as usize, access as usize].into_iter().for_each(&mut *add);
            });
        }
    }
    for &home in &routine.homes {
        add(match home {
            Home::Register => 0,
            Home::Flag(flag) => flag.column as usize,
            Home::Column(column) | Home::Words(column) | Home::Truths(column) => column as usize,
        });
    }
}
