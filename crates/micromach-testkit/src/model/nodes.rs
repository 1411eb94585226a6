//! Declarations of nodes and `let`s.

use super::{Kind, Name, Scope, Writer};
use crate::Features;

/// Each kind with its prefix, the feature that it needs, and its weight.
const KINDS: [(Kind, &str, Features, usize); 8] = [
    (Kind::Pool, "p", Features::empty(), 6),
    (Kind::Source, "s", Features::empty(), 2),
    (Kind::Drain, "d", Features::empty(), 2),
    (Kind::Gate, "g", Features::GATES, 3),
    (Kind::Converter, "c", Features::CONVERTERS, 3),
    (Kind::Instant, "i", Features::INSTANT, 2),
    (Kind::Delay, "w", Features::DELAYS, 2),
    (Kind::Let, "x", Features::LINEAR, 1),
];

impl Writer {
    pub(super) fn declare_nodes(&mut self, scope: &mut Scope, most: u32) {
        let allowed = KINDS.iter().filter(|kind| self.has(kind.2));
        let kinds: Vec<_> = allowed.flat_map(|kind| std::iter::repeat_n(kind, kind.3)).collect();
        let needed: &[usize] = if scope.depth == 0 { &[0, 0, 1, 2] } else { &[0] };
        let count = (self.rng.u32(most / 2..=most) as usize).max(needed.len());
        for index in 0..count {
            let &(kind, prefix, ..) = needed.get(index).map_or_else(|| self.one_of(&kinds), |&it| &KINDS[it]);
            let name = self.new_name(prefix, kind);
            self.declare(scope, name);
        }
        self.declare_families_and_choices(scope);
    }

    pub(super) fn declare(&mut self, scope: &mut Scope, mut name: Name) {
        // A scope's first pool is whole, so that any `ref` can be bound.
        let is_first = scope.names.iter().all(|other| other.is_ref);
        name.may_be_real = name.kind == Kind::Pool && !is_first && self.sometimes(Features::REALS, 50);
        let path = &name.path;
        let statement = match name.kind {
            Kind::Pool if name.may_be_real => {
                format!("{}real pool {path}{}", self.pool_modifiers(), self.real_options(scope))
            }
            Kind::Pool if self.sometimes(Features::TIMERS, 25) => {
                format!("timer {path} at {}", self.rng.u32(0..12))
            }
            Kind::Let => format!("let {path} = {}", self.formula(scope, "")),
            Kind::Pool | Kind::InstancePool => {
                format!("{}pool {path}{}", self.pool_modifiers(), self.pool_options(scope))
            }
            Kind::Source => format!("{}{}source {path}", self.when(80), self.one_of(&["", "any ", "any "])),
            Kind::Drain => format!("{}{}drain {path}", self.when(75), self.one_of(&["", "", "all "])),
            Kind::Gate => {
                let random = if self.sometimes(Features::RANDOM_GATES, 40) { "random " } else { "" };
                format!("{}{}{random}gate {path}", self.when(70), self.one_of(&["", "", "all "]))
            }
            Kind::Converter => format!("{}converter {path}", self.when(80)),
            Kind::Instant => format!("{}instant converter {path}", self.when(75)),
            Kind::Delay => format!("{}delay {path} by {}", self.when(60), self.one_of(&[1, 2, 2, 3, 4, 7])),
        };
        scope.write(&statement);
        scope.names.push(name);
    }

    fn when(&mut self, auto_percent: u32) -> &'static str {
        if self.sometimes(Features::USERS, 22) {
            self.one_of(&["user ", "user ", "user ", "start "])
        } else if self.percent(auto_percent) {
            "auto "
        } else {
            ""
        }
    }

    pub(super) fn pool_modifiers(&mut self) -> String {
        [self.when(40), self.one_of(&["", "", "push "]), self.one_of(&["", "", "", "all "])].concat()
    }

    fn pool_options(&mut self, scope: &Scope) -> String {
        let mut at = self.one_of(&[0, 0, 1, 3, 8, 20, 30]) * scope.scale;
        if self.sometimes(Features::HUGE, 30) {
            at = self.huge();
        }
        let mut options = format!(" at {at}");
        if scope.is_spawned
            && self.sometimes(Features::COMPUTED_AT, 40)
            && let Some(outer) = self.pick(scope, |name| name.is_ref)
        {
            let mut amount = format!("{} + {} / {}", self.rng.i32(0..10), outer.path, self.rng.i32(1..9));
            if outer.kind == Kind::Let {
                // It may be a constant, and a constant `at` out of bounds is an error. The first `ref` is a pool.
                amount += &format!(" + {} / 9", scope.names[0].path);
            }
            options = format!(" at ({amount})");
        }
        if self.sometimes(Features::MIN, 30) {
            let min = if self.sometimes(Features::HUGE, 25) { -self.huge() } else { self.rng.i64(-6..4) };
            options += &format!(" min {}", min.min(at));
        }
        let max = at.saturating_add(self.rng.i64(1..25) * scope.scale);
        if self.sometimes(Features::DYNAMIC_MAX, 30) {
            if let Some(other) = self.pick(scope, |name| name.kind == Kind::Pool && name.table.is_empty()) {
                options += &format!(" max ({} + {} / {})", max / 2, other.path, self.rng.i32(1..4));
            }
        } else if self.percent(55) {
            options += &format!(" max {max}");
        }
        if self.sometimes(Features::BONUS, 25) {
            options += &format!(" add ({})", self.formula(scope, ""));
        }
        options
    }

    fn real_options(&mut self, scope: &Scope) -> String {
        if self.sometimes(Features::HUGE, 30) {
            return format!(" at {}", self.one_of(&["1e400", "1e20", "9.3e18", "1.1e77", "1e-400"]));
        }
        if self.percent(50) {
            return self.pool_options(scope);
        }
        let at = self.one_of(&["0", "0.3", "0.5", "6.1"]);
        format!(
            " at {at}{}{}",
            self.one_of(&["", "", " min 0.2", " min -1.5"]),
            self.one_of(&["", " max 6.1", " max 7.3"])
        )
    }

    /// An amount at which 32-bit, binary64 or 64-bit arithmetic is about to go wrong.
    pub(super) fn huge(&mut self) -> i64 {
        let edge =
            self.one_of(&[1 << 15, 1 << 24, 1 << 30, 1 << 31, 1 << 31, 1 << 32, 1 << 53, 1 << 62, i64::MAX]);
        edge.saturating_add(self.rng.i64(-40..8))
    }
}
