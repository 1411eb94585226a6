//! The plays that others have replaced. Nothing that the designer has played is dropped while there is room.

use serde_json::{Value, json};

use super::history::{History, MOST_BYTES};

const MOST_PLAYS: usize = 100;

/// The newest play comes first.
#[derive(Default)]
pub struct Shelf(Vec<Play>);

pub struct Play {
    pub history: History,
    pub cursor: usize,
    /// What has replaced it, such as "a restart".
    pub successor: &'static str,
}

impl Shelf {
    /// Keeps a play, unless nobody would miss it.
    pub fn put(&mut self, play: Play) {
        if play.history.is_trace || play.history.is_blank() {
            return;
        }
        self.0.insert(0, play);
        while self.0.len() > MOST_PLAYS || self.0.len() > 1 && self.bytes() > MOST_BYTES {
            // The oldest that began as a trace goes first, but never the play that has just been left.
            let after_trace = self.0.iter().rposition(|it| it.history.began_as_trace);
            self.0.remove(after_trace.filter(|&index| index > 0).unwrap_or(self.0.len() - 1));
        }
    }

    fn bytes(&self) -> usize {
        self.0.iter().map(|it| it.history.bytes()).sum()
    }

    /// Takes the play at this place, or else the newest that was the designer's own from its start.
    pub fn take(&mut self, index: Option<usize>) -> Option<Play> {
        let index = index.or_else(|| self.0.iter().position(|it| !it.history.began_as_trace)).unwrap_or(0);
        (index < self.0.len()).then(|| self.0.remove(index))
    }

    pub fn histories(&mut self) -> impl Iterator<Item = &mut History> {
        self.0.iter_mut().map(|play| &mut play.history)
    }

    pub fn view(&self) -> Value {
        let plays = self.0.iter().map(|Play { history, successor, .. }| {
            let steps = history.get(*history.numbers().end()).map(|it| it.step);
            json!({"steps": steps, "successor": successor, "beganAsTrace": history.began_as_trace})
        });
        plays.collect()
    }
}
