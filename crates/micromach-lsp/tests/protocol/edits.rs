//! Fixes, formatting and rename.

use serde_json::{Value, json};

use crate::client::{Client, applied, range};

#[test]
fn a_fix_is_a_code_action() {
    let text = "pool gold\r\n/* 😀 */ let k = gild\r\n";
    let mut client = Client::with(text);
    let actions = client.ask_at("codeAction", "game.mm", 1, 18).unwrap();
    assert_eq!(actions[0]["kind"], "quickfix");
    assert_eq!(
        applied(text, &actions[0]["edit"]["changes"][client.uri("game.mm")]),
        text.replace("gild", "gold")
    );
    assert_eq!(client.ask_at("codeAction", "game.mm", 0, 0).unwrap(), json!([]));
}

#[test]
fn formatting_keeps_line_ends_and_leaves_a_broken_file() {
    let text = "D {\r\npool   a   /* 😀 */ at 1\r\n}";
    let mut client = Client::with(text);
    let edits = client.ask_at("formatting", "game.mm", 0, 0).unwrap();
    assert_eq!(applied(text, &edits), "D {\r\n  pool a /* 😀 */ at 1\r\n}\r\n");
    client.change("game.mm", 2, json!({"text": "pool   a at"}));
    assert_eq!(client.ask_at("formatting", "game.mm", 0, 0).unwrap(), Value::Null);
}

#[test]
fn rename_reaches_every_model_that_shares_the_name() {
    let [shared, hard, game] =
        ["pool gold\r\n", "use \"lib.mm\"\nlet b = gold", "use \"lib.mm\"\n/* 😀 */ let a = gold"];
    let mut client = Client::new(&[("lib.mm", shared), ("hard.mm", hard)]);
    client.open("game.mm", game);
    assert_eq!(
        range(&json!({"range": client.ask_at("prepareRename", "game.mm", 1, 18).unwrap()})),
        "1:17-1:21"
    );
    let changes = client.ask_at("rename", "game.mm", 1, 18).unwrap()["changes"].clone();
    assert_eq!(applied(shared, &changes[client.uri("lib.mm")]), "pool fresh\r\nmoved gold to fresh\r\n");
    assert_eq!(applied(hard, &changes[client.uri("hard.mm")]), hard.replace("gold", "fresh"));
    assert_eq!(applied(game, &changes[client.uri("game.mm")]), game.replace("gold", "fresh"));
}

#[test]
fn rename_reads_the_disk_as_it_is_now() {
    let mut client = Client::new(&[("lib.mm", "let a = gold")]);
    client.open("game.mm", "pool gold  use \"lib.mm\"");
    client.diagnostics("game.mm", 1);
    client.write("lib.mm", "\n\nlet a = gold");
    let changes = client.ask_at("rename", "game.mm", 0, 6).unwrap()["changes"].clone();
    assert_eq!(range(&changes[client.uri("lib.mm")][0]), "2:8-2:12");
}

#[test]
fn a_refusal_names_its_cause() {
    let mut client = Client::new(&[("lib.mm", "pool gold"), ("hard.mm", "use \"lib.mm\"\npool fresh")]);
    client.open("game.mm", "use \"lib.mm\"\nlet a = gold");
    let refusal = client.ask_at("rename", "game.mm", 1, 9).unwrap_err();
    assert_eq!(refusal.message, "there is already a `fresh`, on line 2 of `hard.mm`");
    assert!(client.ask_at("prepareRename", "game.mm", 1, 1).unwrap_err().message.contains("nothing"));
}

#[test]
fn rename_leaves_no_joined_file_behind() {
    for (second, renamed_in) in [
        ("modify\npool gold at 50", "base.mm"),
        ("modify\npool gold at 50", "second.mm"),
        ("pool wood modify\npool gold at 50", "base.mm"),
        ("modify\npool fresh at 50", "base.mm"),
        ("let worth = gold + elsewhere", "base.mm"),
    ] {
        let files = [("base.mm", "\npool gold"), ("second.mm", second)];
        let mut client = Client::new(&files);
        client.open(renamed_in, files.iter().find(|it| it.0 == renamed_in).unwrap().1);
        let refusal = client.ask_at("rename", renamed_in, 1, 6).unwrap_err().message;
        assert!(refusal.starts_with("`second.mm` seems to be joined to `base.mm`"), "{second}: {refusal}");
    }
}

#[test]
fn rename_passes_over_other_games() {
    let mut client = Client::new(&[
        ("lib.mm", "pool wood"),
        ("same.mm", "pool gold  let k = gold"),
        ("apart.mm", "pool fresh  Shop { pool gold }"),
        ("cousin.mm", "use \"lib.mm\"  let fresh = wood"),
        ("patch.mm", "modify  pool golden"),
        ("plugin.mm", "#import <UIKit/UIKit.h>\nint gold() { return fresh; }"),
    ]);
    client.open("game.mm", "pool gold  use \"lib.mm\"  let j = wood");
    let changes = client.ask_at("rename", "game.mm", 0, 6).unwrap()["changes"].clone();
    assert_eq!(changes.as_object().unwrap().len(), 1);
}
