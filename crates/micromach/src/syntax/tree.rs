//! The parsed text. It is flat: a definition is the statements between an `Open` and a `Close`,
//! and an expression is a run of operations in postfix order.

use std::sync::Arc;

use crate::graph::{Kind, Span};
use crate::hash::Set;
use crate::number::{Binary, Unary, Value};

#[derive(Default)]
pub(crate) struct Tree {
    pub statements: Vec<Statement>,
    pub probes: Vec<Expression>,
    /// Names in statements that did not parse. They may have been declared or bound there.
    pub doubted: Set<Symbol>,
    pub(super) ops: Vec<(Op, Span)>,
    pub(super) segments: Vec<Name>,
    pub(super) numbers: Vec<Value>,
    pub(super) words: Vec<Arc<str>>,
}

impl Tree {
    pub fn word(&self, name: Name) -> &Arc<str> {
        &self.words[name.symbol.0 as usize]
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

    /// The path of one name.
    pub(super) fn path_of(&mut self, name: Name) -> Path {
        self.segments.push(name);
        Path { start: self.segments.len() as u32 - 1, end: self.segments.len() as u32 }
    }

    pub fn span(&self, path: Path) -> Span {
        join(self.segments[path.start as usize].span, self.segments[path.end as usize - 1].span)
    }
}

/// From the start of one span to the end of another, as far as they lie in one source.
pub(super) fn join(first: Span, last: Span) -> Span {
    if first.source == last.source { Span { end: last.end.max(first.end), ..first } } else { first }
}

/// An interned word.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Symbol(pub(super) u32);

#[derive(Clone, Copy, Debug)]
pub(crate) struct Name {
    pub symbol: Symbol,
    pub span: Span,
}

/// One or more names; see [`Tree::segments`].
#[derive(Clone, Copy, Debug)]
pub(crate) struct Path {
    pub(super) start: u32,
    pub(super) end: u32,
}

/// See [`Tree::ops`].
#[derive(Clone, Copy, Debug)]
pub(crate) struct Expression {
    pub(super) start: u32,
    pub(super) end: u32,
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
    /// Comes before the `length` operations of a sum's body, and `Sum` after them.
    SumStart {
        length: u32,
    },
    Sum,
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
    Close,
    Delete(Name),
    Move(Move),
    Modify,
}

/// `moved from to to`, or a node's `was`.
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
            MemberKind::Ref | MemberKind::Let(_) => None,
        }
    }
}

pub(crate) enum MemberKind {
    Node(Box<Node>),
    Ref,
    /// Without an expression if that did not parse.
    Let(Option<Expression>),
    Instance(Instantiation),
}

/// `Type(arguments)`.
pub(crate) struct Instantiation {
    pub definition: Name,
    pub arguments: Vec<Argument>,
}

#[derive(Clone, Copy)]
pub(crate) enum Argument {
    Path(Path),
    Formula(Expression),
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
        const INOUT = Self::IN.bits() | Self::OUT.bits();
    }
}

pub(crate) struct Node {
    pub kind: Kind,
    /// As written, without those that the kind overrules.
    pub modifiers: Modifiers,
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
}

/// What follows `of`, `from` and `to`. Two units are the same if their fingerprints are.
#[derive(Default)]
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
    pub rate: Option<Expression>,
    pub interval: u64,
    /// All that is between `-` and `->`.
    pub span: Span,
}

pub(crate) struct Assertion {
    pub is_end: bool,
    pub name: Name,
    pub test: Expression,
    pub message: Arc<str>,
    pub span: Span,
}
