//! Plays on the runtime, and works its way toward the amounts that a recipe needs.

use std::collections::{BTreeMap, BTreeSet};

use micromach::tooling::graph::{Domain, Id, NodeId};
use micromach::tooling::reading::{self, State};
use micromach::tooling::{model, storage};
use micromach::{Argument, World};
use micromach_explore::{Action, Given, Member, Rules};

use super::recipe::{Button, Recipe};
use crate::economy::Economy;
use crate::linear::to_f64;
use crate::stock::{Stock, copies};

/// How many moves may be made in all while planning, and in trials. In a large world a move counts for more.
const FUEL: [u64; 2] = [200_000, 1_000_000];
/// The most moves on the way to a loop.
const LONGEST_WAY: usize = 50_000;
/// How many steps it waits for something to change.
pub(super) const PATIENCE: usize = 2_000;
/// How many things it gets, each for the sake of the one before.
const DEEPEST_GOAL: usize = 12;
/// How many recipes are tried for one goal, and how many instances for one button.
const MOST_TRIES: usize = 8;

/// A stock that is to be at least so much, or with a sign of -1 at most.
#[derive(Clone, Copy, Debug)]
pub(super) struct Goal {
    pub(super) stock: Stock,
    pub(super) sign: f64,
    pub(super) amount: f64,
}

/// A moment to come back to.
pub(super) struct Checkpoint(State, usize);

pub(super) struct Player<'a> {
    pub(super) economy: &'a Economy<'a>,
    rules: Rules,
    /// For each stock, the recipes that change it.
    means: BTreeMap<Stock, Vec<&'a Recipe>>,
    pub(super) world: World,
    /// All that it has done since the first state.
    pub(super) play: Vec<Action>,
    /// The goals under way, each with what it lacked when the present attempt at it began.
    goals: Vec<(Goal, f64)>,
    /// The movers for which it has waited in vain.
    idle: BTreeSet<usize>,
    /// For the work at hand, and for the other kind.
    fuel: [u64; 2],
}

impl<'a> Player<'a> {
    pub(super) fn new(economy: &'a Economy<'a>, rules: Rules, recipes: &'a [Recipe]) -> Option<Self> {
        let mut means = BTreeMap::<_, Vec<_>>::new();
        for recipe in recipes {
            recipe.changes.keys().for_each(|&stock| means.entry(stock).or_default().push(recipe));
        }
        let mut world = economy.start.try_clone().ok()?;
        world.mute_events(true);
        Some(Self {
            economy,
            rules,
            means,
            world,
            play: Vec::new(),
            goals: Vec::new(),
            idle: BTreeSet::new(),
            fuel: FUEL,
        })
    }

    pub(super) fn restart(&mut self) -> Option<()> {
        self.go_back(&Checkpoint(storage::copy_of_state(self.economy.start).ok()?, 0))
    }

    /// Pays for something that takes longer in a larger world.
    pub(super) fn spend_on_world(&mut self) -> Option<()> {
        let size = reading::state(&self.world).used(model::compiled(self.world.program()));
        self.spend(1 + size / 2048)
    }

    fn spend(&mut self, work: u64) -> Option<()> {
        self.fuel[0] = self.fuel[0].saturating_sub(work);
        (self.fuel[0] > 0).then_some(())
    }

    /// A loop that has been found is worth more than looking for one, so its trial has fuel of its own.
    pub(super) fn in_trial<T>(&mut self, trial: impl FnOnce(&mut Self) -> T) -> T {
        self.fuel.reverse();
        let outcome = trial(self);
        self.fuel.reverse();
        outcome
    }

    pub(super) fn checkpoint(&mut self) -> Option<Checkpoint> {
        self.spend_on_world()?;
        Some(Checkpoint(storage::copy_of_state(&self.world).ok()?, self.play.len()))
    }

    pub(super) fn go_back(&mut self, Checkpoint(state, moves): &Checkpoint) -> Option<()> {
        self.play.truncate(*moves);
        storage::put_state(&mut self.world, state).ok()?;
        storage::catch_up(&mut self.world);
        self.spend_on_world()
    }

