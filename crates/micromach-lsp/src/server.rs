//! What the server can do, and who answers each of the client's messages.

use std::rc::Rc;

use lsp_server::ErrorCode;
use lsp_types::{
    CodeActionRequest, CompletionRequest, DefinitionRequest, DidChangeTextDocumentParams,
    DidOpenTextDocumentParams, DocumentFormattingRequest, DocumentSymbolRequest, HoverRequest, Position,
    PrepareRenameRequest, PublishDiagnosticsParams, ReferencesRequest, RenameRequest, Request,
    SemanticTokensRequest, TextDocumentContentChangeEvent as Change, TextDocumentIdentifier,
    TextDocumentItem, TextDocumentPositionParams,
};
use serde_json::{Value, from_value, json};

use crate::diagnostics::Published;
use crate::model::Cursor;
use crate::text::{Columns, Text};
use crate::workspace::Workspace;
use crate::{completion, edits, highlighting, hover, navigation, outline, uris};

const ENCODINGS: [(&str, Columns); 3] =
    [("utf-16", Columns::Utf16), ("utf-8", Columns::Utf8), ("utf-32", Columns::Utf32)];

/// Why a request has no answer.
pub struct Failure(pub ErrorCode, pub String);

pub struct Server {
    workspace: Workspace,
    encoding: &'static str,
    shows_markdown: bool,
    published: Published,
    /// Whether something has changed since the last check, and since the last search for models.
    needs_check: bool,
    needs_search: bool,
}

impl Server {
    /// It reads only the few parameters that it needs, so that no other can fail a session.
    pub fn new(params: &Value) -> Self {
        let offered = items(&params["capabilities"]["general"]["positionEncodings"]);
        let known =
            offered.iter().find_map(|offered| ENCODINGS.into_iter().find(|(name, _)| offered == name));
        let (encoding, columns) = known.unwrap_or(ENCODINGS[0]);
        let mut folders = names(&params["workspaceFolders"]);
        if folders.is_empty() {
            folders.extend(params["rootUri"].as_str().map(uris::name));
        }
        let formats = items(&params["capabilities"]["textDocument"]["hover"]["contentFormat"]);
        Self {
            workspace: Workspace::new(columns, folders),
            encoding,
            shows_markdown: formats.iter().any(|format| format == "markdown"),
            published: Published::default(),
            needs_check: false,
            needs_search: false,
        }
    }

    /// The answer to `initialize`.
    pub fn introduction(&self) -> Value {
        json!({
            "serverInfo": {"name": "micromach", "version": micromach::VERSION},
            "capabilities": {
                "positionEncoding": self.encoding,
                // Whole texts, so that a message that cannot be read spoils none after it.
                "textDocumentSync": {"openClose": true, "change": 1, "save": true},
                "codeActionProvider": {"codeActionKinds": ["quickfix"]},
                "completionProvider": {"triggerCharacters": [".", "[", "\""]},
                "definitionProvider": true,
                "documentFormattingProvider": true,
                "documentSymbolProvider": true,
                "hoverProvider": true,
                "referencesProvider": true,
                "renameProvider": {"prepareProvider": true},
                "semanticTokensProvider": {
                    "legend": {"tokenTypes": highlighting::STYLES, "tokenModifiers": []},
                    "full": true,
                },
                "workspace": {"workspaceFolders": {"supported": true, "changeNotifications": true}},
            },
        })
    }

    /// A notification that is unknown or ill-formed changes nothing.
    pub fn hear(&mut self, method: &str, params: Value) {
        let name = params["textDocument"]["uri"].as_str().map(uris::name).unwrap_or_default();
        let workspace = &mut self.workspace;
        match method {
            "textDocument/didOpen" => {
                let Ok(DidOpenTextDocumentParams { text_document }) = from_value(params) else { return };
                let TextDocumentItem { uri, version, text, .. } = text_document;
                let text = Text::of_buffer(name.clone(), uri.0, version, text, workspace.columns);
                workspace.buffers.insert(name, Rc::new(text));
            }
            "textDocument/didChange" => {
                return from_value(params).into_iter().for_each(|it| self.change(&name, it));
            }
            "textDocument/didClose" => workspace.close(&name),
            "textDocument/didSave" => workspace.forget(&name),
            "workspace/didChangeWatchedFiles" => {
                names(&params["changes"]).iter().for_each(|it| workspace.forget(it))
            }
            "workspace/didChangeWorkspaceFolders" => {
                let removed = names(&params["event"]["removed"]);
                workspace.folders.retain(|folder| !removed.contains(folder));
                workspace.folders.extend(names(&params["event"]["added"]));
            }
            _ => return,
        }
        self.needs_check = true;
        // Some clients save after each keystroke, and a file that was open is known already.
        self.needs_search |= !matches!(method, "textDocument/didSave" | "textDocument/didClose");
    }

