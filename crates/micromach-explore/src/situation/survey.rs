//! What makes up the situation of a piece, as far as that can be said before any state is known.

use std::collections::{HashMap, HashSet};

use micromach::tooling::graph::{
    Action, Command, CommandKind, Expr, ExprId, FlowId, Graph, Id, IdVec, Kind, NodeId, Path,
};
use micromach::tooling::model::{ActorId, Compiled, Phase};

use super::sums::Sums;
use crate::pack::{Flat, Owner, Placed};
use crate::reads::{Group, askable, read_by, read_outside};
use crate::step::{Traits, ceilings};

/// What a step without a known bound might move.
pub(super) const ENDLESS: u64 = u64::MAX;

#[derive(Debug, Default)]
pub(crate) struct Survey {
    /// The fields that a step may change.
    pub(super) outputs: Vec<Placed>,
    /// Whether it is of a whole model, whose outcomes have the step's number too.
    pub(super) is_whole: bool,
    /// The bits of a state that are part of its situation as they are.
    pub(super) verbatim: Vec<u64>,
    /// Those whose conditions are evaluated.
    pub(super) guarded: Vec<ActorId>,
    pub(super) intervals: Vec<u64>,
    pub(super) pools: Vec<Pool>,
    /// For each holder, what the fixed rates might move.
    pub(super) traffic: Vec<Traffic>,
    /// The flows that add to that from state to state. Those into a gate come before those out of it.
    pub(super) flows: Vec<Varying>,
}

/// A pool of whole numbers, which may be ample.
#[derive(Debug)]
pub(super) struct Pool {
    pub(super) node: NodeId,
    /// Its place among the holders.
    pub(super) holder: usize,
    pub(super) placed: Placed,
    /// The constants with which it is compared within a step, in order.
    pub(super) marks: Vec<i64>,
    pub(super) sums: Sums,
}

/// The most that might leave a node in one step, and the most that might arrive.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Traffic {
    pub(super) leaving: u64,
    pub(super) arriving: u64,
}

/// The places of a flow's origin and target among the holders.
pub(super) type Ends = [Option<usize>; 2];

#[derive(Debug)]
pub(super) struct Varying {
    pub(super) flow: FlowId,
    pub(super) ends: Ends,
    /// Whether its rate or weight is evaluated.
    pub(super) is_read: bool,
    /// In how many turns it may move.
    pub(super) turns: u64,
}

pub(super) fn add_traffic(traffic: &mut [Traffic], [origin, target]: Ends, amount: u64) {
    if let Some(origin) = origin {
        traffic[origin].leaving = traffic[origin].leaving.saturating_add(amount);
    }
    if let Some(target) = target {
        traffic[target].arriving = traffic[target].arriving.saturating_add(amount);
    }
}

impl Survey {
    pub(crate) fn of_whole(model: &Compiled, flat: &Flat, traits: &Traits) -> Self {
        let graph = &model.graph;
        let group = Group {
            holders: graph.nodes.ids().filter(|&node| graph.nodes[node].holds()).collect(),
            actors: model.wiring.actors.ids().collect(),
            flows: graph.flows.ids().collect(),
        };
        Self { is_whole: true, ..Self::new(model, flat, traits, &group, flat.fields.clone()) }
    }

    /// A model with actions has one group.
    pub(crate) fn new(
        model: &Compiled,
        flat: &Flat,
        traits: &Traits,
        group: &Group,
        outputs: Vec<Placed>,
    ) -> Self {
        let reads_active = traits.reads_active
            && read_by(model, group.exprs(model)).iter().any(|owner| matches!(owner, Owner::Request(_)));
        let mut surveyor = Surveyor {
            model,
            group,
            askable: askable(model, flat),
            reads_active,
            survey: Self {
                outputs,
                traffic: vec![Traffic::default(); group.holders.len()],
                ..Self::default()
            },
            unforeseen: Vec::new(),
            verbatim: HashSet::new(),
            sums: vec![Sums::default(); group.holders.len()],
        };
        surveyor.add_actors();
        surveyor.add_flows(traits);
        if !model.graph.actions.is_empty() {
            surveyor.add_actions();
        }
        surveyor.finish(flat)
    }
}

struct Surveyor<'a> {
    model: &'a Compiled,
    group: &'a Group,
    askable: IdVec<ActorId, bool>,
    /// Whether the group's expressions may depend on what the player activates.
    reads_active: bool,
    survey: Survey,
    /// The expressions that cannot be evaluated ahead of the step. What they read stands in for them.
    unforeseen: Vec<ExprId>,
    verbatim: HashSet<Owner>,
    /// Those of each holder.
    sums: Vec<Sums>,
}

