//! What functions, lists, cells, choices and folds give.

use micromach::tooling::graph::Expr;
use micromach::tooling::model;
use micromach::{Node, Source};

use crate::{compile, start, values};

const NAMES: &str = "pool two at 2  pool seven at 7  choice job of items at iron_bar  choice other of items
    let twice(x) = x + x  let mix(a, b) = twice(a) * 10 + b  let floor(x) = 99";

#[test]
fn each_operand_gives_what_the_manual_says() {
    let cases = [
        ("mod(-seven, 3) + mod(7.5, two)", 3.5),
        ("round(log(1024, two))", 10.0),
        ("clamp(seven, 1, 4) + clamp(0, two, 4) * 10", 24.0),
        ("mix(two + 1, mix(1, seven))", 87.0),
        ("floor(1.5)", 99.0),
        ("[60, 70, 80][two - 0.5] + [1, 2][seven]", 72.0),
        ("[1 / (two - 2), seven, 3][two - 0.5] + [two, seven][9]", 14.0),
        ("items.iron_bar.PRICE + items[items.sword.input].max + items[\"Ore\"].price", 15.0),
        ("levels[two + 2.9].xp + levels[99].xp + levels[seven]", 115.0),
        ("index(items.sword) + 10 * index(job) + 100 * index(levels[seven])", 212.0),
        ("job.price + items[job.input].price", 7.0),
        ("items[levels[two].prize].price", 20.0),
        (
            "(job == \"Iron Bar\") + (job != other) + (job.input == other) + (job.kind == items.sword.kind)",
            4.0,
        ),
        ("(job == items.ore.kind) + (other.input == job.input) + (job.price == 4) + (other.input || 0)", 0.0),
        ("(other.input == items.ore.input) + (job.price == items.iron_bar.price) + !items.ore.input", 3.0),
        ("sum(i in items if i.kind == \"metal\" : i.price * two)", 50.0),
        ("sum(i in items if i.input && items[i.input].price > 2 : i.price)", 20.0),
        ("sum(i in items : if(i.input, items[i.input].price, 100))", 107.0),
        ("product(i in -1..1 + 1 if i : i * two) + least(i in 3..5 : i) + greatest(i in levels : i)", -8.0),
        ("sum(i in items : sum(l in levels if l.prize == i && l > 1 : l.xp * i.price))", 760.0),
        ("sum(i in items if i.price == 5 || i.max == 9 : i.price) + sum(l in levels if 2 == l : l.xp)", 37.0),
        ("sum(i in items if i.kind == \"raw\" == 0 : i.price) + sum(i in items if i == i.input : 1)", 25.0),
        ("sum(i in 1..3 : sum(j in i..3 : j))", 14.0),
        ("product(i in 2..1 : 5) + least(i in 2..1 : 5) + greatest(i in 2..1 : 5) + sum(i in 2..1 : 5)", 1.0),
    ];
    for (expression, expected) in cases {
        assert_eq!(
            values(&start(&format!("{NAMES}  let x = {expression}")), "x"),
            [expected],
            "{expression}"
        );
    }
}

#[test]
fn an_index_below_the_first_is_undefined() {
    for rate in ["[1, 2][low]", "[low + 9, 2][low]", "levels[low].xp", "levels[0].xp"] {
        let mut world =
            start(&format!("pool low at -1  pool got  user action a {{ source -5 + {rate}-> got }}"));
        assert!(world.can_fire(Node::from_path("a")).unwrap().is_some(), "{rate}");
    }
}

#[test]
fn a_fold_reads_each_name_in_its_own_instance() {
    let model = "Kit(ref n) { out pool power at n }
        Unit(ref n, ref peers) {
          out pool hp at n  out pool kit of Kit(n) at 2
          out let rank = sum(p in peers if p.hp > hp : 1)
        }
        pool next at 1  pool units of Unit(next, units)  pool others of Unit(5, others) at 2
        start action fill { for i in 1..3 { source --> units  source --> next } }
        let above(x) = sum(units.hp > x)
        let pairs = sum(a in units : sum(b in units if a != b : a.hp * b.hp))
        let across = sum(a in units : sum(b in others : a.hp * b.hp + (a == b)))
        let kits = greatest(u in units if u.hp < 3 : sum(u.kit.power * u.hp))
        let all_kits = sum(k in units.kit : k.power)
        let share = sum(u in units : u.hp / sum(units.hp))
        let ranks = sum(units.rank * units.hp)
        let called = sum(above(units.hp) * units.hp)";
    let mut world = start(model);
    world.step().unwrap();
    let found = values(&world, "pairs across kits all_kits share ranks called");
    assert_eq!(found, [22.0, 60.0, 8.0, 12.0, 1.0, 4.0, 4.0]);
}

#[test]
fn a_definition_sees_top_level_constants_unless_it_has_the_name() {
    let mut world = start(
        "let size = twice(base)  let base = 3  let twice(x) = 2 * x  for i in items { let cost[i] = i.price }
        pool now at 50
        A { out let x = twice(size) + cost.sword + items.ore.price  out let clock = now }
        B { let size = 1  let twice(x) = x  out let x = twice(size) }
        Inner(ref n) { out let x = n }
        C { Inner inner  size .=.> inner.n  out let x = inner.x }
        A a  B b  C c  let y = now",
    );
    world.step().unwrap();
    assert_eq!(values(&world, "a.x b.x c.x a.clock y"), [34.0, 1.0, 6.0, 1.0, 50.0]);
}

#[test]
fn a_timer_counts_down_and_an_interval_is_any_constant() {
    let mut world = start(
        "timer t at 9  timer idle  timer gone at 5  let minute = 2  auto source s  pool p  s -1|minute + 1-> p
        Spark { timer self at 3 }  pool sparks of Spark at 2
        modify pool gone at 5",
    );
    (0..6).for_each(|_| world.step().unwrap());
    assert_eq!(values(&world, "t idle gone p sparks"), [3.0, 0.0, 5.0, 2.0, 0.0]);
}

#[test]
fn an_argument_is_evaluated_once_and_a_column_is_one_lookup() {
    let program = compile(
        "table levels = \"levels.csv\"  pool p  let square(x) = x * x  auto source s  s -square(1..6)-> p
        for i in 1..5 { let need[i] = levels[p + i].xp }",
    );
    let exprs = &model::compiled(&program).graph.exprs;
    assert_eq!(exprs.all().iter().filter(|expr| matches!(expr, Expr::Bind(..))).count(), 1);
    assert_eq!(exprs.lookups.len(), 1);
}

#[test]
fn a_probe_has_all_that_the_top_level_has() {
    let program = compile(&format!("table items = \"items.csv\"  {NAMES}"));
    let probes =
        ["sum(i in items : twice(i.price))", "job", "job.price", "now"].map(|it| Source::new("watch", it));
    let program = model::with_probes(&program, &probes).unwrap();
    let graph = &model::compiled(&program).graph;
    let kinds: Vec<_> = graph.probes.iter().map(|&probe| graph.exprs[probe]).collect();
    assert!(matches!(kinds[..], [Expr::Whole(54), Expr::Value(_), Expr::Lookup(..), Expr::Now]), "{kinds:?}");
}
