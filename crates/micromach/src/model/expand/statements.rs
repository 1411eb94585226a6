//! Writes out each statement, once for each turn of the loops around it.

use std::ops::Range;

use super::names::Meaning;
use super::tasks::{Declaration, TurnId};
use super::terms::{Failure, Known, Need};
use super::{Context, Expander};
use crate::diagnostic::flaw;
use crate::graph::Kind;
use crate::hash::Map;
use crate::syntax::{
    Argument, Assertion, Edge, EdgeKind, Expression, Flow, Function, Instantiation, Interval, Member,
    MemberKind, Modifiers, Move, Name, Node, Op, Options, Path, Rows, Statement,
};

impl Expander<'_, '_> {
    pub(super) fn statements(&mut self) {
        let (statements, mut turns_left) = (&self.written.statements, Map::<usize, Range<TurnId>>::default());
        // All loops come first, so that too many turns are refused before any is written out.
        for (index, statement) in statements.iter().enumerate() {
            if let Statement::For(each) = statement {
                turns_left
                    .insert(index, self.settle(Context::default(), |this| this.turns_of(index, each.name)));
            }
        }
        let (mut index, mut turn) = (0, None::<TurnId>);
        while index < statements.len() && !self.budget.is_spent {
            let (opening, outer) =
                match (&statements[index], self.directory.positions[index].in_loop.zip(turn)) {
                    (Statement::For(_), _) => {
                        self.announce_families(index);
                        (index, turn)
                    }
                    (Statement::Close, Some((opening, ended))) => {
                        (opening, self.tasks.turns[ended as usize].outer)
                    }
                    _ => {
                        self.write_out(Declaration { statement: index, turn });
                        index += 1;
                        continue;
                    }
                };
            let left = turns_left.entry(opening).or_default();
            (index, turn) =
                match left.clone().next().filter(|&next| self.tasks.turns[next as usize].outer == outer) {
                    Some(_) => (opening + 1, left.next()),
                    None => (self.directory.bodies[&opening].end + 1, outer),
                };
        }
        for &probe in &self.written.probes {
            let probe = self.settle(Context::default(), |this| this.expression(probe, Need::Number));
            self.tree.probes.push(probe);
        }
        for &test in &self.written.milestones {
            let test = self.settle(Context::default(), |this| this.expression(test, Need::Truth));
            self.tree.milestones.push(test);
        }
    }

    fn announce_families(&mut self, opening: usize) {
        if self.directory.positions[opening].in_loop.is_some() {
            return;
        }
        for statement in &self.written.statements[opening..self.directory.bodies[&opening].end] {
            if let Statement::Member(Member { name, .. }) = *statement
                && !self.written.subscripts(name).is_empty()
            {
                self.tree.statements.push(Statement::Family(Name::new(name.symbol, name.span)));
            }
        }
    }

    fn write_out(&mut self, declaration: Declaration) {
        let length = self.tree.statements.len();
        let statement = self.settle(self.context(declaration), |this| {
            this.tree.statements.truncate(length);
            let (sure, statement) = (this.budget.sure(), this.statement(declaration));
            this.foresee_turns(declaration, sure);
            statement
        });
        self.tree.statements.extend(statement);
    }

    /// Refuses a loop if what a statement has just cost in its first turn is too much for all its turns.
    fn foresee_turns(&mut self, declaration: Declaration, sure: u64) {
        let Some(opening) = self.directory.positions[declaration.statement].in_loop else { return };
        let Statement::For(each) = &self.written.statements[opening] else { unreachable!("it is a loop") };
        let turns = self.turns_of(opening, each.name);
        if declaration.turn == Some(turns.start) {
            self.affords_again(sure, turns.len() as u64 - 1, each.name.span);
        }
    }

