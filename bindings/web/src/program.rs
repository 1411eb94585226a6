//! Compiling, and looking into a program.

use micromach::tooling::text::suggest;
use micromach::{CompileError, Node, Override, Program, Source};
use wasm_bindgen::prelude::*;

use crate::describe;
use crate::host::{Failure, list, record, settle};

#[wasm_bindgen]
pub struct CoreProgram(pub(crate) Program);

#[wasm_bindgen]
impl CoreProgram {
    /// The files lie end to end in `bytes`.
    pub fn compile(names: Vec<String>, lengths: &[u32], bytes: &[u8]) -> Option<Self> {
        compiled(Program::compile(&sources(&names, lengths, bytes)))
    }

    pub fn amend(&self, names: Vec<String>, lengths: &[u32], bytes: &[u8]) -> Option<Self> {
        compiled(self.0.amend(&sources(&names, lengths, bytes)))
    }

    pub fn with_totals(&self, pools: &[u64]) -> Option<Self> {
        let pools: Vec<_> = pools.iter().copied().map(Node::from_bits).collect();
        settle(&self.0, self.0.with_totals(&pools).map(|it| Some(Self(it))).map_err(Failure::Core))
    }

    pub fn with_overrides(&self, paths: Vec<String>, numbers: Vec<String>) -> Option<Self> {
        let overrides: Vec<_> =
            paths.iter().zip(&numbers).map(|(path, number)| Override { path, number }).collect();
        let program = self.0.with_overrides(&overrides).map_err(|error| {
            let diagnostics = error.cause.iter().flat_map(CompileError::diagnostics);
            let details =
                record! { path: &error.path, diagnostics: list(diagnostics.map(describe::diagnostic)) };
            Failure::Other("override", error.to_string(), details)
        });
        settle(&self.0, program.map(|it| Some(Self(it))))
    }

    /// The handle of a node, `let` or family.
    pub fn handle(&self, path: &str) -> u64 {
        let node = Node::from_path(path);
        if self.0.node(node).is_none() && self.0.members(node).is_none() {
            unknown(&self.0, path).raise(None);
        }
        node.to_bits()
    }

    pub fn fingerprint(&self) -> u64 {
        self.0.fingerprint()
    }

    pub fn warnings(&self) -> JsValue {
        list(self.0.warnings().iter().map(describe::diagnostic))
    }

    pub fn source_names(&self) -> JsValue {
        list(self.0.source_names())
    }

    pub fn node(&self, path: &str) -> JsValue {
        self.0.node(Node::from_path(path)).map(|it| describe::node(&self.0, &it)).into()
    }

    pub fn nodes(&self) -> JsValue {
        list(self.0.nodes().map(|it| describe::node(&self.0, &it)))
    }

    pub fn members(&self, family: &str) -> JsValue {
        self.0.members(Node::from_path(family)).map(|paths| list(paths.map(|it| it.to_string()))).into()
    }

    pub fn assertions(&self) -> JsValue {
        list(self.0.assertions().map(describe::assertion))
    }

    pub fn ends(&self) -> JsValue {
        list(self.0.ends().map(describe::assertion))
    }
}

/// The core knows only the hash of a path that it lacks, so it cannot name it.
pub fn unknown(program: &Program, path: &str) -> Failure {
    let paths: Vec<_> = program.nodes().map(|it| it.path()).collect();
    let member = program.members(Node::from_path(path)).and_then(|mut members| members.next());
    let message = match (member, suggest(path, paths.iter().map(String::as_str))) {
        (Some(member), _) => format!("`{path}` is a family: name one of its members, such as `{member}`"),
        (None, Some(hint)) => format!("the model has no `{path}`; {hint}"),
        (None, None) => format!("the model has no `{path}`"),
    };
    Failure::Other("unknownNode", message, JsValue::UNDEFINED)
}

fn sources<'a>(names: &'a [String], lengths: &[u32], mut bytes: &'a [u8]) -> Vec<Source<'a>> {
    let files = lengths.iter().map_while(|&length| bytes.split_off(..length as usize));
    names.iter().zip(files).map(|(name, file)| Source::new(name, file)).collect()
}

fn compiled(result: Result<Program, CompileError>) -> Option<CoreProgram> {
    let raise = |error: CompileError| {
        let details = record! { diagnostics: list(error.diagnostics().iter().map(describe::diagnostic)) };
        Failure::Other("compile", error.to_string(), details).raise(None);
    };
    result.map(CoreProgram).map_err(raise).ok()
}
