//! Questions about models with actions, choices, families, real pools and `now`.

use micromach::{Program, Source};
use micromach_logic::{Comparison, Observation, Query, Relation};

use crate::{behaviour, search};

const KITCHEN: &str = "table recipes = \"recipes.csv\"   choice dish of recipes   real pool heat max 1
    for r in recipes { user action select[r] { require dish != r   set dish = r } }
    for n in 1..2 { pool A[n] max 1   user action fill[n] { source --> A[n] } }
    action warm { source -0.5-> heat }   user action stoke(n in 1..2) { require n == 2   do warm }";

fn holds(formula: &str) -> bool {
    let table = Source::new("recipes.csv", "name,minutes\nBread,2\nPlum Cake,5\n");
    let program = Program::compile(&[Source::new("kitchen.mm", KITCHEN), table]).unwrap();
    Query::formula(&program, formula).unwrap_or_else(|it| panic!("{it}")).answer(&search()).unwrap().holds
}

#[test]
fn formulas_read_choices_families_and_real_pools() {
    assert!(holds("dish == \"bread\" && EX dish == \"Plum Cake\" && AG (dish.minutes > 1)"));
    assert!(holds("EX heat == 0.5 && !EF heat == 0.75"));
    assert!(holds("A[1] == 0 && E[A[2] == 0 U A[1] == 1] && EF sum(n in 1..2 : A[n]) == 2"));
    assert!(holds("AG ([3, 4][A[1]] > 2)"));
}

#[test]
fn an_action_acts_when_it_succeeds() {
    assert!(holds("<select.plum_cake> true && [select.bread] false"));
    assert!(holds("[fill[2]] A[2] == 1 && <fill[2]> [fill[2]] false"));
    assert!(holds("<stoke && warm> <stoke> [stoke] false && [stoke] heat == 0.5"));
}

#[test]
fn a_family_acts_when_a_member_does() {
    assert!(holds("<fill> <fill> [fill] false && [fill] A[1] + A[2] == 1"));
}

#[test]
fn a_formula_that_reads_now_puts_it_in_the_state() {
    assert!(holds("AX AX (now <= 2) && EF now == 7 && AG EF mod(now, 3) == 2"));
    assert!(!holds("AG now < 9"));
}

#[test]
fn versions_are_compared_argument_by_argument() {
    let bank = |rate: &str| {
        behaviour(&format!("pool gold max 4  user action pay(n in 1..3) {{ source -{rate}-> gold }}"), "gold")
    };
    let alike = |rate: &str| Comparison::new(&bank("n"), &bank(rate), Relation::Bisimulation).unwrap().holds;
    assert!(alike("[0, 1, 2, 3][n]"));
    assert!(!alike("4 - n"));
}

#[test]
fn a_view_shows_real_amounts() {
    let view = behaviour("real pool tea max 0.5  auto action pour every 3 { source -0.25-> tea }", "tea")
        .view()
        .unwrap();
    let stages: Vec<_> = view.stages.iter().map(|stage| &*stage.values[0]).collect();
    assert_eq!(stages, ["tea = 0", "tea = 0.25", "tea = 0.5"]);
}

#[test]
fn a_choice_is_observed_by_its_key() {
    let version = |rows: &str, key: &str| {
        let model = format!(
            "table dishes = \"dishes.csv\"   choice dish of dishes   user action order {{ set dish = \"{key}\" }}"
        );
        let table = format!("name\nbread\n{rows}");
        let program = Program::compile(&[Source::new("a.mm", &model), Source::new("dishes.csv", &table)]);
        Observation::new(&program.unwrap(), &["dish"]).unwrap().explore(&search()).unwrap()
    };
    let old = version("cake\npie", "cake");
    let alike = |new| Comparison::new(&old, &new, Relation::Bisimulation).unwrap().holds;
    assert!(alike(version("pie\ncake", "cake")));
    assert!(!alike(version("pie\ncake", "pie")));
    let stages = old.view().unwrap().stages;
    assert_eq!([&stages[0].values[0], &stages[1].values[0]], ["dish = bread", "dish = cake"]);
}

#[test]
fn a_view_tells_a_tiny_amount_from_none() {
    let view = behaviour("real pool dust at 1e-400", "dust").view().unwrap();
    assert!(view.stages[0].values[0].contains("e-40"), "{view:?}");
}
