//! Paths, declared names and their subscripts.

use smallvec::SmallVec;

use super::parser::{Parsed, Parser};
use super::token::{MINUS, Token};
use super::{Name, NodeKind, Op, Path, Subscript, Symbol};

impl Parser<'_, '_> {
    pub(super) fn path(&mut self, description: &str) -> Parsed<Path> {
        self.phrase(NodeKind::Path, |parser| parser.path_at(description, false))
    }

    /// A path after which a dot may open a condition.
    pub(super) fn origin(&mut self, description: &str) -> Parsed<Path> {
        self.phrase(NodeKind::Path, |parser| parser.path_at(description, true))
    }

    fn path_at(&mut self, description: &str, is_origin: bool) -> Parsed<Path> {
        let (mut names, mut name) = (SmallVec::<[Name; 4]>::new(), self.name(description)?);
        loop {
            let mut subscripts = Vec::new();
            while self.starts_subscript(0) {
                subscripts.push(self.subscript()?);
            }
            names.push(self.tree.with_subscripts(name, subscripts));
            if !self.starts_member() || (is_origin && self.opens_condition()) {
                return Ok(self.tree.path_of(&names));
            }
            name = self.member_name();
        }
    }

    /// A name that is being declared. A member of a family may also be written with dots.
    pub(super) fn declared_name(&mut self, description: &str) -> Parsed<Name> {
        self.open(NodeKind::Name);
        let (name, mut subscripts) = (self.name(description)?, Vec::new());
        loop {
            if self.starts_subscript(0) {
                subscripts.push(self.subscript()?);
            } else if self.starts_member() {
                let Name { symbol, span, .. } = self.member_name();
                let expression = self.tree.expression_of(Op::Word(symbol), span);
                subscripts.push(Subscript { expression, span, is_dotted: true });
            } else {
                self.close();
                return Ok(self.tree.with_subscripts(name, subscripts));
            }
        }
    }

    pub(super) fn starts_subscript(&self, count: usize) -> bool {
        self.ahead(count).token == Token::OpenSquare && self.touches_previous(count)
    }

    /// How far ahead the first token lies that follows the name `count` ahead and its subscripts.
    pub(super) fn after_name(&self, mut count: usize) -> usize {
        while self.starts_subscript(count + 1) && self.ahead(count + 1).value != 0 {
            count = self.ahead(count + 1).value as usize - self.at;
        }
        count + 1
    }

    /// A column or a key may be a reserved word.
    fn starts_member(&self) -> bool {
        let is_joined =
            || self.touches_previous(0) && self.touches_previous(1) && self.ahead(1).token.is_word();
        self.token() == Token::Joint || (self.token() == Token::Dot && is_joined())
    }

    /// Whether the word after this dot starts a test, as in `a.active.> b`.
    fn opens_condition(&self) -> bool {
        let (next, third) = (self.ahead(2).token, self.ahead(3).token);
        match self.ahead(1).token {
            Token::Min | Token::Max => next == Token::OpenBracket,
            Token::Active | Token::True | Token::False => {
                next != Token::Dot && (next, third) != (MINUS, Token::Arrow)
            }
            _ => false,
        }
    }

    fn member_name(&mut self) -> Name {
        self.advance();
        let word = self.advance();
        Name::new(Symbol(word.value), word.span)
    }

    fn subscript(&mut self) -> Parsed<Subscript> {
        self.open(NodeKind::Subscript);
        let start = self.advance().span;
        let expression = self.nested(|parser| parser.expression(false))?;
        self.expect(Token::CloseSquare, "`]`")?;
        self.close();
        Ok(Subscript { expression, span: self.since(start), is_dotted: false })
    }
}
