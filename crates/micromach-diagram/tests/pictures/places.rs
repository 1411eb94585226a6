//! Nodes that have places, and the wires between them.

use std::collections::BTreeMap;

use micromach_diagram::svg;
use proptest::prelude::*;
use roxmltree::{Document, Node};

use crate::{compile, example, live, nested, nested_path, numbers, of_class, seeded};

type Places = BTreeMap<String, [f64; 2]>;

fn with_places(model: &str, places: &Places) -> String {
    let lines: String = places.iter().map(|(path, [x, y])| format!("{path} {x} {y}\n")).collect();
    format!("{model}\n/* places\n{lines}*/\n")
}

fn draw(model: &str, places: &[(&str, i32, i32)]) -> String {
    let places = places.iter().map(|&(path, x, y)| (path.into(), [x.into(), y.into()])).collect();
    live(&compile(&with_places(model, &places)))
}

fn number(element: Node<'_, '_>, name: &str) -> f64 {
    element.attribute(name).unwrap().parse().unwrap()
}

fn centres(picture: &str) -> Places {
    let document = Document::parse(picture).unwrap();
    let centre = |node: Node<'_, '_>| {
        let centre = [number(node, "data-x"), number(node, "data-y")];
        assert_eq!(numbers(node.attribute("transform").unwrap()), centre);
        (node.attribute("data-path").unwrap().to_owned(), centre)
    };
    of_class(&document, "node").map(centre).collect()
}

/// Points along the whole way of each edge.
fn routes(picture: &str) -> Vec<Vec<[f64; 2]>> {
    let document = Document::parse(picture).unwrap();
    let points = |route: &str| {
        let numbers = numbers(route);
        let along = numbers.chunks(8).flat_map(|curve| {
            (0..=40).map(|step| f64::from(step) / 40.0).map(|t| {
                let weights =
                    [(1.0 - t).powi(3), 3.0 * (1.0 - t).powi(2) * t, 3.0 * (1.0 - t) * t * t, t.powi(3)];
                [0, 1].map(|axis| (0..4).map(|nth| weights[nth] * curve[2 * nth + axis]).sum())
            })
        });
        along.collect()
    };
    document.descendants().filter_map(|it| it.attribute("data-route")).map(points).collect()
}

fn distance(a: [f64; 2], b: [f64; 2]) -> f64 {
    (a[0] - b[0]).hypot(a[1] - b[1])
}

/// No label, name or sign lies on another. Each is given by its middle and its half sizes.
fn assert_legible(picture: &str) {
    let document = Document::parse(picture).unwrap();
    let half_width = |text: &str| text.chars().count() as f64 * 3.2;
    let labels = of_class(&document, "label").map(|it| {
        let rise = if it.text() == Some("*") { 10.0 } else { 4.0 };
        ([number(it, "x"), number(it, "y") - rise], [half_width(it.text().unwrap()), 5.0])
    });
    let mut boxes: Vec<_> = labels.collect();
    for (path, [x, y]) in centres(picture) {
        let name = half_width(path.rsplit('.').next().unwrap());
        boxes.extend([([x, y], [21.0, 21.0]), ([x, y + 31.0], [name, 6.0])]);
    }
    for (index, (middle, half)) in boxes.iter().enumerate() {
        for (other, reach) in &boxes[..index] {
            let is_apart = (0..2).any(|axis| (middle[axis] - other[axis]).abs() >= half[axis] + reach[axis]);
            assert!(is_apart, "{middle:?} lies on {other:?} in\n{picture}");
        }
    }
}

#[test]
fn pinning_every_node_where_it_stands_changes_nothing() {
    for name in ["birds", "idle", "rpg_shop", "simwar", "tower_defence"] {
        let model = example(&format!("{name}.mm"));
        let pinned = with_places(&model, &centres(&live(&compile(&model))));
        assert_eq!(svg(&compile(&pinned)), svg(&compile(&model)), "{name}");
    }
}

#[test]
fn moving_a_node_leaves_the_other_wires_alone() {
    let model = example("rpg_shop.mm");
    let before = live(&compile(&model));
    let mut places = centres(&before);
    places.get_mut("member").unwrap()[0] += 80.0;
    let after = routes(&live(&compile(&with_places(&model, &places))));
    assert_eq!(routes(&before).iter().zip(&after).filter(|(old, new)| old != new).count(), 1);
}

