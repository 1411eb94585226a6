//! What goes to standard error: diagnostics, notes and progress. Colour and bars appear only on a terminal.

use std::fmt::Display;
use std::io::{self, Write};
use std::ops::Range;

use annotate_snippets::{AnnotationKind, Group, Level, Renderer, Snippet, Title};
use anstream::AutoStream;
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use micromach::tooling::graph::Span;
use micromach::tooling::text;
use micromach::{Diagnostic, Position, Program, Severity};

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
    for it in diagnostics {
        let level = if it.severity() == Severity::Error { Level::ERROR } else { Level::WARNING };
        let title = level.primary_title(it.message()).id(it.code());
        let position = Position { file: it.file(), line: it.line(), column: it.column() };
        print(&(with_source(title, position, it.source_line(), it.highlight(), it.help()) + "\n"));
    }
}

/// Prints an error about a statement of a model that compiled.
pub fn error_at(message: &str, program: &Program, statement: Span) {
    say_at(Level::ERROR, message, program, statement);
}

/// Prints a note about one.
pub fn note_at(message: &str, program: &Program, statement: Span) {
    say_at(Level::NOTE, message, program, statement);
}

fn say_at(level: Level<'_>, message: &str, program: &Program, statement: Span) {
    const MOST_CHARACTERS: usize = 200;
    let first_line = text::slice(program, statement).lines().next().unwrap_or_default();
    let text: String = first_line.chars().take(MOST_CHARACTERS).collect();
    let (title, position) = (level.primary_title(message), text::position(program, statement));
    print(&with_source(title, position, &text, 0..text.len(), None));
}

fn with_source(
    title: Title<'_>,
    position: Position<'_>,
    excerpt: &str,
    highlight: Range<usize>,
    help: Option<&str>,
) -> String {
    // The renderer counts the column in the excerpt, which may not begin where its line does.
    let counted = Position { column: excerpt[..highlight.start].chars().count() as u32 + 1, ..position };
    let snippet = Snippet::source(excerpt).path(position.file).line_start(position.line as usize);
    let group = title.element(snippet.annotation(AnnotationKind::Primary.span(highlight)));
    let text = render(group.elements(help.map(|help| Level::HELP.message(help))));
    text.replacen(&format!("{counted}\n"), &format!("{position}\n"), 1)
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

fn say(level: Level<'_>, message: &dyn Display) {
    let message: String =
        message.to_string().replace(|it: char| it.is_control() && !matches!(it, '\n' | '\t'), "\u{fffd}");
    print(&render(Group::with_title(level.secondary_title(message))));
}

fn render(group: Group<'_>) -> String {
    let is_plain = AutoStream::choice(&io::stderr()) == anstream::ColorChoice::Never;
    if is_plain { Renderer::plain() } else { Renderer::styled() }.render(&[group])
}

fn print(text: &str) {
    // If standard error is closed, there is nobody left to tell.
    let _ = anstream::stderr().write_all(format!("{text}\n").as_bytes());
}
