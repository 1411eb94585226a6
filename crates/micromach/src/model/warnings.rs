//! Warnings that need the whole graph: things that are legal, but seldom meant.

use super::builder::Builder;
use crate::diagnostic::{Advice, report};
use crate::graph::{ExprId, Flow, FlowId, IdVec, Kind, NodeId, Span};
use crate::number::{Binary, Faults, Value, gcd};
use crate::syntax::Modifiers;

/// Longer lists of units are not compared, to keep the cost linear.
const MAX_UNITS: usize = 32;

/// What the flows at a node have in common.
#[derive(Clone, Default)]
struct Traffic {
    has_input: bool,
    has_output: bool,
    /// Whether it has an input from a gate or converter.
    is_handed_to: bool,
    takes_from_self: bool,
    /// Every change to its amount is a multiple of this.
    granule: u128,
    /// How many steps its first output to a pool with a `max` takes to fill it, if that is known.
    steps_to_fill: Option<Option<u128>>,
}

impl Builder<'_, '_> {
    pub(super) fn warn(&mut self) {
        let (could_act, mut traffic) = (self.graph.could_ever_act(), self.traffic());
        for id in self.graph.flows.ids() {
            self.check_movers(id, &could_act, &traffic);
            self.check_units(id);
            self.check_constant_rate(id);
            self.check_payment(id, &traffic);
            self.check_stalling(id, &could_act, &mut traffic);
        }
        self.check_late_deliveries(&traffic);
        self.check_percentages();
        self.check_conditions();
    }

    fn traffic(&self) -> IdVec<NodeId, Traffic> {
        let graph = &self.graph;
        let mut traffic = graph.nodes.map(|_| Traffic::default());
        for flow in &graph.flows {
            let rate = self.whole_rate(flow).unwrap_or(1);
            for end in [flow.origin, flow.target].into_iter().filter(|&end| graph.nodes[end].max.is_some()) {
                traffic[end].granule = gcd(traffic[end].granule, rate);
            }
            let table = graph.nodes[flow.origin].table;
            let is_from_self = graph.tables[table].self_pool == Some(flow.origin);
            traffic[flow.target].takes_from_self |= is_from_self && graph.nodes[flow.target].table == table;
            traffic[flow.target].is_handed_to |=
                matches!(graph.nodes[flow.origin].kind, Kind::Gate | Kind::Converter);
            (traffic[flow.origin].has_output, traffic[flow.target].has_input) = (true, true);
        }
        traffic
    }

    /// The rate, if it is the same in every step.
    fn whole_rate(&self, flow: &Flow) -> Option<u128> {
        let rate = self.graph.exprs.constant(flow.rate)?;
        let keeps_fraction = flow.carry || self.graph.is_real(flow);
        let least = i128::from(self.graph.is_price(flow) && rate.sign().is_gt());
        (!keeps_fraction || rate.as_whole().is_some()).then(|| rate.cut_wide().max(least) as u128)
    }

    fn check_movers(
        &mut self,
        id: FlowId,
        could_act: &IdVec<NodeId, bool>,
        traffic: &IdVec<NodeId, Traffic>,
    ) {
        let (graph, flow) = (&self.graph, &self.graph.flows[id]);
        let (origin, target) = (&graph.nodes[flow.origin], &graph.nodes[flow.target]);
        let is_pushed = graph.origin_moves(flow) && could_act[flow.origin];
        let is_pulled = graph.target_moves(flow) && could_act[flow.target];
        // A gate hands on what it is given, and a converter that is paid delivers, active or not.
        let is_handed_on = origin.kind == Kind::Gate
            || (origin.kind == Kind::Converter && !origin.instant && traffic[flow.origin].has_input);
        if is_pushed && is_pulled {
            report!(
                self.report,
                MovedTwice,
                flow.span,
                format!(
                    "`{}` pushes and `{}` pulls, so this flow can move twice in a step",
                    origin.name, target.name
                ),
                "make one of them passive"
            );
        } else if !is_pushed && !is_pulled && !is_handed_on && !graph.moves_itself(flow, could_act) {
            report!(
                self.report,
                NeverMoves,
                flow.span,
                "nothing can ever move this flow",
                match (graph.origin_moves(flow), graph.target_moves(flow)) {
                    (true, _) =>
                        format!("make `{}` `auto` or `user`, or trigger it", graph.node_path(flow.origin)),
                    (_, true) =>
                        format!("make `{}` `auto` or `user`, or trigger it", graph.node_path(flow.target)),
                    _ => format!("`{}` does not push, and `{}` does not pull", origin.name, target.name),
                }
            );
        }
    }

