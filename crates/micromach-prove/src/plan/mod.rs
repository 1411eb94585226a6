//! Finds an exploit without a search: a mix of moves that gains, and a play that unlocks it, affords it and repeats it.
//!
//! All of this may guess, as nothing is reported that the runtime has not played.

mod mix;
mod player;
mod recipe;
mod round;
mod trial;

use std::collections::{BTreeMap, BTreeSet};

use micromach::tooling::graph::{Id, NodeId, TableId};
use micromach_explore::{Exploit, Quarry, Rules};
use player::Player;
use recipe::Recipe;

use crate::economy::Economy;
use crate::linear::{Effort, Number};
use crate::prices::Room;
use crate::stock::Stock;

/// How many mixes are looked for under one guess at the rates.
const MOST_MIXES: usize = 24;
/// How much reading the recipes may take.
const FUEL: u64 = 3_000_000;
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
    let (room, mut fuel) = (Room::new(economy), FUEL);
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
    let mut hunt = |recipes: Vec<Recipe>| {
        let all = usable(&room, quarry, &recipes);
        // A loop of buttons alone is the plainest, and the likeliest to pay.
        let buttons: Vec<_> = all.iter().copied().filter(|it| it.button.is_some()).collect();
        let mut failed = BTreeMap::new();
        let mut hunt = |recipes| hunt(&mut player, &room, quarry, recipes, &mut failed, effort);
        hunt(&buttons).or_else(|| (all.len() > buttons.len()).then(|| hunt(&all))?)
    };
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

/// The nodes of a mix that gains at the first state's rates, whether or not it can be played.
pub(crate) fn on_paper(economy: &Economy<'_>, quarry: Quarry<'_>) -> Vec<NodeId> {
    let (first, mut fuel) = (|stock: Stock| economy.first[stock].clone().unwrap_or_default(), FUEL);
    let recipes = recipe::all(economy, &first, &mut fuel);
    let usable = usable(&Room::new(economy), quarry, &recipes);
    let mix = mix::ingredients(economy, quarry, &usable, &mut Effort::default()).unwrap_or_default();
    mix.iter().map(|recipe| economy.node_of(economy.movers[recipe.mover].agent)).collect()
}

/// The recipes that a loop can have. Waiting has plain income too, so that makes no loop.
fn usable<'a>(room: &Room, quarry: Quarry<'_>, recipes: &'a [Recipe]) -> Vec<&'a Recipe> {
    let is_usable = |it: &&Recipe| match &it.button {
        Some(button) => !quarry.ignored.contains(&button.node),
        None => it.changes.iter().any(|(&stock, &change)| {
            change < 0.0 || (it.stops_when_full(room, stock) && stock != quarry.pool.index())
        }),
    };
    recipes.iter().filter(is_usable).collect()
}

/// Tries the best loop of some recipes. If that fails, it tries without each of its movers, the likeliest culprit first.
///
/// `failed` has the movers of each loop that has failed, with its culprit.
fn hunt(
    player: &mut Player<'_>,
    room: &Room,
    quarry: Quarry<'_>,
    recipes: &[&Recipe],
    failed: &mut BTreeMap<BTreeSet<usize>, Option<usize>>,
    effort: &mut Effort,
) -> Option<Exploit> {
    let (economy, mut pending, mut seen) = (player.economy, vec![BTreeSet::new()], BTreeSet::new());
    for _ in 0..MOST_MIXES {
        let left_out = pending.pop()?;
        let rest: Vec<_> = recipes.iter().copied().filter(|it| !left_out.contains(&it.mover)).collect();
        let Some(used) = mix::ingredients(economy, quarry, &rest, effort) else { continue };
        let movers: BTreeSet<_> = used.iter().map(|recipe| recipe.mover).collect();
        if !failed.contains_key(&movers) {
            player.restart()?;
            match attempt(player, room, quarry, &used, effort) {
                Ok(exploit) => return Some(exploit),
                Err(culprit) => failed.insert(movers.clone(), culprit.map(|recipe| recipe.mover)),
            };
        }
        let culprit = failed[&movers];
        for mover in movers.into_iter().filter(|&it| Some(it) != culprit).chain(culprit) {
            let more: BTreeSet<_> = left_out.iter().copied().chain([mover]).collect();
            pending.extend(seen.insert(more.clone()).then_some(more));
        }
    }
    None
}

/// Plays a loop of some recipes. If it is no exploit, gives the recipe to blame, where there is one.
fn attempt<'a>(
    player: &mut Player<'_>,
    room: &Room,
    quarry: Quarry<'_>,
    recipes: &[&'a Recipe],
    effort: &mut Effort,
) -> Result<Exploit, Option<&'a Recipe>> {
    let mix = mix::in_whole_numbers(player.economy, room, quarry, recipes, effort).ok_or(None)?;
    let round = round::arrange(player, room, quarry, &mix)?;
    let exploit = player.in_trial(|player| trial::judge(player, room, quarry, round, &mix));
    exploit.ok_or_else(|| shakiest(&mix, quarry.pool.index()))
}

/// The recipe that is most likely why a loop did not go on paying.
fn shakiest<'a>(mix: &[(&'a Recipe, u32)], pool: Stock) -> Option<&'a Recipe> {
    let buttons = mix.iter().map(|(recipe, _)| *recipe).filter(|recipe| recipe.button.is_some());
    buttons.max_by_key(|it| (!it.rates_read.is_empty() || it.draws, it.has_conditions, it.change(pool) > 0.0))
}
