//! `cargo bench -p micromach-benches --bench editor` prints how long the language server takes from a keystroke
//! to its diagnostics, as a ratio to a `check` of the same text that is timed in turns with it.
//!
//! The server's time has the messages both ways in it. That of `check` has no start of a process.

use std::fs;
use std::hint::black_box;
use std::io::{self, BufReader, PipeReader, PipeWriter, Write};
use std::path::Path;
use std::time::{Duration, Instant};

use lsp_server::{Message, Notification, Request};
use micromach::Program;
use micromach_tasks::files;
use serde_json::{Value, json};

const LINES: usize = 5000;
const ROUNDS: i32 = 40;

/// One economy of many, in which `@` is its number and `#` that of the one before.
const TOWN: &str = "\
// Town @ grows grain, mills it and sells the flour.
auto source field@
pool grain@ at 20 max 400
auto converter mill@
pool flour@
delay cart@ by 3
gate market@
pool gold@
pool hands@ at 2
let wage@ = ceil(wage * 1.15 ^ hands@)
Stall stall@(gold@)

field@ -carry 1.5 * hands@ + 2-> grain@
grain@ -8-> mill@
mill@ -5-> flour@
flour@ -25%|2-> cart@
cart@ -all-> market@
market@ -3-> gold@
market@ -1-> gold#
flour@ .< 50.> mill@
user action hire@ {
  gold@ -wage@-> drain
  source --> hands@
}

";

fn main() -> io::Result<()> {
    let folder = tempfile::tempdir()?;
    fs::write(folder.path().join("jobs.csv"), "job,wage\nmiller,10\n")?;
    let (plain, tabled) = ("let wage = 10", "table jobs = \"jobs.csv\"  let wage = jobs.miller.wage");
    for (what, first_line, typed, is_sound) in [
        ("a digit", plain, "let spare = 1", true),
        ("half a name", plain, "let spare = gol", false),
        ("half a flow", plain, "gold0 -", false),
        ("a digit, with a table", tabled, "let spare = 1", true),
    ] {
        let [server, check] = race(&folder.path().join("towns.mm"), &model(first_line), typed, is_sound)?;
        println!(
            "{what:24}{server:>10.1?}{:8.2} times a check ({check:.1?})",
            server.div_duration_f64(check)
        );
    }
    println!("The aim is at most 1.5.");
    Ok(())
}

fn model(first_line: &str) -> String {
    let start = format!("{first_line}\nStall(ref till) {{\n  auto drain rent\n  till -1|10-> rent\n}}\n");
    let town =
        |town: usize| TOWN.replace('@', &town.to_string()).replace('#', &town.saturating_sub(1).to_string());
    start + &(0..LINES / TOWN.lines().count()).map(town).collect::<String>()
}

/// The median times of the server and of `check`, while the model's last line gains one digit or another.
fn race(path: &Path, model: &str, typed: &str, is_sound: bool) -> io::Result<[Duration; 2]> {
    let (uri, mut editor) = (format!("file://{}", path.display()), Editor::start()?);
    let document = json!({"uri": uri, "languageId": "micromach", "version": 0, "text": model});
    assert!(editor.tell("textDocument/didOpen", json!({"textDocument": document}))?.1);
    let mut times = [Vec::new(), Vec::new()];
    for version in 1..=ROUNDS {
        let text = format!("{model}{typed}{}\n", version % 10);
        let change =
            json!({"textDocument": {"uri": uri, "version": version}, "contentChanges": [{"text": text}]});
        let served = editor.tell("textDocument/didChange", change)?;
        fs::write(path, text)?;
        for (times, (time, compiles)) in times.iter_mut().zip([served, check(path)]) {
            assert_eq!(compiles, is_sound);
            times.push(time);
        }
    }
    Ok(times.map(|mut times| *times.select_nth_unstable(ROUNDS as usize / 2).1))
}

/// What the command does before it prints, and whether the model compiles.
fn check(path: &Path) -> (Duration, bool) {
    let start = Instant::now();
    let read = files::read_model(&[path]).expect("it has just been written");
    let fetched = black_box(files::fetching(&files::sources(&read), Program::compile));
    (start.elapsed(), fetched.result.is_ok())
}

struct Editor {
    input: PipeWriter,
    output: BufReader<PipeReader>,
}

impl Editor {
    fn start() -> io::Result<Self> {
        let ((from_editor, mut input), (output, to_editor)) = (io::pipe()?, io::pipe()?);
        std::thread::spawn(move || micromach_lsp::serve(from_editor, to_editor));
        Message::from(Request::new(1.into(), "initialize".into(), json!({"capabilities": {}})))
            .write(&mut input)?;
        let mut output = BufReader::new(output);
        Message::read(&mut output)?;
        Ok(Self { input, output })
    }

    /// How long it takes until diagnostics come back, and whether they are free of errors.
    fn tell(&mut self, method: &str, params: Value) -> io::Result<(Duration, bool)> {
        let mut bytes = Vec::new();
        Message::from(Notification::new(method.into(), params)).write(&mut bytes)?;
        let start = Instant::now();
        self.input.write_all(&bytes)?;
        let Some(Message::Notification(published)) = Message::read(&mut self.output)? else {
            return Err(io::Error::other("no diagnostics came"));
        };
        let (time, diagnostics) = (start.elapsed(), published.params["diagnostics"].as_array());
        Ok((time, diagnostics.is_some_and(|all| all.iter().all(|it| it["severity"] != 1))))
    }
}
