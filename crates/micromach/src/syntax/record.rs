//! What the lexer and the parser note for an editor, as they read the text for the compiler.

use super::parser::Parser;
use super::token::Lexeme;
use super::{NodeKind, TokenKind};
use crate::graph::Span;

/// All that was read. Whatever lies between its lexemes and asides is space.
#[derive(Default)]
pub(crate) struct Record {
    pub(super) lexemes: Vec<Lexeme>,
    /// Comments, and the other text that the parser never sees.
    pub(super) asides: Vec<(TokenKind, Span)>,
    /// Each comes before those within it.
    pub(super) phrases: Vec<Phrase>,
    open: Vec<usize>,
}

/// A run of lexemes, which may be empty.
#[derive(Clone, Copy)]
pub(super) struct Phrase {
    pub kind: NodeKind,
    pub is_broken: bool,
    pub first: u32,
    pub end: u32,
}

impl Record {
    fn innermost(&mut self) -> Option<&mut Phrase> {
        self.open.last().map(|&index| &mut self.phrases[index])
    }

    fn close(&mut self, at: usize) {
        if let Some(index) = self.open.pop() {
            self.phrases[index].end = at as u32;
        }
    }

    fn close_until(&mut self, at: usize, stays_open: fn(NodeKind) -> bool) {
        while self.innermost().is_some_and(|phrase| !stays_open(phrase.kind)) {
            self.close(at);
        }
    }
}

/// A phrase that fails stays open, and is closed where the parser recovers.
impl Parser<'_, '_> {
    /// Starts a phrase at the current token.
    pub(super) fn open(&mut self, kind: NodeKind) {
        if let Some(record) = &mut self.record {
            record.open.push(record.phrases.len());
            record.phrases.push(Phrase { kind, is_broken: false, first: self.at as u32, end: u32::MAX });
        }
    }

    /// Ends the innermost phrase before the current token.
    pub(super) fn close(&mut self) {
        if let Some(record) = &mut self.record {
            record.close(self.at);
        }
    }

    pub(super) fn phrase<T, E>(
        &mut self,
        kind: NodeKind,
        parse: impl FnOnce(&mut Self) -> Result<T, E>,
    ) -> Result<T, E> {
        self.open(kind);
        parse(self).inspect(|_| self.close())
    }

    /// Says what the innermost phrase has turned out to be.
    pub(super) fn reopen_as(&mut self, kind: NodeKind) {
        if let Some(phrase) = self.record.as_mut().and_then(Record::innermost) {
            phrase.kind = kind;
        }
    }

    /// Ends the current statement or command, unless its block has just begun.
    pub(super) fn close_statement(&mut self) {
        if let Some(record) = &mut self.record {
            record.close_until(self.at, |kind| kind == NodeKind::Block);
        }
    }

    /// Ends the parts of a statement or command that has failed, and starts the text that is skipped.
    pub(super) fn open_error(&mut self) {
        if let Some(record) = &mut self.record {
            record.close_until(self.at, |kind| kind == NodeKind::Block || kind.is_statement());
            if let Some(phrase) = record.innermost().filter(|phrase| phrase.kind.is_statement()) {
                phrase.is_broken = true;
            }
        }
        self.open(NodeKind::Error);
    }
}
