//! What a rule would press.
//!
//! The same code judges the world before a step and the steps that `advance` is about to skip. So wherever it finds
//! a reason not to act, it claims that the reason stays.

use std::cell::Cell;
use std::cmp::Ordering;

use micromach::tooling::graph::{Clause, Domain, ExprId, Graph, Parameter, Rule};
use micromach::tooling::number::{Binary, Value};
use micromach::tooling::reading::{Row, State};
use micromach::tooling::skipping::{Claim, Outlook};
use micromach::{Argument, Faults, Instance, Node, Target};

use super::dice::Dice;
use crate::Call;

/// A value that may draw is worked out in exact numbers, and so counts as this many.
const WEIGHT_OF_DICE: u64 = 5;

/// Judges one rule after another.
pub(crate) struct Judge<'a> {
    graph: &'a Graph,
    /// The place of the rule at hand, and how often it has fired in this turn.
    rule: usize,
    firing: u64,
    /// The `when` of the rule before, if that failed. Nothing has been pressed since, so it still would.
    failed: Option<ExprId>,
    /// All that the rule stands for and that its `when` allows, in the order that breaks ties.
    candidates: Vec<Candidate>,
    /// Those of one candidate after another. A number that the rule gives is filled in when it is needed.
    arguments: Vec<Argument>,
    keys: Vec<(usize, Value)>,
    /// How many values and refusals it has asked for.
    pub questions: Cell<u64>,
}

/// It holds handles, as a firing may move rows.
#[derive(Clone, Copy)]
struct Candidate {
    clause: usize,
    instance: Option<Instance>,
    first_argument: usize,
}

#[derive(Clone, Copy)]
pub(crate) struct Choice {
    candidate: Candidate,
    /// What the rule's number of times is, if it has one and this is its first firing.
    pub times: Option<u64>,
}

/// Whether a test is true, and has met nothing undefined.
pub(crate) fn holds(test: Value) -> bool {
    test.is_true() && is_defined(test)
}

fn is_defined(value: Value) -> bool {
    !value.faults.contains(Faults::UNDEFINED)
}

impl<'a> Judge<'a> {
    pub fn new(graph: &'a Graph) -> Self {
        let (candidates, arguments, keys, questions) = Default::default();
        Self { graph, rule: 0, firing: 0, failed: None, candidates, arguments, keys, questions }
    }

    /// Whether any rule would press something.
    pub fn would_act(&mut self, outlook: &mut dyn Outlook) -> bool {
        (0..self.graph.rules.len())
            .any(|rule| self.gather(rule, outlook) && self.choose(0, outlook).is_some())
    }

    pub fn candidate_count(&self) -> usize {
        self.candidates.len()
    }

    pub fn call(&self, Choice { candidate, .. }: Choice) -> Call {
        let node = Node::from_bits(self.graph.nodes[self.clause(candidate).node].handle);
        Call {
            target: Target { node, instance: candidate.instance },
            arguments: self.arguments_of(candidate).to_vec(),
        }
    }

    /// Turns to the first rule or the next, and tells whether its `when` lets it press anything.
    pub fn gather(&mut self, place: usize, outlook: &mut dyn Outlook) -> bool {
        (self.rule, self.firing) = (place, 0);
        let rule = self.rule();
        outlook.turn_to(rule.span);
        let failed = self.failed.filter(|_| place > 0);
        self.failed = rule.when.filter(|&when| failed == Some(when) || !self.passes(when, Row::TOP, outlook));
        if self.failed.is_some() {
            return false;
        }
        self.candidates.clear();
        self.arguments.clear();
        for (place, clause) in rule.clauses.iter().enumerate() {
            for row in outlook.eval().state.rows(self.graph.nodes[clause.node].table) {
                let instance = outlook.eval().state.instance(row);
                self.complete(
                    Candidate { clause: place, instance, first_argument: self.arguments.len() },
                    outlook,
                );
            }
        }
        !self.candidates.is_empty()
    }

