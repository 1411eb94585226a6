//! Statements other than nodes.

use super::loops::IN;
use super::parser::{Failed, Parsed, Parser};
use super::token::{MINUS, STAR, Token};
use super::{
    Argument, Assertion, Edge, EdgeKind, Flow, Function, Instantiation, Interval, MAX_NESTING, Member,
    MemberKind, Modifiers, Move, Name, NodeKind, Op, Statement,
};
use crate::diagnostic::{Advice, report};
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
            self.close_statement();
            if let Some(&brace) = self.open_braces.get(MAX_NESTING) {
                let message =
                    format!("definitions and loops are nested more than the limit of {MAX_NESTING} levels");
                report!(self.report, NestingLimit, brace, message);
                self.open_error();
                return Err(Failed);
            }
        }
        let Some(&brace) = self.open_braces.last() else { return Ok(()) };
        if !self.previous().is_reported {
            self.report_unclosed(brace);
        }
        Err(Failed)
    }

    pub(super) fn report_unclosed(&mut self, brace: Span) {
        report!(self.report, Unclosed, brace, "this `{` is never closed", "end it with `}`");
    }

    fn statement(&mut self) -> Parsed<()> {
        let next = self.ahead(1).token;
        match self.token() {
            Token::Name => return self.statement_after_name(),
            Token::Modify if !next.continues_edge() => {
                self.open(NodeKind::Modify);
                self.refuse_in_loop("`modify`")?;
                self.push_sign(Statement::Modify);
            }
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
                self.open(NodeKind::Delete);
                self.refuse_in_loop("`delete`")?;
                self.advance();
                let name = self.declared_name("the name to delete")?;
                self.tree.statements.push(Statement::Delete(name));
            }
            Token::CloseBrace if self.open_braces.pop().is_some() => {
                self.outermost_loop.take_if(|open| *open > self.open_braces.len());
                self.push_sign(Statement::Close);
                self.close();
            }
            Token::OpenBrace => {
                self.unexpected("the name of a definition");
                self.open_definition(None);
            }
            _ => return Err(self.unexpected("a statement")),
        }
        Ok(())
    }

    fn refuse_in_loop(&mut self, what: &str) -> Parsed<()> {
        if self.outermost_loop.is_none() {
            return Ok(());
        }
        let message = format!("{what} cannot stand in a `for`");
        report!(self.report, Misplaced, self.current().span, message, "move it out of the loop");
        Err(Failed)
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
        if next.token.continues_edge() || self.starts_subscript(1) {
            return self.edge();
        }
        if self.soft_modifier().is_some() || self.starts_soft_kind() {
            return self.node();
        }
        match self.word_ahead(0) {
            "for" if self.starts_loop() => return self.loop_statement(),
            "use" if next.token == Token::String => {
                self.open(NodeKind::Use);
                return self.file_name().map(drop);
            }
            "table" if self.ahead(2).token == Token::Equals => return self.table(),
            _ => {}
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
            ("let", _) => {
                self.open(NodeKind::Let);
                self.let_statement(Modifiers::empty())
            }
            ("end", _) => self.assertion(true),
            ("instant" | "random", token) if token.starts_node() => {
                self.lexemes[self.at].token = Token::Modifier(Self::modifier_named(word));
                self.node()
            }
            (_, Token::Name) if self.word_ahead(1) == "let" && self.ahead(3).token == Token::Equals => {
                self.edge()
            }
            (_, Token::Name)
                if !(next.starts_line && self.ahead(self.after_name(1)).token.continues_edge()) =>
            {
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

    /// Whether `timer`, `choice` or `action` starts a node here. Otherwise it is the name of a definition.
    fn starts_soft_kind(&mut self) -> bool {
        let after = self.after_name(1);
        let [next, second, third] = [0, 1, 2].map(|count| self.ahead(after + count).token);
        match (self.word_ahead(0), self.word_ahead(after)) {
            _ if !self.ahead(1).token.is_word() => false,
            ("timer", "was") => !self.may_be_definition(),
            ("timer" | "choice", _) => next.starts_option(),
            ("real", _) => self.word_ahead(1) == "timer" && !self.may_be_definition(),
            ("action", "every") => {
                second == Token::Number || third == Token::OpenBrace || !self.may_be_definition()
            }
            ("action", _) if next == Token::OpenBracket => {
                let closing = (self.ahead(after).value as usize).saturating_sub(self.at);
                (second.is_word() && third == IN) || self.ahead(closing + 1).token == Token::OpenBrace
            }
            ("action", _) => next == Token::OpenBrace,
            _ => false,
        }
    }

    /// The string at the end of a `use` or a `table`. The lexer has put a used file's tokens after it.
    fn file_name(&mut self) -> Parsed<MemberKind> {
        if !self.open_braces.is_empty() {
            let message = "`use` and `table` stand only at the top level, outside any `for`";
            report!(self.report, Misplaced, self.current().span, message);
            return Err(Failed);
        }
        self.advance();
        let string = self.expect(Token::String, "the name of a file in quotes")?;
        Ok(MemberKind::Table(self.strings[string.value as usize].clone(), string.span))
    }

    fn table(&mut self) -> Parsed<()> {
        self.open(NodeKind::Table);
        self.advance();
        let (name, file) = (self.plain_name("a name for the table")?, self.file_name()?);
        self.push_member(name, file);
        Ok(())
    }

    /// `moved a` declares an instance, unless a path's dot or `to` follows.
    fn starts_move(&self) -> bool {
        self.word_ahead(0) == "moved"
            && self.ahead(1).token == Token::Name
            && matches!(self.ahead(self.after_name(1)).token, Token::To | Token::Joint | Token::Dot)
    }

    fn move_statement(&mut self) -> Parsed<()> {
        self.open(NodeKind::Moved);
        self.refuse_in_loop("`moved`")?;
        self.advance();
        let from = self.path("the old path")?;
        self.expect(Token::To, "`to` and the new path")?;
        let to = self.path("the new path")?;
        self.tree.statements.push(Statement::Move(Move { from, to }));
        Ok(())
    }

    pub(super) fn let_statement(&mut self, marks: Modifiers) -> Parsed<()> {
        self.advance();
        let name = self.declared_name("a name for the `let`")?;
        let mut parameters = Vec::new();
        if self.tree.subscripts(name).is_empty() && self.token() == Token::OpenBracket {
            self.open(NodeKind::Parameters);
            self.advance();
            parameters.push(self.plain_name("the name of a parameter")?);
            while self.take(Token::Comma) {
                parameters.push(self.plain_name("the name of a parameter")?);
            }
            self.expect(Token::CloseBracket, "`,` or `)`")?;
            self.close();
        }
        let parsed = self.expect(Token::Equals, "`=`").and_then(|_| self.expression(false));
        let body = parsed.as_ref().ok().copied();
        self.push_member(
            name,
            match parameters.is_empty() {
                true => MemberKind::Let(body, marks),
                false => MemberKind::Function(Box::new(Function { parameters, body })),
            },
        );
        parsed.map(drop)
    }

    fn unit(&mut self) -> Parsed<()> {
        self.open(NodeKind::Unit);
        self.refuse_in_loop("a unit")?;
        self.advance();
        let name = self.plain_name("a name for the unit")?;
        self.tree.statements.push(Statement::Unit(name));
        self.expect(Token::Colon, "`:` and a description in quotes")?;
        self.expect(Token::String, "a description in quotes").map(drop)
    }

    fn assertion(&mut self, is_end: bool) -> Parsed<()> {
        self.open(NodeKind::Assertion);
        let start = self.advance().span;
        let name =
            self.declared_name(if is_end { "a name for the `end`" } else { "a name for the assertion" })?;
        self.expect(Token::Colon, "`:` between the name and the test")?;
        let test = self.expression(false)?;
        let string = self.expect(Token::String, "a message in quotes")?;
        let (message, span) = (self.strings[string.value as usize].clone(), self.since(start));
        self.tree.statements.push(Statement::Assertion(Assertion { is_end, name, test, message, span }));
        Ok(())
    }

    fn instance(&mut self) -> Parsed<()> {
        self.open(NodeKind::Instance);
        let definition = self.mention("the name of a definition")?;
        let name = self.declared_name("a name for the instance")?;
        let arguments = self.arguments()?;
        self.push_member(name, MemberKind::Instance(Instantiation { definition, arguments }));
        Ok(())
    }

    /// The arguments in brackets, if there are any.
    pub(super) fn arguments(&mut self) -> Parsed<Vec<Argument>> {
        let mut arguments = Vec::new();
        self.list(NodeKind::Arguments, |parser| {
            let is_bracketed = parser.token() == Token::OpenBracket;
            let expression = parser.expression(false)?;
            let is_path = !is_bracketed && matches!(parser.tree.ops(expression), [(Op::Read(_), _)]);
            arguments.push(Argument { expression, is_path });
            Ok(())
        })?;
        Ok(arguments)
    }

    /// Items with commas between them, in brackets that may be empty or left out.
    pub(super) fn list(
        &mut self,
        kind: NodeKind,
        mut item: impl FnMut(&mut Self) -> Parsed<()>,
    ) -> Parsed<()> {
        self.open(kind);
        if self.take(Token::OpenBracket) && !self.take(Token::CloseBracket) {
            item(self)?;
            while self.take(Token::Comma) {
                item(self)?;
            }
            self.expect(Token::CloseBracket, "`,` or `)`")?;
        }
        self.close();
        Ok(())
    }

    fn definition(&mut self) -> Parsed<()> {
        self.open(NodeKind::Definition);
        self.refuse_in_loop("a definition")?;
        let name = self.plain_name("the name of a definition")?;
        let mut parameters = Vec::new();
        self.list(NodeKind::Parameters, |parser| {
            parser.phrase(NodeKind::Parameter, Self::parameter).map(|parameter| parameters.push(parameter))
        })?;
        if self.token() != Token::OpenBrace {
            return Err(self.expected("`{`"));
        }
        self.open_definition(Some(name));
        self.tree.statements.append(&mut parameters);
        Ok(())
    }

    fn open_definition(&mut self, name: Option<Name>) {
        if self.outermost_loop.is_some() {
            return self.skip_block();
        }
        self.open(NodeKind::Block);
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
        let name = self.declared_name("the parameter's name")?;
        Ok(mark.map_or(Statement::Member(Member { name, kind: MemberKind::Ref }), |mark| {
            Statement::Mark(name, mark)
        }))
    }

    fn edge(&mut self) -> Parsed<()> {
        self.open(NodeKind::Edge);
        let (start, mut label) = (self.current().span, None);
        let mut after = self.after_name(0);
        while self.ahead(after).token == Token::Joint {
            after = self.after_name(after + 1);
        }
        if self.ahead(after).token == Token::Colon {
            label = Some(self.declared_name("a label")?);
            self.expect(Token::Colon, "`:`")?;
        }
        let origin =
            self.phrase(NodeKind::Origin, |parser| parser.origin("the node where the edge starts"))?;
        let kind = self.arrow()?;
        let target = self.phrase(NodeKind::Target, |parser| parser.path("the node where the edge ends"))?;
        self.tree.statements.push(Statement::Edge(Edge {
            label,
            origin,
            target,
            kind,
            is_in_loop: self.outermost_loop.is_some(),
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

    pub(super) fn arrow(&mut self) -> Parsed<EdgeKind> {
        self.phrase(NodeKind::Arrow, Self::edge_kind)
    }

    fn edge_kind(&mut self) -> Parsed<EdgeKind> {
        let found = self.current();
        match (found.token, self.ahead(1).token, self.ahead(2).token) {
            (MINUS, sign @ (STAR | Token::Equals), Token::Arrow) => {
                let (kind, name, right) = match sign {
                    STAR => (EdgeKind::Trigger, "trigger", ".*.>"),
                    _ => (EdgeKind::Binding, "binding", ".=.>"),
                };
                self.at += 3;
                let message = format!("a {name} is written with dots");
                let span = self.since(found.span);
                report!(self.report, Spelling, span, message, Advice::write(span, right));
                Ok(kind)
            }
            (MINUS, ..) => self.flow().map(EdgeKind::Flow),
            (Token::Arrow, ..) => {
                if !found.is_reported {
                    let help = Advice::replacing("write `-->`, or with a rate `-2->`", found.span, "-->");
                    report!(self.report, Spelling, found.span, "a flow starts with a `-` of its own", help);
                }
                let (interval, span) = (Interval::Whole(1), self.advance().span);
                Ok(EdgeKind::Flow(Flow { carry: false, rate: None, is_share: false, interval, span }))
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
            lexeme.has_lost_dot = true;
        }
        let test = self.phrase(NodeKind::Label, |parser| parser.expression(true))?;
        self.expect(Token::DotArrow, "`.>` to end the condition")?;
        Ok(EdgeKind::Condition(test))
    }

    fn flow(&mut self) -> Parsed<Flow> {
        self.advance();
        self.open(NodeKind::Label);
        let (first, start) = (self.at, self.current().span);
        let needs_left_operand = matches!(
            self.ahead(1).token,
            Token::Operator(Binary::Add | Binary::Power) | Token::Percent | Token::And | Token::Or
        );
        let carry = self.word_ahead(0) == "carry" && !needs_left_operand;
        self.at += usize::from(carry);
        let has_rate = !matches!(
            (self.token(), self.ahead(1).token),
            (Token::Arrow | Token::Bar, _) | (MINUS, Token::Arrow)
        );
        let rate = if has_rate { Some(self.rate()?) } else { None };
        let is_share = rate.is_some_and(|rate| matches!(self.tree.ops(rate), [.., (Op::Percent, _)]));
        let rate = rate.map(|rate| if is_share { rate.operand() } else { rate });
        let interval = if self.take(Token::Bar) { self.interval()? } else { Interval::Whole(1) };
        self.close();
        let span = if self.at == first { Span { end: start.start, ..start } } else { self.since(start) };
        if (self.token(), self.ahead(1).token) == (MINUS, Token::Arrow) {
            let help = Advice::replacing("write `-->`, or with a rate `-2->`", self.current().span, "");
            report!(self.report, Spelling, self.current().span, "this arrow has one `-` too many", help);
            self.advance();
        }
        let head = self.expect(Token::Arrow, "`->` to end the flow")?;
        if head.is_reported {
            // The lexer took a sign such as `→` for a whole flow.
            self.report.revise(head.span, &Advice::write(head.span, "->"));
        }
        Ok(Flow { carry, rate, is_share, interval, span })
    }

    fn interval(&mut self) -> Parsed<Interval> {
        let found = self.current();
        if found.token != Token::Arrow && (found.token, self.ahead(1).token) != (Token::Number, Token::Arrow)
        {
            return self.expression(false).map(Interval::Constant);
        }
        let whole = (found.token == Token::Number).then(|| self.literal(found).as_whole()).flatten();
        if let Some(interval @ 1..) = whole {
            self.advance();
            return Ok(Interval::Whole(interval as u64));
        }
        let help = "`-2|3->` moves 2 in every third step";
        report!(self.report, BadInterval, found.span, "an interval must be a whole number above 0", help);
        Err(Failed)
    }
}
