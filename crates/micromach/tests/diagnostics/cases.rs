//! Each model must give the diagnostics that its `// expect CODE: words` comments name, on their
//! lines, and no others.

use std::fs;
use std::path::Path;

use crate::diagnose;

const ROOT: &str = env!("CARGO_MANIFEST_DIR");

/// The name and text of every case.
pub fn all() -> Vec<(String, String)> {
    let folders =
        ["errors", "warnings", "valid"].map(|folder| Path::new(ROOT).join("tests/diagnostics").join(folder));
    let paths =
        folders.iter().flat_map(|folder| fs::read_dir(folder).unwrap()).map(|entry| entry.unwrap().path());
    let mut cases: Vec<_> =
        paths.map(|path| (path.display().to_string(), fs::read_to_string(path).unwrap())).collect();
    cases.sort();
    cases
}

fn expectations(text: &str) -> impl Iterator<Item = (u32, &str, &str)> {
    text.lines().zip(1..).flat_map(|(line, number)| {
        line.split("// expect ").skip(1).map(move |comment| {
            let (code, words) = comment.trim().split_once(": ").unwrap_or((comment.trim(), ""));
            (number, code, words)
        })
    })
}

#[test]
fn each_case_gives_what_it_expects() {
    let mut failures = String::new();
    for (name, text) in all() {
        let (found, expected) = (diagnose(&text), expectations(&text).collect::<Vec<_>>());
        let agree = found.iter().zip(&expected).all(|(found, &(line, code, words))| {
            let said = format!("{} {}", found.message(), found.help().unwrap_or_default());
            (found.line(), found.code()) == (line, code) && said.contains(words)
        });
        if !agree || found.len() != expected.len() {
            failures += &format!("\n{name} gives:\n");
            failures.extend(found.iter().map(|diagnostic| format!("{diagnostic}\n")));
        }
    }
    assert!(failures.is_empty(), "{failures}");
}

#[test]
fn every_code_is_documented_and_tested() {
    let read = |path: &str| fs::read_to_string(Path::new(ROOT).join(path)).unwrap();
    let (source, manual) = (read("src/diagnostic/code.rs"), read("../../docs/diagnostics.md"));
    let tests: String = all()
        .into_iter()
        .map(|(_, text)| text)
        .chain(["limits", "files"].map(|name| read(&format!("tests/diagnostics/{name}.rs"))))
        .collect();
    let codes: Vec<_> = source.split('"').skip(1).step_by(2).collect();
    assert_eq!(manual.matches("\n| E").count() + manual.matches("\n| W").count(), codes.len());
    for code in codes {
        assert!(manual.contains(&format!("| {code} |")), "{code} is not in the manual");
        assert!(tests.contains(code), "{code} has no test");
    }
}

#[test]
fn a_diagnostic_shows_its_line_and_its_fix() {
    let expected = "test.mm:2:10: error[E012]: there is no node or `let` called `glod`
 2 | \tlet é = glod + 1
   | \t        ^^^^
   = help: did you mean `gold`?";
    assert_eq!(diagnose("pool gold\n\tlet é = glod + 1\n")[0].to_string(), expected);
}

#[test]
fn a_huge_line_is_shown_in_part() {
    let terms = "1 + ".repeat(10_000);
    let found = &diagnose(&format!("let a = {terms}oops + {terms}1"))[0];
    assert_eq!((found.column(), &found.source_line()[found.highlight()]), (40_009, "oops"));
    assert!(found.source_line().len() < 400);
}
