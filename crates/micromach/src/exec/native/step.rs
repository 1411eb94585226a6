//! Runs the native code of a step, wave or check, and answers what it asks.

use super::table::Table;
use super::{HeldPanic, Linked};
use crate::exec::machine::Machine;
use crate::exec::registers::Registers;
use crate::graph::TableId;
use crate::ir::{FunctionId, InstId};
use crate::state::Row;

/// What a function gives if it has done nothing, as an amount lies where it does not allow for.
const OUT_OF_RANGE: i32 = 2;

#[derive(Clone, Copy)]
#[repr(i32)]
#[allow(dead_code, reason = "only C makes them")]
enum Request {
    /// Runs an instruction in one row.
    Instruction,
    /// Runs a region in all its rows.
    Region,
    /// Tells the game of a region's faults and acts in one row.
    Reports,
}

#[repr(C)]
pub(super) struct StepHost {
    ask: unsafe extern "C" fn(*mut Self, Request, i64, i64) -> i32,
    machine: *mut (),
    cells: *mut i64,
    flags: *mut u8,
    tables: *mut Table,
    registers: *mut i64,
    memos: *const i64,
    step: u64,
    waves: u64,
    seed: u64,
    has_reports: i32,
}

struct Answerer<'r, 'a, 'c> {
    machine: &'r mut Machine<'a, 'c>,
    registers: Registers<'r>,
    panic: HeldPanic,
}

impl Linked {
    /// The machine has the routine of this function, and no trace. It gives false if the interpreter must run it.
    #[inline(always)]
    pub(in crate::exec) fn run(
        &self,
        function: FunctionId,
        machine: &mut Machine<'_, '_>,
        registers: &mut [i64],
    ) -> bool {
        let registers = Registers::of(machine.routine, registers);
        let mut answerer = Answerer { machine, registers, panic: HeldPanic::default() };
        let Machine { memory, context, .. } = &mut *answerer.machine;
        let tables = memory.tables.for_step(&mut context.state.tables, &mut memory.scratch);
        let top = &mut context.state.tables[TableId::TOP];
        let mut host = StepHost {
            ask,
            cells: top.cells.as_mut_ptr(),
            flags: top.flags.as_mut_ptr(),
            tables,
            memos: memory.memos.as_ptr(),
            step: context.state.step,
            waves: context.state.waves,
            seed: context.state.seed,
            has_reports: context.watched.is_some().into(),
            registers: answerer.registers.as_mut_ptr(),
            machine: (&raw mut answerer).cast(),
        };
        // SAFETY: the code was linked for this routine, and no column moves during a function.
        let ending = unsafe { self.functions[function.0 as usize](&raw mut host) };
        answerer.panic.resume();
        ending != OUT_OF_RANGE
    }
}

unsafe extern "C" fn ask(host: *mut StepHost, request: Request, subject: i64, row: i64) -> i32 {
    // SAFETY: native code passes the host that it was given, and `run` keeps the answerer alive meanwhile.
    let Answerer { machine, registers, panic } = unsafe { &mut *(*host).machine.cast() };
    let is_answered =
        panic.guard(|| machine.answer(registers, request, subject as usize, row as u32)).is_some();
    // SAFETY: as above.
    unsafe { (*host).has_reports |= i32::from(machine.is_troubled) };
    (machine.outcome.has_stopped || !is_answered).into()
}

impl Machine<'_, '_> {
    #[inline(always)]
    fn answer(&mut self, registers: &mut Registers<'_>, request: Request, subject: usize, index: u32) {
        let routine = self.routine;
        match request {
            Request::Instruction => {
                let inst = InstId(subject as u32);
                self.row = Row { table: routine.ir.insts[inst].table, index };
                self.execute(registers, inst);
            }
            Request::Region => {
                self.row = Row::TOP;
                self.run_rows(registers, &routine.sections[subject]);
            }
            Request::Reports => {
                self.row = Row { table: routine.sections[subject].table, index };
                self.run_reports(registers, &routine.sections[subject]);
            }
        }
    }
}
