//! Runs the native code of actions, and answers what it asks.

use std::cell::LazyCell;
use std::mem::MaybeUninit;
use std::ops::DerefMut;

use super::table::Table;
use super::{HeldPanic, Linked, Owner};
use crate::action::{Done, Formulas, Outcome, Runner, Stop};
use crate::eval::{Asking, Fraction};
use crate::exec::action::Quickly;
use crate::graph::{ActionId, LocalId, TableId};
use crate::ir::action::{Constant, MAX_KEYS};
use crate::number::{Real, Value};
use crate::reference::Timeless;
use crate::state::Row;

const LOG_SIZE: usize = 64;

#[derive(Clone, Copy, PartialEq)]
#[repr(i32)]
#[allow(dead_code, reason = "only C makes some")]
enum Status {
    Done,
    Untouched,
    Refused,
    Rare,
}

/// The row is that of the action under way, unless it says otherwise.
#[derive(Clone, Copy)]
#[repr(i32)]
#[allow(dead_code, reason = "only C makes them")]
enum Request {
    /// Only takes over the log.
    Flush,
    Command,
    /// These three work out an expression of a command. A whole part of 0 is given as a half if the
    /// number is above 0.
    Truth,
    Cut,
    Real,
    /// These two give a local name a number that is not whole.
    SetExact,
    SetReal,
    /// The `self` of a row of some table has been lowered.
    Lowered,
    /// An action's commands have succeeded.
    Finish,
    /// Cuts the journal back to a length.
    Undo,
    /// An outermost action has succeeded, or is to be undone and run by the library.
    Commit,
    Redo,
    /// Runs all copies of one written action.
    Declaration,
    Settle,
}

#[derive(Clone, Copy, Debug)]
#[repr(C)]
struct Number {
    above: i64,
    below: i64,
    real: [i64; 2],
}

/// What a costly formula has given for some keys, as native code reads it.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub(in crate::exec) struct Memo {
    pub keys: [i64; MAX_KEYS],
    number: Number,
}

impl Memo {
    /// Its number is of neither kind.
    pub const EMPTY: Self = Self { keys: [0; MAX_KEYS], number: Number { above: 0, below: 0, real: [0, 1] } };

    pub fn new(keys: [i64; MAX_KEYS], result: &Constant) -> Self {
        let Fraction(above, below) = result.fraction.unwrap_or(Fraction(0, 0));
        Self { keys, number: Number { above, below, real: result.real.to_words() } }
    }
}

#[derive(Clone, Copy)]
#[repr(C)]
struct Change {
    cell: *mut i64,
    old: i64,
}

#[repr(C)]
pub(super) struct ActionHost {
    ask: Option<unsafe extern "C" fn(*mut Self, Request, i64, i64) -> Status>,
    answerer: *mut (),
    cells: *mut i64,
    flags: *mut u8,
    tables: *mut Table,
    locals: *mut i64,
    memos: *const Memo,
    lulls: *mut i64,
    is_due: *mut bool,
    step: u64,
    journal_len: u32,
    log_len: u32,
    any_is_due: bool,
    is_watched: bool,
    needs_library: bool,
    is_unsettled: bool,
    is_in_agenda: bool,
    has_asked: bool,
    draws: MaybeUninit<u64>,
    nth: MaybeUninit<u32>,
    number: MaybeUninit<Number>,
    log: [MaybeUninit<Change>; LOG_SIZE],
}

/// `R` leads to a runner.
struct Answerer<R> {
    runner: R,
    has_answered: bool,
    panic: HeldPanic,
}

/// What has come of [`run_agenda`].
pub(crate) enum Agenda {
    /// It has done nothing, as there is no native code.
    NotNative,
    /// The actions have changed nothing that the world must follow.
    Plain,
    Answered(Done),
}

/// Runs the actions of a step. In most steps they ask for nothing, so the runner is made only for the first request.
#[inline(always)]
pub(crate) fn run_agenda(owner: &mut impl Owner) -> Agenda {
    let mut dice = Timeless(owner.engine_and_context().1.state.seed);
    let mut runner = runner_of_step(owner, &mut dice);
    let Some(&Linked { agenda, .. }) = runner.formulas.native else { return Agenda::NotNative };
    let mut host = ActionHost::new(&mut runner);
    (host.is_in_agenda, host.any_is_due) = (true, runner.memory.take_any_is_due());
    let mut answerer = Answerer::new(LazyCell::new(|| runner_of_step(owner, &mut dice)));
    // SAFETY: the code was linked for this model.
    answerer.serve(&mut host, |host| unsafe { agenda(host) });
    let outcome =
        if answerer.has_answered { Agenda::Answered(answerer.runner.progress.done) } else { Agenda::Plain };
    drop(answerer);
    let (engine, context) = owner.engine_and_context();
    engine.may_be_played |= host.has_asked;
    context.state.end_actions(context.model);
    outcome
}

