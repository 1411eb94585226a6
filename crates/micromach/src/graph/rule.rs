//! The rules of a persona, which a tool has had compiled beside a model. They are no part of what the model does.

use std::cmp::Ordering;

use super::{ExprId, LocalId, NodeId, Span};

/// One line of a persona.
#[derive(Debug)]
pub struct Rule {
    /// Its `when`, if that is the same for all that it may press. Neighbours with the same words share one.
    pub when: Option<ExprId>,
    /// Whether it is `activate`, and not `fire`.
    pub is_activation: bool,
    /// Whether it has `max`.
    pub is_max: bool,
    /// How the best key compares with the others: `Less` for `least`, and `Greater` for `greatest`.
    pub best: Option<Ordering>,
    /// Whether it has a random operand.
    pub draws: bool,
    /// One for each member of the families that it names, in the order of the model.
    pub clauses: Vec<Clause>,
    /// The whole line.
    pub span: Span,
}

/// A rule, for one `user` node. Its expressions are evaluated in the row that `this` names.
#[derive(Debug)]
pub struct Clause {
    /// The node.
    pub node: NodeId,
    /// One of `names`.
    pub this: LocalId,
    /// What must be named before an expression is evaluated.
    pub names: Vec<Naming>,
    /// One for each parameter: the number that is given, or `None` if the persona chooses.
    pub arguments: Vec<Option<ExprId>>,
    /// The rule's `when`, unless the rule has it.
    pub when: Option<ExprId>,
    /// Its `if`, and for each subscript that is not constant, whether that is this member's.
    pub filters: Vec<ExprId>,
    /// How often to fire.
    pub times: Option<ExprId>,
    /// What follows `least` or `greatest`.
    pub key: Option<ExprId>,
}

/// A local name for an argument, or for an instance that is or encloses an argument's or the node's.
#[derive(Clone, Copy, Debug)]
pub struct Naming {
    /// Its table tells which of those instances it names.
    pub local: LocalId,
    /// The place of the argument; `None` for the node.
    pub parameter: Option<usize>,
    /// The number that the instance must have, as in `towers[2]`.
    pub number: Option<u64>,
}

impl Clause {
    /// All its expressions.
    pub fn exprs(&self) -> impl Iterator<Item = ExprId> {
        let single = [self.when, self.times, self.key];
        self.arguments.iter().copied().chain(single).flatten().chain(self.filters.iter().copied())
    }
}
