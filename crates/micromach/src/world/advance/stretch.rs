//! Finds a stretch of steps in which every flow either carries a fixed rate in full or stays still.
//!
//! The flows that can move now are taken to be steady, which gives each amount a closed form and
//! so bounds over any number of steps. A number of steps will do if, within those bounds, the steady
//! flows surely move, the others surely do not, the same triggers fire, and no check changes.

use super::span::Span;
use crate::compile::{ActorId, Compiled};
use crate::draw::{Moment, Site};
use crate::error::Error;
use crate::eval::{CARRY_UNITS, Eval, Rate};
use crate::graph::{ExprId, FlowId, IdVec, Kind, NodeId, When};
use crate::memory::make_room;
use crate::reference::Mover;
use crate::state::{Row, State};

/// Amounts up to this leave room for any rate that is in range.
const SAFE_AMOUNT: i128 = 1 << 61;

#[derive(Debug)]
pub(crate) struct StretchMemory {
    pub(super) pools: IdVec<NodeId, Pool>,
    /// The values of fixed expressions, each with the `era` in which it was found.
    pub(super) values: IdVec<ExprId, (u64, Option<Span>)>,
    pub(super) era: u64,
    /// The length of the stretch being tried.
    pub(super) steps: u64,
    flows: IdVec<FlowId, Option<Steady>>,
    /// The turns that may be taken.
    movers: Vec<Mover>,
    requested: IdVec<ActorId, bool>,
}

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Pool {
    /// Bounds on its amount over the stretch being tried.
    pub(super) low: i128,
    pub(super) high: i128,
    /// The most that steady flows bring and take in one step.
    inflow: i128,
    outflow: i128,
    /// How far flows that come in bursts can take it from a straight line.
    jitter: i128,
}

#[derive(Clone, Copy, Debug)]
struct Steady {
    mover: Mover,
    /// The whole part of its expression, and the rest in the units of a remainder.
    rate: Rate,
    /// Whether the game must hear when it carries something, so that it may not within the stretch.
    is_watched: bool,
}

impl Pool {
    pub(super) fn drifts(&self) -> bool {
        self.inflow > 0 || self.outflow > 0
    }
}

impl Steady {
    fn most(self) -> i128 {
        i128::from(self.rate.amount) + i128::from(self.rate.remainder > 0)
    }

    /// What it carries in the next steps, and its remainder after them.
    fn after(self, model: &Compiled, state: &State, flow: FlowId, steps: u64) -> (i128, i64) {
        let interval = model.graph.flows[flow].interval;
        let turns = i128::from((state.step + steps) / interval - state.step / interval);
        let remainder = model.layout.remainders[flow].map_or(0, |column| state.cell(Row::TOP, column));
        let (units, whole) =
            (turns * i128::from(self.rate.remainder) + i128::from(remainder), i128::from(CARRY_UNITS));
        ((turns * i128::from(self.rate.amount) + units / whole).min(4 * SAFE_AMOUNT), (units % whole) as i64)
    }
}

impl StretchMemory {
    /// `None` for a model with instance pools, which is never skipped.
    pub(crate) fn new(model: &Compiled) -> Result<Option<Self>, Error> {
        let (graph, wiring, mut movers) = (&model.graph, &model.wiring, Vec::new());
        if graph.tables.len() > 1 {
            return Ok(None);
        }
        make_room(&mut movers, wiring.actors.len() + wiring.self_moving.len())?;
        let (pools, flows) = (graph.nodes.map(|_| Pool::default()), graph.flows.map(|_| None));
        Ok(Some(Self {
            pools,
            values: graph.exprs.all().map(|_| (0, None)),
            era: 0,
            steps: 0,
            flows,
            movers,
            requested: wiring.actors.map(|_| false),
        }))
    }

    /// Takes the state to the end of the stretch that was found last.
    pub(super) fn skip(&self, model: &Compiled, state: &mut State, steps: u64) {
        for (id, steady) in self.flows.entries().filter_map(|(id, steady)| Some((id, (*steady)?))) {
            let (flow, (carried, remainder)) =
                (&model.graph.flows[id], steady.after(model, state, id, steps));
            for (node, change) in [(flow.origin, -carried), (flow.target, carried)] {
                if model.graph.nodes[node].holds() {
                    let amount = state.cell_mut(Row::TOP, model.layout.nodes[node].amount);
                    *amount = amount.wrapping_add(change as i64);
                }
            }
            if let Some(column) = model.layout.remainders[id] {
                *state.cell_mut(Row::TOP, column) = remainder;
            }
        }
        (state.step, state.waves) = (state.step + steps, 0);
    }
}

pub(super) struct Stretch<'a> {
    pub(super) eval: Eval<'a>,
    pub(super) memory: &'a mut StretchMemory,
}

