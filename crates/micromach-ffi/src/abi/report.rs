//! Reports
//!
//! What came of compiling, of starting a world, or of a load or reload. Text from a report lasts until the
//! report is freed.

use std::ffi::c_char;
use std::fmt;

use micromach::tooling::memory::try_collect;
use micromach::{Change, ChangeKind, Diagnostic, Error, Report, Severity};

use super::*;
use crate::boundary::{Array, Failure, Out, Strings, borrow, free, status_of};

/// The model does not compile.
pub const MM_SEVERITY_ERROR: u32 = 1;
/// The model compiles, but may not do what its author meant.
pub const MM_SEVERITY_WARNING: u32 = 2;

/// The node is new, and starts with `amount`.
pub const MM_CHANGE_ADDED: u32 = 1;
/// What cannot be parked is lost, such as a node that held nothing, a waiting request or a remainder.
/// `amount` is how much or how many.
pub const MM_CHANGE_DROPPED: u32 = 2;
/// The node has the state of `old_path`, and holds `amount`.
pub const MM_CHANGE_RENAMED: u32 = 3;
/// The pool is a tuning value, and takes its new `at`, which is `amount`.
pub const MM_CHANGE_RETUNED: u32 = 4;
/// The pool keeps `amount`, which is above its `max`.
pub const MM_CHANGE_ABOVE_MAX: u32 = 5;
/// The pool keeps `amount`, which is below its `min`.
pub const MM_CHANGE_BELOW_MIN: u32 = 6;
/// The node is gone or holds nothing now. Its state, which held `amount`, is parked.
pub const MM_CHANGE_PARKED: u32 = 7;
/// The node has its parked state back, which is `amount`.
pub const MM_CHANGE_RETURNED: u32 = 8;
/// The node has become another kind of pool, delay or gate, and holds `amount`.
pub const MM_CHANGE_CONVERTED: u32 = 9;

/// Diagnostics, changes or a failure. Free it with `mm_report_free`.
pub struct mm_report {
    text: mm_text,
    diagnostics: Vec<mm_diagnostic>,
    changes: Vec<mm_change>,
    strings: Strings,
}

/// An error or a warning about a model's text.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct mm_diagnostic {
    /// One of `MM_SEVERITY_*`.
    pub severity: u32,
    /// From 1.
    pub line: u32,
    /// From 1, in characters.
    pub column: u32,
    /// Always 0.
    pub reserved: u32,
    /// Such as `E012`. It stays the same between releases.
    pub code: mm_text,
    /// The source's name.
    pub file: mm_text,
    /// What is wrong, in one line.
    pub message: mm_text,
    /// How to put it right; empty where that is not known.
    pub help: mm_text,
    /// All of the above with the line of source, to show in a console.
    pub rendered: mm_text,
    /// The name under which a used file or a table must be passed, if this error says that it is missing.
    /// Otherwise it is empty.
    pub missing_source: mm_text,
}

/// What a load or reload did to one node. A member of an instance pool has one for all its instances.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct mm_change {
    /// One of `MM_CHANGE_*`.
    pub kind: u32,
    /// Always 0.
    pub reserved: u32,
    /// As its kind says. For a member: the sum over the instances or, if it is retuned or above its `max`,
    /// that of the first instance concerned.
    pub amount: i64,
    /// How many instances it concerns, if the node is a member of an instance pool.
    pub instances: u64,
    /// The node's path: in the old model if it is gone, and otherwise in the new.
    pub path: mm_text,
    /// The path that a renamed node had; otherwise empty.
    pub old_path: mm_text,
    /// In words, such as "renamed `gold` to `coins`".
    pub text: mm_text,
    /// `amount`, with the fraction and the size that a real pool may hold.
    pub amount_big: mm_big,
    /// The key, if the node is a choice; otherwise empty.
    pub key: mm_text,
}

impl mm_report {
    pub(crate) const EMPTY: Self =
        Self { text: mm_text::EMPTY, diagnostics: Vec::new(), changes: Vec::new(), strings: Strings::EMPTY };

    /// What stands in for a report that was refused memory. It is never written to or freed.
    pub(crate) fn out_of_memory() -> *mut Self {
        static REPORT: mm_report = mm_report {
            text: mm_text::lend(b"the system refused to give more memory\0"),
            diagnostics: Vec::new(),
            changes: Vec::new(),
            strings: Strings::EMPTY,
        };
        (&raw const REPORT).cast_mut()
    }