#[test]
fn a_wire_is_straight_unless_a_node_is_in_its_way() {
    let model = "pool a  auto pool b  pool c  a -5-> b";
    let clear = &routes(&draw(model, &[("a", -400, -50), ("b", 0, -50), ("c", -200, 90)]))[0];
    assert!(clear.iter().all(|[_, y]| (y + 50.0).abs() < 0.1));
    for (b, c) in [([400, 0], [200, 0]), ([0, 400], [0, 200]), ([-300, 300], [-150, 150])] {
        let picture = draw(model, &[("a", 0, 0), ("b", b[0], b[1]), ("c", c[0], c[1])]);
        assert!(routes(&picture)[0].iter().all(|&it| distance(it, c.map(f64::from)) > 25.0), "{picture}");
        assert_legible(&picture);
    }
}

#[test]
fn wires_with_the_same_ends_run_apart() {
    let model = "auto pool a  auto pool b  a -10-> b  b -20-> a  a .>30.> b  a -40-> a";
    for (x, y) in [(260, 0), (0, 260), (-200, 170)] {
        let picture = draw(model, &[("a", 0, 0), ("b", x, y)]);
        let middles: Vec<_> = routes(&picture).iter().map(|route| route[20]).collect();
        for (index, &middle) in middles.iter().enumerate() {
            assert!(middles[..index].iter().all(|&other| distance(middle, other) > 15.0), "{picture}");
        }
        assert_legible(&picture);
    }
}

#[test]
fn a_node_without_a_place_goes_beside_its_neighbour() {
    let model = "pool a  pool b  auto pool new  pool alone  b --> new";
    let found = centres(&draw(model, &[("a", 0, 0), ("b", -3000, 2000), ("gone", 5, 5)]));
    assert!(distance(found["new"], found["b"]) < 200.0, "{found:?}");
}

#[test]
fn places_that_are_far_apart_or_all_one_are_drawn() {
    let model = "Box { pool a  auto pool b  pool c  a -1-> b }  Box box  auto pool d  box.a -2-> d";
    let found = centres(&draw(model, &[("box.a", i32::MIN, i32::MAX), ("box.b", i32::MAX, i32::MIN)]));
    assert_eq!(found["box.a"], [i32::MIN, i32::MAX].map(f64::from));
    let picture = draw(model, &[("box.a", 7, 7), ("box.b", 7, 7), ("d", 7, 7)]);
    assert!(!picture.contains("NaN") && !picture.contains("inf"), "{picture}");
    assert_eq!(routes(&picture).len(), 2);
}

#[test]
fn a_hub_has_room_for_all_its_neighbours() {
    let spokes: String = (0..300).map(|n| format!("auto pool p{n}  hub --> p{n}\n")).collect();
    assert_legible(&draw(&format!("pool hub  pool other  {spokes}"), &[("hub", 0, 0), ("other", 90, 0)]));
}

proptest! {
    #![proptest_config(seeded(60))]

    #[test]
    fn nodes_are_where_they_were_put_and_boxes_hold_them(
        model in nested(),
        cells in Just((0..48).collect::<Vec<i32>>()).prop_shuffle(),
        pinned in prop::collection::btree_set(0..15usize, 1..=15),
    ) {
        let place = |cell: i32| [(cell % 8 - 4) * 150, (cell / 8 - 3) * 130].map(f64::from);
        let places: Places = pinned.iter().map(|&node| (nested_path(node), place(cells[node]))).collect();
        let program = compile(&with_places(&model, &places));
        let picture = live(&program);
        prop_assert_eq!(&picture, &live(&program));
        let found = centres(&picture);
        prop_assert!(places.iter().all(|(path, place)| found[path] == *place));
        assert_legible(&picture);

        let document = Document::parse(&picture).unwrap();
        let paper = numbers(document.root_element().attribute("viewBox").unwrap());
        let holds = |rect: &[f64], at: &[f64; 2]| (0..2).all(|i| (21.0..rect[i + 2] - 21.0).contains(&(at[i] - rect[i])));
        prop_assert!(found.values().all(|at| holds(&paper, at)));
        let buttons = document.descendants().filter_map(|it| it.attribute("data-fold"));
        for (key, frame) in buttons.zip(of_class(&document, "box")) {
            let rect = ["x", "y", "width", "height"].map(|name| number(frame, name));
            let mut members = found.iter().filter(|(path, _)| path.starts_with(key.trim_end_matches('…')));
            prop_assert!(members.all(|(_, at)| holds(&rect, at)), "{key}");
        }

        let graph = &micromach::tooling::model::compiled(&program).graph;
        for (flow, route) in graph.flows.iter().zip(routes(&picture)) {
            for (end, node) in [(route[0], flow.origin), (route[route.len() - 1], flow.target)] {
                prop_assert!(distance(end, found[&graph.node_path(node)]) < 46.0);
            }
        }
    }
}
