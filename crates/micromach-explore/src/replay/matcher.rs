//! Telling whether a run does what a trace says.
//!
//! Nodes are compared by their paths, as rows change between the waves of a firing.

use std::cmp::Ordering;
use std::collections::{BTreeMap, BTreeSet};

use micromach::Program;
use micromach::tooling::graph::{FlowId, NodeId, TriggerId};
use micromach::tooling::model;
use micromach::tooling::number::{Real, Value};
use micromach::tooling::reading::{Row, State};
use micromach::tooling::reference::{Change, Ledger, Mover, Observer};

use super::names::{self, Names};
use super::parse::{Claim, Name};
use crate::step::Witness;
use crate::trace::{DRAIN, SOURCE};
use crate::{Amount, Effect, Member, Recorder, Transition};

/// How much goes from one node to another, as listed and in the run at hand.
#[derive(Clone, Copy, Default)]
struct Route {
    listed: Amount,
    moved: Amount,
}

impl Route {
    /// How what has moved compares with what is listed. Real sums may differ by rounding.
    fn order(self) -> Ordering {
        Value::from(self.moved).compare(self.listed.into())
    }
}

/// Follows runs of one step or firing.
pub(super) struct Matcher {
    program: Program,
    routes: BTreeMap<(String, String), Route>,
    /// All else that is listed, such as "trigger `a`", each with whether the run at hand has done it.
    facts: BTreeMap<String, bool>,
    /// Whether the run has moved more than is listed.
    has_surplus: bool,
    /// Whether such a run is dropped at once.
    pub(super) is_strict: bool,
    pub(super) recorder: Recorder,
}

impl Matcher {
    /// Fails with the name that stands for nothing.
    pub(super) fn new<'a>(program: &Program, names: &Names, claim: &Claim<'a>) -> Result<Self, Name<'a>> {
        let path = |name: Name<'a>| names.path(name.text).ok_or(name);
        let mut routes: BTreeMap<_, Route> = BTreeMap::new();
        for transfer in &claim.transfers {
            routes.entry((path(transfer.origin)?, path(transfer.target)?)).or_default().listed +=
                transfer.amount;
        }
        let trigger = |&name: &Name<'a>| {
            let path = path(name)?;
            Ok(triggering(&if names.is_delivery(name.text) { names::delivery(&path) } else { path }))
        };
        let facts = (claim.triggered.iter().map(trigger))
            .chain(claim.succeeded.iter().map(|&name| Ok(running(&path(name)?))))
            .chain(claim.settings.iter().map(|(name, value)| Ok(setting(&path(*name)?, value))));
        Ok(Self {
            program: program.clone(),
            routes,
            facts: facts.map(|fact| Ok((fact?, false))).collect::<Result<_, _>>()?,
            has_surplus: false,
            is_strict: true,
            recorder: Recorder::new(program),
        })
    }

    /// Whether the run that has just ended is the one listed.
    pub(super) fn is_match(&self) -> bool {
        !self.has_surplus
            && self.routes.values().all(|route| route.order().is_eq())
            && self.facts.values().all(|&is_done| is_done)
    }

    /// The paths of the nodes that the listed moves touch.
    pub(super) fn ends(&self) -> BTreeSet<String> {
        self.routes.keys().flat_map(|(origin, target)| [origin.clone(), target.clone()]).collect()
    }

    /// How the run that has just ended differs from the one listed.
    pub(super) fn differences(&self) -> Vec<String> {
        let mut routes: BTreeMap<_, _> = (self.routes.iter())
            .map(|((origin, target), route)| {
                ((origin.as_str(), target.as_str()), Route { moved: Amount::default(), ..*route })
            })
            .collect();
        for (ends, amount) in transfers(self.recorder.seen(), (0, 0)) {
            routes.entry(ends).or_default().moved += amount;
        }
        let moves =
            routes.iter().filter(|(_, route)| route.order().is_ne()).map(|((origin, target), route)| {
                format!("{} from `{origin}` to `{target}`, where the trace has {}", route.moved, route.listed)
            });
        let idle = self.facts.iter().filter(|&(_, &is_done)| !is_done);
        moves
            .map(|text| format!("moves {text}"))
            .chain(idle.map(|(fact, _)| format!("does not {fact}")))
            .collect()
    }

    fn note(&mut self, fact: &str) {
        if let Some(is_done) = self.facts.get_mut(fact) {
            *is_done = true;
        }
    }

    /// Has the recorder see something, and holds what that adds to the list.
    fn record(&mut self, tell: impl FnOnce(&mut Recorder)) {
        let known = (self.recorder.seen().moves.len(), self.recorder.seen().feats.len());
        tell(&mut self.recorder);
        for ((origin, target), amount) in transfers(self.recorder.seen(), known) {
            self.has_surplus |= self.routes.get_mut(&(origin.into(), target.into())).is_none_or(|route| {
                route.moved += amount;
                route.order().is_gt()
            });
        }
        let fact = self.recorder.seen().feats.get(known.1).and_then(|feat| match &feat.effect {
            Effect::Set(node, value) => Some(setting(node, &value.to_string())),
            Effect::Succeeded => Some(running(&feat.action)),
            _ => None,
        });
        fact.inspect(|fact| self.note(fact));
    }
}