    fn saying(text: &dyn fmt::Display) -> Result<Self, Error> {
        let mut report = Self::EMPTY;
        report.text = report.strings.keep(text)?;
        Ok(report)
    }

    pub(crate) fn of_failure(failure: &Failure<'_>) -> Result<Self, Error> {
        match failure {
            Failure::Compile(error) => Self::of_diagnostics(error.diagnostics()),
            _ => Self::saying(failure),
        }
    }

    pub(crate) fn of_diagnostics(diagnostics: &[Diagnostic]) -> Result<Self, Error> {
        let rendered: Vec<_> = diagnostics.iter().map(ToString::to_string).collect();
        let mut report = Self::saying(&rendered.join("\n"))?;
        let strings = &mut report.strings;
        let describe = |(diagnostic, rendered): (&Diagnostic, &String)| {
            Ok(mm_diagnostic {
                severity: match diagnostic.severity() {
                    Severity::Error => MM_SEVERITY_ERROR,
                    Severity::Warning => MM_SEVERITY_WARNING,
                },
                line: diagnostic.line(),
                column: diagnostic.column(),
                reserved: 0,
                code: strings.keep(&diagnostic.code())?,
                file: strings.keep(&diagnostic.file())?,
                message: strings.keep(&diagnostic.message())?,
                help: strings.keep(&diagnostic.help().unwrap_or_default())?,
                rendered: strings.keep(rendered)?,
                missing_source: strings.keep(&diagnostic.missing_source().unwrap_or_default())?,
            })
        };
        report.diagnostics = try_collect(diagnostics.iter().zip(&rendered).map(describe))?;
        Ok(report)
    }

    pub(crate) fn of_changes(changes: &Report) -> Result<Self, Error> {
        let mut report = Self::saying(changes)?;
        let strings = &mut report.strings;
        let describe = |change: &Change| {
            Ok(mm_change {
                kind: match change.kind() {
                    ChangeKind::Added => MM_CHANGE_ADDED,
                    ChangeKind::Dropped => MM_CHANGE_DROPPED,
                    ChangeKind::Renamed => MM_CHANGE_RENAMED,
                    ChangeKind::Retuned => MM_CHANGE_RETUNED,
                    ChangeKind::AboveMax => MM_CHANGE_ABOVE_MAX,
                    ChangeKind::BelowMin => MM_CHANGE_BELOW_MIN,
                    ChangeKind::Parked => MM_CHANGE_PARKED,
                    ChangeKind::Returned => MM_CHANGE_RETURNED,
                    ChangeKind::Converted => MM_CHANGE_CONVERTED,
                    _ => 0,
                },
                reserved: 0,
                amount: change.amount(),
                instances: change.instances().unwrap_or(0),
                path: strings.keep(&change.path())?,
                old_path: strings.keep(&change.old_path().unwrap_or_default())?,
                text: strings.keep(change)?,
                amount_big: mm_big::of(change.amount_big()),
                key: strings.keep(&change.key().unwrap_or_default())?,
            })
        };
        report.changes = try_collect(changes.changes().iter().map(describe))?;
        Ok(report)
    }
}

/// The whole report as text, without a last line end; empty if it has nothing to say, or is null.
/// `length` is optional.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mm_report_text(report: *const mm_report, length: *mut u64) -> *const c_char {
    let text = report.as_ref().map_or(mm_text::EMPTY, |report| report.text);
    text.with_length(Out::optional(length))
}

/// Lists a compilation's errors and warnings, in the order of the text.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mm_report_diagnostics(
    report: *const mm_report,
    diagnostics: *mut mm_diagnostic,
    capacity: u32,
    stride: u32,
    count: *mut u32,
) -> mm_status {
    status_of(|| {
        let count = Out::required(count, "count")?;
        let out = Array::of_records(diagnostics, capacity, stride, count, "diagnostics")?;
        out.fill(borrow(report, "report")?.diagnostics.iter().copied())
    })
}

/// Lists what a load or reload changed: what is gone, and then the rest in the order of the text.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mm_report_changes(
    report: *const mm_report,
    changes: *mut mm_change,
    capacity: u32,
    stride: u32,
    count: *mut u32,
) -> mm_status {
    status_of(|| {
        let out = Array::of_records(changes, capacity, stride, Out::required(count, "count")?, "changes")?;
        out.fill(borrow(report, "report")?.changes.iter().copied())
    })
}

/// Frees a report, which may be null.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mm_report_free(report: *mut mm_report) {
    if report != mm_report::out_of_memory() {
        free(report, Box::from_raw);
    }
}
