//! The colours of a file.

use serde_json::{from_value, json};

use crate::client::Client;

#[test]
fn a_word_is_coloured_by_what_it_is_in_its_place() {
    let text = "/* 💰\r\n\r\n💰 */ pool end at 2\r\nend won : floor(end) \"é\"\r\nHut {}  Hut hut  pool";
    let mut client = Client::silent(&[]);
    let styles = client.initialize(json!({}))["capabilities"]["semanticTokensProvider"]["legend"].take();
    client.open("game.mm", text);
    let data = client.ask_at("semanticTokens/full", "game.mm", 0, 0).unwrap()["data"].take();

    let lines: Vec<Vec<u16>> = text.lines().map(|line| line.encode_utf16().collect()).collect();
    let (mut line, mut column, mut pieces) = (0, 0, Vec::new());
    for token in from_value::<Vec<usize>>(data).unwrap().chunks(5) {
        (line, column) = (line + token[0], token[1] + if token[0] == 0 { column } else { 0 });
        let piece = String::from_utf16(&lines[line][column..column + token[2]]).unwrap();
        pieces.push(format!("{piece}={}", styles["tokenTypes"][token[3]].as_str().unwrap()));
    }
    assert_eq!(
        pieces.join(" "),
        "/* 💰=comment 💰 */=comment pool=keyword end=variable at=keyword 2=number end=keyword won=variable \
         floor=function end=variable \"é\"=string Hut=type Hut=type hut=variable pool=keyword"
    );
}
