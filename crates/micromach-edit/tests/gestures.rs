//! Each gesture's text, and what any series of them keeps.

use micromach::tooling::syntax::Node;
use micromach_edit::Refusal;
use micromach_edit::gestures::{Addition, At, Drawing, Line, parts, statement_at};
use micromach_edit::places::Place;

type Outcome = Result<Drawing, Refusal>;

const TABLE: &str = "Item,Price\nOre,2\nBar,5\n";

fn drawing(text: impl AsRef<[u8]>) -> Drawing {
    Drawing::new(vec![("m.mm".into(), text.as_ref().into()), ("items.csv".into(), TABLE.into())], 0).unwrap()
}

fn text(drawing: &Drawing) -> &str {
    drawing.syntax().file(0).text()
}

/// The text after a gesture at the `^` of a model, or why it is refused.
fn after(model: &str, gesture: impl Fn(&Drawing, At) -> Outcome) -> String {
    let at = At { file: 0, offset: model.find('^').unwrap_or(0) };
    gesture(&drawing(model.replace('^', "")), at).map_or_else(|why| why.to_string(), |it| text(&it).into())
}

fn add(drawing: &Drawing, kind: &str, name: &str) -> Outcome {
    drawing.add(Addition { kind, name, within: "" })
}

#[test]
fn a_model_drawn_from_nothing_has_its_nodes_and_then_its_edges() -> Result<(), Refusal> {
    let placed = |it: Drawing, path: &str| it.place(&[Place { path: path.into(), x: 10, y: 20 }]);
    let it = placed(add(&drawing(""), "pool", "ore")?, "ore")?;
    let it = it.set(it.subject().unwrap(), "max", "6")?;
    let it = add(&it, "source", "mine")?;
    let it = it.modify(it.subject().unwrap(), "any", true)?.connect("mine", Line::Flow("2"), "ore")?;
    let it = add(&it, "converter", "smith")?.connect("ore", Line::Condition("> 3"), "smith")?;
    let it = add(&it, "action", "sell")?.connect("ore", Line::Flow("1"), "sell")?;
    let it = it.connect("sell", Line::Trigger, "smith")?;
    assert_eq!(
        text(&it),
        "pool ore max 6\nauto any source mine\nauto converter smith\nuser action sell {\n  ore --> drain\n}\n\n\
         mine -2-> ore\nore .> 3.> smith\nsell .*.> smith\n\n/* places\nore 10 20\n*/\n"
    );
    assert_eq!(statement_at(it.syntax(), it.subject().unwrap()).unwrap().text(), "sell .*.> smith");
    Ok(())
}

#[test]
fn a_node_goes_where_a_person_would_put_it() {
    for (before, expected) in [
        ("// Title", "// Title\n\npool x\n"),
        ("pool a // A", "pool a // A\npool x"),
        ("pool é // A\n       // B\n// C\n", "pool é // A\n       // B\npool x\n// C\n"),
        ("pool a  pool b\na --> b\n", "pool a  pool b\na --> b\n\npool x\n"),
        ("pool a\n\nassert s : a < 9 \"S\"\n", "pool a\npool x\n\nassert s : a < 9 \"S\"\n"),
        ("pool a\nmodify\n", "pool a\nmodify\npool x\n"),
        ("// Title\n\n/* places\nq 1 2\n*/\n", "// Title\n\npool x\n\n/* places\nq 1 2\n*/\n"),
        ("pool x\nmodify\n", "the name `x` is taken, at m.mm:1"),
    ] {
        assert_eq!(after(before, |it, _| add(it, "pool", "x")), expected);
    }
    let within = |it: &Drawing, _| it.add(Addition { kind: "gate", name: "x", within: "t" });
    assert_eq!(after("T {\n\tpool a\n}\npool t of T", within), "T {\n\tpool a\n\tgate x\n}\npool t of T");
    assert_eq!(after("T { pool a }  T t", within), "T { pool a  gate x }  T t");
    let choice = |it: &Drawing, _| add(it, "choice", "x");
    assert_eq!(
        after("table items = \"items.csv\"", choice),
        "table items = \"items.csv\"\n\nchoice x of items"
    );
    assert!(after("", choice).starts_with("a choice needs a table"));
}