    /// Adds a candidate for each way to go on from the arguments that this one has so far.
    fn complete(&mut self, so_far: Candidate, outlook: &mut dyn Outlook) {
        let (clause, place) = (self.clause(so_far), self.arguments.len() - so_far.first_argument);
        let last = place.checked_sub(1);
        let mut numbered = clause.names.iter().filter(|name| name.parameter == last && name.number.is_some());
        let state = outlook.eval().state;
        let is_meant = numbered.all(|name| {
            let row = self.row_of(so_far, name.parameter, state).zip(self.graph.locals[name.local].table);
            row.map(|(row, table)| state.number(state.around(row, table))) == name.number
        });
        let Some(parameter) = self.parameters(clause).get(place).filter(|_| is_meant) else {
            let is_allowed =
                |when| self.name(so_far, outlook).is_some_and(|row| self.passes(when, row, outlook));
            if is_meant && clause.when.is_none_or(is_allowed) {
                self.candidates.push(so_far);
            } else {
                self.arguments.truncate(so_far.first_argument);
            }
            return;
        };
        let options: Vec<Argument> = match parameter.domain {
            Domain::Whole(low, _) if clause.arguments[place].is_some() => vec![low.into()],
            Domain::Whole(low, high) => (low..=high).map(Argument::from).collect(),
            Domain::Instance(pool) => {
                let holder = self.parameters(clause)[..place].iter().position(|it| it.local == pool.within);
                let (pool, holder) = (&self.graph.nodes[pool.node], self.row_of(so_far, holder, state));
                let rows = holder
                    .zip(pool.instances)
                    .map(|(row, table)| state.inside(state.around(row, pool.table), table));
                rows.into_iter().flatten().filter_map(|row| state.instance(row)).map(Argument::from).collect()
            }
        };
        let earlier = self.arguments.split_off(so_far.first_argument);
        for option in options {
            let first_argument = self.arguments.len();
            self.arguments.extend(earlier.iter().chain([&option]));
            self.complete(Candidate { first_argument, ..so_far }, outlook);
        }
    }

    /// What to press after so many firings, if anything.
    pub fn choose(&mut self, firing: u64, outlook: &mut dyn Outlook) -> Option<Choice> {
        self.firing = firing;
        if let Some(side) = self.rule().best {
            let best = self.best(side, outlook)?;
            return self.try_to_press(self.candidates[best], outlook);
        }
        (0..self.candidates.len()).find_map(|place| self.try_candidate(place, outlook))
    }

    /// Chooses the candidate at this place, if the rule's filters allow it and it is not refused.
    pub fn try_candidate(&mut self, place: usize, outlook: &mut dyn Outlook) -> Option<Choice> {
        let candidate = self.candidates[place];
        self.admit(candidate, outlook).and_then(|_| self.try_to_press(candidate, outlook))
    }

    /// The place of the first candidate whose key no other's is on this side of.
    fn best(&mut self, side: Ordering, outlook: &mut dyn Outlook) -> Option<usize> {
        self.keys.clear();
        for (place, &candidate) in self.candidates.iter().enumerate() {
            let Some((row, key)) = self.admit(candidate, outlook).zip(self.clause(candidate).key) else {
                continue;
            };
            match self.rolled(key, row, 1 + place as u64, outlook) {
                value if is_defined(value) => self.keys.push((place, value)),
                _ => outlook.claim(key, row, Claim::Stays),
            }
        }
        let better = |best: (usize, Value), next: (usize, Value)| {
            if next.1.compare(best.1) == side { next } else { best }
        };
        let (best, value) = self.keys.iter().copied().reduce(better)?;
        if outlook.takes_claims() {
            let second = self.keys.iter().copied().filter(|it| it.0 != best).reduce(better);
            let middle = second.map(|it| it.1.binary(Binary::Add, value).binary(Binary::Divide, 2.into()));
            self.claim_order(best, side, middle, outlook);
        }
        Some(best)
    }

    /// The best stays the best while it is allowed, and no key crosses the middle between it and the second.
    fn claim_order(&self, best: usize, side: Ordering, middle: Option<Value>, outlook: &mut dyn Outlook) {
        for &(place, _) in &self.keys {
            let (candidate, side) =
                (self.candidates[place], if place == best { side } else { side.reverse() });
            let clause = self.clause(candidate);
            let Some((row, key)) = self.name(candidate, outlook).zip(clause.key) else { continue };
            outlook.claim(key, row, middle.map_or(Claim::IsDefined, |middle| Claim::Beside(side, middle)));
            for &test in clause.when.iter().chain(&clause.filters).filter(|_| place == best) {
                outlook.claim(test, row, Claim::Holds);
            }
        }
    }

    /// The row of a candidate that is alive and passes the rule's filters.
    fn admit(&self, candidate: Candidate, outlook: &mut dyn Outlook) -> Option<Row> {
        let filters = &self.clause(candidate).filters;
        self.name(candidate, outlook).filter(|&row| filters.iter().all(|&it| self.passes(it, row, outlook)))
    }

