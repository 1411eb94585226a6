use super::*;

fn texts(bytes: &[u8]) -> Texts {
    let mut texts = Texts::default();
    texts.push(Source::new("test.mm", bytes), false);
    texts
}

#[test]
fn every_line_end_becomes_one_line_feed() {
    assert_eq!(texts("a\r\nb\rc\nd\u{2028}e\r\r\n".as_bytes()).text(0), "a\nb\nc\nd\ne\n\n");
}

#[test]
fn damaged_utf16_decodes_to_replacement_characters() {
    assert_eq!(texts(b"\xff\xfea\0\0\xd8b\0c").text(0), "a\u{fffd}b\u{fffd}");
}

#[test]
fn columns_count_characters_on_long_lines() {
    let text = format!("é\n{}x", "é".repeat(1000));
    let at = |start| texts(text.as_bytes()).position(Span { source: 0, start, end: start });
    assert_eq!([at(0), at(2), at(3), at(2003), at(2004)], [(1, 1), (1, 2), (2, 1), (2, 1001), (2, 1002)]);
}
