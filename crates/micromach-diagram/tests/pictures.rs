//! What can be said of a picture without looking at it.

use micromach::{Program, Source};
use micromach_diagram::{State, Transition, digraph_svg, dot, live_svg, svg};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use roxmltree::{Document, Node};

fn compile(model: &str) -> Program {
    Program::compile(&[Source::new("test.mm", model)]).unwrap_or_else(|error| panic!("{error}"))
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
    let picture = live_svg(program).unwrap();
    assert_eq!(picture, live_svg(program).unwrap());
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
    let examples = concat!(env!("CARGO_MANIFEST_DIR"), "/../../examples");
    for name in ["birds", "idle", "rpg_shop", "simwar", "tower_defence"] {
        assert_sound(&compile(&std::fs::read_to_string(format!("{examples}/{name}.mm")).unwrap()));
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

proptest! {
    #![proptest_config(ProptestConfig { cases: 100, rng_seed: RngSeed::Fixed(7), failure_persistence: None, ..Default::default() })]

    #[test]
    fn any_edges_between_nested_boxes_are_sound(edges in prop::collection::vec((0..15usize, 0..15usize, 0..3usize), 0..30)) {
        let path = |node: usize| format!("{}{}", ["", "x.", "x.inner.", "y.", "y.inner."][node / 3], ["a", "b", "c"][node % 3]);
        let mut model = "pool a pool b pool c  Outer x  Outer y
            Outer { pool a pool b pool c  Inner inner }  Inner { pool a pool b pool c }\n".to_owned();
        for (from, to, kind) in edges {
            model += &format!("{} {} {}\n", path(from), ["-2->", ".>1.>", ".*.>"][kind], path(to));
        }
        assert_sound(&compile(&model));
    }
}
