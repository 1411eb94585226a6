//! `micromach lsp`. The server's own crate tests what it answers.

use serde_json::{Value, json};

use crate::support::micromach_with_input;

fn framed(messages: &[Value]) -> String {
    messages
        .iter()
        .map(Value::to_string)
        .map(|it| format!("Content-Length: {}\r\n\r\n{it}", it.len()))
        .collect()
}

#[test]
fn it_serves_standard_input_until_exit() {
    let document =
        json!({"uri": "untitled:1", "languageId": "micromach", "version": 1, "text": "let k = 6 * 7"});
    let place = json!({"textDocument": {"uri": "untitled:1"}, "position": {"line": 0, "character": 4}});
    let session = [
        json!({"id": 1, "method": "initialize", "params": {"capabilities": {}}}),
        json!({"method": "textDocument/didOpen", "params": {"textDocument": document}}),
        json!({"id": 2, "method": "textDocument/hover", "params": place}),
        json!({"id": 3, "method": "shutdown"}),
        json!({"method": "exit"}),
    ];
    micromach_with_input("lsp --stdio", framed(&session)).exits(0).shows("k = 42");
    micromach_with_input("lsp", framed(&session[..3])).exits(1).shows("k = 42");
}
