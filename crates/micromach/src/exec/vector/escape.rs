//! The operations that have no kernels: the scalar executor runs them, in the lanes where they have work.

use std::ops::Range;

use super::Assumptions;
use super::kernels::{self, Amounts};
use super::lane::Lane;
use super::program::{Bound, Escape, Operand, Slot};
use super::run::Block;
use super::tier::kernel;
use crate::compile::TableLayout;
use crate::draw::Site;
use crate::exec::formula::chance;
use crate::exec::lottery::Lottery;
use crate::exec::machine::Machine;
use crate::exec::registers::Registers;
use crate::ir::{Contest, Dice, Draw, Numerators, Op, POISON, Purpose, ValueId};
use crate::state::Row;

/// A claim that cannot be served in full is halved until it has no more lanes than this.
const MAX_SCALAR_CLAIM: usize = 16;

impl Escape {
    /// The one slot that it reads, if it has work in every lane.
    fn only_input(&self) -> Option<Slot> {
        let mut slots = self
            .inputs
            .iter()
            .filter_map(|it| if let Operand::Slot(slot) = it.1 { Some(slot) } else { None });
        slots.next().filter(|&first| self.mask == Operand::TRUE && slots.all(|slot| slot == first))
    }

    /// What stands for a value. One that is the same for all rows is a constant.
    fn operand(&self, value: ValueId, registers: &Registers<'_>) -> Operand {
        match self.inputs.iter().find(|it| it.0 == value).map(|it| it.1) {
            Some(Operand::Uniform(value, _)) => Operand::Constant(registers[value]),
            known => known.unwrap_or(Operand::Constant(registers[value])),
        }
    }
}

