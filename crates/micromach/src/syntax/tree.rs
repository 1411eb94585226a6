//! The parsed text. It is flat: a definition or a loop is the statements up to its `Close`, and an
//! expression is a run of operations in postfix order.
//!
//! The model writes loops, subscripts and calls out into a second tree of the same types.

use std::num::NonZeroU32;
use std::sync::Arc;

use super::{Action, Persona, Symbol, Words};
use crate::diagnostic::Flaw;
use crate::graph::{Kind, Span};
use crate::hash::Set;
use crate::number::{Binary, Unary, Value};

#[derive(Default)]
pub(crate) struct Tree {
    pub statements: Vec<Statement>,
    pub probes: Vec<Expression>,
    pub milestones: Vec<Expression>,
    pub persona: Persona,
    /// Names in statements that did not parse. They may have been declared or bound there.
    pub doubted: Set<Symbol>,
    /// A file that it uses could not be read.
    pub is_incomplete: bool,
    pub words: Words,
    /// The units' names after numbers in rates, which mean nothing to a run.
    pub units_in_rates: Vec<Name>,
    /// What [`Op::Loop`] refers to.
    pub folds: Vec<Fold>,
    /// What [`Op::Flaw`] refers to.
    pub flaws: Vec<Flaw>,
    ops: Vec<(Op, Span)>,
    segments: Vec<Name>,
    numbers: Vec<Value>,
    subscripts: Vec<Vec<Subscript>>,
}

impl Tree {
    /// A tree without statements, in which this one's words, plain paths and expressions hold too.
    pub fn sequel(&self) -> Self {
        let (ops, segments, numbers) = (self.ops.clone(), self.segments.clone(), self.numbers.clone());
        Self {
            doubted: self.doubted.clone(),
            words: self.words.clone(),
            ops,
            segments,
            numbers,
            ..Self::default()
        }
    }

    pub fn word(&self, name: Name) -> &Arc<str> {
        self.words.text(name.symbol)
    }

    /// Whether a mistake elsewhere may be why this name, or its family, is not as it should be.
    pub fn doubts(&self, symbol: Symbol) -> bool {
        self.doubted.contains(&self.words.root(symbol))
    }

    pub fn ops(&self, expression: Expression) -> &[(Op, Span)] {
        &self.ops[expression.start as usize..expression.end as usize]
    }

    pub fn number(&self, index: u32) -> Value {
        self.numbers[index as usize]
    }

    pub fn segments(&self, path: Path) -> &[Name] {
        &self.segments[path.start as usize..path.end as usize]
    }

    pub fn subscripts(&self, name: Name) -> &[Subscript] {
        name.subscripts.map_or(&[], |number| &self.subscripts[number.get() as usize - 1])
    }

    /// The path that an expression ends by reading.
    pub fn last_path(&self, expression: Expression) -> Option<Path> {
        if let [.., (Op::Read(path), _)] = *self.ops(expression) { Some(path) } else { None }
    }

    /// A name with its subscripts.
    pub fn whole_span(&self, name: Name) -> Span {
        self.subscripts(name).last().map_or(name.span, |last| join(name.span, last.span))
    }

    pub fn span(&self, path: Path) -> Span {
        join(self.segments[path.start as usize].span, self.whole_span(self.segments[path.end as usize - 1]))
    }

    pub fn path_of(&mut self, names: &[Name]) -> Path {
        let start = self.segments.len() as u32;
        self.segments.extend(names);
        Path { start, end: self.segments.len() as u32 }
    }

    pub fn add_expression(&mut self, ops: impl IntoIterator<Item = (Op, Span)>, span: Span) -> Expression {
        let start = self.ops.len() as u32;
        self.ops.extend(ops);
        Expression { start, end: self.ops.len() as u32, span }
    }

    pub fn expression_of(&mut self, op: Op, span: Span) -> Expression {
        self.add_expression([(op, span)], span)
    }

    /// The operation that gives a number.
    pub fn literal(&mut self, value: Value) -> Op {
        value.as_whole().filter(|_| value.faults.is_empty()).map(Op::Whole).unwrap_or_else(|| {
            self.numbers.push(value);
            Op::Number(self.numbers.len() as u32 - 1)
        })
    }

