//! Moves and gates whose ends are plain amounts, and real pools that only fill.
//!
//! Each gives up where a target without a `max` lacks room, as that has a fault to report.

use micromach::tooling::ir::{End, Gate, Move, Recount, ValueId};

use super::Writer;
use crate::c::body::put;
use crate::c::file::comment;
use crate::c::number::{REAL, WHOLE, Whole, fits};

/// A gate that needs more rounds than this is better served by the library, which skips them.
const MAX_ROUNDS: usize = 4;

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

    /// Serves the outputs in turn while each has room for its share. The library goes on from wherever this stops.
    pub(super) fn serve(&mut self, gate: &Gate) -> Option<()> {
        let [at, given, served] =
            gate.place.filter(|_| gate.is_plain && !gate.outputs.is_empty())?.map(|it| self.get(it));
        let (held, round, done) = (self.get(gate.held), self.body.variable(WHOLE), self.body.label());
        self.body.line(&comment(&self.model.graph.node_path(gate.node)));
        self.body.give_up_if(format!("{served} != 0 || {given} < 0 || {held} < 0"));
        put!(self.body, "for ({round} = 0; {round} < {MAX_ROUNDS}; {round}++) {{");
        for (place, (leg, &(_, tally))) in gate.outputs.iter().zip(&gate.tallies).enumerate() {
            let weight = self.get(leg.rate);
            put!(self.body, "if ({at} == {place}) {{");
            self.body.give_up_if(format!("{weight} <= {given} || {weight} == INT64_MAX"));
            let share = self.body.whole(format!("least({held}, {weight} - {given})"));
            if let Some(target) = &leg.target {
                let [high, low] = self.bounds((target, true));
                self.body.give_up_if(format!("!fits({share}, {high}, {low})"));
                self.change((target, true), &share);
            }
            self.count(tally, "plus", &share);
            put!(self.body, "{held} -= {share};");
            put!(self.body, "{given} += {share};");
            put!(
                self.body,
                "if ({given} == {weight}) {at} = {}, {given} = 0;",
                (place + 1) % gate.outputs.len()
            );
            put!(self.body, "if ({held} == 0) goto {done};");
            self.body.line("}");
        }
        self.body.line("}");
        put!(self.body, "goto {};", self.body.rare);
        self.body.place(done);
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
