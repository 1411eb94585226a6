//! Compiles a model's step into operations.

mod aftermath;
mod columns;
mod lower;
mod member_aftermath;
mod member_turns;
mod members;
mod moves;
mod passes;
mod reads;
mod rounds;
mod scalars;
mod schedule;
mod scope;
mod stages;
mod support;
mod top_turns;

use std::ops::RangeInclusive;

use smallvec::SmallVec;

use members::{Draft, Members};
use moves::Planned;
use scalars::Scalars;
use scope::{Cast, Scope};
use stages::{Stage, Stages, at};

use super::crowd::ops::{Lanes, Op, Operand};
use super::crowd::{Crowd, Lottery};
use super::top::ops::{Batch, Bit, Holder, Reg};
use crate::compile::{ActorId, Compiled, Lists};
use crate::graph::{FlowId, Id, IdVec, NodeId, TableId, When};
use crate::hash::{Map, Set};
use crate::world::Policy;

/// A model's plans under one policy.
#[derive(Debug)]
pub struct Plans {
    pub policy: Policy,
    /// The quiet plan first. A step takes the first that covers its requests.
    pub plans: Vec<Plan>,
    /// Whether they take all the steps that the model itself can lead to, while its numbers are of a usual size.
    pub is_complete: bool,
    /// The first values of the registers and bits that follow the top level's own.
    pub regs: Vec<i64>,
    pub bits: Vec<u8>,
    /// How many there are in all, with the top level's own.
    pub size: (usize, usize),
}

/// The operations of one step.
#[derive(Debug)]
pub struct Plan {
    /// For each table and column of flags, those that may be set.
    pub covers: IdVec<TableId, Vec<u8>>,
    /// What only reads the state. In a model without instance pools the rest of the step follows, after a threshold.
    pub prelude: Vec<Batch>,
    pub stages: Vec<Stage>,
    /// One for each instance table.
    pub crowds: Vec<Crowd>,
    pub nurseries: Vec<Nursery>,
    /// Holds what is left of the memory budget.
    pub budget: Option<Reg>,
    /// The flows that begin instances, if a row's turn could meet the budget unseen; those of the top level with their rates.
    pub births: Vec<(FlowId, Option<Reg>)>,
    /// The table of each set of rows that passes mark.
    pub marks: Vec<TableId>,
    /// The sets of the instances that end.
    pub endings: Vec<u32>,
    pub deeds: Map<NodeId, Deed>,
    /// The nodes whose acting it cannot report, as that would cost work in every step.
    pub unreported: Set<NodeId>,
    pub widest_contest: usize,
}

/// An instance pool that flows touch.
#[derive(Clone, Copy, Debug)]
pub struct Nursery {
    pub table: TableId,
    pub cell: Reg,
    pub now: Reg,
    /// It has risen from `first_floor` by what has arrived.
    pub floor: Reg,
    pub first_floor: Reg,
}

/// How to tell that a node has acted.
#[derive(Clone, Debug)]
pub enum Deed {
    /// It has if the bit is set, or any of the amounts is above 0.
    Top { sure: Bit, moved: SmallVec<[Reg; 2]> },
    /// It has in the rows of this set.
    Members(u32),
}

/// The model has a shape that only the reference can step.
struct Unsupported;

/// What a flow of the top level carried in one move.
#[derive(Clone, Copy, Debug)]
enum Carried {
    Amount(Reg),
    RateIf(Bit, Reg),
}

