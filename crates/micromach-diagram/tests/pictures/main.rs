//! What can be said of a picture without looking at it.

mod places;
mod views;

use micromach::{Program, Source};
use micromach_diagram::{State, Transition, View, digraph_svg, dot, key_svg, picture, svg};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use roxmltree::{Document, Node};

fn compile(model: &str) -> Program {
    Program::compile(&[Source::new("test.mm", model)]).unwrap_or_else(|error| panic!("{error}"))
}

fn live(program: &Program) -> String {
    picture(program, &View::default()).svg.unwrap()
}

fn seeded(cases: u32) -> ProptestConfig {
    ProptestConfig { cases, rng_seed: RngSeed::Fixed(7), failure_persistence: None, ..Default::default() }
}

/// The path of one of the fifteen pools of [`nested`].
fn nested_path(node: usize) -> String {
    format!("{}{}", ["", "x.", "x.inner.", "y.", "y.inner."][node / 3], ["a", "b", "c"][node % 3])
}

/// Models with any edges between the pools of nested boxes.
fn nested() -> impl Strategy<Value = String> {
    prop::collection::vec((0..15usize, 0..15usize, 0..3usize), 0..30).prop_map(|edges| {
        let mut model = "pool a pool b pool c  Outer x  Outer y
            Outer { pool a pool b pool c  Inner inner }  Inner { pool a pool b pool c }\n"
            .to_owned();
        for (from, to, kind) in edges {
            model +=
                &format!("{} {} {}\n", nested_path(from), ["-2->", ".>1.>", ".*.>"][kind], nested_path(to));
        }
        model
    })
}

fn example(name: &str) -> String {
    std::fs::read_to_string(format!("{}/../../examples/{name}", env!("CARGO_MANIFEST_DIR"))).unwrap()
}

fn of_class<'a>(document: &'a Document<'a>, class: &'a str) -> impl Iterator<Item = Node<'a, 'a>> {
    document
        .descendants()
        .filter(move |it| it.attribute("class").is_some_and(|all| all.split(' ').any(|one| one == class)))
}

fn texts(document: &Document<'_>, class: &str) -> Vec<String> {
    of_class(document, class).map(|it| it.text().unwrap_or_default().to_owned()).collect()
}

fn numbers(text: &str) -> Vec<f64> {
    text.split([' ', '(', ')']).filter_map(|word| word.parse().ok()).collect()
}

/// No two nodes overlap, each lies in exactly the boxes of its instances, and each flow joins its two nodes.
fn assert_sound(program: &Program) {
    let picture = live(program);
    assert_eq!(picture, live(program));
    let document = Document::parse(&picture).unwrap();
    let number = |element: Node<'_, '_>, name| element.attribute(name).unwrap().parse::<f64>().unwrap();
    let (width, height) =
        (number(document.root_element(), "width"), number(document.root_element(), "height"));
    let nodes: Vec<_> = of_class(&document, "node").collect();
    let centres: Vec<_> = nodes.iter().map(|node| numbers(node.attribute("transform").unwrap())).collect();
    let boxes: Vec<_> = of_class(&document, "heading").map(|it| it.prev_sibling_element().unwrap()).collect();

    for (index, (node, at)) in nodes.iter().zip(&centres).enumerate() {
        let path = node.attribute("data-path").unwrap();
        assert!((21.0..width - 21.0).contains(&at[0]) && (21.0..height - 21.0).contains(&at[1]), "{path}");
        let is_clear = |other: &Vec<f64>| (at[0] - other[0]).abs() > 42.0 || (at[1] - other[1]).abs() > 60.0;
        assert!(centres[..index].iter().all(is_clear), "{path} overlaps");
        let around = boxes.iter().filter(|&&it| {
            (0.0..number(it, "width")).contains(&(at[0] - number(it, "x")))
                && (0.0..number(it, "height")).contains(&(at[1] - number(it, "y")))
        });
        assert_eq!(around.count(), path.matches('.').count(), "{path}");
    }
    let routes = document.descendants().filter(|it| it.attribute("data-kind") == Some("flow"));
    let flows = &micromach::tooling::model::compiled(program).graph.flows;
    assert_eq!(routes.clone().count(), flows.len());
    for (route, flow) in routes.zip(flows) {
        let route = numbers(route.attribute("data-route").unwrap());
        for (end, node) in [(&route[..2], flow.origin), (&route[route.len() - 2..], flow.target)] {
            let centre = &centres[node.0 as usize];
            assert!((end[0] - centre[0]).hypot(end[1] - centre[1]) < 27.0, "{flow:?}");
        }
    }
}

