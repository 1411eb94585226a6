//! The model and its skin as they were saved at one time.

use std::collections::HashMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use anyhow::Result;
use micromach::tooling::graph::{Graph, Named, TableId};
use micromach::tooling::model;
use micromach::tooling::number::{Binary, Value};
use micromach::tooling::reading::{self, Eval, Row};
use micromach::{Program, Report, Source, World};
use micromach_balance::{Player, Reading};
use micromach_tasks::words::Wording;

use super::files::Files;
use super::opponent::{Opponent, OpponentFlags};
use super::rules::{self, Rules};
use super::skin::Skin;

pub struct Edition {
    /// Tells it from every other edition.
    pub number: u64,
    pub title: String,
    /// With the skin's expressions, the persona and the goal compiled in.
    pub program: Program,
    pub skin: Option<Skin>,
    pub rules: Rules,
    pub opponent: Option<Opponent>,
    pub player: Option<Arc<Player>>,
    /// Everything that has a value: pools, gates, delays, choices and named `let`s.
    pub quantities: Vec<Quantity>,
    indices: HashMap<String, usize>,
    bridges: Vec<Bridge>,
}

/// An edition's model with the `moved` for a rename that its text does not tell of.
#[derive(Clone)]
pub struct Bridge {
    pub edition: u64,
    pub program: Program,
}

pub struct Quantity {
    pub path: String,
    pub named: Named,
    pub table: TableId,
    /// Those of a choice.
    pub keys: Option<Arc<[Arc<str>]>>,
}

impl Edition {
    pub fn new(files: &mut Files, sides: &OpponentFlags) -> Result<Self> {
        let mut program = files.compile()?;
        if let Some(persona) = files.persona() {
            program = persona.attach(&program)?;
        }
        let rules = Rules::of(&program);
        let skin = files.skin().map(|(name, bytes)| Skin::read(name, bytes, &mut program)).transpose()?;
        let opponent = Opponent::new(sides, &mut program)?;
        let player = files.player.player(&program, Default::default(), Wording::Flags)?;
        let player = (!player.is_idle()).then(|| Arc::new(player));
        Ok(Self { skin, opponent, player, ..Self::of(program, rules, files) })
    }

    /// What plays in place of a model that has never compiled.
    pub fn empty(files: &Files) -> Result<Self> {
        let program = Program::compile(&[Source::new("", "")])?;
        Ok(Self::of(program.clone(), Rules::of(&program), files))
    }

    fn of(program: Program, rules: Rules, files: &Files) -> Self {
        static MADE: AtomicU64 = AtomicU64::new(0);
        let quantities = quantities(&model::compiled(&program).graph);
        Self {
            number: MADE.fetch_add(1, Ordering::Relaxed),
            title: files.title(),
            indices: quantities.iter().enumerate().map(|(index, it)| (it.path.clone(), index)).collect(),
            program,
            skin: None,
            rules,
            opponent: None,
            player: None,
            quantities,
            bridges: Vec::new(),
        }
    }

    pub fn with_bridges(self, bridges: Vec<Bridge>) -> Self {
        Self { bridges, ..self }
    }

    /// Carries a world of an earlier edition into this one.
    pub fn carry(&self, world: &mut World, earlier: &Self) -> Result<Report, micromach::Error> {
        let mut report = None;
        for bridge in self.bridges.iter().filter(|it| it.edition > earlier.number) {
            report = Some(world.reload(&bridge.program)?);
        }
        let own = world.reload(&self.program)?;
        Ok(report.unwrap_or(own))
    }

    /// The old and the new path of each `moved`, and of the rename that has led to this edition.
    pub fn renamings(&self) -> Vec<[String; 2]> {
        let bridge = self.bridges.last().filter(|it| it.edition == self.number);
        rules::renamings(&model::compiled(bridge.map_or(&self.program, |it| &it.program)).graph)
    }

    pub fn graph(&self) -> &Graph {
        &model::compiled(&self.program).graph
    }

    /// Where a path stands among the quantities.
    pub fn index_of(&self, path: &str) -> Option<usize> {
        self.indices.get(path).copied()
    }

    /// The value of each quantity. That of a member of an instance pool is the total of all instances.
    pub fn readings(&self, world: &World) -> Vec<Reading> {
        reading::eval(world, |eval| self.quantities.iter().map(|quantity| quantity.total(eval)).collect())
    }

    /// The same as text. A choice has its key, or nothing in an instance pool, as keys have no total.
    pub fn texts(&self, world: &World) -> Vec<String> {
        let text = |eval: &mut Eval<'_>, quantity: &Quantity| match (&quantity.keys, quantity.table) {
            (None, _) => quantity.total(eval).to_string(),
            (Some(_), TableId::TOP) => quantity.text(eval, Row::TOP),
            (Some(_), _) => String::new(),
        };
        reading::eval(world, |eval| self.quantities.iter().map(|quantity| text(eval, quantity)).collect())
    }
}

impl Quantity {
    /// Its value in one row, or a choice's key.
    pub fn text(&self, eval: &mut Eval<'_>, row: Row) -> String {
        let value = eval.named(self.named, row);
        let key = || self.keys.as_ref()?.get(usize::try_from(value.as_whole()?).ok()?);
        key().map_or_else(|| Reading::from(value).to_string(), ToString::to_string)
    }

    fn total(&self, eval: &mut Eval<'_>) -> Reading {
        // The chart needs this after every step, and evaluating each row would cost far more than the step.
        if let Some(column) = eval.model.plain_column(self.named) {
            let amounts = eval.state.tables[self.table].column(column);
            if let Some(sum) = amounts.iter().try_fold(0i64, |sum, &amount| sum.checked_add(amount)) {
                return Reading::Whole(sum);
            }
        }
        let values = eval.state.rows(self.table).map(|row| eval.named(self.named, row));
        values.fold(Value::from(0), |sum, next| sum.binary(Binary::Add, next)).into()
    }
}

fn quantities(graph: &Graph) -> Vec<Quantity> {
    let nodes = graph.nodes.entries().filter(|(_, node)| node.holds());
    let nodes = nodes.map(|(id, _)| (graph.node_path(id), Named::Node(id)));
    let lets = graph.lets.entries();
    let lets = lets.filter_map(|(id, it)| Some((graph.path(it.scope, it.name.as_ref()?), Named::Let(id))));
    let keys = |named| if let Named::Node(id) = named { graph.nodes[id].keys.clone() } else { None };
    let quantity = |(path, named)| Quantity { path, named, table: graph.table_of(named), keys: keys(named) };
    nodes.chain(lets).map(quantity).collect()
}