impl Plans {
    /// `watched` tells which nodes must report acting.
    pub fn new(model: &Compiled, policy: Policy, watched: impl Fn(NodeId) -> bool) -> Self {
        let mut plans = Self {
            policy,
            plans: Vec::new(),
            is_complete: !support::can_fault(model),
            regs: Vec::new(),
            bits: Vec::new(),
            size: (0, 0),
        };
        let can_be_played =
            model.graph.nodes.iter().any(|node| matches!(node.when, When::User | When::Start));
        let top = &model.layout.tables[TableId::TOP];
        for cast in [Cast::Quiet].into_iter().chain(can_be_played.then_some(Cast::Played)) {
            let (scope, first_reg, first_bit) = (
                Scope::new(model, cast),
                top.columns + plans.regs.len(),
                top.flag_columns + plans.bits.len(),
            );
            let scalars = Scalars::new(model, Reg(first_reg as u32), Bit(first_bit as u32));
            match Planner::new(&scope, scalars).plan(policy, &watched) {
                Ok((plan, regs, bits)) => {
                    plans.plans.push(plan);
                    plans.regs.extend(regs);
                    plans.bits.extend(bits);
                    plans.size = (top.columns + plans.regs.len(), top.flag_columns + plans.bits.len());
                }
                Err(Unsupported) => return Self { is_complete: false, ..plans },
            }
        }
        plans
    }
}

struct Planner<'a> {
    scope: &'a Scope<'a>,
    scalars: Scalars<'a>,
    stages: Stages,
    lotteries: Vec<Vec<Lottery>>,
    drafts: IdVec<TableId, Draft>,
    holders: IdVec<NodeId, Option<Holder>>,
    /// For each amount that may get something before something is taken from it, the rounds from
    /// the first such arrival to the last such take.
    refilled: Map<NodeId, RangeInclusive<usize>>,
    round: usize,
    /// How many triggers may ask each actor.
    trigger_counts: IdVec<ActorId, u32>,
    carried: IdVec<FlowId, SmallVec<[Carried; 1]>>,
    /// Whether each top-level `all` turn went through.
    outcomes: Map<ActorId, Bit>,
    /// What the top-level flows of each `any` turn carried in it.
    moved: IdVec<ActorId, SmallVec<[Reg; 2]>>,
    /// What the flows in instances carried in each turn.
    shares: Map<ActorId, Vec<(TableId, Operand)>>,
    /// What rows gave to top-level pools without a `max`.
    deposits: Vec<(FlowId, Operand)>,
    nurseries: Vec<Nursery>,
    budget: Option<Reg>,
    marks: Vec<TableId>,
    widest_contest: usize,
}

impl<'a> Planner<'a> {
    fn new(scope: &'a Scope<'a>, scalars: Scalars<'a>) -> Self {
        let actors = &scope.model.wiring.actors;
        let mut trigger_counts = actors.map(|_| 0);
        actors
            .ids()
            .flat_map(|actor| scope.triggered(actor))
            .for_each(|(target, _)| trigger_counts[target] += 1);
        Self {
            scope,
            scalars,
            stages: Stages::default(),
            lotteries: Vec::new(),
            drafts: scope.model.graph.tables.map(|_| Draft::default()),
            holders: scope.model.graph.nodes.map(|_| None),
            refilled: Map::default(),
            round: 0,
            trigger_counts,
            carried: scope.model.graph.flows.map(|_| SmallVec::new()),
            outcomes: Map::default(),
            moved: actors.map(|_| SmallVec::new()),
            shares: Map::default(),
            deposits: Vec::new(),
            nurseries: Vec::new(),
            budget: None,
            marks: Vec::new(),
            widest_contest: 0,
        }
    }

    fn plan(
        mut self,
        policy: Policy,
        watched: impl Fn(NodeId) -> bool,
    ) -> Result<(Plan, Vec<i64>, Vec<u8>), Unsupported> {
        let (model, by_lot) = (self.scope.model, policy == Policy::Fair);
        let (graph, wiring) = (&model.graph, &model.wiring);
        let moves = moves::planned_moves(model, &self.scope.reach);
        support::check(model, &moves, by_lot)?;
        let rounds = || moves.chunk_by(|a, b| by_lot && a.phase == b.phase);
        self.find_refilled(rounds());
        for round in rounds() {
            self.plan_round(round, by_lot)?;
            self.round += 1;
        }
        self.plan_deposits();
        wiring.gates.iter().for_each(|&gate| self.plan_gate(gate));
        let requests = self.plan_triggers();
        let (deeds, unreported) = self.plan_deeds(watched)?;

        let carrying =
            graph.flows.entries().filter(|&(id, flow)| flow.carry && !self.scope.movers(id).is_empty());
        let carrying = Lists::new(graph.tables.len(), carrying.map(|(id, flow)| (flow.table, id)));
        for &flow in &carrying[TableId::TOP] {
            model.layout.remainders[flow].inspect(|&column| self.plan_remainder(flow, column));
        }
        let delays = wiring.slow_delays.iter().filter(|&&delay| graph.nodes[delay].table == TableId::TOP);
        delays.for_each(|&delay| self.plan_ripening(delay));
        let (actors, mut endings) = (
            Lists::new(graph.tables.len(), wiring.actors.entries().map(|(id, actor)| (actor.table, id))),
            Vec::new(),
        );
        for table in graph.tables.ids().skip(1) {
            let ends = self.members(table).ends();
            endings.extend(ends.map(|ends| self.mark(table, ends)));
            self.members(table).write_back(&actors[table], &carrying[table], &requests);
        }
        let births = self.births(&moves);
        let (plan, regs, bits) = self.finish(endings, deeds, unreported);
        Ok((Plan { births, ..plan }, regs, bits))
    }

