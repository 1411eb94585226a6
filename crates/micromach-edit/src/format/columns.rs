//! Lines up the like parts of neighbouring lines.

use std::ops::Range;

use micromach::tooling::syntax::{NodeKind, Token, TokenKind};
use unicode_width::UnicodeWidthStr;

use super::{Piece, statement_at};

/// A line that would need more spaces than this starts a column of its own.
const MOST_PADDING: usize = 32;

/// The pieces of a line, and those of the lines below on which its comment goes on.
struct Line {
    pieces: Range<usize>,
    notes: Range<usize>,
}

/// The piece of a line that belongs in a column, and the kind of line with which it lines up.
type Cell = Option<(usize, NodeKind)>;

pub(super) fn align(pieces: &mut [Piece<'_>]) {
    let lines = lines(pieces);
    align_by(pieces, &lines, |line| of_lone_statement(line, |token| token.text() == ":"));
    align_by(pieces, &lines, |line| of_lone_statement(line, |token| token.kind() == TokenKind::String));
    align_by(pieces, &lines, |line| has_comment(line).then(|| (line.len() - 1, NodeKind::Root)));
    for line in lines.iter().filter(|line| !line.notes.is_empty()) {
        let column = start_of_last(&pieces[line.pieces.clone()]);
        pieces[line.notes.clone()].iter_mut().for_each(|note| note.spaces = column);
    }
}

fn lines(pieces: &[Piece<'_>]) -> Vec<Line> {
    let (mut lines, mut start) = (Vec::new(), 0);
    while start < pieces.len() {
        let end = start + 1 + pieces[start + 1..].iter().take_while(|piece| piece.breaks == 0).count();
        let notes = end..end + count_notes(&pieces[start..end], &pieces[end..]);
        let pieces = std::mem::replace(&mut start, notes.end)..end;
        lines.push(Line { pieces, notes });
    }
    lines
}

/// A comment goes on in those that its author has put right under it.
fn count_notes(line: &[Piece<'_>], rest: &[Piece<'_>]) -> usize {
    if !has_comment(line) {
        return 0;
    }
    let (old, new) = (written_column(line[line.len() - 1].token), start_of_last(line));
    let is_note = |piece: &&Piece<'_>| {
        let is_comment = piece.breaks == 1 && piece.token.kind() == TokenKind::LineComment;
        is_comment && piece.spaces < old.min(new) && written_column(piece.token) == old
    };
    rest.iter().take_while(is_note).count()
}

fn written_column(token: Token<'_>) -> usize {
    let before = &token.parent().file().text()[..token.range().start];
    before.rsplit('\n').next().unwrap_or(before).width()
}

fn is_flat(line: &[Piece<'_>]) -> bool {
    !line.iter().any(|piece| piece.token.text().contains('\n'))
}

fn has_comment(line: &[Piece<'_>]) -> bool {
    matches!(line, [_, .., last] if last.token.kind() == TokenKind::LineComment) && is_flat(line)
}

/// A token of a unit or an assertion that has the line to itself.
fn of_lone_statement(line: &[Piece<'_>], is_wanted: fn(Token<'_>) -> bool) -> Cell {
    let statement = statement_at(line[0].token)?;
    let last = line.iter().rfind(|piece| !piece.is_comment())?;
    let is_alone = last.token.range().end == statement.range().end && is_flat(line);
    (is_alone && matches!(statement.kind(), NodeKind::Unit | NodeKind::Assertion)).then_some(())?;
    let place = line.iter().position(|piece| piece.token.parent() == statement && is_wanted(piece.token))?;
    Some((place, statement.kind()))
}

fn start_of_last(pieces: &[Piece<'_>]) -> usize {
    let texts = pieces[..pieces.len() - 1].iter().map(|piece| piece.token.text().width());
    texts.chain(pieces.iter().map(|piece| piece.spaces)).sum()
}

/// Pieces of neighbouring lines, each with the column at which it starts.
struct Column {
    cells: Vec<(usize, usize)>,
    /// The lines' kind and indentation.
    likeness: (NodeKind, usize),
    least: usize,
    most: usize,
}

fn align_by(pieces: &mut [Piece<'_>], lines: &[Line], cell_of: impl Fn(&[Piece<'_>]) -> Cell) {
    let (mut columns, mut follows_cell) = (Vec::<Column>::new(), false);
    for line in lines {
        let (first, line) = (line.pieces.start, &pieces[line.pieces.clone()]);
        let cell = cell_of(line);
        let is_below_cell = std::mem::replace(&mut follows_cell, cell.is_some()) && line[0].breaks == 1;
        let Some((place, kind)) = cell else { continue };
        let (start, likeness) = (start_of_last(&line[..=place]), (kind, line[0].spaces));
        let fits =
            |it: &Column| it.likeness == likeness && it.most.max(start) - it.least.min(start) <= MOST_PADDING;
        match columns.last_mut().filter(|column| is_below_cell && fits(column)) {
            Some(column) => {
                column.cells.push((first + place, start));
                (column.least, column.most) = (column.least.min(start), column.most.max(start));
            }
            None => columns.push(Column {
                cells: vec![(first + place, start)],
                likeness,
                least: start,
                most: start,
            }),
        }
    }
    for column in columns {
        for (piece, start) in column.cells {
            pieces[piece].spaces += column.most - start;
        }
    }
}
