//! Expressions. Each is evaluated in a table, and reads only what that table sees.

use super::{Kind, Scope, Writer};
use crate::Features;

impl Writer {
    pub(super) fn value(&mut self, scope: &Scope, table: &str) -> String {
        if self.sometimes(Features::SUMS, 15)
            && let Some(sum) = self.sum(scope)
        {
            return sum;
        }
        if self.sometimes(Features::FOLDS, 12)
            && let Some(fold) = self.fold(scope)
        {
            return fold;
        }
        if self.sometimes(Features::CHOICES, 12)
            && let Some(chosen) = self.chosen(scope)
        {
            return chosen;
        }
        if self.sometimes(Features::NOW, 8) {
            return self.one_of(&["now", "(now / 4)", "mod(now, 3)"]).into();
        }
        // The instance's own members make rates differ from one instance to the next.
        let own = self.percent(65);
        let name = self.pick(scope, |name| {
            name.has_value() && name.is_seen_from(table) && (!own || (name.table == table && !name.is_ref))
        });
        let value = name.map_or_else(|| "2".into(), |name| name.path);
        if self.sometimes(Features::LOOKUPS, 15) {
            self.lookup(&value)
        } else if self.sometimes(Features::FUNCTIONS, 15) {
            let calls =
                ["price(2, #)", "gap(#, 4)", "mod(#, 3)", "mod(7, #)", "log(#, 2)", "clamp(#, 1, 4.5)"];
            self.one_of(&calls).replace('#', &value)
        } else {
            value
        }
    }

    fn fold(&mut self, scope: &Scope) -> Option<String> {
        let fold = self.one_of(&["sum", "product", "least", "greatest"]);
        if let Some(family) = self.any_of(&scope.families).filter(|_| self.percent(40)) {
            return Some(format!(
                "{fold}({} : {}[j] / {})",
                family.header("j"),
                family.path,
                family.cell("j")
            ));
        }
        let member = self.pick(scope, |name| name.has_value() && !name.table.is_empty())?;
        let pool = scope
            .names
            .iter()
            .find(|pool| pool.table.is_empty() && member.table == format!("{}.", pool.path));
        Some(match pool.filter(|_| self.percent(50)) {
            Some(pool) => {
                let own = member.path.replacen(&member.table, "m.", 1);
                format!("{fold}(m in {} if {own} < {} : {own})", pool.path, self.rng.u32(2..9))
            }
            None => format!("{fold}(min({}, 3))", member.path),
        })
    }

    pub(super) fn sum(&mut self, scope: &Scope) -> Option<String> {
        let member = self.pick(scope, |name| name.has_value() && !name.table.is_empty())?;
        let other = self.pick(scope, |name| name.has_value() && name.is_seen_from(&member.table))?;
        let (member, other) = (member.path, other.path);
        Some(match self.rng.u32(..5) {
            0 => format!("sum({member} > {})", self.rng.u32(..9)),
            1 => format!("sum({member} / 3 + {other})"),
            2 => format!("sum(min({member}, {other}))"),
            _ => format!("sum({member})"),
        })
    }

    pub(super) fn rate(&mut self, scope: &Scope, table: &str) -> String {
        let scale = if table.is_empty() { scope.scale } else { 1 };
        if self.sometimes(Features::HUGE, 12) {
            self.huge().to_string()
        } else if self.sometimes(Features::DICE, 18) {
            self.dice(scope, table)
        } else if self.sometimes(Features::ACTIVE, 8) {
            format!("{} * ({})", 3 * scale, self.active(scope, table, u32::MAX))
        } else if self.sometimes(Features::LINEAR, 30) || self.sometimes(Features::FORMULAS, 10) {
            let formula = self.formula(scope, table);
            if self.percent(25) { format!("min({formula}, {})", 9 * scale) } else { formula }
        } else {
            (self.one_of(&[0, 1, 1, 1, 1, 2, 2, 2, 3, 3, 4, 6, 9]) * scale).to_string()
        }
    }

