//! Runs the native code of a step, wave or check, and answers what it asks.

use super::table::Table;
use super::{Function, HeldPanic, Linked, Owner};
use crate::exec::machine::{Context, Machine};
use crate::exec::registers::Registers;
use crate::exec::routine::Routine;
use crate::exec::storage::Memory;
use crate::graph::{Id, TableId};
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
    ask: Option<unsafe extern "C" fn(*mut Self, Request, i64, i64) -> i32>,
    answerer: *mut (),
    cells: *mut i64,
    flags: *mut u8,
    tables: *mut Table,
    registers: *mut i64,
    memos: *const i64,
    step: u64,
    seed: u64,
    has_reports: i32,
    /// Beside `step`, both would be copied by one load, which stalls as they have just been stored apart.
    waves: u64,
}

impl StepHost {
    #[inline(always)]
    fn new(routine: &Routine, registers: &mut [i64], memory: &mut Memory, context: &mut Context<'_>) -> Self {
        let state = &mut *context.state;
        let top = &mut state.tables[TableId::TOP];
        Self {
            ask: None,
            answerer: std::ptr::null_mut(),
            cells: top.cells.as_mut_ptr(),
            flags: top.flags.as_mut_ptr(),
            tables: memory.tables.for_step(&mut state.tables, &mut memory.scratch),
            registers: registers.as_mut_ptr().wrapping_add(routine.first_register),
            memos: memory.memos.as_ptr(),
            step: state.step,
            waves: state.waves,
            seed: state.seed,
            has_reports: context.watched.is_some().into(),
        }
    }

    /// Runs a function for which this was made. It gives false if the interpreter must run that.
    ///
    /// `answer` tells whether the function must stop, and whether any formula has had a fault.
    #[inline(always)]
    fn call<A: FnMut(Request, usize, u32) -> (bool, bool)>(mut self, function: Function, answer: A) -> bool {
        let mut answerer = (answer, HeldPanic::default());
        self.ask = Some(ask::<A>);
        self.answerer = (&raw mut answerer).cast();
        // SAFETY: the code was linked for this routine and these registers, and no column moves during a function.
        let ending = unsafe { function(&raw mut self) };
        answerer.1.resume();
        ending != OUT_OF_RANGE
    }
}

unsafe extern "C" fn ask<A>(host: *mut StepHost, request: Request, subject: i64, row: i64) -> i32
where
    A: FnMut(Request, usize, u32) -> (bool, bool),
{
    // SAFETY: native code passes the host that it was given, and `call` keeps the answerer alive meanwhile.
    let ((answer, panic), host) = unsafe { (&mut *(*host).answerer.cast::<(A, HeldPanic)>(), &mut *host) };
    let (must_stop, is_troubled) =
        panic.guard(|| answer(request, subject as usize, row as u32)).unwrap_or((true, false));
    host.has_reports |= i32::from(is_troubled);
    must_stop.into()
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
        let host = StepHost::new(machine.routine, registers, machine.memory, machine.context);
        host.call(self.functions[function.index()], |request, subject, row| {
            machine.answer(registers, request, subject, row)
        })
    }
}

/// Takes a step as [`Engine::step`](crate::exec::Engine::step) does, and tells whether it had all the memory that it needed. It gives
/// `None`, and does nothing, unless native code can start at once.
///
/// Setting up a machine would cost half as much as a small model's step, so this does that only to answer a request.
#[inline(always)]
pub(crate) fn step(owner: &mut impl Owner, function: FunctionId) -> Option<bool> {
    let (engine, mut context) = owner.engine_and_context();
    let (native, routine) =
        (engine.code.native.get().filter(|_| context.trace.is_none())?, &engine.code.routines[function]);
    let (registers, memory) = engine.runner.ready_to_run(routine)?;
    let (host, entry) =
        (StepHost::new(routine, registers, memory, &mut context), native.functions[function.index()]);

    let mut so_far = SoFar::default();
    engine.may_be_jammed = false;
    let has_run = host.call(entry, |request, subject, row| {
        let (engine, mut context) = owner.engine_and_context();
        let (registers, memory) = engine.runner.registers_and_memory();
        let mut machine = Machine::new(&engine.code.routines[function], memory, &mut context, false);
        (machine.is_troubled, machine.has_evaluated) = (so_far.is_troubled, so_far.has_evaluated);
        let reply = machine.answer(registers, request, subject, row);
        let Machine { is_troubled, has_evaluated, outcome, .. } = machine;
        engine.may_be_jammed |= outcome.has_jammed;
        so_far = SoFar {
            is_troubled,
            has_evaluated,
            lacks_memory: so_far.lacks_memory || context.error.is_some(),
        };
        reply
    });
    if !has_run {
        return None;
    }
    let (engine, context) = owner.engine_and_context();
    engine.runner.note_stores(&engine.code, &engine.code.routines[function]);
    context.state.end_flows(context.model);
    Some(!so_far.lacks_memory)
}

/// What the machine of one request leaves for the next.
#[derive(Default)]
struct SoFar {
    is_troubled: bool,
    has_evaluated: bool,
    lacks_memory: bool,
}

impl Machine<'_, '_> {
    #[inline(always)]
    fn answer(
        &mut self,
        registers: &mut [i64],
        request: Request,
        subject: usize,
        index: u32,
    ) -> (bool, bool) {
        let (routine, registers) = (self.routine, &mut Registers::of(self.routine, registers));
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
        (self.outcome.has_stopped, self.is_troubled)
    }
}
