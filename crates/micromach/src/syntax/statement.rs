//! Statements other than nodes.

use super::parser::{Failed, Parsed, Parser};
use super::token::{MINUS, STAR, Token};
use super::{
    Argument, Assertion, Edge, EdgeKind, Flow, Instantiation, MAX_NESTING, Member, MemberKind, Modifiers,
    Move, Name, Op, Statement,
};
use crate::diagnostic::report;
use crate::graph::Span;
use crate::number::Binary;

impl Parser<'_, '_> {
    /// Fails if the braces do not match, or nest too deeply.
    pub(super) fn statements(&mut self) -> Parsed<()> {
        while self.token() != Token::End {
            let start = self.at;
            if self.statement().is_err() {
                self.recover(start);
                if self.token() == Token::OpenBrace {
                    self.open_definition(None);
                }
            }
            if let Some(&brace) = self.open_braces.get(MAX_NESTING) {
                let message = format!("definitions are nested more than the limit of {MAX_NESTING} levels");
                report!(self.report, NestingLimit, brace, message);
                return Err(Failed);
            }
        }
        let Some(&brace) = self.open_braces.last() else { return Ok(()) };
        if !self.previous().is_reported {
            report!(self.report, Unclosed, brace, "this `{` is never closed", "end the definition with `}`");
        }
        Err(Failed)
    }

    fn statement(&mut self) -> Parsed<()> {
        let next = self.ahead(1).token;
        match self.token() {
            Token::Name => return self.statement_after_name(),
            Token::Modify if !next.continues_edge() => self.push_sign(Statement::Modify),
            token if token.is_reserved() && next.continues_edge() && next != Token::Colon => {
                if token.starts_option() && !self.ahead(2).token.continues_edge() {
                    return Err(self.unexpected("a statement"));
                }
                self.edge()?;
            }
            token if token.starts_node() => self.node()?,
            Token::Assert => self.assertion(false)?,
            Token::Unit => self.unit()?,
            Token::Delete => {
                self.advance();
                let name = self.name("the name to delete")?;
                self.tree.statements.push(Statement::Delete(name));
            }
            Token::CloseBrace if self.open_braces.pop().is_some() => self.push_sign(Statement::Close),
            Token::OpenBrace => {
                self.unexpected("the name of a definition");
                self.open_definition(None);
            }
            _ => return Err(self.unexpected("a statement")),
        }
        Ok(())
    }

    fn push_sign(&mut self, statement: Statement) {
        self.advance();
        self.tree.statements.push(statement);
    }

    pub(super) fn push_member(&mut self, name: Name, kind: MemberKind) {
        self.tree.statements.push(Statement::Member(Member { name, kind }));
    }

    fn statement_after_name(&mut self) -> Parsed<()> {
        let next = self.ahead(1);
        if next.token.continues_edge() {
            return self.edge();
        }
        if self.soft_modifier().is_some() {
            return self.node();
        }
        if self.starts_move() {
            return self.move_statement();
        }
        if self.is_factor_without_sign() {
            return Err(self.unexpected("an operator"));
        }
        let word = match self.word_ahead(0) {
            keyword @ ("let" | "end") => keyword,
            word => self.misspelled_statement_word().unwrap_or(word),
        };
        match (word, next.token) {
            _ if self.token() != Token::Name => self.statement(),
            (_, Token::OpenBrace | Token::OpenBracket) => self.definition(),
            ("let", _) => self.let_statement(),
            ("end", _) => self.assertion(true),
            ("instant" | "random", token) if token.starts_node() => {
                self.lexemes[self.at].token = Token::Modifier(Self::modifier_named(word));
                self.node()
            }
            (_, Token::Name) if self.word_ahead(1) == "let" && self.ahead(3).token == Token::Equals => {
                self.edge()
            }
            (_, Token::Name) if !(next.starts_line && self.ahead(2).token.continues_edge()) => {
                self.instance()
            }
            (_, token) if token.is_reserved() && !next.starts_line && !token.starts_option() => {
                self.instance()
            }
            (_, Token::Equals) => {
                let help =
                    format!("write `let {word} = …` for a formula, or `pool {word} at …` for an amount");
                report!(self.report, Syntax, next.span, "`=` belongs in a `let`", help);
                Err(Failed)
            }
            _ => self.edge(),
        }
    }

