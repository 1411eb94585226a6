//! Actions: their parameters, and what they do to each other.

use super::builder::Builder;
use super::cycles::{closing_links, dependencies_first};
use super::lower::Site;
use super::paths::Usage;
use super::rows::{Anchor, LocalName};
use crate::diagnostic::report;
use crate::graph::{Action, Domain, Id, LocalId, NodeId, Parameter, Place, Span, When};
use crate::syntax::{self, Expression, Loop, MAX_NESTING, Name, Range};

/// A `do`, for one of the actions that it may run.
pub(super) struct Call {
    pub caller: NodeId,
    pub callee: NodeId,
    /// How many blocks are around it.
    pub depth: usize,
    pub span: Span,
}

/// The action whose commands are being lowered.
pub(super) struct Body {
    pub node: NodeId,
    pub site: Site,
    /// How many blocks are open, and the most that have been.
    pub depth: usize,
    pub deepest: usize,
    pub calls: Vec<Call>,
}

impl Builder<'_, '_> {
    pub(super) fn add_actions(&mut self) {
        let (mut calls, mut depths) = (Vec::new(), Vec::new());
        for node in self.graph.nodes.ids() {
            let Some(written) = &self.declarations[node].options.action else { continue };
            let (scope, table) = (self.graph.nodes[node].scope, self.graph.nodes[node].table);
            let this = self.add_local("this", Some(table));
            let site = Site { this: Some(this), ..self.site(scope) };
            let parameters = written.parameters.iter().filter_map(|it| self.parameter(it, &site)).collect();
            let every = written.every.and_then(|every| self.interval(every, "`every`", &self.site(scope)));
            self.check_heading(node, written);

            let mut state = Body { node, site, depth: 0, deepest: 0, calls };
            let body = self.block(&written.body, &mut state);
            depths.push(state.deepest);
            calls = state.calls;
            let action =
                self.graph.actions.push(Action { node, this, parameters, every: every.unwrap_or(1), body });
            self.graph.nodes[node].action = Some(action);
        }
        self.check_calls(&calls, depths);
    }

    fn check_heading(&mut self, node: NodeId, written: &syntax::Action) {
        let node = &self.graph.nodes[node];
        if let Some(every) = written.every.filter(|_| node.when != When::Auto) {
            report!(self.report, MisplacedOption, every.span, "`every` is only for an `auto` action");
        }
        if !written.parameters.is_empty() && matches!(node.when, When::Auto | When::Start) {
            let message = format!("`{}` has parameters, so it must be `passive` or `user`", node.name);
            report!(self.report, BadArguments, node.span, message, "let another action run it with `do`");
        }
    }

    fn parameter(&mut self, parameter: &Loop, site: &Site) -> Option<Parameter> {
        let (first, last) = match parameter.range {
            Range::Between(first, last) => (first, last),
            Range::Over(pool) => {
                let (local, place) = self.name_instance(parameter.name, pool, site)?;
                return Some(Parameter { local, domain: Domain::Instance(place) });
            }
        };
        let [first, last] = [first, last].map(|bound| self.constant("a parameter's bound", bound, site));
        let local = self.name_number(parameter.name, false);
        Some(Parameter { local, domain: Domain::Whole(first?, last?) })
    }

    pub(super) fn name_number(&mut self, name: Name, is_drawn: bool) -> LocalId {
        let local = self.add_local(self.tree.word(name), None);
        self.locals.insert(name.symbol, LocalName::Number { local, is_drawn });
        local
    }

    /// Gives a name to an instance of the pool at a path.
    pub(super) fn name_instance(
        &mut self,
        name: Name,
        pool: Expression,
        site: &Site,
    ) -> Option<(LocalId, Place)> {
        self.locals.insert(name.symbol, LocalName::Unknown);
        let targets = self.command_targets(pool, Usage::Other, site)?;
        let (None, &[Some(reached)]) = (targets.index, &targets.ends[..]) else {
            let help = "go over the family with `for`, and compare the choice in an `if`";
            report!(
                self.report,
                BadSubscript,
                pool.span,
                "a name ranges over one pool, so this subscript must be constant",
                help
            );
            return None;
        };
        let (table, place) = (self.instances_at(reached)?, self.place(reached, site)?);
        let local = self.add_local(self.tree.word(name), Some(table));
        self.locals.insert(name.symbol, LocalName::Instance(Anchor::Named(local), table));
        Some((local, place))
    }

    /// Reports an action that comes back to itself, or whose blocks and `do`s nest too deeply.
    fn check_calls(&mut self, calls: &[Call], mut depths: Vec<usize>) {
        let action = |node: NodeId| self.graph.nodes[node].action.map_or(0, |action| action.index() as u32);
        let links: Vec<_> = calls.iter().map(|call| (action(call.caller), action(call.callee))).collect();
        let order = dependencies_first(depths.len(), &links);
        let closing = closing_links(&order, &links);
        for call in closing.iter().map(|&link| &calls[link]) {
            let message =
                format!("through this `do`, `{}` comes back to itself", self.graph.nodes[call.callee].name);
            report!(
                self.report,
                CallsItself,
                call.span,
                message,
                "to repeat, write a `for`, or let it trigger itself"
            );
        }
        for caller in order.into_iter().filter(|_| closing.is_empty()) {
            let first = links.partition_point(|link| link.0 < caller);
            for (link, call) in
                links[first..].iter().zip(&calls[first..]).take_while(|(link, _)| link.0 == caller)
            {
                depths[caller as usize] = depths[caller as usize].max(call.depth + depths[link.1 as usize]);
                if depths[caller as usize] > MAX_NESTING {
                    let message =
                        format!("blocks and `do`s are nested more than the limit of {MAX_NESTING} levels");
                    return report!(self.report, NestingLimit, call.span, message);
                }
            }
        }
    }
}
