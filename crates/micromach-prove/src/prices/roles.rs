//! What each mover has to do with the difference between playing and waiting.

use micromach::tooling::graph::{Command, CommandKind, ExprId, FlowId, Id, Kind, NodeId, TableId};

use super::Room;
use crate::economy::{Economy, Mover};
use crate::linear::{Number, from_value};
use crate::reader::{Agent, Cause, Move, Reader};
use crate::stock::Stock;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Role {
    /// It does not move in a round.
    Absent,
    /// It never moves in waiting. It must gain no worth.
    Player,
    /// It moves in waiting only for a request that the player has left. Its pools must not lose by that.
    Follower,
    /// It moves by itself, and does no more for a player than for one who waits with the best of luck.
    Independent,
    /// It moves by itself, in a way that the player or luck may change. It must neither gain nor lose.
    Entangled,
}

pub(super) struct Roles {
    roles: Vec<Role>,
    /// For each stock of requests, whether waiting can add to it.
    comes_by_itself: Vec<bool>,
}

impl Roles {
    /// `moves` has those of each mover that can be part of a round. Waiting is taken not to reach the `goals`.
    pub(super) fn new(
        economy: &Economy<'_>,
        room: &Room,
        pool: Stock,
        moves: &[Vec<&Move>],
        goals: &[ExprId],
    ) -> Self {
        let first_role = |(mover, moves): (&Mover, &Vec<_>)| match mover.cause {
            _ if moves.is_empty() => Role::Absent,
            Cause::Player => Role::Player,
            Cause::Request(_) => Role::Follower,
            Cause::Time => Role::Independent,
        };
        let roles = economy.movers.iter().zip(moves).map(first_role).collect();
        let mut roles = Self { roles, comes_by_itself: vec![false; economy.survey.stocks()] };
        roles.find_players_gates(economy, room);
        roles.follow_requests(economy);
        roles.entangle(economy, room, pool, goals);
        roles
    }

    pub(super) fn of(&self, mover: usize) -> Role {
        self.roles[mover]
    }

    pub(super) fn comes_by_itself(&self, requests: Stock) -> bool {
        self.comes_by_itself[requests]
    }

    fn moves_in_waiting(&self, mover: usize) -> bool {
        !matches!(self.roles[mover], Role::Absent | Role::Player)
    }

    /// A gate that cannot jam is empty between moves. So if only the player feeds it, it is idle in waiting.
    fn find_players_gates(&mut self, economy: &Economy<'_>, room: &Room) {
        for (index, mover) in economy.live() {
            if let Agent::Gate(gate) = mover.agent
                && never_jams(economy, room, gate)
                && economy.writers[gate.index()].iter().all(|&it| it == index || !self.moves_in_waiting(it))
            {
                self.roles[index] = Role::Player;
            }
        }
    }

    /// What an automatic mover asks is automatic too.
    fn follow_requests(&mut self, economy: &Economy<'_>) {
        let mut asked = vec![None; economy.survey.stocks()];
        for (index, mover) in economy.live() {
            if let Cause::Request(stock) = mover.cause {
                asked[stock] = Some(index);
            }
        }
        let mut pending: Vec<_> =
            (0..self.roles.len()).filter(|&it| self.roles[it] == Role::Independent).collect();
        while let Some(mover) = pending.pop() {
            for &stock in economy.movers[mover].notes.writes.range(economy.graph().nodes.len()..) {
                self.comes_by_itself[stock] = true;
                if let Some(follower) = asked[stock].filter(|&it| self.roles[it] == Role::Follower) {
                    self.roles[follower] = Role::Independent;
                    pending.push(follower);
                }
            }
        }
    }

    /// Follows all that may differ between playing and waiting, from the player's moves, from luck and from rivalry.
    fn entangle(&mut self, economy: &Economy<'_>, room: &Room, pool: Stock, goals: &[ExprId]) {
        let survey = &economy.survey;
        let is_ever_lowered =
            economy.writers[pool].iter().filter(|&&it| self.moves_in_waiting(it)).any(|&it| {
                let mut moves = economy.movers[it].moves.iter();
                moves.any(|step| {
                    step.changes.get(&pool).is_some_and(|it| step.case.range(it).can_be_negative())
                }) || economy.movers[it].notes.reads.contains(&pool)
            });
        let mut readers = vec![Vec::new(); survey.stocks()];
        for (index, mover) in economy.live().filter(|&(index, _)| self.moves_in_waiting(index)) {
            let is_exempt = !is_ever_lowered && tops_up(economy, mover, pool);
            let tight = mover.notes.fills.iter().filter(|&&stock| !room.is_ample(stock) && !is_exempt);
            mover.notes.reads.iter().chain(tight).for_each(|&stock| readers[stock].push(index));
        }
        let mut differing: Vec<_> =
            (0..survey.stocks()).filter(|&stock| is_unsure(economy, room, stock)).collect();
        let mut entangled = Vec::new();
        for (index, mover) in economy.live() {
            let Mover { notes, agent, .. } = mover;
            let is_erratic =
                notes.is_erratic || matches!(agent, Agent::Gate(gate) if !never_jams(economy, room, *gate));
            match self.roles[index] {
                Role::Absent => {}
                Role::Independent if !is_erratic && !notes.draws => {}
                // The best of waiting's outcomes has the best draw of each flow, if nothing else turns on them.
                Role::Independent
                    if !is_erratic
                        && goals.is_empty()
                        && is_plain_income(economy, mover)
                        && notes.writes.iter().all(|&it| readers[it].is_empty()) =>
                {
                    differing.extend(&notes.writes);
                }
                _ => entangled.push(index),
            }
        }
        // An `end` that comes sooner in waiting stops all that moves by itself.
        let tests = survey.graph.ends.iter().map(|end| end.test).filter(|test| !goals.contains(test));
        let ends = Reader::new(survey, &economy.bounds, &mut 1_000_000).notes_on(tests);
        let (mut differs, mut may_end_apart) = (vec![false; survey.stocks()], ends.is_erratic);
        let mut is_followed = vec![false; self.roles.len()];
        while !(entangled.is_empty() && differing.is_empty()) {
            for index in entangled.drain(..).filter(|&it| !std::mem::replace(&mut is_followed[it], true)) {
                differing.extend(&economy.movers[index].notes.writes);
            }
            for stock in differing.drain(..).filter(|&it| !std::mem::replace(&mut differs[it], true)) {
                may_end_apart |= ends.reads.contains(&stock);
                entangled.extend(&readers[stock]);
            }
        }
        for (role, is_followed) in self.roles.iter_mut().zip(is_followed) {
            if *role == Role::Independent && (is_followed || may_end_apart) {
                *role = Role::Entangled;
            }
        }
    }
}

