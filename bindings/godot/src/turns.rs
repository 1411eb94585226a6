//! One thread at a time in a world, in the order in which they came.
//!
//! gdext's own guard makes a second thread wait or panic once a method takes `&mut self`. So no method of
//! a world does, and this decides who may go on.

use std::collections::VecDeque;
use std::sync::{Condvar, Mutex, MutexGuard, PoisonError};
use std::thread::{self, ThreadId};
use std::time::Duration;

/// The longest wait for a turn. The thread that has it might itself be waiting for the one that waits.
const PATIENCE: Duration = Duration::from_secs(5);

#[derive(Clone, Copy, PartialEq)]
pub enum Purpose {
    /// A call by the game, which waits.
    Call,
    /// The add-on's own work in a frame, which can be done in a later one.
    Chore,
}

#[derive(Default)]
pub struct Turns {
    /// The first has the world.
    queue: Mutex<VecDeque<ThreadId>>,
    moved: Condvar,
}

/// Only the outermost of a thread's turns frees the world.
pub struct Turn<'a>(Option<&'a Turns>);

impl Turns {
    /// `None` if another thread keeps the world.
    pub fn take(&self, purpose: Purpose) -> Option<Turn<'_>> {
        let (this, mut queue) = (thread::current().id(), lock(&self.queue));
        match queue.front() {
            Some(&first) if first == this => return Some(Turn(None)),
            Some(_) if purpose == Purpose::Chore => return None,
            _ => queue.push_back(this),
        }
        if queue.len() > 1 {
            let waited = self.moved.wait_timeout_while(queue, PATIENCE, |queue| queue[0] != this);
            let (mut queue, wait) = waited.unwrap_or_else(PoisonError::into_inner);
            if wait.timed_out() {
                queue.retain(|&thread| thread != this);
                return None;
            }
        }
        Some(Turn(Some(self)))
    }
}

impl Drop for Turn<'_> {
    fn drop(&mut self) {
        let Some(turns) = self.0 else { return };
        let mut queue = lock(&turns.queue);
        queue.pop_front();
        if !queue.is_empty() {
            turns.moved.notify_all();
        }
    }
}

/// gdext has reported a panic already, and later calls need not fail for it.
pub fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
