//! Where lines break: as they were written, except around braces.

use micromach::tooling::syntax::{Node, Token};

use super::{Piece, is_else, statement_at};

pub(super) fn choose(pieces: &mut [Piece<'_>]) {
    let (mut previous, mut last_code, mut is_on_new_line) = (None::<Token<'_>>, None, false);
    for piece in pieces {
        let token = piece.token;
        piece.breaks = match previous {
            None => 0,
            Some(previous) if goes_on_the_line_of(previous, token) => 0,
            Some(previous) if previous.text() == "{" || token.text() == "}" => piece.breaks.min(1),
            Some(_) => piece.breaks,
        };
        is_on_new_line |= piece.breaks > 0;
        if !piece.is_comment() {
            if !is_on_new_line && last_code.is_some_and(|last| needs_new_line(last, token)) {
                piece.breaks = 1;
            }
            (last_code, is_on_new_line) = (Some(token), false);
        }
        previous = Some(token);
    }
}

fn spans_lines(node: Node<'_>) -> bool {
    node.text().contains('\n')
}

fn goes_on_the_line_of(previous: Token<'_>, token: Token<'_>) -> bool {
    if previous.kind().is_comment() || token.kind().is_comment() {
        return false;
    }
    token.text() == "{" || is_else(previous) || (is_else(token) && spans_lines(previous.parent()))
}

/// What takes several lines shares none of them.
fn needs_new_line(previous: Token<'_>, token: Token<'_>) -> bool {
    match (previous.text(), token.text()) {
        ("{", _) => spans_lines(previous.parent()),
        (_, "}") => spans_lines(token.parent()),
        _ => statement_at(token).is_some_and(|statement| {
            let before = previous.parent().ancestors().find(|node| node.parent() == statement.parent());
            spans_lines(statement) || before.is_some_and(spans_lines)
        }),
    }
}