/// The ends and amounts of all that has moved, after so many moves and so many feats.
fn transfers(
    seen: &Transition,
    (moves, feats): (usize, usize),
) -> impl Iterator<Item = ((&str, &str), Amount)> {
    let by_actions = seen.feats[feats..].iter().filter_map(|feat| match &feat.effect {
        Effect::Moved(origin, target, amount) => {
            Some(((origin.as_deref().unwrap_or(SOURCE), target.as_deref().unwrap_or(DRAIN)), *amount))
        }
        _ => None,
    });
    seen.moves[moves..].iter().map(|it| ((&*it.origin, &*it.target), it.amount)).chain(by_actions)
}

fn triggering(path: &str) -> String {
    format!("trigger `{path}`")
}

fn running(path: &str) -> String {
    format!("let `{path}` succeed")
}

fn setting(path: &str, value: &str) -> String {
    format!("set `{path}` to {value}")
}

impl Observer for Matcher {
    fn moved(&mut self, state: &State, mover: Mover, flow: FlowId, row: Row, amount: u64) {
        self.record(|recorder| recorder.moved(state, mover, flow, row, amount));
    }

    fn moved_real(&mut self, state: &State, mover: Mover, flow: FlowId, row: Row, amount: Real) {
        self.record(|recorder| recorder.moved_real(state, mover, flow, row, amount));
    }

    fn action_moved(
        &mut self,
        state: &State,
        action: NodeId,
        origin: Option<(NodeId, Row)>,
        target: Option<(NodeId, Row)>,
        amount: Value,
    ) {
        self.record(|recorder| recorder.action_moved(state, action, origin, target, amount));
    }

    fn action_changed(&mut self, state: &State, action: NodeId, change: Change) {
        self.record(|recorder| recorder.action_changed(state, action, change));
    }

    fn action_succeeded(&mut self, state: &State, node: NodeId, row: Row) {
        self.record(|recorder| recorder.action_succeeded(state, node, row));
    }

    fn triggered(&mut self, state: &State, trigger: TriggerId, row: Row) {
        self.recorder.triggered(state, trigger, row);
        let node = model::compiled(&self.program).graph.triggers[trigger].target;
        self.note(&triggering(&Member { node, row }.path(&self.program, state)));
    }

    fn settled(&mut self, state: &State, ledger: &Ledger) {
        for part in ledger.parts.entries.iter().filter(|part| part.fires) {
            let actor = model::compiled(&self.program).wiring.actors[part.actor];
            if actor.delivery.is_some() {
                let path = Member { node: actor.node, row: part.row }.path(&self.program, state);
                self.note(&triggering(&names::delivery(&path)));
            }
        }
    }
}

impl Witness for Matcher {
    fn restart(&mut self) {
        self.recorder.restart();
        self.routes.values_mut().for_each(|route| route.moved = Amount::default());
        self.facts.values_mut().for_each(|is_done| *is_done = false);
        self.has_surplus = false;
    }

    fn is_astray(&self) -> bool {
        self.has_surplus && self.is_strict
    }

    fn history(&self, key: &mut Vec<u64>) {
        key.push(self.has_surplus.into());
        key.extend(self.routes.values().flat_map(|route| match route.moved {
            Amount::Whole(whole) => [whole as u64, u64::MAX / 2],
            Amount::Real(real) => [real.to_bits().0, real.to_bits().1 as u64],
        }));
        key.extend(self.facts.values().map(|&is_done| u64::from(is_done)));
    }
}