impl Machine<'_, '_> {
    pub(super) fn escape<L: Lane>(
        &mut self,
        registers: &mut Registers<'_>,
        escape: &Escape,
        assumed: &mut Assumptions,
        block: &mut Block<'_, L>,
    ) {
        let (routine, lanes) = (self.routine, 0..block.rows.len());
        match routine.ir.insts[escape.inst].op {
            Op::Acted { node, .. } if self.context.watched.is_none_or(|watched| !watched[node]) => {}
            Op::Sum { numerator, .. } if self.add_terms(registers, escape, numerator, block) => {}
            Op::Contest(ref contest) => match routine.lotteries.get(&escape.inst) {
                Some(lottery) => self.claim(registers, escape, (contest, lottery), assumed, block, lanes),
                None => self.execute_lanes(registers, escape, assumed, block, lanes),
            },
            Op::Serve(ref gate) => {
                self.each_lane(registers, escape, assumed, block, lanes, |machine, registers| {
                    if !escape.circle.as_ref().is_some_and(|circle| circle.serve(registers.reborrow())) {
                        machine.serve(registers, gate);
                    }
                })
            }
            Op::Lookup { key, ref numerators, .. } => {
                self.look_up_lanes(registers, escape, (key, numerators), assumed, block)
            }
            Op::Draw(ref draw) if self.draw_chances(registers, escape, draw, assumed, block) => {}
            Op::Settle { out, purpose, ref formula } if !matches!(purpose, Purpose::Carry(_)) => {
                let memo = routine.memos.get(&escape.inst);
                let settle = |machine: &mut Self, registers: &mut Registers<'_>| {
                    let results = machine.settle_exactly(registers, memo, out, purpose, formula);
                    machine.give_results(registers, out, purpose, results);
                };
                match escape.only_input() {
                    Some(key) => self.each_key(registers, escape, assumed, block, key, settle),
                    None => self.each_lane(registers, escape, assumed, block, lanes, settle),
                }
            }
            _ => self.execute_lanes(registers, escape, assumed, block, lanes),
        }
    }

    #[inline(never)]
    fn execute_lanes<L: Lane>(
        &mut self,
        registers: &mut Registers<'_>,
        escape: &Escape,
        assumed: &mut Assumptions,
        block: &mut Block<'_, L>,
        lanes: Range<usize>,
    ) {
        self.each_lane(registers, escape, assumed, block, lanes, |machine, registers| {
            machine.execute(registers, escape.inst)
        });
    }

    #[inline(always)]
    fn each_lane<L: Lane>(
        &mut self,
        registers: &mut Registers<'_>,
        escape: &Escape,
        assumed: &mut Assumptions,
        block: &mut Block<'_, L>,
        lanes: Range<usize>,
        mut run: impl FnMut(&mut Self, &mut Registers<'_>),
    ) {
        const RUN: usize = 64;
        let mask = match escape.mask {
            Operand::Slot(slot) => Some(slot),
            Operand::Uniform(value, _) if registers[value] == 0 => return,
            _ => None,
        };
        if mask
            .map(|mask| block.slot(mask))
            .is_some_and(|mask| !kernel!(self.memory.tier, kernels::any(mask)))
        {
            return;
        }
        for start in lanes.clone().step_by(RUN) {
            let end = lanes.end.min(start + RUN);
            let all = u64::MAX >> (RUN - (end - start));
            let mut waiting = mask
                .map_or(all, |mask| kernels::matches(&block.slot(mask)[start..end], |it| it != L::default()));
            while waiting != 0 {
                let lane = start + waiting.trailing_zeros() as usize;
                waiting &= waiting - 1;
                self.run_lane(registers, escape, assumed, block, lane, &mut run);
            }
        }
    }

    /// Runs a function of one slot in one lane that has each number, and copies its results to the others.
    #[inline(always)]
    fn each_key<L: Lane>(
        &mut self,
        registers: &mut Registers<'_>,
        escape: &Escape,
        assumed: &mut Assumptions,
        block: &mut Block<'_, L>,
        keys: Slot,
        mut run: impl FnMut(&mut Self, &mut Registers<'_>),
    ) {
        let (mut last_lanes, stride) = ([u16::MAX; 256], block.stride);
        for lane in 0..block.rows.len() {
            let keys = block.slot(keys);
            let known = &mut last_lanes[usize::from(keys[lane].wide() as u8)];
            if keys.get(usize::from(*known)) != Some(&keys[lane]) {
                *known = lane as u16;
                self.run_lane(registers, escape, assumed, block, lane, &mut run);
                continue;
            }
            for start in escape.outputs.iter().map(|&(_, slot, _)| slot.0 as usize * stride) {
                block.lanes[start + lane] = block.lanes[start + usize::from(*known)];
            }
        }
    }

    #[inline(always)]
    fn run_lane<L: Lane>(
        &mut self,
        registers: &mut Registers<'_>,
        escape: &Escape,
        assumed: &mut Assumptions,
        block: &mut Block<'_, L>,
        lane: usize,
        run: &mut impl FnMut(&mut Self, &mut Registers<'_>),
    ) {
        for &(value, operand) in &escape.inputs {
            registers[value] = match operand {
                Operand::Slot(slot) => block.lanes[slot.0 as usize * block.stride + lane].wide(),
                Operand::Constant(constant) => constant,
                Operand::Uniform(uniform, _) => registers[uniform],
            };
        }
        self.row = Row { table: block.table, index: (block.rows.start + lane) as u32 };
        run(self, registers);
        for &(value, slot, bound) in &escape.outputs {
            if let Bound::Assumed(input) = bound {
                assumed.admit(input, registers[value]);
            }
            block.lanes[slot.0 as usize * block.stride + lane] = L::narrow(registers[value]);
        }
    }

    fn look_up_lanes<L: Lane>(
        &self,
        registers: &Registers<'_>,
        escape: &Escape,
        (key, numerators): (ValueId, &Numerators),
        assumed: &mut Assumptions,
        block: &mut Block<'_, L>,
    ) {
        let &[(_, out, Bound::Assumed(input))] = &escape.outputs[..] else {
            unreachable!("a lookup has one result, whose range is assumed")
        };
        let (exprs, mut least, mut greatest) = (&self.context.model.graph.exprs, 0, 0);
        let mut get = |key: i64| {
            let numerator = numerators.get(exprs, key);
            (least, greatest) = (numerator.min(least), numerator.max(greatest));
            L::narrow(numerator)
        };
        match escape.operand(key, registers) {
            Operand::Constant(key) => block.with_operand(out, Operand::ZERO, registers).0.fill(get(key)),
            keys => match block.with_operand(out, keys, registers) {
                (out, Amounts::Each(keys)) => {
                    out.iter_mut().zip(keys).for_each(|(out, key)| *out = get(key.wide()))
                }
                (out, Amounts::Same(key)) => out.fill(get(key.wide())),
            },
        }
        [least, greatest].into_iter().for_each(|numerator| assumed.admit(input, numerator));
    }

    /// Adds a block's terms to a sum at once. Tells whether it could.
    fn add_terms<L: Lane>(
        &self,
        registers: &mut Registers<'_>,
        escape: &Escape,
        numerator: ValueId,
        block: &Block<'_, L>,
    ) -> bool {
        let (tier, Some((terms, doubt))) = (self.memory.tier, escape.terms) else { return false };
        let is_doubted = match doubt {
            Operand::Slot(doubt) => kernels::any(block.slot(doubt)),
            Operand::Constant(doubt) => doubt != 0,
            Operand::Uniform(doubt, _) => registers[doubt] != 0,
        };
        if is_doubted || registers[numerator] == POISON {
            return false;
        }
        let terms = block.slot(terms);
        let total =
            i64::try_from(kernel!(tier, L::sum(terms.iter().copied())) + i128::from(registers[numerator]));
        total.ok().filter(|&total| total != POISON).map(|total| registers[numerator] = total).is_some()
    }

    /// Draws a flow's first chance, if its odds are the same for all rows. Tells whether it could.
    fn draw_chances<L: Lane>(
        &mut self,
        registers: &Registers<'_>,
        escape: &Escape,
        draw: &Draw,
        assumed: &mut Assumptions,
        block: &mut Block<'_, L>,
    ) -> bool {
        let is_first = draw.dice == Dice::Chance
            && self.context.state.tables[block.table].depth == 1
            && escape.inputs.is_empty();
        let (true, &[(_, results, Bound::Assumed(result)), (_, counts, Bound::Assumed(count))]) =
            (is_first, &escape.outputs[..])
        else {
            return false;
        };
        if registers[draw.given] != 0 {
            let (moment, key, odds) =
                (self.moment(), draw.key, f64::from_bits(registers[draw.operands[0]] as u64));
            let serials =
                &self.context.state.tables[block.table].column(TableLayout::SERIAL)[block.rows.clone()];
            let drawn = i64::from(odds > 0.0 && odds <= 1.0);
            block.with_operand(counts, Operand::ZERO, registers).0.fill(L::narrow(drawn));
            let out = block.with_operand(results, Operand::ZERO, registers).0;
            kernel!(self.memory.tier, out => kernels::map(
                out,
                serials,
                #[inline(always)]
                |serial| L::narrow(chance(odds, &mut moment.stream(Site { key, instance: serial as u64 }))),
            ));
            [result, count].into_iter().for_each(|input| assumed.admit(input, 1));
        }
        true
    }

    /// Serves the tickets of some lanes oldest first, out of amounts of the top level.
    fn claim<L: Lane>(
        &mut self,
        registers: &mut Registers<'_>,
        escape: &Escape,
        (contest, lottery): (&Contest, &Lottery),
        assumed: &mut Assumptions,
        block: &mut Block<'_, L>,
        lanes: Range<usize>,
    ) {
        self.row = Row::TOP;
        let is_plain = contest
            .moves
            .iter()
            .all(|it| it.full.iter().all(|&(full, _)| escape.operand(full, registers) == Operand::ZERO));
        if is_plain && self.serve_lanes(registers, escape, contest, block, lanes.clone()) {
            return;
        }
        let mut has_cleared = false;
        for (it, place) in contest
            .moves
            .iter()
            .flat_map(|it| (0..it.legs.len()).map(move |place| (it, place)))
            .filter(|_| is_plain)
        {
            if let (Some(most), Operand::Slot(tickets)) =
                (self.largest_servable(registers, lottery, it, place), escape.operand(it.out, registers))
            {
                let (tickets, rates) = match escape.operand(it.legs[place].rate, registers) {
                    // A rate of the top level need not fit in a lane.
                    Operand::Constant(rate) if rate <= most => continue,
                    Operand::Constant(_) => (
                        block.with_operand(tickets, Operand::ZERO, registers).0,
                        Amounts::Same(L::truth(true)),
                    ),
                    // The ticket of an `any` flow is its rate, and it can use any amount from 1 on.
                    Operand::Slot(rates) if rates == tickets => {
                        block.with_operand(tickets, Operand::Constant(1), registers)
                    }
                    rates => block.with_operand(tickets, rates, registers),
                };
                let rates = if let Amounts::Each(rates) = rates {
                    Amounts::Each(&rates[lanes.clone()])
                } else {
                    rates
                };
                kernels::clear_unservable(
                    self.memory.tier,
                    &mut tickets[lanes.clone()],
                    None,
                    0,
                    rates,
                    most,
                );
                has_cleared = true;
            }
        }
        if has_cleared && self.serve_lanes(registers, escape, contest, block, lanes.clone()) {
            return;
        } else if lanes.len() <= MAX_SCALAR_CLAIM || !is_plain {
            return self.execute_lanes(registers, escape, assumed, block, lanes);
        }
        let middle = lanes.start + lanes.len() / 2;
        for half in [lanes.start..middle, middle..lanes.end] {
            self.claim(registers, escape, (contest, lottery), assumed, block, half);
        }
    }

    fn serve_lanes<L: Lane>(
        &mut self,
        registers: &mut Registers<'_>,
        escape: &Escape,
        contest: &Contest,
        block: &Block<'_, L>,
        lanes: Range<usize>,
    ) -> bool {
        let tier = self.memory.tier;
        for (place, (it, leg)) in
            contest.moves.iter().flat_map(|it| it.legs.iter().map(move |leg| (it, leg))).enumerate()
        {
            let of = |slot| &block.slot(slot)[lanes.clone()];
            self.memory.demands[place] =
                match (escape.operand(it.go, registers), escape.operand(leg.rate, registers)) {
                    (Operand::Slot(tickets), Operand::Slot(rates)) => {
                        kernels::total_wish(tier, Some(of(tickets)), Amounts::Each(of(rates)))
                    }
                    (Operand::Slot(tickets), Operand::Constant(rate)) => {
                        kernels::total_wish(tier, Some(of(tickets)), Amounts::Same(rate))
                    }
                    (Operand::TRUE, Operand::Slot(rates)) => {
                        kernels::total_wish::<L, L>(tier, None, Amounts::Each(of(rates)))
                    }
                    _ => 0,
                };
        }
        self.serve_in_full(registers, contest, |machine, place| machine.memory.demands[place])
    }
}
