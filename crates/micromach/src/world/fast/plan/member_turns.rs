//! Moves within the rows of one table.

use super::members::{Members, Stock};
use super::moves::Planned;
use crate::graph::{NodeId, TableId};
use crate::world::fast::crowd::ops::{Lot, Op, Operand, Two};
use crate::world::reference::Mover;

/// What limits a move besides its own row.
#[derive(Clone, Copy, Debug)]
pub enum Ruling {
    Nothing,
    /// The top level has settled its outcome.
    Settled(Operand),
}

impl Members<'_, '_> {
    /// Makes moves that compete within a row, in the order of their lots. Gives the outcome of each:
    /// whether an `all` turn went through, or what a flow of an `any` turn carried.
    pub fn make(&mut self, moves: &[(&Planned, Ruling)]) -> Vec<Operand> {
        let mut outcomes = vec![Operand::ZERO; moves.len()];
        for (index, is_next) in self.sequence(moves) {
            let (planned, ruling) = moves[index];
            let outcome = match ruling {
                Ruling::Settled(outcome) => self.draft.columns.and(is_next, outcome),
                Ruling::Nothing => {
                    let active = if let Mover::Actor(actor) = planned.standing.mover {
                        self.active(actor)
                    } else {
                        Operand::YES
                    };
                    let go = self.draft.columns.and(active, is_next);
                    self.attempt(planned, go)
                }
            };
            self.commit(planned, outcome);
            let kind = if planned.is_all() { Two::Or } else { Two::Add };
            outcomes[index] = match ruling {
                Ruling::Settled(outcome) => outcome,
                Ruling::Nothing => self.draft.columns.two(kind, outcomes[index], outcome),
            };
        }
        outcomes
    }

    /// The outcomes that moves would have, if the top level were to allow them.
    pub fn rehearse(&mut self, moves: &[(&Planned, Ruling)]) -> Vec<Operand> {
        let stocks = self.draft.stocks.clone();
        let outcomes = self.make(moves);
        self.draft.stocks = stocks;
        outcomes
    }

    /// Whether each row could do its part of a top-level `all` turn.
    pub fn could_join(&mut self, planned: &Planned) -> Operand {
        self.attempt(planned, Operand::YES)
    }

    /// Every row has its own order, so each move is tried at each place, in the rows where it belongs there.
    fn sequence(&mut self, moves: &[(&Planned, Ruling)]) -> Vec<(usize, Operand)> {
        // What a settled move won was there after all that came before it, so it may as well go first.
        if let Some(settled) = moves.iter().position(|(_, ruling)| matches!(ruling, Ruling::Settled(_)))
            && self.all_pull_one_way(moves)
        {
            let mut others = moves.to_vec();
            others.remove(settled);
            let others = self
                .sequence(&others)
                .into_iter()
                .map(|(index, is_next)| (index + usize::from(index >= settled), is_next));
            return [(settled, Operand::YES)].into_iter().chain(others).collect();
        }
        match moves {
            [_] => vec![(0, Operand::YES)],
            [(first, _), (second, _)] => {
                let leads = self.precedes(first, second);
                vec![(0, leads), (1, Operand::YES), (0, self.draft.columns.not(leads))]
            }
            _ => {
                let count = moves.len();
                let mut places: Vec<_> =
                    (0..count).map(|index| Operand::constant((count - 1 - index) as i64)).collect();
                for (first, second) in
                    (0..count).flat_map(|first| (first + 1..count).map(move |second| (first, second)))
                {
                    // A truth is -1.
                    let leads = self.precedes(moves[first].0, moves[second].0);
                    places[first] = self.draft.columns.two(Two::Add, places[first], leads);
                    places[second] = self.draft.columns.two(Two::Subtract, places[second], leads);
                }
                let tries = (0..count)
                    .flat_map(|place| (0..count).map(move |index| (index, Operand::constant(place as i64))));
                let tries = tries.map(|(index, place)| {
                    let reached = self.draft.columns.two(Two::AtMost, places[index], place);
                    (index, self.draft.columns.at_most(reached, place, places[index]))
                });
                tries.collect()
            }
        }
    }

