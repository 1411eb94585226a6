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

/// Each recipe of the mix, with how often a round has it.
pub(super) fn best<'a>(
    economy: &Economy<'_>,
    room: &Room,
    quarry: Quarry<'_>,
    recipes: &'a [Recipe],
    effort: &mut Effort,
) -> Option<Vec<(&'a Recipe, u32)>> {
    // Waiting has plain income too, so it makes no loop.
    let is_income = |it: &Recipe| {
        it.button.is_none()
            && it.changes.iter().all(|(&stock, &change)| {
                change > 0.0 && (!it.stops_when_full(room, stock) || stock == quarry.pool.index())
            })
    };
    let usable: Vec<_> = recipes.iter().filter(|recipe| !is_income(recipe)).collect();

    let rough =
        solve(economy, quarry, &usable, effort, |problem, cost| problem.add_var(cost, (0.0, f64::INFINITY)))?;
    let used: Vec<_> =
        usable.into_iter().zip(rough).filter(|(_, times)| *times > 1e-12).map(|(recipe, _)| recipe).collect();
    let whole = solve(economy, quarry, &used, effort, |problem, cost| {
        problem.add_integer_var(cost, (0.0, MOST_TIMES))
    })?;
    Some(
        used.into_iter()
            .zip(whole)
            .map(|(recipe, times)| (recipe, times.round() as u32))
            .filter(|it| it.1 > 0)
            .collect(),
    )
}

fn solve(
    economy: &Economy<'_>,
    quarry: Quarry<'_>,
    recipes: &[&Recipe],
    effort: &mut Effort,
    unknown: impl Fn(&mut Problem, f64) -> Variable,
) -> Option<Vec<f64>> {
    let (mut problem, mut rows, pool) = (
        Problem::new(OptimizationDirection::Minimize),
        BTreeMap::<Stock, Vec<_>>::new(),
        quarry.pool.index(),
    );
    let times: Vec<_> = recipes.iter().map(|_| unknown(&mut problem, 1.0)).collect();
    for (recipe, &times) in recipes.iter().zip(&times) {
        recipe
            .changes
            .iter()
            .for_each(|(&stock, &change)| rows.entry(stock).or_default().push((times, change)));
    }
    let gain = if economy.survey.is_real(pool) { REAL_GAIN } else { 1.0 };
    problem.add_constraint(rows.remove(&pool)?, ComparisonOp::Ge, gain);
    for (stock, row) in rows {
        let (node, [low, high]) = (economy.survey.node(stock), economy.total_range(stock).to_f64());
        // What has a near bound cannot rise in every round.
        let is_narrow = high - low < f64::from(ENOUGH_ROUNDS);
        if economy.graph().nodes[node].kind != Kind::Choice && !quarry.ignored.contains(&node) {
            problem.add_constraint(row, if is_narrow { ComparisonOp::Eq } else { ComparisonOp::Ge }, 0.0);
        }
    }
    let solution = effort.solve(&problem, recipes.len())?;
    Some(times.iter().map(|&times| solution.var_value(times)).collect())
}