    fn change(&mut self, name: &str, params: DidChangeTextDocumentParams) {
        let Some(buffer) = self.workspace.buffers.get_mut(name) else { return };
        for change in params.content_changes {
            let text = match change {
                Change::TextDocumentContentChangeWholeDocument(it) => it.text,
                Change::TextDocumentContentChangePartial(it) => buffer.changed(it.range, &it.text),
            };
            let (uri, version) = (buffer.uri.clone(), params.text_document.version);
            *buffer = Rc::new(Text::of_buffer(name.into(), uri, version, text, self.workspace.columns));
        }
        self.needs_check = true;
    }

    pub fn poll(&mut self) {
        self.needs_check |= self.workspace.poll();
    }

    fn search_if_needed(&mut self) {
        if std::mem::take(&mut self.needs_search) {
            self.needs_check |= self.workspace.notice_changes(|_, _| true);
            self.workspace.search();
        }
    }

    /// The diagnostics that have changed.
    pub fn diagnostics(&mut self) -> Vec<PublishDiagnosticsParams> {
        self.search_if_needed();
        match std::mem::take(&mut self.needs_check) {
            true => self.published.update(&mut self.workspace),
            false => Vec::new(),
        }
    }

    pub fn answer(&mut self, method: &str, params: Value) -> Result<Value, Failure> {
        // These two must not miss a model that has come to use a file since it was opened.
        self.needs_search |= matches!(method, "textDocument/rename" | "textDocument/references");
        self.search_if_needed();
        match method {
            "textDocument/codeAction" => call::<CodeActionRequest>(params, |it| {
                Ok(Some(edits::fixes(&self.cursors(&it.text_document, it.range.start), &it)))
            }),
            "textDocument/completion" => call::<CompletionRequest>(params, |it| {
                Ok(self.at(&it.text_document_position_params).first().map(completion::complete))
            }),
            "textDocument/definition" => call::<DefinitionRequest>(params, |it| {
                Ok(navigation::definition(&self.at(&it.text_document_position_params), &mut self.workspace))
            }),
            "textDocument/documentSymbol" => call::<DocumentSymbolRequest>(params, |it| {
                Ok(self.text(&it.text_document).map(|text| outline::outline(&text)))
            }),
            "textDocument/formatting" => call::<DocumentFormattingRequest>(params, |it| {
                Ok(self.text(&it.text_document).and_then(|text| edits::format(&text)))
            }),
            "textDocument/hover" => call::<HoverRequest>(params, |it| {
                let cursors = self.at(&it.text_document_position_params);
                Ok(cursors.iter().find_map(|cursor| hover::hover(cursor, self.shows_markdown)))
            }),
            "textDocument/prepareRename" => call::<PrepareRenameRequest>(params, |it| {
                edits::prepare_rename(&self.at(&it.text_document_position_params))
            }),
            "textDocument/references" => call::<ReferencesRequest>(params, |it| {
                let cursors = self.at(&it.text_document_position_params);
                let declared = navigation::in_all_models(&cursors, &mut self.workspace);
                Ok(Some(navigation::references(&declared, it.context.include_declaration)))
            }),
            "textDocument/rename" => call::<RenameRequest>(params, |it| {
                let cursors = self.at(&it.text_document_position_params);
                edits::prepare_rename(&cursors)?;
                let declared = navigation::in_all_models(&cursors, &mut self.workspace);
                edits::rename(&declared, &it.new_name, &mut self.workspace).map(Some)
            }),
            "textDocument/semanticTokens/full" => call::<SemanticTokensRequest>(params, |it| {
                Ok(self.text(&it.text_document).map(|text| highlighting::highlight(&text)))
            }),
            _ => Err(Failure(ErrorCode::MethodNotFound, format!("micromach does not answer `{method}`"))),
        }
    }

    fn text(&mut self, document: &TextDocumentIdentifier) -> Option<Rc<Text>> {
        self.workspace.text(&uris::name(&document.uri.0))
    }

    fn at(&mut self, place: &TextDocumentPositionParams) -> Vec<Cursor> {
        self.cursors(&place.text_document, place.position)
    }

    /// A position, in each model that its file is part of.
    fn cursors(&mut self, document: &TextDocumentIdentifier, position: Position) -> Vec<Cursor> {
        let Some(text) = self.text(document) else { return Vec::new() };
        self.workspace.cursors(&text.name, text.offset(position))
    }
}

fn call<R: Request>(
    params: Value,
    answer: impl FnOnce(R::Params) -> Result<R::Result, Failure>,
) -> Result<Value, Failure> {
    let params = from_value(params).map_err(|error| Failure(ErrorCode::InvalidParams, error.to_string()))?;
    answer(params).map(|result| json!(result))
}

fn items(list: &Value) -> &[Value] {
    list.as_array().map_or(&[], Vec::as_slice)
}

/// The names of a list of files or folders.
fn names(list: &Value) -> Vec<String> {
    items(list).iter().filter_map(|item| item["uri"].as_str()).map(uris::name).collect()
}