#[inline(always)]
fn runner_of_step<'a>(owner: &'a mut impl Owner, dice: &'a mut Timeless) -> Runner<'a, Quickly<'a>> {
    let (engine, runner) = owner.engine_and_runner(dice);
    Runner { asking: Asking::Step, ..runner.with(engine.quickly()) }
}

impl Linked {
    /// Runs an action whose parameters have their values, unless it has no native code. The general rules run it
    /// again if that meets something rare, or to tell the game why a firing is refused.
    #[inline(never)]
    pub(in crate::exec) fn perform(
        &self,
        runner: &mut Runner<'_, Quickly<'_>>,
        id: ActionId,
        row: Row,
    ) -> Option<Outcome> {
        let (action, mark) = (self.actions[id.0 as usize]?, runner.mark());
        runner.formulas.lose_track();
        let mut host = ActionHost::new(runner);
        // SAFETY: the code was linked for this model, and the row is of the action's table.
        let status =
            Answerer::new(&mut *runner).serve(&mut host, |host| unsafe { action(host, row.index.into()) });
        if status == Status::Done as i32 {
            return Some(Ok(()));
        }
        runner.undo(mark);
        if status != Status::Rare as i32 && !runner.progress.is_fired {
            return Some(Err(Stop));
        }
        Some(runner.without_native(|it| it.perform(&it.model.graph.actions[id], row)))
    }
}

impl Runner<'_, Quickly<'_>> {
    /// A second run keeps to the general rules in the actions that it calls too. If each of those could run twice
    /// again, the time would double with each level of `do`.
    fn without_native<T>(&mut self, run: impl FnOnce(&mut Self) -> T) -> T {
        let native = self.formulas.native.take();
        let result = run(self);
        self.formulas.native = native;
        result
    }
}

impl<'a, 'q, R: DerefMut<Target = Runner<'a, Quickly<'q>>>> Answerer<R> {
    #[inline(always)]
    fn new(runner: R) -> Self {
        Self { runner, has_answered: false, panic: HeldPanic::default() }
    }

    /// Answers the requests of the native code that `call` runs.
    #[inline(always)]
    fn serve<T>(&mut self, host: &mut ActionHost, call: impl FnOnce(*mut ActionHost) -> T) -> T {
        host.ask = Some(Self::ask);
        host.answerer = std::ptr::from_mut(self).cast();
        let result = call(host);
        self.panic.resume();
        result
    }

    unsafe extern "C" fn ask(host: *mut ActionHost, request: Request, subject: i64, row: i64) -> Status {
        // SAFETY: native code passes the host that it was given, and `serve` keeps the answerer alive meanwhile.
        let (this, host) = unsafe { (&mut *(*host).answerer.cast::<Self>(), &mut *host) };
        this.has_answered = true;
        host.reply(&mut this.runner, &mut this.panic, request, subject as u32, row as u32)
    }
}

impl ActionHost {
    #[inline(always)]
    fn new(runner: &mut Runner<'_, Quickly<'_>>) -> Self {
        let top = &mut runner.state.tables[TableId::TOP];
        Self {
            ask: None,
            answerer: std::ptr::null_mut(),
            cells: top.cells.as_mut_ptr(),
            flags: top.flags.as_mut_ptr(),
            tables: Self::tables(runner),
            locals: runner.eval.locals.wholes.as_mut_ptr(),
            memos: runner.formulas.memos.known.as_ptr(),
            lulls: runner.formulas.memos.lulls.as_mut_ptr(),
            is_due: runner.memory.is_due.as_mut_ptr(),
            step: runner.state.step,
            journal_len: runner.mark().0 as u32,
            log_len: 0,
            any_is_due: false,
            is_watched: runner.watched.is_some(),
            needs_library: false,
            is_unsettled: false,
            is_in_agenda: false,
            has_asked: false,
            draws: MaybeUninit::uninit(),
            nth: MaybeUninit::uninit(),
            number: MaybeUninit::uninit(),
            log: [const { MaybeUninit::uninit() }; LOG_SIZE],
        }
    }

    #[inline(always)]
    fn tables(runner: &mut Runner<'_, Quickly<'_>>) -> *mut Table {
        runner.formulas.runner.memory.tables.for_actions(&mut runner.state.tables, &runner.memory.made)
    }

