//! From text to a [`Tree`]. Nothing here recurses, so no text can overflow the stack.

mod expression;
mod lexer;
mod mistakes;
mod node;
mod parser;
mod statement;
mod strings;
mod token;
mod tree;

pub(crate) use tree::*;

use crate::diagnostic::Report;
use lexer::Lexer;
use parser::Parser;

/// The most levels of brackets, prefixes and powers, of definitions, and of instances.
pub(crate) const MAX_NESTING: usize = 256;

/// Parses the report's texts. After most errors there is still a tree that is worth checking.
pub(crate) fn parse(report: &mut Report<'_>) -> Option<Tree> {
    let (tree, has_long_string) = attempt(report, true);
    if has_long_string && report.has_errors() {
        // A string may span lines, but one that does so among errors has most likely lost a quote.
        let mut second_report = Report::new(report.texts);
        let (second_tree, _) = attempt(&mut second_report, false);
        if second_report.error_count() <= report.error_count() {
            *report = second_report;
            return second_tree;
        }
    }
    tree
}

fn attempt(report: &mut Report<'_>, strings_span_lines: bool) -> (Option<Tree>, bool) {
    let lexed = Lexer::new(report, strings_span_lines).run();
    let (has_long_string, is_cut_short) = (lexed.has_long_string, lexed.is_cut_short);
    (Parser::new(lexed, report).run().filter(|_| !is_cut_short), has_long_string)
}
