//! Price lists, which rule exploits out.

use micromach::tooling::model;
use micromach::{Options, World};
use micromach_prove::Hunt;
use micromach_testkit::compile_with;

use crate::{RULES, crafting, settle, shop, world};

/// The pools that are worth something, but for `gold`.
fn prices(model: &str, ignored: &[&str]) -> Option<String> {
    let start = world(model);
    let Hunt::Priced(list) = settle(&start, ignored, RULES)? else { return None };
    let graph = &model::compiled(start.program()).graph;
    let priced =
        list.worth.iter().filter(|(pool, worth)| !worth.is_zero() && graph.node_path(*pool) != "gold");
    Some(Vec::from_iter(priced.map(|(pool, worth)| format!("{} {worth}", graph.node_path(*pool)))).join(", "))
}

#[track_caller]
fn is_fair(model: &str) {
    assert!(prices(model, &[]).is_some(), "{model}");
}

#[track_caller]
fn is_not_cleared(model: &str) {
    assert_eq!(prices(model, &[]), None, "{model}");
}

#[test]
fn a_fair_shop_has_the_least_prices_that_work() {
    assert_eq!(prices(&shop("4"), &[]).unwrap(), "gems 4");
    assert_eq!(prices(&shop("1..5"), &[]).unwrap(), "gems 5");
    assert_eq!(prices(&shop("5").replace("instant ", ""), &[]).unwrap(), "gems 5");
    assert_eq!(prices(&shop("7").replace("gems --> sell", "gems -3-> sell"), &[]).unwrap(), "gems 7/3");
    is_not_cleared(&shop("1..6"));
}

#[test]
fn what_is_ignored_is_free() {
    let work = shop("4") + "user source work  work --> gold";
    assert_eq!((prices(&work, &[]), prices(&work, &["work"])), (None, Some("gems 4".into())));
    let tiring = shop("6") + "pool energy at 4000  energy --> sell";
    assert_eq!((prices(&tiring, &[]).is_some(), prices(&tiring, &["energy"])), (true, None));
}

#[test]
fn income_that_the_player_cannot_change_is_no_obstacle() {
    for meanwhile in [
        "auto source wage  wage -3|7-> gold",
        "auto source wage  wage -carry 0.3-> gold",
        "auto source wage  wage -1..6-> gold  wage -chance(0.1)-> gems",
        "pool age  auto source dawn  dawn --> age  auto action pay every 9 { source -age / 1e12-> gold }",
        "pool lunch at 50  auto drain rot  lunch -0..2-> rot",
        "auto source wage  wage --> gold  end late : now > 1e6 \"\"",
        "start source gift  gift -500-> gold",
    ] {
        is_fair(&(shop("5") + meanwhile));
    }
}

#[test]
fn nor_is_income_that_fills_the_pool_to_its_max() {
    let capped = shop("5").replace("at 10", "at 10 max 1e9");
    for meanwhile in [
        "auto any source wage  wage -3-> gold",
        "auto source wage  wage -carry 0.3-> gold",
        "source wage  wage -3|7-> gold",
        "auto action pay every 9 { any source -5-> gold }",
    ] {
        is_fair(&(capped.clone() + meanwhile));
    }
    // These stall short of the `max`, and spending sets them going again.
    for meanwhile in ["auto source wage  wage -carry 8.5-> gold", "auto action pay { source -9-> gold }"] {
        is_not_cleared(&(capped.clone() + meanwhile));
    }
}

#[test]
fn nor_is_income_that_brings_a_goal_nearer() {
    let waged = shop("5") + "auto source wage  wage -3-> gold\n";
    is_fair(&(waged.clone() + "end rich : gold >= 500 \"\"  end vain : 9 < gems \"\""));
    // Spending puts this end off, so the wage goes on.
    is_not_cleared(&(waged.clone() + "end audit : gold == 22 \"\""));
    let goal = waged + "end rich : gold >= 500 \"\"";
    is_not_cleared(&(goal + "pool got max 1  user action gift { source --> got  source --> gold }"));
}