    #[inline(never)]
    fn reply(
        &mut self,
        runner: &mut Runner<'_, Quickly<'_>>,
        panic: &mut HeldPanic,
        request: Request,
        subject: u32,
        row: u32,
    ) -> Status {
        let status = panic.guard(|| match self.hand_over_log(runner) {
            Some(()) => self.answer(runner, request, subject, row),
            None => Status::Rare,
        });
        (self.tables, self.journal_len) = (Self::tables(runner), runner.mark().0 as u32);
        (self.needs_library, self.is_unsettled) = (self.journal_len > 0, runner.progress.is_unsettled());
        status.unwrap_or(Status::Rare)
    }

    /// Moves the log to the end of the journal, before anything can move the cells that it points to.
    #[inline(always)]
    fn hand_over_log(&mut self, runner: &mut Runner<'_, Quickly<'_>>) -> Option<()> {
        // SAFETY: native code has filled so many entries.
        let log = self.log[..self.log_len as usize].iter().map(|change| unsafe { change.assume_init() });
        runner.note_changes(log.map(|change| (change.cell.addr(), change.old)))?;
        self.log_len = 0;
        Some(())
    }

    #[inline(always)]
    fn answer(
        &mut self,
        runner: &mut Runner<'_, Quickly<'_>>,
        request: Request,
        subject: u32,
        index: u32,
    ) -> Status {
        let graph = &runner.model.graph;
        let action_and_row = || {
            let action = &graph.actions[ActionId(subject)];
            (action, Row { table: graph.nodes[action.node].table, index })
        };
        let outcome = match request {
            Request::Command | Request::Truth | Request::Cut | Request::Real => {
                self.answer_at_command(runner, request, subject, index)
            }
            Request::Lowered => {
                runner.silently(|it| it.note_self_lowered(Row { table: TableId(subject), index }))
            }
            Request::Finish => runner.silently(|it| it.finish(action_and_row().0.node, action_and_row().1)),
            _ => {
                match request {
                    Request::SetExact | Request::SetReal => {
                        runner.eval.locals.set(LocalId(subject), self.operand(request))
                    }
                    Request::Undo => runner.undo((subject as usize, 0)),
                    Request::Commit => _ = runner.conclude(Ok(())),
                    Request::Redo => {
                        runner.undo((0, 0));
                        runner.without_native(|it| it.transact(action_and_row().0, action_and_row().1));
                    }
                    Request::Declaration => runner.run_declaration(subject as usize),
                    Request::Settle => runner.settle(),
                    _ => {}
                }
                if matches!(request, Request::Commit | Request::Redo) {
                    runner.tidy(subject..subject + 1);
                }
                Some(Ok(()))
            }
        };
        outcome.map_or(Status::Rare, |outcome| outcome.map_or(Status::Refused, |()| Status::Done))
    }

    fn operand(&self, request: Request) -> Value {
        // SAFETY: native code fills the whole number for these requests.
        let Number { above, below, real } = unsafe { self.number.assume_init() };
        if matches!(request, Request::SetReal) {
            Real::from_words(real).into()
        } else {
            Fraction(above, below).into()
        }
    }

    fn answer_at_command(
        &mut self,
        runner: &mut Runner<'_, Quickly<'_>>,
        request: Request,
        number: u32,
        index: u32,
    ) -> Option<Outcome> {
        let (action, command) = runner.formulas.code.routes.find(runner.model, number);
        let row = Row { table: runner.model.graph.nodes[action.node].table, index };
        // SAFETY: native code sets both for these requests.
        let (draws, nth) = unsafe { (self.draws.assume_init(), self.nth.assume_init()) };
        runner.resume(action, row, draws);
        let expr = || command.exprs().nth(nth as usize).expect("native code asks only for what is there");
        let exact = |above, below| Number { above, below, real: [0, 1] };
        let outcome = runner.silently(|runner| match request {
            Request::Truth => runner.truth(expr(), row).map(|truth| exact(truth.into(), 1)),
            Request::Cut => runner.cut(expr(), row).map(|(whole, is_positive)| match whole.try_into() {
                Ok(0) if is_positive => exact(1, 2),
                Ok(whole) => exact(whole, 1),
                Err(_) => exact(0, 0),
            }),
            Request::Real => {
                runner.real(expr(), row).map(|real| Number { real: real.to_words(), ..exact(0, 0) })
            }
            _ => runner.command(command, row).map(|()| exact(0, 0)),
        });
        self.draws.write(runner.progress.draws.0);
        outcome.map(|outcome| outcome.map(|number| _ = self.number.write(number)))
    }
}
