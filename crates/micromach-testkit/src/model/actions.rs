//! Actions and their commands. An action does only those that were declared before it.

use super::{Kind, Name, Scope, Writer};
use crate::Features;

/// An action, as a scope sees it.
#[derive(Clone, Debug)]
pub(super) struct Callee {
    pub name: Name,
    /// For each parameter, its instance pool, or `None` for a number.
    pub parameters: Vec<Option<String>>,
}

/// What the commands of a block can name.
#[derive(Clone)]
struct Block {
    /// It has the block's local names too.
    scope: Scope,
    /// Each name of an instance, with its pool.
    instances: Vec<(String, String)>,
    depth: u32,
}

impl Block {
    fn inner(&self) -> Self {
        Self { depth: self.depth + 1, ..self.clone() }
    }

    /// Names an instance of a pool, and so brings its members into reach.
    fn enter(&mut self, local: &str, pool: &str) {
        let (old, new) = (format!("{pool}."), format!("{local}."));
        let member = |name: &Name| {
            let inside = name.table.strip_prefix(&old)?;
            let table = if inside.is_empty() { String::new() } else { format!("{new}{inside}") };
            Some(Name { path: name.path.replacen(&old, &new, 1), table, ..name.clone() })
        };
        let names: Vec<_> = self.scope.names.iter().filter_map(member).collect();
        let actions =
            self.scope.actions.iter().filter(|action| action.parameters.iter().all(Option::is_none));
        let actions: Vec<_> =
            actions.filter_map(|it| Some(Callee { name: member(&it.name)?, ..it.clone() })).collect();
        self.scope.names.extend(names);
        self.scope.actions.extend(actions);
        self.instances.push((local.to_owned(), pool.to_owned()));
    }
}

impl Writer {
    pub(super) fn declare_actions(&mut self, scope: &mut Scope) {
        if !self.has(Features::ACTIONS) {
            return;
        }
        for _ in 0..if scope.depth == 0 { self.rng.u32(2..6) } else { self.rng.u32(0..3) } {
            self.declare_action(scope);
        }
        if let Some(choice) = self.any_of(&scope.choices) {
            let path = self.new_name("choose", Kind::Let).path;
            scope.write(&format!(
                "for i in items {{ user action {path}[i] {{ require {choice} != i  set {choice} = i }} }}"
            ));
        }
    }

    fn declare_action(&mut self, scope: &mut Scope) {
        let name = self.new_name("act", Kind::Let);
        let mut block =
            Block { scope: Scope { text: String::new(), ..scope.clone() }, instances: Vec::new(), depth: 0 };
        let count = if self.has(Features::PARAMETERS) { self.one_of(&[0, 0, 0, 1, 1, 2]) } else { 0 };
        let (written, parameters): (Vec<_>, Vec<_>) = (0..count).map(|_| self.parameter(&mut block)).unzip();
        let (when, head) = match self.rng.u32(..10) {
            0 | 1 if count > 0 => ("", format!("({})", written.join(", "))),
            _ if count > 0 => ("user ", format!("({})", written.join(", "))),
            0 | 1 => ("auto ", format!(" every {}", self.rng.u32(1..5))),
            _ => (self.one_of(&["", "auto ", "auto ", "user ", "user ", "start "]), String::new()),
        };
        let (path, body) = (&name.path, self.block(block));
        scope.write(&format!("{when}action {path}{head} {body}"));

        let is_node = |name: &Name| name.kind != Kind::Let && name.table.is_empty();
        if self.sometimes(Features::CONDITIONS, 25) {
            let condition = self.condition(scope, &name);
            condition.iter().for_each(|edge| scope.write(edge));
        }
        if self.sometimes(Features::TRIGGERS, 35)
            && let Some(target) = self.pick(scope, |name| name.kind != Kind::Let)
        {
            scope.write(&format!("{path} .*.> {}", target.path));
        }
        if count == 0 && self.sometimes(Features::TRIGGERS, if when.is_empty() { 90 } else { 25 }) {
            let action = self.any_of(&scope.actions).filter(|_| self.percent(50)).map(|action| action.name);
            let origin = action.or_else(|| self.pick(scope, is_node));
            origin.iter().for_each(|origin| scope.write(&format!("{} .*.> {path}", origin.path)));
        }
        scope.actions.push(Callee { name, parameters });
    }

