//! Each limit, just within and just over, and shapes that are long but legal. All on a small stack.

use crate::{TABLES, codes, diagnose};

const NONE: [&str; 0] = [];
const LONG: usize = 100_000;

fn codes_on_a_small_stack(text: String) -> Vec<&'static str> {
    codes_on_a_stack_of(512 << 10, text)
}

fn codes_on_a_stack_of(size: usize, text: String) -> Vec<&'static str> {
    std::thread::Builder::new().stack_size(size).spawn(move || codes(&text)).unwrap().join().unwrap()
}

fn lines(count: usize, line: impl Fn(usize, usize) -> String) -> String {
    (0..count).map(|index| line(index, index + 1) + "\n").collect()
}

#[test]
fn text_is_at_most_16_mib() {
    let room = (16 << 20) - TABLES.iter().map(|(_, text)| text.len()).sum::<usize>();
    assert_eq!(codes(&" ".repeat(room)), NONE);
    assert_eq!(codes(&" ".repeat(room + 1)), ["E039"]);
}

#[test]
fn nesting_is_at_most_256_levels() {
    let shapes: [fn(usize) -> String; 8] = [
        |depth| format!("let a = {}1{}", "(1 + ".repeat(depth), ")".repeat(depth)),
        |depth| format!("let a = {}1{}", "abs(".repeat(depth), ")".repeat(depth)),
        |depth| format!("let a = {}1", "!".repeat(depth)),
        |depth| format!("let a = 1{}", "^1".repeat(depth)),
        |depth| format!("unit u : \"\" pool a of {}u{}", "(".repeat(depth), ")".repeat(depth)),
        |depth| "A {".repeat(depth) + &"}".repeat(depth),
        |depth| {
            lines(depth - 1, |i, j| format!("D{j} {{ D{i} d }}"))
                + &format!("D0 {{ pool a }} D{} d", depth - 1)
        },
        |depth| {
            lines(depth - 1, |i, j| format!("D{j} {{ pool p of D{i} }}"))
                + &format!("D0 {{}} D{} d", depth - 1)
        },
    ];
    for shape in shapes {
        assert_eq!(codes_on_a_small_stack(shape(256)), NONE, "{}", shape(2));
        assert_eq!(codes_on_a_small_stack(shape(257)), ["E040"], "{}", shape(2));
        assert_eq!(codes_on_a_small_stack(shape(LONG)), ["E040"], "{}", shape(2));
    }
}

/// These recurse, and a build without optimisation takes several times the stack for that.
#[test]
fn blocks_subscripts_and_calls_nest_at_most_256_levels() {
    let shapes: [fn(usize) -> String; 8] = [
        |depth| format!("let c[0] = 0  let a = {}0{}", "c[".repeat(depth), "]".repeat(depth)),
        |depth| format!("let a = {}1{}", "sum(i in 1..1 : ".repeat(depth), ")".repeat(depth)),
        |depth| format!("let a = {}1{}", "[".repeat(depth), "][0]".repeat(depth)),
        |depth| "for i in 1..1 {".repeat(depth) + &"}".repeat(depth),
        |depth| format!("pool p  action a {{ {}{} }}", "if p {".repeat(depth - 1), "}".repeat(depth - 1)),
        |depth| format!("pool p  action a {{ if p {{}} {} }}", "else if p {}".repeat(depth - 2)),
        |depth| lines(depth - 1, |i, j| format!("action a{j} {{ do a{i} }}")) + "action a0 {}",
        |depth| {
            lines(depth.min(300) - 1, |i, j| format!("let f{j}(x) = f{i}(x)"))
                + &format!("let f0(x) = x  let a = f{}(1)", depth.min(300) - 1)
        },
    ];
    for shape in shapes {
        let codes = |depth| codes_on_a_stack_of(4 << 20, shape(depth));
        assert_eq!(codes(256), NONE, "{}", shape(2));
        for depth in [257, 5000] {
            assert_eq!(codes(depth).first(), Some(&"E040"), "{}", shape(2));
        }
    }
    let in_bounds = |inner: String| format!("{}{inner}{}", "sum(i in 1..".repeat(200), " : 1)".repeat(200));
    let calls = lines(50, |i, j| format!("let f{j}(x) = {}", in_bounds(format!("f{i}(x)"))));
    let found = codes_on_a_stack_of(4 << 20, calls + "let f0(x) = x  let a = f50(1)");
    assert_eq!(found.first(), Some(&"E040"));
}

