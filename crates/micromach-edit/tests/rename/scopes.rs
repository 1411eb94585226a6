//! Which names a rename changes. In these texts, `@` stands for each that it must.

use super::*;

/// Renames from each `@`, which is `x` beforehand. Any `moved` that is added does not count.
#[track_caller]
fn changes(marked: &str) {
    let (files, expected) = (Files::of(&marked.replace('@', "x")), marked.replace('@', "fresh"));
    for (offset, _) in marked.match_indices('@') {
        let renamed = files.try_rename(Subject::At { file: 0, offset }, "fresh").unwrap();
        let words = |text: &str| text.split_whitespace().collect::<Vec<_>>().join(" ");
        assert_eq!(words(&renamed.text().replace("moved x to fresh", "")), words(&expected));
    }
}

/// The same, for a text without errors.
#[track_caller]
fn sound(marked: &str) {
    Files::of(&marked.replace('@', "x")).program();
    changes(marked);
}

#[test]
fn a_node_in_edges_options_and_commands() {
    sound(
        "pool @  pool y max @ add @  auto source s  x: s -@ + 1-> @  @ .> 2 && active @.> s  @ .*.> s // x
         assert x : @ >= 0 \"x\"  user action go { @ --> y  set @ = 2  reset @  require @ }",
    );
}

#[test]
fn a_definition_has_its_own_names_and_sees_constants() {
    sound("D(inout @) { pool @  let k = @ }  pool x  D d  pool ds of D  d.@ --> x  let n = sum(ds.@)");
    sound("let @ = 2  D { pool p at @ }  E { let x = 3  pool p at x }  D d  E e");
    sound("@ { pool p }  @ a  pool x of @  E { x { pool q }  x b }  F { @ c }");
    sound("D(ref @) { let k = @ }  pool x  D d(x)  D e  x .=.> e.@");
}

#[test]
fn local_names_hide_and_end() {
    sound("pool x  let f(@) = @ + sum(x in 1..@ : x)  let g = x");
    sound("pool x  user action a { let @ = x  if @ { let x = @  require x }  require @ }");
    sound("pool x  user action a { @: x -2-> drain  source -@-> y }  pool y");
    sound(
        "D { out pool p }  pool x of D  user action a { pick @ in x by @.p { remove @ } else { x --> drain } }",
    );
    sound(
        "D { inout pool @ }  pool ds of D  user action a(d in ds) { new e in ds  d.@ --> e.@  for f in ds { set f.@ = 1 } }",
    );
    sound("for @ in 1..3 if @ > 1 { pool c[@] at @  for x in 1..@ { assert a : x \"\" } }");
}

#[test]
fn functions_units_tables_and_labels() {
    sound("let @(n) = n  D { let k = @(1) }");
    sound("let @(n) = n  D { let x(n) = 2  let k = x(1) }  let k = @(@(2))");
    sound("unit @ : \"gold\"  auto source s of @  pool x of @  converter c from @ to @*@  s -2 @-> x");
    sound(
        "table @ = \"items.csv\"  choice c of @  let k = @.iron.price + @[c].price  for i in @ { pool p[i] }",
    );
    sound("auto source s  pool x  @: s --> x  modify  @: s -2-> x");
}

#[test]
fn families_and_what_is_reached_through_them() {
    sound(
        "table items = \"items.csv\"  for i in items { pool @[i] }  let k = @.iron + @[\"coal\"]
         user action a { reset @ }  modify  pool @.iron at 2  delete @.coal  let k = 1",
    );
    sound(
        "table items = \"items.csv\"  S { out pool @ }  for i in items { S shop[i] }  let k = shop.iron.@
         W(ref r) { let k = sum(i in items : r[i].@) }  V(ref q) { W w(q) }  V v(shop)",
    );
}

#[test]
fn sections() {
    sound("pool @  pool y  @ --> y  modify  pool @ at 2  modify  delete @");
    sound("D { pool @ }  modify  D { let k = @ }  D d");
}

#[test]
fn code_that_is_never_written_out() {
    sound("let @ = 1  Unused { let k = @ }  let unused(n) = n * @");
    sound("pool @  table none = \"none.csv\"  for i in none { @ -@-> p[i]  pool p[i] max @ }");
    sound("pool @  user action a { if false { @ --> drain } else { } for i in 1..0 { require @ } }");
    sound("D { out pool @ }  for i in 1..0 { D d[i]  let k[i] = d[i].@ }  let j = sum(i in 1..0 : d[i].@)");
}

#[test]
fn errors_elsewhere_do_not_matter() {
    changes("pool @\n@ --> nowhere\npool y at )\nlet k = @");
    changes("table t = \"missing.csv\"  pool @  for i in t { @ --> p[i] }");
}

#[test]
fn every_file_and_the_places() {
    let places = "/* places\na.till 1 2\ntill 3 4\nb.till 5 6\n*/\n";
    let game = format!("use \"shop.mm\"\nShop a  Shop b  pool till\na.till --> till\n{places}");
    let files = Files::new(&[("game.mm", &game), ("shop.mm", "Shop {\n  out pool till // Cash.\n}\n")]);
    let renamed = files.renamed("b.till", "cash");
    assert_eq!(renamed.text(), game.replace(".till", ".cash"));
    assert_eq!(renamed.0[1].1, "Shop {\n  out pool cash // Cash.\n  moved till to cash\n}\n");
    assert!(
        files.renamed("a", "inn").text().ends_with("/* places\ninn.till 1 2\ntill 3 4\nb.till 5 6\n*/\n")
    );
}
