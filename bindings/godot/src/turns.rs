//! One thread at a time in a world.
//!
//! gdext's own guard makes a second thread wait or panic once a method takes `&mut self`. So no method of
//! a world does, and this decides who may go on.

use std::sync::{Condvar, Mutex, MutexGuard, PoisonError};
use std::thread::{self, ThreadId};
use std::time::Duration;

/// The longest wait for a chore. A signal's handler might itself be waiting for the thread that waits.
const PATIENCE: Duration = Duration::from_secs(5);

#[derive(Clone, Copy, PartialEq)]
pub enum Purpose {
    /// A call by the game.
    Call,
    /// The add-on's own work in a frame. The game cannot know when that runs, so its calls wait for it.
    Chore,
}

#[derive(Default)]
pub struct Turns {
    holder: Mutex<Option<(ThreadId, Purpose)>>,
    freed: Condvar,
}

/// Only the outermost of a thread's turns frees the world.
pub struct Turn<'a>(Option<&'a Turns>);

impl Turns {
    /// `None` if another thread has the world.
    pub fn take(&self, purpose: Purpose) -> Option<Turn<'_>> {
        let this = thread::current().id();
        let must_wait = |holder: &mut Option<_>| {
            purpose == Purpose::Call && matches!(*holder, Some((other, Purpose::Chore)) if other != this)
        };
        let waited = self.freed.wait_timeout_while(lock(&self.holder), PATIENCE, must_wait);
        let (mut holder, _) = waited.unwrap_or_else(PoisonError::into_inner);
        match *holder {
            Some((thread, _)) => (thread == this).then_some(Turn(None)),
            None => {
                *holder = Some((this, purpose));
                Some(Turn(Some(self)))
            }
        }
    }
}

impl Drop for Turn<'_> {
    fn drop(&mut self) {
        if let Some(turns) = self.0
            && let Some((_, Purpose::Chore)) = lock(&turns.holder).take()
        {
            turns.freed.notify_all();
        }
    }
}

/// gdext has reported a panic already, and later calls need not fail for it.
pub fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