    fn statement(&mut self, declaration: Declaration) -> Option<Statement> {
        Some(match &self.written.statements[declaration.statement] {
            Statement::Member(member) => {
                let name = self.declared_name(member.name)?;
                Statement::Member(Member { name, kind: self.member_kind(declaration) })
            }
            Statement::Edge(edge) => {
                let written_out = self.edge(edge);
                if written_out.is_none() && !self.tasks.is_provisional() {
                    self.doubt_edge(edge);
                }
                Statement::Edge(written_out?)
            }
            Statement::Assertion(assertion) => {
                let (name, test) =
                    (self.declared_name(assertion.name)?, self.expression(assertion.test, Need::Truth));
                Statement::Assertion(Assertion {
                    name,
                    test,
                    message: assertion.message.clone(),
                    ..*assertion
                })
            }
            &Statement::Mark(name, mark) => Statement::Mark(self.declared_name(name)?, mark),
            &Statement::Delete(name) => Statement::Delete(self.declared_name(name)?),
            &Statement::Move(Move { from, to }) => {
                Statement::Move(Move { from: self.moved_path(from)?, to: self.moved_path(to)? })
            }
            &Statement::Unit(name) => Statement::Unit(name),
            &Statement::Open(name) => Statement::Open(name),
            Statement::Close => Statement::Close,
            Statement::Modify => Statement::Modify,
            Statement::For(_) | Statement::Family(_) => return None,
        })
    }

    pub(super) fn number(&mut self, written: Option<Expression>) -> Option<Expression> {
        written.map(|written| self.expression(written, Need::Number))
    }

    fn member_kind(&mut self, declaration: Declaration) -> MemberKind {
        match &self.member(declaration).kind {
            MemberKind::Node(node) => {
                MemberKind::Node(Box::new(Node { options: self.options(&node.options), ..**node }))
            }
            MemberKind::Instance(instance)
                if self.directory.is_timer(self.written, self.here.owner, instance) =>
            {
                let (modifiers, options) = (Modifiers::empty(), Options::default());
                MemberKind::Node(Box::new(Node { kind: Kind::Pool, modifiers, is_timer: true, options }))
            }
            MemberKind::Instance(instance) => MemberKind::Instance(self.instantiation(instance)),
            &MemberKind::Let(body, marks) => MemberKind::Let(self.number(body), marks),
            MemberKind::Function(_) => MemberKind::Function(Box::new(Function {
                parameters: Vec::new(),
                body: self.body_on_trial(declaration),
            })),
            MemberKind::Table(file, span) => MemberKind::Table(file.clone(), *span),
            &MemberKind::Constant(body) => MemberKind::Constant(body),
            MemberKind::Ref => MemberKind::Ref,
        }
    }

    fn instantiation(&mut self, written: &Instantiation) -> Instantiation {
        let arguments = written.arguments.iter().map(|argument| {
            let expression = self.expression(argument.expression, Need::Number);
            Argument { expression, is_path: argument.is_path && self.tree.last_path(expression).is_some() }
        });
        Instantiation { definition: written.definition, arguments: arguments.collect() }
    }

    fn options(&mut self, written: &Options) -> Options {
        if let Some(Rows::Named(name)) = written.rows {
            let (rows, at) = match self.first_row(name, written.at) {
                Ok((table, row)) => (Some(Rows::Table(table)), Op::Whole(row.into())),
                Err(failure) => (None, Op::Flaw(failure)),
            };
            return Options { rows, at: Some(self.tree.expression_of(at, name.span)), ..Options::default() };
        }
        let [at, min, max, add, by] =
            [written.at, written.min, written.max, written.add, written.by].map(|it| self.number(it));
        let of = written.of.as_ref().map(|of| self.instantiation(of));
        let action = written.action.as_ref().map(|action| Box::new(self.action(action)));
        Options { at, min, max, add, by, was: None, of, units: written.units.clone(), rows: None, action }
    }

