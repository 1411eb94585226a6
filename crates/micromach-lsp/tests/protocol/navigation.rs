//! Hover, definition, references and the outline.

use serde_json::Value;

use crate::client::{Client, ITEMS, range};

const GAME: &str = r#"table items = "items.csv"
// What we own.
pool gold // Coins.
let base = 3 * 5
Shop(ref till, ref k) {
  let price = base * k
  user drain buy  till -price-> buy
}
Shop inn(gold, 2)  Shop spa(gold, 1 / 2)
auto source mine  income: mine -2-> gold
for item in items { pool stock[item] max item.price }
let worth = items.sword.price + stock.iron_ore
user action tax { gold -1-> drain }
"#;

fn hover(client: &mut Client, line: u32, character: u32) -> String {
    let answer = client.ask_at("hover", "game.mm", line, character).unwrap();
    answer["contents"]["value"].as_str().unwrap().replace("```micromach\n", "").replace("\n```", "")
}

#[test]
fn hover_tells_values_and_flows() {
    // An error elsewhere takes nothing away.
    for broken in ["", "gold --> nowhere  pool"] {
        let client = &mut Client::with(&format!("{GAME}{broken}"));
        assert_eq!(hover(client, 5, 15), "let base = 3 * 5\n\nValue:\nbase = 15");
        assert_eq!(hover(client, 5, 7), "let price = base * k\n\nValue:\ninn.price = 30\nspa.price = 7.5");
        assert_eq!(
            hover(client, 8, 10),
            "// What we own.\npool gold // Coins.\n\nFlows in:\nincome: mine -2-> gold\n\n\
             Flows out:\ntill -price-> buy\ngold -1-> drain"
        );
        assert_eq!(hover(client, 11, 25), "Column:\nPrice  // items.csv\n\nValue:\n20");
        assert_eq!(hover(client, 11, 19), "Row:\n// items.csv\nSword,20,Iron Ore");
        assert_eq!(client.ask_at("hover", "game.mm", 1, 5).unwrap(), Value::Null);
    }
}

#[test]
fn hover_gives_no_value_that_it_does_not_know() {
    let client = &mut Client::with("let a = nowhere\nlet b = a + 1\nlet c = 0 // ```");
    assert_eq!(hover(client, 1, 4), "let b = a + 1");
    let fenced = client.ask_at("hover", "game.mm", 2, 4).unwrap();
    assert!(
        fenced["contents"]["value"].as_str().unwrap().starts_with("````micromach\nlet c = 0 // ```\n````")
    );
}

#[test]
fn definition_goes_into_tables_and_files() {
    for unclosed in ["", "Half { pool p"] {
        let mut client = Client::with(&format!("{GAME}{unclosed}"));
        for (line, character, expected) in [
            (8, 9, "game.mm 2:5-2:9"),
            (8, 13, "game.mm 2:5-2:9"),
            (8, 0, "game.mm 4:0-4:4"),
            (10, 32, "game.mm 10:4-10:8"),
            (10, 47, "items.csv 0:5-0:10"),
            (11, 19, "items.csv 2:0-2:5"),
            (11, 25, "items.csv 2:6-2:8"),
            (11, 40, "items.csv 1:0-1:8"),
            (0, 17, "items.csv 0:0-0:0"),
        ] {
            let found = client.ask_at("definition", "game.mm", line, character).unwrap();
            assert_eq!(client.places(&found), [expected], "{line}:{character}");
        }
    }
}

#[test]
fn references_come_from_every_model_that_shares_the_name() {
    let shared = ("lib.mm", "table items = \"items.csv\"\npool gold");
    let mut client = Client::new(&[ITEMS, shared, ("hard.mm", "use \"lib.mm\"\nlet b = gold")]);
    client.open("game.mm", "use \"lib.mm\"\nlet a = gold + items.sword.PRICE\nD { pool gold }");
    let found = client.ask_at("references", "game.mm", 1, 9).unwrap();
    assert_eq!(client.places(&found), ["game.mm 1:8-1:12", "hard.mm 1:8-1:12", "lib.mm 1:5-1:9"]);
    let found = client.ask_at("references", "items.csv", 0, 6).unwrap();
    assert_eq!(client.places(&found), ["game.mm 1:27-1:32", "items.csv 0:5-0:10"]);
    let found = client.ask_at("definition", "game.mm", 0, 6).unwrap();
    assert_eq!(client.places(&found), ["lib.mm 0:0-0:0"]);
}

#[test]
fn the_outline_has_what_a_file_declares() {
    let mut client = Client::with(&format!("{GAME}pool half at"));
    let outline = client.ask_at("documentSymbol", "game.mm", 0, 0).unwrap();
    let names = |list: &Value| {
        list.as_array().unwrap().iter().map(|it| it["name"].as_str().unwrap()).collect::<Vec<_>>().join(" ")
    };
    assert_eq!(names(&outline), "items gold base Shop inn spa mine income stock[item] worth tax half");
    assert_eq!(names(&outline[3]["children"]), "till k price buy");
    assert_eq!((&*range(&outline[3]), outline[6]["detail"].as_str()), ("4:0-7:1", Some("auto source")));
}

#[test]
fn a_block_without_its_brace_ends_where_the_indentation_says() {
    for half in [
        "Half {",
        "Half {\n  pool own\n  own -->",
        "user action half {\n  gold --> dr",
        "for i in 1..2 {\n  pool p[i]",
        "Half {\n  user action a {\n    if 1 {\n  pool gold\n}",
        "A {\nB {\nC {\nD {\nE { // five",
    ] {
        let mut client = Client::new(&[("lib.mm", "let far = k + 1")]);
        let below = "Flat {\npool gold\n}\nuse \"lib.mm\"\nlet k = 3\nlet sum = gold + far";
        client.open("game.mm", &format!("pool gold\n{half}\n{below}"));
        let line = half.lines().count() as u32 + 6;
        for (character, expected) in [(11, "game.mm 0:5-0:9"), (18, "lib.mm 0:4-0:7")] {
            let found = client.ask_at("definition", "game.mm", line, character).unwrap();
            assert_eq!(client.places(&found), [expected], "{half}");
        }
        assert_eq!(hover(&mut client, line, 18), "let far = k + 1\n\nValue:\nfar = 4", "{half}");
        let outline = client.ask_at("documentSymbol", "game.mm", 0, 0).unwrap();
        assert_eq!(outline.as_array().unwrap().last().unwrap()["name"], "sum", "{half}");
        assert!(client.ask_at("rename", "game.mm", 0, 6).is_err(), "{half}");
    }
}

#[test]
fn a_row_may_span_lines() {
    let mut client = Client::new(&[("t.csv", "\u{feff}Item;Note;Price\r\nAxe;\"é\r\nb\";7\r\nBow;;9\r\n")]);
    client.open("game.mm", "table t = \"t.csv\"\nlet k = t.axe.price");
    assert_eq!(hover(&mut client, 1, 11), "Row:\n// t.csv\nAxe;\"é\nb\";7");
    let found = client.ask_at("definition", "game.mm", 1, 15).unwrap();
    assert_eq!(client.places(&found), ["t.csv 2:3-2:4"]);
}