    fn parameter(&mut self, block: &mut Block) -> (String, Option<String>) {
        let local = self.new_name("v", Kind::Let);
        match self.instance_pool(block).filter(|_| self.percent(65)) {
            Some(pool) => {
                block.enter(&local.path, &pool);
                (format!("{} in {pool}", local.path), Some(pool))
            }
            None => {
                let written = format!("{} in {}..{}", local.path, self.rng.i32(-1..2), self.rng.u32(2..6));
                block.scope.names.push(local);
                (written, None)
            }
        }
    }

    fn instance_pool(&mut self, block: &Block) -> Option<String> {
        Some(self.pick(&block.scope, |name| name.kind == Kind::InstancePool && name.table.is_empty())?.path)
    }

    fn block(&mut self, mut block: Block) -> String {
        let indent = "  ".repeat((block.scope.depth.min(1) + block.depth) as usize);
        let count = self.rng.u32(1..if block.depth == 0 { 6 } else { 3 });
        let commands =
            (0..count).map(|_| self.command(&mut block).unwrap_or_else(|| self.transfer(&mut block)));
        format!(
            "{{\n{}{indent}}}",
            commands.map(|command| format!("{indent}  {command}\n")).collect::<String>()
        )
    }

    fn otherwise(&mut self, block: &Block) -> String {
        if self.percent(50) { format!(" else {}", self.block(block.inner())) } else { String::new() }
    }

    /// A command other than a plain flow, if the one that is drawn has something to work on.
    fn command(&mut self, block: &mut Block) -> Option<String> {
        let scope = &block.scope;
        Some(match self.rng.u32(..if block.depth < 2 { 26 } else { 17 }) {
            0..4 => return None,
            4 => format!("require {}{}", self.question(block), self.one_of(&["", " \"Not now\""])),
            5 => {
                let (local, value) = (self.new_name("v", Kind::Let), self.rate(scope, ""));
                let command = format!("let {} = {value}", local.path);
                block.scope.names.push(local);
                command
            }
            6 | 7 => {
                let pool = self.pick(scope, |name| name.kind == Kind::Pool && name.table.is_empty())?;
                format!("set {} = {}", pool.path, self.rate(scope, ""))
            }
            8 => {
                let (choice, key) = (self.any_of(&scope.choices)?, self.key());
                match self.percent(50) {
                    true => format!("set {choice} = \"{key}\""),
                    false => format!("set {choice} = {choice}.input"),
                }
            }
            9 | 10 => format!("reset {}", self.resettable(scope)?),
            11 | 12 => {
                let (pool, local) = (self.instance_pool(block)?, self.new_name("v", Kind::Let).path);
                block.enter(&local, &pool);
                format!("new {local} in {pool}")
            }
            13 | 14 => format!("remove {}", self.any_of(&block.instances)?.0),
            15 | 16 => self.call(block)?,
            17 | 18 => {
                format!("if {} {}{}", self.question(block), self.block(block.inner()), self.otherwise(block))
            }
            19 | 20 => format!("try {}{}", self.block(block.inner()), self.otherwise(block)),
            21 => {
                let (family, local) = (self.any_of(&scope.families)?, self.new_name("v", Kind::Let).path);
                let (header, cell) = (family.header(&local), family.cell(&local));
                format!(
                    "for {header} {{ any {} -{cell}-> {}[{local}] }}",
                    self.end(scope, "source").0,
                    family.path
                )
            }
            _ => self.search(block)?,
        })
    }

