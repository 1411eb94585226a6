//! Every way of saving a file gives the same model and the same diagnostics.

use micromach::tooling::model;
use micromach::{Program, Source};

use crate::diagnose_all;

const MODEL: &str = "// café\npool gold at 5\nassert rich : gold > 1 \"só – “rich”\"\ndelete nothing\n";

/// All that the model means and says, without offsets into its text.
fn outcome(sources: &[&[u8]]) -> String {
    let sources: Vec<_> = sources.iter().map(|bytes| Source::new("test.mm", bytes)).collect();
    let program = Program::compile(&sources).unwrap_or_else(|error| panic!("{error}"));
    let graph = &model::compiled(&program).graph;
    let warnings: Vec<_> = program.warnings().iter().map(|it| (it.code(), it.line(), it.column())).collect();
    format!(
        "{} {} {:?} {warnings:?}",
        graph.nodes.last().unwrap().name,
        graph.assertions.last().unwrap().message,
        graph.exprs
    )
}

fn utf16(text: &str, bytes: fn(u16) -> [u8; 2]) -> Vec<u8> {
    format!("\u{feff}{text}").encode_utf16().flat_map(bytes).collect()
}

#[test]
fn all_forms_agree() {
    let forms = [
        format!("\u{feff}{MODEL}").into_bytes(),
        utf16(&MODEL.replace('\n', "\r\n"), u16::to_le_bytes),
        utf16(MODEL, u16::to_be_bytes),
        MODEL.replace('\n', "\r\n").into_bytes(),
        MODEL.replace('\n', "\r").into_bytes(),
        MODEL.trim_end().into(),
        MODEL.replace("gold ", "gold\u{a0}").into_bytes(),
        MODEL.replacen('"', "“", 1).replace('"', "”").into_bytes(),
        [b"// caf\xe9 \x85\xc3", MODEL.trim_start_matches("// café").as_bytes(), b"/* \xe2*/"].concat(),
    ];
    let expected = outcome(&[MODEL.as_bytes()]);
    assert!(expected.contains("só – “rich”"));
    for form in forms {
        assert_eq!(outcome(&[&form]), expected, "{}", String::from_utf8_lossy(&form));
    }
}

#[test]
fn bytes_that_are_not_utf8_are_an_error_outside_comments() {
    for (bytes, column) in [(&b"pool caf\xe9"[..], 9), (b"assert a : 1 \"s\xf3\"", 16), (b"pool\xa0a", 5)] {
        let found = &diagnose_all(&[Source::new("test.mm", bytes)])[0];
        assert_eq!((found.column(), found.help()), (column, Some("save the file as UTF-8")), "{found}");
    }
    assert!(diagnose_all(&[Source::new("test.mm", "assert a : 1 \"\u{fffd}\"")]).is_empty());
}

#[test]
fn the_end_of_a_source_ends_only_a_line_comment() {
    let parts: [&[u8]; 5] =
        [b"pool // comment", b"gold at /* com", b"ment */ 5 assert a :", b"gold \"ri", b"ch\""];
    assert_eq!(outcome(&parts), outcome(&[b"pool gold at 5 assert a : gold \"rich\""]));
}

#[test]
fn a_diagnostic_names_its_source() {
    let found = diagnose_all(&[Source::new("a.mm", "\npool gold"), Source::new("b.mm", "pool gold")]);
    assert_eq!(
        (found[0].file(), found[0].message()),
        ("b.mm", "`gold` is already declared on line 2 of a.mm")
    );
}
