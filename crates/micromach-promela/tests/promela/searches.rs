//! What a user of SPIN sees.

use micromach_promela::export;
use micromach_testkit::compile;

use crate::spin::{Pan, assert_replays};

#[test]
#[ignore = "needs SPIN"]
fn outgrowing_the_cap_is_no_verdict() {
    let model = "pool gold at 1  auto source bank  bank -gold-> gold  assert rich : gold > 0 \"\"";
    let report = Pan::build(&export(&compile(model)).unwrap(), &[]).report();
    assert!(report.contains("assertion violated amounts_fit"), "{report}");
}

#[test]
#[ignore = "needs SPIN"]
fn breadth_first_search_finds_a_shortest_trail() {
    let model = "user source mine  pool gold max 99  mine -1..9-> gold  assert poor : gold < 20 \"\"";
    let pan = Pan::build(&export(&compile(model)).unwrap(), &["-DBFS"]);
    assert!(pan.report().contains("assertion violated holds_poor"));
    assert_eq!(pan.trail(&["-DBFS"]).matches("MM: step").count(), 3);
}

#[test]
#[ignore = "needs SPIN"]
fn a_large_model_with_awkward_names_is_legal() {
    let chain: String = (0..200).map(|n| format!("auto pool p{n} max 1  p{n} --> p{}\n", n + 1)).collect();
    let model = format!(
        "{chain} auto pool p200  start source do  do --> p0
        Inner {{ auto pool b max 3 }}  Inner a  auto pool a_b max 1  auto pool gé$ max 1  auto pool gè$ max 1
        p200 --> a.b  a.b --> a_b  a_b --> gé$  gé$ --> gè$  assert où : gè$ == 0 \"\""
    );
    let program = compile(&model);
    let pan = Pan::build(&export(&program).unwrap(), &[]);
    assert!(pan.report().contains("assertion violated holds_o_"));
    assert_replays(&program, &pan.trail(&[]));
}

#[test]
#[ignore = "needs SPIN"]
fn many_rivals_cost_less_than_all_their_orders() {
    let rivals: String = (0..12).map(|n| format!("auto pool p{n} max 1  pond --> p{n}\n")).collect();
    let program = compile(&format!("pool pond at 11  {rivals}  assert last : pond > 0 || p0 > 0 \"\""));
    for flags in [&[][..], &["-DBFS"]] {
        let pan = Pan::build(&export(&program).unwrap(), flags);
        assert!(pan.report().contains("assertion violated holds_last"));
        assert_replays(&program, &pan.trail(flags));
    }
}

#[test]
#[ignore = "needs SPIN"]
fn a_trail_with_activations_dice_and_gates_replays() {
    let program = compile(
        "user source dig  random gate sieve  pool ore max 9  drain slag  user converter smelt
        delay cart by 3  auto pool bars max 4  auto source rain  pool well max 5
        dig -1..3-> sieve  sieve -1-> ore  sieve -2-> slag  ore -3-> smelt  smelt --> cart  cart --> bars
        cart .<2.> smelt  rain -carry 0.3|2-> well  assert slow : bars < 2 || well < 2 \"\"",
    );
    let pan = Pan::build(&export(&program).unwrap(), &[]);
    assert!(pan.report().contains("assertion violated holds_slow"));
    assert_replays(&program, &pan.trail(&[]));
}

#[test]
#[ignore = "needs SPIN"]
fn a_trail_with_actions_timers_and_lookups_replays() {
    let program = compile(
        "timer rest max 2  pool gold max 30  pool level max 2  pool spent max 9
        let wage(n) = [2, 3.5, 7][n] * 2
        action earn(n in 0..2) { source -wage(n) + mod(-now, 3)-> gold }
        user action work { require rest == 0  set rest = 2  do earn(level) }
        auto action train every 4 {
            try { source --> spent  gold -5 + 1 dice-> drain  source --> level } else { reset spent }
        }
        assert humble : level < 2 || gold < 20 \"\"",
    );
    let pan = Pan::build(&export(&program).unwrap(), &[]);
    assert!(pan.report().contains("assertion violated holds_humble"));
    assert_replays(&program, &pan.trail(&[]));
}
