//! The parser's place among the tokens, and how it goes on after an error.

use std::sync::Arc;

use super::lexer::Lexed;
use super::token::{Lexeme, Token};
use super::{MAX_NESTING, Name, NodeKind, Op, Record, Symbol, Tree, Words, join};
use crate::diagnostic::{Report, report};
use crate::graph::Span;
use crate::hash::Set;
use crate::source::Role;

/// The statement does not parse, and that has been reported.
pub(super) struct Failed;

pub(super) type Parsed<T> = Result<T, Failed>;

pub(super) struct Parser<'a, 'r> {
    pub report: &'r mut Report<'a>,
    pub tree: Tree,
    pub record: Option<Record>,
    pub lexemes: Vec<Lexeme>,
    pub strings: Vec<Arc<str>>,
    pub at: usize,
    /// The operations of the expressions that are under way.
    pub pending: Vec<(Op, Span)>,
    /// How many subscripts, folds and blocks of commands are under way.
    pub depth: usize,
    /// The `{` of each definition or loop that is open.
    pub open_braces: Vec<Span>,
    /// How many braces were open once the outermost loop had begun.
    pub outermost_loop: Option<usize>,
    /// Names that some function has; made when it is first needed.
    pub functions: Option<Set<Symbol>>,
    /// Reserved words that have been reported as names, and pass for names since.
    pub misused: Set<Symbol>,
    /// Names that some definition may have; made when it is first needed.
    pub headings: Option<Set<Symbol>>,
    /// The names that are declared, each with whether as a unit; made when it is first needed.
    pub declared: Option<Set<(Symbol, bool)>>,
}

impl<'a, 'r> Parser<'a, 'r> {
    pub fn new(lexed: Lexed, report: &'r mut Report<'a>) -> Self {
        let (Lexed { lexemes, words, strings, is_incomplete, record, .. }, mut tree) =
            (lexed, Tree::default());
        (tree.words, tree.is_incomplete) = (Words::new(words), is_incomplete);
        Self {
            report,
            tree,
            record,
            lexemes,
            strings,
            at: 0,
            pending: Vec::new(),
            depth: 0,
            open_braces: Vec::new(),
            outermost_loop: None,
            functions: None,
            misused: Set::default(),
            headings: None,
            declared: None,
        }
    }

    /// Gives no tree if it is unknown which statements belong to which definition.
    pub fn run(mut self) -> (Option<Tree>, Option<Record>) {
        let is_whole = self.statements().is_ok() && !self.report.is_muted;
        if is_whole {
            self.probes();
        }
        if let Some(record) = &mut self.record {
            record.lexemes = self.lexemes;
        }
        (is_whole.then_some(self.tree), self.record)
    }

    fn probes(&mut self) {
        while self.at + 1 < self.lexemes.len() {
            self.at += 1;
            let role = self.report.texts.role(self.current().span.source);
            if role == Role::Persona {
                self.persona();
            } else if self.probe(role).is_err() {
                while self.token() != Token::End {
                    self.at += 1;
                }
            }
            self.close_statement();
        }
    }

    fn probe(&mut self, role: Role) -> Parsed<()> {
        let probe = self.expression(false)?;
        if role == Role::Milestone { &mut self.tree.milestones } else { &mut self.tree.probes }.push(probe);
        if self.token() == Token::End { Ok(()) } else { Err(self.expected("the end of the expression")) }
    }

    pub fn ahead(&self, count: usize) -> Lexeme {
        self.lexemes[(self.at + count).min(self.lexemes.len() - 1)]
    }

    pub fn current(&self) -> Lexeme {
        self.lexemes[self.at]
    }

    pub fn previous(&self) -> Lexeme {
        self.lexemes[self.at.saturating_sub(1)]
    }

    pub fn token(&self) -> Token {
        self.lexemes[self.at].token
    }

