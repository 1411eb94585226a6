//! Nodes, and the values of their options.

use super::builder::Builder;
use super::cycles::Quantity;
use super::lower::{Lowered, Site};
use super::outline::{Contents, Member, MemberId};
use crate::diagnostic::report;
use crate::graph::{Expr, ExprId, Kind, Named, Node, NodeId, ScopeId, Span, TableId, When};
use crate::number::{Faults, Real, Value};
use crate::syntax::{self, Expression, Modifiers, Rows};

const MAX_DELAY: i64 = 1_000_000;

fn when(modifiers: Modifiers) -> When {
    let choices =
        [(Modifiers::USER, When::User), (Modifiers::AUTO, When::Auto), (Modifiers::START, When::Start)];
    choices
        .into_iter()
        .find(|&(modifier, _)| modifiers.contains(modifier))
        .map_or(When::Passive, |(_, when)| when)
}

impl<'b> Builder<'b, '_> {
    /// Adds a node whose options have their defaults, as they may read names that are yet to come.
    pub(super) fn declare_node(
        &mut self,
        member: &Member<'b>,
        node: &'b syntax::Node,
        scope: ScopeId,
        place: u32,
    ) {
        let (&syntax::Node { kind, modifiers, ref options, .. }, name) = (node, member.syntax.name);
        let (id, table) = (self.declarations.push(node), self.graph.scopes[scope].table);
        let handle = self.publish(scope, name, Named::Node(id));
        let instances = match member.contents {
            Contents::Instance { offset, .. } => Some(self.graph.scopes[ScopeId(scope.0 + offset)].table),
            _ => None,
        };
        if let Some(instances) = instances {
            self.graph.tables[instances].pool = Some(id);
        }
        let is_spawned = table != TableId::TOP && self.graph.tables[table].scope == scope;
        if is_spawned && kind == Kind::Pool && &**self.tree.word(name) == "self" {
            self.graph.tables[table].self_pool = Some(id);
        }
        let is_real = modifiers.contains(Modifiers::REAL);
        if is_real && instances.is_some() {
            report!(
                self.report,
                MisplacedOption,
                name.span,
                "an instance pool counts whole instances, so it cannot be `real`"
            );
        }
        let rows = if let Some(Rows::Table(table)) = options.rows {
            Some(&self.outline.tables[table])
        } else {
            None
        };
        self.graph.nodes.push(Node {
            name: self.tree.word(name).clone(),
            scope,
            table,
            handle,
            place,
            kind,
            when: when(modifiers),
            pushes: kind == Kind::Source || modifiers.contains(Modifiers::PUSH),
            all: match kind {
                Kind::Source | Kind::Converter => !modifiers.contains(Modifiers::ANY),
                _ => modifiers.contains(Modifiers::ALL),
            },
            instant: modifiers.contains(Modifiers::INSTANT),
            random: modifiers.contains(Modifiers::RANDOM),
            at: self.zero,
            at_span: options.at.map(|at| at.span),
            min: 0,
            real_min: is_real.then(Real::default),
            keys: rows.map(|rows| rows.words.clone()),
            action: None,
            max: None,
            add: None,
            by: 1,
            gate_depth: 0,
            instances,
            unit: options.units.as_ref().filter(|_| instances.is_none()).map(|units| units.text.clone()),
            span: name.span,
        });
    }

    /// Adds the drain that counts a timer down.
    pub(super) fn declare_countdown(&mut self, timer: MemberId, scope: ScopeId, place: u32) {
        let timer = NodeId(self.layout.copy(timer, scope));
        let pool = &self.graph.nodes[timer];
        // No path can have this handle.
        let handle = self.layout.scopes[scope].prefix.then(&pool.name).then("/countdown").handle();
        let (name, kind, when) = (Default::default(), Kind::Drain, When::Auto);
        let (pushes, all, real_min, keys, instances, unit) = Default::default();
        let drain =
            Node { name, handle, place, kind, when, pushes, all, real_min, keys, instances, unit, ..*pool };
        self.declarations.push(self.declarations[timer]);
        self.graph.nodes.push(drain);
    }

    pub(super) fn lower_options(&mut self, id: NodeId) {
        let (options, site) = (&self.declarations[id].options, self.site(self.graph.nodes[id].scope));
        if self.graph.nodes[id].name.is_empty() {
            return;
        }
        let is_real = self.graph.nodes[id].is_real();
        let at = options.at.map_or(Some(self.zero), |at| self.lower_at(at, is_real, &site));
        let mut min = None;
        match options.min {
            Some(written) if is_real => {
                self.graph.nodes[id].real_min = Some(self.real_min(written, &site).unwrap_or_default())
            }
            written => min = written.and_then(|min| self.constant("`min`", min, &site)),
        }
        let last_row = self.graph.nodes[id].keys.as_ref().map(|keys| Expr::Whole(keys.len() as i64 - 1));
        let max = options.max.and_then(|max| {
            self.lower(max, &site).and_then(|it| self.amount("`max`", it.id, is_real, max.span))
        });
        let max = max.or_else(|| last_row.map(|last| self.graph.exprs.push(last)));
        let by = options.by.and_then(|by| self.lower_by(by, &site));
        let add =
            options.add.and_then(|add| self.lower(add, &Site { reader: Some(Quantity::Value(id)), ..site }));
        let node = &mut self.graph.nodes[id];
        (node.at, node.min, node.max) = (at.unwrap_or(self.zero), min.unwrap_or(0), max);
        (node.add, node.by) = (add.map(|add| add.id), by.unwrap_or(1));
        self.check_bounds(id, at.and_then(|at| self.graph.exprs.constant(at)));
    }

    fn check_bounds(&mut self, id: NodeId, at: Option<Value>) {
        let (node, options) = (&self.graph.nodes[id], &self.declarations[id].options);
        for (value, written) in [(at.and_then(Value::as_whole), options.at), (Some(node.min), options.min)] {
            if let (Some(value @ ..0), Some(written), Some(_)) = (value, written, node.instances) {
                report!(
                    self.report,
                    OutOfRange,
                    written.span,
                    format!("a pool cannot hold {value} instances")
                );
            }
        }
        if let (Some(at), Some(max)) = (at, node.max.and_then(|max| self.graph.exprs.constant(max)))
            && at.compare(max).is_gt()
        {
            let span = options.at.or(options.max).map_or(node.span, |written| written.span);
            let message = format!("`{}` starts at {at}, above its `max` of {max}", node.name);
            report!(self.report, AtAboveMax, span, message, "lower `at`, or raise `max`");
        }
    }

    fn lower_at(&mut self, at: Expression, is_real: bool, site: &Site) -> Option<ExprId> {
        let lowered = self.lower(at, site)?;
        match lowered.varying_within {
            None => return self.amount("`at`", lowered.id, is_real, at.span),
            Some(span) if site.table == TableId::TOP => self.report_not_constant("`at`", span),
            Some(span) => report!(
                self.report,
                NotConstant,
                span,
                format!("`at` cannot read `{}`", self.written(span)),
                "here `at` reads only constants, and `ref`s that are bound outside the instance pool"
            ),
        }
        None
    }

    fn lower_by(&mut self, by: Expression, site: &Site) -> Option<u32> {
        match self.constant("`by`", by, site)? {
            steps @ 1..=MAX_DELAY => return Some(steps as u32),
            steps @ ..1 => {
                report!(self.report, OutOfRange, by.span, format!("`by` must be at least 1, but is {steps}"));
            }
            steps => {
                let message = format!("a delay of {steps} steps is over the limit of 1,000,000");
                report!(self.report, DelayLimit, by.span, message);
            }
        }
        None
    }

    /// `option` says what the expression is, for messages.
    fn constant_expression(&mut self, option: &str, expression: Expression, site: &Site) -> Option<ExprId> {
        let Lowered { id, varying, .. } = self.lower(expression, site)?;
        if let Some(span) = varying.or(self.graph.exprs.constant(id).is_none().then_some(expression.span)) {
            self.report_not_constant(option, span);
            return None;
        }
        Some(id)
    }

    pub(super) fn constant(&mut self, option: &str, expression: Expression, site: &Site) -> Option<i64> {
        let id = self.constant_expression(option, expression, site)?;
        self.amount(option, id, false, expression.span).and_then(|id| self.graph.exprs.whole(id))
    }

    fn real_min(&mut self, min: Expression, site: &Site) -> Option<Real> {
        let id = self.constant_expression("`min`", min, site)?;
        self.amount("`min`", id, true, min.span)
            .and_then(|id| self.graph.exprs.constant(id))
            .map(Value::to_inexact)
    }

    /// A number of steps between two turns of a flow or an action.
    pub(super) fn interval(&mut self, written: Expression, what: &str, site: &Site) -> Option<u64> {
        let id = self.constant_expression(what, written, site)?;
        let value = self.graph.exprs.constant(id)?;
        // An inexact number counts as the whole one that it equals.
        match value.cut() {
            (steps @ 1.., faults) if faults.is_empty() && value.compare(steps.into()).is_eq() => {
                return Some(steps as u64);
            }
            _ => report!(
                self.report,
                BadInterval,
                written.span,
                format!("{what} must be a whole number above 0, but is {value}")
            ),
        }
        None
    }

    fn report_not_constant(&mut self, option: &str, span: Span) {
        let message = format!("{option} must be constant, but `{}` is not", self.written(span));
        report!(self.report, NotConstant, span, message, "use a number, or a `let` that reads only numbers");
    }

    /// Cuts the expression to a whole number if it is constant, unless it is for a real pool.
    fn amount(&mut self, option: &str, id: ExprId, is_real: bool, span: Span) -> Option<ExprId> {
        let Expr::Constant(_) = self.graph.exprs[id] else { return Some(id) };
        let value = self.graph.exprs.constant(id)?;
        let (whole, faults) = if is_real { (0, value.faults - Faults::OVERFLOW) } else { value.cut() };
        if faults.contains(Faults::OVERFLOW) {
            let help = "amounts run from -9,223,372,036,854,775,808 to 9,223,372,036,854,775,807";
            report!(self.report, OutOfRange, span, format!("{option} is out of range here"), help);
            return None;
        }
        if faults.contains(Faults::UNDEFINED) {
            let message =
                format!("{option} has an undefined part here, such as a division by zero, which gives 0");
            report!(self.report, UndefinedConstant, span, message);
        }
        Some(self.graph.exprs.push_constant(if is_real {
            Value { faults: Faults::empty(), ..value }
        } else {
            whole.into()
        }))
    }
}
