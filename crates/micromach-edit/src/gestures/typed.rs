//! Checks that what was typed in a field is just what the field stands for, by parsing it in a statement
//! of its own.

use micromach::tooling::syntax::{Node, NodeKind, Syntax};
use micromach::{Severity, Source};

use super::{Refusal, refuse, tree};

/// Whether `written` is one whole phrase of this kind, between `before` and `after`.
fn is_phrase(kind: NodeKind, [before, written, after]: [&str; 3]) -> bool {
    let text = [before, written, after].concat();
    let syntax = Syntax::parse_part(&[Source::new("", &text)]);
    let (root, range) = (syntax.file(0).root(), before.len()..before.len() + written.len());
    root.text() == text
        && !written.contains('\n')
        && syntax.diagnostics().iter().all(|it| it.severity() != Severity::Error)
        && tree::statements(&syntax).count() == 1
        && !root.tokens().any(|token| token.kind().is_comment())
        && root.descendants().any(|node: Node<'_>| node.kind() == kind && node.range() == range)
}

pub fn name(typed: &str) -> Result<&str, Refusal> {
    let name = typed.trim();
    if !name.contains(['.', '[']) && is_phrase(NodeKind::Name, ["pool ", name, ""]) {
        Ok(name)
    } else if !name.is_empty() && name.bytes().all(|byte| byte.is_ascii_lowercase()) {
        refuse(format!("`{name}` is a word of the language, so it cannot be a name"))
    } else {
        refuse(format!("`{name}` is no name: use letters, digits and `_`, and do not start with a digit"))
    }
}

/// What stands between the `-` and the `->` of a flow.
pub fn rate(typed: &str) -> Result<&str, Refusal> {
    let rate = typed.trim();
    match rate.is_empty() || is_phrase(NodeKind::Label, ["a -", rate, "-> b"]) {
        true => Ok(rate),
        false => refuse(format!("`{rate}` is no rate: write one such as `3`, `2 * level`, `1..6` or `5|10`")),
    }
}

/// What stands between the `.` and the `.>` of a condition.
pub fn test(typed: &str) -> Result<&str, Refusal> {
    let test = typed.trim();
    match is_phrase(NodeKind::Label, ["a .", test, ".> b"]) {
        true => Ok(test),
        false => refuse(format!("`{test}` is no test: write one such as `> 0` or `== 3`")),
    }
}

pub fn expression(typed: &str) -> Result<&str, Refusal> {
    let formula = typed.trim();
    match is_phrase(NodeKind::Expression, ["let a = ", formula, ""]) {
        true => Ok(formula),
        false => refuse(format!("`{formula}` is no formula")),
    }
}

/// The value of an option of this kind of node, in brackets if it needs them.
pub fn option(kind: &str, word: &str, typed: &str) -> Result<String, Refusal> {
    let (before, after) = match (kind, word) {
        ("action", _) => ("action a ".into(), " {}"),
        ("choice", "at") => ("choice a of b ".into(), ""),
        _ => (format!("{kind} a "), ""),
    };
    let value = typed.trim();
    let fits = |value: &String| is_phrase(NodeKind::Option, [&before, &format!("{word} {value}"), after]);
    let found = [value.into(), format!("({value})")].into_iter().find(fits);
    found.map_or_else(|| refuse(format!("`{value}` cannot follow `{word}`")), Ok)
}