    /// `moved a` declares an instance, unless a path's dot or `to` follows.
    fn starts_move(&self) -> bool {
        self.word_ahead(0) == "moved"
            && self.ahead(1).token == Token::Name
            && matches!(self.ahead(2).token, Token::To | Token::Joint)
    }

    fn move_statement(&mut self) -> Parsed<()> {
        self.advance();
        let from = self.path("the old path")?;
        self.expect(Token::To, "`to` and the new path")?;
        let to = self.path("the new path")?;
        self.tree.statements.push(Statement::Move(Move { from, to }));
        Ok(())
    }

    fn let_statement(&mut self) -> Parsed<()> {
        self.advance();
        let name = self.name("a name for the `let`")?;
        let body = self.expect(Token::Equals, "`=`").and_then(|_| self.expression(false));
        self.push_member(name, MemberKind::Let(body.as_ref().ok().copied()));
        body.map(drop)
    }

    fn unit(&mut self) -> Parsed<()> {
        self.advance();
        let name = self.name("a name for the unit")?;
        self.tree.statements.push(Statement::Unit(name));
        self.expect(Token::Colon, "`:` and a description in quotes")?;
        self.expect(Token::String, "a description in quotes").map(drop)
    }

    fn assertion(&mut self, is_end: bool) -> Parsed<()> {
        let start = self.advance().span;
        let name = self.name(if is_end { "a name for the `end`" } else { "a name for the assertion" })?;
        self.expect(Token::Colon, "`:` between the name and the test")?;
        let test = self.expression(false)?;
        let string = self.expect(Token::String, "a message in quotes")?;
        let (message, span) = (self.strings[string.value as usize].clone(), self.since(start));
        self.tree.statements.push(Statement::Assertion(Assertion { is_end, name, test, message, span }));
        Ok(())
    }

    fn instance(&mut self) -> Parsed<()> {
        let definition = self.name("the name of a definition")?;
        let name = self.name("a name for the instance")?;
        let arguments = self.arguments()?;
        self.push_member(name, MemberKind::Instance(Instantiation { definition, arguments }));
        Ok(())
    }

    /// The arguments in brackets, if there are any.
    pub(super) fn arguments(&mut self) -> Parsed<Vec<Argument>> {
        let mut arguments = Vec::new();
        if !self.take(Token::OpenBracket) || self.take(Token::CloseBracket) {
            return Ok(arguments);
        }
        loop {
            let is_bracketed = self.token() == Token::OpenBracket;
            let expression = self.expression(false)?;
            arguments.push(match *self.tree.ops(expression) {
                [(Op::Read(path), _)] if !is_bracketed => Argument::Path(path),
                _ => Argument::Formula(expression),
            });
            if !self.take(Token::Comma) {
                return self.expect(Token::CloseBracket, "`,` or `)`").map(|_| arguments);
            }
        }
    }

    fn definition(&mut self) -> Parsed<()> {
        let name = self.name("the name of a definition")?;
        let mut parameters = Vec::new();
        if self.take(Token::OpenBracket) && !self.take(Token::CloseBracket) {
            parameters.push(self.parameter()?);
            while self.take(Token::Comma) {
                parameters.push(self.parameter()?);
            }
            self.expect(Token::CloseBracket, "`,` or `)`")?;
        }
        if self.token() != Token::OpenBrace {
            return Err(self.expected("`{`"));
        }
        self.open_definition(Some(name));
        self.tree.statements.append(&mut parameters);
        Ok(())
    }

    fn open_definition(&mut self, name: Option<Name>) {
        self.open_braces.push(self.current().span);
        self.push_sign(Statement::Open(name));
    }

    fn parameter(&mut self) -> Parsed<Statement> {
        let mark = match self.token() {
            Token::Ref => None,
            Token::Modifier(mark) if Modifiers::INOUT.contains(mark) => Some(mark),
            _ => return Err(self.expected("`ref`, `in`, `out` or `inout` before a parameter's name")),
        };
        self.advance();
        let name = self.name("the parameter's name")?;
        Ok(mark.map_or(Statement::Member(Member { name, kind: MemberKind::Ref }), |mark| {
            Statement::Mark(name, mark)
        }))
    }

