//! LTL: a search for a play that satisfies the formula's negation.
//!
//! The automaton is a tableau, built as the graph needs it. Its state is the set of temporal operators
//! that still have a demand on the rest of the play. A play satisfies the negation if it can go round
//! a loop in which no until is put off for ever.

use micromach_explore::Limit;
use rustc_hash::FxHashMap;

use super::Explored;
use super::witness::Witness;
use crate::formula::{Atom, Formula, Kind};
use crate::graph::{Budget, Components, Edge, Lts, Numbering, State, number, shortest_path};

/// A bit for each temporal operator.
type Demands = u64;

/// A formula with its negations pushed down to the atoms.
enum Term {
    Literal {
        atom: usize,
        wanted: bool,
    },
    All(Vec<Term>),
    Any(Vec<Term>),
    /// The operator of this bit.
    Temporal(usize),
}

enum Operator {
    Next(Term),
    /// The first holds until the second does, which it must.
    Until(Term, Term),
    /// The second holds until the first does too, or for ever.
    Release(Term, Term),
}

#[derive(Default)]
struct Tableau {
    operators: Vec<Operator>,
    untils: Demands,
    /// How many sets of demands may be open for one state.
    most_alternatives: usize,
}

/// The least sets of demands on the next state with which something holds in this one.
type Alternatives = Vec<Demands>;

impl Tableau {
    fn add(&mut self, formula: &Formula, negated: bool) -> Term {
        let constant =
            |value: bool| if value != negated { Term::All(Vec::new()) } else { Term::Any(Vec::new()) };
        let (is_until, first, second) = match &formula.kind {
            Kind::Constant(value) => return constant(*value),
            Kind::Atom(atom) => return Term::Literal { atom: *atom, wanted: !negated },
            Kind::Not(inner) => return self.add(inner, !negated),
            Kind::And(parts) | Kind::Or(parts) => {
                let parts = parts.iter().map(|part| self.add(part, negated)).collect();
                return if matches!(formula.kind, Kind::And(_)) != negated {
                    Term::All(parts)
                } else {
                    Term::Any(parts)
                };
            }
            Kind::Next { body, .. } => {
                let body = self.add(body, negated);
                return self.push(Operator::Next(body));
            }
            Kind::Until { hold: Some(hold), goal, .. } => {
                (true, self.add(hold, negated), self.add(goal, negated))
            }
            Kind::Until { goal, .. } => (true, constant(true), self.add(goal, negated)),
            Kind::Always { body, .. } => (false, constant(false), self.add(body, negated)),
            _ => unreachable!("the parser allows nothing else in LTL"),
        };
        self.push(if is_until != negated {
            Operator::Until(first, second)
        } else {
            Operator::Release(first, second)
        })
    }

    fn push(&mut self, operator: Operator) -> Term {
        self.untils |= Demands::from(matches!(operator, Operator::Until(..))) << self.operators.len();
        self.operators.push(operator);
        Term::Temporal(self.operators.len() - 1)
    }

    fn meet(&self, term: &Term, truths: &[bool]) -> Result<Alternatives, Limit> {
        let meet = |term| self.meet(term, truths);
        match term {
            Term::Literal { atom, wanted } => Ok(if truths[*atom] == *wanted { vec![0] } else { Vec::new() }),
            Term::All(parts) => {
                parts.iter().try_fold(vec![0], |so_far, part| self.both(&so_far, &meet(part)?))
            }
            Term::Any(parts) => {
                parts.iter().try_fold(Vec::new(), |so_far, part| self.either(so_far, meet(part)?))
            }
            Term::Temporal(bit) => match &self.operators[*bit] {
                Operator::Next(_) => Ok(vec![1 << bit]),
                Operator::Until(hold, goal) => {
                    self.either(meet(goal)?, self.both(&meet(hold)?, &[1 << bit])?)
                }
                Operator::Release(end, hold) => {
                    self.both(&meet(hold)?, &self.either(meet(end)?, vec![1 << bit])?)
                }
            },
        }
    }

    fn meet_all(&self, demands: Demands, truths: &[bool]) -> Result<Alternatives, Limit> {
        let mut demanded = self.operators.iter().enumerate().filter(|(bit, _)| demands >> bit & 1 == 1);
        demanded.try_fold(vec![0], |so_far, (bit, operator)| match operator {
            Operator::Next(body) => self.both(&so_far, &self.meet(body, truths)?),
            _ => self.both(&so_far, &self.meet(&Term::Temporal(bit), truths)?),
        })
    }

    fn both(&self, first: &[Demands], second: &[Demands]) -> Result<Alternatives, Limit> {
        if first.len() * second.len() > self.most_alternatives {
            return Err(Limit::Branching);
        }
        self.either(first.iter().flat_map(|a| second.iter().map(move |b| a | b)).collect(), Vec::new())
    }

    fn either(&self, mut all: Alternatives, more: Alternatives) -> Result<Alternatives, Limit> {
        all.extend(more);
        // A set sorts after those that it contains.
        all.sort_unstable();
        let mut least = Alternatives::new();
        for demands in all {
            if least.iter().all(|fewer| fewer & !demands != 0) {
                least.push(demands);
            }
        }
        if least.len() > self.most_alternatives { Err(Limit::Branching) } else { Ok(least) }
    }
}

/// The graph and the automaton in step. An edge's label is the number of the graph's edge.
struct Product {
    lts: Lts,
    /// A state of the graph, and what is demanded of those after it. The nearest come first.
    pairs: Numbering<(State, Demands)>,
    /// How many of them are the graph's first state.
    first_count: u32,
    /// For each later one, the pair and the edge of the graph by which it was first reached.
    reached_by: Vec<(State, u32)>,
}