impl Surveyor<'_> {
    fn holder(&self, node: NodeId) -> Option<usize> {
        self.group.holders.binary_search(&node).ok()
    }

    fn add_actors(&mut self) {
        let Compiled { graph, wiring, .. } = self.model;
        for &actor in &self.group.actors {
            self.verbatim.insert(Owner::Request(actor));
            let conditions = wiring.conditions_of(actor);
            if self.reads_active || wiring.actors[actor].is_action {
                self.unforeseen.extend(conditions.iter().map(|&id| graph.conditions[id].test));
            } else if !conditions.is_empty() {
                self.survey.guarded.push(actor);
            }
        }
    }

    /// For each flow, the phase of each turn in which it may move.
    fn phases(&self) -> HashMap<FlowId, Vec<Phase>> {
        let (wiring, mut phases) = (&self.model.wiring, HashMap::<_, Vec<_>>::new());
        for &actor in self.group.actors.iter().filter(|&&actor| self.askable[actor]) {
            for &flow in &wiring.turn[actor] {
                phases.entry(flow).or_default().push(wiring.actors[actor].phase);
            }
        }
        for &flow in self.group.flows.iter().filter(|flow| wiring.self_moving.binary_search(flow).is_ok()) {
            phases.entry(flow).or_default().push(Phase::PushAny);
        }
        phases
    }

    fn add_flows(&mut self, traits: &Traits) {
        let (graph, mut phases) = (&self.model.graph, self.phases());
        for &id in &self.group.flows {
            let (flow, traits) = (&graph.flows[id], traits.flows[id]);
            let (ends, phases) = ([flow.origin, flow.target].map(|end| self.holder(end)), phases.remove(&id));
            let turns = phases.iter().flatten().count() as u64;
            self.verbatim.insert(Owner::Remainder(id));
            self.survey.intervals.push(flow.interval);
            let fixed = match graph.exprs.whole(flow.rate) {
                Some(rate) => Some(rate.max(0) as u64),
                None if traits.draws || self.reads_active => Some(traits.ceiling.unwrap_or(ENDLESS)),
                None => None,
            };
            self.unforeseen.extend(fixed.map(|_| flow.rate));
            let is_from_gate = graph.nodes[flow.origin].kind == Kind::Gate;
            let is_all = !is_from_gate && phases.iter().flatten().all(|phase| phase.is_all());
            self.add_to_sums(ends, graph.exprs.whole(flow.rate).filter(|_| is_all), turns);
            match fixed.filter(|_| !is_from_gate) {
                Some(rate) => add_traffic(&mut self.survey.traffic, ends, rate.saturating_mul(turns)),
                None => self.survey.flows.push(Varying { flow: id, ends, is_read: fixed.is_none(), turns }),
            }
        }
        self.survey.flows.sort_by_key(|varying| {
            let origin = &graph.nodes[graph.flows[varying.flow].origin];
            (origin.kind == Kind::Gate, origin.gate_depth)
        });
    }

    fn add_actions(&mut self) {
        let (graph, ceilings) = (&self.model.graph, ceilings(&self.model.graph));
        let runs = most_runs(graph, |node| self.askable[self.model.wiring.actor_of[node]]);
        for (action, runs) in graph.actions.iter().zip(runs).filter(|&(_, runs)| runs > 0) {
            self.survey.intervals.push(action.every);
            for command in action.commands() {
                self.unforeseen.extend(command.exprs());
                match &command.kind {
                    CommandKind::Flow { origin, target, rate, is_any, .. } => {
                        let whole = graph.exprs.whole(*rate);
                        let most = whole
                            .map(|rate| rate.max(0) as u64)
                            .or(ceilings[rate.index()])
                            .unwrap_or(ENDLESS);
                        for ends in self.ends_in_action(origin.as_ref(), target.as_ref()) {
                            add_traffic(&mut self.survey.traffic, ends, most.saturating_mul(runs));
                            self.add_to_sums(ends, whole.filter(|_| !is_any), runs);
                        }
                        // An action sees a `max` as the step has left it.
                        let targets = target.iter().flat_map(Path::places).map(|place| place.node);
                        targets
                            .filter(|&node| max_varies(graph, node))
                            .for_each(|node| self.keep_verbatim(node));
                    }
                    CommandKind::Do { .. } => {}
                    _ => nodes_of(command).for_each(|node| self.keep_verbatim(node)),
                }
            }
        }
    }

    /// Each node that a flow of an action may leave or reach, by itself.
    fn ends_in_action(&self, origin: Option<&Path>, target: Option<&Path>) -> Vec<Ends> {
        let origins = origin.into_iter().flat_map(Path::places).map(|it| [self.holder(it.node), None]);
        let targets = target.into_iter().flat_map(Path::places).map(|it| [None, self.holder(it.node)]);
        origins.chain(targets).collect()
    }

    /// `rate` is present if the flow carries just that or nothing.
    fn add_to_sums(&mut self, [origin, target]: Ends, rate: Option<i64>, times: u64) {
        let rate = rate.map(|rate| rate.max(0));
        origin.inspect(|&origin| self.sums[origin].add(rate.map(|rate| -rate), times));
        target.inspect(|&target| self.sums[target].add(rate, times));
    }

    fn keep_verbatim(&mut self, node: NodeId) {
        self.verbatim.insert(Owner::Node(node));
        self.unforeseen.extend(self.model.graph.nodes[node].max);
    }

    fn finish(mut self, flat: &Flat) -> Survey {
        let graph = &self.model.graph;
        for &node in &self.group.holders {
            let declared = &graph.nodes[node];
            if !declared.is_plain_pool()
                || declared.is_real()
                || (self.reads_active && max_varies(graph, node))
            {
                self.keep_verbatim(node);
            }
        }
        let may_be_ample = |node| {
            self.group.holders.binary_search(&node).is_ok() && !self.verbatim.contains(&Owner::Node(node))
        };
        let mut marks = HashMap::<NodeId, Vec<i64>>::new();
        let read = read_outside(self.model, self.unforeseen, |expr| {
            let mark = comparison(graph, expr).filter(|&(pool, _)| may_be_ample(pool));
            mark.map(|(pool, mark)| marks.entry(pool).or_default().push(mark)).is_some()
        });
        let pool = |&placed: &Placed| {
            let Owner::Node(node) = placed.field.owner else { return None };
            let holder = self.group.holders.binary_search(&node).ok().filter(|_| may_be_ample(node))?;
            let mut marks = marks.remove(&node).unwrap_or_default();
            marks.sort_unstable();
            Some(Pool { node, holder, placed, marks, sums: std::mem::take(&mut self.sums[holder]) })
        };
        let mut survey = self.survey;
        survey.pools = survey.outputs.iter().filter_map(pool).collect();
        // A pool that is read as it is stays among them, as its `max` may vary. It then never shifts.
        self.verbatim.extend(read);
        survey.verbatim = flat.mask(&flat.fields_of(&self.verbatim), self.verbatim.contains(&Owner::Clock));
        survey.intervals.retain(|&interval| interval > 1);
        survey.intervals.sort_unstable();
        survey.intervals.dedup();
        survey
    }
}