#[test]
fn large_gains_are_no_obstacle_unless_they_soon_fill_64_bits() {
    let waged = shop("4") + "auto source wage  wage -3-> gold\n";
    is_fair(&(waged.clone() + "user action dump { source -4 * gems-> gold  gems -all-> drain }"));
    let career = "pool level at 1  user action work { source -10 * level-> gold  source --> level }";
    assert!(prices(&(waged.clone() + career), &["work"]).is_some());
    assert_eq!(prices(&(waged + "user action work { source -gold-> gold }"), &["work"]), None);
}

#[test]
fn a_choice_picks_a_ware_together_with_its_price() {
    let model = |bid: &str| {
        format!(
            "table wares = \"wares.csv\"  pool gold at 200  choice ware of wares
             for w in wares {{ pool stock[w]  user action select[w] {{ set ware = w }} }}
             user action buy(n in 1..9) {{ gold -n * ware.ask-> drain  source -n-> stock[ware] }}
             user action sell {{ stock[ware] --> drain  source -{bid}-> gold }}"
        )
    };
    assert_eq!(prices(&model("ware.bid"), &[]).unwrap(), "stock.ore 6, stock.wood 2, stock.sword 80");
    is_not_cleared(&model("ware.bid + 3"));
}

#[test]
fn a_few_deliveries_that_waiting_may_waste_make_no_loop() {
    is_fair(&shop("4").replace("instant ", "").replace("at 10", "at 10 max 1e6"));
    is_fair(
        &shop("4")
            .replace("instant ", "")
            .replace("pool gold", "real pool gold")
            .replace("pool gems", "pool gems max 3"),
    );
    let heroes = |bid: u32| {
        format!(
            "Hero {{ ref purse  pool potions max 5
               user converter buy   purse -5-> buy  buy --> potions
               user converter sell  potions --> sell  sell -{bid}-> purse }}
             pool gold at 20  pool heroes of Hero(gold) at 3"
        )
    };
    is_fair(&heroes(5));
    is_not_cleared(&heroes(6));
}

/// Each of these has an exploit, although no button makes worth.
#[test]
fn what_the_player_can_get_out_of_time_is_an_obstacle() {
    for meanwhile in [
        "auto source interest  interest -gems-> gold",
        "auto drain tax  gold --> tax",
        "auto any source dole  gold .< 5.> dole  dole --> gold",
        "auto source find  auto random gate luck  find --> luck  luck --> gold  luck --> gems",
    ] {
        is_not_cleared(&(shop("5") + meanwhile));
    }
    is_not_cleared(&(shop("5").replace("pool gems", "pool gems max 3") + "auto source mine  mine --> gems"));
}

#[test]
fn saving_what_would_end_with_an_instance_is_an_obstacle() {
    is_not_cleared(
        "Crate { inout pool coins at 5  timer self at 3 }  pool crates of Crate  pool gold
        auto action tide every 4 { new found in crates }
        user action empty(found in crates) { found.coins -5-> gold }",
    );
}

#[test]
fn shops_may_be_actions_with_amounts_and_rising_prices() {
    let model = |bid: &str| {
        format!(
            "pool gold at 1000  pool gems  pool bought
             user action buy(n in 1..99) {{ gold -ceil(n * 15 * 1.15 ^ bought)-> drain  source -n-> gems  source -n-> bought }}
             user action sell(n in 1..99) {{ gems -n-> drain  source -n * {bid} / (1 + bought / 50)-> gold }}
             user action dump {{ sold: gems -all-> drain  source -sold * 3-> gold }}"
        )
    };
    is_fair(&model("14"));
    is_not_cleared(&model("16"));
    is_fair(
        "real pool gold at 9  pool gems  user action buy { gold -0.3-> drain  source --> gems }
             user action sell { gems --> drain  source -0.3-> gold }",
    );
}

