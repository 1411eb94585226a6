//! The mix of recipes that raises a pool with the fewest moves, and lowers no other.

use std::collections::BTreeMap;

use microlp::{ComparisonOp, OptimizationDirection, Problem, Variable};
use micromach::tooling::graph::{Id, Kind};
use micromach_explore::{ENOUGH_ROUNDS, Quarry};

use super::recipe::Recipe;
use crate::economy::Economy;
use crate::linear::Effort;
use crate::prices::Room;
use crate::stock::Stock;

/// The most times that a round has one recipe.
const MOST_TIMES: f64 = 5_000.0;

/// What a real pool is to gain at least.
const REAL_GAIN: f64 = 1e-3;
/// A stock with more room than this does not fill up with what rounds leave over.
const WIDEST_BOUNDS: f64 = 1e7;

/// The recipes of the best mix, if they could be used by fractions.
pub(super) fn ingredients<'a>(
    economy: &Economy<'_>,
    quarry: Quarry<'_>,
    recipes: &[&'a Recipe],
    effort: &mut Effort,
) -> Option<Vec<&'a Recipe>> {
    let unknown = |problem: &mut Problem| problem.add_var(1.0, (0.0, f64::INFINITY));
    // What has a near bound cannot rise in every round.
    let surplus = |stock| if room_for_each_round(economy, stock) < 1.0 { 0.0 } else { f64::INFINITY };
    let times = solve(economy, quarry, recipes, effort, unknown, surplus)?;
    Some(recipes.iter().zip(times).filter(|(_, times)| *times > 1e-12).map(|(recipe, _)| *recipe).collect())
}

/// Each recipe of a mix, with how often a round has it.
pub(super) fn in_whole_numbers<'a>(
    economy: &Economy<'_>,
    room: &Room,
    quarry: Quarry<'_>,
    recipes: &[&'a Recipe],
    effort: &mut Effort,
) -> Option<Vec<(&'a Recipe, u32)>> {
    let mut attempt = |leaves_nothing: bool| {
        let unknown = |problem: &mut Problem| problem.add_integer_var(1.0, (0.0, MOST_TIMES));
        let surplus = |stock| match recipes.iter().any(|it| it.change(stock) < 0.0) {
            true if leaves_nothing => 0.0,
            // Half of its room is kept for what a round holds on its way.
            true => (room_for_each_round(economy, stock) / 2.0).floor(),
            false => room_for_each_round(economy, stock),
        };
        solve(economy, quarry, recipes, effort, unknown, surplus)
    };
    // A loop that a full pool or an `end` cuts short counts only if each round is back where it began.
    let may_be_cut_short = !room.is_ample(quarry.pool.index()) || !economy.graph().ends.is_empty();
    let times = may_be_cut_short.then(|| attempt(true)).flatten().or_else(|| attempt(false))?;
    let mix = recipes.iter().zip(times).map(|(recipe, times)| (*recipe, times.round() as u32));
    Some(mix.filter(|(_, times)| *times > 0).collect::<Vec<_>>()).filter(|mix| !mix.is_empty())
}

/// How much a round may add to a stock, if there is to be room for enough rounds.
fn room_for_each_round(economy: &Economy<'_>, stock: Stock) -> f64 {
    let [low, high] = economy.total_range(stock).to_f64();
    if high - low > WIDEST_BOUNDS { f64::INFINITY } else { ((high - low) / f64::from(ENOUGH_ROUNDS)).floor() }
}

/// `surplus` gives the most that a round may add to a stock.
fn solve(
    economy: &Economy<'_>,
    quarry: Quarry<'_>,
    recipes: &[&Recipe],
    effort: &mut Effort,
    unknown: impl Fn(&mut Problem) -> Variable,
    surplus: impl Fn(Stock) -> f64,
) -> Option<Vec<f64>> {
    let (mut problem, mut rows, pool) = (
        Problem::new(OptimizationDirection::Minimize),
        BTreeMap::<Stock, Vec<_>>::new(),
        quarry.pool.index(),
    );
    let times: Vec<_> = recipes.iter().map(|_| unknown(&mut problem)).collect();
    for (recipe, &times) in recipes.iter().zip(&times) {
        recipe
            .changes
            .iter()
            .for_each(|(&stock, &change)| rows.entry(stock).or_default().push((times, change)));
    }
    let gain = if economy.survey.is_real(pool) { REAL_GAIN } else { 1.0 };
    problem.add_constraint(rows.remove(&pool)?, ComparisonOp::Ge, gain);
    for (stock, row) in rows {
        let (node, most) = (economy.survey.node(stock), surplus(stock));
        if economy.graph().nodes[node].kind == Kind::Choice || quarry.ignored.contains(&node) {
            continue;
        } else if most > 0.0 && most.is_finite() {
            problem.add_constraint(row.clone(), ComparisonOp::Le, most);
        }
        problem.add_constraint(row, if most > 0.0 { ComparisonOp::Ge } else { ComparisonOp::Eq }, 0.0);
    }
    let solution = effort.solve(&problem, recipes.len())?;
    Some(times.iter().map(|&times| solution.var_value(times)).collect())
}
