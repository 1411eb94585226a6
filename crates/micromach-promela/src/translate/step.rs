//! One step, in the order of the language's definition.

use micromach::tooling::graph::{FlowId, IdVec, Kind, NodeId};
use micromach::tooling::model::{Actor, ActorId, Compiled, Phase};

use super::contest::{CHOICES_BETWEEN_MERGES, Claimant};
use super::flows::{Account, Passage};
use super::fraction::Fraction;
use super::state::is_always_asked;
use super::{Obstacle, Reader, Refusal, State, Time};
use crate::promela::{Block, Int, Life, Variables};

const PHASES: [(Phase, &str); 4] = [
    (Phase::PullAll, "Pull all"),
    (Phase::PullAny, "Pull any"),
    (Phase::PushAll, "Push all"),
    (Phase::PushAny, "Push any"),
];

/// What the start of a step has settled. Amounts change in place after that.
pub struct Step<'a> {
    pub model: &'a Compiled,
    pub state: &'a State,
    pub variables: &'a mut Variables,
    pub active: IdVec<ActorId, Int>,
    pub passages: IdVec<FlowId, Passage>,
    pub accounts: IdVec<NodeId, Account>,
    /// What the flow at hand carries.
    pub amount: Int,
    pub amounts_fit: Int,
    /// How many rivals have been chosen since the step began or paths last merged.
    pub choices: Int,
}

pub fn step(model: &Compiled, state: &State, variables: &mut Variables) -> Result<Block, Refusal> {
    let mut reader = Reader::new(model, state, variables, Time::StartOfStep);
    for clock in state.clocks.values() {
        reader.code.set(clock, (clock + 1) % (clock.high() + 1));
    }
    let amounts_fit = reader.variables.declare("amounts_fit", 0..=1, Life::Moment);
    let is_last = state.now.equals(state.now.high());
    if state.now_returns_to.is_none() {
        reader.code.set(&amounts_fit, is_last.equals(0));
        reader.code.assert(&amounts_fit);
    }
    reader.code.set(&state.now, is_last.select(state.now_returns_to.unwrap_or(0), &state.now + 1));
    let active = model.wiring.actors.ids().map(|actor| reader.active(actor)).collect::<Result<_, _>>()?;
    let passages = model.graph.flows.ids().map(|flow| passage(&mut reader, state, &active, flow));
    let passages = passages.collect::<Result<_, _>>()?;
    let accounts = model.graph.nodes.ids().map(|node| account(&mut reader, state, node));
    let accounts = accounts.collect::<Result<_, _>>()?;

    let mut code = Block::default();
    code.section("Who is active, and the rates", reader.code);
    let amount = variables.declare("amount", 0..=i32::MAX.into(), Life::Moment);
    let choices = variables.declare("choices", 0..=CHOICES_BETWEEN_MERGES, Life::Step);
    let mut step = Step { model, state, variables, active, passages, accounts, amount, amounts_fit, choices };
    for (phase, title) in PHASES {
        code.section(title, step.phase(phase));
    }
    code.section("Gates", step.gates());
    code.section("Delays", step.delays());
    code.section("Remainders", step.remainders());
    code.section("Triggers", step.triggers());
    code.section("Actions", step.actions()?);
    code.trace("step".into(), None);
    Ok(code)
}

