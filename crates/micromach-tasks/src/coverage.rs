//! Which moves a verdict covers. Every verdict says so, as it is worth no more than that.

use std::fmt;

use micromach::Program;
use micromach_explore::{Actions, Rules};
use serde_json::{Value, json};

/// It is displayed as two lines.
#[derive(Clone, Copy)]
pub struct Coverage {
    rules: Rules,
    /// Whether actions with parameters are fired, though nothing else is.
    adds_firings: bool,
}

impl Coverage {
    /// That of a search of some models.
    pub fn of(rules: Rules, programs: &[&Program]) -> Self {
        let adds_firings = programs.iter().any(|program| rules.adds_firings(program));
        Self { rules, adds_firings }
    }

    /// Adds the field `covers` to a verdict's object.
    pub fn added_to(self, mut verdict: Value) -> Value {
        let Rules { actions, fire, progress } = self.rules;
        let actions = match actions {
            Actions::Any => "any",
            Actions::One => "one",
        };
        verdict["covers"] =
            json!({"actions": actions, "fire": fire, "progress": progress, "not": ["set", "add", "spawn"]});
        if self.adds_firings {
            verdict["covers"]["fire_with_arguments"] = true.into();
        }
        verdict
    }
}

impl fmt::Display for Coverage {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let actions = match self.rules.actions {
            Actions::Any => "any set of `user` nodes",
            Actions::One => "at most one `user` node",
        };
        let firings = match (self.rules.fire, self.adds_firings) {
            (true, _) => "and firings between steps",
            (false, true) => "and firings only of actions with parameters",
            (false, false) => "but no firings",
        };
        let progress = if self.rules.progress { "; nobody stalls" } else { "" };
        writeln!(out, "covers: steps that activate {actions}, {firings}{progress}")?;
        write!(out, "not covered: what a game does by `set`, `add` or `spawn`")
    }
}
