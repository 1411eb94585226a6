//! Folds and neighbourhoods.

use std::collections::BTreeSet;

use micromach::tooling::model;
use micromach::{Program, Source};
use micromach_diagram::{FoldKind, View, picture};
use proptest::prelude::*;
use roxmltree::Document;

use crate::{compile, example, nested, nested_path, numbers, of_class, seeded};

const MINES: &str =
    "pool gold  Mine(ref gold) { auto source dig  pool ore  dig --> ore  ore -2-> gold  let worth = ore }
    Mine east(gold)  Mine west(gold)
    for n in 1..9 { auto pool bin[n]  auto drain tip[n]  gold -n-> bin[n]  bin[n] --> tip[n] }";

fn folded(folds: &[(&str, bool)]) -> View {
    View { folds: folds.iter().map(|&(key, is_folded)| (key.into(), is_folded)).collect(), ..View::default() }
}

fn around(path: &str) -> View {
    View { focus: Some(path.into()), only_neighbours: true, ..View::default() }
}

fn signs(program: &Program, view: &View) -> Vec<String> {
    let svg = picture(program, view).svg.unwrap();
    let document = Document::parse(&svg).unwrap();
    let mut paths: Vec<_> =
        of_class(&document, "node").map(|it| it.attribute("data-path").unwrap().to_owned()).collect();
    paths.sort();
    paths
}

fn factory() -> Program {
    let files = ["factory.mm", "items.csv", "recipes.csv", "inputs.csv"];
    let texts = files.map(|name| (name, example(&format!("factory/{name}"))));
    Program::compile(&texts.each_ref().map(|(name, text)| Source::new(name, text))).unwrap()
}

#[test]
fn a_definition_folds_into_one_box_that_can_be_opened() {
    let program = compile(MINES);
    assert_eq!(signs(&program, &folded(&[("Mine{…}", true)])), ["Mine{…}.…", "bin[…]", "gold", "tip[…]"]);
    let open = folded(&[("Mine{…}", true), ("Mine{…}.…", false)]);
    assert_eq!(signs(&program, &open), ["Mine{…}.dig", "Mine{…}.ore", "bin[…]", "gold", "tip[…]"]);
    assert_eq!(signs(&program, &folded(&[("east.…", true)]))[1..4], ["east.…", "gold", "tip[…]"]);
    assert_eq!(signs(&program, &folded(&[("bin[…]", false), ("gone[…]", true)])).len(), 4 + 9 + 2);

    let folds = picture(&program, &open).folds;
    assert_eq!(
        folds.iter().map(|it| (it.kind, &*it.key, it.size, it.is_folded)).collect::<Vec<_>>(),
        [
            (FoldKind::Family, "bin[…]", 9, true),
            (FoldKind::Family, "tip[…]", 9, true),
            (FoldKind::Definition, "Mine{…}", 2, true),
            (FoldKind::Box, "Mine{…}.…", 1, false),
        ]
    );
}

#[test]
fn the_focus_is_taken_out_of_whatever_is_folded_around_it() {
    let program = compile(MINES);
    let focused =
        |path: &str| signs(&program, &View { focus: Some(path.into()), ..folded(&[("Mine{…}", true)]) });
    assert_eq!(focused("bin[4]"), ["Mine{…}.…", "bin[4]", "bin[…]", "gold", "tip[…]"]);
    assert_eq!(focused("west.worth"), ["Mine{…}.…", "bin[…]", "gold", "tip[…]", "west.dig", "west.ore"]);
}

#[test]
fn neighbours_share_a_sign_only_where_they_are_many() {
    let program = compile(MINES);
    assert_eq!(signs(&program, &around("gold")), ["bin[…]", "east.ore", "gold", "west.ore"]);
    assert_eq!(signs(&program, &around("bin[4]")), ["bin[4]", "gold", "tip[4]"]);
    assert_eq!(signs(&program, &around("bin[…]")), ["bin[…]", "gold", "tip[…]"]);
    assert!(picture(&program, &around("east.worth")).svg.unwrap().contains("east.worth = ore"));
    assert_eq!(picture(&program, &around("renamed")).neighbours_left_out, None);
}

#[test]
fn what_a_formula_reads_is_a_neighbour() {
    let program = compile(
        "pool level  pool luck  pool key  pool bag max (level * 5)  pool ore  auto source mine  pool unread
        let boost = level + 1  let gain = boost * luck  mine -gain-> ore  ore -25%-> bag
        luck .> 0 && key > 0.> mine
        pool imps of Imp  Imp { pool rage }  let fury = sum(imp in imps : imp.rage)
        user action pray { require key > 0  for imp in imps { set imp.rage = 0 } }",
    );
    for (centre, expected) in [
        ("level", "bag boost level"),
        ("boost", "boost gain level"),
        ("gain", "boost gain luck mine ore"),
        ("mine", "gain key luck mine ore"),
        ("key", "key mine pray"),
        ("fury", "fury imps imps.rage"),
        ("pray", "imps imps.rage key pray"),
        ("unread", "unread"),
    ] {
        assert_eq!(signs(&program, &around(centre)).join(" "), expected);
    }

    // Only `level` needs an arrow of its own, which is no statement that the page could edit.
    let svg = picture(&program, &around("bag")).svg.unwrap();
    let document = Document::parse(&svg).unwrap();
    let written: Vec<_> = of_class(&document, "reading").map(|it| it.attribute("data-written")).collect();
    assert_eq!(written, [None]);
    assert!(!picture(&program, &View::default()).svg.unwrap().contains("reading"));
}

