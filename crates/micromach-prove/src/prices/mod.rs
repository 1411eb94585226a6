//! The proof that a pool has no exploit: a worth for each pool, under which play never gets ahead of waiting.
//!
//! A round that pays leaves the pool higher than waiting would, and no other lower. With no worth below 0, it
//! then leaves more worth. But the player's moves add none, and what happens by itself either is the same as in
//! waiting or neither adds nor takes any ([`roles`]). Three things can still let a few rounds pay: a move that can be
//! made only so often, a request that waiting would waste, and a goal that ends waiting sooner. The proof counts
//! those rounds, and stands only if they are too few for an exploit.

mod roles;
mod room;

use std::cmp::Ordering::{Greater, Less};
use std::collections::{BTreeMap, BTreeSet};

use micromach::tooling::graph::{Expr, ExprId, Id, Kind, NodeId};
use micromach_explore::{ENOUGH_ROUNDS, Quarry};
use roles::{Role, Roles};
pub(crate) use room::Room;

use crate::economy::{Economy, Mover};
use crate::linear::{Effort, Form, LinearProgram, Number, floor, is_negative, to_f64};
use crate::reader::{Agent, Cause, Move};
use crate::stock::Stock;
use crate::words::Worth;

/// A loop that fills the pool or lasts until play ends is an exploit if it pays so often.
const FEWEST_ROUNDS: u32 = 2;
/// How many rewards are tried, each as the only one that runs out.
const MOST_SINGLE_TRIES: usize = 8;

/// A request that waiting may waste is worth nothing if more can wait at once, as too many rounds could use them up.
const MOST_COPIES: f64 = 16.0;

/// A worth for each pool under which no move gains.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct PriceList {
    /// Each pool, delay and gate, in the order of the text. The pool in question is worth 1.
    pub worth: Vec<(NodeId, Worth)>,
    /// The nodes that may gain, but not often enough to make a loop.
    pub run_out: Vec<NodeId>,
    /// The `user` nodes that can never be used.
    pub unusable: Vec<NodeId>,
}

/// Moves that happen only so often in a whole play, as each uses up some of a stock's way to its bound.
#[derive(Clone)]
struct Allowance {
    /// `None` stands for the first step, in which the `start` nodes act.
    counter: Option<(Stock, Number)>,
    rounds: u32,
}

/// One attempt at a price list.
struct Appraisal<'a> {
    economy: &'a Economy<'a>,
    quarry: Quarry<'a>,
    room: &'a Room,
    allowances: &'a [Allowance],
    /// The tests of `end`s that waiting may reach in one round.
    goals: &'a [ExprId],
    /// How many rounds an exploit must pay.
    rounds: u32,
}

pub(crate) fn find(economy: &Economy<'_>, quarry: Quarry<'_>, effort: &mut Effort) -> Option<PriceList> {
    let room = Room::new(economy);
    let can_stop_early = !economy.graph().ends.is_empty() || !room.is_ample(quarry.pool.index());
    let rounds = if can_stop_early { FEWEST_ROUNDS } else { ENOUGH_ROUNDS };
    let mut attempt = |allowances: &[Allowance], goals: &[ExprId]| {
        Appraisal { economy, quarry, room: &room, allowances, goals, rounds }.solve(effort)
    };
    let goals = goals(economy, quarry);
    attempt(&[], &[]).or_else(|| (!goals.is_empty()).then(|| attempt(&[], &goals))?).or_else(|| {
        let (all, mut total) = (allowances(economy, rounds), 0);
        let fitting = all.iter().take_while(|it| {
            total += it.rounds;
            total < rounds
        });
        let (together, rest) = all.split_at(fitting.count());
        let tries = [together].into_iter().chain(rest.chunks(1).take(MOST_SINGLE_TRIES));
        tries.filter(|it| !it.is_empty()).find_map(|it| attempt(it, &[]))
    })
}