    fn check_units(&mut self, id: FlowId) {
        let flow = &self.graph.flows[id];
        let units = |node: NodeId| {
            self.graph.nodes[node].unit.as_ref().and(self.declarations[node].options.units.as_ref())
        };
        let (Some(origin), Some(target)) = (units(flow.origin), units(flow.target)) else { return };
        let are_comparable =
            [&origin.given, &target.taken].iter().all(|list| (1..=MAX_UNITS).contains(&list.len()));
        if are_comparable && !origin.given.iter().any(|unit| target.taken.contains(unit)) {
            let (from, to) = (&self.graph.nodes[flow.origin].name, &self.graph.nodes[flow.target].name);
            report!(
                self.report,
                NoCommonUnit,
                flow.span,
                format!("`{from}` ({}) and `{to}` ({}) have no unit in common", origin.text, target.text),
                "a `converter` turns one unit into another"
            );
        }
    }

    fn check_constant_rate(&mut self, id: FlowId) {
        let flow = &self.graph.flows[id];
        let origin = &self.graph.nodes[flow.origin];
        let Some(rate) = self.graph.exprs.constant(flow.rate) else { return };
        let is_cut = !origin.random && !self.graph.is_real(flow);
        let is_fraction = !flow.carry && is_cut && rate.sign().is_gt() && rate.cut_wide() == 0;
        let (report, span) = (&mut *self.report, flow.rate_span);
        if rate.faults.contains(Faults::UNDEFINED) {
            let message =
                "this rate has an undefined part, such as a division by zero, so the flow is closed";
            report!(report, UndefinedConstant, span, message);
        } else if rate.sign().is_lt() {
            let message = format!("a rate of {rate} counts as 0, so nothing flows");
            report!(report, RateOutOfRange, span, message, "to take away, let a flow lead the other way");
        } else if rate.cut_wide() > i128::from(i64::MAX) && is_cut {
            let help = "the greatest amount is 9,223,372,036,854,775,807";
            report!(report, RateOutOfRange, span, "this rate is too large ever to be met", help);
        } else if is_fraction && self.graph.is_price(flow) {
            let help = "a converter takes whole amounts: scale its rates up";
            report!(report, FractionLost, span, format!("a price of {rate} is raised to 1"), help);
        } else if is_fraction {
            let help = match origin.kind {
                Kind::Gate => "use whole weights, or a `random gate`".into(),
                _ => format!("to keep the fraction, write `-carry {}->`", self.written(span)),
            };
            report!(
                self.report,
                FractionLost,
                span,
                format!("a rate of {rate} is cut to 0, so nothing flows"),
                help
            );
        }
    }

    /// A condition in a definition may be constant in some instances only, where an argument switches a part off.
    /// So may one in a loop, where a cell does.
    fn check_conditions(&mut self) {
        let graph = &self.graph;
        for copies in graph.conditions.chunk_by(|first, second| first.span == second.span) {
            let mut truths = copies.iter().map(|copy| graph.exprs.constant(copy.test).map(Value::is_true));
            if let Some(Some(truth)) = truths.next()
                && !self.conditions_in_loops.contains(&copies[0].span)
                && truths.all(|other| other == Some(truth))
            {
                let help = "to test the amount where the edge starts, write for example `.>= 5.>`";
                let message = format!("this condition is always {truth}");
                report!(self.report, ConstantCondition, copies[0].test_span, message, help);
            }
        }
    }

    fn check_payment(&mut self, id: FlowId, traffic: &IdVec<NodeId, Traffic>) {
        let flow = &self.graph.flows[id];
        let (origin, target) = (&self.graph.nodes[flow.origin], &self.graph.nodes[flow.target]);
        let delivers_later = origin.kind == Kind::Converter && !origin.instant;
        if delivers_later && traffic[flow.origin].has_input && target.max.is_some() {
            report!(
                self.report,
                PaymentLost,
                origin.span,
                format!(
                    "when `{}` is at its `max`, `{}` can take payment and deliver nothing",
                    target.name, origin.name
                ),
                match traffic[flow.origin].is_handed_to {
                    true =>
                        "let it take from a pool, and make it an `instant converter`, which pays only if it can deliver",
                    false => "an `instant converter` pays only if it can deliver",
                }
            );
        }
    }