#[test]
fn an_edge_is_written_in_the_scope_and_the_section_of_its_ends() {
    let tower = "pool a\n\nT {\n  inout pool p\n  pool q\n}\nT t\n";
    let family = "for i in 1..2 { pool c[i] }\npool a\n";
    for (before, from, to, expected) in [
        ("pool a\npool b\nb --> a\n\npool c\n", "a", "b", "pool a\npool b\nb --> a\na --> b\n\npool c\n"),
        ("pool a pool b modify delete b pool b", "a", "b", "pool a pool b modify delete b pool b\n\na --> b"),
        (tower, "t.p", "t.q", "pool a\n\nT {\n  inout pool p\n  pool q\n\n  p --> q\n}\nT t\n"),
        (tower, "a", "t.p", "pool a\n\nT {\n  inout pool p\n  pool q\n}\nT t\n\na --> t.p\n"),
        (family, "c[2]", "a", "for i in 1..2 { pool c[i] }\npool a\n\nc[2] --> a\n"),
        (family, "c[…]", "a", "`c[…]` stands for many nodes: write their edges in a `for`"),
        ("pool a action s { reset a }", "s", "a", "pool a action s { reset a  source --> a }"),
    ] {
        assert_eq!(after(before, |it, _| it.connect(from, Line::Flow(""), to)), expected);
    }
    assert!(after("pool a source s", |it, _| it.connect("a", Line::Flow(""), "s")).contains("source"));
}

#[test]
fn an_edge_to_a_used_file_stays_out_of_it() {
    let files = [("m.mm", "use \"bank.mm\"\npool a\n"), ("bank.mm", "pool vault\n")];
    let before = Drawing::new(files.map(|(name, text)| (name.into(), text.into())).into(), 0).unwrap();
    let after = before.connect("a", Line::Flow(""), "vault").unwrap();
    assert_eq!(text(&after), "use \"bank.mm\"\npool a\n\na --> vault\n");
    assert_eq!(after.files()[1], before.files()[1]);
}

#[test]
fn a_field_changes_only_its_own_text() {
    for (before, field, typed, expected) in [
        ("^pool a   max 9 // A", "at", "3", "pool a at 3   max 9 // A"),
        ("^pool a at  3 max 9", "at", "2 * 2", "pool a at  (2 * 2) max 9"),
        ("^pool a at(3)", "at", "4", "pool a at 4"),
        ("^pool a at 3 max 9\n", "at", " ", "pool a max 9\n"),
        ("^pool a at 3   // A\n", "at", "", "pool a   // A\n"),
        ("^auto action a {}", "every", "5", "auto action a every 5 {}"),
        ("^timer a", "at", "5", "timer a at 5"),
        ("^let a = 1 // A", "formula", "2 + 2", "let a = 2 + 2 // A"),
        ("pool a ^a --> a", "rate", "carry 0.5|3", "pool a a -carry 0.5|3-> a"),
        ("pool a ^a - 2 -> a", "rate", "3", "pool a a - 3 -> a"),
        ("pool a ^a -2-> a", "rate", "", "pool a a --> a"),
        ("pool a ^a .>0.> a", "test", "== 3", "pool a a .== 3.> a"),
        ("pool a ^a .== 3.> a", "test", ">0", "pool a a .>0.> a"),
        ("pool a ^a .>0.> a", "test", "5 < a", "pool a a .5 < a.> a"),
        ("pool a ^a -1 /* B */ + 1-> a", "rate", "3", "there is a comment within it: change it in the text"),
        (
            "pool gold ^gold --> gold",
            "rate",
            "glod",
            "there is no node or `let` called `glod`: did you mean `gold`?",
        ),
    ] {
        assert_eq!(after(before, |it, at| it.set(at, field, typed)), expected);
    }
}

