//! `micromach fmt`.

use std::fs;

use crate::support::{Folder, micromach, micromach_with_input, repository};

const UNTIDY: &str = "pool  gold at 5 // café\nsource mine\n\n\nmine-->gold";
const TIDY: &str = "pool gold at 5 // café\nsource mine\n\nmine --> gold\n";

#[test]
fn check_names_the_untidy_files_and_changes_none() {
    let folder = Folder::with(&[("a.mm", UNTIDY), ("b.mm", TIDY)]);
    let checked = folder.micromach("fmt --check a.mm b.mm");
    assert_eq!((checked.code, &*checked.stdout, &*folder.read("a.mm")), (Some(1), "a.mm\n", UNTIDY));
    let formatted = folder.micromach("fmt a.mm b.mm");
    assert_eq!((formatted.code, &*formatted.stdout, &*folder.read("a.mm")), (Some(0), "", TIDY));
    assert_eq!(folder.micromach("fmt --check a.mm b.mm").code, Some(0));
}

#[test]
fn standard_input_goes_to_standard_output() {
    assert_eq!(micromach_with_input("fmt -", UNTIDY).stdout, TIDY);
    assert_eq!(micromach_with_input("fmt -", TIDY).stdout, TIDY);
    let broken = micromach_with_input("fmt -", "pool  at");
    assert_eq!((broken.code, &*broken.stdout), (Some(2), ""));
}

#[test]
fn a_file_that_cannot_be_formatted_stays_and_the_others_go_on() {
    let folder = Folder::with(&[("bad.mm", "pool  gold at\n"), ("t.csv", "a,  b"), ("a.mm", UNTIDY)]);
    for command in ["fmt --check", "fmt"] {
        let outcome = folder.micromach(&format!("{command} bad.mm t.csv none.mm a.mm"));
        assert_eq!(outcome.code, Some(2));
        for said in
            ["bad.mm:1:14", "cannot format `bad.mm`: it has a syntax error", "is a table", "no such file"]
        {
            assert!(outcome.stderr.contains(said), "{}", outcome.stderr);
        }
    }
    assert_eq!(["bad.mm", "t.csv", "a.mm"].map(|name| folder.read(name)), ["pool  gold at\n", "a,  b", TIDY]);
}

#[test]
fn a_file_keeps_its_encoding_and_line_ends() {
    let forms: [fn(&str) -> Vec<u8>; 3] = [
        |text| format!("\u{feff}{text}").replace('\n', "\r\n").into(),
        |text| format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect(),
        |text| text.replace('\n', "\r").chars().map(|latin| latin as u8).collect(),
    ];
    let folder = Folder::with(&[]);
    for form in forms {
        folder.write("a.mm", form(UNTIDY));
        assert_eq!(folder.micromach("fmt a.mm").code, Some(0));
        assert_eq!(fs::read(folder.path().join("a.mm")).unwrap(), form(TIDY));
    }
}

#[cfg(unix)]
#[test]
fn a_link_stays_a_link_and_a_tidy_file_is_not_written() {
    use std::os::unix::fs::{MetadataExt, PermissionsExt, symlink};

    let folder = Folder::with(&[("a.mm", UNTIDY)]);
    let [file, link] = ["a.mm", "link.mm"].map(|name| folder.path().join(name));
    fs::set_permissions(&file, fs::Permissions::from_mode(0o640)).unwrap();
    symlink("a.mm", &link).unwrap();
    folder.micromach("fmt link.mm");
    let written = file.metadata().unwrap();
    assert_eq!((link.is_symlink(), written.mode() & 0o777, &*folder.read("a.mm")), (true, 0o640, TIDY));
    folder.micromach("fmt link.mm");
    assert_eq!(file.metadata().unwrap().ino(), written.ino());
}

#[test]
fn the_examples_are_tidy() {
    let (mut paths, mut models) = (vec![repository().join("examples")], Vec::new());
    while let Some(path) = paths.pop() {
        if path.is_dir() {
            paths.extend(fs::read_dir(path).unwrap().map(|entry| entry.unwrap().path()));
        } else if path.extension().is_some_and(|it| it == "mm") {
            models.push(shlex::try_quote(path.to_str().unwrap()).unwrap().into_owned());
        }
    }
    let outcome = micromach(&format!("fmt --check {}", models.join(" ")));
    assert_eq!((outcome.code, &*outcome.stdout), (Some(0), ""));
}
