//! The states of one short play. No invariant rules out what they allow, so the solver need not be asked.

use micromach::When;
use micromach::tooling::graph::{Id, NodeId};
use micromach::tooling::reading;
use micromach_explore::Member;

use crate::economy::Economy;
use crate::linear::{Form, Number};
use crate::reader::Move;

const STEPS: usize = 24;
/// The play stops at a state of so many bytes.
const LARGEST_STATE: u64 = 1 << 18;

/// The amount of each node in each state, where that is within binary64.
pub(crate) type Samples = Vec<Vec<Option<Number>>>;

fn play(economy: &Economy<'_>) -> Samples {
    let (graph, mut samples) = (economy.graph(), vec![economy.first.clone()]);
    let Ok(mut world) = economy.start.try_clone() else { return samples };
    let mut rng = fastrand::Rng::with_seed(0);
    world.mute_events(true);
    while samples.len() <= STEPS && reading::state(&world).used(economy.survey.model) < LARGEST_STATE {
        for (node, user) in graph.nodes.entries().filter(|(_, it)| it.when == When::User && rng.bool()) {
            let Some(row) = reading::state(&world).rows(user.table).next() else { continue };
            // An action with parameters cannot be activated, and stays out of the play.
            let _ = world.activate(Member { node, row }.target(&world));
        }
        if world.step().is_err() {
            break;
        }
        let total = |node: NodeId| graph.nodes[node].holds().then(|| crate::stock::total(&world, node))?;
        samples.push((0..graph.nodes.len()).map(NodeId::new).map(total).collect());
    }
    samples
}

/// Whether a state that can be reached may allow a move.
pub(crate) fn allows(economy: &Economy<'_>, step: &Move) -> bool {
    economy.samples.get_or_init(|| play(economy)).iter().any(|amounts| {
        let mut case = step.case.clone();
        let fits = step.before.iter().all(|(&stock, &symbol)| {
            let Some(amount) = &amounts[stock] else { return true };
            let gap = Form::symbol(symbol).shifted(-amount);
            case.assume(&gap).and_then(|()| case.assume(&gap.negated())).is_some()
        });
        fits && !case.facts().iter().any(|fact| case.range(fact).is_negative()) && !case.is_impossible()
    })
}
