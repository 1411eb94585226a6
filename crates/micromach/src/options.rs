//! What a game chooses when it starts a world.

/// How a world settles competition for resources and room.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Policy {
    /// By lot.
    #[default]
    Fair,
    /// By the order of the text, and older instances first.
    Ordered,
}

/// How to start a world.
///
/// ```
/// # use micromach::{Options, Policy};
/// let options = Options::default().seed(7).policy(Policy::Ordered);
/// # assert_eq!(options.seed, 7);
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Options {
    /// What all randomness depends on. The default is 0.
    pub seed: u64,
    /// The default is [`Policy::Fair`].
    pub policy: Policy,
    /// The most that the state may take, in bytes that are counted alike on every platform. The default is 1 GiB.
    pub memory_budget: u64,
    /// How many events may wait to be polled. The default is 1,024.
    pub event_capacity: usize,
}

impl Default for Options {
    fn default() -> Self {
        Self { seed: 0, policy: Policy::Fair, memory_budget: 1 << 30, event_capacity: 1024 }
    }
}

impl Options {
    /// The same with another seed.
    pub fn seed(self, seed: u64) -> Self {
        Self { seed, ..self }
    }

    /// The same with another policy.
    pub fn policy(self, policy: Policy) -> Self {
        Self { policy, ..self }
    }

    /// The same with another memory budget.
    pub fn memory_budget(self, memory_budget: u64) -> Self {
        Self { memory_budget, ..self }
    }

    /// The same with another event capacity.
    pub fn event_capacity(self, event_capacity: usize) -> Self {
        Self { event_capacity, ..self }
    }
}