    fn dice(&mut self, scope: &Scope, table: &str) -> String {
        let value = self.value(scope, table);
        match self.rng.u32(..8) {
            0 => format!("{} dice", self.rng.u32(1..7)),
            1 => format!("chance({}) * 3", self.one_of(&["0.5", "10%", "0.9"])),
            2 => format!("chance({value} / 20)"),
            3 => format!("roll({}, {})", self.rng.u32(1..4), self.rng.u32(2..7)),
            4 => format!("roll(min({value}, 4), 3)"),
            5 => format!("if({value} > 5, 1..3, 0..1) + (-1..1)"),
            _ => format!("{}..{}", self.rng.u32(0..3), self.rng.u32(3..8)),
        }
    }

    pub(super) fn formula(&mut self, scope: &Scope, table: &str) -> String {
        if self.sometimes(Features::FORMULAS, 60) {
            return self.tree(scope, table, 2);
        }
        let (a, b) = (self.value(scope, table), self.value(scope, table));
        let (small, divisor) = (self.rng.u32(1..6), self.one_of(&[2, 3, 4, 5, 8, 10, 40]));
        match self.rng.u32(..8) {
            0 => format!("{a} * {}", self.one_of(&["0.1", "0.29", "0.6", "1.1", "2"])),
            1 => format!("({a} + {b}) / {divisor} + {small}"),
            2 => format!("{} - {a} / {divisor}", small * 3),
            3 => format!("{a} / {divisor} - {b} / 7"),
            4 => format!("{small} + {a}"),
            _ => format!("{small} + {a} / {divisor}"),
        }
    }

    fn tree(&mut self, scope: &Scope, table: &str, depth: u32) -> String {
        if depth == 0 || (depth == 1 && self.percent(50)) {
            return match self.percent(70) {
                true => self.value(scope, table),
                false => self.one_of(&["1", "2", "3", "7", "0.5", "1.15", "(-2)", "(30%)"]).into(),
            };
        }
        let [a, b, c] = [(); 3].map(|()| self.tree(scope, table, depth - 1));
        match self.rng.u32(..16) {
            0 | 1 => format!("({a} {} {b})", self.one_of(&["+", "-"])),
            2 => format!("({a} * {b} / 9)"),
            3 | 4 => format!("({a} / {b})"),
            5 | 6 => format!("{}({a}, {b})", self.one_of(&["min", "max"])),
            7 | 8 => format!("if({a} {} {b}, {c}, 1)", self.comparison()),
            9 => format!("({a} ^ {} / 4)", self.one_of(&["2", "2", "3", "0.5", "-1"])),
            10 => format!("ceil(2 * 1.15 ^ min({a}, 40))"),
            11 => format!("{}({a})", self.one_of(&["sqrt", "ln"])),
            12 | 13 => format!("{}({a} / 2 - {b})", self.one_of(&["abs", "floor", "ceil", "round"])),
            14 => format!("({a} {} {b})", self.comparison()),
            _ => format!("({a} {} !{b})", self.one_of(&["&&", "||"])),
        }
    }

    fn comparison(&mut self) -> &'static str {
        self.one_of(&["<", "<", ">", ">", "<=", ">=", "==", "!="])
    }

    /// Something true or false, which asks only whether nodes below `rank` are active.
    pub(super) fn test(&mut self, scope: &Scope, table: &str, rank: u32) -> String {
        let test = if self.sometimes(Features::ACTIVE, 35) {
            format!("{}{}", self.one_of(&["", "!"]), self.active(scope, table, rank))
        } else if self.percent(50) {
            format!("{} {} {}", self.value(scope, table), self.comparison(), self.value(scope, table))
        } else {
            format!(
                "{} {} {}",
                self.formula(scope, table),
                self.comparison(),
                self.rng.i64(0..9) * scope.scale
            )
        };
        if !self.percent(25) {
            return test;
        }
        format!("{test} {} {}", self.one_of(&["&&", "||"]), self.test(scope, table, rank))
    }

    fn active(&mut self, scope: &Scope, table: &str, rank: u32) -> String {
        // Pools are left out, as a condition on a `ref` may point to any of them.
        let node = self.pick(scope, |name| {
            !matches!(name.kind, Kind::Let | Kind::Pool) && name.rank < rank && name.is_seen_from(table)
        });
        node.map_or_else(|| "true".into(), |node| format!("active {}", node.path))
    }
}
