//! A checked, flattened model: what the front end produces and everything else reads.
//!
//! Declared instances are flattened away and `ref`s are replaced by what they are bound to. What
//! remains is one [`Table`] for the top level and one for each instance pool. A node or edge of a
//! table stands for one copy in each of that table's rows.

mod action;
mod expr;
mod ids;
mod meters;
mod rule;

use std::sync::Arc;

pub use action::{Action, Command, CommandKind, Domain, Local, Parameter, Path, Place};
pub use expr::{Expr, Exprs, Lookup};
pub use ids::{
    ActionId, AssertionId, ConditionId, ExprId, FlowId, Id, IdVec, LetId, LocalId, LookupId, MeterId, NodeId,
    ScopeId, TableId, TriggerId,
};
pub use meters::Meters;
pub use rule::{Clause, Naming, Rule};

pub(crate) use expr::place_of_key;
pub(crate) use ids::ids;
pub(crate) use meters::{Cause, FRACTION_PARTS, Line, Meter, Side};

use crate::hash::Map;
use crate::number::Real;

/// A range of bytes in the decoded text of one source.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Span {
    /// The source's index.
    pub source: u32,
    /// The first byte.
    pub start: u32,
    /// One past the last byte.
    pub end: u32,
}

/// A whole model. It holds no errors, so readers need not check it.
#[derive(Debug, Default)]
pub struct Graph {
    /// [`TableId::TOP`] first; a table comes after its parent.
    pub tables: IdVec<TableId, Table>,
    /// [`ScopeId::TOP`] first; a scope comes after its parent.
    pub scopes: IdVec<ScopeId, Scope>,
    /// Sorted by `place`, then by the places of the enclosing instances, outermost first.
    pub nodes: IdVec<NodeId, Node>,
    /// Sorted like `nodes`.
    pub flows: IdVec<FlowId, Flow>,
    /// In the order of the text.
    pub conditions: IdVec<ConditionId, Condition>,
    /// In the order of the text.
    pub triggers: IdVec<TriggerId, Trigger>,
    /// Named `let`s, and arguments that are not paths.
    pub lets: IdVec<LetId, Let>,
    /// Sorted like `nodes`.
    pub assertions: IdVec<AssertionId, Assertion>,
    /// In the order of the text, all at the top level.
    pub ends: Vec<Assertion>,
    /// In the order of their nodes.
    pub actions: IdVec<ActionId, Action>,
    /// The local names of all actions and expressions.
    pub locals: IdVec<LocalId, Local>,
    /// What `require`s say, each with the span of its command.
    pub messages: Vec<(Arc<str>, Span)>,
    /// The families of every scope, but for those of labels.
    pub families: Vec<Family>,
    /// In the order in which they apply: by scope, and then as written.
    pub moves: Vec<Move>,
    /// Expressions that a tool asked to have compiled at the top level, in the order it gave them.
    pub probes: Vec<ExprId>,
    /// The rules of a persona that a tool asked to have compiled, in the order written.
    pub rules: Vec<Rule>,
    /// The random operands of those rules, ascending, each with the rank of where it is written.
    pub dice_of_rules: Vec<(ExprId, u64)>,
    /// Tests that a tool wants to see come true, each with where it is written.
    pub milestones: Vec<(ExprId, Span)>,
    /// The name of each `table`, and the source that it has read.
    pub(crate) sheets: Vec<(Arc<str>, u32)>,
    /// What counts the totals that were asked for. The last nodes are its own.
    pub meters: Meters,
    /// Every expression that the rest refers to.
    pub exprs: Exprs,
    /// What each path's handle stands for. The path of a bound `ref` leads to what it is bound to.
    pub(crate) names: Map<u64, Named>,
}

/// What a path stands for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Named {
    /// A node.
    Node(NodeId),
    /// A `let`.
    Let(LetId),
}

/// The top level, which has one row, or the instances of one instance pool.
#[derive(Debug)]
pub struct Table {
    /// The instance pool, which lies in the parent table. `None` for the top level.
    pub pool: Option<NodeId>,
    /// The table that holds the pool. The top level is its own parent.
    pub parent: TableId,
    /// How many instance pools enclose a row.
    pub depth: u32,
    /// The scope of one instance.
    pub scope: ScopeId,
    /// The definition's own `pool self`.
    pub self_pool: Option<NodeId>,
}

