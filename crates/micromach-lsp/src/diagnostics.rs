//! The compiler's errors and warnings, and what the client has been told of them.

use std::collections::BTreeMap;

use lsp_types::{Code, Diagnostic, DiagnosticSeverity, Message, PublishDiagnosticsParams};
use micromach::Severity;
use micromach::tooling::text::span_of;

use crate::model::Model;
use crate::text::Text;
use crate::workspace::Workspace;

pub fn convert(model: &Model, found: &micromach::Diagnostic) -> Diagnostic {
    let help = found.help().map(|help| format!("\nhelp: {help}")).unwrap_or_default();
    Diagnostic {
        range: model.range(span_of(found)),
        severity: Some(match found.severity() {
            Severity::Error => DiagnosticSeverity::Error,
            Severity::Warning => DiagnosticSeverity::Warning,
        }),
        code: Some(Code::String(found.code().into())),
        code_description: None,
        source: Some("micromach".into()),
        message: Message::String(format!("{}{help}", found.message())),
        tags: None,
        related_information: None,
        data: None,
    }
}

/// What the client shows for each URI.
#[derive(Default)]
pub struct Published(BTreeMap<String, PublishDiagnosticsParams>);

impl Published {
    /// Checks the models of all open files, and gives what the client does not know yet.
    pub fn update(&mut self, workspace: &mut Workspace) -> Vec<PublishDiagnosticsParams> {
        let none = |text: &Text| PublishDiagnosticsParams {
            uri: text.uri.as_str().into(),
            version: text.version,
            diagnostics: Vec::new(),
        };
        let mut now: BTreeMap<_, _> =
            workspace.buffers.values().map(|it| (it.uri.clone(), none(it))).collect();
        for model in workspace.open_models() {
            for found in model.diagnostics() {
                let (file, diagnostic) = (model.file(span_of(found)), convert(&model, found));
                let shown = &mut now.entry(file.uri.clone()).or_insert_with(|| none(file)).diagnostics;
                // Models that share a file find the same in it.
                if !shown.contains(&diagnostic) {
                    shown.push(diagnostic);
                }
            }
        }
        let before = std::mem::replace(&mut self.0, now);
        let gone = before.iter().filter(|(uri, _)| !self.0.contains_key(*uri));
        let gone = gone.map(|(uri, _)| PublishDiagnosticsParams {
            uri: uri.as_str().into(),
            version: None,
            diagnostics: Vec::new(),
        });
        let changed = self.0.iter().filter(|&(uri, shown)| before.get(uri) != Some(shown));
        gone.chain(changed.map(|(_, shown)| shown.clone())).collect()
    }
}