    /// A choice's table, and the row that it starts at.
    fn first_row(&mut self, name: Name, key: Option<Expression>) -> Result<(u32, u32), Failure> {
        let table = match self.meaning(name) {
            Meaning::Table(table) => table,
            Meaning::Unknown => return Err(None),
            _ => return Err(self.no_table(name, "table")),
        };
        let rows = &self.tables[table];
        if rows.words.is_empty() {
            let lack = if rows.len() == 0 { "has no rows" } else { "has numbers as its keys" };
            let message = format!("a choice needs a table whose keys are words, but `{}` {lack}", rows.file);
            return Err(self.failure(flaw!(
                WrongKind,
                name.span,
                message,
                "to hold a number, declare a `pool`"
            )));
        }
        rows.check_keys().map_err(|flaw| self.failure(flaw))?;
        let Some(key) = key else { return Ok((table, 0)) };
        let row = match self.key(key)? {
            Known::Cell(cell) | Known::Row(cell) => self.tables.row_named_in(table, cell),
            Known::Word(word) => {
                rows.needed_row(self.tree.words.text(word), key.span, &mut self.report.speller)
            }
            _ => Err(flaw!(WrongValue, key.span, "a choice starts at the key of a row, which is a word")),
        };
        row.map(|row| (table, row)).map_err(|flaw| self.failure(flaw))
    }

    /// What follows a choice's `at`, if it is a lone name. That is a word unless it is a loop's.
    pub(super) fn bare_key(&self, key: Expression) -> Option<Name> {
        let &[name] = self.written.segments(self.written.last_path(key)?) else { return None };
        (self.written.subscripts(name).is_empty() && self.giver(name.symbol).is_none()).then_some(name)
    }

    fn key(&mut self, key: Expression) -> Result<Known, Failure> {
        if let Some(name) = self.bare_key(key) {
            return Ok(Known::Word(self.tree.words.intern(&crate::sheet::word(self.written.word(name)))));
        }
        let term = self.term(key, Need::Anything);
        let failure = self.take_back(term.start);
        if matches!(term.known, Known::Unknown) { Err(failure) } else { Ok(term.known) }
    }

    fn edge(&mut self, edge: &Edge) -> Option<Edge> {
        let kind = match edge.kind {
            EdgeKind::Flow(flow) => {
                let interval = match flow.interval {
                    Interval::Constant(steps) => Interval::Constant(self.expression(steps, Need::Number)),
                    whole => whole,
                };
                EdgeKind::Flow(Flow { rate: self.number(flow.rate), interval, ..flow })
            }
            EdgeKind::Condition(test) => EdgeKind::Condition(self.expression(test, Need::Truth)),
            kind => kind,
        };
        let (origin, target) = (self.end(edge.origin), self.end(edge.target));
        let label = match edge.label {
            Some(label) => Some(self.declared_name(label)?),
            None => None,
        };
        Some(Edge { label, origin: origin?, target: target?, kind, ..*edge })
    }

    /// An end that is a cell or a top-level constant gets a `let` of its own.
    fn end(&mut self, path: Path) -> Option<Path> {
        if self.is_plain_path(path) {
            return Some(path);
        }
        let (start, span) = (self.ops.len(), self.written.span(path));
        let term = self.read(path).unwrap_or_else(|failure| self.put_failure(start, failure, span));
        let term = self.convert(term, Need::Number);
        if let [(Op::Read(path), _)] = self.ops[start..] {
            self.ops.truncate(start);
            return Some(path);
        }
        if let Known::Unknown = term.known {
            let failure = self.take_back(start);
            self.report_now(failure);
            return None;
        }
        let name = Name::new(self.tree.words.fresh(self.report.texts.slice(span).into()), span);
        let kind = MemberKind::Constant(self.finish(term, span));
        self.tree.statements.push(Statement::Member(Member { name, kind }));
        Some(self.tree.path_of(&[name]))
    }

    /// Excuses the label or the `ref` that an edge with an error would have served.
    pub(super) fn doubt_edge(&mut self, edge: &Edge) {
        let bound =
            self.written.segments(edge.target).iter().filter(|_| matches!(edge.kind, EdgeKind::Binding));
        self.tree.doubted.extend(bound.chain(&edge.label).map(|name| name.symbol));
    }
}
