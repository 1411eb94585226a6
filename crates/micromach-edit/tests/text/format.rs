//! Formatting keeps meaning and comments, and is done after one pass.

use fastrand::Rng;
use micromach::tooling::syntax::{NodeKind, Syntax, Token, TokenKind};
use micromach::tooling::text::decode;
use micromach::{Program, Source};
use micromach_testkit::{Shape, compile_with, for_each_seed, seeds};

use crate::{parse, samples, tidy};

/// Other space between the tokens, wherever the grammar allows some.
fn scrambled(text: &str, mut space: impl FnMut(&str) -> String) -> String {
    let syntax = Syntax::parse_part(&[Source::new("model.mm", text)]);
    let is_joint = |it: Token<'_>| it.text() == "." && it.parent().kind() != NodeKind::Arrow;
    let is_subscript = |it: Token<'_>| it.text() == "[" && it.parent().kind() == NodeKind::Subscript;
    let mut result = String::new();
    for token in syntax.file(0).root().tokens() {
        let previous = token.previous();
        if token.kind() == TokenKind::Space {
            let ends_comment = previous.is_some_and(|it| it.kind() == TokenKind::LineComment);
            let new = space(token.text());
            result.extend([if ends_comment && !new.contains('\n') { "\n" } else { "" }, &new]);
            continue;
        }
        let is_open = previous.is_some_and(|it| it.kind() != TokenKind::Space && !is_joint(it));
        if is_open && !is_joint(token) && !is_subscript(token) {
            result += &space("");
        }
        result += token.text();
    }
    result
}

fn wildly_scrambled(rng: &mut Rng, text: &str) -> String {
    scrambled(text, |old| match rng.u8(..24) {
        0 => "\n".into(),
        1 => " \n\n\n\t".into(),
        2 => format!(" // note {} \n", rng.u16(..)),
        3 => format!(" /* {} */", rng.u16(..)),
        4 => "\n/* one\n two */ ".into(),
        5..10 => format!("{old}  "),
        _ => old.into(),
    })
}

fn shape(seed: u64) -> Shape {
    if seed.is_multiple_of(2) { Shape::varied(seed) } else { Shape::game(seed) }
}

fn comments(text: &str) -> Vec<String> {
    let syntax = parse(text);
    let comments = syntax.file(0).root().tokens().filter(|token| token.kind().is_comment());
    comments.map(|token| token.text().trim_end().to_owned()).collect()
}

/// Formats the text, if it has no syntax error.
fn checked(text: &str) -> Option<String> {
    let once = tidy(text)?;
    let ink = |text: &str| text.replace(|it: char| it.is_whitespace() || "\u{feff}\u{200b}".contains(it), "");
    assert_eq!(ink(&once), ink(text));
    assert_eq!(comments(&once), comments(text));
    assert_eq!(tidy(&once).as_ref(), Some(&once), "{text}");
    let fingerprint =
        |text| Program::compile(&[Source::new("model.mm", text)]).ok().map(|it| it.fingerprint());
    assert_eq!(fingerprint(&*once), fingerprint(text), "{text}");
    Some(once)
}

#[test]
fn random_models_keep_their_fingerprints_however_they_are_spaced() {
    for_each_seed(60, shape, |case| {
        let text = wildly_scrambled(&mut Rng::with_seed(case.seed), &case.text);
        let once = checked(&text).unwrap_or_else(|| panic!("{text}"));
        assert_eq!(compile_with(&once, &case.files).fingerprint(), case.program.fingerprint());
    });
}

#[test]
fn written_models_do_too() {
    let models: Vec<_> = samples::models().into_iter().filter(|model| checked(model).is_some()).collect();
    for seed in seeds(models.len() as u64) {
        let text = wildly_scrambled(&mut Rng::with_seed(seed), &models[seed as usize % models.len()]);
        assert!(checked(&text).is_some(), "{text}");
    }
}

#[test]
fn spaces_within_lines_have_no_bearing_on_the_result() {
    for_each_seed(30, shape, |case| {
        let mut rng = Rng::with_seed(case.seed);
        let text = scrambled(&case.text, |old| format!("{old}{}", " ".repeat(rng.usize(..3))));
        assert_eq!(tidy(&text), tidy(&case.text));
    });
}

#[test]
fn damaged_text_is_refused_or_keeps_its_meaning() {
    let (models, mut formatted) = (samples::models(), 0);
    for seed in seeds(3000) {
        let rng = &mut Rng::with_seed(seed);
        let text = match seed % 3 {
            0 => format!("a -{}-> b", samples::scraps(rng, 3)),
            1 => format!("a .{}.> b", samples::scraps(rng, 3)),
            _ => samples::damaged(rng, &models[seed as usize % models.len()]),
        };
        match checked(&text) {
            Some(_) => formatted += 1,
            None => assert!(Program::compile(&[Source::new("model.mm", &text)]).is_err(), "{text}"),
        }
    }
    assert!(formatted > 0);
}

#[test]
fn a_stray_sign_anywhere_in_a_model_stops_it() {
    for_each_seed(60, shape, |case| {
        let (mut rng, syntax) = (Rng::with_seed(case.seed), parse(&case.text));
        let code = syntax.file(0).root().tokens().filter(|token| !token.kind().is_trivia());
        let at = rng.choice(code.collect::<Vec<_>>()).map_or(0, |token| token.range().start);
        for sign in ["(", ")", "[", "]", "{", "}", "?", ";", "= ="] {
            let text = format!("{} {sign} {}", &case.text[..at], &case.text[at..]);
            assert_eq!(tidy(&text), None, "{text}");
        }
    });
}

#[test]
fn a_file_that_mixes_its_line_ends_is_tidy_after_one_pass() {
    for_each_seed(30, shape, |case| {
        let mut rng = Rng::with_seed(case.seed);
        let text = wildly_scrambled(&mut rng, &case.text);
        let mut line_end = || ["\n", " \r\n", "\r", "\r \n", "\u{2028}"][rng.usize(..5)];
        let mixed = text.split('\n').flat_map(|line| [line, line_end()]).collect::<String>();
        let wide = format!("\u{feff}{mixed}").encode_utf16().flat_map(u16::to_be_bytes).collect();
        let read = |bytes: &[u8]| decode(bytes, usize::MAX).unwrap().text;
        for bytes in [mixed.into_bytes(), wide] {
            assert_eq!(Some(read(&tidy_file(&bytes))), tidy(&read(&bytes)));
        }
    });
}

#[test]
fn a_legacy_letter_that_reads_as_a_space_stays() {
    // In GBK these are 中 and 聽. In UTF-8 the last two bytes are a no-break space.
    assert_eq!(tidy_file(b"pool  a // \xd6\xd0\xc2\xa0 \n"), b"pool a // \xd6\xd0\xc2\xa0\n");
}

fn tidy_file(bytes: &[u8]) -> Vec<u8> {
    micromach_edit::apply(0, bytes, &micromach_edit::format(Source::new("model.mm", bytes)).unwrap())
}
