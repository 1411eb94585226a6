//! What the workbench writes, and what it refuses to. The gestures' texts are tested in `micromach-edit`.

use std::fs;
use std::io::Write;

use serde_json::{Value, json};

use crate::play::Server;
use crate::support::{Folder, command};

const MINE: &str = "auto source mine\npool gold // Ours\n\nmine -3-> gold\n";
const PAGE: &str = "Host: HOST\nOrigin: http://HOST\nContent-Type: application/json";

impl Server {
    fn edit(&self, question: Value) -> Value {
        let response = self.ask("POST /edit", PAGE, &question.to_string());
        serde_json::from_str(response.split_once("\r\n\r\n").unwrap().1).expect(&response)
    }

    fn texts(&self) -> Value {
        self.edit(json!({"ask": "open"}))
    }

    fn change(&self, change: Value) -> Value {
        self.edit(json!({"ask": "change", "version": self.texts()["version"], "change": change}))
    }

    fn draw(&self, gesture: Value) -> Value {
        self.change(json!({"do": "draw", "gesture": gesture}))
    }

    fn save(&self, file: usize, text: &str) -> Value {
        self.change(json!({"do": "save", "file": file, "text": text}))
    }

    fn values(&self) -> Value {
        self.obey(json!({"do": "look"}))["values"].take()
    }
}

fn pool(name: &str) -> Value {
    json!({"do": "add", "kind": "pool", "name": name, "x": 10, "y": 20})
}

#[track_caller]
fn taken(answer: Value) -> Value {
    assert!(answer["refusal"].is_null(), "{answer}");
    answer
}

#[track_caller]
fn refused(answer: Value, reason: &str) {
    assert!(answer["refusal"].as_str().is_some_and(|it| it.contains(reason)), "{answer}");
}

#[test]
fn a_missing_file_is_made_by_the_first_edit() {
    let folder = Folder::with(&[]);
    folder.micromach("play nowhere/m.mm --port 0").exits(2).says("there is no folder `nowhere`");
    folder.micromach("play m.txt --port 0").exits(2).says("there is no such file");
    let server = Server::start(&folder, "m.mm");
    assert!(server.obey(json!({"do": "look"}))["failure"].is_null());
    assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 0);
    taken(server.draw(pool("")));
    assert_eq!(folder.read("m.mm"), "pool pool1\n\n/* places\npool1 10 20\n*/\n");
}

#[cfg(target_os = "linux")]
#[test]
fn in_a_terminal_a_file_with_errors_starts_and_can_be_mended() {
    use std::process::{Command, Stdio};

    let folder = Folder::with(&[("m.mm", "pool é at 4  é --> b")]);
    let mut terminal = Command::new("script");
    terminal.args(["-qc", "exec \"$MICROMACH\" play m.mm --port 0 2>/dev/null", "/dev/null"]);
    terminal.env("MICROMACH", env!("CARGO_BIN_EXE_micromach")).current_dir(folder.path());
    let server = Server::of(terminal.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap());
    assert_eq!(server.obey(json!({"do": "look"}))["failure"]["diagnostics"][0]["code"], "E012");
    let text = "// 😀\npool é at 4  é --> bb";
    let checked =
        server.edit(json!({"ask": "check", "version": server.texts()["version"], "file": 0, "text": text}));
    assert_eq!(checked["problems"][0]["range"], json!([25, 27]));
    refused(server.draw(pool("b")), "the text has errors");
    taken(server.save(0, "pool é at 4"));
    assert_eq!(server.values(), json!(["4"]));
}

#[test]
fn a_change_on_disk_is_never_overwritten() {
    let folder = Folder::with(&[("m.mm", MINE)]);
    let server = Server::start(&folder, "m.mm");
    taken(server.draw(pool("a")));
    taken(server.draw(pool("b")));
    taken(server.change(json!({"do": "undo"})));
    let changes = [
        json!({"do": "draw", "gesture": pool("c")}),
        json!({"do": "save", "file": 0, "text": "pool typed"}),
        json!({"do": "import", "name": "a.xml", "bytes": "<graph/>", "mayReplace": true}),
        json!({"do": "undo"}),
        json!({"do": "redo"}),
    ];
    for (count, change) in changes.into_iter().enumerate() {
        let (version, theirs) = (server.texts()["version"].take(), format!("pool theirs{count}"));
        folder.write("m.mm", &theirs);
        let answer = server.edit(json!({"ask": "change", "version": version, "change": change}));
        assert_eq!(
            [&answer["isStale"], &answer["texts"]["files"][0]["text"]],
            [&json!(true), &json!(theirs)]
        );
        assert_eq!(folder.read("m.mm"), theirs);
    }
    refused(server.change(json!({"do": "undo"})), "`m.mm` has changed on disk");
    refused(server.change(json!({"do": "redo"})), "`m.mm` has changed on disk");
    assert_eq!(folder.read("m.mm"), "pool theirs4");
}

