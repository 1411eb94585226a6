//! Which moves a verdict covers. Every verdict says so, as it is worth no more than that.

use std::fmt;

use micromach_explore::{Actions, Rules};
use serde_json::{Value, json};

/// It is displayed as two lines.
#[derive(Clone, Copy)]
pub struct Coverage(pub Rules);

impl Coverage {
    /// Adds the field `covers` to a verdict's object.
    pub fn added_to(self, mut verdict: Value) -> Value {
        let Rules { actions, fire, progress } = self.0;
        let actions = match actions {
            Actions::Any => "any",
            Actions::One => "one",
        };
        verdict["covers"] =
            json!({"actions": actions, "fire": fire, "progress": progress, "not": ["set", "add", "spawn"]});
        verdict
    }
}

impl fmt::Display for Coverage {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let actions = match self.0.actions {
            Actions::Any => "any set of `user` nodes",
            Actions::One => "at most one `user` node",
        };
        let firings = if self.0.fire { "and firings between steps" } else { "but no firings" };
        let progress = if self.0.progress { "; nobody stalls" } else { "" };
        writeln!(out, "covers: steps that activate {actions}, {firings}{progress}")?;
        out.write_str("not covered: what a game does by `set`, `add` or `spawn`")
    }
}
