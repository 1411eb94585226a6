//! `micromach check`, and how every command reads its files.

use crate::support::{Folder, micromach, micromach_with_input};

const UNMOVED: &str = "pool a at 1  pool b  a --> b";

#[test]
fn a_sound_model_passes_quietly() {
    let outcome = micromach("check examples/birds.mm").exits(0).prints("ok: 0 errors, 0 warnings\n");
    assert_eq!(outcome.stderr, "");
}

#[test]
fn all_errors_come_with_their_lines_and_no_colour() {
    let folder = Folder::with(&[("a.mm", "pool gold\nauto drain tax\ngodl --> tax\ngold --> txa\n")]);
    let outcome = folder.micromach("check a.mm").exits(2).shows("failed: 2 errors");
    let outcome = outcome.says("a.mm:3:1").says("godl --> tax").says("`gold`").says("a.mm:4:10");
    assert!(!outcome.stderr.contains('\x1b'));
}

#[test]
fn warnings_fail_only_on_request() {
    micromach_with_input("check -", UNMOVED).exits(0).says("warning").says("<stdin>:1:");
    micromach_with_input("check - --deny-warnings", UNMOVED).exits(2);
}

#[test]
fn json_has_each_diagnostic() {
    let report = micromach_with_input("check - --json", "pool a\nlet b = c").exits(2).json();
    let error = &report["diagnostics"][0];
    assert_eq!((&report["ok"], &report["errors"]), (&false.into(), &1.into()));
    assert_eq!((&error["line"], &error["column"]), (&2.into(), &9.into()));
    assert_eq!(error["source_line"], "let b = c");
}

#[test]
fn the_ir_is_printed_for_a_policy() {
    let contest = "pool gold at 1  auto drain tax  auto drain rent  gold --> tax  gold --> rent";
    let ir =
        |flags| micromach_with_input(&format!("check - --ir {flags}"), contest).exits(0).shows("gold").stdout;
    assert_eq!(ir(""), ir("--policy fair"));
    assert_ne!(ir(""), ir("--policy ordered"));
    micromach_with_input("check - --ir", UNMOVED).exits(0).says("warning");
    micromach_with_input("check - --ir", "a --> b").exits(2).prints("failed: 2 errors, 0 warnings\n");
    micromach("check examples/birds.mm --policy ordered").exits(2).says("--ir");
    micromach("check examples/birds.mm --ir --json").exits(2).says("--json");
}

#[test]
fn files_are_one_text() {
    let folder = Folder::with(&[("a.txt", "pool a at // no line end"), ("b", "3")]);
    folder.micromach("run a.txt b --steps 0 --format csv").exits(0).prints("step,a\n0,3\n");
}

#[test]
fn every_form_of_file_gives_the_same_run() {
    let text = "pool göld at 2 // é\nauto drain d\ngöld --> d\nassert a : göld >= 0 \"fine\"\n";
    let utf16 =
        |bytes: fn(u16) -> [u8; 2]| format!("\u{feff}{text}").encode_utf16().flat_map(bytes).collect();
    let forms: [Vec<u8>; 7] = [
        format!("\u{feff}{text}").into(),
        text.replace('\n', "\r\n").into(),
        text.replace('\n', "\r").into(),
        text.replace(' ', "\u{a0}").replace("\"fine\"", "“fine”").into(),
        [text.as_bytes(), b"// caf\xe9"].concat(),
        utf16(u16::to_le_bytes),
        utf16(u16::to_be_bytes),
    ];
    for form in forms {
        micromach_with_input("run - --steps 1 --format csv", form).exits(0).prints("step,göld\n0,2\n1,1\n");
    }
}

#[test]
fn unreadable_input_is_named() {
    micromach("check nowhere.mm").exits(2).says("cannot read `nowhere.mm`: there is no such file");
    micromach("check examples").exits(2).says("it is a folder");
    micromach("check - -").exits(2).says("only once");
    micromach("check").exits(2).says("FILE");
    micromach_with_input("check -", [0u8, 159, 146, 150, 255]).exits(2);
}
