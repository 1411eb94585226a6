//! What the expander notes in a survey: each path, with what gives its first name.

use super::super::directory::Owner;
use super::super::loops::{Domain, Step};
use super::super::names::{Giver, Meaning};
use super::super::tasks::{Declaration, Turn, TurnId};
use super::super::terms::{Known, Term};
use super::super::{Context, Expander};
use crate::graph::Span;
use crate::hash::Map;
use crate::number::Binary;
use crate::syntax::{
    CommandKind, EdgeKind, Expression, Interval, Loop, MemberKind, Name, Node, Op, Path, Range, Rows,
    Statement, Symbol, Tree,
};

/// An index into [`Notes::locals`].
pub(super) type LocalId = usize;

#[derive(Default)]
pub(in crate::model::expand) struct Notes {
    /// Each comes after those in its subscripts, and after the one that its first name ranges over.
    pub(super) reads: Vec<Read>,
    pub(super) calls: Vec<(Owner, Name)>,
    pub(super) locals: Vec<(Owner, Name)>,
    /// The path that a local ranges over, by the span of its name.
    pub(super) ranges: Map<Span, Path>,
    /// The words in quotes that a path is compared with or set to.
    pub(super) words: Vec<(Path, Name)>,
    /// The locals that are seen from the cursor.
    pub(super) in_sight: Vec<LocalId>,
    cursor: Option<(u32, u32)>,
    of_bindings: Map<Symbol, LocalId>,
    of_turns: Vec<LocalId>,
}

#[derive(Clone, Copy)]
pub(super) struct Read {
    pub path: Path,
    pub owner: Owner,
    /// What its first name stands for, unless that is a member.
    pub local: Option<LocalId>,
}

impl Notes {
    pub(super) fn new(cursor: Option<(u32, u32)>) -> Self {
        Self { cursor, ..Self::default() }
    }

    pub(super) fn has_cursor(&self, span: Span) -> bool {
        self.cursor.is_some_and(|(source, at)| source == span.source && (span.start..span.end).contains(&at))
    }

    pub fn bind(&mut self, local: Symbol, name: Name, owner: Owner) {
        self.of_bindings.insert(local, self.locals.len());
        self.locals.push((owner, name));
    }

    /// Notes what ties two parts of a command together.
    pub fn command(&mut self, command: &CommandKind, tree: &Tree) {
        match *command {
            CommandKind::New { name, pool } => self.range(name, pool, tree),
            CommandKind::Set { target, value } => {
                if let (Some(path), &[(Op::Word(word), span)]) = (tree.last_path(target), tree.ops(value)) {
                    self.words.push((path, Name::new(word, span)));
                }
            }
            _ => {}
        }
    }

    fn range(&mut self, name: Name, over: Expression, tree: &Tree) {
        self.ranges.extend(tree.last_path(over).map(|path| (name.span, path)));
    }
}

impl Expander<'_, '_> {
    fn notes(&mut self) -> &mut Notes {
        self.notes.as_mut().expect("it is a survey")
    }

    /// No value is known, so that no block is left out.
    #[cold]
    pub(in crate::model::expand) fn noted_term(&mut self, written: Expression) -> Term {
        self.note(written);
        self.put(self.ops.len(), Op::Whole(0), written.span, Known::Varying(written.span))
    }

    /// Every loop passes for one over instances, whose body is written out once. The caller notes the rest.
    #[cold]
    pub(in crate::model::expand) fn noted_domain(&mut self, each: &Loop) -> Domain {
        Domain::Pool(self.note_range(each))
    }

    /// Gives the last expression of a loop's range, which is left to be noted.
    fn note_range(&mut self, each: &Loop) -> Expression {
        let written = self.written;
        match each.range {
            Range::Over(path) => {
                self.notes().range(each.name, path, written);
                path
            }
            Range::Between(first, last) => {
                self.note(first);
                last
            }
        }
    }

    fn note(&mut self, expression: Expression) {
        let (written, owner) = (self.written, self.here.owner);
        let ops = written.ops(expression);
        for (index, &(op, span)) in ops.iter().enumerate() {
            match op {
                Op::Read(path) | Op::Active(path) => self.note_path(path),
                Op::Call { name, .. } => {
                    let span = Span { end: span.start + written.words.text(name).len() as u32, ..span };
                    self.notes().calls.push((owner, Name::new(name, span)));
                }
                Op::Loop(fold) => {
                    let (fold, bindings) = (&written.folds[fold as usize], self.bindings.len());
                    let rest = self.note_range(&fold.each);
                    self.note(rest);
                    self.bind_local(fold.each.name);
                    self.note_all([fold.each.filter, Some(fold.body)]);
                    self.bindings.truncate(bindings);
                }
                Op::Binary(Binary::Equal | Binary::NotEqual) => {
                    if let [.., (Op::Read(path), _), (Op::Word(word), span)]
                    | [.., (Op::Word(word), span), (Op::Read(path), _)] = ops[..index]
                    {
                        self.notes().words.push((path, Name::new(word, span)));
                    }
                }
                _ => {}
            }
        }
    }

