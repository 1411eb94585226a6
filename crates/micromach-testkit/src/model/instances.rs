//! Definitions, declared instances and instance pools.

use super::{Callee, Kind, Name, Scope, Writer};
use crate::Features;

struct Definition {
    name: String,
    refs: Vec<Name>,
    members: Vec<Name>,
    actions: Vec<Callee>,
}

impl Writer {
    pub(super) fn declare_instances(&mut self, scope: &mut Scope, population: u32) {
        if self.sometimes(Features::DECLARED, 60) {
            let definition = self.define(scope, false);
            for _ in 0..self.rng.u32(1..=3) {
                let path = self.new_name("one", Kind::Pool).path;
                scope.declared.push(path.clone());
                if self.sometimes(Features::FAMILIES, 25) {
                    let bindings = self.bind(scope, &definition, &format!("{path}[k]"));
                    scope.write(&format!("for k in 1..2 {{ {} {path}[k]{bindings} }}", definition.name));
                    (1..=2).for_each(|k| adopt(scope, &definition, &format!("{path}[{k}]"), false));
                    continue;
                }
                let bindings = self.bind(scope, &definition, &path);
                scope.write(&format!("{} {path}{bindings}", definition.name));
                adopt(scope, &definition, &path, false);
            }
        }
        if population > 0 {
            let mut definition = self.define(scope, true);
            self.declare_instance_pool(scope, &definition, population);
            if self.percent(30) {
                if self.percent(50) {
                    definition = self.define(scope, true);
                }
                self.declare_instance_pool(scope, &definition, population.div_ceil(3));
            }
        }
        while self.sometimes(Features::SUMS, 40) {
            let (name, sum) = (self.new_name("total", Kind::Let), self.sum(scope));
            scope.write(&format!("let {} = {}", name.path, sum.as_deref().unwrap_or("1")));
            scope.names.push(name);
        }
    }

    fn define(&mut self, outer: &Scope, is_spawned: bool) -> Definition {
        let mut scope = Scope { scale: 1, depth: outer.depth + 1, is_spawned, ..Scope::default() };
        for index in 0..self.rng.u32(1..=3) {
            let is_let = index > 0 && self.sometimes(Features::LINEAR, 20);
            let name = self.new_name("r", if is_let { Kind::Let } else { Kind::Pool });
            let may_be_real = !is_let && self.sometimes(Features::REALS, 50);
            scope.names.push(Name { is_ref: true, may_be_real, ..name });
        }
        let refs = scope.names.clone();
        self.declare_nodes(&mut scope, self.shape.members >> outer.depth);
        if is_spawned && self.sometimes(Features::TURNOVER, 50) {
            let name = self.new_name("", Kind::Pool);
            self.declare(&mut scope, Name { path: "self".into(), ..name });
        }
        if scope.depth < 3 && self.sometimes(Features::NESTED, 50 / scope.depth) {
            let population = if self.has(Features::SPAWNED) { self.rng.u32(0..4) } else { 0 };
            self.declare_instances(&mut scope, population);
        }
        self.connect(&mut scope);
        self.declare_actions(&mut scope);
        self.add_checks(&mut scope);

        let name = self.new_name("Thing", Kind::Pool).path;
        let parameters: Vec<_> = refs.iter().map(|name| format!("ref {}", name.path)).collect();
        self.definitions += &format!("{name}({}) {{\n{}}}\n", parameters.join(", "), scope.text);
        Definition {
            name,
            members: scope.names.into_iter().filter(|name| !name.is_ref).collect(),
            refs,
            actions: scope.actions,
        }
    }

    fn declare_instance_pool(&mut self, scope: &mut Scope, definition: &Definition, population: u32) {
        let name = self.new_name("many", Kind::InstancePool);
        let (at, most) = (self.rng.u32(population / 2..=population), population + self.rng.u32(0..3));
        let bound = if self.sometimes(Features::TIGHT_BUDGET, 70) {
            String::new()
        } else if self.sometimes(Features::DYNAMIC_MAX, 30)
            && let Some(other) = self.pick(scope, |name| name.kind == Kind::Pool && name.table.is_empty())
        {
            format!(" max (min({most}, {} + {}))", most / 2, other.path)
        } else {
            format!(" max {most}")
        };
        let min =
            if self.sometimes(Features::MIN, 25) { format!(" min {}", at.min(1)) } else { String::new() };
        let (modifiers, bindings) = (self.pool_modifiers(), self.bind(scope, definition, &name.path));
        let (path, of) = (&name.path, &definition.name);
        scope.write(&format!("{modifiers}pool {path} at {at}{min}{bound} of {of}{bindings}"));
        adopt(scope, definition, path, true);
        scope.names.push(name);
    }

    /// Arguments, or bindings on lines of their own.
    fn bind(&mut self, scope: &Scope, definition: &Definition, instance: &str) -> String {
        let by_arguments = self.percent(60);
        let mut bindings = Vec::new();
        for parameter in &definition.refs {
            let outer = self.pick(scope, |name| {
                name.kind == Kind::Pool
                    && name.table.is_empty()
                    && (parameter.may_be_real || !name.may_be_real)
            });
            let outer = outer.expect("every scope has a pool").path;
            bindings.push(match parameter.kind {
                Kind::Let if by_arguments => format!("({})", self.formula(scope, "")),
                _ if by_arguments => outer,
                _ => format!("\n{outer} .=.> {instance}.{}", parameter.path),
            });
        }
        if by_arguments { format!("({})", bindings.join(", ")) } else { bindings.concat() }
    }
}

/// Lets a scope see the members of one of its instances or instance pools.
fn adopt(scope: &mut Scope, definition: &Definition, instance: &str, is_spawned: bool) {
    let outside = |member: &Name| {
        let in_table = is_spawned || !member.table.is_empty();
        let table = if in_table { format!("{instance}.{}", member.table) } else { String::new() };
        Name { path: format!("{instance}.{}", member.path), table, is_member: true, ..member.clone() }
    };
    scope.names.extend(definition.members.iter().map(outside));
    let plain = definition.actions.iter().filter(|action| action.parameters.iter().all(Option::is_none));
    scope.actions.extend(plain.map(|action| Callee { name: outside(&action.name), ..action.clone() }));
}