#[test]
fn a_cost_that_rounding_would_hide_proves_nothing() {
    let model = |fuel| {
        format!(
            "pool gold  real pool fuel at {fuel}  user action mine {{ fuel -1-> drain  source --> gold }}"
        )
    };
    is_fair(&model("5000"));
    is_not_cleared(&model("1e20"));
}

#[test]
fn instances_have_worth_and_so_have_their_members() {
    let model = |refund: u32| {
        format!(
            "Tower {{ inout pool level at 1 }}  pool towers of Tower  pool gold at 100
             user action build {{ gold -30-> drain  new tower in towers }}
             user action improve(tower in towers) {{ gold -10-> drain  source --> tower.level }}
             user action raze(tower in towers) {{ source -15 + {refund} * tower.level-> gold  remove tower }}"
        )
    };
    assert_eq!(prices(&model(10), &[]).unwrap(), "towers.level 10, towers 15");
    is_not_cleared(&model(11));
}

#[test]
fn triggers_gates_and_machines_keep_worth() {
    is_fair("pool gold at 9  pool gems  user all drain pay  gold -3-> pay  source give  pay .*.> give  give --> gems
             user drain hand  gems --> hand  source cash  hand .*.> cash  cash -3-> gold");
    is_fair(
        &(shop("4") + "user random gate wheel  gold --> wheel  drain house  wheel --> house  wheel --> gold"),
    );
    is_fair(
        &(shop("4")
            + "pool ore  user instant converter dig  gold -3-> dig  dig --> ore
                           auto instant converter cut  ore -2-> cut  cut --> gems"),
    );
}

#[test]
fn a_loop_that_can_never_begin_is_none() {
    is_fair(&(shop("9") + "pool licence  licence .> 0.> sell"));
    is_fair(&(shop("9") + "pool level max 5  user source train  train --> level  level .> 5.> sell"));
    is_fair(&shop("9").replace("at 10", "at 4"));
    let keys =
        "pool red at 1  pool blue  user action swap { red --> blue }  user action back { blue --> red }
                red .> 0 && blue > 0.> sell";
    is_fair(&(shop("9") + keys));
    is_not_cleared(&(shop("9") + &keys.replace("red at 1", "red at 2")));
    let dear = "pool art  user action bid { gold -50-> drain  source --> art }  user action auction { art --> drain  source -80-> gold }";
    is_fair(&(shop("5") + dear));
    is_not_cleared(&(shop("5").replace("at 10", "at 50") + dear));
}

#[test]
fn a_reward_that_runs_out_is_none() {
    let quests = |times: u32| {
        shop("4")
            + &format!(
                "pool done  user action quest {{ require done < {times}  source --> done  source -50-> gold }}"
            )
    };
    is_fair(&quests(999));
    is_not_cleared(&quests(1000));
    is_fair(&quests(1).replace("at 10", "at 10 max 60"));
    is_not_cleared(&quests(2).replace("at 10", "at 10 max 110"));
    is_fair(&(shop("4") + "pool got  user action gift { require !got  set got = 1  source -99-> gold }"));
}

#[test]
fn a_crafting_economy_from_tables_gets_the_right_verdict() {
    for (seed, has_loop) in [(0, false), (1, false), (0, true), (1, true)] {
        let files = crafting::files(seed, 60, has_loop);
        let start = World::new(&compile_with(&files[0].1, &files[1..]), Options::default()).unwrap();
        match settle(&start, &[], RULES).unwrap() {
            Hunt::Found(exploit) if has_loop => {
                let planted = |index| format!("fire craft.recipe{}\n", 119 - index);
                assert!(
                    (0..crafting::PLANTED).all(|index| exploit.trace.to_string().contains(&planted(index)))
                );
            }
            hunt => assert!(!has_loop && matches!(hunt, Hunt::Priced(_))),
        }
    }
}
