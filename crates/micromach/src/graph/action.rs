//! Actions: commands that run in order, and all take effect or none.
//!
//! Loops over tables are written out, and so are functions and families. Blocks and `do`s nest no more than
//! 256 levels together, so a walk over them may recurse.

use std::sync::Arc;

use super::{ExprId, LocalId, NodeId, Span, TableId};

/// What an action does. Its node has its name, its `when`, its conditions and its triggers.
#[derive(Debug)]
pub struct Action {
    /// Its node.
    pub node: NodeId,
    /// Names the row in which it runs. Its expressions are evaluated there.
    pub this: LocalId,
    /// What a firing or a `do` must give it.
    pub parameters: Vec<Parameter>,
    /// An `auto` action is asked in the steps whose number this divides.
    pub every: u64,
    /// Its commands.
    pub body: Vec<Command>,
}

/// A name for a number or an instance, within an action or an expression.
#[derive(Debug)]
pub struct Local {
    /// As it is written.
    pub name: Arc<str>,
    /// The table of the instance that it names. Its number is then the index of that row.
    pub table: Option<TableId>,
}

/// A parameter of an action.
#[derive(Debug)]
pub struct Parameter {
    /// What holds the argument.
    pub local: LocalId,
    /// What the argument may be.
    pub domain: Domain,
}

/// What an argument may be.
#[derive(Debug)]
pub enum Domain {
    /// A whole number from the first to the second.
    Whole(i64, i64),
    /// An instance of this pool.
    Instance(Place),
}

/// A node in one row.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Place {
    /// The node.
    pub node: NodeId,
    /// Names a row that is, or lies in, the node's.
    pub within: LocalId,
}

/// A path in a command.
#[derive(Debug)]
pub enum Path {
    /// It always leads to the same node.
    Fixed(Place),
    /// A subscript is a choice, or a word in its row.
    Chosen {
        /// A whole number that is an index into `members`.
        index: ExprId,
        /// `None` where the family has no such member, which refuses the command.
        members: Arc<[Option<Place>]>,
    },
}

/// One command, with where it is written.
#[derive(Debug)]
pub struct Command {
    /// What it does.
    pub kind: CommandKind,
    /// The command without its blocks.
    pub span: Span,
}

/// What a command does.
#[derive(Debug)]
#[allow(missing_docs, reason = "each is the command of that name, and its fields are its parts")]
pub enum CommandKind {
    /// The message is an index into the graph's `messages`.
    Require {
        test: ExprId,
        message: Option<u32>,
    },
    /// An end is a pool or delay, or `None` for a source or drain. `all`, `x%` and a missing left operand are spelled out.
    Flow {
        origin: Option<Path>,
        target: Option<Path>,
        rate: ExprId,
        is_any: bool,
        label: Option<LocalId>,
    },
    Let {
        local: LocalId,
        value: ExprId,
    },
    If {
        test: ExprId,
        then: Vec<Command>,
        otherwise: Vec<Command>,
    },
    Try {
        first: Vec<Command>,
        second: Vec<Command>,
    },
    /// For a choice, the value is the place of a row, or -1 for a word that is no key.
    Set {
        target: Path,
        value: ExprId,
    },
    /// A declared instance or a family stands for all its nodes, but for those inside its instance pools.
    Reset {
        nodes: Vec<Path>,
    },
    New {
        local: LocalId,
        pool: Place,
    },
    Remove {
        local: LocalId,
    },
    /// The filter is a constant 1 if none is written.
    For {
        local: LocalId,
        pool: Place,
        filter: ExprId,
        body: Vec<Command>,
    },
    Pick {
        local: LocalId,
        pool: Place,
        filter: ExprId,
        by: Option<ExprId>,
        then: Vec<Command>,
        otherwise: Vec<Command>,
    },
    /// An argument that is an instance is an [`super::Expr::Local`]. There is one for each parameter.
    Do {
        action: Path,
        arguments: Vec<ExprId>,
    },
}

impl Path {
    /// Each place that it may lead to.
    pub fn places(&self) -> impl Iterator<Item = Place> {
        let (fixed, members) = match self {
            Self::Fixed(place) => (Some(*place), &[][..]),
            Self::Chosen { members, .. } => (None, &members[..]),
        };
        fixed.into_iter().chain(members.iter().flatten().copied())
    }
}

impl Command {
    /// The paths that it has outside its expressions.
    pub fn paths(&self) -> impl Iterator<Item = &Path> {
        let (single, many) = match &self.kind {
            CommandKind::Flow { origin, target, .. } => ([origin.as_ref(), target.as_ref()], &[][..]),
            CommandKind::Set { target: path, .. } | CommandKind::Do { action: path, .. } => {
                ([Some(path), None], &[][..])
            }
            CommandKind::Reset { nodes } => ([None; 2], &nodes[..]),
            _ => ([None; 2], &[][..]),
        };
        single.into_iter().flatten().chain(many)
    }

    /// The instance pool that it adds to or goes over.
    pub fn pool(&self) -> Option<Place> {
        match self.kind {
            CommandKind::New { pool, .. }
            | CommandKind::For { pool, .. }
            | CommandKind::Pick { pool, .. } => Some(pool),
            _ => None,
        }
    }

    /// Its own expressions, with those of its subscripts.
    pub fn exprs(&self) -> impl Iterator<Item = ExprId> {
        let (single, many) = match self.kind {
            CommandKind::Require { test: expr, .. }
            | CommandKind::Flow { rate: expr, .. }
            | CommandKind::Let { value: expr, .. }
            | CommandKind::If { test: expr, .. }
            | CommandKind::Set { value: expr, .. }
            | CommandKind::For { filter: expr, .. } => ([Some(expr), None], &[][..]),
            CommandKind::Pick { filter, by, .. } => ([Some(filter), by], &[][..]),
            CommandKind::Do { ref arguments, .. } => ([None; 2], &arguments[..]),
            _ => ([None; 2], &[][..]),
        };
        let subscripts = self
            .paths()
            .filter_map(|path| if let Path::Chosen { index, .. } = path { Some(*index) } else { None });
        single.into_iter().flatten().chain(many.iter().copied()).chain(subscripts)
    }

    /// The blocks inside it.
    pub fn blocks(&self) -> [&[Command]; 2] {
        match &self.kind {
            CommandKind::If { then: first, otherwise: second, .. }
            | CommandKind::Pick { then: first, otherwise: second, .. }
            | CommandKind::Try { first, second } => [first, second],
            CommandKind::For { body, .. } => [body, &[]],
            _ => [&[], &[]],
        }
    }
}

impl Action {
    /// All its commands in the order written, with those inside blocks.
    pub fn commands(&self) -> impl Iterator<Item = &Command> {
        let mut waiting: Vec<_> = self.body.iter().rev().collect();
        std::iter::from_fn(move || {
            let command = waiting.pop()?;
            waiting.extend(command.blocks().into_iter().flatten().rev());
            Some(command)
        })
    }

    /// How many those are. It does not allocate.
    pub(crate) fn command_count(&self) -> usize {
        fn count(block: &[Command]) -> usize {
            block.iter().map(|command| 1 + command.blocks().into_iter().map(count).sum::<usize>()).sum()
        }
        count(&self.body)
    }
}
