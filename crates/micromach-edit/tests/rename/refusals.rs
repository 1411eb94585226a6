//! A rename that would change the model is refused, with its cause.

use super::*;

/// Renames the name after `@`.
#[track_caller]
fn refused(marked: &str, new: &str, message: &str) {
    let subject = Subject::At { file: 0, offset: marked.find('@').unwrap() };
    match Files::of(&marked.replace('@', "")).try_rename(subject, new) {
        Ok(renamed) => panic!("it gave {}", renamed.text()),
        Err(refusal) => assert!(refusal.contains(message), "{refusal}"),
    }
}

#[test]
fn what_is_no_name() {
    refused("pool @a", "max", "`max` is a reserved word");
    for new in ["", "2x", "a b", "a.b", "a\n"] {
        refused("pool @a", new, "is not a name");
    }
}

#[test]
fn a_clash() {
    refused("pool @a\npool b", "b", "there is already a `b`, on line 2 of `game.mm`");
    refused("pool b\nmodify\nlet @a = 1", "b", "there is already a `b`, on line 1 of `game.mm`");
    refused("let f(@a, b) = 1", "b", "two parameters are called `b`");
}

#[test]
fn a_capture() {
    refused(
        "let @a = 1\nlet f(b) =\na + b",
        "b",
        "the `a` on line 3 of `game.mm` would then mean the `b` of line 2",
    );
    refused(
        "let b = 1\nD { let @a = 2\nlet c = b }",
        "b",
        "it would hide the `b` of line 1 of `game.mm`, which line 3",
    );
    refused("pool @a\nlet t = now", "now", "the `now` on line");
    refused("let @f(x) = x\nlet k = sqrt(4)", "sqrt", "the `sqrt` on line 2");
    refused(
        "let @a = 1  auto source s  pool p\ns -a-> p",
        "carry",
        "`carry` would be read as a word of the language",
    );
    refused("pool @a  for i in 1..0 { for b in 1..2 { a --> a } }", "b", "would then mean the `b`");
}

#[test]
fn self_is_no_free_name() {
    refused("D { pool @self }", "life", "`pool self`");
    refused("D { pool @life }", "self", "`pool self`");
}

#[test]
fn a_tables_words() {
    refused("table t = \"items.csv\"  let k = t.iron.@price", "cost", "is a column");
    refused("table t = \"items.csv\"  for i in t { pool p[i] }  let k = p.@iron", "steel", "is a key");
    let family = Files::of("table t = \"items.csv\"  for i in t { pool p[i] }");
    assert!(family.try_rename(Subject::Path("p.iron"), "q").err().unwrap().contains("the family `p`"));
    assert_eq!(family.try_rename(Subject::Path("q"), "r").err().unwrap(), "there is no `q` to rename");
}

#[test]
fn uses_that_could_be_missed() {
    refused("pool @a\nlet k = a +\npool b", "c", "`a` stands in a statement that does not parse");
    refused("pool @a  D {", "c", "never closed");
    refused("pool @a  use \"gone.mm\"", "c", "`gone.mm` is missing");
}

#[test]
fn a_name_with_two_meanings() {
    let text =
        "A { out pool @p }  B { out pool p }  A a[1]  B b[1]  R(ref r) { let k = r[1].p }  R x(a)  R y(b)";
    refused(text, "q", "also means something else");
}

#[test]
fn what_no_move_can_carry() {
    refused("moved a to b  pool b  pool @a", "c", "a name can be moved only once");
    refused("pool @b was w  pool w  moved a to b", "a", "write `moved w to b` in its place first");
    refused("moved a to f  moved f to d  pool @d  pool a", "f", "`a` is in use again");
    refused("pool b was @a", "c", "`a` is an old name");
    refused("moved a to b  moved g to b.g  D { pool g }  D @b", "a", "would take the oldest saves past");
}
