//! What the names in a text mean, and where each is used. It works on a text with errors too.

use std::iter::successors;

use micromach::tooling::graph::{Graph, Span};
use micromach::tooling::names::{Entity, EntityId, Mention, Names, Role, draft, draft_closed, survey};
use micromach::tooling::syntax::{Node, Syntax, Token, TokenKind};
use micromach::{Diagnostic, Severity, Source};

/// All that the compiler can tell of a model.
pub struct Index {
    /// Its trees.
    pub syntax: Syntax,
    /// What each name means.
    pub names: Names,
    /// As much of its graph as errors leave.
    pub graph: Option<Graph>,
    /// Its errors, without the warnings.
    pub errors: Vec<Diagnostic>,
}

impl Index {
    /// Reads a model.
    pub fn new(sources: &[Source<'_>]) -> Self {
        let (graph, mut errors) = draft(sources);
        errors.retain(|it| it.severity() == Severity::Error);
        let names = survey(sources, None);
        match names.is_whole {
            true => Self { syntax: Syntax::parse(sources), names, graph, errors },
            false => {
                Self { syntax: Syntax::parse_closed(sources), names, graph: draft_closed(sources), errors }
            }
        }
    }

    /// The name that has this offset or ends at it, once for each of its meanings.
    pub fn at(&self, file: usize, offset: usize) -> &[Mention] {
        let place = |span: Span| (span.source as usize, span.start as usize);
        let all = &self.names.mentions;
        let before = &all[..all.partition_point(|it| place(it.span) <= (file, offset))];
        match before.last() {
            Some(last) if last.span.source as usize == file && offset <= last.span.end as usize => {
                &before[before.partition_point(|it| it.span < last.span)..]
            }
            _ => &[],
        }
    }

    /// What a name means.
    pub fn entity(&self, id: EntityId) -> &Entity {
        &self.names.entities[id]
    }

    /// Wherever something is named, in the order of the files.
    pub fn references(&self, id: EntityId) -> impl Iterator<Item = &Mention> {
        self.names.mentions.iter().filter(move |mention| mention.entity == id)
    }

    /// The text in a span.
    pub fn text(&self, span: Span) -> &str {
        &self.syntax.file(span.source as usize).text()[span.start as usize..span.end as usize]
    }

    /// The token that a span starts with.
    pub fn token(&self, span: Span) -> Option<Token<'_>> {
        self.syntax.file(span.source as usize).token_at(span.start as usize)
    }

    /// The innermost statement or command that a span starts in.
    pub fn statement(&self, span: Span) -> Option<Node<'_>> {
        self.token(span)?.parent().ancestors().find(|node| node.kind().is_statement())
    }

    /// "line 3 of `shop.mm`", for a message.
    pub(crate) fn whereabouts(&self, span: Span) -> String {
        let file = self.syntax.file(span.source as usize);
        let line = file.text()[..span.start as usize].matches('\n').count() + 1;
        format!("line {line} of `{}`", file.name().rsplit('/').next().unwrap_or_default())
    }

    /// Whether a span starts with one of the declared names of an entity.
    pub fn declares(&self, id: EntityId, span: Span) -> bool {
        let is_it =
            |it: &Mention| it.entity == id && it.span.start == span.start && it.role == Role::Declaration;
        self.at(span.source as usize, span.start as usize).iter().any(is_it)
    }
}

/// Where the comments start that stand on lines of their own just above a statement, or else where it starts.
pub fn start_with_comments<'a>(statement: Node<'a>) -> usize {
    let comment_above = |token: &Token<'a>| {
        let gap = token.previous().filter(|it| it.kind() == TokenKind::Space)?;
        let comment = gap.previous().filter(|it| it.kind().is_comment())?;
        let starts_line = comment.previous().is_none_or(|it| {
            it.kind() == TokenKind::Space && (it.text().contains('\n') || it.previous().is_none())
        });
        (starts_line && gap.text().matches('\n').count() == 1).then_some(comment)
    };
    successors(statement.tokens().next(), comment_above).last().map_or(statement.range(), Token::range).start
}
