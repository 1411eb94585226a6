//! Telling whether a run does what a trace says.
//!
//! Nodes are compared by their paths, as rows change between the waves of a firing.

use std::collections::{BTreeMap, BTreeSet};

use micromach::Program;
use micromach::tooling::graph::{FlowId, TriggerId};
use micromach::tooling::model;
use micromach::tooling::reading::{Row, State};
use micromach::tooling::reference::{Ledger, Mover, Observer};

use super::names::{self, Names};
use super::parse::{Claim, Name};
use crate::step::Witness;
use crate::{Member, Recorder};

/// How much goes from one node to another, as listed and in the run at hand.
#[derive(Clone, Copy, Default)]
struct Route {
    listed: u128,
    moved: u128,
}

/// Follows runs of one step or firing.
pub(super) struct Matcher {
    program: Program,
    routes: BTreeMap<(String, String), Route>,
    /// The triggers that are listed, each with whether the run at hand has fired it.
    triggers: BTreeMap<String, bool>,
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
                u128::from(transfer.amount);
        }
        let trigger = |&name: &Name<'a>| {
            let path = path(name)?;
            Ok((if names.is_delivery(name.text) { names::delivery(&path) } else { path }, false))
        };
        Ok(Self {
            program: program.clone(),
            routes,
            triggers: claim.triggered.iter().map(trigger).collect::<Result<_, _>>()?,
            has_surplus: false,
            is_strict: true,
            recorder: Recorder::new(program),
        })
    }

    /// Whether the run that has just ended is the one listed.
    pub(super) fn is_match(&self) -> bool {
        !self.has_surplus
            && self.routes.values().all(|route| route.moved == route.listed)
            && self.triggers.values().all(|&has_fired| has_fired)
    }

    /// The paths of the nodes that the listed moves touch.
    pub(super) fn ends(&self) -> BTreeSet<String> {
        self.routes.keys().flat_map(|(origin, target)| [origin.clone(), target.clone()]).collect()
    }

    /// How the run that has just ended differs from the one listed.
    pub(super) fn differences(&self) -> Vec<String> {
        let mut routes: BTreeMap<_, _> = (self.routes.iter())
            .map(|((origin, target), route)| ((origin, target), Route { moved: 0, ..*route }))
            .collect();
        for moved in self.recorder.moves() {
            routes.entry((&moved.origin, &moved.target)).or_default().moved += u128::from(moved.amount);
        }
        let moves = routes.iter().filter(|(_, route)| route.moved != route.listed).map(
            |((origin, target), route)| {
                format!("{} from `{origin}` to `{target}`, where the trace has {}", route.moved, route.listed)
            },
        );
        let idle = self.triggers.iter().filter(|&(_, &has_fired)| !has_fired);
        moves
            .map(|text| format!("moves {text}"))
            .chain(idle.map(|(path, _)| format!("does not trigger `{path}`")))
            .collect()
    }

    fn note_trigger(&mut self, path: &str) {
        if let Some(has_fired) = self.triggers.get_mut(path) {
            *has_fired = true;
        }
    }
}

impl Observer for Matcher {
    fn moved(&mut self, state: &State, mover: Mover, flow: FlowId, row: Row, amount: u64) {
        self.recorder.moved(state, mover, flow, row, amount);
        let ends = self.recorder.moves().last().map(|moved| (moved.origin.clone(), moved.target.clone()));
        self.has_surplus |= ends.and_then(|ends| self.routes.get_mut(&ends)).is_none_or(|route| {
            route.moved += u128::from(amount);
            route.moved > route.listed
        });
    }

    fn triggered(&mut self, state: &State, trigger: TriggerId, row: Row) {
        self.recorder.triggered(state, trigger, row);
        let node = model::compiled(&self.program).graph.triggers[trigger].target;
        self.note_trigger(&Member { node, row }.path(&self.program, state));
    }

    fn settled(&mut self, state: &State, ledger: &Ledger) {
        for part in ledger.parts.entries.iter().filter(|part| part.fires) {
            let actor = model::compiled(&self.program).wiring.actors[part.actor];
            if actor.delivery.is_some() {
                self.note_trigger(&names::delivery(
                    &Member { node: actor.node, row: part.row }.path(&self.program, state),
                ));
            }
        }
    }
}

impl Witness for Matcher {
    fn restart(&mut self) {
        self.recorder.restart();
        self.routes.values_mut().for_each(|route| route.moved = 0);
        self.triggers.values_mut().for_each(|has_fired| *has_fired = false);
        self.has_surplus = false;
    }

    fn is_astray(&self) -> bool {
        self.has_surplus && self.is_strict
    }

    fn history(&self, key: &mut Vec<u64>) {
        key.push(self.has_surplus.into());
        key.extend(self.routes.values().map(|route| route.moved as u64));
        key.extend(self.triggers.values().map(|&has_fired| u64::from(has_fired)));
    }
}
