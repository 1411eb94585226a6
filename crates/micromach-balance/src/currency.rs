//! Where a currency comes from and where it goes, by flow and action.

use std::collections::HashMap;

use micromach::tooling::graph::{Graph, Named, NodeId};
use micromach::tooling::number::{Binary, Unary, Value};
use micromach::tooling::totals::{self, Cause, Meter};
use micromach::tooling::{model, reading};
use micromach::{Node, Program, World};

use crate::statistics::Sample;
use crate::{Error, Summary, names};

/// The cause of what no flow or action explains. No node can have this name.
const OTHER: &str = "(other)";
/// Real totals round as they grow, so a gap in the accounts of less than this part of them is nothing.
const ROUNDING: f64 = 1e-6;
/// Below so many different totals, percentiles are exact.
const MOST_VALUES: usize = 512;

/// What came into a pool and what left it, in a run.
#[derive(Clone, Debug, PartialEq)]
pub struct Account {
    /// The path of the pool. A member stands for its sum over all instances.
    pub currency: String,
    /// The causes that moved something in some run, in the order of the text.
    pub entries: Vec<Entry>,
}

/// What one cause brought or took.
#[derive(Clone, Debug, PartialEq)]
pub struct Entry {
    /// An action, a flow's label, or the node at the other end of flows without one.
    pub cause: String,
    /// Whether it brought the amount, and did not take it.
    pub is_source: bool,
    /// The total of a run.
    pub amount: Summary,
}

/// One thread's totals of one currency.
pub(crate) struct Book {
    pool: NodeId,
    /// The last two are for [`OTHER`], and have no meters.
    lines: Vec<Line>,
    /// The amount with which the present run began.
    opening: Value,
    is_overfull: bool,
}

struct Line {
    cause: String,
    is_source: bool,
    meters: Vec<Meter>,
    totals: Sample,
}

/// The same model, for whose runs [`Results`](crate::Results) has an account of each of these pools or families.
///
/// # Errors
/// A name is not that of a delay or a pool without instances.
pub fn with_currencies(program: &Program, names: &[String]) -> Result<Program, Error> {
    if names.is_empty() {
        return Ok(program.clone());
    }
    let mut handles = Vec::new();
    for name in names.iter().map(|name| name.trim()) {
        handles.push(Node::from_path(name));
        let members = program.members(Node::from_path(name));
        for path in members.map_or(vec![name.into()], |members| members.map(|it| it.to_string()).collect()) {
            check_currency(program, &path).map_err(|error| error.at(format!("--currency {name}")))?;
        }
    }
    totals::with_meters(program, &handles)
        .map_err(|cause| Error::new("the model's currencies cannot be counted").caused_by(cause))
}

fn check_currency(program: &Program, path: &str) -> Result<(), Error> {
    if names::names_instance(program, path) {
        return Err(Error::new("a member is counted in all instances at once: leave out the number"));
    }
    let graph = &model::compiled(program).graph;
    match graph.named(names::find(program, path)?.handle().to_bits()) {
        Some(Named::Node(id)) if graph.nodes[id].is_currency() => Ok(()),
        _ => Err(Error::new(format!("`{path}` is no currency: name a delay, or a pool without instances"))),
    }
}

fn cause_name(graph: &Graph, meter: &Meter) -> String {
    let flow = match meter.cause {
        Cause::Action(action) => return graph.node_path(action),
        Cause::Flow(flow) => &graph.flows[flow],
    };
    let other = if meter.is_gain { flow.origin } else { flow.target };
    match &flow.label {
        Some(label) => graph.path(flow.scope, label),
        None if graph.nodes[other].name.is_empty() => "(time)".into(),
        None => graph.node_path(other),
    }
}

impl Line {
    fn new((cause, is_source): (String, bool)) -> Self {
        Self { cause, is_source, meters: Vec::new(), totals: Sample::new(MOST_VALUES) }
    }
}

impl Book {
    /// One for each currency of a program.
    pub(crate) fn all(program: &Program) -> Vec<Self> {
        let (graph, mut meters) = (&model::compiled(program).graph, HashMap::<_, Vec<_>>::new());
        graph.meters.iter().for_each(|&meter| meters.entry(meter.pool).or_default().push(meter));
        graph
            .metered
            .iter()
            .map(|&pool| Self::new(graph, pool, meters.remove(&pool).unwrap_or_default()))
            .collect()
    }

    fn new(graph: &Graph, pool: NodeId, meters: Vec<Meter>) -> Self {
        let (mut lines, mut places) = (Vec::new(), HashMap::new());
        for meter in meters {
            let place = *places.entry((cause_name(graph, &meter), meter.is_gain)).or_insert_with_key(|key| {
                lines.push(Line::new(key.clone()));
                lines.len() - 1
            });
            lines[place].meters.push(meter);
        }
        lines.extend([true, false].map(|is_source| Line::new((OTHER.into(), is_source))));
        Self { pool, lines, opening: 0.into(), is_overfull: false }
    }

    fn amount(&self, world: &World) -> Value {
        let (model, state) = (model::compiled(world.program()), reading::state(world));
        sum(state.rows(model.graph.nodes[self.pool].table).map(|row| state.number_in(model, self.pool, row)))
    }

    /// A run begins.
    pub(crate) fn open(&mut self, world: &World) {
        self.opening = self.amount(world);
    }

    /// The run is over.
    pub(crate) fn close(&mut self, world: &World) {
        let graph = &model::compiled(world.program()).graph;
        let mut gap = self.amount(world).binary(Binary::Subtract, self.opening);
        let mut turnover = self.opening.unary(Unary::Abs);
        let (counted, [gained, lost]) = self.lines.split_last_chunk_mut().expect("it has both other lines");
        for line in counted {
            let total = sum(line.meters.iter().map(|meter| {
                let total = totals::total(world, meter);
                self.is_overfull |= !graph.nodes[meter.total].is_real() && total.as_whole() == Some(i64::MAX);
                total
            }));
            line.totals.add(total.into());
            gap = gap.binary(if line.is_source { Binary::Subtract } else { Binary::Add }, total);
            turnover = turnover.binary(Binary::Add, total);
        }
        let noise = turnover.binary(Binary::Multiply, ROUNDING.into());
        if graph.nodes[self.pool].is_real() && gap.unary(Unary::Abs).compare(noise).is_le() {
            gap = 0.into();
        }
        gained.totals.add(gap.binary(Binary::Max, 0.into()).into());
        lost.totals.add(gap.unary(Unary::Negate).binary(Binary::Max, 0.into()).into());
    }

    pub(crate) fn merge(&mut self, other: &Self) {
        self.lines.iter_mut().zip(&other.lines).for_each(|(ours, theirs)| ours.totals.merge(&theirs.totals));
        self.is_overfull |= other.is_overfull;
    }

    pub(crate) fn account(&self, program: &Program) -> Result<Account, Error> {
        let currency = model::compiled(program).graph.node_path(self.pool);
        if self.is_overfull {
            let message =
                format!("one flow or action moved more `{currency}` in a run than a whole number holds");
            return Err(Error::new(message + "; make it a `real pool`, or play fewer steps"));
        }
        let entries = self.lines.iter().filter_map(|line| {
            let amount = line.totals.summary().filter(|it| it.max.value().is_true())?;
            Some(Entry { cause: line.cause.clone(), is_source: line.is_source, amount })
        });
        Ok(Account { currency, entries: entries.collect() })
    }
}

fn sum(values: impl Iterator<Item = Value>) -> Value {
    values.fold(0.into(), |sum, value| sum.binary(Binary::Add, value))
}
