//! The operands that read the state: paths, `active`, and the origin of an edge.

use super::builder::Builder;
use super::chosen::Targets;
use super::cycles::Quantity;
use super::lower::{Lowered, Lowering, Site, Term};
use super::paths::Reached;
use super::rows::{Anchor, LocalName};
use super::sections::DefinitionId;
use crate::diagnostic::report;
use crate::graph::{Expr, ExprId, Kind, Named, NodeId, Span};
use crate::syntax::{Op, Path, Rows};

impl Builder<'_, '_> {
    /// The test of the `end` that a probe means by this path.
    fn end_test(&self, path: Path, site: &Site) -> Option<ExprId> {
        let &[name] = self.tree.segments(path) else { return None };
        let test = self.end_tests.get(&name.symbol).filter(|_| site.is_probe)?;
        self.outline.member(DefinitionId::TOP, name).is_none().then_some(*test)
    }

    /// What a command or fold has named, if the path is just that name.
    pub(super) fn local_name(&self, path: Path) -> Option<LocalName> {
        let &[name] = self.tree.segments(path) else { return None };
        self.locals.get(&name.symbol).copied()
    }

    /// Whether a path is a name of something that is no member.
    pub(super) fn is_name_apart(&self, path: Path, site: &Site) -> bool {
        self.end_test(path, site).is_some() || self.local_name(path).is_some()
    }

    pub(super) fn lower_path(&mut self, path: Path, state: &mut Lowering<'_>) -> Option<Term> {
        if let Some(test) = self.end_test(path, state.site) {
            return Some(Term::Number(test));
        }
        let Some(local) = self.local_name(path) else {
            let targets = self.reach_all(path, state)?;
            return self.read_chosen(&targets, state, Self::lower_value);
        };
        state.varies(self.tree.span(path), false);
        match local {
            LocalName::Number { local, is_drawn } => {
                state.draws |= is_drawn;
                Some(Term::Number(self.graph.exprs.push(Expr::Local(local))))
            }
            LocalName::Instance(anchor, table) => Some(Term::Instance(self.identity(anchor, state), table)),
            LocalName::Unknown => None,
        }
    }

    pub(super) fn lower_active_path(&mut self, path: Path, state: &mut Lowering<'_>) -> Option<Term> {
        let targets = self.reach_all(path, state)?;
        self.read_chosen(&targets, state, Self::lower_active)
    }

    fn reach_all(&mut self, path: Path, state: &mut Lowering<'_>) -> Option<Targets<Reached>> {
        self.targets(path, state.usage(), state)?.try_map(|walk| self.arrive(walk))
    }

    /// An operand that stands for something of the edge's origin.
    pub(super) fn lower_origin(&mut self, op: Op, span: Span, state: &mut Lowering<'_>) -> Option<Term> {
        let site = state.site;
        let Some(origin) = site.origin.as_ref().filter(|_| site.is_rate || !matches!(op, Op::All)) else {
            match site.is_rate {
                true => report!(
                    self.report,
                    ShareOfNothing,
                    span,
                    "`source` has no amount for a rate to read",
                    "give the flow a number as its rate"
                ),
                false => {
                    report!(self.report, MisplacedOperand, span, "`all` is a value only in a flow's rate")
                }
            }
            return None;
        };
        let index = origin.index.map(|index| self.read_at(Anchor::OWN, site.table, index, state));
        self.read_chosen(&Targets { index, ends: origin.ends.clone() }, state, |builder, reached, state| {
            match op {
                Op::Origin => builder.lower_value(reached, state),
                Op::OriginActive => builder.lower_active(reached, state),
                _ => builder.lower_all(reached, span, state),
            }
        })
    }

    fn lower_value(&mut self, reached: Reached, state: &mut Lowering<'_>) -> Option<Term> {
        let (anchor, table) = (self.anchor(reached, state)?, self.graph.table_of(reached.named));
        let id = match reached.named {
            Named::Node(node) => self.value_of_node(node, reached.span, state)?,
            Named::Let(id) => match self.formulas[id].lowered? {
                Lowered { id, varying: None, .. } => id,
                Lowered { id: body, .. } => {
                    state.varies(reached.span, table != state.site.table);
                    match self.graph.exprs.constant(body) {
                        Some(_) => body,
                        None => self.depend_on(Quantity::Let(id), Expr::Let(id), reached.span, state),
                    }
                }
            },
        };
        let id = self.read_at(anchor, table, id, state);
        let Some(table) = self.table_of_choice(reached.named)? else { return Some(Term::Number(id)) };
        let choice = self.choice(id, table);
        let term = choice
            .and_then(|row| reached.column.map_or(Ok(row), |name| self.column(row, name.symbol, name.span)));
        self.accept(term)
    }

