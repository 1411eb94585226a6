//! The one tidy style. It changes only the space between tokens.
//!
//! The author chooses where lines break and which belong together. All else follows from the tokens.

mod breaks;
mod columns;
mod indent;
mod spacing;

use std::fmt;

use micromach::tooling::syntax::{File, Node, NodeKind, Syntax, Token, TokenKind};
use micromach::{Diagnostic, Severity, Source};

use crate::{Edit, apply_to_text};

/// Why a file is left as it is.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum FormatError {
    /// It has these syntax errors.
    Syntax(Vec<Diagnostic>),
    /// The tidy text would not be read as the same, as when it outgrows the limit on a model's text.
    WouldDiffer,
}

impl fmt::Display for FormatError {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(match self {
            Self::Syntax(errors) if errors.len() == 1 => "it has a syntax error",
            Self::Syntax(_) => "it has syntax errors",
            Self::WouldDiffer => "in the tidy style it would be too long, or would mean something else",
        })
    }
}

impl std::error::Error for FormatError {}

/// The edits that make a source tidy, in order, and for file 0. It may be only a part of a model.
///
/// # Errors
/// It cannot be formatted.
pub fn format(source: Source<'_>) -> Result<Vec<Edit>, FormatError> {
    let syntax = Syntax::parse_part(&[source]);
    if errors(&syntax).next().is_some() {
        return Err(FormatError::Syntax(errors(&syntax).cloned().collect()));
    }
    let file = syntax.file(0);
    if file.is_table() {
        return Ok(Vec::new());
    }
    let mut pieces: Vec<_> = visible(file).map(Piece::as_written).collect();
    breaks::choose(&mut pieces);
    spacing::choose(&mut pieces);
    indent::choose(&mut pieces);
    columns::align(&mut pieces);
    let edits = edits(file, &pieces);
    if edits.is_empty() || reads_the_same(file, &edits) { Ok(edits) } else { Err(FormatError::WouldDiffer) }
}

/// A token, with the space that goes before it.
struct Piece<'a> {
    token: Token<'a>,
    /// How many line ends: 2 leave a blank line.
    breaks: usize,
    spaces: usize,
}

impl<'a> Piece<'a> {
    fn as_written(token: Token<'a>) -> Self {
        let space = token.previous().filter(|before| before.kind() == TokenKind::Space);
        Self { token, breaks: space.map_or(0, |space| space.text().matches('\n').take(2).count()), spaces: 0 }
    }

    fn is_comment(&self) -> bool {
        self.token.kind().is_comment()
    }
}

fn errors(syntax: &Syntax) -> impl Iterator<Item = &Diagnostic> {
    syntax.diagnostics().iter().filter(|it| it.severity() == Severity::Error)
}

fn visible(file: File<'_>) -> impl Iterator<Item = Token<'_>> {
    file.root().tokens().filter(|token| token.kind() != TokenKind::Space)
}

/// A token's text, without the spaces that end a `//` comment. In a legacy encoding, what reads as a space
/// of another kind may be a letter.
fn text(token: Token<'_>) -> &str {
    token.text().trim_end_matches([' ', '\t'])
}

/// The nodes that start with this token, innermost first.
fn started_by(token: Token<'_>) -> impl Iterator<Item = Node<'_>> {
    token.parent().ancestors().take_while(move |node| node.range().start == token.range().start)
}

/// The statement or command that starts with this token. The `if` after an `else` is none.
fn statement_at(token: Token<'_>) -> Option<Node<'_>> {
    let statement = started_by(token).find(|node| node.kind().is_statement())?;
    (statement.parent()?.kind() != NodeKind::Command).then_some(statement)
}

fn is_else(token: Token<'_>) -> bool {
    token.kind() == TokenKind::Keyword && token.text() == "else"
}

fn edits(file: File<'_>, pieces: &[Piece<'_>]) -> Vec<Edit> {
    let (mut edits, mut done, mut new) = (Vec::new(), 0, String::new());
    let mut replace = |start: usize, end: usize, new: &str| {
        // A line end that stays is left out of the edit, so it keeps its form in a file that mixes them.
        let old = &file.text()[start..end];
        let same_start = old.bytes().zip(new.bytes()).take_while(|(old, new)| old == new).count();
        let (old, new) = (&old[same_start..], &new[same_start..]);
        let same_end = old.bytes().rev().zip(new.bytes().rev()).take_while(|(old, new)| old == new).count();
        if old != new {
            edits.push(Edit::new(file, start + same_start..end - same_end, &new[..new.len() - same_end]));
        }
    };
    for piece in pieces {
        new.clear();
        new.extend(std::iter::repeat_n('\n', piece.breaks).chain(std::iter::repeat_n(' ', piece.spaces)));
        replace(done, piece.token.range().start, &new);
        done = piece.token.range().start + text(piece.token).len();
    }
    replace(done, file.text().len(), if pieces.is_empty() { "" } else { "\n" });
    edits
}

/// Space has meaning in places, so the parser has the last word before anyone's file is changed.
fn reads_the_same(old: File<'_>, edits: &[Edit]) -> bool {
    fn reading(file: File<'_>) -> impl Iterator<Item = (&str, NodeKind, usize)> {
        let phrases = |token| started_by(token).filter(|node| node.kind() != NodeKind::Root).count();
        visible(file).map(move |token| (text(token), token.parent().kind(), phrases(token)))
    }
    let new = Syntax::parse_part(&[Source::new(old.name(), &apply_to_text(0, old.text(), edits))]);
    errors(&new).next().is_none() && reading(old).eq(reading(new.file(0)))
}
