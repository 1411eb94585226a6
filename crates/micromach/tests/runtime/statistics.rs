//! Lots, dice and random gates have the distributions that the language promises. Seeds are fixed.

use std::collections::HashMap;

use micromach::{Node, Options, World};
use micromach_testkit::compile;

const SAMPLES: usize = 12_000;

#[test]
fn rivals_win_equally_often() {
    let model = "auto source s  pool prize  s --> prize
        auto pool a  auto pool b  auto pool c  auto pool d
        prize --> a  prize --> b  prize --> c  prize --> d
        let outcome = b + 2 * c + 3 * d";
    assert_even(&gains(model), 0..4);
}

#[test]
fn rivals_for_room_win_equally_often() {
    let model = "pool slot max 1  auto drain d  slot --> d
        auto push pool a at 1e6  auto push pool b at 1e6  auto push pool c at 1e6
        a --> slot  b --> slot  c --> slot
        let outcome = -b - 2 * c";
    assert_even(&gains(model), 0..3);
}

#[test]
fn the_flows_of_an_any_turn_go_first_equally_often() {
    let model = "auto push pool hub  auto source feed  feed --> hub
        pool a  pool b  pool c  hub --> a  hub --> b  hub --> c
        let outcome = b + 2 * c";
    assert_even(&gains(model), 0..3);
}

#[test]
fn every_order_of_three_rivals_is_as_likely() {
    // The first takes 2, the second 1 and the third nothing.
    let model = "auto source s  pool prize  s -3-> prize
        auto pool a  auto pool b  auto pool c  prize -2-> a  prize -2-> b  prize -2-> c
        let outcome = 10 * a + b";
    assert_even(&gains(model), [1, 2, 10, 12, 20, 21]);
}

#[test]
fn declared_instances_win_equally_often() {
    let model = "Bird(ref pond) { auto pool fed  pond --> fed }
        auto source s  pool pond  s --> pond  Bird a(pond)  Bird b(pond)  Bird c(pond)
        let outcome = b.fed + 2 * c.fed";
    assert_even(&gains(model), 0..3);
}

#[test]
fn spawned_instances_win_equally_often() {
    for (birds, crumbs) in [(5, 1), (200, 1), (200, 70)] {
        let mut world = start(
            &format!(
                "Bird(ref pond) {{ auto pool fed  pond --> fed }}
                auto source s  pool pond at {crumbs}  s -{crumbs}-> pond  pool birds of Bird(pond) at {birds}"
            ),
            3,
        );
        let (steps, mut fed) = (3000, vec![0; birds]);
        (0..steps).for_each(|_| world.step().unwrap());
        world.get_all(Node::from_path("birds.fed"), &mut fed).unwrap();
        // A bird wins at most once in a step, which narrows the spread.
        let share = f64::from(crumbs) / birds as f64;
        let mean = f64::from(steps) * share;
        let spread =
            fed.iter().map(|&wins| (wins as f64 - mean).powi(2)).sum::<f64>() / (mean * (1.0 - share));
        assert_chi_square(spread * (birds - 1) as f64 / birds as f64, birds - 1);
    }
}

#[test]
fn a_spawned_instance_is_as_good_as_a_node() {
    let model = "Bird(ref pond) { auto pool fed  pond --> fed }
        auto source s  pool pond  s --> pond  pool birds of Bird(pond) at 3  auto pool outcome  pond --> outcome";
    assert_distribution(&gains(model), [(0, 3.0), (1, 1.0)]);
}

#[test]
fn the_first_step_is_fair_across_seeds() {
    let program = compile("pool prize at 1  auto pool a  auto pool outcome  prize --> a  prize --> outcome");
    let mut world = World::new(&program, Options::default()).unwrap();
    let first = |seed| {
        world.reset(seed).unwrap();
        next_gain(&mut world)
    };
    assert_even(&(0..SAMPLES as u64).map(first).collect::<Vec<_>>(), 0..2);
}

#[test]
fn dice_are_even() {
    assert_even(&rates("6 dice"), 1..=6);
    assert_even(&rates("3..9"), 3..=9);
    assert_even(&rates("5 + (-1..1)"), 4..=6);
}

#[test]
fn two_dice_in_one_rate_are_independent() {
    assert_even(&rates("4 * (0..3) + (0..3)"), 0..16);
}

#[test]
fn dice_of_two_flows_are_independent() {
    let model = "auto source s  pool a  pool b  s -0..3-> a  s -0..3-> b  let outcome = 4 * a + b";
    assert_even(&gains(model), 0..16);
}

#[test]
fn dice_of_two_instances_are_independent() {
    let model =
        "Die { auto source s  pool pips  s -0..1-> pips }  pool cup of Die at 4  let outcome = sum(cup.pips)";
    assert_distribution(&gains(model), binomial(4, 0.5));
}

#[test]
fn dice_of_two_steps_are_independent() {
    let pairs: Vec<_> = rates("0..3").chunks(2).map(|pair| 4 * pair[0] + pair[1]).collect();
    assert_even(&pairs, 0..16);
}

#[test]
fn each_firing_draws_anew() {
    let mut world = start("user source button  pool outcome  button -6 dice-> outcome", 5);
    let fire = |_| {
        let before = outcome(&world);
        world.fire(Node::from_path("button"), 1).unwrap();
        outcome(&world) - before
    };
    assert_even(&(0..SAMPLES).map(fire).collect::<Vec<_>>(), 1..=6);
}

#[test]
fn roll_sums_its_dice() {
    assert_distribution(&rates("roll(2, 6)"), (2..=12).map(|sum: i64| (sum, (6 - (sum - 7).abs()) as f64)));
}

