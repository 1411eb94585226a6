//! Puts a mix in an order that can be played, and gets what it takes to begin.

use std::collections::{BTreeMap, BTreeSet};

use micromach::tooling::graph::Id;
use micromach_explore::{Action, Quarry};

use super::player::{Goal, PATIENCE, Player};
use super::recipe::Recipe;
use crate::prices::Room;
use crate::stock::Stock;

/// How often a round may get stuck, and the player go back for what it lacked.
const MOST_ERRANDS: usize = 40;
/// A store that takes more deliveries than this to fill is not waited for.
const MOST_DELIVERIES: f64 = 1_000.0;

type Mix<'a> = [(&'a Recipe, u32)];

/// In what order a round uses its recipes.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Manner {
    /// Each as often as it can in a row, which reads best.
    InBatches,
    /// Each only when a later one needs it, which takes the least capital and room.
    OnDemand,
}

/// Leaves the player where the loop begins, and gives one round. Otherwise gives a recipe that could not be used.
pub(super) fn arrange<'a>(
    player: &mut Player<'_>,
    room: &Room,
    quarry: Quarry<'_>,
    mix: &Mix<'a>,
) -> Result<Vec<Action>, &'a Recipe> {
    let (pool, mut culprit) = (quarry.pool.index(), mix[0].0);
    let order = in_order(mix, pool);
    let_stores_fill(player, room, pool, mix);
    for _ in 0..MOST_ERRANDS {
        let (before, start) = (player.checkpoint().ok_or(culprit)?, player.play.len());
        let mut errands = Vec::new();
        for manner in [Manner::InBatches, Manner::OnDemand] {
            let outcome = play(player, room, pool, &order, manner);
            let round = player.play[start..].to_vec();
            for &(recipe, times) in outcome.as_ref().err().into_iter().flatten() {
                // A batch lacks what all its remaining uses take.
                let further = if manner == Manner::InBatches { f64::from(times - 1) } else { 0.0 };
                let lacks = player.lacks(recipe).into_iter().map(|goal| {
                    let taken = if goal.sign > 0.0 { (-recipe.change(goal.stock)).max(0.0) } else { 0.0 };
                    (goal, player.shortfall(goal) + further * taken)
                });
                errands.push(Vec::from_iter(lacks));
            }
            player.go_back(&before).ok_or(culprit)?;
            let Err(stuck) = outcome else { return Ok(round) };
            culprit = stuck[0].0;
        }
        let is_helped = errands.iter().filter(|lacks| !lacks.is_empty()).any(|lacks| {
            let more = |&(goal, short): &(Goal, f64)| Goal {
                amount: player.amount(goal.stock) + goal.sign * short,
                ..goal
            };
            let goals: Vec<_> = lacks.iter().map(more).collect();
            // Getting one thing may use up another, which the next attempt then asks for.
            let is_done = goals.into_iter().all(|goal| player.reach(goal).is_some());
            if !is_done {
                player.go_back(&before);
            }
            is_done
        });
        if !is_helped {
            break;
        }
    }
    Err(culprit)
}

/// Income that a loop lives on is a gain over waiting only once waiting has no room for it.
fn let_stores_fill(player: &mut Player<'_>, room: &Room, pool: Stock, mix: &Mix<'_>) {
    let is_income = |it: &Recipe| it.button.is_none() && it.changes.values().all(|&change| change > 0.0);
    for (recipe, _) in mix.iter().filter(|(recipe, _)| is_income(recipe)) {
        for (&stock, change) in recipe.changes.iter().filter(|(stock, _)| **stock != pool) {
            let full = Goal { stock, sign: 1.0, amount: player.economy.total_range(stock).to_f64()[1] };
            if recipe.stops_when_full(room, stock) && player.shortfall(full) <= change * MOST_DELIVERIES {
                // Whole deliveries may leave some room, so as near as it gets will do.
                player.reach(full);
            }
        }
    }
}

/// Each recipe comes after those that make what it uses, as far as the loop allows.
fn in_order<'a>(mix: &Mix<'a>, pool: Stock) -> Vec<(&'a Recipe, u32)> {
    let (mut left, mut order) = (mix.to_vec(), Vec::new());
    while !left.is_empty() {
        let to_come: BTreeSet<_> =
            left.iter().flat_map(|(it, _)| &it.changes).filter(|it| *it.1 > 0.0).map(|it| *it.0).collect();
        let waits_for = |it: &Recipe| {
            it.changes
                .iter()
                .filter(|&(stock, change)| *change < 0.0 && *stock != pool && to_come.contains(stock))
                .count()
        };
        let next = (0..left.len()).min_by_key(|&index| waits_for(left[index].0)).unwrap_or(0);
        order.push(left.remove(next));
    }
    order
}

/// Plays one round, or gives the recipes that are left when none can be used.
fn play<'a>(
    player: &mut Player<'_>,
    room: &Room,
    pool: Stock,
    order: &Mix<'a>,
    manner: Manner,
) -> Result<(), Vec<(&'a Recipe, u32)>> {
    let (mut left, automatic): (Vec<_>, Vec<_>) =
        order.iter().copied().partition(|(it, _)| it.button.is_some());
    // The round is over once what works by itself has used up what it was given, and has made good what was taken.
    let mut goals = BTreeMap::new();
    for (recipe, (&stock, change)) in
        automatic.iter().flat_map(|(it, _)| it.changes.iter().map(move |change| (it, change)))
    {
        if stock != pool && (*change < 0.0 || recipe.stops_when_full(room, stock)) {
            let goal = Goal { stock, sign: change.signum(), amount: player.amount(stock) };
            goals.insert((stock, *change < 0.0), goal);
        }
    }
    let mut patience = if automatic.is_empty() { 0 } else { PATIENCE };
    let mut wait = |player: &mut Player<'_>| {
        patience = patience.checked_sub(1)?;
        player.make(&Action::WAIT)
    };
    while !left.is_empty() {
        let moves = player.play.len();
        for turn in 0..left.len() {
            let index = if manner == Manner::InBatches { turn } else { left.len() - 1 - turn };
            while left[index].1 > 0 && use_once(player, &mut left, index, manner, &mut Vec::new()).is_some() {
            }
        }
        left.retain(|(_, times)| *times > 0);
        if player.play.len() == moves && wait(player).is_none() {
            return Err(left);
        }
    }
    while goals.values().any(|&goal| player.shortfall(goal) > 0.0) {
        wait(player).ok_or_else(|| automatic.clone())?;
    }
    Ok(())
}

/// Uses one of the recipes that are left. On demand, it first uses those that make what it lacks, but for those
/// that are `under_way`.
fn use_once(
    player: &mut Player<'_>,
    left: &mut Mix<'_>,
    index: usize,
    manner: Manner,
    under_way: &mut Vec<usize>,
) -> Option<()> {
    under_way.push(index);
    while let Some(goal) = player.lacks(left[index].0).first() {
        let helps = |&it: &usize| {
            left[it].1 > 0 && left[it].0.change(goal.stock) * goal.sign > 0.0 && !under_way.contains(&it)
        };
        let maker = (0..left.len()).find(helps).filter(|_| manner == Manner::OnDemand)?;
        use_once(player, left, maker, manner, under_way)?;
    }
    under_way.pop();
    player.press(left[index].0)?;
    left[index].1 -= 1;
    Some(())
}
