//! Writes random models that are valid and lively.
//!
//! Nothing depends on itself because everything has a rank: an `add` or `let` reads only what was
//! declared before it, a condition asks only whether a node of lower rank is active, and a gate
//! feeds only gates of higher rank.
//!
//! A feature that is off draws nothing, so adding one changes no model that lacks it.

mod actions;
mod edges;
mod exprs;
mod instances;
mod nodes;
mod tables;

use fastrand::Rng;

use self::actions::Callee;
use self::tables::Family;
pub(crate) use self::tables::files;
use crate::{Features, Shape};

/// A valid model in which resources move and run short.
pub fn model(seed: u64, shape: Shape) -> String {
    let mut writer = Writer {
        rng: Rng::with_seed(seed),
        shape,
        rank: 0,
        definitions: String::new(),
        keys: tables::keys(seed),
    };
    let mut top = Scope { scale: 1, ..Scope::default() };
    top.text.extend(shape.features.intersects(tables::OVER_TABLES).then_some(tables::TABLES));
    top.text.extend(shape.has(Features::FUNCTIONS).then_some(tables::FUNCTIONS));
    let mut population = 0;
    if writer.has(Features::SPAWNED) && shape.instances > 0 {
        population = writer.rng.u32(shape.instances.div_ceil(8)..=shape.instances);
        top.scale = i64::from(population / 2).max(1);
    }
    writer.declare_nodes(&mut top, shape.nodes);
    writer.declare_instances(&mut top, population);
    writer.connect(&mut top);
    writer.declare_actions(&mut top);
    writer.add_checks(&mut top);
    // Whether definitions come first decides who goes first under `ordered`.
    if writer.percent(50) { writer.definitions + &top.text } else { top.text + &writer.definitions }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Kind {
    Pool,
    InstancePool,
    Source,
    Drain,
    Gate,
    Converter,
    Instant,
    Delay,
    Let,
}

/// A node or `let`, as a scope sees it.
#[derive(Clone, Debug)]
struct Name {
    path: String,
    kind: Kind,
    rank: u32,
    /// The path of the innermost instance pool that it lies in, with a last dot; or empty.
    table: String,
    is_ref: bool,
    /// Whether it lies in an instance.
    is_member: bool,
    /// Whether it is a real pool, or a `ref` that may be bound to one.
    may_be_real: bool,
}

/// The top level or a definition.
#[derive(Clone, Debug, Default)]
struct Scope {
    text: String,
    names: Vec<Name>,
    actions: Vec<Callee>,
    families: Vec<Family>,
    choices: Vec<String>,
    /// Its declared instances, or families of them.
    declared: Vec<String>,
    /// What its amounts and rates are multiplied by.
    scale: i64,
    /// How many definitions enclose it.
    depth: u32,
    is_spawned: bool,
}

struct Writer {
    rng: Rng,
    shape: Shape,
    rank: u32,
    definitions: String,
    /// Those of the table `items`.
    keys: Vec<&'static str>,
}

impl Name {
    fn has_value(&self) -> bool {
        matches!(self.kind, Kind::Pool | Kind::InstancePool | Kind::Delay | Kind::Let)
    }

    fn is_seen_from(&self, table: &str) -> bool {
        table.starts_with(&self.table)
    }

    /// The table of an edge between the two, if there can be one.
    fn table_with<'a>(&'a self, other: &'a Self) -> Option<&'a str> {
        if self.is_seen_from(&other.table) {
            Some(&other.table)
        } else {
            other.is_seen_from(&self.table).then_some(&self.table)
        }
    }
}

impl Scope {
    fn write(&mut self, statement: &str) {
        self.text.extend([if self.depth > 0 { "  " } else { "" }, statement, "\n"]);
    }
}

impl Writer {
    fn has(&self, features: Features) -> bool {
        self.shape.has(features)
    }

    fn percent(&mut self, percent: u32) -> bool {
        self.rng.u32(..100) < percent
    }

    fn sometimes(&mut self, features: Features, percent: u32) -> bool {
        self.has(features) && self.percent(percent)
    }

    fn one_of<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.rng.u32(..choices.len() as u32) as usize]
    }

    fn any_of<T: Clone>(&mut self, choices: &[T]) -> Option<T> {
        (!choices.is_empty()).then(|| choices[self.rng.u32(..choices.len() as u32) as usize].clone())
    }

    fn pick(&mut self, scope: &Scope, fits: impl Fn(&Name) -> bool) -> Option<Name> {
        let names: Vec<_> = scope.names.iter().filter(|name| fits(name)).collect();
        self.any_of(&names).cloned()
    }

    fn new_name(&mut self, prefix: &str, kind: Kind) -> Name {
        self.rank += 1;
        let path = format!("{prefix}{}", self.rank);
        Name {
            path,
            kind,
            rank: self.rank,
            table: String::new(),
            is_ref: false,
            is_member: false,
            may_be_real: false,
        }
    }

    fn add_checks(&mut self, scope: &mut Scope) {
        while self.sometimes(Features::ASSERTIONS, 40) {
            let (name, test) = (self.one_of(&["sane", "sound"]), self.test(scope, "", u32::MAX));
            scope.write(&format!("assert {name} : {test} \"not {name}\""));
        }
        if scope.depth == 0 && self.sometimes(Features::ENDS, 60) {
            let (value, goal) = (self.value(scope, ""), self.rng.i64(45..120) * scope.scale);
            scope.write(&format!("end over : {value} > {goal} \"over\""));
        }
    }
}
