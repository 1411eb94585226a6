//! What the page has written, so that it can be taken back.

use std::collections::VecDeque;
use std::path::PathBuf;

use micromach_edit::gestures::Renaming;

/// The oldest steps are forgotten beyond this.
const MOST_BYTES: usize = 256 << 20;

/// One change to the files.
#[derive(Clone)]
pub struct Step {
    /// What it does, such as "add `gold`".
    pub label: String,
    pub rewrites: Vec<Rewrite>,
    pub renaming: Option<Renaming>,
    /// Whether it leads to another game, which begins anew.
    pub is_other_game: bool,
}

#[derive(Clone)]
pub struct Rewrite {
    pub path: PathBuf,
    /// `None` if there was no file.
    pub before: Option<Vec<u8>>,
    pub after: Vec<u8>,
}

impl Step {
    /// The step back. A file that it has made stays, and is empty.
    pub fn reversed(self) -> Self {
        let reverse = |Rewrite { path, before, after }| Rewrite {
            path,
            before: Some(after),
            after: before.unwrap_or_default(),
        };
        let rewrites = self.rewrites.into_iter().map(reverse).collect();
        Self { rewrites, renaming: self.renaming.map(Renaming::reversed), ..self }
    }

    fn size(&self) -> usize {
        self.rewrites.iter().map(|it| it.before.as_ref().map_or(0, Vec::len) + it.after.len()).sum()
    }
}

/// Steps that can be taken, with the next one last.
#[derive(Default)]
pub struct Steps {
    steps: VecDeque<Step>,
    bytes: usize,
}

impl Steps {
    pub fn next(&self) -> Option<&Step> {
        self.steps.back()
    }

    pub fn push(&mut self, step: Step) {
        while self.bytes + step.size() > MOST_BYTES
            && let Some(oldest) = self.steps.pop_front()
        {
            self.bytes -= oldest.size();
        }
        self.bytes += step.size();
        self.steps.push_back(step);
    }

    pub fn pop(&mut self) {
        self.bytes -= self.steps.pop_back().map_or(0, |it| it.size());
    }
}
