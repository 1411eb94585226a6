//! Long work that leaves Python's other threads running, and that Ctrl-C stops.
//!
//! Python only notes a signal, and runs its handler when the main thread asks.

use std::cell::{Cell, OnceCell};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread;
use std::time::{Duration, Instant};

use pyo3::prelude::*;

use crate::errors::{BudgetError, guard};

/// Between two questions to Python. Each may have to wait 5 ms for the GIL.
const PAUSE: Duration = Duration::from_millis(50);
/// The clock costs as much as a small step, so it is read only after so much work.
const WORK_BETWEEN_READINGS: u64 = 128;
/// How long a stopped tool is waited for.
const GRACE: Duration = Duration::from_millis(250);
/// What the command's main thread has.
const STACK_BYTES: usize = 8 << 20;

/// Works on this thread without the GIL. `work` tells its argument how much it has done since, and hears whether to stop.
pub fn in_place<T: Send>(py: Python<'_>, work: impl FnOnce(&dyn Fn(u64) -> bool) -> T + Send) -> PyResult<T> {
    py.detach(|| {
        let (done, asked, raised) = (Cell::new(0u64), Cell::new(Instant::now()), OnceCell::new());
        let result = work(&|more| {
            done.set(done.get().saturating_add(more.max(1)));
            if done.get() >= WORK_BETWEEN_READINGS && raised.get().is_none() {
                done.set(0);
                if asked.get().elapsed() >= PAUSE {
                    if let Some(Err(error)) = Python::try_attach(|py| py.check_signals()) {
                        _ = raised.set(error);
                    }
                    asked.set(Instant::now());
                }
            }
            raised.get().is_some()
        });
        raised.into_inner().map_or(Ok(result), Err)
    })
}

/// Works on another thread, and sets `stop` if a signal's handler raises.
///
/// A solver or a single vast state may be slow to notice. The thread owns all that it uses, so it is then left to end
/// by itself.
pub fn in_background<T: Send + 'static>(
    py: Python<'_>,
    stop: &AtomicBool,
    work: impl FnOnce() -> T + Send + 'static,
) -> PyResult<T> {
    let (sender, mut receiver) = mpsc::channel();
    let thread = thread::Builder::new().name("micromach".into()).stack_size(STACK_BYTES);
    thread
        .spawn(move || _ = sender.send(guard(|| Ok(work()))))
        .map_err(|error| BudgetError::new_err(format!("the system refuses a thread: {error}")))?;
    let mut wait = |time| {
        let receiver = &mut receiver;
        py.detach(move || receiver.recv_timeout(time))
    };
    guard(|| {
        loop {
            match wait(PAUSE) {
                Ok(result) => return result,
                Err(RecvTimeoutError::Disconnected) => unreachable!("the thread sends even a panic"),
                Err(RecvTimeoutError::Timeout) => py.check_signals().inspect_err(|_| {
                    stop.store(true, Ordering::Relaxed);
                    _ = wait(GRACE);
                })?,
            }
        }
    })
}
