//! Guesses from the indentation where the blocks end that lack their `}`, as they do while someone types.

use super::lexer::Lexer;
use super::parser::Parser;
use super::token::{Lexeme, Token};
use super::{Record, Tree};
use crate::diagnostic::Report;
use crate::hash::Map;
use crate::source::Texts;

/// How many `}` are missing at an offset of a source.
pub(super) type Closings = Map<(u32, u32), usize>;

/// Parses texts that have given no tree, as if each block were closed. What it reports is a guess too.
pub(crate) fn parse_closing_blocks(report: &mut Report<'_>, records: bool) -> (Option<Tree>, Record) {
    let as_written = Lexer::new(&mut report.afresh(), false, false).run();
    let closings = closings(&as_written.lexemes, report.texts);
    let lexed = Lexer::new(report, records, false).closing(closings).run();
    let (tree, record) = Parser::new(lexed, report).run();
    (tree, record.unwrap_or_default())
}

/// A block ends before the first line that is indented no further than that of its `{`.
fn closings(lexemes: &[Lexeme], texts: &Texts) -> Closings {
    let mut indent = 0;
    let indents = lexemes.iter().map(|it| {
        if it.starts_line {
            let before = &texts.text(it.span.source)[..it.span.start as usize];
            indent = before.bytes().rev().take_while(|&byte| byte != b'\n').count();
        }
        indent
    });
    let indents: Vec<_> = indents.collect();
    let is_unmatched = |it: &Lexeme| it.token == Token::OpenBrace && it.value == 0;
    let mut missing = lexemes.iter().filter(|it| is_unmatched(it)).count();
    let (mut closings, mut open) = (Closings::default(), Vec::new());
    // All before the first such brace is sound. One after it may have taken the `}` of the block around it.
    for (index, lexeme) in lexemes.iter().enumerate().skip_while(|(_, it)| !is_unmatched(it)) {
        let indent = indents[index];
        let ends = |heading: &mut Option<usize>| match (*heading, lexeme.token) {
            (_, Token::End) => true,
            (Some(heading), Token::CloseBrace) if lexeme.starts_line => indent < heading,
            (Some(heading), _) if lexeme.starts_line => indent <= heading,
            _ => false,
        };
        while missing > 0 && open.pop_if(ends).is_some() {
            let last = lexemes[index - 1].span;
            *closings.entry((last.source, last.end)).or_default() += 1;
            missing -= 1;
        }
        match lexeme.token {
            Token::OpenBrace => {
                let is_sound = !is_unmatched(lexeme) && indents[lexeme.value as usize] >= indent;
                open.push((!is_sound).then_some(indent));
            }
            Token::CloseBrace => _ = open.pop(),
            _ => {}
        }
    }
    closings
}