impl<'a> Stretch<'a> {
    /// The most steps, up to `most`, that can be skipped. A node that `must_report` may not act in them.
    pub(super) fn find(
        eval: Eval<'a>,
        memory: &'a mut StretchMemory,
        must_report: impl Fn(NodeId) -> bool,
        most: u64,
    ) -> u64 {
        let most = most.min(u64::MAX - eval.state.step).min(steps_without_actions(eval.model, eval.state));
        let mut stretch = Self { eval, memory };
        if most == 0 || stretch.guess(must_report).is_none() || !stretch.holds(2.min(most)) {
            return 0;
        }
        if stretch.holds(most) {
            return most;
        }
        let (mut good, mut bad) = (2, most);
        while bad - good > 1 {
            // The order of magnitude first, since a stretch is often far shorter than the absence.
            let middle =
                if bad / 4 > good { good.isqrt() * bad.isqrt() } else { good.midpoint(bad) }.max(good + 1);
            *if stretch.holds(middle) { &mut good } else { &mut bad } = middle;
        }
        good
    }

    /// Takes the flows that can move now to be steady.
    fn guess(&mut self, must_report: impl Fn(NodeId) -> bool) -> Option<()> {
        let (model, state) = (self.eval.model, self.eval.state);
        let (graph, wiring) = (&model.graph, &model.wiring);
        let is_activated = model.layout.activated.iter().flatten().any(|&flag| state.flag(Row::TOP, flag));
        let is_in_transit = wiring
            .slow_delays
            .iter()
            .any(|&delay| state.cell(Row::TOP, model.layout.nodes[delay].unripe()) > 0);
        if is_activated
            || is_in_transit
            || wiring.gates.iter().any(|&gate| state.amount(model, gate, Row::TOP) > 0)
        {
            return None;
        }
        self.memory.era += 1;
        self.memory.flows.fill(None);
        self.memory.pools.fill(Pool::default());
        self.memory.movers.clear();
        let asked = turn_takers(model).filter(|&actor| self.eval.is_asked(actor, Row::TOP));
        self.memory
            .movers
            .extend(asked.map(Mover::Actor).chain(wiring.self_moving.iter().copied().map(Mover::Flow)));
        self.bound_amounts(0);

        for index in 0..self.memory.movers.len() {
            let mover = self.memory.movers[index];
            if self.turn_activity(mover)?.may_be_false() {
                continue;
            }
            for flows in pieces(model, &mover) {
                if self.is_blocked(flows, is_all(model, mover))? {
                    continue;
                }
                let is_watched = matches!(mover, Mover::Actor(actor) if !wiring.actors[actor].delivers && must_report(wiring.actors[actor].node));
                if is_watched && flows.is_empty() {
                    return None;
                }
                flows.iter().try_for_each(|&flow| {
                    self.take_as_steady(flow, mover, graph.flows[flows[0]].interval, is_watched)
                })?;
            }
        }
        for (flow, steady) in
            graph.flows.iter().zip(&self.memory.flows).filter_map(|(flow, steady)| Some((flow, (*steady)?)))
        {
            let jitter =
                if flow.interval > 1 || steady.rate.remainder > 0 { 2 * steady.most() + 2 } else { 0 };
            self.memory.pools[flow.origin].outflow += steady.most();
            self.memory.pools[flow.target].inflow += steady.most();
            [flow.origin, flow.target].into_iter().for_each(|node| self.memory.pools[node].jitter += jitter);
        }
        Some(())
    }

    fn take_as_steady(&mut self, id: FlowId, mover: Mover, interval: u64, is_watched: bool) -> Option<()> {
        let graph = &self.eval.model.graph;
        let (flow, target) = (&graph.flows[id], &graph.nodes[graph.flows[id].target]);
        if flow.interval != interval
            || target.kind == Kind::Gate
            || target.by > 1
            || !self.is_steady(flow.rate)
        {
            return None;
        }
        let steady = Steady { mover, rate: self.fixed_rate(id, 0), is_watched };
        self.memory.flows[id].replace(steady).is_none().then_some(())
    }

    fn holds(&mut self, steps: u64) -> bool {
        let graph = &self.eval.model.graph;
        self.bound_amounts(steps)
            && (0..self.memory.movers.len())
                .all(|index| self.goes_as_guessed(self.memory.movers[index]) == Some(true))
            && self.keeps_its_requests() == Some(true)
            && graph
                .assertions
                .iter()
                .all(|assertion| self.bounds(assertion.test).is_some_and(|test| !test.may_be_false()))
            && graph.ends.iter().all(|end| self.bounds(end.test).is_some_and(|test| !test.may_be_true()))
    }

