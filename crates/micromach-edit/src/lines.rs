//! Where a new line can follow a statement.

use micromach::tooling::syntax::{Node, Token, TokenKind};

/// Where a statement's line ends, unless more than comments follow it there. A comment on that line may go on
/// in those that stand right under it, and then their last line counts.
pub fn end_of_line(statement: Node<'_>) -> Option<usize> {
    let mut token = statement.tokens().next_back()?;
    while let Some(next) = token.next() {
        if !next.kind().is_trivia() {
            return None;
        }
        let line_end = next.text().find('\n').filter(|_| next.kind() == TokenKind::Space);
        if let Some(end) = line_end.filter(|_| !goes_on(token, next)) {
            return Some(next.range().start + end);
        }
        token = next;
    }
    Some(token.range().end)
}

/// Whether a comment is followed, across this gap, by one in the next line and the same column.
fn goes_on(comment: Token<'_>, gap: Token<'_>) -> bool {
    let text = comment.parent().file().text();
    let column = |it: Token<'_>| text[..it.range().start].chars().rev().take_while(|&it| it != '\n').count();
    let is_comment = |it: Token<'_>| it.kind() == TokenKind::LineComment;
    is_comment(comment)
        && gap.text().matches('\n').count() == 1
        && gap.next().is_some_and(|next| is_comment(next) && column(next) == column(comment))
}
