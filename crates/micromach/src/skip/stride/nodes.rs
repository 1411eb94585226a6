//! Foresees the firings of a node that only moves amounts between pools, sources and drains.
//!
//! While each pool has enough for all its flows together, and room for them, each carries its whole rate. Then neither
//! the policy nor the kind of turn matters.

use super::{Addition, Gain, Scene, Stride, has_instances};
use crate::compile::{ActorId, Compiled};
use crate::eval::Locals;
use crate::graph::{ExprId, Flow, Kind, NodeId, Side};
use crate::number::{Real, Value};
use crate::skip::course::{Drift, Line};
use crate::skip::exprs::{Bounder, Drifts};
use crate::state::{Row, State};

/// The flows of an actor's turn in a wave.
#[inline]
pub(super) fn flows(model: &Compiled, actor: ActorId) -> impl Iterator<Item = &Flow> {
    model.wiring.turn_in_wave(actor).map(|flow| &model.graph.flows[flow])
}

impl Stride {
    /// Call it before the firing. It tells whether a stride of up to `most` firings may follow.
    pub fn foresee_node(
        &mut self,
        model: &Compiled,
        state: &State,
        locals: &Locals,
        (actor, row): (ActorId, Row),
        most: u32,
    ) -> bool {
        let scene = Scene { model, state, locals };
        self.start(scene.state, most);
        self.sum_flows(scene, actor, row).and_then(|()| self.keep_flows(scene, actor, row)).is_some()
            && self.horizon.is_open()
    }

    /// Finds what a firing adds to each pool.
    #[inline]
    fn sum_flows(&mut self, scene: Scene<'_>, actor: ActorId, row: Row) -> Option<()> {
        let Scene { model, state, .. } = scene;
        let (graph, wiring, button) = (&model.graph, &model.wiring, model.wiring.actors[actor].node);
        (wiring.turn[actor].len() == wiring.worked[actor].len() && wiring.triggers[button].is_empty())
            .then_some(())?;
        for flow in flows(model, actor) {
            (flow.table == row.table && flow.interval == 1 && !flow.carry).then_some(())?;
            let rate = self.rate(scene, flow, row)?;
            for (end, sign, side) in [(flow.origin, -1, Side::Spent), (flow.target, 1, Side::Earned)] {
                let node = &graph.nodes[end];
                wiring.triggers[end].is_empty().then_some(())?;
                match node.kind {
                    Kind::Pool if !has_instances(model, end) => {}
                    Kind::Source | Kind::Drain => continue,
                    Kind::Converter if end == button => continue,
                    _ => return None,
                }
                let (own_row, column) = (state.around(row, node.table), model.layout.nodes[end].amount);
                if node.is_real() {
                    let amount = if sign < 0 { Real::default().minus(rate.real()) } else { rate.real() };
                    self.add_once(scene, Addition { pool: end, row: own_row, amount })?;
                    if let Some(pool) = flow.meters[side as usize].and_then(|it| graph.meters.all[it].running)
                    {
                        self.add_once(scene, Addition { pool, row: Row::TOP, amount: rate.real() })?;
                    }
                } else {
                    let place = self.effect.enter(own_row, column, state.cell(own_row, column))?;
                    let Gain::Whole(gain) = &mut self.effect.changes[place].gain else { return None };
                    *gain = gain.checked_add(sign * rate.whole()?)?;
                }
            }
        }
        Some(())
    }

    /// The rounding of several additions to one pool would follow their order, which is the engine's to choose.
    fn add_once(&mut self, scene: Scene<'_>, addition @ Addition { pool, row, .. }: Addition) -> Option<()> {
        self.effect.additions_to(pool, row).next().is_none().then_some(())?;
        self.effect.add_real(addition)?;
        self.effect.set_adrift(scene.model, scene.state, pool, row)
    }