    pub(super) fn with_subscripts(&mut self, name: Name, subscripts: Vec<Subscript>) -> Name {
        if subscripts.is_empty() {
            return name;
        }
        self.subscripts.push(subscripts);
        Name { subscripts: NonZeroU32::new(self.subscripts.len() as u32), ..name }
    }
}

/// From the start of one span to the end of another, as far as they lie in one source.
pub(crate) fn join(first: Span, last: Span) -> Span {
    if first.source == last.source { Span { end: last.end.max(first.end), ..first } } else { first }
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Name {
    pub symbol: Symbol,
    pub span: Span,
    subscripts: Option<NonZeroU32>,
}

impl Name {
    pub fn new(symbol: Symbol, span: Span) -> Self {
        Self { symbol, span, subscripts: None }
    }
}

#[derive(Clone, Copy)]
pub(crate) struct Subscript {
    pub expression: Expression,
    /// With its brackets.
    pub span: Span,
    /// It is written `.word`, in a declaration.
    pub is_dotted: bool,
}

/// One or more names; see [`Tree::segments`]. Once it is written out, each subscript is a name of its own.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Path {
    start: u32,
    end: u32,
}

/// See [`Tree::ops`].
#[derive(Clone, Copy, Debug)]
pub(crate) struct Expression {
    start: u32,
    end: u32,
    pub span: Span,
}

impl Expression {
    /// It without its last operation, which takes one operand.
    pub fn operand(self) -> Self {
        Self { end: self.end - 1, ..self }
    }
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum Op {
    Whole(i64),
    /// See [`Tree::number`].
    Number(u32),
    /// It takes an operand for each subscript that is left to a choice.
    Read(Path),
    Active(Path),
    /// The operand that an edge may leave out.
    Origin,
    OriginActive,
    All,
    Percent,
    Unary(Unary),
    Binary(Binary),
    And,
    Or,
    If,
    Between,
    Chance,
    Roll,
    Log,
    Clamp,
    Index,
    /// A string, made a word.
    Word(Symbol),
    /// Takes so many items, and then an index.
    List(u32),
    /// Comes before the `length` operations of a fold over instances, and `Fold` after them.
    FoldStart {
        length: u32,
    },
    Fold(Binary),

    // These are only in the tree as it is parsed.
    /// A call of a name that some function has.
    Call {
        name: Symbol,
        arguments: u32,
    },
    /// One of [`Tree::folds`].
    Loop(u32),

    // These are only in the tree as it is written out.
    Now,
    Cell(Cell),
    /// The row of this table that has the operand as its key.
    Row(u32),
    Column(Symbol),
    /// Follows the `FoldStart` of a fold that names its instance. Its filter follows, then `Filter`, then its body.
    Each {
        name: Symbol,
        pool: Path,
    },
    Filter,
    /// Takes a call's arguments. The function's body follows, and then `Leave`.
    Enter {
        arguments: u32,
        has_folds: bool,
    },
    Argument(u32),
    Leave,
    /// An operand with one of [`Tree::flaws`], or with an error that is reported elsewhere.
    Flaw(Option<u32>),
}

/// A cell of a table. A row is known by its first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Cell {
    pub table: u32,
    pub row: u32,
    pub column: u32,
}

/// `name in range if filter`.
#[derive(Clone, Copy)]
pub(crate) struct Loop {
    pub name: Name,
    pub range: Range,
    pub filter: Option<Expression>,
}

#[derive(Clone, Copy)]
pub(crate) enum Range {
    /// The path of a table or an instance pool.
    Over(Expression),
    Between(Expression, Expression),
}

/// `sum(loop : body)`, or one of its kin.
pub(crate) struct Fold {
    pub op: Binary,
    pub each: Loop,
    pub body: Expression,
}

pub(crate) enum Statement {
    Member(Member),
    Edge(Edge),
    Assertion(Assertion),
    Unit(Name),
    /// Starts a definition, which has no name if its heading did not parse.
    Open(Option<Name>),
    /// An `in`, `out` or `inout` parameter.
    Mark(Name, Modifiers),
    For(Box<Loop>),
    Close,
    /// Says of a name that it is a family's, though its loop may give it no members.
    Family(Name),
    Delete(Name),
    Move(Move),
    Modify,
}

/// `moved from to to`, or a node's `was`.
#[derive(Clone, Copy)]
pub(crate) struct Move {
    pub from: Path,
    pub to: Path,
}

