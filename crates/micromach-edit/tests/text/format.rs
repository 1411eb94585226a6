//! Formatting keeps meaning and comments, and is done after one pass.

use fastrand::Rng;
use micromach::tooling::syntax::{NodeKind, Syntax, Token, TokenKind};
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
        formatted += usize::from(checked(&text).is_some());
    }
    assert!(formatted > 0);
}
