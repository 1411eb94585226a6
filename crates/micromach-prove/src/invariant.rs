//! Linear invariants: weighted sums of stocks that no play takes above a bound.

use std::collections::{BTreeMap, BTreeSet};

use micromach::tooling::graph::TableId;

use crate::economy::{Economy, Mover};
use crate::linear::{
    Case, Effort, Form, LinearProgram, Number, Symbol, abs, floor, is_negative, is_positive,
};
use crate::reader::{Agent, Move};
use crate::sample;
use crate::stock::{Stock, Survey};

/// A move, by the index of its mover and its own.
pub(crate) type MoveId = (usize, usize);

/// A form over stocks that is never above 0.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Invariant(pub(crate) Form);

impl Move {
    /// By how much it changes a weighted sum of stocks.
    pub(crate) fn gain(&self, weights: &Form) -> Form {
        weighed(&self.changes, weights)
    }

    /// Those of its facts that speak of stocks alone, as forms over stocks.
    pub(crate) fn facts_of_stocks(&self) -> Vec<Form> {
        self.facts_of(&self.before)
    }

    /// The same, where these symbols stand for the stocks.
    pub(crate) fn facts_of(&self, symbols: &BTreeMap<Stock, Symbol>) -> Vec<Form> {
        let stock_of: BTreeMap<_, _> = symbols.iter().map(|(&stock, &symbol)| (symbol, stock)).collect();
        let over_stocks = |fact: &Form| {
            let mut form = Form::number(fact.constant.clone());
            for (symbol, factor) in fact.terms() {
                form.add_term(*stock_of.get(symbol)?, factor.clone());
            }
            Some(form)
        };
        self.case.facts().iter().filter_map(over_stocks).collect()
    }

    /// Its case, with a form for each of these stocks as it is before the move.
    fn with_stocks(&self, economy: &Economy<'_>, stocks: impl Iterator<Item = Stock>) -> (Case, Vec<Form>) {
        let mut case = self.case.clone();
        let known = |stock| self.before.get(&stock).map(|&symbol| Form::symbol(symbol));
        let forms = stocks
            .map(|it| known(it).unwrap_or_else(|| case.unknown(economy.total_range(it), true)))
            .collect();
        (case, forms)
    }

    /// Its case, with the value of a form over stocks before the move.
    fn with_value(&self, economy: &Economy<'_>, form: &Form) -> (Case, Form) {
        let (case, stocks) = self.with_stocks(economy, form.symbols());
        let mut value = Form::number(form.constant.clone());
        stocks.iter().zip(form.terms()).for_each(|(stock, (_, weight))| value.add_scaled(stock, weight));
        (case, value)
    }
}

/// The sum of some changes, each times the weight of its stock.
pub(crate) fn weighed(changes: &BTreeMap<Stock, Form>, weights: &Form) -> Form {
    let mut sum = Form::default();
    for (stock, change) in changes {
        weights.factor(*stock).into_iter().for_each(|weight| sum.add_scaled(change, weight));
    }
    sum
}

impl Invariant {
    /// The opposite of the fact that a form over whole stocks is not below 0.
    pub(crate) fn denying(fact: &Form) -> Self {
        let mut form = fact.in_lowest_terms();
        form.constant = floor(&form.constant) + Number::ONE;
        Self(form)
    }

    /// One by which a case never comes about, if its own move is taken not to have happened before.
    pub(crate) fn against(
        economy: &Economy<'_>,
        case: &Move,
        own: Option<MoveId>,
        effort: &mut Effort,
    ) -> Option<Self> {
        let mut suspects = suspects(economy, case).into_iter();
        suspects
            .find(|it| it.rules_out(economy, case) && it.holds(economy, own, effort))
            .or_else(|| Self::solve(economy, case, own, effort))
    }

    fn solve(economy: &Economy<'_>, case: &Move, own: Option<MoveId>, effort: &mut Effort) -> Option<Self> {
        if sample::allows(economy, case) {
            return None;
        }
        let (stocks, movers) = neighbourhood(economy, case.before.keys().copied());
        effort.spend(movers.len())?;
        let (mut program, mut weights) = (LinearProgram::default(), BTreeMap::new());
        for stock in stocks {
            // A request can lapse at any time, so its weight is never below 0.
            let below = economy.survey.holder(stock).map_or(Form::default(), |_| program.unknown(1.0));
            weights.insert(stock, program.unknown(1.0).minus(&below));
        }
        for (_, step) in moves_of(economy, &movers).filter(|(id, _)| Some(*id) != own) {
            let changes =
                step.changes.iter().filter_map(|(stock, change)| Some((weights.get(stock)?.clone(), change)));
            program.demand(&step.case, changes);
        }
        let (known, amounts) = case.with_stocks(economy, weights.keys().copied());
        let first = |stock: &Stock| economy.first[*stock].clone().unwrap_or_default();
        let falls: Vec<_> =
            weights.keys().zip(amounts).map(|(stock, now)| now.negated().shifted(first(stock))).collect();
        let one = Form::number(1);
        program.demand(&known, weights.values().cloned().zip(&falls).chain([(one.clone(), &one)]));
        program.solve(effort, |values| {
            let mut form = Form::default();
            for (stock, weight) in &weights {
                let weight = weight.value(|unknown| values[unknown].clone());
                form.constant -= &weight * first(stock);
                form.add_term(*stock, weight);
            }
            let invariant = Self(form.in_lowest_terms());
            (invariant.rules_out(economy, case) && invariant.holds(economy, own, &mut Effort::default()))
                .then_some(invariant)
        })
    }