    pub(super) fn amount(&self, stock: Stock) -> f64 {
        copies(&self.world, NodeId::new(stock)).map(|amount| amount.as_real()).sum()
    }

    /// Makes a move, unless it is a firing that is refused or play has ended.
    pub(super) fn make(&mut self, action: &Action) -> Option<()> {
        self.world.ended().is_none().then_some(())?;
        match action {
            Action::Step(members) => {
                self.spend_on_world()?;
                self.spend(self.economy.graph().flows.len() as u64 / 8)?;
                for member in members {
                    self.has(member)?;
                    self.world.activate(member.target(&self.world)).ok()?;
                }
                self.world.step().ok()?;
            }
            Action::Fire(member, given) => {
                self.spend(1)?;
                self.has(member)?;
                let arguments = arguments(&self.world, given)?;
                (self.world.fire_with(member.target(&self.world), &arguments, 1).ok()?.count > 0)
                    .then_some(())?;
            }
        }
        self.play.push(action.clone());
        Some(())
    }

    fn has(&self, member: &Member) -> Option<()> {
        (member.row.index < reading::state(&self.world).tables[member.row.table].len).then_some(())
    }

    /// Presses a recipe's button, if that would not be refused.
    pub(super) fn press(&mut self, recipe: &Recipe) -> Option<()> {
        let button = recipe.button.as_ref().filter(|_| self.play.len() < LONGEST_WAY)?;
        for (member, given) in self.ways_to_press(button) {
            if self.rules.fire || !given.is_empty() {
                if self.make(&Action::Fire(member, given)).is_some() {
                    return Some(());
                }
            } else if self.world.can_fire(member.target(&self.world)).is_ok_and(|refusal| refusal.is_none()) {
                self.make(&Action::Step(vec![member]))?;
                return (0..recipe.lag).try_for_each(|_| self.make(&Action::WAIT));
            }
        }
        None
    }

    /// With the newest instances first, as a loop most often deals in what it has just made.
    fn ways_to_press(&self, button: &Button) -> Vec<(Member, Vec<Given>)> {
        let (graph, state) = (self.economy.graph(), reading::state(&self.world));
        let node = &graph.nodes[button.node];
        let newest = |table| state.rows(table).rev().take(MOST_TRIES);
        let mut ways: Vec<_> =
            newest(node.table).map(|row| (Member { node: button.node, row }, Vec::new())).collect();
        let parameters = node.action.iter().flat_map(|&action| &graph.actions[action].parameters);
        for (parameter, &argument) in parameters.zip(&button.arguments) {
            let values: Vec<_> = match parameter.domain {
                Domain::Whole(..) => vec![Given::Whole(argument)],
                Domain::Instance(pool) => graph.nodes[pool.node]
                    .instances
                    .into_iter()
                    .flat_map(newest)
                    .map(Given::Instance)
                    .collect(),
            };
            let longer = ways
                .iter()
                .flat_map(|(member, given)| values.iter().map(|&it| (*member, [&given[..], &[it]].concat())));
            ways = longer.take(MOST_TRIES * MOST_TRIES).collect();
        }
        ways
    }

    /// What a recipe still needs.
    pub(super) fn lacks(&self, recipe: &Recipe) -> Vec<Goal> {
        let mut goals = Vec::new();
        for (&stock, &[low, high]) in &recipe.needs {
            let ends = [Goal { stock, sign: 1.0, amount: low }, Goal { stock, sign: -1.0, amount: high }];
            goals.extend(ends.into_iter().filter(|&goal| self.shortfall(goal) > 0.0));
        }
        for condition in &recipe.conditions {
            let terms = condition.terms().iter().map(|(stock, factor)| (*stock, to_f64(factor)));
            let value = terms.clone().map(|(stock, factor)| self.amount(stock) * factor).sum::<f64>()
                + to_f64(&condition.constant);
            let mut movable =
                terms.filter(|&(stock, factor)| self.means_of(stock, factor.signum()).next().is_some());
            if let Some((stock, factor)) = movable.next().filter(|_| value < 0.0) {
                goals.push(Goal {
                    stock,
                    sign: factor.signum(),
                    amount: self.amount(stock) - value / factor,
                });
            }
        }
        goals
    }

