//! Assertions that follow from bounds and invariants.

use micromach_prove::Prover;

use crate::{shop, world};

/// The reasons for a claim, if it is proved.
fn reasons(model: &str, claim: &str) -> Option<String> {
    let start = world(&format!("{model}\nassert claim : {claim} \"\""));
    Some(Prover::new(&start).unwrap().assertions().pop()?.reasons.join(", "))
}

/// The first claim is proved, and the second, which is false in some play, is not.
#[track_caller]
fn only_first(model: &str, holds: &str, fails: &str) {
    assert!(reasons(model, holds).is_some(), "{holds}");
    assert_eq!(reasons(model, fails), None, "{fails}");
}

#[test]
fn a_proof_names_its_invariant() {
    let model = shop("4") + "pool earned  user source work  work --> gold  work --> earned";
    let claim = "gold + 5 * gems <= 10 + earned";
    assert_eq!(reasons(&model, claim).unwrap(), claim);
    assert_eq!(reasons(&model, "gold <= 10 + earned").unwrap(), "gold + 4 * gems <= 10 + earned");
    assert_eq!(reasons(&model, "gold >= 0").unwrap(), "gold >= 0");
    assert_eq!(reasons(&shop("5"), "gold + 5 * gems == 10").unwrap(), "gold + 5 * gems == 10");
    assert_eq!(reasons(&model, "gold + 6 * gems <= 10 + earned"), None);
}

#[test]
fn claims_may_be_joined() {
    only_first(&shop("4"), "gold <= 10 && gems <= 2 && !(gold < 0)", "gold <= 10 && gems <= 1");
    only_first(&shop("4"), "gems == 0 || gold <= 5", "gems == 0 || gold <= 4");
    only_first(&shop("5"), "if(gems > 1, gold == 0, gold >= 5)", "if(gems > 0, gold == 0, gold >= 5)");
    only_first(&shop("4"), "gold != 11", "gold != 9");
}

#[test]
fn a_condition_bounds_what_it_guards() {
    let rest = "pool energy  auto source rest  energy .< 60.> rest  rest -5-> energy  user drain use  energy --> use";
    only_first(rest, "energy <= 64", "energy <= 63");
    only_first(
        &format!("{rest}  user source nap  energy .< 60.> nap  nap -5-> energy"),
        "energy >= 0",
        "energy <= 64",
    );
    let pity = "pool pity  user action wish { source --> pity  if pity == 70 { reset pity } }";
    only_first(pity, "pity < 70", "pity < 69");
    let bag = "pool ore  pool wood  user action dig { require ore + wood < 30  source --> ore }
               user action chop(n in 1..9) { source -n-> wood  require ore + wood <= 30 }";
    only_first(bag, "ore + wood <= 30", "ore + wood <= 29");
}

#[test]
fn what_is_on_its_way_counts() {
    let plain = shop("4").replace("instant ", "");
    only_first(&plain, "gold <= 10", "gold + 5 * gems >= 8");
    let post = "pool a at 9  delay post by 3  pool b  user pool box  a --> box  box -1|2-> post  post --> b";
    only_first(post, "a + box + post + b == 9", "a + box + b == 9");
    let split = "pool a at 9  auto random gate g  pool b  pool c  a --> g  g --> b  g --> c";
    only_first(split, "b + c <= 9", "b <= 8");
    let chain = "pool gold at 9  pool gems  user all drain pay  gold -3-> pay  source give  pay .*.> give  give --> gems";
    only_first(chain, "gems <= 3", "gems <= 2");
    only_first("pool gold  start source gift  gift -7-> gold", "gold <= 7", "gold <= 6");
}

#[test]
fn members_are_summed_over_instances() {
    let chests = "Chest { inout pool ore at 20  assert own : ore <= 60 \"\" }  pool chests of Chest at 3
        user action give(giver in chests, taker in chests, n in 1..1e9) { giver.ore -n-> taker.ore }";
    assert_eq!(Prover::new(&world(chests)).unwrap().assertions()[0].path, "chests.own");
    let chests = &chests.replace("assert own : ore <= 60 \"\"", "");
    only_first(chests, "sum(chests.ore) == 60", "greatest(chests.ore) < 60");
    only_first(chests, "greatest(chests.ore) <= 60", "least(chests.ore) > 0");
    let bought =
        format!("{chests}  pool gold at 90  user action order {{ gold -30-> drain  new chest in chests }}");
    only_first(&bought, "sum(chests.ore) <= 120", "sum(chests.ore) < 120");
    let lost = format!("{chests}  user action burn(chest in chests) {{ remove chest }}");
    only_first(&lost, "sum(chests.ore) <= 60", "sum(chests.ore) == 20 * chests");
    let creeps = "Creep { inout pool self at 3  auto drain ache  self --> ache }  pool creeps of Creep at 2";
    only_first(creeps, "creeps <= 2", "creeps == 2");
}