fn passage(
    reader: &mut Reader<'_>,
    state: &State,
    active: &IdVec<ActorId, Int>,
    id: FlowId,
) -> Result<Passage, Refusal> {
    let (model, graph) = (reader.model, &reader.model.graph);
    let (flow, workers) = (&graph.flows[id], model.wiring.workers[id].into_iter().flatten());
    let (origin, open) = (&graph.nodes[flow.origin], state.clocks[&flow.interval].equals(0));
    let name = format!("{}_to_{}", graph.node_path(flow.origin), graph.node_path(flow.target));
    let movers = workers.clone().filter(|&actor| model.wiring.turn[actor].contains(&id));
    let moves_itself = Int::from(i64::from(model.wiring.self_moving.contains(&id)));
    let turns = movers.map(|actor| active[actor].clone()).sum::<Int>() + moves_itself;
    let decides_triggers = workers.clone().any(|actor| asks_anyone(model, actor));
    reader.draws_matter =
        open.and(&turns.or(&i64::from(decides_triggers || origin.kind == Kind::Gate).into()));

    let is_unlimited = origin.kind == Kind::Gate && graph.exprs.whole(flow.rate) == Some(i64::MAX);
    let mut remainder = None;
    let rate = if is_unlimited {
        1.into()
    } else if origin.random {
        reader.exact(flow.rate, flow.span)?.above.above(0)
    } else if flow.carry {
        let exact = reader.exact(flow.rate, flow.span)?;
        let (rate, old, new) =
            with_remainder(reader.variables, &name, exact).ok_or(Obstacle::VaryingCarry.at(flow.span))?;
        remainder = Some((old, reader.keep(&format!("rest_{name}"), new)));
        rate
    } else if graph.is_price(flow) {
        let is_above_zero = match graph.exprs.constant(flow.rate) {
            Some(price) => i64::from(price.sign().is_gt()).into(),
            None => reader.exact(flow.rate, flow.span)?.above.above(0),
        };
        reader.whole(flow.rate, flow.span)?.max(is_above_zero)
    } else {
        reader.whole(flow.rate, flow.span)?.max(0)
    };
    if rate.overflows() {
        return Err(Obstacle::Overflow.at(flow.span));
    }
    let open = match reader.is_undefined(flow.rate) {
        undefined if undefined.high() == 0 => open,
        undefined => reader.keep(&format!("open_{name}"), open.and(&undefined.equals(0))),
    };
    let rate = reader.keep(&format!("rate_{name}"), open.select(rate, 0));
    let is_counted = decides_triggers || flow.carry;
    Ok(Passage { name, open, rate, is_unlimited, turns, remainder, is_counted, carried: None })
}

/// The rate of a `carry` flow, its remainder, and what that may become.
///
/// The remainder counts parts of the denominator. Where the runtime rounds up, it gains a whole such
/// part only after a thousand million steps or more, which no search reaches.
fn with_remainder(
    variables: &mut Variables,
    name: &str,
    Fraction { above, below }: Fraction,
) -> Option<(Int, Int, Int)> {
    let (above, units) = (above.max(0), below.constant()?);
    let remainder = variables.declare(&format!("remainder_{name}"), 0..=units - 1, Life::State { first: 0 });
    let total = &above % units + &remainder;
    Some((above / units + &total / units, remainder, total % units))
}

fn account(reader: &mut Reader<'_>, state: &State, id: NodeId) -> Result<Account, Refusal> {
    let (graph, node) = (&reader.model.graph, &reader.model.graph.nodes[id]);
    let max = state.max_within_cap(graph, id).map(|max| reader.whole(max, node.span)).transpose()?;
    let max = max.map(|max| reader.keep(&format!("max_{}", graph.node_path(id)), max));
    Ok(Account { max, free: None, arrived: None })
}

/// Whether it changes anything that an actor fires. An `auto` node is asked anyway.
fn asks_anyone(model: &Compiled, actor: ActorId) -> bool {
    model.wiring.actors[actor].delivery.is_some() || triggered_by(model, actor).next().is_some()
}

pub fn triggered_by(model: &Compiled, actor: ActorId) -> impl Iterator<Item = NodeId> {
    let targets = model.wiring.triggers_of(actor).iter().map(|&trigger| model.graph.triggers[trigger].target);
    targets.filter(|&target| !is_always_asked(&model.graph, target))
}