#[test]
fn chance_has_its_probability() {
    for probability in [0.01, 0.3, 0.95] {
        assert_distribution(&rates(&format!("chance({probability})")), binomial(1, probability));
    }
}

#[test]
fn a_random_gate_follows_its_weights() {
    let model = "auto source s  random gate g  pool a  pool b  pool c  s --> g
        g -0.5-> a  g -1.25-> b  g -3-> c  let outcome = b + 2 * c";
    assert_distribution(&gains(model), [(0, 0.5), (1, 1.25), (2, 3.0)]);
}

#[test]
fn a_random_gate_shares_a_full_outputs_weight() {
    let model = "auto source s  random gate g  pool a  pool full max 0  pool outcome  s -6-> g
        g -1-> a  g -5-> full  g -3-> outcome";
    assert_distribution(&gains(model), binomial(6, 0.75));
}

#[test]
fn a_random_gate_draws_for_each_resource() {
    for (amount, percent) in [(8, 30), (60, 40), (400, 97), (1000, 50)] {
        let others = 100 - percent;
        let model = format!(
            "auto source s  random gate g  pool outcome  drain d
            s -{amount}-> g  g -{percent}%-> outcome  g -{others}%-> d"
        );
        assert_distribution(&gains(&model), binomial(amount, f64::from(percent) / 100.0));
    }
}

#[test]
fn a_random_gate_spreads_a_huge_amount_normally() {
    let model = "auto source s  random gate g  pool outcome  drain d  s -4e14-> g  g --> outcome  g --> d";
    let deviations = |&gain: &i64| (gain - 200_000_000_000_000).div_euclid(10_000_000).clamp(-3, 2);
    let bands = [0.02275, 0.13591, 0.34134, 0.34134, 0.13591, 0.02275];
    assert_distribution(&gains(model).iter().map(deviations).collect::<Vec<_>>(), (-3..=2).zip(bands));
}

#[test]
fn an_edit_elsewhere_leaves_the_dice_alone() {
    let model = "auto source s  pool outcome  s -100 dice-> outcome";
    let edited = format!("auto source first  pool other  first -6 dice-> other  s -6 dice-> other  {model}");
    assert_eq!(gains(model), gains(&edited));
}

#[test]
#[should_panic = "chi-square"]
fn a_loaded_die_is_found_out() {
    assert_even(&rates("if(chance(0.04), 6, 6 dice)"), 1..=6);
}

fn start(model: &str, seed: u64) -> World {
    World::new(&compile(model), Options::default().seed(seed)).unwrap()
}

fn outcome(world: &World) -> i64 {
    world.get(Node::from_path("outcome")).unwrap()
}

fn next_gain(world: &mut World) -> i64 {
    let before = outcome(world);
    world.step().unwrap();
    outcome(world) - before
}

/// By how much `outcome` changes in each step but the first, under `fair`.
fn gains(model: &str) -> Vec<i64> {
    let mut world = start(model, 1);
    world.step().unwrap();
    (0..SAMPLES).map(|_| next_gain(&mut world)).collect()
}

fn rates(rate: &str) -> Vec<i64> {
    gains(&format!("auto source s  pool outcome  s - {rate} -> outcome"))
}

fn binomial(trials: u32, probability: f64) -> impl Iterator<Item = (i64, f64)> {
    let (n, odds) = (f64::from(trials), probability / (1.0 - probability));
    (0..=trials).scan(n * (1.0 - probability).ln(), move |log, k| {
        let weight = log.exp();
        *log += ((n - f64::from(k)) / f64::from(k + 1) * odds).ln();
        Some((k.into(), weight))
    })
}

#[track_caller]
fn assert_even(samples: &[i64], values: impl IntoIterator<Item = i64>) {
    assert_distribution(samples, values.into_iter().map(|value| (value, 1.0)));
}

/// Pearson's test against values and their weights. Rare neighbours are counted together.
#[track_caller]
fn assert_distribution(samples: &[i64], weights: impl IntoIterator<Item = (i64, f64)>) {
    let mut counts = HashMap::<i64, f64>::new();
    samples.iter().for_each(|&sample| *counts.entry(sample).or_default() += 1.0);
    let weights: Vec<_> = weights.into_iter().collect();
    let scale = samples.len() as f64 / weights.iter().map(|&(_, weight)| weight).sum::<f64>();
    let (mut bins, mut to_come) = (vec![(0.0, 0.0)], samples.len() as f64);
    for (value, weight) in weights {
        let (seen, expected) = bins.last_mut().unwrap();
        *seen += counts.remove(&value).unwrap_or(0.0);
        *expected += weight * scale;
        to_come -= weight * scale;
        if *expected >= 20.0 && to_come >= 20.0 {
            bins.push((0.0, 0.0));
        }
    }
    assert!(counts.is_empty(), "impossible values, with their counts: {counts:?}");
    let statistic = bins.iter().map(|(seen, expected)| (seen - expected).powi(2) / expected).sum();
    assert_chi_square(statistic, bins.len() - 1);
}

/// Fails once in 30,000 by bad luck, by Wilson and Hilferty's approximation.
#[track_caller]
fn assert_chi_square(statistic: f64, freedom: usize) {
    let variance = 2.0 / (9.0 * freedom as f64);
    let limit = freedom as f64 * (1.0 - variance + 4.0 * variance.sqrt()).powi(3);
    assert!(
        statistic < limit,
        "chi-square is {statistic:.1} with {freedom} degrees of freedom, over {limit:.1}"
    );
}
