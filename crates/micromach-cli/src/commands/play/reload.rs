//! Carries a play into the edition that has just been saved, and tells what that changed.

use std::collections::{BTreeMap, HashSet};
use std::sync::Arc;

use anyhow::{Context, Result};
use micromach::tooling::graph::{Graph, Named, Node};
use micromach::{ChangeKind, World};
use micromach_balance::Reading;

use super::activity::{Activity, Deed};
use super::edition::Edition;
use super::history::{History, Moment};
use super::session::Session;
use super::verification::Verification;

/// What the last save did.
#[derive(Default)]
pub struct Report {
    pub has_new_rules: bool,
    pub removed_lines: Vec<String>,
    pub added_lines: Vec<String>,
    /// What became of the state.
    pub state: Vec<String>,
}

/// The pools whose `at` has changed since the play began, each with the one that it began with and the present one.
#[derive(Clone, Default)]
pub struct NewStarts(BTreeMap<String, [String; 2]>);

impl Session {
    /// Goes on under a new edition. If that fails, play goes on under the old one.
    pub fn reload(&mut self, edition: Result<Edition>) {
        self.report = None;
        self.failure = edition.and_then(|edition| self.adopt(Arc::new(edition))).err();
        self.revision += 1;
    }

    fn adopt(&mut self, new: Arc<Edition>) -> Result<()> {
        let has_new_rules = !new.rules.play_like(&self.edition.rules);
        // Where nothing has been played yet, a restart costs nothing, and brings in every new `at`.
        let first_world = (has_new_rules && self.history.is_blank())
            .then(|| World::new(&new.program, self.world.options()).context("the model cannot start"))
            .transpose()?;
        let carried =
            new.carry(&mut self.world, &self.edition).context("the state cannot be carried over")?;
        let old = std::mem::replace(&mut self.edition, new.clone());
        self.histories().for_each(|history| history.hand_over_to(&new));
        if !has_new_rules {
            self.report = Some(Report::default());
            return Ok(());
        }

        self.report = Some(Report {
            has_new_rules,
            removed_lines: old.rules.lines_beyond(&new.rules),
            added_lines: new.rules.lines_beyond(&old.rules),
            state: carried.changes().iter().map(ToString::to_string).collect(),
        });
        if !new.rules.allow_the_same_as(&old.rules) {
            self.verification = Verification::NotAsked;
        }
        let retuned = carried.changes().iter().filter(|it| it.kind() == ChangeKind::Retuned);
        let retuned = retuned.map(|it| it.path()).collect();
        self.histories().for_each(|history| history.new_starts.note(old.graph(), new.graph(), &retuned));

        let activated = std::mem::take(&mut self.activated);
        if let Some(world) = first_world {
            (self.history, self.cursor) = (History::new(&new, &world)?, 0);
            self.world = world;
        } else if self.cursor == *self.history.numbers().end() {
            self.record_edit()?;
        } else {
            // In the midst of the history it leaves no moment of its own, which would replace the later ones.
            self.go_to(self.cursor)?;
        }
        self.activated = activated;
        self.drop_stale_activations();
        Ok(())
    }

    fn histories(&mut self) -> impl Iterator<Item = &mut History> {
        self.shelf.histories().chain([&mut self.history])
    }

    /// Edits in a row share one moment.
    fn record_edit(&mut self) -> Result<()> {
        let follows_edit = self.cursor > *self.history.numbers().start()
            && self.history.get(self.cursor).is_some_and(|it| matches!(it.deed, Deed::Edit));
        let moment = Moment::new(&self.edition, Deed::Edit, Some(Activity::default()), &self.world);
        let previous = self.cursor - usize::from(follows_edit);
        self.cursor = self.history.continue_from(previous, moment.saved(&self.world)?, &self.world)?;
        Ok(())
    }
}

impl NewStarts {
    fn note(&mut self, old: &Graph, new: &Graph, retuned: &HashSet<&str>) {
        let at = |graph: &Graph, node: &Node| Some(Reading::from(graph.exprs.constant(node.at)?).to_string());
        let changed = new.nodes.entries().filter_map(|(id, node)| {
            let Named::Node(before) = old.named(node.handle)? else { return None };
            let (path, now) = (new.node_path(id), at(new, node)?);
            let first = self.0.get(&path).map(|it| it[0].clone()).or_else(|| at(old, &old.nodes[before]))?;
            (node.holds() && first != now && !retuned.contains(&*path)).then_some((path, [first, now]))
        });
        self.0 = changed.collect();
    }

    pub fn sentences(&self) -> Vec<String> {
        self.0.iter().map(|(path, [first, now])| format!("`{path}` starts at {now}, not {first}")).collect()
    }
}
