//! What valid text turns into.

use micromach::tooling::graph::{Expr, Graph, TableId};
use micromach::tooling::model;
use micromach::{Program, Source};

use crate::compile;

fn graph(program: &Program) -> &Graph {
    &model::compiled(program).graph
}

fn node_paths(graph: &Graph) -> String {
    graph.nodes.ids().map(|node| graph.node_path(node)).collect::<Vec<_>>().join(" ")
}

fn flows(graph: &Graph) -> Vec<String> {
    let ends = graph.flows.iter().map(|flow| (graph.node_path(flow.origin), graph.node_path(flow.target)));
    ends.map(|(origin, target)| format!("{origin}>{target}")).collect()
}

#[test]
fn operators_bind_as_the_manual_says() {
    let cases = [
        ("1 + 2 * 3 - 4 - 1", "2"),
        ("-2 ^ 2", "-4"),
        ("2 ^ 3 ^ 2", "512"),
        ("2 ^ -1 * 4", "2"),
        ("4 ^ 50%", "2"),
        ("!0 + 1", "2"),
        ("~1 -~3", "2"),
        ("1 || 0 && 0", "1"),
        ("3 > 2 > 1", "0"),
        ("7 / 2 * 2", "7"),
        ("min(3, 1, 2) + max(4, 6, 5)", "7"),
        ("if(false, 1, 1_000 + 1e3 + 25e-2)", "2000.25"),
    ];
    for (expression, expected) in cases {
        let program = compile(&format!("let x = {expression}"));
        let (graph, body) = (graph(&program), graph(&program).lets.last().unwrap().body);
        assert_eq!(graph.exprs.constant(body).unwrap().to_string(), expected, "{expression}");
    }
}

#[test]
fn nodes_go_by_declaration_and_then_by_instance() {
    let program =
        compile("pool a  Pair q  One { pool x  pool y }  Pair { One j  One i }  pool p of Pair  One o");
    assert_eq!(node_paths(graph(&program)), "a q.j.x q.i.x p.j.x p.i.x o.x q.j.y q.i.y p.j.y p.i.y o.y p");
}

#[test]
fn what_replaces_keeps_its_place_and_what_is_deleted_loses_it() {
    let program = compile(
        "pool a  pool b  pool c  one: a --> b  two: b --> c  c --> a  c --> c
         modify  delete b  pool b  drain a  two: c --> b  three: b --> c  one: b --> b
         modify  two: b --> a",
    );
    assert_eq!(node_paths(graph(&program)), "a c b");
    assert_eq!(flows(graph(&program)), ["c>a", "c>c", "b>a", "b>c", "b>b"]);
}

#[test]
fn an_assertion_replaces_all_of_its_name() {
    let program =
        compile(r#"assert a : 1 "1"  assert b : 1 "2"  assert a : 1 "3"  modify  assert a : 1 "4""#);
    assert_eq!(graph(&program).assertions.iter().map(|it| &*it.message).collect::<Vec<_>>(), ["4", "2"]);
}

#[test]
fn a_ref_leads_through_other_refs() {
    let program = compile(
        "Inner(ref r, ref k) { pool x at k  r --> x }  Outer(ref r, ref k) { Inner i(r, k * 2) }
         pool gold  Outer o(gold, 1.5)",
    );
    let (graph, handle) = (graph(&program), |path| micromach::Node::from_path(path).to_bits());
    assert_eq!(flows(graph), ["gold>o.i.x"]);
    assert_eq!(graph.exprs.whole(graph.nodes.first().unwrap().at), Some(3));
    assert_eq!(graph.named(handle("o.i.r")).unwrap(), graph.named(handle("gold")).unwrap());
}

#[test]
fn a_sum_ranges_within_the_instance_that_it_is_read_in() {
    let program = compile(
        "Gun { pool ammo }  Tower { pool xp  pool guns of Gun }  pool towers of Tower
         let a = sum(towers.guns.ammo)  let b = sum(towers.xp * sum(towers.guns.ammo))",
    );
    let sums = graph(&program).exprs.all().iter().filter_map(|&expr| match expr {
        Expr::Fold { within: TableId(within), over: TableId(over), .. } => Some((within, over)),
        _ => None,
    });
    assert_eq!(sums.collect::<Vec<_>>(), [(0, 2), (1, 2), (0, 1)]);
}

#[test]
fn a_gate_is_as_deep_as_the_longest_chain_above_it() {
    let program = compile("gate c  gate a  gate b  a --> c  b --> c  a --> b");
    assert_eq!(graph(&program).nodes.iter().map(|gate| gate.gate_depth).collect::<Vec<_>>(), [2, 0, 1]);
}

#[test]
fn a_probe_can_name_an_end_and_has_errors_of_its_own() {
    let program = compile(r#"pool gold  end won : gold > 9 "won""#);
    let probe = |text| model::with_probes(&program, &[Source::new("probe", text)]);
    let probed = probe("won").unwrap();
    assert_eq!(graph(&probed).probes, [graph(&probed).ends[0].test]);
    for (text, code) in [("glod", "E012"), ("1..2", "E023"), ("gold gold", "E001"), ("", "E001")] {
        let error = probe(text).unwrap_err();
        assert_eq!((error.diagnostics()[0].file(), error.diagnostics()[0].code()), ("probe", code));
    }
}
