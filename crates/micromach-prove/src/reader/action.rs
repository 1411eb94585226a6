//! The moves of actions: one for each way through their commands.

use std::collections::BTreeSet;

use micromach::tooling::graph::{Command, CommandKind, Domain, ExprId, LocalId, NodeId, Path, Place};
use micromach::tooling::model::ActorId;
use micromach::tooling::number::Binary;

use super::Reader;
use super::arithmetic::{Term, common_grain};
use super::scene::{RowKey, Scene};
use super::transfer::End;
use crate::linear::{Form, Range};

/// With so many ways under way, a command that would split them is read once, by itself.
const MOST_WAYS: usize = 128;

impl Reader<'_> {
    pub(super) fn action(&mut self, mut scene: Scene, actor: ActorId) -> Vec<Scene> {
        let (graph, node) = (self.survey.graph, self.survey.model.wiring.actors[actor].node);
        let (action, row) = (graph.action_of(node), self.new_row());
        self.notes.reads.insert(self.survey.requests(actor));
        let mut is_possible = self.exists(&mut scene, graph.nodes[node].table).is_some();
        for (index, parameter) in action.parameters.iter().enumerate() {
            match parameter.domain {
                Domain::Whole(low, high) => {
                    let range =
                        self.guess.map_or(Range::new(low, high), |it| Range::point(it.arguments[index]));
                    is_possible &= !range.is_empty();
                    let argument = self.arithmetic(&mut scene).whole(range);
                    scene.locals.insert(parameter.local, argument);
                }
                Domain::Instance(pool) => {
                    is_possible &= self.name_member(&mut scene, parameter.local, pool).is_some()
                }
            }
        }
        if is_possible { self.perform(scene, (node, row)) } else { Vec::new() }
    }

    fn perform(&mut self, mut scene: Scene, (node, row): End) -> Vec<Scene> {
        let (action, actor) = (self.survey.graph.action_of(node), self.survey.model.wiring.actor_of[node]);
        scene.rows.insert(action.this, row);
        let scenes = self.conditions(scene, actor, row);
        let mut scenes = self.block(scenes, &action.body, row);
        scenes.iter_mut().for_each(|scene| self.fire_triggers(scene, actor, &Form::number(1)));
        scenes
    }

    /// The row that a local name stands for.
    pub(super) fn row(&mut self, scene: &mut Scene, local: LocalId) -> RowKey {
        *scene.rows.entry(local).or_insert_with(|| self.new_row())
    }

    /// The row that an expression stands for.
    pub(super) fn row_of(&mut self, scene: &mut Scene, expr: ExprId) -> RowKey {
        match self.survey.graph.instance_named(expr) {
            Some(local) => self.row(scene, local),
            None => self.new_row(),
        }
    }

    /// Has a name stand for any instance of a pool.
    fn name_member(&mut self, scene: &mut Scene, local: LocalId, pool: Place) -> Option<()> {
        scene.rows.insert(local, self.new_row());
        self.exists(scene, self.survey.graph.nodes[pool.node].instances?)
    }

    fn block(&mut self, mut scenes: Vec<Scene>, commands: &[Command], row: RowKey) -> Vec<Scene> {
        for command in commands {
            if scenes.is_empty() || !self.spend(scenes.len()) {
                return Vec::new();
            }
            let splits = matches!(
                command.kind,
                CommandKind::If { .. }
                    | CommandKind::Try { .. }
                    | CommandKind::Pick { .. }
                    | CommandKind::Do { .. }
            ) || command.paths().any(|path| matches!(path, Path::Chosen { .. }));
            match command.kind {
                CommandKind::Require { test, .. } => scenes = self.require(scenes, test, row),
                CommandKind::For { local, pool, filter, ref body } => {
                    self.apart(&mut scenes, |reader, mut piece| {
                        let is_possible = reader.name_member(&mut piece, local, pool).is_some();
                        let pieces =
                            if is_possible { reader.assume(piece, filter, row, true) } else { Vec::new() };
                        reader.block(pieces, body, row)
                    })
                }
                _ if splits && scenes.len() >= MOST_WAYS => {
                    self.apart(&mut scenes, |reader, piece| reader.command(piece, command, row));
                }
                _ => {
                    scenes = scenes.into_iter().flat_map(|scene| self.command(scene, command, row)).collect()
                }
            }
        }
        scenes
    }

    /// Reads something as pieces, which may happen any number of times in each of some scenes.
    fn apart(&mut self, scenes: &mut [Scene], read: impl FnOnce(&mut Self, Scene) -> Vec<Scene>) {
        let mut piece = Scene::piece();
        scenes.iter_mut().for_each(|scene| self.flush(scene));
        self.spend(scenes.len() * scenes[0].locals.len());
        for &local in scenes[0].locals.keys() {
            let values: Option<Vec<_>> = scenes.iter().map(|scene| scene.locals.get(&local)).collect();
            let Some(values) = values else { continue };
            let ranges = scenes.iter().zip(&values).map(|(scene, value)| scene.case.range(&value.form));
            let range = ranges.reduce(|a, b| a.hull(&b)).unwrap_or_default();
            let value = self.arithmetic(&mut piece).within(&range, common_grain(values));
            piece.locals.insert(local, value);
        }
        let outer = std::mem::take(&mut self.notes.writes);
        let pieces = read(self, piece);
        self.add_pieces(pieces);
        let written: BTreeSet<_> = std::mem::replace(&mut self.notes.writes, outer);
        self.spend(scenes.len() * written.len());
        for scene in scenes {
            written.iter().for_each(|&stock| scene.blur(stock));
        }
        self.notes.writes.extend(written);
    }

    fn command(&mut self, mut scene: Scene, command: &Command, row: RowKey) -> Vec<Scene> {
        match command.kind {
            CommandKind::Let { local, value } => {
                let value = self.strict_value(&mut scene, value, row);
                scene.locals.insert(local, value);
                vec![scene]
            }
            CommandKind::If { test, ref then, ref otherwise } => {
                self.notes.has_conditions = true;
                let other = self.copy(&scene);
                let (holding, failing) =
                    (self.assume(scene, test, row, true), self.assume(other, test, row, false));
                [self.block(holding, then, row), self.block(failing, otherwise, row)].concat()
            }
            CommandKind::Try { ref first, ref second } => {
                let other = self.copy(&scene);
                [self.block(vec![scene], first, row), self.block(vec![other], second, row)].concat()
            }
            CommandKind::Pick { local, pool, filter, by, ref then, ref otherwise } => {
                let mut picked = self.copy(&scene);
                let is_possible = self.name_member(&mut picked, local, pool).is_some();
                let mut picked =
                    if is_possible { self.assume(picked, filter, row, true) } else { Vec::new() };
                for (scene, by) in picked.iter_mut().zip(by.into_iter().cycle()) {
                    self.value(scene, by, row);
                }
                [self.block(picked, then, row), self.block(vec![scene], otherwise, row)].concat()
            }
            CommandKind::New { local, pool } => {
                let pool = (pool.node, self.row(&mut scene, pool.within));
                Vec::from_iter(self.add_instance(&mut scene, local, pool).map(|()| scene))
            }
            CommandKind::Remove { local } => Vec::from_iter(self.remove(&mut scene, local).map(|()| scene)),
            _ => {
                let ways = self.follow(scene, command, row).into_iter();
                ways.flat_map(|(scene, ends)| self.command_at(scene, command, &ends, row)).collect()
            }
        }
    }

    /// Each place that each of a command's paths can lead to.
    fn follow(&mut self, scene: Scene, command: &Command, row: RowKey) -> Vec<(Scene, Vec<End>)> {
        let mut ways = vec![(scene, Vec::new())];
        for path in command.paths() {
            for (mut scene, mut ends) in std::mem::take(&mut ways) {
                let (index, members) = match path {
                    Path::Fixed(place) => {
                        ends.push((place.node, self.row(&mut scene, place.within)));
                        ways.push((scene, ends));
                        continue;
                    }
                    Path::Chosen { index, members } => (self.value(&mut scene, *index, row), members),
                };
                if self.starts_again(&scene) {
                    return Vec::new();
                }
                let [low, high] = scene.case.range(&index.form).outward().to_f64().map(|end| end as usize);
                for (position, place) in members.iter().enumerate().take(high.saturating_add(1)).skip(low) {
                    let (Some(place), true) = (place, self.spend(1)) else { continue };
                    let (scene, position) = (self.copy(&scene), Term::exact(Form::number(position)));
                    for mut scene in self.compare(scene, Binary::Equal, [&index, &position], true) {
                        let end = (place.node, self.row(&mut scene, place.within));
                        ways.push((scene, [&ends[..], &[end]].concat()));
                    }
                }
            }
        }
        ways
    }

    /// A command whose paths lead to these ends.
    fn command_at(&mut self, mut scene: Scene, command: &Command, ends: &[End], row: RowKey) -> Vec<Scene> {
        let outcome = match command.kind {
            CommandKind::Flow { ref origin, ref target, rate, is_any, label } => {
                let ends = [origin.as_ref().map(|_| ends[0]), target.as_ref().map(|_| ends[ends.len() - 1])];
                let moved = self.flow(&mut scene, ends, rate, is_any, row);
                moved.map(|moved| scene.locals.extend(label.map(|label| (label, moved))))
            }
            CommandKind::Set { value, .. } => self.set(&mut scene, ends[0], value, row),
            CommandKind::Reset { .. } => {
                self.reset(&mut scene, ends);
                Some(())
            }
            CommandKind::Do { ref arguments, .. } => {
                let is_allowed = self.pass(&mut scene, ends[0].0, arguments, row).is_some();
                return if is_allowed { self.perform(scene, ends[0]) } else { Vec::new() };
            }
            _ => unreachable!("the other commands have no paths"),
        };
        Vec::from_iter(outcome.map(|()| scene))
    }

    fn pass(&mut self, scene: &mut Scene, callee: NodeId, arguments: &[ExprId], row: RowKey) -> Option<()> {
        for (parameter, &argument) in self.survey.graph.action_of(callee).parameters.iter().zip(arguments) {
            if let Domain::Whole(low, high) = parameter.domain {
                let value = self.strict_value(scene, argument, row);
                let whole = self.arithmetic(scene).whole_part(&value).form;
                scene.case.assume(&whole.shifted(-i128::from(low)))?;
                scene.case.assume(&whole.negated().shifted(high))?;
                scene.locals.insert(parameter.local, Term::exact(whole));
            } else {
                let named = self.row_of(scene, argument);
                scene.rows.insert(parameter.local, named);
            }
        }
        Some(())
    }
}
