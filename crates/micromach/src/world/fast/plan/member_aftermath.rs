//! What follows the turns in the rows of one table, and what is written back to them.

use super::members::Members;
use crate::compile::ActorId;
use crate::graph::FlowId;
use crate::hash::Map;
use crate::world::fast::crowd::ops::{Column, Op, Operand, Two};
use crate::world::reference::Mover;

impl Members<'_, '_> {
    /// `given`, and the flow is open and has carried at least its rate.
    pub fn is_met(&mut self, flow: FlowId, given: Operand) -> Operand {
        let (open, (rate, _)) = (self.open(flow), self.rate(flow));
        let (given, carried) = (self.draft.columns.and(given, open), self.carried(flow));
        self.draft.columns.at_most(given, rate, carried)
    }

    pub fn has_carried(&mut self, flow: FlowId) -> Operand {
        let carried = self.carried(flow);
        self.draft.columns.two(Two::AtLeast, carried, Operand::constant(1))
    }

    fn carried(&self, flow: FlowId) -> Operand {
        self.draft.carried.get(&flow).copied().unwrap_or(Operand::ZERO)
    }

    pub fn fires(&mut self, actor: ActorId) -> Operand {
        if self.scope.fires_on_success(actor) {
            return self.draft.outcomes[&actor];
        }
        let worked = &self.scope.model.wiring.worked[actor];
        let stirred = worked.iter().fold(self.active(actor), |stirred, &flow| {
            let carried = self.has_carried(flow);
            self.draft.columns.or(stirred, carried)
        });
        worked.iter().fold(stirred, |fires, &flow| self.is_met(flow, fires))
    }

    /// Whether an actor has acted, given what the flows of its turn carried in it.
    pub fn has_acted(&mut self, actor: ActorId, shares: impl Iterator<Item = Operand>) -> Operand {
        let columns = &mut self.draft.columns;
        match shares.reduce(|a, b| columns.two(Two::Greatest, a, b)) {
            Some(most) => columns.two(Two::AtLeast, most, Operand::constant(1)),
            None => self.active(actor),
        }
    }

    /// Whether something has flowed from the instance's `self`, and left it at its `min` or below.
    pub fn ends(&mut self) -> Option<Operand> {
        let graph = &self.scope.model.graph;
        let pool = graph.tables[self.table].self_pool?;
        let (start, stock) = (self.start(pool), self.stock(pool));
        let columns = &mut self.draft.columns;
        (stock.old != start).then(|| {
            let (is_untouched, is_spent) = (
                columns.two(Two::AtLeast, stock.old, start),
                columns.two(Two::AtMost, stock.now, Operand::constant(graph.nodes[pool].min)),
            );
            columns.two(Two::Unless, is_untouched, is_spent)
        })
    }

    /// Stores all that the step changes in the table.
    pub fn write_back(&mut self, actors: &[ActorId], flows: &[FlowId], requests: &Map<ActorId, Operand>) {
        let (model, mut stores) = (self.scope.model, Vec::new());
        for &node in &model.layout.tables[self.table].holders {
            let (columns, by, stock) =
                (model.layout.nodes[node], model.graph.nodes[node].by, self.stock(node));
            stores.extend(
                (stock.now != self.start(node)).then_some((Column::Cells(columns.amount), stock.now)),
            );
            if by > 1 {
                let (unripe, lanes) = (self.floor(node), &mut self.draft.columns);
                let (arrived, ripened) =
                    (lanes.two(Two::Subtract, stock.now, stock.old), lanes.load(Column::Ring(columns, by)));
                let change = lanes.two(Two::Subtract, arrived, ripened);
                stores.extend([
                    (Column::Cells(columns.unripe()), lanes.two(Two::Add, unripe, change)),
                    (Column::Ring(columns, by), arrived),
                ]);
            }
        }
        for &flow in flows {
            stores.extend(
                model.layout.remainders[flow]
                    .map(|column| (Column::Cells(column), self.next_remainder(flow, column))),
            );
        }
        let mut bytes = vec![None; model.layout.tables[self.table].flag_columns];
        for (&actor, flag) in
            actors.iter().flat_map(|actor| self.scope.requests(*actor).map(move |flag| (actor, flag)))
        {
            let byte = bytes[flag.column as usize].get_or_insert(Operand::ZERO);
            if let Some(&is_asked) = requests.get(&actor).filter(|_| flag == model.layout.requested[actor]) {
                *byte =
                    self.draft.columns.shift_if(true, *byte, is_asked, Operand::constant(flag.mask.into()));
            }
        }
        stores.extend(
            bytes.into_iter().enumerate().filter_map(|(column, byte)| Some((Column::Flags(column), byte?))),
        );
        for (column, value) in stores {
            self.draft.columns.change(|lanes| Op::Store(column, lanes), value);
        }
    }

    fn next_remainder(&mut self, flow: FlowId, column: usize) -> Operand {
        let in_turn = self.scope.movers(flow).into_iter().fold(Operand::NO, |in_turn, mover| {
            let active = if let Mover::Actor(actor) = mover { self.active(actor) } else { Operand::YES };
            self.draft.columns.or(in_turn, active)
        });
        let (moves_on, (_, next)) = (self.is_met(flow, in_turn), self.rate(flow));
        let columns = &mut self.draft.columns;
        let remainder = columns.load(Column::Cells(column));
        let (taken, kept) = (columns.and(moves_on, next), columns.two(Two::Unless, moves_on, remainder));
        columns.two(Two::Greatest, taken, kept)
    }
}
