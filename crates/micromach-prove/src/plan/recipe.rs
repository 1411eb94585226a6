//! Moves with their rates guessed, as plain numbers.

use std::collections::{BTreeMap, BTreeSet};

use micromach::tooling::graph::{Domain, NodeId};

use crate::economy::{Economy, Mover};
use crate::linear::{Form, Number, Range, to_f64};
use crate::prices::Room;
use crate::reader::{Agent, Cause, Guess, Move, Reader};
use crate::stock::Stock;

/// A parameter with no more values is tried with each, and any other with a few.
const FEW_VALUES: i64 = 8;
const MOST_ARGUMENT_SETS: usize = 24;
/// How far a chain of triggers is followed.
const MOST_FOLLOWERS: u32 = 8;

/// A `user` node, with a number for each of its parameters.
#[derive(Clone, Debug)]
pub(super) struct Button {
    pub(super) node: NodeId,
    pub(super) arguments: Vec<i64>,
}

#[derive(Clone, Debug)]
pub(super) struct Recipe {
    pub(super) mover: usize,
    /// `None` if it happens by itself.
    pub(super) button: Option<Button>,
    /// With the worst of luck, and with what its triggers set off.
    pub(super) changes: BTreeMap<Stock, f64>,
    /// The least and the most that each stock may have beforehand.
    pub(super) needs: BTreeMap<Stock, [f64; 2]>,
    /// Further demands: none of these forms over stocks may be below 0.
    pub(super) conditions: Vec<Form>,
    /// How many steps its triggers take.
    pub(super) lag: u32,
    pub(super) rates_read: BTreeSet<Stock>,
    pub(super) draws: bool,
    pub(super) has_conditions: bool,
}

impl Recipe {
    /// Whether a `max` or a condition stops it from adding to a stock.
    pub(super) fn stops_when_full(&self, room: &Room, stock: Stock) -> bool {
        !room.is_ample(stock) || self.needs.get(&stock).is_some_and(|[_, most]| most.is_finite())
    }

    pub(super) fn change(&self, stock: Stock) -> f64 {
        self.changes.get(&stock).copied().unwrap_or(0.0)
    }
}

/// The recipes of all movers, where rates find these amounts.
pub(super) fn all(economy: &Economy<'_>, amount: &dyn Fn(Stock) -> Number, fuel: &mut u64) -> Vec<Recipe> {
    let (mut recipes, mut followers) = (Vec::new(), BTreeMap::new());
    for (index, mover) in
        economy.live().filter(|(_, it)| !matches!(it.agent, Agent::Gate(_) | Agent::Triggers(_)))
    {
        for arguments in argument_sets(economy, mover) {
            let reader = Reader::new(&economy.survey, &economy.bounds, fuel);
            let (moves, _) =
                reader.guessing(Guess { amount, arguments: &arguments }).moves(mover.agent, mover.cause);
            let button = (mover.cause == Cause::Player)
                .then(|| Button { node: economy.node_of(mover.agent), arguments });
            let (pieces, ways): (Vec<_>, Vec<_>) = moves.iter().partition(|step| step.is_piece);
            let mut ways = ways.into_iter().map(|step| {
                let mut recipe = Recipe { button: button.clone(), ..recipe(economy, index, step) };
                // A loop over instances is taken to meet one.
                pieces.iter().for_each(|piece| add(&mut recipe, &self::recipe(economy, index, piece)));
                recipe
            });
            match mover.cause {
                Cause::Request(stock) => followers.extend(ways.next().map(|recipe| (stock, recipe))),
                _ => recipes.extend(ways),
            }
        }
    }
    recipes.iter_mut().for_each(|recipe| follow(economy, recipe, &followers));
    recipes.retain(|recipe| !recipe.changes.is_empty() || !recipe.rates_read.is_empty());
    recipes
}

fn argument_sets(economy: &Economy<'_>, mover: &Mover) -> Vec<Vec<i64>> {
    let mut sets = vec![Vec::new()];
    let Agent::Action(_) = mover.agent else { return sets };
    for parameter in &economy.graph().action_of(economy.node_of(mover.agent)).parameters {
        let values: BTreeSet<_> = match parameter.domain {
            Domain::Whole(low, high) if high.saturating_sub(low) < FEW_VALUES => (low..=high).collect(),
            Domain::Whole(low, high) => [low, 1, 2, 10, high].map(|value| value.clamp(low, high)).into(),
            Domain::Instance(_) => [0].into(),
        };
        let longer = sets.iter().flat_map(|set| values.iter().map(|&value| [&set[..], &[value]].concat()));
        sets = longer.take(MOST_ARGUMENT_SETS).collect();
    }
    sets
}

fn recipe(economy: &Economy<'_>, mover: usize, step: &Move) -> Recipe {
    let notes = &economy.movers[mover].notes;
    let changes =
        step.changes.iter().map(|(&stock, change)| (stock, step.case.range(change).to_f64()[0].max(-1e9)));
    let mut needs = BTreeMap::new();
    for (&stock, &symbol) in &step.before {
        let range = step.case.range_of(symbol);
        needs.extend((*range != economy.total_range(stock)).then(|| (stock, range.to_f64())));
    }
    for (&stock, guessed) in &step.guessed {
        let (first, guessed) = (economy.first[stock].as_ref().map_or(0.0, to_f64), to_f64(guessed));
        let [low, high] = needs.entry(stock).or_insert(Range::ALL.to_f64());
        if guessed > first {
            *low = low.max(guessed);
        } else if guessed < first {
            *high = high.min(guessed);
        }
    }
    Recipe {
        mover,
        button: None,
        changes: changes.filter(|(_, change)| *change != 0.0).collect(),
        needs,
        conditions: step.facts_of_stocks(),
        lag: 0,
        rates_read: step.guessed.keys().copied().collect(),
        draws: notes.draws,
        has_conditions: notes.has_conditions,
    }
}

fn add(recipe: &mut Recipe, other: &Recipe) {
    for (&stock, &[low, high]) in &other.needs {
        let change = recipe.change(stock);
        let [least, most] = recipe.needs.entry(stock).or_insert(Range::ALL.to_f64());
        (*least, *most) = (least.max(low - change), most.min(high - change));
    }
    other.changes.iter().for_each(|(&stock, change)| *recipe.changes.entry(stock).or_default() += change);
    recipe.rates_read.extend(&other.rates_read);
    recipe.draws |= other.draws;
}

/// Puts what its requests set off in their place.
fn follow(economy: &Economy<'_>, recipe: &mut Recipe, followers: &BTreeMap<Stock, Recipe>) {
    let requests = economy.graph().nodes.len()..;
    while recipe.lag < MOST_FOLLOWERS {
        let asked = recipe.changes.range(requests.clone()).filter(|(_, times)| **times >= 1.0);
        let asked: Vec<_> = asked.filter_map(|(stock, _)| followers.get(stock)).collect();
        if asked.is_empty() {
            break;
        }
        asked.into_iter().for_each(|follower| add(recipe, follower));
        recipe.lag += 1;
    }
    recipe.changes.retain(|stock, change| !requests.contains(stock) && *change != 0.0);
}
