//! Moves and gates whose ends are plain amounts, and real pools that only fill.
//!
//! Each gives up where a target without a `max` lacks room, as that has a fault to report.

use std::collections::HashSet;

use micromach::tooling::ir::{End, Gate, Move, Recount, ValueId};

use super::Writer;
use crate::c::body::put;
use crate::c::file::comment;
use crate::c::number::{REAL, Whole, fits};

impl Writer<'_> {
    pub(super) fn make(&mut self, it: &Move) -> Option<()> {
        let has_ends = it.legs.iter().all(|leg| leg.ends().next().is_some());
        if !has_ends || !it.full.is_empty() || it.is_deep() || it.has_figures() || !it.has_distinct_ends() {
            return None;
        }
        if let Some(flow) = it.legs.first().map(|leg| &self.model.graph.flows[leg.flow]) {
            let [origin, target] = [flow.origin, flow.target].map(|end| self.model.graph.node_path(end));
            self.body.line(&comment(&format!("{origin} to {target}")));
        }
        let out = if it.is_all { self.make_all(it) } else { self.make_any(it) };
        self.set(it.out, out);
        self.body.line("} else {");
        self.set(it.out, 0);
        self.body.line("}");
        Some(())
    }

    /// These two open a block in which the move is made, and give its result.
    fn make_all(&mut self, it: &Move) -> Whole {
        let ends: Vec<_> = it.legs.iter().flat_map(|leg| leg.ends().map(|end| (end, leg.rate))).collect();
        let (unbounded, bounded): (Vec<_>, Vec<_>) = ends.iter().partition(|((end, _), _)| end.is_unbounded);
        let tests: String =
            bounded.into_iter().map(|&(end, rate)| format!(" && {}", self.fits(end, rate))).collect();
        put!(self.body, "if ({} != 0{tests}) {{", self.get(it.go));
        for &(end, rate) in unbounded {
            let fits = self.fits(end, rate);
            self.body.give_up_if(format!("!({fits})"));
        }
        for &(end, rate) in ends.iter().filter(|_| !it.is_dry) {
            let rate = self.get(rate);
            self.change(end, &rate);
        }
        Whole::Known(-1)
    }

    fn make_any(&mut self, it: &Move) -> Whole {
        put!(self.body, "if ({} != 0) {{", self.get(it.go));
        let mut amount = self.get(it.legs[0].rate);
        for end in it.ends() {
            let [high, low] = self.bounds(end);
            match end.0.is_unbounded {
                true => self.body.give_up_if(format!("!fits({amount}, {high}, {low})")),
                false => amount = self.body.whole(format!("cut_to({amount}, {high}, {low})")),
            }
        }
        it.ends().filter(|_| !it.is_dry).for_each(|end| self.change(end, &amount));
        amount
    }

    /// An end can carry what the first lies above the second.
    fn bounds(&mut self, (end, is_target): (&End, bool)) -> [Whole; 2] {
        let (amount, limit) = (self.get(end.amount), self.get(end.limit));
        if is_target { [limit, amount] } else { [amount, limit] }
    }

    fn fits(&mut self, end: (&End, bool), rate: ValueId) -> String {
        let [high, low] = self.bounds(end);
        fits(&self.get(rate), &high, &low)
    }

    fn change(&mut self, (end, is_target): (&End, bool), amount: &Whole) {
        self.count(end.amount, if is_target { "plus" } else { "minus" }, amount);
        self.count(end.raised, "plus", amount);
    }

    fn count(&mut self, variable: ValueId, function: &str, amount: &Whole) {
        let so_far = self.get(variable);
        self.set(variable, format!("{function}({so_far}, {amount})"));
    }

    /// While every output is open and has room, a circle is a line on which each has a stretch of its weight, again
    /// and again. What a gate holds moves it along that line, and each output gets what it passes of its stretches.
    pub(super) fn serve(&mut self, gate: &Gate) -> Option<()> {
        let targets = || gate.outputs.iter().filter_map(|leg| leg.target.as_ref());
        let are_distinct = targets().map(|end| end.amount).collect::<HashSet<_>>().len() == targets().count();
        let place = gate.place.filter(|_| gate.is_plain && are_distinct && !gate.outputs.is_empty())?;
        let [at, given, served, held] = [place[0], place[1], place[2], gate.held].map(|it| self.get(it));
        self.body.line(&comment(&self.model.graph.node_path(gate.node)));
        let (mut stretches, mut round) = (Vec::new(), Whole::Known(0));
        for leg in &gate.outputs {
            let weight = self.get(leg.rate);
            self.body.give_up_if(format!("{weight} <= 0 || {weight} == INT64_MAX"));
            stretches.push((round.clone(), weight.clone()));
            round = self.body.add(&round, &weight);
        }
        let from = self.body.whole(-1);
        for (nth, (start, weight)) in stretches.iter().enumerate() {
            put!(
                self.body,
                "if ({at} == {nth} && {given} >= 0 && {given} < {weight}) {from} = {start} + {given};"
            );
        }
        self.body.give_up_if(format!("{from} < 0 || {served} != 0 || {held} < 0"));
        let end = self.body.add(&from, &held);
        let (rounds, to) = (
            self.body.whole(format!("floor_of({end}, {round})")),
            self.body.whole(format!("rest_of({end}, {round})")),
        );
        let mut shares = Vec::new();
        for (leg, (start, weight)) in gate.outputs.iter().zip(&stretches) {
            let passed = |point| format!("least(greatest({point} - {start}, 0), {weight})");
            shares.push(self.body.whole(format!(
                "{rounds} * {weight} - {} + {}",
                passed(&from),
                passed(&to)
            )));
            if let Some((target, share)) = leg.target.as_ref().zip(shares.last()) {
                let [high, low] = self.bounds((target, true));
                self.body.give_up_if(format!("!fits({share}, {high}, {low})"));
            }
        }
        for ((leg, &(_, tally)), share) in gate.outputs.iter().zip(&gate.tallies).zip(&shares) {
            leg.target.inspect(|target| self.change((target, true), share));
            self.count(tally, "plus", share);
        }
        for (nth, (start, _)) in stretches.iter().enumerate() {
            put!(self.body, "if ({to} >= {start}) {at} = {nth}, {given} = {to} - {start};");
        }
        self.set(gate.held, 0);
        Some(())
    }

    pub(super) fn recount(&mut self, it: &Recount) -> Option<()> {
        let only_fills =
            it.pool.figures == ValueId::ZERO && it.is_spent == ValueId::ZERO && it.outputs.is_empty();
        if !only_fills || it.inputs.iter().any(|leg| leg.table != self.table) {
            return None;
        }
        let [bits, scale] = it.pool.amount.map(|word| self.get(word));
        let mut total = self.body.real_of_words(bits, scale);
        for leg in &it.inputs {
            let (rate, scale) = (self.get(leg.rate), self.get(leg.scale));
            let carried = match leg.is_real {
                true => self.body.real_of_words(rate, scale),
                false => self.body.keep(REAL, format!("rounded((double)(uint64_t){rate})")),
            };
            total = self.body.real(format!("{total} + {carried}"));
        }
        self.set(it.pool.amount[0], format!("bits_of({total})"));
        Some(())
    }
}