#[test]
fn undo_and_redo_restore_the_bytes_after_random_edits() {
    let first = b"\xef\xbb\xbf// caf\xe9\r\npool a // A\npool b\r\n\r\na -2-> b /* B */\r\n";
    let folder = Folder::with(&[]);
    folder.write("m.mm", first);
    let (server, bytes) = (Server::start(&folder, "m.mm"), || fs::read(folder.path().join("m.mm")).unwrap());
    let (mut versions, dice) = (vec![bytes()], &mut fastrand::Rng::with_seed(19));
    while versions.len() < 25 {
        let text = server.texts()["files"][0]["text"].as_str().unwrap().to_owned();
        let (at, [from, to]) =
            ([0, dice.usize(..text.len())], [(); 2].map(|()| dice.choice(["a", "b", "c", "d"])));
        match dice.u8(..7) {
            0 => server.draw(pool(from.unwrap())),
            1 => server.draw(json!({"do": "connect", "kind": "flow", "from": from, "to": to, "label": "3"})),
            2 => server.draw(json!({"do": "move", "places": [[from, dice.i8(..), 0]]})),
            3 => server.draw(json!({"do": "set", "at": at, "field": "max", "text": "9"})),
            4 => server.draw(json!({"do": "rename", "at": at, "name": to})),
            5 => server.draw(json!({"do": "delete", "at": at})),
            _ => server.save(0, &format!("{text}// Typed\n")),
        };
        versions.push(bytes());
        versions.dedup();
        assert!(bytes().starts_with(&first[..12]) && server.obey(json!({"do": "look"}))["failure"].is_null());
    }
    for expected in versions.iter().rev().skip(1) {
        taken(server.change(json!({"do": "undo"})));
        assert_eq!(&bytes(), expected);
    }
    refused(server.change(json!({"do": "undo"})), "nothing to undo");
    for expected in &versions[1..] {
        taken(server.change(json!({"do": "redo"})));
        assert_eq!(&bytes(), expected);
    }
}

#[test]
fn typing_keeps_the_bytes_of_the_other_lines() {
    let folder = Folder::with(&[]);
    folder.write("m.mm", b"pool a\r\n// caf\xe9\npool b at 1\r\npool c");
    taken(Server::start(&folder, "m.mm").save(0, "pool z\npool a\n// caf\u{fffd}\npool b at 2\n"));
    assert_eq!(
        fs::read(folder.path().join("m.mm")).unwrap(),
        b"pool z\r\npool a\r\n// caf\xe9\npool b at 2\r\n"
    );
}

#[test]
fn lines_added_at_one_place_are_merged_and_a_line_changed_twice_is_not() {
    let folder = Folder::with(&[("m.mm", MINE)]);
    let server = Server::start(&folder, "m.mm");
    let merge =
        |typed, saved| server.edit(json!({"ask": "merge", "base": "a\n", "typed": typed, "saved": saved}));
    assert_eq!(merge("a\nb", "a\nc\n"), json!({"text": "a\nb\nc\n", "isClean": true}));
    for typed in ["b\n", "", "b\nd\n"] {
        assert_eq!(merge(typed, "c\n")["isClean"], false, "{typed}");
    }
}

#[test]
fn a_deleted_instance_leaves_no_place_for_its_closed_box() {
    let folder = Folder::with(&[("m.mm", "pool towers of T\nT { pool level }\n")]);
    let others = json!([["towers", 0, 0], ["towers.…", 90, 0]]);
    taken(Server::start(&folder, "m.mm").draw(json!({"do": "delete", "at": [0, 0], "others": others})));
    assert_eq!(folder.read("m.mm"), "T { pool level }\n");
}

#[test]
fn the_state_follows_a_rename_and_its_undoing() {
    let folder = Folder::with(&[("m.mm", MINE)]);
    let server = Server::start(&folder, "m.mm");
    let new = taken(server.draw(pool("")))["selection"]["at"].take();
    taken(server.draw(json!({"do": "connect", "kind": "flow", "from": "mine", "to": "pool1", "label": ""})));
    (0..2).for_each(|_| drop(server.obey(json!({"do": "forward", "count": 1}))));
    taken(server.draw(json!({"do": "rename", "at": new, "name": "gems"})));
    // A game that reloads the file may have saved it under its first name.
    assert!(folder.read("m.mm").contains("moved pool1 to gems"));
    taken(server.draw(json!({"do": "rename", "at": [0, MINE.find("pool")], "name": "coins"})));
    assert!(folder.read("m.mm").contains("moved gold to coins"));
    for way in ["undo", "undo", "redo", "redo", "undo"] {
        assert_eq!(server.values(), json!(["6", "2"]));
        taken(server.change(json!({"do": way})));
    }
    assert_eq!(server.values(), json!(["6", "2"]));
    assert_eq!(server.obey(json!({"do": "goTo", "moment": 1}))["values"], json!(["3", "1"]));
}