#[test]
fn loops_and_calls_that_would_be_huge_are_refused_by_counting() {
    let doubling = lines(60, |i, j| format!("let f{j}(x) = f{i}(x) + f{i}(x)")) + "let f0(x) = x  pool p\n";
    assert_eq!(codes(&doubling), NONE);
    for text in [
        "for i in 1..4_000_001 { pool p[i] }",
        "for i in -9e18..9e18 {}",
        "for i in 1..1e12 if i < 3 { pool p[i] }",
        "for i in 1..3000 { for j in 1..3000 { pool p[i][j] } }",
        "pool p  let a = sum(i in 1..1e4 : sum(j in 1..1e4 : p))",
        "pool p  action a { for i in 1..1e4 { for j in 1..1e4 { source --> p } } }",
        &format!("{doubling} let a = f60(p)"),
        "for i in 1..4e7 if i > 0 { pool p[i] }",
        "pool p  for i in 1..1e4 { let a[i] = sum(j in 1..1e4 : p) }",
        "pool p  for i in 1..1e4 { action a[i] { for j in 1..1e4 { source --> p } } }",
        "pool p  let k = 2  let a = sum(i in 1..1e4 : sum(j in 1..1e4 : p * k))",
        "pool p  let a = sum(i in 1..1e4 : sum(j in 1..1e4 if j > 0 : p))",
        "pool p  action a { for i in 1..1e4 { for j in 1..1e4 { if j > 0 { source --> p } } } }",
    ] {
        let memory = allocation_counter::measure(|| assert_eq!(codes(text), ["E041"], "{text}"));
        assert!(memory.bytes_total < 30_000_000, "{text} takes {} bytes", memory.bytes_total);
    }
}

#[test]
fn a_dear_first_turn_does_not_count_for_the_others() {
    for text in [
        "let a = sum(i in 1..1e4 : sum(j in i..1 * if(i == 1, 1e4, 0) : p))",
        "let a = sum(i in 1..1e4 if i == 1 : sum(j in 1..1e4 : p))",
        "action a { for i in 1..1e4 { if i == 1 { for j in 1..1e4 { source --> p } } } }",
        "let f(n) = sum(j in 1..n : p)  for i in 1..1e4 { let a[i] = f(if(i == 1, 1e4, 0)) }",
    ] {
        assert_eq!(codes(&format!("pool p  {text}")), NONE, "{text}");
    }
}

#[test]
fn a_model_that_would_be_huge_is_refused_by_counting() {
    let doubling = |leaf: &str, levels| {
        format!("D0 {{ {leaf} }} D{levels} top\n")
            + &lines(levels, |i, j| format!("D{j} {{ D{i} a  D{i} b }}"))
    };
    assert_eq!(codes(&doubling("pool a", 22)), ["E041"]);
    assert_eq!(codes(&doubling("pool a", 200)), ["E041"]);
    assert_eq!(codes(&doubling("", 200)), ["E041"]);
    assert_eq!(codes(&doubling(&format!("let a = 1{}", "+1".repeat(1000)), 16)), ["E041"]);
    let thousands =
        lines(2000, |i, _| format!("Row r{i}")) + "Row {" + &lines(2000, |i, _| format!("pool p{i}"));
    assert!(diagnose(&(thousands + "} pool one_more"))[0].message().contains("4,000,000"));
}

#[test]
fn a_huge_definition_that_nothing_uses_is_no_error() {
    assert_eq!(codes(&(lines(200, |i, j| format!("D{j} {{ D{i} a  D{i} b }}")) + "D0 { pool a }")), NONE);
}

#[test]
fn long_flat_chains_compile() {
    let chains = [
        format!("pool a  let b = a{}", " + a".repeat(LONG)),
        format!("pool a  let b = a{}", "%".repeat(LONG)),
        format!("pool a  let b = min(a{})", ", a".repeat(LONG)),
        lines(LONG, |i, j| format!("let a{i} = a{j} + 1")) + &format!("let a{LONG} = 0  pool p at a0"),
        lines(LONG, |i, j| format!("pool a{i} add a{j}")) + &format!("pool a{LONG}"),
        lines(LONG, |i, j| format!("gate a{i}  a{i} --> a{j}")) + &format!("gate a{LONG}"),
        lines(LONG, |i, j| format!("ref a{i}  a{j} .=.> a{i}")) + &format!("pool a{LONG}  let b = a0"),
        lines(LONG, |i, _| format!("pool a at {i} modify")),
        lines(20_000, |i, j| format!("let a{i} = a{j} + 0")) + "let a20000 = 1  for i in 1..a0 {}",
        "for i in 1..20_000 { let a[i] = a[i - 1] }  let a[0] = 1  D { pool p at a[20_000] }".into(),
    ];
    for chain in chains {
        let start = chain[..40].to_owned();
        assert_eq!(codes_on_a_small_stack(chain), NONE, "{start}");
    }
}

#[test]
fn a_long_cycle_is_one_error() {
    let cycle = lines(LONG, |i, j| format!("let a{i} = a{}", j % LONG));
    assert_eq!(codes_on_a_small_stack(cycle), ["E024"]);
}

#[test]
fn diagnostics_past_200_are_counted() {
    for (line, code) in [("let a# = missing#", "E000"), ("delete missing#", "W000")] {
        let found = diagnose(&lines(5000, |i, _| line.replace('#', &i.to_string())));
        assert_eq!((found.len(), found[200].code(), found[200].line()), (201, code, 201));
        assert!(found[200].message().contains("4800 more"));
    }
}

#[test]
fn two_paths_with_one_handle_are_refused() {
    assert_eq!(codes("pool gMPflVXtwGDXbIhP73TX  pool LtHf1prlU1bCeYZEdqWf"), ["E038"]);
}