impl Step<'_> {
    fn phase(&mut self, phase: Phase) -> Block {
        let (graph, wiring) = (&self.model.graph, &self.model.wiring);
        let actors = wiring.actors.entries().filter(|(_, actor)| actor.phase == phase);
        let turn = |(id, actor): (ActorId, &Actor)| Claimant {
            name: graph.node_path(actor.node),
            active: self.active[id].clone(),
            flows: wiring.turn[id].to_vec(),
            takes_all: phase.is_all(),
        };
        let mut turns: Vec<_> = actors.map(turn).collect();
        if phase == Phase::PushAny {
            turns.extend(wiring.self_moving.iter().map(|&flow| self.lone_flow(flow)));
        }
        self.contest(turns, &|step, turn| {
            let moves = if turn.takes_all { step.move_all(&turn.flows) } else { step.move_any(&turn.flows) };
            Block::of(|code| code.section(&turn.name, moves))
        })
    }

    fn lone_flow(&self, flow: FlowId) -> Claimant {
        Claimant {
            name: self.passages[flow].name.clone(),
            active: 1.into(),
            flows: vec![flow],
            takes_all: false,
        }
    }

    fn move_any(&mut self, flows: &[FlowId]) -> Block {
        let flows = flows.iter().map(|&flow| self.lone_flow(flow)).collect();
        self.contest(flows, &|step, lone| step.carry_up_to(lone.flows[0], &step.passages[lone.flows[0]].rate))
    }

    /// What a delay took in waits in a row of slots, the newest first.
    fn delays(&mut self) -> Block {
        let (graph, mut code) = (&self.model.graph, Block::default());
        for &delay in &self.model.wiring.slow_delays {
            let Some(arrived) = &self.accounts[delay].arrived else { continue };
            let (path, slots) = (graph.node_path(delay), graph.nodes[delay].by - 1);
            let slot = self.variables.array(&format!("waiting_{path}"), arrived.high(), slots);
            let (unripe, last) = (&self.state.nodes[delay].kept, i64::from(slots) - 1);
            let index = self.variables.declare("slot", 0..=last, Life::Moment);
            code.set(unripe, unripe - slot(last.into()) + arrived);
            code.set(&index, last);
            let shift = Block::of(|code| {
                code.set(&slot(index.clone()), slot(&index - 1));
                code.set(&index, &index - 1);
            });
            code.as_long_as(index.above(0), shift);
            code.set(&slot(0.into()), arrived);
        }
        code
    }

    fn remainders(&self) -> Block {
        let mut code = Block::default();
        for passage in &self.passages {
            if let Some((remainder, new)) = &passage.remainder {
                code.when(&passage.turns.and(&passage.is_met()), Block::of(|code| code.set(remainder, new)));
            }
        }
        code
    }

    fn triggers(&self) -> Block {
        let (model, asked, mut code) = (self.model, &self.state.asked, Block::default());
        asked.iter().for_each(|request| code.set(request, 0));
        for (id, actor) in
            model.wiring.actors.entries().filter(|(_, it)| model.graph.nodes[it.node].action.is_none())
        {
            let mut ask = Block::default();
            actor.delivery.into_iter().for_each(|delivery| ask.set(&asked[delivery], 1));
            for target in triggered_by(model, id) {
                ask.set(&asked[model.wiring.actor_of[target]], 1);
                ask.trace(format!("trigger {}", model.graph.node_path(target)), None);
            }
            code.when(&self.fires(id), ask);
        }
        code
    }

    fn fires(&self, actor: ActorId) -> Int {
        let (graph, worked) = (&self.model.graph, &self.model.wiring.worked[actor]);
        let stirred = |&flow: &FlowId| self.passages[flow].carried().above(0);
        let is_met = |flow: &FlowId| match graph.nodes[graph.flows[*flow].origin].kind {
            Kind::Gate => stirred(flow),
            _ => self.passages[*flow].is_met(),
        };
        let is_met = Int::all(worked.iter().map(is_met));
        // A flow that has met a rate above 0 has carried something.
        if worked.iter().any(|&flow| self.passages[flow].rate.low() > 0) {
            return is_met;
        }
        is_met.and(&self.active[actor].or(&Int::any(worked.iter().map(stirred))))
    }
}
