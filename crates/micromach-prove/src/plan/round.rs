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

type Mix<'a> = [(&'a Recipe, u32)];

/// Leaves the player where the loop begins, and gives one round. Otherwise gives a recipe that could not be used.
pub(super) fn arrange<'a>(
    player: &mut Player<'_>,
    room: &Room,
    quarry: Quarry<'_>,
    mix: &Mix<'a>,
) -> Result<Vec<Action>, &'a Recipe> {
    let (order, mut culprit) = (in_order(mix, quarry.pool.index()), mix[0].0);
    for _ in 0..MOST_ERRANDS {
        let (before, start) = (player.checkpoint().ok_or(culprit)?, player.play.len());
        let outcome = play(player, room, quarry.pool.index(), &order);
        let round = player.play[start..].to_vec();
        let errands: Vec<_> = outcome
            .as_ref()
            .err()
            .into_iter()
            .flatten()
            .map(|&recipe| {
                let lacks = player.lacks(recipe).into_iter().map(|goal| (goal, player.shortfall(goal)));
                (recipe, Vec::from_iter(lacks))
            })
            .collect();
        player.go_back(&before).ok_or(culprit)?;
        let Some((stuck, _)) = errands.first() else { return Ok(round) };
        culprit = stuck;
        let is_helped = errands.iter().filter(|(_, lacks)| !lacks.is_empty()).any(|(_, lacks)| {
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
) -> Result<(), Vec<&'a Recipe>> {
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
        for (recipe, times) in &mut left {
            while *times > 0 && player.lacks(recipe).is_empty() && player.press(recipe).is_some() {
                *times -= 1;
            }
        }
        left.retain(|(_, times)| *times > 0);
        if player.play.len() == moves && wait(player).is_none() {
            return Err(left.into_iter().map(|(recipe, _)| recipe).collect());
        }
    }
    while goals.values().any(|&goal| player.shortfall(goal) > 0.0) {
        wait(player).ok_or_else(|| Vec::from_iter(automatic.iter().map(|(recipe, _)| *recipe)))?;
    }
    Ok(())
}