    pub(crate) fn rules_out(&self, economy: &Economy<'_>, case: &Move) -> bool {
        let (case, value) = case.with_value(economy, &self.0);
        case.greatest(&value.negated()).is_some_and(|most| is_negative(&most))
    }

    /// Checks in exact arithmetic that it holds at first, and that each move but `left_out` keeps it.
    ///
    /// A move keeps it if it never raises the sum, or if it raises it only as far as the bound. The second
    /// rests on what the move has read, so no other move that raises the sum may happen at the same time.
    pub(crate) fn holds(&self, economy: &Economy<'_>, left_out: Option<MoveId>, effort: &mut Effort) -> bool {
        let (form, survey) = (&self.0, &economy.survey);
        let is_request = |stock: Stock| survey.holder(stock).is_none();
        let is_fit = |(stock, weight): &(Stock, Number)| {
            !(survey.is_real(*stock) || is_request(*stock) && is_negative(weight))
        };
        if !form.terms().iter().all(is_fit)
            || is_positive(&form.value(|it| economy.first[it].clone().unwrap_or_default()))
        {
            return false;
        }
        let movers = economy.movers_of(form);
        let mut raising_turn = None;
        effort.spend(movers.len() / 4).is_some()
            && moves_of(economy, &movers).filter(|(id, _)| Some(*id) != left_out).all(|((mover, _), step)| {
                let (mover, gain) = (&economy.movers[mover], step.gain(form));
                if step.case.is_never_positive(&gain) {
                    return true;
                }
                let is_alone = match mover.agent {
                    Agent::Action(_) => true,
                    agent => moves_once(survey, agent) && *raising_turn.get_or_insert(agent) == agent,
                };
                if !is_alone
                    || has_pieces(mover)
                    || form.symbols().any(is_request)
                    || effort.spend(form.terms().len()).is_none()
                {
                    return false;
                }
                let (mut case, value) = step.with_value(economy, form);
                case.assume(&value.negated()).is_none() || case.is_never_positive(&value.plus(&gain))
            })
    }

    /// In the model's words, such as `gold + 5 * herbs <= 10 + earned`.
    pub(crate) fn words(&self, name: impl Fn(Stock) -> String, is_equation: bool) -> String {
        let side = |sign: fn(&Number) -> bool| {
            let terms = self.0.terms().iter().filter(|(_, weight)| sign(weight));
            Vec::from_iter(terms.map(|(stock, weight)| match abs(weight) {
                weight if weight.is_one() => name(*stock),
                weight => format!("{weight} * {}", name(*stock)),
            }))
        };
        let (mut left, mut right, bound) = (side(is_positive), side(is_negative), -&self.0.constant);
        if left.is_empty() {
            return format!("{} {} {}", right.join(" + "), if is_equation { "==" } else { ">=" }, -bound);
        } else if is_negative(&bound) && !right.is_empty() {
            left.push((-bound).to_string());
        } else if !bound.is_zero() || right.is_empty() {
            right.insert(0, bound.to_string());
        }
        format!("{} {} {}", left.join(" + "), if is_equation { "==" } else { "<=" }, right.join(" + "))
    }
}

pub(crate) fn has_pieces(mover: &Mover) -> bool {
    mover.moves.last().is_some_and(|last| last.is_piece)
}

/// Whether an agent that is no action moves at most once in a step or wave.
fn moves_once(survey: &Survey<'_>, agent: Agent) -> bool {
    let actors = &survey.model.wiring.actors;
    match agent {
        Agent::Turn(actor) => actors[actor].table == TableId::TOP && !actors[actor].delivers,
        Agent::Flow(flow) => survey.graph.flows[flow].table == TableId::TOP,
        _ => false,
    }
}

fn moves_of<'a>(
    economy: &'a Economy<'_>,
    movers: &'a BTreeSet<usize>,
) -> impl Iterator<Item = (MoveId, &'a Move)> {
    movers.iter().flat_map(|&mover| {
        economy.movers[mover].moves.iter().enumerate().map(move |(index, it)| ((mover, index), it))
    })
}

/// The opposite of each thing that a case says of stocks. What a designer asserts is often an invariant as it stands.
fn suspects(economy: &Economy<'_>, case: &Move) -> Vec<Invariant> {
    let mut facts = case.facts_of_stocks();
    for (&stock, &symbol) in &case.before {
        let (known, all, amount) =
            (case.case.range_of(symbol), economy.total_range(stock), Form::symbol(stock));
        facts.extend(known.low.iter().filter(|_| known.low != all.low).map(|low| amount.shifted(-low)));
        facts.extend(
            known
                .high
                .iter()
                .filter(|_| known.high != all.high)
                .map(|high| amount.negated().shifted(high.clone())),
        );
    }
    facts.iter().map(Invariant::denying).collect()
}

/// The whole stocks that moves link to some, and the movers that change them.
fn neighbourhood(
    economy: &Economy<'_>,
    first: impl Iterator<Item = Stock>,
) -> (BTreeSet<Stock>, BTreeSet<usize>) {
    let (mut stocks, mut movers, mut pending) = (BTreeSet::new(), BTreeSet::new(), Vec::from_iter(first));
    while let Some(stock) = pending.pop() {
        if !economy.survey.is_real(stock) && stocks.insert(stock) {
            for &mover in economy.writers[stock].iter().filter(|&&mover| movers.insert(mover)) {
                pending.extend(&economy.movers[mover].notes.writes);
            }
        }
    }
    (stocks, movers)
}
