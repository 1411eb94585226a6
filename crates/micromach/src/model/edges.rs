//! Flows, conditions and triggers.

use super::builder::Builder;
use super::cycles::Quantity;
use super::lower::Site;
use super::paths::{Reached, Usage};
use crate::diagnostic::report;
use crate::graph::{Condition, Expr, ExprId, Flow, Kind, NodeId, ScopeId, Span, Trigger};
use crate::number::Binary;
use crate::syntax::{self, Edge, EdgeKind, Expression, Op};

/// One instance's copy of an edge.
struct Ends {
    origin: Reached,
    target: Reached,
    site: Site,
}

impl Builder<'_, '_> {
    pub(super) fn add_edges(&mut self) {
        let (outline, layout, mut place) = (self.outline, self.layout, 0);
        for edge in outline.edges.iter().filter(|edge| !matches!(edge.syntax.kind, EdgeKind::Binding)) {
            for &scope in &layout.copies[edge.owner] {
                let (added, expression) = match edge.syntax.kind {
                    EdgeKind::Flow(flow) => (self.add_flow(scope, edge.syntax, flow, place), flow.rate),
                    EdgeKind::Condition(test) => (self.add_condition(scope, edge.syntax, test), Some(test)),
                    EdgeKind::Trigger | EdgeKind::Binding => (self.add_trigger(scope, edge.syntax), None),
                };
                if let (None, Some(expression)) = (added, expression) {
                    self.visit_paths(scope, expression, |_, _| ());
                }
            }
            place += u32::from(matches!(edge.syntax.kind, EdgeKind::Flow(_)));
        }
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
        Some(Ends { origin, target, site: Site { table, origin: Some(origin), is_rate, ..self.site(scope) } })
    }

    fn nodes(&mut self, ends: &Ends, rule: &str) -> Option<(NodeId, NodeId)> {
        self.node(ends.origin, rule).zip(self.node(ends.target, rule))
    }

    fn add_trigger(&mut self, scope: ScopeId, edge: &Edge) -> Option<()> {
        let ends = self.ends(scope, edge)?;
        let (origin, target) = self.nodes(&ends, "a trigger joins two nodes")?;
        self.graph.triggers.push(Trigger { origin, target, table: ends.site.table, span: edge.span });
        Some(())
    }

    fn add_condition(&mut self, scope: ScopeId, edge: &Edge, written: Expression) -> Option<()> {
        let Ends { origin, target, site } = self.ends(scope, edge)?;
        let (target, table) = (self.node(target, "a condition guards a node")?, site.table);
        let test = self.lower(written, &Site { reader: Some(Quantity::Active(target)), ..site })?.id;
        let (origin, span, test_span) = (origin.named, edge.span, written.span);
        self.graph.conditions.push(Condition { origin, target, table, test, span, test_span });
        Some(())
    }

    fn add_flow(&mut self, scope: ScopeId, edge: &Edge, flow: syntax::Flow, place: u32) -> Option<()> {
        let ends = self.ends(scope, edge)?;
        let (origin, target) = self.nodes(&ends, "a flow joins two nodes")?;
        self.check_flow(&ends, origin, target, flow);
        let percentage = flow.rate.filter(|&rate| matches!(self.tree.ops(rate), [.., (Op::Percent, _)]));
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
            interval: flow.interval,
            carry: flow.carry,
            span: edge.span,
            rate_span: flow.span,
        });
        Some(())
    }

    /// A whole rate of `x%`.
    fn lower_percentage(&mut self, rate: Expression, origin: NodeId, site: &Site) -> Option<ExprId> {
        let percent = self.lower(rate.operand(), site)?.id;
        match self.graph.nodes[origin].kind {
            Kind::Gate => Some(percent),
            Kind::Pool | Kind::Delay | Kind::Drain => {
                let value = self.graph.exprs.push(Expr::Value(origin));
                let product = self.graph.exprs.push(Expr::Binary(Binary::Multiply, value, percent));
                Some(self.hundredth(product))
            }
            Kind::Source | Kind::Converter | Kind::Choice | Kind::Action => {
                let message =
                    format!("`{}` has no amount to take a percentage of", self.graph.nodes[origin].name);
                let help =
                    format!("to give 1 with that probability, write `chance({})`", self.written(rate.span));
                report!(self.report, ShareOfNothing, rate.span, message, help);
                None
            }
        }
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
