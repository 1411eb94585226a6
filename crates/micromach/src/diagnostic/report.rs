//! Collects the diagnostics of one compilation.

use super::{Advice, Code, Diagnostic, Speller, printable};
use crate::graph::Span;
use crate::hash::Set;
use crate::source::Texts;

/// How many errors are shown, and how many warnings.
const MAX_SHOWN: usize = 200;
/// The longest message in bytes. Only names of absurd length reach it.
const MAX_MESSAGE: usize = 600;

/// `report!(report, Code, span, message, help)`, where the help may be left out or be an `Option`.
/// The texts are made only if they will be shown: a million instances may share one mistake.
macro_rules! report {
    ($report:expr, $code:ident, $span:expr, $message:expr $(,)?) => {
        report!($report, $code, $span, $message, None::<&str>)
    };
    ($report:expr, $code:ident, $span:expr, $message:expr, $help:expr $(,)?) => {{
        let (code, span) = ($crate::diagnostic::Code::$code, $span);
        if $report.admits(code, span) {
            let (message, help) = ($message, $help);
            $report.push(code, span, &message, $crate::diagnostic::Help::advice(help));
        }
    }};
}
pub(crate) use report;

/// `flaw!(Code, span, message, help)`, with the help as for [`report!`].
macro_rules! flaw {
    ($code:ident, $span:expr, $message:expr $(,)?) => {
        flaw!($code, $span, $message, None::<&str>)
    };
    ($code:ident, $span:expr, $message:expr, $help:expr $(,)?) => {
        $crate::diagnostic::Flaw::new(
            $crate::diagnostic::Code::$code,
            $span,
            &$message,
            $crate::diagnostic::Help::advice($help),
        )
    };
}
pub(crate) use flaw;

/// An error that is reported only if the text that has it turns out to count.
#[derive(Clone)]
pub(crate) struct Flaw {
    code: Code,
    span: Span,
    message: Box<str>,
    help: Option<Box<Advice>>,
}

impl Flaw {
    #[cold]
    pub(crate) fn new(code: Code, span: Span, message: &str, help: Option<Advice>) -> Self {
        Self { code, span, message: clip(message).into(), help: help.map(Box::new) }
    }
}

pub(crate) struct Report<'a> {
    pub(crate) texts: &'a Texts,
    pub(crate) speller: Speller,
    /// The texts may be only a part of a model, so what other files could supply is not missed.
    pub(crate) is_of_part: bool,
    /// The parser is guessing, so what it finds wrong may not be.
    pub(crate) is_muted: bool,
    shown: Vec<Diagnostic>,
    seen: Set<(Code, Span)>,
    errors: Tally,
    warnings: Tally,
}

#[derive(Default)]
struct Tally {
    count: usize,
    first_left_out: Span,
}

impl<'a> Report<'a> {
    pub(crate) fn new(texts: &'a Texts) -> Self {
        let (speller, shown, seen, errors, warnings) = Default::default();
        Self { texts, speller, is_of_part: false, is_muted: false, shown, seen, errors, warnings }
    }

    pub(crate) fn of_part(texts: &'a Texts) -> Self {
        Self { is_of_part: true, ..Self::new(texts) }
    }

    /// An empty report on the same texts.
    pub(crate) fn afresh(&self) -> Self {
        Self { is_of_part: self.is_of_part, ..Self::new(self.texts) }
    }

    pub(crate) fn has_errors(&self) -> bool {
        self.errors.count > 0
    }

    pub(crate) fn error_count(&self) -> usize {
        self.errors.count
    }

    /// Counts a problem unless it is known, and says whether to [`Self::push`] it.
    #[cold]
    pub(crate) fn admits(&mut self, code: Code, span: Span) -> bool {
        let is_excused = self.is_of_part && matches!(code, Code::MissingSource | Code::UnknownUnit);
        if self.is_muted || is_excused || !self.seen.insert((code, span)) {
            return false;
        }
        let tally = if code.is_error() { &mut self.errors } else { &mut self.warnings };
        tally.count += 1;
        if tally.count == MAX_SHOWN + 1 {
            tally.first_left_out = span;
        }
        tally.count <= MAX_SHOWN
    }

    #[cold]
    pub(crate) fn push(&mut self, code: Code, span: Span, message: &str, help: Option<Advice>) {
        let mut found = Diagnostic::new(self.texts, code.text(), span, clip(message), None);
        if let Some(help) = &help {
            advise(&mut found, self.texts, help);
        }
        self.show(found);
    }

    /// Gives other help for what has been reported at `span`, now that more is known.
    #[cold]
    pub(crate) fn revise(&mut self, span: Span, help: &Advice) {
        if let Some(found) = self.shown.iter_mut().rfind(|found| found.detail.span == span) {
            advise(found, self.texts, help);
        }
    }

    pub(crate) fn add(&mut self, flaw: &Flaw) {
        if self.admits(flaw.code, flaw.span) {
            self.push(flaw.code, flaw.span, &flaw.message, flaw.help.as_deref().cloned());
        }
    }

    /// Reports that the file of this name, which the text asks for at `span`, is not among the sources.
    pub(crate) fn add_missing(&mut self, span: Span, name: &str) {
        if self.admits(Code::MissingSource, span) {
            let message = format!("the file `{name}` is missing");
            let help =
                "its name is relative to the folder of this source; a game passes it among the sources";
            let mut found =
                Diagnostic::new(self.texts, Code::MissingSource.text(), span, clip(&message), Some(help));
            found.detail.missing_source = Some(name.into());
            self.show(found);
        }
    }

    fn show(&mut self, diagnostic: Diagnostic) {
        let start = |it: &Diagnostic| (it.detail.span.source, it.detail.span.start);
        self.shown.insert(self.shown.partition_point(|other| start(other) <= start(&diagnostic)), diagnostic);
    }

    pub(crate) fn so_far(&self) -> Vec<Diagnostic> {
        self.shown.clone()
    }

    /// The diagnostics in the order of the text, and then how many were left out.
    pub(crate) fn finish(self) -> Vec<Diagnostic> {
        let mut diagnostics = self.shown;
        for (tally, code, kind) in
            [(self.errors, Code::MoreErrors, "errors"), (self.warnings, Code::MoreWarnings, "warnings")]
        {
            if tally.count > MAX_SHOWN {
                let message =
                    format!("too many {kind} to show: {} more, the first here", tally.count - MAX_SHOWN);
                diagnostics.push(Diagnostic::new(
                    self.texts,
                    code.text(),
                    tally.first_left_out,
                    &message,
                    None,
                ));
            }
        }
        diagnostics
    }
}

fn advise(diagnostic: &mut Diagnostic, texts: &Texts, help: &Advice) {
    diagnostic.help = Some(printable(clip(&help.text)).into());
    diagnostic.detail.fix = help.fix(texts, diagnostic.detail.span);
}

fn clip(text: &str) -> &str {
    &text[..text.floor_char_boundary(MAX_MESSAGE)]
}