    /// The table of a choice. Gives `None` if that has an error.
    pub(super) fn table_of_choice(&self, named: Named) -> Option<Option<u32>> {
        let Named::Node(node) = named else { return Some(None) };
        match self.declarations[node].options.rows {
            Some(Rows::Table(table)) => Some(Some(table)),
            _ => (self.graph.nodes[node].kind != Kind::Choice).then_some(None),
        }
    }

    fn value_of_node(&mut self, id: NodeId, span: Span, state: &mut Lowering<'_>) -> Option<ExprId> {
        let (node, path) = (&self.graph.nodes[id], self.written(span));
        state.varies(span, node.table != state.site.table);
        if node.kind == Kind::Action {
            let help = "to count how often it succeeds, let it fill a pool";
            report!(self.report, WrongValue, span, format!("`{path}` is an action, and has no value"), help);
            return None;
        }
        if !node.holds() {
            let message = format!("`{path}` holds nothing, so its value is always 0");
            report!(self.report, AlwaysZero, span, message, "to count what passes, collect it in a pool");
            return Some(self.zero);
        }
        Some(match self.declarations[id].options.add {
            Some(_) => self.depend_on(Quantity::Value(id), Expr::Value(id), span, state),
            None => self.graph.exprs.push(Expr::Value(id)),
        })
    }

    fn depend_on(&mut self, quantity: Quantity, expr: Expr, span: Span, state: &Lowering<'_>) -> ExprId {
        self.dependencies.extend(state.site.reader.map(|reader| (reader, quantity, span)));
        self.graph.exprs.push(expr)
    }

    fn lower_active(&mut self, reached: Reached, state: &mut Lowering<'_>) -> Option<Term> {
        let (anchor, node) = (self.anchor(reached, state)?, self.node(reached, "only a node can be active")?);
        if matches!(self.graph.nodes[node].kind, Kind::Action | Kind::Choice) {
            self.report_kind(reached, node, "which is never active");
            return None;
        }
        state.varies(reached.span, false);
        let id = self.depend_on(Quantity::Active(node), Expr::Active(node), reached.span, state);
        Some(Term::Number(self.read_at(anchor, self.graph.nodes[node].table, id, state)))
    }

    fn lower_all(&mut self, origin: Reached, span: Span, state: &mut Lowering<'_>) -> Option<Term> {
        let (anchor, origin) = (self.anchor(origin, state)?, self.node(origin, "only a node has an amount")?);
        let all = self.graph.exprs.push(match self.graph.nodes[origin].kind {
            Kind::Pool | Kind::Delay | Kind::Drain => Expr::Takeable(origin),
            Kind::Gate => Expr::Whole(i64::MAX),
            Kind::Source | Kind::Converter | Kind::Choice | Kind::Action => {
                let message = format!("`{}` has no amount to take `all` of", self.graph.nodes[origin].name);
                report!(self.report, ShareOfNothing, span, message, "give the flow a number as its rate");
                return None;
            }
        });
        Some(Term::Number(self.read_at(anchor, self.graph.nodes[origin].table, all, state)))
    }

    /// The node that a path must stand for, because of `rule`.
    pub(super) fn node(&mut self, reached: Reached, rule: &str) -> Option<NodeId> {
        let (Named::Node(node), None) = (reached.named, reached.column) else {
            let message = format!("`{}` stands for a formula, and {rule}", self.written(reached.span));
            report!(self.report, NotANode, reached.span, message, "to hold an amount, declare a `pool`");
            return None;
        };
        Some(node)
    }

    /// Reports that a node is of a kind that cannot be used so.
    pub(super) fn report_kind(&mut self, reached: Reached, node: NodeId, objection: &str) {
        let kind = match self.graph.nodes[node].kind {
            Kind::Pool if self.graph.nodes[node].instances.is_some() => "an instance pool",
            Kind::Pool => "a pool",
            Kind::Source => "a source",
            Kind::Drain => "a drain",
            Kind::Gate => "a gate",
            Kind::Converter => "a converter",
            Kind::Delay => "a delay",
            Kind::Choice => "a choice",
            Kind::Action => "an action",
        };
        report!(
            self.report,
            WrongKind,
            reached.span,
            format!("`{}` is {kind}, {objection}", self.written(reached.span))
        );
    }
}