/// Something that a path can name.
pub(crate) struct Member {
    pub name: Name,
    pub kind: MemberKind,
}

impl Member {
    pub fn node(&self) -> Option<&Node> {
        if let MemberKind::Node(node) = &self.kind { Some(node) } else { None }
    }

    /// What it makes instances of, unless that name turns out to be a unit's.
    pub fn instantiation(&self) -> Option<&Instantiation> {
        match &self.kind {
            MemberKind::Node(node) => node.options.of.as_ref(),
            MemberKind::Instance(instantiation) => Some(instantiation),
            _ => None,
        }
    }
}

pub(crate) enum MemberKind {
    Node(Box<Node>),
    Ref,
    /// Without an expression if that did not parse.
    Let(Option<Expression>, Modifiers),
    /// A `let` without a name, for an edge that has a constant as an end.
    Constant(Expression),
    Function(Box<Function>),
    /// The name of its file, and where that is written.
    Table(Arc<str>, Span),
    Instance(Instantiation),
}

pub(crate) struct Function {
    pub parameters: Vec<Name>,
    /// `None` if it did not parse.
    pub body: Option<Expression>,
}

/// `Type(arguments)`.
pub(crate) struct Instantiation {
    pub definition: Name,
    pub arguments: Vec<Argument>,
}

#[derive(Clone, Copy)]
pub(crate) struct Argument {
    pub expression: Expression,
    /// It is a path, and not in brackets.
    pub is_path: bool,
}

bitflags::bitflags! {
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub(crate) struct Modifiers: u16 {
        const PASSIVE = 1;
        const USER = 1 << 1;
        const AUTO = 1 << 2;
        const START = 1 << 3;
        const PULL = 1 << 4;
        const PUSH = 1 << 5;
        const ANY = 1 << 6;
        const ALL = 1 << 7;
        const INSTANT = 1 << 8;
        const RANDOM = 1 << 9;
        const IN = 1 << 10;
        const OUT = 1 << 11;
        const REAL = 1 << 12;
        const INOUT = Self::IN.bits() | Self::OUT.bits();
    }
}

pub(crate) struct Node {
    pub kind: Kind,
    /// As written, without those that the kind overrules.
    pub modifiers: Modifiers,
    pub is_timer: bool,
    pub options: Options,
}

#[derive(Default)]
pub(crate) struct Options {
    pub at: Option<Expression>,
    pub min: Option<Expression>,
    pub max: Option<Expression>,
    pub add: Option<Expression>,
    pub by: Option<Expression>,
    pub was: Option<Name>,
    /// A lone name after `of`, which is a definition or a unit.
    pub of: Option<Instantiation>,
    pub units: Option<Box<Units>>,
    pub rows: Option<Rows>,
    pub action: Option<Box<Action>>,
}

/// The table of a choice.
#[derive(Clone, Copy)]
pub(crate) enum Rows {
    Named(Name),
    /// Once it is written out, when its `at` is the place of a row.
    Table(u32),
}

/// What follows `of`, `from` and `to`. Two units are the same if their fingerprints are.
#[derive(Clone, Default)]
pub(crate) struct Units {
    pub names: Vec<Name>,
    pub taken: Vec<u64>,
    pub given: Vec<u64>,
    pub text: Arc<str>,
}

pub(crate) struct Edge {
    pub label: Option<Name>,
    pub origin: Path,
    pub target: Path,
    pub kind: EdgeKind,
    pub is_in_loop: bool,
    pub span: Span,
}

#[derive(Clone, Copy)]
pub(crate) enum EdgeKind {
    Flow(Flow),
    Condition(Expression),
    Trigger,
    Binding,
}

#[derive(Clone, Copy)]
pub(crate) struct Flow {
    pub carry: bool,
    /// Without the `%` of a share.
    pub rate: Option<Expression>,
    /// The whole rate is written `x%`.
    pub is_share: bool,
    pub interval: Interval,
    /// All that is between `-` and `->`.
    pub span: Span,
}

#[derive(Clone, Copy)]
pub(crate) enum Interval {
    Whole(u64),
    Constant(Expression),
}

pub(crate) struct Assertion {
    pub is_end: bool,
    pub name: Name,
    pub test: Expression,
    pub message: Arc<str>,
    pub span: Span,
}