    /// Tells whether all that steady flows carry is in range, and the watched ones carry nothing.
    fn bound_amounts(&mut self, steps: u64) -> bool {
        let (model, state, memory, mut is_in_range) =
            (self.eval.model, self.eval.state, &mut *self.memory, true);
        memory.steps = steps;
        memory.pools.iter_mut().for_each(|pool| (pool.low, pool.high) = (0, 0));
        for (id, steady) in memory.flows.entries().filter_map(|(id, steady)| Some((id, (*steady)?))) {
            let (flow, (carried, _)) = (&model.graph.flows[id], steady.after(model, state, id, steps));
            memory.pools[flow.origin].low -= carried;
            memory.pools[flow.target].high += carried;
            is_in_range &= carried < if steady.is_watched { 1 } else { 4 * SAFE_AMOUNT };
        }
        for id in model.graph.nodes.ids().filter(|&id| model.graph.nodes[id].holds()) {
            let (pool, first) = (&mut memory.pools[id], i128::from(state.amount(model, id, Row::TOP)));
            let change = pool.low + pool.high;
            pool.low = first + pool.low.max(change.min(0) - pool.jitter);
            pool.high = first + pool.high.min(change.max(0) + pool.jitter);
        }
        is_in_range
    }

    fn turn_activity(&mut self, mover: Mover) -> Option<Span> {
        match mover {
            Mover::Actor(actor) => self.activity(actor),
            Mover::Flow(_) => Some(Span::truth(false, true)),
        }
    }

    fn goes_as_guessed(&mut self, mover: Mover) -> Option<bool> {
        let (model, active) = (self.eval.model, self.turn_activity(mover)?);
        for flows in pieces(model, &mover) {
            let is_steady = flows
                .first()
                .is_some_and(|&flow| self.memory.flows[flow].is_some_and(|steady| steady.mover == mover));
            let is_right = match is_steady {
                true => {
                    !active.may_be_false() && flows.iter().all(|&flow| self.surely_moves(flow) == Some(true))
                }
                false => {
                    !active.may_be_true()
                        || flows.is_empty()
                        || self.is_blocked(flows, is_all(model, mover))?
                }
            };
            if !is_right {
                return Some(false);
            }
        }
        Some(true)
    }

    fn surely_moves(&mut self, id: FlowId) -> Option<bool> {
        let graph = &self.eval.model.graph;
        let (flow, pools) = (&graph.flows[id], &self.memory.pools);
        let (origin, target) = (pools[flow.origin], pools[flow.target]);
        let has_supply = !graph.nodes[flow.origin].holds()
            || origin.outflow <= (origin.low - i128::from(graph.nodes[flow.origin].min)).max(0);
        let has_room = !graph.nodes[flow.target].holds()
            || target.inflow <= (self.max(flow.target)?.0 - target.high).max(0);
        Some(has_supply && has_room && self.is_steady(flow.rate))
    }

    /// Whether an `all` turn, or one flow of an `any` turn, surely changes nothing.
    fn is_blocked(&mut self, flows: &[FlowId], all: bool) -> Option<bool> {
        let (graph, mut is_blocked, mut moves_remainder, mut wanted) =
            (&self.eval.model.graph, false, false, 0);
        for &id in flows {
            let (flow, (least, most)) = (&graph.flows[id], self.rate(id)?);
            let (origin, target) = (self.memory.pools[flow.origin], self.memory.pools[flow.target]);
            let needed = if all { least } else { 1 };
            if graph.nodes[flow.origin].holds() {
                is_blocked |= (origin.high - i128::from(graph.nodes[flow.origin].min)).max(0) < needed;
            }
            if graph.nodes[flow.target].holds() {
                let is_bounded = graph.nodes[flow.target].max.is_some();
                // An `all` turn may make room by itself.
                let freed =
                    flows.iter().any(|&other| other != id && graph.flows[other].origin == flow.target);
                is_blocked |= !freed
                    && (self.max(flow.target)?.1 - target.low + target.outflow).max(0) < needed
                    && is_bounded;
                self.max(flow.target).filter(|_| is_bounded || target.high < SAFE_AMOUNT)?;
            }
            is_blocked |= !all && most == 0;
            // A flow that is met by carrying nothing still gets a new remainder.
            moves_remainder |= flow.carry && least == 0 && most > 0;
            wanted += most;
        }
        (wanted < SAFE_AMOUNT).then_some(is_blocked && !moves_remainder)
    }

