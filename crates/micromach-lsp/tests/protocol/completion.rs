//! Completion in half-typed text, where `@` is the cursor.

use crate::client::{Client, applied};

const GAME: &str = r#"table items = "items.csv"
let base = 2
pool gold  auto source mine
unit Coin : "a coin"
Tower(ref purse) { out pool xp  out let range = 3 }
Tower keep(gold)  pool towers of Tower(gold)
for item in items { pool stock[item]  Tower guard[item](gold) }
choice made of items
"#;

fn answer(typed: &str) -> (String, serde_json::Value) {
    let marked = format!("{GAME}{typed}\npool last\n");
    let (before, text) = (marked.split('@').next().unwrap(), marked.replace('@', ""));
    let (line, character) = (before.matches('\n').count(), before.rsplit('\n').next().unwrap().len());
    let items = Client::with(&text).ask_at("completion", "game.mm", line as u32, character as u32).unwrap();
    (text, items)
}

fn offered(typed: &str) -> Vec<String> {
    answer(typed).1.as_array().unwrap().iter().map(|it| it["label"].as_str().unwrap().into()).collect()
}

#[track_caller]
fn has(typed: &str, wanted: &[&str], unwanted: &[&str]) {
    let offered = offered(typed);
    let is_offered = |word: &&str| offered.iter().any(|it| it == word);
    assert!(wanted.iter().all(is_offered) && !unwanted.iter().any(is_offered), "{typed}: {offered:?}");
}

#[test]
fn members() {
    for typed in [
        "keep.@",
        "keep.x@",
        "let k = sum(towers.@",
        "let k = sum(t in towers if t.@",
        "let k = mod(keep.@",
        "let k = if(keep.@)",
        "let k = min(clamp(1, keep.@",
        "let k = max(sum(t in towers if t.@",
        "user action a {\n  if(keep.@\n}",
        "mine -2 * keep.@",
        "mine -keep.@-> gold",
        "mine --> guard.sword.@",
        "gold .> keep.@",
        "assert a : keep.@",
        "pool p max keep.@",
        "user action sell(tower in towers) {\n  require tower.@\n}",
        "user action sell(tower in towers) { tower.@ }",
        "user action sell(tower in towers) {\n  if tower.@\n}",
        "user action sell {\n  new tower in towers\n  gold --> tower.@",
    ] {
        assert_eq!(offered(typed), ["purse", "range", "xp"], "{typed}");
    }
}

#[test]
fn columns() {
    for typed in [
        "for i in items { let k[i] = items[i].@ }",
        "for i in items if i.@",
        "for i in items {\n  gold -i.@\n}",
        "let k = items.sword.@",
        "let k = made.ma@",
        "D(ref r) { let k = r.@ }  D d(made)",
    ] {
        assert_eq!(offered(typed), ["item", "made_from", "price"], "{typed}");
    }
}

#[test]
fn keys() {
    for typed in
        ["let k = stock.@", "let k = items.@", "stock[\"@", "let k = stock[\"s@\"]", "let k = made == \"@"]
    {
        assert_eq!(offered(typed), ["iron_ore", "sword"], "{typed}");
    }
    has("choice c of items at @", &["iron_ore", "sword"], &["gold"]);
    assert_eq!(offered("for i in items {\n  stock[@\n}")[..3], ["i", "\"iron_ore\"", "\"sword\""]);
    has("let k = stock[@]", &["\"sword\"", "base"], &["item", "pool"]);
}

#[test]
fn names_in_sight_and_keywords() {
    has("@", &["gold", "last", "Tower", "pool", "auto"], &["xp", "item", "sqrt", "require"]);
    has("auto @", &["source", "pool"], &["sqrt"]);
    has("mine --> g@", &["gold", "guard"], &["xp"]);
    has("pool p @", &["at", "max"], &[]);
    has("let f(n) = 2 * @", &["n", "gold", "sqrt"], &["pool"]);
    has("D {\n  pool own\n  let k = @\n}", &["own", "base", "items"], &["gold", "xp"]);
    has("user action a {\n  let n = 1\n  @\n}", &["n", "gold", "require"], &["pool", "Tower"]);
    has("user action a {\n  gold --> @", &["gold", "last"], &[]);
    has("D {\n  pool own\n  own --> @", &["own"], &["last"]);
    assert_eq!(offered("pool p of @"), ["Coin", "Tower"]);
    assert_eq!(offered("choice c of @"), ["items"]);
}

#[test]
fn nothing_where_no_name_is_read() {
    for typed in [
        "// keep.@",
        "/* go@ */",
        "let k = 1.@",
        "let k = 12@",
        "gold .@",
        "gold.@",
        "pool @",
        "assert a : 1 \"go@\"",
    ] {
        assert_eq!(offered(typed), [""; 0], "{typed}");
    }
}

#[test]
fn an_item_replaces_what_was_typed() {
    let (text, items) = answer("let k = keep.ra@ + 1");
    let edit = serde_json::json!([items[1]["textEdit"]]);
    assert_eq!(applied(&text, &edit), text.replace("keep.ra", "keep.range"));
}
