//! Shapes that random models seldom have.

use micromach::{Options, Policy, Program, Source};
use micromach_native::Library;

use crate::twins::{PLAIN, Programs, Twins};

/// Takes a few steps, and gives the C.
fn agree(text: &str) -> String {
    let program = Program::compile(&[Source::new("edge.mm", text)]).unwrap_or_else(|it| panic!("{it}"));
    let source = Library::source(&program, Some(Policy::Ordered));
    let programs = Programs::from_source(&program, &PLAIN, &source);
    let mut twins = Twins::new(&programs, Options::default().policy(Policy::Ordered));
    (0..100).for_each(|_| twins.step());
    source
}

#[test]
fn exact_numbers_stay_exact_inside_a_choice_of_either_kind() {
    for value in ["max(min(high, 0.1) + 0.2, 0)", "if(high > 0, min(high, 0.1) + 0.2, 0)"] {
        agree(&format!("real pool high at 5  real pool total  auto action put {{ set total = {value} }}"));
    }
}

#[test]
fn a_full_pool_pays_itself() {
    for max in ["", "max 9223372036854775807"] {
        agree(&format!(
            "pool gold at 9223372036854775807 {max}  pool paid  auto action pay {{ gold --> gold  source --> paid }}"
        ));
    }
}

/// The library runs each of these `do`s, as its argument is random. Trying the rest twice at each would take years.
#[test]
fn a_fault_below_many_calls_is_met_in_time() {
    let calls: String =
        (0..50).map(|nth| format!("user action a{nth}(n in 1..2) {{ do a{}(1..2) }}\n", nth + 1)).collect();
    agree(&format!(
        "pool gold  auto action top {{ do a0(1) }}  {calls}  action a50(n in 1..2) {{ source -n / gold-> gold }}"
    ));
}

/// Tenths add up to a little more or less than a price that they equal.
#[test]
fn a_lull_ends_at_an_amount_that_is_nearly_the_price() {
    let source = agree(
        "real pool mana  real pool heat at 9  pool owned  pool cooled
         auto source work  auto drain fan  work -0.1-> mana  heat -0.1-> fan
         auto action buy { mana -0.8-> drain  source --> owned }
         auto action cool { require heat <= 8 - cooled  source --> cooled }",
    );
    assert_eq!(source.matches("keep_real_side(lull").count(), 2);
}

#[test]
fn many_callers_share_a_long_trial() {
    let cases: String = (0..40).map(|it| format!("if kind == {it} {{ gold -{it}-> drain }} ")).collect();
    let source = agree(&format!(
        "pool kind at 9  pool gold  auto source work  work -5-> gold  action pay {{ {cases} }}
         for n in 0..39 {{ pool owned[n]  auto action buy[n] {{ require owned[n] < 1  do pay  source --> owned[n] }} }}"
    ));
    assert_eq!(source.matches("APART int may_succeed").count(), 1);
}

/// C promises only 127 levels, and clang stops at 256.
#[test]
fn blocks_nest_no_deeper_than_c_allows() {
    let tests =
        |first: u32| Vec::from_iter((first..first + 50).map(|it| format!("gold != {it}"))).join(" && ");
    let lets: String = (1..=6).map(|nth| format!("let t{nth} = {}\n", tests(60 * nth))).collect();
    let cases = Vec::from_iter((1..200).map(|it| format!("if rank < {it} {{ source -{it}-> rank }}")));
    let source = agree(&format!(
        "pool gold  pool rank  {lets}
         auto action earn {{ require t1 && t2 && t3 && t4 && t5 && t6  source --> gold }}
         auto action rise {{ {} else {{ set rank = gold }} }}",
        cases.join(" else ")
    ));
    let depths = source.chars().scan(0, |depth, it| {
        *depth += i32::from(it == '{') - i32::from(it == '}');
        Some(*depth)
    });
    assert!(depths.max() < Some(127));
}
