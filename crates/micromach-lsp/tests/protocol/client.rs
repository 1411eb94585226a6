//! A small editor, with a folder of its own.

use std::collections::HashMap;
use std::fs;
use std::io::{self, BufReader, PipeWriter};
use std::path::PathBuf;
use std::sync::mpsc::{self, Receiver};
use std::thread::{self, JoinHandle};
use std::time::Duration;

use lsp_server::{Message, Notification, Request, ResponseError};
use micromach_lsp::{Ending, serve};
use serde_json::{Value, json};
use tempfile::TempDir;

pub const ITEMS: (&str, &str) = ("items.csv", "Item,Price,Made from\nIron Ore,2,\nSword,20,Iron Ore\n");

pub struct Client {
    pub input: PipeWriter,
    output: Receiver<Message>,
    server: JoinHandle<io::Result<Ending>>,
    folder: TempDir,
    id: i32,
    /// The last diagnostics for each URI, and how many times any were published.
    shown: HashMap<String, Value>,
    pub publications: usize,
}

impl Client {
    /// One that has not sent `initialize`.
    pub fn silent(files: &[(&str, &str)]) -> Self {
        let ((from_client, input), (from_server, to_client)) = (io::pipe().unwrap(), io::pipe().unwrap());
        let (sender, output) = mpsc::channel();
        thread::spawn(move || {
            let mut from_server = BufReader::new(from_server);
            while let Some(message) = Message::read(&mut from_server).unwrap() {
                _ = sender.send(message);
            }
        });
        let (server, folder) =
            (thread::spawn(move || serve(from_client, to_client)), TempDir::new().unwrap());
        let client = Self { input, output, server, folder, id: 0, shown: HashMap::new(), publications: 0 };
        files.iter().for_each(|(name, text)| client.write(name, text));
        client
    }

    pub fn new(files: &[(&str, &str)]) -> Self {
        let mut client = Self::silent(files);
        client.initialize(json!({"textDocument": {"hover": {"contentFormat": ["markdown"]}}}));
        client
    }

    /// One that has `game.mm` open, with a table beside it.
    pub fn with(text: &str) -> Self {
        let mut client = Self::new(&[ITEMS]);
        client.open("game.mm", text);
        client
    }

    pub fn initialize(&mut self, capabilities: Value) -> Value {
        let folders = [json!({"uri": self.uri("").trim_end_matches('/'), "name": "game"})];
        let answer =
            self.ask("initialize", json!({"capabilities": capabilities, "workspaceFolders": folders}));
        self.tell("initialized", json!({}));
        answer.unwrap()
    }

