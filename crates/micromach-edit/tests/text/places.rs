//! The comment that keeps where nodes are drawn.

use micromach::tooling::syntax::File;
use micromach_edit::places::{self, Place};
use micromach_edit::{Edit, apply_to_text};

use crate::parse;

const MODEL: &str = "pool a\n\n/* places\na 1 2\n  shop.b   -3 4\nshop[1] 5 6\nshopper 7 8\n*/\n";

fn place(path: &str, x: i32, y: i32) -> Place {
    Place { path: path.into(), x, y }
}

fn edited(text: &str, edits: impl Fn(File<'_>) -> Vec<Edit>) -> String {
    apply_to_text(0, text, &edits(parse(text).file(0)))
}

#[test]
fn only_the_comment_of_places_is_read() {
    let read = |text| places::read(parse(text).file(0));
    let text = "/* places\na 1 2\nmy note\nb 3 x\nc -5 6\na 7 8*/ pool a /* places to see\nd 1 1 */";
    assert_eq!(read(text), [place("c", -5, 6), place("a", 7, 8)]);
    assert_eq!(read("unit u : \"/* places\na 1 2\n*/\""), []);
}

#[test]
fn setting_changes_only_what_has_moved() {
    let set = |text, new: &[Place]| edited(text, |file| places::set(file, new));
    let new = [place("shop.b", -3, 4), place("a", 10, 20), place("c", 0, 0), place("c", 9, 9)];
    assert_eq!(set(MODEL, &new), MODEL.replace("a 1 2", "a 10 20").replace("*/", "c 9 9\n*/"));
    let (one, comment) = ([place("a", 1, 2)], "/* places\na 1 2\n*/\n");
    assert_eq!(set("", &one), comment);
    assert_eq!(set("pool a // b", &one), format!("pool a // b\n\n{comment}"));
    assert_eq!(set("/* places\nb 3 4 */", &one), "/* places\nb 3 4 \na 1 2\n*/");
}

#[test]
fn setting_never_changes_the_model() {
    assert_eq!(places::set(parse("pool a /* pool b").file(0), &[place("a", 1, 2)]), []);
    assert_eq!(places::set(parse(MODEL).file(0), &[place("*/x/*", 1, 2), place("a\nb", 1, 2)]), []);
}

#[test]
fn renaming_takes_the_members_along() {
    let renamed = edited(MODEL, |file| places::rename(file, &[("shop", "a")]));
    assert_eq!(renamed, "pool a\n\n/* places\n  a.b   -3 4\na[1] 5 6\nshopper 7 8\n*/\n");
}

#[test]
fn several_paths_are_renamed_at_once() {
    let changes = [("shop.b", "shop.é"), ("shop[1]", "shop[-1]")];
    let renamed = edited(MODEL, |file| places::rename(file, &changes));
    assert_eq!(renamed, MODEL.replace("shop.b", "shop.é").replace("[1]", "[-1]"));
}

#[test]
fn the_comment_goes_with_its_last_place() {
    let without = |text, paths: &[&str]| edited(text, |file| places::remove(file, paths));
    assert_eq!(without(MODEL, &["shop"]), "pool a\n\n/* places\na 1 2\nshopper 7 8\n*/\n");
    assert_eq!(without(MODEL, &["a", "shop", "shopper"]), "pool a\n");
    assert_eq!(without("/* places\na 1 2\nmy note\n*/", &["a"]), "/* places\nmy note\n*/");
}
