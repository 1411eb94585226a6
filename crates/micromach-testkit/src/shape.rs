//! What a random model may contain, and how much of it.

use fastrand::Rng;

bitflags::bitflags! {
    /// Parts of the language, beyond pools, sources, drains and constant rates.
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub struct Features: u64 {
        /// `min` other than 0.
        const MIN = 1;
        /// `max` that is not constant.
        const DYNAMIC_MAX = 1 << 1;
        /// `add`.
        const BONUS = 1 << 2;
        /// `|n`.
        const INTERVALS = 1 << 3;
        /// `carry`.
        const CARRY = 1 << 4;
        /// `x%` and `all`.
        const SHARES = 1 << 5;
        /// Dice, `chance` and `roll`.
        const DICE = 1 << 6;
        /// Rates that are linear in values, and `let`s.
        const LINEAR = 1 << 7;
        /// Every operator and function.
        const FORMULAS = 1 << 8;
        /// `active`.
        const ACTIVE = 1 << 9;
        /// Conditions.
        const CONDITIONS = 1 << 10;
        /// Triggers.
        const TRIGGERS = 1 << 11;
        /// Gates.
        const GATES = 1 << 12;
        /// Random gates.
        const RANDOM_GATES = 1 << 13;
        /// Delays.
        const DELAYS = 1 << 14;
        /// Plain converters.
        const CONVERTERS = 1 << 15;
        /// Instant converters.
        const INSTANT = 1 << 16;
        /// `user` and `start` nodes.
        const USERS = 1 << 17;
        /// Declared instances.
        const DECLARED = 1 << 18;
        /// Instance pools.
        const SPAWNED = 1 << 19;
        /// Flows into and out of instance pools, and `self`.
        const TURNOVER = 1 << 20;
        /// `at` that reads `ref`s.
        const COMPUTED_AT = 1 << 21;
        /// Edges from outside to members.
        const OUTSIDE_EDGES = 1 << 22;
        /// `sum`.
        const SUMS = 1 << 23;
        /// Instances inside instances.
        const NESTED = 1 << 24;
        /// Assertions.
        const ASSERTIONS = 1 << 25;
        /// `end`s.
        const ENDS = 1 << 26;
        /// Amounts and rates near 2^31, 2^53 and 2^63.
        const HUGE = 1 << 27;
        /// Instance pools that only the memory budget bounds. Start such a model as a [`Case`](crate::Case) does.
        const TIGHT_BUDGET = 1 << 28;
        /// Loops, and families of pools, labels and declared instances.
        const FAMILIES = 1 << 29;
        /// Choices.
        const CHOICES = 1 << 30;
        /// Lists, and cells that are looked up by key.
        const LOOKUPS = 1 << 31;
        /// `use`, functions, constant intervals, `mod`, `log` and `clamp`.
        const FUNCTIONS = 1 << 32;
        /// `now`.
        const NOW = 1 << 33;
        /// Timers.
        const TIMERS = 1 << 34;
        /// `product`, `least`, `greatest`, and folds that name a row or an instance.
        const FOLDS = 1 << 35;
        /// Real pools.
        const REALS = 1 << 36;
        /// Actions, with every command that the other features give something to work on.
        const ACTIONS = 1 << 37;
        /// Parameters of actions.
        const PARAMETERS = 1 << 38;
    }
}

impl Features {
    /// Nodes, edges and instances: all before [`Self::FAMILIES`].
    pub const CORE: Self = Self::from_bits_truncate(Self::FAMILIES.bits() - 1);
    /// Tables, actions, real pools and what comes with them. A model with these may use files, so start it as a
    /// [`Case`](crate::Case) does.
    pub const GAMES: Self = Self::all().difference(Self::CORE);
}

/// The features and sizes of a random model.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Shape {
    /// What it may use.
    pub features: Features,
    /// The most nodes at the top level.
    pub nodes: u32,
    /// The most nodes in a definition.
    pub members: u32,
    /// The most instances in a top-level pool. Shared pools and their rates grow with it.
    pub instances: u32,
}

impl Shape {
    /// A small model with all of [`Features::CORE`], but with small numbers and the default budget.
    pub const EVERYTHING: Self = Self {
        features: Features::CORE.difference(Features::HUGE.union(Features::TIGHT_BUDGET)),
        nodes: 12,
        members: 7,
        instances: 6,
    };

    /// One economy without instances, of the size of a game's core loop.
    pub const VILLAGE: Self = Self {
        features: Self::EVERYDAY.union(Features::GATES).union(Features::DELAYS),
        nodes: 40,
        members: 0,
        instances: 0,
    };

    /// Many small economies that compete for shared resources and shared room.
    pub const CROWD: Self =
        Self { features: Self::EVERYDAY.union(Features::SPAWNED), nodes: 5, members: 9, instances: 1500 };

    const EVERYDAY: Features = Features::INTERVALS
        .union(Features::SHARES)
        .union(Features::LINEAR)
        .union(Features::CONDITIONS)
        .union(Features::TRIGGERS)
        .union(Features::CONVERTERS);

    /// The same with these features too.
    pub fn with(self, features: Features) -> Self {
        Self { features: self.features | features, ..self }
    }

    /// The same without these features.
    pub fn without(self, features: Features) -> Self {
        Self { features: self.features - features, ..self }
    }

    /// The same with each of these features added, with a probability that the seed picks. A model
    /// that lacks most features takes paths that one with all of them never does.
    pub fn with_some(self, features: Features, seed: u64) -> Self {
        let mut rng = Rng::with_seed(!seed);
        let percent = rng.u32(5..90);
        let rare = Features::HUGE | Features::TIGHT_BUDGET | Features::ENDS;
        let kept = |feature: &Features| rng.u32(..if rare.contains(*feature) { 250 } else { 100 }) < percent;
        self.with(features.iter().filter(kept).collect())
    }

    /// A small model with some of [`Features::CORE`].
    pub fn varied(seed: u64) -> Self {
        let features = if seed.is_multiple_of(3) { Features::empty() } else { Features::SPAWNED };
        Self { features, ..Self::EVERYTHING }.with_some(Features::CORE, seed)
    }

    /// A small model with some of all the features, and mostly with actions.
    pub fn game(seed: u64) -> Self {
        let sure = if seed % 4 == 3 { Features::REALS } else { Features::ACTIONS };
        Self::varied(seed).with(sure).with_some(Features::GAMES, seed ^ 0x6761_6d65)
    }

    pub(crate) fn has(self, features: Features) -> bool {
        self.features.contains(features)
    }
}
