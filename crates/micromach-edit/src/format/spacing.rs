//! The spaces between two tokens on a line.

use micromach::tooling::syntax::{NodeKind, Token, TokenKind};

use super::{Piece, statement_at};

/// Statements have no separator, so this is all that parts two on a line.
const BETWEEN_STATEMENTS: usize = 3;

pub(super) fn choose(pieces: &mut [Piece<'_>]) {
    let (mut previous, mut last_code, mut is_prefix) = (None::<Token<'_>>, None, false);
    for piece in pieces {
        let token = piece.token;
        piece.spaces = match previous {
            None => 0,
            Some(previous) if previous.kind().is_comment() => {
                usize::from(!matches!(token.text(), ")" | "]" | ","))
            }
            Some(_) if piece.is_comment() => 1,
            Some(previous) if previous.text() != "{" && statement_at(token).is_some() => BETWEEN_STATEMENTS,
            Some(previous) => {
                usize::from(would_fuse(previous, token) || !(is_prefix || touch(previous, token)))
            }
        };
        if !piece.is_comment() {
            is_prefix = self::is_prefix(last_code, token);
            last_code = Some(token);
        }
        previous = Some(token);
    }
}

fn touch(first: Token<'_>, second: Token<'_>) -> bool {
    use NodeKind::*;
    match ((first.text(), first.parent().kind()), (second.text(), second.parent().kind())) {
        (("(" | "[" | "..", _), _) | (_, (")" | "]" | "," | "%" | "..", _)) => true,
        (("{", _), ("}", _)) | (("]", List), ("[", List)) => true,
        (_, ("[", Subscript) | ("(", Arguments | Parameters | Call | Fold)) => true,
        ((".", Path | Name), _) | (_, (".", Path | Name)) => true,
        (_, (":", Edge | Command)) => true,
        // An arrow is drawn in one stroke with its label.
        (("-" | ".", Arrow), _) | (_, ("->" | ".>" | "*" | "=", Arrow)) => true,
        (("|", _), _) | (_, ("|", _)) => true,
        // These join units, as in `of Gold/Hour`.
        (("*" | "/", Option), _) | (_, ("*" | "/", Option)) => true,
        _ => false,
    }
}

fn is_prefix(previous: Option<Token<'_>>, token: Token<'_>) -> bool {
    let awaits_operand =
        |it: Token<'_>| it.kind() == TokenKind::Sign && !matches!(it.text(), ")" | "]" | "%");
    match token.text() {
        "!" | "~" => true,
        "-" => token.parent().range().start == token.range().start || previous.is_some_and(awaits_operand),
        _ => false,
    }
}

/// In an edge a comparison may lack its left side, so it can follow another sign.
fn would_fuse(first: Token<'_>, second: Token<'_>) -> bool {
    matches!((first.text(), second.text()), ("-", ">" | ">=") | ("!", "=="))
}
