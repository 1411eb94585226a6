//! Loops, as statements, commands, folds and parameters have them.

use super::parser::{Parsed, Parser};
use super::token::{Lexeme, Token};
use super::{Loop, Modifiers, Name, NodeKind, Op, Range, Statement};

pub(super) const IN: Token = Token::Modifier(Modifiers::IN);

impl Parser<'_, '_> {
    /// `for x in pool y` declares an instance and a pool.
    pub(super) fn starts_loop(&self) -> bool {
        let is_soft = matches!(self.word_ahead(3), "instant" | "random");
        let starts_node = self.ahead(3).token.starts_node() || (is_soft && self.ahead(4).token.starts_node());
        self.ahead(1).token.is_word() && self.ahead(2).token == IN && !starts_node
    }

    pub(super) fn loop_statement(&mut self) -> Parsed<()> {
        let start = self.at;
        self.open(NodeKind::For);
        self.advance();
        match self.loop_heading().and_then(|each| Ok((each, self.open_block()?))) {
            Ok((each, brace)) => {
                self.open_braces.push(brace.span);
                self.outermost_loop.get_or_insert(self.open_braces.len());
                self.tree.statements.push(Statement::For(Box::new(each)));
            }
            Err(_) => self.recover_past_block(start),
        }
        Ok(())
    }

    /// Takes a `{`.
    pub(super) fn open_block(&mut self) -> Parsed<Lexeme> {
        if self.token() != Token::OpenBrace {
            return Err(self.expected("`{`"));
        }
        self.open(NodeKind::Block);
        Ok(self.advance())
    }

    pub(super) fn loop_heading(&mut self) -> Parsed<Loop> {
        self.open(NodeKind::Loop);
        let each = self.unfiltered_loop()?;
        let filter = self.take_word("if").then(|| self.expression(false)).transpose()?;
        self.close();
        Ok(Loop { filter, ..each })
    }

    pub(super) fn unfiltered_loop(&mut self) -> Parsed<Loop> {
        let (name, first) = (self.name_and_in()?, self.bound()?);
        let range = match self.tree.ops(first) {
            [(Op::Read(_), _)] if self.token() != Token::DotDot => Range::Over(first),
            _ => {
                self.expect(Token::DotDot, "`..` and the last number")?;
                Range::Between(first, self.bound()?)
            }
        };
        Ok(Loop { name, range, filter: None })
    }

    pub(super) fn name_and_in(&mut self) -> Parsed<Name> {
        let name = self.plain_name("a name")?;
        self.expect(IN, "`in` and what the name ranges over").map(|_| name)
    }
}
