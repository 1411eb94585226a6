//! A trace as a list of steps to read, with the values that its rates had.

use std::collections::{HashSet, VecDeque};

use micromach::World;
use micromach::tooling::graph::{Expr, ExprId, Graph, TableId};
use micromach::tooling::reading::{self, Row};
use micromach::tooling::{model, text};
use micromach_balance::Reading;
use micromach_explore::{Move, Transition};
use serde::Serialize;

/// A longer story loses its middle.
const MOST_PASSAGES: usize = 200;
const MOST_SENTENCES: usize = 24;

#[derive(Serialize)]
pub struct Story {
    name: String,
    passages: VecDeque<Passage>,
    /// How many moments it leads through, after the first.
    pub length: usize,
}

/// Equal steps or firings in a row.
#[derive(Serialize)]
struct Passage {
    /// The first and the last moment that they lead to.
    moments: [usize; 2],
    /// The numbers of the first and the last step. Firings have none.
    steps: Option<[u64; 2]>,
    sentences: Vec<String>,
    rates: Vec<String>,
}

impl Story {
    pub fn new(name: &str) -> Self {
        Self { name: name.into(), passages: VecDeque::new(), length: 0 }
    }

    /// Adds what happens next, from the world `before`.
    pub fn tell(&mut self, transition: &Transition, before: &World) {
        self.length += 1;
        let (sentences, rates) = (sentences(transition, MOST_SENTENCES), rates(transition, before));
        let steps = transition.is_step().then(|| [before.step_number() + 1; 2]);
        if let Some(last) = self.passages.back_mut()
            && (last.steps.is_some(), &last.sentences, &last.rates) == (steps.is_some(), &sentences, &rates)
        {
            last.moments[1] += 1;
            last.steps.iter_mut().for_each(|steps| steps[1] += 1);
            return;
        }
        if self.passages.len() == MOST_PASSAGES {
            self.passages.remove(MOST_PASSAGES / 2);
        }
        self.passages.push_back(Passage { moments: [self.length; 2], steps, sentences, rates });
    }
}

/// What happened, in at most so many sentences.
pub fn sentences(transition: &Transition, most: usize) -> Vec<String> {
    let mut sentences = transition.sentences();
    if sentences.len() > most {
        sentences.splice(most.., [format!("and {} more", sentences.len() - most)]);
    }
    sentences
}

fn rates(transition: &Transition, before: &World) -> Vec<String> {
    let mut seen = HashSet::new();
    let rates = transition.moves.iter().filter_map(|it| rate(it, before));
    rates.filter(|rate| seen.insert(rate.clone())).take(MOST_SENTENCES).collect()
}

/// Such as "`herbPrice` is 3". There is nothing to say of a rate that is written as a number.
fn rate(carried: &Move, before: &World) -> Option<String> {
    let (graph, state) = (&model::compiled(before.program()).graph, reading::state(before));
    let flow = &graph.flows[carried.flow];
    let written = text::slice(before.program(), flow.rate_span);
    let written = written.split('|').next().filter(|_| flow.interval > 1).unwrap_or(written).trim();
    let written = written.strip_prefix("carry").filter(|_| flow.carry).unwrap_or(written).trim();
    if matches!(written, "" | "all") || written.parse::<f64>().is_ok() || !is_known_before(graph, flow.rate) {
        return None;
    }
    let ends = [&carried.origin, &carried.target].into_iter();
    let mut rows = ends.filter_map(|path| state.find(before.locate(path).ok()?.instance?));
    let row = if flow.table == TableId::TOP { Row::TOP } else { rows.find(|row| row.table == flow.table)? };
    let value = reading::eval(before, |eval| eval.value(flow.rate, row));
    Some(format!("`{written}` is {}", Reading::from(value)))
}

/// Whether an expression has the same value during a step as just before it.
fn is_known_before(graph: &Graph, expr: ExprId) -> bool {
    let (mut pending, mut seen) = (vec![expr], HashSet::new());
    while let Some(id) = pending.pop() {
        match graph.exprs[id] {
            _ if !seen.insert(id) => {}
            Expr::Active(_) | Expr::Now => return false,
            Expr::Let(named) => pending.push(graph.lets[named].body),
            expr if expr.draws() => return false,
            expr => pending.extend(expr.operands()),
        }
    }
    true
}
