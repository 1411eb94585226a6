//! One instruction, in the row at hand.

use micromach::tooling::ir::{Arithmetic, Input, InstId, Lot, Op, ValueId};

use super::{Writer, plan};
use crate::c::body::put;
use crate::c::number::Whole;

impl Writer<'_> {
    pub(super) fn instruction(&mut self, inst: InstId) {
        let op = &self.ir.insts[inst].op;
        if let Some((out, value)) = self.expression(op) {
            return self.set(out, value);
        }
        let guard = match *op {
            Op::Resize { left, arrived, .. } => {
                Whole::Named(format!("({} | {})", self.get(left), self.get(arrived)))
            }
            Op::Report { faults, given, .. } => {
                Whole::Named(format!("({} & {})", self.get(faults), self.get(given)))
            }
            _ => self.get(op.guard()),
        };
        let is_guarded = !matches!(guard, Whole::Known(constant) if constant != 0);
        if is_guarded {
            put!(self.body, "if ({guard} != 0) {{");
        }
        match *op {
            Op::Linear { out, ref sum } => self.or_poison(out, |it| {
                let numerator = it.numerator(sum);
                Some(it.body.whole(format!("floor_or_poison({numerator}, {})", sum.divisor)))
            }),
            Op::Lookup { out, key, ref numerators } => self.or_poison(out, |it| {
                let (key, keys) = (it.get(key), &it.model.graph.exprs.lookups[numerators.lookup].keys);
                it.body.give_up_if(format!("{key} == POISON"));
                it.file.numerator(&mut it.body, keys, &numerators.values, &key)
            }),
            Op::Every { holds, faults, truth, from_faults } => {
                let [held, so_far, truth, more] = [holds, faults, truth, from_faults].map(|it| self.get(it));
                self.set(faults, format!("{so_far} | ({more} & {held})"));
                self.set(holds, format!("{held} & {truth}"));
            }
            _ => self.with_library(inst),
        }
        if is_guarded {
            self.body.line("}");
        }
    }

    /// The result and the value of an instruction that is one C expression.
    fn expression(&mut self, op: &Op) -> Option<(ValueId, String)> {
        Some(match *op {
            Op::Copy { out, from } => (out, self.get(from).to_string()),
            Op::Any { into, from } => (into, format!("{} | {}", self.get(into), self.get(from))),
            Op::Select { out, test, then, otherwise } => {
                (out, format!("{} != 0 ? {} : {}", self.get(test), self.get(then), self.get(otherwise)))
            }
            Op::Binary { out, op, left, right } => (out, arithmetic(op, &self.get(left), &self.get(right))),
            Op::Input { out, input: Input::Now } => {
                (out, "h->step > INT64_MAX ? POISON : (int64_t)h->step".into())
            }
            Op::Input { out, input: Input::Due(interval) } => {
                (out, format!("-(int64_t)(h->step % {interval}u == 0)"))
            }
            Op::Precedes { out, first, second } => {
                (out, format!("at_most({}, {})", self.lot(first), self.lot(second)))
            }
            _ => return None,
        })
    }

    fn lot(&mut self, lot: Lot) -> String {
        if !std::mem::replace(&mut self.has_moment, true) {
            put!(self.body, "{} = moment_of(h);", self.body.declare("uint64_t", "moment".into()));
        }
        format!("lot_of(moment, {:#x}u, {})", lot.key, self.identity(lot.table))
    }

    fn or_poison(&mut self, out: ValueId, work_out: impl FnOnce(&mut Self) -> Option<Whole>) {
        self.set(out, "POISON");
        self.body.rare = self.body.label();
        work_out(self).inspect(|result| self.set(out, result));
        self.body.place(self.body.rare);
    }

    /// Tries each form that an instruction has in C, and then asks the library. A form changes nothing before it gives up.
    fn with_library(&mut self, inst: InstId) {
        let (done, ir, mut can_fail) = (self.body.label(), self.ir, true);
        let mut attempt = |form: &mut dyn FnMut(&mut Self) -> Option<()>| {
            let (mark, rare) = (self.body.mark(), self.body.label());
            self.body.rare = rare;
            if !can_fail || form(self).is_none() {
                self.body.cut(mark);
            } else if self.body.may_go_to(rare, mark) {
                put!(self.body, "goto {done};");
                self.body.place(rare);
            } else {
                can_fail = false;
            }
        };
        match ir.insts[inst].op {
            Op::Settle { out, purpose, ref formula } => {
                attempt(&mut |it| it.settle_fast(out, purpose, formula));
                attempt(&mut |it| it.settle_from_memo(inst, out, purpose));
                attempt(&mut |it| it.settle_exactly(out, purpose, formula));
            }
            Op::Sum { numerator, ref formula, .. } => attempt(&mut |it| it.sum(numerator, formula)),
            Op::Move(ref turn) => attempt(&mut |it| it.make(turn)),
            Op::Serve(ref gate) => attempt(&mut |it| it.serve(gate)),
            Op::Recount(ref recount) => attempt(&mut |it| it.recount(recount)),
            _ => {}
        }
        if can_fail {
            self.ask("ASK_INSTRUCTION", inst.0, &plan::uses(self.ir, [&inst]));
        }
        self.body.place(done);
    }
}

fn arithmetic(op: Arithmetic, left: &Whole, right: &Whole) -> String {
    let function = match op {
        Arithmetic::And => return format!("{left} & {right}"),
        Arithmetic::Or => return format!("{left} | {right}"),
        Arithmetic::Unless => return format!("{left} & ~{right}"),
        Arithmetic::AtMost => "at_most",
        Arithmetic::Differs => "differs",
        Arithmetic::IsMetBy => "is_met_by",
        Arithmetic::Minus => "minus",
        Arithmetic::Plus => "plus_rates",
        Arithmetic::Least => "least",
        Arithmetic::Greatest => "greatest_or_poison",
        Arithmetic::Product => "product_or_poison",
        Arithmetic::Divide => "floor_or_poison",
    };
    format!("{function}({left}, {right})")
}