#[test]
fn the_examples_are_sound() {
    for name in ["birds", "idle", "rpg_shop", "simwar", "tower_defence"] {
        assert_sound(&compile(&example(&format!("{name}.mm"))));
    }
}

#[test]
fn modifiers_have_their_marks() {
    let program = compile(
        "auto push all pool a at 7 max 9  user pool b  start source s  all drain d  delay w by 3
         a -2-> b  s -1..6-> w  w --> d  a .>3.> b  b .*.> d  let x = a + 1  end done : b > 9 \"Done\"",
    );
    let picture = svg(&program).unwrap();
    let document = Document::parse(&picture).unwrap();
    assert_eq!(texts(&document, "marks"), ["*p&", "s", "&"]);
    assert_eq!(texts(&document, "amount"), ["7", "0"]);
    assert_eq!(texts(&document, "caption"), ["max 9", "by 3"]);
    assert_eq!(texts(&document, "label"), ["2", "1..6", ">3", "*"]);
    assert_eq!(
        ["double", "flow", "condition", "trigger"].map(|it| of_class(&document, it).count()),
        [1, 3, 1, 1]
    );
    assert!(picture.contains("</tspan> x = a + 1<") && picture.contains("</tspan> done : b &gt; 9<"));
}

#[test]
fn an_action_points_at_what_it_changes_and_a_timer_is_one_sign() {
    let program = compile(
        "real pool dust at 0.5  timer wait at 9  for n in 1..2 { pool cell[n] }  action rest { reset dust }
         user action dig(n in 1..3) { dust -n / 2-> drain  cell[2 - 1] -n - 1-> cell[2]  set wait = 5  do rest }",
    );
    let picture = svg(&program).unwrap();
    let document = Document::parse(&picture).unwrap();
    assert_eq!(texts(&document, "name"), ["dust", "wait", "cell[1]", "cell[2]", "rest", "dig"]);
    assert_eq!(texts(&document, "amount"), ["0.5", "9", "0", "0"]);
    assert_eq!(texts(&document, "caption"), ["real", "timer", "(n)"]);
    assert_eq!(texts(&document, "label"), ["reset", "n / 2", "n - 1", "n - 1", "set", "do"]);
    assert_eq!(["flow", "command", "effect"].map(|it| of_class(&document, it).count()), [0, 3, 3]);
    assert!(dot(&program).contains(r#"n0 -> n5 [label="n / 2", style=solid];"#));
}

#[test]
fn a_large_family_is_drawn_once() {
    let program = compile(
        "pool gold  Mine(ref gold) { auto source dig  dig --> gold  let worth = 2 * gold }
         for n in 1..20000 { Mine mine[n](gold)  pool bin[n] max 5  gold -n-> bin[n]  let half[n] = bin[n] / 2 }",
    );
    let picture = svg(&program).unwrap();
    let document = Document::parse(&picture).unwrap();
    let mut names = texts(&document, "name");
    names.sort();
    assert_eq!(names, ["bin[…]", "dig", "gold"]);
    assert_eq!(texts(&document, "caption"), ["×20000 max 5"]);
    assert_eq!(texts(&document, "definition"), ["Mine ×20000"]);
    assert_eq!(of_class(&document, "note").count(), 2);
    assert!(picture.len() < 10_000);
}

#[test]
fn text_stays_text() {
    let program = compile("pool a  auto pool b  a -1 /*<script>\"\\N&lt;\u{1}*/ + 1-> b");
    let picture = svg(&program).unwrap();
    let document = Document::parse(&picture).unwrap();
    assert_eq!(
        texts(&document, "label").iter().rev().cloned().collect::<Vec<_>>().join(" "),
        "1 /*<script>\"\\N&lt;\u{fffd}*/ + 1"
    );
    assert!(dot(&program).contains(r#"n0 -> n1 [label="1 /*<script>\"\\N&amp;lt; */ + 1", style=solid];"#));
}

#[test]
fn a_node_that_serves_many_boxes_is_named_at_their_ports() {
    let instances: String = (0..60).map(|index| format!("Mine m{index}(gold) ")).collect();
    let program =
        compile(&format!("pool gold  Mine(ref gold) {{ auto source dig  dig --> gold }} {instances}"));
    let picture = svg(&program).unwrap();
    let document = Document::parse(&picture).unwrap();
    assert_eq!(texts(&document, "right"), vec!["gold"; 60]);
    let size = numbers(document.root_element().attribute("viewBox").unwrap());
    assert!(size[2] > size[3], "the boxes fill a screen, not a column: {size:?}");
}

#[test]
fn an_empty_model_is_drawn_and_a_huge_one_refused() {
    Document::parse(&svg(&compile("")).unwrap()).unwrap();
    let pools: String = (0..50_001).map(|index| format!("pool p{index} ")).collect();
    assert!(svg(&compile(&pools)).unwrap_err().to_string().contains("it has 50001 nodes"));
}

#[test]
fn a_digraph_shows_its_states_and_transitions() {
    let states = [("a = 0\nb < 1", true, false), ("a = 1", false, true)]
        .map(|(label, is_first, is_final)| State { label: label.into(), is_first, is_final });
    let transitions = [(0, 1, "buy"), (1, 0, "sell"), (1, 1, "wait")].map(|(from, to, label)| Transition {
        from,
        to,
        label: label.into(),
    });
    let picture = digraph_svg(&states, &transitions);
    let document = Document::parse(&picture).unwrap();
    assert_eq!(texts(&document, "label"), ["buy", "sell", "wait"]);
    assert_eq!(["heavy", "double", "wire"].map(|class| of_class(&document, class).count()), [1, 1, 3]);
    assert!(picture.contains(">b &lt; 1</text>"));
}

#[test]
fn the_key_has_every_sign_and_line_of_a_model() {
    let model =
        "table rows = \"rows.csv\"  choice c of rows  user pool a  source s  drain d  gate g  random gate r
        converter v  delay w by 2  let f = a + 1  Box { pool p }  pool boxes of Box
        user action act { a --> drain  reset a }  s --> a  f .>1.> d  a .*.> d";
    let sources = [Source::new("test.mm", model), Source::new("rows.csv", "key\none\n")];
    let looks = |picture: &str| -> std::collections::BTreeSet<String> {
        let document = Document::parse(picture).unwrap();
        let signs = of_class(&document, "sign").map(|it| it.attribute("d").unwrap());
        signs
            .chain(of_class(&document, "edge").map(|it| it.attribute("class").unwrap()))
            .map(Into::into)
            .collect()
    };
    let drawn = looks(&svg(&Program::compile(&sources).unwrap()).unwrap());
    assert_eq!(drawn.len(), 8 + 6);
    assert!(drawn.is_subset(&looks(&key_svg())));
}

#[test]
fn nodes_edges_and_labels_tell_where_they_are_written() {
    let model = "pool café  auto pool b  café -1 + 2-> b  café .>3.> b  let x = b";
    let picture = live(&compile(model));
    let document = Document::parse(&picture).unwrap();
    let written = |attribute| -> Vec<_> {
        let spans = document.descendants().filter_map(|it| it.attribute(attribute)).map(numbers);
        spans.map(|span| &model[span[1] as usize..span[2] as usize]).collect()
    };
    assert_eq!(written("data-written"), ["x", "café -1 + 2-> b", "café .>3.> b", "café", "b"]);
    assert_eq!(written("data-label"), ["1 + 2", ">3"]);
}

proptest! {
    #![proptest_config(seeded(100))]

    #[test]
    fn any_edges_between_nested_boxes_are_sound(model in nested()) {
        assert_sound(&compile(&model));
    }
}
