//! What the export writes, and what it refuses.

use micromach_promela::export;
use micromach_testkit::{Features, Shape, compile, for_each_seed};

fn promela(model: &str) -> String {
    export(&compile(model)).unwrap()
}

#[test]
fn amounts_have_the_smallest_types() {
    let text = promela(
        "auto source s  auto pool flag max 1  pool few max 5  pool many max 255  pool debt min -9 max 9
        pool endless  pool bank at 40  auto pool purse  auto drain d
        s --> flag  s --> few  s --> many  s --> debt  debt --> d  s --> endless  bank --> purse",
    );
    let declarations = [
        "bit pool_flag;",
        "unsigned pool_few : 3;",
        "byte pool_many;",
        "short pool_debt;",
        "int pool_endless;",
        "unsigned pool_bank : 6 = 40;",
        "unsigned pool_purse : 6;",
    ];
    for declaration in declarations {
        assert!(text.lines().any(|line| line == declaration), "no `{declaration}` in:\n{text}");
    }
}

#[test]
fn only_rivals_are_put_in_every_order() {
    let text = promela(
        "pool pond at 9  pool lake at 9  auto pool a  auto pool b  auto pool c
        pond --> a  pond --> b  lake --> c",
    );
    let rivals = ["a", "b", "c"].map(|name| text.contains(&format!(":: d_step {{ waits_{name} ->")));
    assert_eq!(rivals, [true, true, false]);
}

#[test]
fn a_step_without_a_choice_stores_only_the_state() {
    let text = promela("pool a at 9  auto converter c  pool b max 9  a -/2-> c  c --> b");
    assert!(!text.contains("Kept across choices") && text.contains("SCRATCH rate_a_to_c;"), "{text}");
}

#[test]
fn the_cap_leaves_room_for_the_arithmetic() {
    let text = promela("auto source s  pool a  s --> a  assert small : a * a < 50 \"\"");
    assert!(text.contains("amounts_fit = 1 <= 30000 - pool_a;"), "{text}");
}

#[test]
fn refusals_name_their_cause_and_place() {
    let rate = |rate: &str| format!("auto source s  pool a  s --> a\ns -{rate}-> a");
    let cases = [
        (
            "T { pool xp }\npool towers of T".into(),
            "2:6: Promela cannot express an instance pool",
            "`towers`",
        ),
        ("\ndelay d by 5000".into(), "2:7: Promela cannot express a delay of over 1000 steps", "`d`"),
        ("\npool hoard at 1e12".into(), "2:6: Promela cannot express an amount this far from 0", "`hoard`"),
        ("\nreal pool cookies".into(), "2:11: Promela cannot express a real pool", "`cookies`"),
        (
            "\nuser action bid(n in 1..3) { }".into(),
            "2:13: Promela cannot express a `user` action with parameters",
            "`bid`",
        ),
        (
            "delay d auto action a {\nd --> drain }".into(),
            "2:1: Promela cannot express a delay at an end",
            "`d --> drain`",
        ),
        (
            "gate g auto action a {\nreset g }".into(),
            "2:1: Promela cannot express `reset` of a gate",
            "`reset g`",
        ),
        (rate("sqrt(a)"), "2:1: Promela cannot express `sqrt`", "`s -sqrt(a)-> a`"),
        (rate("1.15 ^ a"), "2:1: Promela cannot express a power", "`s -1.15 ^ a-> a`"),
        (rate("a ^ 9"), "2:1: Promela cannot express arithmetic", "`s -a ^ 9-> a`"),
        (rate("1e30"), "2:1: Promela cannot express arithmetic", "`s -1e30-> a`"),
        (
            rate(&format!("{}a{}", "a+(".repeat(120), ")".repeat(120))),
            "2:1: Promela cannot express an expression that is nested",
            "`",
        ),
    ];
    for (model, start, end) in cases {
        let message = export(&compile(&model)).unwrap_err().to_string();
        assert!(message.starts_with(&format!("model.mm:{start}")) && message.ends_with(end), "{message}");
    }
    let huge: String = (0..6000).map(|n| format!("pool p{n} ")).collect();
    assert!(export(&compile(&huge)).unwrap_err().to_string().contains("over 5000 nodes"));
}

#[test]
fn a_long_sum_is_not_a_deep_one() {
    let text = promela(&format!("auto source s  pool a max 9  s -{}-> a", ["a"; 5000].join("+")));
    assert_eq!(text.matches("+ pool_a").count(), 4999);
}

#[test]
fn every_model_is_exported_or_refused() {
    let shape =
        |seed| if seed % 2 == 0 { Shape::varied(seed) } else { Shape::game(seed).without(Features::SPAWNED) };
    for_each_seed(400, shape, |case| match export(&case.program) {
        Ok(text) => assert_eq!(text.matches('{').count(), text.matches('}').count()),
        Err(refusal) => assert!(refusal.to_string().contains("Promela cannot express")),
    });
}