    fn try_to_press(&mut self, candidate: Candidate, outlook: &mut dyn Outlook) -> Option<Choice> {
        let (clause, row) = (self.clause(candidate), self.name(candidate, outlook)?);
        let mut times = None;
        if let Some(expr) = clause.times.filter(|_| self.firing == 0) {
            let value = self.value(expr, row, outlook);
            if !is_defined(value) || value.cut().0 < 1 {
                outlook.claim(expr, row, Claim::Beside(Ordering::Less, 1.into()));
                return None;
            }
            times = Some(value.cut().0.unsigned_abs());
        }
        for (place, (&given, parameter)) in clause.arguments.iter().zip(self.parameters(clause)).enumerate() {
            let (Some(expr), &Domain::Whole(low, high)) = (given, &parameter.domain) else { continue };
            let value = self.value(expr, row, outlook);
            outlook.claim(expr, row, Claim::StaysWhole);
            let (whole, faults) = value.cut();
            (faults.is_empty() && is_defined(value) && (low..=high).contains(&whole)).then_some(())?;
            self.arguments[candidate.first_argument + place] = whole.into();
        }
        (self.rule().is_activation || !self.is_refused(candidate, outlook))
            .then_some(Choice { candidate, times })
    }

    fn is_refused(&self, candidate: Candidate, outlook: &mut dyn Outlook) -> bool {
        self.questions.update(|count| count + 1);
        let row = self.row_of(candidate, None, outlook.eval().state);
        row.is_none_or(|row| outlook.refuses(self.clause(candidate).node, row, self.arguments_of(candidate)))
    }

    /// Gives a candidate's instances and numbers their names, and gives the row in which its expressions are read.
    fn name(&self, candidate: Candidate, outlook: &mut dyn Outlook) -> Option<Row> {
        let (clause, mut eval, mut own) = (self.clause(candidate), outlook.eval(), None);
        for name in &clause.names {
            let argument = name.parameter.map(|place| self.arguments[candidate.first_argument + place]);
            if let Some(Argument::Whole(whole)) = argument {
                eval.name(name.local, whole);
                continue;
            }
            let row = eval.state.around(
                self.row_of(candidate, name.parameter, eval.state)?,
                self.graph.locals[name.local].table?,
            );
            eval.name(name.local, row.index.into());
            own = if name.local == clause.this { Some(row) } else { own };
        }
        own
    }

    /// The row of an argument, or of the node; `None` if its instance has ended.
    fn row_of(&self, candidate: Candidate, parameter: Option<usize>, state: &State) -> Option<Row> {
        match parameter.map(|place| self.arguments[candidate.first_argument + place]) {
            None => candidate.instance.map_or(Some(Row::TOP), |instance| state.find(instance)),
            Some(Argument::Instance(instance)) => state.find(instance),
            Some(Argument::Whole(_)) => None,
        }
    }

    fn passes(&self, test: ExprId, row: Row, outlook: &mut dyn Outlook) -> bool {
        let passes = holds(self.value(test, row, outlook));
        if !passes {
            outlook.claim(test, row, Claim::Fails);
        }
        passes
    }

    /// Its dice are the same for all candidates.
    fn value(&self, expr: ExprId, row: Row, outlook: &mut dyn Outlook) -> Value {
        self.rolled(expr, row, 0, outlook)
    }

    fn rolled(&self, expr: ExprId, row: Row, roller: u64, outlook: &mut dyn Outlook) -> Value {
        self.questions.update(|count| count + if self.rule().draws { WEIGHT_OF_DICE } else { 1 });
        let mut eval = outlook.eval();
        if !self.rule().draws {
            return eval.value(expr, row);
        }
        eval.drawn(expr, row, &mut Dice::new(self.graph, eval.state, [self.firing, roller]))
    }

    fn rule(&self) -> &'a Rule {
        &self.graph.rules[self.rule]
    }

    fn clause(&self, candidate: Candidate) -> &'a Clause {
        &self.rule().clauses[candidate.clause]
    }

    fn parameters(&self, clause: &Clause) -> &'a [Parameter] {
        self.graph.nodes[clause.node].action.map_or(&[], |action| &self.graph.actions[action].parameters)
    }

    fn arguments_of(&self, candidate: Candidate) -> &[Argument] {
        &self.arguments[candidate.first_argument..][..self.clause(candidate).arguments.len()]
    }
}
