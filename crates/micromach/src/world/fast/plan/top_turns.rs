//! The top level's moves, each in the narrowest shape that fits it.

use std::ops::RangeInclusive;

use smallvec::SmallVec;

use super::moves::Planned;
use super::schedule::Use;
use super::{Carried, Nursery, Planner};
use crate::compile::ActorId;
use crate::graph::{FlowId, Kind, NodeId, TableId};
use crate::world::fast::crowd::ops::{Operand, Two};
use crate::world::fast::top::ops::{
    All, Any, Arithmetic, AtMost, Bit, Costs, Fixed, Give, Holder, Leg, Move, Reg, Shift, Take,
};
use crate::world::reference::Mover;

impl Planner<'_> {
    /// A top-level node, if it holds an amount.
    pub(super) fn holder(&mut self, id: NodeId) -> Option<Holder> {
        let node = &self.scope.model.graph.nodes[id];
        if !node.holds() || node.table != TableId::TOP {
            return None;
        }
        let holder = self.holders[id].unwrap_or_else(|| self.new_holder(id));
        self.holders[id] = Some(holder);
        let is_outside = |rounds: &RangeInclusive<usize>| !rounds.contains(&self.round);
        if node.by == 1 && node.instances.is_none() && self.refilled.get(&id).is_some_and(is_outside) {
            return Some(Holder {
                floor: self.scalars.constant(node.min),
                raised: self.scalars.reg(),
                ..holder
            });
        }
        Some(holder)
    }

    fn new_holder(&mut self, id: NodeId) -> Holder {
        let (model, scalars) = (self.scope.model, &mut self.scalars);
        let (node, columns) = (&model.graph.nodes[id], model.layout.nodes[id]);
        let (cell, min) = (Reg(columns.amount as u32), scalars.constant(node.min));
        let max = match node.max {
            Some(max) => scalars.whole(max),
            None => scalars.constant(i64::MAX),
        };
        let mut holder = Holder {
            node: id,
            now: cell,
            floor: min,
            raised: min,
            max,
            bounded: node.max.is_some(),
            instances: None,
        };
        if node.by > 1 {
            holder.floor = Reg(columns.unripe() as u32);
        } else if node.instances.is_some() || (node.kind != Kind::Gate && self.refilled.contains_key(&id)) {
            // Never above the amount, so that arrivals cannot make it overflow.
            holder.floor = scalars.arithmetic(Arithmetic::Least(min, cell), [min.into(), cell.into()]);
        }
        holder.raised = if holder.floor == min { scalars.reg() } else { holder.floor };
        if let Some(table) = node.instances {
            let (left, layout) =
                (*self.budget.get_or_insert_with(|| scalars.reg()), &model.layout.tables[table]);
            holder.instances = Some(Costs { left, birth: layout.birth_cost, row: layout.row_cost });
            // The amount itself follows the instances, when they end and begin.
            let first_floor = holder.floor;
            (holder.now, holder.floor) = (scalars.reg(), scalars.reg());
            holder.raised = holder.floor;
            scalars.push((cell, holder.now), &[], holder.now);
            scalars.push((first_floor, holder.floor), &[first_floor.into()], holder.floor);
            self.nurseries.push(Nursery { table, cell, now: holder.now, floor: holder.floor, first_floor });
        }
        holder
    }

    pub(super) fn leg(&mut self, id: FlowId, rate: Reg) -> Leg {
        let flow = &self.scope.model.graph.flows[id];
        let open = if flow.table == TableId::TOP { self.scalars.open(id) } else { self.scalars.yes };
        Leg {
            rate,
            open,
            origin: self.holder(flow.origin),
            target: self.holder(flow.target),
            moved: self.scalars.zero,
        }
    }

    /// A move of the top level. Flows that lie in instances take part as their totals.
    pub(super) fn top_move(&mut self, planned: &Planned) -> Move {
        let (model, all) = (self.scope.model, planned.is_all());
        let (mut active, mut ok) = (self.scalars.yes, self.scalars.no);
        if let Mover::Actor(actor) = planned.standing.mover {
            active = self.scalars.active(self.scope, actor);
            if all {
                ok = self.outcome_bit(actor);
            }
        }
        let mut legs = Vec::with_capacity(planned.flows.len());
        for &flow in &planned.flows {
            let table = model.graph.flows[flow].table;
            if table == TableId::TOP {
                let (rate, _) = self.scalars.rate(self.scope, flow);
                let mut leg = Leg {
                    moved: if all { self.scalars.zero } else { self.scalars.reg() },
                    ..self.leg(flow, rate)
                };
                self.carried[flow].push(if all {
                    Carried::RateIf(ok, rate)
                } else {
                    Carried::Amount(leg.moved)
                });
                if let (Mover::Actor(actor), false) = (planned.standing.mover, all) {
                    self.moved[actor].push(leg.moved);
                }
                // A closed flow stops the turn at once, unless an earlier one may have a fault to report.
                let may_fault = |leg: &Leg| {
                    leg.target.is_some_and(|target| !target.bounded || target.instances.is_some())
                };
                if leg.open != self.scalars.yes && !legs.iter().any(may_fault) {
                    active = self.scalars.both(active, std::mem::replace(&mut leg.open, self.scalars.yes));
                }
                legs.push(leg);
            } else if planned.top_ends(model).any(|end| end.flow == flow) {
                let (rate, _) = self.members(table).rate(flow);
                let total = self.total(table, rate);
                legs.push(self.leg(flow, total));
            }
        }
        for table in planned.crowds(model) {
            let could = self.members(table).could_join(planned);
            let refusals = self.drafts[table].columns.two(Two::Unless, could, Operand::constant(1));
            let (low, out) = (self.total(table, refusals), self.scalars.bit());
            self.stages.push(
                AtMost { given: active, low, high: self.scalars.zero, out },
                &[active.into(), low.into()],
                &[out.into()],
            );
            active = out;
        }
        Move { standing: planned.standing, all, active, go: active, ok, legs }
    }

    /// Where an `all` turn notes its success: if it can, straight in a request that it triggers.
    fn outcome_bit(&mut self, actor: ActorId) -> Bit {
        let (layout, mut triggered) = (&self.scope.model.layout, self.scope.triggered(actor));
        let only_by_it =
            triggered.find(|&(target, table)| table == TableId::TOP && self.trigger_counts[target] == 1);
        let request = only_by_it.filter(|_| self.scope.fires_on_success(actor));
        let bit =
            request.map_or_else(|| self.scalars.bit(), |(target, _)| Bit(layout.requested[target].column));
        self.outcomes.insert(actor, bit);
        bit
    }

    /// The ends of an `all` turn whose rates and bounds are constant.
    fn shifts(&self, op: &Move) -> Option<SmallVec<[Shift; 4]>> {
        let mut shifts = SmallVec::new();
        for leg in (op.all && op.is_plain(self.scalars.yes)).then_some(&op.legs)? {
            let rate = self.scalars.known(leg.rate).filter(|&rate| rate > 0)?;
            if let Some(origin) = leg.origin {
                let least = self.scalars.known(origin.floor)?.checked_add(rate)?;
                shifts.push(Shift {
                    now: origin.now,
                    change: -rate,
                    least,
                    span: i64::MAX.abs_diff(least),
                    unbounded: None,
                });
            }
            if let Some(target) = leg.target {
                let most = self
                    .scalars
                    .known(target.max)
                    .filter(|_| target.raised != target.floor)?
                    .checked_sub(rate)?;
                let unbounded = (!target.bounded).then_some(target.node);
                shifts.push(Shift {
                    now: target.now,
                    change: rate,
                    least: i64::MIN,
                    span: most.abs_diff(i64::MIN),
                    unbounded,
                });
            }
        }
        Some(shifts)
    }

    pub(super) fn push_move(&mut self, op: Move) {
        let (reads, writes) = (op.reads(op.go), op.writes());
        let (go, ok) = (op.go, op.ok);
        match self.shifts(&op).as_deref() {
            Some(&[a]) => return self.stages.push(Fixed { go, ok, shifts: [a] }, &reads, &writes),
            Some(&[a, b]) => return self.stages.push(Fixed { go, ok, shifts: [a, b] }, &reads, &writes),
            Some(&[a, b, c]) => {
                return self.stages.push(Fixed { go, ok, shifts: [a, b, c] }, &reads, &writes);
            }
            Some(&[a, b, c, d]) => {
                return self.stages.push(Fixed { go, ok, shifts: [a, b, c, d] }, &reads, &writes);
            }
            _ => {}
        }
        let takes = op.legs.iter().filter_map(|leg| {
            leg.origin.map(|origin| Take { rate: leg.rate, now: origin.now, floor: origin.floor })
        });
        let gives = op.legs.iter().filter_map(|leg| {
            let Holder { node, now, raised, max, bounded, .. } = leg.target?;
            Some(Give { rate: leg.rate, now, max, floor: raised, unbounded: (!bounded).then_some(node) })
        });
        let (takes, gives): (SmallVec<[_; 3]>, SmallVec<[_; 2]>) = (takes.collect(), gives.collect());
        let moved = op.legs.first().map_or(self.scalars.zero, |leg| leg.moved);
        macro_rules! shapes {
            ($($all:literal: $shape:ident $result:ident [$($take:ident)*] [$($give:ident)*],)*) => {
                match (op.all, &takes[..], &gives[..]) {
                    _ if !op.is_plain(self.scalars.yes) => self.stages.push(op, &reads, &writes),
                    $(($all, &[$($take),*], &[$($give),*]) => {
                        self.stages.push($shape { go, $result, takes: [$($take),*], gives: [$($give),*] }, &reads, &writes)
                    })*
                    _ => self.stages.push(op, &reads, &writes),
                }
            };
        }
        shapes! {
            true: All ok [a] [],
            true: All ok [a b] [],
            true: All ok [a b c] [],
            true: All ok [] [x],
            true: All ok [] [x y],
            true: All ok [a] [x],
            true: All ok [a b] [x],
            false: Any moved [a] [],
            false: Any moved [] [x],
            false: Any moved [a] [x],
        }
    }
}