    pub fn text(&self, lexeme: Lexeme) -> &'a str {
        self.report.texts.slice(lexeme.span)
    }

    /// The name `count` tokens ahead, unless it starts a longer path; otherwise nothing.
    pub fn word_ahead(&self, count: usize) -> &'a str {
        let goes_on = self.ahead(count + 1).token == Token::Joint || self.starts_subscript(count + 1);
        if self.ahead(count).token == Token::Name && !goes_on { self.text(self.ahead(count)) } else { "" }
    }

    /// Whether there is no space before the token `count` ahead.
    pub fn touches_previous(&self, count: usize) -> bool {
        let (first, second) =
            (count.checked_sub(1).map_or(self.previous(), |it| self.ahead(it)), self.ahead(count));
        first.span.source == second.span.source && first.span.end == second.span.start
    }

    pub fn take_word(&mut self, word: &str) -> bool {
        let found = self.word_ahead(0) == word;
        self.at += usize::from(found);
        found
    }

    /// Parses something one level deeper.
    pub fn nested<T>(&mut self, parse: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        if self.depth == MAX_NESTING {
            return Err(self.too_deep());
        }
        self.depth += 1;
        let parsed = parse(self);
        self.depth -= 1;
        parsed
    }

    /// Takes the current token, which is not [`Token::End`].
    pub fn advance(&mut self) -> Lexeme {
        self.at += 1;
        self.lexemes[self.at - 1]
    }

    pub fn take(&mut self, token: Token) -> bool {
        let found = self.token() == token;
        self.at += usize::from(found);
        found
    }

    pub fn expect(&mut self, token: Token, description: &str) -> Parsed<Lexeme> {
        if self.token() == token { Ok(self.advance()) } else { Err(self.expected(description)) }
    }

    /// From `start` to the end of the last token taken.
    pub fn since(&self, start: Span) -> Span {
        join(start, self.previous().span)
    }

    pub fn name(&mut self, description: &str) -> Parsed<Name> {
        if self.token() != Token::Name && !self.excuse_reserved_word() {
            return Err(self.expected(description));
        }
        let lexeme = self.advance();
        Ok(Name::new(Symbol(lexeme.value), lexeme.span))
    }

    /// A name that is being declared, and can have no subscripts.
    pub fn plain_name(&mut self, description: &str) -> Parsed<Name> {
        self.phrase(NodeKind::Name, |parser| parser.name(description))
    }

    pub fn mention(&mut self, description: &str) -> Parsed<Name> {
        self.phrase(NodeKind::Mention, |parser| parser.name(description))
    }

    /// Reports that the current token is not what the grammar needs.
    #[cold]
    pub fn expected(&mut self, description: &str) -> Failed {
        let (found, previous) = (self.current(), self.previous());
        if found.is_reported || (previous.is_reported && previous.token == Token::String) {
            return Failed;
        }
        let is_first = self.at == 0 || previous.token == Token::End;
        if found.starts_line && !is_first && self.can_resume() {
            let after = Span { start: previous.span.end, ..previous.span };
            let message = format!("expected {description} after {}", self.describe(previous));
            report!(self.report, Syntax, after, message, self.help_with_token());
        } else {
            self.unexpected(description);
        }
        Failed
    }

    /// Like [`Self::expected`], but never blames the line before.
    #[cold]
    pub fn unexpected(&mut self, description: &str) -> Failed {
        let found = self.current();
        if !found.is_reported {
            let message = format!("expected {description}, but found {}", self.describe(found));
            report!(self.report, Syntax, found.span, message, self.help_with_token());
        }
        Failed
    }

    fn describe(&self, lexeme: Lexeme) -> String {
        match lexeme.token {
            Token::End => "nothing".into(),
            Token::String => "a string".into(),
            _ => format!("`{}`", self.text(lexeme)),
        }
    }

    /// Skips the rest of the statement that began at token `start`.
    pub fn recover(&mut self, start: usize) {
        self.open_error();
        self.at = self.at.max(start + 1);
        while !self.can_resume() {
            self.at += 1;
        }
        self.close();
        self.doubt_since(start);
    }

    /// Skips the rest of a statement that has a block.
    pub fn recover_past_block(&mut self, start: usize) {
        self.recover(start);
        if self.token() == Token::OpenBrace {
            self.skip_block();
            self.doubt_since(start);
        }
    }

    pub fn skip_block(&mut self) {
        self.open(NodeKind::Error);
        self.skip_token_or_block();
        self.close();
    }

    pub fn skip_token_or_block(&mut self) {
        let found = self.advance();
        match (found.token, found.value) {
            (Token::OpenBrace, 0) => self.open_braces.push(found.span),
            (Token::OpenBrace, end) => self.at = end as usize + 1,
            _ => {}
        }
    }

    pub fn doubt_since(&mut self, start: usize) {
        let names = self.lexemes[start..self.at].iter().filter(|lexeme| lexeme.token == Token::Name);
        self.tree.doubted.extend(names.map(|lexeme| Symbol(lexeme.value)));
    }

    /// Whether a statement seems to start here.
    fn can_resume(&self) -> bool {
        use Token::*;
        let (current, next) = (self.current(), self.ahead(1).token);
        let goes_on = matches!(self.previous().token, Operator(_) | And | Or | Comma | OpenBracket | Colon);
        match current.token {
            End | OpenBrace | CloseBrace | Modify => true,
            Name => current.starts_line && (!goes_on || next == Name || next == Colon),
            Ref | Modifier(_) if matches!(self.previous().token, Comma | OpenBracket) => false,
            token => token.starts_declaration() && current.starts_line,
        }
    }
}