    /// The least and greatest rate of a flow whose remainder stays as it is. A real amount has no closed form.
    fn rate(&mut self, id: FlowId) -> Option<(i128, i128)> {
        let (model, state) = (self.eval.model, self.eval.state);
        let ends = [model.graph.flows[id].origin, model.graph.flows[id].target];
        if ends.iter().any(|&end| model.graph.nodes[end].is_real()) {
            return None;
        }
        let span = self.bounds(model.graph.flows[id].rate).filter(|span| span.is_in_range())?;
        let is_price = model.graph.is_price(&model.graph.flows[id]);
        let [least, most] =
            [span.low, span.high].map(|bound| (bound as i128).max((is_price && bound > 0.0).into()));
        Some(match model.layout.remainders[id] {
            Some(column) if self.is_fixed(model.graph.flows[id].rate) => {
                let rate = self.fixed_rate(id, state.cell(Row::TOP, column)).amount.into();
                (rate, rate.max(i128::from(span.high > 0.0)))
            }
            Some(_) => (least, most + 1),
            None => (least, most),
        })
    }

    fn fixed_rate(&mut self, id: FlowId, remainder: i64) -> Rate {
        let unused_draws = || Moment::new(0, 0, 0).stream(Site { key: 0, instance: 0 });
        self.eval.rate(id, Row::TOP, remainder, unused_draws).0
    }

    /// Bounds on the greatest amount of a pool.
    fn max(&mut self, node: NodeId) -> Option<(i128, i128)> {
        let graph = &self.eval.model.graph;
        let Some(max) = graph.nodes[node].max else { return Some((i64::MAX.into(), i64::MAX.into())) };
        let bounds = |span: Span| span.is_in_range().then_some((span.low as i128, span.high as i128));
        graph.exprs.whole(max).map(|max| (max.into(), max.into())).or_else(|| bounds(self.bounds(max)?))
    }

    /// Whether every step triggers just what is waiting now.
    fn keeps_its_requests(&mut self) -> Option<bool> {
        let (model, state) = (self.eval.model, self.eval.state);
        let wiring = &model.wiring;
        self.memory.requested.fill(false);
        for actor in turn_takers(model).filter(|&actor| wiring.triggers_anything(actor)) {
            if self.fires(actor)? {
                let targets = wiring
                    .triggers_of(actor)
                    .iter()
                    .map(|&id| wiring.actor_of[model.graph.triggers[id].target]);
                targets
                    .chain(wiring.actors[actor].delivery)
                    .for_each(|target| self.memory.requested[target] = true);
            }
        }
        Some(
            self.memory
                .requested
                .iter()
                .zip(&model.layout.requested)
                .all(|(&will_be, &flag)| will_be == state.flag(Row::TOP, flag)),
        )
    }

    /// `None` unless it is the same in every step.
    fn fires(&mut self, actor: ActorId) -> Option<bool> {
        let (model, active) = (self.eval.model, self.activity(actor)?);
        let worked = model.wiring.worked[actor].iter().map(|&id| (id, &model.graph.flows[id]));
        let steady = worked.clone().filter_map(|(id, _)| self.memory.flows[id]);
        let (may_be_stirred, is_stirred) = steady.fold((false, false), |(may, is), steady| {
            (may || steady.most() > 0, is || steady.rate.amount > 0)
        });
        if !active.may_be_true() && !may_be_stirred {
            return Some(false);
        }
        let mut is_sure = is_stirred || !active.may_be_false();
        for (id, flow) in worked {
            if model.graph.nodes[flow.origin].kind == Kind::Gate {
                return Some(false);
            }
            let (least, most) = self.rate(id)?;
            let is_steady = self.memory.flows[id].is_some();
            if !is_steady && least > 0 {
                return Some(false);
            }
            is_sure &= flow.interval == 1 && (is_steady || most == 0);
        }
        is_sure.then_some(true)
    }
}

/// The actors that are not actions.
fn turn_takers(model: &Compiled) -> impl Iterator<Item = ActorId> {
    model.wiring.actors.ids().filter(|&id| !model.wiring.actors[id].is_action)
}

/// How many steps there are before one that asks an action, unless a trigger does so sooner.
fn steps_without_actions(model: &Compiled, state: &State) -> u64 {
    let steps = model.graph.actions.iter().map(|action| match model.graph.nodes[action.node].when {
        _ if state.flag(Row::TOP, model.layout.requested[model.wiring.actor_of[action.node]]) => 0,
        When::Auto => action.every - 1 - state.step % action.every,
        _ => u64::MAX,
    });
    steps.min().unwrap_or(u64::MAX)
}

fn is_all(model: &Compiled, mover: Mover) -> bool {
    matches!(mover, Mover::Actor(actor) if model.wiring.actors[actor].phase.is_all())
}

/// The flows of a turn, in the pieces that move or stay together.
fn pieces<'a>(model: &'a Compiled, mover: &'a Mover) -> impl Iterator<Item = &'a [FlowId]> {
    let flows = match mover {
        Mover::Actor(actor) => &model.wiring.turn[*actor],
        Mover::Flow(flow) => std::slice::from_ref(flow),
    };
    let whole = (is_all(model, *mover) || flows.is_empty()).then_some(flows);
    whole.into_iter().chain(flows.chunks(1).filter(move |_| whole.is_none()))
}
