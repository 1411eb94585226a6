//! What the pieces of the lossless tree are.

/// What a phrase is. Each lists its children; signs and keywords are tokens of the phrase itself.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum NodeKind {
    /// A whole file: its statements.
    Root,

    /// A pool, an action, a `ref` or any other node: `Modifiers`, `Name` and each `Option`. An action has
    /// `Parameters`, an `Option` for `every`, and a `Block`.
    Node,
    /// `Modifiers`, `Name`, a function's `Parameters`, and `Expression`.
    Let,
    /// `Name`.
    Table,
    /// It has no children.
    Use,
    /// `Name`.
    Unit,
    /// An `assert` or an `end`: `Name` and `Expression`.
    Assertion,
    /// The `Mention` of its definition, `Name` and `Arguments`.
    Instance,
    /// `Name`, `Parameters` and `Block`.
    Definition,
    /// `Loop` and `Block`.
    For,
    /// A `Name` if it has one, `Origin`, `Arrow` and `Target`.
    Edge,
    /// `Name`.
    Delete,
    /// The old `Path` and the new.
    Moved,
    /// It has no children.
    Modify,
    /// A line of an action, with its blocks. A flow has the children of an `Edge`, and `else if` is a `Command`.
    Command,

    /// Statements or commands, with their braces.
    Block,
    /// The words before a node's kind, or before `let`.
    Modifiers,
    /// A name that is declared, or that follows `delete` or `was`: each `Subscript`.
    Name,
    /// A lone name that stands for a definition, a unit, a table or a function.
    Mention,
    /// A word such as `at`, and its value. After `of`, `from` or `to` that is each `Mention`, and `Arguments`.
    Option,
    /// In brackets: a function's `Name`s, a definition's `Parameter`s, or an action's `Loop`s.
    Parameters,
    /// `ref`, `in`, `out` or `inout`, and a `Name`.
    Parameter,
    /// In brackets: each `Expression` that is given to a definition or an action.
    Arguments,
    /// `Name`, an `Expression` for what it ranges over or for each end of its range, and one for its filter.
    Loop,
    /// Where an edge starts: a `Path`, or in a command the word `source`.
    Origin,
    /// Where it ends: a `Path`, or in a command the word `drain`.
    Target,
    /// All between origin and target: a `Label`, unless it is a plain `-->`, a trigger or a binding.
    Arrow,
    /// A flow's `carry`, rate and interval, or a condition's test: each `Expression`.
    Label,
    /// Names with dots between them: each `Subscript`.
    Path,
    /// In square brackets: `Expression`.
    Subscript,
    /// Operators and numbers, with each `Path`, `Brackets`, `Call`, `Fold` and `List` among them.
    Expression,
    /// A part of an expression in round brackets. It has the children of an `Expression`.
    Brackets,
    /// The `Mention` of a function, and then its arguments, as the children of an `Expression`.
    Call,
    /// `sum(loop : body)` or one of its kin: `Mention`, `Loop` and `Expression`.
    Fold,
    /// `[a, b][index]`. It has the children of an `Expression`.
    List,
    /// Text that did not parse.
    Error,
}

impl NodeKind {
    /// Whether it is a statement or a command.
    pub fn is_statement(self) -> bool {
        (Self::Node as u8..=Self::Command as u8).contains(&(self as u8))
    }
}

/// What a piece of text is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum TokenKind {
    /// Spaces, tabs and line ends.
    Space,
    /// From `//` up to the line's end.
    LineComment,
    /// From `/*` to `*/`, or to the file's end.
    BlockComment,
    /// A word that names something.
    Name,
    /// A word of the language. Some, such as `let`, are names in other places.
    Keyword,
    /// A number without a sign.
    Number,
    /// A string with its quotes.
    String,
    /// An operator, a bracket, or a part of an arrow: `-->` is `-` and `->`.
    Sign,
    /// A character that has no meaning.
    Invalid,
    /// The whole text of a table.
    Table,
}

impl TokenKind {
    /// Whether it is a comment.
    pub fn is_comment(self) -> bool {
        matches!(self, Self::LineComment | Self::BlockComment)
    }

    /// Whether it is space or a comment.
    pub fn is_trivia(self) -> bool {
        self == Self::Space || self.is_comment()
    }
}
