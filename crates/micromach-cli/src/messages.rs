//! What goes to standard error: diagnostics, notes and progress. Colour and bars appear only on a terminal.

use std::fmt::Display;
use std::io::{self, Write};

use annotate_snippets::{AnnotationKind, Group, Level, Origin, Renderer, Snippet};
use anstream::AutoStream;
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use micromach::tooling::{self, graph::Span};
use micromach::{Diagnostic, Faults, Position, Program, Severity};

pub fn error(message: impl Display) {
    say(Level::ERROR, &message);
}

pub fn warning(message: impl Display) {
    say(Level::WARNING, &message);
}

pub fn note(message: impl Display) {
    say(Level::NOTE, &message);
}

/// Prints errors and warnings, each with its source line.
pub fn diagnostics<'a>(diagnostics: impl IntoIterator<Item = &'a Diagnostic>) {
    for diagnostic in diagnostics {
        let level = if diagnostic.severity() == Severity::Error { Level::ERROR } else { Level::WARNING };
        let title = level.primary_title(diagnostic.message()).id(diagnostic.code());
        let (line, highlight) = (diagnostic.source_line(), diagnostic.highlight());
        let snippet = Snippet::source(line)
            .line_start(diagnostic.line() as usize)
            .annotation(AnnotationKind::Primary.span(highlight.clone()));
        // The snippet would work the column out from its line, which is wrong if a long line was cut.
        let group = if line[..highlight.start].chars().count() + 1 == diagnostic.column() as usize {
            title.element(snippet.path(diagnostic.file()))
        } else {
            let origin = Origin::path(diagnostic.file())
                .line(diagnostic.line() as usize)
                .char_column(diagnostic.column() as usize);
            title.element(origin).element(snippet)
        };
        print(group.elements(diagnostic.help().map(|help| Level::HELP.message(help))), "\n\n");
    }
}

/// Prints an error about a statement of a model that compiled.
pub fn error_at(message: &str, program: &Program, statement: Span) {
    const MOST_CHARACTERS: usize = 200;
    let Position { file, line, column } = tooling::position(program, statement);
    let first_line = tooling::text(program, statement).lines().next().unwrap_or_default();
    let text: String = first_line.chars().take(MOST_CHARACTERS).collect();
    let origin = Origin::path(file).line(line as usize).char_column(column as usize);
    let snippet = Snippet::source(&text)
        .line_start(line as usize)
        .annotation(AnnotationKind::Primary.span(0..text.len()));
    print(Level::ERROR.primary_title(message).element(origin).element(snippet), "\n");
}

/// A bar that counts up to `total`, or a counter without one. It vanishes when dropped.
pub fn progress(total: Option<u64>, unit: &str) -> ProgressBar {
    let (bar, template) = match total {
        Some(total) => (
            ProgressBar::new(total),
            format!("{{wide_bar}} {{human_pos}}/{{human_len}} {unit}, {{eta}} left"),
        ),
        None => (ProgressBar::no_length(), format!("{{spinner}} {{human_pos}} {unit} {{msg}}")),
    };
    let style = ProgressStyle::with_template(&template).unwrap_or_else(|_| ProgressStyle::default_bar());
    bar.with_style(style).with_finish(ProgressFinish::AndClear)
}

/// One kind of fault, in words.
pub fn fault(fault: Faults) -> &'static str {
    match fault {
        Faults::OVERFLOW => "overflow: a value does not fit in 64 bits",
        Faults::UNDEFINED => "a division by zero or another undefined result gave 0",
        Faults::JAM => "a gate is jammed: its outputs cannot take all that it holds",
        Faults::BUDGET => "an instance pool has no room within the memory budget",
        Faults::DICE => "`roll` throws at most 10,000 dice",
        _ => "an assertion is violated",
    }
}

/// "1 step" or "2 steps".
pub fn counted(count: impl Display, noun: &str) -> String {
    let count = count.to_string();
    format!("{count} {noun}{}", if count == "1" { "" } else { "s" })
}

fn say(level: Level<'_>, message: &dyn Display) {
    let message: String =
        message.to_string().replace(|it: char| it.is_control() && !matches!(it, '\n' | '\t'), "\u{fffd}");
    print(Group::with_title(level.secondary_title(message)), "\n");
}

fn print(group: Group<'_>, end: &str) {
    let is_plain = AutoStream::choice(&io::stderr()) == anstream::ColorChoice::Never;
    let text = if is_plain { Renderer::plain() } else { Renderer::styled() }.render(&[group]) + end;
    // If standard error is closed, there is nobody left to tell.
    let _ = anstream::stderr().write_all(text.as_bytes());
}
