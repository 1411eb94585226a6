//! Copies each statement into the graph, once for each instance of its definition.

use std::borrow::Cow;
use std::sync::Arc;

use super::bindings::Ref;
use super::cycles::{Quantity, dependencies_first};
use super::layout::Layout;
use super::lower::{Lowered, Site, Term};
use super::outline::{MemberId, Outline};
use super::paths::Walk;
use super::rows::LocalName;
use super::sections::DefinitionId;
use super::words::{Catalogue, Reading};
use crate::diagnostic::{Report, report};
use crate::graph::{
    Assertion, Expr, ExprId, Family, FlowId, Graph, IdVec, Let, LetId, Named, NodeId, ScopeId, Span,
};
use crate::hash::{Map, Set};
use crate::syntax::{self, Expression, MemberKind, Name, Op, Path, Symbol, Tree};

pub(super) struct Builder<'b, 'r> {
    pub tree: &'b Tree,
    pub outline: &'b Outline<'b>,
    pub layout: &'b Layout,
    pub report: &'b mut Report<'r>,
    pub graph: Graph,
    pub zero: ExprId,
    pub one: ExprId,
    pub declarations: IdVec<NodeId, &'b syntax::Node>,
    pub refs: Vec<Ref>,
    /// The origins of bindings that go on from a `ref`.
    pub unfinished: Vec<Walk<'b>>,
    pub formulas: IdVec<LetId, Formula>,
    /// Whether each flow's whole rate is written `x%`.
    pub is_percentage: IdVec<FlowId, bool>,
    /// What reads what, and where, for finding cycles.
    pub dependencies: Vec<(Quantity, Quantity, Span)>,
    /// Whether some `end` of this name is true.
    pub end_tests: Map<Symbol, ExprId>,
    pub catalogue: Catalogue,
    /// What each name of a command or fold stands for in the copy under way. No two of them share a symbol.
    pub locals: Map<Symbol, LocalName>,
    /// What must be true for the families that the command under way reads to have their members.
    pub guards: Vec<ExprId>,
    /// The index of each `require`'s message, which all its copies share.
    pub message_ids: Map<Span, u32>,
    /// The conditions that a loop has written out.
    pub conditions_in_loops: Set<Span>,
    /// How many members have been listed for `reset`s and chosen subscripts, and where they became too many.
    pub members_written: u64,
    pub overflow: Option<Span>,
    /// The random operands of a persona.
    pub dice_of_rules: Vec<(ExprId, Span)>,
}

/// A `let`'s expression. Both forms are `None` after an error, and `lowered` until its turn.
pub(super) struct Formula {
    written: Option<Written>,
    pub lowered: Option<Lowered>,
}

#[derive(Clone, Copy)]
pub(super) enum Written {
    Expression(Expression),
    Path(Path),
}

impl Written {
    fn ops(self, tree: &Tree) -> Cow<'_, [(Op, Span)]> {
        match self {
            Self::Expression(expression) => tree.ops(expression).into(),
            Self::Path(path) => vec![(Op::Read(path), tree.span(path))].into(),
        }
    }
}

impl<'b, 'r> Builder<'b, 'r> {
    pub fn new(
        outline: &'b Outline<'b>,
        layout: &'b Layout,
        mut graph: Graph,
        report: &'b mut Report<'r>,
    ) -> Self {
        let (zero, one) = (graph.exprs.push(Expr::Whole(0)), graph.exprs.push(Expr::Whole(1)));
        let (declarations, refs, formulas, is_percentage, dependencies, end_tests) = Default::default();
        let tree = outline.tree;
        Self {
            tree,
            outline,
            layout,
            report,
            graph,
            zero,
            one,
            declarations,
            refs,
            formulas,
            is_percentage,
            dependencies,
            end_tests,
            unfinished: Vec::new(),
            catalogue: Catalogue::default(),
            locals: Map::default(),
            guards: Vec::new(),
            message_ids: Map::default(),
            conditions_in_loops: Set::default(),
            members_written: 0,
            overflow: None,
            dice_of_rules: Vec::new(),
        }
    }

