//! The life of a session, and what a client may send in it.

use std::io::Write;

use fastrand::Rng;
use lsp_server::ErrorCode;
use micromach_lsp::Ending;
use serde_json::{Value, json};

use crate::client::Client;

const REQUESTS: [&str; 9] = [
    "codeAction",
    "completion",
    "definition",
    "documentSymbol",
    "formatting",
    "hover",
    "prepareRename",
    "references",
    "rename",
];

#[test]
fn from_initialize_to_exit() {
    let mut client = Client::silent(&[]);
    assert_eq!(
        client.ask_at("hover", "game.mm", 0, 0).unwrap_err().code,
        ErrorCode::ServerNotInitialized as i32
    );
    assert_eq!(client.initialize(Value::Null)["serverInfo"]["name"], "micromach");
    assert_eq!(client.ask("shutdown", Value::Null).unwrap(), Value::Null);
    assert_eq!(client.ask_at("hover", "game.mm", 0, 0).unwrap_err().code, ErrorCode::InvalidRequest as i32);
    client.tell("exit", Value::Null);
    assert_eq!(client.end(), Ending::Orderly);
    assert_eq!(Client::new(&[]).end(), Ending::Abrupt);
}

#[test]
fn bad_messages_cost_only_themselves() {
    let mut client = Client::with("pool gold");
    assert_eq!(
        client.ask("workspace/unheard", json!({})).unwrap_err().code,
        ErrorCode::MethodNotFound as i32
    );
    assert_eq!(
        client.ask("textDocument/hover", json!([1])).unwrap_err().code,
        ErrorCode::InvalidParams as i32
    );
    assert_eq!(client.ask("initialize", json!({})).unwrap_err().code, ErrorCode::InvalidRequest as i32);
    for body in
        [&b"{"[..], b"[]", b"\xff", br#"{"method": "a", "params": "\ud83d"}"#, br#"{"id": 9, "result": 1}"#]
    {
        client
            .input
            .write_all(&[format!("Content-Length: {}\r\n\r\n", body.len()).as_bytes(), body].concat())
            .unwrap();
    }
    for method in
        ["textDocument/didOpen", "textDocument/didChange", "textDocument/didClose", "$/cancelRequest"]
    {
        client.tell(method, json!(7));
    }
    client.change("unopened.mm", 2, json!({"text": ""}));
    let far = json!({"line": u32::MAX, "character": u32::MAX});
    client.change(
        "game.mm",
        2,
        json!({"range": {"start": far, "end": {"line": 0, "character": 0}}, "text": " at 1"}),
    );
    for request in REQUESTS {
        for name in ["game.mm", "unopened.mm", "items.csv", ""] {
            let answer = client.ask_at(request, name, 7, u32::MAX);
            assert!(
                answer.err().is_none_or(|it| it.code == ErrorCode::RequestFailed as i32),
                "{request} {name}"
            );
        }
    }
    assert_eq!(
        client.ask_at("hover", "game.mm", 0, 6).unwrap()["contents"]["value"],
        "```micromach\npool gold at 1\n```"
    );
}

#[test]
fn any_half_typed_text_gets_answers() {
    let game = "table t = \"items.csv\" // é😀\r\nunit U : \"u\"\nD(ref r, out p) { pool p of U was q  l: r -2 U-> p }\n\
        for i in t if i.price { D d[i](g)  let k[i] = t[i].price + d[i].p }\npool g  pool ds of D(g)  choice c of t at sword\n\
        user action a(x in ds) { pick y in ds by y.p { set c = \"sword\" } else { x.p --> d[c].p } }\n\
        let f(n) = sum(j in 1..n : j)\nmoved old to g\nmodify\ndelete f\n/* places\ng 1 2\n*/";
    let (mut client, mut rng) = (Client::with(game), Rng::with_seed(1));
    for version in 2..150 {
        let mut text: Vec<_> = game.chars().collect();
        let start = rng.usize(..text.len());
        let end = if rng.u8(..5) == 0 { text.len() } else { text.len().min(start + rng.usize(..12)) };
        text.splice(start..end, rng.choice("{}[](.\"\n😀x ".chars().collect::<Vec<_>>()));
        client.change("game.mm", version, json!({"text": String::from_iter(&text)}));
        let lines = text[..start].split(|&it| it == '\n');
        let near = (lines.clone().count() as u32 - 1, lines.clone().next_back().unwrap().len() as u32 + 1);
        for request in REQUESTS {
            let (line, character) = if rng.bool() { near } else { (rng.u32(..10), rng.u32(..60)) };
            let answer = client.ask_at(request, "game.mm", line, character);
            assert!(answer.err().is_none_or(|it| it.code == ErrorCode::RequestFailed as i32), "{request}");
        }
    }
}
