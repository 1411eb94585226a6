//! From text to a [`Tree`]. Only subscripts, folds over loops and blocks of commands recurse, and no
//! deeper than [`MAX_NESTING`].

mod action;
mod command;
mod expression;
mod functions;
mod lexer;
mod loops;
mod mistakes;
mod node;
mod parser;
mod path;
mod persona;
mod statement;
mod strings;
mod token;
mod tree;
mod words;

pub(crate) use command::{Action, Command, CommandKind};
pub(crate) use functions::{BUILTINS, Builtin};
pub(crate) use lexer::is_name;
pub(crate) use persona::{Clause, Given, Label, Persona, Rule};
pub(crate) use tree::*;
pub(crate) use words::{Symbol, Words, join_texts};

use crate::diagnostic::Report;
use lexer::Lexer;
use parser::Parser;

/// The most levels of brackets, prefixes and powers, of blocks, of definitions, and of instances.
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