    fn edge(&mut self) -> Parsed<()> {
        let (start, mut label) = (self.current().span, None);
        if self.ahead(1).token == Token::Colon {
            label = Some(self.name("a label")?);
            self.advance();
        }
        let origin = self.path("the node where the edge starts")?;
        let kind = self.arrow()?;
        let target = self.path("the node where the edge ends")?;
        self.tree.statements.push(Statement::Edge(Edge {
            label,
            origin,
            target,
            kind,
            span: self.since(start),
        }));
        let next = self.current();
        if next.token.continues_edge() && next.token != Token::Colon && !next.starts_line {
            let help = "write each edge by itself: `a --> b  b --> c`";
            report!(self.report, Syntax, next.span, "edges cannot be chained", help);
            return Err(Failed);
        }
        Ok(())
    }

    fn arrow(&mut self) -> Parsed<EdgeKind> {
        let found = self.current();
        match (found.token, self.ahead(1).token, self.ahead(2).token) {
            (MINUS, sign @ (STAR | Token::Equals), Token::Arrow) => {
                let (kind, name, right) = match sign {
                    STAR => (EdgeKind::Trigger, "trigger", ".*.>"),
                    _ => (EdgeKind::Binding, "binding", ".=.>"),
                };
                self.at += 3;
                let message = format!("a {name} is written with dots");
                report!(self.report, Spelling, self.since(found.span), message, format!("write `{right}`"));
                Ok(kind)
            }
            (MINUS, ..) => self.flow().map(EdgeKind::Flow),
            (Token::Arrow, ..) => {
                if !found.is_reported {
                    let help = "write `-->`, or with a rate `-2->`";
                    report!(self.report, Spelling, found.span, "a flow starts with a `-` of its own", help);
                }
                Ok(EdgeKind::Flow(Flow { carry: false, rate: None, interval: 1, span: self.advance().span }))
            }
            (Token::Dot, sign @ (STAR | Token::Equals), Token::DotArrow) => {
                self.at += 3;
                Ok(if sign == STAR { EdgeKind::Trigger } else { EdgeKind::Binding })
            }
            (Token::Dot | Token::DotArrow, ..) => self.condition(),
            _ => Err(self.expected("an edge such as `-->`, `.*.>` or `.>0.>`")),
        }
    }

    fn condition(&mut self) -> Parsed<EdgeKind> {
        if !self.take(Token::Dot) {
            // The dot of `.>` opens the edge here, which leaves a comparison.
            let lexeme = &mut self.lexemes[self.at];
            (lexeme.token, lexeme.span.start) = (Token::Operator(Binary::Greater), lexeme.span.start + 1);
        }
        let test = self.expression(true)?;
        self.expect(Token::DotArrow, "`.>` to end the condition")?;
        Ok(EdgeKind::Condition(test))
    }

    fn flow(&mut self) -> Parsed<Flow> {
        self.advance();
        let (first, start) = (self.at, self.current().span);
        let needs_left_operand = matches!(
            self.ahead(1).token,
            Token::Operator(Binary::Add | Binary::Power) | Token::Percent | Token::And | Token::Or
        );
        let carry = self.word_ahead(0) == "carry" && !needs_left_operand;
        self.at += usize::from(carry);
        let has_rate = !matches!(self.token(), Token::Arrow | Token::Bar);
        let rate = if has_rate { Some(self.rate()?) } else { None };
        let interval = if self.take(Token::Bar) { self.interval()? } else { 1 };
        let span = if self.at == first { Span { end: start.start, ..start } } else { self.since(start) };
        if (self.token(), self.ahead(1).token) == (MINUS, Token::Arrow) {
            let help = "write `-->`, or with a rate `-2->`";
            report!(self.report, Spelling, self.current().span, "this arrow has one `-` too many", help);
            self.advance();
        }
        self.expect(Token::Arrow, "`->` to end the flow")?;
        Ok(Flow { carry, rate, interval, span })
    }

    fn interval(&mut self) -> Parsed<u64> {
        let found = self.current();
        let whole = (found.token == Token::Number).then(|| self.literal(found).as_whole()).flatten();
        if let Some(interval @ 1..) = whole {
            self.advance();
            return Ok(interval as u64);
        }
        let help = "`-2|3->` moves 2 in every third step";
        report!(self.report, BadInterval, found.span, "an interval must be a whole number above 0", help);
        Err(Failed)
    }
}