    /// Whether no move can make room for another.
    fn all_pull_one_way(&self, moves: &[(&Planned, Ruling)]) -> bool {
        let ends = || moves.iter().flat_map(|(planned, _)| planned.limits(self.scope.model));
        ends().filter(|end| end.gives).all(|given| !ends().any(|end| !end.gives && end.node == given.node))
    }

    fn precedes(&mut self, first: &Planned, second: &Planned) -> Operand {
        let in_one_turn = first.standing.mover == second.standing.mover;
        let lot = |planned: &Planned| {
            let key =
                planned.standing.flow.filter(|_| in_one_turn).map_or(planned.standing.key, |(_, key)| key);
            Lot { key, per_row: planned.table != TableId::TOP }
        };
        self.draft.columns.push(Op::Precedes(lot(first), lot(second)))
    }

    fn all_open(&mut self, planned: &Planned, given: Operand) -> Operand {
        planned.flows_in(self.scope.model, self.table).fold(given, |given, flow| {
            let open = self.open(flow);
            self.draft.columns.and(given, open)
        })
    }

    /// The outcome of a move as far as its own row decides it.
    fn attempt(&mut self, planned: &Planned, go: Operand) -> Operand {
        let (graph, stocks) =
            (&self.scope.model.graph, (planned.flows.len() > 1).then(|| self.draft.stocks.clone()));
        let mut outcome = go;
        for id in planned.flows_in(self.scope.model, self.table) {
            let (rate, _) = self.rate(id);
            let taken = self
                .member(graph.flows[id].origin)
                .map(|origin| (self.stock(origin).old, self.floor(origin)));
            let given = self
                .member(graph.flows[id].target)
                .and_then(|target| Some((self.max(target)?, self.stock(target).now)));
            let (columns, limits) = (&mut self.draft.columns, taken.into_iter().chain(given));
            if planned.is_all() {
                outcome = limits.fold(outcome, |can, (high, low)| columns.spans(can, rate, high, low));
            } else {
                let most = limits.fold(rate, |most, (high, low)| {
                    let gap = columns.gap(high, low);
                    columns.two(Two::Least, most, gap)
                });
                outcome = columns.and(go, most);
            }
            if stocks.is_some() {
                self.transfer(graph.flows[id].origin, graph.flows[id].target, Operand::YES, rate);
            }
        }
        if let Some(stocks) = stocks {
            self.draft.stocks = stocks;
        }
        self.all_open(planned, outcome)
    }

    fn commit(&mut self, planned: &Planned, outcome: Operand) {
        for id in planned.flows_in(self.scope.model, self.table) {
            let flow = &self.scope.model.graph.flows[id];
            let (truth, amount) =
                if planned.is_all() { (outcome, self.rate(id).0) } else { (Operand::YES, outcome) };
            self.transfer(flow.origin, flow.target, truth, amount);
        }
    }

    fn transfer(&mut self, origin: NodeId, target: NodeId, truth: Operand, amount: Operand) {
        if let Some(origin) = self.member(origin) {
            let Stock { now, old } = self.stock(origin);
            let [now, old] = [now, old].map(|value| self.draft.columns.shift_if(false, value, truth, amount));
            self.draft.stocks.insert(origin, Stock { now, old });
        }
        if let Some(target) = self.member(target) {
            let Stock { now, old } = self.stock(target);
            let now = self.draft.columns.shift_if(true, now, truth, amount);
            self.draft.stocks.insert(target, Stock { now, old });
        }
    }

    /// The node, if it holds an amount in each row.
    fn member(&self, id: NodeId) -> Option<NodeId> {
        let node = &self.scope.model.graph.nodes[id];
        (node.holds() && node.table != TableId::TOP).then_some(id)
    }
}
