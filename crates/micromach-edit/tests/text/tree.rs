//! The tree covers any text, and has its phrases.

use fastrand::Rng;
use micromach::Source;
use micromach::tooling::syntax::{File, NodeKind, Syntax, TokenKind};
use micromach_testkit::seeds;

use crate::{diagnostics, parse, samples};

/// The tree, without its root.
fn shown(file: File<'_>) -> String {
    let whole = format!("{:?}", file.root());
    whole["Root‹".len()..whole.len() - '›'.len_utf8()].to_owned()
}

/// Each case is a tree, whose text is what is left without the marks of its nodes.
#[track_caller]
fn assert_trees(cases: &[&str]) {
    for case in cases {
        let starts = case.split('‹').map(|part| part.trim_end_matches('!'));
        let count = case.matches('‹').count();
        let text: String = (starts.enumerate())
            .map(
                |(index, part)| {
                    if index < count { &part[..part.rfind(char::is_uppercase).unwrap()] } else { part }
                },
            )
            .collect();
        assert_eq!(shown(parse(&text.replace('›', "")).file(0)), *case);
    }
}

#[test]
fn each_statement_has_its_parts() {
    assert_trees(&[
        "Node‹Modifiers‹auto all› pool Name‹gold› Option‹at Expression‹-5›› /* a */ Option‹of Mention‹g››› // b",
        "Node‹pool Name‹aSubscript‹[Expression‹1›]›› Option‹of Mention‹d›Arguments‹(Expression‹Path‹x››)›››",
        "Node‹choice Name‹c› Option‹of Mention‹t›› Option‹at Expression‹Path‹k››››",
        "Let‹Modifiers‹out› let Name‹a› = Expression‹Brackets‹(1 + Path‹b.c›)› * List‹[1, 2][0]›››",
        "Let‹let Name‹f›Parameters‹(Name‹n›)› = Expression‹Call‹Mention‹max›(Path‹n›, 1)›››",
        "Let‹let Name‹a› = Expression‹Fold‹Mention‹sum›(Loop‹Name‹i› in Expression‹1›..Expression‹3›› : Expression‹2›)›››",
        "Table‹table Name‹t› = \"t.csv\"› Unit‹unit Name‹u› : \"u\"› Use‹use \"b.mm\"›",
        "Assertion‹end Name‹won› : Expression‹true› \"Won\"›",
        "Definition‹Name‹d›Parameters‹(Parameter‹ref Name‹a››)› Block‹{ Instance‹Mention‹e› Name‹x›› }››",
        "For‹for Loop‹Name‹r› in Expression‹Path‹t››› Block‹{}›› Modify‹modify› Delete‹delete Name‹a››",
        "Moved‹moved Path‹a› to Path‹b.c››",
        "Edge‹Name‹e›: Origin‹Path‹a›› Arrow‹-Label‹carry Expression‹2›|3›->› Target‹Path‹b›››",
        "Edge‹Origin‹Path‹a›› Arrow‹.Label‹Expression‹> 0››.>› Target‹Path‹b›››",
        "Edge‹Origin‹Path‹a›› Arrow‹.*.>› Target‹Path‹b›››",
        "Node‹action Name‹a› Option‹every Expression‹2›› Block‹{ Command‹Origin‹source› Arrow‹-->› Target‹Path‹b››› }››",
        "Node‹action Name‹a› Block‹{ Command‹if Expression‹1› Block‹{}› else Command‹if Expression‹2› Block‹{}››› }››",
    ]);
}

#[test]
fn half_typed_text_spoils_only_its_own_statement() {
    assert_trees(&[
        "Edge!‹Origin‹Path‹a›› Arrow‹-->››\nNode‹pool Name‹b››",
        "Let!‹let Name‹a› = Expression‹Brackets‹(1 +›› Error‹* 2)››\nNode‹pool Name‹b››",
        "Error‹) )›\nNode‹pool Name‹b››",
        "Assertion‹assert Name‹a› : Expression‹1› \"open›\nNode‹pool Name‹b››",
        "Node‹pool Name‹a›› /* open\npool b",
        "Definition‹Name‹d› Block‹{\n  Node‹pool Name‹a››››\n",
        "Node‹action Name‹a› Block‹{\n  Command!‹require Expression‹Path‹b› >››››\nNode‹pool Name‹b››",
        "Node‹action Name‹a› Block‹{\n  Command!‹set Path‹b› Error‹5››\n  Command‹do Path‹c››\n}››",
    ]);
}