    /// A row whose own pools stop its `all` turn claims nothing, so it would not report that the budget stopped it first.
    fn births(&mut self, moves: &[Planned]) -> Vec<(FlowId, Option<Reg>)> {
        let (model, graph) = (self.scope.model, &self.scope.model.graph);
        let begins = |flow: &FlowId| graph.nodes[graph.flows[*flow].target].instances.is_some();
        let is_unseen =
            |it: &Planned| it.is_all() && !it.crowds(model).is_empty() && it.flows.iter().any(begins);
        let any_unseen = moves.iter().any(is_unseen);
        let flows = moves.iter().flat_map(|planned| &planned.flows).filter(|flow| any_unseen && begins(flow));
        let is_at_top = |flow: FlowId| graph.flows[flow].table == TableId::TOP;
        flows.map(|&flow| (flow, is_at_top(flow).then(|| self.scalars.rate(self.scope, flow).0))).collect()
    }

    fn find_refilled<'m>(&mut self, rounds: impl Iterator<Item = &'m [Planned]>) {
        let mut first_filled = Map::default();
        for (index, round) in rounds.enumerate() {
            let ends = round.iter().flat_map(|planned| planned.limits(self.scope.model));
            ends.clone()
                .filter(|end| end.gives)
                .for_each(|end| _ = first_filled.entry(end.node).or_insert(index));
            let takes = ends.filter(|end| !end.gives);
            self.refilled
                .extend(takes.filter_map(|end| Some((end.node, *first_filled.get(&end.node)?..=index))));
        }
    }

    /// Plans the top level's requests, and gives those of members.
    fn plan_triggers(&mut self) -> Map<ActorId, Operand> {
        let (scope, actors) = (self.scope, &self.scope.model.wiring.actors);
        let (mut causes, mut requests) = (Map::<ActorId, Vec<Bit>>::default(), Map::default());
        for (id, actor) in actors.entries().filter(|&(id, _)| scope.fires(id)) {
            let at_top = (actor.table == TableId::TOP).then(|| self.fires(id));
            for (target, table) in scope.triggered(id) {
                let fires = match at_top {
                    Some(fires) if table == TableId::TOP => {
                        causes.entry(target).or_default().push(fires);
                        continue;
                    }
                    Some(fires) => self.drafts[table].columns.late(fires, &self.stages),
                    None => self.members(table).fires(id),
                };
                if actors[target].table == TableId::TOP {
                    causes.entry(target).or_default().push(self.any(table, fires));
                } else {
                    let request = requests.entry(target).or_insert(Operand::NO);
                    *request = self.drafts[table].columns.or(*request, fires);
                }
            }
        }
        for id in actors.ids().filter(|&id| actors[id].table == TableId::TOP) {
            self.plan_request(id, causes.get(&id).map_or(&[], Vec::as_slice));
        }
        requests
    }

    fn plan_deeds(
        &mut self,
        watched: impl Fn(NodeId) -> bool,
    ) -> Result<(Map<NodeId, Deed>, Set<NodeId>), Unsupported> {
        let (scope, mut deeds, mut unreported) = (self.scope, Map::default(), Set::default());
        for (id, actor) in scope
            .model
            .wiring
            .actors
            .entries()
            .filter(|&(id, actor)| scope.reach.asked[id] && !actor.delivers)
        {
            let wiring = &scope.model.wiring;
            let is_bystander = wiring.turn[id].is_empty() && !wiring.worked[id].is_empty();
            let needs_its_rates = actor.phase.is_all() && !self.moves_on_success(id);
            let costs_work = actor.table != TableId::TOP || self.shares.contains_key(&id) || needs_its_rates;
            if (costs_work || is_bystander) && !watched(actor.node) {
                unreported.insert(actor.node);
            } else if is_bystander {
                return Err(Unsupported);
            } else if actor.table == TableId::TOP {
                deeds.insert(actor.node, self.deed(id));
            } else {
                let shares = self.shares.remove(&id).unwrap_or_default();
                let acted =
                    self.members(actor.table).has_acted(id, shares.into_iter().map(|(_, amount)| amount));
                deeds.insert(actor.node, Deed::Members(self.mark(actor.table, acted)));
            }
        }
        Ok((deeds, unreported))
    }

    fn finish(
        self,
        endings: Vec<u32>,
        deeds: Map<NodeId, Deed>,
        unreported: Set<NodeId>,
    ) -> (Plan, Vec<i64>, Vec<u8>) {
        let Self { scope, scalars, mut drafts, nurseries, budget, marks, widest_contest, .. } = self;
        let (mut stages, mut crowds) = (self.stages.finish(), Vec::new());
        for (lotteries, stage) in self.lotteries.into_iter().zip(0..) {
            at(&mut stages, stage).lotteries = lotteries;
        }
        for table in drafts.ids().skip(1) {
            let draft = std::mem::take(&mut drafts[table]);
            draft
                .columns
                .passes(table.index() - 1)
                .into_iter()
                .for_each(|(stage, pass)| at(&mut stages, stage).passes.push(pass));
            crowds.push(draft.finish(table));
        }
        let mut covers = scope.model.layout.tables.map(|table| vec![0; table.flag_columns]);
        for (id, actor) in scope.model.wiring.actors.entries() {
            scope.requests(id).for_each(|flag| covers[actor.table][flag.column as usize] |= flag.mask);
        }
        let mut prelude = scalars.prelude.finish().pop().unwrap_or_default().batches;
        if crowds.is_empty() {
            prelude.push(Batch::Threshold(Vec::new()));
            prelude.extend(stages.drain(..).flat_map(|stage| stage.batches));
        }
        let plan = Plan {
            covers,
            prelude,
            stages,
            crowds,
            nurseries,
            budget,
            births: Vec::new(),
            marks,
            endings,
            deeds,
            unreported,
            widest_contest,
        };
        (plan, scalars.regs, scalars.bits)
    }

    fn members(&mut self, table: TableId) -> Members<'_, 'a> {
        Members { scope: self.scope, scalars: &mut self.scalars, draft: &mut self.drafts[table], table }
    }

    /// The sum over all rows of what is not negative.
    fn total(&mut self, table: TableId, value: Operand) -> Reg {
        let out = self.scalars.reg();
        self.gather(table, value, |lanes| Op::Total(lanes, out), out.into());
        out
    }

    /// Whether a truth holds in any row.
    fn any(&mut self, table: TableId, truth: Operand) -> Bit {
        let out = self.scalars.bit();
        self.gather(table, truth, |lanes| Op::Any(lanes, out), out.into());
        out
    }

    fn gather(&mut self, table: TableId, value: Operand, op: impl FnOnce(Lanes) -> Op, out: schedule::Use) {
        let columns = &mut self.drafts[table].columns;
        let value = columns.lanes(value);
        let finding = columns.find(0, op(value));
        self.stages.hold_until(columns.stage(finding) + 1, &[out]);
    }

    /// The set of the rows in which a truth holds.
    fn mark(&mut self, table: TableId, truth: Operand) -> u32 {
        let set = self.marks.len() as u32;
        self.marks.push(table);
        self.drafts[table].columns.change(|lanes| Op::Mark(lanes, set), truth);
        set
    }
}