/// The node whose amount an expression compares with a whole constant, and that constant.
fn comparison(graph: &Graph, expr: Expr) -> Option<(NodeId, i64)> {
    let Expr::Binary(op, left, right) = expr else { return None };
    op.compares(std::cmp::Ordering::Equal)?;
    match (graph.exprs[left], graph.exprs[right]) {
        (Expr::Value(node), Expr::Whole(mark)) | (Expr::Whole(mark), Expr::Value(node)) => {
            graph.nodes[node].add.is_none().then_some((node, mark))
        }
        _ => None,
    }
}

fn max_varies(graph: &Graph, node: NodeId) -> bool {
    graph.nodes[node].max.is_some_and(|max| graph.exprs.whole(max).is_none())
}

fn nodes_of(command: &Command) -> impl Iterator<Item = NodeId> {
    command.paths().flat_map(Path::places).map(|place| place.node)
}

/// How often each action of a flat model can run in one step: once if it is asked, and once for each `do`.
fn most_runs(graph: &Graph, is_askable: impl Fn(NodeId) -> bool) -> Vec<u64> {
    let callees = |action: &Action| -> Vec<usize> {
        let calls = action.commands().filter(|command| matches!(command.kind, CommandKind::Do { .. }));
        calls.flat_map(nodes_of).filter_map(|node| Some(graph.nodes[node].action?.index())).collect()
    };
    let callees: Vec<_> = graph.actions.iter().map(callees).collect();
    let is_asked = |action: &Action| is_askable(action.node) && action.parameters.is_empty();
    let mut runs: Vec<u64> = graph.actions.iter().map(|action| is_asked(action).into()).collect();
    let mut callers = vec![0usize; runs.len()];
    callees.iter().flatten().for_each(|&callee| callers[callee] += 1);
    // No action runs itself, so each is counted once all its callers are.
    let mut counted: Vec<_> = (0..runs.len()).filter(|&action| callers[action] == 0).collect();
    while let Some(caller) = counted.pop() {
        for &callee in &callees[caller] {
            runs[callee] = runs[callee].saturating_add(runs[caller]);
            callers[callee] -= 1;
            counted.extend((callers[callee] == 0).then_some(callee));
        }
    }
    runs
}
