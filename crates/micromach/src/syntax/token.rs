//! Words and signs.

use super::Modifiers;
use crate::graph::{Kind, Span};
use crate::number::Binary;

#[derive(Clone, Copy, Debug)]
pub(super) struct Lexeme {
    pub token: Token,
    /// A word's symbol, or a string's index. For `(`, `[` and `{`, the index of the token that closes it, or 0.
    pub value: u32,
    pub span: Span,
    pub starts_line: bool,
    /// The lexer has reported it, so the parser need not.
    pub is_reported: bool,
    /// It is the `>` of a `.>` whose dot opens a condition.
    pub has_lost_dot: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Token {
    Name,
    Number,
    String,
    // Reserved words.
    Kind(Kind),
    Modifier(Modifiers),
    Ref,
    Assert,
    Unit,
    Delete,
    Modify,
    Of,
    From,
    To,
    At,
    Add,
    Min,
    Max,
    True,
    False,
    Dice,
    Active,
    // Signs.
    Operator(Binary),
    And,
    Or,
    Not,
    Tilde,
    Percent,
    Bar,
    Equals,
    Colon,
    Comma,
    OpenBracket,
    CloseBracket,
    OpenSquare,
    CloseSquare,
    OpenBrace,
    CloseBrace,
    Arrow,
    /// The dot in a path.
    Joint,
    Dot,
    DotDot,
    DotArrow,
    Invalid,
    /// The end of the model, or of a probe.
    End,
}

pub(super) const MINUS: Token = Token::Operator(Binary::Subtract);
pub(super) const STAR: Token = Token::Operator(Binary::Multiply);
pub(super) const SLASH: Token = Token::Operator(Binary::Divide);

impl Token {
    /// A reserved word, or else [`Token::Name`].
    pub fn of_word(word: &str) -> Self {
        match word {
            "pool" => Self::Kind(Kind::Pool),
            "source" => Self::Kind(Kind::Source),
            "drain" => Self::Kind(Kind::Drain),
            "gate" => Self::Kind(Kind::Gate),
            "converter" => Self::Kind(Kind::Converter),
            "delay" => Self::Kind(Kind::Delay),
            "passive" => Self::Modifier(Modifiers::PASSIVE),
            "user" => Self::Modifier(Modifiers::USER),
            "auto" => Self::Modifier(Modifiers::AUTO),
            "start" => Self::Modifier(Modifiers::START),
            "pull" => Self::Modifier(Modifiers::PULL),
            "push" => Self::Modifier(Modifiers::PUSH),
            "any" => Self::Modifier(Modifiers::ANY),
            "all" => Self::Modifier(Modifiers::ALL),
            "in" => Self::Modifier(Modifiers::IN),
            "out" => Self::Modifier(Modifiers::OUT),
            "inout" => Self::Modifier(Modifiers::INOUT),
            "ref" => Self::Ref,
            "assert" => Self::Assert,
            "unit" => Self::Unit,
            "delete" => Self::Delete,
            "modify" => Self::Modify,
            "of" => Self::Of,
            "from" => Self::From,
            "to" => Self::To,
            "at" => Self::At,
            "add" => Self::Add,
            "min" => Self::Min,
            "max" => Self::Max,
            "true" => Self::True,
            "false" => Self::False,
            "dice" => Self::Dice,
            "active" => Self::Active,
            _ => Self::Name,
        }
    }

    /// The sign at the start of `text`, and its length.
    pub fn of_sign(text: &[u8]) -> Option<(Self, usize)> {
        Some(match text {
            [b'-', b'>', ..] => (Self::Arrow, 2),
            [b'.', b'.', ..] => (Self::DotDot, 2),
            [b'.', b'>', b'=', ..] => (Self::Dot, 1),
            [b'.', b'>', ..] => (Self::DotArrow, 2),
            [b'&', b'&', ..] => (Self::And, 2),
            [b'|', b'|', ..] => (Self::Or, 2),
            [b'<', b'=', ..] => (Self::Operator(Binary::LessOrEqual), 2),
            [b'>', b'=', ..] => (Self::Operator(Binary::GreaterOrEqual), 2),
            [b'=', b'=', ..] => (Self::Operator(Binary::Equal), 2),
            [b'!', b'=', ..] => (Self::Operator(Binary::NotEqual), 2),
            [b'<', ..] => (Self::Operator(Binary::Less), 1),
            [b'>', ..] => (Self::Operator(Binary::Greater), 1),
            [b'+', ..] => (Self::Operator(Binary::Add), 1),
            [b'^', ..] => (Self::Operator(Binary::Power), 1),
            [b'-', ..] => (MINUS, 1),
            [b'*', ..] => (STAR, 1),
            [b'/', ..] => (SLASH, 1),
            [b'!', ..] => (Self::Not, 1),
            [b'~', ..] => (Self::Tilde, 1),
            [b'%', ..] => (Self::Percent, 1),
            [b'|', ..] => (Self::Bar, 1),
            [b'=', ..] => (Self::Equals, 1),
            [b':', ..] => (Self::Colon, 1),
            [b',', ..] => (Self::Comma, 1),
            [b'.', ..] => (Self::Dot, 1),
            [b'(', ..] => (Self::OpenBracket, 1),
            [b')', ..] => (Self::CloseBracket, 1),
            [b'[', ..] => (Self::OpenSquare, 1),
            [b']', ..] => (Self::CloseSquare, 1),
            [b'{', ..] => (Self::OpenBrace, 1),
            [b'}', ..] => (Self::CloseBrace, 1),
            _ => return None,
        })
    }

    pub fn is_reserved(self) -> bool {
        self.starts_declaration()
            || self.starts_option()
            || matches!(self, Self::True | Self::False | Self::Dice | Self::Active)
    }

    pub fn is_word(self) -> bool {
        self == Self::Name || self.is_reserved()
    }

    pub fn starts_node(self) -> bool {
        matches!(self, Self::Kind(_) | Self::Modifier(_) | Self::Ref)
    }

    pub fn starts_declaration(self) -> bool {
        self.starts_node() || matches!(self, Self::Assert | Self::Unit | Self::Delete | Self::Modify)
    }

    pub fn starts_option(self) -> bool {
        matches!(self, Self::Of | Self::From | Self::To | Self::At | Self::Add | Self::Min | Self::Max)
    }

    /// Whether it can follow the first name of an edge.
    pub fn continues_edge(self) -> bool {
        matches!(self, MINUS | Self::Arrow | Self::Dot | Self::DotArrow | Self::Joint | Self::Colon)
    }
}
