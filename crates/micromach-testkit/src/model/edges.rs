//! Flows, conditions and triggers.

use super::{Kind, Name, Scope, Writer};
use crate::Features;

impl Writer {
    /// Gives every node something to take and somewhere to put it.
    pub(super) fn connect(&mut self, scope: &mut Scope) {
        let mut edges = Vec::new();
        for name in scope.names.iter().filter(|name| name.kind != Kind::Let) {
            if name.is_member && !self.sometimes(Features::OUTSIDE_EDGES, 20) {
                continue;
            }
            let (inputs, outputs) = match name.kind {
                _ if name.is_member => (self.rng.u32(0..=1), self.rng.u32(0..=1)),
                Kind::Gate => (self.rng.u32(1..=2), self.one_of(&[0, 1, 2, 2, 2, 3, 3, 4])),
                Kind::Pool => (self.rng.u32(0..=1), self.rng.u32(0..=1)),
                _ => (self.one_of(&[1, 1, 2]), self.one_of(&[1, 1, 2])),
            };
            edges.extend((0..inputs).filter_map(|_| self.flow_at(scope, name, false)));
            edges.extend((0..outputs).filter_map(|_| self.flow_at(scope, name, true)));
            while self.sometimes(Features::CONDITIONS, 22) {
                edges.extend(self.condition(scope, name));
            }
            while self.sometimes(Features::TRIGGERS, 22) {
                let origin = self.neighbour(scope, name, |origin| origin.kind != Kind::Let);
                edges.extend(origin.map(|origin| format!("{} .*.> {}", origin.path, name.path)));
            }
        }
        if scope.is_spawned && self.sometimes(Features::DICE, 60) {
            edges.extend(self.head_start(scope));
        }
        for index in 0..edges.len() {
            edges.swap(index, self.rng.u32(..=index as u32) as usize);
        }
        edges.iter().for_each(|edge| scope.write(edge));
    }

    /// Makes instances differ from their first step on.
    fn head_start(&mut self, scope: &Scope) -> Option<String> {
        let pool = self.pick(scope, |name| name.kind == Kind::Pool && !name.is_ref && !name.is_member)?;
        Some(format!("start any source luck  luck -0..20-> {}", pool.path))
    }

    fn neighbour(&mut self, scope: &Scope, name: &Name, fits: impl Fn(&Name) -> bool) -> Option<Name> {
        let members = self.sometimes(Features::OUTSIDE_EDGES, 25);
        self.pick(scope, |other| {
            (members || !other.is_member) && name.table_with(other).is_some() && fits(other)
        })
    }

    fn flow_at(&mut self, scope: &Scope, name: &Name, leaves: bool) -> Option<String> {
        let (turnover, only_pools) = (self.has(Features::TURNOVER), self.percent(65));
        let is_barred = |end: &Name| end.kind == Kind::InstancePool && !turnover;
        let other = self.neighbour(scope, name, |other| {
            let (origin, target) = if leaves { (name, other) } else { (other, name) };
            let is_likely = !only_pools || (other.kind == Kind::Pool && other.path != name.path);
            is_likely && !is_barred(origin) && !is_barred(target) && can_flow(origin, target)
        })?;
        let (origin, target) = if leaves { (name, &other) } else { (&other, name) };
        let table = origin.table_with(target)?;
        let is_whole = |end: &Name| !end.may_be_real && (end.has_value() || end.kind == Kind::Gate);
        let may_be_real =
            (origin.may_be_real || target.may_be_real) && !is_whole(origin) && !is_whole(target);
        let may_carry = !may_be_real
            && origin.kind != Kind::Gate
            && !matches!(target.kind, Kind::Converter | Kind::Instant);
        let rate = if may_be_real && self.percent(40) {
            self.one_of(&["0.1", "0.1", "0.7", "1 / 3", "2.5"]).into()
        } else if may_carry && self.sometimes(Features::CARRY, 20) {
            format!("carry ({}) / {}", self.rate(scope, table), self.one_of(&[2, 3, 7, 10, 11]))
        } else {
            self.whole_rate(scope, origin, table)
        };
        let interval = match self.sometimes(Features::INTERVALS, 16) {
            true if self.sometimes(Features::FUNCTIONS, 30) => "|2 * minute".into(),
            true => format!("|{}", self.one_of(&[1, 2, 2, 3, 3, 4, 7])),
            false => String::new(),
        };
        Some(format!("{} -{rate}{interval}-> {}", origin.path, target.path))
    }

    fn whole_rate(&mut self, scope: &Scope, origin: &Name, table: &str) -> String {
        let has_value = origin.has_value();
        if (has_value || origin.kind == Kind::Gate) && self.sometimes(Features::SHARES, 20) {
            self.one_of(&["all", "all", "10%", "25%", "40%", "50%", "33.3%", "120%"]).into()
        } else if has_value && self.sometimes(Features::LINEAR, 6) {
            self.one_of(&["/2", "/3 + 1", "*0.3", " >4"]).into()
        } else {
            self.rate(scope, table)
        }
    }

    pub(super) fn condition(&mut self, scope: &Scope, target: &Name) -> Option<String> {
        let origin = self.neighbour(scope, target, Name::has_value)?;
        let test = if self.percent(60) {
            let scale = if origin.is_ref { i64::from(self.shape.instances / 8).max(1) } else { scope.scale };
            let limit = self.rng.i64(0..14) * if origin.table.is_empty() { scale } else { 1 };
            format!("{}{limit}", self.one_of(&["<", "<", ">", ">", "<=", ">=", "!="]))
        } else {
            self.test(scope, origin.table_with(target)?, target.rank)
        };
        Some(format!("{} .{test}.> {}", origin.path, target.path))
    }
}

fn can_flow(origin: &Name, target: &Name) -> bool {
    match (origin.kind, target.kind) {
        (Kind::Drain | Kind::Let, _) | (_, Kind::Source | Kind::Let) => false,
        (Kind::Gate | Kind::Converter | Kind::Instant, Kind::Instant) => false,
        (Kind::Gate, Kind::Gate) => origin.rank < target.rank,
        _ => true,
    }
}
