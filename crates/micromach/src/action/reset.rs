//! `reset`: nodes go back to how a new world has them.

use super::journal::{Entry, Told};
use super::{Formulas, Outcome, Runner};
use crate::graph::{Kind, NodeId, Path, When};
use crate::number::Binary;
use crate::reference::Change;
use crate::state::Row;
use crate::turnover::first_words;

impl<F: Formulas> Runner<'_, F> {
    /// Every subscript and `at` is read before anything changes, and a `max` after all the amounts are in.
    #[inline(never)]
    pub(super) fn reset(&mut self, paths: &[Path]) -> Outcome {
        let mut places = std::mem::take(&mut self.memory.resets);
        places.clear();
        let found = paths.iter().try_for_each(|path| self.follow(path).map(|place| places.push(place)));
        let outcome = found.and_then(|()| self.reset_places(&places));
        self.memory.resets = places;
        outcome
    }

    fn reset_places(&mut self, places: &[(NodeId, Row)]) -> Outcome {
        let graph = &self.model.graph;
        let is_computed = |&&(node, _): &&(NodeId, Row)| graph.exprs.constant(graph.nodes[node].at).is_none();
        self.memory.firsts.clear();
        for place @ &(node, row) in places {
            if is_computed(&place) && graph.nodes[node].is_real() {
                let (significand, scale) = self.real(graph.nodes[node].at, row)?.to_bits();
                self.memory.firsts.extend([significand as i64, scale]);
            } else if is_computed(&place) {
                let at = self.whole(graph.nodes[node].at, row)?;
                self.memory.firsts.push(at);
            }
            if graph.nodes[node].instances.is_some() {
                self.work_out_firsts(*place)?;
            }
        }
        let (mut first, (_, told)) = (0, self.mark());
        for place in places {
            self.tell(Told::Changed(Change::Reset(place.0, place.1)));
            self.formulas.overwrites(place.0, place.1);
            self.clear(*place)?;
            self.restart(*place, is_computed(&place), &mut first)?;
        }
        for &place @ (node, row) in places.iter().filter(is_computed) {
            let first = self.state.number_in(self.model, node, row);
            self.hold_to_max(place)?;
            // An observer hears of one change, to the amount that stays.
            let mut changes = self.memory.told[told..].iter_mut().map(|(_, told)| told);
            if let Some(Told::Adjusted(_, change)) =
                changes.find(|it| matches!(it, Told::Adjusted(at, _) if *at == place))
            {
                let cut = first.binary(Binary::Subtract, self.state.number_in(self.model, node, row));
                *change = change.binary(Binary::Subtract, cut);
            }
        }
        Ok(())
    }

    /// All but its amount.
    fn clear(&mut self, (id, row): (NodeId, Row)) -> Outcome {
        let (model, node, columns) = (self.model, &self.model.graph.nodes[id], self.model.layout.nodes[id]);
        if node.kind == Kind::Gate && !node.random {
            columns.place().into_iter().try_for_each(|it| self.write(row, it, 0))?;
        }
        if columns.holds_back {
            self.write(row, columns.unripe(), 0)?;
        }
        if node.by > 1 {
            self.note(Entry::Emptied(id, row))?;
        }
        let actor = model.wiring.actor_of[id];
        for it in [Some(actor), model.wiring.actors[actor].delivery].into_iter().flatten() {
            self.write_flag(row, model.layout.requested[it], it == actor && node.when == When::Start)?;
            let others = [model.layout.activated[it], model.layout.woken[it]];
            others.into_iter().flatten().try_for_each(|flag| self.write_flag(row, flag, false))?;
        }
        for &flow in &model.agenda.carries[id] {
            let mut copies = self.state.members(row, model.graph.flows[flow].table);
            while let Some((copy, column)) = copies.next(self.state).zip(model.layout.remainders[flow]) {
                self.write(copy, column, 0)?;
            }
        }
        Ok(())
    }

    /// Gives a node its first amount. What was computed for it starts at `first`, which it moves on.
    fn restart(&mut self, place @ (id, row): (NodeId, Row), is_computed: bool, first: &mut usize) -> Outcome {
        let (model, node, start) = (self.model, &self.model.graph.nodes[id], *first);
        *first += if is_computed { 1 + usize::from(node.is_real()) } else { 0 };
        if !node.holds() {
            return Ok(());
        }
        let old = self.state.number_in(model, id, row);
        let Some(table) = node.instances else {
            let computed = (model.layout.nodes[id].amount..).zip(start..*first);
            computed
                .into_iter()
                .try_for_each(|(column, word)| self.write(row, column, self.memory.firsts[word]))?;
            first_words(model, id).try_for_each(|(column, word)| self.write(row, column, word))?;
            self.tell_change(place, old);
            return Ok(());
        };
        self.end_oldest(table, row, u64::MAX)?;
        self.tell_change(place, old);
        let count = match model.graph.exprs.whole(node.at) {
            Some(count) => count,
            None => self.max(place)?.min(self.memory.firsts[start]),
        };
        let inner = std::mem::replace(first, *first + self.turnover.computed[table]);
        self.begin_many(table, row, count, inner)?;
        self.tell_change(place, 0.into());
        Ok(())
    }

    fn hold_to_max(&mut self, place @ (id, row): (NodeId, Row)) -> Outcome {
        let (model, node) = (self.model, &self.model.graph.nodes[id]);
        match node.max.filter(|_| node.instances.is_none()) {
            Some(max) if node.is_real() => {
                let (max, amount) = (self.real(max, row)?, self.state.real(model, id, row));
                self.write_real(id, row, if max.order(amount).is_lt() { max } else { amount })
            }
            Some(_) => {
                let amount = self.max(place)?.min(self.state.amount(model, id, row));
                self.write(row, model.layout.nodes[id].amount, amount)
            }
            None => Ok(()),
        }
    }
}
