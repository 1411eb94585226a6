//! What can come to happen, given what happens first.

use super::{Actor, ActorId, Wiring};
use crate::graph::{FlowId, Graph, IdVec, Kind};

/// Everything that a first set of requests and flows can lead to, through turns, gates and triggers.
#[derive(Debug, PartialEq, Eq)]
pub struct Reach {
    /// The actors that may be asked.
    pub asked: IdVec<ActorId, bool>,
    /// The actors that a trigger may ask.
    pub triggered: IdVec<ActorId, bool>,
    /// The actors that may fire their triggers.
    pub fires: IdVec<ActorId, bool>,
    /// The flows that may carry something.
    pub carries: IdVec<FlowId, bool>,
}

enum Found {
    Asked(ActorId),
    Fires(ActorId),
    Carries(FlowId),
}

impl Reach {
    /// Follows the actors that are `asked` and the flows that `carry` to all their consequences.
    pub fn new(
        graph: &Graph,
        wiring: &Wiring,
        asked: impl Fn(&Actor) -> bool,
        carry: impl Fn(FlowId) -> bool,
    ) -> Self {
        let no_actors = || wiring.actors.map(|_| false);
        let carries = graph.flows.map(|_| false);
        let mut reach = Self { asked: no_actors(), triggered: no_actors(), fires: no_actors(), carries };
        let mut gate_is_fed = graph.nodes.map(|_| false);
        let mut found: Vec<_> =
            wiring.actors.ids().filter(|&id| asked(&wiring.actors[id])).map(Found::Asked).collect();
        found.extend(graph.flows.ids().filter(|&flow| carry(flow)).map(Found::Carries));

        while let Some(next) = found.pop() {
            match next {
                Found::Asked(actor) if is_news(&mut reach.asked[actor]) => {
                    found.push(Found::Fires(actor));
                    found.extend(wiring.turn[actor].iter().copied().map(Found::Carries));
                }
                Found::Fires(actor) if is_news(&mut reach.fires[actor]) => {
                    let callees = &wiring.callees[wiring.actors[actor].node];
                    found.extend(callees.iter().map(|&callee| Found::Fires(wiring.actor_of[callee])));
                    let targets = wiring
                        .triggers_of(actor)
                        .iter()
                        .map(|&id| wiring.actor_of[graph.triggers[id].target]);
                    for target in targets.chain(wiring.actors[actor].delivery) {
                        reach.triggered[target] = true;
                        found.push(Found::Asked(target));
                    }
                }
                Found::Carries(flow) if is_news(&mut reach.carries[flow]) => {
                    found.extend(wiring.workers[flow].into_iter().flatten().map(Found::Fires));
                    let target = graph.flows[flow].target;
                    if graph.nodes[target].kind == Kind::Gate && is_news(&mut gate_is_fed[target]) {
                        found.extend(wiring.outputs[target].iter().copied().map(Found::Carries));
                    }
                }
                _ => {}
            }
        }
        reach
    }
}

fn is_news(known: &mut bool) -> bool {
    !std::mem::replace(known, true)
}
