//! Whether a game can take a path of the graph. In a game a refused action draws the same again, and in the graph anew.

use std::collections::BTreeMap;
use std::sync::Arc;

use micromach::World;
use micromach::tooling::model::Compiled;
use micromach::tooling::reading::{self, Row, State};
use micromach::tooling::reference::Site;
use micromach::tooling::storage;

use crate::step::{Draw, Flow, Outcome, Setting, Stepper};
use crate::{Action, Limit};

/// Of the ways in which the dice may lie after some transition, only so many are followed.
const MOST_WAYS: usize = 256;

/// The draws that will come again.
type Fixed = BTreeMap<Site, Draw>;

/// Whether the actions can lead from `start` through the packed states with one value for each draw. It errs only
/// towards false: where a die changes between two throws, or the dice may lie in too many ways.
pub(super) fn is_playable(
    setting: &Arc<Setting>,
    start: &World,
    path: &[(Action, Vec<u64>)],
) -> Result<bool, Limit> {
    let (mut stepper, mut words) = (Stepper::new(setting, start)?, Vec::new());
    stepper.forget_activations();
    stepper.log_draws();
    let mut ways = BTreeMap::from([(Fixed::new(), storage::copy_of_state(stepper.world()?))]);
    for (action, target) in path {
        for (fixed, before) in std::mem::take(&mut ways) {
            let before = before?;
            stepper.go_to(&before)?;
            let mut visit = |Outcome { world, draws, .. }: Outcome<'_, ()>| {
                setting.packer.pack(reading::state(world), &mut words);
                if words == *target
                    && let Some(mut fixed) = with_draws(&fixed, draws)
                {
                    forget_used(&mut fixed, setting.model(), &before, reading::state(world));
                    ways.entry(fixed).or_insert_with(|| storage::copy_of_state(world));
                }
                if ways.len() < MOST_WAYS { Flow::Continue(()) } else { Flow::Break(()) }
            };
            if stepper.outcomes(action, &mut (), &mut visit)?.is_break() {
                break;
            }
        }
    }
    Ok(!ways.is_empty())
}

/// `None` if a draw differs from an earlier one at its site.
fn with_draws(fixed: &Fixed, draws: &[(Site, Draw)]) -> Option<Fixed> {
    let mut fixed = fixed.clone();
    draws.iter().all(|&(site, draw)| *fixed.entry(site).or_insert(draw) == draw).then_some(fixed)
}

/// An action that has succeeded draws at other sites from then on.
fn forget_used(fixed: &mut Fixed, model: &Compiled, before: &State, after: &State) {
    for action in &model.graph.actions {
        let (node, column) = (&model.graph.nodes[action.node], model.layout.nodes[action.node].successes());
        for row in after.rows(node.table) {
            let old_row = after.instance(row).map_or(Some(Row::TOP), |instance| before.find(instance));
            for successes in old_row.map_or(0, |row| before.cell(row, column))..after.cell(row, column) {
                let site = Site::of_action(node.handle, after.identity(row), successes);
                (1..).map_while(|nth| fixed.remove(&site.nth(nth))).for_each(drop);
            }
        }
    }
}
