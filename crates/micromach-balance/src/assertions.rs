//! Which assertions are false. They are read from the state, because a full queue drops events.

use micromach::tooling::{model, reading};
use micromach::{Instance, World};

/// An assertion that is false.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Violation {
    /// Its place among [`Program::assertions`](micromach::Program::assertions).
    pub index: usize,
    /// The oldest spawned instance in which it is false.
    pub instance: Option<Instance>,
    /// In how many instances it is false; 1 outside spawned instances.
    pub count: usize,
}

/// Calls `found` with each assertion that is false now, in the order of the text.
pub fn violations(world: &World, mut found: impl FnMut(Violation)) {
    let (graph, state) = (&model::compiled(world.program()).graph, reading::state(world));
    for (index, assertion) in graph.assertions.iter().enumerate() {
        let violation = reading::eval(world, |eval| {
            let mut rows = state.rows(assertion.table).filter(|&row| !eval.is_true(assertion.test, row).0);
            rows.next().map(|row| Violation { index, instance: state.instance(row), count: 1 + rows.count() })
        });
        violation.map(&mut found);
    }
}
