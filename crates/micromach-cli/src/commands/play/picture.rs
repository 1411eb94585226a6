//! The diagram, in the view that one page has chosen. The server keeps no view, so each tab has its own.

use std::collections::BTreeMap;

use micromach_diagram::{Fold, FoldKind, View};
use serde::Deserialize;
use serde_json::{Value, json};

use super::edition::Edition;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Wanted {
    /// The edition of which the page has this view already.
    drawn: Option<u64>,
    /// Comes back with the picture, as the page may have chosen another view meanwhile.
    serial: u64,
    /// A page that has none yet is told which to open with.
    folds: Option<BTreeMap<String, bool>>,
    focus: Option<String>,
    only_neighbours: bool,
}

/// The picture, unless the page has it.
pub fn picture(edition: &Edition, wanted: Wanted) -> Option<Value> {
    let Wanted { drawn, serial, folds, focus, only_neighbours } = wanted;
    if drawn == Some(edition.number) {
        return None;
    }
    let folds = folds.unwrap_or_else(|| View::opening(&edition.program).folds);
    let view = View { folds, focus, only_neighbours };
    let picture = micromach_diagram::picture(&edition.program, &view);
    let foldable = |it: &Fold| {
        let kind = match it.kind {
            FoldKind::Family => "family",
            FoldKind::Definition => "definition",
            FoldKind::Box => "box",
        };
        json!({"key": it.key, "kind": kind, "size": it.size, "isFolded": it.is_folded})
    };
    Some(json!({
        "edition": edition.number,
        "serial": serial,
        "folds": view.folds,
        "svg": picture.svg.as_ref().ok(),
        "whyNone": picture.svg.as_ref().err().map(ToString::to_string),
        "foldables": picture.folds.iter().map(foldable).collect::<Value>(),
        "neighboursLeftOut": picture.neighbours_left_out,
    }))
}