#[test]
fn a_model_too_large_to_draw_has_neighbourhoods() {
    let spokes: String = (0..25_000).map(|n| format!("pool p{n} hub --> p{n} ")).collect();
    let program = compile(&format!("auto source hub {spokes}"));
    assert!(picture(&program, &View::opening(&program)).svg.is_err());
    assert_eq!(signs(&program, &around("p77")), ["hub", "p77"]);
    assert_eq!(picture(&program, &around("hub")).neighbours_left_out, Some(25_000 - 60));
}

#[test]
fn a_model_opens_folded_where_that_helps() {
    let program = factory();
    assert_eq!(View::opening(&program), folded(&[("machines.…", true)]));
    let svg = picture(&program, &View::opening(&program)).svg.unwrap();
    let size = numbers(Document::parse(&svg).unwrap().root_element().attribute("viewBox").unwrap());
    assert!(size[2] < 695.0 && size[3] < 515.0, "{size:?}");

    let chess = compile(&example("chess.mm"));
    assert_eq!(
        signs(&chess, &View::opening(&chess))[..3],
        ["BlackMove{…}.…", "KingMove{…}.…", "RookMove{…}.…"]
    );
    assert_eq!(View::opening(&compile(&example("tower_defence.mm"))), View::default());
    assert_eq!(View::opening(&compile(MINES)), View::default());
    let mines: String = (0..40).map(|n| format!("Mine m{n}(gold) ")).collect();
    let many = format!("{MINES} {mines}");
    assert_eq!(View::opening(&compile(&many)), folded(&[("Mine{…}", true), ("Mine{…}.…", false)]));
    assert_eq!(View::opening(&compile(&format!("{many}\n/* places\nm3.ore 0 0\n*/"))), View::default());
    let placed_closed = compile(&format!("{MINES}\n/* places\ngold 0 0\neast.… 200 0\n*/"));
    assert_eq!(View::opening(&placed_closed), folded(&[("east.…", true)]));
}

proptest! {
    #![proptest_config(seeded(60))]

    #[test]
    fn folding_loses_no_node_and_no_edge(
        model in nested(),
        folds in prop::collection::btree_map(
            prop::sample::select(&["Outer{…}", "Inner{…}", "Outer{…}.…", "Outer{…}.inner.…", "x.…", "y.inner.…"][..]).prop_map(String::from),
            any::<bool>(),
            0..5,
        ),
        focus in prop::option::of((0..15usize).prop_map(nested_path)),
    ) {
        let program = compile(&model);
        let graph = &model::compiled(&program).graph;
        let svg = picture(&program, &View { folds, focus: focus.clone(), only_neighbours: false }).svg.unwrap();
        let document = Document::parse(&svg).unwrap();
        let sign_of = |path: &str| {
            let members = |it: &roxmltree::Node<'_, '_>| {
                it.attribute("data-members").or(it.attribute("data-path")).unwrap().split(' ').any(|it| it == path)
            };
            let signs: Vec<_> = of_class(&document, "node").filter(members).collect();
            assert_eq!(signs.len(), 1, "{path}");
            signs[0]
        };
        (0..15).for_each(|node| _ = sign_of(&nested_path(node)));
        prop_assert!(focus.iter().all(|path| sign_of(path).attribute("data-path") == Some(path)));
        for (kind, count) in [("flows", graph.flows.len()), ("conditions", graph.conditions.len()), ("triggers", graph.triggers.len())] {
            let drawn = document.descendants().filter_map(|it| it.attribute(&*format!("data-{kind}")));
            let drawn: BTreeSet<_> = drawn.flat_map(numbers).map(|index| index as usize).collect();
            prop_assert_eq!(drawn, (0..count).collect());
        }
        for edge in of_class(&document, "flow").filter(|it| it.has_attribute("data-from")) {
            for index in numbers(edge.attribute("data-flows").unwrap()) {
                let flow = &(*graph.flows)[index as usize];
                for (end, node) in [("data-from", flow.origin), ("data-to", flow.target)] {
                    prop_assert_eq!(edge.attribute(end), sign_of(&graph.node_path(node)).attribute("data-path"));
                }
            }
        }
    }

    #[test]
    fn a_neighbourhood_has_just_what_an_edge_joins_to_its_centre(model in nested(), centre in (0..15usize).prop_map(nested_path)) {
        let mut expected = BTreeSet::from([&*centre]);
        for words in model.lines().skip(2).map(|line| line.split(' ').collect::<Vec<_>>()) {
            if words.contains(&&*centre) {
                expected.extend([words[0], words[2]]);
            }
        }
        prop_assert_eq!(signs(&compile(&model), &around(&centre)), Vec::from_iter(expected));
    }
}
