//! Which variables SPIN must store, and in what type.
//!
//! SPIN does not restore a `hidden` variable when it backtracks. So one may be hidden only if no
//! choice lies between any two of its uses.

use std::collections::HashMap;
use std::rc::Rc;

use super::{Block, Int, Life, Process, Statement, Variable};

/// The variables that a process uses.
#[derive(Default)]
pub struct Storage {
    pub state: Vec<Rc<Variable>>,
    /// These outlive a choice, and are 0 between steps.
    pub restored: Vec<Rc<Variable>>,
    pub hidden: Vec<Rc<Variable>>,
}

impl Storage {
    pub fn of(process: &Process) -> Self {
        let (mut uses, mut storage) = (Uses::default(), Self::default());
        uses.block(&process.checks);
        uses.int(&process.stops);
        uses.block(&process.step);
        for variable in &process.variables.all {
            let Some(&(first, last)) = uses.stretches.get(&variable.name) else { continue };
            match variable.life {
                Life::State { .. } => storage.state.push(variable.clone()),
                Life::Step if first < last => storage.restored.push(variable.clone()),
                _ => storage.hidden.push(variable.clone()),
            }
        }
        storage
    }
}

#[derive(Default)]
struct Uses {
    /// Counts the stretches of code between choices.
    stretch: u32,
    /// The first and last in which each variable is used.
    stretches: HashMap<String, (u32, u32)>,
}

impl Uses {
    fn block(&mut self, block: &Block) {
        block.0.iter().for_each(|statement| self.statement(statement));
    }

    fn statement(&mut self, statement: &Statement) {
        let branches = u32::from(statement.has_choice());
        self.stretch += branches;
        statement.ints().into_iter().for_each(|int| self.int(int));
        for block in statement.blocks() {
            self.stretch += branches;
            self.block(block);
        }
        self.stretch += branches;
    }

    fn int(&mut self, int: &Int) {
        int.for_each_variable(&mut |variable| {
            self.stretches.entry(variable.name.clone()).or_insert((self.stretch, 0)).1 = self.stretch;
        });
    }
}

impl Variable {
    /// Its declaration, in the smallest type that holds its range.
    pub(super) fn declaration(&self) -> String {
        let (name, (low, high)) = (&self.name, self.range.clone().into_inner());
        let bits = i64::BITS - high.leading_zeros();
        let is_short = i16::try_from(low).is_ok() && i16::try_from(high).is_ok();
        let whole_bytes = match (low, high) {
            (0.., ..=255) => "byte",
            _ if is_short => "short",
            _ => "int",
        };
        let declared = match (self.length, low, bits) {
            (Some(length), ..) => format!("{whole_bytes} {name}[{length}]"),
            (None, 0.., 1) => format!("bit {name}"),
            (None, 0.., 2..=7 | 9..=24) => format!("unsigned {name} : {bits}"),
            (None, ..) => format!("{whole_bytes} {name}"),
        };
        match self.life {
            Life::State { first } if first != 0 => format!("{declared} = {first}"),
            _ => declared,
        }
    }
}
