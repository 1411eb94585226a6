//! Colours from the syntax tree, which alone tells a word such as `end` as a keyword from the same as a name.

use lsp_types::{Position, SemanticToken, SemanticTokens};
use micromach::tooling::syntax::{NodeKind, Syntax, Token, TokenKind};

use crate::text::Text;

/// The protocol's names for the styles. An answer gives a style by its place here.
pub const STYLES: [&str; 7] = ["comment", "keyword", "number", "string", "variable", "function", "type"];

pub fn highlight(text: &Text) -> SemanticTokens {
    let syntax = Syntax::parse_part(&[text.source()]);
    let (mut data, mut last) = (Vec::new(), Position::new(0, 0));
    let mut walk = text.walk();
    for token in syntax.file(0).root().tokens() {
        let Some(style) = STYLES.iter().position(|&it| Some(it) == style(token)) else { continue };
        // Not every client can colour a piece that spans lines.
        let mut offset = token.range().start;
        for line in token.text().split('\n') {
            let (start, end) = (walk(offset), walk(offset + line.len()));
            offset += line.len() + 1;
            if start != end {
                data.push(SemanticToken {
                    delta_line: start.line - last.line,
                    delta_start: start.character - if start.line == last.line { last.character } else { 0 },
                    length: end.character - start.character,
                    token_type: style as u32,
                    token_modifiers_bitset: 0,
                });
                last = start;
            }
        }
    }
    SemanticTokens::new(None, data)
}

fn style(token: Token<'_>) -> Option<&'static str> {
    Some(match token.kind() {
        TokenKind::LineComment | TokenKind::BlockComment => "comment",
        TokenKind::Keyword => "keyword",
        TokenKind::Number => "number",
        TokenKind::String => "string",
        TokenKind::Name => match (token.parent().kind(), token.parent().parent()?.kind()) {
            (NodeKind::Mention, NodeKind::Call | NodeKind::Fold) => "function",
            (NodeKind::Mention, _) | (NodeKind::Name, NodeKind::Definition | NodeKind::Unit) => "type",
            _ => "variable",
        },
        _ => return None,
    })
}
