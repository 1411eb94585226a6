//! The library's answers as the records of `_records.py`, whose fields are given here in their order.

use std::fmt::Debug;

use micromach::{
    AssertionInfo, Change, Diagnostic, Domain, Event, EventKind, Faults, Node, NodeInfo, Parameter, Parked,
    Position, Program, Quote, QuoteLine, Range, Refusal, Report, Total,
};
use pyo3::call::PyCallArgs;
use pyo3::prelude::*;
use pyo3::sync::PyOnceLock;
use pyo3::types::PyTuple;

use crate::numbers;
use crate::world::Instance;

pub type Record<'py> = PyResult<Bound<'py, PyAny>>;
pub type Records<'py> = PyResult<Bound<'py, PyTuple>>;

pub fn new<'py>(py: Python<'py>, class: &str, fields: impl PyCallArgs<'py>) -> Record<'py> {
    static MODULE: PyOnceLock<Py<PyModule>> = PyOnceLock::new();
    let module = MODULE.get_or_try_init(py, || py.import("micromach._records").map(Bound::unbind))?;
    module.bind(py).call_method1(class, fields)
}

pub fn all<'py>(py: Python<'py>, records: impl Iterator<Item = Record<'py>>) -> Records<'py> {
    PyTuple::new(py, records.collect::<PyResult<Vec<_>>>()?)
}

/// `no_room` for the variant `NoRoom`.
fn word(variant: impl Debug) -> String {
    let mut word = String::new();
    for letter in format!("{variant:?}").chars().take_while(char::is_ascii_alphabetic) {
        word.extend((letter.is_ascii_uppercase() && !word.is_empty()).then_some('_'));
        word.push(letter.to_ascii_lowercase());
    }
    word
}

pub fn faults(faults: Faults) -> impl Iterator<Item = String> {
    faults.iter_names().map(|(name, _)| name.to_lowercase())
}

fn path(program: &Program, node: Node) -> Option<String> {
    program.path(node).map(|path| path.to_string())
}

fn position<'py>(py: Python<'py>, it: Position<'_>) -> Record<'py> {
    new(py, "Position", (it.file, it.line, it.column))
}

pub fn diagnostics<'py>(py: Python<'py>, list: &[Diagnostic]) -> Records<'py> {
    let one = |it: &Diagnostic| {
        let place = position(py, Position { file: it.file(), line: it.line(), column: it.column() })?;
        new(
            py,
            "Diagnostic",
            (word(it.severity()), it.code(), it.message(), it.help(), place, it.to_string()),
        )
    };
    all(py, list.iter().map(one))
}

pub fn node<'py>(py: Python<'py>, program: &Program, it: NodeInfo<'_>) -> Record<'py> {
    let parameter = |Parameter { name, domain, .. }| match domain {
        Domain::Whole { min, max } => new(py, "Parameter", (name, min, max, py.None())),
        Domain::Instance(pool) => new(py, "Parameter", (name, py.None(), py.None(), path(program, pool))),
    };
    let modifiers = [
        ("push", it.pushes()),
        ("all", it.takes_all()),
        ("instant", it.is_instant()),
        ("random", it.is_random()),
        ("real", it.is_real()),
    ];
    let modifiers: Vec<_> = modifiers.into_iter().filter_map(|(name, has)| has.then_some(name)).collect();
    let fields = (
        it.path(),
        it.kind().map_or_else(|| "let".into(), word),
        word(it.when()),
        PyTuple::new(py, modifiers)?,
        PyTuple::new(py, it.keys())?,
        all(py, it.parameters().map(parameter))?,
        it.unit(),
        it.definition(),
        it.instance_pool().and_then(|pool| path(program, pool)),
        position(py, it.position())?,
    );
    new(py, "Node", fields)
}

pub fn assertion<'py>(py: Python<'py>, it: AssertionInfo<'_>) -> Record<'py> {
    new(py, "Assertion", (it.path(), it.message(), position(py, it.position())?))
}

pub fn refusal<'py>(py: Python<'py>, program: &Program, it: Option<Refusal>) -> Record<'py> {
    let Some(it) = it else { return Ok(py.None().into_bound(py)) };
    let amount = numbers::of_either(py, it.amount, it.amount_big())?;
    let (message, text) = (program.refusal_message(it), program.explain_refusal(it).to_string());
    new(
        py,
        "Refusal",
        (word(it.reason), path(program, it.node), it.instance.map(Instance), amount, message, text),
    )
}

pub fn quote<'py>(py: Python<'py>, program: &Program, it: &Quote<'_>) -> Record<'py> {
    let range = |it: Range| {
        let most = it.most.map(|most| numbers::of_amount(py, most)).transpose()?;
        new(py, "Range", (numbers::of_amount(py, it.least)?, most))
    };
    let line = |it: &QuoteLine| {
        new(
            py,
            "QuoteLine",
            (path(program, it.pool), it.instance.map(Instance), range(it.taken)?, range(it.given)?),
        )
    };
    new(py, "Quote", (it.count, refusal(py, program, it.refusal)?, all(py, it.lines.iter().map(line))?))
}

pub fn total<'py>(py: Python<'py>, program: &Program, it: Total) -> Record<'py> {
    let [earned, spent, lost] = [it.earned, it.spent, it.lost].map(|amount| numbers::of_amount(py, amount));
    new(py, "Total", (it.cause.and_then(|cause| path(program, cause)), earned?, spent?, lost?))
}

pub fn report<'py>(py: Python<'py>, report: &Report) -> Records<'py> {
    let change = |it: &Change| {
        let amount = numbers::of_either(py, it.amount(), it.amount_big())?;
        new(
            py,
            "Change",
            (word(it.kind()), it.path(), it.old_path(), amount, it.key(), it.instances(), it.to_string()),
        )
    };
    all(py, report.changes().iter().map(change))
}

pub fn parked<'py>(py: Python<'py>, it: &Parked) -> Record<'py> {
    new(py, "Parked", (it.path(), numbers::of_either(py, it.amount(), it.amount_big())?, it.key()))
}

/// An event of a reload may name what only the `former` program has.
pub fn event<'py>(py: Python<'py>, program: &Program, former: Option<&Program>, it: Event) -> Record<'py> {
    let program = former.filter(|_| program.path(it.node).is_none()).unwrap_or(program);
    let (mut values, mut message, mut met) = (None, None, Faults::empty());
    match it.kind {
        // A real pool's event has only whole parts, which would pass for its amounts.
        EventKind::Changed { old, new } => {
            values = program.node(it.node).is_none_or(|it| !it.is_real()).then_some((old, new))
        }
        EventKind::AssertionFailed { nth } => {
            message = program.assertion(it.node, nth).map(|it| it.message())
        }
        EventKind::EndReached => {
            message = program.ends().find(|end| end.handle() == it.node).map(|it| it.message())
        }
        EventKind::Fault(faults) => met = faults,
        _ => {}
    }
    let ((old, now), met) = (values.unzip(), PyTuple::new(py, Vec::from_iter(faults(met)))?);
    new(
        py,
        "Event",
        (
            word(it.kind),
            it.step,
            path(program, it.node),
            it.instance.map(Instance),
            it.tag,
            old,
            now,
            message,
            met,
        ),
    )
}