/// The tests of the `end`s that say that a pool has reached a constant amount. A round that pays leaves no pool lower
/// than waiting does, so if waiting reaches one of these, that round is the last.
fn goals(economy: &Economy<'_>, quarry: Quarry<'_>) -> Vec<ExprId> {
    let graph = economy.graph();
    let is_guarded = |expr: ExprId| {
        let Expr::Value(id) = graph.exprs[expr] else { return false };
        let node = &graph.nodes[id];
        node.kind == Kind::Pool && node.add.is_none() && !node.is_real() && !quarry.ignored.contains(&id)
    };
    let is_goal = |test: &ExprId| {
        let Expr::Binary(op, left, right) = graph.exprs[*test] else { return false };
        let (pool, amount) = match [Less, Greater].map(|order| op.compares(order)) {
            [Some(false), Some(true)] => (left, right),
            [Some(true), Some(false)] => (right, left),
            _ => return false,
        };
        is_guarded(pool) && graph.exprs.constant(amount).is_some()
    };
    graph.ends.iter().map(|end| end.test).filter(is_goal).collect()
}

/// The movers that a price list lets neither gain nor lose, as they move by themselves in a way that play can change.
pub(crate) fn entangled(economy: &Economy<'_>, quarry: Quarry<'_>) -> Vec<usize> {
    let room = Room::new(economy);
    let appraisal =
        Appraisal { economy, quarry, room: &room, allowances: &[], goals: &[], rounds: ENOUGH_ROUNDS };
    let moves: Vec<_> = economy.movers.iter().map(|mover| appraisal.moves(mover)).collect();
    let roles = Roles::new(economy, &room, quarry.pool.index(), &moves, &[]);
    (0..moves.len()).filter(|&mover| roles.of(mover) == Role::Entangled).collect()
}

/// Those of fewer than so many rounds, the smallest first.
fn allowances(economy: &Economy<'_>, rounds: u32) -> Vec<Allowance> {
    let mut all = Vec::new();
    all.extend(
        economy
            .live()
            .any(|(_, it)| is_opening(economy, it))
            .then_some(Allowance { counter: None, rounds: 1 }),
    );
    for stock in (0..economy.graph().nodes.len()).filter(|&stock| !economy.survey.is_real(stock)) {
        let movers = || economy.writers[stock].iter().map(|&mover| &economy.movers[mover]);
        for sign in [Number::ONE, Number::NEG_ONE] {
            let (range, first) = (economy.total_range(stock).scaled(&sign), economy.first[stock].clone());
            let way = range.high.zip(first).map(|(high, first)| to_f64(&(high - first * &sign)));
            let Some(way) = way.filter(|&way| way < f64::from(rounds)) else { continue };
            let backward = Form::symbol(stock).scaled(&-&sign);
            let is_one_way =
                movers().flat_map(|it| &it.moves).all(|it| it.case.is_never_positive(&it.gain(&backward)));
            let allowance = Allowance { counter: Some((stock, sign)), rounds: way as u32 };
            if is_one_way
                && movers().any(|mover| mover.moves.iter().any(|it| allowance.covers(economy, mover, it)))
            {
                all.push(allowance);
            }
        }
    }
    all.sort_by_key(|allowance| allowance.rounds);
    all
}

/// Whether it is a `start` node that nothing asks again.
fn is_opening(economy: &Economy<'_>, mover: &Mover) -> bool {
    let Cause::Request(stock) = mover.cause else { return false };
    let is_own = |&writer: &usize| std::ptr::eq(&economy.movers[writer], mover);
    economy.first[stock].as_ref().is_some_and(Number::is_one)
        && economy.writers[stock].iter().all(is_own)
        && !mover.notes.reach.contains_key(&stock)
}

impl Allowance {
    fn covers(&self, economy: &Economy<'_>, mover: &Mover, step: &Move) -> bool {
        let Some((stock, sign)) = &self.counter else { return is_opening(economy, mover) };
        let Some(change) = step.changes.get(stock).filter(|_| mover.cause == Cause::Player) else {
            return false;
        };
        step.case.is_never_positive(&change.scaled(&-sign).shifted(1))
    }
}

