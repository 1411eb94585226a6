//! Loops, and the families that they declare.

use micromach::tooling::model;
use micromach::{Node, Options, Program, Source, World};

use crate::{codes, compile, start, values};

fn paths(text: &str) -> String {
    let program = compile(&format!("table items = \"items.csv\"\n{text}"));
    let graph = &model::compiled(&program).graph;
    let flows = graph
        .flows
        .iter()
        .map(|flow| format!("{}>{}", graph.node_path(flow.origin), graph.node_path(flow.target)));
    graph.nodes.ids().map(|node| graph.node_path(node)).chain(flows).collect::<Vec<_>>().join(" ")
}

#[test]
fn a_loop_stands_for_its_statements_in_its_place() {
    let cases = [
        (
            "pool a  for i in items if i.price < 9 { pool s[i]  pool t[i] }  pool z",
            "a s.ore t.ore s.iron_bar t.iron_bar z",
        ),
        ("for x in -1..0 { for y in x..0 { pool g[x][y] } }", "g[-1][-1] g[-1][0] g[0][0]"),
        ("for i in 1..2 { let n[i] = i  for j in 1..n[i] { pool c[i][j] } }", "c[1][1] c[2][1] c[2][2]"),
        ("for i in 1..n { pool c[i] }  let n = 1  modify  let n = 2", "c[1] c[2]"),
        ("D { let n = 2  pool p }  D d  for i in d.n..2 { D e[i][items.ore] }", "d.p e[2].ore.p"),
        ("for i in 1..2 if i == 2 { let n = i }  for i in 1..n { pool c[i] }", "c[1] c[2]"),
        ("timer t  auto pool a  t --> a  timer u", "t  a u  t> t>a u>"),
    ];
    for (text, expected) in cases {
        assert_eq!(paths(text), expected, "{text}");
    }
}

#[test]
fn a_later_section_amends_a_family_or_one_member() {
    let base = "auto source s  for i in items if i.input { pool p[i]  feed[i]: s --> p[i] }  modify";
    let cases = [
        ("delete p", "s"),
        ("delete p.sword", "s p.iron_bar s>p.iron_bar"),
        ("delete feed", "s p.iron_bar p.sword"),
        ("delete feed[\"iron bar\"]  feed.sword: s --> p.iron_bar", "s p.iron_bar p.sword s>p.iron_bar"),
        ("delete p  pool p", "s p"),
        ("pool p.ore  pool p.iron_bar at 3", "s p.iron_bar p.sword p.ore s>p.iron_bar s>p.sword"),
    ];
    for (amendment, expected) in cases {
        assert_eq!(paths(&format!("{base} {amendment}")), expected, "{amendment}");
    }
}

#[test]
fn a_ref_stands_for_a_family_a_member_or_a_choice() {
    let world = start(
        "for i in items { pool stock[i] at i.price  Shop shop[i](i.max) }  choice job of items at sword
        Shop(ref n) { out pool owned at n }
        One(ref one) { out let x = one }
        Whole(ref store, ref shops, ref chosen) {
          One bar(store.iron_bar)  One cost(chosen.price)
          out let x = sum(i in items : store[i] + shops[i].owned) + 100 * bar.x + 1000 * cost.x
        }
        Outer(ref store, ref shops, ref job) { Whole whole(store, shops, job)  out let x = whole.x }
        Outer outer(stock, shop, job)  One one(stock.ore)  One cell  items.ore.max .=.> cell.one",
    );
    assert_eq!(values(&world, "outer.x one.x cell.x"), [20551.0, 2.0, 9.0]);
}

#[test]
fn a_move_takes_a_family_or_one_member() {
    let mut world = start(
        "for i in items { pool stock[i] }  for i in 1..2 { pool cell[i] }  auto source s
        s -3-> stock.ore  s -4-> cell[1]  s -5-> cell[2]",
    );
    world.step().unwrap();
    let renamed = compile(
        "table items = \"items.csv\"  for i in items { pool store[i] }  moved stock to store
        pool slot[7] was cell[1]  pool last  moved cell[2] to last",
    );
    world.reload(&renamed).unwrap();
    assert_eq!(values(&world, "store.ore slot[7] last"), [3.0, 4.0, 5.0]);
    assert_eq!(codes("pool cell[1]  moved old to cell[2]"), ["E047"]);
    assert_eq!(codes("D { pool a }  pool crowd[1] of D  moved a to crowd[1].a"), ["E048"]);
}

/// Allocation stands in for time, which a test cannot measure reliably.
#[test]
fn the_cost_of_a_row_does_not_grow_with_the_table() {
    let model = "table items = \"big.csv\"  pool gold  choice job of items
        Machine(ref stock) { for i in items { user action take[i] { stock[i] -items[i.input].price-> drain } } }
        pool machines of Machine(stock)
        for i in items { pool stock[i]  let cost[i] = job.price + cost_of(i.price) + total }
        for i in items { user action pick[i] { require job != i  set job = i } }
        let cost_of(x) = x * gold  let total = sum(i in items : base[i])  for i in items { let base[i] = i.price }
        for i in items { for j in items if j.input == i { let leads[i][j] = 1 } }
        for i in items { let uses[i] = sum(j in items if j.input == i && j.price > 0 : stock[j]) }
        user action use_up { stock[job] --> drain  reset stock }";
    let bytes_per_row = |rows: u64| {
        let lines = (0..rows).map(|row| format!("item{row},{row},item{}\n", row / 2));
        let table: String = ["Item,Price,Input\n".to_owned()].into_iter().chain(lines).collect();
        let sources = [Source::new("big.mm", model), Source::new("big.csv", &table)];
        let mut program = None;
        let used = allocation_counter::measure(|| program = Some(Program::compile(&sources).unwrap()));
        let world = World::new(&program.unwrap(), Options::default()).unwrap();
        assert_eq!(world.get(Node::from_path("total")).unwrap() as u64, rows * (rows - 1) / 2);
        used.bytes_total / rows
    };
    let (small, large) = (bytes_per_row(500), bytes_per_row(4000));
    assert!(2 * large <= 3 * small, "{small} bytes a row became {large}");
}