/// Whether a mover is an `auto` source that only gives, by flows that each draw for themselves.
fn is_plain_income(economy: &Economy<'_>, mover: &Mover) -> bool {
    let (graph, Agent::Turn(actor), Cause::Time) = (economy.graph(), mover.agent, mover.cause) else {
        return false;
    };
    let mut flows = economy.survey.model.wiring.turn[actor].iter().map(|&flow| &graph.flows[flow]);
    graph.nodes[economy.node_of(mover.agent)].kind == Kind::Source
        && flows.all(|flow| !flow.carry && graph.nodes[flow.target].is_plain_pool())
        && mover.notes.writes.iter().all(|&stock| economy.survey.holder(stock).is_some())
}

/// Whether a mover only adds to the pool, and is cut short only when that is at a constant `max`. Waiting that
/// is cut short so cannot be beaten, unless something lowers the pool again.
fn tops_up(economy: &Economy<'_>, mover: &Mover, pool: Stock) -> bool {
    let (graph, wiring) = (economy.graph(), &economy.survey.model.wiring);
    let is_gift = |id: FlowId| {
        graph.nodes[graph.flows[id].origin].kind == Kind::Source && graph.flows[id].target.index() == pool
    };
    let is_one_at_most = |id: FlowId| {
        graph
            .exprs
            .constant(graph.flows[id].rate)
            .and_then(from_value)
            .is_some_and(|rate| rate <= Number::ONE)
    };
    let is_part = |command: &Command| {
        matches!(command.kind, CommandKind::Flow { origin: None, is_any: true, label: None, .. })
    };
    let gives_what_fits = match mover.agent {
        Agent::Turn(actor) => {
            let flows = &wiring.turn[actor];
            flows.iter().all(|&flow| is_gift(flow))
                && (!wiring.actors[actor].phase.is_all() || matches!(flows, [only] if is_one_at_most(*only)))
        }
        Agent::Flow(flow) => is_gift(flow),
        Agent::Action(actor) => graph.action_of(wiring.actors[actor].node).body.iter().all(is_part),
        Agent::Gate(_) | Agent::Triggers(_) => false,
    };
    let node = &graph.nodes[NodeId::new(pool)];
    gives_what_fits
        && mover.cause == Cause::Time
        && mover.notes.writes.iter().eq([&pool])
        && node.table == TableId::TOP
        && node.is_plain_pool()
        && !node.is_real()
        && node.max.is_some_and(|max| graph.exprs.whole(max).is_some())
}

fn never_jams(economy: &Economy<'_>, room: &Room, gate: NodeId) -> bool {
    let (graph, outputs) = (economy.graph(), &economy.survey.model.wiring.outputs[gate]);
    outputs.is_empty()
        || outputs.iter().map(|&flow| &graph.flows[flow]).any(|flow| {
            let target = &graph.nodes[flow.target];
            let takes_all =
                !target.holds() || (target.kind == Kind::Pool && room.is_ample(flow.target.index()));
            let weight = graph.exprs.constant(flow.rate).filter(|weight| weight.faults.is_empty());
            let has_weight = weight.is_some_and(|it| {
                if graph.nodes[gate].random { it.sign().is_gt() } else { it.cut_wide() > 0 }
            });
            takes_all && has_weight && flow.interval == 1 && flow.table == graph.nodes[gate].table
        })
}

/// Whether lots may decide what becomes of a stock, or it is one of requests that are counted only roughly.
fn is_unsure(economy: &Economy<'_>, room: &Room, stock: Stock) -> bool {
    let (survey, graph) = (&economy.survey, economy.graph());
    let Some(id) = survey.holder(stock) else {
        let is_rough = |actor| survey.fires_by_others(actor);
        return survey.askers[stock - graph.nodes.len()].iter().copied().any(is_rough);
    };
    let (node, inputs, outputs) = (&graph.nodes[id], &survey.inputs[id], &survey.model.wiring.outputs[id]);
    let turns = |flows: &[_]| -> usize {
        flows
            .iter()
            .map(|&it| survey.movers_of(it) * if graph.flows[it].table == node.table { 1 } else { 2 })
            .sum()
    };
    let (arriving, leaving) = (turns(inputs), if node.kind == Kind::Gate { 0 } else { turns(outputs) });
    // Drains take their turns before sources do.
    let is_in_order = !survey.could_act[id]
        && inputs.iter().all(|&flow| graph.nodes[graph.flows[flow].origin].kind == Kind::Source)
        && outputs
            .iter()
            .map(|&flow| graph.flows[flow].target)
            .all(|it| graph.nodes[it].kind == Kind::Drain && survey.could_act[it]);
    node.holds()
        && (leaving > 1
            || (!room.is_ample(stock) && (arriving > 1 || (arriving > 0 && leaving > 0 && !is_in_order))))
}