    /// Keeps the conditions and the rates as they are, and every flow met.
    #[inline]
    fn keep_flows(&mut self, scene: Scene<'_>, actor: ActorId, row: Row) -> Option<()> {
        let Scene { model, state, .. } = scene;
        let graph = &model.graph;
        for flow in flows(model, actor) {
            for (end, gives) in [(flow.origin, false), (flow.target, true)] {
                if graph.nodes[end].kind == Kind::Pool {
                    let at_end = |it: &&Flow| end == if gives { it.target } else { it.origin };
                    let mut rates = flows(model, actor).filter(at_end).map(|it| self.rate(scene, it, row));
                    let first = rates.next()??;
                    let total = rates
                        .try_fold(first, |sum, it| sum.whole()?.checked_add(it?.whole()?).map(Rate::Whole))?;
                    self.keep_enough(scene, (end, state.around(row, graph.nodes[end].table)), total, gives)?;
                }
            }
        }
        // These come last, as they are the quicker the nearer the horizon is.
        flows(model, actor).for_each(|flow| self.keep_value(scene, flow.rate, row));
        for condition in model.wiring.conditions_of(actor).iter().map(|&it| &graph.conditions[it]) {
            (condition.table == row.table).then_some(())?;
            self.keep(scene, |bounder| {
                bounder.span(condition.test, row).and_then(|it| it.truth()).is_some()
                    && !bounder.has_read_activity
            });
        }
        Some(())
    }

    /// Keeps a pool able to give so much, or to take it in.
    #[inline]
    fn keep_enough(
        &mut self,
        scene: Scene<'_>,
        (id, row): (NodeId, Row),
        total: Rate,
        gives: bool,
    ) -> Option<()> {
        let Scene { model, state, .. } = scene;
        let (node, column) = (&model.graph.nodes[id], model.layout.nodes[id].amount);
        let max = match node.max.filter(|_| gives) {
            Some(max) => {
                self.keep_value(scene, max, row);
                Some(self.value(scene, max, row)?)
            }
            None => None,
        };
        if let Some(min) = node.real_min {
            let Drift::Real(each) = self.effect.drift(row, column) else { return None };
            if let Some(bound) = if gives { max.map(Value::to_inexact) } else { Some(min) } {
                self.keep_real_enough((state.real(model, id, row), each), total.real(), bound, gives);
            }
            return Some(());
        }
        let amount = self.effect.line(state, row, column);
        let gap = match gives {
            true => {
                Line { now: max.map_or(i64::MAX, |it| it.cut().0).into(), ..Line::default() }.minus(amount)
            }
            false => amount.less(node.min.into()),
        };
        self.horizon.keep_sign(gap.less(total.whole()?.into())).then_some(())
    }

    #[inline]
    fn keep_value(&mut self, scene: Scene<'_>, expr: ExprId, row: Row) {
        if scene.model.graph.exprs.whole(expr).is_none() {
            self.keep(scene, |bounder| bounder.span(expr, row).is_some_and(|it| it.point().is_some()));
        }
    }

    /// The value of an expression now, unless it draws, has a fault, or is another within a wave.
    fn value(&self, Scene { model, state, locals }: Scene<'_>, expr: ExprId, row: Row) -> Option<Value> {
        let mut bounder = Bounder::new(model, state, &self.effect, locals, 0, 1);
        bounder.span(expr, row)?.point().filter(|value| value.faults.is_empty() && !bounder.has_read_activity)
    }

    #[inline]
    fn rate(&self, scene: Scene<'_>, flow: &Flow, row: Row) -> Option<Rate> {
        let graph = &scene.model.graph;
        if let Some(whole) = graph.exprs.whole(flow.rate) {
            return Some(Rate::Whole(whole.max(0)));
        }
        let value = self.value(scene, flow.rate, row)?;
        if graph.is_real(flow) {
            return Some(Rate::Real(value.to_inexact().at_least_zero()));
        }
        let least = i128::from(value.sign().is_gt() && graph.is_price(flow));
        value.cut_wide().max(least).try_into().ok().map(Rate::Whole)
    }
}

/// What a flow carries when it is met.
#[derive(Clone, Copy)]
enum Rate {
    Whole(i64),
    Real(Real),
}

impl Rate {
    #[inline]
    fn whole(self) -> Option<i64> {
        if let Self::Whole(whole) = self { Some(whole) } else { None }
    }

    fn real(self) -> Real {
        match self {
            Self::Whole(whole) => (whole as u64).into(),
            Self::Real(real) => real,
        }
    }
}
