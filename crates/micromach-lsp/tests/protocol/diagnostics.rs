//! Errors and warnings, in every file of a model.

use std::io::Write;

use lsp_server::{Message, Notification};
use micromach::{Program, Source};
use serde_json::json;

use crate::client::{Client, ITEMS, range};

#[test]
fn they_are_the_compilers_and_go_when_mended() {
    let text = "pool gold\nauto source mine\nmine --> gild\n";
    let errors = Program::compile(&[Source::new("game.mm", text)]).unwrap_err();
    let (mut client, error) = (Client::with(text), &errors.diagnostics()[0]);
    let [shown] = &client.diagnostics("game.mm", 1)[..] else { panic!() };
    assert_eq!(
        (&*range(shown), &shown["code"], &shown["severity"]),
        ("2:9-2:13", &json!(error.code()), &json!(1))
    );
    assert_eq!(shown["message"], format!("{}\nhelp: did you mean `gold`?", error.message()));

    let at = |character| json!({"line": 2, "character": character});
    client.change("game.mm", 2, json!({"range": {"start": at(10), "end": at(11)}, "text": "o"}));
    assert!(client.diagnostics("game.mm", 2).is_empty());
    client.change("game.mm", 3, json!({"text": text.replace("--> gild", "-0.5-> gold")}));
    assert_eq!(client.diagnostics("game.mm", 3)[0]["severity"], 2);
    client.close("game.mm");
    client.until("game.mm", 0);
}

#[test]
fn columns_are_counted_as_the_client_asks() {
    let text = "\u{feff}/* 😀é */ let a = x\r\n/* \u{2028} */ let b = y\rlet c = z";
    for (offered, chosen, expected) in [
        (json!(null), "utf-16", ["0:19-0:20", "1:16-1:17", "2:8-2:9"]),
        (json!(["utf-7", "utf-8", "utf-16"]), "utf-8", ["0:24-0:25", "1:18-1:19", "2:8-2:9"]),
        (json!(["utf-32"]), "utf-32", ["0:18-0:19", "1:16-1:17", "2:8-2:9"]),
    ] {
        let mut client = Client::silent(&[]);
        let answer = client.initialize(json!({"general": {"positionEncodings": offered}}));
        assert_eq!(answer["capabilities"]["positionEncoding"], chosen);
        client.open("untitled:Untitled-1", text);
        assert_eq!(
            client.diagnostics("untitled:Untitled-1", 1).iter().map(range).collect::<Vec<_>>(),
            expected
        );
    }
}

#[test]
fn a_file_on_disk_has_no_column_for_its_mark() {
    let mut client = Client::new(&[("a.mm", "\u{feff}let a = x")]);
    client.write(
        "b.mm",
        "\u{feff}/* 😀 */ let b = y".encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>(),
    );
    client.open("game.mm", "use \"a.mm\"  use \"b.mm\"");
    assert_eq!(range(&client.until("a.mm", 1)[0]), "0:8-0:9");
    assert_eq!(range(&client.until("b.mm", 1)[0]), "0:17-0:18");
}

#[test]
fn a_table_is_followed_on_disk_and_in_its_buffer() {
    let mut client = Client::new(&[]);
    client.open("game.mm", "table t = \"items.csv\"\nlet k = t.sword.price");
    assert!(client.until("game.mm", 1)[0]["message"].as_str().unwrap().contains("is missing"));
    client.write("items.csv", ITEMS.1.replace("20", "lots"));
    assert_eq!(range(&client.until("items.csv", 1)[0]), "2:6-2:10");
    client.until("game.mm", 0);

    client.open("items.csv", ITEMS.1);
    assert!(client.diagnostics("items.csv", 1).is_empty());
    client.close("items.csv");
    client.until("items.csv", 1);
    client.write("items.csv", ITEMS.1);
    client.until("items.csv", 0);
}

#[test]
fn a_part_is_checked_in_the_model_that_uses_it() {
    let game = ("far/main/game.mm", "pool gold\nuse \"../../parts/all.mm\"");
    let mut client = Client::new(&[game, ("parts/all.mm", "use \"shop.mm\"\nlet double = 2 * worth")]);
    client.open("parts/shop.mm", "let worth = gold");
    assert!(client.diagnostics("parts/shop.mm", 1).is_empty());
    client.change("parts/shop.mm", 2, json!({"text": "let value = gold"}));
    assert_eq!(range(&client.until("parts/all.mm", 1)[0]), "1:17-1:22");

    client.open(game.0, "pool gold");
    assert_eq!(range(&client.until("parts/shop.mm", 1)[0]), "0:12-0:16");
}

#[test]
fn files_may_use_each_other() {
    let mut client = Client::new(&[("a.mm", "use \"b.mm\"  pool gold")]);
    client.open("b.mm", "use \"a.mm\"  let k = gold + x");
    assert_eq!(client.diagnostics("b.mm", 1).len(), 1);
}

#[test]
fn a_burst_of_keystrokes_leaves_no_queue_of_checks() {
    let slow = "for i in 1..20000 { pool p[i] }\n";
    let mut client = Client::with(slow);
    let mut burst = Vec::new();
    for version in 2..=200 {
        let document = json!({"uri": client.uri("game.mm"), "version": version});
        let params = json!({"textDocument": document, "contentChanges": [{"text": format!("{slow}let k = x{version}")}]});
        Message::from(Notification::new("textDocument/didChange".into(), params)).write(&mut burst).unwrap();
    }
    client.input.write_all(&burst).unwrap();
    assert!(client.diagnostics("game.mm", 200)[0]["message"].as_str().unwrap().contains("x200"));
    assert!(client.publications < 100, "{}", client.publications);
}

#[test]
fn a_model_is_still_known_once_it_is_closed() {
    let mut client = Client::new(&[]);
    client.open("part.mm", "let k = gold");
    let game = "pool gold  use \"part.mm\"";
    client.open("game.mm", game);
    client.diagnostics("game.mm", 1);
    client.write("game.mm", game);
    client.close("game.mm");
    client.change("part.mm", 2, json!({"text": "let j = gold"}));
    assert!(client.diagnostics("part.mm", 2).is_empty());
}

#[test]
fn a_new_use_on_disk_is_noticed_among_many_files() {
    let mut client = Client::new(&[("game.mm", "pool gold")]);
    (0..70).for_each(|number| client.write(&format!("other{number}.mm"), ""));
    client.open("part.mm", "let k = gold");
    client.until("part.mm", 1);
    client.write("game.mm", "pool gold  use \"part.mm\"");
    client.until("part.mm", 0);
}