#[test]
fn a_modifier_takes_its_rivals_place() {
    for (before, word, is_on, expected) in [
        ("^auto pool a", "user", true, "user pool a"),
        ("^auto pool a", "passive", true, "pool a"),
        ("pool b\n  ^auto push pool a", "passive", true, "pool b\n  push pool a"),
        ("^out real pool a", "auto", true, "out auto real pool a"),
        ("^user converter a", "instant", true, "user instant converter a"),
        ("^user instant converter a", "instant", false, "user converter a"),
        ("^source a", "push", true, "this source cannot be `push`"),
    ] {
        assert_eq!(after(before, |it, at| it.modify(at, word, is_on)), expected);
    }
}

#[test]
fn what_is_typed_brings_no_other_statement_along() {
    let model = drawing("pool a\npool b\na --> b\na .> 0.> b\nlet c = 1\n");
    let at = |part| At { file: 0, offset: text(&model).find(part).unwrap() };
    for typed in [
        "x pool y",
        "1-> b pool y  a -1",
        "1.> b  delete a  a .1",
        "1 max 5",
        "1) pool y at (1",
        "1 // x",
        "1 /* x",
        "1\nuse \"x.mm\"",
        "1\rpool y",
        "1\u{2028}pool y",
        "x was a",
        "*",
    ] {
        for outcome in [
            add(&model, "pool", typed),
            model.connect("a", Line::Flow(typed), "b"),
            model.connect("a", Line::Condition(typed), "b"),
            model.set(at("pool a"), "at", typed),
            model.set(at("pool a"), "add", typed),
            model.set(at("a -->"), "rate", typed),
            model.set(at("a .>"), "test", typed),
            model.set(at("let"), "formula", typed),
            model.rename(at("pool a"), typed).map(|it| it.0),
        ] {
            assert!(outcome.is_err(), "{typed}: {}", text(&outcome.unwrap()));
        }
    }
}

#[test]
fn deleting_takes_edges_places_and_moves_along_but_no_comment() {
    for (before, expected) in [
        ("// A\n^pool a // B\npool b\n\na -/* C */2-> b\n", "// A\n// B\npool b\n\n/* C */\n"),
        ("pool b\n^pool a\n\na --> b\nb .*.> a\n\npool c\n", "pool b\n\npool c\n"),
        ("pool b  ^pool a  pool c", "pool b  pool c"),
        ("^pool a\nmoved x to y\nmoved y to a\npool b\n\n/* places\na 1 2\n*/\n", "pool b\n"),
        ("T {\n  pool p\n\n  ^out pool a\n}\nT t\npool b\nt.a --> b\n", "T {\n  pool p\n}\nT t\npool b\n"),
        ("^pool a\naction s {\n  a -5-> drain\n}\n", "action s {\n}\n"),
        ("pool a\n^a --> a\na .*.> a\n", "pool a\na .*.> a\n"),
        (
            "^pool a\nlet b = a + 1\n",
            "`a` is not deleted, as it is still named here:\nm.mm:2 `let b = a + 1`",
        ),
        (
            "let a = 1\nT { ^pool a  out let b = a }\nT t",
            "`a` is not deleted, as it is still named here:\nm.mm:2 `out let b = a`",
        ),
        ("pool a\nmodify\n^pool a at 1", "`a` is declared at m.mm:1 too: write `delete a` in the text"),
    ] {
        assert_eq!(after(before, |it, at| it.delete(at)), expected);
    }
    assert!(after("for i in 1..2 { ^pool a[i] }", |it, at| it.delete(at)).contains("a whole loop"));
}

#[test]
fn a_rename_takes_the_edges_the_place_and_the_saves_along() {
    let model = "^pool a // A\n       // B\na --> a\n\n/* places\na 1 2\n*/\n";
    let renamed = after(model, |it, at| Ok(it.rename(at, "b")?.0));
    assert_eq!(renamed, "pool b // A\n       // B\nmoved a to b\nb --> b\n\n/* places\nb 1 2\n*/\n");
}

