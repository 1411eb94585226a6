//! No compiler, dialect or flag gives a warning or another result.

use std::panic::{AssertUnwindSafe, catch_unwind};

use micromach::{Node, Options, Policy};
use micromach_native::{Compiler, Library};
use micromach_testkit::{Shape, compile, compile_with};

use crate::play::{everything, for_each_case, play_well, policy_of};
use crate::twins::{PLAIN, Programs, STRICT, Twins};

/// Without the start files, which would have the interpreter flush tiny numbers to zero as well.
const RECKLESS: &str = "-O3 -ffast-math -ffp-contract=fast -march=native -nostartfiles";

fn strict(command: &str, flags: &str) -> Compiler {
    Compiler::new(command).unwrap().with_flags(&format!("{flags} {STRICT}"))
}

/// Each set of flags gets models of its own.
fn agrees(command: &str, flags: &[&str], edit: fn(String) -> String) {
    let compilers: Vec<_> = flags.iter().map(|flags| strict(command, flags)).collect();
    let count = flags.len() as u64;
    let shape = |seed| if seed / count % 4 == 1 { everything(seed / count / 4) } else { Shape::game(seed) };
    for_each_case(count, shape, |case| {
        let (compiler, policy) = (&compilers[(case.seed % count) as usize], policy_of(case));
        let source = edit(Library::source(&case.program, Some(policy)));
        play_well(case, &Programs::from_source(&case.program, compiler, &source), policy, 10);
    });
}

fn replaced(source: &str, old: &str, new: &str) -> String {
    assert!(source.contains(old), "the C lacks `{old}`");
    source.replace(old, new)
}

const DIALECTS: [&str; 5] =
    ["-std=c99 -O0", "-std=c99 -O3", "-x c++ -std=c++11 -O0", "-x c++ -std=c++17 -O3", RECKLESS];

#[test]
fn the_systems_compiler() {
    agrees("cc", &DIALECTS, |source| source);
}

#[test]
#[ignore = "it needs clang"]
fn clang() {
    agrees("clang", &DIALECTS, |source| source);
}

#[test]
#[ignore = "it needs the sanitizer's library"]
fn nothing_is_undefined() {
    agrees("gcc", &["-O0 -fsanitize=undefined,float-cast-overflow -fno-sanitize-recover=all"; 2], |source| {
        source
    });
}

#[test]
fn a_compiler_without_builtins() {
    // Such a compiler cannot be told which helpers may go unused.
    let without = |source: String| replaced(&source, "#if defined(__GNUC__) || defined(__clang__)", "#if 0");
    agrees("cc", &["-std=c99 -O0 -Wno-unused", "-std=c99 -O1 -Wno-unused"], without);
}

/// Every digit of `x` matters, in an action and in a step.
const CHAOS: &str = "
    real pool x at 0.3  real pool fused  real pool third  real pool total  auto source s
    auto action stir { set fused = x * x + x  set third = x / 3.3 + 0.1 - x + 0.7  set x = 3.9 * x * (1 - x) }
    s -x * x + third / 1.7 + sqrt(x)-> total";

fn play_chaos(compiler: &Compiler, edit: impl Fn(String) -> String) {
    let program = compile(CHAOS);
    let programs = Programs::from_source(&program, compiler, &edit(Library::source(&program, None)));
    let (mut twins, mut would_show) = (Twins::new(&programs, Options::default()), 0);
    for _ in 0..300 {
        let x = twins.native.get_real(Node::from_path("x")).unwrap();
        twins.step();
        assert_eq!(twins.native.get_real(Node::from_path("fused")), Ok(x * x + x));
        would_show += u32::from(x.mul_add(x, x) != x * x + x);
    }
    assert!(would_show > 10, "fusing would show only {would_show} times");
}

fn fast_math_changes_nothing(command: &str) {
    let compiler = strict(command, RECKLESS);
    play_chaos(&compiler, |source| source);
    if cfg!(target_arch = "x86_64") {
        let guard = "INLINE double rounded(double number) {";
        let unguarded = |source: String| replaced(&source, guard, &format!("{guard} return number;"));
        let failure = catch_unwind(AssertUnwindSafe(|| play_chaos(&compiler, unguarded))).unwrap_err();
        let message = failure.downcast_ref::<String>().unwrap();
        assert!(message.contains("in row 0 is"), "without the guard the states should differ: {message}");
    }
}

#[test]
fn fast_math_with_the_systems_compiler() {
    fast_math_changes_nothing("cc");
}

#[test]
#[ignore = "it needs clang"]
fn fast_math_with_clang() {
    fast_math_changes_nothing("clang");
}

#[test]
fn names_and_messages_stay_text() {
    let model = r#"
        table rows = "rows.csv"
        pool int at 9  pool h  pool cells  pool POISON  pool __asm__  pool größe  pool 金  auto source main
        main --> h  main -2-> größe  main -cells + 1-> 金
        choice NULL of rows
        for row in rows { pool stock[row]  auto action take[row] { source -row.n-> stock[row]  set NULL = row } }
        auto action return { require int > 3 "*/ #error ??/ %s é"  int --> POISON }
        auto action échange { source -NULL.n-> __asm__ }
        assert sizeof : h < 3 "*/ }; #include <x> ??/"
        end exit : h > 7 "/* é */ ??)""#;
    let rows = "key,n\n*/ #error a,1\nb ??/,2\n\"c\"\" /* \\\",3\n名前,4\n";
    let program = compile_with(model, &[("rows.csv", rows)]);
    let source = Library::source(&program, Some(Policy::Fair));
    assert!(source.is_ascii() && !source.contains("??") && source.contains("<U+00E9>change"));

    let mut twins = Twins::new(&Programs::from_source(&program, &PLAIN, &source), Options::default());
    twins.watch(1);
    (0..10).for_each(|_| twins.step());
    assert_eq!(twins.native.ended().unwrap().message(), "/* é */ ??)");
    assert_eq!(twins.native.get(Node::from_path("POISON")), Ok(6));
}

#[test]
fn a_model_with_nothing_to_do() {
    for (model, flags) in [("", "-std=c99"), ("pool a", "-x c++"), ("action idle { }", "-std=c99")] {
        let program = compile(model);
        let programs =
            Programs::from_source(&program, &strict("cc", flags), &Library::source(&program, None));
        Twins::new(&programs, Options::default()).step();
    }
}