/// The top level, a declared instance, or the instance that stands for all those of a pool.
#[derive(Debug)]
pub struct Scope {
    /// The enclosing scope. The top level is its own parent.
    pub parent: ScopeId,
    /// The name of the instance or instance pool; empty for the top level.
    pub name: Arc<str>,
    /// The definition's name; empty for the top level.
    pub definition: Arc<str>,
    /// The table of its members.
    pub table: TableId,
    /// The handle of its path.
    pub handle: u64,
    /// Its declaration.
    pub span: Span,
}

/// What a node is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Kind {
    /// Holds an amount.
    Pool,
    /// Gives without end.
    Source,
    /// Takes without end.
    Drain,
    /// Hands on what it gets.
    Gate,
    /// Pays, then delivers.
    Converter,
    /// Holds what it gets for some steps.
    Delay,
    /// Holds one row of a table.
    Choice,
    /// Runs commands as one transaction.
    Action,
}

/// When a node asks to act, besides being triggered.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum When {
    /// Never.
    Passive,
    /// When the game activates or fires it.
    User,
    /// In every step.
    Auto,
    /// In its first step.
    Start,
}

/// A node. Its modifiers are the ones in force, after its kind has overruled any.
#[derive(Debug)]
pub struct Node {
    /// The last name of its path, with its subscripts: `gold`, `stock.iron` or `cell[3]`. The drain of a timer has none, nor has a meter.
    pub name: Arc<str>,
    /// The instance that declares it.
    pub scope: ScopeId,
    /// That scope's table.
    pub table: TableId,
    /// The handle of its path.
    pub handle: u64,
    /// The rank of its declaration in the text, shared by the copies in all instances.
    pub place: u32,
    /// What it is.
    pub kind: Kind,
    /// When it asks to act.
    pub when: When,
    /// `push` rather than `pull`.
    pub pushes: bool,
    /// `all` rather than `any`.
    pub all: bool,
    /// An `instant converter`.
    pub instant: bool,
    /// A `random gate`.
    pub random: bool,
    /// Its first amount: a constant, unless it reads the `ref`s of a spawned instance. It is whole unless the pool is real.
    pub at: ExprId,
    /// That as written, if it is.
    pub(crate) at_span: Option<Span>,
    /// Its least amount; 0 for all but pools.
    pub min: i64,
    /// Present for a `real pool`, whose least amount it is. `min` is then 0.
    pub real_min: Option<Real>,
    /// The keys of a choice's table. Its amount is the place of its row, and its `max` that of the last.
    pub keys: Option<Arc<[Arc<str>]>>,
    /// An action's commands.
    pub action: Option<ActionId>,
    /// Its greatest amount: an [`Expr::Whole`] if it is constant, unless the pool is real.
    pub max: Option<ExprId>,
    /// The bonus in its value.
    pub add: Option<ExprId>,
    /// A delay's wait; 1 for other kinds.
    pub by: u32,
    /// The length of the longest chain of gates above a gate; 0 for other kinds.
    pub gate_depth: u32,
    /// The table of an instance pool's instances.
    pub instances: Option<TableId>,
    /// Its units as written after `of`, or after `from` and `to`, with those two words.
    pub unit: Option<Arc<str>>,
    /// Its name in its declaration.
    pub span: Span,
}

/// A resource connection.
#[derive(Debug)]
pub struct Flow {
    /// Where resources leave.
    pub origin: NodeId,
    /// Where resources arrive.
    pub target: NodeId,
    /// The instance in which it is written.
    pub scope: ScopeId,
    /// The deepest of the tables of its scope and its two ends.
    pub table: TableId,
    /// The rank of the written edge in the text.
    pub place: u32,
    /// Its label.
    pub label: Option<Arc<str>>,
    /// Its rate or weight, with a whole-rate `x%` and the implicit origin already spelled out.
    pub rate: ExprId,
    /// It is open in steps whose number this divides.
    pub interval: u64,
    /// Whether it keeps the fraction of its rate.
    pub carry: bool,
    /// Its meters, by [`Side`].
    pub(crate) meters: [Option<MeterId>; 3],
    /// The whole edge.
    pub span: Span,
    /// What is written between `-` and `->`, which may be nothing.
    pub rate_span: Span,
}