    /// The folder's name needs escapes, and lies deep enough that no other test's files are near.
    pub fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join("a/b/my gäme").join(name)
    }

    pub fn uri(&self, name: &str) -> String {
        let path = self.path(name).display().to_string().replace('\\', "/");
        match name.starts_with("untitled:") {
            true => name.into(),
            false => {
                format!("file:///{}", path.trim_start_matches('/').replace(' ', "%20").replace('ä', "%C3%A4"))
            }
        }
    }

    pub fn write(&self, name: &str, bytes: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), bytes).unwrap();
    }

    pub fn tell(&mut self, method: &str, params: Value) {
        Message::from(Notification::new(method.into(), params)).write(&mut self.input).unwrap();
    }

    #[track_caller]
    fn receive(&mut self) -> Message {
        let message = self.output.recv_timeout(Duration::from_secs(60)).expect("the server has more to say");
        if let Message::Notification(Notification { method, params }) = &message {
            assert_eq!(method, "textDocument/publishDiagnostics", "{params}");
            self.shown.insert(params["uri"].as_str().unwrap().into(), params.clone());
            self.publications += 1;
        }
        message
    }

    #[track_caller]
    pub fn ask(&mut self, method: &str, params: Value) -> Result<Value, ResponseError> {
        self.id += 1;
        Message::from(Request::new(self.id.into(), method.into(), params)).write(&mut self.input).unwrap();
        loop {
            if let Message::Response(response) = self.receive() {
                assert_eq!(response.id, self.id.into());
                return response.response_result;
            }
        }
    }

    /// Asks of a position, with all that any such request needs.
    #[track_caller]
    pub fn ask_at(
        &mut self,
        what: &str,
        name: &str,
        line: u32,
        character: u32,
    ) -> Result<Value, ResponseError> {
        let position = json!({"line": line, "character": character});
        let params = json!({
            "textDocument": {"uri": self.uri(name)},
            "position": position,
            "range": {"start": position, "end": position},
            "context": {"includeDeclaration": true, "triggerKind": 1, "diagnostics": []},
            "options": {"tabSize": 2, "insertSpaces": true},
            "newName": "fresh",
        });
        self.ask(&format!("textDocument/{what}"), params)
    }

    pub fn open(&mut self, name: &str, text: &str) {
        let document = json!({"uri": self.uri(name), "languageId": "micromach", "version": 1, "text": text});
        self.tell("textDocument/didOpen", json!({"textDocument": document}));
    }

    pub fn change(&mut self, name: &str, version: i32, change: Value) {
        let document = json!({"uri": self.uri(name), "version": version});
        self.tell("textDocument/didChange", json!({"textDocument": document, "contentChanges": [change]}));
    }

    pub fn close(&mut self, name: &str) {
        self.tell("textDocument/didClose", json!({"textDocument": {"uri": self.uri(name)}}));
    }

    #[track_caller]
    fn wait_for(&mut self, name: &str, is_it: impl Fn(&Value) -> bool) -> Vec<Value> {
        loop {
            if let Some(shown) = self.shown.get(&self.uri(name)).filter(|shown| is_it(shown)) {
                return shown["diagnostics"].as_array().unwrap().clone();
            }
            self.receive();
        }
    }

    /// Waits for the diagnostics of this version of a buffer.
    #[track_caller]
    pub fn diagnostics(&mut self, name: &str, version: i32) -> Vec<Value> {
        self.wait_for(name, |shown| shown["version"] == version)
    }

    /// Waits until a file has so many diagnostics.
    #[track_caller]
    pub fn until(&mut self, name: &str, count: usize) -> Vec<Value> {
        self.wait_for(name, |shown| shown["diagnostics"].as_array().unwrap().len() == count)
    }

    /// Each location as `game.mm 0:5-0:9`.
    pub fn places(&self, locations: &Value) -> Vec<String> {
        let name = |it: &Value| it["uri"].as_str().unwrap().strip_prefix(&self.uri("")).unwrap().to_owned();
        locations.as_array().into_iter().flatten().map(|it| format!("{} {}", name(it), range(it))).collect()
    }

    pub fn end(self) -> Ending {
        drop(self.input);
        self.server.join().unwrap().unwrap()
    }
}

/// The range of something, as `0:5-0:9`.
pub fn range(ranged: &Value) -> String {
    let [start, end] = ["start", "end"].map(|it| &ranged["range"][it]);
    format!("{}:{}-{}:{}", start["line"], start["character"], end["line"], end["character"])
}

/// Applies edits as a client that counts UTF-16 does.
pub fn applied(text: &str, edits: &Value) -> String {
    let offset = |position: &Value| {
        let lines = text.split_inclusive('\n').take(position["line"].as_u64().unwrap() as usize);
        lines.map(|line| line.encode_utf16().count()).sum::<usize>()
            + position["character"].as_u64().unwrap() as usize
    };
    let mut edits: Vec<_> = edits.as_array().unwrap().iter().collect();
    edits.sort_by_key(|edit| offset(&edit["range"]["start"]));
    let mut units: Vec<_> = text.encode_utf16().collect();
    for edit in edits.iter().rev() {
        let range = offset(&edit["range"]["start"])..offset(&edit["range"]["end"]);
        units.splice(range, edit["newText"].as_str().unwrap().encode_utf16());
    }
    String::from_utf16(&units).unwrap()
}