const BUSY: &str = "// Title\ntable items = \"items.csv\" /* 1 */\n\npool gold /* 2 */ at 5 // 3\n\
    auto /* 4 */ source mine  drain tax\nmine -2-> /* 5 */ gold // 6\ngold .> 0.> tax\n\n\
    Tower(ref gold) { // 7\n\tinout pool level max 5\n\t/* 8 */ user converter up  gold --> up\n\tup --> level\n}\n\
    pool towers of Tower(gold)\nfor item in items { pool stock[item] /* 9 */ }\n\
    user action buy {\n\tgold -1-> drain // 10\n}\nmodify\nlet price = 2 * gold // 11\n";

fn random_gesture(drawing: &Drawing, dice: &mut fastrand::Rng) -> Outcome {
    let statements: Vec<_> =
        drawing.syntax().file(0).root().descendants().filter(|it| it.kind().is_statement()).collect();
    let mut paths = Vec::from_iter(drawing.paths());
    paths.sort();
    let [from, to] = [(); 2].map(|()| dice.choice(&paths).map_or("", |it| it));
    let (statement, name) = (dice.choice(statements), format!("n{}", dice.u8(..30)));
    let (at, parts) = (statement.map_or(At { file: 0, offset: 0 }, At::of), statement.map(parts));
    let typed = dice.choice(["", "2", "> 1", "gold", "1 + 1", "1 pool x", "1 /* x */", "é"]).unwrap();
    let kinds = ["pool", "source", "drain", "gate", "converter", "delay", "timer", "action", "choice", "let"];
    match dice.u8(..8) {
        0 | 1 => {
            let within = dice.choice(["", "", "towers"]).unwrap();
            drawing.add(Addition { kind: dice.choice(kinds).unwrap(), name: &name, within })
        }
        2 => drawing.connect(
            from,
            dice.choice([Line::Flow(typed), Line::Condition(typed), Line::Trigger]).unwrap(),
            to,
        ),
        3 => drawing.set(at, parts.and_then(|it| dice.choice(it.fields)).map_or("", |it| it.0), typed),
        4 => {
            let word = parts.and_then(|it| dice.choice(dice.clone().choice(it.modifiers)?.0));
            drawing.modify(at, word.unwrap_or(&""), dice.bool())
        }
        5 => Ok(drawing.rename(at, &name)?.0),
        6 => drawing.place(&[Place { path: from.into(), x: dice.i32(-99..99), y: dice.i32(..) }]),
        _ => drawing.delete(at),
    }
}

fn comments(root: Node<'_>) -> Vec<&str> {
    let comments = root.tokens().filter(|it| it.kind().is_comment()).map(|it| it.text());
    comments.filter(|it| !it.starts_with("/* places")).collect()
}

/// A `Drawing` compiles, so the text also parses after every gesture.
#[test]
fn random_gestures_keep_comments_encoding_and_line_ends() {
    let (first, mut made) = (drawing(BUSY), 0);
    for seed in 0..24 {
        let encode = |text: &str| match seed % 3 {
            0 => text.as_bytes().into(),
            1 => format!("\u{feff}{}", text.replace('\n', "\r\n")).into_bytes(),
            _ => format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>(),
        };
        let (mut now, dice) = (drawing(encode(BUSY)), &mut fastrand::Rng::with_seed(seed));
        for _ in 0..40 {
            let Ok(next) = random_gesture(&now, dice) else { continue };
            let [kept, all] = [&next, &first].map(|it| comments(it.syntax().file(0).root()));
            assert_eq!(kept, all, "seed {seed}:\n{}", text(&next));
            assert_eq!(next.files()[0].1, encode(text(&next)), "seed {seed}");
            assert_eq!(next.files()[1], first.files()[1]);
            if let Some(at) = next.subject() {
                assert_eq!(
                    statement_at(next.syntax(), at).map(At::of),
                    Some(at),
                    "seed {seed}:\n{}",
                    text(&next)
                );
            }
            (now, made) = (next, made + 1);
        }
    }
    assert!(made > 400, "only {made} gestures were made");
}
