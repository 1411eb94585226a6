//! Edits keep the form in which a file was saved.

use micromach_edit::{Edit, apply, apply_to_text};

fn edits() -> [Edit; 4] {
    let edit = |file, range, text: &str| Edit { file, range, text: text.into() };
    [edit(0, 5..5, "ü\n"), edit(0, 3..4, "金"), edit(1, 0..1, "elsewhere"), edit(0, 5..5, "!")]
}

#[test]
fn new_text_takes_the_encoding_and_the_line_ends_of_its_file() {
    let (old, new) = ("é\na\nb\n", "é\n金\nü\n!b\n");
    assert_eq!(apply_to_text(0, old, &edits()), new);
    let encodings: [fn(&str) -> Vec<u8>; 4] = [
        |text| text.into(),
        |text| format!("\u{feff}{text}").into(),
        |text| format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect(),
        |text| format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_be_bytes).collect(),
    ];
    for encode in encodings {
        for line_end in ["\n", "\r\n", "\r"] {
            let [old, new] = [old, new].map(|text| encode(&text.replace('\n', line_end)));
            assert_eq!(apply(0, &old, &edits()), new);
        }
    }
}

#[test]
fn bytes_that_cannot_be_decoded_and_mixed_line_ends_stay() {
    let edit = Edit { file: 0, range: 7..8, text: "x".into() };
    assert_eq!(apply(0, b"\xe9\r\na\n b\r", &[edit]), b"\xe9\r\na\n x\r");
}

#[test]
#[should_panic = "edits overlap"]
fn overlapping_edits_are_refused() {
    apply(0, b"abc", &[0..2, 1..3].map(|range| Edit { file: 0, range, text: String::new() }));
}
