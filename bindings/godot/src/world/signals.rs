//! When signals are emitted, and on which thread.

use std::sync::atomic::Ordering::SeqCst;

use godot::init::is_main_thread;
use godot::prelude::*;

use super::MicromachWorld;
use crate::float_mode::in_default_float_mode;
use crate::game::{Game, News};
use crate::turns::{Purpose, lock};

#[godot_api(secondary)]
impl MicromachWorld {
    /// For the add-on: emits the signals that wait. A thread that has the world asks for this again.
    #[func]
    fn _emit_deferred(&self) {
        // A thread that loads resources runs its own deferred calls.
        if is_main_thread() {
            self.is_deferring.store(false, SeqCst);
            _ = self.in_turn(Purpose::Chore, || self.emit_news());
        }
    }
}

impl MicromachWorld {
    /// Godot lets only the main thread emit for a node in the tree. Until then events wait in the core's queue.
    pub(super) fn may_emit(&self) -> bool {
        is_main_thread() || !self.base().is_inside_tree()
    }

    /// It goes by name, as a Rust callable must not outlive a reload of the library.
    pub(super) fn defer_news(&self) {
        if !self.is_deferring.swap(true, SeqCst) {
            self.to_gd().call_deferred("_emit_deferred", &[]);
        }
    }

    /// A handler may call back into the world. What that causes is emitted after what already waits.
    pub(super) fn emit_news(&self) {
        if !self.may_emit() || self.is_emitting.swap(true, SeqCst) {
            return;
        }
        while let Some(news) = in_default_float_mode(|| lock(&self.game).as_mut().and_then(Game::next_news)) {
            self.emit(news);
        }
        self.is_emitting.store(false, SeqCst);
    }

    fn emit(&self, news: News) {
        let this = self.to_gd();
        let mut signals = this.signals();
        match news {
            News::Changed { path, value, previous, instance } => {
                signals.value_changed().emit(&path, value, previous, instance);
            }
            News::Acted { path, instance } => signals.node_acted().emit(&path, instance),
            News::Began { pool, instance } => signals.instance_began().emit(&pool, instance),
            News::Ended { pool, instance, tag } => signals.instance_ended().emit(&pool, instance, tag),
            News::Detached { node } => {
                if let Ok(node) = Gd::<Node>::try_from_instance_id(node) {
                    signals.node_detached().emit(&node);
                }
            }
            News::AssertionFailed { path, message, instance } => {
                signals.assertion_failed().emit(&path, &message, instance);
            }
            News::EndReached { name, message } => signals.end_reached().emit(&name, &message),
            News::Faulted { path, faults, instance } => signals.faulted().emit(&path, faults, instance),
            News::Dropped { count } => signals.events_dropped().emit(count),
        }
    }
}
