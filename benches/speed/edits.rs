//! Small edits to the scenes, each beside its scene. No ordinary line may make a model much slower.

use serde::Deserialize;

use crate::race::{Races, row};
use crate::{PEOPLE, POLICIES, lazily, scenes, time_steps, world};

/// A line of `edits.jsonl`.
#[derive(Deserialize)]
pub struct Edit {
    pub name: String,
    scene: String,
    replace: Option<String>,
    #[serde(default)]
    with: String,
    #[serde(default)]
    append: String,
    /// The limit of a step, or how many times faster than stepping `advance` must be.
    at_most: Option<f64>,
    pub at_least: Option<f64>,
}

impl Edit {
    pub fn all() -> impl Iterator<Item = Self> {
        include_str!("../scenes/edits.jsonl").lines().map(|line| serde_json::from_str(line).unwrap())
    }

    pub fn apply(&self, scene: &str) -> String {
        let replaced = self.replace.as_ref().map(|old| scenes::replaced(scene, old, &self.with));
        format!("{}\n{}", replaced.as_deref().unwrap_or(scene), self.append)
    }
}

pub fn run(races: &mut Races) {
    for edit in Edit::all() {
        let Some(limit) = edit.at_most else { continue };
        let (scene, steps, rows) = match edit.scene.as_str() {
            "crowd" => (scenes::CROWD, 500, PEOPLE),
            "village" => (scenes::VILLAGE, 200_000, 1),
            other => panic!("steps are not timed in the scene `{other}`"),
        };
        let (plain, edited) = (lazily(scene.into()), lazily(edit.apply(scene)));
        for (name, policy) in POLICIES {
            races.run(
                row(format!("edit: {}, {name}", edit.name), &edit.scene, steps * rows).at_most(limit),
                || time_steps(world(&edited, policy), steps),
                || time_steps(world(&plain, policy), steps),
            );
        }
    }
}
