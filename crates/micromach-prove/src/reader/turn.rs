//! The moves of nodes and flows. They all read the state at the start of the step, and happen together.

use std::collections::BTreeMap;

use micromach::tooling::graph::{FlowId, Id, Kind, NodeId, TableId};
use micromach::tooling::model::ActorId;

use super::Reader;
use super::arithmetic::margin;
use super::rounding::Cut;
use super::scene::{RowKey, Scene};
use crate::linear::{Form, Number, Range};

impl Reader<'_> {
    pub(super) fn turn(&mut self, mut scene: Scene, id: ActorId) -> Vec<Scene> {
        let (survey, wiring, row) = (self.survey, &self.survey.model.wiring, self.new_row());
        let (actor, mut scenes) = (&wiring.actors[id], Vec::new());
        self.notes.reads.insert(survey.requests(id));
        if self.exists(&mut scene, actor.table).is_none() {
            return scenes;
        }
        let (own, deeper): (Vec<_>, Vec<_>) =
            wiring.turn[id].iter().partition(|&&flow| survey.graph.flows[flow].table == actor.table);
        let fires = wiring.triggers_anything(id) && !survey.fires_by_others(id);
        let is_all = actor.phase.is_all() || self.guess.is_some();
        for scene in self.conditions(scene, id, row) {
            if is_all || fires {
                let mut whole = self.copy(&scene);
                if self.carry(&mut whole, &own, row, actor.table, true).is_some() {
                    if fires {
                        self.fire_triggers(&mut whole, id, &Form::number(1));
                    }
                    scenes.push(whole);
                }
            }
            if !is_all {
                let mut partial = scene;
                scenes.extend(self.carry(&mut partial, &own, row, actor.table, false).map(|()| partial));
            }
        }
        for flow in deeper.into_iter().filter(|_| !scenes.is_empty()) {
            self.copies_of(flow, is_all);
        }
        scenes
    }

    /// A flow with a copy for each of any number of instances.
    fn copies_of(&mut self, flow: FlowId, is_all: bool) {
        let (mut piece, row) = (Scene::piece(), self.new_row());
        let is_alive = self.exists(&mut piece, self.survey.graph.flows[flow].table).is_some();
        if is_alive && self.carry(&mut piece, &[flow], row, TableId::TOP, is_all).is_some() {
            self.add_pieces([piece]);
        }
    }

    pub(super) fn lone_flow(&mut self, mut scene: Scene, flow: FlowId) -> Vec<Scene> {
        let (table, row) = (self.survey.graph.flows[flow].table, self.new_row());
        let is_alive = self.exists(&mut scene, table).is_some();
        let moves = is_alive && self.carry(&mut scene, &[flow], row, table, self.guess.is_some()).is_some();
        Vec::from_iter(moves.then_some(scene))
    }

    /// A gate may hand any amount to each output, as what reaches it leaves in the same step.
    pub(super) fn gate(&mut self, mut scene: Scene, gate: NodeId) -> Vec<Scene> {
        let (survey, graph) = (self.survey, self.survey.graph);
        self.notes.reads.insert(gate.index());
        self.notes.is_erratic |= graph.nodes[gate].random;
        if !self.bound(gate.index()).can_be_positive() {
            return Vec::new();
        }
        let outputs = &survey.model.wiring.outputs[gate];
        if outputs.is_empty() {
            let lost = scene.case.unknown(Range::from(0), true);
            let row = self.new_row();
            self.change_in(&mut scene, gate, row, &lost.negated());
        }
        for &id in outputs {
            let (flow, row) = (&graph.flows[id], self.new_row());
            self.notes.reads.extend(survey.pools_around(flow.table).map(Id::index));
            self.value(&mut Scene::piece(), flow.rate, row);
            let amount = scene.case.unknown(Range::from(0), true);
            if graph.nodes[flow.target].holds() {
                let max = self.ceiling(&mut Scene::piece(), flow.target, row);
                self.note_raised(flow.target, max);
            }
            self.transfer(&mut scene, id, row, &amount);
        }
        vec![scene]
    }

    /// Moves some flows of one row of a table, in full or in any part.
    fn carry(
        &mut self,
        scene: &mut Scene,
        flows: &[FlowId],
        row: RowKey,
        table: TableId,
        is_all: bool,
    ) -> Option<()> {
        let (survey, graph) = (self.survey, self.survey.graph);
        let (mut taken, mut given) = (BTreeMap::<NodeId, Form>::new(), BTreeMap::<NodeId, Form>::new());
        let mut amounts = Vec::new();
        for flow in flows.iter().map(|&id| &graph.flows[id]) {
            let cut = match flow {
                _ if graph.is_real(flow) => Cut::Never,
                _ if flow.carry => Cut::Carry,
                _ if graph.is_price(flow) => Cut::Price,
                _ => Cut::Down,
            };
            let rate = self.rate(scene, flow.rate, row, cut);
            let amount = if is_all { rate } else { part_of(scene, &rate, cut != Cut::Never) };
            for (end, sums) in [(flow.origin, &mut taken), (flow.target, &mut given)] {
                if graph.nodes[end].holds() {
                    sums.entry(end).or_default().add(&amount);
                }
            }
            amounts.push(amount);
        }
        for (&node, amount) in &taken {
            self.supply(scene, node, row, amount)?;
        }
        for (&node, amount) in &given {
            // What leaves in this step makes room, so only a node without outputs needs it at the start.
            if survey.model.wiring.outputs[node].is_empty() {
                self.room(scene, node, row, amount)?;
            }
        }
        for (&node, amount) in &taken {
            if scene.case.range(amount).can_be_positive() {
                let mut least = survey.min(node).low;
                if self.is_only_flow(scene, &survey.model.wiring.outputs[node], node, table) {
                    let after = self.cell(scene, node, row).minus(amount);
                    least = least.max(scene.case.tight_range(&after).low);
                }
                self.note_taken(scene, node, least);
            }
        }
        for (&node, amount) in &given {
            let mut most = self.ceiling(scene, node, row);
            if self.is_only_flow(scene, &survey.inputs[node], node, table) {
                let after = self.cell(scene, node, row).plus(amount);
                most = Range { low: None, high: most }.meet(&scene.case.tight_range(&after)).high;
            }
            if scene.case.range(amount).can_be_positive() {
                self.note_raised(node, most);
            }
        }
        flows.iter().zip(&amounts).for_each(|(&flow, amount)| self.transfer(scene, flow, row, amount));
        Some(())
    }

    /// Whether these are one flow, which moves at most once in a step for each copy of a node.
    fn is_only_flow(&mut self, scene: &Scene, flows: &[FlowId], node: NodeId, table: TableId) -> bool {
        let (graph, &[only]) = (self.survey.graph, flows) else { return false };
        let (node, origin) = (&graph.nodes[node], &graph.nodes[graph.flows[only].origin]);
        // In a wave, a plain converter can make one delivery that it owes and one at once.
        let is_delivery = origin.kind == Kind::Converter && !origin.instant;
        self.spend(scene.case.facts().len());
        !scene.is_piece
            && node.table == table
            && !node.is_real()
            && !is_delivery
            && self.survey.movers_of(only) == 1
    }

    /// The most that a flow can leave in a node.
    pub(super) fn ceiling(&mut self, scene: &mut Scene, node: NodeId, row: RowKey) -> Option<Number> {
        self.notes.fills.insert(node.index());
        self.max(scene, node, row).and_then(|max| scene.case.range(&max).high)
    }

    pub(super) fn note_taken(&mut self, scene: &mut Scene, node: NodeId, least: Option<Number>) {
        self.note_reach(node.index(), &least.map_or(Range::ALL, Range::point));
        self.note_lowered(scene, node);
    }

    pub(super) fn note_raised(&mut self, node: NodeId, most: Option<Number>) {
        self.note_reach(node.index(), &most.map_or(Range::from(i64::MAX), Range::point));
    }

    /// Assumes that an amount can be taken from a node.
    pub(super) fn supply(
        &mut self,
        scene: &mut Scene,
        node: NodeId,
        row: RowKey,
        amount: &Form,
    ) -> Option<()> {
        let held = self.read(scene, node, row);
        let Some(min) = self.survey.min(node).low else { return Some(()) };
        // Nothing can be taken even from a pool that is below its `min`.
        if !scene.case.range(&held).is_at_least(&min) && !scene.case.range(amount).is_positive() {
            return Some(());
        }
        let share = if self.survey.is_real(node.index()) { Number::ONE - margin() } else { Number::ONE };
        scene.case.assume(&held.shifted(-min).minus(&amount.scaled(&share)))
    }

    /// Assumes that a node has room for an amount.
    pub(super) fn room(&mut self, scene: &mut Scene, node: NodeId, row: RowKey, amount: &Form) -> Option<()> {
        self.notes.fills.insert(node.index());
        let Some(max) = self.max(scene, node, row).filter(|_| !self.survey.is_real(node.index())) else {
            return Some(());
        };
        let room = max.minus(&self.cell(scene, node, row));
        // Nothing fits even into a pool that is above its `max`.
        if scene.case.range(&room).can_be_negative() && !scene.case.range(amount).is_positive() {
            scene.fits.push([amount.clone(), room]);
            return Some(());
        }
        scene.case.assume(&room.minus(amount))
    }

    fn transfer(&mut self, scene: &mut Scene, id: FlowId, row: RowKey, amount: &Form) {
        let (survey, flow) = (self.survey, &self.survey.graph.flows[id]);
        if flow.carry {
            // Its remainder changes with each turn that moves it, and with a `reset` of either end.
            self.notes.is_erratic |= survey.movers_of(id) > 1;
            let ends =
                [flow.origin, flow.target].map(|end| survey.requests(survey.model.wiring.actor_of[end]));
            self.notes.reads.extend(ends);
        }
        if !scene.case.range(amount).can_be_positive() {
            return;
        }
        let [origin, target] = [flow.origin, flow.target].map(|end| &survey.graph.nodes[end]);
        if origin.holds() {
            self.change_in(scene, flow.origin, row, &amount.negated());
        }
        if target.holds() {
            self.change_in(scene, flow.target, row, amount);
        }
        origin.instances.into_iter().for_each(|table| self.end(scene, table, amount));
        target.instances.into_iter().for_each(|table| self.begin(scene, table, amount));
        for (actor, rate) in &survey.witnessed[id] {
            self.fire_triggers(scene, *actor, &amount.scaled(&(Number::ONE / rate)));
        }
    }

    /// An actor fires its triggers, at most so many times.
    pub(super) fn fire_triggers(&mut self, scene: &mut Scene, id: ActorId, times: &Form) {
        let (graph, wiring) = (self.survey.graph, &self.survey.model.wiring);
        wiring.actors[id].delivery.into_iter().for_each(|delivery| self.ask(scene, delivery, times));
        for trigger in wiring.triggers_of(id).iter().map(|&trigger| &graph.triggers[trigger]) {
            if trigger.table == wiring.actors[id].table {
                self.ask(scene, wiring.actor_of[trigger.target], times);
            } else {
                let mut piece = Scene::piece();
                self.notes.reads.extend(self.survey.pools_around(trigger.table).map(Id::index));
                self.ask(&mut piece, wiring.actor_of[trigger.target], &Form::number(1));
                self.add_pieces([piece]);
            }
        }
    }

    pub(super) fn ask(&mut self, scene: &mut Scene, actor: ActorId, times: &Form) {
        self.change(scene, self.survey.requests(actor), times);
        self.note_reach(self.survey.requests(actor), &Range::point(1));
    }
}

/// Anything from nothing up to a rate.
pub(super) fn part_of(scene: &mut Scene, rate: &Form, is_whole: bool) -> Form {
    let part = scene.case.unknown(scene.case.range(rate).with_zero().meet(&Range::from(0)), is_whole);
    scene.case.relate(&part, rate);
    part
}