#[test]
fn a_word_is_a_keyword_only_where_it_acts_as_one() {
    let syntax = parse("let let = t.max // c\n");
    let kinds: Vec<_> = syntax.file(0).root().tokens().map(|token| token.kind()).collect();
    use TokenKind::*;
    assert_eq!(
        kinds,
        [Keyword, Space, Name, Space, Sign, Space, Name, Sign, Name, Space, LineComment, Space]
    );
}

#[test]
fn a_statement_that_runs_through_files_has_a_share_in_each() {
    let sources = [("a.mm", "use \"c.mm\" pool a"), ("b.mm", "at 1"), ("c.mm", "pool c"), ("t.csv", "a,b")];
    let syntax = Syntax::parse(&sources.map(|(name, text)| Source::new(name, text)));
    let expected = [
        "Use‹use \"c.mm\"› Node‹pool Name‹a››",
        "Node‹Option‹at Expression‹1›››",
        "Node‹pool Name‹c››",
        "a,b",
    ];
    assert_eq!(syntax.files().map(shown).collect::<Vec<_>>(), expected);
}

fn assert_lossless(file: File<'_>) {
    let (text, root) = (file.text(), file.root());
    assert_eq!(root.tokens().map(|token| token.text()).collect::<String>(), text);
    for token in root.tokens() {
        assert_eq!(file.token_at(token.range().end - 1), Some(token), "{text}");
        assert_eq!(file.token_at(token.range().end), token.next(), "{text}");
        let is_blank =
            token.text().chars().all(|it| it.is_whitespace() || matches!(it, '\u{feff}' | '\u{200b}'));
        assert!(is_blank || token.kind() != TokenKind::Space, "{token:?} in {text}");
        assert!(token.parent().range().contains(&token.range().start), "{token:?} in {text}");
    }
    for node in root.descendants() {
        let mut done = node.range().start;
        for child in node.children() {
            assert_eq!(child.parent(), Some(node));
            assert!(done <= child.range().start && child.range().end <= node.range().end, "{root:?}");
            let ends = [child.tokens().next(), child.tokens().next_back()];
            assert!(ends.iter().all(|end| end.is_some_and(|end| !end.kind().is_trivia())), "{root:?}");
            let is_in_place = matches!(node.kind(), NodeKind::Root | NodeKind::Block | NodeKind::Command);
            assert!(is_in_place || !child.kind().is_statement(), "{root:?}");
            done = child.range().end;
        }
    }
}

/// The tree is whole, and recording it changes nothing that the compiler says.
fn check(sources: &[Source<'_>]) {
    let (syntax, compiled) = Syntax::compile(sources);
    syntax.files().for_each(assert_lossless);
    let said = compiled.as_ref().map_or_else(|error| error.diagnostics(), |program| program.warnings());
    assert_eq!(said, diagnostics(sources));
    for node in syntax.files().flat_map(|file| file.root().descendants()) {
        let has_failed = node.kind() == NodeKind::Error || node.is_broken();
        assert!(!has_failed || !syntax.diagnostics().is_empty(), "{node:?}");
    }
}

#[test]
fn any_text_has_a_lossless_tree() {
    let models = samples::models();
    models.iter().for_each(|model| check(&[Source::new("a.mm", model)]));
    for seed in seeds(2000) {
        let rng = &mut Rng::with_seed(seed);
        let [first, second] = [(); 2].map(|()| match rng.u8(..4) {
            0 => (0..20).map(|_| rng.u8(..)).collect(),
            1 => samples::scraps(rng, 20).into_bytes(),
            _ => {
                let model = &models[rng.usize(..models.len())];
                samples::damaged(rng, model).into_bytes()
            }
        });
        check(&[Source::new("a.mm", &first), Source::new("b.mm", &second)][..rng.usize(1..=2)]);
    }
}

#[test]
fn text_beyond_the_limits_has_one_too() {
    for opener in ["d {", "action a { if 1 {", "let a = (", "let a = b[", "for i in 1..2 {\n", "action a {\n"]
    {
        check(&[Source::new("a.mm", &opener.repeat(300))]);
        check(&[Source::new("a.mm", &(opener.repeat(300) + &"}".repeat(600)))]);
    }
}
