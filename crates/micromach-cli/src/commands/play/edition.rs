//! The model and its skin as they were saved at one time.

use std::collections::HashMap;
use std::sync::atomic::{AtomicU64, Ordering};

use anyhow::Result;
use micromach::tooling::graph::{Graph, Named, TableId};
use micromach::tooling::model;
use micromach::tooling::reading::{self, Eval, Row};
use micromach::{Program, World};
use micromach_balance::Reading;
use micromach_diagram::TooLarge;

use super::files::Files;
use super::opponent::{Opponent, OpponentFlags};
use super::skin::Skin;

pub struct Edition {
    /// Tells it from every other edition.
    pub number: u64,
    pub title: String,
    /// With the skin's expressions and the goal compiled in.
    pub program: Program,
    pub diagram: Result<String, TooLarge>,
    pub skin: Option<Skin>,
    pub opponent: Option<Opponent>,
    /// Everything that has a value: pools, gates, delays and named `let`s.
    pub quantities: Vec<Quantity>,
    indices: HashMap<String, usize>,
}

pub struct Quantity {
    pub path: String,
    pub named: Named,
    pub table: TableId,
}

impl Edition {
    pub fn new(files: &Files, sides: &OpponentFlags) -> Result<Self> {
        static MADE: AtomicU64 = AtomicU64::new(0);
        let mut program = Program::compile(&files.sources())?;
        let skin = files.skin().map(|(name, bytes)| Skin::read(name, bytes, &mut program)).transpose()?;
        let opponent = Opponent::new(sides, &mut program)?;
        let quantities = quantities(&model::compiled(&program).graph);
        Ok(Self {
            number: MADE.fetch_add(1, Ordering::Relaxed),
            title: files.title(),
            diagram: micromach_diagram::live_svg(&program),
            indices: quantities.iter().enumerate().map(|(index, it)| (it.path.clone(), index)).collect(),
            program,
            skin,
            opponent,
            quantities,
        })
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
}

impl Quantity {
    pub fn read(&self, eval: &mut Eval<'_>, row: Row) -> Reading {
        eval.named(self.named, row).into()
    }

    fn total(&self, eval: &mut Eval<'_>) -> Reading {
        // The chart needs this after every step, and evaluating each row would cost far more than the step.
        if let Some(column) = eval.model.plain_column(self.named) {
            let amounts = eval.state.tables[self.table].column(column);
            if let Some(sum) = amounts.iter().try_fold(0i64, |sum, &amount| sum.checked_add(amount)) {
                return Reading::Whole(sum);
            }
        }
        eval.state.rows(self.table).map(|row| self.read(eval, row)).fold(Reading::Whole(0), |sum, next| {
            let exact = match (sum, next) {
                (Reading::Whole(sum), Reading::Whole(next)) => sum.checked_add(next),
                _ => None,
            };
            exact.map_or_else(|| (sum.as_real() + next.as_real()).into(), Reading::Whole)
        })
    }
}

fn quantities(graph: &Graph) -> Vec<Quantity> {
    let nodes = graph.nodes.entries().filter(|(_, node)| node.holds());
    let nodes = nodes.map(|(id, _)| (graph.node_path(id), Named::Node(id)));
    let lets = graph.lets.entries();
    let lets = lets.filter_map(|(id, it)| Some((graph.path(it.scope, it.name.as_ref()?), Named::Let(id))));
    nodes.chain(lets).map(|(path, named)| Quantity { path, named, table: graph.table_of(named) }).collect()
}