    pub(super) fn shortfall(&self, goal: Goal) -> f64 {
        goal.sign * (goal.amount - self.amount(goal.stock))
    }

    fn means_of(&self, stock: Stock, sign: f64) -> impl Iterator<Item = &'a Recipe> {
        self.means
            .get(&stock)
            .into_iter()
            .flatten()
            .copied()
            .filter(move |recipe| recipe.change(stock) * sign > 0.0)
    }

    /// Plays until a goal is met.
    pub(super) fn reach(&mut self, goal: Goal) -> Option<()> {
        let is_circular =
            self.goals.iter().any(|(outer, _)| outer.stock == goal.stock && outer.sign == goal.sign);
        if self.shortfall(goal) <= 0.0 {
            return Some(());
        } else if is_circular || self.goals.len() >= DEEPEST_GOAL {
            return None;
        }
        let mut goes_on = true;
        while goes_on && self.shortfall(goal) > 0.0 {
            self.goals.push((goal, self.shortfall(goal)));
            goes_on = self.advance(goal).is_some();
            self.goals.pop();
            goes_on &= !self.has_advanced();
        }
        (self.shortfall(goal) <= 0.0).then_some(())
    }

    /// Whether a goal under way has come nearer. What was for its sake may have been used up by that.
    fn has_advanced(&self) -> bool {
        self.goals.iter().any(|&(goal, shortfall)| self.shortfall(goal) < shortfall)
    }

    /// Gets nearer to a goal, or to one that it is for.
    fn advance(&mut self, goal: Goal) -> Option<()> {
        let (shortfall, mut means) =
            (self.shortfall(goal), Vec::from_iter(self.means_of(goal.stock, goal.sign)));
        self.spend(1 + means.len() as u64)?;
        // What needs least comes first, and of that what comes nearest without going far beyond.
        let rank = |it: &Recipe| {
            (
                self.lacks(it).len(),
                it.button.is_none(),
                (it.change(goal.stock).abs() - shortfall).abs() as u64,
            )
        };
        means.sort_by_cached_key(|recipe| rank(recipe));
        let before = self.checkpoint()?;
        for recipe in means.into_iter().take(MOST_TRIES) {
            if self.prepare(recipe).is_some() {
                self.apply(recipe);
            }
            if self.has_advanced() {
                return Some(());
            }
            self.go_back(&before)?;
        }
        None
    }

    /// Gets all that a recipe needs. Getting one thing may use up another, so it goes round a few times.
    fn prepare(&mut self, recipe: &Recipe) -> Option<()> {
        for _ in 0..MOST_TRIES {
            match self.lacks(recipe) {
                goals if goals.is_empty() => return Some(()),
                goals => goals.into_iter().try_for_each(|goal| self.reach(goal))?,
            }
        }
        None
    }

    fn apply(&mut self, recipe: &Recipe) -> Option<()> {
        if recipe.button.is_some() {
            return self.press(recipe);
        }
        let patience = if self.idle.contains(&recipe.mover) { 2 } else { PATIENCE };
        for _ in 0..patience.min(LONGEST_WAY.saturating_sub(self.play.len())) {
            self.make(&Action::WAIT)?;
            if self.has_advanced() {
                return Some(());
            }
        }
        self.idle.insert(recipe.mover);
        None
    }
}

/// What a world knows some arguments by.
pub(super) fn arguments(world: &World, given: &[Given]) -> Option<Vec<Argument>> {
    let state = reading::state(world);
    let argument = |given: &Given| match *given {
        Given::Whole(whole) => Some(whole.into()),
        Given::Instance(row) if row.index < state.tables[row.table].len => {
            state.instance(row).map(Argument::from)
        }
        Given::Instance(_) => None,
    };
    given.iter().map(argument).collect()
}