/// A condition on a node's activity. It must be true in every row that it stands for.
#[derive(Debug)]
pub struct Condition {
    /// Where the edge starts.
    pub origin: Named,
    /// The node that it guards.
    pub target: NodeId,
    /// The deepest of the tables of its scope and its two ends.
    pub table: TableId,
    /// What must be true.
    pub test: ExprId,
    /// The whole edge.
    pub span: Span,
    /// What is written between `.` and `.>`.
    pub test_span: Span,
}

/// A trigger.
#[derive(Debug)]
pub struct Trigger {
    /// The node that fires it.
    pub origin: NodeId,
    /// The node that it asks.
    pub target: NodeId,
    /// The deepest of the tables of its scope and its two ends.
    pub table: TableId,
    /// The whole edge.
    pub span: Span,
}

/// A named expression.
#[derive(Debug)]
pub struct Let {
    /// Its name; `None` for an argument.
    pub name: Option<Arc<str>>,
    /// The instance in which it is written.
    pub scope: ScopeId,
    /// That scope's table.
    pub table: TableId,
    /// The handle of its path; 0 for an argument.
    pub handle: u64,
    /// What it stands for.
    pub body: ExprId,
    /// Its name in its declaration, or the argument.
    pub span: Span,
    /// What it stands for, as written.
    pub body_span: Span,
}

/// An `assert` or an `end`.
#[derive(Debug)]
pub struct Assertion {
    /// Its name, which other assertions may share.
    pub name: Arc<str>,
    /// The instance in which it is written.
    pub scope: ScopeId,
    /// That scope's table.
    pub table: TableId,
    /// The handle of its path. It is not among the graph's names.
    pub handle: u64,
    /// What is asserted, or what ends play.
    pub test: ExprId,
    /// Its string, without the quotes.
    pub message: Arc<str>,
    /// The whole statement.
    pub span: Span,
}

/// What is declared with subscripts under one name.
#[derive(Debug)]
pub struct Family {
    /// The instance that declares it.
    pub scope: ScopeId,
    /// Its name, without subscripts.
    pub name: Arc<str>,
    /// The handle of its path.
    pub handle: u64,
    /// The name of each member, such as `stock.iron`, in the order of the text.
    pub members: Arc<[Arc<str>]>,
}

/// A `moved` statement or a `was`: the state of one path now belongs to another.
#[derive(Debug)]
pub struct Move {
    /// The instance from which both paths are read.
    pub scope: ScopeId,
    /// The names of the old path.
    pub from: Arc<[Arc<str>]>,
    /// The names of the new path.
    pub to: Arc<[Arc<str>]>,
}

impl Graph {
    /// What the path with this handle stands for.
    pub fn named(&self, handle: u64) -> Option<Named> {
        self.names.get(&handle).copied()
    }

    /// The dotted path of `name` in `scope`, such as `b1.eat` or `towers.xp`.
    pub fn path(&self, scope: ScopeId, name: &str) -> String {
        self.show_path(scope, name).to_string()
    }

