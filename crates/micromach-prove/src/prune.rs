//! Leaves out the moves that an invariant shows can never happen.

use micromach::tooling::graph::NodeId;

use crate::economy::Economy;
use crate::invariant::Invariant;
use crate::linear::Effort;
use crate::reader::Notes;
use crate::sample;

/// The effort, in rows for the solver: a base, and more for each mover.
const ROWS: [usize; 2] = [2_000, 10];

/// Gives the node of each such move, with the invariant.
pub(crate) fn prune(economy: &mut Economy<'_>) -> Vec<(NodeId, Invariant)> {
    let (mut pruned, effort) = (Vec::new(), &mut Effort::of_rows(ROWS[0] + ROWS[1] * economy.live().count()));
    // A condition is more often out of reach than a price is.
    let mut movers: Vec<_> = economy.live().map(|(index, _)| index).collect();
    movers.sort_by_key(|&mover| !economy.movers[mover].notes.has_conditions);
    loop {
        let known = pruned.len();
        for &mover in &movers {
            for index in (0..economy.movers[mover].moves.len()).rev() {
                let Some(step) = economy.movers[mover].moves.get(index) else { continue };
                if step.is_piece || sample::allows(economy, step) {
                    continue;
                }
                if effort.spend(1).is_none() {
                    return pruned;
                }
                if let Some(invariant) = Invariant::against(economy, step, Some((mover, index)), effort) {
                    pruned.push((economy.node_of(economy.movers[mover].agent), invariant));
                    let mover = &mut economy.movers[mover];
                    mover.moves.remove(index);
                    if mover.moves.iter().all(|it| it.is_piece) {
                        (mover.moves, mover.notes) = (Vec::new(), Notes::default());
                    }
                }
            }
        }
        if pruned.len() == known {
            return pruned;
        }
    }
}
