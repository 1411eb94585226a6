//! Imports run one way: a module of the core names only those before it.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

const ORDER: &str = "hash handle number error memory options graph source diagnostic sheet syntax model compile \
    state draw events eval refusal turnover reference action ir exec skip program overrides inspect save world tooling";

#[test]
fn no_module_names_a_later_one() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    let exported = exported_items(&code_of(&root.join("lib.rs")));
    let rank = |module: &str| ORDER.split(' ').position(|it| it == module);
    let mut breaches = Vec::new();
    for file in files_in(&root).iter().filter(|file| !file.ends_with("lib.rs")) {
        let path = file.strip_prefix(&root).unwrap();
        let module = path.iter().next().unwrap().to_str().unwrap().trim_end_matches(".rs");
        let own = rank(module).unwrap_or_else(|| panic!("give `{module}` its place in the order"));
        // A unit test may build its input with any module.
        if file.ends_with("tests.rs") {
            continue;
        }
        for name in names_after_crate(&code_of(file)) {
            let named = exported.get(name).map_or(name, String::as_str);
            if rank(named).is_some_and(|other| other > own) {
                breaches.push(format!("{} names `{named}`", path.display()));
            }
        }
    }
    assert!(breaches.is_empty(), "imports must run one way, but\n{}", breaches.join("\n"));
}

#[test]
fn every_form_of_path_is_read() {
    let code = "use crate::a::{B, c::D}; use crate::{e::{F, G},\n H}; fn f() { crate::i::j() }";
    assert_eq!(names_after_crate(code), ["a", "e", "H", "i"]);
    assert_eq!(exported_items("mod a; pub use a::{B, C}; pub use d::E;")["C"], "a");
}

fn files_in(folder: &Path) -> Vec<PathBuf> {
    let entries = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    let files = entries.flat_map(|path| if path.is_dir() { files_in(&path) } else { vec![path] });
    files.filter(|path| path.extension().is_some_and(|it| it == "rs")).collect()
}

/// A file without its comments, which may link to anything, and without the unit tests at its end.
fn code_of(file: &Path) -> String {
    let text = fs::read_to_string(file).unwrap();
    let mut lines: Vec<_> = text.lines().filter(|line| !line.trim_start().starts_with("//")).collect();
    lines.truncate(lines.iter().position(|&line| line == "mod tests {").unwrap_or(usize::MAX));
    lines.join("\n")
}

/// The module of each item that the crate's root exports.
fn exported_items(root: &str) -> BTreeMap<String, String> {
    let mut modules = BTreeMap::new();
    for rest in root.split("pub use ").skip(1) {
        let (module, items) = rest.split_once("::").unwrap();
        modules.extend(first_names(items).into_iter().map(|item| (item.to_owned(), module.to_owned())));
    }
    modules
}

fn names_after_crate(code: &str) -> Vec<&str> {
    code.split("crate::").skip(1).flat_map(first_names).collect()
}

/// The first name of the path with which the text begins, or that of each path in its `{…}`.
fn first_names(text: &str) -> Vec<&str> {
    let name_at = |start: usize| {
        text[start..].trim_start().split(|it: char| !it.is_alphanumeric() && it != '_').next().unwrap()
    };
    if !text.starts_with('{') {
        return vec![name_at(0)];
    }
    let (mut names, mut depth) = (Vec::new(), 0);
    for (place, character) in text.char_indices() {
        depth += i32::from(character == '{') - i32::from(character == '}');
        match (depth, character) {
            (0, _) => break,
            (1, '{' | ',') => names.push(name_at(place + 1)),
            _ => {}
        }
    }
    names
}
