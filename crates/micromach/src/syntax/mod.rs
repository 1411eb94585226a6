//! From text to a [`Tree`]. Only subscripts, folds over loops and blocks of commands recurse, and no
//! deeper than [`MAX_NESTING`].
//!
//! For an editor, the same pass also keeps a [`Record`] of every comment and phrase.

mod action;
mod command;
mod expression;
mod functions;
mod kinds;
mod lexer;
mod loops;
mod lossless;
mod mistakes;
mod node;
mod parser;
mod path;
mod persona;
mod record;
mod statement;
mod strings;
mod token;
mod tree;
mod unclosed;
mod words;

pub(crate) use command::{Action, Command, CommandKind};
pub(crate) use functions::{BUILTINS, Builtin};
pub use kinds::{NodeKind, TokenKind};
pub(crate) use lexer::{is_name, is_reserved};
pub(crate) use lossless::{Branch, Leaf, Lossless};
pub(crate) use persona::{Clause, Given, Label, Persona, Rule};
pub(crate) use record::Record;
pub(crate) use tree::*;
pub(crate) use unclosed::parse_closing_blocks;
pub(crate) use words::{Symbol, Words, join_texts};

use crate::diagnostic::{Report, report};
use crate::graph::Span;
use lexer::Lexer;
use parser::Parser;

/// The most levels of brackets, prefixes and powers, of blocks, of definitions, and of instances.
pub(crate) const MAX_NESTING: usize = 256;

/// Parses the report's texts. After most errors there is still a tree that is worth checking.
pub(crate) fn parse(report: &mut Report<'_>) -> Option<Tree> {
    best_attempt(report, false).tree
}

/// The same, with all that a lossless tree is made of.
pub(crate) fn parse_and_record(report: &mut Report<'_>) -> (Option<Tree>, Record) {
    let Attempt { tree, record, .. } = best_attempt(report, true);
    (tree, record.unwrap_or_default())
}

struct Attempt {
    tree: Option<Tree>,
    record: Option<Record>,
    has_long_string: bool,
}

fn best_attempt(report: &mut Report<'_>, records: bool) -> Attempt {
    if let Some(source) = report.texts.too_long() {
        let span = Span { source, start: 0, end: 0 };
        report!(report, TextLimit, span, "the model's text is longer than the limit of 16 MiB");
        report.is_muted = true;
    }
    let first = attempt(report, records, true);
    if first.has_long_string && report.has_errors() && report.texts.too_long().is_none() {
        // A string may span lines, but one that does so among errors has most likely lost a quote.
        let mut second_report = report.afresh();
        let second = attempt(&mut second_report, records, false);
        if second_report.error_count() <= report.error_count() {
            *report = second_report;
            return second;
        }
    }
    first
}

fn attempt(report: &mut Report<'_>, records: bool, strings_span_lines: bool) -> Attempt {
    let lexed = Lexer::new(report, records, strings_span_lines).run();
    let (has_long_string, is_cut_short) = (lexed.has_long_string, lexed.is_cut_short);
    let (tree, record) = Parser::new(lexed, report).run();
    Attempt { tree: tree.filter(|_| !is_cut_short), record, has_long_string }
}