    pub fn build(&mut self) {
        self.declare_members();
        self.declare_families();
        self.bind_refs();
        self.check_functions();
        self.lower_lets();
        for node in self.graph.nodes.ids() {
            self.lower_options(node);
        }
        self.add_edges();
        self.add_actions();
        self.add_assertions();
        self.check_dependencies();
        self.rank_gates();
    }

    /// A part of the text.
    pub fn written(&self, span: Span) -> &'r str {
        self.report.texts.slice(span)
    }

    pub fn handle(&self, scope: ScopeId, name: Name) -> u64 {
        self.layout.scopes[scope].prefix.then(self.tree.word(name)).handle()
    }

    /// Makes a path known to the game.
    pub fn publish(&mut self, scope: ScopeId, name: Name, named: Named) -> u64 {
        let handle = self.handle(scope, name);
        if self.graph.names.insert(handle, named).is_some() && !self.layout.is_trial {
            let message = format!(
                "`{}` has the same handle as another path",
                self.graph.path(scope, self.tree.word(name))
            );
            report!(self.report, HandleCollision, name.span, message, "rename it");
        }
        handle
    }

    /// Goes in the order in which the layout has numbered the copies.
    fn declare_members(&mut self) {
        let (outline, layout) = (self.outline, self.layout);
        self.graph.names.reserve(outline.members.len());
        let mut place = 0;
        for (id, member) in outline.members.iter().enumerate() {
            for &scope in &layout.copies[member.owner] {
                self.declare_member(id, scope, place);
            }
            place += u32::from(member.syntax.node().is_some());
            if member.is_timer() {
                layout.copies[member.owner]
                    .iter()
                    .for_each(|&scope| self.declare_countdown(id, scope, place));
                place += 1;
            }
        }
    }

    fn declare_families(&mut self) {
        let (outline, layout) = (self.outline, self.layout);
        for &(owner, name) in &outline.family_names {
            let members = outline.family(owner, name.symbol).unwrap_or_default().iter();
            let members: Arc<[_]> =
                members.map(|&it| self.tree.word(outline.members[it].syntax.name).clone()).collect();
            for &scope in &layout.copies[owner] {
                let (handle, name) = (self.handle(scope, name), self.tree.word(name).clone());
                self.graph.families.push(Family { scope, name, handle, members: members.clone() });
            }
        }
    }

    /// Looks up the names in each function, as nothing may call it.
    fn check_functions(&mut self) {
        for member in &self.outline.members {
            if let MemberKind::Function(function) = &member.syntax.kind
                && let Some((body, &scope)) = function.body.zip(self.layout.copies[member.owner].first())
            {
                self.visit_paths(scope, self.tree.ops(body), |_, _| ());
            }
        }
    }

    fn declare_member(&mut self, id: MemberId, scope: ScopeId, place: u32) {
        let member = &self.outline.members[id];
        let name = member.syntax.name;
        match &member.syntax.kind {
            MemberKind::Node(node) => self.declare_node(member, node, scope, place),
            MemberKind::Ref => self.refs.push(Ref::new(name, scope)),
            MemberKind::Constant(body) => {
                self.declare_let(scope, Some(Written::Expression(*body)), name.span);
            }
            MemberKind::Let(body, _) => {
                let id = self.declare_let(scope, body.map(Written::Expression), name.span);
                self.graph.lets[id].handle = self.publish(scope, name, Named::Let(id));
                self.graph.lets[id].name = Some(self.tree.word(name).clone());
            }
            MemberKind::Instance(_) | MemberKind::Function(_) | MemberKind::Table(..) => {}
        }
    }

    /// Adds a `let` without a name.
    pub fn declare_let(&mut self, scope: ScopeId, written: Option<Written>, span: Span) -> LetId {
        let table = self.graph.scopes[scope].table;
        self.formulas.push(Formula { written, lowered: None });
        let body_span = if let Some(Written::Expression(body)) = written { body.span } else { span };
        self.graph.lets.push(Let { name: None, scope, table, handle: 0, body: self.zero, span, body_span })
    }

    /// Lowers each `let` after those that it reads, so that constants fold through any chain of them.
    fn lower_lets(&mut self) {
        let (mut reads, mut spans) = (Vec::new(), Vec::new());
        for reader in self.graph.lets.ids() {
            let Some(written) = self.formulas[reader].written else { continue };
            self.visit_paths(self.graph.lets[reader].scope, &written.ops(self.tree), |named, span| {
                if let Named::Let(read) = named {
                    reads.push((reader.0, read.0));
                    spans.push(span);
                }
            });
        }
        let order = dependencies_first(self.formulas.len(), &reads);
        for index in super::cycles::closing_links(&order, &reads) {
            let (reader, read) = reads[index];
            self.report_cycle(Quantity::Let(LetId(reader)), Quantity::Let(LetId(read)), spans[index]);
        }
        for id in order.into_iter().map(LetId) {
            let site = Site { reader: Some(Quantity::Let(id)), ..self.site(self.graph.lets[id].scope) };
            let lowered = self.formulas[id]
                .written
                .and_then(|written| self.lower_as(&written.ops(self.tree), &site, Self::as_number));
            self.graph.lets[id].body = lowered.map_or(self.zero, |lowered| lowered.id);
            self.formulas[id].lowered = lowered;
        }
    }

    fn add_assertions(&mut self) {
        let (outline, layout) = (self.outline, self.layout);
        for assertion in &outline.assertions {
            let &syntax::Assertion { is_end, name, span, .. } = assertion.syntax;
            if is_end && assertion.owner != DefinitionId::TOP {
                let help = "move it to the top level; an instance ends when its `pool self` runs out";
                report!(
                    self.report,
                    EndInDefinition,
                    name.span,
                    "an `end` cannot be inside a definition",
                    help
                );
            }
            for &scope in &layout.copies[assertion.owner] {
                let site = self.site(scope);
                let test = self.lower_test(assertion.syntax.test, &site).map_or(self.zero, |test| test.id);
                let (handle, message) = (self.handle(scope, name), assertion.syntax.message.clone());
                let word = self.tree.word(name).clone();
                let built = Assertion { name: word, scope, table: site.table, handle, test, message, span };
                if is_end {
                    self.graph.ends.push(built);
                } else {
                    self.graph.assertions.push(built);
                }
            }
        }
    }

    pub fn add_probes(&mut self) {
        let tree = self.tree;
        if tree.probes.is_empty() && tree.milestones.is_empty() && tree.persona.rules.is_empty() {
            return;
        }
        let at_top = self.outline.assertions.iter().filter(|assertion| assertion.owner == DefinitionId::TOP);
        for (end, index) in at_top.filter(|assertion| assertion.syntax.is_end).zip(0..) {
            let (symbol, test) = (end.syntax.name.symbol, self.graph.ends[index].test);
            let either =
                self.end_tests.get(&symbol).map(|&other| self.graph.exprs.push(Expr::Or(other, test)));
            self.end_tests.insert(symbol, either.unwrap_or(test));
        }
        for &probe in &self.tree.probes {
            let site = Site { is_probe: true, ..self.site(ScopeId::TOP) };
            let probe = self.lower_as(self.tree.ops(probe), &site, |builder, term, span| match term {
                // To the game, a choice's value is the place of its row.
                Term::Chosen(key, series) if builder.catalogue.choice_table(series).is_some() => {
                    builder.look_up(key, series, Reading::Row)
                }
                _ => builder.as_number(term, span),
            });
            self.graph.probes.push(probe.map_or(self.zero, |probe| probe.id));
        }
    }
}