impl Move {
    fn holders(&self) -> impl Iterator<Item = Holder> + Clone {
        self.legs.iter().flat_map(|leg| [leg.origin, leg.target]).flatten()
    }

    /// Whether its few ends are all different, none is an instance pool, and `go` tells that all its flows are open.
    fn is_plain(&self, yes: Bit) -> bool {
        let holders = self.holders();
        let is_repeated = |(index, holder): (usize, Holder)| {
            holders.clone().take(index).any(|other| other.node == holder.node)
        };
        self.legs.len() <= 4
            && self.legs.iter().all(|leg| leg.open == yes)
            && holders.clone().all(|holder| holder.instances.is_none())
            && !holders.clone().enumerate().any(is_repeated)
    }

    pub(super) fn reads(&self, go: Bit) -> Vec<Use> {
        self.legs.iter().map(|leg| leg.rate.into()).chain([go.into()]).collect()
    }

    pub(super) fn writes(&self) -> Vec<Use> {
        let mut writes = Vec::with_capacity(3 * self.legs.len() + 1);
        self.holders().for_each(|holder| writes.extend(holder.uses()));
        if self.all {
            writes.push(self.ok.into());
        } else {
            writes.extend(self.legs.iter().map(|leg| Use::from(leg.moved)));
        }
        writes
    }
}

impl Holder {
    /// What keeps the operations on it in their order.
    pub(super) fn uses(self) -> impl Iterator<Item = Use> {
        [self.now].into_iter().chain(self.instances.map(|costs| costs.left)).map(Use::from)
    }
}
