//! Finds an exploit without a search: a mix of moves that gains, and a play that unlocks it, affords it and repeats it.
//!
//! All of this may guess, as nothing is reported that the runtime has not played.

mod mix;
mod player;
mod recipe;
mod round;
mod trial;

use std::collections::BTreeSet;

use micromach::tooling::graph::{Id, TableId};
use micromach_explore::{Exploit, Quarry, Rules};
use player::Player;
use recipe::Recipe;

use crate::economy::Economy;
use crate::linear::{Effort, Number};
use crate::prices::Room;
use crate::stock::Stock;

/// How many loops are tried under one guess at the rates.
const MOST_LOOPS: usize = 8;
/// How many stocks are tried, each as the only one that the player changes to get better rates.
const MOST_LEVERS: usize = 6;
/// A stock without a near bound is guessed to be so much higher, at most.
const FURTHEST: i64 = 100;

pub(crate) fn find(
    economy: &Economy<'_>,
    quarry: Quarry<'_>,
    rules: Rules,
    effort: &mut Effort,
) -> Option<Exploit> {
    let (room, mut fuel) = (Room::new(economy), 3_000_000);
    let first = |stock: Stock| economy.first[stock].clone().unwrap_or_default();
    let plain = recipe::all(economy, &first, &mut fuel);
    let is_lever =
        |stock: &Stock| *stock != quarry.pool.index() && economy.survey.table(*stock) == TableId::TOP;
    let levers: BTreeSet<_> = plain.iter().flat_map(|it| &it.rates_read).copied().filter(is_lever).collect();
    let moved = |stock: Stock, by: i64| economy.bounds[stock].nearest(&(first(stock) + Number::from(by)));

    let mut means = plain.clone();
    if !levers.is_empty() {
        means.extend(recipe::all(
            economy,
            &|it| if levers.contains(&it) { moved(it, 1) } else { first(it) },
            &mut fuel,
        ));
    }
    let mut player = Player::new(economy, rules, &means)?;
    let mut hunt = |recipes: Vec<Recipe>| hunt(&mut player, &room, quarry, recipes, effort);
    hunt(plain).or_else(|| {
        let singles = levers.iter().take(MOST_LEVERS).map(|&lever| Some(lever));
        let choices: Vec<_> = singles.chain((levers.len() > 1).then_some(None)).collect();
        let mut tried = BTreeSet::new();
        [1, FURTHEST, -FURTHEST]
            .into_iter()
            .flat_map(|by| choices.iter().map(move |&only| (only, by)))
            .find_map(|(only, by)| {
                let is_pulled = |stock: Stock| only.map_or(levers.contains(&stock), |only| only == stock);
                let amount = |stock: Stock| if is_pulled(stock) { moved(stock, by) } else { first(stock) };
                let pulled: Vec<_> =
                    levers.iter().map(|&it| (it, amount(it))).filter(|(it, to)| *to != first(*it)).collect();
                (!pulled.is_empty() && tried.insert(pulled))
                    .then(|| hunt(recipe::all(economy, &amount, &mut fuel)))?
            })
    })
}

/// Tries the best loops of some recipes, and leaves out a recipe of each that fails.
fn hunt(
    player: &mut Player<'_>,
    room: &Room,
    quarry: Quarry<'_>,
    mut recipes: Vec<Recipe>,
    effort: &mut Effort,
) -> Option<Exploit> {
    let economy = player.economy;
    recipes
        .retain(|recipe| recipe.button.as_ref().is_none_or(|button| !quarry.ignored.contains(&button.node)));
    for _ in 0..MOST_LOOPS {
        player.restart()?;
        let mix = mix::best(economy, room, quarry, &recipes, effort).filter(|mix| !mix.is_empty())?;
        let culprit = match round::arrange(player, room, quarry, &mix) {
            Ok(round) => match player.in_trial(|player| trial::judge(player, room, quarry, round, &mix)) {
                Some(exploit) => return Some(exploit),
                None => shakiest(&mix, quarry.pool.index())?,
            },
            Err(stuck) => stuck,
        };
        let culprit = culprit.mover;
        recipes.retain(|recipe| recipe.mover != culprit);
    }
    None
}

/// The recipe that is most likely why a loop did not go on paying.
fn shakiest<'a>(mix: &[(&'a Recipe, u32)], pool: Stock) -> Option<&'a Recipe> {
    let buttons = mix.iter().map(|(recipe, _)| *recipe).filter(|recipe| recipe.button.is_some());
    buttons.max_by_key(|it| (!it.rates_read.is_empty() || it.draws, it.has_conditions, it.change(pool) > 0.0))
}
