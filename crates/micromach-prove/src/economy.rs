//! A model as the moves that can ever happen in it, with bounds on its stocks.
//!
//! The bounds start as the first state, and grow until no move can leave them. A move that needs more than they
//! allow is left out, so a loop that nobody can unlock or afford is no part of the economy.

use std::cell::OnceCell;
use std::collections::{BTreeSet, VecDeque};

use micromach::World;
use micromach::tooling::graph::{Graph, NodeId, TableId, When};
use micromach::tooling::model;

use crate::linear::{Form, Number, Range};
use crate::reader::{Agent, Cause, Move, Notes, Reader};
use crate::sample::Samples;
use crate::stock::{Stock, Survey};

/// How much reading a model may take. A larger one gets no proofs.
const FUEL: u64 = 4_000_000;
/// A bound that has grown so often goes out to the declared one, and after as many times again it is given up.
const MOST_GROWTHS: u8 = 6;

/// An agent with one of its causes.
pub(crate) struct Mover {
    pub(crate) agent: Agent,
    pub(crate) cause: Cause,
    pub(crate) moves: Vec<Move>,
    pub(crate) notes: Notes,
}

pub(crate) struct Economy<'a> {
    pub(crate) start: &'a World,
    pub(crate) survey: Survey<'a>,
    /// What each copy of each stock can have.
    pub(crate) bounds: Vec<Range>,
    /// Each stock in the first state, unless that is beyond binary64.
    pub(crate) first: Vec<Option<Number>>,
    pub(crate) movers: Vec<Mover>,
    /// For each stock, the movers that may change it.
    pub(crate) writers: Vec<Vec<usize>>,
    pub(crate) samples: OnceCell<Samples>,
}

impl<'a> Economy<'a> {
    /// Gives `None` if the model is too large.
    pub(crate) fn new(start: &'a World) -> Option<Self> {
        let model = model::compiled(start.program());
        let mut fuel = FUEL.checked_sub(8 * (model.graph.nodes.len() + model.graph.flows.len()) as u64)?;
        let survey = Survey::new(model);
        let (bounds, first) = (survey.first_ranges(start), survey.first_totals(start));
        let (movers, writers) = (movers(&survey), vec![Vec::new(); survey.stocks()]);
        let mut economy = Self { start, survey, bounds, first, movers, writers, samples: OnceCell::new() };
        economy.settle(&mut fuel)?;
        for (index, mover) in economy.movers.iter().enumerate() {
            mover.notes.writes.iter().for_each(|&stock| economy.writers[stock].push(index));
        }
        Some(economy)
    }