    fn note_all(&mut self, expressions: impl IntoIterator<Item = Option<Expression>>) {
        expressions.into_iter().flatten().for_each(|expression| self.note(expression));
    }

    fn note_subscripts(&mut self, names: &[Name]) {
        let written = self.written;
        self.note_all(names.iter().flat_map(|&name| written.subscripts(name)).map(|it| Some(it.expression)));
    }

    fn note_path(&mut self, path: Path) {
        let names = self.written.segments(path);
        self.note_subscripts(names);
        let read = Read { path, owner: self.here.owner, local: self.local(names[0].symbol) };
        self.notes().reads.push(read);
        if self.notes().has_cursor(names[0].span) {
            let given: Vec<_> = self.notes().locals.iter().map(|(_, name)| name.symbol).collect();
            self.notes().in_sight = given.into_iter().filter_map(|symbol| self.local(symbol)).collect();
        }
    }

    fn local(&mut self, symbol: Symbol) -> Option<LocalId> {
        match self.giver(symbol)? {
            Giver::Binding(Meaning::Local(local)) => self.notes().of_bindings.get(&local).copied(),
            Giver::Binding(_) => None,
            Giver::Turn(turn) => Some(self.notes().of_turns[turn as usize]),
        }
    }

    pub(super) fn note_statements(&mut self) {
        let (written, mut turns) = (self.written, Map::<usize, TurnId>::default());
        for (index, statement) in written.statements.iter().enumerate() {
            let turn = self.directory.positions[index].in_loop.map(|opening| turns[&opening]);
            self.here = self.context(Declaration { statement: index, turn });
            match statement {
                Statement::Member(member) => {
                    self.note_subscripts(&[member.name]);
                    self.note_member(&member.kind);
                    let arguments = member.instantiation().into_iter().flat_map(|it| &it.arguments);
                    self.note_all(arguments.map(|argument| Some(argument.expression)));
                }
                Statement::Edge(edge) => {
                    self.note_subscripts(edge.label.as_slice());
                    self.note_path(edge.origin);
                    self.note_path(edge.target);
                    self.note_all(match edge.kind {
                        EdgeKind::Flow(flow) => match flow.interval {
                            Interval::Constant(steps) => [flow.rate, Some(steps)],
                            Interval::Whole(_) => [flow.rate, None],
                        },
                        EdgeKind::Condition(test) => [Some(test), None],
                        EdgeKind::Trigger | EdgeKind::Binding => [None, None],
                    });
                }
                Statement::Assertion(assertion) => {
                    self.note_subscripts(&[assertion.name]);
                    self.note(assertion.test);
                }
                &Statement::Mark(name, _) | &Statement::Delete(name) => self.note_subscripts(&[name]),
                Statement::Move(moved) => [moved.from, moved.to]
                    .into_iter()
                    .for_each(|it| self.note_subscripts(written.segments(it))),
                Statement::For(each) => drop(turns.insert(index, self.note_loop(each))),
                Statement::Unit(_)
                | Statement::Open(_)
                | Statement::Close
                | Statement::Family(_)
                | Statement::Modify => {}
            }
        }
    }

    /// Gives a `for` statement its one turn.
    fn note_loop(&mut self, each: &Loop) -> TurnId {
        let rest = self.note_range(each);
        self.note(rest);
        let (Context { owner, turn: outer, .. }, turn) = (self.here, self.tasks.turns.len() as TurnId);
        self.tasks.turns.push(Turn { outer, name: each.name.symbol, step: Step::Whole(0) });
        let notes = self.notes();
        notes.of_turns.push(notes.locals.len());
        notes.locals.push((owner, each.name));
        self.here.turn = Some(turn);
        self.note_all([each.filter]);
        turn
    }

    fn note_member(&mut self, kind: &MemberKind) {
        match kind {
            MemberKind::Node(node) => self.note_node(node),
            &MemberKind::Let(body, _) => self.note_all([body]),
            MemberKind::Function(function) => {
                let bindings = self.bindings.len();
                function.parameters.iter().for_each(|&name| _ = self.bind_local(name));
                self.note_all([function.body]);
                self.bindings.truncate(bindings);
            }
            MemberKind::Ref | MemberKind::Constant(_) | MemberKind::Table(..) | MemberKind::Instance(_) => {}
        }
    }

    fn note_node(&mut self, Node { options, .. }: &Node) {
        let is_key = matches!(options.rows, Some(Rows::Named(_)))
            && options.at.is_some_and(|at| self.bare_key(at).is_some());
        self.note_all([options.at.filter(|_| !is_key), options.min, options.max, options.add, options.by]);
        if let Some(action) = &options.action {
            self.action(action);
        }
    }
}
