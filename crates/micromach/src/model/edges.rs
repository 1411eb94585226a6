//! Flows, conditions and triggers.

use super::builder::Builder;
use super::chosen::Targets;
use super::cycles::Quantity;
use super::lower::Site;
use super::outline::MemberId;
use super::paths::{Reached, Usage};
use crate::diagnostic::{Advice, report};
use crate::graph::{Condition, Expr, ExprId, Flow, Kind, NodeId, ScopeId, Span, Trigger};
use crate::number::Binary;
use crate::syntax::{self, Edge, EdgeKind, Expression, Interval};

/// One instance's copy of an edge.
struct Ends {
    origin: Reached,
    target: Reached,
    site: Site,
}

impl Builder<'_, '_> {
    pub(super) fn add_edges(&mut self) {
        let (outline, layout, mut place) = (self.outline, self.layout, 0);
        let mut timers =
            (0..outline.members.len()).filter(|&member| outline.members[member].is_timer()).peekable();
        for edge in outline.edges.iter().filter(|edge| !matches!(edge.syntax.kind, EdgeKind::Binding)) {
            while let Some(timer) = timers.next_if(|&timer| outline.members[timer].place < edge.place) {
                self.add_countdown(timer, &mut place);
            }
            for &scope in &layout.copies[edge.owner] {
                let (added, expression) = match edge.syntax.kind {
                    EdgeKind::Flow(flow) => (self.add_flow(scope, edge.syntax, flow, place), flow.rate),
                    EdgeKind::Condition(test) => (self.add_condition(scope, edge.syntax, test), Some(test)),
                    EdgeKind::Trigger | EdgeKind::Binding => (self.add_trigger(scope, edge.syntax), None),
                };
                if let (None, Some(expression)) = (added, expression) {
                    self.visit_paths(scope, self.tree.ops(expression), |_, _| ());
                }
            }
            place += u32::from(matches!(edge.syntax.kind, EdgeKind::Flow(_)));
        }
        timers.for_each(|timer| self.add_countdown(timer, &mut place));
    }

    /// Adds the flow from each copy of a timer to its drain.
    fn add_countdown(&mut self, timer: MemberId, place: &mut u32) {
        let scopes = &self.layout.copies[self.outline.members[timer].owner];
        for &scope in scopes {
            let origin = NodeId(self.layout.copy(timer, scope));
            let (table, span) = (self.graph.nodes[origin].table, self.graph.nodes[origin].span);
            self.is_percentage.push(false);
            self.graph.flows.push(Flow {
                origin,
                target: NodeId(origin.0 + scopes.len() as u32),
                scope,
                table,
                place: *place,
                label: None,
                rate: self.one,
                interval: 1,
                carry: false,
                meters: [None; 3],
                span,
                rate_span: Span { end: span.start, ..span },
            });
        }
        *place += 1;
    }

    fn ends(&mut self, scope: ScopeId, edge: &Edge) -> Option<Ends> {
        let is_rate = matches!(edge.kind, EdgeKind::Flow(_));
        let origin = self.reach(scope, edge.origin, if is_rate { Usage::FlowOrigin } else { Usage::Other });
        let target = self.reach(scope, edge.target, if is_rate { Usage::FlowTarget } else { Usage::Other });
        let (origin, target) = (origin?, target?);
        let table = origin.table.max(target.table);
        if !self.encloses(origin.table.min(target.table), table) {
            report!(
                self.report,
                UnrelatedPools,
                edge.span,
                format!(
                    "an edge cannot join the instances of `{}` to those of `{}`",
                    self.pool_path(origin.table),
                    self.pool_path(target.table)
                ),
                "go through a node that lies outside both"
            );
            return None;
        }
        Some(Ends {
            origin,
            target,
            site: Site { table, origin: Some(Targets::one(origin)), is_rate, ..self.site(scope) },
        })
    }

    fn nodes(&mut self, ends: &Ends, rule: &str) -> Option<(NodeId, NodeId)> {
        let (origin, target) = self.node(ends.origin, rule).zip(self.node(ends.target, rule))?;
        self.check_end(ends.origin, origin, ends.site.is_rate).and(self.check_end(
            ends.target,
            target,
            ends.site.is_rate,
        ))?;
        Some((origin, target))
    }

    fn check_end(&mut self, end: Reached, node: NodeId, is_of_flow: bool) -> Option<()> {
        match self.graph.nodes[node].kind {
            Kind::Choice => {
                self.report_kind(end, node, "which can only be the origin of a condition or a binding")
            }
            Kind::Action if is_of_flow => {
                self.report_kind(end, node, "so its flows are commands in its block")
            }
            _ => return Some(()),
        }
        None
    }

    fn add_trigger(&mut self, scope: ScopeId, edge: &Edge) -> Option<()> {
        let ends = self.ends(scope, edge)?;
        let (origin, target) = self.nodes(&ends, "a trigger joins two nodes")?;
        if self.declarations[target]
            .options
            .action
            .as_ref()
            .is_some_and(|action| !action.parameters.is_empty())
        {
            let message =
                format!("`{}` has parameters, so it cannot be triggered", self.written(ends.target.span));
            report!(
                self.report,
                BadArguments,
                ends.target.span,
                message,
                "trigger an action that runs it with `do`"
            );
        }
        self.graph.triggers.push(Trigger { origin, target, table: ends.site.table, span: edge.span });
        Some(())
    }

