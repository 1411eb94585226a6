//! What a full store has no room for.

use fastrand::Rng;
use micromach_testkit::seeds;

use super::*;

/// What has been lost after so many steps, whether they are taken or skipped.
#[track_caller]
fn lost(text: &str, count: u64) -> Vec<String> {
    let (mut stepped, mut advanced) = (start(text), start(text));
    steps(&mut stepped, count);
    micromach::tooling::skipping::insist(&mut advanced);
    advanced.advance(count, u64::MAX).unwrap();
    assert_eq!(PERIODS.map(|it| lines(&advanced, it)), PERIODS.map(|it| lines(&stepped, it)));
    running(&stepped).into_iter().filter(|line| line.contains("lost")).collect()
}

#[test]
fn each_kind_of_source_loses_what_does_not_arrive() {
    let cases = [
        ("auto any source s  pool p max 10  s -3-> p", "290"),
        ("auto source s  pool p max 10  s -3-> p", "291"),
        ("source s  auto pool p max 10  s -3-> p", "290"),
        ("auto any source s  real pool p max 10  s -0.75-> p", "65"),
        // Of 50, one half waits in the flow's remainder, and another has yet to make a whole.
        ("auto any source s  pool p max 10  s -carry 0.5-> p", "39"),
        ("pool p max 10  auto action s { any source -3-> p }", "290"),
        ("pool p max 10  auto action s { source -3-> p }", "291"),
        ("pool p max 10  auto action s every 2 { require now > 0  let n = 3  source -n-> p }", "141"),
        ("auto any source s  Jar(ref s) { pool p max 10  s -3-> p }  pool jars of Jar(s) at 20", "5800"),
    ];
    for (text, amount) in cases {
        let pool = if text.contains("jars") { "jars.p" } else { "p" };
        assert_eq!(lost(text, 100), [format!("{pool} lost {amount} by s")], "{text}");
    }
}

#[test]
fn what_stays_where_it_is_or_was_never_offered_is_not_lost() {
    for text in [
        "auto push pool bank at 1000  pool p max 10  bank -3-> p",
        "source s  pool p max 10  s -3-> p",
        "auto any source s  pool p at 10 max 10  s -3-> p  p .<10.> s",
        "pool bank at 1000  pool p max 10  auto action buy { bank --> drain  source -3-> p }",
    ] {
        assert_eq!(lost(text, 100), [""; 0], "{text}");
    }
}

#[test]
fn an_all_source_loses_only_at_the_store_that_is_full() {
    assert_eq!(
        lost("auto source s  pool p max 6  pool q max 99  s -3-> p  s -1-> q", 100),
        ["p lost 294 by s"]
    );
}

#[test]
fn a_refused_firing_loses_nothing() {
    let mut world = start("user any source s  pool p max 4  s -3-> p");
    fire(&mut world, &["s"; 5]);
    assert_eq!(running(&world), ["p +4 by s", "p lost 2 by s"]);
}

/// A store that a source fills and a button empties, against plain arithmetic.
#[test]
fn a_store_loses_what_arithmetic_says() {
    for seed in seeds(40) {
        let rng = &mut Rng::with_seed(seed);
        let (rate, max, takes_part) = (rng.i64(1..30), rng.i64(0..4_000), rng.bool());
        let any = if takes_part { "any" } else { "" };
        let source = match rng.bool() {
            true => format!("auto {any} source s  s -{rate}-> p"),
            false => format!("auto action s {{ {any} source -{rate}-> p }}"),
        };
        let mut world = start(&format!("pool p max {max}  {source}  user action empty {{ set p = 0 }}"));
        let (mut earned, mut lost) = (0, 0);
        for _ in 0..4 {
            let count = 10i64.pow(rng.u32(..10)) + rng.i64(0..50);
            assert_eq!(world.advance(count as u64, 5_000), Ok(count as u64), "{source}");
            let held = (count * rate).min(if takes_part { max } else { max - max % rate });
            (earned, lost) = (earned + held, lost + count * rate - held);
            let total = world.total(node("p"), Period::Running).unwrap();
            assert_eq!((total.earned, total.lost), (earned.into(), lost.into()), "{source}");
            fire(&mut world, &["empty"]);
        }
    }
}