impl Product {
    fn new(explored: &Explored, tableau: &Tableau, root: &Term, budget: Budget) -> Result<Self, Limit> {
        let (graph, truths) = (&explored.space.lts, &explored.truths);
        let mut pairs: Numbering<_> =
            tableau.meet(root, truths.at(0))?.into_iter().map(|it| (0, it)).collect();
        let (first_count, mut lts, mut reached_by) = (pairs.len() as u32, Lts::default(), Vec::new());
        let (mut known, mut edges, mut budget) = (FxHashMap::default(), Vec::new(), budget);
        let reads_stuck = explored.parsed.atoms.contains(&Atom::Stuck);
        while let Some(&(state, demands)) = pairs.get_index(lts.len()) {
            for label in graph.numbers(state) {
                let next = graph.edge(label).target;
                if reads_stuck && explored.space.is_unexplored(next) {
                    continue;
                }
                let key = (demands, truths.of[next as usize]);
                if let std::collections::hash_map::Entry::Vacant(place) = known.entry(key) {
                    let alternatives = tableau.meet_all(demands, truths.at(next))?;
                    budget.spend(64 + size_of_val(&alternatives[..]))?;
                    place.insert(alternatives);
                }
                for &left in &known[&key] {
                    let count = pairs.len();
                    edges.push(Edge { label, target: number(&mut pairs, (next, left)) });
                    reached_by.extend((pairs.len() > count).then_some((lts.len() as State, label)));
                }
                budget.admit(80 * pairs.len() + 8 * (lts.edge_count() + edges.len()))?;
            }
            lts.push(edges.drain(..));
        }
        Ok(Self { lts, pairs, first_count, reached_by })
    }

    fn demands(&self, pair: State) -> Demands {
        self.pairs[pair as usize].1
    }

    fn stem(&self, pair: State) -> Vec<u32> {
        let origin = |pair: State| Some(self.reached_by[pair.checked_sub(self.first_count)? as usize]);
        let back = std::iter::successors(origin(pair), |&(before, _)| origin(before));
        let mut stem: Vec<_> = back.map(|(_, edge)| edge).collect();
        stem.reverse();
        stem
    }

    /// A loop from `start` on which each of the untils is met somewhere.
    fn cycle(&self, start: State, untils: Demands, components: &Components) -> Option<Vec<u32>> {
        let is_near = |pair: State| components.of[pair as usize] == components.of[start as usize];
        // Whether a step has been taken is part of the search, as a loop needs one.
        let next = |(pair, _): (State, bool)| {
            let edges = self.lts.edges(pair).iter().filter(|edge| is_near(edge.target));
            edges.map(|edge| (edge.label, (edge.target, true)))
        };
        let (mut cycle, mut here, mut put_off) = (Vec::new(), (start, false), untils & self.demands(start));
        while put_off != 0 {
            let (path, end) = shortest_path(here, next, |(pair, _)| put_off & !self.demands(pair) != 0)?;
            cycle.extend(path);
            (here, put_off) = (end, put_off & self.demands(end.0));
        }
        cycle.extend(shortest_path(here, next, |end| end == (start, true))?.0);
        Some(cycle)
    }
}

/// A play on which the formula is false, if the explored states have one.
pub fn refute(explored: &Explored) -> Result<Option<Witness>, Limit> {
    let space = &explored.space;
    // Comparing the alternatives with one another takes their square.
    let most_alternatives = space.limits.branching.saturating_mul(8).isqrt() as usize;
    let mut tableau = Tableau { most_alternatives, ..Tableau::default() };
    if space.is_unexplored(0) {
        return Ok(None);
    }
    let root = tableau.add(&explored.parsed.root, true);
    let product = Product::new(explored, &tableau, &root, space.budget())?;
    let components = Components::new(&product.lts, |_| true);
    let mut always_put_off = vec![tableau.untils; components.count()];
    for pair in product.lts.states() {
        always_put_off[components.of[pair as usize] as usize] &= product.demands(pair);
    }
    let is_fair = |&pair: &State| {
        components.is_on_a_cycle(pair) && always_put_off[components.of[pair as usize] as usize] == 0
    };
    if let Some(start) = product.lts.states().find(is_fair) {
        return Ok(product
            .cycle(start, tableau.untils, &components)
            .map(|cycle| lasso(product.stem(start), cycle)));
    }
    // Only a graph that was cut short can have a hopeless beginning and no loop after it.
    let hopeless = product.lts.states().find(|&pair| product.demands(pair) == 0);
    let conclusion = Some("the formula is false whatever follows".into());
    Ok(hopeless.map(|pair| Witness { path: product.stem(pair), loops_to: None, conclusion }))
}

/// The shortest way to write down the endless play of a stem and a loop.
fn lasso(mut path: Vec<u32>, mut cycle: Vec<u32>) -> Witness {
    let repeats = |&period: &usize| {
        cycle.len().is_multiple_of(period) && cycle[period..] == cycle[..cycle.len() - period]
    };
    cycle.truncate((1..cycle.len()).find(repeats).unwrap_or(cycle.len()));
    let shared = path.iter().rev().zip(cycle.iter().rev().cycle()).take_while(|(a, b)| a == b).count();
    let loops_to = Some(path.len() - shared);
    path.extend(&cycle);
    path.truncate(path.len() - shared);
    Witness { path, loops_to, conclusion: None }
}