    pub(crate) fn graph(&self) -> &'a Graph {
        self.survey.graph
    }

    /// What all copies of a stock can have together.
    pub(crate) fn total_range(&self, stock: Stock) -> Range {
        self.survey.total_range(&self.bounds, stock)
    }

    /// The movers that can ever move.
    pub(crate) fn live(&self) -> impl Iterator<Item = (usize, &Mover)> + Clone {
        self.movers.iter().enumerate().filter(|(_, mover)| !mover.moves.is_empty())
    }

    /// The movers that may change a form over stocks.
    pub(crate) fn movers_of(&self, form: &Form) -> BTreeSet<usize> {
        form.symbols().flat_map(|stock| &self.writers[stock]).copied().collect()
    }

    pub(crate) fn node_of(&self, agent: Agent) -> NodeId {
        match agent {
            Agent::Turn(actor) | Agent::Action(actor) | Agent::Triggers(actor) => {
                self.survey.model.wiring.actors[actor].node
            }
            Agent::Flow(flow) => self.graph().flows[flow].origin,
            Agent::Gate(gate) => gate,
        }
    }

    /// Reads each mover again whenever a bound that it used has grown.
    fn settle(&mut self, fuel: &mut u64) -> Option<()> {
        let mut queue: VecDeque<_> = (0..self.movers.len()).collect();
        let mut is_queued = vec![true; self.movers.len()];
        let mut users = vec![BTreeSet::new(); self.bounds.len()];
        let mut growths = vec![0u8; self.bounds.len()];
        while let Some(index) = queue.pop_front() {
            is_queued[index] = false;
            let (agent, cause) = (self.movers[index].agent, self.movers[index].cause);
            let (moves, notes) = Reader::new(&self.survey, &self.bounds, fuel).moves(agent, cause);
            for &stock in &notes.consulted {
                users[stock].insert(index);
            }
            for (stock, grown) in self.growth(agent, cause, &notes, fuel) {
                growths[stock] = growths[stock].saturating_add(1);
                self.bounds[stock] = match growths[stock] {
                    times if times > 2 * MOST_GROWTHS => self.opened(stock, &grown, self.widest(stock)),
                    times if times > MOST_GROWTHS => self.opened(stock, &grown, self.declared(stock)),
                    _ => grown,
                };
                queue.extend(
                    users[stock].iter().filter(|&&user| !std::mem::replace(&mut is_queued[user], true)),
                );
            }
            (self.movers[index].moves, self.movers[index].notes) = (moves, notes);
            *fuel = fuel.checked_sub(4)?;
        }
        Some(())
    }

    /// The bounds that a mover outgrows, as wide as it could make them by moving again and again.
    fn growth(&mut self, agent: Agent, cause: Cause, notes: &Notes, fuel: &mut u64) -> Vec<(Stock, Range)> {
        let grown = notes.reach.iter().map(|(&stock, reach)| (stock, self.bounds[stock].hull(reach)));
        let mut grown: Vec<_> = grown.filter(|(stock, range)| *range != self.bounds[*stock]).collect();
        let mut kept = Vec::new();
        for (stock, range) in grown.iter().filter(|(stock, _)| notes.consulted.contains(stock)) {
            let opened = self.opened(*stock, range, self.declared(*stock));
            kept.push((*stock, std::mem::replace(&mut self.bounds[*stock], opened)));
        }
        if kept.is_empty() {
            return grown;
        }
        // With those bounds out of the way, only the mover's own conditions hold it back.
        let further = Reader::new(&self.survey, &self.bounds, fuel).moves(agent, cause).1.reach;
        kept.into_iter().for_each(|(stock, range)| self.bounds[stock] = range);
        for (stock, range) in &mut grown {
            if let Some(further) = further.get(stock) {
                *range = range.hull(&further.held_to(&self.opened(*stock, range, self.declared(*stock))));
            }
        }
        grown
    }

    fn widest(&self, stock: Stock) -> Range {
        if self.survey.is_real(stock) { Range::ALL } else { Range::of_amounts() }
    }

    /// From a stock's `min` to its constant `max`.
    fn declared(&self, stock: Stock) -> Range {
        let Some(node) = self.survey.holder(stock) else { return Range::new(0, 1) };
        let max = self.graph().nodes[node].max.and_then(|max| self.graph().exprs.whole(max));
        Range { low: self.survey.min(node).low, high: max.map(Number::from).or(self.widest(stock).high) }
    }

    /// A stock's bounds, out to some limits on each side where `grown` is wider.
    fn opened(&self, stock: Stock, grown: &Range, limits: Range) -> Range {
        let (known, widest) = (&self.bounds[stock], limits.hull(grown));
        Range {
            low: if grown.low == known.low { known.low.clone() } else { widest.low },
            high: if grown.high == known.high { known.high.clone() } else { widest.high },
        }
    }
}

fn movers(survey: &Survey<'_>) -> Vec<Mover> {
    let (graph, wiring, mut all) = (survey.graph, &survey.model.wiring, Vec::new());
    for (id, actor) in wiring.actors.entries() {
        let agent = if actor.is_action { Agent::Action(id) } else { Agent::Turn(id) };
        let when = if actor.delivers { When::Passive } else { graph.nodes[actor.node].when };
        // Each new instance asks its `start` nodes, so they are as good as automatic.
        if when == When::Auto || (when == When::Start && actor.table != TableId::TOP) {
            all.push((agent, Cause::Time));
        } else {
            all.extend((when == When::User).then_some((agent, Cause::Player)));
            let can_be_asked = actor.delivers || survey.could_act[actor.node];
            all.extend(can_be_asked.then_some((agent, Cause::Request(survey.requests(id)))));
        }
        if survey.fires_by_others(id) && survey.witness(id).is_none() {
            all.push((Agent::Triggers(id), Cause::Time));
        }
    }
    all.extend(wiring.self_moving.iter().map(|&flow| (Agent::Flow(flow), Cause::Time)));
    all.extend(wiring.gates.iter().map(|&gate| (Agent::Gate(gate), Cause::Time)));
    all.into_iter()
        .map(|(agent, cause)| Mover { agent, cause, moves: Vec::new(), notes: Notes::default() })
        .collect()
}