    fn add_condition(&mut self, scope: ScopeId, edge: &Edge, written: Expression) -> Option<()> {
        let Ends { origin, target, site } = self.ends(scope, edge)?;
        let (end, target, table) = (target, self.node(target, "a condition guards a node")?, site.table);
        self.check_end(end, target, false)?;
        self.conditions_in_loops.extend(edge.is_in_loop.then_some(edge.span));
        let test = self.lower_test(written, &Site { reader: Some(Quantity::Active(target)), ..site })?.id;
        let (origin, span, test_span) = (origin.named, edge.span, written.span);
        self.graph.conditions.push(Condition { origin, target, table, test, span, test_span });
        Some(())
    }

    fn add_flow(&mut self, scope: ScopeId, edge: &Edge, flow: syntax::Flow, place: u32) -> Option<()> {
        let ends = self.ends(scope, edge)?;
        let (origin, target) = self.nodes(&ends, "a flow joins two nodes")?;
        self.check_flow(&ends, origin, target, flow);
        let percentage = flow.rate.filter(|_| flow.is_share);
        let interval = match flow.interval {
            Interval::Whole(steps) => steps,
            Interval::Constant(steps) => self.interval(steps, "an interval", &self.site(scope)).unwrap_or(1),
        };
        let rate = match (percentage, flow.rate) {
            (Some(percentage), _) => self.lower_percentage(percentage, origin, &ends.site),
            (None, Some(rate)) => self.lower(rate, &ends.site).map(|rate| rate.id),
            (None, None) => None,
        };
        self.is_percentage.push(percentage.is_some());
        self.graph.flows.push(Flow {
            origin,
            target,
            scope,
            table: ends.site.table,
            place,
            label: edge.label.map(|label| self.tree.word(label).clone()),
            rate: rate.unwrap_or(self.one),
            interval,
            carry: flow.carry,
            meters: [None; 3],
            span: edge.span,
            rate_span: flow.span,
        });
        if flow.carry && self.graph.flows.last().is_some_and(|flow| self.graph.is_real(flow)) {
            let span = Span { end: flow.span.start + "carry".len() as u32, ..flow.span };
            report!(
                self.report,
                MisplacedCarry,
                span,
                "a real flow keeps its fraction, so it cannot `carry`",
                Advice::leave_out()
            );
        }
        Some(())
    }

    /// A whole rate of `x%`.
    fn lower_percentage(&mut self, rate: Expression, origin: NodeId, site: &Site) -> Option<ExprId> {
        let percent = self.lower(rate, site)?.id;
        match self.graph.nodes[origin].kind {
            Kind::Gate => Some(percent),
            Kind::Pool | Kind::Delay | Kind::Drain => {
                let value = self.graph.exprs.push(Expr::Value(origin));
                let product = self.graph.exprs.push(Expr::Binary(Binary::Multiply, value, percent));
                Some(self.hundredth(product))
            }
            Kind::Source | Kind::Converter | Kind::Choice | Kind::Action => {
                self.report_share_of_nothing(&self.graph.nodes[origin].name.clone(), rate.span);
                None
            }
        }
    }

    pub(super) fn report_share_of_nothing(&mut self, origin: &str, rate: Span) {
        let message = format!("`{origin}` has no amount to take a percentage of");
        let help = format!("to give 1 with that probability, write `chance({})`", self.written(rate));
        let is_bare = self.written(rate).ends_with('%') && !self.written(rate).starts_with("carry");
        let help = Advice::replacing(help, rate, format!("chance({})", self.written(rate))).exact_if(is_bare);
        report!(self.report, ShareOfNothing, rate, message, help);
    }

    fn check_flow(&mut self, ends: &Ends, origin: NodeId, target: NodeId, flow: syntax::Flow) {
        let (origin, target) = (&self.graph.nodes[origin], &self.graph.nodes[target]);
        if origin.kind == Kind::Drain {
            let message = format!("nothing can flow out of the drain `{}`", origin.name);
            report!(
                self.report,
                FlowOutOfDrain,
                ends.origin.span,
                message,
                "a `converter` both takes and gives"
            );
        }
        if target.kind == Kind::Source {
            let message = format!("nothing can flow into the source `{}`", target.name);
            report!(
                self.report,
                FlowIntoSource,
                ends.target.span,
                message,
                "a `converter` both takes and gives"
            );
        }
        if target.instant && matches!(origin.kind, Kind::Gate | Kind::Converter) {
            let message =
                format!("the instant converter `{}` cannot take from a gate or converter", target.name);
            report!(self.report, InstantInput, ends.target.span, message, "put a pool between them");
        }
        if flow.carry && (origin.kind == Kind::Gate || target.kind == Kind::Converter) {
            let span = Span { end: flow.span.start + "carry".len() as u32, ..flow.span };
            let (message, help) = match origin.kind {
                Kind::Gate => {
                    ("a flow from a gate cannot `carry`", "scale the gate's weights up to whole numbers")
                }
                _ => (
                    "a flow into a converter cannot `carry`",
                    "carry into a pool, and let the converter take from that",
                ),
            };
            report!(self.report, MisplacedCarry, span, message, help);
        }
    }
}
