//! A model's parts as plain objects. `js/types.ts` has their types.

use micromach::{AssertionInfo, Diagnostic, Domain, NodeInfo, Parameter, Position, Program};
use wasm_bindgen::JsValue;

use crate::amounts::{Exact, name};
use crate::host::{list, record, variant};

pub fn diagnostic(it: &Diagnostic) -> JsValue {
    // JavaScript counts a string in UTF-16.
    let index = |byte: usize| it.source_line()[..byte].encode_utf16().count();
    record! {
        severity: variant(it.severity()),
        code: it.code(),
        file: it.file(),
        line: it.line(),
        column: it.column(),
        message: it.message(),
        help: it.help(),
        missingSource: it.missing_source(),
        sourceLine: it.source_line(),
        highlight: list([index(it.highlight().start), index(it.highlight().end)]),
        text: it.to_string(),
    }
}

pub fn node(program: &Program, it: &NodeInfo<'_>) -> JsValue {
    record! {
        path: it.path(),
        kind: it.kind().map_or_else(|| "let".into(), variant),
        when: variant(it.when()),
        pushes: it.pushes(),
        takesAll: it.takes_all(),
        isInstant: it.is_instant(),
        isRandom: it.is_random(),
        isReal: it.is_real(),
        keys: list(it.keys()),
        parameters: list(it.parameters().map(|it| parameter(program, &it))),
        unit: it.unit(),
        definition: it.definition(),
        instancePool: it.instance_pool().map(|pool| name(program, pool)),
        position: position(it.position()),
    }
}

fn parameter(program: &Program, it: &Parameter<'_>) -> JsValue {
    match it.domain {
        Domain::Whole { min, max } => {
            record! { name: it.name, min: Exact::whole(min), max: Exact::whole(max) }
        }
        Domain::Instance(pool) => record! { name: it.name, pool: name(program, pool) },
    }
}

pub fn assertion(it: AssertionInfo<'_>) -> JsValue {
    record! { path: it.path(), message: it.message(), position: position(it.position()) }
}

fn position(it: Position<'_>) -> JsValue {
    record! { file: it.file, line: it.line, column: it.column }
}
