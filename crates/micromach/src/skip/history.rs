//! Finds the period with which the steps of a unit seem to repeat. A wrong guess only costs time.

use crate::error::Error;
use crate::memory::make_room;

const MOST_RUNS: usize = 1 << 12;
/// Fewer runs than this show too little.
const FEWEST_RUNS: usize = 8;

#[derive(Debug, Default)]
pub(super) struct History {
    /// Each run of laps that did the same: a hash of that, and its steps.
    runs: Vec<(u64, u64)>,
    /// For the last so many runs, how many at their start are also at their end.
    borders: Vec<u16>,
    /// With how many runs it searches next.
    next_search: usize,
}

impl History {
    pub fn reserve(&mut self) -> Result<(), Error> {
        make_room(&mut self.runs, MOST_RUNS + 1)?;
        make_room(&mut self.borders, MOST_RUNS)
    }

    /// Starts again. Each wrong guess so far doubles the runs that the next one needs.
    pub fn restart(&mut self, wrong_guesses: u32) {
        self.runs.clear();
        self.next_search = MOST_RUNS.min(FEWEST_RUNS << wrong_guesses.min(16));
    }

    /// Adds a lap, with any that were skipped after it. Now and then it gives a period, in steps.
    #[inline]
    pub fn add(&mut self, hash: u64, steps: u64) -> Option<u64> {
        match self.runs.last_mut() {
            Some(last) if last.0 == hash => last.1 += steps,
            _ => self.runs.push((hash, steps)),
        }
        if self.runs.len() > self.next_search { self.search() } else { None }
    }

    /// The period of the later runs, if it comes at least twice in those. The very last may not be over.
    fn search(&mut self) -> Option<u64> {
        let runs = &self.runs[self.next_search / 4..self.next_search];
        self.borders.clear();
        self.borders.push(0);
        for run in &runs[1..] {
            let mut border = self.borders[self.borders.len() - 1] as usize;
            while border > 0 && runs[border] != *run {
                border = self.borders[border - 1].into();
            }
            self.borders.push(border as u16 + u16::from(runs[border] == *run));
        }
        let length = runs.len() - usize::from(self.borders[runs.len() - 1]);
        let period = (2 * length <= runs.len()).then(|| runs[..length].iter().map(|run| run.1).sum());
        if self.next_search == MOST_RUNS {
            self.restart(0);
        } else {
            self.next_search *= 2;
        }
        period
    }
}