    /// A `for` or a `pick` over instances.
    fn search(&mut self, block: &Block) -> Option<String> {
        let (pool, local, mut inner) =
            (self.instance_pool(block)?, self.new_name("v", Kind::Let).path, block.inner());
        inner.enter(&local, &pool);
        let filter = if self.percent(50) { format!(" if {}", self.question(&inner)) } else { String::new() };
        if self.percent(50) {
            return Some(format!("for {local} in {pool}{filter} {}", self.block(inner)));
        }
        let own = self.pick(&inner.scope, |name| {
            name.has_value() && name.table.is_empty() && name.path.starts_with(&format!("{local}."))
        });
        let by = own.filter(|_| self.percent(70)).map_or(String::new(), |own| format!(" by {}", own.path));
        Some(format!("pick {local} in {pool}{filter}{by} {}{}", self.block(inner), self.otherwise(block)))
    }

    fn question(&mut self, block: &Block) -> String {
        let pair = block.instances.split_last().and_then(|((last, pool), earlier)| {
            earlier.iter().find(|(_, other)| other == pool).map(|(first, _)| format!("{first} != {last}"))
        });
        match pair.filter(|_| self.percent(50)) {
            Some(test) => test,
            None if self.sometimes(Features::DICE, 25) => "chance(0.6)".into(),
            None => self.test(&block.scope, "", u32::MAX),
        }
    }

    fn resettable(&mut self, scope: &Scope) -> Option<String> {
        match self.rng.u32(..8) {
            0 => self.any_of(&scope.families).map(|family| family.path),
            1 => self.any_of(&scope.choices),
            2 => self.any_of(&scope.declared),
            _ => {
                let mut node = || self.pick(scope, |name| name.kind != Kind::Let && name.table.is_empty());
                let (first, second) = (node()?.path, node()?.path);
                Some(if self.percent(30) { format!("{first}, {second}") } else { first })
            }
        }
    }

    fn call(&mut self, block: &Block) -> Option<String> {
        let callee = self.any_of(&block.scope.actions).filter(|callee| callee.name.table.is_empty())?;
        let argument = |pool: &Option<String>| match pool {
            Some(pool) => {
                block.instances.iter().rfind(|(_, other)| other == pool).map(|(local, _)| local.clone())
            }
            None if self.percent(60) => Some("2".to_owned()),
            None => Some(self.value(&block.scope, "")),
        };
        let arguments = callee.parameters.iter().map(argument).collect::<Option<Vec<_>>>()?.join(", ");
        let path = callee.name.path;
        Some(if arguments.is_empty() { format!("do {path}") } else { format!("do {path}({arguments})") })
    }

    fn transfer(&mut self, block: &mut Block) -> String {
        let scope = &block.scope;
        let ((origin, has_value), (target, _)) = (self.end(scope, "source"), self.end(scope, "drain"));
        let rate = match has_value && self.sometimes(Features::SHARES, 20) {
            true => self.one_of(&["all", "50%", "/3"]).to_owned(),
            false => self.rate(scope, ""),
        };
        let flow = format!("{}{origin} -{rate}-> {target}", self.one_of(&["", "any ", "any "]));
        if !self.percent(15) {
            return flow;
        }
        let label = self.new_name("v", Kind::Let);
        let command = format!("{}: {flow}", label.path);
        block.scope.names.push(label);
        command
    }

    /// An end of a flow, and whether it has a value. `outside` is `source` or `drain`.
    fn end(&mut self, scope: &Scope, outside: &str) -> (String, bool) {
        let family = self.any_of(&scope.families).filter(|family| family.has_words);
        if let Some((family, choice)) = family.zip(self.any_of(&scope.choices)).filter(|_| self.percent(25)) {
            return (format!("{}[{choice}{}]", family.path, self.one_of(&["", ".input"])), true);
        }
        // The last names are the local ones, which would seldom be drawn among all.
        let first = if self.percent(40) { scope.names.len().saturating_sub(6) } else { 0 };
        let holds = |name: &&Name| name.has_value() && name.kind != Kind::Let && name.table.is_empty();
        let holders: Vec<_> = scope.names[first..].iter().filter(holds).collect();
        let holder = self.any_of(&holders).filter(|_| self.percent(70));
        holder.map_or_else(|| (outside.to_owned(), false), |name| (name.path.clone(), true))
    }
}
