//! A fix does what its diagnostic's help says.

use micromach::Source;
use micromach::tooling::text::{Fix, fixes, span_of};
use micromach_edit::{Edit, apply_to_text};

use crate::{diagnostics, samples};

const SETTING: &str =
    "\npool gold  auto pool bank  auto source mine  unit Coin : \"coins\"  table items = \"items.csv\"
Shop { out pool stock }  pool shops of Shop  for item in items { pool bag[item] }";

fn sources(text: &str) -> [Source<'_>; 2] {
    [Source::new("model.mm", text), Source::new("items.csv", "Item,Price,Input\nIron,2,\nWood,3,Iron\n")]
}

fn fixed(text: &str, fix: &Fix) -> String {
    apply_to_text(0, text, &[Edit { file: fix.file, range: fix.range.clone(), text: fix.text.clone() }])
}

#[test]
fn each_slip_is_put_right() {
    let cases = [
        ("gold → bank", "gold --> bank"),
        ("gold -2→ bank", "gold -2-> bank"),
        ("gold -> bank", "gold --> bank"),
        ("gold ---> bank", "gold --> bank"),
        ("gold -*-> bank", "gold .*.> bank"),
        ("gold -2 gold-> bank", "gold -2 * gold-> bank"),
        ("mine -50%-> gold", "mine -chance(50%)-> gold"),
        ("glod --> bank", "gold --> bank"),
        ("# note", "// note"),
        ("pool a;", "pool a"),
        ("pool a;pool b", "pool a pool b"),
        ("unit U : 'u'", "unit U : \"u\""),
        ("Pool a at 1", "pool a at 1"),
        ("atuo pool a", "auto pool a"),
        ("pool a mx 5", "pool a max 5"),
        ("pool a=5", "pool a at 5"),
        ("pool a 5", "pool a at 5"),
        ("pool a at 1,000", "pool a at 1_000"),
        ("pool a of Cion", "pool a of Coin"),
        ("Coin a", "pool a of Coin"),
        ("Shpo a", "Shop a"),
        ("push drain a", "drain a"),
        ("D { in out pool a }", "D { inout pool a }"),
        ("D(out stok) { pool stock }", "D(out stock) { pool stock }"),
        ("real pool a  mine -carry 2-> a", "real pool a  mine -2-> a"),
        ("auto source a  pool b max 10  a -3-> b", "auto any source a  pool b max 10  a -3-> b"),
        ("let a = gold = 1", "let a = gold == 1"),
        ("let a = gold and bank", "let a = gold && bank"),
        ("let a = 2 ** gold", "let a = 2 ^ gold"),
        ("let a = .5", "let a = 0.5"),
        ("let a = (2gold)", "let a = (2 * gold)"),
        ("let a = (not gold)", "let a = (!gold)"),
        ("let a = active(gold)", "let a = active gold"),
        ("let a = active(gold)pool b", "let a = active gold pool b"),
        ("pool c[1]  let a = (c.1)", "pool c[1]  let a = (c[1])"),
        ("let a = (not bag.iron && gold)", "let a = (!bag.iron && gold)"),
        ("let a = flor(gold)", "let a = floor(gold)"),
        ("let a = shops.stock", "let a = sum(shops.stock)"),
        ("let a = (bag [\"iron\"])", "let a = (bag[\"iron\"])"),
        ("let a = bag[iron]", "let a = bag[\"iron\"]"),
        ("gold -2--> bank", "gold -2-> bank"),
        ("let a = bag.irn", "let a = bag.iron"),
        ("let a = items.iron.prise", "let a = items.iron.price"),
        ("let a = items[\"irn\"].price", "let a = items[\"iron\"].price"),
        ("choice a of items at irn", "choice a of items at iron"),
        ("mine -6..1-> gold", "mine -1..6-> gold"),
        ("for i in itmes { pool a[i] }", "for i in items { pool a[i] }"),
        ("user action a { gold = 1 }", "user action a { set gold = 1 }"),
        ("user action a { requir gold }", "user action a { require gold }"),
        ("pool a  moved b to glod", "pool a  moved b to gold"),
    ];
    let mut failures = Vec::new();
    for (wrong, right) in
        cases.map(|(wrong, right)| (format!("{wrong}{SETTING}"), format!("{right}{SETTING}")))
    {
        let found = diagnostics(&sources(&wrong));
        let made = found.first().and_then(|it| fixes(it).first()).map(|fix| fixed(&wrong, fix));
        let left = diagnostics(&sources(&right));
        if made.as_ref() != Some(&right) || !left.is_empty() {
            failures.push(format!("{:?} became {:?}, leaving {left:?}", wrong.lines().next(), made));
        }
    }
    assert!(failures.is_empty(), "{}", failures.join("\n"));
}

#[test]
fn a_word_that_comes_from_a_loop_is_not_fixed_in_the_model() {
    let text = format!("pool b[\"irons\"]  pool b[\"wood\"]  for i in items {{ let a[i] = b[i] }}{SETTING}");
    let found = &diagnostics(&sources(&text))[0];
    assert_eq!((found.help(), fixes(found)), (Some("did you mean `b.irons`?"), &[][..]));
}

#[test]
fn no_fix_is_offered_that_would_mean_something_else() {
    for (text, help) in [
        ("let a = (not gold > 5)", "write `!(…)` for `not`"),
        ("assert a : not bag[\"iron\"] == 1 \"A\"", "write `!(…)` for `not`"),
        ("pool a at 1.000.000", "a number has only one `.`; group its digits as in 1_000_000"),
    ] {
        let found = &diagnostics(&sources(&format!("{text}{SETTING}")))[0];
        assert_eq!((found.help(), fixes(found)), (Some(help), &[][..]));
    }
}

#[test]
fn every_fix_in_the_compilers_own_cases_removes_its_diagnostic() {
    let mut tried = 0;
    for text in samples::models() {
        let before = diagnostics(&sources(&text));
        for (found, fix) in before.iter().flat_map(|it| fixes(it).iter().map(move |fix| (it, fix))) {
            let count = |all: &[micromach::Diagnostic]| {
                all.iter().filter(|it| (it.line(), it.message()) == (found.line(), found.message())).count()
            };
            assert!(count(&diagnostics(&sources(&fixed(&text, fix)))) < count(&before), "{found}\n{fix:?}");
            tried += 1;
        }
    }
    assert!(tried > 30, "{tried}");
}

#[test]
fn a_span_is_whole_where_the_line_that_is_shown_is_not() {
    let text = "let a = clamp(1,\n  2)";
    let span = span_of(&diagnostics(&sources(text))[0]);
    assert_eq!(&text[span.start as usize..span.end as usize], "clamp(1,\n  2)");
}
