//! How formulas are read, and what is said of those that are wrong.

use micromach_logic::{Mistakes, Query};
use proptest::prelude::*;

use crate::{compile, for_all, search};

const MODEL: &str = "pool gold at 5  user all drain buy  gold -2-> buy  let price = 2  end broke : gold < 2 \"\"
                     pool F at 1  pool X at 2  pool U at 3  pool E  Hut { user source dig  pool ore max 1  dig --> ore }
                     pool huts of Hut at 1  Hut hut";

/// LTL if it starts with `ltl `.
fn read(text: &str) -> Result<Query, Mistakes> {
    let program = compile(MODEL);
    text.strip_prefix("ltl ")
        .map_or_else(|| Query::formula(&program, text), |text| Query::ltl(&program, text))
}

#[test]
fn operators_bind_as_the_manual_says() {
    let holding = [
        "!gold > 9",
        "EF gold < 4 && gold == 5",
        "(gold + 1) * 2 == 12 && (gold > 1 && gold < 9) + 1 == 2",
        "false -> false -> false",
        "true || true && false",
        "<buy>gold==3",
        "<buy>-gold>-4",
        "<> <> broke && [] gold >= 3",
        "mu Z.broke||<buy>Z",
        "E[gold > 1 && !broke U final]",
        "E[E == 0 U U == 3]",
        "F > 0 && X - 1 == 1 && AG F",
        "EF min(gold, 9) == 1 /* a comment */ && // another\r\n !active buy",
        "<huts.dig> sum(huts.ore) == 1 && <hut.dig && !huts.dig> hut.ore == 100%",
        "ltl G F F && X X == 2 && X < 3 && F U U",
        "ltl GF gold > 0 && FG gold > 0",
        "ltl !(false && true U true)",
    ];
    for text in holding {
        assert!(
            read(text).unwrap_or_else(|error| panic!("{error}")).answer(&search()).unwrap().holds,
            "{text}"
        );
    }
}

#[test]
fn a_mistake_has_its_place_its_code_and_its_fix() {
    let cases = [
        ("AG EF glod > 3", "E012", "glod", "did you mean `gold`?"),
        ("AG (gold > 1 &&\n  é + 1 > 2)", "E012", "é", "no node"),
        ("<biy> true", "E012", "biy", "did you mean `buy`?"),
        ("<price> true", "E016", "price", "only a node can act"),
        ("AG huts.ore > 0", "E035", "huts.ore", "sum"),
        ("AG gold = 3", "E005", "=", "write `==`"),
        ("EF 1..6 > 2", "E023", "1..6", "rate"),
        ("mu Z. !Z", "E043", "Z", "negated"),
        ("nu Z. Z -> gold", "E043", "Z", "negated"),
        ("", "E001", "", "expected a formula"),
        ("AG", "E001", "", "expected a formula"),
        ("AG (gold > 1", "E001", "", "expected `)`"),
        ("AG gold > 1)", "E001", ")", "or the end"),
        ("E[gold > 1]", "E001", "]", "expected `U`"),
        ("<buy true", "E001", "true", "expected `>`"),
        ("mu Z EX Z", "E001", "EX", "expected `.`"),
        ("gold => broke", "E001", "=>", "write `->`"),
        ("gold > 1 and broke", "E001", "and", "write `&&`"),
        ("gold U broke", "E001", "U", "`E[p U q]`"),
        ("ag gold > 1", "E005", "ag", "write `AG`"),
        ("G gold > 1", "E001", "G", "use --ltl, or write `AG`"),
        ("ltl AG gold > 1", "E001", "AG", "use --formula, or write `G`"),
        ("ltl [] gold > 1", "E001", "[", "write `G`"),
        ("ltl G <buy> true", "E001", "<", "use --formula"),
    ];
    for (text, code, place, words) in cases {
        let mistakes = read(text).expect_err(text);
        let first = &mistakes.diagnostics()[0];
        assert_eq!((first.code(), &first.source_line()[first.highlight()]), (code, place), "{mistakes}");
        assert!(mistakes.to_string().contains(words), "{mistakes}");
    }
}

#[test]
fn all_unknown_names_are_told_at_once() {
    let mistakes = read("glod > 1 -> <biy> borke").unwrap_err();
    assert_eq!(mistakes.diagnostics().iter().map(|it| it.column()).collect::<Vec<_>>(), [1, 14, 19]);
}

#[test]
fn reading_a_drain_is_pointed_to_actions() {
    assert!(read("EF buy").unwrap().warnings()[0].help().unwrap().contains("<its_name> true"));
}

#[test]
fn formulas_have_limits_and_flat_chains_have_none() {
    let code = |text: String| {
        read(&text)
            .map(|query| query.answer(&search()).unwrap().holds)
            .map_err(|it| it.diagnostics()[0].code())
    };
    for (open, close) in [("(", ")"), ("AG ", ""), ("true -> ", ""), ("nu Z. ", ""), ("E[true U ", "]")] {
        let nested = |depth| format!("{}gold > 0{}", open.repeat(depth), close.repeat(depth));
        assert_eq!([256, 257, 50_000].map(|depth| code(nested(depth))), [Ok(true), Err("E040"), Err("E040")]);
    }
    assert_eq!(
        [64, 65].map(|count| code(format!("ltl {}gold > 0", "X ".repeat(count)))),
        [Ok(true), Err("E044")]
    );
    assert_eq!(code(format!("AG (true{})", " && gold > 0".repeat(20_000))), Ok(true));
}

#[test]
fn no_text_panics() {
    let pieces = "( ) [ ] < > ! && || -> - . U E A EF AG G X mu nu Z gold buy wait final 1 é \" /* // \r \0 \u{feff} active %";
    let piece =
        (prop::sample::select(pieces.split(' ').collect::<Vec<_>>()), prop::sample::select(&["", " "][..]));
    for_all(8, (any::<bool>(), prop::collection::vec(piece, 0..9)), |(is_ltl, pieces)| {
        let text: String = is_ltl
            .then_some("ltl ")
            .into_iter()
            .chain(pieces.into_iter().flat_map(|(a, b)| [a, b]))
            .collect();
        match read(&text) {
            Ok(query) => assert!(query.answer(&search()).is_ok()),
            Err(mistakes) => assert!(mistakes.to_string().contains("error[E")),
        }
    });
}