    /// The same, without allocating.
    pub(crate) fn show_path<'a>(&'a self, scope: ScopeId, name: &'a str) -> impl std::fmt::Display {
        std::fmt::from_fn(move |out| self.write_path(scope, name, out))
    }

    fn write_path(&self, scope: ScopeId, name: &str, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        if scope != ScopeId::TOP {
            self.write_path(self.scopes[scope].parent, &self.scopes[scope].name, out)?;
            out.write_str(".")?;
        }
        out.write_str(name)
    }

    /// The dotted path of a node.
    pub fn node_path(&self, node: NodeId) -> String {
        self.path(self.nodes[node].scope, &self.nodes[node].name)
    }

    /// `scope` and the instances around it, innermost first, without the top level.
    pub fn enclosing(&self, scope: ScopeId) -> impl Iterator<Item = ScopeId> {
        std::iter::successors(Some(scope), |&scope| Some(self.scopes[scope].parent))
            .take_while(|&scope| scope != ScopeId::TOP)
    }

    /// The deepest table that is, or encloses, both.
    pub fn common_table(&self, mut first: TableId, mut second: TableId) -> TableId {
        while first != second {
            let deeper = if first > second { &mut first } else { &mut second };
            *deeper = self.tables[*deeper].parent;
        }
        first
    }

    /// The table in which a path's node or `let` lies.
    pub fn table_of(&self, named: Named) -> TableId {
        match named {
            Named::Node(node) => self.nodes[node].table,
            Named::Let(id) => self.lets[id].table,
        }
    }

    /// Whether the flow is in its target's turn. Flows from a gate or converter never are.
    pub fn target_moves(&self, flow: &Flow) -> bool {
        !self.nodes[flow.target].pushes
            && !matches!(self.nodes[flow.origin].kind, Kind::Gate | Kind::Converter)
    }

    /// Whether the flow is in its origin's turn, or in the delivery of the converter that it leaves.
    pub fn origin_moves(&self, flow: &Flow) -> bool {
        let origin = &self.nodes[flow.origin];
        (origin.pushes || origin.kind == Kind::Converter) && !self.nodes[flow.target].instant
    }

    /// Whether the flow pays a converter, so that its rate is never cut to nothing.
    pub fn is_price(&self, flow: &Flow) -> bool {
        self.nodes[flow.target].kind == Kind::Converter && self.nodes[flow.origin].kind != Kind::Gate
    }

    /// Whether the flow's rate keeps its fraction: one end is a real pool, and the other is one too or holds nothing.
    pub fn is_real(&self, flow: &Flow) -> bool {
        let ends = [flow.origin, flow.target].map(|end| &self.nodes[end]);
        ends.iter().any(|end| end.is_real()) && ends.iter().all(|end| end.is_real() || !end.holds())
    }

    /// What an action's node does.
    #[inline]
    pub fn action_of(&self, node: NodeId) -> &Action {
        &self.actions[self.nodes[node].action.expect("the node is an action")]
    }

    /// The name that an expression is, if that stands for an instance.
    #[inline]
    pub fn instance_named(&self, expr: ExprId) -> Option<LocalId> {
        let Expr::Local(local) = self.exprs[expr] else { return None };
        self.locals[local].table.map(|_| local)
    }

    /// For each node, whether a flow has an end there, or an action may set or reset it.
    pub fn touched(&self) -> IdVec<NodeId, bool> {
        let mut touched = self.nodes.map(|_| false);
        let commands = self.actions.iter().flat_map(Action::commands);
        let by_actions = commands.flat_map(Command::paths).flat_map(Path::places).map(|place| place.node);
        by_actions
            .chain(self.flows.iter().flat_map(|flow| [flow.origin, flow.target]))
            .for_each(|node| touched[node] = true);
        touched
    }

    /// Whether a request can wait for the node: it is no choice, action with parameters or drain of a timer.
    pub fn can_be_asked(&self, node: NodeId) -> bool {
        let node = &self.nodes[node];
        node.kind != Kind::Choice
            && !node.name.is_empty()
            && node.action.is_none_or(|action| self.actions[action].parameters.is_empty())
    }

    /// For each node, whether it is not `passive` or some trigger points to it.
    pub fn could_ever_act(&self) -> IdVec<NodeId, bool> {
        let mut could = self.nodes.map(|node| node.when != When::Passive);
        for trigger in &self.triggers {
            could[trigger.target] = true;
        }
        could
    }

    /// Whether the flow takes a turn of its own, given [`Self::could_ever_act`].
    pub fn moves_itself(&self, flow: &Flow, could_act: &IdVec<NodeId, bool>) -> bool {
        let origin = self.nodes[flow.origin].kind;
        let one_end_only = matches!(origin, Kind::Gate | Kind::Converter) || self.nodes[flow.target].instant;
        let moved_by_an_end = (self.origin_moves(flow) && could_act[flow.origin])
            || (self.target_moves(flow) && could_act[flow.target]);
        (flow.interval > 1 || origin == Kind::Delay) && !one_end_only && !moved_by_an_end
    }
}

impl Node {
    /// Whether it is a pool, and not of instances.
    pub fn is_plain_pool(&self) -> bool {
        self.kind == Kind::Pool && self.instances.is_none()
    }

    /// Whether it is there only for totals: a pool that counts, or an action that stands in for another.
    #[inline]
    pub fn is_meter(&self) -> bool {
        self.name.is_empty() && self.kind != Kind::Drain
    }

    /// Whether it is a `real pool`.
    #[inline]
    pub fn is_real(&self) -> bool {
        self.real_min.is_some()
    }

    /// Whether it has an amount between steps.
    #[inline]
    pub fn holds(&self) -> bool {
        matches!(self.kind, Kind::Pool | Kind::Delay | Kind::Gate | Kind::Choice)
    }
}
