//! How far each line is indented.

use std::ops::Range;

use micromach::tooling::syntax::{NodeKind, Token, TokenKind};
use unicode_width::UnicodeWidthStr;

use super::{Piece, is_else, started_by};

const STEP: usize = 2;
/// A broken line lines up with the one above only if that indents it by no more than this.
const MOST_HANGING: usize = 40;

pub(super) fn choose(pieces: &mut [Piece<'_>]) {
    let (mut cursor, mut next_code) = (Cursor::default(), 0);
    for index in 0..pieces.len() {
        next_code = next_code.max(index);
        while pieces.get(next_code).is_some_and(Piece::is_comment) {
            next_code += 1;
        }
        if pieces[index].breaks > 0 {
            let next = pieces.get(next_code).map(|piece| piece.token);
            let indent = next.map_or(0, |next| cursor.indent_for(next, next_code > index));
            (pieces[index].spaces, cursor.indent, cursor.column) = (indent, indent, 0);
        }
        let ends_line = pieces
            .get(index + 1)
            .is_none_or(|next| next.breaks > 0 || next.token.kind() == TokenKind::LineComment);
        cursor.pass(&pieces[index], ends_line);
    }
}

#[derive(Default)]
struct Cursor {
    /// The indentation of the statements in the current block.
    margin: usize,
    /// That of the current line.
    indent: usize,
    column: usize,
    brackets: Vec<Bracket>,
    /// The last expression outside all brackets, and the column at which it starts if that is near enough.
    expression: Option<(Range<usize>, usize)>,
}

struct Bracket {
    /// The indentation of the lines within it, and of one that starts by closing it.
    inner: usize,
    outer: usize,
    /// The column of the `if` whose arguments it has.
    choice: Option<usize>,
}

impl Cursor {
    /// For the line that starts with this token, or for a comment before it.
    fn indent_for(&self, token: Token<'_>, is_for_comment: bool) -> usize {
        let text = token.text();
        if let Some(bracket) = self.brackets.last() {
            return match text {
                ")" | "]" if !is_for_comment => bracket.outer,
                // A chain of choices is a list of cases, so it does not drift to the right.
                "if" if token.parent().kind() == NodeKind::Mention => bracket.choice.unwrap_or(bracket.inner),
                _ => bracket.inner,
            };
        }
        match &self.expression {
            _ if text == "}" && !is_for_comment => self.margin - STEP,
            _ if matches!(text, "{" | "}") || is_else(token) => self.margin,
            _ if started_by(token).any(|node| node.kind().is_statement()) => self.margin,
            Some((range, column)) if range.contains(&token.range().start) => {
                // An operator hangs to the left, so that the operands line up.
                let is_operator = token.kind() == TokenKind::Sign && !matches!(text, "(" | "[" | "!" | "~");
                column.saturating_sub(if is_operator { text.len() + 1 } else { 0 }).max(self.margin + STEP)
            }
            _ => self.margin + STEP,
        }
    }

    fn pass(&mut self, piece: &Piece<'_>, ends_line: bool) {
        let (token, start) = (piece.token, self.column + piece.spaces);
        let hanging = |column: usize| (column <= self.margin + MOST_HANGING).then_some(column);
        if self.brackets.is_empty()
            && let Some(expression) = started_by(token).find(|node| node.kind() == NodeKind::Expression)
        {
            self.expression = hanging(start).map(|column| (expression.range(), column));
        }
        match token.text() {
            "(" | "[" => {
                let inner = hanging(start + 1).filter(|_| !ends_line).unwrap_or(self.indent + STEP);
                let follows_if = piece.breaks + piece.spaces == 0 && is_choice(token);
                let choice = (follows_if && !ends_line).then(|| hanging(start - "if".len())).flatten();
                self.brackets.push(Bracket { inner, outer: self.indent, choice });
            }
            ")" | "]" => drop(self.brackets.pop()),
            "{" => self.margin += STEP,
            "}" => self.margin -= STEP,
            _ => {}
        }
        self.column = match token.text().rsplit_once('\n') {
            Some((_, last_line)) => last_line.width(),
            None => start + token.text().width(),
        };
    }
}

fn is_choice(bracket: Token<'_>) -> bool {
    let call = bracket.parent();
    call.kind() == NodeKind::Call && call.child(NodeKind::Mention).is_some_and(|name| name.text() == "if")
}
