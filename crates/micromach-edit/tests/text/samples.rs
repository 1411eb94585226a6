//! Texts to try things on.

use std::fs;
use std::path::Path;

use fastrand::Rng;

/// The examples, and the compiler's own cases of valid and invalid text.
pub fn models() -> Vec<String> {
    fn gather(path: &Path, found: &mut Vec<String>) {
        if path.is_dir() {
            fs::read_dir(path).unwrap().for_each(|entry| gather(&entry.unwrap().path(), found));
        } else if path.extension().is_some_and(|it| it == "mm") {
            found.push(fs::read_to_string(path).unwrap().replace('\r', ""));
        }
    }
    let (root, mut found) = (Path::new(env!("CARGO_MANIFEST_DIR")), Vec::new());
    for folder in ["../../examples", "../micromach/tests/diagnostics"] {
        gather(&root.join(folder), &mut found);
    }
    assert!(found.len() > 50);
    found.sort();
    found
}

const SCRAPS: &str = "{ } ( ) [ ] \" “ ” ' /* */ // # ; . .> .. - -> --> → | % ! == > = , : * 1 2.5 é 金 ? \u{a0} a b a.b \
    pool action for in if else let use \"b.mm\" of at max all active dice carry modify assert sum( source";

pub fn scraps(rng: &mut Rng, count: usize) -> String {
    let scraps: Vec<_> = SCRAPS.split(' ').collect();
    (0..count)
        .flat_map(|_| [scraps[rng.usize(..scraps.len())], ["", " ", " ", "\n"][rng.usize(..4)]])
        .collect()
}

/// Some lines of a model, as they might be in the middle of typing.
pub fn damaged(rng: &mut Rng, model: &str) -> String {
    let start = model.floor_char_boundary(rng.usize(..=model.len()));
    let start = model[..start].rfind("\n\n").unwrap_or(0);
    let mut text = model[start..model.floor_char_boundary(start + 600)].to_owned();
    for _ in 0..rng.usize(..4) {
        let at = text.floor_char_boundary(rng.usize(..=text.len()));
        let (end, count) = (text.floor_char_boundary(at + rng.usize(..6)), rng.usize(..3));
        text.replace_range(at..end, &scraps(rng, count));
    }
    text
}