    /// A source gives all or nothing, so it stops when any output has less room than its rate.
    fn check_stalling(
        &mut self,
        id: FlowId,
        could_act: &IdVec<NodeId, bool>,
        traffic: &mut IdVec<NodeId, Traffic>,
    ) {
        let (exprs, flow) = (&self.graph.exprs, &self.graph.flows[id]);
        let (source, pool) = (&self.graph.nodes[flow.origin], &self.graph.nodes[flow.target]);
        let is_marked = self.declarations[flow.origin].modifiers.intersects(Modifiers::ANY | Modifiers::ALL);
        let Some(max) =
            pool.max.filter(|_| source.kind == Kind::Source && !is_marked && could_act[flow.origin])
        else {
            return;
        };
        let room = exprs.whole(max).zip(exprs.whole(pool.at)).map(|(max, at)| u128::from(max.abs_diff(at)));
        let (rate, granule) = (self.whole_rate(flow), traffic[flow.target].granule);
        let is_at_most_one = exprs.constant(flow.rate).is_some_and(|rate| rate.compare(1.into()).is_le());
        let fills_exactly =
            room.zip(rate).is_some_and(|(room, rate)| gcd(room, granule).is_multiple_of(rate));
        let steps = room.zip(rate).and_then(|(room, rate)| room.checked_div(rate));
        let waits_for_another = match traffic[flow.origin].steps_to_fill.replace(steps) {
            Some(other) => other.is_none() || other != steps,
            None => false,
        };
        let tops_up = match self.graph.is_real(flow) {
            true => self.fills_real_pool(flow, max, &traffic[flow.target]),
            false => is_at_most_one || fills_exactly || rate == Some(1),
        };
        if waits_for_another || !tops_up {
            report!(
                self.report,
                SourceStalls,
                source.span,
                format!("`{}` gives all or nothing, so it can stall short of a `max`", source.name),
                {
                    let help = format!(
                        "write `any source {}` to top `{}` up, or `all source` if this is meant",
                        source.name, pool.name
                    );
                    let before = self
                        .report
                        .texts
                        .slice(Span { start: 0, end: source.span.start, ..source.span })
                        .trim_end();
                    let at = before.strip_suffix("source").unwrap_or(before).len() as u32;
                    Advice::replacing(help, Span { start: at, end: at, ..source.span }, "any ")
                        .exact_if(before.ends_with("source"))
                }
            );
        }
    }

    /// Whether a real flow's rate goes a whole number of times into the room of a pool that no flow takes from.
    fn fills_real_pool(&self, flow: &Flow, max: ExprId, traffic: &Traffic) -> bool {
        let constants =
            [max, self.graph.nodes[flow.target].at, flow.rate].map(|id| self.graph.exprs.constant(id));
        let [Some(max), Some(at), Some(rate)] = constants else { return false };
        let steps = max.binary(Binary::Subtract, at).binary(Binary::Divide, rate);
        !traffic.has_output && steps.as_whole().is_some()
    }

    fn check_late_deliveries(&mut self, traffic: &IdVec<NodeId, Traffic>) {
        let nodes = &self.graph.nodes;
        for (node, traffic) in nodes.iter().zip(traffic) {
            if node.kind == Kind::Converter && !node.instant && traffic.takes_from_self && traffic.has_output
            {
                let message =
                    format!("`{}` takes from `self`, so its instance can end before it delivers", node.name);
                report!(self.report, DeliveredTooLate, node.span, message, "make it an `instant converter`");
            }
        }
        for trigger in &self.graph.triggers {
            let (origin, target) = (&nodes[trigger.origin], &nodes[trigger.target]);
            if traffic[trigger.origin].takes_from_self && self.encloses(origin.table, target.table) {
                report!(
                    self.report,
                    DeliveredTooLate,
                    trigger.span,
                    format!(
                        "`{}` takes from `self`, so its instance can end before `{}` acts",
                        origin.name, target.name
                    ),
                    "do both in one `instant converter`, or take from `self` last"
                );
            }
        }
    }

    fn check_percentages(&mut self) {
        let (graph, is_percentage) = (&self.graph, &self.is_percentage);
        let from_gates =
            graph.flows.entries().filter(|(_, flow)| graph.nodes[flow.origin].kind == Kind::Gate);
        let mut outputs: Vec<_> = from_gates.map(|(id, flow)| (flow.origin.0, id.0)).collect();
        outputs.sort_unstable();
        for outputs in outputs.chunk_by(|first, second| first.0 == second.0) {
            let gate = &graph.nodes[NodeId(outputs[0].0)];
            let total = outputs.iter().try_fold(Value::from(0), |total, &(_, id)| {
                // A flow to each instance of a pool counts an unknown number of times.
                let flow = Some(&graph.flows[FlowId(id)]).filter(|flow| flow.table == gate.table)?;
                Some(total.binary(Binary::Add, graph.exprs.constant(flow.rate)?))
            });
            if let Some(total) = total.filter(|total| total.compare(100.into()).is_ne())
                && outputs.iter().any(|&(_, id)| is_percentage[FlowId(id)])
            {
                let message = format!("the percentages at `{}` add up to {total}, not 100", gate.name);
                let help = "a gate hands on all that it gets, in these proportions; send any rest to a drain";
                report!(self.report, Percentages, gate.span, message, help);
            }
        }
    }
}
