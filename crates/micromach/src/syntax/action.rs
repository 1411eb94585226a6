//! Actions and their commands.

use super::parser::{Failed, Parsed, Parser};
use super::token::{Lexeme, MINUS, Token};
use super::{
    Action, Command, CommandKind, EdgeKind, Expression, Interval, Loop, Modifiers, NodeKind, Op, Range,
    Symbol,
};
use crate::diagnostic::{Advice, report};
use crate::graph::{Kind, Span};

const KEYWORDS: [&str; 11] =
    ["require", "let", "if", "set", "reset", "new", "remove", "for", "do", "pick", "try"];

impl<'a> Parser<'a, '_> {
    /// All that follows an action's name. What parses is kept, whatever does not.
    pub(super) fn action(&mut self, action: &mut Action) -> Parsed<()> {
        self.list(NodeKind::Parameters, |parser| {
            parser.phrase(NodeKind::Loop, Self::unfiltered_loop).map(|each| action.parameters.push(each))
        })?;
        self.open(NodeKind::Option);
        if self.take_word("every") {
            action.every = Some(self.expression(false)?);
        }
        self.close();
        action.body = self.block()?;
        Ok(())
    }

    fn block(&mut self) -> Parsed<Vec<Command>> {
        let (brace, end) = self.open_block().map(|brace| (brace.span, brace.value as usize))?;
        let commands = if end == 0 { self.unclosed_block(brace) } else { self.commands(end) };
        self.at += usize::from(end != 0);
        self.close();
        commands
    }

    /// Stops at token `end`.
    fn commands(&mut self, end: usize) -> Parsed<Vec<Command>> {
        let commands = self.nested(|parser| {
            let mut commands = Vec::new();
            while parser.at < end {
                let start = parser.at;
                match parser.command() {
                    Ok(command) => commands.push(command),
                    Err(Failed) => parser.skip_command(start, end),
                }
                parser.close_statement();
            }
            Ok(commands)
        });
        self.open(NodeKind::Error);
        self.at = end;
        self.close();
        commands
    }

    /// Where the commands end is unknown, so nothing more is reported. An editor still wants the rest.
    #[cold]
    fn unclosed_block(&mut self, brace: Span) -> Parsed<Vec<Command>> {
        let is_reported = |rest: &[Lexeme]| {
            rest.iter().take_while(|it| it.token != Token::End).last().is_some_and(|last| last.is_reported)
        };
        if !self.report.is_muted && !is_reported(&self.lexemes[self.at..]) {
            self.report_unclosed(brace);
        }
        self.report.is_muted = true;
        let end = self.end_by_indentation();
        let token = std::mem::replace(&mut self.lexemes[end].token, Token::End);
        let commands = self.commands(end);
        self.lexemes[end].token = token;
        commands
    }

    /// The first token to start a line that is indented no further than the line of the last token taken.
    fn end_by_indentation(&self) -> usize {
        let indentation = |Lexeme { span, .. }: Lexeme| {
            let before = &self.report.texts.text(span.source)[..span.start as usize];
            before.bytes().rev().take_while(|&byte| byte != b'\n').count()
        };
        let heading =
            self.lexemes[..self.at].iter().rfind(|it| it.starts_line).map_or(0, |&it| indentation(it));
        let mut end = self.at;
        loop {
            match self.lexemes[end] {
                Lexeme { token: Token::End, .. } => return end,
                found if found.starts_line && indentation(found) <= heading => return end,
                Lexeme { token: Token::OpenBrace, value: closing @ 1.., .. } => end = closing as usize + 1,
                _ => end += 1,
            }
        }
    }

    /// Goes on to the next line of the block that ends at token `end`.
    fn skip_command(&mut self, start: usize, end: usize) {
        self.open_error();
        self.at = self.at.max(start + 1).min(end);
        while self.at < end && !(self.current().starts_line && self.starts_command()) {
            self.skip_token_or_block();
        }
        self.doubt_since(start);
    }

    fn starts_command(&self) -> bool {
        let goes_on =
            matches!(self.previous().token, Token::Operator(_) | Token::And | Token::Or | Token::Comma);
        self.token().is_word() && self.word_ahead(0) != "else" && !goes_on
    }

    /// The keyword that starts this command, or nothing if it is a flow.
    fn keyword(&self) -> &'a str {
        let (word, next) = (self.word_ahead(0), self.ahead(1).token);
        let negates =
            matches!(word, "require" | "if") && next == MINUS && self.ahead(2).token != Token::Arrow;
        if negates || !next.continues_edge() { word } else { "" }
    }

    fn command(&mut self) -> Parsed<Command> {
        let (start, keyword) = (self.current().span, self.keyword());
        self.open(NodeKind::Command);
        self.at += usize::from(KEYWORDS.contains(&keyword));
        let mut kind = self.heading(keyword)?;
        let span = self.since(start);
        match &mut kind {
            CommandKind::For { body, .. } => *body = self.block()?,
            CommandKind::If { then: first, otherwise: second, .. }
            | CommandKind::Pick { then: first, otherwise: second, .. }
            | CommandKind::Try { first, second } => {
                *first = self.block()?;
                *second = self.else_block()?;
            }
            _ => {}
        }
        Ok(Command { kind, span })
    }

    fn else_block(&mut self) -> Parsed<Vec<Command>> {
        if self.keyword() != "else" {
            return Ok(Vec::new());
        }
        self.advance();
        match self.keyword() {
            "if" => self.nested(|parser| Ok(vec![parser.command()?])),
            _ => self.block(),
        }
    }

    /// A command without its blocks.
    fn heading(&mut self, keyword: &str) -> Parsed<CommandKind> {
        let (then, otherwise) = Default::default();
        Ok(match keyword {
            "require" => {
                let test = self.expression(false)?;
                let string = self.take(Token::String).then(|| self.previous().value as usize);
                CommandKind::Require { test, message: string.map(|string| self.strings[string].clone()) }
            }
            "let" => {
                CommandKind::Let { name: self.plain_name("a name for the `let`")?, value: self.assigned()? }
            }
            "if" => CommandKind::If { test: self.expression(false)?, then, otherwise },
            "try" => CommandKind::Try { first: then, second: otherwise },
            "set" => CommandKind::Set { target: self.place("a pool or a choice")?, value: self.assigned()? },
            "reset" => {
                let mut nodes = vec![self.place("what to reset")?];
                while self.take(Token::Comma) {
                    nodes.push(self.place("what to reset")?);
                }
                CommandKind::Reset { nodes }
            }
            "new" => {
                let name = self.name_and_in()?;
                CommandKind::New { name, pool: self.place("an instance pool")? }
            }
            "remove" => CommandKind::Remove { instance: self.place("the name of an instance")? },
            "for" => CommandKind::For { each: self.loop_heading()?, body: then },
            "pick" => {
                self.open(NodeKind::Loop);
                let name = self.name_and_in()?;
                let range =
                    Range::Over(self.phrase(NodeKind::Expression, |it| it.place("an instance pool"))?);
                let filter = self.take_word("if").then(|| self.expression(false)).transpose()?;
                self.close();
                let by = self.take_word("by").then(|| self.expression(false)).transpose()?;
                CommandKind::Pick { each: Loop { name, range, filter }, by, then, otherwise }
            }
            "do" => {
                let action = self.place("an action")?;
                let arguments = self.arguments()?.into_iter().map(|it| it.expression).collect();
                CommandKind::Do { action, arguments }
            }
            _ => return self.flow_command(),
        })
    }

    fn assigned(&mut self) -> Parsed<Expression> {
        self.expect(Token::Equals, "`=`")?;
        self.expression(false)
    }

    /// A path, as an expression that reads it.
    fn place(&mut self, description: &str) -> Parsed<Expression> {
        let path = self.path(description)?;
        Ok(self.tree.expression_of(Op::Read(path), self.tree.span(path)))
    }

    /// The end of a flow, or nothing for the word `source` or `drain`.
    fn flow_end(&mut self, nameless: Kind, description: &str) -> Parsed<Option<Expression>> {
        if self.take(Token::Kind(nameless)) {
            return Ok(None);
        }
        if self.token() != Token::Name && !self.misused.contains(&Symbol(self.current().value)) {
            return Err(self.expected(description));
        }
        self.place(description).map(Some)
    }

    fn flow_command(&mut self) -> Parsed<CommandKind> {
        let mut label = None;
        if self.ahead(1).token == Token::Colon {
            label = Some(self.plain_name("a label")?);
            self.advance();
        }
        let (is_any, first) = (self.take(Token::Modifier(Modifiers::ANY)), self.current());
        let origin = self.phrase(NodeKind::Origin, |it| it.flow_end(Kind::Source, "a command"))?;
        if !matches!(self.token(), MINUS | Token::Arrow | Token::Dot | Token::DotArrow) {
            let word = self.text(first);
            let help = match self.token() {
                Token::Equals => Some(Advice::replacing(
                    format!("write `set {word} = …`"),
                    first.span,
                    format!("set {word}"),
                )),
                _ => self.report.speller.suggest(word, KEYWORDS.into_iter()),
            };
            report!(self.report, Syntax, first.span, format!("`{word}` starts no command"), help);
            return Err(Failed);
        }
        let arrow = self.current().span;
        let EdgeKind::Flow(flow) = self.arrow()? else {
            let help = "write it outside the action, or use `require` or `do`";
            report!(self.report, Misplaced, self.since(arrow), "only a flow can be a command", help);
            return Err(Failed);
        };
        if flow.carry || !matches!(flow.interval, Interval::Whole(1)) {
            let message = "a flow in an action moves once, so it has no `carry` and no interval";
            report!(self.report, Misplaced, flow.span, message, "an `auto action` can have `every`");
        }
        let target =
            self.phrase(NodeKind::Target, |it| it.flow_end(Kind::Drain, "a pool, a delay or `drain`"))?;
        Ok(CommandKind::Flow { label, is_any, origin, target, rate: flow.rate, is_share: flow.is_share })
    }
}
