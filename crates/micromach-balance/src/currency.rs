//! Where a currency comes from and where it goes, by flow and action.

use std::collections::HashSet;

use micromach::tooling::graph::{Kind, Named, NodeId};
use micromach::tooling::number::{Binary, Unary, Value};
use micromach::tooling::{model, reading};
use micromach::{Node, Period, Program, World};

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
    /// The last two are for [`OTHER`], and have no place.
    lines: Vec<Line>,
    /// The amount with which the present run began.
    opening: Value,
}

struct Line {
    cause: String,
    is_source: bool,
    /// Of its cause among the world's totals.
    place: usize,
    totals: Sample,
}

/// The same model, for whose runs [`Results`](crate::Results) has an account of each of these pools or families.
///
/// # Errors
/// A name is not that of a delay or a pool without instances. The error begins with what `given_as` makes of it.
pub fn with_currencies(
    program: &Program,
    names: &[String],
    given_as: impl Fn(&str) -> String,
) -> Result<Program, Error> {
    if names.is_empty() {
        return Ok(program.clone());
    }
    let mut handles = Vec::new();
    for name in names.iter().map(|name| name.trim()) {
        handles.push(Node::from_path(name));
        let members = program.members(Node::from_path(name));
        for path in members.map_or(vec![name.into()], |members| members.map(|it| it.to_string()).collect()) {
            check_currency(program, &path).map_err(|error| error.at(given_as(name)))?;
        }
    }
    Ok(program.with_totals(&handles).expect("each has been checked"))
}

fn check_currency(program: &Program, path: &str) -> Result<(), Error> {
    if names::names_instance(program, path) {
        return Err(Error::new("a member is counted in all instances at once: leave out the number"));
    }
    let graph = &model::compiled(program).graph;
    match graph.named(names::find(program, path)?.handle().to_bits()) {
        Some(Named::Node(id)) if graph.nodes[id].is_plain_pool() || graph.nodes[id].kind == Kind::Delay => {
            Ok(())
        }
        _ => Err(Error::new(format!("`{path}` is no currency: name a delay, or a pool without instances"))),
    }
}

impl Line {
    fn new(cause: String, is_source: bool, place: usize) -> Self {
        Self { cause, is_source, place, totals: Sample::new(MOST_VALUES) }
    }
}

impl Book {
    /// One for each currency of a program.
    pub(crate) fn all(program: &Program) -> Vec<Self> {
        let graph = &model::compiled(program).graph;
        let timers = graph.flows.iter().filter(|flow| graph.nodes[flow.target].name.is_empty());
        let timers: HashSet<_> = timers.map(|flow| flow.origin).collect();
        let books = graph.meters.accounts.iter().map(|account| {
            let (pool, handle) = (account.pool, graph.nodes[account.pool].handle);
            let line = |(place, cause, is_source): (usize, u64, bool)| {
                let name = match program.path(Node::from_bits(cause)) {
                    Some(path) if is_source || cause != handle || !timers.contains(&pool) => path.to_string(),
                    _ => "(time)".into(),
                };
                Line::new(name, is_source, place)
            };
            let others = [true, false].map(|is_source| Line::new(OTHER.into(), is_source, 0));
            Self {
                pool,
                lines: graph.meters.ways(account).into_iter().map(line).chain(others).collect(),
                opening: 0.into(),
            }
        });
        books.collect()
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
        let totals = world.totals(Node::from_bits(graph.nodes[self.pool].handle), Period::Running);
        let totals: Vec<_> = totals.expect("a book is for a pool with totals").collect();
        for line in counted {
            let total = Value::from(if line.is_source {
                totals[line.place].earned
            } else {
                totals[line.place].spent
            });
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
    }

    pub(crate) fn account(&self, program: &Program) -> Account {
        let currency = model::compiled(program).graph.node_path(self.pool);
        let entries = self.lines.iter().filter_map(|line| {
            let amount = line.totals.summary().filter(|it| it.max.value().is_true())?;
            Some(Entry { cause: line.cause.clone(), is_source: line.is_source, amount })
        });
        Account { currency, entries: entries.collect() }
    }
}

fn sum(values: impl Iterator<Item = Value>) -> Value {
    values.fold(0.into(), |sum, value| sum.binary(Binary::Add, value))
}
