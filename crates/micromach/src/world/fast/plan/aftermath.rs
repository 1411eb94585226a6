//! What follows the turns at the top level: gates, triggers, remainders and delays.

use super::lower::{Algebra, Form};
use super::schedule::Use;
use super::{Carried, Deed, Planner};
use crate::compile::ActorId;
use crate::graph::{FlowId, Kind, NodeId, TableId};
use crate::hash::Map;
use crate::world::fast::crowd::HEADROOM;
use crate::world::fast::crowd::ops::{Operand, Two};
use crate::world::fast::top::ops::{
    Arithmetic, Bit, Fire, Gate, Logic, Move, Output, Quota, Reg, Remainder, Ripen, Share, Standing,
};
use crate::world::reference::Mover;

impl Planner<'_> {
    /// Adds what instances gave to pools without a `max`. That can wait, as long as no such pool can fill up.
    pub(super) fn plan_deposits(&mut self) {
        let (graph, mut inflows) = (&self.scope.model.graph, Map::<NodeId, Form<Reg>>::default());
        let deposits = std::mem::take(&mut self.deposits);
        for &(flow, amount) in &deposits {
            let total = self.total(graph.flows[flow].table, amount);
            let mut leg = self.leg(flow, total);
            leg.origin = None;
            inflows.extend(
                leg.target.map(|target| (target.node, Form { constant: HEADROOM, ..Form::of(target.now) })),
            );
            let (yes, standing) =
                (self.scalars.yes, Standing { mover: Mover::Flow(flow), key: 0, flow: None });
            let ok = self.scalars.bit();
            self.push_move(Move { standing, all: true, active: yes, go: yes, ok, legs: vec![leg] });
        }
        for (id, flow) in graph.flows.entries().filter(|(_, flow)| flow.table == TableId::TOP) {
            if let (Some(inflow), movers @ 1..) = (inflows.get_mut(&flow.target), self.scope.movers(id).len())
            {
                inflow.terms.push((self.scalars.rate(self.scope, id).0, movers as i64));
            }
        }
        for (flow, _) in deposits {
            // Only its overflow matters, which leaves the step to the reference.
            inflows.remove(&graph.flows[flow].target).map(|inflow| self.scalars.numerator(&inflow));
        }
    }

    pub(super) fn plan_gate(&mut self, node: NodeId) {
        let (model, mut rounds) = (self.scope.model, Map::default());
        let (columns, mut outputs) = (model.layout.nodes[node], Vec::new());
        let mut writes: Vec<Use> = vec![Reg(columns.amount as u32).into()];
        for &id in &model.wiring.outputs[node] {
            let (flow, (rate, _)) = (&model.graph.flows[id], self.scalars.rate(self.scope, id));
            let mut leg = self.leg(id, rate);
            (leg.origin, leg.moved) = (None, self.scalars.reg());
            self.carried[id].push(Carried::Amount(leg.moved));
            writes.extend(leg.target.into_iter().flat_map(|target| target.uses()).chain([leg.moved.into()]));
            let (round, chosen) =
                (*rounds.entry(flow.target).or_insert_with(|| self.scalars.reg()), self.scalars.bit());
            outputs.push(Output {
                leg,
                unlimited: model.graph.exprs.whole(flow.rate) == Some(i64::MAX),
                round,
                chosen,
            });
        }
        let random = model.graph.nodes[node].random.then_some(model.graph.nodes[node].handle);
        let mut workers =
            model.wiring.outputs[node].iter().flat_map(|&flow| model.wiring.workers[flow]).flatten();
        let is_counted = workers.any(|actor| self.scope.fires(actor));
        let shares: Option<Vec<_>> = outputs.iter().map(|output| self.share(output)).collect();
        let round = shares.iter().flatten().try_fold(0u64, |round, share| round.checked_add(share.weight));
        let (shares, round) = shares.zip(round).filter(|_| random.is_none()).unwrap_or_default();
        self.stages.push(
            Gate {
                node,
                held: Reg(columns.amount as u32),
                columns,
                random,
                outputs,
                shares,
                round,
                is_counted,
            },
            &[],
            &writes,
        );
    }

    fn share(&mut self, &Output { leg, unlimited, .. }: &Output) -> Option<Share> {
        let weight = self
            .scalars
            .known(leg.rate)
            .filter(|&weight| weight > 0 && !unlimited && leg.open == self.scalars.yes)?
            as u64;
        let (now, raised, max) = match leg.target {
            Some(target) => target.instances.is_none().then_some((target.now, target.raised, target.max))?,
            None => (self.scalars.reg(), self.scalars.reg(), self.scalars.constant(i64::MAX)),
        };
        Some(Share { weight, now, raised, max, moved: leg.moved })
    }

    /// Whether a top-level actor fires its triggers.
    pub(super) fn fires(&mut self, actor: ActorId) -> Bit {
        let (model, active) = (self.scope.model, self.scalars.active(self.scope, actor));
        if self.scope.fires_on_success(actor) {
            return self.outcomes[&actor];
        }
        let mut op = Fire { active, quotas: Vec::new(), crowds: Vec::new(), out: self.scalars.bit() };
        for &flow in &model.wiring.worked[actor] {
            match model.graph.flows[flow].table {
                TableId::TOP => op.quotas.push(self.quota(flow)),
                table => {
                    let mut members = self.members(table);
                    let (met, carried) = (members.is_met(flow, Operand::YES), members.has_carried(flow));
                    let unmet = members.draft.columns.not(met);
                    op.crowds.push((self.any(table, unmet), self.any(table, carried)));
                }
            }
        }
        let crowds = op.crowds.iter().flat_map(|&(unmet, carried)| [unmet.into(), carried.into()]);
        let (reads, out): (Vec<Use>, _) =
            (op.quotas.iter().map(|quota| quota.carried.into()).chain(crowds).collect(), op.out);
        self.stages.push(op, &reads, &[out.into()]);
        out
    }

    fn quota(&mut self, flow: FlowId) -> Quota {
        let graph = &self.scope.model.graph;
        let mut carried = self.scalars.zero;
        for part in std::mem::take(&mut self.carried[flow]) {
            let amount = match part {
                Carried::Amount(amount) => amount,
                Carried::RateIf(ok, rate) => self.late_arithmetic(Arithmetic::Pick(ok, rate), &[ok.into()]),
            };
            carried = match carried == self.scalars.zero {
                true => amount,
                false => {
                    self.late_arithmetic(Arithmetic::Total(carried, amount), &[carried.into(), amount.into()])
                }
            };
        }
        self.carried[flow].push(Carried::Amount(carried));
        match graph.nodes[graph.flows[flow].origin].kind {
            Kind::Gate => Quota { open: self.scalars.yes, rate: self.scalars.constant(1), carried },
            _ => {
                Quota { open: self.scalars.open(flow), rate: self.scalars.rate(self.scope, flow).0, carried }
            }
        }
    }

    fn late_arithmetic(&mut self, op: Arithmetic, reads: &[Use]) -> Reg {
        let out = self.scalars.reg();
        self.stages.push((op, out), reads, &[out.into()]);
        out
    }

    /// Sets a top-level actor's request if any of `causes` holds, and clears the rest of its flags.
    pub(super) fn plan_request(&mut self, actor: ActorId, causes: &[Bit]) {
        let requested = self.scope.model.layout.requested[actor];
        for flag in self.scope.requests(actor) {
            let (out, given) = (Bit(flag.column), self.scalars.yes);
            match if flag == requested { causes } else { &[] } {
                [] => self.stages.push((self.scalars.no, out), &[], &[out.into()]),
                &[cause] if cause == out => {}
                &[cause] => self.stages.push((cause, out), &[cause.into()], &[out.into()]),
                [first, rest @ ..] => {
                    for (either, &or) in [*first].into_iter().chain(std::iter::repeat(out)).zip(rest) {
                        self.stages.push(
                            Logic { either, or, given, out },
                            &[either.into(), or.into()],
                            &[out.into()],
                        );
                    }
                }
            }
        }
    }

    pub(super) fn plan_remainder(&mut self, flow: FlowId, column: usize) {
        let (mut in_turn, yes) = (self.scalars.no, self.scalars.yes);
        for mover in self.scope.movers(flow) {
            let active =
                if let Mover::Actor(actor) = mover { self.scalars.active(self.scope, actor) } else { yes };
            in_turn = self.scalars.logic(in_turn, active, yes);
        }
        let (mut quota, (_, next)) = (self.quota(flow), self.scalars.rate(self.scope, flow));
        quota.open = self.scalars.both(quota.open, in_turn);
        let op = Remainder { quota, next: next.unwrap_or(self.scalars.zero), cell: Reg(column as u32) };
        self.stages.push(op, &[quota.carried.into()], &[]);
    }

    pub(super) fn plan_ripening(&mut self, delay: NodeId) {
        let (columns, by) = (self.scope.model.layout.nodes[delay], self.scope.model.graph.nodes[delay].by);
        let before = self.scalars.copy(Reg(columns.unripe() as u32));
        let inverse = (u64::MAX / u64::from(by - 1)).wrapping_add(1);
        self.stages.push(Ripen { columns, by, inverse, before }, &[], &[Reg(columns.amount as u32).into()]);
    }

    /// Whether an actor's turn moves something whenever it goes through.
    pub(super) fn moves_on_success(&self, actor: ActorId) -> bool {
        let (graph, wiring) = (&self.scope.model.graph, &self.scope.model.wiring);
        let mut flows = wiring.turn[actor].iter().map(|&flow| &graph.flows[flow]);
        wiring.actors[actor].phase.is_all()
            && flows.any(|flow| flow.table == TableId::TOP && graph.exprs.whole(flow.rate) > Some(0))
    }

    /// How to tell that a top-level actor has acted.
    pub(super) fn deed(&mut self, actor: ActorId) -> Deed {
        let model = self.scope.model;
        let (turn, mut moved) = (&model.wiring.turn[actor], std::mem::take(&mut self.moved[actor]));
        if turn.is_empty() {
            return Deed::Top { sure: self.scalars.active(self.scope, actor), moved };
        }
        if let Some(&ok) = self.outcomes.get(&actor) {
            if self.moves_on_success(actor) {
                return Deed::Top { sure: ok, moved };
            }
            for &flow in turn.iter().filter(|&&flow| model.graph.flows[flow].table == TableId::TOP) {
                let (rate, _) = self.scalars.rate(self.scope, flow);
                moved.push(self.late_arithmetic(Arithmetic::Pick(ok, rate), &[ok.into()]));
            }
        }
        for (table, amount) in self.shares.remove(&actor).unwrap_or_default() {
            let some = self.drafts[table].columns.two(Two::Least, amount, Operand::constant(1));
            moved.push(self.total(table, some));
        }
        Deed::Top { sure: self.scalars.no, moved }
    }
}