impl Appraisal<'_> {
    fn is_excused(&self, mover: &Mover, step: &Move) -> bool {
        self.allowances.iter().any(|allowance| allowance.covers(self.economy, mover, step))
    }

    /// The moves that a round can have, but for those of the allowances.
    fn moves<'m>(&self, mover: &'m Mover) -> Vec<&'m Move> {
        let is_ignored =
            mover.cause == Cause::Player && self.quarry.ignored.contains(&self.economy.node_of(mover.agent));
        let moves: Vec<_> =
            mover.moves.iter().filter(|step| !is_ignored && !self.is_excused(mover, step)).collect();
        if moves.iter().all(|step| step.is_piece) { Vec::new() } else { moves }
    }

    fn solve(&self, effort: &mut Effort) -> Option<PriceList> {
        let (economy, pool) = (self.economy, self.quarry.pool.index());
        effort.spend(economy.movers.len() / 4)?;
        let moves: Vec<_> = economy.movers.iter().map(|mover| self.moves(mover)).collect();
        let roles = Roles::new(economy, self.room, pool, &moves, self.goals);
        let sure = self.sure_deliveries(&roles);
        let demands = self.demands(&moves, &roles, &sure);

        let mut program = LinearProgram::default();
        let mut weights = BTreeMap::from([(pool, Form::number(1))]);
        self.room.has_exact_sums(pool).then_some(())?;
        for demand in &demands {
            for &stock in
                demand.step.changes.keys().filter(|&&stock| self.may_have_worth(stock, &roles, &sure))
            {
                weights.entry(stock).or_insert_with(|| program.unknown(1.0));
            }
            let changes = demand.step.changes.iter().filter(|(stock, _)| demand.counts(economy, **stock));
            let products = changes
                .filter_map(|(stock, change)| Some((weights.get(stock)?.scaled(&demand.sign), change)));
            program.demand(&demand.step.case, products);
        }
        program.solve(effort, |values| {
            let mut worth = Form::default();
            weights
                .iter()
                .for_each(|(&stock, it)| worth.add_term(stock, it.value(|unknown| values[unknown].clone())));
            let is_proof = worth.terms().iter().all(|(_, it)| !is_negative(it))
                && demands.iter().all(|demand| demand.is_met(economy, &worth))
                && self.pays_too_seldom(&worth, &sure);
            is_proof.then(|| self.list(&worth))
        })
    }

    fn may_have_worth(&self, stock: Stock, roles: &Roles, sure: &BTreeSet<Stock>) -> bool {
        let survey = &self.economy.survey;
        match survey.holder(stock) {
            Some(node) => {
                survey.graph.nodes[node].kind != Kind::Choice
                    && !self.quarry.ignored.contains(&node)
                    && self.room.has_exact_sums(stock)
            }
            None => {
                !roles.comes_by_itself(stock)
                    && (self.most_requests(stock) <= MOST_COPIES || sure.contains(&stock))
            }
        }
    }

    /// How many requests of one kind can wait at once: one for each copy of the node.
    fn most_requests(&self, stock: Stock) -> f64 {
        self.economy.total_range(stock).to_f64()[1]
    }

    /// The requests for deliveries that waiting never wastes, and that are worth just what they deliver.
    fn sure_deliveries(&self, roles: &Roles) -> BTreeSet<Stock> {
        let (economy, survey) = (self.economy, &self.economy.survey);
        let is_players = |&mover: &usize| matches!(roles.of(mover), Role::Absent | Role::Player);
        let sure = economy.live().filter_map(|(index, mover)| {
            let (Agent::Turn(actor), Cause::Request(stock), [step]) =
                (mover.agent, mover.cause, &mover.moves[..])
            else {
                return None;
            };
            let mut flows = survey.model.wiring.turn[actor].iter().map(|&flow| &survey.graph.flows[flow]);
            let is_sure = survey.model.wiring.actors[actor].delivers
                && roles.of(index) == Role::Follower
                && flows.all(|flow| {
                    flow.interval == 1
                        && !flow.carry
                        && flow.table == survey.table(stock)
                        && survey.graph.exprs.whole(flow.rate).is_some()
                })
                && step.changes.values().all(|change| change.as_number().is_some())
                // What the delivery triggers in turn may be wasted.
                && step.changes.keys().all(|&it| it == stock || survey.holder(it).is_some())
                && mover.notes.fills.iter().all(|&filled| self.room.is_ample(filled))
                && economy.writers[stock].iter().all(|writer| *writer == index || is_players(writer))
                && survey
                    .pools_around(survey.table(stock))
                    .all(|pool| economy.writers[pool.index()].iter().all(is_players));
            is_sure.then_some(stock)
        });
        sure.collect()
    }

    fn demands<'m>(&self, moves: &[Vec<&'m Move>], roles: &Roles, sure: &BTreeSet<Stock>) -> Vec<Demand<'m>> {
        let mut demands = Vec::new();
        for (index, moves) in moves.iter().enumerate() {
            let is_sure =
                matches!(self.economy.movers[index].cause, Cause::Request(stock) if sure.contains(&stock));
            let loss = match roles.of(index) {
                Role::Absent | Role::Independent => continue,
                Role::Player => None,
                Role::Follower => Some(is_sure),
                Role::Entangled => Some(false),
            };
            for &step in moves {
                demands.push(Demand { step, sign: Number::ONE, counts_requests: true });
                demands.extend(loss.map(|counts_requests| Demand {
                    step,
                    sign: Number::NEG_ONE,
                    counts_requests,
                }));
            }
        }
        demands
    }

    /// A round without the allowances' moves pays only by using up requests that waiting would waste.
    fn pays_too_seldom(&self, worth: &Form, sure: &BTreeSet<Stock>) -> bool {
        let survey = &self.economy.survey;
        let requests = worth
            .terms()
            .iter()
            .filter(|(stock, _)| survey.holder(*stock).is_none() && !sure.contains(stock));
        // Each such round leaves the waiting requests worth less, so it never has the same ones as an earlier round.
        let (mut at_stake, mut sets) = (Number::ZERO, Number::ONE);
        for (stock, worth) in requests {
            let most = Number::from(self.most_requests(*stock) as u64);
            at_stake += worth * &most;
            sets = (sets * (most + Number::ONE)).min(Number::from(self.rounds) + Number::ONE);
        }
        let mut paying = sets - Number::ONE;
        if !survey.is_real(self.quarry.pool.index()) {
            // A whole pool gains at least 1 in each round that pays.
            paying = paying.min(floor(&at_stake));
        }
        let excused = Number::from(self.allowances.iter().map(|allowance| allowance.rounds).sum::<u32>());
        let last = Number::from(u8::from(!self.goals.is_empty()));
        &excused + (&excused + Number::ONE) * paying + last < Number::from(self.rounds)
    }

    fn list(&self, worth: &Form) -> PriceList {
        let (economy, graph) = (self.economy, self.economy.graph());
        let pools =
            graph.nodes.ids().filter(|&id| graph.nodes[id].holds() && graph.nodes[id].kind != Kind::Choice);
        let nodes = |is_wanted: &dyn Fn(&Mover) -> bool| {
            economy
                .movers
                .iter()
                .filter(|mover| is_wanted(mover))
                .map(|mover| economy.node_of(mover.agent))
                .collect()
        };
        let gains = |mover: &Mover, step: &Move| {
            self.is_excused(mover, step) && !step.case.is_never_positive(&step.gain(worth))
        };
        PriceList {
            worth: pools
                .map(|id| (id, Worth(worth.factor(id.index()).cloned().unwrap_or_default())))
                .collect(),
            run_out: nodes(&|mover| mover.moves.iter().any(|step| gains(mover, step))),
            unusable: nodes(&|mover| mover.cause == Cause::Player && mover.moves.is_empty()),
        }
    }
}

/// That a move gains no worth, or with a sign of -1 that it loses none.
struct Demand<'a> {
    step: &'a Move,
    sign: Number,
    counts_requests: bool,
}

impl Demand<'_> {
    fn counts(&self, economy: &Economy<'_>, stock: Stock) -> bool {
        self.counts_requests || economy.survey.holder(stock).is_some()
    }

    fn is_met(&self, economy: &Economy<'_>, worth: &Form) -> bool {
        let mut gain = Form::default();
        for (stock, change) in self.step.changes.iter().filter(|(stock, _)| self.counts(economy, **stock)) {
            worth.factor(*stock).into_iter().for_each(|worth| gain.add_scaled(change, &(worth * &self.sign)));
        }
        self.step.case.is_never_positive(&gain)
    }
}
