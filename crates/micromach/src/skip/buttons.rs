//! For how long a `user` node that is no action is sure to refuse a firing.
//!
//! Each flow is judged by itself, so a refusal that only several flows together bring about is not seen.

use super::exprs::Bounder;
use super::span::Span;
use super::unit::Unit;
use crate::graph::{Flow, Graph, Kind, NodeId};
use crate::number::{Binary, Unary, Value};
use crate::state::Row;

impl Unit<'_, '_> {
    pub(super) fn refuses_button(&mut self, node: NodeId, row: Row) -> bool {
        // A wave reads `active` in another way than the bounds do.
        if self.joint.map_or(self.code.parts.reads_activity, |joint| joint.inputs.has_activity) {
            return false;
        }
        let (graph, wiring) = (&self.model.graph, &self.model.wiring);
        for condition in wiring.conditions[node].iter().map(|&it| &graph.conditions[it]) {
            for copy in self.context.state.inside(row, condition.table) {
                let truth = |bounder: &mut Bounder<'_>| bounder.span(condition.test, copy)?.truth();
                if self.is_so(|bounder| truth(bounder).is_some_and(|truth| !truth.is_true())) {
                    return true;
                }
            }
        }
        let actor = wiring.actor_of[node];
        let (turn, mut is_any_stuck) = (&wiring.turn[actor], false);
        // In a wave, a converter that pays by itself delivers in the same turn.
        let delivers = wiring.actors[actor].delivery.is_some() && turn.len() == wiring.worked[actor].len();
        let outputs = if delivers { &wiring.outputs[node] } else { &[][..] };
        for flow in turn.iter().chain(outputs).map(|&it| &graph.flows[it]) {
            let may_gain_room = turn.iter().any(|&other| graph.flows[other].origin == flow.target);
            for copy in self.context.state.inside(row, flow.table) {
                let state = &*self.context.state;
                let rows = [flow.origin, flow.target].map(|end| state.around(copy, graph.nodes[end].table));
                let leg = Leg { graph, flow, copy, rows };
                if wiring.actors[actor].phase.is_all() {
                    if self.is_so(|bounder| leg.falls_short(bounder, may_gain_room)) {
                        return true;
                    }
                } else if self.is_so(|bounder| leg.carries_nothing(bounder)) {
                    is_any_stuck = true;
                } else {
                    return false;
                }
            }
        }
        is_any_stuck
    }

    /// Whether something is so now. The horizon is then kept to where it is.
    fn is_so(&mut self, holds: impl Fn(&mut Bounder<'_>) -> bool) -> bool {
        let is_so = self.holds_for(1, &holds);
        if is_so {
            self.keep(holds);
        }
        is_so
    }
}

/// One copy of a flow, with the rows of its ends.
struct Leg<'a> {
    graph: &'a Graph,
    flow: &'a Flow,
    copy: Row,
    rows: [Row; 2],
}

impl Leg<'_> {
    fn falls_short(&self, bounder: &mut Bounder<'_>, may_gain_room: bool) -> bool {
        let rate = bounder.span(self.flow.rate, self.copy);
        let rate =
            if self.graph.is_real(self.flow) { rate } else { rate.and_then(|it| it.unary(Unary::Floor)) };
        self.flow.interval > 1
            || is_less(self.supply(bounder), rate)
            || (!may_gain_room && is_less(self.room(bounder), rate))
    }

    fn carries_nothing(&self, bounder: &mut Bounder<'_>) -> bool {
        let is_none = |span: Option<Span>| span.and_then(Span::truth).is_some_and(|truth| !truth.is_true());
        self.flow.interval > 1
            || (!self.flow.carry && (is_none(self.supply(bounder)) || is_none(self.room(bounder))))
    }

    fn supply(&self, bounder: &mut Bounder<'_>) -> Option<Span> {
        matches!(self.graph.nodes[self.flow.origin].kind, Kind::Pool | Kind::Delay).then_some(())?;
        bounder.takeable(self.flow.origin, self.rows[0])
    }

    /// It is never less than the true room.
    fn room(&self, bounder: &mut Bounder<'_>) -> Option<Span> {
        let target = &self.graph.nodes[self.flow.target];
        let max = bounder.span(target.max?, self.rows[1])?;
        let max = if target.is_real() { max } else { max.unary(Unary::Ceil)? };
        let room = max.binary(Binary::Subtract, bounder.amount(self.flow.target, self.rows[1])?)?;
        room.binary(Binary::Max, Value::from(0).into())
    }
}

fn is_less(left: Option<Span>, right: Option<Span>) -> bool {
    let truth = left.zip(right).and_then(|(left, right)| left.binary(Binary::Less, right)?.truth());
    truth.is_some_and(|truth| truth.is_true() && truth.faults.is_empty())
}