#[test]
fn each_instance_may_keep_an_invariant_of_its_own() {
    let proof = |claim: &str, more: &str| {
        let start = world(&format!(
            "Hero {{ inout pool packed at 5  inout pool worn  inout pool hp at 5 max top  inout pool top at 5
               user action wear {{ packed --> worn }}  user instant converter pack  worn --> pack  pack --> packed
               auto any source heal  heal -3-> hp  user action train {{ source --> top }}
               assert own : {claim} \"\" }}
             pool heroes of Hero  user source hire  hire --> heroes  {more}"
        ));
        Some(Prover::new(&start).unwrap().assertions().pop()?.reasons.remove(0))
    };
    let kit = "packed + worn == 5";
    assert_eq!(proof(kit, "").unwrap(), "heroes.packed + heroes.worn == 5 in each instance");
    assert_eq!(proof("hp <= top", "").unwrap(), "heroes.hp <= heroes.top in each instance");
    for (claim, more) in [
        ("packed + worn <= 4", ""),
        (kit, "user action lend(a in heroes, b in heroes) { a.packed --> b.packed }"),
        (kit, "user action lend(a in heroes) { for b in heroes { a.packed --> b.packed } }"),
        (kit, "user action strip(a in heroes) { reset a.worn }"),
        (kit, "user source gift  gift --> heroes.worn"),
        ("hp <= top", "user action curse(a in heroes) { a.top --> drain }"),
    ] {
        assert_eq!(proof(claim, more), None, "{claim} {more}");
    }
}

#[test]
fn a_bound_that_grows_often_stops_at_the_max() {
    let model = "pool rank max 30  for i in 1..30 { user action promote[i] { set rank = i } }";
    only_first(model, "rank <= 30", "rank <= 29");
}

#[test]
fn a_max_that_never_falls_is_a_bound() {
    let model = "pool level at 1  pool hp at 10 max (10 * level)  user source train  train --> level
                 auto any source heal  heal -3-> hp  user action drink { any source -7-> hp }";
    only_first(model, "hp <= 10 * level", "hp < 10 * level || level == 1");
    only_first(&format!("{model}  user drain curse  level --> curse"), "hp >= 0", "hp <= 10 * level");
}

#[test]
fn flows_with_one_rate_are_cut_alike() {
    let model =
        "pool gold  pool earned  pool mines  user source dig  dig --> mines  let income = 2 * 1.1 ^ mines
                 auto source pay  pay -income-> gold  pay -income-> earned";
    only_first(model, "gold == earned", "gold < earned");
    only_first(&model.replace("-income-> gold", "-carry income-> gold"), "gold >= 0", "gold <= earned");
}

#[test]
fn instances_choose_apart() {
    let model = "table wares = \"wares.csv\"  for w in wares { pool stock[w] }
        Stall { inout choice ware of wares }  pool stalls of Stall at 2
        user action select(stall in stalls) { set stall.ware = \"wood\" }
        user action open(stall in stalls) { require sum(index(stalls.ware)) == 1  source --> stock[stall.ware] }";
    only_first(model, "stock.sword == 0", "stock.ore + stock.wood == 0");
}

#[test]
fn a_family_is_summed() {
    let model = "for i in 1..300 { pool bin[i] at 1 }
                 for i in 2..300 { user action pass[i] { any bin[i - 1] -all-> bin[i] } }";
    only_first(model, "sum(i in 1..300 : bin[i]) == 300", "sum(i in 2..300 : bin[i]) < 300");
}

#[test]
fn the_limits_of_numbers_are_minded() {
    only_first(
        "pool a at 1 add a_bonus  let a_bonus = b  pool b max 3  auto any source s  s --> b",
        "a <= 4",
        "a <= 3",
    );
    only_first("pool a at 1  user source s  s -a-> a", "a >= 1", "a <= 1e18");
    only_first("pool a at 1  user drain d  a --> d", "6 / a <= 6", "6 / a == 6");
    only_first("pool n  auto source s  s -1e15-> n", "1.15 ^ n >= 0", "1.15 ^ n >= 1");
    only_first(
        "real pool a at 1e20  real pool b  auto drain d  auto push pool c  a -0.5-> b",
        "a >= 0",
        "a < 1e20",
    );
    only_first("real pool a at 1e20  auto real pool b  a -1e5-> b", "b >= 0", "b <= 0");
    only_first("pool a at 1 min 5  user drain d  a --> d", "a >= 1", "a >= 5");
}

#[test]
fn an_action_reads_what_it_has_just_written() {
    let model = "real pool heat  pool steam max 1  user action boil { source -2-> heat  require heat > 1  source --> steam }";
    only_first(model, "steam <= 1", "steam == 0");
}

#[test]
fn assertions_that_share_a_name_are_proved_together() {
    let start = world(
        &(shop("4") + "assert a : gold <= 10 \"\"  assert a : gems < 2 \"\"  assert b : gems < 3 \"\""),
    );
    let proofs = Prover::new(&start).unwrap().assertions();
    assert_eq!(Vec::from_iter(proofs.iter().map(|proof| &proof.path)), ["b"]);
}

#[test]
fn a_move_that_an_invariant_rules_out_does_not_count() {
    let model =
        shop("5") + "pool prize  user action win { require gold >= 10 && gems >= 1  source --> prize }";
    assert!(reasons(&model, "prize == 0").is_some());
    assert_eq!(reasons(&model.replace("gold >= 10", "gold >= 5"), "prize == 0"), None);
}

#[test]
fn deep_and_branching_models_take_bounded_work() {
    let lets: String = (1..200).map(|i| format!("let l{i} = l{0} * l{0} + l{0}\n", i - 1)).collect();
    only_first(&format!("pool a  auto source s  s --> a  let l0 = a\n{lets}"), "a >= 0", "l199 < 5");
    let branches = "pool gold at 99  for i in 1..200 { pool bin[i] }
        user action deal { for i in 1..200 { if chance(0.5) { any gold --> bin[i] } } }";
    only_first(branches, "gold + sum(i in 1..200 : bin[i]) == 99", "bin[200] == 0");
}