#[test]
fn edits_come_only_from_the_page() {
    let folder = Folder::with(&[("m.mm", MINE)]);
    let server = Server::start(&folder, "m.mm");
    let change = json!({"do": "save", "file": 0, "text": ""});
    let question =
        json!({"ask": "change", "version": server.texts()["version"], "change": change}).to_string();
    for headers in [
        "Host: HOST",
        "Host: HOST\nOrigin: null",
        "Host: HOST\nOrigin: http://127.0.0.1:1",
        "Host: game.example\nOrigin: http://game.example",
        "Host: HOST\nOrigin: http://HOST\nSec-Fetch-Site: same-site",
    ] {
        let headers = format!("{headers}\nContent-Type: application/json");
        assert_eq!(server.status("POST /edit", &headers, &question), 403, "{headers}");
    }
    assert_eq!(server.status("POST /edit", &PAGE.replace("application/json", "text/plain"), &question), 415);
    assert_eq!(folder.read("m.mm"), MINE);
}

#[test]
fn the_page_reaches_no_file_outside_the_models_folder() {
    let model = "use \"../shared.mm\"\ntable t = \"t.csv\"\n";
    let folder = Folder::with(&[
        ("game/m.mm", model),
        ("game/t.csv", "Key\na\n"),
        ("game/parts/own.mm", "pool own"),
        ("shared.mm", "pool shared"),
        ("private.mm", "a hidden text"),
        ("private.csv", "a hidden text"),
    ]);
    let mut lines = vec!["use \"../private.mm\"", "table p = \"../private.csv\"", "use \"../missing.mm\""];
    #[cfg(unix)]
    {
        std::os::unix::fs::symlink("../private.mm", folder.path().join("game/link.mm")).unwrap();
        lines.push("use \"link.mm\"");
    }
    let server = Server::start(&folder, "game/m.mm");
    for line in lines.drain(..) {
        let text = format!("{model}{line}");
        let checked = server
            .edit(json!({"ask": "check", "version": server.texts()["version"], "file": 0, "text": text}));
        let checked = checked.to_string();
        assert!(checked.contains("outside the model's folder") && !checked.contains("hidden"), "{checked}");
        refused(server.save(0, &text), "outside the model's folder");
    }
    refused(server.save(1, ""), "`shared.mm` lies outside");
    refused(server.save(2, ""), "is a table");
    refused(server.save(3, ""), "no such file");
    taken(server.save(0, &format!("{model}use \"parts/own.mm\"")));
    taken(server.save(server.texts()["files"][2]["index"].as_u64().unwrap() as usize, "pool own at 1"));
    assert_eq!(
        [folder.read("game/parts/own.mm"), folder.read("shared.mm")],
        ["pool own at 1", "pool shared"]
    );
}

#[cfg(unix)]
#[test]
fn a_link_and_the_permissions_stay_and_a_read_only_file_is_refused() {
    use std::os::unix::fs::{PermissionsExt, symlink};

    let folder = Folder::with(&[("real/m.mm", MINE)]);
    let (real, link) = (folder.path().join("real/m.mm"), folder.path().join("m.mm"));
    symlink(&real, &link).unwrap();
    fs::set_permissions(&real, fs::Permissions::from_mode(0o640)).unwrap();
    let server = Server::start(&folder, "m.mm");
    taken(server.draw(pool("a")));
    assert!(link.is_symlink() && folder.read("real/m.mm").contains("pool a"));
    assert_eq!(real.metadata().unwrap().permissions().mode() & 0o777, 0o640);
    fs::set_permissions(&real, fs::Permissions::from_mode(0o440)).unwrap();
    refused(server.draw(pool("b")), "cannot write `m.mm`: it is read-only");
    assert_eq!(server.texts()["files"][0]["whyReadOnly"], "`m.mm` is read-only");
}

#[test]
fn standard_input_is_shown_and_not_changed() {
    let folder = Folder::with(&[]);
    let mut child = command(folder.path(), "play - --port 0").spawn().unwrap();
    child.stdin.take().unwrap().write_all(MINE.as_bytes()).unwrap();
    let server = Server::of(child);
    assert_eq!(server.texts()["files"][0]["text"], MINE);
    refused(server.draw(pool("a")), "`<stdin>` is no file");
    assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 0);
}
